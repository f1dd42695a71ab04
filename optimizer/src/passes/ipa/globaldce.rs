//! Removes the functions, variables and declarations that nothing needs, by mark and sweep.
//!
//! A global is a *root* if another module may name it. What a live global names is live, and so is the rest of its
//! comdat, which the linker keeps or drops whole.

use ir_syntax::dialect::Construct;
use ir_syntax::ir::{Global, Linkage, Name, Symbol};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::passes::{ModuleContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "globaldce",
    title: "Remove unused functions and globals",
    summary: "Remove the functions, variables and declarations that nothing needs",
    llvm_name: Some("globaldce"),
    keeps_pointee_types: true,
    scope: Scope::Module(run),
};

fn run(cx: &mut ModuleContext<'_>) {
    let (program, context) = (cx.program(), cx.module.context());
    let graph = cx.call_graph();
    let globals = || graph.nodes.iter().filter_map(|node| program.global(node.name));
    let mut comdats = FxHashMap::<Symbol, Vec<Name>>::default();
    for global in globals() {
        global.comdat.inspect(|&comdat| comdats.entry(comdat).or_default().push(global.name));
    }
    let may_skip_numbers =
        cx.module.accepts(Construct::NUMBER_GAP) && cx.module.globals().all(|global| !global.name_span.is_empty());
    let is_root = |global: &&Global| {
        // Debug records stand for calls of `llvm.dbg` intrinsics, but do not name them.
        !is_discardable(global)
            || matches!(global.name, Name::Number(_)) && !may_skip_numbers
            || matches!(context.intrinsic(global.name), Some(Intrinsic::Debug(_)))
            || cx.function(global.name).is_some_and(|function| !(cx.may_change)(function))
    };
    let mut work: Vec<Name> =
        globals().filter(is_root).map(|root| root.name).chain(graph.in_metadata.iter().copied()).collect();
    let mut live = FxHashSet::default();
    while let Some(name) = work.pop() {
        if let Some(node) = graph.node(name).filter(|_| live.insert(name)) {
            work.extend(node.calls.iter().chain(&node.mentions));
            work.extend(program.global(name).and_then(|global| comdats.remove(&global.comdat?)).unwrap_or_default());
        }
    }
    for name in graph.nodes.iter().map(|node| node.name).filter(|name| !live.contains(name)) {
        cx.done(name, format_args!("removed `{}`, which nothing needs", context.show_name('@', name)));
        cx.change.remove(name);
    }
}

/// Whether every module that needs it has its own.
fn is_discardable(global: &Global) -> bool {
    use Linkage::{AvailableExternally, LinkOnce, LinkOnceOdr};
    global.is_declaration()
        || global.linkage.is_local()
        || matches!(global.linkage, LinkOnce | LinkOnceOdr | AvailableExternally)
}
