//! A definition as lines with no names: each has a shape, and says which others it uses.

use std::ops::Range;

use ir_syntax::lex::{Identifier, Lexer, Token};
use ir_syntax::{Entity, Located, Span};
use rustc_hash::FxHashMap;

use super::vocabulary::{Vocabulary, hash_of, significant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Parameter(usize),
    /// Of the value or the label that this line defines.
    Line(usize),
}

/// All of a line, or one entry of a phi. The order of a line's parts does not count.
#[derive(Default)]
pub(super) struct Part {
    pub(super) shape: u64,
    pub(super) uses: Vec<Use>,
}

/// One statement, which may span lines of the text.
pub(super) struct Line<'t> {
    pub(super) span: Span,
    /// Empty for the label that an entry block lacks.
    pub(super) text: &'t [u8],
    pub(super) opcode: Option<Token>,
    pub(super) parts: Vec<Part>,
    pub(super) shape: u64,
    pub(super) block: usize,
}

pub(crate) struct Body<'t> {
    pub(super) lines: Vec<Line<'t>>,
    /// The first is the header. Each other starts with its label.
    pub(super) blocks: Vec<Range<usize>>,
    names: FxHashMap<u64, Use>,
}

pub(super) fn name_hash(token: Token, text: &[u8]) -> u64 {
    match Identifier::new(token, text) {
        Identifier::Text(text) => hash_of(text),
        Identifier::Number(number) => hash_of(number),
    }
}

/// The name that a line starts by defining.
pub(super) fn defined(text: &[u8]) -> Option<(Token, Span)> {
    let mut words = Lexer::new(text).filter(|word| !word.0.is_comment());
    match (words.next()?, words.next()) {
        (label @ (Token::Label, _), None) => Some(label),
        (value @ (Token::Local, _), Some((_, next))) if &text[next.range()] == b"=" => Some(value),
        _ => None,
    }
}

/// The names in a function's header, each with the index of its parameter.
pub(super) fn parameters(header: &[u8]) -> Vec<(usize, Span)> {
    let words: Vec<_> =
        Lexer::new(header).filter(|word| !word.0.is_comment()).skip_while(|word| word.0 != Token::Global).collect();
    let (text, mut all, mut index, mut depth) = (|span: Span| &header[span.range()], Vec::new(), 0, 0);
    for &[(_, before), (token, span), (_, after)] in words.array_windows() {
        match text(span) {
            b"(" | b"{" | b"[" | b"<" => depth += 1,
            b")" if depth == 1 => break,
            b")" | b"}" | b"]" | b">" => depth -= 1,
            b"," if depth == 1 => index += 1,
            _ if token == Token::Local
                && depth == 1
                && matches!(text(after), b"," | b")")
                && !matches!(text(before), b"," | b"(") =>
            {
                all.push((index, span))
            }
            _ => {}
        }
    }
    all
}

impl<'t> Body<'t> {
    /// A function without its debug records, or any other definition as one line.
    pub(crate) fn of(entity: Located<'t, Entity>, vocabulary: &mut Vocabulary<'_>) -> Self {
        let mut spans = vec![entity.span];
        if let Some(function) = entity.value.function() {
            spans = vec![Span::new(entity.span.start, function.body_span().start)];
            for block in function.blocks() {
                spans.extend(Some(function.label_span(block)).filter(|label| !label.is_empty()));
                spans.extend(
                    function.insts(block).filter(|&inst| !function.op(inst).is_debug()).map(|inst| function.span(inst)),
                );
            }
        }
        Self::new(spans.into_iter().map(|span| (entity.absolute(span), entity.text(span))), vocabulary)
    }

