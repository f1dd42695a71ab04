//! The words of a check line's pattern, and the function whose output the line describes.

use ir_syntax::ir::{AttributeKind, Flags, FloatPredicate, IntPredicate, Name};
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Module, Span};

use super::Test;
use super::checks::{CheckLine, PartKind};

const BEFORE_TYPE: [&[u8]; 7] = [b"alloca", b"load", b"store", b"getelementptr", b"inbounds", b"call", b"phi"];
const AFTER_TYPE: [&[u8]; 6] = [b" = type", b" %", b" @", b" [[", b" zeroinitializer", b"*"];

/// A run of the characters that names are made of.
pub(super) struct Word<'t> {
    pub(super) span: Span,
    pub(super) text: &'t [u8],
    /// `%`, `@`, `!`, or the quote that opens a string.
    pub(super) sigil: Option<u8>,
    pub(super) is_first: bool,
    /// It starts the pattern and has a colon, as the definition of a label does.
    pub(super) is_label: bool,
    /// The text after it, to the end of the pattern.
    after: &'t [u8],
    /// It stands where IR has a type.
    pub(super) may_be_type: bool,
}

impl Word<'_> {
    /// Whether it may be a name in a sentence, and not a key such as `cost=`.
    pub(super) fn is_prose(&self) -> bool {
        let is_vocabulary = self.is_keyword()
            || AttributeKind::from_text(self.text).is_some()
            || Flags::from_text(self.text).is_some()
            || IntPredicate::from_text(self.text).is_some()
            || FloatPredicate::from_text(self.text).is_some();
        !self.is_label && !self.after.starts_with(b"=") && (!is_vocabulary || self.after.starts_with(b"'"))
    }

    pub(super) fn is_keyword(&self) -> bool {
        Lexer::new(self.text).all(|(token, _)| token.is_word() && token != Token::Word)
    }
}

/// The function that a check line is about.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub(super) function: Option<Name>,
    /// The word that stands for it, if this line is the one that says so.
    pub(super) named_at: Option<Span>,
}

impl Test {
    /// All but the names of the pattern's variables.
    pub(super) fn words(&self, line: &CheckLine) -> Vec<Word<'_>> {
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.$".contains(byte);
        let sigil_before = |text: &[u8]| text.last().copied().filter(|byte| b"%@!\"".contains(byte));
        let (mut words, mut start, mut carried) = (Vec::new(), line.pattern.start as usize, None);
        for run in self.text(line.pattern).chunk_by(|one, next| is_name_byte(one) == is_name_byte(next)) {
            let span = Span::from(start..start + run.len());
            let (before, after) = (&self.text[..start], self.text(Span::new(span.end, line.pattern.end)));
            start += run.len();
            if line.parts.iter().any(|&(kind, part)| kind != PartKind::Regex && span.covers(part)) {
                // In `%[[VAR:name]]`, the sigil stands before the brackets.
                carried = before.strip_suffix(b"[[").and_then(sigil_before).map(|sigil| (span.end + 1, sigil));
            } else if is_name_byte(&run[0]) {
                let carried = carried.filter(|&(at, _)| at == span.start).map(|(_, sigil)| sigil);
                let (sigil, is_first) = (sigil_before(before).or(carried), words.is_empty());
                let rest = after.split(u8::is_ascii_whitespace).next().unwrap_or_default();
                let is_label = is_first && sigil.is_none() && (rest.ends_with(b":") || rest.starts_with(b":"));
                let follows_opcode = words.last().is_some_and(|last: &Word<'_>| BEFORE_TYPE.contains(&last.text));
                let may_be_type = follows_opcode || AFTER_TYPE.iter().any(|text| after.starts_with(text));
                words.push(Word { span, text: run, sigil, is_first, is_label, after, may_be_type });
            }
        }
        words
    }

    /// Whether a pattern spells out IR, in which a word with no sigil is never a global.
    pub(super) fn is_code(&self, line: &CheckLine) -> bool {
        let pattern = self.text(line.pattern);
        let code = memchr::memmem::find(pattern, b"= ").map_or(pattern, |at| &pattern[at + 1..]);
        let starts_statement = |text| {
            Lexer::new(text).next().is_some_and(|(token, _)| {
                token.is_opcode() || matches!(token, Token::Define | Token::Declare | Token::Attributes)
            })
        };
        starts_statement(pattern) || starts_statement(code)
    }

    /// One for each check line: the function that it stands in, or else the one that its prefix last named, or else the
    /// next one. If the test keeps its checks below its functions, the one before takes the place of the next.
    pub(super) fn owners(&self, module: &Module) -> Vec<Owner> {
        let functions: Vec<(Span, Name)> =
            module.functions().map(|function| (function.absolute(function.header().span), function.name())).collect();
        let are_below = functions.first().zip(functions.last()).is_some_and(|((first, _), (last, _))| {
            self.checks.first().is_some_and(|line| line.directive.start > first.end)
                && self.checks.last().is_some_and(|line| line.directive.start > last.end)
        });
        let mut latest = Vec::<(&String, Name, Span)>::new();
        let owner = |line| {
            let named = self.function_named(module, line);
            if let Some((function, span)) = named {
                latest.retain(|(prefix, ..)| **prefix != line.prefix);
                latest.push((&line.prefix, function, span));
            }
            let next = functions.partition_point(|(span, _)| span.end <= line.directive.start);
            let around = functions.get(next).filter(|(span, _)| span.covers(line.directive));
            let said = latest.iter().rfind(|(prefix, ..)| self.script.run_together(prefix, &line.prefix));
            let said = said.filter(|&&(.., at)| around.is_none_or(|(span, _)| span.covers(at)));
            let near = around.or(functions.get(next.saturating_sub(usize::from(are_below))));
            let function = said.map(|&(_, function, _)| function).or(near.map(|&(_, function)| function));
            Owner { function, named_at: named.map(|(_, span)| span) }
        };
        self.checks.iter().map(owner).collect()
    }

    /// The function whose start the line looks for. A part of its name may do, such as the middle of a mangled one.
    fn function_named(&self, module: &Module, line: &CheckLine) -> Option<(Name, Span)> {
        let (words, context) = (self.words(line), module.context());
        let first = words.first()?;
        let is_bare_name = first.sigil == Some(b'@') && !self.text(line.pattern).contains(&b'=');
        if !(line.is_label || first.text == b"define" || is_bare_name) {
            return None;
        }
        let with_sigil = words.iter().find(|word| word.sigil == Some(b'@'));
        let is_candidate = |word: &&Word<'_>| with_sigil.map_or(word.sigil.is_none(), |only| only.span == word.span);
        let candidates = || words.iter().filter(is_candidate);
        let exact = candidates().find_map(|word| Some((module.function(context.name(word.text))?.name(), word.span)));
        exact.or_else(|| {
            let is_open =
                |word: &&Word<'_>| !self.text[word.span.end as usize..].starts_with(b"(") || word.sigil.is_none();
            let word = candidates().filter(is_open).rfind(|word| !word.is_keyword() && word.text.len() > 2)?;
            let has_it = |name: &Name| memchr::memmem::find(&context.name_text(*name), word.text).is_some();
            let mut all = module.functions().map(|function| function.name()).filter(has_it);
            all.next().filter(|_| all.next().is_none()).map(|name| (name, word.span))
        })
    }
}
