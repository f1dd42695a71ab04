//! Those of x86's vector intrinsics that are plain arithmetic.

use ir_syntax::ir::BinaryOp::{self, AShr, Add, LShr, Or, Shl, Sub};
use ir_syntax::ir::IntPredicate::{Eq, Ult};
use ir_syntax::meaning::Sign::Unsigned;

use super::integer::is_negative;
use crate::semantics::domain::{Domain, Lane, Lanes};

/// Every lane by one count: a scalar, or the low 64 bits of a vector. Too large a count shifts everything out.
pub(super) fn shift<D: Domain>(d: &mut D, op: BinaryOp, lanes: &[Lane<D>], count: &[Lane<D>]) -> Lanes<D> {
    let (width, part) = (d.width(&lanes[0].bits), d.width(&count[0].bits));
    let (parts, mut distance): (Vec<_>, _) = (count.iter().take(64 / part as usize).collect(), d.number(64, 0));
    for (at, lane) in (0..).zip(&parts) {
        let wide = d.resize(&lane.bits, 64, Unsigned);
        let placed = d.compute_with(Shl, &wide, at * part);
        distance = d.compute(Or, &distance, &placed);
    }
    let (is_near, near, last) =
        (d.compare_with(Ult, &distance, width), d.resize(&distance, width, Unsigned), d.number(width, width - 1));
    let distance = d.choose(&is_near, &near, &last);
    let each = |lane: &Lane<D>| {
        let (moved, zero) = (d.compute(op, &lane.bits, &distance), d.number(width, 0));
        let bits = if op == AShr { moved } else { d.choose(&is_near, &moved, &zero) };
        d.derived(bits, &[&[lane], &parts[..]].concat())
    };
    lanes.iter().map(each).collect()
}

/// Unsigned, and a half goes up.
pub(super) fn average<D: Domain>(d: &mut D, left: &Lane<D>, right: &Lane<D>) -> Lane<D> {
    let width = d.width(&left.bits);
    let [a, b] = [left, right].map(|lane| d.resize(&lane.bits, width + 1, Unsigned));
    let sum = d.compute(Add, &a, &b);
    let more = d.compute_with(Add, &sum, 1);
    let half = d.compute_with(LShr, &more, 1);
    let bits = d.resize(&half, width, Unsigned);
    d.derived(bits, &[left, right])
}

/// The value times -1, 0 or 1.
pub(super) fn times_sign<D: Domain>(d: &mut D, value: &Lane<D>, model: &Lane<D>) -> Lane<D> {
    let (zero, is_negative, is_zero) =
        (d.like(&value.bits, 0), is_negative(d, &model.bits), d.compare_with(Eq, &model.bits, 0));
    let (negated, kept) = (d.compute(Sub, &zero, &value.bits), d.choose(&is_zero, &zero, &value.bits));
    let bits = d.choose(&is_negative, &negated, &kept);
    d.derived(bits, &[value, model])
}
