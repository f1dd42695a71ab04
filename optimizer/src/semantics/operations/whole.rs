//! Operations on whole values.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Type, TypeTable};
use ir_syntax::meaning::{Intrinsic, Reduction, Sign};
use num_bigint::BigInt;
use smallvec::{SmallVec, smallvec};

use super::float::format_of;
use super::scalar::{Operation, Step};
use super::shape::{lanes_at, scalar_types};
use super::{integer, vector};
use crate::semantics::domain::{Cause, Domain, Lane, Lanes};

pub(crate) struct Operand<D: Domain> {
    pub(crate) ty: Type,
    pub(crate) lanes: Lanes<D>,
}

/// An operation on operands whose types fit it, as the verifier has found.
pub(crate) struct Evaluation<'a, D: Domain> {
    pub(crate) types: &'a TypeTable,
    pub(crate) operation: Operation,
    pub(crate) flags: Flags,
    pub(crate) ty: Type,
    pub(crate) operands: &'a [Operand<D>],
}

impl<D: Domain> Evaluation<'_, D> {
    /// `None` if the operation has no definition here.
    pub(crate) fn run(&self, d: &mut D) -> Option<Lanes<D>> {
        let context = self.types.context();
        let part = |whole: &Operand<D>, path| lanes_at(self.types, whole.ty, &context[path], D::MAX_LANES);
        match (self.operation, self.operands) {
            (Operation::Instruction(Op::ExtractValue(path)), [whole]) => {
                Some(whole.lanes[part(whole, path)?].iter().cloned().collect())
            }
            (Operation::Instruction(Op::InsertValue(path)), [whole, new]) => {
                let mut lanes = whole.lanes.clone();
                lanes[part(whole, path)?].clone_from_slice(&new.lanes);
                Some(lanes)
            }
            (Operation::Instruction(Op::ExtractElement), [vector, index]) => {
                Some(smallvec![lane_at(d, &vector.lanes, &index.lanes[0])])
            }
            (Operation::Instruction(Op::InsertElement), [vector, new, index]) => {
                Some(with_lane(d, &vector.lanes, &new.lanes[0], &index.lanes[0]))
            }
            (Operation::Instruction(Op::ShuffleVector), [left, right, mask]) => {
                let both: Vec<Lane<D>> = left.lanes.iter().chain(&right.lanes).cloned().collect();
                Some(mask.lanes.iter().map(|index| lane_at(d, &both, index)).collect())
            }
            (Operation::Instruction(Op::Cast(CastOp::Bitcast)), [source])
                if context.vector_shape(source.ty) != context.vector_shape(self.ty) =>
            {
                self.recut(d, source)
            }
            (Operation::Intrinsic(Intrinsic::WithOverflow(sign, op)), [left, right]) => {
                let pairs =
                    left.lanes.iter().zip(&right.lanes).map(|(a, b)| integer::checked(d, op, sign, a, b).into());
                let (mut values, overflows): (Lanes<D>, Lanes<D>) = pairs.unzip();
                values.extend(overflows);
                Some(values)
            }
            (Operation::Intrinsic(Intrinsic::ShiftLanes(op)), [value, count]) => {
                Some(super::x86::shift(d, op, &value.lanes, &count.lanes))
            }
            (Operation::Intrinsic(Intrinsic::Reduce(reduction)), _) => Some(smallvec![self.reduce(d, reduction)?]),
            (Operation::Intrinsic(intrinsic), _) => {
                let operands: SmallVec<[_; 3]> = self.operands.iter().map(|operand| &operand.lanes[..]).collect();
                vector::run(d, self.types, intrinsic, self.ty, &operands).or_else(|| self.lane_by_lane(d))
            }
            _ => self.lane_by_lane(d),
        }
    }

    /// A scalar operand beside vectors serves every lane.
    fn lane_by_lane(&self, d: &mut D) -> Option<Lanes<D>> {
        let from = self.types.context().scalar_type(self.operands.first()?.ty);
        let step = |(index, to): (usize, Type)| {
            let lanes = self.operands.iter().map(|it| it.lanes.get(if it.lanes.len() == 1 { 0 } else { index }));
            let operands: SmallVec<[&Lane<D>; 3]> = lanes.collect::<Option<_>>()?;
            Step { operation: self.operation, flags: self.flags, from, to, operands: &operands }.run(d)
        };
        let results = scalar_types(self.types, self.ty, D::MAX_LANES).filter(|all| !all.is_empty())?;
        results.into_iter().enumerate().map(step).collect()
    }

    fn reduce(&self, d: &mut D, reduction: Reduction) -> Option<Lane<D>> {
        let operation = match reduction {
            Reduction::Binary(op) => Operation::Instruction(Op::Binary(op)),
            Reduction::Extreme(extreme) => Operation::Intrinsic(Intrinsic::Extreme(extreme)),
        };
        let mut lanes = self.operands.iter().flat_map(|operand| &operand.lanes);
        let first = lanes.next()?.clone();
        lanes.try_fold(first, |total, lane| {
            Step { operation, flags: self.flags, from: self.ty, to: self.ty, operands: &[&total, lane] }.run(d)
        })
    }

    /// A `bitcast` to other lanes, as if through memory. A lane is poison only if one that it overlaps was.
    fn recut(&self, d: &mut D, source: &Operand<D>) -> Option<Lanes<D>> {
        let width_in = |ty| {
            let scalar = self.types.context().scalar_type(ty);
            scalar.int_bits().or(format_of(scalar).map(|format| format.bits()))
        };
        let (old, new) = (width_in(source.ty)?, width_in(self.ty)?);
        let total = old.checked_mul(source.lanes.len().try_into().ok()?)?;
        let is_big_endian = self.types.data_layout().big_endian;
        let place = |index: u32, width: u32| if is_big_endian { total - (index + 1) * width } else { index * width };
        let mut all = d.number(total, BigInt::ZERO);
        for (index, lane) in (0..).zip(&source.lanes) {
            let wide = d.resize(&lane.bits, total, Sign::Unsigned);
            let placed = d.compute_with(BinaryOp::Shl, &wide, place(index, old));
            all = d.compute(BinaryOp::Or, &all, &placed);
        }
        let cut = |index: u32| {
            let low = d.compute_with(BinaryOp::LShr, &all, place(index, new));
            let bits = d.resize(&low, new, Sign::Unsigned);
            let overlapped = &source.lanes[(index * new / old) as usize..((index + 1) * new).div_ceil(old) as usize];
            d.derived(bits, &overlapped.iter().collect::<Vec<_>>())
        };
        Some((0..total / new).map(cut).collect())
    }
}

