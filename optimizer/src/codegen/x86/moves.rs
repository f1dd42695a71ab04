//! The moves that the allocator asks for.

use super::X86;
use super::opcodes::Opcode::{self, *};
use crate::codegen::arrange::Sequence;
use crate::codegen::frame::Frame;
use crate::codegen::low::{Constant, Function, Value};
use crate::codegen::machine::{Address, Arg, Base, Relocation};
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Reg, Room, Size};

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
