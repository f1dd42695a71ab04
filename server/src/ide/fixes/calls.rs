//! Fixes that make calls and declarations agree, with each other and with the C library.

use ir_syntax::ir::{Function, Inst, Name, Op, Type};
use ir_syntax::lex::Token;
use ir_syntax::{Key, Located, Named, Span, TextEdit};

use super::candidate::{Candidate, Kind};
use super::site::{Body, Site};
use crate::ide::declarations::{declaration, library_type};

/// Writes a callee's whole type in a call, which a variadic one needs.
fn with_whole_type(
    site: &Site<'_>,
    function: Located<'_, std::sync::Arc<Function>>,
    call: Inst,
    ty: Type,
) -> Option<TextEdit> {
    let before = function.absolute(Span::new(function.span(call).start, function.operand_span(call, 0).start));
    let (written, span) = site.types_in(before).pop()?;
    (written != ty).then(|| TextEdit::replace(span, site.spell(ty)))
}

/// For a variadic function, the edits that give every call of it the whole type.
fn calls_with_whole_type(site: &Site<'_>, callee: Name, ty: Type) -> Vec<TextEdit> {
    let uses = site.module.occurrences(Named::Top(Key::Global(callee))).into_iter();
    let edit = |span: Span| {
        let here = crate::ide::cursor::InFunction::at(site.snapshot, span.start)?;
        let call = here.inst().filter(|&call| here.function.callee(call) == Some(callee))?;
        with_whole_type(site, here.function, call, ty).filter(|edit| edit.span.end <= span.start)
    };
    let mut edits: Vec<TextEdit> =
        uses.filter(|_| site.module.context().function_parts(ty).2).filter_map(|found| edit(found.span)).collect();
    edits.dedup();
    edits
}

/// Declares what a call names, after the function that it is in: as the C library has it, or with the call's own type.
pub(super) fn declare(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let call = body.operand().filter(|&(_, index)| index == 0).map(|(call, _)| call);
    let Some((info, callee)) = call.and_then(|call| function.call_info(call).zip(function.callee(call))) else {
        return Vec::new();
    };
    let (name, end) = (body.text(body.span), body.end_of(function.absolute(function.header().span)));
    let declare = |convention: &str, ty| {
        let line = declaration(body.module.context(), convention, ty, &name);
        TextEdit::insert(end, format!("{0}{0}{line}", body.newline))
    };
    let known = library_type(body.module, &body.module.context().name_text(callee)).map(|ty| {
        let edits = calls_with_whole_type(body, callee, ty).into_iter().chain([declare("", ty)]);
        Candidate::new(Kind::Signature, format!("Declare `{name}` as the C library has it"), edits)
    });
    let convention =
        if info.convention == Default::default() { String::new() } else { format!("{} ", info.convention) };
    let own =
        || Candidate::new(Kind::Declaration, format!("Declare `{name}`"), [declare(&convention, info.function_type)]);
    vec![known.unwrap_or_else(own)]
}

/// Only the result or the list that differs changes, so that the function's attributes stay.
pub(super) fn real_signature(site: &Site<'_>) -> Vec<Candidate> {
    real_signature_edits(site).into_iter().collect()
}

fn real_signature_edits(site: &Site<'_>) -> Option<Candidate> {
    let (context, entity) = (site.module.context(), site.module.entity_at(site.span.start)?);
    let (global, whole) = (entity.global()?, entity.absolute(entity.span));
    let ty = library_type(site.module, &context.name_text(global.name))?;
    let ((result, params, variadic), old) = (context.function_parts(ty), context.function_parts(global.value_type));
    let mut edits = calls_with_whole_type(site, global.name, ty);
    if result != old.0 {
        edits.push(TextEdit::replace(
            site.types_in(Span::new(whole.start, site.span.start)).pop()?.1,
            site.spell(result),
        ));
    }
    if (params, variadic) != (old.1, old.2) {
        let (words, mut depth) = (site.words(Span::new(site.span.end, whole.end)), 0);
        let close = words.iter().find(|word| {
            depth += i32::from(word.token == Token::OpenParen) - i32::from(word.token == Token::CloseParen);
            depth == 0
        })?;
        let inside = Span::new(words.first()?.span.end, close.span.start.max(words.first()?.span.end));
        let written = site.types_in(inside);
        if (written.len(), old.1.len(), old.2) == (params.len(), params.len(), variadic) {
            // Attributes and names stay.
            let wrong = written.iter().zip(params).filter(|((own, _), right)| own != *right);
            edits.extend(wrong.map(|(&(_, span), &right)| TextEdit::replace(span, site.spell(right))));
        } else {
            let list: Vec<String> =
                params.iter().map(|&ty| site.spell(ty)).chain(variadic.then(|| "...".to_owned())).collect();
            edits.extend(site.delete(inside).into_iter().chain([TextEdit::insert(inside.end, list.join(", "))]));
        }
    }
    Some(Candidate::new(Kind::Signature, format!("Declare it as {}", site.show(ty)), edits))
}

/// Gives a call its callee's type, result or convention.
pub(super) fn match_callee(body: &Body<'_>) -> Vec<Candidate> {
    let (function, context) = (body.function, body.module.context());
    let callee =
        body.inst.and_then(|call| Some((call, function.call_info(call)?, body.module.global(function.callee(call)?)?)));
    let Some((call, info, callee)) = callee else { return Vec::new() };
    let (result, _, variadic) = context.function_parts(callee.value_type);
    let ty = if variadic { callee.value_type } else { result };
    let mut guesses = vec![Candidate::new(
        Kind::Signature,
        format!("Call it as {}", body.show(ty)),
        with_whole_type(body, function, call, ty),
    )];
    let convention =
        callee.signature().map(|signature| signature.convention).filter(|_| info.convention == Default::default());
    let opcode =
        body.words(body.statement(call)).into_iter().find(|word| matches!(word.token, Token::Call | Token::Invoke));
    guesses.extend(convention.zip(opcode).map(|(convention, opcode)| {
        Candidate::new(
            Kind::Signature,
            format!("Call it with `{convention}`"),
            [TextEdit::insert(opcode.span.end, format!(" {convention}"))],
        )
    }));
    guesses
}

pub(super) fn return_status(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let header = function.absolute(Span::new(function.header().span.start, function.header().name_span.start));
    let returns =
        function.all_insts().filter(|&inst| function.op(inst) == Op::Ret).map(|inst| (body.statement(inst), "i32 0"));
    let edit = |(span, text)| {
        Some(TextEdit::replace(body.words(span).iter().find(|word| word.token == Token::Void)?.span, text))
    };
    vec![Candidate::new(
        Kind::Signature,
        "Return the status 0, as an `i32`",
        returns.chain([(header, "i32")]).filter_map(edit),
    )]
}
