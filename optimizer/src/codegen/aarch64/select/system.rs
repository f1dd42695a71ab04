//! Calls, the exits of blocks, the stack, and the processor's own intrinsics.

use super::{Selector, conditions, memory};
use crate::codegen::aarch64::opcodes::Opcode::*;
use crate::codegen::aarch64::opcodes::{Detail, Effect, Keyword, OPCODES};
use crate::codegen::aarch64::registers::{Condition, FP, LR, SCRATCH, SP, X0};
use crate::codegen::low::{
    Access, Area, BlockId, Callee, Constant, Exit, Inst, Native, Op, Shape, SymbolId, SystemOp, Value,
};
use crate::codegen::machine::{Address, Arg, Base, Relocation};
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Class, Reg, Room};

const TRAP: Arg = Arg::Immediate(1);
const BREAKPOINT: Arg = Arg::Immediate(0xF000);

/// Makes the call the open instruction.
pub(crate) fn call(s: &mut Selector<'_>, transfer: u32, args: &[Value]) {
    s.arguments_in_registers(transfer, args);
    match (s.low.transfers[transfer as usize].callee, args.last()) {
        (Callee::Assembly(index), _) => return s.verbatim(index),
        (Callee::ThreadLookup(symbol), _) => look_up(s, symbol),
        (Callee::Pointer, Some(&pointer)) => {
            let target = s.read(pointer, Quad);
            s.line(Blr, &[target]);
        }
        (callee, _) => match callee.symbol() {
            Some(symbol) => _ = s.line(Bl, &[symbol]),
            None => return,
        },
    }
    s.clobber(&[LR]);
    if s.low.needs.marks_landings && s.low.transfers[transfer as usize].returns_twice {
        s.line(Bti.naming(Keyword::AnyLanding), &[]);
    }
}

/// A thread-local variable has a record that starts with the function to call. Apple's gives the address, and ELF's
/// the distance from the thread pointer. The linker knows these lines, and may shorten them.
fn look_up(s: &mut Selector<'_>, symbol: SymbolId) {
    let [record, function, thread] = [X0, Reg::int(1), SCRATCH].map(|register| Arg::Real(register, Quad));
    let entry = |size| Arg::Memory(Address::new(Base::Symbol(symbol, Relocation::ThreadLookup), 0), size);
    s.line(Adrp, &[record, entry(None)]);
    if s.isa.is_apple {
        s.line(Ldr.with(Detail::InPage), &[record, record, entry(Some(Quad))]);
        s.line(Ldr.with(Detail::Exact), &[function, Arg::Memory(Address::at(X0, 0), Some(Quad))])
            .line(Blr, &[function]);
    } else {
        s.line(Ldr.with(Detail::InPage), &[function, record, entry(Some(Quad))]);
        s.line(Add.with(Detail::InPage), &[record, record, entry(None)]);
        s.line(Tlsdesccall, &[Arg::Symbol(symbol, Relocation::Direct)]).line(Blr, &[function]);
        s.line(Mrs.naming(Keyword::ThreadPointer), &[thread]).line(Add, &[record, thread, record]);
    }
}

/// Whether a block's last instruction is a call that is not to return. A function's end stops the program even so.
fn never_gets_there(s: &Selector<'_>, block: BlockId) -> bool {
    let last = s.low.blocks[block].insts.last().map(|&inst| s.low.inst(inst).op);
    let is_call = matches!(last, Some(Op::Call(call)) if s.low.transfers[call as usize].callee.symbol().is_some());
    last == Some(Op::System(SystemOp::Trap)) || is_call && s.low.order.last() != Some(&block)
}

