//! Makes a local variable `constant` if its address is handed around, but no pointer that may hold it is written through.

use super::visibility::make_constant;
use crate::analysis::points_to::unwritten;
use crate::analysis::variables::Variables;
use crate::passes::{ModuleContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "pta",
    title: "Follow pointers across the module",
    summary: "Make a local variable constant if no pointer that may lead to it is written through",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

fn run(cx: &mut ModuleContext<'_>) {
    let open = Variables::new(cx.program()).map(|all| all.only_written_indirectly()).unwrap_or_default();
    let Some(&first) = open.first() else { return };
    let Some(unwritten) = unwritten(cx.program(), &cx.call_graph()) else {
        return cx.missed(first, "gave up: the module's pointers may lead to too many objects");
    };
    for name in open {
        if unwritten.contains(&name) {
            make_constant(cx, name);
        } else {
            cx.missed(name, format_args!("`{}` may be written through a pointer", cx.show(name)));
        }
    }
}
