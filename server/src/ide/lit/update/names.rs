//! Names for the variables. One that stands where it stood keeps its name, so that a new `%3` changes one line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Block, Line};
use super::pieces::{Piece, Variable, is_global_regex};

/// Names and what they stand for, one to one.
#[derive(Clone, Default)]
struct Table {
    names: FxHashMap<String, String>,
    ids: FxHashMap<String, String>,
}

impl Table {
    fn insert(&mut self, id: &str, name: &str) {
        self.names.insert(id.to_owned(), name.to_owned());
        self.ids.insert(name.to_owned(), id.to_owned());
    }

    fn is_free(&self, id: &str, name: &str) -> bool {
        self.ids.get(name).is_none_or(|other| other == id)
    }

    fn allows(&self, id: &str, name: &str) -> bool {
        self.is_free(id, name) && self.names.get(id).is_none_or(|other| other == name)
    }

    /// Takes a line's old names unless one contradicts an earlier line: then the two lines only look alike.
    fn learn(&mut self, line: &Line<'_>, are_global: bool) {
        let pairs = || line.old_names().filter(|(variable, _)| variable.is_global() == are_global);
        if pairs().all(|(variable, name)| self.allows(&variable.id, name)) {
            for (variable, name) in pairs() {
                if self.allows(&variable.id, name) {
                    self.insert(&variable.id, name);
                }
            }
        }
    }
}

/// The variables of one scope: a block, or for the global ones a run of FileCheck.
#[derive(Clone, Default)]
struct Scope {
    /// From the old lines.
    wished: Table,
    /// By the lines so far.
    defined: Table,
}

pub(super) struct Names {
    runs: Vec<Scope>,
    /// The global variables whose definitions are being replaced, each with its regular expression.
    replaced: FxHashMap<String, String>,
    /// For each stem, the last number that was tried.
    counters: FxHashMap<String, u64>,
    resets: bool,
}

impl Names {
    pub(super) fn new(runs: usize, resets: bool) -> Self {
        Self {
            runs: vec![Scope::default(); runs],
            replaced: FxHashMap::default(),
            counters: FxHashMap::default(),
            resets,
        }
    }

    /// Every block is learnt before any is written, so that a new node takes no name that a later line had.
    pub(super) fn learn(&mut self, block: &Block<'_>, is_kept: bool) {
        for &run in block.runs.iter().filter(|_| is_kept || !self.resets) {
            block.lines.iter().for_each(|line| self.runs[run].wished.learn(line, true));
        }
        for (name, regex) in block.old.iter().flat_map(|check| &check.variables) {
            if let Some(regex) = regex.as_ref().filter(|regex| !is_kept && is_global_regex(regex)) {
                self.replaced.insert(name.clone(), regex.clone());
            }
        }
    }

    /// Passes over a block that stays. The result is each line that must now define a variable that it only used.
    pub(super) fn keep(&mut self, block: &Block<'_>) -> Vec<(usize, String)> {
        let mut changed = Vec::new();
        for check in &block.old {
            let mut text = check.text.clone();
            for (name, regex) in &check.variables {
                let is_defined = block.runs.iter().all(|&run| self.runs[run].defined.ids.contains_key(name));
                match (regex, self.replaced.get(name)) {
                    (Some(regex), _) if is_global_regex(regex) => {}
                    (None, Some(regex)) if !is_defined => {
                        text = text.replacen(&format!("[[{name}]]"), &format!("[[{name}:{regex}]]"), 1)
                    }
                    _ => continue,
                }
                for &run in block.runs {
                    let Scope { wished, defined } = &mut self.runs[run];
                    defined.insert(wished.ids.get(name).map_or("", String::as_str), name);
                }
            }
            if text != check.text {
                changed.push((check.line, text));
            }
        }
        changed
    }

    pub(super) fn write(&mut self, block: &Block<'_>) -> Vec<String> {
        let mut local = Scope { wished: self.local_wishes(block), defined: Table::default() };
        self.counters.clear();
        let mut write = |line: &Line<'_>| {
            let mut text = format!("; {}{}", block.prefix, line.lead);
            for piece in &line.pieces {
                match piece {
                    Piece::Text(literal) => text += literal,
                    Piece::Variable(variable) => text += &self.mention(variable, block.runs, &mut local),
                }
            }
            // FileCheck ignores the amount of space, and generators have differed in it.
            let old = line.old.filter(|old| old.text.split_whitespace().eq(text.split_whitespace()));
            old.map_or(text, |old| old.text.clone())
        };
        block.lines.iter().map(&mut write).collect()
    }

    fn local_wishes(&self, block: &Block<'_>) -> Table {
        let mut wished = Table::default();
        let variables = || block.lines.iter().flat_map(Line::variables).filter(|variable| !variable.is_global());
        let is_named = |variable: &&Variable| !variable.id[1..].starts_with(|letter: char| letter.is_ascii_digit());
        if !self.resets {
            // If parameters swap places, the diff must show it.
            let old: FxHashSet<_> = block.old.iter().flat_map(|check| &check.variables).map(|(name, _)| name).collect();
            let parameters: FxHashSet<_> = block.parameters.iter().collect();
            for Variable { id, usual, .. } in variables().filter(is_named) {
                if parameters.contains(id) && old.contains(usual) && wished.allows(id, usual) {
                    wished.insert(id, usual);
                }
            }
            block.lines.iter().for_each(|line| wished.learn(line, false));
        }
        for Variable { id, usual, .. } in variables() {
            if wished.allows(id, usual) {
                wished.insert(id, usual);
            }
        }
        wished
    }

    /// A use, or else a definition.
    fn mention(&mut self, variable: &Variable, runs: &[usize], local: &mut Scope) -> String {
        let Variable { id, usual, regex } = variable;
        let globals = || runs.iter().map(|&run| &self.runs[run]);
        let own: Vec<&Scope> = if variable.is_global() { globals().collect() } else { vec![local] };
        let known = own[0].defined.names.get(id);
        if let Some(name) = known.filter(|_| own.iter().all(|scope| scope.defined.names.get(id) == known)) {
            return format!("[[{name}]]");
        }
        // FileCheck has one namespace, so `%loop0` must not take the name of a node, nor a node that of `%loop0`.
        let all = || globals().chain([&*local]);
        let wish = own.iter().find_map(|scope| scope.wished.names.get(id));
        let wish = wish.filter(|name| all().all(|scope| scope.defined.is_free(id, name)));
        let is_free = |name: &str| all().all(|scope| scope.defined.is_free(id, name) && scope.wished.is_free(id, name));
        let mut name = wish.unwrap_or(usual).clone();
        let stem = usual.trim_end_matches(|letter: char| letter.is_ascii_digit());
        while wish.is_none() && !is_free(&name) {
            let counter = self.counters.entry(stem.to_owned()).or_default();
            *counter = (*counter).max(usual[stem.len()..].parse::<u32>().unwrap_or(0).into()) + 1;
            name = format!("{stem}{counter}");
        }
        if variable.is_global() {
            runs.iter().for_each(|&run| self.runs[run].defined.insert(id, &name));
        } else {
            local.defined.insert(id, &name);
        }
        format!("[[{name}:{regex}]]")
    }
}
