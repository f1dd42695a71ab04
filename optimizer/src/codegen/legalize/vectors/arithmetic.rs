//! The operations that can be done on whole registers. Each gives `None` for a case that cannot.

use ir_syntax::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
use ir_syntax::ir::{Op, Type};

use super::{directly, each_register, lanes, mask_parts};
use crate::codegen::error::Result;
use crate::codegen::legalize::terms::power_of_two;
use crate::codegen::legalize::{Lowering, Term, division, floats};
use crate::codegen::low::{self, FloatOp, PackedOp, Value};
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Packing;

/// The packings are those of the first operand and of the result.
pub(crate) fn operation(
    cx: &mut Lowering<'_>,
    op: Op,
    (from, to): (Packing, Packing),
    ty: Type,
    operands: &[Term],
) -> Result<Option<Term>> {
    let is_float = |cx: &Lowering<'_>, term| matches!(cx.context.scalar_type(cx.ty(term)), Type::FLOAT | Type::DOUBLE);
    let compare = match (op, operands) {
        (Op::Binary(op), _) if op.is_float() => return Ok(floats::directly(cx, FloatOp::Binary(op), operands)),
        (Op::Binary(op), &[left, right]) if from.is_mask => return Ok(on_masks(cx, op, left, right)),
        (Op::Binary(op @ (Shl | LShr | AShr)), &[term, count]) => return shift(cx, op, from, term, count),
        (Op::Binary(op @ (UDiv | SDiv | URem | SRem)), &[left, right]) => return divide(cx, op, left, right),
        (Op::Binary(op), _) if let Some(result) = directly(cx, PackedOp::Binary(op), operands) => {
            return Ok(Some(result));
        }
        (Op::Binary(Mul), &[left, right]) if from.shape.lane == Size::Byte => {
            return in_words(cx, Mul, left, right).map(Some);
        }
        (Op::FNeg, &[term]) => return floats::negate(cx, term).map(Some),
        (Op::Select, &[condition, yes, no]) => return Ok(blend(cx, to, condition, yes, no)),
        (Op::ICmp(predicate), _) if !from.is_mask => PackedOp::Compare(predicate),
        (Op::FCmp(predicate), &[left, _]) if is_float(cx, left) => PackedOp::FloatCompare(predicate),
        _ => return Ok(None),
    };
    let Some(lanes) = directly(cx, compare, operands) else { return Ok(None) };
    let parts = cx.parts(lanes);
    Ok(Some(cx.mask(ty, parts, from.shape.lane)))
}

/// Combines masks at the lane size of the first that is no constant.
fn with_masks(cx: &mut Lowering<'_>, op: PackedOp, masks: &[Term]) -> Option<Term> {
    let leading = masks.iter().find(|&&mask| cx.as_constant(mask).is_none()).unwrap_or(&masks[0]);
    let shape = lanes::held(cx, *leading)?.1.shape;
    let all: Vec<_> = masks.iter().map(|&mask| mask_parts(cx, mask, shape.lane)).collect();
    let at = |place: usize| all.iter().map(|parts| parts[place]).collect::<Vec<_>>();
    let parts = (0..all[0].len()).map(|place| cx.code.packed(op, shape, &at(place))).collect();
    Some(cx.mask(cx.ty(masks[0]), parts, shape.lane))
}

fn on_masks(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
    let op = match op {
        Add | Sub | Xor => Xor,
        Mul | And => And,
        Or => Or,
        _ => return None,
    };
    with_masks(cx, PackedOp::Binary(op), &[left, right])
}

fn blend(cx: &mut Lowering<'_>, packing: Packing, condition: Term, yes: Term, no: Term) -> Option<Term> {
    match (packing.is_mask, cx.uniform_number(yes), cx.uniform_number(no)) {
        (true, _, Some(0)) => return on_masks(cx, And, condition, yes),
        (true, Some(1), _) => return on_masks(cx, Or, condition, no),
        (true, ..) => return with_masks(cx, PackedOp::Blend, &[condition, yes, no]),
        _ => {}
    }
    let (masks, ty) = (mask_parts(cx, condition, packing.shape.lane), cx.ty(yes));
    let (yes, no) = (cx.parts(yes), cx.parts(no));
    let part = |place: usize| {
        let args @ [mask, yes, no] = [masks[place], yes[place], no[place]];
        floats::as_extreme(cx, mask, yes, no).unwrap_or_else(|| cx.code.packed(PackedOp::Blend, packing.shape, &args))
    };
    let parts = (0..masks.len()).map(part).collect();
    Some(cx.term(ty, parts))
}

/// For a processor that cannot multiply or shift bytes.
fn in_words(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
    let (left, right) = (cx.resized(left, 16, op == AShr)?, cx.resized(right, 16, false)?);
    cx.binary(op, left, right).and_then(|words| cx.resized(words, 8, false))
}

