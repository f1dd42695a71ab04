//! The predictive combinators that the grammar is written in, in place of chumsky's backtracking ones.

use std::rc::Rc;

use chumsky::extra::Full;
use chumsky::input::{self, Checkpoint, InputRef};
use chumsky::inspector::Inspector;
use chumsky::prelude::{Boxed, Parser, custom};
use smallvec::SmallVec;

use super::failure::{Expected, Failure, MAX_NESTING};
use super::input::{At, Input};
use super::state::State;
use crate::Span;
use crate::ir::Symbol;
use crate::lex::Token;

// Nothing backtracks, so there is nothing to undo.
impl Inspector<'static, Input> for State {
    type Checkpoint = ();

    fn on_token(&mut self, _: &Token) {}
    fn on_save(&self, _: &input::Cursor<'static, '_, Input>) {}
    fn on_rewind(&mut self, _: &Checkpoint<'static, '_, Input, ()>) {}
}

pub(super) type Extra = Full<Failure, State, ()>;
pub(super) type Shared<O> = Boxed<'static, 'static, Input, O, Extra>;
pub(super) type Cursor<'parse> = InputRef<'static, 'parse, Input, Extra>;
pub(super) type Many<O> = SmallVec<[O; 4]>;

pub(super) trait Rule<O: 'static>: Parser<'static, Input, O, Extra> + Clone + 'static {
    /// Turns the output into something else, with the state and the matched bytes at hand. Unlike `map`, this
    /// runs even where the result is ignored.
    fn build<U: 'static>(self, make: impl Fn(O, &mut State, Span) -> U + Clone + 'static) -> impl Rule<U> {
        rule(move |input| {
            let start = position(input);
            let output = input.parse(&self)?;
            let end = position(input);
            let state = input.state();
            let span = state.span_between(start, end);
            Ok(make(output, state, span))
        })
    }

    fn with_span(self) -> impl Rule<(O, Span)> {
        self.build(|output, _, span| (output, span))
    }

    fn shared(self) -> Shared<O> {
        Parser::boxed(self)
    }
}

impl<O: 'static, P: Parser<'static, Input, O, Extra> + Clone + 'static> Rule<O> for P {}

/// A rule whose next step depends on what it has read.
pub(super) fn rule<O: 'static>(run: impl Fn(&mut Cursor<'_>) -> Result<O, Failure> + Clone + 'static) -> impl Rule<O> {
    custom(run)
}

#[inline]
pub(super) fn position(input: &Cursor<'_>) -> At {
    *input.cursor().inner()
}

/// Takes the next token if `test` holds for it.
#[inline]
fn take<T>(input: &mut Cursor<'_>, test: impl FnOnce(&State, At) -> Option<T>) -> Option<T> {
    let at = position(input);
    let found = test(input.state(), at)?;
    input.skip();
    Some(found)
}

#[inline]
pub(super) fn take_token(input: &mut Cursor<'_>, wanted: Token) -> Option<At> {
    take(input, |state, at| (state.kind(at) == wanted).then_some(at))
}

pub(super) fn fail<O>(input: &Cursor<'_>, expected: Expected) -> Result<O, Failure> {
    Err(Failure { at: position(input), expected })
}

pub(super) fn token(wanted: Token) -> impl Rule<At> {
    rule(move |input| take_token(input, wanted).map_or_else(|| fail(input, Expected::Token(wanted)), Ok))
}

/// The token that [`dispatch`] chose a rule by.
pub(super) fn first() -> impl Rule<At> {
    rule(|input| Ok(take(input, |_, at| Some(at)).unwrap_or_default()))
}

pub(super) fn has(wanted: Token) -> impl Rule<bool> {
    rule(move |input| Ok(take_token(input, wanted).is_some()))
}

pub(super) fn keyword(word: &'static str) -> impl Rule<()> {
    rule(move |input| {
        take(input, |state, at| state.is_word(at, word).then_some(()))
            .map_or_else(|| fail(input, Expected::Word(word)), Ok)
    })
}

pub(super) fn has_word(word: &'static str) -> impl Rule<bool> {
    rule(move |input| Ok(take(input, |state, at| state.is_word(at, word).then_some(())).is_some()))
}

/// The next word, if `read` knows it.
pub(super) fn maybe<T: 'static>(read: impl Fn(&[u8]) -> Option<T> + Clone + 'static) -> impl Rule<Option<T>> {
    rule(move |input| Ok(take(input, |state, at| state.kind(at).is_word().then(|| read(state.text(at)))?)))
}

