//! Marks functions as `cold` or `hot`.
//!
//! Counts from a run decide. Without those, a local function is cold if each of its calls is in a cold function and no loop, or
//! behind an edge that is all but never taken. Callers go first, so that this spreads down a chain of calls.

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Attribute, AttributeKind, Block, Function, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::frequency::Frequencies;
use crate::analysis::loops::Loops;
use crate::analysis::weights::entry_count;
use crate::passes::{ModuleContext, Pass, Scope};
use crate::transform::attributes::edit_attributes;

pub(crate) static PASS: Pass = Pass {
    name: "ipa-profile",
    title: "Find hot and cold functions",
    summary: "Mark the functions that only cold code calls, and those that a measured run called never or most",
    llvm_name: None,
    keeps_pointee_types: true,
    scope: Scope::Module(run),
};

/// A hot function was called at least so often, and at least a tenth as often as any other.
const HOT_CALLS: u64 = 1000;

fn run(cx: &mut ModuleContext<'_>) {
    let (module, functions) = (cx.module, cx.functions());
    let has = |function: &Function, kind| module.has_attribute(function.header().attributes, kind);
    let count = |function: &Function| entry_count(module, function);
    let most = functions.iter().filter_map(|function| count(function)).max().unwrap_or(0);
    let graph = cx.call_graph();
    let mut callers = FxHashMap::<Name, Vec<Name>>::default();
    for node in &graph.nodes {
        node.calls.iter().for_each(|&callee| callers.entry(callee).or_default().push(node.name));
    }
    let mut cold: FxHashSet<Name> =
        functions.iter().filter(|it| has(it, AttributeKind::Cold)).map(|it| it.name()).collect();
    let (mut usual_callees, mut marks) = (FxHashMap::<Name, FxHashSet<Name>>::default(), Vec::new());
    let order = graph.callees_first(&functions.iter().map(|function| function.name()).collect::<Vec<_>>());
    for function in order.iter().rev().flatten().filter_map(|&name| cx.function(name)) {
        let name = function.name();
        let mut calls_seldom = |caller: &Name| {
            let usual = || {
                cx.function(*caller).map(|body| usual_callees_of(cx, body, cold.contains(caller))).unwrap_or_default()
            };
            *caller != name && !usual_callees.entry(*caller).or_insert_with(usual).contains(&name)
        };
        let mark = match count(function) {
            _ if has(function, AttributeKind::Cold) || has(function, AttributeKind::Hot) => continue,
            Some(0) if most > 0 => (AttributeKind::Cold, "the measured run never called it"),
            Some(calls) if calls >= HOT_CALLS.max(most / 10) => {
                (AttributeKind::Hot, "the measured run called it often")
            }
            None if graph.has_only_known_calls(function.header())
                && callers.get(&name).is_some_and(|all| all.iter().all(&mut calls_seldom)) =>
            {
                (AttributeKind::Cold, "only cold code calls it")
            }
            _ => continue,
        };
        cold.extend((mark.0 == AttributeKind::Cold).then_some(name));
        marks.push((name, mark));
    }
    cx.edit_each(marks, |cx, (kind, why)| {
        cx.done(cx.editor.entry(), format_args!("marked this function `{}`: {why}", kind.as_str()));
        edit_attributes(&mut cx.editor, cx.module, |_| false, &[Attribute::flag(kind)]);
    });
}

/// Of a cold function, those that it calls in a loop.
fn usual_callees_of(cx: &ModuleContext<'_>, function: &Function, is_cold: bool) -> FxHashSet<Name> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let frequencies = Frequencies::new(cx.module, function, &cfg, &loops);
    let is_usual = |&block: &Block| !frequencies.is_rare(block) && (!is_cold || loops.innermost(block).is_some());
    function
        .blocks()
        .filter(is_usual)
        .flat_map(|block| function.insts(block))
        .filter_map(|inst| function.callee(inst))
        .collect()
}
