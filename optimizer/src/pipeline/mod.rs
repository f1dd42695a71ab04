//! Runs passes over a module's functions.

use std::sync::Arc;

use ir_syntax::edit::{Change, Editor};
use ir_syntax::ir::Function;
use ir_syntax::{Located, Module};
use rayon::prelude::*;

use crate::passes::Pass;

/// Runs the passes in order on each of the functions, none of which may have an error.
pub fn run(module: &Module, functions: &[Located<'_, Arc<Function>>], passes: &[&Pass]) -> Change {
    let transform = |function: &Located<'_, Arc<Function>>| {
        let mut editor = Editor::new(function);
        passes.iter().for_each(|pass| (pass.run)(&mut editor, module));
        (editor.revision() > 0).then(|| editor.finish())
    };
    let mut change = Change::default();
    functions
        .par_iter()
        .filter_map(transform)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|edited| change.set_function(edited));
    change
}
