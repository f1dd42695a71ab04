//! Carries a rename into the check lines.
//!
//! They describe a tool's output, where passes have derived new names from the old: `loop.preheader`, `loop3`,
//! `entry.loop_crit_edge`. So each name there is cut into the longest names that the input has, and the cuts that
//! equal the old name are replaced.

use std::ops::Range;

use ir_syntax::ir::Name;
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Key, Module, Named, Span, TextEdit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Test;
use super::checks::{CheckLine, PartKind};

/// A run of the characters that names are made of, in a pattern.
struct Word<'t> {
    span: Span,
    text: &'t [u8],
    sigil: Option<u8>,
    /// It is followed by a colon, as where a label is defined.
    has_colon: bool,
    is_first: bool,
}

impl Test {
    pub(crate) fn rename(&self, module: &Module, named: Named<'_>, new: Name) -> Vec<TextEdit> {
        let context = module.context();
        let text = |name| context.name_text(name).into_owned();
        let (old, sigil, names): (Name, u8, FxHashSet<Vec<u8>>) = match named {
            Named::Local(function, old) => {
                (old, b'%', function.locals().filter_map(|local| function.value_name(local)).map(text).collect())
            }
            Named::Top(Key::Global(old)) => (old, b'@', module.globals().map(|global| text(global.name)).collect()),
            Named::Top(Key::Type(old)) => (old, b'%', [text(old)].into_iter().collect()),
            Named::Top(_) => return Vec::new(),
        };
        // The output has numbers of its own.
        if matches!(old, Name::Number(_)) {
            return Vec::new();
        }
        let renaming = Renaming {
            module,
            named,
            old: text(old),
            new: text(new),
            names,
            is_assembly: self.runs.iter().any(|run| run.runs("llc")),
        };
        let [quoted_old, quoted_new] = [old, new].map(|name| context.show_name(sigil.into(), name).split_off(1));
        let mut edits = Vec::new();
        for (line, owner) in self.checks.iter().zip(self.owners(module)) {
            if !renaming.concerns(owner) {
                continue;
            }
            if quoted_old.starts_with('"') {
                let found = memchr::memmem::find_iter(self.text(line.pattern), &quoted_old);
                let spans = found.map(|at| Span::from(at..at + quoted_old.len()).offset_by(line.pattern.start));
                edits.extend(spans.map(|span| TextEdit::replace(span, &quoted_new[..])));
            } else {
                edits.extend(self.words(line).iter().filter_map(|word| renaming.edit(line, word)));
            }
        }
        edits
    }

    /// For each check line, the function whose output it describes, if a line of its prefix has said so.
    fn owners(&self, module: &Module) -> Vec<Option<Name>> {
        let mut latest = Vec::<(&String, Name)>::new();
        let functions: FxHashMap<_, _> =
            module.functions().map(|it| (module.context().name_text(it.name()), it.name())).collect();
        let owner = |line| {
            let (line, words): (&CheckLine, _) = (line, self.words(line));
            let opens = line.is_label
                || words.first().is_some_and(|first| {
                    first.text == b"define" || first.sigil == Some(b'@') && !self.text(line.pattern).contains(&b'=')
                });
            let named =
                |sigil| words.iter().filter(|word| word.sigil == sigil).find_map(|word| functions.get(word.text));
            if let Some(&function) =
                named(Some(b'@')).or_else(|| named(None).filter(|_| line.is_label)).filter(|_| opens)
            {
                latest.retain(|(prefix, _)| **prefix != line.prefix);
                latest.push((&line.prefix, function));
            }
            let said = latest
                .iter()
                .rfind(|(prefix, _)| self.run_together(prefix, &line.prefix))
                .map(|&(_, function)| function);
            said.or_else(|| {
                Some(
                    module
                        .function_at(line.directive.start)
                        .or_else(|| module.functions_in(Span::new(line.pattern.end, module.span().end)).next())?
                        .name(),
                )
            })
        };
        self.checks.iter().map(owner).collect()
    }

