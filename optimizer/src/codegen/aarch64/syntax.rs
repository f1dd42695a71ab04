//! Spells a line of assembly.

use std::fmt::Write;

use super::opcodes::{Detail, Extension, Mnemonic, Opcode};
use super::registers::{letter, name, vector_name};
use crate::codegen::emit::Names;
use crate::codegen::low::Shape;
use crate::codegen::machine::{Address, Arg, Base, Register, Relocation};
use crate::codegen::platform::Platform;
use crate::codegen::registers::{Class, Reg, Size};

pub(crate) fn instruction(text: &mut String, Mnemonic(opcode, detail): Mnemonic, args: &[Arg], names: &Names<'_>) {
    text.push('\t');
    let start = text.len();
    text.push_str(opcode.row().name);
    text.extend(suffix(Mnemonic(opcode, detail), args));
    let (mut letters, mut rest, mut is_first) = (opcode.row().operands.bytes(), args, true);
    loop {
        let kind = letters.next().unwrap_or(b'r');
        let keyword = if let (b'k', Detail::Keyword(keyword)) = (kind, detail) { Some(keyword) } else { None };
        if rest.is_empty() && keyword.is_none() {
            break;
        }
        if std::mem::take(&mut is_first) {
            Names::end_mnemonic(text, start);
        } else {
            text.push_str(", ");
        }
        match keyword {
            Some(keyword) => text.push_str(keyword.text()),
            None => rest = operand(text, kind, detail, rest, names),
        }
    }
    match detail {
        Detail::Shifted(shift, count) => _ = write!(text, ", {} #{count}", shift.row().name),
        Detail::Extended(how, count) if !matches!(args.last(), Some(Arg::Memory(..))) => extension(text, how, count),
        Detail::If(cc) if opcode != Opcode::B => text.extend([", ", cc.name()]),
        _ => {}
    }
}

fn suffix(Mnemonic(opcode, detail): Mnemonic, args: &[Arg]) -> [&'static str; 2] {
    let is_float = matches!(args.first(), Some(Arg::Real(register, _)) if register.class() == Class::Float);
    match (detail, args.last()) {
        (Detail::If(cc), _) if opcode == Opcode::B => [".", cc.name()],
        (Detail::Lanes(shape), _) if shape.size == Size::Vector && opcode.row().operands.contains('w') => ["2", ""],
        (_, Some(&Arg::Memory(_, Some(size @ (Size::Byte | Size::Word))))) if !is_float => [letter(size), ""],
        _ if matches!(opcode, Opcode::Ldrs | Opcode::Ldurs) => ["w", ""],
        _ => ["", ""],
    }
}

/// Writes the next operand, and gives the arguments after it.
fn operand<'a>(text: &mut String, kind: u8, detail: Detail, args: &'a [Arg], names: &Names<'_>) -> &'a [Arg] {
    match (kind, detail, args) {
        (b'e', Detail::Lanes(shape), &[Arg::Real(register, _), Arg::Immediate(index), ref rest @ ..]) => {
            _ = write!(text, "{}.{}[{index}]", vector_name(register), letter(shape.lane));
            return rest;
        }
        (_, Detail::InPage, &[Arg::Real(page, _), Arg::Memory(address, size)]) => {
            text.extend([if size.is_some() { "[" } else { "" }, name(page, Size::Quad), ", "]);
            symbol(text, address, true, names);
            text.push_str(if size.is_some() { "]" } else { "" });
            return &[];
        }
        (b'v' | b'w' | b'p' | b'b' | b't', Detail::Lanes(shape), &[Arg::Real(register, _), ..]) => {
            vector(text, kind, shape, register)
        }
        (b'P', _, &[Arg::Memory(address, _), ..]) => symbol(text, address, false, names),
        (b'h', _, &[Arg::Immediate(bits @ (..0 | 10..)), ..]) => _ = write!(text, "#{bits:#x}"),
        (b'f', _, &[Arg::Immediate(bits), ..]) => _ = write!(text, "#{:?}", f64::from_bits(bits as u64)),
        _ => match args[0] {
            Arg::Real(register, size) => text.push_str(name(register, size)),
            Arg::Zero(size) => text.push_str(if size >= Size::Quad { "xzr" } else { "wzr" }),
            Arg::Immediate(bits @ (..-0x1_0000 | 0x1_0000..)) => _ = write!(text, "#{bits:#x}"),
            Arg::Immediate(number) => _ = write!(text, "#{number}"),
            Arg::Memory(address, _) => memory(text, address, detail),
            Arg::Label(label) => names.write_label(text, "t", label),
            Arg::Block(id) => names.write_block(text, id),
            Arg::Symbol(id, _) => names.write_symbol(text, id, false),
            Arg::Operand(..) | Arg::Successor(_) => unreachable!("arranged code has real registers and labels"),
        },
    }
    &args[1..]
}

