//! Conversions of vectors, and making their lanes wider or narrower.

use ir_syntax::ir::{BinaryOp, CastOp, IntPredicate, Type};

use super::shuffles::{self, Origin};
use super::{lane_count, lanes};
use crate::codegen::error::Result;
use crate::codegen::legalize::{Lowering, Term, casts};
use crate::codegen::low::{Conversion, Op, PackedOp, Shape, Value, Values};
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Packing;

/// A mask's registers, with lanes of this size.
pub(crate) fn mask_parts(cx: &mut Lowering<'_>, mask: Term, lane: Size) -> Values {
    lanes::held(cx, mask).map_or_else(Values::new, |(parts, packing)| with_lane_size(cx, parts, packing, lane, true))
}

/// Extends or truncates each lane.
fn with_lane_size(cx: &mut Lowering<'_>, mut parts: Values, mut packing: Packing, lane: Size, signed: bool) -> Values {
    while packing.shape.lane != lane {
        let (old, from) = (packing, packing.shape.lane);
        let at_once = Op::Packed(PackedOp::Widen { signed, from, part: 0 }, old.shape.with_lane(lane));
        let next = if from > lane {
            from.halved()
        } else if cx.target.has(at_once) {
            lane
        } else {
            from.doubled()
        };
        packing = cx.shapes.with_lanes(next, old.len, old.is_mask);
        let (code, shape, per_input) = (&mut cx.code, packing.shape, old.shape.lanes());
        let part = |index: usize| {
            let first = index * shape.lanes();
            let inputs = [first, first + shape.lanes() - 1].map(|lane| parts[(lane / per_input).min(parts.len() - 1)]);
            if let [Some(low), Some(high)] = inputs.map(|input| code.function.pooled(input).copied()) {
                return code.function.lanes(shape, |place| {
                    let pooled = if (first + place) / per_input == first / per_input { low } else { high };
                    let bits = pooled.lane(from, (first + place) % per_input) as i64;
                    (if signed { from.signed(bits) } else { bits }) as u128
                });
            }
            if next > from {
                let part = (first % per_input / shape.lanes()) as u8;
                return code.packed(PackedOp::Widen { signed, from, part }, shape, &inputs[..1]);
            }
            let inputs = if old.shape.size > shape.size {
                [false, true].map(|upper| code.half(inputs[0], upper))
            } else {
                inputs
            };
            code.packed(PackedOp::Narrow { is_mask: old.is_mask }, shape, &inputs)
        };
        parts = (0..packing.registers()).map(part).collect();
    }
    parts
}

/// `None` if it must go lane by lane.
pub(crate) fn cast(
    cx: &mut Lowering<'_>,
    op: CastOp,
    (from, to): (Packing, Packing),
    term: Term,
    ty: Type,
) -> Result<Option<Term>> {
    use CastOp::*;
    let elements = (cx.context.scalar_type(cx.ty(term)), cx.context.scalar_type(ty));
    let conversion = match (op, elements) {
        (Trunc, _) if to.is_mask => {
            return cx
                .binary_with(BinaryOp::And, term, 1)
                .and_then(|low| cx.icmp_with(IntPredicate::Ne, low, 0))
                .map(Some);
        }
        (ZExt, _) if from.is_mask => return cx.converted(SExt, term, ty).and_then(|ones| cx.negated(ones)).map(Some),
        (SExt, _) if from.is_mask => {
            let parts = mask_parts(cx, term, to.shape.lane);
            return Ok(Some(cx.term(ty, parts)));
        }
        (SExt | Trunc | ZExt | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast, _) if !from.is_mask && !to.is_mask => {
            let parts = cx.parts(term);
            let parts = with_lane_size(cx, parts, from, to.shape.lane, op == SExt);
            return Ok(Some(cx.term(ty, parts)));
        }
        (SiToFp | UiToFp, (Type::I1 | Type::I8 | Type::I16, Type::FLOAT | Type::DOUBLE)) => {
            return cx.resized(term, 32, op == SiToFp).and_then(|longs| cx.converted(SiToFp, longs, ty)).map(Some);
        }
        (FpToSi | FpToUi, (Type::FLOAT | Type::DOUBLE, Type::I8 | Type::I16)) => {
            let longs = cx.converted(FpToSi, term, cx.context.with_scalar(ty, Type::I32))?;
            return cx.converted(Trunc, longs, ty).map(Some);
        }
        (UiToFp, (Type::I32, Type::FLOAT | Type::DOUBLE)) => return by_halves(cx, term, ty).map(Some),
        (SiToFp, (Type::I32, Type::FLOAT)) => Conversion::IntToSingle,
        (FpToSi, (Type::FLOAT, Type::I32)) => Conversion::SingleToInt,
        (SiToFp, (Type::I32, Type::DOUBLE)) => Conversion::IntToDouble,
        (FpToSi, (Type::DOUBLE, Type::I32)) => Conversion::DoubleToInt,
        (FpExt, (Type::FLOAT, Type::DOUBLE)) => Conversion::SingleToDouble,
        (FpTrunc, (Type::DOUBLE, Type::FLOAT)) => Conversion::DoubleToSingle,
        _ => return Ok(None),
    };
    let (op, inputs) = (PackedOp::Convert(conversion), cx.parts(term));
    let code = &mut cx.code;
    let parts = if to.shape.lane >= from.shape.lane {
        let count = to.shape.lanes();
        let part = |index: usize| {
            let input = shuffles::window(code, &inputs, from.shape, index * count, count);
            code.packed(op, to.shape, &[input])
        };
        (0..to.registers()).map(part).collect()
    } else {
        let (count, convert) =
            (from.shape.lanes(), |&input: &Value| code.value(Op::Packed(op, from.shape), &[input], Room::Vector));
        let pieces: Values = inputs.iter().map(convert).collect();
        let origins: Vec<Origin> = (0..to.len).map(|index| Some((pieces[index / count], index % count))).collect();
        origins.chunks(to.shape.lanes()).map(|origins| shuffles::gather(code, to.shape, origins)).collect()
    };
    Ok(Some(cx.term(ty, parts)))
}

