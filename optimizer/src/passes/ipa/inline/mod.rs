//! Inlining: a call becomes a copy of its callee's body.
//!
//! Callees go first, so each is judged by its size once it has been inlined into and simplified itself. A call is
//! inlined if that is `legal`, and its `cost` is within a limit that depends on where it stands. The calls in a copied
//! body were judged in their own function and are left, so recursion ends.

mod attributes;
mod body;
pub(super) mod copy;
pub(super) mod cost;
mod legal;
mod metadata;
mod unwind;

use std::cell::LazyCell;
use std::fmt;
use std::sync::Arc;

use ir_syntax::Module;
use ir_syntax::edit::{Change, Editor};
use ir_syntax::ir::{AttributeKind, Function, Inst, Op};

use self::cost::Estimator;
use self::legal::Handling;
use crate::analysis::frequency::Frequencies;
use crate::passes::{FunctionContext, Pass, Role, Scope};
use crate::semantics::program::Program;

pub(crate) static PASS: Pass = Pass {
    name: "inline",
    title: "Inline calls",
    summary: "Replace calls of small functions, and a local function's only call, with the callee's body",
    llvm_name: Some("inline"),
    keeps_pointee_types: false,
    scope: Scope::CalleesFirst(run),
};

// Limits on a call's cost, which is about the number of machine instructions that inlining it adds.
const COLD: i32 = 5;
const FOR_SIZE: i32 = 10;
/// The early passes would otherwise work on a body once in its own function, and again in each caller above.
const EARLY: i32 = 15;
const ORDINARY: i32 = 40;
const IN_LOOP_OR_HINTED: i32 = 70;
const HOT: i32 = 110;
/// The callee goes afterwards, so the program does not grow.
const ONLY_CALL: i32 = 2000;
/// A chain of only calls is cut after so many, since each link copies all that was inlined below it.
const LONGEST_CHAIN: usize = 16;
/// How much a function may grow in one run.
const GROWTH: i32 = 10_000;

/// A call that runs so many times for each call of its function is hot.
const HOT_FREQUENCY: f64 = 8.0;

fn run(cx: &mut FunctionContext<'_>) {
    let (program, mut budget, mut handling) = (cx.program(), GROWTH, Handling::of(&cx.editor));
    let sites: Vec<(Inst, &Arc<Function>)> =
        cx.editor.all_insts().filter_map(|call| Some((call, body_called_by(program, &cx.editor, call)?))).collect();
    if sites.is_empty() {
        return;
    }
    let frequencies = LazyCell::new(|| cx.frequencies());
    let verdicts: Vec<_> =
        sites.iter().map(|&(call, callee)| judge(cx, &frequencies, call, callee, &mut budget, &mut handling)).collect();
    drop(frequencies);
    // Backwards, so that splitting a block moves each instruction once.
    for (&(call, callee), _) in sites.iter().zip(&verdicts).rev().filter(|(_, verdict)| verdict.is_ok()) {
        body::inline(&mut cx.editor, program, call, callee);
    }
    for ((call, callee), verdict) in sites.into_iter().zip(verdicts) {
        let name = fmt::from_fn(|f| f.write_str(&cx.module.context().show_name('@', callee.name())));
        match verdict {
            Ok(cost) => cx.done(call, format_args!("inlined `{name}`, at a cost of {cost}")),
            Err(why) => cx.missed(call, format_args!("did not inline `{name}`: {why}")),
        }
    }
}

fn body_called_by<'m>(program: Program<'m>, caller: &Function, call: Inst) -> Option<&'m Arc<Function>> {
    matches!(caller.op(call), Op::Call(_) | Op::Invoke(_))
        .then(|| program.earlier.function(program.module, caller.callee(call)?))?
}

/// The cost of inlining the call, or why it stays.
fn judge(
    cx: &FunctionContext<'_>,
    frequencies: &LazyCell<Frequencies, impl FnOnce() -> Frequencies>,
    call: Inst,
    callee: &Function,
    budget: &mut i32,
    handling: &mut Handling,
) -> Result<i32, String> {
    let (program, caller) = (cx.program(), &*cx.editor);
    let has = |kind| program.call_has(caller, call, kind);
    if has(AttributeKind::NoInline) {
        return Err("it is `noinline`".to_owned());
    }
    if program.callee(caller, call).is_none() {
        return Err("the call has another type than the function".to_owned());
    }
    let node = cx
        .calls
        .filter(|calls| calls.has_only_known_calls(callee.header()))
        .and_then(|calls| calls.node(callee.name()));
    let is_only_call = node.is_some_and(|node| !node.sole_calls_above.is_multiple_of(LONGEST_CHAIN));
    let caller_has = |kind| cx.module.has_attribute(caller.header().attributes, kind);
    let block = caller.block_of(call);
    let limit = match () {
        () if has(AttributeKind::AlwaysInline) => GROWTH,
        () if has(AttributeKind::Cold)
            || caller.terminator(block).is_some_and(|last| caller.op(last) == Op::Unreachable) =>
        {
            COLD
        }
        () if is_only_call && cx.role != Role::Early => ONLY_CALL,
        () if caller_has(AttributeKind::OptSize) || caller_has(AttributeKind::MinSize) => FOR_SIZE,
        () if cx.role == Role::Early => EARLY,
        () if frequencies.is_rare(block) => COLD,
        () if has(AttributeKind::Hot) || frequencies.of(block) >= HOT_FREQUENCY => HOT,
        () if has(AttributeKind::InlineHint) || cx.loops().innermost(block).is_some() => IN_LOOP_OR_HINTED,
        () => ORDINARY,
    };
    legal::callee_is_sound(program.module, callee)?;
    let cost = Estimator::new(program, caller, call, callee)
        .cost(limit)
        .ok_or_else(|| format!("it costs more than {limit}, the limit here"))?;
    legal::check(program, caller, call, callee)?;
    if cost > *budget {
        return Err(format!("this function has grown by {GROWTH} instructions, which is its budget"));
    }
    *handling = handling.with(callee)?;
    *budget -= cost.max(1);
    Ok(cost)
}

/// Whether the instruction calls a function that the module defines.
pub fn calls_a_body(module: &Module, function: &Function, inst: Inst) -> bool {
    body_called_by(Program::new(module, &Change::default()), function, inst).is_some()
}

/// Inlines one call, whatever it costs and even if it is `noinline`.
///
/// # Errors
/// A sentence that says why the call cannot be inlined.
pub fn inline_call(module: &Module, function: &Function, call: Inst) -> Result<Function, String> {
    let unchanged = Change::default();
    let program = Program::new(module, &unchanged);
    let callee = body_called_by(program, function, call).ok_or("this is no call of a function with a body")?;
    PASS.obstacle(module).map_or(Ok(()), Err)?;
    let verdict = legal::callee_is_sound(module, callee)
        .and_then(|()| legal::check(program, function, call, callee))
        .and_then(|()| Handling::of(function).with(callee));
    verdict
        .map_err(|why| format!("`{}` cannot be inlined here: {why}", module.context().show_name('@', callee.name())))?;
    let mut editor = Editor::new(function);
    body::inline(&mut editor, program, call, callee);
    editor.into_function().map_err(|left| format!("inlining failed, which is a fault in irlsp ({left})"))
}
