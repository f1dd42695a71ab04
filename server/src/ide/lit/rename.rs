//! Carries a rename into the check lines.
//!
//! They describe a tool's output, where passes have derived new names from the old: `loop.preheader`, `loop3`,
//! `entry.loop_crit_edge`. So a name there counts if the old name is the longest of the input's that it starts with.

use ir_syntax::ir::Name;
use ir_syntax::{Key, Module, Named, Span, TextEdit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Test;
use super::checks::{CheckLine, PartKind};
use super::words::{Owner, Word};
use crate::ide::calls;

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
    /// For a local, the functions that its own may be inlined into.
    callers: FxHashSet<Name>,
}

/// What a rename does to the check lines.
#[derive(Default)]
pub(crate) struct Followed {
    pub(crate) edits: Vec<TextEdit>,
    /// The lines, counted from 1, that may stand for the name in a way that it cannot follow.
    doubts: Vec<usize>,
}

impl Followed {
    /// A sentence about the doubts, if there are any.
    pub(crate) fn note(&self) -> Option<String> {
        const LISTED: usize = 8;
        let lines: Vec<String> = self.doubts.iter().take(LISTED).map(usize::to_string).collect();
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        let (list, more) = (lines.join(", "), if self.doubts.len() > LISTED { " and more" } else { "" });
        (!lines.is_empty())
            .then(|| format!("The rename could not follow the name for certain on {noun} {list}{more}. Run the test."))
    }
}

/// The functions that one reaches through calls, or with `upwards` those that reach it.
fn linked(module: &Module, start: Name, upwards: bool) -> FxHashSet<Name> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(name) = pending.pop() {
        let links = if upwards { calls::callers(module, name) } else { calls::callees(module, name) };
        pending.extend(links.iter().map(|link| link.function.name).filter(|&other| found.insert(other)));
    }
    found.remove(&start);
    found
}

/// Whether what follows a name in a word is the inliner's mark: `.i`, `.i3`, `.i.i`.
fn is_inlined(rest: &[u8]) -> bool {
    rest.strip_prefix(b".i").is_some_and(|after| matches!(after, [] | [b'.' | b'0'..=b'9', ..]))
}

impl Test {
    pub(crate) fn rename(&self, module: &Module, named: Named<'_>, new: Name) -> Followed {
        let context = module.context();
        let text = |name| context.name_text(name).into_owned();
        let (old, names) = match named {
            Named::Local(function, old) => {
                (old, function.locals().filter_map(|local| function.value_name(local)).map(text).collect())
            }
            Named::Top(Key::Global(old)) => (old, module.globals().map(|global| text(global.name)).collect()),
            Named::Top(Key::Type(old)) => (old, [text(old)].into_iter().collect()),
            Named::Top(_) => return Followed::default(),
        };
        // The output has numbers of its own.
        if matches!(old, Name::Number(_)) {
            return Followed::default();
        }
        let is_assembly = self.script.runs.iter().any(|run| run.runs("llc"));
        let has_ir_output = self.script.runs.iter().any(|run| run.runs("opt") && !run.runs("llc"));
        let callers = if let Named::Local(function, _) = named {
            linked(module, function.name(), true)
        } else {
            FxHashSet::default()
        };
        let renaming =
            Renaming { module, named, old: text(old), new: text(new), names, is_assembly, has_ir_output, callers };
        let [written, replacement] = [&renaming.old, &renaming.new].map(|name| renaming.spell(name));
        let (mut edits, mut doubts, mut claims) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (line, owner) in self.checks.iter().zip(self.owners(module)) {
            let Some(claim) = *claims.entry(owner.function).or_insert_with(|| renaming.claim(&owner)) else { continue };
            if written.starts_with('"') {
                let found = memchr::memmem::find_iter(self.text(line.pattern), &written);
                let spans = found.map(|at| Span::from(at..at + written.len()).offset_by(line.pattern.start));
                edits.extend(spans.map(|span| TextEdit::replace(span, &replacement[..])));
                continue;
            }
            let is_code = !is_assembly && self.is_code(line);
            for word in self
                .words(line)
                .iter()
                .filter(|word| !is_code || word.sigil.is_some() || owner.named_at == Some(word.span))
            {
                let rest = renaming
                    .leading_name(word.text)
                    .filter(|&len| word.text[..len] == renaming.old)
                    .map(|len| &word.text[len..]);
                let is_own = match (claim, rest.is_some_and(is_inlined)) {
                    (Claim::All, _) | (Claim::Plain, false) | (Claim::Inlined { .. }, true) => true,
                    (Claim::Plain, true) | (Claim::Inlined { .. }, false) => false,
                };
                let is_shared = claim == Claim::Inlined { is_shared: true };
                let edit = renaming.edit(line, owner, word).filter(|_| is_own && !is_shared);
                // LLVM numbers the names that clash, and after the rename others may.
                let is_numbered = rest.is_some_and(|rest| rest.last().is_some_and(u8::is_ascii_digit));
                let is_in_regex =
                    line.parts.iter().any(|&(kind, part)| kind == PartKind::Regex && part.covers(word.span));
                let is_missed = rest.is_some() && edit.is_none() && is_own && (is_shared || is_in_regex);
                // LLVM prints a name with `$` in quotes, and a regular expression gives such signs a meaning.
                let is_odd =
                    edit.is_some() && (renaming.new.contains(&b'$') || is_in_regex && replacement.starts_with('"'));
                doubts.extend(
                    (is_numbered && word.sigil == Some(b'%') && !is_assembly || is_missed || is_odd)
                        .then_some(word.span.start),
                );
                edits.extend(edit);
            }
        }
        let has_name = |span: &Span| {
            self.text(*span)
                .split(|byte| !byte.is_ascii_alphanumeric() && !b"_.$-".contains(byte))
                .any(|word| word == renaming.old)
        };
        let script = self.script.lines().filter(|_| matches!(named, Named::Top(Key::Global(_))));
        doubts.extend(script.chain(self.possible_patterns()).filter(has_name).map(|span| span.start));
        self.followed(edits, doubts)
    }

