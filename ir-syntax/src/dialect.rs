//! Which versions of LLVM accept which syntax.

use std::fmt;

use crate::ir::{AtomicOp, AttributeKind, BinaryOp, CallingConvention, CastOp, Flags, NodeKind, Op};

/// A run of LLVM's major versions, perhaps empty. A module's *dialect* is the run that accepts all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Versions {
    pub first: u8,
    pub last: u8,
}

impl Versions {
    /// Every version that irlsp reads.
    pub const ALL: Self = Self { first: 14, last: 23 };
    /// The version whose verdict counts when none is asked for.
    pub const DEFAULT: u8 = 22;

    /// From `first` to the newest.
    pub const fn since(first: u8) -> Self {
        Self { first, ..Self::ALL }
    }

    pub(crate) const fn until(last: u8) -> Self {
        Self { last, ..Self::ALL }
    }

    pub(crate) const fn only(version: u8) -> Self {
        Self { first: version, last: version }
    }

    /// Whether this major version is among them.
    pub const fn contains(self, version: u8) -> bool {
        self.first <= version && version <= self.last
    }

    /// Whether no version is left.
    pub const fn is_empty(self) -> bool {
        self.first > self.last
    }

    /// The versions that are in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.last) {
            (first, last) if last == Self::ALL.last => write!(f, "LLVM {first} and later"),
            (first, last) if first == Self::ALL.first => write!(f, "LLVM {last} and earlier"),
            (first, last) => write!(f, "LLVM {first} to {last}"),
        }
    }
}

/// A piece of syntax, with the versions that accept it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Construct {
    /// A phrase in which `{}` stands for `word`.
    phrase: &'static str,
    word: &'static str,
    pub versions: Versions,
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase.replace("{}", self.word))
    }
}

const fn since(first: u8, phrase: &'static str) -> Construct {
    Construct { phrase, word: "", versions: Versions::since(first) }
}

const fn until(last: u8, phrase: &'static str) -> Construct {
    Construct { phrase, word: "", versions: Versions::until(last) }
}

impl Construct {
    /// Every version accepts it; from 17 on it is read as `ptr`.
    pub(crate) const TYPED_POINTER: Self = since(14, "a typed pointer");
    pub(crate) const OPAQUE_POINTER: Self = since(15, "the type `ptr`");
    /// `splat (i32 1)`
    pub const SPLAT: Self = since(18, "a `splat` constant");
    pub(crate) const DEBUG_RECORD: Self = since(19, "a debug record");
    pub(crate) const UNDECLARED_INTRINSIC: Self = since(18, "calling an intrinsic without declaring it");
    pub(crate) const SANITIZER_OPTION: Self = since(15, "a sanitizer option on a global");
    pub(crate) const UNWIND_TABLE_KIND: Self = since(15, "an argument to `uwtable`");
    pub(crate) const TARGET_TYPE: Self = since(16, "a `target` type");
    pub(crate) const NAMED_ADDRESS_SPACE: Self = since(16, "an address space given by name");
    pub(crate) const CODE_MODEL: Self = since(18, "`code_model`");
    /// `%3` straight after `%1`.
    pub const NUMBER_GAP: Self = since(18, "a gap in the numbering");
    pub(crate) const BYTE_RANGE: Self = since(19, "`inrange` with a range");
    pub(crate) const PTRAUTH: Self = since(19, "a `ptrauth` constant");
    pub(crate) const BLOCK_COMMENT: Self = since(20, "a `/* */` comment");
    pub(crate) const ERRNO_MEMORY: Self = since(21, "`errnomem`");
    pub(crate) const TARGET_MEMORY: Self = since(22, "`target_mem0` or `target_mem1`");
    pub(crate) const DECLARE_VALUE: Self = since(22, "`#dbg_declare_value`");
    pub(crate) const ALL_TARGET_MEMORY: Self = since(23, "`target_mem`");
    pub(crate) const BYTE_TYPE: Self = since(23, "a byte type");
    pub(crate) const NEW_FLOAT: Self = since(23, "this form of floating-point literal");
    pub(crate) const INEXACT_DECIMAL: Self = since(23, "a decimal that its type cannot hold exactly");
    pub(crate) const WIDE_DECIMAL: Self = since(23, "a decimal of a type wider than `double`");
    pub(crate) const DEAD_BYTES: Self = since(23, "an argument to `dead_on_return`");
    pub(crate) const PREFERRED_ALIGNMENT: Self = since(23, "`prefalign`");
    pub(crate) const MODULE_ASM_BLOCK: Self = since(23, "`module asm` with properties or several strings");
    pub(crate) const EMPTY_PHI: Self = since(16, "a `phi` with no entries");
    pub(crate) const SCALABLE_ARRAY: Self = since(17, "an array of scalable vectors");
    pub(crate) const INDEX_IN_RANGE: Self = until(18, "`inrange` before an index");
    pub(crate) const X86_MMX: Self = until(19, "the type `x86_mmx`");
    pub(crate) const BLOCK_USE_LIST_ORDER: Self = until(22, "`uselistorder_bb`");
    pub(crate) const OUT_OF_RANGE_DECIMAL: Self = until(22, "a decimal beyond the range of `double`");

