//! The prologue and the epilogue.

use super::X86;
use super::opcodes::Opcode::*;
use super::registers::{Cc, R11, RBP, RSP};
use crate::codegen::arrange::{Kind, Sequence, Unwinding};
use crate::codegen::frame::{Frame, PAGE_BYTES, POINTER_DEPTH, Stack};
use crate::codegen::machine::{Address, Arg, Register};
use crate::codegen::registers::Size::Quad;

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
