//! Which instructions each operation of the low IR becomes.

mod atomics;
mod conditions;
mod fields;
mod floats;
mod forms;
mod integers;
mod memory;
mod shuffles;
mod system;
mod vectors;

pub(crate) use self::memory::is_ordered;
pub(crate) use self::system::exit;
use super::AArch64;
use super::opcodes::Opcode;
use crate::codegen::low::{Inst, Op};
use crate::codegen::registers::Size;
use crate::codegen::select::Selection;

type Selector<'a> = Selection<'a, AArch64>;

pub(crate) fn instruction(s: &mut Selector<'_>, inst: &Inst) {
    let args = &inst.args[..];
    let result = match inst.op {
        Op::Copy => {
            let (copy, _) = s.modify(args[0], s.low.room(inst.result), Size::Vector);
            s.finish_with(copy)
        }
        Op::Int(op, size) => integers::binary(s, op, size, [args[0], args[1]], inst.result),
        Op::Extend { signed, from, to } => fields::extend(s, signed, from, to, args[0]),
        Op::Funnel { left, size } => integers::funnel(s, left, size, args),
        Op::ByteSwap(size) => s.int(Opcode::Rev, size, args),
        Op::BitReverse(size) => s.int(Opcode::Rbit, size, args),
        Op::Count { what, size, .. } => integers::count(s, what, size, args[0]),
        Op::Divide { .. } | Op::MultiplyFully { .. } | Op::Checked { .. } | Op::Carrying { .. } => {
            return integers::with_several_results(s, inst);
        }
        Op::Compare(..) | Op::CompareLimbs(_) | Op::FloatCompare { .. } => {
            let condition = conditions::compare(s, inst);
            conditions::set_if(s, condition)
        }
        Op::Select => conditions::select(s, args, s.low.room(inst.result)),
        Op::Float(op, shape) => floats::arithmetic(s, op, shape, args),
        Op::IntToFloat { .. } | Op::FloatToInt { .. } | Op::ResizeFloat { .. } => floats::convert(s, inst.op, args[0]),
        Op::MoveBits(size) => s.move_bits(args[0], size),
        Op::Packed(op, shape) => vectors::packed(s, op, shape, inst),
        Op::Load(access) => memory::load(s, access, args, s.low.room(inst.result).class()),
        Op::Store(access) => return memory::store(s, access, args),
        Op::Bytes { fills } => return memory::bytes(s, fills, args),
        Op::Fence(ordering) => return atomics::fence(s, ordering),
        Op::Exchange { op, size } => atomics::exchange(s, op, size, [args[0], args[1]]),
        Op::CompareExchange(size) => return atomics::compare_exchange(s, size, inst),
        Op::Call(transfer) | Op::Arrive(transfer) => {
            system::call(s, transfer, args);
            s.results_in_registers(transfer, inst);
            return s.finish();
        }
        Op::System(op) => return system::system(s, op, inst),
        Op::Native(native) => return system::native(s, native, inst),
        Op::Extended(_) | Op::Update(..) => unreachable!("AArch64 does not have it"),
    };
    s.define(inst.result, result);
}
