//! The result of an instruction on constants.
//!
//! A fold refines: where a broken flag would give poison, it gives the result without the flag. It refuses what has no
//! one answer: undefined behaviour, an oversized shift, `undef` operands, a NaN's bits. No answer rests on the data layout.

mod float;
pub(crate) mod integer;

use ir_syntax::Module;
use ir_syntax::ir::{
    Attribute, AttributeKind, BinaryOp, CastOp, Const, ConstantKind, Context, Function, Inst, Op, Type, TypeTable,
};

/// The longest vector or aggregate that is spelled out element by element.
const MAX_ELEMENTS: u64 = 256;

/// Folds in one function, whose attributes say how its floats behave.
pub(crate) struct Folder<'a> {
    context: &'a Context,
    types: &'a TypeTable,
    /// Rounding and exceptions may not be the default ones.
    is_strict: bool,
    may_flush_denormals: bool,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(module: &'a Module, function: &Function) -> Self {
        let (context, attributes) = (&**module.context(), function.header().attributes);
        let may_flush_denormals = module.has_unknown_attributes(attributes)
            || module.attributes(attributes).any(|attribute| match attribute {
                Attribute::Text(key, Some(mode)) if context[key].starts_with(b"denormal-fp-math") => {
                    context[mode].split(|&byte| byte == b',').any(|part| part != b"ieee")
                }
                _ => attribute.kind() == Some(AttributeKind::DenormalFpEnv),
            });
        let is_strict = module.has_attribute(attributes, AttributeKind::StrictFp);
        Self { context, types: module.types(), is_strict, may_flush_denormals }
    }

    /// What `inst` gives if its operands are these.
    pub(crate) fn fold(&self, function: &Function, inst: Inst, operands: &[Const]) -> Option<Const> {
        let (op, ty) = (function.op(inst), function.ty(inst));
        let index = |index: Const| usize::try_from(self.context[index].as_unsigned()?).ok();
        match (op, operands) {
            (Op::Freeze, &[value]) => self.is_definite(value).then_some(value),
            (Op::ExtractElement, &[vector, at]) => self.elements(vector)?.get(index(at)?).copied(),
            (Op::InsertElement, &[vector, element, at]) => self.insert(vector, &[index(at)?.try_into().ok()?], element),
            (Op::ExtractValue(path), &[whole]) => {
                self.context[path].iter().try_fold(whole, |outer, &at| self.elements(outer)?.get(at as usize).copied())
            }
            (Op::InsertValue(path), &[whole, element]) => self.insert(whole, &self.context[path], element),
            (Op::ShuffleVector, &[left, right, mask]) => {
                let both = [self.elements(left)?, self.elements(right)?].concat();
                let picked = self.elements(mask)?.into_iter().map(|at| both.get(index(at)?).copied());
                Some(self.aggregate(ty, picked.collect::<Option<_>>()?))
            }
            (Op::Call(_), [_, arguments @ ..]) => integer::intrinsic(self, function, inst, arguments),
            _ if self.context.vector_shape(ty).is_some() => self.by_lane(op, ty, operands),
            _ => self.scalar(op, ty, operands),
        }
    }

    /// What a binary operation gives whatever its other operand is, if this one decides that.
    pub(crate) fn absorbing(&self, op: BinaryOp, operand: Const) -> Option<Const> {
        let absorbs = match op {
            BinaryOp::And | BinaryOp::Mul => self.context.is_zero(operand),
            BinaryOp::Or => self.context[operand].as_big().is_some_and(|value| value == (-1).into()),
            _ => false,
        };
        absorbs.then_some(operand)
    }

    fn scalar(&self, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
        let context = self.context;
        let is_null = |value: Const| context[value].ty == Type::PTR && context.is_zero(value);
        match (op, operands) {
            (Op::Select, &[condition, yes, no]) => Some(if context[condition].as_unsigned()? == 0 { no } else { yes }),
            (Op::ICmp(_), &[left, right]) if is_null(left) && is_null(right) => {
                integer::fold(context, op, ty, &[context.bool(false); 2])
            }
            (Op::Cast(CastOp::PtrToInt), &[value]) => is_null(value).then(|| context.zero(ty)),
            (Op::Cast(CastOp::IntToPtr), &[value]) => {
                (ty == Type::PTR && context.is_zero(value)).then(|| context.zero(ty))
            }
            _ if ty.is_float() || context[*operands.first()?].ty.is_float() => float::fold(self, op, ty, operands),
            _ => integer::fold(context, op, ty, operands),
        }
    }

    fn by_lane(&self, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
        let shape = self.context.vector_shape(ty);
        if operands.iter().any(|&operand| self.context.vector_shape(self.context[operand].ty) != shape) {
            return None;
        }
        let lanes = operands.iter().map(|&operand| self.elements(operand)).collect::<Option<Vec<_>>>()?;
        let results = (0..lanes.first()?.len()).map(|lane| {
            let operands: Vec<Const> = lanes.iter().map(|elements| elements[lane]).collect();
            self.scalar(op, self.context.scalar_type(ty), &operands)
        });
        Some(self.aggregate(ty, results.collect::<Option<_>>()?))
    }

    /// The elements of a struct, an array or a fixed vector.
    fn elements(&self, whole: Const) -> Option<Vec<Const>> {
        let (context, constant) = (self.context, &self.context[whole]);
        let count = self.types.element_count(constant.ty).filter(|&count| count <= MAX_ELEMENTS)?;
        let element = |index: u64| {
            let ty = self.types.element_type(constant.ty, index)?;
            match &constant.kind {
                ConstantKind::Aggregate(parts) => parts.get(index as usize).copied(),
                ConstantKind::Bytes(bytes) => Some(context.int(ty, (*context[*bytes].get(index as usize)?).into())),
                ConstantKind::Splat(element) => Some(*element),
                ConstantKind::Zero => Some(context.zero(ty)),
                ConstantKind::Undef | ConstantKind::Poison => Some(context.constant(ty, constant.kind.clone())),
                _ => None,
            }
        };
        (0..count).map(element).collect()
    }

    fn aggregate(&self, ty: Type, elements: Vec<Const>) -> Const {
        if elements.iter().all(|&element| self.context.is_zero(element)) {
            return self.context.zero(ty);
        }
        self.context.constant(ty, ConstantKind::Aggregate(elements.into()))
    }

    /// Only one level deep: a chain of nested insertions could build a constant of exponential size.
    fn insert(&self, whole: Const, path: &[u32], element: Const) -> Option<Const> {
        let (&[at], true) = (path, self.context[element].parts().is_empty()) else { return None };
        let mut elements = self.elements(whole)?;
        *elements.get_mut(at as usize)? = element;
        Some(self.aggregate(self.context[whole].ty, elements))
    }

    /// Whether no part of it is, or may be, `undef` or poison.
    fn is_definite(&self, constant: Const) -> bool {
        let mut is_definite = true;
        self.context.walk_constant(constant, &mut |part| {
            is_definite &= !part.is_undef_or_poison() && !matches!(part.kind, ConstantKind::Expr(_));
        });
        is_definite
    }
}
