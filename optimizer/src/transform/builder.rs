//! Appends flagless integer arithmetic to a block, leaving out what constants make needless.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    AttributeKind, BinaryOp, Block, CastOp, ConstantKind, Flags, Function, Inst, IntPredicate, Name, Op, Symbol, Type,
    Value,
};

pub(crate) struct Builder<'a> {
    pub(crate) editor: &'a mut Editor,
    pub(crate) block: Block,
    /// Lends its debug location.
    pub(crate) like: Inst,
}

impl Builder<'_> {
    /// The operation's value: a constant, an operand, a recent instruction of the block, or else a new one.
    pub(crate) fn emit(&mut self, op: Op, ty: Type, operands: &[Value], name: Name) -> Value {
        const RECENT: usize = 32;
        let editor = &mut *self.editor;
        let is_same = |&inst: &Inst| {
            (editor.op(inst), editor.ty(inst), editor.operands(inst), editor.flags(inst))
                == (op, ty, operands, Flags::empty())
        };
        let recent = || editor.insts_backwards(self.block).take(RECENT).find(is_same).map(Value::from);
        simplify(editor, op, ty, operands).or_else(recent).unwrap_or_else(|| {
            editor.insert(Position::End(self.block), NewInst::new(op, ty, operands).named(name).like(self.like)).into()
        })
    }

    pub(crate) fn int(&self, ty: Type, number: i128) -> Value {
        self.editor.context().int(ty, number).into()
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Value, right: Value, name: Name) -> Value {
        self.emit(Op::Binary(op), self.editor.ty(left), &[left, right], name)
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value, name: Name) -> Value {
        self.emit(Op::ICmp(predicate), Type::I1, &[left, right], name)
    }

    pub(crate) fn select(&mut self, condition: Value, yes: Value, no: Value, name: Name) -> Value {
        self.emit(Op::Select, self.editor.ty(yes), &[condition, yes, no], name)
    }

    /// The value, made safe to branch on.
    pub(crate) fn freeze(&mut self, value: Value) -> Value {
        self.emit(Op::Freeze, self.editor.ty(value), &[value], super::name_after(self.editor, value, "frozen"))
    }
}

/// The result of an operation on integers of up to 64 bits, where it takes no instruction.
pub(super) fn simplify(function: &Function, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    use {BinaryOp::*, IntPredicate::*};
    let is_small =
        |index: usize| operands.get(index).copied().filter(|&at| matches!(function.ty(at).int_bits(), Some(..=64)));
    let signed = |index| function.signed_constant(is_small(index)?);
    let unsigned = |index| function.unsigned_constant(is_small(index)?).map(|number| number as i128);
    let number = match (op, unsigned(0), unsigned(1)) {
        (Op::Binary(Add | Sub), _, Some(0)) | (Op::Binary(Mul | UDiv), _, Some(1)) => return Some(operands[0]),
        (Op::Binary(Add), Some(0), _) => return Some(operands[1]),
        (Op::Binary(op @ (And | Or)), left, right) if ty == Type::I1 => {
            let known = usize::from(left.is_none());
            let decides = (left.or(right)? == 1) == (op == Or);
            return Some(operands[if decides { known } else { 1 - known }]);
        }
        (Op::Select, Some(condition), _) => return Some(operands[if condition == 0 { 2 } else { 1 }]),
        (Op::Select, ..) if operands[1] == operands[2] => return Some(operands[1]),
        (Op::Select, _, Some(1)) if ty == Type::I1 && unsigned(2) == Some(0) => return Some(operands[0]),
        (Op::Freeze, ..) => return is_defined(function, operands[0], 4).then_some(operands[0]),
        (Op::Binary(Add), Some(left), Some(right)) => left + right,
        (Op::Binary(Sub), Some(left), Some(right)) => left - right,
        (Op::Binary(Mul), Some(left), Some(right)) => left.wrapping_mul(right),
        (Op::Binary(UDiv), Some(left), Some(right)) => left.checked_div(right)?,
        (Op::Binary(URem), Some(left), Some(right)) => left.checked_rem(right)?,
        (Op::Cast(CastOp::ZExt | CastOp::Trunc), Some(number), _) => number,
        (Op::Cast(CastOp::SExt), ..) => signed(0)?,
        (Op::ICmp(predicate), Some(left), Some(right)) => {
            let order = if predicate.is_signed() { signed(0).cmp(&signed(1)) } else { left.cmp(&right) };
            i128::from(match predicate {
                Eq => order.is_eq(),
                Ne => order.is_ne(),
                Ult | Slt => order.is_lt(),
                Ule | Sle => order.is_le(),
                Ugt | Sgt => order.is_gt(),
                Uge | Sge => order.is_ge(),
            })
        }
        _ => return None,
    };
    Some(function.context().int(ty, number).into())
}

/// Whether the value is known to be neither poison nor `undef`.
fn is_defined(function: &Function, value: Value, depth: u32) -> bool {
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
                && operands.iter().all(|&at| is_defined(function, at, depth - 1))
        }
        _ => false,
    }
}
