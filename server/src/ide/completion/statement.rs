//! The unfinished statement before the cursor, read from tokens, since it does not parse.

use ir_syntax::ir::Type;
use ir_syntax::lex::Token;
use ir_syntax::{Module, Snapshot, Span};

use crate::ide::cursor::line_around;

#[derive(Clone, Copy)]
pub(crate) struct Word<'s> {
    pub(crate) token: Token,
    pub(crate) span: Span,
    pub(crate) text: &'s [u8],
}

pub(crate) struct Statement<'s> {
    snapshot: &'s Snapshot,
    pub(crate) module: &'s Module,
    /// The whole tokens before the word that is being typed, without a leading `%name =` or label.
    pub(super) words: Vec<Word<'s>>,
    pub(super) is_named: bool,
    /// The word that is being typed, up to the cursor.
    pub(super) partial: Span,
    /// The index of each bracket that is still open, and of the token after its last comma, and how many commas it has.
    open: Vec<(usize, usize, usize)>,
    /// Likewise outside all brackets.
    outer: (usize, usize),
}

impl<'s> Statement<'s> {
    /// `None` inside a comment or a string.
    pub(crate) fn before(snapshot: &'s Snapshot, offset: u32) -> Option<Self> {
        let (module, line) = (snapshot.module_at(offset)?, line_around(snapshot, offset));
        let typed = snapshot.text(Span::new(line.start, offset));
        let name_len =
            typed.iter().rev().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte)).count();
        let has_sigil = typed[..typed.len() - name_len].last().is_some_and(|byte| b"%@!#".contains(byte));
        let partial = Span::new(offset - name_len as u32 - u32::from(has_sigil), offset);

        let (mut words, mut depth) = (Vec::<Word<'s>>::new(), 0usize);
        for (token, span, text) in module.tokens(Span::at(offset)).take_while(|(_, span, _)| span.start < partial.start)
        {
            let is_open = matches!(token, Token::Comment | Token::UnclosedString | Token::UnclosedComment);
            if span.end > offset || span.end == offset && is_open {
                return None;
            }
            // A statement goes on from an earlier line only inside brackets, and not past a line that starts another.
            let starts_line =
                words.last().is_some_and(|last| snapshot.text(Span::new(last.span.end, span.start)).contains(&b'\n'));
            if starts_line
                && (depth == 0 || token.is_opcode() || matches!(token, Token::Local | Token::Label | Token::Define))
            {
                (words, depth) = (Vec::new(), 0);
            }
            depth = (depth + usize::from(matches!(token, Token::OpenParen | Token::OpenBracket)))
                .saturating_sub(usize::from(matches!(token, Token::CloseParen | Token::CloseBracket)));
            words.extend((!token.is_comment()).then_some(Word { token, span, text }));
        }
        if depth == 0 && words.last().is_some_and(|last| last.span.end < line.start) {
            words.clear();
        }
        if words.first().is_some_and(|first| first.token == Token::Label) {
            words.remove(0);
        }
        let is_named = matches!(words[..], [Word { token: Token::Local, .. }, Word { token: Token::Equals, .. }, ..]);
        words.drain(..if is_named { 2 } else { 0 });

        let (mut open, mut outer) = (Vec::new(), (0, 0));
        for (index, word) in words.iter().enumerate() {
            match (word.token, open.last_mut()) {
                (Token::OpenParen | Token::OpenBracket | Token::OpenBrace | Token::Less, _) => {
                    open.push((index, index + 1, 0))
                }
                (Token::CloseParen | Token::CloseBracket | Token::CloseBrace | Token::Greater, _) => _ = open.pop(),
                (Token::Comma, Some((_, start, commas))) => (*start, *commas) = (index + 1, *commas + 1),
                (Token::Comma, None) => outer = (index + 1, outer.1 + 1),
                _ => {}
            }
        }
        Some(Self { snapshot, module, words, is_named, partial, open, outer })
    }

    pub(crate) fn first(&self) -> Option<Token> {
        self.words.first().map(|word| word.token)
    }

    pub(super) fn last(&self) -> Option<Word<'s>> {
        self.words.last().copied()
    }

    /// The first opcode, past `tail`.
    pub(super) fn opcode(&self) -> Option<Token> {
        let is_marker = |token: &Token| matches!(token, Token::Tail | Token::MustTail | Token::NoTail);
        self.words.iter().map(|word| word.token).find(|token| !is_marker(token)).filter(|token| token.is_opcode())
    }

    /// The innermost open bracket.
    pub(super) fn bracket(&self) -> Option<Token> {
        self.open.last().map(|&(index, ..)| self.words[index].token)
    }

    /// How many commas come before the cursor in its brackets.
    pub(super) fn commas(&self) -> usize {
        self.open.last().map_or(self.outer.1, |open| open.2)
    }

    /// The global before the innermost open `(` that follows one, and the commas since.
    pub(crate) fn open_call(&self) -> Option<(Word<'s>, usize)> {
        self.open.iter().rev().find_map(|&(index, _, commas)| {
            let callee = self.words[index.checked_sub(1)?];
            (callee.token == Token::Global && self.words[index].token == Token::OpenParen).then_some((callee, commas))
        })
    }

    /// The first type written from the word at `index` on.
    fn written_type(&self, index: usize) -> Option<(Type, Span)> {
        let mut depth = 0i32;
        let start = self.words[index..].iter().find(|word| {
            depth += i32::from(word.token == Token::OpenParen) - i32::from(word.token == Token::CloseParen);
            depth == 0 && word.token.starts_type()
        })?;
        let (ty, len) = self.module.parse_type(&self.snapshot.text(Span::new(start.span.start, self.partial.start)))?;
        Some((ty, Span::new(start.span.start, start.span.start + len)))
    }

    /// That type, and whether a value has come after it.
    fn type_from(&self, index: usize) -> Option<(Type, bool)> {
        let (ty, span) = self.written_type(index)?;
        let rest = || self.words.iter().filter(|word| word.span.start >= span.end);
        let is_value = |word: &Word<'_>| {
            matches!(word.token, Token::Local | Token::Global | Token::Float) || Token::CONSTANTS.contains(&word.token)
        };
        let has_number =
            rest().any(|word| word.token == Token::Integer) && !rest().any(|word| word.token == Token::Word);
        Some((ty, has_number || rest().any(is_value)))
    }

    /// The type that begins the operand at the cursor, and whether its value is there too.
    pub(super) fn operand_type(&self) -> Option<(Type, bool)> {
        self.type_from(self.open.last().map_or(self.outer.0, |open| open.1))
    }

    /// Where the type before the cursor is written.
    pub(super) fn operand_type_span(&self) -> Option<Span> {
        Some(self.written_type(self.open.last().map_or(self.outer.0, |open| open.1))?.1)
    }

    /// The statement's first type, which a second operand or a phi's entry shares.
    pub(super) fn first_type(&self) -> Option<Type> {
        self.type_from(0).map(|(ty, _)| ty)
    }
}
