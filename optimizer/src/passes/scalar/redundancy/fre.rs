//! Full redundancy elimination: what every path has already done is not done again.

use super::walk::Walk;
use crate::analysis::references::References;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "fre",
    title: "Remove redundant computations and loads",
    summary: "Reuse the result of an equal instruction, an earlier load or a store that every path has passed",
    llvm_name: Some("gvn"),
    keeps_pointee_types: false,
    scope: Scope::Function(|cx| run(cx, None)),
};

pub(crate) fn run(cx: &mut FunctionContext<'_>, references: Option<&References>) {
    let mut walk = Walk::new(cx, 0);
    walk.memory.alias.references = references;
    walk.run(cx);
}
