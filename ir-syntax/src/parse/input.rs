//! An item's tokens, as the input that chumsky reads.

use std::ops::Range;
use std::rc::Rc;

use chumsky::input::ValueInput;
use chumsky::prelude::SimpleSpan;

use crate::lex::{Token, Tokens};

/// A token's position in the item.
pub(super) type At = usize;

/// Owns its tokens, so that the grammar borrows nothing and can be built once for each thread.
pub(super) struct Input(pub(super) Rc<Tokens>);

// chumsky marks these methods `unsafe` for inputs that skip bounds checks. These do nothing unsafe.
impl chumsky::input::Input<'static> for Input {
    type Span = SimpleSpan;
    type Token = Token;
    type MaybeToken = Token;
    type Cursor = At;
    type Cache = Rc<Tokens>;

    fn begin(self) -> (At, Rc<Tokens>) {
        (0, self.0)
    }

    fn cursor_location(cursor: &At) -> usize {
        *cursor
    }

    #[inline]
    unsafe fn next_maybe(tokens: &mut Rc<Tokens>, cursor: &mut At) -> Option<Token> {
        advance(tokens, cursor)
    }

    unsafe fn span(_: &mut Rc<Tokens>, range: Range<&At>) -> SimpleSpan {
        (*range.start..*range.end).into()
    }
}

impl ValueInput<'static> for Input {
    #[inline]
    unsafe fn next(tokens: &mut Rc<Tokens>, cursor: &mut At) -> Option<Token> {
        advance(tokens, cursor)
    }
}

#[inline]
fn advance(tokens: &Tokens, cursor: &mut At) -> Option<Token> {
    let token = tokens.kinds.get(*cursor).copied().filter(|&token| token != Token::End)?;
    *cursor += 1;
    Some(token)
}