pub(crate) fn exit(s: &mut Selector<'_>, block: BlockId) -> Option<Condition> {
    let args = s.low.blocks[block].args.clone();
    let jump_to = |s: &mut Selector<'_>, address| {
        let target = s.read(address, Quad);
        s.line(Br, &[target]);
    };
    match s.low.blocks[block].exit {
        Exit::Branch { .. } => return Some(conditions::condition(s, args[0], true)),
        Exit::Unreachable if never_gets_there(s, block) => {}
        Exit::Unreachable => _ = s.line(Brk, &[TRAP]),
        Exit::Return(transfer) | Exit::TailCall(transfer) => s.arguments_in_registers(transfer, &args),
        Exit::Call { transfer, .. } => call(s, transfer, &args),
        Exit::Indirect(_) => jump_to(s, args[0]),
        Exit::Table { .. } => {
            let table = s.low.intern(Constant::Table(block as u32), Room::Int);
            let entry = Access { scale: 4, signed_to: Some(Quad), ..Access::plain(Long) };
            let distance = memory::load(s, entry, &[table, args[0]], Class::Int);
            let address = s.int(Add, Quad, &[table, distance]);
            jump_to(s, address);
        }
        Exit::Jump => {}
    }
    None
}

pub(crate) fn system(s: &mut Selector<'_>, op: SystemOp, inst: &Inst) {
    let from = |s: &mut Selector<'_>, opcode, base, offset| {
        let source = s.memory(Address::new(base, offset), (opcode == Ldr).then_some(Quad));
        s.produce(opcode, (Class::Int, Quad), &[source])
    };
    let result = match op {
        SystemOp::StackPointer | SystemOp::FramePointer => {
            s.need_frame();
            s.produce(Mov, (Class::Int, Quad), &[Arg::Real(if op == SystemOp::StackPointer { SP } else { FP }, Quad)])
        }
        SystemOp::DynamicArea => from(s, Adr, Base::Frame(Area::AboveOutgoing), 0),
        SystemOp::ReturnAddress => from(s, Ldr, Base::Frame(Area::Incoming), -8),
        SystemOp::ThreadOffset(symbol) => from(s, Ldr, Base::Symbol(symbol, Relocation::ThreadOffset), 0),
        SystemOp::ThreadPointer => s.int(Mrs.naming(Keyword::ThreadPointer), Quad, &[]),
        SystemOp::CycleCounter => s.int(Mrs.naming(Keyword::Counter), Quad, &[]),
        SystemOp::SetStackPointer => {
            let address = s.read(inst.args[0], Quad);
            return s.line(Mov, &[Arg::Real(SP, Quad), address]).finish();
        }
        SystemOp::Trap => return s.line(Brk, &[TRAP]).finish(),
        SystemOp::Breakpoint => return s.line(Brk, &[BREAKPOINT]).finish(),
        SystemOp::Prefetch { locality } => {
            let memory = s.memory(Address::new(Base::Register(inst.args[0]), 0), None);
            return s.line(Prfm.naming(Keyword::Locality(locality)), &[memory]).finish();
        }
        SystemOp::StackGuard => unreachable!("AArch64 does not have it"),
    };
    s.define(inst.result, result);
}

pub(crate) fn native(s: &mut Selector<'_>, Native { row, from, to, immediate }: Native, inst: &Inst) {
    let (opcode, shape, number) = (OPCODES[usize::from(row)], Shape { lane: from, size: to }, immediate.map(u32::from));
    let result = match (opcode.row().effect, &inst.args[..]) {
        _ if opcode == Mrs => s.int(Mrs.naming(Keyword::FloatControl), Quad, &[]),
        (Effect::Bars, _) => {
            return s.line(opcode, number.map(|number| Arg::Immediate(number.into())).as_slice()).finish();
        }
        (Effect::Updates, args) => s.update_lanes(opcode.of(shape), args, number),
        (_, &[sum, data]) if s.low.room(inst.result) == Room::Int => {
            let inputs = [s.input(sum, Long), s.input(data, from)];
            s.produce(opcode, (Class::Int, Long), &inputs)
        }
        (_, args) => s.floats(opcode.of(shape), Vector, args, number),
    };
    s.define(inst.result, result);
}
