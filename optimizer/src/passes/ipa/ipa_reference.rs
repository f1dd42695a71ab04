//! Keeps a private variable's value across the calls that do not touch it.
//!
//! No attribute can say which variables a function reads and writes, so the finding is not written down. It is used at
//! once, for what `fre` and `dse` do, in the functions that access such a variable.

use super::by_function;
use crate::analysis::references::References;
use crate::analysis::variables::{Role, Variables};
use crate::passes::scalar::dse;
use crate::passes::scalar::redundancy::fre;
use crate::passes::{ModuleContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "ipa-reference",
    title: "Keep variables across calls",
    summary: "Remove loads and stores of a local variable that the calls and pointers between them cannot reach",
    llvm_name: Some("globals-aa"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

fn run(cx: &mut ModuleContext<'_>) {
    let mut variables = Variables::new(cx.program()).map(|all| all.private()).unwrap_or_default();
    for (name, _) in variables.extract_if(.., |(_, touches)| touches.iter().any(|touch| touch.role == Role::Lent)) {
        cx.missed(name, format_args!("any pointer may reach `{}`: a call is given its address", cx.show(name)));
    }
    // It takes two accesses to one variable for one to be needless.
    let pairs = variables.iter().flat_map(|(_, touches)| touches.windows(2));
    let functions =
        by_function(pairs.filter(|it| it[0].function == it[1].function).map(|it| (it[0].function, ())).collect());
    if !functions.is_empty() {
        let references = References::new(cx.program(), &variables);
        cx.edit_each(functions, |cx, _| {
            fre::run(cx, Some(&references));
            dse::run(cx, Some(&references));
        });
    }
}
