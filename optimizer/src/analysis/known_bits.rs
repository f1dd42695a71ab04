//! The bits that an integer of up to 64 bits has wherever it is not poison, found by looking a few instructions back.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, Op, Value};

const MAX_DEPTH: u32 = 4;
const MAX_PHI_ENTRIES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KnownBits {
    pub(crate) bits: u32,
    /// The bits that are set.
    pub(crate) ones: u64,
    /// The bits that may be set.
    pub(crate) possible: u64,
}

/// The lowest `count` bits.
fn low(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64u32.saturating_sub(count))
}

impl KnownBits {
    pub(crate) fn of(function: &Function, value: Value) -> Option<Self> {
        Self::within(function, value, MAX_DEPTH)
    }

    pub(crate) fn constant(self) -> Option<u64> {
        (self.ones == self.possible).then_some(self.ones)
    }

    pub(crate) fn is_non_negative(self) -> bool {
        self.possible >> (self.bits - 1) == 0
    }

    fn within(function: &Function, value: Value, depth: u32) -> Option<Self> {
        let bits = function.ty(value).int_bits().filter(|&bits| bits <= 64)?;
        let (ones, possible) = match function.unsigned_constant(value) {
            Some(number) => (number as u64, number as u64),
            None => Self::computed(function, value, bits, depth).unwrap_or((0, u64::MAX)),
        };
        Some(Self { bits, ones: ones & low(bits), possible: possible & low(bits) })
    }

    fn sign_extended(self) -> (i64, i64) {
        let extend = |mask: u64| (mask << (64 - self.bits)) as i64 >> (64 - self.bits);
        (extend(self.ones), extend(self.possible))
    }

    fn computed(function: &Function, value: Value, bits: u32, depth: u32) -> Option<(u64, u64)> {
        let (inst, depth) = (value.inst()?, depth.checked_sub(1)?);
        let operand = |index| Self::within(function, function.operand(inst, index), depth);
        let either = |one: (u64, u64), other: Self| (one.0 & other.ones, one.1 | other.possible);
        match function.op(inst) {
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => operand(0).map(|source| (source.ones, source.possible)),
            Op::Cast(CastOp::SExt) => {
                let (ones, possible) = operand(0)?.sign_extended();
                Some((ones as u64, possible as u64))
            }
            Op::Select => Some(either(either((u64::MAX, 0), operand(1)?), operand(2)?)),
            Op::Phi if function.operands(inst).len() <= 2 * MAX_PHI_ENTRIES => {
                let mut entries =
                    function.phi_entries(inst).map(|entry| Self::within(function, entry.value, depth.min(1)));
                entries.try_fold(None, |all, entry| Some(Some(either(all.unwrap_or((u64::MAX, 0)), entry?))))?
            }
            Op::Binary(op) => Self::binary(op, function.flags(inst), operand(0)?, operand(1)?, bits),
            _ => None,
        }
    }

    fn binary(op: BinaryOp, flags: Flags, left: Self, right: Self, bits: u32) -> Option<(u64, u64)> {
        use BinaryOp::*;
        let distance = || right.constant().filter(|&distance| distance < bits.into());
        let up_to = |most: u64| low(64 - most.leading_zeros());
        let zeros = [left, right].map(|operand| operand.possible.trailing_zeros());
        let stays_positive = flags.contains(Flags::NSW) && left.is_non_negative() && right.is_non_negative();
        let sign = if stays_positive { low(bits - 1) } else { u64::MAX };
        Some(match op {
            And => (left.ones & right.ones, left.possible & right.possible),
            Or => (left.ones | right.ones, left.possible | right.possible),
            Xor => (
                left.ones & !right.possible | right.ones & !left.possible,
                (left.possible | right.possible) & !(left.ones & right.ones),
            ),
            Shl => distance().map(|by| (left.ones << by, left.possible << by))?,
            LShr => distance().map_or((0, up_to(left.possible)), |by| (left.ones >> by, left.possible >> by)),
            AShr => {
                let (ones, possible) = left.sign_extended();
                distance().map(|by| ((ones >> by) as u64, (possible >> by) as u64))?
            }
            Add => (0, up_to(left.possible.saturating_add(right.possible)) & !low(zeros[0].min(zeros[1])) & sign),
            Sub => (0, !low(zeros[0].min(zeros[1]))),
            Mul => (0, up_to(left.possible.saturating_mul(right.possible)) & !low(zeros[0] + zeros[1]) & sign),
            UDiv => (0, up_to(left.possible / right.ones.max(1))),
            URem => (0, up_to(left.possible.min(right.possible.saturating_sub(1)))),
            _ => return None,
        })
    }
}
