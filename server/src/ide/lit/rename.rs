//! Carries a rename into the check lines.
//!
//! They describe a tool's output, where passes have derived new names from the old: `loop.preheader`, `loop3`,
//! `entry.loop_crit_edge`. So a name there counts if the old name is the longest of the input's that it starts with.

use ir_syntax::ir::Name;
use ir_syntax::{Key, Module, Named, Span, TextEdit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Test;
use super::checks::CheckLine;
use super::words::{Owner, Word};

const EDGE: &[u8] = b"_crit_edge";
/// A longer word is no name that anyone checks for.
const LONGEST: usize = 1000;

struct Renaming<'m> {
    module: &'m Module,
    named: Named<'m>,
    old: Vec<u8>,
    new: Vec<u8>,
    /// The names that stand beside the old one, and that one.
    names: FxHashSet<Vec<u8>>,
    is_assembly: bool,
    has_ir_output: bool,
}

impl Test {
    pub(crate) fn rename(&self, module: &Module, named: Named<'_>, new: Name) -> Vec<TextEdit> {
        let context = module.context();
        let text = |name| context.name_text(name).into_owned();
        let (old, names) = match named {
            Named::Local(function, old) => {
                (old, function.locals().filter_map(|local| function.value_name(local)).map(text).collect())
            }
            Named::Top(Key::Global(old)) => (old, module.globals().map(|global| text(global.name)).collect()),
            Named::Top(Key::Type(old)) => (old, [text(old)].into_iter().collect()),
            Named::Top(_) => return Vec::new(),
        };
        // The output has numbers of its own.
        if matches!(old, Name::Number(_)) {
            return Vec::new();
        }
        let is_assembly = self.runs.iter().any(|run| run.runs("llc"));
        let has_ir_output = self.runs.iter().any(|run| run.runs("opt") && !run.runs("llc"));
        let renaming = Renaming { module, named, old: text(old), new: text(new), names, is_assembly, has_ir_output };
        let [written, replacement] = [&renaming.old, &renaming.new].map(|name| renaming.spell(name));
        let mut edits = Vec::new();
        let mut concerned = FxHashMap::default();
        for (line, owner) in self.checks.iter().zip(self.owners(module)) {
            if !*concerned.entry(owner.function).or_insert_with(|| renaming.concerns(&owner)) {
                continue;
            }
            if written.starts_with('"') {
                let found = memchr::memmem::find_iter(self.text(line.pattern), &written);
                let spans = found.map(|at| Span::from(at..at + written.len()).offset_by(line.pattern.start));
                edits.extend(spans.map(|span| TextEdit::replace(span, &replacement[..])));
            } else {
                edits.extend(self.words(line).iter().filter_map(|word| renaming.edit(line, owner, word)));
            }
        }
        edits
    }
}

impl Renaming<'_> {
    /// With quotes if it needs them, and no sigil.
    fn spell(&self, name: &[u8]) -> String {
        let context = self.module.context();
        context.show_name('%', context.name(name)).split_off(1)
    }

    /// A local's name may reach a caller by inlining, but the caller's own local of that name stays.
    fn concerns(&self, owner: &Owner) -> bool {
        let Named::Local(function, name) = self.named else { return true };
        let other = owner.function.filter(|&owner| owner != function.name());
        other.and_then(|owner| self.module.function(owner)).is_none_or(|other| {
            other.local_named(name).is_none()
                && other.all_insts().any(|inst| other.callee(inst) == Some(function.name()))
        })
    }

    fn edit(&self, line: &CheckLine, owner: Owner, word: &Word<'_>) -> Option<TextEdit> {
        let renamed = match self.named {
            Named::Top(Key::Global(name)) if owner.named_at == Some(word.span) => {
                Some(self.new.clone()).filter(|_| owner.function == Some(name))
            }
            Named::Top(Key::Global(_)) => self.in_symbol(word),
            // There `%edi` is a register.
            Named::Local(..) if self.is_assembly && !self.has_ir_output => None,
            Named::Local(_, name) if word.may_be_type && self.module.definition(Key::Type(name)).is_some() => None,
            _ if word.sigil == Some(b'%') => self.in_derived(word.text),
            Named::Local(..) if self.is_assembly => None,
            Named::Local(..) if word.is_label => self.in_derived(word.text),
            Named::Local(..) if word.is_first && word.span.end == line.pattern.end && !word.is_keyword() => {
                self.in_derived(word.text)
            }
            _ => None,
        };
        Some(TextEdit::replace(word.span, self.spell(&renamed?)))
    }

    /// The word with a global renamed in it, if it may stand for one.
    fn in_symbol(&self, word: &Word<'_>) -> Option<Vec<u8>> {
        // The block after an inlined call is named after the callee.
        let is_exit = word.text.strip_prefix(&self.old[..]).is_some_and(|rest| rest.starts_with(b".exit"));
        let prefixes: &[&str] = match word.sigil {
            Some(b'@') => &["", "switch.table."],
            Some(b'%') | None if is_exit => &[""],
            // The first word is a mnemonic, unless it is a label.
            None if self.is_assembly && (!word.is_first || word.is_label) => &["", "_", ".L"],
            // Prose, such as a remark or an analysis.
            None if !self.is_assembly && word.text == self.old && word.is_prose() => &[""],
            _ => &[],
        };
        prefixes.iter().filter(|prefix| prefix.is_empty() || !self.names.contains(word.text)).find_map(|prefix| {
            Some([prefix.as_bytes(), &self.at_start(word.text.strip_prefix(prefix.as_bytes())?)?].concat())
        })
    }

    /// The word with a local renamed in it. A split edge is named after both its blocks.
    fn in_derived(&self, word: &[u8]) -> Option<Vec<u8>> {
        let first = self.at_start(word);
        let current = first.as_deref().unwrap_or(word);
        let from = if first.is_some() { self.new.len() } else { self.leading_name(word).unwrap_or(0) };
        let is_edge = memchr::memmem::find(&current[from..], EDGE).is_some();
        let dots = memchr::memchr_iter(b'.', &current[from..]).map(|dot| from + dot + 1).filter(|_| is_edge);
        let second = dots.into_iter().find(|&at| self.leading_name(&current[at..]).is_some());
        second.and_then(|at| Some([&current[..at], &self.at_start(&current[at..])?].concat())).or(first)
    }

    fn at_start(&self, word: &[u8]) -> Option<Vec<u8>> {
        let len = self.leading_name(word).filter(|&len| word[..len] == self.old)?;
        Some([&self.new, &word[len..]].concat())
    }

    /// The length of the longest of the input's names that the word may be derived from.
    fn leading_name(&self, word: &[u8]) -> Option<usize> {
        let may_end_at = |end: usize| {
            // LLVM adds a number to a local's name that is taken, and to a global's only after a dot.
            let is_local = matches!(self.named, Named::Local(..));
            let rest = &word[end + word[end..].iter().take_while(|byte| is_local && byte.is_ascii_digit()).count()..];
            matches!(rest, [] | [b'.' | b'$', ..]) || rest.starts_with(EDGE) || rest.starts_with(b"thread-pre-split")
        };
        (1..=word.len().min(LONGEST)).rev().find(|&end| may_end_at(end) && self.names.contains(&word[..end]))
    }
}