    /// The rest of each comment that is a check line if a substitution brings its prefix.
    pub(super) fn possible_patterns(&self) -> impl Iterator<Item = Span> {
        let may_hide = self.script.runs.iter().any(|run| run.may_hide_prefixes());
        let is_shouted = |word: &str| !word.contains(|letter: char| letter.is_ascii_lowercase());
        let strays =
            self.strays.iter().filter(move |stray| may_hide && stray.colon.is_some() && is_shouted(&stray.word));
        strays.map(|stray| stray.rest)
    }

    /// The doubts are offsets.
    pub(super) fn followed(&self, edits: Vec<TextEdit>, doubts: Vec<u32>) -> Followed {
        let lines = crate::lines::Lines::new(&self.text);
        let mut doubts: Vec<usize> = doubts.into_iter().map(|offset| lines.line(offset) + 1).collect();
        doubts.sort_unstable();
        doubts.dedup();
        Followed { edits, doubts }
    }
}

/// Which of the words with the old name, in the lines about one function, stand for what is renamed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    All,
    /// All but those with the inliner's mark, which come from a callee's local of the same name.
    Plain,
    /// Only those with the mark. If several callees have the name, it is not clear whose they are.
    Inlined {
        is_shared: bool,
    },
}

impl Renaming<'_> {
    /// With quotes if it needs them, and no sigil.
    fn spell(&self, name: &[u8]) -> String {
        let context = self.module.context();
        context.show_name('%', context.name(name)).split_off(1)
    }

    /// A local's name may reach a caller by inlining, but the caller's own local of that name stays.
    fn claim(&self, owner: &Owner) -> Option<Claim> {
        let Named::Local(function, name) = self.named else { return Some(Claim::All) };
        let owner = owner.function.unwrap_or(function.name());
        let has_name = |other: Name| self.module.function(other).is_some_and(|other| other.local_named(name).is_some());
        let has_rival = || {
            linked(self.module, owner, false).into_iter().any(|callee| callee != function.name() && has_name(callee))
        };
        match (owner == function.name(), self.callers.contains(&owner)) {
            (true, _) => Some(if has_rival() { Claim::Plain } else { Claim::All }),
            (_, true) if has_name(owner) || has_rival() => Some(Claim::Inlined { is_shared: has_rival() }),
            (_, is_caller) => is_caller.then_some(Claim::All),
        }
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
