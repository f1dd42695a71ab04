//! The x86-64 back end under the names that it was released with. See [`codegen`](crate::codegen).

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::ir::{Function, Value};
use ir_syntax::{Diagnostic, Located, Module};

use crate::codegen::{self, Platform};
pub use crate::codegen::{Home, Listing, STAGES, Syntax, demangle};

/// A file for the assembler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// It is complete: directives, code and data.
    pub text: String,
    /// What each of the [`STAGES`] took, added up over all threads.
    pub times: Vec<(String, Duration)>,
}

/// Whether a triple is x86-64 Linux, or leaves open what it is.
pub fn supports_target(triple: &str) -> bool {
    Platform::named(triple) == Some(Platform::X86Linux)
}

fn require_x86(module: &Module) -> Result<(), Diagnostic> {
    if Platform::of(module, None) == Ok(Platform::X86Linux) {
        return Ok(());
    }
    let triple = module.target().text().escape_debug();
    Err(codegen::refuse_target(module, format!("the target `{triple}`: it makes code for x86-64 Linux")))
}

/// Finds a value in its function's code. It takes as long as compiling the function, which must have no error. `None`
/// if that fails.
pub fn home(module: &Module, function: &Function, value: Value) -> Option<Home> {
    require_x86(module).ok().and_then(|()| codegen::home(module, function, value, None))
}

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
    require_x86(module)?;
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
    require_x86(module).map_err(|error| vec![error])?;
    let codegen::Assembly { parts, times } = codegen::assemble(module, only, syntax.into())?;
    Ok(Assembly { text: parts.concat(), times })
}
