//! The typed values of the attributes whose parentheses have a small language of their own.
//!
//! An attribute holds the spelling, as [`Payload::Words`], so that it is printed as it was written. Each spelling is
//! read once, and nothing but this file looks at one.

use std::ops::Range;

use crate::ir::{Attribute, AttributeKind, Attributes, Context, Payload};
use crate::lex::{Lexer, Token, parse_integer};
use crate::spelled::spelled_enum;

/// What stands between one kind of attribute's parentheses.
pub trait Detail: Sized + Send + Sync + 'static {
    const KIND: AttributeKind;
    /// The rest of a sentence that starts with the attribute's name.
    const RULE: &str;

    /// `None` if the tokens break the rule.
    fn read(tokens: &[&str]) -> Option<Self>;
}

impl Context {
    /// The value of an attribute, if it is of that kind and well formed.
    pub fn detail<D: Detail>(&self, attribute: Attribute) -> Option<&D> {
        let Payload::Words(spelling) = attribute.payload_of(D::KIND)? else { return None };
        self.remembered(spelling, || D::read(&tokens(&self[spelling])?)).as_ref()
    }

    /// The same for the first such attribute in a list of a parameter or a result.
    pub fn find_detail<D: Detail>(&self, list: Attributes) -> Option<&D> {
        self[list].iter().find_map(|&attribute| self.detail(attribute))
    }

    /// The rule that an attribute's parentheses break, if any.
    pub(crate) fn broken_detail(&self, attribute: Attribute) -> Option<&'static str> {
        fn broken<D: Detail>(context: &Context, attribute: Attribute) -> Option<&'static str> {
            context.detail::<D>(attribute).is_none().then_some(D::RULE)
        }
        let Attribute::Known(kind, Payload::Words(_)) = attribute else { return None };
        match kind {
            AttributeKind::AllocKind => broken::<AllocKind>(self, attribute),
            AttributeKind::AllocSize => broken::<AllocSize>(self, attribute),
            AttributeKind::Captures => broken::<Captures>(self, attribute),
            AttributeKind::DenormalFpEnv => broken::<Denormals>(self, attribute),
            AttributeKind::Initializes => broken::<Initializes>(self, attribute),
            AttributeKind::NoFpClass => broken::<FloatClasses>(self, attribute),
            AttributeKind::UwTable => broken::<UnwindTable>(self, attribute),
            AttributeKind::VscaleRange => broken::<VscaleRange>(self, attribute),
            _ => None,
        }
    }
}

/// Without comments, and with a label's colon apart.
fn tokens(text: &[u8]) -> Option<Vec<&str>> {
    let mut all = Vec::new();
    for (token, span) in Lexer::new(text).filter(|(token, _)| !token.is_comment()) {
        let word = str::from_utf8(&text[span.range()]).ok()?;
        match word.strip_suffix(':').filter(|_| token == Token::Label) {
            Some(label) => all.extend([label, ":"]),
            None => all.push(word),
        }
    }
    Some(all)
}

fn number<T: TryFrom<i128>>(token: &str) -> Option<T> {
    let (Token::Integer, _) = Lexer::new(token.as_bytes()).next()? else { return None };
    parse_integer(token.as_bytes()).ok()?.try_into().ok()
}

/// `a` or `a, b`
fn one_or_two(tokens: &[&str]) -> Option<(u32, Option<u32>)> {
    match *tokens {
        [first] => Some((number(first)?, None)),
        [first, ",", second] => Some((number(first)?, Some(number(second)?))),
        _ => None,
    }
}

bitflags::bitflags! {
    /// What can be learnt from a pointer, or done with it later.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct PointerParts: u8 {
        const IS_NULL = 1;
        const ADDRESS = 0b11;
        const READ_PROVENANCE = 1 << 2;
        const PROVENANCE = 0b11 << 2;
    }

    /// `nofpclass(…)`, and the mask of `llvm.is.fpclass`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FloatClasses: u16 {
        const SIGNALLING_NAN = 1;
        const QUIET_NAN = 1 << 1;
        const NEGATIVE_INFINITY = 1 << 2;
        const NEGATIVE_NORMAL = 1 << 3;
        const NEGATIVE_SUBNORMAL = 1 << 4;
        const NEGATIVE_ZERO = 1 << 5;
        const POSITIVE_ZERO = 1 << 6;
        const POSITIVE_SUBNORMAL = 1 << 7;
        const POSITIVE_NORMAL = 1 << 8;
        const POSITIVE_INFINITY = 1 << 9;
        const NAN = 0b11;
        const INFINITY = 1 << 2 | 1 << 9;
        const NORMAL = 1 << 3 | 1 << 8;
        const SUBNORMAL = 1 << 4 | 1 << 7;
        const ZERO = 1 << 5 | 1 << 6;
    }

    /// `allockind("…")`
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AllocKind: u8 {
        const ALLOC = 1;
        const REALLOC = 1 << 1;
        const FREE = 1 << 2;
        const UNINITIALIZED = 1 << 3;
        const ZEROED = 1 << 4;
        const ALIGNED = 1 << 5;
    }
}

