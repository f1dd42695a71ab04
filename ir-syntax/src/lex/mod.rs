//! From bytes to tokens, and from a document to its items. The text need not be UTF-8.

pub(crate) mod float;
pub(crate) mod items;
mod literal;
mod token;

use logos::Logos;

pub use float::float_value;
pub use literal::{Identifier, unescape};
pub(crate) use literal::{parse_integer, trailing_number};
use token::Quotes;
pub use token::Token;

use crate::Span;

/// The tokens of a text, comments included, with no regard for context.
pub struct Lexer<'a>(logos::Lexer<'a, Token>);

impl<'a> Lexer<'a> {
    /// Starts at the first byte. Spans count from there.
    pub fn new(text: &'a [u8]) -> Self {
        Self::with_unclosed(text, &[])
    }

    /// `unclosed` lists the offsets of the quotes that are known to have no partner.
    pub(crate) fn with_unclosed(text: &'a [u8], unclosed: &[u32]) -> Self {
        Self(Token::lexer_with_extras(text, Quotes { unclosed: unclosed.into() }))
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Span);

    #[inline]
    fn next(&mut self) -> Option<(Token, Span)> {
        let token = match self.0.next()? {
            Ok(Token::Word) => Token::keyword(self.0.slice()).unwrap_or(Token::Word),
            Ok(token) => token,
            Err(()) => Token::Error,
        };
        Some((token, self.0.span().into()))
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
        let capacity = text.len() / 5;
        let (mut kinds, mut spans) = (Vec::with_capacity(capacity), Vec::<Span>::with_capacity(capacity));
        let mut first_block_comment = None;
        for (token, span) in Lexer::with_unclosed(text, unclosed) {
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
