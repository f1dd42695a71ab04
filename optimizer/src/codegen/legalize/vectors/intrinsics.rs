//! Intrinsics on vectors.

use ir_syntax::ir::{BinaryOp, Flags, IntPredicate, Type, TypeKind};
use ir_syntax::meaning::{Extreme, Intrinsic, Order, Reduction};

use super::shuffles::shuffle;
use super::{directly, lane_by_lane, lane_count, lanes, masked};
use crate::codegen::error::Result;
use crate::codegen::legalize::{Lowering, Term, bits, float_intrinsics, floats, intrinsics};
use crate::codegen::low::{Count, PackedOp};

/// Whether a vector of it is as many scalar ones.
fn works_lane_by_lane(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Abs | Extreme(_) | Compare(_) | ByteSwap | BitReverse | CountOnes | LeadingZeros | TrailingZeros
    ) || matches!(intrinsic, FunnelLeft | FunnelRight | WithOverflow(..) | Saturating(..) | PointerMask | Math(_))
        || matches!(
            intrinsic,
            FloatAbs | CopySign | Canonicalize | MultiplyAdd | IntegerPower | IsInClass | SaturatingToInt(_)
        )
}

fn slice(cx: &mut Lowering<'_>, vector: Term, indices: impl Iterator<Item = usize>) -> Result<Term> {
    shuffle(cx, [vector; 2], &indices.map(Some).collect::<Vec<_>>())
}

pub(crate) fn intrinsic(
    cx: &mut Lowering<'_>,
    intrinsic: Intrinsic,
    ty: Type,
    arguments: &[Term],
) -> Result<Option<Term>> {
    Ok(Some(match (intrinsic, arguments) {
        (Intrinsic::Reduce(reduction), &[ref start @ .., vector]) => {
            reduce(cx, reduction, start.first().copied(), vector)?
        }
        (Intrinsic::MaskedLoad | Intrinsic::MaskedStore | Intrinsic::Gather | Intrinsic::Scatter, _) => {
            return masked::access(cx, intrinsic, ty, arguments);
        }
        (Intrinsic::Reverse, &[vector]) => slice(cx, vector, (0..lane_count(cx, ty)?).rev())?,
        (Intrinsic::Extract, &[vector, start]) if let Some(start @ 0..) = cx.number(start) => {
            slice(cx, vector, (start as usize..).take(lane_count(cx, ty)?))?
        }
        (Intrinsic::Insert, &[vector, part, start]) if let Some(start) = cx.number(start) => {
            let (mut lanes, new) = (lanes::all(cx, vector)?, lanes::all(cx, part)?);
            lanes.iter_mut().skip(start as usize).zip(new).for_each(|(lane, new)| *lane = new);
            lanes::pack(cx, ty, &lanes)?
        }
        (Intrinsic::StepVector, []) => {
            let lanes = (0..lane_count(cx, ty)?)
                .map(|index| cx.int(cx.context.scalar_type(ty), index))
                .collect::<Result<Vec<_>>>()?;
            lanes::pack(cx, ty, &lanes)?
        }
        (Intrinsic::TrailingZeroLanes, &[vector, _]) => {
            let set = cx.icmp_with(IntPredicate::Ne, vector, 0).and_then(|is_set| cx.bits_of(is_set))?;
            bits::count(cx, Count::TrailingZeros, set, true)
                .and_then(|count| cx.resized(count, ty.int_bits().unwrap_or(64), false))?
        }
        (Intrinsic::LastActive, &[vector, mask, otherwise]) => {
            let mut lanes = lanes::all(cx, vector)?.into_iter().zip(lanes::all(cx, mask)?);
            lanes.try_fold(otherwise, |earlier, (lane, is_active)| cx.choice(is_active, lane, earlier))?
        }
        _ if !works_lane_by_lane(intrinsic) => return Ok(None),
        _ if let Some(result) = on_registers(cx, intrinsic, ty, arguments)? => result,
        _ => lane_by_lane(cx, ty, arguments, |cx, ty, lanes| cx.apply_intrinsic(intrinsic, ty, lanes))?,
    }))
}

