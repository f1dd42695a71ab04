//! Weights from `llvm.expect`, and simpler forms of `br` and `switch`.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Function, Inst, IntPredicate, Op, Symbol, Type, Value};

use crate::layout::weights;
use crate::passes::FunctionContext;
use crate::passes::cfg::switch;
use crate::transform::motion::sweep;
use crate::transform::name_after;

/// The weight of an expected edge, where each other has 1.
const LIKELY: u32 = 2000;

/// Before the calls of `llvm.expect` go.
pub(super) fn weigh(cx: &mut FunctionContext<'_>, block: Block) {
    let (function, context): (&Function, _) = (&cx.editor, cx.module.context());
    let Some(branch) = function.terminator(block).filter(|&last| function.attachment(last, Symbol::PROF).is_none())
    else {
        return;
    };
    let Some((expected, is_likely)) = weights::expected_edge(function, branch) else { return };
    let weight = |edge| if (edge == expected) == is_likely { LIKELY } else { 1 };
    let node = weights::node(context, (0..function.successors(block).count()).map(weight));
    cx.editor.set_attachment(branch, Symbol::PROF, Some(node));
    cx.done(branch, "gave this branch the weights that `llvm.expect` asks for");
}

pub(super) fn simplify(cx: &mut FunctionContext<'_>, block: Block) {
    let Some(branch) = cx.editor.terminator(block) else { return };
    if cx.editor.op(branch) == Op::Switch {
        simplify_switch(cx, branch);
    }
    if let Some((condition, yes, no)) = cx.editor.conditional_branch(branch)
        && let Some((Op::Binary(BinaryOp::Xor), &[opposite, one])) = cx.editor.definition(condition)
        && cx.editor.unsigned_constant(one) == Some(1)
    {
        cx.done(branch, "exchanged the targets in place of negating the condition");
        cx.editor.rewrite(branch, Op::Br, &[opposite, no.into(), yes.into()]);
        cx.editor.set_attachment(branch, Symbol::PROF, weights::exchanged(cx.module, &cx.editor, branch));
        sweep(cx.program(), &mut cx.editor, &[condition]);
    }
}

fn simplify_switch(cx: &mut FunctionContext<'_>, branch: Inst) {
    let (default, block) = (cx.editor.operand(branch, 1), cx.editor.block_of(branch));
    let is_needless: Vec<bool> = cx.editor.switch_cases(branch).map(|(_, target)| default == target.into()).collect();
    if is_needless.contains(&true) {
        cx.done(branch, "removed the cases that lead to the default");
        switch::retain_cases(cx, branch, |case| !is_needless[case]);
    }
    let &[value, _, case, Value::Block(target)] = cx.editor.operands(branch) else { return };
    let first =
        default.block().and_then(|default| cx.editor.insts(default).find(|&inst| !cx.editor.op(inst).is_debug()));
    if first.is_some_and(|first| cx.editor.op(first) == Op::Unreachable) {
        cx.done(branch, "made this a jump to its one case: the default is `unreachable`");
        return cx.editor.jump_instead(block, target);
    }
    cx.done(branch, "made this `switch` of one case a `br`");
    let (operands, name) = ([value, case], name_after(&cx.editor, value, "matches"));
    let test = NewInst::new(Op::ICmp(IntPredicate::Eq), Type::I1, &operands).named(name).like(branch);
    let test = cx.editor.insert(Position::Before(branch), test);
    cx.editor.rewrite(branch, Op::Br, &[test.into(), target.into(), default]);
    cx.editor.set_attachment(branch, Symbol::PROF, weights::exchanged(cx.module, &cx.editor, branch));
}
