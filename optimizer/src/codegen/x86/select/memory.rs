//! Loads, stores and atomic operations.

use ir_syntax::ir::{BinaryOp, Ordering};

use super::forms::Source;
use super::{Selector, integers};
use crate::codegen::low::{Access, Inst, Op, Value};
use crate::codegen::machine::Address;
use crate::codegen::registers::Size::{Long, Quad};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::x86::moves::float_access;
use crate::codegen::x86::opcodes::Opcode::*;
use crate::codegen::x86::registers::{RAX, RBX, RCX, RDI, RDX, RSI};

pub(crate) fn load(s: &mut Selector<'_>, access: Access, args: &[Value], class: Class) -> Value {
    let (opcode, to) = match (class, access.signed_to) {
        // Only the aligned form is promised to be atomic.
        (Class::Float, _) if access.size == Size::Vector && access.ordering.is_some() => (Movaps, access.size),
        (Class::Float, _) => (float_access(access.size), access.size),
        (_, Some(to)) => (Movsx, to),
        _ if access.size < Long => (Movzx, Long),
        _ => (Mov, access.size),
    };
    s.map(opcode, (class, to), Source::Memory(s.accessed(access, args)), access.size, None)
}

pub(crate) fn store(s: &mut Selector<'_>, access: Access, args: &[Value]) {
    let (value, size, address) = (args[0], access.size, s.accessed(access, &args[1..]));
    if access.ordering.is_none() && update_in_place(s, size, address, value) {
        return;
    }
    let bits = s
        .low
        .pooled(value)
        .filter(|_| size <= Quad)
        .and_then(|pooled| i32::try_from(size.signed(pooled.lane(size, 0) as i64)).ok());
    let (opcode, source) = match (s.low.room(value), bits) {
        (_, Some(bits)) => (Mov, bits.into()),
        (Room::Int, _) => (Mov, s.small_or_register(value, size)),
        _ => (float_access(size), value.into()),
    };
    let (input, target) = (s.read_direct(source, size), s.memory(address, size));
    s.line(opcode, &[target, input]);
    // Every x86 store is a release. Only this order needs more: no later load may pass it.
    if access.ordering == Some(Ordering::SeqCst) {
        s.line(Mfence, &[]);
    }
    s.finish();
}

/// Makes one instruction of a load, an operation and a store to the same place, if this store ends such a run.
fn update_in_place(s: &mut Selector<'_>, size: Size, address: Address<Value>, value: Value) -> bool {
    use BinaryOp::{Add, And, Or, Sub, Xor};
    let Some(Inst { op: Op::Int(op @ (Add | Sub | And | Or | Xor), wide), args, .. }) = s.sole(value) else {
        return false;
    };
    let is_old = |operand| s.in_memory(operand, size) == Some(address);
    let change = match op {
        _ if wide < size => return false,
        _ if is_old(args[0]) => args[1],
        Add | And | Or | Xor if is_old(args[1]) => args[0],
        _ => return false,
    };
    let (change, target) = (s.read_direct(s.small_or_register(change, size), size), s.memory(address, size));
    s.line(integers::opcode(op), &[target, change]).finish();
    true
}

/// A locked instruction orders everything.
pub(crate) fn special(s: &mut Selector<'_>, inst: &Inst) {
    let args = &inst.args[..];
    match inst.op {
        Op::Fence(Ordering::SeqCst) => s.line(Mfence, &[]).finish(),
        Op::Exchange { op, size } => {
            let ((old, register), memory) =
                (s.modify(args[1], Room::Int, size), s.memory(s.address(args[0], None, 0), size));
            s.line(if op.is_some() { Xadd.locked() } else { Xchg.into() }, &[memory, register]).finish();
            s.define(inst.result, old);
        }
        Op::Update(op, size) => {
            let (change, memory) =
                (s.read_direct(s.small_or_register(args[1], size), size), s.memory(s.address(args[0], None, 0), size));
            s.line(integers::opcode(op).locked(), &[memory, change]).finish();
        }
        Op::CompareExchange(size) => {
            let (memory, limbs) = (s.memory(s.address(args[0], None, 0), size), args.len() / 2);
            if size == Size::Vector {
                args[1..].iter().zip([RAX, RDX, RBX, RCX]).for_each(|(&limb, register)| s.read_fixed(limb, register));
                s.line(Cmpxchg16b.locked(), &[memory]);
            } else {
                s.read_fixed(args[1], RAX);
                let new = s.read(args[2], size);
                s.line(Cmpxchg.locked(), &[memory, new]);
            }
            s.clobber(&[RAX, RDX][..limbs]);
            integers::results_in_pair(s, inst, limbs);
            integers::define_overflow(s, inst);
        }
        Op::Bytes { fills } => {
            let registers = [RDI, if fills { RAX } else { RSI }, RCX];
            args.iter().zip(registers).for_each(|(&input, register)| s.read_fixed(input, register));
            s.clobber(&registers);
            s.line(if fills { RepStosb } else { RepMovsb }, &[]).finish();
        }
        _ => {}
    }
}
