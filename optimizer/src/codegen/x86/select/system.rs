//! Calls, the exits of blocks, the stack, and the processor's own intrinsics.

use super::forms::Source;
use super::{Selector, conditions, floats};
use crate::codegen::low::{Area, BlockId, Callee, Constant, Exit, Inst, Native, SystemOp, Value};
use crate::codegen::machine::{Address, Arg, Base, Relocation};
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Class, Room};
use crate::codegen::x86::intrinsics::{TABLE, Use};
use crate::codegen::x86::opcodes::Form;
use crate::codegen::x86::opcodes::Opcode::*;
use crate::codegen::x86::registers::{Cc, Condition, RAX, RBP, RDI, RDX, RSP};

/// Where the stack protector's secret is, from the thread pointer.
const GUARD_OFFSET: i32 = 40;

/// SSE code is slow while the upper halves of the registers are in use.
fn leave_avx(s: &mut Selector<'_>, transfer: u32) {
    if s.has_wide_values() && !s.low.transfers[transfer as usize].passes_wide {
        s.line(Zeroupper, &[]);
    }
}

fn move_stacked(s: &mut Selector<'_>, transfer: u32, pushes: bool) {
    let mut stacked = s.low.transfers[transfer as usize].stacked.clone();
    if pushes {
        stacked.reverse();
    }
    stacked.into_iter().for_each(|(stored, offset)| {
        floats::x87_access(s, pushes, stored, Address::new(Base::Frame(Area::Locals), offset))
    });
}

/// Makes the call the open instruction.
pub(crate) fn call(s: &mut Selector<'_>, transfer: u32, args: &[Value]) {
    s.arguments_in_registers(transfer, args);
    let target = match (s.low.transfers[transfer as usize].callee, args.last()) {
        (Callee::Assembly(index), _) => return s.verbatim(index),
        (Callee::ThreadLookup(symbol), _) => {
            leave_avx(s, transfer);
            let entry = Address::new(Base::Symbol(symbol, Relocation::ThreadLookup), 0);
            let lookup = s.low.add_symbol("__tls_get_addr".to_owned());
            s.line(PaddedLea, &[Arg::Real(RDI, Quad), Arg::Memory(entry, None)]).line(Padding, &[]);
            s.line(Call, &[Arg::Symbol(lookup, Relocation::Plt)]);
            return;
        }
        (Callee::Pointer, Some(&pointer)) => {
            s.read_source(s.in_memory(pointer, Quad).map_or(pointer.into(), Source::Memory), Quad)
        }
        (callee, _) => match callee.symbol() {
            Some(symbol) => symbol,
            None => return,
        },
    };
    leave_avx(s, transfer);
    s.line(Call, &[target]);
    if s.low.needs.marks_landings && s.low.transfers[transfer as usize].returns_twice {
        s.line(Endbr64, &[]);
    }
    move_stacked(s, transfer, false);
}

pub(crate) fn exit(s: &mut Selector<'_>, block: BlockId) -> Option<Condition> {
    let args = s.low.blocks[block].args.clone();
    match s.low.blocks[block].exit {
        Exit::Branch { .. } => return Some(conditions::condition(s, args[0], true)),
        Exit::Unreachable => _ = s.line(Ud2, &[]),
        Exit::Return(transfer) | Exit::TailCall(transfer) => {
            s.arguments_in_registers(transfer, &args);
            move_stacked(s, transfer, true);
            leave_avx(s, transfer);
        }
        Exit::Call { transfer, .. } => call(s, transfer, &args),
        Exit::Indirect(_) => {
            let address = s.read_source(s.in_memory(args[0], Quad).map_or(args[0].into(), Source::Memory), Quad);
            s.line(Jmp, &[address]);
        }
        Exit::Table { .. } => {
            let table = s.low.intern(Constant::Table(block as u32), Room::Int);
            let entry = Address { base: Base::Register(table), index: Some((args[0], 4)), offset: 0 };
            let distance = s.map(Movsx, (Class::Int, Quad), Source::Memory(entry), Long, None);
            let address = s.update(Add, Quad, distance, table);
            let address = s.read(address, Quad);
            s.line(Jmp, &[address]);
        }
        Exit::Jump => {}
    }
    None
}

