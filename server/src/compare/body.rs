//! A definition as lines with no names: each has a shape, and says which others it uses.

use std::borrow::Cow;
use std::ops::Range;

use ir_syntax::ir::{Name, Type, Value};
use ir_syntax::lex::{Identifier, Lexer, Token};
use ir_syntax::{Entity, Located, Span};
use rustc_hash::FxHashMap;

use super::vocabulary::{Vocabulary, hash_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Use {
    Parameter(usize),
    /// Of the value or the label that this line defines.
    Line(usize),
}

/// What a value or a block keeps from one version of its function to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lasting {
    /// As in LLVM's dumps.
    Names,
    /// As in the steps of irlsp's pipeline.
    NamesAndNumbers,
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
    /// Empty for a label that is not written, and for the header that a loop's dump lacks.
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
    /// The numbers that may not be written where they are defined.
    implied: Vec<(Use, u32)>,
}

fn name_hash(token: Token, text: &[u8]) -> u64 {
    match Identifier::new(token, text) {
        Identifier::Text(text) => hash_of(text),
        Identifier::Number(number) => hash_of(number),
    }
}

/// The name that a line starts by defining.
fn defined(text: &[u8]) -> Option<(Token, Span)> {
    let mut words = Lexer::new(text).filter(|word| !word.0.is_comment());
    match (words.next()?, words.next()) {
        (label @ (Token::Label, _), None) => Some(label),
        (value @ (Token::Local, _), Some((_, next))) if &text[next.range()] == b"=" => Some(value),
        _ => None,
    }
}

