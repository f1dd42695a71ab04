//! What an operation costs, in units of one quick instruction. The figures are rough throughputs, not latencies.

use ir_syntax::ir::{BinaryOp, CastOp, Op, Type};
use ir_syntax::meaning::{Extreme, Intrinsic, Math, Order};

use super::{Target, Vectors};

/// Taking one lane out of a vector, or putting one in.
const LANE_MOVE: u32 = 1;
const LIBRARY_CALL: u32 = 20;

/// An operation on elements of one type.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Work {
    /// `by_constant` says that the second operand is one constant in all lanes. A compare's type is its operands'.
    Op {
        op: Op,
        by_constant: bool,
    },
    Cast {
        op: CastOp,
        from: Type,
    },
    Call(Intrinsic),
    Access,
    MaskedAccess,
    /// One access for each lane.
    Scattered,
    Reverse,
    /// Every so manieth lane of a longer vector is taken from it, or put into it.
    Stride(u32),
}

fn bits(element: Type) -> u32 {
    let float = || element.float_kind().map(|kind| kind.bits());
    element.int_bits().or_else(float).map_or(64, |bits| bits.next_power_of_two().max(8))
}

impl Work {
    /// On one scalar, on any processor.
    pub(crate) fn scalar_cost(self) -> u32 {
        use BinaryOp::*;
        match self {
            Self::Op { op: Op::Binary(UDiv | SDiv | URem | SRem), by_constant } => 8 - 4 * u32::from(by_constant),
            Self::Op { op: Op::Binary(FDiv), .. } | Self::Call(Intrinsic::Math(Math::Sqrt)) => 6,
            Self::Op { op: Op::Binary(FRem), .. } | Self::Call(Intrinsic::Math(_)) => LIBRARY_CALL,
            Self::Op { op: Op::GetElementPtr(_) | Op::Freeze | Op::Phi, .. } => 0,
            Self::Cast { op: CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr, .. } => 0,
            Self::Call(Intrinsic::FloatAbs | Intrinsic::ByteSwap) => 1,
            Self::Call(Intrinsic::Saturating(..) | Intrinsic::BitReverse) => 4,
            Self::Call(_) => 2,
            _ => 1,
        }
    }
}

impl Target {
    fn has(self, level: Vectors) -> bool {
        self.vectors >= level || self.vectors == Vectors::Neon && level <= Vectors::Sse4
    }

    /// How many elements one register holds.
    pub(crate) fn lanes(self, element: Type) -> u32 {
        let is_wide = self.has(if element.is_float() { Vectors::Avx } else { Vectors::Avx2 });
        ((if is_wide { 256 } else { 128 }) / bits(element)).max(1)
    }

    pub(crate) fn registers(self, element: Type, lanes: u32) -> u32 {
        lanes.div_ceil(self.lanes(element))
    }

    pub(crate) fn has_masked_access(self, element: Type) -> bool {
        self.has(Vectors::Avx) && bits(element) >= 32
    }

    /// Whether it has an instruction, or a short run of them, that does the work on a whole register.
    pub(crate) fn does_at_once(self, work: Work, element: Type) -> bool {
        self.register_cost(work, element).is_some()
    }

    pub(crate) fn cost(self, work: Work, element: Type, lanes: u32) -> u32 {
        let widest = match work {
            Work::Cast { from, .. } if bits(from) > bits(element) => from,
            _ => element,
        };
        match (self.register_cost(work, element), work) {
            (Some(each), _) => each * self.registers(widest, lanes),
            (None, Work::Scattered) => lanes * (1 + LANE_MOVE),
            (None, _) => lanes * (work.scalar_cost() + 3 * LANE_MOVE),
        }
    }

