//! The native code of the function at the cursor.

use ir_syntax::Diagnostic;
use optimizer::x86;

use super::cursor::InFunction;
use crate::native::Syntax;
use crate::symbols::demangle;

pub(crate) struct Preview {
    /// With no line end after the last line.
    pub(crate) text: String,
    /// For each line, the document offset of the IR that it comes from.
    pub(crate) sources: Vec<Option<u32>>,
}

pub(crate) fn preview(here: &InFunction<'_>, syntax: Syntax) -> Result<Preview, Diagnostic> {
    let listing = x86::preview(here.module, here.function, syntax.into())?;
    let assumed = if here.module.triple().is_none() { " (assumed: the file names no target)" } else { "" };
    let mut heading = vec![format!("x86-64 Linux{assumed}, by irlsp's own back end and in its block order")];
    heading.extend(demangle(&here.bare_name()));
    let comments = heading.iter().map(|line| format!("# {}\n", line.replace(char::is_control, " ")));
    let text = comments.collect::<String>() + listing.text.trim_end_matches('\n');
    Ok(Preview { text, sources: heading.iter().map(|_| None).chain(listing.sources).collect() })
}
