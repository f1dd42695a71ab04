//! Runs passes over a module's functions.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ir_syntax::edit::Change;
use ir_syntax::ir::Function;
use ir_syntax::{Located, Module};
use rayon::prelude::*;

use crate::passes::{FunctionContext, Pass, Remark};

/// Runs the passes in order on each of the functions, none of which may have an error.
pub fn run(
    module: &Module,
    functions: &[Located<'_, Arc<Function>>],
    passes: &[&'static Pass],
) -> (Change, Vec<Remark>) {
    let (earlier, cancelled) = (Change::default(), AtomicBool::new(false));
    let transform = |function: &Located<'_, Arc<Function>>| {
        let mut cx = FunctionContext::new(module, &earlier, function, &cancelled);
        let changed = passes.iter().fold(false, |changed, pass| cx.run(pass) | changed);
        (cx.take_remarks(), changed.then(|| cx.editor.finish()))
    };
    let (mut change, mut all_remarks) = (Change::default(), Vec::new());
    for (remarks, edited) in functions.par_iter().map(transform).collect::<Vec<_>>() {
        all_remarks.extend(remarks);
        edited.into_iter().for_each(|edited| change.set_function(edited));
    }
    (change, all_remarks)
}
