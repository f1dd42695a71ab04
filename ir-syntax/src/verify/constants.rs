//! Constants: what LLVM makes of them as it reads, and the rules of those that name a global.

use super::Checker;
use crate::dialect::Versions;
use crate::ir::{BinaryOp, CastOp, Const, ConstantKind, Context, GlobalKind, Op, TypeKind};

/// A constant where LLVM wants a number. It folds an expression first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Folded {
    /// Zero-extended.
    Number(u128),
    NoNumber,
    /// An expression that LLVM may or may not be able to fold.
    Unsure,
}

pub(super) fn fold(context: &Context, constant: Const) -> Folded {
    let constant = &context[constant];
    let expr = match &constant.kind {
        &ConstantKind::Int(value) => return Folded::Number(value),
        ConstantKind::Expr(expr) => expr,
        ConstantKind::WideInt(_) => return Folded::Unsure,
        _ => return Folded::NoNumber,
    };
    let Some(bits @ ..=128) = constant.ty.int_bits() else { return Folded::Unsure };
    let operand = |index: usize| expr.operands.get(index).map(|&operand| fold(context, operand));
    let value = match (expr.op, operand(0), operand(1)) {
        (Op::Cast(CastOp::PtrToInt), ..) if context[expr.operands[0]].named_global().is_some() => {
            return Folded::NoNumber;
        }
        (Op::Cast(CastOp::Trunc | CastOp::ZExt), Some(Folded::Number(value)), _) => value,
        (Op::Binary(op), Some(Folded::Number(left)), Some(Folded::Number(right))) => match op {
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Sub => left.wrapping_sub(right),
            BinaryOp::Xor => left ^ right,
            _ => return Folded::Unsure,
        },
        _ => return Folded::Unsure,
    };
    Folded::Number(value & u128::MAX >> (128 - bits))
}

/// Whether two constants of one type are sure to be different ones to LLVM, which gives each value one form.
pub(super) fn differ(context: &Context, one: Const, other: Const) -> bool {
    use ConstantKind::{Aggregate, Bytes, Expr, Splat, Zero};
    match (&context[one].kind, &context[other].kind) {
        _ if one == other => false,
        (Expr(_), _) | (_, Expr(_)) => {
            matches!((fold(context, one), fold(context, other)), (Folded::Number(one), Folded::Number(other)) if one != other)
        }
        (Aggregate(ones), Aggregate(others)) => {
            ones.iter().zip(others).any(|(&one, &other)| differ(context, one, other))
        }
        (Aggregate(_) | Splat(_), _) | (_, Aggregate(_) | Splat(_)) => false,
        (Bytes(_), Zero) | (Zero, Bytes(_)) => context.is_zero(one) != context.is_zero(other),
        (ConstantKind::PtrAuth(_), _) => false,
        _ => true,
    }
}

impl Checker<'_> {
    pub(super) fn special_constant(&self, kind: &ConstantKind) -> Result<(), String> {
        match kind {
            &ConstantKind::DsoLocalEquivalent(name) => {
                let is_code = self.module.global(name).is_none_or(|global| {
                    matches!(global.kind, GlobalKind::IFunc(_))
                        || matches!(self.context.kind(global.value_type), TypeKind::Function { .. } | TypeKind::Unknown)
                });
                super::require(is_code, "only a function, or an alias of one, has a `dso_local_equivalent`")
            }
            ConstantKind::PtrAuth(parts) if let Some(&switch) = parts.get(4) => self.require_in(
                Versions::since(22),
                matches!(self.context[switch].kind, ConstantKind::Global(_) | ConstantKind::Zero),
                "the last operand of `ptrauth` is a global or `null`",
            ),
            _ => Ok(()),
        }
    }
}