/// A word that `read` knows.
pub(super) fn one_of<T: 'static>(what: &'static str, read: fn(&[u8]) -> Option<T>) -> impl Rule<T> {
    let word = maybe(read);
    rule(move |input| input.parse(&word)?.map_or_else(|| fail(input, Expected::Thing(what)), Ok))
}

/// `inner`, if `test` holds at the next token.
pub(super) fn when<O: 'static>(
    test: impl Fn(&State, At) -> bool + Clone + 'static,
    inner: impl Rule<O>,
) -> impl Rule<Option<O>> {
    rule(move |input| {
        let at = position(input);
        test(input.state(), at).then(|| input.parse(&inner)).transpose()
    })
}

/// `inner`, for as long as `test` holds at the next token.
pub(super) fn repeat<O: 'static>(
    test: impl Fn(&State, At) -> bool + Clone + 'static,
    inner: impl Rule<O>,
) -> impl Rule<Many<O>> {
    rule(move |input| {
        let mut all = Many::new();
        while let at = position(input)
            && test(input.state(), at)
        {
            all.push(input.parse(&inner)?);
        }
        Ok(all)
    })
}

pub(super) fn next_is(wanted: Token) -> impl Fn(&State, At) -> bool + Clone {
    move |state, at| state.kind(at) == wanted
}

pub(super) fn next_word(word: &'static str) -> impl Fn(&State, At) -> bool + Clone {
    move |state, at| state.is_word(at, word)
}

/// Whether a comma comes next and `test` holds after it.
pub(super) fn comma_and(test: impl Fn(&State, At) -> bool + Clone) -> impl Fn(&State, At) -> bool + Clone {
    move |state, at| state.kind(at) == Token::Comma && test(state, at + 1)
}

/// Whether a comma comes next that does not begin an attachment.
pub(super) fn more_operands(state: &State, at: At) -> bool {
    state.kind(at) == Token::Comma && state.kind(at + 1) != Token::MetadataName
}

/// `inner` after the token, if that comes next.
pub(super) fn after<O: 'static>(marker: Token, inner: impl Rule<O>) -> impl Rule<Option<O>> {
    when(next_is(marker), first().ignore_then(inner))
}

/// `inner` after the word, if that comes next.
pub(super) fn after_word<O: 'static>(word: &'static str, inner: impl Rule<O>) -> impl Rule<Option<O>> {
    when(next_word(word), first().ignore_then(inner))
}

pub(super) fn comma<O: 'static>(inner: impl Rule<O>) -> impl Rule<O> {
    token(Token::Comma).ignore_then(inner)
}

pub(super) fn parens<O: 'static>(inner: impl Rule<O>) -> impl Rule<O> {
    inner.delimited_by(token(Token::OpenParen), token(Token::CloseParen))
}

/// Any number of elements, with commas between them, from `open` to `close`.
pub(super) fn list<O: 'static>(open: Token, element: impl Rule<O>, close: Token) -> impl Rule<Many<O>> {
    token(open).ignore_then(rule(move |input| {
        let mut all = Many::new();
        while take_token(input, close).is_none() {
            if !all.is_empty() && take_token(input, Token::Comma).is_none() {
                return fail(input, Expected::CommaOr(close));
            }
            all.push(input.parse(&element)?);
        }
        Ok(all)
    }))
}

/// The rule that is listed for the next token.
pub(super) fn dispatch<O: 'static>(what: &'static str, rules: Vec<(&[Token], Shared<O>)>) -> impl Rule<O> + use<O> {
    let mut table = vec![None; Token::COUNT];
    for (tokens, rule) in rules {
        tokens.iter().for_each(|&token| table[token as usize] = Some(rule.clone()));
    }
    let table: Rc<[Option<Shared<O>>]> = table.into();
    rule(move |input| match &table[input.peek().unwrap_or(Token::End) as usize] {
        Some(chosen) => input.parse(chosen),
        None => fail(input, Expected::Thing(what)),
    })
}

/// Marks where the grammar recurses, and bounds how deep.
pub(super) fn nested<O: 'static>(inner: impl Rule<O>) -> impl Rule<O> {
    rule(move |input| {
        if input.state().depth >= MAX_NESTING {
            return fail(input, Expected::LessNesting);
        }
        input.state().depth += 1;
        let result = input.parse(&inner);
        input.state().depth -= 1;
        result
    })
}

pub(super) fn string() -> impl Rule<Symbol> {
    token(Token::String).build(|at, state, _| state.string(at))
}

pub(super) fn unsigned(max: u64) -> impl Rule<u64> {
    token(Token::Integer).build(move |at, state, _| state.unsigned(at, max))
}

pub(super) fn unsigned32() -> impl Rule<u32> {
    unsigned(u32::MAX.into()).map(|value| value as u32)
}
