//! The prologue and the epilogue.

use super::opcodes::Opcode::{self, *};
use super::opcodes::{Detail, Line};
use super::registers::{Cc, FP, LR, SCRATCH, SP};
use super::{AArch64, immediates};
use crate::codegen::arrange::{Kind, Sequence, Unwinding};
use crate::codegen::frame::{Frame, PAGE_BYTES, POINTER_DEPTH, STACK_ALIGN, Stack};
use crate::codegen::machine::{Address, Arg, Register};
use crate::codegen::registers::Reg;
use crate::codegen::registers::Size::Quad;

pub(crate) static STACK: Stack =
    Stack { pointer: SP, frame_pointer: FP, link: Some(LR), red_zone: 0, least_align: STACK_ALIGN, reaches_up: true };

/// A function that probes may leave so much of its frame untouched, since a call touches nothing.
const UNPROBED_BYTES: i32 = 1024;

fn sum(code: &mut Sequence<AArch64>, to: Reg, from: Reg, offset: i32) {
    immediates::sum(&mut |line| code.put(Kind::Line(line)), to, from, offset.into());
}

fn note_top(code: &mut Sequence<AArch64>, register: Reg, depth: i32) {
    code.put(Kind::Unwinding(Unwinding::Top(register, depth)));
}

/// The saved registers by ones and twos, from the top down, each group with its offset from the lowest.
fn groups(frame: &Frame) -> Vec<(Vec<Arg>, i32)> {
    let mut groups = Vec::<(Vec<Arg>, i32)>::new();
    for (register, depth) in frame.saves() {
        let (arg, offset) = (Arg::Real(register, Quad), frame.pushed - depth);
        match groups.last_mut() {
            Some((group, above))
                if *above == offset + 8
                    && matches!(group[..], [Arg::Real(one, _)] if one.class() == register.class()) =>
            {
                group.insert(0, arg);
                *above = offset;
            }
            _ => groups.push((vec![arg], offset)),
        }
    }
    groups
}

fn access(opcodes: [Opcode; 2], group: &[Arg], offset: i32, detail: Detail) -> Kind<super::Mnemonic> {
    let args = [group, &[Arg::Memory(Address::at(SP, offset), Some(Quad))]].concat();
    Kind::Line(Line::new(opcodes[group.len() - 1].with(detail), &args))
}

fn change_signing(code: &mut Sequence<AArch64>, frame: &Frame, opcode: Opcode) {
    if frame.signs_return() {
        code.line(opcode, &[]);
        code.put(Kind::Unwinding(Unwinding::SigningChanges));
    }
}

pub(crate) fn prologue(code: &mut Sequence<AArch64>, frame: &Frame) {
    change_signing(code, frame, Paciasp);
    let mut groups = groups(frame);
    match groups.pop_if(|_| immediates::is_unscaled(frame.pushed.into())) {
        Some((lowest, _)) => code.put(access([Str, Stp], &lowest, -frame.pushed, Detail::MovesBefore)),
        None => sum(code, SP, SP, -frame.pushed),
    }
    if frame.pushed > 0 {
        note_top(code, SP, frame.pushed);
    }
    groups.iter().rev().for_each(|(group, offset)| code.put(access([Str, Stp], group, *offset, Detail::Exact)));
    if frame.needs.has_frame_pointer {
        sum(code, FP, SP, frame.pushed - POINTER_DEPTH);
        note_top(code, FP, POINTER_DEPTH);
    }
    frame.saves().for_each(|(register, depth)| code.put(Kind::Unwinding(Unwinding::Saved(register, -depth))));
    sum(code, SP, SP, -frame.reserved);
    if frame.reserved > 0 && !frame.needs.has_frame_pointer {
        note_top(code, SP, frame.pushed + frame.reserved);
    }
    if frame.needs.probes_stack && frame.reserved > UNPROBED_BYTES {
        touch_pages(code, frame);
    }
    if let Some(alignment) = frame.needs.realignment {
        sum(code, SCRATCH, SP, 0);
        code.line(And, &[Arg::Real(SP, Quad), Arg::Real(SCRATCH, Quad), Arg::Immediate(-(alignment as i64))]);
    }
}

/// Reads a word of each page of the frame, from the top down.
fn touch_pages(code: &mut Sequence<AArch64>, frame: &Frame) {
    let (distance, again) = (Arg::Real(SCRATCH, Quad), code.label());
    let touch = |index| {
        Line::new(
            Ldr.with(Detail::Exact),
            &[Arg::Zero(Quad), Arg::Memory(Address { index, ..Address::at(SP, 0) }, Some(Quad))],
        )
    };
    if frame.reserved > PAGE_BYTES {
        let start = (frame.reserved - 1) / PAGE_BYTES * PAGE_BYTES;
        immediates::number(&mut |line| code.put(Kind::Line(line)), SCRATCH, start.into());
        code.define(again);
        code.put(Kind::Line(touch(Some((Register::Real(SCRATCH), 1)))));
        code.line(Subs, &[distance, distance, Arg::Immediate(PAGE_BYTES.into())]);
        code.line(B.when(Cc::NotEqual), &[Arg::Label(again)]);
    }
    code.put(Kind::Line(touch(None)));
}

pub(crate) fn epilogue(code: &mut Sequence<AArch64>, frame: &Frame) {
    if frame.needs.moves_stack || frame.needs.realignment.is_some() {
        sum(code, SP, FP, POINTER_DEPTH - frame.pushed);
    } else {
        sum(code, SP, SP, frame.reserved);
    }
    if frame.reserved > 0 || frame.needs.has_frame_pointer {
        note_top(code, SP, frame.pushed);
    }
    let mut groups = groups(frame);
    let lowest = groups.pop_if(|_| immediates::is_unscaled(frame.pushed.into()));
    groups.iter().for_each(|(group, offset)| code.put(access([Ldr, Ldp], group, *offset, Detail::Exact)));
    match lowest {
        Some((lowest, _)) => code.put(access([Ldr, Ldp], &lowest, frame.pushed, Detail::MovesAfter)),
        None => sum(code, SP, SP, frame.pushed),
    }
    if frame.pushed > 0 {
        note_top(code, SP, 0);
    }
    frame.saves().for_each(|(register, _)| code.put(Kind::Unwinding(Unwinding::Unsaved(register))));
    change_signing(code, frame, Autiasp);
}