    /// As `==`, but it reads no text where the two share theirs, as nearly all do.
    pub(crate) fn is_same(self, other: Self) -> bool {
        let is_same = |one: &str, other: &str| {
            one.len() == other.len() && (one.is_empty() || std::ptr::eq(one, other) || one == other)
        };
        self.versions == other.versions && is_same(self.word, other.word) && is_same(self.phrase, other.phrase)
    }

    pub(crate) const fn word(word: &'static str, first: u8) -> Self {
        Self { phrase: "`{}`", word, versions: Versions::since(first) }
    }

    pub(crate) const fn metadata_field(word: &'static str, first: u8) -> Self {
        Self { phrase: "the field `{}` of this node", word, versions: Versions::since(first) }
    }

    /// An attribute's name.
    pub fn attribute(kind: AttributeKind) -> Self {
        use AttributeKind::*;
        let first = match kind {
            AllocAlign | AllocKind | AllocPtr | FnRetThunkExtern | NoSanitizeBounds | PresplitCoroutine => 15,
            Memory | SkipProfile => 16,
            NoFpClass => 17,
            CoroOnlyDestroyWhenComplete | DeadOnUnwind | OptDebug | Writable => 18,
            HybridPatchable | Initializes | Range | SanitizeNumericalStability => 19,
            Captures | CoroElideSafe | NoDivergenceSource | NoExt => 20,
            SanitizeRealtime | SanitizeRealtimeBlocking | SanitizeType => 20,
            DeadOnReturn => 21,
            NoCreateUndefOrPoison | SanitizeAllocToken => 22,
            DenormalFpEnv | Flatten | NoIpa | NoOutline => 23,
            _ => 14,
        };
        Self::word(kind.as_str(), first)
    }

    pub(crate) fn convention(convention: CallingConvention) -> Self {
        let name = CallingConvention::NAMES.iter().find(|entry| entry.1 == convention.0).map_or("", |entry| entry.0);
        let first = match convention.0 {
            12 => return Self { versions: Versions::until(17), ..Self::word(name, 14) },
            102 | 103 => 16,
            104 | 105 => 17,
            106 | 107 => 18,
            21 | 110 | 111 => 19,
            114 => 21,
            124..=127 => 22,
            _ => 14,
        };
        Self::word(name, first)
    }

    pub(crate) fn node(kind: NodeKind) -> Self {
        let first = match kind {
            NodeKind::AssignId => 16,
            NodeKind::SubrangeType | NodeKind::FixedPointType => 21,
            _ => 14,
        };
        Self::word(kind.as_str(), first)
    }

    /// The newest thing about an operation with these flags. A pass drops flags that its dialect lacks.
    #[inline]
    pub fn operation(op: Op, flags: Flags) -> Self {
        use AtomicOp::*;
        match op {
            Op::Cast(CastOp::PtrToAddr) => since(22, "`ptrtoaddr`"),
            _ if flags.contains(Flags::ELEMENTWISE) => since(23, "`elementwise`"),
            Op::AtomicRmw(op @ (FMax | FMin), _) => Self::word(op.as_str(), 15),
            Op::AtomicRmw(op @ (UIncWrap | UDecWrap), _) => Self::word(op.as_str(), 16),
            Op::AtomicRmw(op @ (USubCond | USubSat), _) => Self::word(op.as_str(), 20),
            Op::AtomicRmw(op @ (FMaximum | FMinimum), _) => Self::word(op.as_str(), 21),
            Op::AtomicRmw(op @ (FMaximumNum | FMinimumNum), _) => Self::word(op.as_str(), 23),
            _ if flags.is_empty() => Self::word(op.name(), 14),
            Op::Binary(BinaryOp::Or) => since(18, "`disjoint`"),
            Op::Cast(CastOp::ZExt) => since(18, "`zext nneg`"),
            Op::Cast(CastOp::Trunc) => since(19, "a flag on `trunc`"),
            Op::Cast(CastOp::UiToFp) if flags == Flags::NNEG => since(19, "`uitofp nneg`"),
            Op::GetElementPtr(_) if flags != Flags::INBOUNDS | Flags::NUSW => {
                since(19, "`nuw` or `nusw` on `getelementptr`")
            }
            Op::ICmp(_) => since(20, "`samesign`"),
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => since(20, "a fast-math flag on `fptrunc` or `fpext`"),
            Op::Cast(_) => since(23, "a fast-math flag on `uitofp` or `sitofp`"),
            _ => Self::word(op.name(), 14),
        }
    }

    /// The operation as a constant expression.
    pub(crate) fn constant_expression(op: Op) -> Self {
        use BinaryOp::*;
        use CastOp::*;
        let last = match op {
            Op::Binary(UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv | FRem) => 14,
            Op::ExtractValue(_) | Op::InsertValue(_) => 14,
            Op::FNeg => 15,
            Op::Select => 16,
            Op::Binary(And | Or | LShr | AShr) => 17,
            Op::Cast(ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp) => 17,
            Op::Binary(Shl) | Op::ICmp(_) | Op::FCmp(_) => 18,
            Op::Binary(Mul) => 20,
            _ => Versions::ALL.last,
        };
        Self { phrase: "`{}` as a constant expression", word: op.name(), versions: Versions::until(last) }
    }
}
