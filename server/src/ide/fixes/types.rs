//! Fixes to what is written about types: an operand's type, a string's length, and a missing declaration.

use ir_syntax::ir::Type;
use ir_syntax::lex::{Token, unescape};
use ir_syntax::{Fix, Module, Named, Snapshot, Span, TextEdit};

use super::newline;
use crate::ide::cursor::{InFunction, line_around};

/// Writes a local's real type before it, in place of the wrong one.
pub(super) fn correct_type(snapshot: &Snapshot, here: &InFunction<'_>, used: Span) -> Option<Fix> {
    let (Named::Local(function, name), _) = here.module.name_at(used.start)? else { return None };
    let actual = Some(function.ty(function.local_named(name)?)).filter(|&ty| ty != Type::LABEL)?;
    let statement = function.absolute(function.span(here.inst()?));
    let before: Vec<_> = here
        .module
        .tokens(Span::at(used.start))
        .filter(|&(_, span, _)| span.start >= statement.start && span.end <= used.start)
        .collect();
    // The outermost type that only attributes part from the operand.
    let (written, span) = before.iter().filter(|(token, ..)| token.starts_type()).find_map(|&(_, start, _)| {
        let (ty, len) = here.module.parse_type(&snapshot.text(Span::new(start.start, used.start)))?;
        let mut between = before.iter().filter(|(_, span, _)| span.start >= start.start + len);
        between
            .all(|(token, ..)| matches!(token, Token::Word | Token::Integer))
            .then_some((ty, Span::new(start.start, start.start + len)))
    })?;
    let text = here.module.context().show_type(actual);
    (written != actual)
        .then(|| Fix { title: format!("Change the type to `{text}`"), edits: vec![TextEdit::replace(span, text)] })
}

pub(super) fn correct_length(module: &Module, constant: Span) -> Option<Fix> {
    let tokens: Vec<_> =
        module.tokens(Span::at(constant.start)).take_while(|(_, span, _)| span.end <= constant.end).collect();
    let [
        ..,
        (Token::Integer, length, _),
        (Token::X, ..),
        _,
        (Token::CloseBracket, ..),
        (Token::C, ..),
        (Token::String, _, text),
    ] = tokens[..]
    else {
        return None;
    };
    let bytes = unescape(&text[1..text.len() - 1]).len();
    Some(Fix {
        title: format!("Change the length to {bytes}"),
        edits: vec![TextEdit::replace(length, bytes.to_string())],
    })
}

/// Declares what a call names, with the call's own type, after the function that it is in.
pub(super) fn declare_callee(snapshot: &Snapshot, here: &InFunction<'_>, name: Span) -> Option<Fix> {
    let (function, call, context) = (here.function, here.inst()?, here.module.context());
    let info = function.call_info(call).filter(|_| function.absolute(function.operand_span(call, 0)) == name)?;
    let (result, params, variadic) = context.function_parts(info.function_type);
    let params: Vec<String> =
        params.iter().map(|&ty| context.show_type(ty)).chain(variadic.then(|| "...".to_owned())).collect();
    let convention =
        if info.convention == Default::default() { String::new() } else { format!("{} ", info.convention) };
    let (callee, newline) = (function.show_value(function.operand(call, 0)), newline(here));
    let declaration =
        format!("{newline}{newline}declare {convention}{} {callee}({})", context.show_type(result), params.join(", "));
    // After the brace's comment, but before any other entity that starts on its line.
    let (brace, line_end) = (here.span().end, line_around(snapshot, here.span().end).end);
    let is_shared =
        snapshot.text(Span::new(brace, line_end.max(brace))).trim_ascii().first().is_some_and(|&next| next != b';');
    let place = if is_shared { brace } else { line_end };
    Some(Fix { title: format!("Declare `{callee}`"), edits: vec![TextEdit::insert(place, declaration)] })
}
