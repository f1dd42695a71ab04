//! Fixes that convert a value to the type that its use needs.

use std::cmp::Ordering::{Equal, Greater, Less};

use ir_syntax::ir::CastOp::{self, *};
use ir_syntax::ir::{Inst, Op, Type, Value};
use ir_syntax::{Span, TextEdit};

use super::candidate::{Candidate, Kind};
use super::site::Body;

/// The casts that keep a value's meaning. Where there are two, it depends on whether that is signed.
fn casts(body: &Body<'_>, from: Type, to: Type) -> &'static [CastOp] {
    let (context, types) = (body.module.context(), body.module.types());
    if context.vector_shape(from) != context.vector_shape(to) {
        return &[];
    }
    let (from, to) = (context.scalar_type(from), context.scalar_type(to));
    match types.bits(from).cmp(&types.bits(to)) {
        Less if from == Type::I1 && to.is_int() => &[ZExt, SExt],
        Less if from.is_int() && to.is_int() => &[SExt, ZExt],
        Greater if from.is_int() && to.is_int() => &[Trunc],
        Less if from.is_float() && to.is_float() => &[FpExt],
        Greater if from.is_float() && to.is_float() => &[FpTrunc],
        Equal if from == to => &[],
        _ if from.is_int() && to.is_float() => &[SiToFp, UiToFp],
        _ if from.is_float() && to.is_int() => &[FpToSi, FpToUi],
        _ if from.is_int() && to.is_ptr() => &[IntToPtr],
        _ if from.is_ptr() && to.is_int() => &[PtrToInt],
        _ if from.is_ptr() && to.is_ptr() => &[AddrSpaceCast],
        _ => &[],
    }
}

/// Each opcode that converts the value, with its whole expression. A condition is a comparison with zero, as in C.
fn conversions(body: &Body<'_>, value: Value, to: Type) -> Vec<(&'static str, String)> {
    let from = body.function.ty(value);
    let operand = format!("{} {}", body.spell(from), body.name(value));
    match to {
        Type::I1 if from.is_int() => vec![("icmp", format!("icmp ne {operand}, 0"))],
        Type::I1 if from.is_ptr() => vec![("icmp", format!("icmp ne {operand}, null"))],
        Type::I1 if from.is_float() => vec![("fcmp", format!("fcmp une {operand}, 0.0"))],
        _ => casts(body, from, to)
            .iter()
            .map(|op| (op.as_str(), format!("{op} {operand} to {}", body.spell(to))))
            .collect(),
    }
}

/// The type that an instruction needs of an operand, whatever is written before it.
fn needed(body: &Body<'_>, inst: Inst, index: usize) -> Option<Type> {
    let (function, context) = (body.function, body.module.context());
    match (function.op(inst), index) {
        (Op::Ret, _) => Some(function.result_type()),
        (Op::Br | Op::Select, 0) => Some(Type::I1),
        (Op::Select, _) => Some(function.ty(function.operand(inst, 3 - index))),
        (Op::Load(_), 0) | (Op::Store(_), 1) | (Op::GetElementPtr(_), 0) => Some(Type::PTR),
        _ => {
            let callee = body.module.global(function.callee(inst)?).filter(|callee| callee.signature().is_some())?;
            context.function_parts(callee.value_type).1.get(index.checked_sub(1)?).copied()
        }
    }
}

/// The marked operand, or for a call that is marked as a whole, its first argument of a wrong type.
fn wrong_operand(body: &Body<'_>) -> Option<(Inst, usize)> {
    let (function, inst) = (body.function, body.inst?);
    let is_wrong =
        |&index: &usize| needed(body, inst, index).is_some_and(|ty| ty != function.ty(function.operand(inst, index)));
    let marked = body.operand().filter(|&(_, index)| index > 0 || function.call_info(inst).is_none());
    marked.or_else(|| Some((inst, (0..function.operands(inst).len()).find(is_wrong)?)))
}

pub(super) fn convert(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let Some((inst, index)) = wrong_operand(body) else { return Vec::new() };
    let (span, written) = (body.operand_span(inst, index), function.ty(function.operand(inst, index)));
    let Some(value) = body.local_at(span).filter(|value| value.block().is_none()) else { return Vec::new() };
    let (mut uses, mut retyped, mut wanted) = (vec![(inst, span)], None, written);
    if function.ty(value) == written {
        let before = body
            .types_in(Span::new(body.statement(inst).start, span.start))
            .into_iter()
            .rfind(|&(ty, _)| ty == written);
        let Some((ty, (_, place))) = needed(body, inst, index).zip(before) else { return Vec::new() };
        (retyped, wanted) = (Some(TextEdit::replace(place, body.spell(ty))), ty);
    } else {
        // They are all one error.
        let operands =
            function.all_insts().flat_map(|user| (0..function.operands(user).len()).map(move |index| (user, index)));
        let alike = operands.filter(|&(user, other)| function.operand(user, other) == function.operand(inst, index));
        uses = alike.map(|(user, index)| (user, body.operand_span(user, index))).collect();
        uses.retain(|&(_, other)| body.snapshot.text(other) == body.snapshot.text(span));
    }
    let next = match (&uses[..], value.inst()) {
        (&[(only, _)], _) if function.op(only) != Op::Phi => Some(only),
        (_, Some(definition)) if function.op(definition) != Op::Phi => function.next_inst(definition),
        (_, definition) => function.first_non_phi(definition.map_or(function.entry(), |phi| function.block_of(phi))),
    };
    let guess = |(opcode, expression): (&str, String)| {
        let name = body.fresh_name(value, opcode);
        let cast = body.insert_above(body.statement(next?), &format!("{name} = {expression}"));
        let edits =
            uses.iter().map(|&(_, span)| TextEdit::replace(span, &name[..])).chain(retyped.clone()).chain([cast]);
        Some(Candidate::new(
            Kind::Cast,
            format!("Convert `{}` to {} with `{opcode}`", body.name(value), body.show(wanted)),
            edits,
        ))
    };
    conversions(body, value, wanted).into_iter().filter_map(guess).collect()
}

/// The opcode that fits a cast's two types.
pub(super) fn other_cast(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let Some(inst) = body.inst.filter(|&inst| matches!(function.op(inst), Op::Cast(_))) else { return Vec::new() };
    let words = body.words(body.statement(inst));
    let opcode = words.iter().find(|word| word.token.is_opcode());
    let fitting = casts(body, function.ty(function.operand(inst, 0)), function.ty(inst)).iter();
    let guess = |op: &CastOp| {
        Some(Candidate::new(Kind::Cast, format!("Change to `{op}`"), [TextEdit::replace(opcode?.span, op.as_str())]))
    };
    fitting.filter_map(guess).collect()
}
