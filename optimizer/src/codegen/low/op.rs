//! The operations of the low IR.
//!
//! An integer operation reads only the low `size` bytes of its arguments. One of size `Long` clears the upper half of
//! its result, which `combine` relies on and `legalize` does not.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate, Ordering};

use crate::codegen::registers::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The same bits, of which nothing is known.
    Copy,
    /// No division. A shift takes its count modulo the size.
    Int(BinaryOp, Size),
    /// Gives the quotient and the remainder.
    Divide {
        signed: bool,
        size: Size,
    },
    /// Gives the low and the high 64 bits.
    MultiplyFully {
        signed: bool,
    },
    Extend {
        signed: bool,
        from: Size,
        to: Size,
    },
    /// `[high, low, count]`. It is a rotation if the first two are one value.
    Funnel {
        left: bool,
        size: Size,
    },
    ByteSwap(Size),
    BitReverse(Size),
    Count {
        what: Count,
        size: Size,
        may_be_zero: bool,
    },
    /// Gives the result, and whether it overflowed.
    Checked {
        op: BinaryOp,
        signed: bool,
        size: Size,
    },
    /// Adds or subtracts two lists of limbs. Gives the limbs, and whether they overflowed.
    Carrying {
        op: BinaryOp,
        signed: bool,
    },
    /// Each compare gives 0 or 1.
    Compare(IntPredicate, Size),
    /// Of two lists of limbs, for `<` or `>=`.
    CompareLimbs(IntPredicate),
    FloatCompare {
        predicate: FloatPredicate,
        size: Size,
        signals: bool,
    },
    /// By the lowest bit of the first argument.
    Select,
    Float(FloatOp, Shape),
    Packed(PackedOp, Shape),
    IntToFloat {
        signed: bool,
        from: Size,
        to: Size,
    },
    FloatToInt {
        signed: bool,
        from: Size,
        to: Size,
    },
    /// `Word` stands for `half`.
    ResizeFloat {
        from: Size,
        to: Size,
    },
    /// To a register of the other class, whose other bits are cleared.
    MoveBits(Size),
    Extended(ExtendedOp),
    /// `[base, index?]`
    Load(Access),
    /// `[value, base, index?]`
    Store(Access),
    Fence(Ordering),
    /// `[address, value]`: an atomic operation, or with none an exchange. Gives the old value.
    Exchange {
        op: Option<BinaryOp>,
        size: Size,
    },
    /// `[address, value]`: an atomic operation whose result is not wanted.
    Update(BinaryOp, Size),
    /// `[address, expected limbs, new limbs]`. Gives the old limbs, and whether they were replaced.
    CompareExchange(Size),
    /// `[to, from or byte, count]`, with no call.
    Bytes {
        fills: bool,
    },
    /// An index into the function's transfers.
    Call(u32),
    /// Likewise. It comes first in its block, and gives what is in the transfer's result registers.
    Arrive(u32),
    System(SystemOp),
    Native(Native),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Count {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

/// The lanes of one register. A scalar is as large as its one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) lane: Size,
    pub(crate) size: Size,
}

impl Shape {
    pub(crate) fn scalar(size: Size) -> Self {
        Self { lane: size, size }
    }

    pub(crate) fn lanes(self) -> usize {
        (self.size.bytes() / self.lane.bytes()) as usize
    }

    pub(crate) fn with_lane(self, lane: Size) -> Self {
        Self { lane, ..self }
    }

