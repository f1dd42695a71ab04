//! Where each byte of an integer comes from, through shifts, masks, casts and joins.

use ir_syntax::ir::{BinaryOp, CastOp, Function, Inst, Op, Value};
use ir_syntax::meaning::Intrinsic;
use smallvec::SmallVec;

/// How many instructions are looked at for one value.
const MAX_STEPS: u32 = 96;

/// One byte of a value, counted from the least significant.
pub(crate) type Byte = (Value, u8);
/// Those of an integer, from the least significant. `None` is a zero.
pub(crate) type Bytes = SmallVec<[Option<Byte>; 8]>;

/// `None` unless it is an integer of 1 to 8 whole bytes. If a value that the answer names is poison, so is this one.
pub(crate) fn bytes_of(function: &Function, value: Value) -> Option<Bytes> {
    Tracer { function, steps: MAX_STEPS }.bytes(value)
}

/// Whether the bytes follow each other in one value upwards, or downwards, and the lowest of them.
pub(crate) fn run_of(bytes: &[Option<Byte>]) -> Option<(Byte, Direction)> {
    let (value, first) = (*bytes.first()?)?;
    let goes = |step: i16| {
        (0..)
            .zip(bytes)
            .all(|(at, byte)| byte.is_some_and(|it| it.0 == value && i16::from(it.1) == i16::from(first) + step * at))
    };
    match () {
        () if goes(1) => Some(((value, first), Direction::Up)),
        () if goes(-1) => Some(((*bytes.last()?)?, Direction::Down)),
        () => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Down,
}

struct Tracer<'a> {
    function: &'a Function,
    steps: u32,
}

impl Tracer<'_> {
    fn bytes(&mut self, value: Value) -> Option<Bytes> {
        let count = self.function.ty(value).int_bits().filter(|&bits| bits % 8 == 0 && bits <= 64)? as usize / 8;
        let computed = value.inst().and_then(|inst| self.computed(inst, count));
        Some(computed.unwrap_or_else(|| (0..count as u8).map(|byte| Some((value, byte))).collect()))
    }

    fn computed(&mut self, inst: Inst, count: usize) -> Option<Bytes> {
        use BinaryOp::*;
        self.steps = self.steps.checked_sub(1)?;
        let function = self.function;
        let distance = |amount| {
            function
                .unsigned_constant(amount)
                .filter(|&bits| bits % 8 == 0 && bits < 8 * count as u128)
                .map(|bits| bits as usize / 8)
        };
        let pick = |from: &[Option<Byte>], first: usize| {
            (first..first + count).map(|at| from.get(at).copied().flatten()).collect()
        };
        match (function.op(inst), function.operands(inst)) {
            (Op::Cast(CastOp::ZExt | CastOp::Trunc), &[source]) => Some(pick(&self.bytes(source)?, 0)),
            (Op::Binary(LShr), &[source, amount]) => {
                distance(amount).and_then(|by| Some(pick(&self.bytes(source)?, by)))
            }
            (Op::Binary(AShr), &[source, amount]) => {
                let (by, source) = (distance(amount)?, self.bytes(source)?);
                // The copies of the sign are this value's own.
                Some(
                    (0..count)
                        .map(|at| source.get(at + by).copied().unwrap_or(Some((inst.into(), at as u8))))
                        .collect(),
                )
            }
            (Op::Binary(Shl), &[source, amount]) => {
                let (by, source) = (distance(amount)?, self.bytes(source)?);
                Some((0..count).map(|at| source[at.checked_sub(by)?]).collect())
            }
            (Op::Binary(And), &[source, mask]) => {
                let mask = function.unsigned_constant(mask)?.to_le_bytes();
                mask.iter().all(|byte| matches!(byte, 0 | 255)).then_some(())?;
                Some(self.bytes(source)?.into_iter().zip(mask).map(|(byte, mask)| byte.filter(|_| mask != 0)).collect())
            }
            (Op::Binary(Or | Xor | Add), &[left, right]) if right.is_local() => {
                let pairs = self.bytes(left)?.into_iter().zip(self.bytes(right)?);
                pairs.map(|(one, other)| one.and(other).is_none().then_some(one.or(other))).collect()
            }
            (Op::Call(_), &[_, source]) if function.calls(inst, Intrinsic::ByteSwap) => {
                Some(self.bytes(source)?.into_iter().rev().collect())
            }
            (Op::Call(_), &[_, high, low, amount]) if function.calls(inst, Intrinsic::FunnelLeft) => {
                let by = distance(amount)?;
                Some(pick(&[self.bytes(low)?, self.bytes(high)?].concat(), count - by))
            }
            _ => None,
        }
    }
}
