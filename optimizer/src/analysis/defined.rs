//! Values that are neither poison nor `undef`.

use ir_syntax::ir::{AttributeKind, BinaryOp, CastOp, ConstantKind, Function, Op, Symbol, Value};

/// Whether the value is known to be neither poison nor `undef`.
pub(crate) fn is_defined(function: &Function, value: Value) -> bool {
    is_defined_within(function, value, 4)
}

fn is_defined_within(function: &Function, value: Value, depth: u32) -> bool {
    use {BinaryOp::*, CastOp::*};
    let context = function.context();
    let is_promised = |list| context.find_attribute(list, AttributeKind::NoUndef).is_some();
    let inst = match value {
        Value::Inst(inst) => inst,
        Value::Param(index) => return is_promised(function.signature().param_attributes[index as usize]),
        _ => {
            let kind = function.constant(value).map(|constant| &constant.kind);
            return matches!(kind, Some(ConstantKind::Int(_) | ConstantKind::Zero | ConstantKind::Global(_)));
        }
    };
    match function.op(inst) {
        Op::Freeze | Op::Alloca { .. } => true,
        Op::Load(_) => function.attachment(inst, Symbol::NOUNDEF).is_some(),
        Op::Call(call) | Op::Invoke(call) => is_promised(context[call].result_attributes),
        Op::Binary(Add | Sub | Mul | And | Or | Xor)
        | Op::Cast(Trunc | SExt | ZExt | PtrToInt)
        | Op::GetElementPtr(_) => {
            let operands = function.operands(inst);
            depth > 0
                && function.flags(inst).is_empty()
                && operands.iter().all(|&at| is_defined_within(function, at, depth - 1))
        }
        _ => false,
    }
}
