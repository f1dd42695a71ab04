//! The native code of the function at the cursor, from irlsp's back end.

use ir_syntax::Diagnostic;
use optimizer::x86;

use super::cursor::InFunction;
use crate::native::{Backend, Syntax};
use crate::symbols::demangle;

pub(crate) struct Preview {
    pub(crate) backend: Backend,
    /// With no line end after the last line.
    pub(crate) text: String,
    /// For each line, the document offset of the IR that it comes from.
    pub(crate) sources: Vec<Option<u32>>,
}

impl Preview {
    /// The code, under a heading that says who made it and the function's own name.
    pub(crate) fn new(
        here: &InFunction<'_>,
        backend: Backend,
        mut heading: Vec<String>,
        code: &str,
        sources: Vec<Option<u32>>,
    ) -> Self {
        heading.extend(demangle(&here.bare_name()));
        let comments = heading.iter().map(|line| format!("# {}\n", line.replace(char::is_control, " ")));
        let text = comments.collect::<String>() + code.trim_end_matches('\n');
        Self { backend, text, sources: heading.iter().map(|_| None).chain(sources).collect() }
    }
}

pub(crate) fn preview(here: &InFunction<'_>, syntax: Syntax) -> Result<Preview, Diagnostic> {
    let listing = x86::preview(here.module, here.function, syntax.into())?;
    let assumed = if here.module.triple().is_none() { " (assumed: the file names no target)" } else { "" };
    let heading = format!("x86-64 Linux{assumed}, by irlsp's own back end and in its block order");
    Ok(Preview::new(here, Backend::Builtin, vec![heading], &listing.text, listing.sources))
}
