//! Partial redundancy elimination, for loads and arithmetic.
//!
//! Where paths meet, an instruction may already have been computed on some of them. The others get a copy, and a phi
//! takes the instruction's place. A copy goes only where the instruction was sure to run, so no path gets longer.

use super::walk::Walk;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "pre",
    title: "Remove partial redundancy",
    summary: "Replace a load or a computation that some paths have already done by a phi",
    llvm_name: Some("gvn"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The most copies that may replace one instruction.
const MAX_COPIES: usize = 3;

fn run(cx: &mut FunctionContext<'_>) {
    Walk::new(cx, if cx.size_obstacle().is_some() { 1 } else { MAX_COPIES }).run(cx);
}
