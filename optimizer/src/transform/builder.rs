//! Appends flagless integer arithmetic to a block, leaving out what constants make needless.

use ir_syntax::Module;
use ir_syntax::dialect::Construct;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    BinaryOp, Block, CastOp, Const, ConstantKind, Flags, Function, Inst, IntPredicate, Name, Op, Type, TypeKind, Value,
};

use crate::analysis::defined::is_defined;
use crate::semantics::fold;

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

/// The result of an operation, where it takes no instruction.
pub(super) fn simplify(function: &Function, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    use BinaryOp::*;
    let number = |index: usize| function.unsigned_constant(*operands.get(index)?);
    let kept = match (op, number(0), number(1)) {
        (Op::Binary(_) | Op::ICmp(_), Some(_), Some(_))
        | (Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt), Some(_), _) => {
            let constants: Vec<_> = operands.iter().filter_map(|operand| operand.constant()).collect();
            return fold::integers(function.context(), op, ty, &constants).map(Value::from);
        }
        (Op::Binary(Add | Sub), _, Some(0)) | (Op::Binary(Mul | UDiv), _, Some(1)) => 0,
        (Op::Binary(Add), Some(0), _) | (Op::Binary(Mul), _, Some(0)) => 1,
        (Op::Binary(Mul), Some(0), _) => 0,
        (Op::Binary(op @ (And | Or)), left, right) if ty == Type::I1 => {
            let known = usize::from(left.is_none());
            let decides = (left.or(right)? == 1) == (op == Or);
            if decides { known } else { 1 - known }
        }
        (Op::Select, Some(0), _) => 2,
        (Op::Select, condition, _) if condition.is_some() || operands[1] == operands[2] => 1,
        (Op::Select, _, Some(1)) if ty == Type::I1 && number(2) == Some(0) => 0,
        (Op::Freeze, ..) if is_defined(function, operands[0]) => 0,
        _ => return None,
    };
    Some(operands[kept])
}

/// A vector with this constant in every lane, in a spelling that the module's readers all have.
pub(crate) fn splat(module: &Module, element: Const, lanes: u32) -> Const {
    let context = module.context();
    let ty = context.ty(TypeKind::Vector { element: context[element].ty, len: lanes, scalable: false });
    match context[element].kind {
        _ if context.is_zero(element) => context.zero(ty),
        ConstantKind::Poison => context.poison(ty),
        ConstantKind::Int(_) | ConstantKind::Float(_) if module.accepts(Construct::SPLAT) => {
            context.constant(ty, ConstantKind::Splat(element))
        }
        _ => context.constant(ty, ConstantKind::Aggregate(vec![element; lanes as usize].into())),
    }
}
