//! Arithmetic on integers of more than 64 bits, limb by limb.

use ir_syntax::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
use ir_syntax::ir::{IntPredicate, Type};

use super::{Lowering, Term, bits, calls, control};
use crate::codegen::error::Result;
use crate::codegen::low::{Builder, Op, Value, Values};
use crate::codegen::registers::Room;
use crate::codegen::registers::Size::{Long, Quad};

/// Any integer, extended or cut to so many limbs.
pub(crate) fn limbs(cx: &mut Lowering<'_>, term: Term, signed: bool, count: usize) -> Values {
    let (mut limbs, bits) = (cx.parts(term), cx.width(term));
    if let Some(top) = limbs.last_mut() {
        *top = cx.code.extend(*top, (bits - 1) % 64 + 1, signed, Quad);
    }
    let fill = fill(&mut cx.code, &limbs, signed);
    limbs.resize(count, fill);
    limbs
}

/// What the limbs above these hold.
fn fill(code: &mut Builder, limbs: &[Value], signed: bool) -> Value {
    if signed { code.int_with(AShr, Quad, limbs[limbs.len() - 1], 63) } else { code.constant(0) }
}

pub(crate) fn binary(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
    let (first, second) = (cx.parts(left), cx.parts(right));
    let parts = match op {
        UDiv | SDiv | URem | SRem => return divide(cx, op, left, right),
        Shl => shift(&mut cx.code, op, first, second[0]),
        LShr | AShr => {
            let extended = limbs(cx, left, op == AShr, first.len());
            shift(&mut cx.code, op, extended, second[0])
        }
        Mul => multiply(&mut cx.code, &first, &second),
        Add | Sub => carrying(&mut cx.code, op, false, &first, &second).0,
        _ => first.into_iter().zip(second).map(|(left, right)| cx.code.int(op, Quad, left, right)).collect(),
    };
    Ok(cx.term(cx.ty(left), parts))
}

/// A sum or a difference, and whether it overflowed.
pub(crate) fn carrying(
    code: &mut Builder,
    op: BinaryOp,
    signed: bool,
    left: &[Value],
    right: &[Value],
) -> (Values, Value) {
    let mut results = code.emit(Op::Carrying { op, signed }, &[left, right].concat(), vec![Room::Int; left.len() + 1]);
    let overflow = results.remove(left.len());
    (results, overflow)
}

/// Long multiplication, without the limbs that are known to be zero.
fn multiply(code: &mut Builder, left: &[Value], right: &[Value]) -> Values {
    let zero = code.constant(0);
    let mut sums = Values::from_elem(zero, left.len());
    for (row, &factor) in left.iter().enumerate().filter(|&(_, &limb)| limb != zero) {
        let mut carry = zero;
        for (column, &other) in (row..left.len()).zip(right) {
            let addends = [carry, sums[column]].into_iter().filter(|&addend| addend != zero);
            if column + 1 == left.len() {
                let product = code.int(Mul, Quad, factor, other);
                sums[column] = addends.fold(product, |sum, addend| code.int(Add, Quad, sum, addend));
                continue;
            }
            let product = code.emit(Op::MultiplyFully { signed: false }, &[factor, other], [Room::Int; 2]);
            let total = addends.fold(product, |sum, addend| carrying(code, Add, false, &sum, &[addend, zero]).0);
            (sums[column], carry) = (total[0], total[1]);
        }
    }
    sums
}

/// Shifts by the count modulo 64, then moves whole limbs for each higher bit that is set in it.
fn shift(code: &mut Builder, op: BinaryOp, mut limbs: Values, count: Value) -> Values {
    let (fill, left, literal) = (fill(code, &limbs, op == AShr), op == Shl, code.function.number(count));
    let within = literal.map_or(count, |literal| code.constant(literal & 63));
    // From here on, bits move towards the front.
    if left {
        limbs.reverse();
    }
    for index in (0..limbs.len()).filter(|_| literal.is_none_or(|literal| literal % 64 != 0)) {
        limbs[index] = match limbs.get(index + 1) {
            Some(&next) => {
                let [high, low] = if left { [limbs[index], next] } else { [next, limbs[index]] };
                code.value(Op::Funnel { left, size: Quad }, &[high, low, within], Room::Int)
            }
            None => code.int(op, Quad, limbs[index], within),
        };
    }
    for by in (0..limbs.len().next_power_of_two().ilog2()).map(|bit| 1 << bit) {
        let bit = code.int_with(And, Long, count, 64 * by as i64);
        let moves = match code.function.number(bit) {
            Some(bit) => code.constant((bit != 0).into()),
            None => code.compare_with(IntPredicate::Ne, Long, bit, 0),
        };
        let far = |index: usize| limbs.get(index + by).copied().unwrap_or(fill);
        limbs = (0..limbs.len()).map(|index| code.select(moves, far(index), limbs[index])).collect();
    }
    if left {
        limbs.reverse();
    }
    limbs
}

