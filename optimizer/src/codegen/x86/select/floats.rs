//! Floating-point arithmetic. `x86_fp80` goes through the x87 stack, which is empty again after each operation.

use ir_syntax::ir::BinaryOp;

use super::forms::Source;
use super::{Selector, conditions};
use crate::codegen::low::{ExtendedOp, FloatOp, Inst, Op, Rounding, Shape, Stored, Value};
use crate::codegen::machine::{Address, Arg};
use crate::codegen::registers::Size::{Long, Quad, Vector, Word};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::x86::opcodes::Mnemonic;
use crate::codegen::x86::opcodes::Opcode::*;

/// In the x87 control word.
const ROUND_TO_ZERO: i64 = 0xC00;

pub(crate) fn arithmetic(s: &mut Selector<'_>, op: FloatOp, shape: Shape, args: &[Value]) -> Value {
    let opcode = match op {
        FloatOp::Binary(BinaryOp::FAdd) => FloatAdd,
        FloatOp::Binary(BinaryOp::FSub) => FloatSub,
        FloatOp::Binary(BinaryOp::FMul) => FloatMul,
        FloatOp::Binary(_) => FloatDiv,
        FloatOp::Lesser => Min,
        FloatOp::Greater => Max,
        FloatOp::Negate | FloatOp::Abs | FloatOp::Extreme { .. } => unreachable!("x86 does not have it"),
        FloatOp::Fused => return fused(s, shape, args),
        FloatOp::SquareRoot => return unary(s, Sqrt.of(shape), shape, args[0], None),
        FloatOp::Round(rounding) => {
            // 4 means the current mode, and 8 keeps it from raising "inexact".
            let immediate = match rounding {
                Rounding::Current => 4,
                Rounding::CurrentQuietly => 12,
                fixed => 8 + fixed as u8,
            };
            return unary(s, Round.of(shape), shape, args[0], Some(immediate));
        }
    };
    s.folding(opcode.of(shape), shape.size, args[0], args[1], None)
}

/// A scalar instruction keeps part of its target, and would wait for whatever wrote that. So it works in place.
fn unary(s: &mut Selector<'_>, mnemonic: Mnemonic, shape: Shape, value: Value, immediate: Option<u8>) -> Value {
    match shape.lanes() {
        1 => s.merge(mnemonic, shape.size, value, Some((value.into(), shape.size)), immediate),
        _ => s.map(mnemonic, (Class::Float, shape.size), s.float_source(value, shape.size), shape.size, immediate),
    }
}

fn fused(s: &mut Selector<'_>, shape: Shape, args: &[Value]) -> Value {
    let size = shape.size;
    let is_in_memory = |value| matches!(s.float_source(value, size), Source::Memory(_));
    let dies = |value| s.has_one_use(value) && s.low.constant(value).is_none() && !is_in_memory(value);
    let (first, second) = if is_in_memory(args[0]) || dies(args[1]) && !dies(args[0]) && !dies(args[2]) {
        (args[1], args[0])
    } else {
        (args[0], args[1])
    };
    let (opcode, [changed, middle, last]) = if dies(args[2]) || !dies(first) {
        (Fmadd231, [args[2], first, second])
    } else {
        (Fmadd213, [first, second, args[2]])
    };
    let (result, target) = s.modify(changed, Room::of(Class::Float, size), size);
    let (middle, last) = (s.read(middle, size), s.read_source(s.float_source(last, size), size));
    s.line(opcode.of(shape), &[target, middle, last]).finish_with(result)
}

pub(crate) fn convert(s: &mut Selector<'_>, op: Op, value: Value) -> Value {
    match op {
        Op::IntToFloat { from, to, .. } => {
            // The conversion keeps the register's upper half, and would wait for whatever wrote that.
            let clean = s.low.splat(Shape::scalar(Quad), 0);
            let ((result, target), input) = (s.modify(clean, Room::Float, Vector), s.read(value, from));
            s.line(Cvtsi2.of(Shape::scalar(to)), &[target, target, input][usize::from(!s.isa.has_avx())..])
                .finish_with(result)
        }
        Op::FloatToInt { from, to, .. } => {
            s.map_register(if from == Long { Cvttss2si } else { Cvttsd2si }, (Class::Int, to), value, from, None)
        }
        _ => {
            let opcode = if op == (Op::ResizeFloat { from: Long, to: Quad }) { Cvtss2sd } else { Cvtsd2ss };
            unary(s, opcode.into(), Shape::scalar(Quad), value, None)
        }
    }
}

/// Adds a line to the open instruction that pushes a number on the x87 stack, or pops one.
pub(crate) fn x87_access(s: &mut Selector<'_>, pushes: bool, stored: Stored, address: Address<Value>) {
    let (opcodes, size) = match stored {
        Stored::Single => ([Fstp, Fld], Long),
        Stored::Double => ([Fstp, Fld], Quad),
        Stored::Extended => ([Fstp, Fld], Size::Ten),
        Stored::Integer => ([Fistp, Fild], Quad),
    };
    let memory = s.memory(address, size);
    s.line(opcodes[usize::from(pushes)], &[memory]);
}

pub(crate) fn extended(s: &mut Selector<'_>, op: ExtendedOp, inst: &Inst) {
    let places: Vec<_> = inst.args.iter().map(|&arg| s.address(arg, None, 0)).collect();
    match op {
        ExtendedOp::Binary(op) => {
            places[..2].iter().for_each(|&place| x87_access(s, true, Stored::Extended, place));
            let opcode = match op {
                BinaryOp::FAdd => Faddp,
                BinaryOp::FSub => Fsubp,
                BinaryOp::FMul => Fmulp,
                _ => Fdivp,
            };
            s.line(opcode, &[]);
            x87_access(s, false, Stored::Extended, places[2]);
        }
        ExtendedOp::Compare { predicate, signals } => {
            let (swaps, condition) = conditions::float_condition(predicate);
            [!swaps, swaps]
                .into_iter()
                .for_each(|index| x87_access(s, true, Stored::Extended, places[usize::from(index)]));
            s.line(if signals { Fcomip } else { Fucomip }, &[]).line(Fstp, &[]).finish();
            let holds = conditions::set_if(s, condition, inst.result);
            return s.define(inst.result, holds);
        }
        // Once the operand is loaded, its slot serves for the control word.
        ExtendedOp::Convert { from, to: Stored::Integer } => {
            x87_access(s, true, from, places[0]);
            let [usual, changed] = [places[0], places[0].plus(2)].map(|word| s.memory(word, Word));
            s.line(Fnstcw, &[usual])
                .line(Fnstcw, &[changed])
                .line(Or, &[changed, Arg::Immediate(ROUND_TO_ZERO)])
                .line(Fldcw, &[changed]);
            x87_access(s, false, Stored::Integer, places[1]);
            s.line(Fldcw, &[usual]);
        }
        ExtendedOp::Convert { from, to } => {
            x87_access(s, true, from, places[0]);
            x87_access(s, false, to, places[1]);
        }
    }
    s.finish();
}
