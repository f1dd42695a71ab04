//! Fixes to a type that is written wrong: at a use, at the definition, or anywhere in the statement.

use ir_syntax::ir::{Type, Value};
use ir_syntax::lex::Token;
use ir_syntax::{Key, Span, TextEdit};

use super::candidate::{Candidate, Kind};
use super::site::{Body, Word};

/// So many of a statement's types are varied.
const VARIED: usize = 6;

/// The marked local, its type, and the other type that it is written with.
fn mismatch(body: &Body<'_>) -> Option<(Value, Type, Type)> {
    let ((inst, index), local) = (body.operand()?, body.local_at(body.span)?);
    let (actual, written) = (body.function.ty(local), body.function.ty(body.function.operand(inst, index)));
    (actual != written && local.block().is_none()).then_some((local, actual, written))
}

/// Each type in a span, and each element type, as in `<4 x i32>`.
fn written_types(body: &Body<'_>, span: Span) -> Vec<(Type, Span)> {
    let mut types = body.types_in(span);
    let is_inner = |word: &Word<'_>| types.iter().any(|(_, outer)| outer.covers(word.span) && *outer != word.span);
    let inner = body
        .words(span)
        .into_iter()
        .filter(|word| word.token.is_word() || word.token == Token::IntType)
        .filter(is_inner);
    let inner: Vec<_> =
        inner.take(VARIED).filter_map(|word| Some((body.module.parse_type(word.text)?.0, word.span))).collect();
    types.extend(inner);
    types
}

pub(super) fn of_use(body: &Body<'_>) -> Vec<Candidate> {
    let Some((inst, (_, actual, written))) = body.inst.zip(mismatch(body)) else { return Vec::new() };
    let mut places = body.types_in(body.statement(inst));
    places.retain(|&(ty, _)| ty == written);
    let retype = |&(_, span): &(Type, Span)| TextEdit::replace(span, body.spell(actual));
    let own = places.iter().rfind(|(_, span)| span.end <= body.span.start).map(retype);
    let mut guesses = vec![Candidate::new(Kind::TypeOfUse, format!("Change the type to {}", body.show(actual)), own)];
    let title = format!("Change each {} here to {}", body.show(written), body.show(actual));
    guesses.push(Candidate::new(Kind::OtherType, title, places.iter().map(retype)));
    guesses
}

pub(super) fn of_definition(body: &Body<'_>) -> Vec<Candidate> {
    let Some((local, actual, written)) = mismatch(body) else { return Vec::new() };
    let (function, context) = (body.function, body.module.context());
    let places = match (local.inst(), function.definition_span(local)) {
        (Some(inst), _) => written_types(body, body.statement(inst)),
        (None, name) => {
            let before = function.absolute(Span::new(
                function.header().name_span.end,
                name.map_or(0, |name| name.start).max(function.header().name_span.end),
            ));
            Vec::from_iter(body.types_in(before).into_iter().rfind(|&(ty, _)| ty == actual))
        }
    };
    let guess = |(ty, span)| {
        let new = match ty {
            _ if ty == actual => written,
            _ if ty == context.scalar_type(actual) => context.scalar_type(written),
            _ => return None,
        };
        let title = format!("Define `{}` as {}", body.name(local), body.show(written));
        Some(Candidate::new(Kind::TypeOfDefinition, title, [TextEdit::replace(span, body.spell(new))]))
    };
    places.into_iter().filter_map(guess).take(VARIED).collect()
}

/// The types that the words have to do with, and then the commonest.
pub(super) fn likely(body: &Body<'_>, words: &[Word<'_>]) -> Vec<Type> {
    const MAX_LIKELY: usize = 8;
    let (context, mut types) = (body.module.context(), Vec::new());
    for word in words.iter().take(64) {
        match (word.token, body.module.key_of(word.token, word.text)) {
            (Token::Ret, _) => types.push(body.function.result_type()),
            (Token::Local, _) => types.extend(body.local_at(word.span).map(|local| body.function.ty(local))),
            (_, Some(Key::Global(name))) => match body.module.global(name) {
                Some(global) if global.signature().is_some() => {
                    let (result, params, _) = context.function_parts(global.value_type);
                    types.extend([result].iter().chain(params));
                }
                other => types.extend(other.map(|variable| variable.value_type)),
            },
            _ => types.extend(
                word.token.starts_type().then(|| body.module.parse_type(word.text)).flatten().map(|(ty, _)| ty),
            ),
        }
    }
    let elements: Vec<Type> = types.iter().map(|&ty| context.scalar_type(ty)).collect();
    let mut likely = Vec::new();
    for ty in
        types.into_iter().chain(elements).chain([Type::I32, Type::I64, Type::PTR, Type::I1, Type::DOUBLE, Type::I8])
    {
        if !matches!(ty, Type::UNKNOWN | Type::LABEL) && !likely.contains(&ty) && likely.len() < MAX_LIKELY {
            likely.push(ty);
        }
    }
    likely
}

/// Tries likely types in each place of the statement that has one, the nearest to the error first.
pub(super) fn in_statement(body: &Body<'_>) -> Vec<Candidate> {
    let Some(statement) = body.inst.map(|inst| body.statement(inst)) else { return Vec::new() };
    let mut places = written_types(body, statement);
    places.retain(|&(ty, _)| ty != Type::LABEL);
    places.sort_by_key(|(_, span)| (span.start > body.span.start, span.end.abs_diff(body.span.start)));
    places.truncate(VARIED);
    let mut guesses = Vec::new();
    for new in likely(body, &body.words(statement)) {
        guesses.extend(places.iter().filter(|&&(old, _)| old != new).map(|&(old, span)| {
            let title = format!("Change {} to {}", body.show(old), body.show(new));
            Candidate::new(Kind::OtherType, title, [TextEdit::replace(span, body.spell(new))])
        }));
    }
    guesses
}
