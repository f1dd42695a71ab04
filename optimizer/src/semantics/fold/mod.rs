//! The result of an instruction on constants: `operations` in the domain of `constants`.
//!
//! It refuses what has no one answer: undefined behaviour, arithmetic on `undef`, a NaN's bits. No answer rests on a
//! data layout that is only assumed.

mod constants;

use std::fmt;

use ir_syntax::ir::{
    AttributeKind, CastOp, Const, ConstantKind, Context, Flags, Function, Inst, Op, Type, TypeKind, TypeTable,
};
use smallvec::SmallVec;

use self::constants::{Constants, Floats, MAX_WIDTH, Poison};
use super::domain::{Cause, Domain, Lane, Lanes};
use super::operations::{Evaluation, Operand, Operation, Step, scalar_types};
use super::program::Program;

const MAX_LANES: usize = Constants::MAX_LANES;

/// Folds in one function, whose attributes say how its floats behave.
pub(crate) struct Folder<'a> {
    types: &'a TypeTable,
    floats: Floats,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Folded {
    pub(crate) value: Const,
    /// Why the instruction itself makes poison, in some lane.
    cause: Option<Cause>,
}

impl Folded {
    /// What ends a remark on the value: nothing, or `, because` and the cause of its poison.
    pub(crate) fn reason(self) -> impl fmt::Display {
        fmt::from_fn(move |f| self.cause.map_or(Ok(()), |cause| write!(f, ", because {cause}")))
    }
}

impl<'a> Folder<'a> {
    pub(crate) fn new(program: Program<'a>, function: &Function) -> Self {
        let attributes = || program.attributes(function.header().attributes);
        let floats = if attributes().any(|attribute| attribute.kind() == Some(AttributeKind::StrictFp)) {
            Floats::Strict
        } else if attributes().any(|attribute| attribute.may_flush_denormals(function.context())) {
            Floats::MayFlushDenormals
        } else {
            Floats::Standard
        };
        Self { types: program.types(), floats }
    }

    /// Whether floats round to nearest, raise nothing that is watched, and keep their denormal values.
    pub(crate) fn has_standard_floats(&self) -> bool {
        matches!(self.floats, Floats::Standard)
    }

    /// What `inst` gives, if that follows from what `known` says of its operands, by their index.
    pub(crate) fn fold(
        &self,
        function: &Function,
        inst: Inst,
        known: impl Fn(usize) -> Option<Const>,
    ) -> Option<Folded> {
        let (op, ty, all) = (function.op(inst), function.ty(inst), function.operands(inst));
        let (operation, indices) = match op {
            Op::Call(_) => {
                (Operation::Intrinsic(function.called_intrinsic(inst)?), 1..1 + function.call_args(inst).len())
            }
            _ => (Operation::Instruction(op), 0..all.len()),
        };
        if !self.is_worth_trying(op, ty, function.ty(*all.first()?), indices.clone().map(&known)) {
            return None;
        }
        let mut domain = Constants { context: self.types.context(), floats: self.floats, is_undefined: false };
        let operand = |index: usize| {
            let ty = function.ty(all[index]);
            Some(Operand { ty, lanes: self.lanes(&domain, ty, known(index))? })
        };
        let operands: SmallVec<[_; 3]> = indices.map(operand).collect::<Option<_>>()?;
        let evaluation =
            Evaluation { types: self.types, operation, flags: function.flags(inst), ty, operands: &operands };
        let lanes = evaluation.run(&mut domain).filter(|_| !domain.is_undefined)?;
        let cause =
            lanes.iter().find_map(|lane| if let Poison::Made(cause) = lane.poison { Some(cause) } else { None });
        Some(Folded { value: self.constant(&domain, ty, &mut lanes.iter(), 0)?, cause })
    }

