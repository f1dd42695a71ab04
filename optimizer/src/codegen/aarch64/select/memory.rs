//! Loads and stores.

use ir_syntax::ir::Ordering;

use super::Selector;
use crate::codegen::aarch64::opcodes::Opcode::*;
use crate::codegen::aarch64::opcodes::{Detail, Line};
use crate::codegen::aarch64::reach::SYMBOL_OFFSETS;
use crate::codegen::aarch64::registers::{Cc, SCRATCH};
use crate::codegen::low::{Access, Constant, Value};
use crate::codegen::machine::{Address, Arg, Base, Register, Relocation};
use crate::codegen::registers::Size::{Byte, Long, Quad};
use crate::codegen::registers::{Class, Room, Size};

/// A block that runs more often than this keeps the addresses of globals in registers.
const BUSY: f32 = 2.0;

/// Whether an access needs `ldar` or `stlr`, whose address is a register alone.
pub(crate) fn is_ordered(ordering: Option<Ordering>) -> bool {
    !matches!(ordering, None | Some(Ordering::Unordered | Ordering::Monotonic))
}

/// The memory at the register of an operand.
pub(crate) fn pointee(pointer: Arg, offset: i32, size: Size) -> Arg {
    let Arg::Operand(slot, _) = pointer else { unreachable!("the pointer has just been made an operand") };
    Arg::Memory(Address::new(Base::Register(Register::Operand(slot)), offset), Some(size))
}

/// `args` are the base and the index.
pub(crate) fn place(s: &mut Selector<'_>, access: Access, args: &[Value]) -> (Arg, Detail) {
    let Access { size, offset, scale, .. } = access;
    let mut detail = if access.is_exact { Detail::Exact } else { Detail::Plain };
    let address = match (s.low.constant(args[0]), args.get(1)) {
        (_, Some(&index)) => {
            let extended = s.as_extension(index, Quad).filter(|(_, extension)| extension.from == Long);
            detail = extended.map_or(detail, |(_, extension)| Detail::Extended(extension, 0));
            Address { base: Base::Register(args[0]), index: Some((extended.map_or(index, |it| it.0), scale)), offset }
        }
        _ if is_ordered(access.ordering) => Address::new(Base::Register(args[0]), offset),
        (Some(Constant::Frame(area, start)), _) => Address::new(Base::Frame(area), start + offset),
        // The linker has room only for a place in the page that is a multiple of the size.
        (Some(Constant::Near(symbol, start)), _)
            if s.frequency() <= BUSY
                && SYMBOL_OFFSETS.contains(&(start + offset))
                && (s.low.symbols[symbol as usize].align | (start + offset) as u64)
                    .is_multiple_of(size.bytes().into()) =>
        {
            Address::new(Base::Symbol(symbol, Relocation::Direct), start + offset)
        }
        _ => Address::new(Base::Register(args[0]), offset),
    };
    (s.memory(address, size), detail)
}

pub(crate) fn load(s: &mut Selector<'_>, access: Access, args: &[Value], class: Class) -> Value {
    let (source, detail) = place(s, access, args);
    match (class, access.signed_to) {
        _ if is_ordered(access.ordering) => {
            let bits = s.produce(Ldar, (Class::Int, access.size), &[source]);
            if class == Class::Int { bits } else { s.move_bits(bits, access.size) }
        }
        (Class::Int, Some(to)) => s.produce(Ldrs.with(detail), (class, to), &[source]),
        _ => s.produce(Ldr.with(detail), (class, access.size), &[source]),
    }
}

pub(crate) fn store(s: &mut Selector<'_>, access: Access, args: &[Value]) {
    let (mut value, size, is_ordered) = (args[0], access.size, is_ordered(access.ordering));
    // A float's bits are often one `mov` away, where the float itself would be loaded.
    if let Some(bits) = s.low.pooled(value).filter(|_| size <= Quad).map(|pooled| pooled.lane(size, 0)) {
        value = s.low.int(bits as i64);
    } else if is_ordered && s.low.room(value) != Room::Int {
        value = s.move_bits(value, size);
    }
    let data = if s.low.room(value) == Room::Int { s.input(value, size) } else { s.read(value, size) };
    let (target, detail) = place(s, access, &args[1..]);
    s.line(if is_ordered { Stlr.into() } else { Str.with(detail) }, &[data, target]).finish();
}

/// A loop that copies or fills a byte at a time.
pub(crate) fn bytes(s: &mut Selector<'_>, fills: bool, args: &[Value]) {
    let [to, from, count] = [0, 1, 2].map(|index| s.modify(args[index], Room::Int, Quad).1);
    let (again, done, byte) = (s.label(), s.label(), if fills { from.sized(Byte) } else { Arg::Real(SCRATCH, Byte) });
    s.line(Cbz, &[count, done]).put(Line::label(again));
    if !fills {
        s.line(Ldr.with(Detail::MovesAfter), &[byte, pointee(from, 1, Byte)]);
    }
    s.line(Str.with(Detail::MovesAfter), &[byte, pointee(to, 1, Byte)]).line(Subs, &[count, count, Arg::Immediate(1)]);
    s.line(B.when(Cc::NotEqual), &[again]).put(Line::label(done)).finish();
}
