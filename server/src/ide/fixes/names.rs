//! Fixes to names: a misspelt one, another in its place, one that is missing or taken twice, and numbers out of order.

use ir_syntax::ir::{Block, Name, Op, Type, Value};
use ir_syntax::{Code, Key, Named, Span, TextEdit, nearest};

use super::candidate::{Candidate, Kind};
use super::site::{Body, Site};
use crate::ide::cursor::InFunction;
use crate::ide::rename::rename;
use crate::ide::rewrites::Rewrite;

/// So many other names are tried in place of a wrong one.
const OTHER_NAMES: usize = 3;

/// All the uses of an undefined name are one error, so they change together.
fn replace_name(site: &Site<'_>, new: &[u8]) -> Vec<TextEdit> {
    let code = site.diagnostic.code;
    let is_undefined = code.is_undefined_top_level() || matches!(code, Code::UndefinedValue | Code::UndefinedLabel);
    match site.module.name_at(site.span.start).filter(|_| is_undefined) {
        Some((named, _)) => site.module.occurrences(named).iter().map(|one| TextEdit::replace(one.span, new)).collect(),
        None => vec![TextEdit::replace(site.span, new)],
    }
}

/// The fixes that the diagnostic brings, and the nearest name of the same sort at the top level.
pub(super) fn spellings(site: &Site<'_>) -> Vec<Candidate> {
    let brought = site.diagnostic.fixes.iter().map(|fix| match &fix.edits[..] {
        [only] if only.span == site.span => Candidate::new(Kind::Spelling, &fix.title, replace_name(site, &only.text)),
        _ => Candidate { kind: Kind::Spelling, fix: fix.clone() },
    });
    brought.chain(nearest_top_level(site)).collect()
}

fn nearest_top_level(site: &Site<'_>) -> Option<Candidate> {
    let is_misspelt =
        matches!(site.diagnostic.code, Code::UndefinedGlobal | Code::UndefinedType | Code::UndefinedComdat);
    let (Named::Top(key), _) = site.module.name_at(site.span.start).filter(|_| is_misspelt)? else { return None };
    let is_alike = |other: &Key| {
        std::mem::discriminant(other) == std::mem::discriminant(&key) && !matches!(other, Key::Global(Name::Number(_)))
    };
    let others = site.module.entities().filter_map(|entity| entity.key).filter(is_alike);
    let near = nearest(&key.display(site.module.context()), others.map(|other| other.display(site.module.context())))?;
    Some(Candidate::new(Kind::Spelling, format!("Change to `{near}`"), replace_name(site, near.as_bytes())))
}

/// LLVM reads a group that is not defined as no attributes, so it may as well go.
pub(super) fn without_group(site: &Site<'_>) -> Vec<Candidate> {
    let Some((named, _)) = site.module.name_at(site.span.start) else { return Vec::new() };
    let with_blank = |span: Span| {
        let wider = Span::new(span.start.saturating_sub(1), span.end);
        TextEdit::delete(if site.snapshot.text(wider).starts_with(b" ") { wider } else { span })
    };
    let edits = site.module.occurrences(named).into_iter().map(|found| with_blank(found.span));
    vec![Candidate::new(Kind::Declaration, format!("Remove `{}`", site.text(site.span)), edits)]
}

fn instead(body: &Body<'_>, others: impl IntoIterator<Item = Value>) -> Vec<Candidate> {
    let written = body.text(body.span);
    let others = others.into_iter().map(|other| body.name(other)).filter(|other| *other != written).take(OTHER_NAMES);
    let guess = |other: String| {
        Candidate::new(
            Kind::OtherName,
            format!("Use `{other}` in place of `{written}`"),
            replace_name(body, other.as_bytes()),
        )
    };
    others.map(guess).collect()
}

