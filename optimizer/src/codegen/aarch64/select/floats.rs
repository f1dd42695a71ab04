//! Arithmetic on floats, alone or in lanes, and conversions.

use ir_syntax::ir::BinaryOp;

use super::Selector;
use crate::codegen::aarch64::opcodes::Opcode::*;
use crate::codegen::low::{FloatOp, Op, Rounding, Shape, Value};
use crate::codegen::registers::Class;

pub(crate) fn arithmetic(s: &mut Selector<'_>, op: FloatOp, shape: Shape, args: &[Value]) -> Value {
    let opcode = match op {
        FloatOp::Binary(BinaryOp::FAdd) => Fadd,
        FloatOp::Binary(BinaryOp::FSub) => Fsub,
        FloatOp::Binary(BinaryOp::FMul) => Fmul,
        FloatOp::Binary(_) => Fdiv,
        FloatOp::Negate => Fneg,
        FloatOp::Abs => Fabs,
        FloatOp::SquareRoot => Fsqrt,
        FloatOp::Extreme { max, keeps_nan } => {
            [[Fminnm, Fmin], [Fmaxnm, Fmax]][usize::from(max)][usize::from(keeps_nan)]
        }
        FloatOp::Round(Rounding::Even) => Frintn,
        FloatOp::Round(Rounding::Down) => Frintm,
        FloatOp::Round(Rounding::Up) => Frintp,
        FloatOp::Round(Rounding::ToZero) => Frintz,
        FloatOp::Round(Rounding::Current) => Frintx,
        FloatOp::Round(Rounding::CurrentQuietly) => Frinti,
        FloatOp::Round(Rounding::Away) => Frinta,
        FloatOp::Fused if shape.lanes() > 1 => {
            return s.update_lanes(Fmla.of(shape), &[args[2], args[0], args[1]], None);
        }
        FloatOp::Fused => match s.sole(args[0]).filter(|factor| factor.op == Op::Float(FloatOp::Negate, shape)) {
            Some(negation) => return s.floats(Fmsub.into(), shape.size, &[negation.args[0], args[1], args[2]], None),
            None => Fmadd,
        },
        FloatOp::Lesser | FloatOp::Greater => unreachable!("AArch64 does not have it"),
    };
    s.floats(opcode.of(shape), shape.size, args, None)
}

pub(crate) fn convert(s: &mut Selector<'_>, op: Op, value: Value) -> Value {
    let (opcode, from, to) = match op {
        Op::IntToFloat { signed, from, to } => (if signed { Scvtf } else { Ucvtf }, from, (Class::Float, to)),
        Op::FloatToInt { signed, from, to } => (if signed { Fcvtzs } else { Fcvtzu }, from, (Class::Int, to)),
        Op::ResizeFloat { from, to } => (Fcvt, from, (Class::Float, to)),
        _ => unreachable!("it is a conversion"),
    };
    let input = s.read(value, from);
    s.produce(opcode, to, &[input])
}
