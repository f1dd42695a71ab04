//! `scev-cprop`: computes before a loop the value that a counter will have after it.
//!
//! That is `start + count × step`, where `count` is how often the loop's only exit test passes. A loop whose results
//! were all counters is then empty, and `ivcanon` removes it.

use ir_syntax::ir::{BinaryOp, CastOp, Inst, IntPredicate, Op, Value};

use super::{chosen_loops, is_idle};
use crate::analysis::induction::{Counter, Induction};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::trip_count::{self, CountingExit};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::builder::Builder;
use crate::transform::{loop_forms, name_after};

pub(super) static PASS: Pass = Pass {
    name: "scev-cprop",
    title: "Compute final values of counters",
    summary: "Replaces the uses of a counter after its loop by a formula for its final value",
    llvm_name: Some("indvars"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

struct Plan {
    id: Loop,
    exit: CountingExit,
    /// The counters that are used after the loop.
    results: Vec<Counter>,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (loops, mut plans) = (cx.loops(), Vec::new());
    for id in chosen_loops(cx, &loops).into_iter().filter(|&id| loops.children(id).is_empty()) {
        match Plan::of(cx, &loops, id) {
            Ok(plan) => plans.extend(plan),
            Err(reason) => cx.missed(loops.header(id), format_args!("final values not computed: {reason}")),
        }
    }
    plans.iter().for_each(|plan| plan.apply(cx, &loops));
}

/// Whether the counter is an integer phi, or that plus a constant.
fn is_direct(induction: &Induction<'_>, counter: &Counter) -> bool {
    let (function, phi) = (induction.function, Value::from(counter.phi));
    let is_sum =
        matches!(function.definition(counter.value), Some((Op::Binary(_), operands)) if operands.contains(&phi));
    function.ty(phi).is_int() && counter.offset.is_some() && (counter.value == phi || is_sum)
}

impl Plan {
    fn of(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Result<Option<Self>, &'static str> {
        let editor = &cx.editor;
        let (induction, exit) = trip_count::analyze(editor, cx.module.types(), &cx.dominators(), loops, id);
        let is_used_after = |&inst: &Inst| editor.uses(inst).any(|at| !loops.contains(id, editor.block_of(at.inst)));
        let leaving = loops.blocks(id).iter().flat_map(|&block| editor.insts(block)).filter(is_used_after);
        let counters = leaving.filter_map(|inst| induction.counter(inst.into(), false));
        let results: Vec<Counter> = counters.filter(|counter| is_direct(&induction, counter)).collect();
        if results.is_empty() {
            return Ok(None);
        }
        let is_countable = |exit: &CountingExit| {
            exit.is_reached()
                && is_direct(&induction, &exit.stay.counter)
                && induction.inside(exit.stay.bound).is_none()
        };
        let exit = exit.filter(is_countable).ok_or("its iterations cannot be counted")?;
        if loops.exits(id, &cx.cfg()).count() > 1 || loop_forms::header_obstacle(editor, loops.header(id)).is_some() {
            return Err("it has several exits, or no place before it");
        }
        if exit.times_passed(editor).is_none() && !is_idle(cx, loops.blocks(id)) {
            return Err("the loop has to run anyway");
        }
        Ok(Some(Self { id, exit, results }))
    }

    fn apply(&self, cx: &mut FunctionContext<'_>, loops: &Loops) {
        let block = loop_forms::preheader(&mut cx.editor, loops, self.id);
        let like = cx.editor.terminator(self.exit.block).expect("the exit is a branch");
        let count = self.count(&mut Builder { editor: &mut cx.editor, block, like });
        for counter in &self.results {
            cx.done(counter.value, "computed the value that this has after the loop");
            let mut builder = Builder { editor: &mut cx.editor, block, like };
            let (ty, name) = (builder.editor.ty(counter.value), name_after(builder.editor, counter.value, "final"));
            let count = match counter.bits.cmp(&self.exit.stay.counter.bits) {
                std::cmp::Ordering::Equal => count,
                order => {
                    builder.emit(Op::Cast(if order.is_lt() { CastOp::Trunc } else { CastOp::ZExt }), ty, &[count], name)
                }
            };
            let (first, way) = (
                first_value(&mut builder, counter),
                builder.binary(BinaryOp::Mul, count, builder.int(ty, counter.step), name),
            );
            let last = builder.binary(BinaryOp::Add, first, way, name);
            cx.editor.replace_uses_where(counter.value, last, |editor, at| {
                !loops.contains(self.id, editor.block_of(at.inst))
            });
        }
    }

    /// How often the test passes, as an unsigned number of the counter's type.
    fn count(&self, builder: &mut Builder<'_>) -> Value {
        use BinaryOp::{Add, Sub, UDiv};
        let (stay, step) = (self.exit.stay, self.exit.stay.counter.step);
        // Another loop's plan may have replaced the bound.
        let operands = builder.editor.operands(stay.compare);
        let bound = if operands[0] == stay.counter.value { operands[1] } else { operands[0] };
        let (first, ty, name) =
            (first_value(builder, &stay.counter), builder.editor.ty(bound), builder.editor.context().name("count"));
        let mut count =
            if step > 0 { builder.binary(Sub, bound, first, name) } else { builder.binary(Sub, first, bound, name) };
        if stay.predicate == IntPredicate::Ne {
            return count;
        }
        if step.abs() > 1 || !stay.is_strict() {
            count = builder.binary(Sub, count, builder.int(ty, stay.is_strict().into()), name);
            count = builder.binary(UDiv, count, builder.int(ty, step.abs()), name);
            count = builder.binary(Add, count, builder.int(ty, 1), name);
        }
        let passes = builder.compare(stay.predicate, first, bound, name);
        builder.select(passes, count, builder.int(ty, 0), name)
    }
}

/// In the preheader, which is the builder's block.
fn first_value(builder: &mut Builder<'_>, counter: &Counter) -> Value {
    let start = builder.editor.phi_value(counter.phi, builder.block).expect("a phi has an entry for each edge");
    let offset = builder.int(builder.editor.ty(start), counter.offset.unwrap_or(0));
    builder.binary(BinaryOp::Add, start, offset, name_after(builder.editor, counter.value, "first"))
}