pub(crate) fn system(s: &mut Selector<'_>, op: SystemOp, inst: &Inst) {
    let load = |s: &mut Selector<'_>, base, offset| {
        s.map(Mov, (Class::Int, Quad), Source::Memory(Address::new(base, offset)), Quad, None)
    };
    let result = match op {
        SystemOp::StackPointer | SystemOp::FramePointer => {
            s.need_frame();
            s.produce(
                Mov.into(),
                (Class::Int, Quad),
                &[Arg::Real(if op == SystemOp::StackPointer { RSP } else { RBP }, Quad)],
                None,
            )
        }
        SystemOp::DynamicArea => s.sum(Quad, Address::new(Base::Frame(Area::AboveOutgoing), 0)),
        SystemOp::ReturnAddress => load(s, Base::Frame(Area::Incoming), -8),
        SystemOp::ThreadPointer => load(s, Base::Thread, 0),
        SystemOp::StackGuard => load(s, Base::Thread, GUARD_OFFSET),
        SystemOp::ThreadOffset(symbol) => load(s, Base::Symbol(symbol, Relocation::ThreadOffset), 0),
        SystemOp::CycleCounter => {
            let [low, high] = [RAX, RDX].map(|register| s.write_fixed(register));
            s.line(Rdtsc, &[]).finish();
            let high = s.update(Shl, Quad, high, 32);
            s.update(Or, Quad, high, low)
        }
        SystemOp::SetStackPointer => {
            let address = s.read(inst.args[0], Quad);
            return s.line(Mov, &[Arg::Real(RSP, Quad), address]).finish();
        }
        SystemOp::Trap => return s.line(Ud2, &[]).finish(),
        SystemOp::Breakpoint => return s.line(Int3, &[]).finish(),
        SystemOp::Prefetch { locality } => {
            let memory = s.memory(s.address(inst.args[0], None, 0), None);
            return s
                .line([Prefetchnta, Prefetcht2, Prefetcht1, Prefetcht0][usize::from(locality)], &[memory])
                .finish();
        }
    };
    s.define(inst.result, result);
}

pub(crate) fn native(s: &mut Selector<'_>, Native { row, from, to, immediate }: Native, inst: &Inst) {
    let (_, mnemonic, usage) = TABLE[usize::from(row)];
    let result = match (usage, &inst.args[..]) {
        (Use::Effect, args) => {
            let args: Vec<_> = args.iter().map(|&pointer| s.memory(s.address(pointer, None, 0), None)).collect();
            return s.line(mnemonic, &args).finish();
        }
        (Use::Atomic, &[pointer, value]) => {
            let (change, memory) =
                (s.read_direct(s.small_or_register(value, from), from), s.memory(s.address(pointer, None, 0), from));
            s.line(mnemonic, &[memory, change]).finish();
            let cc = Cc::all().nth(immediate.unwrap_or(0).into()).unwrap_or(Cc::Equal);
            conditions::set_if(s, Condition::Is(cc), inst.result)
        }
        (Use::Flag(cc), &[left, right]) => {
            let args = [s.read(left, from), s.read(right, from)];
            s.line(mnemonic, &args).finish();
            conditions::set_if(s, Condition::Is(cc), inst.result)
        }
        (Use::Integers, &[left, right]) if mnemonic.0.row().form == Form::Updates => {
            let ((result, target), input) = (s.modify(left, Room::Int, to), s.read(right, from));
            s.line(mnemonic, &[target, input]).finish_with(result)
        }
        (Use::Integers, &[left, right]) => {
            let inputs = [s.read(left, to), s.read(right, to)];
            s.produce(mnemonic, (Class::Int, to), &inputs, None)
        }
        (Use::Shift, &[value, count]) => s.shift_lanes(mnemonic, to, value, count),
        (Use::FirstLane, &[left, ref rest @ ..]) => {
            s.merge(mnemonic, Vector, left, Some(((*rest.first().unwrap_or(&left)).into(), Vector)), immediate)
        }
        (Use::Swapped, &[left, right]) => s.lanes(mnemonic, to, right, left),
        (_, &[left, right]) => s.lanes_with(mnemonic, to, left, right, immediate),
        (Use::Halves | Use::Shift, args) => s.each_lane(mnemonic, to, args[0], immediate),
        (_, args) => s.map_register(mnemonic, (s.low.room(inst.result).class(), to), args[0], from, immediate),
    };
    s.define(inst.result, result);
}
