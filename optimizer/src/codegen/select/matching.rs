//! The runs of operations that any target looks for.

use ir_syntax::ir::BinaryOp;

use super::Selection;
use crate::codegen::low::{Effect, Inst, Op, Value};
use crate::codegen::registers::Size;
use crate::codegen::target::Isa;

/// So many negations are looked through.
const DEPTH: usize = 4;

impl<I: Isa> Selection<'_, I> {
    /// The arguments of an operation that only this one uses, and whose low `size` bytes are its result's.
    pub(crate) fn operands_of(&self, value: Value, op: BinaryOp, size: Size) -> Option<[Value; 2]> {
        let inst = self.sole(value)?;
        matches!(inst.op, Op::Int(own, wide) if own == op && wide >= size).then(|| [inst.args[0], inst.args[1]])
    }

    /// The low `size` bytes of a constant, read as signed.
    pub(crate) fn number(&self, value: Value, size: Size) -> Option<i64> {
        self.low.number(value).map(|number| size.signed(number))
    }

    /// Whether it is a constant of which so many bytes all have this value.
    pub(crate) fn is_all(&self, value: Value, byte: u8, size: Size) -> bool {
        self.low.pooled(value).is_some_and(|pooled| pooled.is_all(byte) && (byte == 0 || pooled.size >= size))
    }

    pub(crate) fn inverse_of(&self, value: Value, size: Size) -> Option<Value> {
        let [inverse, mask] = self.operands_of(value, BinaryOp::Xor, size)?;
        (self.number(mask, size) == Some(-1)).then_some(inverse)
    }

    /// A shift's count, without a mask that the processor applies anyway.
    pub(crate) fn bare_count(&self, mut count: Value, size: Size) -> Value {
        let bits = i64::from(size.bits().max(32) - 1);
        for _ in 0..2 {
            match self.low.produced_by(count) {
                Some((Op::Extend { .. }, &[narrow])) => count = narrow,
                Some((Op::Int(BinaryOp::And, _), &[value, mask]))
                    if self.low.number(mask).is_some_and(|mask| mask & bits == bits) =>
                {
                    count = value
                }
                _ => break,
            }
        }
        count
    }

    /// The value whose lowest bit decides a condition, and whether the condition is its opposite.
    pub(crate) fn bare_condition(&self, mut value: Value) -> (Value, bool) {
        let mut is_negated = false;
        for _ in 0..DEPTH {
            match self.low.produced_by(value) {
                Some((Op::Int(op @ (BinaryOp::Xor | BinaryOp::And), _), &[rest, mask]))
                    if self.low.number(mask).is_some_and(|mask| mask & 1 == 1) =>
                {
                    (value, is_negated) = (rest, is_negated ^ (op == BinaryOp::Xor));
                }
                _ => break,
            }
        }
        (value, is_negated)
    }

    /// A condition's instruction, if it may be made again here: it is near, or needs only one register.
    pub(crate) fn repeatable(&self, condition: Value) -> Option<Inst> {
        let inst = self.low.producer(condition).filter(|inst| inst.effect == Effect::None)?;
        let has_number = inst.args.last().is_some_and(|&last| self.low.number(last).is_some());
        (self.is_near(inst) || self.has_one_use(condition) || has_number).then(|| inst.clone())
    }
}