/// The names in a function's header, each with the index of its parameter.
fn parameters(header: &[u8]) -> Vec<(usize, Span)> {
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
        let (mut spans, mut implied) = (vec![entity.span], Vec::new());
        if let Some(function) = entity.value.function() {
            let mut imply = |used, value| {
                if let Some(Name::Number(number)) = function.value_name(value) {
                    implied.push((used, number));
                }
            };
            (0..function.params().len()).for_each(|index| imply(Use::Parameter(index), Value::Param(index as u32)));
            spans = vec![Span::new(entity.span.start, function.body_span().start)];
            for block in function.blocks() {
                if function.label_span(block).is_empty() {
                    imply(Use::Line(spans.len()), Value::Block(block));
                }
                spans.push(function.label_span(block));
                for inst in function.insts(block).filter(|&inst| !function.op(inst).is_debug()) {
                    if function.ty(inst) != Type::VOID && !entity.text(function.span(inst)).starts_with(b"%") {
                        imply(Use::Line(spans.len()), Value::Inst(inst));
                    }
                    spans.push(function.span(inst));
                }
            }
        }
        Self::build(spans.into_iter().map(|span| (entity.absolute(span), entity.text(span))), implied, vocabulary)
    }

    /// From statements as LLVM prints them, of which the first is a header.
    pub(crate) fn new(statements: impl IntoIterator<Item = (Span, &'t [u8])>, vocabulary: &mut Vocabulary<'_>) -> Self {
        let (mut statements, mut implied) = (Vec::from_iter(statements), Vec::new());
        if let [(_, header), (span, first), ..] = statements[..]
            && defined(first).is_none_or(|name| name.0 != Token::Label)
        {
            statements.insert(1, (Span::at(span.start), b""));
            let numbered = parameters(header).into_iter().filter(|it| header[it.1.start as usize + 1].is_ascii_digit());
            implied.extend((!header.is_empty()).then(|| (Use::Line(1), numbered.count() as u32)));
        }
        Self::build(statements, implied, vocabulary)
    }

    fn build(
        statements: impl IntoIterator<Item = (Span, &'t [u8])>,
        implied: Vec<(Use, u32)>,
        vocabulary: &mut Vocabulary<'_>,
    ) -> Self {
        let names = implied.iter().map(|&(used, number)| (hash_of(Some(number)), used)).collect();
        let mut body = Self { lines: Vec::new(), blocks: Vec::new(), names, implied };
        for (span, text) in statements {
            let name = defined(text).filter(|_| !body.lines.is_empty());
            if body.lines.is_empty() {
                body.names.extend(
                    parameters(text)
                        .into_iter()
                        .map(|(index, name)| (name_hash(Token::Local, &text[name.range()]), Use::Parameter(index))),
                );
            }
            body.names
                .extend(name.map(|(token, name)| (name_hash(token, &text[name.range()]), Use::Line(body.lines.len()))));
            let is_label = text.is_empty() || name.is_some_and(|name| name.0 == Token::Label);
            body.push(span, text, is_label || body.lines.is_empty());
        }
        (0..body.lines.len()).for_each(|at| body.read(at, vocabulary));
        body
    }

    /// What each parameter, block and value is called, with no sigil, in their order.
    pub(super) fn names(&self) -> Vec<(Use, Cow<'t, [u8]>)> {
        let header = self.lines.first().map_or(&b""[..], |line| line.text);
        let of_parameters =
            parameters(header).into_iter().map(|(at, span)| (Use::Parameter(at), &header[span.range()]));
        let of_lines = self.lines.iter().enumerate().skip(1);
        let of_lines =
            of_lines.filter_map(|(at, line)| Some((Use::Line(at), &line.text[defined(line.text)?.1.range()])));
        let bare = |word: &'t [u8]| word.strip_prefix(b"%").or_else(|| word.strip_suffix(b":")).unwrap_or(word);
        let written = of_parameters.chain(of_lines).map(|(used, word)| (used, Cow::from(bare(word))));
        let implied = self.implied.iter().map(|&(used, number)| (used, number.to_string().into_bytes().into()));
        let mut all: Vec<_> = written.chain(implied).collect();
        all.sort_by_key(|entry| entry.0);
        all.dedup_by_key(|entry| entry.0);
        all
    }

    /// The name that a line defines, if it is of a kind that lasts.
    pub(super) fn lasting_name(&self, at: usize, lasting: Lasting) -> Option<u64> {
        let text = self.lines[at].text;
        let (token, span) = defined(text).filter(|_| at > 0)?;
        let is_number = matches!(Identifier::new(token, &text[span.range()]), Identifier::Number(_));
        (!is_number || lasting == Lasting::NamesAndNumbers)
            .then(|| hash_of((token, name_hash(token, &text[span.range()]))))
    }

    fn push(&mut self, span: Span, text: &'t [u8], starts_block: bool) {
        let at = self.lines.len();
        match self.blocks.last_mut().filter(|_| !starts_block) {
            Some(block) => block.end = at + 1,
            None => self.blocks.push(at..at + 1),
        }
        self.lines.push(Line { span, text, opcode: None, parts: Vec::new(), shape: 0, block: self.blocks.len() - 1 });
    }

    /// `None` for the name of a type, and for what lies outside the dump of a loop.
    fn resolve(&self, token: Token, text: &[u8]) -> Option<Use> {
        self.names.get(&name_hash(token, text)).copied()
    }

    fn read(&mut self, at: usize, vocabulary: &mut Vocabulary<'_>) {
        let (text, mut parts, mut opcode, mut depth) = (self.lines[at].text, vec![Part::default()], None, 0);
        let start = defined(text).filter(|_| at > 0).map_or(0, |name| name.1.end as usize);
        for (token, word) in vocabulary.words(&text[start..]).skip_while(|word| word.0 == Token::Equals) {
            let is_prefix = matches!(token, Token::Tail | Token::MustTail | Token::NoTail);
            opcode = opcode.or(Some(token).filter(|token| token.is_opcode() && !is_prefix));
            if opcode == Some(Token::Phi) && word == b"[" && depth == 0 {
                parts.push(Part::default());
            }
            depth += i32::from(word == b"[") - i32::from(word == b"]");
            // What follows the entries of a phi belongs to none of them.
            let part = if depth == 0 { 0 } else { parts.len() - 1 };
            match (token == Token::Local).then(|| self.resolve(token, word)).flatten() {
                Some(Use::Parameter(_)) if at == 0 => {}
                Some(used) if at > 0 => {
                    parts[part].shape = hash_of(parts[part].shape.wrapping_add(1));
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
