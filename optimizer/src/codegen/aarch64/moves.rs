//! The moves that the allocator asks for.

use super::opcodes::Opcode::*;
use super::{AArch64, immediates};
use crate::codegen::arrange::{Kind, Sequence};
use crate::codegen::frame::Frame;
use crate::codegen::low::{Constant, Function, Value};
use crate::codegen::machine::{Address, Arg, Base, Relocation};
use crate::codegen::registers::Size::{Byte, Quad};
use crate::codegen::registers::{Reg, Room};

pub(crate) fn copy(code: &mut Sequence<AArch64>, to: Arg, from: Arg, room: Room) {
    match (to, from) {
        (_, Arg::Immediate(_)) => code.line(Str, &[Arg::Zero(Quad), to]),
        (Arg::Memory(..), _) => code.line(Str, &[from, to]),
        (_, Arg::Memory(..)) => code.line(Ldr, &[to, from]),
        _ if room == Room::Int => code.line(Mov, &[to, from]),
        _ if room == Room::Float => code.line(Fmov, &[to, from]),
        _ => code.line(CopyLanes.on(Byte), &[to, from]),
    }
}

/// It leaves the flags alone, so it may stand between a compare and its user.
pub(crate) fn materialize(code: &mut Sequence<AArch64>, low: &Function, frame: &Frame, to: Reg, constant: Value) {
    let (base, offset, size) = match low.constant(constant) {
        None | Some(Constant::Undefined) => return,
        Some(Constant::Int(number)) => return immediates::number(&mut |line| code.put(Kind::Line(line)), to, number),
        Some(Constant::Bits(index)) => match immediates::bits(to, &low.pool[index as usize]) {
            Some(line) => return code.put(Kind::Line(line)),
            None => (Base::Pool(index), 0, Some(low.pool[index as usize].size)),
        },
        Some(Constant::Frame(area, offset)) => (Base::Frame(area), offset, None),
        Some(Constant::Near(symbol, offset)) => (Base::Symbol(symbol, Relocation::Direct), offset, None),
        Some(Constant::Far(symbol)) => (Base::Symbol(symbol, Relocation::Got), 0, Some(Quad)),
        Some(Constant::Table(block)) => (Base::Table(block), 0, None),
    };
    let source = Arg::Memory(frame.resolve(Address::new(base, offset)), size);
    code.line(if size.is_some() { Ldr } else { Adr }, &[Arg::Real(to, size.unwrap_or(Quad)), source]);
}
