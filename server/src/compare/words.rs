//! The tokens of a line that count in a comparison.

use std::iter::Peekable;

use ir_syntax::Span;
use ir_syntax::ir::{AttributeKind, Flags};
use ir_syntax::lex::{Lexer, Token};

/// What a user may want to look past, since it differs on most lines between two compilers.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Detail {
    /// Attached nodes, such as `!tbaa`
    Metadata,
    /// `nsw`, `inbounds`, `fast`, `tail` and their like
    Flags,
    /// Those of functions, calls, parameters and results
    Attributes,
}

/// These change what an instruction does, where the others only promise something.
const TELLING_FLAGS: Flags = Flags::WEAK
    .union(Flags::VOLATILE)
    .union(Flags::ELEMENTWISE)
    .union(Flags::INALLOCA)
    .union(Flags::SWIFTERROR)
    .union(Flags::CLEANUP);

/// Whether an attachment only says where the code came from.
fn is_about_source(name: &[u8]) -> bool {
    matches!(name, b"!dbg" | b"!DIAssignID" | b"!srcloc" | b"!heapallocsite")
}

/// Takes what stands in parentheses, if that comes next, and gives the closing one.
fn take_parentheses(tokens: &mut Peekable<impl Iterator<Item = (Token, Span)>>) -> Option<Span> {
    tokens.next_if(|next| next.0 == Token::OpenParen)?;
    let mut depth = 1;
    let closing = tokens.find(|next| {
        depth += i32::from(next.0 == Token::OpenParen) - i32::from(next.0 == Token::CloseParen);
        depth == 0
    });
    closing.map(|(_, span)| span)
}

/// Each with its text. Commas do not count, and all of a `blockaddress` is one token.
pub(super) fn significant<'t>(text: &'t [u8], ignored: &[Detail]) -> impl Iterator<Item = (Token, &'t [u8])> {
    let (mut tokens, mut previous) = (Lexer::new(text).filter(|word| !word.0.is_comment()).peekable(), Token::End);
    let ignores = move |detail| ignored.contains(&detail);
    std::iter::from_fn(move || {
        loop {
            let (token, span) = tokens.next()?;
            let (word, follows_comma) = (&text[span.range()], std::mem::replace(&mut previous, token) == Token::Comma);
            match token {
                Token::Comma => {}
                Token::MetadataName if is_about_source(word) || ignores(Detail::Metadata) => {
                    tokens.next_if(|next| next.0 == Token::MetadataId);
                }
                Token::Tail if ignores(Detail::Flags) => {}
                Token::Word
                    if ignores(Detail::Flags)
                        && Flags::from_text(word).is_some_and(|it| !it.intersects(TELLING_FLAGS)) => {}
                Token::AttributeGroup if ignores(Detail::Attributes) => {}
                // After a comma, `align` belongs to an access or a global.
                Token::Word
                    if ignores(Detail::Attributes) && !follows_comma && AttributeKind::from_text(word).is_some() =>
                {
                    take_parentheses(&mut tokens);
                    tokens.next_if(|next| word == b"align" && next.0 == Token::Integer);
                }
                Token::BlockAddress => {
                    return Some((token, &text[span.to(take_parentheses(&mut tokens).unwrap_or(span)).range()]));
                }
                _ => return Some((token, word)),
            }
        }
    })
}
