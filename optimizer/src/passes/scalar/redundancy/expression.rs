//! What makes two instructions compute the same.

use ir_syntax::ir::{Function, Inst, Op, Type, Value};
use smallvec::SmallVec;

use crate::analysis::memory::Version;

/// Instructions with equal expressions have equal results, flags aside.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Expression {
    pub(super) op: Op,
    ty: Type,
    operands: SmallVec<[Value; 4]>,
    /// The memory that a call reads, or the block of a phi.
    pub(super) version: Version,
}

impl Expression {
    /// Of an instruction that reads no memory, with these operands.
    pub(super) fn new(function: &Function, inst: Inst, mut operands: SmallVec<[Value; 4]>) -> Self {
        let rank = |value: Value| match value {
            Value::Param(index) => (0, index, None),
            Value::Inst(inst) => (1, 0, Some(inst)),
            _ => (2, 0, None),
        };
        let mut op = function.op(inst);
        match op {
            Op::Binary(binary) if binary.is_commutative() && rank(operands[0]) > rank(operands[1]) => {
                operands.reverse()
            }
            Op::ICmp(test) if rank(operands[0]) > rank(operands[1]) => {
                op = Op::ICmp(test.swapped());
                operands.reverse();
            }
            Op::Phi if operands.len() == 4 && operands[1].block() > operands[3].block() => operands.rotate_left(2),
            _ => {}
        }
        Self { op, ty: function.ty(inst), operands, version: Version::Entry }
    }
}