fn on_registers(cx: &mut Lowering<'_>, intrinsic: Intrinsic, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    use self::Extreme::{Max, Min};
    use Intrinsic::*;
    let first = arguments[0];
    if cx.shapes.packing(cx.ty(first)).is_none_or(|packing| packing.is_mask) {
        return Ok(None);
    }
    let direct = match intrinsic {
        Extreme(extreme @ (Min(Order::Integer(sign)) | Max(Order::Integer(sign)))) => {
            directly(cx, PackedOp::Extreme { max: matches!(extreme, Max(_)), signed: sign.is_signed() }, arguments)
        }
        Abs => directly(cx, PackedOp::Abs, &[first]),
        Saturating(sign, op) => directly(cx, PackedOp::Saturating { op, signed: sign.is_signed() }, arguments),
        Math(function) => {
            return Ok(float_intrinsics::as_operation(function).and_then(|op| floats::directly(cx, op, arguments)));
        }
        CountOnes => {
            Some(directly(cx, PackedOp::CountOnes, arguments).map_or_else(|| bits::ones_by_fields(cx, first), Ok)?)
        }
        ByteSwap => Some(swap_bytes(cx, first)?),
        BitReverse => Some(swap_bytes(cx, first).and_then(|swapped| bits::mirror_bytes(cx, swapped))?),
        _ => None,
    };
    // The expansions of these work on whole vectors.
    let expands = matches!(
        intrinsic,
        Extreme(_) | Abs | FunnelLeft | FunnelRight | Compare(_) | FloatAbs | CopySign | MultiplyAdd
    ) || matches!(
        intrinsic,
        Saturating(_, BinaryOp::Add | BinaryOp::Sub) | WithOverflow(_, BinaryOp::Add | BinaryOp::Sub)
    );
    if direct.is_none() && expands { intrinsics::arithmetic(cx, intrinsic, ty, arguments) } else { Ok(direct) }
}

fn swap_bytes(cx: &mut Lowering<'_>, vector: Term) -> Result<Term> {
    let (ty, per_lane) = (cx.ty(vector), cx.width(vector) as usize / 8);
    let len = lane_count(cx, ty)? * per_lane;
    let bytes =
        cx.bitcast(vector, cx.context.ty(TypeKind::Vector { len: len as u32, element: Type::I8, scalable: false }))?;
    slice(cx, bytes, (0..len).map(|index| index ^ (per_lane - 1))).and_then(|swapped| cx.bitcast(swapped, ty))
}

fn across(reduction: Reduction) -> Option<PackedOp> {
    match reduction {
        Reduction::Binary(BinaryOp::Add) => Some(PackedOp::Total),
        Reduction::Extreme(extreme @ (Extreme::Min(Order::Integer(sign)) | Extreme::Max(Order::Integer(sign)))) => {
            Some(PackedOp::Utmost { max: matches!(extreme, Extreme::Max(_)), signed: sign.is_signed() })
        }
        _ => None,
    }
}

/// `llvm.vector.reduce`, folded half onto half. Floats go in order, unless the call allows another.
fn reduce(cx: &mut Lowering<'_>, reduction: Reduction, start: Option<Term>, mut vector: Term) -> Result<Term> {
    if let (Reduction::Binary(op @ (BinaryOp::And | BinaryOp::Or)), 1) = (reduction, cx.width(vector)) {
        let (predicate, bound) = if op == BinaryOp::And { (IntPredicate::Eq, -1) } else { (IntPredicate::Ne, 0) };
        return cx.bits_of(vector).and_then(|bits| cx.icmp_with(predicate, bits, bound));
    }
    let combine = |cx: &mut Lowering<'_>, left: Term, right: Term| match reduction {
        Reduction::Binary(op) => cx.binary(op, left, right),
        Reduction::Extreme(extreme) => cx.apply_intrinsic(Intrinsic::Extreme(extreme), cx.ty(left), &[left, right]),
    };
    let may_reorder =
        start.is_none() || cx.code.source.is_some_and(|call| cx.function.flags(call).contains(Flags::REASSOC));
    let mut len = lane_count(cx, cx.ty(vector))?;
    while may_reorder && len > 2 && len % 2 == 0 {
        let fills_register = cx.shapes.packing(cx.ty(vector)).is_some_and(|packing| packing.shape.lanes() == len);
        if let Some(total) = across(reduction).filter(|_| fills_register).and_then(|op| directly(cx, op, &[vector])) {
            return lanes::lane(cx, total, 0);
        }
        len /= 2;
        let (low, high) = (slice(cx, vector, 0..len)?, slice(cx, vector, len..2 * len)?);
        vector = combine(cx, low, high)?;
    }
    let lanes: Vec<Term> = start.into_iter().chain(lanes::all(cx, vector)?).collect();
    lanes[1..].iter().try_fold(lanes[0], |total, &lane| combine(cx, total, lane))
}