pub(super) fn other_values(body: &Body<'_>) -> Vec<Candidate> {
    let Some((inst, index)) = body.operand().filter(|_| body.text(body.span).starts_with('%')) else {
        return Vec::new();
    };
    let (function, block) = (body.function, body.place_of_use(inst, index));
    let offset = (function.op(inst) != Op::Phi).then(|| function.span(inst).start);
    instead(body, body.values_at(block, offset, function.ty(function.operand(inst, index))))
}

/// First the blocks that seem to wait for this branch, then those below it.
pub(super) fn other_labels(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let is_target = |&(inst, index): &(_, usize)| {
        function.op(inst).is_terminator() && function.ty(function.operand(inst, index)) == Type::LABEL
    };
    if body.operand().filter(is_target).is_none() {
        return Vec::new();
    }
    let below: Vec<Block> =
        super::flow::waiting_for(body, body.block).into_iter().chain(function.next_block(body.block)).collect();
    instead(body, below.into_iter().filter(|&block| !function.label_span(block).is_empty()).map(Value::from))
}

/// Gives the undefined name to the nearest result above that has none.
pub(super) fn for_unnamed_result(body: &Body<'_>) -> Vec<Candidate> {
    let Some((inst, index)) = body.operand() else { return Vec::new() };
    let (function, name) = (body.function, body.text(body.span));
    let values =
        body.values_at(body.block, Some(function.span(inst).start), function.ty(function.operand(inst, index)));
    let mut results = values.into_iter().filter_map(Value::inst);
    let unnamed = results.find(|&result| function.definition_span(result).is_some_and(Span::is_empty));
    let guess = |result| {
        let edit = TextEdit::insert(body.statement(result).start, format!("{name} = "));
        Candidate::new(
            Kind::MissingToken,
            format!("Name the result of the `{}` above `{name}`", function.op(result).name()),
            [edit],
        )
    };
    unnamed.map(guess).into_iter().collect()
}

/// The second definition of a name gets another, as a rename there would give it.
pub(super) fn fresh_name(body: &Body<'_>) -> Vec<Candidate> {
    let is_marked = |local: &Value| {
        body.function.definition_span(*local).map(|span| body.function.absolute(span)) == Some(body.span)
    };
    let guess = |local| {
        let name = body.fresh_name(local, "2");
        let edits = rename(body.snapshot, body.span.start, &name).ok()?.edits;
        Some(Candidate::new(Kind::Numbering, format!("Rename this one to `{name}`, with the uses below it"), edits))
    };
    body.function.locals().find(is_marked).and_then(guess).into_iter().collect()
}

pub(super) fn renumber(body: &Body<'_>) -> Vec<Candidate> {
    let edits =
        Rewrite::Renumber.edits(body.snapshot, &InFunction { module: body.module, function: body.function, offset: 0 });
    edits.map(|edits| Candidate::new(Kind::Numbering, Rewrite::Renumber.title(), edits)).into_iter().collect()
}

/// Either this statement has slipped down, or the one with the higher number has slipped up.
pub(super) fn move_into_order(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let number =
        |inst| if let Some(Name::Number(number)) = function.value_name(inst) { Some((inst, number)) } else { None };
    let numbered: Vec<_> =
        function.all_insts().filter(|&inst| function.ty(inst) != Type::VOID).filter_map(number).collect();
    let marked = numbered.partition_point(|&(inst, _)| body.statement(inst).start < body.span.start);
    let neighbour = |number: Option<u32>| {
        numbered.iter().find(|other| Some(other.1) == number).map(|other| body.statement(other.0))
    };
    let mut guesses = Vec::new();
    for &(inst, own) in numbered[marked.saturating_sub(1)..].iter().take(2) {
        let below = neighbour(own.checked_sub(1)).and_then(|other| body.move_below(body.statement(inst), other));
        let above = neighbour(own.checked_add(1)).and_then(|other| body.move_above(body.statement(inst), other));
        let title = format!("Move `%{own}` to where its number belongs");
        guesses.extend([below, above].into_iter().flatten().map(|edits| Candidate::new(Kind::Hoisting, &title, edits)));
    }
    guesses
}
