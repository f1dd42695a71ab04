//! Constants that are relative to a symbol.

use ir_syntax::ir::{BinaryOp, CastOp, Const, ConstantExpr, ConstantKind, Name, Op, Type, TypeKind};

use super::symbols::{is_near, symbol, taken_label};
use crate::codegen::error::Result;
use crate::codegen::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Global(Name),
    Block(Name, Name),
}

impl Anchor {
    pub(crate) fn symbol(self, unit: &Unit<'_>) -> Result<String> {
        match self {
            Self::Global(name) => symbol(unit, name),
            Self::Block(function, block) => Ok(taken_label(unit, function, block)),
        }
    }
}

/// `plus - minus + offset`: all that a linker can compute.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Relative {
    pub(crate) plus: Option<Anchor>,
    pub(crate) minus: Option<Anchor>,
    pub(crate) offset: i64,
}

impl Relative {
    /// A scalar constant of up to 64 bits in that form, if it has one.
    pub(crate) fn of(unit: &Unit<'_>, constant: Const) -> Option<Self> {
        let module = unit.module;
        let constant = &module.context()[constant];
        let anchored = |anchor| Some(Self { plus: Some(anchor), ..Self::default() });
        let bits = module
            .types()
            .bits(constant.ty)
            .filter(|&bits| bits <= 64 && module.context().vector_shape(constant.ty).is_none())?;
        let value = match &constant.kind {
            &ConstantKind::Int(value) => Self { offset: value as i64, ..Self::default() },
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Self::default(),
            &(ConstantKind::Global(name) | ConstantKind::NoCfi(name)) => anchored(Anchor::Global(name))?,
            &ConstantKind::DsoLocalEquivalent(name) if is_near(unit, name) => anchored(Anchor::Global(name))?,
            &ConstantKind::BlockAddress { function, block } => anchored(Anchor::Block(function, block))?,
            ConstantKind::Expr(expr) => Self::of_expression(unit, expr, constant.ty)?,
            _ => return None,
        };
        let unused = if value.is_number() { 64 - bits } else { 0 };
        Some(Self { offset: value.offset << unused >> unused, ..value })
    }

    pub(crate) fn is_number(self) -> bool {
        self.plus.is_none() && self.minus.is_none()
    }

    fn of_expression(unit: &Unit<'_>, expr: &ConstantExpr, ty: Type) -> Option<Self> {
        let (types, context) = (unit.module.types(), unit.module.context());
        let operand = |index: usize| Self::of(unit, *expr.operands.get(index)?);
        let first = operand(0)?;
        let one = |a: Option<Anchor>, b: Option<Anchor>| (a.is_none() || b.is_none()).then_some(a.or(b));
        let sum = |a: Self, b: Self| {
            Some(Self {
                plus: one(a.plus, b.plus)?,
                minus: one(a.minus, b.minus)?,
                offset: a.offset.wrapping_add(b.offset),
            })
        };
        match expr.op {
            Op::Cast(
                CastOp::Bitcast
                | CastOp::AddrSpaceCast
                | CastOp::PtrToInt
                | CastOp::PtrToAddr
                | CastOp::Trunc
                | CastOp::IntToPtr,
            ) => {
                let from = types.bits(context[expr.operands[0]].ty)?;
                let widens = from < types.bits(ty)?;
                if widens {
                    first.is_number().then(|| Self { offset: first.offset & (u64::MAX >> (64 - from)) as i64, ..first })
                } else {
                    Some(first)
                }
            }
            Op::Binary(BinaryOp::Add) => sum(first, operand(1)?),
            Op::Binary(BinaryOp::Sub) => {
                let Self { plus, minus, offset } = operand(1)?;
                sum(first, Self { plus: minus, minus: plus, offset: offset.wrapping_neg() })
            }
            Op::GetElementPtr(mut ty) => (1..expr.operands.len()).try_fold(first, |address, position| {
                let index = operand(position).filter(|index| index.is_number())?.offset;
                let step = match types.resolve(ty) {
                    TypeKind::Struct { .. } if position > 1 => types.element_offset(ty, index as u64)? as i64,
                    _ if position > 1 => (types.element_offset(ty, 1)? as i64).wrapping_mul(index),
                    _ => (types.size(ty)? as i64).wrapping_mul(index),
                };
                if position > 1 {
                    ty = types.element_type(ty, index as u64)?;
                }
                Some(Self { offset: address.offset.wrapping_add(step), ..address })
            }),
            _ => None,
        }
    }
}
