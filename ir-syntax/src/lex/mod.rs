//! From bytes to tokens, and from a document to its items. The text need not be UTF-8.

pub(crate) mod float;
pub(crate) mod items;
mod keywords;
mod literal;
mod shortcut;
mod token;

use std::ops::Range;

use logos::Logos;

pub use float::float_value;
pub use literal::{Identifier, unescape};
pub(crate) use literal::{parse_integer, short_number, trailing_number};
use token::Quotes;
pub use token::Token;

use crate::Span;

/// The tokens of a text, comments included, with no regard for context.
pub struct Lexer<'a> {
    text: &'a [u8],
    /// Where the last token ended.
    end: usize,
    automaton: logos::Lexer<'a, Token>,
}

impl<'a> Lexer<'a> {
    /// Starts at the first byte. Spans count from there.
    pub fn new(text: &'a [u8]) -> Self {
        Self::with_unclosed(text, &[])
    }

    /// `unclosed` lists the offsets of the quotes that are known to have no partner.
    pub(crate) fn with_unclosed(text: &'a [u8], unclosed: &[u32]) -> Self {
        Self { text, end: 0, automaton: Token::lexer_with_extras(text, Quotes { unclosed: unclosed.into() }) }
    }

    fn any_token(&mut self, start: usize) -> Option<(Token, Range<usize>)> {
        self.automaton.bump(start.saturating_sub(self.automaton.span().end));
        let token = match self.automaton.next()? {
            Ok(Token::Word) => keywords::kind_of_word(self.text, self.automaton.span()),
            Ok(token) => token,
            Err(()) => Token::Error,
        };
        Some((token, self.automaton.span()))
    }

    /// The parser's loop over tokens is much quicker with this inside it. Others need only the one copy in `next`.
    #[inline(always)]
    fn advance(&mut self) -> Option<(Token, Span)> {
        let mut start = self.end;
        while let Some(b' ' | b'\n') = self.text.get(start) {
            start += 1;
        }
        let (token, range) = match shortcut::common_token(self.text, start) {
            Some((token, end)) => (token, start..end),
            None => self.any_token(start)?,
        };
        self.end = range.end;
        Some((token, range.into()))
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Span);

    fn next(&mut self) -> Option<(Token, Span)> {
        self.advance()
    }
}

/// The tokens that the parser reads: no comments, and [`Token::End`] last.
#[derive(Default)]
pub(crate) struct Tokens {
    pub(crate) kinds: Vec<Token>,
    pub(crate) spans: Vec<Span>,
    pub(crate) first_block_comment: Option<Span>,
}

impl Tokens {
    /// A name that is being defined gets a kind of its own. So no statement can take the start of the
    /// next for an operand, however it is broken.
    pub(crate) fn new(text: &[u8], unclosed: &[u32]) -> Self {
        Self::default().refilled(text, unclosed)
    }

    /// The same, in the room that these took.
    pub(crate) fn refilled(self, text: &[u8], unclosed: &[u32]) -> Self {
        let Self { mut kinds, mut spans, .. } = self;
        kinds.clear();
        spans.clear();
        kinds.reserve(text.len() / 3);
        spans.reserve(text.len() / 3);
        let (mut lexer, mut first_block_comment) = (Lexer::with_unclosed(text, unclosed), None);
        while let Some((token, span)) = lexer.advance() {
            match (token, &mut kinds[..]) {
                (Token::Comment, _) => continue,
                (Token::BlockComment, _) => {
                    first_block_comment.get_or_insert(span);
                    continue;
                }
                (Token::Integer, [.., bang @ Token::Bang]) if text[span.start as usize] != b'-' => {
                    *bang = Token::MetadataId;
                    spans.last_mut().expect("each kind has a span").end = span.end;
                    continue;
                }
                (Token::Equals, [.., name]) => *name = name.before_equals(),
                (Token::Type, [.., name @ Token::LocalDef, _]) => *name = Token::TypeDef,
                (Token::Triple | Token::DataLayout, [.., target @ Token::Target]) => *target = Token::TargetDef,
                _ => {}
            }
            kinds.push(token);
            spans.push(span);
        }
        kinds.push(Token::End);
        spans.push(Span::at(text.len() as u32));
        Self { kinds, spans, first_block_comment }
    }
}
