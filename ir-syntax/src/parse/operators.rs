//! The words that instructions and constant expressions share: flags, operators and predicates.

use chumsky::prelude::Parser;

use super::combinators::*;
use super::state::State;
use crate::dialect::Construct;
use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate, Indices, IntPredicate, Op};
use crate::lex::Token;
use crate::{Code, Diagnostic, Span};

/// Any flags. Whether they suit the operation is judged afterwards, for a better message.
pub(super) fn flags() -> impl Rule<Flags> {
    let flag = maybe(Flags::from_text);
    rule(move |input| {
        let mut flags = Flags::empty();
        while input.peek() == Some(Token::Word)
            && let Some(flag) = input.parse(&flag)?
        {
            if flags.intersects(barred_before(flag)) {
                let at = position(input) - 1;
                let state = input.state();
                state.error(Code::Syntax, state.span(at), "this word is given twice, or comes too late");
            }
            flags |= flag;
        }
        Ok(flags)
    })
}

/// Fast-math and wrapping flags may come in any order, and again.
fn barred_before(flag: Flags) -> Flags {
    match flag {
        Flags::WEAK => flag | Flags::VOLATILE,
        Flags::INALLOCA => flag | Flags::SWIFTERROR,
        _ => flag.difference(Flags::FAST | Flags::NO_WRAP | Flags::INBOUNDS | Flags::NUSW),
    }
}

pub(super) fn binary_operator() -> impl Rule<Op> {
    one_of("an operator", BinaryOp::from_text).map(Op::Binary)
}

pub(super) fn cast_operator() -> impl Rule<Op> {
    one_of("a cast", CastOp::from_text).map(Op::Cast)
}

pub(super) fn int_predicate() -> impl Rule<Op> {
    one_of("an integer predicate, such as `eq` or `slt`", IntPredicate::from_text).map(Op::ICmp)
}

pub(super) fn float_predicate() -> impl Rule<Op> {
    one_of("a floating-point predicate, such as `oeq` or `ult`", FloatPredicate::from_text).map(Op::FCmp)
}

/// `, 0, 1`
pub(super) fn indices() -> impl Rule<Indices> {
    comma(unsigned32()).then(repeat(more_operands, comma(unsigned32()))).build(|(first, mut path), state, _| {
        path.insert(0, first);
        state.context.indices(&path)
    })
}

impl State {
    #[inline]
    pub(super) fn check_flags(&mut self, op: Op, flags: Flags, span: Span) {
        if op.allowed_flags().contains(flags) {
            return self.require(Construct::operation(op, flags), span);
        }
        self.refuse_flags(op, flags, span);
    }

    #[cold]
    fn refuse_flags(&mut self, op: Op, flags: Flags, span: Span) {
        if let Some(word) = flags.difference(op.allowed_flags()).words().next() {
            let text = &self.item.text[span.range()];
            let written = crate::lex::Lexer::new(text).find(|(_, at)| {
                Flags::from_text(&text[at.range()]).is_some_and(|flag| !op.allowed_flags().contains(flag))
            });
            let span = written.map_or(span, |(_, at)| at.offset_by(span.start));
            let error = Diagnostic::error(Code::Syntax, span, format!("`{}` does not take `{word}`", op.name()));
            self.item.diagnostics.push(error);
        }
    }
}