fn vector(text: &mut String, kind: u8, shape: Shape, register: Reg) {
    let shape = match kind {
        b'b' => shape.with_lane(Size::Byte),
        b't' => Shape { lane: Size::Byte, size: Size::Vector },
        b'w' => Shape { lane: shape.lane.doubled(), size: Size::Vector },
        b'p' => shape.with_lane(shape.lane.doubled()),
        _ if shape.lanes() == 1 => return text.push_str(name(register, shape.size)),
        _ => shape,
    };
    let [open, close] = if kind == b't' { ["{", "}"] } else { ["", ""] };
    _ = write!(text, "{open}{}.{}{}{close}", vector_name(register), shape.lanes(), letter(shape.lane));
}

fn extension(text: &mut String, Extension { signed, from }: Extension, count: u8) {
    text.extend([if signed { ", sxt" } else { ", uxt" }, if from == Size::Long { "w" } else { letter(from) }]);
    if count > 0 {
        _ = write!(text, " #{count}");
    }
}

/// A symbol's page, or its place within that.
fn symbol(text: &mut String, Address { base, offset, .. }: Address, is_within: bool, names: &Names<'_>) {
    let relocation = if let Base::Symbol(_, relocation) = base { relocation } else { Relocation::Direct };
    let (elf, macho) = match relocation {
        Relocation::Direct | Relocation::Plt => (["", ":lo12:"], "@PAGE"),
        Relocation::Got => ([":got:", ":got_lo12:"], "@GOTPAGE"),
        Relocation::ThreadOffset => ([":gottprel:", ":gottprel_lo12:"], "@TLVPPAGE"),
        Relocation::ThreadLookup => ([":tlsdesc:", ":tlsdesc_lo12:"], "@TLVPPAGE"),
    };
    if names.platform == Platform::ArmApple {
        names.write_anchor(text, &base);
        text.extend([macho, if is_within { "OFF" } else { "" }]);
    } else {
        text.push_str(elf[usize::from(is_within)]);
        names.write_anchor(text, &base);
    }
    if offset != 0 {
        _ = write!(text, "{offset:+}");
    }
}

fn memory(text: &mut String, Address { base, index, offset }: Address, detail: Detail) {
    let Base::Register(Register::Real(base)) = base else { unreachable!("each address has been brought within reach") };
    text.extend(["[", name(base, Size::Quad)]);
    match (index, detail) {
        (Some((Register::Real(index), scale)), Detail::Extended(how, _)) => {
            text.extend([", ", name(index, Size::Long)]);
            extension(text, how, scale.ilog2() as u8);
        }
        (Some((Register::Real(index), 1)), _) => text.extend([", ", name(index, Size::Quad)]),
        (Some((Register::Real(index), scale)), _) => {
            _ = write!(text, ", {}, lsl #{}", name(index, Size::Quad), scale.ilog2())
        }
        (_, Detail::MovesAfter) => return text.push_str(&format!("], #{offset}")),
        _ if offset != 0 => _ = write!(text, ", #{offset}"),
        _ => {}
    }
    text.push_str(if detail == Detail::MovesBefore { "]!" } else { "]" });
}
