//! One lane of each operation on integers.

use ir_syntax::ir::BinaryOp::{self, *};
use ir_syntax::ir::IntPredicate::{self, *};
use ir_syntax::ir::{CastOp, Flags};
use ir_syntax::meaning::Sign::{self, Signed, Unsigned};
use num_bigint::BigInt;

use crate::semantics::domain::{Cause, Count, Domain, Fault, Lane};

/// The readings in which the flags forbid wrapping.
#[inline(always)]
fn unwrapped(flags: Flags) -> impl Iterator<Item = Sign> {
    [(Flags::NSW, Signed), (Flags::NUW, Unsigned)].into_iter().filter(move |it| flags.contains(it.0)).map(|it| it.1)
}

pub(super) fn sign_bit(width: u32) -> BigInt {
    BigInt::from(1) << (width - 1)
}

#[inline(always)]
pub(super) fn is_negative<D: Domain>(d: &mut D, bits: &D::Bits) -> D::Bits {
    d.compare_with(Slt, bits, 0)
}

fn less(sign: Sign) -> IntPredicate {
    if sign == Signed { Slt } else { Ult }
}

#[inline(always)]
pub(crate) fn binary<D: Domain>(d: &mut D, op: BinaryOp, flags: Flags, left: &Lane<D>, right: &Lane<D>) -> Lane<D> {
    let (a, b) = (&left.bits, &right.bits);
    if matches!(op, UDiv | SDiv | URem | SRem) {
        check_division(d, op, left, right);
    }
    let bits = d.compute(op, a, b);
    let mut result = d.derived(bits, &[left, right]);
    if matches!(op, Shl | LShr | AShr) {
        limit_shift(d, &mut result, b);
    }
    for sign in unwrapped(flags) {
        let overflows = overflows(d, op, sign, a, b);
        d.spoil(&mut result, &overflows, Cause::Overflow(sign));
    }
    if flags.contains(Flags::EXACT) {
        let back = d.compute(if matches!(op, UDiv | SDiv) { Mul } else { Shl }, &result.bits, b);
        let differs = d.compare(Ne, &back, a);
        d.spoil(&mut result, &differs, Cause::Inexact);
    }
    if flags.contains(Flags::DISJOINT) {
        let both = d.compute(And, a, b);
        let overlaps = d.compare_with(Ne, &both, 0);
        d.spoil(&mut result, &overlaps, Cause::SharedBits);
    }
    result
}

#[inline(always)]
fn check_division<D: Domain>(d: &mut D, op: BinaryOp, left: &Lane<D>, right: &Lane<D>) {
    let is_poison = d.is_poison(&right.poison);
    d.undefined_if(&is_poison, Fault::PoisonDivisor);
    let is_zero = d.compare_with(Eq, &right.bits, 0);
    d.undefined_if(&is_zero, Fault::ZeroDivisor);
    if matches!(op, SDiv | SRem) {
        // Poison may be any number, the least one too.
        let one = d.like(&left.bits, 1);
        let least = d.compute_with(Shl, &one, d.width(&one) - 1);
        let (is_least, is_poison) = (d.compare(Eq, &left.bits, &least), d.is_poison(&left.poison));
        let (may_be_least, negates) = (d.compute(Or, &is_least, &is_poison), d.compare_with(Eq, &right.bits, -1));
        let overflows = d.compute(And, &may_be_least, &negates);
        d.undefined_if(&overflows, Fault::QuotientOverflow);
    }
}

#[inline(always)]
fn limit_shift<D: Domain>(d: &mut D, result: &mut Lane<D>, distance: &D::Bits) {
    let is_too_far = d.compare_with(Ugt, distance, d.width(distance) - 1);
    d.spoil(result, &is_too_far, Cause::OversizedShift);
}

#[inline(always)]
fn overflows<D: Domain>(d: &mut D, op: BinaryOp, sign: Sign, a: &D::Bits, b: &D::Bits) -> D::Bits {
    if op != Shl {
        return d.overflows(op, sign, a, b);
    }
    let shifted = d.compute(Shl, a, b);
    let back = d.compute(if sign == Signed { AShr } else { LShr }, &shifted, b);
    d.compare(Ne, &back, a)
}

#[inline(always)]
pub(crate) fn compare<D: Domain>(
    d: &mut D,
    test: IntPredicate,
    flags: Flags,
    left: &Lane<D>,
    right: &Lane<D>,
) -> Lane<D> {
    let bits = d.compare(test, &left.bits, &right.bits);
    let mut result = d.derived(bits, &[left, right]);
    if flags.contains(Flags::SAMESIGN) {
        let (one, other) = (is_negative(d, &left.bits), is_negative(d, &right.bits));
        let differ = d.compute(Xor, &one, &other);
        d.spoil(&mut result, &differ, Cause::SignsDiffer);
    }
    result
}