/// `captures(…)`: what a callee may keep of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures {
    pub in_result: PointerParts,
    pub elsewhere: PointerParts,
}

impl Captures {
    /// Whether memory may be reached through what is kept.
    pub fn has_provenance(self) -> bool {
        self.in_result.union(self.elsewhere).intersects(PointerParts::PROVENANCE)
    }

    /// Whether more of the address is kept than whether it is null.
    pub fn has_address(self) -> bool {
        self.in_result.union(self.elsewhere).contains(PointerParts::ADDRESS)
    }
}

impl Detail for Captures {
    const KIND: AttributeKind = AttributeKind::Captures;
    const RULE: &str = "takes `none`, or parts such as `address` and `provenance`, perhaps again after `ret:`";

    fn read(tokens: &[&str]) -> Option<Self> {
        let parts = |list: &[&str]| {
            let each = list.split(|&token| token == ",").map(|part| match part {
                ["address_is_null"] => Some(PointerParts::IS_NULL),
                ["address"] => Some(PointerParts::ADDRESS),
                ["read_provenance"] => Some(PointerParts::READ_PROVENANCE),
                ["provenance"] => Some(PointerParts::PROVENANCE),
                _ => None,
            });
            if list == ["none"] { Some(PointerParts::empty()) } else { each.collect() }
        };
        let (before, after) = tokens.split_at(tokens.iter().position(|&token| token == "ret").unwrap_or(tokens.len()));
        match (before, after) {
            (all, []) => parts(all).map(|all| Self { in_result: all, elsewhere: all }),
            ([], ["ret", ":", own @ ..]) => Some(Self { in_result: parts(own)?, elsewhere: PointerParts::empty() }),
            ([rest @ .., ","], ["ret", ":", own @ ..]) => {
                Some(Self { in_result: parts(own)?, elsewhere: parts(rest)? })
            }
            _ => None,
        }
    }
}

impl Detail for FloatClasses {
    const KIND: AttributeKind = AttributeKind::NoFpClass;
    const RULE: &str = "takes classes such as `nan inf zero`, or a mask from 1 to 1023";

    fn read(tokens: &[&str]) -> Option<Self> {
        const BY_BIT: [&str; 10] = ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
        let class = |word: &&str| match *word {
            "all" => Some(Self::all()),
            "nan" => Some(Self::NAN),
            "inf" => Some(Self::INFINITY),
            "norm" => Some(Self::NORMAL),
            "sub" => Some(Self::SUBNORMAL),
            "zero" => Some(Self::ZERO),
            _ => Self::from_bits(1 << BY_BIT.iter().position(|known| known == word)?),
        };
        let classes = match *tokens {
            [only] if let Some(mask) = number(only) => Self::from_bits(mask),
            _ => tokens.iter().map(class).collect(),
        };
        classes.filter(|classes| !classes.is_empty())
    }
}

impl Detail for AllocKind {
    const KIND: AttributeKind = AttributeKind::AllocKind;
    const RULE: &str =
        "takes one of `alloc`, `realloc` and `free`; the first two may add `aligned`, and `zeroed` or `uninitialized`";

    fn read(tokens: &[&str]) -> Option<Self> {
        const BY_BIT: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
        let [string] = tokens else { return None };
        let words = string.strip_prefix('"')?.strip_suffix('"')?.split(',');
        let flag = |word| Self::from_bits(1 << BY_BIT.iter().position(|&known| known == word)?);
        words.map(flag).collect::<Option<Self>>().filter(|&kind| {
            (kind & (Self::ALLOC | Self::REALLOC | Self::FREE)).iter().count() == 1
                && !kind.contains(Self::UNINITIALIZED | Self::ZEROED)
                && (kind == Self::FREE || !kind.contains(Self::FREE))
        })
    }
}

/// `allocsize(…)`: the positions of the arguments whose product is the size of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocSize {
    pub size: u32,
    pub count: Option<u32>,
}

impl Detail for AllocSize {
    const KIND: AttributeKind = AttributeKind::AllocSize;
    const RULE: &str = "takes one position, or two that differ";

    fn read(tokens: &[&str]) -> Option<Self> {
        one_or_two(tokens).filter(|&(size, count)| count != Some(size)).map(|(size, count)| Self { size, count })
    }
}

/// `initializes(…)`: the bytes that are written before they are read, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Initializes(pub Box<[Range<i64>]>);

impl Detail for Initializes {
    const KIND: AttributeKind = AttributeKind::Initializes;
    const RULE: &str = "takes ranges that are in order, not empty, and do not touch";

