//! Runs of vector instructions that one operation does.

use ir_syntax::ir::{self, BinaryOp, CastOp, Op, Value};

use super::directly;
use crate::codegen::error::Result;
use crate::codegen::legalize::{Lowering, Term};
use crate::codegen::low::PackedOp;

/// `(a + b + 1) >> 1`, computed in wider lanes and truncated by this instruction.
pub(crate) fn average(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<Option<Term>> {
    let (function, ty) = (cx.function, cx.function.ty(inst));
    if function.op(inst) != Op::Cast(CastOp::Trunc) || !cx.is_vector(ty) {
        return Ok(None);
    }
    let binary = |value, wanted| match function.definition(value)? {
        (Op::Binary(op), &[left, right]) if op == wanted => Some([left, right]),
        _ => None,
    };
    let Some([sum, count]) = binary(function.operand(inst, 0), BinaryOp::LShr) else { return Ok(None) };
    let addends = binary(sum, BinaryOp::Add).and_then(|[left, right]| {
        let nested = |inner, other| binary(inner, BinaryOp::Add).map(|[first, second]| [first, second, other, count]);
        nested(left, right).or_else(|| nested(right, left))
    });
    let (mut narrow, mut ones) = (Vec::<Value>::new(), 0);
    for addend in addends.into_iter().flatten() {
        match function.definition(addend) {
            Some((Op::Cast(CastOp::ZExt), &[source])) if function.ty(source) == ty && addend != count => {
                narrow.push(source)
            }
            _ => ones += usize::from(cx.operand(addend).map(|term| cx.uniform_number(term))? == Some(1)),
        }
    }
    if (narrow.len(), ones) != (2, 2) {
        return Ok(None);
    }
    cx.operands(&narrow).map(|operands| directly(cx, PackedOp::Average, &operands))
}
