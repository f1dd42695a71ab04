//! The text files beside this one.
//!
//! Each has a line for an entry: its names, perhaps its parameters in parentheses, ` | `, and its text. A line
//! `= anchor` gives the section of the Language Reference for the entries below it, where `*` stands for a name.

use rustc_hash::FxHashMap;

const LANGUAGE_REFERENCE: &str = "https://llvm.org/docs/LangRef.html";

#[derive(Clone, Copy)]
pub(in crate::ide) struct Line {
    pub(in crate::ide) name: &'static str,
    /// Markdown.
    pub(in crate::ide) text: &'static str,
    anchor: &'static str,
    /// With commas between them.
    pub(super) params: &'static str,
}

pub(super) struct Table(FxHashMap<&'static str, Line>);

impl Table {
    pub(super) fn new(text: &'static str) -> Self {
        let (mut lines, mut anchor) = (FxHashMap::default(), "");
        for line in text.lines().filter(|line| !line.is_empty()) {
            match (line.strip_prefix('='), line.split_once(" | ")) {
                (Some(section), _) => anchor = section.trim(),
                (None, Some((head, text))) => {
                    let (names, params) = head.trim_end_matches(')').split_once('(').unwrap_or((head, ""));
                    lines.extend(names.split(' ').map(|name| (name, Line { name, text, anchor, params })));
                }
                (None, None) => unreachable!("every entry has a name and a text"),
            }
        }
        Self(lines)
    }

    pub(super) fn get(&self, name: &str) -> Option<Line> {
        self.0.get(name).copied()
    }
}

impl Line {
    pub(in crate::ide) fn markdown(&self) -> String {
        let anchor =
            self.anchor.replace('*', &self.name.split(':').next().unwrap_or_default().replace(['.', '_'], "-"));
        format!("{} [Language Reference]({LANGUAGE_REFERENCE}#{anchor})", self.text)
    }
}
