//! The native code of the function at the cursor, as it is shown.

use std::collections::{BTreeMap, BTreeSet};

use optimizer::codegen::{self, Platform};

use super::cursor::InFunction;
use super::order::LlcOrder;
use crate::config::Backend;
use crate::symbols::demangle;

pub(crate) enum Maker {
    BuiltIn(Platform),
    Llc(LlcOrder),
}

pub(crate) struct Preview {
    maker: Maker,
    /// With no line end after the last line.
    pub(crate) text: String,
    /// For each line, the document offset of the IR that it comes from.
    pub(crate) sources: Vec<Option<u32>>,
}

impl Preview {
    /// The code, under a heading that says who made it and the function's own name.
    pub(crate) fn new(
        here: &InFunction<'_>,
        maker: Maker,
        mut heading: Vec<String>,
        code: &str,
        sources: Vec<Option<u32>>,
    ) -> Self {
        heading.extend(demangle(&here.bare_name()));
        let comment = if let Maker::BuiltIn(platform) = maker { platform.comment() } else { "#" };
        let comments = heading.iter().map(|line| format!("{comment} {}\n", line.replace(char::is_control, " ")));
        let text = comments.collect::<String>() + code.trim_end_matches('\n');
        Self { maker, text, sources: heading.iter().map(|_| None).chain(sources).collect() }
    }

    pub(crate) fn built_in(
        here: &InFunction<'_>,
        listing: codegen::Listing,
        platform: Platform,
        is_assumed: bool,
    ) -> Self {
        let assumed = if is_assumed { " (assumed: the file names no target)" } else { "" };
        let heading = format!("{platform}{assumed}, by irlsp's own back end and in its block order");
        Self::new(here, Maker::BuiltIn(platform), vec![heading], &listing.text, listing.sources)
    }

    /// What each instruction of the built-in back end's does, by the word that names it.
    pub(crate) fn mnemonics(&self) -> BTreeMap<&str, String> {
        let Maker::BuiltIn(platform) = self.maker else { return BTreeMap::new() };
        let instructions = self.text.lines().filter(|line| line.starts_with('\t'));
        // A prefix such as `lock` is a word of its own.
        let words: BTreeSet<&str> = instructions.flat_map(|line| line.split_whitespace().take(2)).collect();
        words.into_iter().filter_map(|word| Some((word, codegen::describe(platform, word)?))).collect()
    }

    pub(crate) fn backend(&self) -> Backend {
        if let Maker::Llc(_) = self.maker { Backend::Llc } else { Backend::Builtin }
    }

    pub(crate) fn llc_order(&self) -> Option<LlcOrder> {
        if let Maker::Llc(order) = &self.maker { Some(order.clone()) } else { None }
    }
}
