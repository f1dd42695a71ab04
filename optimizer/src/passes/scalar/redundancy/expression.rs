//! What makes two instructions compute the same.

use ir_syntax::ir::{Function, Inst, Op, Type, TypeTable, Value};
use smallvec::SmallVec;

use crate::analysis::address::forward_bytes;
use crate::analysis::memory::Version;

/// Instructions with equal expressions have equal results, flags aside.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Expression {
    pub(super) op: Op,
    ty: Type,
    operands: SmallVec<[Value; 4]>,
    /// What an address adds to its one operand, however its indices spell that.
    offset: u32,
    /// The memory that a call reads, or the block of a phi.
    pub(super) version: Version,
}

impl Expression {
    /// Of an instruction that reads no memory, with these operands.
    pub(super) fn new(types: &TypeTable, function: &Function, inst: Inst, mut operands: SmallVec<[Value; 4]>) -> Self {
        let rank = |value: Value| match value {
            Value::Param(index) => (0, index, None),
            Value::Inst(inst) => (1, 0, Some(inst)),
            _ => (2, 0, None),
        };
        let (mut op, mut offset) = (function.op(inst), 0);
        match op {
            Op::Binary(binary) if binary.is_commutative() && rank(operands[0]) > rank(operands[1]) => {
                operands.reverse()
            }
            Op::ICmp(test) if rank(operands[0]) > rank(operands[1]) => {
                op = Op::ICmp(test.swapped());
                operands.reverse();
            }
            Op::Phi if operands.len() == 4 && operands[1].block() > operands[3].block() => operands.rotate_left(2),
            Op::GetElementPtr(source) if let Some(bytes) = forward_bytes(types, function, source, &operands[1..]) => {
                (op, offset) = (Op::GetElementPtr(Type::I8), bytes);
                operands.truncate(1);
            }
            _ => {}
        }
        Self { op, ty: function.ty(inst), operands, offset, version: Version::Entry }
    }
}