/// The one integer that is in every lane.
fn common_count(cx: &mut Lowering<'_>, packing: Packing, count: Term) -> Option<Value> {
    let (parts, lane) = (cx.parts(count), packing.shape.lane);
    let scalar = |index: usize| {
        let (part, index) = (parts[index / packing.shape.lanes()], index % packing.shape.lanes());
        match cx.code.function.pooled(part) {
            Some(pooled) => Some(Err(pooled.lane(lane, index))),
            None => lanes::known_scalar(&cx.code.function, part, lane, index).map(Ok),
        }
    };
    match scalar(0).filter(|&first| (1..packing.len).all(|index| scalar(index) == Some(first)))? {
        Err(number) => Some(cx.code.constant(number.min(u64::from(lane.bits()) - 1) as i64)),
        Ok(value) if cx.code.function.room(value) == Room::Int => {
            Some(cx.code.extend(value, lane.bits().min(32), false, Size::Quad))
        }
        Ok(_) => None,
    }
}

fn shift(cx: &mut Lowering<'_>, op: BinaryOp, packing: Packing, term: Term, counts: Term) -> Result<Option<Term>> {
    let (shape, ty, bits) = (packing.shape, cx.ty(term), packing.shape.lane.bits());
    let count = common_count(cx, packing, counts);
    let by_one_count = |cx: &mut Lowering<'_>, lane, count| {
        each_register(cx, ty, &[term], |code, args| {
            code.packed(PackedOp::ShiftAll(op), shape.with_lane(lane), &[args[0], count])
        })
    };
    Ok(Some(match (count, count.and_then(|count| cx.code.function.number(count))) {
        (Some(count), _) if cx.target.has(low::Op::Packed(PackedOp::ShiftAll(op), shape)) => {
            by_one_count(cx, shape.lane, count)
        }
        // Flipping the bit that was the sign, and taking it off again, extends it.
        (_, Some(number)) if op == AShr => {
            let sign = power_of_two(bits - 1 - number as u32);
            let flipped = cx.binary(LShr, term, counts).and_then(|low| cx.binary_with(Xor, low, sign.clone()))?;
            cx.binary_with(Sub, flipped, sign)?
        }
        (Some(count), Some(number)) if shape.lane == Size::Byte => {
            let words = by_one_count(cx, Size::Word, count);
            cx.binary_with(And, words, if op == Shl { 0xFFu8 << number } else { 0xFF >> number })?
        }
        (Some(_), _) if shape.lane == Size::Byte => return Ok(None),
        _ if let Some(result) = directly(cx, PackedOp::Binary(op), &[term, counts]) => result,
        _ if bits < 32 && cx.target.has(low::Op::Packed(PackedOp::Binary(op), shape.with_lane(Size::Long))) => {
            let (term, counts) = (cx.resized(term, 32, op == AShr)?, cx.resized(counts, 32, false)?);
            cx.binary(op, term, counts).and_then(|longs| cx.resized(longs, bits, false))?
        }
        _ if op == Shl && cx.as_constant(counts).is_some() => {
            let ones = cx.int(ty, 1)?;
            let factors =
                super::lane_by_lane(cx, ty, &[ones, counts], |cx, _, lanes| cx.binary(Shl, lanes[0], lanes[1]))?;
            cx.binary(Mul, term, factors)?
        }
        _ => return Ok(None),
    }))
}

/// By one constant in all lanes, as for scalars.
fn divide(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Option<Term>> {
    let (signed, bits, ty) = (matches!(op, SDiv | SRem), cx.width(left), cx.ty(left));
    let Some(divisor) = cx.uniform_number(right).filter(|divisor| (2..1 << (bits - 1)).contains(divisor)) else {
        return Ok(None);
    };
    let log = division::ceiling_log2(divisor as u64);
    let high = |cx: &mut Lowering<'_>, factor: u128| {
        cx.int(ty, factor).map(|factor| directly(cx, PackedOp::MultiplyHigh { signed }, &[left, factor]))
    };
    let quotient = match (signed, divisor.is_power_of_two()) {
        (false, true) if op == URem => return cx.binary_with(And, left, divisor - 1).map(Some),
        (false, true) => cx.binary_with(LShr, left, log)?,
        (true, true) => {
            let bias = cx.binary_with(AShr, left, bits - 1).and_then(|sign| cx.binary_with(LShr, sign, bits - log))?;
            cx.binary(Add, left, bias).and_then(|biased| cx.binary_with(AShr, biased, log))?
        }
        (false, false) => {
            let (factor, shift) = division::reciprocal(divisor as u64, bits, bits);
            let Some(high) = high(cx, factor)? else { return Ok(None) };
            if factor >> bits == 0 {
                cx.binary_with(LShr, high, shift - bits)?
            } else {
                let half = cx.binary(Sub, left, high).and_then(|rest| cx.binary_with(LShr, rest, 1))?;
                cx.binary(Add, half, high).and_then(|sum| cx.binary_with(LShr, sum, shift - bits - 1))?
            }
        }
        (true, false) => {
            let Some(high) = high(cx, (1 << (bits - 1 + log)) / divisor + 1)? else { return Ok(None) };
            let floor = cx.binary(Add, high, left).and_then(|sum| cx.binary_with(AShr, sum, log - 1))?;
            cx.binary_with(AShr, left, bits - 1).and_then(|sign| cx.binary(Sub, floor, sign))?
        }
    };
    if matches!(op, UDiv | SDiv) {
        return Ok(Some(quotient));
    }
    cx.binary(Mul, quotient, right).and_then(|product| cx.binary(Sub, left, product)).map(Some)
}