    /// One operand alone seldom decides, and a `bitcast` to other lanes needs the byte order.
    fn is_worth_trying(&self, op: Op, ty: Type, first: Type, mut known: impl Iterator<Item = Option<Const>>) -> bool {
        use ir_syntax::ir::BinaryOp::{And, Mul, Or};
        let context = self.types.context();
        let is_recut = op == Op::Cast(CastOp::Bitcast) && context.vector_shape(ty) != context.vector_shape(first);
        let width = if is_recut { self.types.bits(ty) } else { context.scalar_type(ty).int_bits().map(u64::from) };
        if width > Some(MAX_WIDTH.into()) || is_recut && self.types.data_layout().assumed {
            return false;
        }
        if matches!(op, Op::Binary(And | Or | Mul)) {
            known.any(|it| it.is_some())
        } else {
            known.all(|it| it.is_some())
        }
    }

    fn lanes(&self, domain: &Constants<'a>, ty: Type, constant: Option<Const>) -> Option<Lanes<Constants<'a>>> {
        let scalars = scalar_types(self.types, ty, MAX_LANES)?;
        let Some(whole) = constant else { return scalars.into_iter().map(|ty| domain.lane(ty, None)).collect() };
        let (mut lanes, mut work) = (Lanes::new(), SmallVec::<[Const; 8]>::from_slice(&[whole]));
        while let Some(part) = work.pop() {
            let ty = self.types.context()[part].ty;
            match self.types.element_count(ty) {
                Some(count) => {
                    (0..count).rev().try_for_each(|index| self.element(part, index).map(|it| work.push(it)))?
                }
                None => lanes.push(domain.lane(ty, Some(part))?),
            }
        }
        Some(lanes)
    }

    fn element(&self, whole: Const, index: u64) -> Option<Const> {
        let context = self.types.context();
        let ty = self.types.element_type(context[whole].ty, index)?;
        match &context[whole].kind {
            ConstantKind::Aggregate(parts) => parts.get(index as usize).copied(),
            ConstantKind::Bytes(bytes) => Some(context.int(ty, (*context[*bytes].get(index as usize)?).into())),
            ConstantKind::Splat(element) => Some(*element),
            ConstantKind::Zero => Some(context.zero(ty)),
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => Some(context.constant(ty, kind.clone())),
            _ => None,
        }
    }

    /// Takes as many lanes as the type has.
    fn constant(
        &self,
        domain: &Constants<'a>,
        ty: Type,
        lanes: &mut std::slice::Iter<'_, Lane<Constants<'a>>>,
        depth: u32,
    ) -> Option<Const> {
        const MAX_DEPTH: u32 = 8;
        let context = self.types.context();
        if !matches!(self.types.resolve(ty), TypeKind::Struct { .. } | TypeKind::Array { .. } | TypeKind::Vector { .. })
        {
            return domain.constant(ty, lanes.next()?);
        }
        let indices = 0..self.types.element_count(ty).filter(|_| depth < MAX_DEPTH)?;
        let parts = indices.map(|index| self.constant(domain, self.types.element_type(ty, index)?, lanes, depth + 1));
        let parts: Box<[Const]> = parts.collect::<Option<_>>()?;
        let all_are = |kind: ConstantKind| parts.iter().all(|&part| context[part].kind == kind);
        Some(match () {
            () if parts.iter().all(|&part| context.is_zero(part)) => context.zero(ty),
            () if all_are(ConstantKind::Poison) => context.poison(ty),
            () if all_are(ConstantKind::Undef) => context.undef(ty),
            () => context.constant(ty, ConstantKind::Aggregate(parts)),
        })
    }
}

/// An operation with no flags on scalar integers, unless it is poison or undefined.
pub(crate) fn integers(context: &Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let mut domain = Constants { context, floats: Floats::Strict, is_undefined: false };
    let lane =
        |&operand: &Const| context[operand].as_big().and_then(|_| domain.lane(context[operand].ty, Some(operand)));
    let lanes: SmallVec<[_; 3]> = operands.iter().map(lane).collect::<Option<_>>()?;
    let (from, to) =
        (context[*operands.first()?].ty, Some(ty).filter(|ty| ty.int_bits().is_some_and(|it| it <= MAX_WIDTH))?);
    let operands: SmallVec<[_; 3]> = lanes.iter().collect();
    let result = Step { operation: Operation::Instruction(op), flags: Flags::empty(), from, to, operands: &operands }
        .run(&mut domain)?;
    domain.constant(ty, &result).filter(|_| result.poison == Poison::NotKnown && !domain.is_undefined)
}
