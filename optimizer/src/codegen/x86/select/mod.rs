//! Which instructions each operation of the low IR becomes.

mod conditions;
mod floats;
mod forms;
mod integers;
mod memory;
mod shuffles;
mod system;
mod vectors;

pub(crate) use self::system::exit;
use super::X86;
use super::opcodes::Opcode;
use crate::codegen::low::{Inst, Op};
use crate::codegen::registers::Size;
use crate::codegen::select::Selection;

type Selector<'a> = Selection<'a, X86>;

pub(crate) fn instruction(s: &mut Selector<'_>, inst: &Inst) {
    let args = &inst.args[..];
    let result = match inst.op {
        Op::Copy => {
            let (copy, _) = s.modify(args[0], s.low.room(inst.result), Size::Wide);
            s.finish_with(copy)
        }
        Op::Int(op, size) => integers::binary(s, op, size, [args[0], args[1]], inst.result),
        Op::Extend { signed, from, to } => integers::extend(s, signed, from, to, args[0]),
        Op::Funnel { left, size } => integers::funnel(s, left, size, args),
        Op::BitReverse(_) => unreachable!("x86 does not have it"),
        Op::ByteSwap(size) => s.alter(Opcode::Bswap, size, args[0]),
        Op::Count { what, size, may_be_zero } => integers::count(s, what, size, may_be_zero, args[0]),
        Op::Divide { .. } | Op::MultiplyFully { .. } | Op::Checked { .. } | Op::Carrying { .. } => {
            return integers::with_several_results(s, inst);
        }
        Op::Compare(..) | Op::CompareLimbs(_) | Op::FloatCompare { .. } => {
            let condition = conditions::compare(s, inst);
            conditions::set_if(s, condition, inst.result)
        }
        Op::Select => conditions::select(s, args, inst.result),
        Op::Float(op, shape) => floats::arithmetic(s, op, shape, args),
        Op::IntToFloat { .. } | Op::FloatToInt { .. } | Op::ResizeFloat { .. } => floats::convert(s, inst.op, args[0]),
        Op::MoveBits(size) => s.move_bits(args[0], size),
        Op::Extended(op) => return floats::extended(s, op, inst),
        Op::Packed(op, shape) => match vectors::packed(s, op, shape, inst) {
            Some(result) => result,
            None => return,
        },
        Op::Load(access) => memory::load(s, access, args, s.low.room(inst.result).class()),
        Op::Store(access) => return memory::store(s, access, args),
        Op::Fence(_) | Op::Exchange { .. } | Op::Update(..) | Op::CompareExchange(_) | Op::Bytes { .. } => {
            return memory::special(s, inst);
        }
        Op::Call(transfer) | Op::Arrive(transfer) => {
            system::call(s, transfer, args);
            s.results_in_registers(transfer, inst);
            return s.finish();
        }
        Op::System(op) => return system::system(s, op, inst),
        Op::Native(native) => return system::native(s, native, inst),
    };
    s.define(inst.result, result);
}
