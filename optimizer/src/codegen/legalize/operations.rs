//! The operations that may also be constant expressions, or steps of an expansion.

use ir_syntax::ir::{BinaryOp, IntPredicate, Op, Type};

use super::{Lowering, Term, addresses, casts, division, floats, vectors, wide};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low;
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Scalar;

pub(crate) fn operation(cx: &mut Lowering<'_>, op: Op, ty: Type, operands: &[Term]) -> Result<Term> {
    let involves_vector = cx.is_vector(ty) || operands.first().is_some_and(|&first| cx.is_vector(cx.ty(first)));
    match (op, operands) {
        (Op::ExtractValue(path) | Op::InsertValue(path), &[aggregate, ref inserted @ ..]) => {
            access_aggregate(cx, aggregate, &cx.context[path], inserted.first().copied())
        }
        (Op::Select, &[condition, yes, no]) if cx.ty(condition) == Type::I1 => select(cx, condition, yes, no),
        (Op::Freeze, &[term]) => freeze(cx, term),
        _ if involves_vector => vectors::operation(cx, op, ty, operands),
        (Op::Binary(op), &[left, right]) => match cx.scalar(left)? {
            Scalar::Int(bits) => integer_binary(cx, op, bits, left, right),
            Scalar::Wide(_) => wide::binary(cx, op, left, right),
            _ => floats::binary(cx, op, left, right),
        },
        (Op::FNeg, &[term]) => floats::negate(cx, term),
        (Op::Cast(op), &[term]) => casts::cast(cx, op, term, ty),
        (Op::ICmp(predicate), &[left, right]) => compare(cx, predicate, left, right),
        (Op::FCmp(predicate), &[left, right]) => floats::compare(cx, predicate, false, left, right),
        (Op::GetElementPtr(source), _) => addresses::element_address(cx, source, ty, operands),
        _ => unsupported(format!("`{}`", op.name())),
    }
}

/// Most of these ignore the bits above an operand's width; a division or a right shift extends its operands first.
fn integer_binary(cx: &mut Lowering<'_>, op: BinaryOp, bits: u32, left: Term, right: Term) -> Result<Term> {
    use BinaryOp::*;
    let size = Size::working(bits);
    let first = match op {
        UDiv | SDiv | URem | SRem => return division::divide(cx, op, bits, left, right),
        LShr | AShr => cx.extended(left, op == AShr, size)?,
        _ => cx.value(left)?,
    };
    let second = match (op, cx.number(right)) {
        // The processor reads five or six bits of a count, which may be more than a narrow one has.
        (Shl | LShr | AShr, _) if bits < 8 => cx.extended(right, false, size)?,
        (Add | Sub | Mul, Some(number)) => cx.code.constant(size.unsigned(number)),
        _ => cx.value(right)?,
    };
    let result = cx.code.int(op, size, first, second);
    Ok(cx.single(cx.ty(left), result))
}

fn compare(cx: &mut Lowering<'_>, predicate: IntPredicate, left: Term, right: Term) -> Result<Term> {
    let Scalar::Int(bits) = cx.scalar(left)? else { return wide::compare(cx, predicate, left, right) };
    let (own, signed) = (Size::holding(bits), predicate.is_signed());
    let (size, left, right) = if own.bits() == bits && cx.target.has(low::Op::Compare(predicate, own)) {
        (own, cx.value(left)?, cx.value(right)?)
    } else {
        let size = Size::working(bits);
        (size, cx.extended(left, signed, size)?, cx.extended(right, signed, size)?)
    };
    let holds = cx.code.compare(predicate, size, left, right);
    Ok(cx.single(Type::I1, holds))
}

fn select(cx: &mut Lowering<'_>, condition: Term, yes: Term, no: Term) -> Result<Term> {
    match (cx.ty(yes), cx.number(yes), cx.number(no)) {
        (Type::I1, _, Some(0)) => return cx.binary(BinaryOp::And, condition, yes),
        (Type::I1, Some(-1), _) => return cx.binary(BinaryOp::Or, condition, no),
        _ => {}
    }
    let (condition, pairs) = (cx.value(condition)?, cx.parts(yes).into_iter().zip(cx.parts(no)));
    let choose =
        |(yes, no)| floats::as_extreme(cx, condition, yes, no).unwrap_or_else(|| cx.code.select(condition, yes, no));
    let parts = pairs.map(choose).collect();
    Ok(cx.term(cx.ty(yes), parts))
}

/// An undefined lane may be another at each use of its register. A copy's is not.
fn freeze(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    if cx.raw_parts(term).1.is_some() {
        // The lanes that a mask was made from may be undefined, but it has been computed once.
        return Ok(term);
    }
    let parts = cx.parts(term).into_iter().zip(cx.shapes.rooms(cx.ty(term))?);
    let settle = |(part, room)| if room >= Room::Vector { cx.code.value(low::Op::Copy, &[part], room) } else { part };
    let parts = parts.map(settle).collect();
    Ok(cx.term(cx.ty(term), parts))
}

/// `extractvalue`, or `insertvalue` of `inserted`.
pub(crate) fn access_aggregate(
    cx: &mut Lowering<'_>,
    aggregate: Term,
    path: &[u32],
    inserted: Option<Term>,
) -> Result<Term> {
    let (mut all, shapes) = (cx.parts(aggregate), cx.shapes);
    let count = |ty| shapes.rooms(ty).map(|rooms| rooms.len());
    let (mut ty, mut start) = (cx.ty(aggregate), 0);
    for &index in path {
        let element = cx.types.element_type(ty, index.into()).unwrap_or(Type::UNKNOWN);
        start += match cx.types.fields(ty) {
            Some(fields) => fields[..index as usize].iter().map(|&field| count(field)).sum::<Result<_>>()?,
            None => index as usize * count(element)?,
        };
        ty = element;
    }
    let range = start..start + count(ty)?;
    let Some(inserted) = inserted else { return Ok(cx.term(ty, all[range].into())) };
    all[range].copy_from_slice(&cx.parts(inserted));
    Ok(cx.term(cx.ty(aggregate), all))
}