    /// The words of a pattern, but for the names of its variables.
    fn words(&self, line: &CheckLine) -> Vec<Word<'_>> {
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.$".contains(byte);
        let (mut words, mut start, mut carried) = (Vec::new(), line.pattern.start as usize, None);
        for run in self.text(line.pattern).chunk_by(|one, next| is_name_byte(one) == is_name_byte(next)) {
            let span = Span::from(start..start + run.len());
            let (before, after) = (&self.text[..start], &self.text[span.end as usize..]);
            start += run.len();
            let sigil_before = |text: &[u8]| text.last().copied().filter(|byte| b"%@!".contains(byte));
            if line.parts.iter().any(|&(kind, part)| kind != PartKind::Regex && span.covers(part)) {
                // In `%[[VAR:name]]`, the sigil stands before the brackets.
                carried = before.strip_suffix(b"[[").and_then(sigil_before).map(|sigil| (span.end + 1, sigil));
            } else if is_name_byte(&run[0]) {
                let sigil =
                    sigil_before(before).or(carried.filter(|&(at, _)| at == span.start).map(|(_, sigil)| sigil));
                let has_colon = after.starts_with(b":") || after.starts_with(b"]]:");
                words.push(Word { span, text: run, sigil, has_colon, is_first: words.is_empty() });
            }
        }
        words
    }
}

struct Renaming<'m> {
    module: &'m Module,
    named: Named<'m>,
    old: Vec<u8>,
    new: Vec<u8>,
    /// The names that stand beside the old one, and that one.
    names: FxHashSet<Vec<u8>>,
    is_assembly: bool,
}

impl Renaming<'_> {
    /// A local's name may reach another function by inlining, but that function's own local of that name stays.
    fn concerns(&self, owner: Option<Name>) -> bool {
        let Named::Local(function, name) = self.named else { return true };
        let other = owner.filter(|&owner| owner != function.name()).and_then(|owner| self.module.function(owner));
        other.is_none_or(|other| {
            other.local_named(name).is_none()
                && other.all_insts().any(|inst| other.callee(inst) == Some(function.name()))
        })
    }

    fn edit(&self, line: &CheckLine, word: &Word<'_>) -> Option<TextEdit> {
        let is_keyword = || Lexer::new(word.text).all(|(token, _)| token.is_word() && token != Token::Word);
        let is_exact = word.text == self.old;
        let may_be_it = match (self.named, word.sigil) {
            (Named::Top(Key::Global(_)), Some(b'@')) => true,
            // An inlined call's block is named after the callee.
            (Named::Top(Key::Global(_)), Some(b'%') | None)
                if word.text.strip_prefix(&self.old[..]).is_some_and(|rest| rest.starts_with(b".exit")) =>
            {
                true
            }
            (Named::Top(Key::Global(_)), None) if self.is_assembly => word.has_colon || !word.is_first || line.is_label,
            (Named::Top(Key::Global(_)), None) => is_exact && !word.has_colon && (line.is_label || !is_keyword()),
            (Named::Top(Key::Global(_)), _) => false,
            (Named::Local(..), None) => {
                word.has_colon && !self.is_assembly
                    || word.is_first && self.text_is_alone(line, word) && !is_keyword() && !self.is_assembly
            }
            (_, sigil) => sigil == Some(b'%'),
        };
        let cuts = may_be_it.then(|| self.cuts(word.text)).filter(|cuts| !cuts.is_empty())?;
        let edits: Vec<TextEdit> = cuts.into_iter().map(|cut| TextEdit::replace(cut.into(), &self.new[..])).collect();
        let context = self.module.context();
        let renamed = context.name(TextEdit::apply(word.text, 0, &edits));
        Some(TextEdit::replace(word.span, context.show_name('%', renamed).split_off(1)))
    }

    fn text_is_alone(&self, line: &CheckLine, word: &Word<'_>) -> bool {
        word.span.end == line.pattern.end
    }

    /// Where the old name is in a word.
    fn cuts(&self, word: &[u8]) -> Vec<Range<usize>> {
        /// A longer word is no name that anyone checks for.
        const LONGEST: usize = 1000;
        let ends_name = |end: usize| {
            // LLVM adds a number to a name that is taken.
            let rest = &word[end..];
            let rest = &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
            matches!(rest, [] | [b'.' | b'$', ..])
                || rest.starts_with(b"_crit_edge")
                || rest.starts_with(b"thread-pre-split")
        };
        // In assembly, a symbol may have the target's prefix.
        let prefix = [&b".L"[..], b"_"]
            .into_iter()
            .find(|prefix| self.is_assembly && word.starts_with(prefix) && !self.names.contains(word));
        let (mut cuts, mut start) = (Vec::new(), prefix.map_or(0, <[u8]>::len));
        while start < word.len() && word.len() <= LONGEST {
            let longest =
                (start + 1..=word.len()).rev().find(|&end| ends_name(end) && self.names.contains(&word[start..end]));
            cuts.extend(longest.map(|end| start..end).filter(|cut| word[cut.clone()] == self.old));
            let end = longest.unwrap_or(start);
            start = memchr::memchr(b'.', &word[end..]).map_or(word.len(), |dot| end + dot + 1);
        }
        cuts
    }
}
