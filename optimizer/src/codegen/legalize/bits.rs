//! The integer intrinsics: counting and moving bits, and arithmetic that reports or avoids overflow.

use ir_syntax::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use ir_syntax::ir::{CastOp, IntPredicate, Type};
use num_bigint::BigInt;

use super::terms::power_of_two;
use super::{Lowering, Term, wide};
use crate::codegen::error::Result;
use crate::codegen::low::{Count, Op, Value};
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Scalar;

/// A byte, repeated over the width of a term or of its lanes.
fn pattern(cx: &Lowering<'_>, like: Term, byte: u8) -> BigInt {
    BigInt::from_bytes_le(num_bigint::Sign::Plus, &vec![byte; cx.width(like) as usize / 8])
}

/// The fields of so many bits at the even places, and those at the odd places moved down.
fn fields(cx: &mut Lowering<'_>, term: Term, width: u32) -> Result<[Term; 2]> {
    let mask = pattern(cx, term, [0x55, 0x33, 0x0F][width.ilog2() as usize]);
    let upper = cx.binary_with(LShr, term, width)?;
    Ok([cx.binary_with(And, term, mask.clone())?, cx.binary_with(And, upper, mask)?])
}

/// Reverses the bits within each byte.
pub(crate) fn mirror_bytes(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    [4, 2, 1].into_iter().try_fold(term, |term, width| {
        let [lower, upper] = fields(cx, term, width)?;
        cx.binary_with(Shl, lower, width).and_then(|raised| cx.binary(Or, raised, upper))
    })
}

/// Reverses the order of the bytes, or of all the bits.
pub(crate) fn reverse(cx: &mut Lowering<'_>, term: Term, each_bit: bool) -> Result<Term> {
    let (bits, limbs) = (cx.width(term), cx.parts(term));
    if bits == 16 && !each_bit && cx.target.has(Op::Funnel { left: true, size: Size::Word }) {
        return cx.int(cx.ty(term), 8).and_then(|count| funnel_shift(cx, true, term, term, count));
    }
    let size = Size::working(bits);
    let is_direct = each_bit && cx.target.has(Op::BitReverse(size));
    let op = if is_direct { Op::BitReverse(size) } else { Op::ByteSwap(size) };
    let swapped = limbs.iter().rev().map(|&limb| cx.code.value(op, &[limb], Room::Int)).collect();
    let whole = size.bits() * limbs.len() as u32;
    let mut reversed = cx.term(Type::int(whole), swapped);
    if each_bit && !is_direct {
        reversed = mirror_bytes(cx, reversed)?;
    }
    cx.binary_with(LShr, reversed, whole - bits).and_then(|low| cx.resized(low, bits, false))
}

/// Adds neighbouring fields of 1, 2 and 4 bits, then all the bytes.
pub(crate) fn ones_by_fields(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    let mut sums = [1, 2, 4].into_iter().try_fold(term, |sums, width| {
        fields(cx, sums, width).and_then(|[lower, upper]| cx.binary(Add, lower, upper))
    })?;
    let bits = cx.width(term);
    if !cx.is_vector(cx.ty(term)) {
        sums = cx.binary_with(Mul, sums, pattern(cx, term, 1))?;
    } else {
        for width in [8, 16, 32].into_iter().filter(|&width| width < bits) {
            sums = cx.binary_with(Shl, sums, width).and_then(|raised| cx.binary(Add, sums, raised))?;
        }
    }
    cx.binary_with(LShr, sums, bits - 8)
}

fn count_in(cx: &mut Lowering<'_>, what: Count, size: Size, may_be_zero: bool, limb: Value) -> Result<Value> {
    let op = Op::Count { what, size, may_be_zero };
    if what != Count::Ones || cx.target.has(op) {
        return Ok(cx.code.value(op, &[limb], Room::Int));
    }
    let limb = cx.single(Type::int(size.bits()), limb);
    ones_by_fields(cx, limb).and_then(|ones| cx.value(ones))
}

pub(crate) fn count(cx: &mut Lowering<'_>, what: Count, term: Term, may_be_zero: bool) -> Result<Term> {
    let (bits, registers) = (cx.width(term), cx.scalar(term)?.registers());
    let size = Size::working(bits);
    let (mut limbs, spare) = (cx.parts(term), size.bits() * registers as u32 - bits);
    let (top, top_bits) = (&mut limbs[registers - 1], size.bits() - spare);
    if what != Count::TrailingZeros {
        *top = cx.code.extend(*top, top_bits, false, size);
    } else if spare > 0 {
        *top = cx.code.int_with(Or, size, *top, 1 << top_bits);
    }
    // The limb that is looked at last wins.
    if what == Count::TrailingZeros {
        limbs.reverse();
    }
    let may_be_zero = (may_be_zero || registers > 1) && (what != Count::TrailingZeros || spare == 0);
    let mut total = count_in(cx, what, size, may_be_zero, limbs[0])?;
    for &limb in &limbs[1..] {
        let own = count_in(cx, what, size, false, limb)?;
        total = if what == Count::Ones {
            cx.code.int(Add, size, total, own)
        } else {
            let (is_zero, further) = (cx.code.compare_with(IntPredicate::Eq, size, limb, 0), cx.code.offset(total, 64));
            cx.code.select(is_zero, further, own)
        };
    }
    if what == Count::LeadingZeros {
        total = cx.code.int_with(Sub, size, total, spare.into());
    }
    let total = cx.single(Type::int(size.bits()), total);
    cx.resized(total, bits, false)
}

