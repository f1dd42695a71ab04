//! The one-word options of an instruction or a constant expression.

bitflags::bitflags! {
    /// The words that qualify an operation, such as `nsw`, `inbounds`, `nnan` and `volatile`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// Always set together with `NUSW`, which it implies.
        const INBOUNDS = 1 << 0;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const WEAK = 1 << 15;
        const VOLATILE = 1 << 16;
        const ELEMENTWISE = 1 << 17;
        const INALLOCA = 1 << 18;
        const SWIFTERROR = 1 << 19;
        const CLEANUP = 1 << 20;
    }
}

impl Flags {
    /// Every fast-math flag.
    pub const FAST: Self = Self::from_bits_retain(0x7F << 8);
    /// `nuw nsw`
    pub const NO_WRAP: Self = Self::NUW.union(Self::NSW);

    /// Every spelling, in the order in which they are printed. One that stands for several comes first.
    pub const SPELLINGS: &[(&str, Self)] = &[
        ("inbounds", Self::INBOUNDS.union(Self::NUSW)),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("weak", Self::WEAK),
        ("volatile", Self::VOLATILE),
        ("elementwise", Self::ELEMENTWISE),
        ("inalloca", Self::INALLOCA),
        ("swifterror", Self::SWIFTERROR),
        ("cleanup", Self::CLEANUP),
    ];

    /// What one word stands for.
    pub fn from_text(text: &[u8]) -> Option<Self> {
        let is_it = |spelling: &[u8]| spelling.first() == text.first() && spelling == text;
        Self::SPELLINGS.iter().find(|(spelling, _)| is_it(spelling.as_bytes())).map(|&(_, flags)| flags)
    }

    /// The fewest words that spell these flags.
    pub fn words(mut self) -> impl Iterator<Item = &'static str> {
        let spellings = if self.is_empty() { &[] } else { Self::SPELLINGS };
        spellings.iter().filter_map(move |&(word, flags)| {
            let present = self.contains(flags);
            if present {
                self.remove(flags);
            }
            present.then_some(word)
        })
    }
}
