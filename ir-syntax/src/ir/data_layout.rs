//! The target's sizes, alignments and address spaces, from a data layout string.

/// An alignment in bytes: a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    /// `align 1`
    pub const ONE: Self = Self(0);

    /// `None` unless `bytes` is a power of two.
    pub fn new(bytes: u64) -> Option<Self> {
        bytes.is_power_of_two().then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// The number that follows `align`.
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The alignment that is left `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }

    /// The first multiple of the alignment that is at least `size`.
    pub(crate) fn round_up(self, size: u64) -> Option<u64> {
        size.checked_next_multiple_of(self.bytes())
    }

    /// The least alignment that holds `bits`.
    fn natural(bits: u64) -> Self {
        Self(bits.div_ceil(8).next_power_of_two().trailing_zeros() as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PointerSpec {
    address_space: u32,
    bits: u32,
    index_bits: u32,
    align: Align,
}

/// What `target datalayout` says, over LLVM's defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataLayout {
    /// The file does not state its layout, so no size, offset or byte order that rests on this one may
    /// be written into it.
    pub assumed: bool,
    /// It is written in the file, and not implied by its triple.
    pub(crate) is_stated: bool,
    pub big_endian: bool,
    pub(crate) program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    /// The integer widths that the processor has.
    pub(crate) native_int_bits: Vec<u32>,
    /// Address spaces whose pointers have no stable integer value.
    pub(crate) non_integral: Vec<u32>,
    /// Whether some pointers have state outside their bits, which an integer cannot carry.
    has_capabilities: bool,
    /// The other layouts that some version of LLVM would use for the file.
    rivals: Vec<Self>,
    pub(super) aggregate_align: Align,
    space_names: Vec<(String, u32)>,
    pointers: Vec<PointerSpec>,
    ints: Vec<(u32, Align)>,
    floats: Vec<(u32, Align)>,
    vectors: Vec<(u32, Align)>,
}

const X86_64: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

impl Default for DataLayout {
    /// x86-64 Linux, assumed.
    fn default() -> Self {
        Self { assumed: true, ..Self::parse(X86_64).expect("the built-in layout is valid") }
    }
}

impl DataLayout {
    /// Reads a `target datalayout` string. The error names the part that is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self {
            assumed: false,
            is_stated: false,
            has_capabilities: false,
            rivals: Vec::new(),
            big_endian: false,
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            native_int_bits: Vec::new(),
            non_integral: Vec::new(),
            aggregate_align: Align::ONE,
            space_names: Vec::new(),
            pointers: vec![PointerSpec { address_space: 0, bits: 64, index_bits: 64, align: Align(3) }],
            ints: vec![(1, Align(0)), (8, Align(0)), (16, Align(1)), (32, Align(2)), (64, Align(2))],
            floats: Vec::new(),
            vectors: Vec::new(),
        };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.read_part(part).map_err(|why| format!("in `{part}`, {why}"))?;
        }
        Ok(layout)
    }

    fn read_part(&mut self, part: &str) -> Result<(), &'static str> {
        if let Some(spaces) = part.strip_prefix("ni") {
            for space in spaces.strip_prefix(':').ok_or("the form is `ni:SPACE`")?.split(':') {
                match address_space(space)? {
                    0 => return Err("address space 0 cannot be non-integral"),
                    space => self.non_integral.push(space),
                }
            }
            return Ok(());
        }
        let mut letters = part.chars();
        let (letter, rest) = (letters.next().ok_or("nothing stands between the dashes")?, letters.as_str());
        let fields: Vec<&str> = rest.split(':').collect();
        match (letter, &fields[..]) {
            ('e' | 'E', [""]) => self.big_endian = letter == 'E',
            ('v', ["e"]) | ('s', _) | ('m', ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]) => {}
            ('m', _) => return Err("the mangling mode is not one of e, l, o, m, x, w and a"),
            ('S', [align]) => drop(alignment(align, false)?),
            ('F', [spec]) => drop(alignment(spec.strip_prefix(['i', 'n']).ok_or("`i` or `n` must follow")?, false)?),
            ('P', [space]) => self.program_address_space = address_space(space)?,
            ('A', [space]) => self.alloca_address_space = address_space(space)?,
            ('G', [space]) => self.globals_address_space = address_space(space)?,
            ('n', widths) => self.native_int_bits = widths.iter().map(|bits| size(bits)).collect::<Result<_, _>>()?,
            ('a', ["" | "0", abi, preferred @ ..]) if preferred.len() < 2 => {
                self.aggregate_align = alignments(abi, preferred.first(), true)?;
            }
            ('i' | 'f' | 'v', [bits, abi, preferred @ ..]) if preferred.len() < 2 => {
                let (bits, align) = (size(bits)?, alignments(abi, preferred.first(), false)?);
                let table = match letter {
                    'i' if bits == 8 && align != Align::ONE => return Err("`i8` must have an alignment of 8 bits"),
                    'i' => &mut self.ints,
                    'f' => &mut self.floats,
                    _ => &mut self.vectors,
                };
                table.retain(|entry| entry.0 != bits);
                table.insert(table.partition_point(|entry| entry.0 < bits), (bits, align));
            }
            ('p', [space, bits, abi, rest @ ..]) if rest.len() < 3 => self.read_pointer(space, bits, abi, rest)?,
            ('e' | 'E' | 'S' | 'F' | 'P' | 'A' | 'G' | 'a' | 'i' | 'f' | 'v' | 'p', _) => {
                return Err("the number of fields is wrong");
            }
            _ => return Err("the first letter has no meaning"),
        }
        Ok(())
    }

    fn read_pointer(&mut self, space: &str, bits: &str, abi: &str, rest: &[&str]) -> Result<(), &'static str> {
        let number = space.trim_start_matches(['u', 'e', 'z', 'o']);
        let properties = &space[..space.len() - number.len()];
        let unstable = properties.contains(['u', 'e']);
        self.has_capabilities |= properties.contains('e');
        let (number, name) = number.split_once('(').unwrap_or((number, ""));
        let address_space = if number.is_empty() { 0 } else { address_space(number)? };
        let (bits, align) = (size(bits)?, alignments(abi, rest.first(), false)?);
        let index_bits = rest.get(1).map_or(Ok(bits), |index| size(index))?;
        if index_bits > bits {
            return Err("the index is wider than the pointer");
        }
        self.space_names.extend(name.strip_suffix(')').map(|name| (name.to_owned(), address_space)));
        self.non_integral.extend(unstable.then_some(address_space));
        self.pointers.push(PointerSpec { address_space, bits, index_bits, align });
        Ok(())
    }

    pub(crate) fn with_rivals(self, candidates: [Self; 2], is_stated: bool) -> Self {
        let rivals = candidates.into_iter().filter(|other| *other != self).collect();
        Self { rivals, is_stated, ..self }
    }

    /// Whether another version of LLVM would give another answer.
    pub(super) fn is_disputed<T: PartialEq>(&self, question: impl Fn(&Self) -> T) -> bool {
        self.rivals.iter().any(|rival| question(rival) != question(self))
    }

    /// Whether a pointer into this address space is no more than a fixed number.
    pub fn is_integral(&self, address_space: u32) -> bool {
        !self.non_integral.contains(&address_space)
    }

    /// Whether memory may hold pointers that a copy through integers would spoil, as on CHERI.
    pub fn has_capabilities(&self) -> bool {
        self.has_capabilities
    }

    /// The number that `addrspace("A")` stands for.
    pub(crate) fn named_address_space(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"A" => Some(self.alloca_address_space),
            b"G" => Some(self.globals_address_space),
            b"P" => Some(self.program_address_space),
            _ => self.space_names.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, space)| space),
        }
    }

    fn pointer(&self, address_space: u32) -> PointerSpec {
        let find = |space| self.pointers.iter().rfind(|spec| spec.address_space == space);
        *find(address_space).or_else(|| find(0)).expect("address space 0 always has an entry")
    }

    /// The size of a pointer in that address space.
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    pub(super) fn pointer_align(&self, address_space: u32) -> Align {
        self.pointer(address_space).align
    }

    /// That of the next wider integer listed, or else of the widest.
    pub(super) fn int_align(&self, bits: u32) -> Align {
        self.ints.iter().find(|entry| entry.0 >= bits).or(self.ints.last()).map_or(Align::ONE, |entry| entry.1)
    }

    pub(super) fn float_align(&self, bits: u32) -> Align {
        listed_or_natural(&self.floats, bits.into())
    }

    pub(super) fn vector_align(&self, bits: u64) -> Align {
        listed_or_natural(&self.vectors, bits)
    }
}

fn listed_or_natural(table: &[(u32, Align)], bits: u64) -> Align {
    table.iter().find(|entry| u64::from(entry.0) == bits).map_or(Align::natural(bits), |entry| entry.1)
}

fn number_below(text: &str, limit: u32) -> Option<u32> {
    text.parse().ok().filter(|&number| number < limit && !text.starts_with('+'))
}

fn address_space(text: &str) -> Result<u32, &'static str> {
    number_below(text, 1 << 24).ok_or("an address space must be a number below 2^24")
}

fn size(text: &str) -> Result<u32, &'static str> {
    number_below(text, 1 << 24).filter(|&bits| bits > 0).ok_or("a size must be a number from 1 to 2^24 - 1")
}

fn alignment(text: &str, may_be_zero: bool) -> Result<Align, &'static str> {
    match number_below(text, 1 << 16) {
        Some(0) if may_be_zero => Some(Align::ONE),
        Some(bits) if bits % 8 == 0 => Align::new(u64::from(bits / 8)),
        _ => None,
    }
    .ok_or("an alignment must be 8 times a power of two, and below 2^16")
}

fn alignments(abi: &str, preferred: Option<&&str>, may_be_zero: bool) -> Result<Align, &'static str> {
    let abi = alignment(abi, may_be_zero)?;
    match preferred {
        Some(preferred) if alignment(preferred, false)? < abi => Err("the preferred alignment is below the required"),
        _ => Ok(abi),
    }
}