/// `trunc`, `zext` or `sext`
#[inline(always)]
pub(crate) fn resize<D: Domain>(d: &mut D, op: CastOp, flags: Flags, source: &Lane<D>, width: u32) -> Lane<D> {
    let bits = d.resize(&source.bits, width, if op == CastOp::SExt { Signed } else { Unsigned });
    let mut result = d.derived(bits, &[source]);
    for sign in unwrapped(flags) {
        let is_lost = d.is_lost(&source.bits, width, sign);
        d.spoil(&mut result, &is_lost, Cause::Overflow(sign));
    }
    heed_nneg(d, flags, source, &mut result);
    result
}

#[inline(always)]
pub(super) fn heed_nneg<D: Domain>(d: &mut D, flags: Flags, source: &Lane<D>, result: &mut Lane<D>) {
    if flags.contains(Flags::NNEG) {
        let is_negative = is_negative(d, &source.bits);
        d.spoil(result, &is_negative, Cause::Negative);
    }
}

/// Makes the result poison for one value of the operand, if a flag among the arguments says so.
fn exclude<D: Domain>(d: &mut D, result: &mut Lane<D>, operand: &D::Bits, value: BigInt, flag: &Lane<D>) {
    let is_that = d.compare_with(Eq, operand, value);
    let is_excluded = d.compute(And, &is_that, &flag.bits);
    d.spoil(result, &is_excluded, Cause::ExcludedOperand);
}

pub(super) fn absolute<D: Domain>(d: &mut D, value: &Lane<D>, least_is_poison: &Lane<D>) -> Lane<D> {
    let (zero, is_negative) = (d.like(&value.bits, 0), is_negative(d, &value.bits));
    let negated = d.compute(Sub, &zero, &value.bits);
    let bits = d.choose(&is_negative, &negated, &value.bits);
    let mut result = d.derived(bits, &[value]);
    exclude(d, &mut result, &value.bits, sign_bit(d.width(&value.bits)), least_is_poison);
    result
}

pub(super) fn count<D: Domain>(d: &mut D, what: Count, value: &Lane<D>, zero_is_poison: Option<&Lane<D>>) -> Lane<D> {
    let bits = d.count(what, &value.bits);
    let mut result = d.derived(bits, &[value]);
    if let Some(flag) = zero_is_poison {
        exclude(d, &mut result, &value.bits, BigInt::ZERO, flag);
    }
    result
}

pub(super) fn extreme<D: Domain>(d: &mut D, is_min: bool, sign: Sign, left: &Lane<D>, right: &Lane<D>) -> Lane<D> {
    let is_better = d.compare(if is_min { less(sign) } else { less(sign).swapped() }, &left.bits, &right.bits);
    let bits = d.choose(&is_better, &left.bits, &right.bits);
    d.derived(bits, &[left, right])
}

/// -1, 0 or 1
pub(super) fn order<D: Domain>(d: &mut D, sign: Sign, left: &Lane<D>, right: &Lane<D>, width: u32) -> Lane<D> {
    let [above, below] = [less(sign).swapped(), less(sign)].map(|test| {
        let holds = d.compare(test, &left.bits, &right.bits);
        d.resize(&holds, width, Unsigned)
    });
    let bits = d.compute(Sub, &above, &below);
    d.derived(bits, &[left, right])
}

pub(super) fn funnel<D: Domain>(d: &mut D, goes_left: bool, [high, low, distance]: [&Lane<D>; 3]) -> Lane<D> {
    let width = d.width(&high.bits);
    let [upper, lower, far] = [high, low, distance].map(|lane| d.resize(&lane.bits, 2 * width, Unsigned));
    let (upper, near) = (d.compute_with(Shl, &upper, width), d.compute_with(URem, &far, width));
    let both = d.compute(Or, &upper, &lower);
    let mut moved = d.compute(if goes_left { Shl } else { LShr }, &both, &near);
    if goes_left {
        moved = d.compute_with(LShr, &moved, width);
    }
    let bits = d.resize(&moved, width, Unsigned);
    d.derived(bits, &[high, low, distance])
}

/// The wrapped result, and whether it wrapped.
pub(super) fn checked<D: Domain>(d: &mut D, op: BinaryOp, sign: Sign, left: &Lane<D>, right: &Lane<D>) -> [Lane<D>; 2] {
    let (bits, overflows) = (d.compute(op, &left.bits, &right.bits), d.overflows(op, sign, &left.bits, &right.bits));
    [bits, overflows].map(|bits| d.derived(bits, &[left, right]))
}

pub(super) fn saturating<D: Domain>(d: &mut D, op: BinaryOp, sign: Sign, left: &Lane<D>, right: &Lane<D>) -> Lane<D> {
    let (a, b) = (&left.bits, &right.bits);
    let limit = if sign == Signed {
        // A signed result can only overflow on the side of its first operand.
        let least = d.like(a, sign_bit(d.width(a)));
        let (most, is_negative) = (d.compute_with(Sub, &least, 1), is_negative(d, a));
        d.choose(&is_negative, &least, &most)
    } else {
        d.like(a, if op == Sub { 0 } else { -1 })
    };
    let (wrapped, overflows) = (d.compute(op, a, b), overflows(d, op, sign, a, b));
    let bits = d.choose(&overflows, &limit, &wrapped);
    let mut result = d.derived(bits, &[left, right]);
    if op == Shl {
        limit_shift(d, &mut result, b);
    }
    result
}