    fn read(tokens: &[&str]) -> Option<Self> {
        let range = |piece: &[&str]| match *piece {
            ["(", start, ",", end, ")"] | ["(", start, ",", end, ")", ","] => Some(number(start)?..number(end)?),
            _ => None,
        };
        let ranges: Box<[Range<i64>]> = tokens.chunks(6).map(range).collect::<Option<_>>()?;
        let is_ordered = ranges.iter().flat_map(|range| [range.start, range.end]).is_sorted_by(|one, next| one < next);
        (is_ordered && tokens.last() == Some(&")")).then_some(Self(ranges))
    }
}

/// `vscale_range(…)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VscaleRange {
    pub least: u32,
    pub most: Option<u32>,
}

impl Detail for VscaleRange {
    const KIND: AttributeKind = AttributeKind::VscaleRange;
    const RULE: &str = "takes powers of two, the least first; 0 as the second means no limit";

    fn read(tokens: &[&str]) -> Option<Self> {
        let (least, most) = one_or_two(tokens)?;
        let most = Some(most.unwrap_or(least)).filter(|&most| most != 0);
        let is_valid = match most {
            Some(most) => least.is_power_of_two() && most.is_power_of_two() && least <= most,
            None => least.is_power_of_two() || least == 0,
        };
        is_valid.then_some(Self { least: least.max(1), most })
    }
}

spelled_enum! {
    /// `uwtable(…)`. With no parentheses it is `async`.
    pub enum UnwindTable { AtCalls = "sync", Everywhere = "async", }
}

impl Detail for UnwindTable {
    const KIND: AttributeKind = AttributeKind::UwTable;
    const RULE: &str = "takes `sync` or `async`";

    fn read(tokens: &[&str]) -> Option<Self> {
        if let [word] = tokens { Self::from_text(word.as_bytes()) } else { None }
    }
}

spelled_enum! {
    /// What arithmetic makes of a subnormal number.
    pub enum DenormalMode {
        Kept = "ieee", SignedZero = "preservesign", PositiveZero = "positivezero", Dynamic = "dynamic",
    }
}

/// `denormal_fpenv(…)`: the mode of results and that of operands, for `float` and for the other formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals {
    pub float: [DenormalMode; 2],
    pub others: [DenormalMode; 2],
}

impl Detail for Denormals {
    const KIND: AttributeKind = AttributeKind::DenormalFpEnv;
    const RULE: &str = "takes `ieee`, `preservesign`, `positivezero` or `dynamic`";

    fn read(tokens: &[&str]) -> Option<Self> {
        let mode = |word: &str| DenormalMode::from_text(word.as_bytes());
        let pair = |tokens: &[&str]| match *tokens {
            [both] => Some([mode(both)?; 2]),
            [results, "|", operands] => Some([mode(results)?, mode(operands)?]),
            _ => None,
        };
        match tokens.split(|&token| token == ",").collect::<Vec<_>>()[..] {
            [["float", ":", own @ ..]] => Some(Self { float: pair(own)?, others: [DenormalMode::Kept; 2] }),
            [all] => pair(all).map(|all| Self { float: all, others: all }),
            [others, ["float", ":", own @ ..]] => Some(Self { float: pair(own)?, others: pair(others)? }),
            _ => None,
        }
    }
}

impl Attribute {
    /// Whether a function with this attribute may take a subnormal number for zero, in any version's spelling.
    pub fn may_flush_denormals(self, context: &Context) -> bool {
        match self {
            Self::Text(key, Some(modes)) if context[key].starts_with(b"denormal-fp-math") => {
                context[modes].split(|&byte| byte == b',').any(|mode| mode != b"ieee")
            }
            Self::Group(_) => true,
            _ => context
                .detail::<Denormals>(self)
                .is_some_and(|it| [it.float, it.others] != [[DenormalMode::Kept; 2]; 2]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<D: Detail>(text: &str) -> Option<D> {
        D::read(&tokens(text.as_bytes())?)
    }

    #[test]
    fn each_payload_has_its_value() {
        let (null, all) = (PointerParts::IS_NULL, PointerParts::all());
        let captures = read("address_is_null, ret: address, provenance");
        assert_eq!(captures, Some(Captures { in_result: all, elsewhere: null }));
        assert!(!read::<Captures>("address ; why\n").unwrap().has_provenance());
        assert_eq!(read("nan pinf nzero").map(|classes: FloatClasses| classes.bits()), Some(547));
        assert_eq!(read("\"alloc,zeroed\""), Some(AllocKind::ALLOC | AllocKind::ZEROED));
        assert_eq!(read("1, 0"), Some(AllocSize { size: 1, count: Some(0) }));
        assert_eq!(read("(-4, 0), (8, 12)"), Some(Initializes([-4..0, 8..12].into())));
        assert_eq!(read("2, 0"), Some(VscaleRange { least: 2, most: None }));
        assert_eq!(read("sync"), Some(UnwindTable::AtCalls));
        let flushing = [DenormalMode::SignedZero, DenormalMode::Kept];
        assert_eq!(
            read("float: preservesign|ieee"),
            Some(Denormals { float: flushing, others: [DenormalMode::Kept; 2] })
        );
    }
}
