//! The x86-64 back end under the names that it was released with. See [`codegen`](crate::codegen).

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ir_syntax::ir::Function;
use ir_syntax::{Diagnostic, Located, Module};

use crate::codegen;
pub use crate::codegen::{Assembly, Home, Listing, STAGES, Syntax, demangle, home, supports_target};

/// One function's code for reading, with no directives. The function must have no error.
///
/// # Errors
/// The first construct that the back end lacks, or the target.
pub fn preview(module: &Module, function: Located<'_, Arc<Function>>, syntax: Syntax) -> Result<Listing, Diagnostic> {
    preview_until(module, function, syntax, &AtomicBool::new(false)).map(Option::unwrap_or_default)
}

/// Like [`preview`], but once `cancelled` is set it ends after the stage that is running, with `None`.
///
/// # Errors
/// As for [`preview`].
pub fn preview_until(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    syntax: Syntax,
    cancelled: &AtomicBool,
) -> Result<Option<Listing>, Diagnostic> {
    codegen::preview(module, function, syntax.into(), cancelled)
}

/// The whole module, or one function alone. The module must have no error.
///
/// # Errors
/// For each function or global, the first construct that the back end lacks; or else the target.
pub fn assemble(
    module: &Module,
    only: Option<Located<'_, Arc<Function>>>,
    syntax: Syntax,
) -> Result<Assembly, Vec<Diagnostic>> {
    codegen::assemble(module, only, syntax.into())
}