/// Each half of an unsigned number converts exactly, so only their sum is rounded.
fn by_halves(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    let (high, low) = (cx.binary_with(BinaryOp::LShr, term, 16)?, cx.binary_with(BinaryOp::And, term, 0xFFFF)?);
    let (high, low) = (cx.converted(CastOp::SiToFp, high, ty)?, cx.converted(CastOp::SiToFp, low, ty)?);
    let scale = cx.float(ty, crate::codegen::legalize::floats::format(cx, high)?.power_of_two(16, false))?;
    cx.binary(BinaryOp::FMul, high, scale).and_then(|high| cx.binary(BinaryOp::FAdd, high, low))
}

/// Whether a type's registers hold its bits as memory would.
fn is_contiguous(cx: &Lowering<'_>, ty: Type) -> bool {
    !cx.is_vector(ty) || cx.shapes.packing(ty).is_some_and(|packing| !packing.is_mask)
}

pub(crate) fn bitcast(cx: &mut Lowering<'_>, mut term: Term, ty: Type) -> Result<Term> {
    if cx.ty(term) == ty {
        return Ok(term);
    }
    if !is_contiguous(cx, cx.ty(term)) {
        term = gather_bits(cx, term)?;
    }
    if is_contiguous(cx, ty) {
        return casts::reinterpret(cx, term, ty);
    }
    let (bits, element, count) = (cx.bits_of(term)?, cx.context.scalar_type(ty), lane_count(cx, ty)? as u32);
    let width = cx.types.bits(element).unwrap_or(0) as u32;
    let lane = |index: u32| {
        let shifted = cx.binary_with(BinaryOp::LShr, bits, index * width)?;
        cx.resized(shifted, width, false).and_then(|lane| cx.bitcast(lane, element))
    };
    let lanes = (0..count).map(lane).collect::<Result<Vec<_>>>()?;
    lanes::pack(cx, ty, &lanes)
}

/// A vector's lanes, end to end in an integer.
fn gather_bits(cx: &mut Lowering<'_>, vector: Term) -> Result<Term> {
    let total = cx.integer_like(cx.ty(vector))?.int_bits().unwrap_or(0);
    let pieces = match lanes::held(cx, vector) {
        Some((_, packing)) => mask_bits(cx, vector, packing),
        None => lanes::all(cx, vector)?.into_iter().map(|lane| cx.bits_of(lane)).collect::<Result<_>>()?,
    };
    let mut whole = cx.resized(pieces[0], total, false)?;
    for (index, &piece) in (1..).zip(&pieces[1..]) {
        let (start, wide) = (index * cx.width(piece), cx.resized(piece, total, false)?);
        whole = cx.binary_with(BinaryOp::Shl, wide, start).and_then(|placed| cx.binary(BinaryOp::Or, whole, placed))?;
    }
    Ok(whole)
}

/// The bits of each register of a mask.
fn mask_bits(cx: &mut Lowering<'_>, mask: Term, packing: Packing) -> Vec<Term> {
    let has = |shape: Shape| cx.target.has(Op::Packed(PackedOp::SignBits, shape));
    let shape =
        if has(packing.shape) { packing.shape } else { cx.shapes.with_lanes(Size::Byte, packing.len, true).shape };
    let parts = mask_parts(cx, mask, shape.lane);
    let piece = |part| {
        let bits = cx.code.value(Op::Packed(PackedOp::SignBits, shape), &[part], Room::Int);
        cx.single(Type::int(shape.lanes() as u32), bits)
    };
    parts.into_iter().map(piece).collect()
}
