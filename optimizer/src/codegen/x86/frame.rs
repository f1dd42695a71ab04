//! The prologue, the epilogue, and the moves that the allocator asks for.

use super::X86;
use super::opcodes::Opcode;
use super::opcodes::Opcode::*;
use super::registers::{Cc, R11, RBP, RSP};
use crate::codegen::arrange::{Kind, Sequence, Unwinding};
use crate::codegen::frame::{Frame, PAGE_BYTES, POINTER_DEPTH, Stack};
use crate::codegen::low::{Constant, Function, Value};
use crate::codegen::machine::{Address, Arg, Base, Register, Relocation};
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Reg, Room, Size};

pub(crate) static STACK: Stack =
    Stack { pointer: RSP, frame_pointer: RBP, link: None, red_zone: 128, least_align: 8, reaches_up: false };

const STACK_POINTER: Arg = Arg::Real(RSP, Quad);

/// Says how far `rsp` is below the top, unless the unwinder goes by `rbp`.
fn note_depth(code: &mut Sequence<X86>, frame: &Frame, depth: i32) {
    if !frame.needs.has_frame_pointer {
        code.put(Kind::Unwinding(Unwinding::Top(RSP, depth)));
    }
}

pub(crate) fn prologue(code: &mut Sequence<X86>, frame: &Frame) {
    for (register, depth) in frame.saves() {
        code.line(Push, &[Arg::Real(register, Quad)]);
        if register == RBP && frame.needs.has_frame_pointer {
            code.put(Kind::Unwinding(Unwinding::Top(RSP, depth)));
            code.line(Mov, &[Arg::Real(RBP, Quad), STACK_POINTER]);
            code.put(Kind::Unwinding(Unwinding::Top(RBP, depth)));
        }
        note_depth(code, frame, depth);
        code.put(Kind::Unwinding(Unwinding::Saved(register, -depth)));
    }
    if frame.reserved > 0 {
        code.line(Sub, &[STACK_POINTER, Arg::Immediate(frame.reserved.into())]);
        note_depth(code, frame, frame.pushed + frame.reserved);
    }
    if frame.needs.probes_stack && frame.reserved > PAGE_BYTES {
        touch_pages(code, frame);
    }
    if let Some(alignment) = frame.needs.realignment {
        code.line(And, &[STACK_POINTER, Arg::Immediate(-(alignment as i64))]);
    }
}

/// Reads a word of each page of the frame, from the top down.
fn touch_pages(code: &mut Sequence<X86>, frame: &Frame) {
    let (distance, page, again) = (Arg::Real(R11, Quad), Arg::Immediate(PAGE_BYTES.into()), code.label());
    let word = Address { index: Some((Register::Real(R11), 1)), ..Address::at(RSP, 0) };
    code.line(Mov, &[distance, Arg::Immediate(frame.reserved.into())]);
    code.define(again);
    code.line(Sub, &[distance, page]);
    code.line(Test, &[Arg::Memory(word, Some(Quad)), distance]);
    code.line(Cmp, &[distance, page]);
    code.line(J.when(Cc::AboveOrEqual), &[Arg::Label(again)]);
}

pub(crate) fn epilogue(code: &mut Sequence<X86>, frame: &Frame) {
    let mut pushed = frame.pushed;
    if frame.needs.moves_stack || frame.needs.realignment.is_some() {
        code.line(Lea, &[STACK_POINTER, Arg::Memory(Address::at(RBP, POINTER_DEPTH - pushed), None)]);
    } else if frame.reserved > 0 {
        code.line(Add, &[STACK_POINTER, Arg::Immediate(frame.reserved.into())]);
        note_depth(code, frame, pushed);
    }
    for &register in frame.saved.iter().rev() {
        code.line(Pop, &[Arg::Real(register, Quad)]);
        pushed -= 8;
        if !frame.needs.has_frame_pointer || register == RBP {
            code.put(Kind::Unwinding(Unwinding::Top(RSP, pushed)));
        }
    }
}

/// What loads or stores so much of a float register.
pub(crate) fn float_access(size: Size) -> Opcode {
    match size {
        Long => Movss,
        Quad => Movsd,
        _ => Movups,
    }
}

pub(crate) fn copy(code: &mut Sequence<X86>, to: Arg, from: Arg, room: Room) {
    let opcode = match (room, to, from) {
        (Room::Int, ..) | (_, _, Arg::Immediate(_)) => Mov,
        (_, Arg::Real(..), Arg::Real(..)) => Movaps,
        _ => float_access(room.size()),
    };
    code.line(opcode, &[to, from]);
}

/// It leaves the flags alone, so it may stand between a compare and its user.
pub(crate) fn materialize(
    isa: &X86,
    code: &mut Sequence<X86>,
    low: &Function,
    frame: &Frame,
    to: Reg,
    constant: Value,
) {
    let (opcode, base, offset) = match low.constant(constant) {
        None | Some(Constant::Undefined) => return,
        Some(Constant::Int(number)) => {
            return match (u32::try_from(number), i32::try_from(number)) {
                (Ok(_), _) => code.line(Mov, &[Arg::Real(to, Long), Arg::Immediate(Long.signed(number))]),
                (_, fits) => {
                    code.line(if fits.is_ok() { Mov } else { Movabs }, &[Arg::Real(to, Quad), Arg::Immediate(number)])
                }
            };
        }
        Some(Constant::Bits(index)) => {
            let (pooled, count) = (&low.pool[index as usize], 2 + usize::from(isa.has_avx()));
            let register = Arg::Real(to, pooled.size);
            return match pooled.size {
                _ if pooled.is_all(0) => code.line(Xorps, &[register.sized(Vector); 3][..count]),
                Vector | Size::Wide if pooled.is_all(0xFF) && isa.takes_integers(pooled.size) => {
                    code.line(Pcmpeq.on(Long), &[register; 3][..count])
                }
                size => code
                    .line(float_access(size), &[register, Arg::Memory(Address::new(Base::Pool(index), 0), Some(size))]),
            };
        }
        Some(Constant::Frame(area, offset)) => (Lea, Base::Frame(area), offset),
        Some(Constant::Near(symbol, offset)) => (Lea, Base::Symbol(symbol, Relocation::Direct), offset),
        Some(Constant::Far(symbol)) => (Mov, Base::Symbol(symbol, Relocation::Got), 0),
        Some(Constant::Table(block)) => (Lea, Base::Table(block), 0),
    };
    code.line(
        opcode,
        &[Arg::Real(to, Quad), Arg::Memory(frame.resolve(Address::new(base, offset)), (opcode == Mov).then_some(Quad))],
    );
}
