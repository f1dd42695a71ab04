//! The native code of the function at the cursor, as it is shown.

use std::collections::{BTreeMap, BTreeSet};

use optimizer::codegen;

use super::cursor::InFunction;
use super::order::LlcOrder;
use crate::config::Backend;
use crate::symbols::demangle;

pub(crate) struct Preview {
    /// `None` if the built-in back end made it.
    pub(crate) llc_order: Option<LlcOrder>,
    /// With no line end after the last line.
    pub(crate) text: String,
    /// For each line, the document offset of the IR that it comes from.
    pub(crate) sources: Vec<Option<u32>>,
}

impl Preview {
    /// The code, under a heading that says who made it and the function's own name.
    pub(crate) fn new(
        here: &InFunction<'_>,
        llc_order: Option<LlcOrder>,
        mut heading: Vec<String>,
        code: &str,
        sources: Vec<Option<u32>>,
    ) -> Self {
        heading.extend(demangle(&here.bare_name()));
        let comments = heading.iter().map(|line| format!("# {}\n", line.replace(char::is_control, " ")));
        let text = comments.collect::<String>() + code.trim_end_matches('\n');
        Self { llc_order, text, sources: heading.iter().map(|_| None).chain(sources).collect() }
    }

    pub(crate) fn built_in(here: &InFunction<'_>, listing: codegen::Listing) -> Self {
        let assumed = if here.module.triple().is_none() { " (assumed: the file names no target)" } else { "" };
        let heading = format!("x86-64 Linux{assumed}, by irlsp's own back end and in its block order");
        Self::new(here, None, vec![heading], &listing.text, listing.sources)
    }

    /// What each instruction of the built-in back end's does, by the word that names it.
    pub(crate) fn mnemonics(&self) -> BTreeMap<&str, String> {
        let instructions = self.text.lines().filter(|line| line.starts_with('\t') && self.llc_order.is_none());
        // A prefix such as `lock` is a word of its own.
        let words: BTreeSet<&str> = instructions.flat_map(|line| line.split_whitespace().take(2)).collect();
        words.into_iter().filter_map(|word| Some((word, codegen::describe(word)?))).collect()
    }

    pub(crate) fn backend(&self) -> Backend {
        if self.llc_order.is_some() { Backend::Llc } else { Backend::Builtin }
    }
}
