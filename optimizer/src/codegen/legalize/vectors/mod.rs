//! Vectors. An operation that the processor has is done a register at a time. Any other is done lane by lane: the
//! lanes are taken out, each goes through the scalar operation, and the results are packed again.

mod arithmetic;
mod casts;
pub(crate) mod idioms;
pub(crate) mod intrinsics;
pub(crate) mod lanes;
mod masked;
pub(crate) mod shuffles;

use ir_syntax::ir::{CastOp, Op, Type, TypeKind};
use smallvec::SmallVec;

pub(crate) use self::casts::mask_parts;
use super::{Lowering, Term};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{self, Builder, PackedOp, Value, Values};

pub(crate) fn lane_count(cx: &Lowering<'_>, ty: Type) -> Result<usize> {
    cx.shapes.leaves(ty)?;
    Ok(cx.types.element_count(ty).unwrap_or(0) as usize)
}

/// A value from another function's registers. In LLVM's code, only the lowest bit of a mask's lane counts.
pub(crate) fn received(cx: &mut Lowering<'_>, ty: Type, parts: Values) -> Result<Term> {
    let Some(packing) = cx.shapes.packing(ty).filter(|packing| packing.is_mask) else { return Ok(cx.term(ty, parts)) };
    let (element, len) = (Type::int(packing.shape.lane.bits()), packing.len as u32);
    let lanes = cx.term(cx.context.ty(TypeKind::Vector { element, len, scalable: false }), parts);
    operation(cx, Op::Cast(CastOp::Trunc), ty, &[lanes])
}

/// Combines the registers of terms of one shape, place by place.
pub(crate) fn each_register(
    cx: &mut Lowering<'_>,
    ty: Type,
    operands: &[Term],
    mut combine: impl FnMut(&mut Builder, &[Value]) -> Value,
) -> Term {
    let all: SmallVec<[Values; 3]> = operands.iter().map(|&term| cx.parts(term)).collect();
    let at = |place: usize| all.iter().map(|parts| parts[place]).collect::<Values>();
    let parts = (0..all[0].len()).map(|place| combine(&mut cx.code, &at(place))).collect();
    cx.term(ty, parts)
}

/// Does an operation on each register of its operands, if the processor has it for their lanes.
fn directly(cx: &mut Lowering<'_>, op: PackedOp, operands: &[Term]) -> Option<Term> {
    let ty = cx.ty(operands[0]);
    let shape = cx.shapes.packing(ty).filter(|packing| !packing.is_mask)?.shape;
    cx.target
        .has(low::Op::Packed(op, shape))
        .then(|| each_register(cx, ty, operands, |code, args| code.packed(op, shape, args)))
}

pub(crate) fn operation(cx: &mut Lowering<'_>, op: Op, ty: Type, operands: &[Term]) -> Result<Term> {
    let packed = match (op, operands) {
        (Op::ExtractElement, &[vector, index]) => return lanes::extract(cx, vector, index),
        (Op::InsertElement, &[vector, element, index]) => return lanes::insert(cx, vector, element, index),
        (Op::ShuffleVector, &[left, right, mask]) => return shuffles::by_mask(cx, [left, right], mask),
        (Op::Cast(CastOp::Bitcast), &[term]) => return casts::bitcast(cx, term, ty),
        (_, &[first, ..]) if let (Some(from), Some(to)) = (cx.shapes.packing(cx.ty(first)), cx.shapes.packing(ty)) => {
            match op {
                Op::Cast(op) => casts::cast(cx, op, (from, to), first, ty)?,
                _ => arithmetic::operation(cx, op, (from, to), ty, operands)?,
            }
        }
        _ => None,
    };
    packed.map_or_else(|| lane_by_lane(cx, ty, operands, |cx, ty, lanes| cx.apply(op, ty, lanes)), Ok)
}

/// Each lane gets a scalar operand whole. `ty` is a vector, or a struct of them.
pub(crate) fn lane_by_lane(
    cx: &mut Lowering<'_>,
    ty: Type,
    operands: &[Term],
    mut each: impl FnMut(&mut Lowering<'_>, Type, &[Term]) -> Result<Term>,
) -> Result<Term> {
    let fields = cx.types.fields(ty);
    let vectors = fields.unwrap_or(std::slice::from_ref(&ty));
    if vectors.is_empty() || !vectors.iter().all(|&vector| cx.is_vector(vector)) {
        return unsupported("this operation on a vector");
    }
    let elements: Vec<Type> = vectors.iter().map(|&vector| cx.context.scalar_type(vector)).collect();
    let element = if fields.is_some() { cx.context.struct_type(&elements) } else { elements[0] };
    let mut results = Vec::new();
    for index in 0..lane_count(cx, vectors[0])? {
        let lane =
            |&operand: &Term| if cx.is_vector(cx.ty(operand)) { lanes::lane(cx, operand, index) } else { Ok(operand) };
        let lanes = operands.iter().map(lane).collect::<Result<Vec<_>>>()?;
        results.push(each(cx, element, &lanes)?);
    }
    if fields.is_none() {
        return lanes::pack(cx, ty, &results);
    }
    let mut packed = Vec::new();
    for (field, &vector) in (0..).zip(vectors) {
        let lanes = results.iter().map(|&result| cx.field(result, field)).collect::<Result<Vec<_>>>()?;
        packed.push(lanes::pack(cx, vector, &lanes)?);
    }
    Ok(cx.joined(ty, &packed))
}
