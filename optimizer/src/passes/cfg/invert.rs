//! "Invert branch": the opposite condition, with the targets and their weights exchanged.
//!
//! ```llvm
//! %c = fcmp olt double %x, %y        ; becomes `uge`, which is also true for NaN
//! br i1 %c, label %a, label %b       ; becomes `label %b, label %a`
//! ```

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Function, Inst, Op, Symbol, Type, Value};

use crate::layout::weights;

/// `None` unless the instruction is a conditional `br`.
pub fn invert_branch(module: &Module, function: &Function, branch: Inst) -> Option<Function> {
    let (condition, yes, no) = function.conditional_branch(branch)?;
    let mut editor = Editor::new(function);
    let opposite = negate(&mut editor, condition, branch);
    editor.rewrite(branch, Op::Br, &[opposite, no.into(), yes.into()]);
    if let Some(weights) = weights::exchanged(module, function, branch) {
        editor.set_attachment(branch, Symbol::PROF, Some(weights));
    }
    let is_unused = |&old: &Inst| editor.use_count(old) == 0 && editor.debug_uses(old).next().is_none();
    if let Some(negation) = condition.inst().filter(is_unused) {
        editor.remove(negation);
    }
    Some(editor.finish())
}

fn negate(editor: &mut Editor, condition: Value, branch: Inst) -> Value {
    let context = editor.context().clone();
    let truth = Value::from(context.bool(true));
    if let Some(bit) = editor.unsigned_constant(condition) {
        return context.bool(bit == 0).into();
    }
    // A debug record that shows the condition must go on showing the same value.
    let is_private = editor.use_count(condition) == 1 && editor.debug_uses(condition).next().is_none();
    let compare = match editor.definition(condition) {
        Some((Op::Binary(BinaryOp::Xor), &[left, right])) if left == truth || right == truth => {
            return if right == truth { left } else { right };
        }
        Some((Op::ICmp(test), operands)) => Some((Op::ICmp(test.negated()), operands.to_vec())),
        Some((Op::FCmp(test), operands)) => Some((Op::FCmp(test.negated()), operands.to_vec())),
        _ => None,
    };
    let name = context.derived_name(editor.value_name(condition), "not");
    match compare.zip(condition.inst()) {
        Some(((op, operands), old)) if is_private => {
            editor.rewrite(old, op, &operands);
            condition
        }
        // A new compare of typed pointers would need their pointee types.
        Some(((op, operands), old)) if !context.scalar_type(editor.ty(operands[0])).is_ptr() => {
            let compare = NewInst::new(op, Type::I1, &operands).flags(editor.flags(old));
            editor.insert(Position::Before(branch), compare.named(name).like(old)).into()
        }
        _ => {
            let operands = [condition, truth];
            let not = NewInst::new(Op::Binary(BinaryOp::Xor), Type::I1, &operands);
            editor.insert(Position::Before(branch), not.named(name).like(branch)).into()
        }
    }
}