/// `llvm.fshl` or `llvm.fshr`.
pub(crate) fn funnel_shift(cx: &mut Lowering<'_>, left: bool, high: Term, low: Term, count: Term) -> Result<Term> {
    let (ty, bits) = (cx.ty(high), cx.width(high));
    let (op, rotates) = (Op::Funnel { left, size: Size::holding(bits) }, high == low);
    if ty.is_int() && (matches!(bits, 32 | 64) || matches!(bits, 8 | 16) && rotates) && cx.target.has(op) {
        let args = [cx.value(high)?, cx.value(low)?, cx.value(count)?];
        let result = cx.code.value(op, &args, Room::Int);
        return Ok(cx.single(ty, result));
    }
    let (near, far, towards, away) = if left { (high, low, Shl, LShr) } else { (low, high, LShr, Shl) };
    let (near, far) = match cx.uniform_number(count).map(|count| (count % u128::from(bits)) as u32) {
        Some(0) => return Ok(near),
        Some(count) => (cx.binary_with(towards, near, count)?, cx.binary_with(away, far, bits - count)?),
        None if bits == 1 => return Ok(near),
        // Two steps, since a shift by the whole width is undefined.
        None => {
            let (count, top) = (cx.binary_with(URem, count, bits)?, cx.int(ty, bits - 1)?);
            let (rest, far) = (cx.binary(Sub, top, count)?, cx.binary_with(away, far, 1)?);
            (cx.binary(towards, near, count)?, cx.binary(away, far, rest)?)
        }
    };
    cx.binary(Or, near, far)
}

pub(crate) fn absolute(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    if cx.is_vector(cx.ty(term)) {
        let sign = cx.binary_with(AShr, term, cx.width(term) - 1)?;
        return cx.binary(Xor, term, sign).and_then(|flipped| cx.binary(Sub, flipped, sign));
    }
    let (negated, is_negative) = (cx.negated(term)?, cx.icmp_with(IntPredicate::Slt, term, 0)?);
    cx.choice(is_negative, negated, term)
}

/// `llvm.scmp` or `llvm.ucmp`: -1, 0 or 1.
pub(crate) fn three_way(
    cx: &mut Lowering<'_>,
    greater: IntPredicate,
    ty: Type,
    left: Term,
    right: Term,
) -> Result<Term> {
    let mut holds = |predicate| cx.icmp(predicate, left, right).and_then(|holds| cx.converted(CastOp::ZExt, holds, ty));
    let (above, below) = (holds(greater)?, holds(greater.swapped())?);
    cx.binary(Sub, above, below)
}

/// The wrapped result, and whether it overflowed.
pub(crate) fn checked(cx: &mut Lowering<'_>, op: BinaryOp, signed: bool, left: Term, right: Term) -> Result<[Term; 2]> {
    let (ty, bits) = (cx.ty(left), cx.width(left));
    let (first, second) = (cx.parts(left), cx.parts(right));
    let (result, overflow) = match cx.scalar(left)? {
        Scalar::Wide(_) if bits % 64 == 0 && op != Mul => wide::carrying(&mut cx.code, op, signed, &first, &second),
        Scalar::Int(32 | 64) => {
            let both = cx.code.emit(
                Op::Checked { op, signed, size: Size::holding(bits) },
                &[first[0], second[0]],
                [Room::Int; 2],
            );
            (both[..1].into(), both[1])
        }
        Scalar::Packed(_) if op != Mul => {
            let result = cx.binary(op, left, right)?;
            let went_back = match (signed, op) {
                (false, Add) => return Ok([result, cx.icmp(IntPredicate::Ult, result, left)?]),
                (false, _) => return Ok([result, cx.icmp(IntPredicate::Ult, left, right)?]),
                (true, _) => cx.icmp(if op == Add { IntPredicate::Slt } else { IntPredicate::Sgt }, result, left)?,
            };
            let should_go_back = cx.icmp_with(IntPredicate::Slt, right, 0)?;
            return Ok([result, cx.binary(Xor, went_back, should_go_back)?]);
        }
        // It overflowed if extending the low bits of the exact result does not give that back.
        _ => {
            let room = if op == Mul { 2 * bits } else { bits + 1 }.next_multiple_of(32);
            let (left, right) = (cx.resized(left, room, signed)?, cx.resized(right, room, signed)?);
            let exact = cx.binary(op, left, right)?;
            let wrapped = cx.resized(exact, bits, signed)?;
            let again = cx.resized(wrapped, room, signed)?;
            return Ok([wrapped, cx.icmp(IntPredicate::Ne, exact, again)?]);
        }
    };
    Ok([cx.term(ty, result), cx.single(Type::I1, overflow)])
}

/// An addition, a subtraction or a left shift that stops at the type's limits.
pub(crate) fn saturating(cx: &mut Lowering<'_>, op: BinaryOp, signed: bool, left: Term, right: Term) -> Result<Term> {
    let (ty, bits) = (cx.ty(left), cx.width(left));
    let limit = if signed {
        // An overflow goes the way of the left operand's sign.
        let sign = cx.binary_with(AShr, left, bits - 1)?;
        cx.binary_with(Xor, sign, power_of_two(bits - 1) - 1)?
    } else {
        cx.int(ty, if op == Sub { 0 } else { -1 })?
    };
    let [result, overflow] = if let Add | Sub = op {
        checked(cx, op, signed, left, right)?
    } else {
        let shifted = cx.binary(Shl, left, right)?;
        let back = cx.binary(if signed { AShr } else { LShr }, shifted, right)?;
        [shifted, cx.icmp(IntPredicate::Ne, back, left)?]
    };
    cx.choice(overflow, limit, result)
}
