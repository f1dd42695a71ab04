//! "Invert branch": the opposite condition, with the targets and their weights exchanged.
//!
//! ```llvm
//! %c = fcmp olt double %x, %y        ; becomes `uge`, which is also true for NaN
//! br i1 %c, label %a, label %b       ; becomes `label %b, label %a`
//! ```

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Function, Inst, Op, Symbol, Type, Value};

use crate::analysis::weights;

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
        editor.erase(negation);
    }
    editor.into_function().ok()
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

#[cfg(test)]
mod tests {
    use ir_syntax::edit::Change;
    use ir_syntax::{Options, Snapshot};

    use super::*;

    /// The lines that differ after inverting the branch that ends `entry`, a function's first block.
    fn inverted(params: &str, entry: &str, nodes: &str) -> Vec<String> {
        let text = format!("define void @f({params}) {{\n{entry}\na:\nret void\nb:\nret void\n}}\n{nodes}");
        let snapshot = Snapshot::parse(&text[..], Options::default());
        let module = &snapshot.modules()[0];
        let function = module.functions().next().unwrap();
        let mut change = Change::default();
        change.set_function(invert_branch(module, &function, function.terminator(function.entry()).unwrap()).unwrap());
        let after = snapshot.commit(module, &change).map_err(|(errors, _)| errors).unwrap().snapshot;
        let after = String::from_utf8(after.text(after.span()).into()).unwrap();
        let frame = |line: &&str| ["a:", "b:", "ret void", "}"].contains(line) || nodes.lines().any(|old| old == *line);
        after.lines().skip(1).filter(|line| !frame(line)).map(str::to_owned).collect()
    }

    const BRANCH: &str = "br i1 %c, label %a, label %b";

    #[test]
    fn a_float_compare_swaps_ordered_and_unordered() {
        let lines = inverted("float %x", &format!("%c = fcmp nsz olt float %x, 1.0\n{BRANCH}"), "");
        assert_eq!(lines, ["%c = fcmp nsz uge float %x, 1.0", "br i1 %c, label %b, label %a"]);
    }

    #[test]
    fn a_compare_that_is_also_a_value_keeps_its_meaning() {
        let lines = inverted("i8 %x", &format!("%c = icmp slt i8 %x, 0\n%v = zext i1 %c to i8\n{BRANCH}"), "");
        let new = ["%c.not = icmp sge i8 %x, 0", "br i1 %c.not, label %b, label %a"];
        assert_eq!(lines, [["%c = icmp slt i8 %x, 0", "%v = zext i1 %c to i8"], new].concat());
    }

    #[test]
    fn another_condition_gains_or_loses_a_negation() {
        assert_eq!(inverted("i1 %c", BRANCH, ""), ["%c.not = xor i1 %c, true", "br i1 %c.not, label %b, label %a"]);
        assert_eq!(inverted("i1 %p", &format!("%c = xor i1 %p, true\n{BRANCH}"), ""), ["br i1 %p, label %b, label %a"]);
        assert_eq!(inverted("", "br i1 true, label %a, label %b", ""), ["br i1 false, label %b, label %a"]);
    }

    #[test]
    fn pointee_types_stay() {
        let compare = "%c = icmp eq i8* %p, null";
        assert_eq!(inverted("i8* %p", &format!("{compare}\n{BRANCH}"), "")[0], "%c = icmp ne i8* %p, null");
        let lines = inverted("i8* %p", &format!("{compare}\n%v = zext i1 %c to i8\n{BRANCH}"), "");
        assert_eq!((&lines[0][..], &lines[2][..]), (compare, "%c.not = xor i1 %c, true"));
    }

    #[test]
    fn weights_follow_their_targets() {
        for origin in ["", "!\"expected\", "] {
            let node = format!("!0 = !{{!\"branch_weights\", {origin}i32 2000, i32 1}}\n");
            let lines = inverted("", "br i1 true, label %a, label %b, !prof !0", &node);
            let swapped = format!("!1 = !{{!\"branch_weights\", {origin}i32 1, i32 2000}}");
            assert_eq!(lines, ["br i1 false, label %b, label %a, !prof !1", &swapped]);
        }
    }
}