    fn register_cost(self, work: Work, element: Type) -> Option<u32> {
        let (width, is_neon) = (bits(element), self.vectors == Vectors::Neon);
        let either = |level, with: u32, without: u32| if self.has(level) { with } else { without };
        let is_odd_float = |ty: Type| ty.is_float() && !matches!(bits(ty), 32 | 64);
        Some(match work {
            Work::Access => 1,
            Work::MaskedAccess if self.has_masked_access(element) => 3,
            Work::MaskedAccess | Work::Scattered => return None,
            Work::Reverse if width >= 32 => 1,
            Work::Reverse => either(Vectors::Ssse3, 2, 48 / width),
            Work::Stride(2..=4) if is_neon => 1,
            Work::Stride(2) => 1 + u32::from(self.has(Vectors::Avx)),
            Work::Stride(factor) if width >= 32 => factor,
            Work::Stride(factor) => factor * either(Vectors::Ssse3, 2, 32 / width),
            _ if is_odd_float(element) || width > 64 => return None,
            Work::Cast { from, .. } if is_odd_float(from) => return None,
            Work::Cast { op, from } => self.cast_cost(op, bits(from), width)?,
            Work::Call(intrinsic) => self.call_cost(intrinsic, width)?,
            Work::Op { op: Op::Binary(op), by_constant } => self.binary_cost(op, width, by_constant)?,
            Work::Op { op: Op::ICmp(_), .. } if width == 64 => either(Vectors::Sse4, 1, 6),
            Work::Op { op: Op::Select, .. } => either(Vectors::Sse4, 1, 3),
            Work::Op { op: Op::Freeze, .. } => 0,
            Work::Op { op: Op::GetElementPtr(_), .. } => 2,
            Work::Op { .. } => 1,
        })
    }

    fn binary_cost(self, op: BinaryOp, width: u32, by_constant: bool) -> Option<u32> {
        use BinaryOp::*;
        let is_neon = self.vectors == Vectors::Neon;
        Some(match (op, width) {
            (FDiv, _) => 6,
            (UDiv | SDiv | URem | SRem, ..=32) if by_constant => 8,
            (UDiv | SDiv | URem | SRem | FRem, _) => return None,
            (Mul, 64) if is_neon => return None,
            _ if is_neon => 1,
            (Mul, 64) => 6,
            (Mul, 8) => 5,
            (Mul, 32) if !self.has(Vectors::Sse4) => 5 - 2 * u32::from(by_constant),
            (AShr, 8 | 64) if by_constant => 4,
            (Shl | LShr | AShr, _) if by_constant => 1 + u32::from(width == 8),
            (Shl | LShr | AShr, 32..) if self.has(Vectors::Avx2) => 1,
            (Shl | LShr | AShr, _) => 10,
            _ => 1,
        })
    }

    fn cast_cost(self, op: CastOp, from: u32, to: u32) -> Option<u32> {
        use CastOp::*;
        Some(match op {
            Bitcast | PtrToInt | IntToPtr if from == to => 0,
            _ if self.vectors == Vectors::Neon => 1,
            SiToFp | UiToFp if from == 64 => return None,
            FpToSi | FpToUi if to == 64 => return None,
            UiToFp if from == 32 => 5,
            FpToUi if to == 32 => 5,
            SiToFp | UiToFp | FpToSi | FpToUi if from.min(to) < 32 => 2,
            SExt | Trunc if !self.has(Vectors::Sse4) => 2,
            _ => 1,
        })
    }

    fn call_cost(self, intrinsic: Intrinsic, width: u32) -> Option<u32> {
        use Math::*;
        let (is_neon, has_sse4) = (self.vectors == Vectors::Neon, self.has(Vectors::Sse4));
        let has_shuffle = self.has(Vectors::Ssse3);
        Some(match intrinsic {
            Intrinsic::Math(Sqrt) => 6,
            Intrinsic::Math(Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven) if has_sse4 => 1,
            Intrinsic::Math(Fma) if is_neon || self.has(Vectors::Avx2) => 1,
            Intrinsic::Math(_) => return None,
            Intrinsic::FloatAbs => 1,
            Intrinsic::MultiplyAdd => 2,
            Intrinsic::Abs | Intrinsic::Extreme(Extreme::Min(Order::Integer(_)) | Extreme::Max(Order::Integer(_))) => {
                match (width, has_sse4) {
                    (64, false) => 9,
                    (64, true) | (32, false) => 3,
                    _ => 1,
                }
            }
            Intrinsic::Saturating(..) if width <= 16 || is_neon => 1,
            Intrinsic::ByteSwap if has_shuffle => 1,
            Intrinsic::CountOnes if is_neon => 3,
            Intrinsic::CountOnes if has_shuffle => 7,
            Intrinsic::CountOnes | Intrinsic::LeadingZeros | Intrinsic::TrailingZeros | Intrinsic::BitReverse => 16,
            _ => 4,
        })
    }
}