    pub(crate) fn with_size(self, size: Size) -> Self {
        Self { size, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Binary(BinaryOp),
    Negate,
    Abs,
    SquareRoot,
    /// -0 is less than +0. A quiet NaN is the result, or is passed over.
    Extreme {
        max: bool,
        keeps_nan: bool,
    },
    /// The first if it is less than the second, else the second.
    Lesser,
    Greater,
    /// `a * b + c`, rounded once.
    Fused,
    Round(Rounding),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    Even,
    Down,
    Up,
    ToZero,
    Current,
    CurrentQuietly,
    /// To the nearest, and a tie away from zero.
    Away,
}

/// A mask has all ones or all zeros in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PackedOp {
    Binary(BinaryOp),
    /// Every lane by one count, which is an integer.
    ShiftAll(BinaryOp),
    Extreme {
        max: bool,
        signed: bool,
    },
    Abs,
    CountOnes,
    Saturating {
        op: BinaryOp,
        signed: bool,
    },
    /// Of unsigned lanes, rounded up.
    Average,
    /// The upper half of each product.
    MultiplyHigh {
        signed: bool,
    },
    Compare(IntPredicate),
    FloatCompare(FloatPredicate),
    /// `[mask, yes, no]`
    Blend,
    /// Extends lanes of size `from`. `part` says which register's worth of them.
    Widen {
        signed: bool,
        from: Size,
        part: u8,
    },
    /// Halves the lanes of two registers, to the shape's. A mask needs no truncating.
    Narrow {
        is_mask: bool,
    },
    /// Of two registers, by an index into the function's shuffles.
    Shuffle(u32),
    /// The upper 16 bytes of 32.
    UpperHalf,
    JoinHalves,
    Splat,
    /// From one scalar for each lane.
    Build,
    Extract(u8),
    Insert(u8),
    /// Adds all the lanes, into the first.
    Total,
    /// Likewise the greatest or the least.
    Utmost {
        max: bool,
        signed: bool,
    },
    /// Gathers the top bit of each lane in an integer.
    SignBits,
    /// The shape is that of the side with the wider lanes. The other side fills part of a register.
    Convert(Conversion),
    /// `[address, mask]`. A lane that is off is zero.
    MaskedLoad,
    /// `[address, mask, value]`
    MaskedStore,
}

/// An integer here is signed and has 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Conversion {
    IntToSingle,
    SingleToInt,
    IntToDouble,
    DoubleToInt,
    SingleToDouble,
    DoubleToSingle,
}

/// Work in the 80-bit format. The arguments are addresses: the operands', then the result's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExtendedOp {
    Binary(BinaryOp),
    /// It gives 0 or 1, and so has no address for a result.
    Compare {
        predicate: FloatPredicate,
        signals: bool,
    },
    Convert {
        from: Stored,
        to: Stored,
    },
}

/// How a number is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stored {
    Single,
    Double,
    Extended,
    Integer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) size: Size,
    pub(crate) offset: i32,
    /// Of the index, if there is one.
    pub(crate) scale: u8,
    pub(crate) align: u8,
    /// A load extends the sign to this size. Otherwise it clears the rest of the register.
    pub(crate) signed_to: Option<Size>,
    pub(crate) ordering: Option<Ordering>,
    /// It must stay one access of its own.
    pub(crate) is_exact: bool,
}

impl Access {
    pub(crate) fn plain(size: Size) -> Self {
        Self { size, offset: 0, scale: 1, align: 1, signed_to: None, ordering: None, is_exact: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SystemOp {
    StackPointer,
    SetStackPointer,
    /// Where memory that was just taken from the stack begins, above the arguments for callees.
    DynamicArea,
    FramePointer,
    ReturnAddress,
    ThreadPointer,
    /// The distance from the thread pointer to the variable with this symbol.
    ThreadOffset(u32),
    /// The secret that a stack protector checks.
    StackGuard,
    Trap,
    Breakpoint,
    CycleCounter,
    Prefetch {
        locality: u8,
    },
}

/// An instruction that only one target knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Native {
    /// In the target's own table.
    pub(crate) row: u16,
    pub(crate) from: Size,
    pub(crate) to: Size,
    pub(crate) immediate: Option<u8>,
}

/// Each allows less freedom than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    None,
    /// It can go if it is unused, but must not run where it did not.
    MayTrap,
    Reads,
    /// It stays, in its order among the others of its kind.
    Acts,
}

impl Op {
    pub(crate) fn effect(self) -> Effect {
        match self {
            Self::Divide { .. } => Effect::MayTrap,
            Self::Load(_) | Self::Packed(PackedOp::MaskedLoad, _) => Effect::Reads,
            Self::System(SystemOp::ThreadPointer | SystemOp::ThreadOffset(_)) => Effect::Reads,
            Self::Store(_)
            | Self::Packed(PackedOp::MaskedStore, _)
            | Self::Extended(_)
            | Self::Fence(_)
            | Self::Exchange { .. }
            | Self::Update(..)
            | Self::CompareExchange(_)
            | Self::Bytes { .. }
            | Self::Call(_)
            | Self::Arrive(_)
            | Self::System(_) => Effect::Acts,
            _ => Effect::None,
        }
    }

    /// Whether it may raise a floating-point exception, or depends on the rounding mode.
    pub(crate) fn uses_float_state(self) -> bool {
        matches!(self, Self::Float(..) | Self::FloatCompare { .. } | Self::ResizeFloat { .. })
            || matches!(self, Self::IntToFloat { .. } | Self::FloatToInt { .. })
    }
}
