//! Partial inlining: a large function that often returns after one test is cut into that test and the rest.
//!
//! The rest is a copy of the whole in which the test has failed, so it takes just the parameters. What is left of the
//! function is small enough to inline. The code before the test runs twice, so it must have no effect.

use ir_syntax::edit::Use;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Attribute, AttributeKind, Block, Function, Inst, Name, Op};

use super::inline::copy::{copy_of, forward};
use super::inline::cost::Estimator;
use crate::analysis::alias::is_simple_access;
use crate::analysis::frequency::Frequencies;
use crate::analysis::loops::Loops;
use crate::passes::cfg::jump;
use crate::passes::scalar::dce;
use crate::passes::{FunctionContext, ModuleContext, Pass, Scope};
use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "fnsplit",
    title: "Split off early returns",
    summary: "Move all of a large function but its early return into another, so that the return can be inlined",
    llvm_name: Some("partial-inliner"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

/// The most instructions before the test, and from there to the early return.
const MAX_HEAD: usize = 4;
/// A function that costs less is inlined whole, and one that costs more takes too long to copy.
const COSTS: [i32; 2] = [70, 600];
/// The least chance of the early return.
const LIKELY: f64 = 0.45;

fn run(cx: &mut ModuleContext<'_>) {
    let mut candidates: Vec<_> = cx
        .functions()
        .into_iter()
        .filter(|it| (cx.may_change)(it))
        .filter_map(|it| Some((long_way(cx.program(), &it)?, it)))
        .collect();
    if candidates.is_empty() {
        return;
    }
    let graph = cx.call_graph();
    candidates.retain(|(_, function)| graph.node(function.name()).is_some_and(|node| node.call_count > 1));
    let mut plans = Vec::new();
    for (edge, function) in candidates {
        let name = function.name();
        if Estimator::with(cx.program(), &function, &[]).cost(COSTS[1]).is_none_or(|cost| cost <= COSTS[0]) {
            continue;
        }
        let cfg = Cfg::new(&function);
        let frequencies = Frequencies::new(cx.module, &function, &cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
        let part = cx.change.free_name(cx.module, cx.module.context().derived_name(Some(name), "part"));
        let copy = match 1.0 - frequencies.choice(function.entry()).probabilities[edge - 1] {
            chance if chance < LIKELY => Err("its early return is the rarer way".to_owned()),
            _ => copy_of(cx.program(), &function, part),
        };
        match copy {
            Ok(mut copy) => {
                // The copy of the entry comes straight after the new function's own.
                let head = copy.successors(copy.entry()).next().expect("the inlined body has several blocks");
                let target = copy.successors(head).nth(edge - 1).expect("the copy has the test");
                copy.jump_instead(head, target);
                cx.keep(copy);
                plans.push((name, (edge, part)));
            }
            Err(why) => cx.missed(name, format_args!("`{}` is not split: {why}", cx.show(name))),
        }
    }
    cx.edit_each(plans, call_part);
}

/// The operand of the entry's branch that does not lead to an early return, if the other does.
fn long_way(program: Program<'_>, function: &Function) -> Option<usize> {
    let code = |block: Block| {
        function
            .insts(block)
            .filter(|&it| !function.op(it).is_debug() && !matches!(function.op(it), Op::Phi | Op::Alloca { .. }))
    };
    let is_repeatable = |inst: Inst| {
        function.op(inst).is_terminator()
            || function.op(inst) != Op::Freeze
                && function.op(inst).call().is_none()
                && (function.op(inst).access().is_none() || is_simple_access(function, inst))
                && Effects::of(program, function, inst).is_removable()
    };
    let returns = |block: Block| {
        let last = function.terminator(block);
        let exit = last.and_then(|last| function.jump_target(last));
        let is_ret = function.terminator(exit.unwrap_or(block)).is_some_and(|last| function.op(last) == Op::Ret);
        is_ret
            && code(block)
                .chain(exit.into_iter().flat_map(code))
                .filter(|&it| !is_lifetime_marker(function, it))
                .nth(MAX_HEAD)
                .is_none()
    };
    let (_, yes, no) = function.conditional_branch(function.terminator(function.entry())?)?;
    let edge = if returns(yes) { 2 } else { returns(no).then_some(1)? };
    let has = |&kind: &AttributeKind| program.module.has_attribute(function.header().attributes, kind);
    let is_wanted = ![
        AttributeKind::NoInline,
        AttributeKind::AlwaysInline,
        AttributeKind::OptSize,
        AttributeKind::MinSize,
        AttributeKind::Cold,
    ]
    .iter()
    .any(has);
    // The marker of a slot that only the rest uses is left behind.
    let mut head = code(function.entry()).filter(|&it| !is_lifetime_marker(function, it));
    (is_wanted && head.by_ref().take(MAX_HEAD + 1).all(is_repeatable) && head.next().is_none()).then_some(edge)
}

fn call_part(cx: &mut FunctionContext<'_>, (index, part): (usize, Name)) {
    let (context, entry) = (cx.module.context(), cx.editor.entry());
    let Some(branch) = cx.editor.terminator(entry) else { return };
    cx.done(branch, format_args!("moved what follows this test into `{}`", context.show_name('@', part)));
    let editor = &mut cx.editor;
    let rest = editor.add_block(name_after(editor, entry, "rest"), Some(entry));
    let call = forward(editor, rest, part);
    // As the part's only call, it would be inlined again at once.
    if let Some(mut info) = editor.call_info(call).cloned() {
        info.attributes = context.attributes(&[Attribute::flag(AttributeKind::NoInline)]);
        let operands = editor.operands(call).to_vec();
        editor.rewrite(call, Op::Call(context.call(&info)), &operands);
    }
    editor.redirect_edge(Use { inst: branch, index }, rest, |_, phi| phi.into());
    jump::remove_unreachable(cx);
    dce::run(cx);
}
