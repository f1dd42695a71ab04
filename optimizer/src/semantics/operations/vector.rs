//! Intrinsics that move a vector's lanes, or number them.

use ir_syntax::ir::{BinaryOp, IntPredicate, Type, TypeTable};
use ir_syntax::meaning::{Intrinsic, Sign};

use super::shape::scalar_types;
use crate::semantics::domain::{Domain, Lane, Lanes};

/// `ty` is the result's. `None` for any other intrinsic, and for scalable vectors.
pub(super) fn run<D: Domain>(
    d: &mut D,
    types: &TypeTable,
    intrinsic: Intrinsic,
    ty: Type,
    operands: &[&[Lane<D>]],
) -> Option<Lanes<D>> {
    use Intrinsic::*;
    let scalars = scalar_types(types, ty, D::MAX_LANES)?;
    let len = scalars.len();
    let index = |d: &D, lane: &Lane<D>| usize::try_from(d.known(&lane.bits)?).ok();
    Some(match (intrinsic, operands) {
        (Reverse, [vector]) => vector.iter().rev().cloned().collect(),
        (Extract, [vector, [first]]) => vector.get(index(d, first)?..)?.get(..len)?.iter().cloned().collect(),
        (Insert, [vector, part, [first]]) => {
            let mut lanes: Lanes<D> = vector.iter().cloned().collect();
            lanes.get_mut(index(d, first)?..)?.get_mut(..part.len())?.clone_from_slice(part);
            lanes
        }
        (Splice | SpliceLeft | SpliceRight, [left, right, [distance]]) => {
            let distance = index(d, distance)?;
            let first = match (intrinsic, distance as i32) {
                (SpliceRight, _) => len.checked_sub(distance)?,
                (Splice, back @ ..0) => len.checked_add_signed(back as isize)?,
                _ => distance,
            };
            left.get(first..)?.iter().chain(*right).take(len).cloned().collect()
        }
        (Interleave, _) => (0..len)
            .map(|at| operands.get(at % operands.len())?.get(at / operands.len()).cloned())
            .collect::<Option<_>>()?,
        (Deinterleave, [vector]) => {
            let parts = types.element_count(ty)? as usize;
            (0..parts).flat_map(|part| vector.iter().skip(part).step_by(parts)).cloned().collect()
        }
        (StepVector, []) => {
            let width = scalars.first()?.int_bits()?;
            (0..len).map(|at| Lane { bits: d.number(width, at), poison: d.no_poison() }).collect()
        }
        (ActiveLaneMask, [[base], [count]]) => {
            // The sum does not wrap.
            let width = d.width(&base.bits).max(u32::BITS) + 1;
            let [first, end] = [base, count].map(|lane| d.resize(&lane.bits, width, Sign::Unsigned));
            let is_active = |at| {
                let own = d.compute_with(BinaryOp::Add, &first, at);
                let bits = d.compare(IntPredicate::Ult, &own, &end);
                d.derived(bits, &[base, count])
            };
            (0..len).map(is_active).collect()
        }
        _ => return None,
    })
}