/// Whether an index is this number. A narrow one cannot reach every lane.
fn is_index<D: Domain>(d: &mut D, test: IntPredicate, index: &Lane<D>, number: usize) -> D::Bits {
    let wide = d.resize(&index.bits, d.width(&index.bits).max(usize::BITS), Sign::Unsigned);
    d.compare_with(test, &wide, number)
}

fn indexed<D: Domain>(d: &mut D, lane: &Lane<D>, index: &Lane<D>, len: usize) -> Lane<D> {
    let (mut result, is_outside) =
        (d.derived(lane.bits.clone(), &[index, lane]), is_index(d, IntPredicate::Uge, index, len));
    d.spoil(&mut result, &is_outside, Cause::NoSuchLane);
    result
}

fn lane_at<D: Domain>(d: &mut D, lanes: &[Lane<D>], index: &Lane<D>) -> Lane<D> {
    let chosen = match d.known(&index.bits) {
        Some(at) => usize::try_from(at).ok().and_then(|at| lanes.get(at)).unwrap_or(&lanes[0]).clone(),
        None => lanes.iter().enumerate().skip(1).fold(lanes[0].clone(), |earlier, (at, lane)| {
            let is_this = is_index(d, IntPredicate::Eq, index, at);
            d.pick(&is_this, lane, &earlier)
        }),
    };
    indexed(d, &chosen, index, lanes.len())
}

fn with_lane<D: Domain>(d: &mut D, lanes: &[Lane<D>], new: &Lane<D>, index: &Lane<D>) -> Lanes<D> {
    let each = |(at, old)| {
        let is_this = is_index(d, IntPredicate::Eq, index, at);
        let chosen = d.pick(&is_this, new, old);
        indexed(d, &chosen, index, lanes.len())
    };
    lanes.iter().enumerate().map(each).collect()
}