fn divide(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
    let (signed, wants_quotient, width) = (matches!(op, SDiv | SRem), matches!(op, UDiv | SDiv), cx.width(left));
    if width <= 128 {
        let operands = [cx.resized(left, 128, signed)?, cx.resized(right, 128, signed)?];
        let names = [["__umodti3", "__modti3"], ["__udivti3", "__divti3"]][usize::from(wants_quotient)];
        let result = calls::library(cx, names[usize::from(signed)], Type::I128, &operands)?;
        return cx.resized(result, width, signed);
    }
    if !signed {
        return long_division(cx, left, right, wants_quotient);
    }
    let (dividend, divisor) = (bits::absolute(cx, left)?, bits::absolute(cx, right)?);
    let magnitude = long_division(cx, dividend, divisor, wants_quotient)?;
    let sign = if wants_quotient { cx.binary(Xor, left, right)? } else { left };
    let (negated, is_negative) = (cx.negated(magnitude)?, cx.icmp_with(IntPredicate::Slt, sign, 0)?);
    cx.choice(is_negative, negated, magnitude)
}

/// A bit at a time. The dividend shifts into the remainder, and the quotient takes its place.
fn long_division(cx: &mut Lowering<'_>, left: Term, right: Term, wants_quotient: bool) -> Result<Term> {
    let count = cx.scalar(left)?.registers();
    let (mut state, divisor) = (limbs(cx, left, false, 2 * count), limbs(cx, right, false, count));
    state.push(cx.code.constant(64 * count as i64));
    let last = control::repeat(cx, &state, |cx, state| {
        let (code, both) = (&mut cx.code, &state[..2 * count]);
        let mut next = carrying(code, Add, false, both, both).0;
        let (difference, is_less) = carrying(code, Sub, false, &next[count..], &divisor);
        for (limb, reduced) in next[count..].iter_mut().zip(difference) {
            *limb = code.select(is_less, *limb, reduced);
        }
        let bit = code.int_with(Xor, Quad, is_less, 1);
        next[0] = code.int(Or, Quad, next[0], bit);
        next.push(code.int_with(Add, Long, state[2 * count], -1));
        Ok((code.compare_with(IntPredicate::Ne, Long, next[2 * count], 0), next))
    })?;
    Ok(cx.term(cx.ty(left), last[if wants_quotient { 0 } else { count }..][..count].into()))
}

pub(crate) fn compare(cx: &mut Lowering<'_>, predicate: IntPredicate, left: Term, right: Term) -> Result<Term> {
    use IntPredicate::{Sgt, Sle, Ugt, Ule};
    if let Ugt | Ule | Sgt | Sle = predicate {
        return compare(cx, predicate.swapped(), right, left);
    }
    let (count, signed) = (cx.scalar(left)?.registers(), predicate.is_signed());
    let (left, right) = (limbs(cx, left, signed, count), limbs(cx, right, signed, count));
    let code = &mut cx.code;
    let holds = if predicate.is_equality() {
        let any = left.into_iter().zip(right).fold(code.constant(0), |any, (left, right)| {
            let difference = code.int(Xor, Quad, left, right);
            code.int(Or, Quad, any, difference)
        });
        code.compare_with(predicate, Quad, any, 0)
    } else {
        code.value(Op::CompareLimbs(predicate), &[&left[..], &right].concat(), Room::Int)
    };
    Ok(cx.single(Type::I1, holds))
}