    /// From statements, of which the first is a header.
    pub(crate) fn new(statements: impl IntoIterator<Item = (Span, &'t [u8])>, vocabulary: &mut Vocabulary<'_>) -> Self {
        let mut body = Self { lines: Vec::new(), blocks: Vec::new(), names: FxHashMap::default() };
        for (span, text) in statements {
            let name = defined(text).filter(|_| !body.lines.is_empty());
            let is_label = name.is_some_and(|name| name.0 == Token::Label);
            if body.lines.is_empty() {
                body.names.extend(
                    parameters(text)
                        .into_iter()
                        .map(|(index, name)| (name_hash(Token::Local, &text[name.range()]), Use::Parameter(index))),
                );
            } else if !is_label && body.lines.len() == 1 {
                body.push(Span::at(span.start), b"", true);
            }
            body.names
                .extend(name.map(|(token, name)| (name_hash(token, &text[name.range()]), Use::Line(body.lines.len()))));
            body.push(span, text, is_label || body.lines.is_empty());
        }
        (0..body.lines.len()).for_each(|at| body.read(at, vocabulary));
        body
    }

    fn push(&mut self, span: Span, text: &'t [u8], starts_block: bool) {
        let at = self.lines.len();
        match self.blocks.last_mut().filter(|_| !starts_block) {
            Some(block) => block.end = at + 1,
            None => self.blocks.push(at..at + 1),
        }
        self.lines.push(Line { span, text, opcode: None, parts: Vec::new(), shape: 0, block: self.blocks.len() - 1 });
    }

    /// `None` for the name of a type. A number that no line defines is that of an entry block with no label.
    pub(super) fn resolve(&self, token: Token, text: &[u8]) -> Option<Use> {
        let is_entry = || {
            text.get(1).is_some_and(u8::is_ascii_digit) && self.lines.get(1).is_some_and(|line| line.text.is_empty())
        };
        self.names.get(&name_hash(token, text)).copied().or_else(|| is_entry().then_some(Use::Line(1)))
    }

    fn read(&mut self, at: usize, vocabulary: &mut Vocabulary<'_>) {
        let (text, mut parts, mut opcode, mut depth) = (self.lines[at].text, vec![Part::default()], None, 0);
        let start = defined(text).filter(|_| at > 0).map_or(0, |name| name.1.end as usize);
        for (token, word) in significant(&text[start..]).filter(|word| word.1 != b",") {
            opcode = opcode.or(Some(token).filter(|token| token.is_opcode()));
            if opcode == Some(Token::Phi) && word == b"[" && depth == 0 {
                parts.push(Part::default());
            }
            depth += i32::from(word == b"[") - i32::from(word == b"]");
            // What follows the entries of a phi belongs to none of them.
            let part = if depth == 0 { 0 } else { parts.len() - 1 };
            match (token == Token::Local).then(|| self.resolve(token, word)).flatten() {
                Some(Use::Parameter(_)) if at == 0 => {}
                Some(used) if at > 0 => {
                    parts[part].shape = hash_of(parts[part].shape + 1);
                    parts[part].uses.push(used);
                }
                _ => parts[part].shape = hash_of((parts[part].shape, vocabulary.meaning(token, word))) >> 1,
            }
        }
        let line = &mut self.lines[at];
        (line.shape, line.parts, line.opcode) =
            (parts.iter().fold(0, |sum: u64, part| sum.wrapping_add(part.shape)), parts, opcode);
    }

    pub(super) fn is_label(&self, at: usize) -> bool {
        at > 0 && self.blocks[self.lines[at].block].start == at
    }

    pub(super) fn uses(&self, at: usize) -> impl Iterator<Item = Use> {
        self.lines[at].parts.iter().flat_map(|part| part.uses.iter().copied())
    }

    pub(super) fn used_lines(&self, at: usize) -> impl Iterator<Item = usize> {
        self.uses(at).filter_map(|used| if let Use::Line(line) = used { Some(line) } else { None })
    }

    pub(super) fn successors(&self, block: usize) -> Vec<usize> {
        self.used_lines(self.blocks[block].end - 1)
            .filter(|&line| self.is_label(line))
            .map(|line| self.lines[line].block)
            .collect()
    }

    /// A hash of a line, in which `known` says what each line that it uses stands for.
    pub(super) fn key(&self, at: usize, with_shape: bool, known: impl Fn(usize) -> Option<u64>) -> Option<u64> {
        // Even without its shape, a value stands for no terminator and no store.
        let line = &self.lines[at];
        let role = hash_of((
            line.text.trim_ascii_start().starts_with(b"%"),
            line.opcode.is_some_and(|it| Token::TERMINATORS.contains(&it)),
        ));
        let part = |part: &Part| {
            let each = |all, &used: &Use| {
                Some(hash_of((all, if let Use::Line(line) = used { known(line)? } else { hash_of(used) })))
            };
            part.uses.iter().try_fold(if with_shape { part.shape } else { role }, each).map(hash_of)
        };
        self.lines[at].parts.iter().try_fold(0, |sum: u64, it| Some(sum.wrapping_add(part(it)?)))
    }

    /// A line with other names for values and blocks, and perhaps other words.
    pub(super) fn spelled(
        &self,
        at: usize,
        name: impl Fn(Use) -> Vec<u8>,
        mut other: impl FnMut(Token, &[u8]) -> Option<Vec<u8>>,
    ) -> Vec<u8> {
        if self.is_label(at) {
            return [&name(Use::Line(at))[..], b":"].concat();
        }
        let (text, mut result, mut done) = (self.lines[at].text, Vec::new(), 0);
        for (token, span) in Lexer::new(text) {
            let used = (token == Token::Local).then(|| self.resolve(token, &text[span.range()])).flatten();
            let new =
                used.filter(|it| at > 0 || matches!(it, Use::Parameter(_))).map(|it| [b"%", &name(it)[..]].concat());
            if let Some(new) = new.or_else(|| other(token, &text[span.range()])) {
                result.extend([&text[done..span.start as usize], &new].concat());
                done = span.end as usize;
            }
        }
        [&result, &text[done..]].concat()
    }
}
