//! Floating-point arithmetic. `float` and `double` have instructions; see `formats` for the others.

use ir_syntax::ir::{BinaryOp, FloatKind, FloatPredicate, Op, Type};

use super::terms::power_of_two;
use super::{Lowering, Term, calls, formats};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{self, ExtendedOp, FloatOp, PackedOp, Shape, Value};
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Scalar;

/// Of a scalar, or of a vector's lanes.
pub(crate) fn format(cx: &Lowering<'_>, term: Term) -> Result<FloatKind> {
    let kind = cx.context.scalar_type(cx.ty(term)).float_kind();
    kind.map_or_else(|| unsupported("a floating-point intrinsic on an integer"), Ok)
}

/// Does an operation on each register of its operands, if the processor has it for their type.
pub(crate) fn directly(cx: &mut Lowering<'_>, op: FloatOp, operands: &[Term]) -> Option<Term> {
    let ty = cx.ty(operands[0]);
    let shape = match (cx.shapes.scalar(ty).ok()?, cx.context.scalar_type(ty)) {
        (Scalar::Float(size), _) => Shape::scalar(size),
        (Scalar::Packed(packing), Type::FLOAT | Type::DOUBLE) => packing.shape,
        _ => return None,
    };
    if !cx.target.has(low::Op::Float(op, shape)) {
        return None;
    }
    Some(super::vectors::each_register(cx, ty, operands, |code, args| code.float(op, shape, args)))
}

pub(crate) fn binary(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
    let (ty, operands) = (cx.ty(left), [left, right]);
    match cx.scalar(left)? {
        _ if op == BinaryOp::FRem => math_call(cx, "fmod", ty, &operands),
        _ if let Some(result) = directly(cx, FloatOp::Binary(op), &operands) => Ok(result),
        Scalar::Extended => formats::in_extended_unit(cx, ExtendedOp::Binary(op), ty, &operands),
        Scalar::Quad => calls::library(cx, &format!("__{}tf3", &op.as_str()[1..]), ty, &operands),
        _ => formats::promoted(cx, Type::FLOAT, ty, &operands, |cx, ty, wider| cx.apply(Op::Binary(op), ty, wider)),
    }
}

/// One that `signals` raises an exception for a quiet NaN too.
pub(crate) fn compare(
    cx: &mut Lowering<'_>,
    predicate: FloatPredicate,
    signals: bool,
    left: Term,
    right: Term,
) -> Result<Term> {
    match cx.scalar(left)? {
        _ if let FloatPredicate::False | FloatPredicate::True = predicate => {
            cx.int(Type::I1, u8::from(predicate == FloatPredicate::True))
        }
        Scalar::Float(size) => {
            let args = [cx.value(left)?, cx.value(right)?];
            let holds = cx.code.value(low::Op::FloatCompare { predicate, size, signals }, &args, Room::Int);
            Ok(cx.single(Type::I1, holds))
        }
        Scalar::Extended => {
            formats::in_extended_unit(cx, ExtendedOp::Compare { predicate, signals }, Type::I1, &[left, right])
        }
        Scalar::Quad => formats::compare_quads(cx, predicate, signals, left, right),
        _ => formats::promoted(cx, Type::FLOAT, Type::I1, &[left, right], |cx, _, wider| {
            compare(cx, predicate, signals, wider[0], wider[1])
        }),
    }
}

/// A choice between the two floats that were compared, as one operation.
pub(crate) fn as_extreme(cx: &mut Lowering<'_>, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let compare = cx.code.function.producer(condition).filter(|compare| compare.effect == low::Effect::None)?;
    let (predicate, shape) = match compare.op {
        low::Op::FloatCompare { predicate, size, .. } => (predicate, Shape::scalar(size)),
        low::Op::Packed(PackedOp::FloatCompare(predicate), shape) => (predicate, shape),
        _ => return None,
    };
    let op = match (predicate, compare.args[..] == [yes, no], compare.args[..] == [no, yes]) {
        (FloatPredicate::Olt, true, _) | (FloatPredicate::Ogt, _, true) => FloatOp::Lesser,
        (FloatPredicate::Ogt, true, _) | (FloatPredicate::Olt, _, true) => FloatOp::Greater,
        _ => return None,
    };
    // The same registers may be chosen between as something wider than what was compared.
    let fits = [yes, no].iter().all(|&value| shape.lanes() > 1 || cx.code.function.room(value) == Room::Float);
    (fits && cx.target.has(low::Op::Float(op, shape))).then(|| cx.code.float(op, shape, &[yes, no]))
}

/// Calls the C library's function for the first argument's type, such as `sinf` for `sin`.
pub(crate) fn math_call(cx: &mut Lowering<'_>, name: &str, ty: Type, arguments: &[Term]) -> Result<Term> {
    let format = format(cx, arguments[0])?;
    if format.bits() == 16 {
        return formats::promoted(cx, Type::FLOAT, ty, arguments, |cx, ty, wider| math_call(cx, name, ty, wider));
    }
    match cx.unit.platform.math_function(name, format) {
        Some(function) => calls::library(cx, &function, ty, arguments),
        None => unsupported(format!("`{name}` of `{}`", cx.context.show_type(cx.ty(arguments[0])))),
    }
}

fn bitwise(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
    let (ty, scalar) = (cx.ty(left), cx.scalar(left)?);
    let shape = Shape { lane: Size::Quad, size: scalar.room().size().max(Size::Vector) };
    Ok(super::vectors::each_register(cx, ty, &[left, right], |code, args| match scalar {
        Scalar::Extended => code.int(op, Size::Quad, args[0], args[1]),
        _ => code.value(low::Op::Packed(PackedOp::Binary(op), shape), args, scalar.room()),
    }))
}

/// Combines each float of a term with a mask of its sign bit, or of all its other bits.
fn mask_sign(cx: &mut Lowering<'_>, op: BinaryOp, term: Term, sign_only: bool) -> Result<Term> {
    let bits = u128::try_from(power_of_two(cx.width(term) - 1) - u8::from(!sign_only)).unwrap_or(0);
    let mask = match cx.scalar(term)? {
        // The instruction reads a whole register's worth.
        Scalar::Float(_) | Scalar::Short(_) => {
            let mask = cx.code.function.lanes(Shape::scalar(Size::Vector), |_| bits);
            cx.single(cx.ty(term), mask)
        }
        _ => cx.float(cx.ty(term), bits)?,
    };
    bitwise(cx, op, term, mask)
}

pub(crate) fn negate(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    directly(cx, FloatOp::Negate, &[term]).map_or_else(|| mask_sign(cx, BinaryOp::Xor, term, true), Ok)
}

pub(crate) fn magnitude(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    directly(cx, FloatOp::Abs, &[term]).map_or_else(|| mask_sign(cx, BinaryOp::And, term, false), Ok)
}

pub(crate) fn copy_sign(cx: &mut Lowering<'_>, term: Term, sign: Term) -> Result<Term> {
    let (magnitude, sign) = (magnitude(cx, term)?, mask_sign(cx, BinaryOp::And, sign, true)?);
    bitwise(cx, BinaryOp::Or, magnitude, sign)
}
