//! Stack slots, fixed and dynamic, and the stack protector.

use ir_syntax::ir::{self, Align, BinaryOp, Flags, IntPredicate, Type};

use super::{Lowering, Term, addresses, calls, control};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::frame::{PAGE_BYTES, STACK_ALIGN};
use crate::codegen::low::{Area, Constant, Exit, Op, SystemOp, Value, Values};
use crate::codegen::registers::Size::Quad;
use crate::codegen::registers::{Class, Room};

const MAX_FRAME_BYTES: u64 = 1 << 30;
const MAX_ALIGN: u64 = 1 << 24;

fn reserve(cx: &mut Lowering<'_>, size: u64, align: u64) -> Result<i32> {
    let used = &mut cx.code.function.needs.locals_bytes;
    if size > MAX_FRAME_BYTES || *used + size > MAX_FRAME_BYTES {
        return unsupported("a stack frame of more than 1 GiB");
    }
    *used = (*used + size.max(1)).next_multiple_of(align);
    Ok(-(*used as i32))
}

/// The address of a new slot, which is aligned to at most 16 bytes.
pub(crate) fn slot(cx: &mut Lowering<'_>, size: u64, align: u64) -> Result<Value> {
    reserve(cx, size, align).map(|offset| cx.code.function.frame_address(Area::Locals, offset))
}

/// Likewise, with any alignment.
pub(crate) fn aligned_slot(cx: &mut Lowering<'_>, size: u64, align: u64) -> Result<Value> {
    let start = slot(cx, size.saturating_add(slack(align)), align.min(STACK_ALIGN))?;
    Ok(align_up(cx, start, align))
}

/// How far the next address with this alignment may be from one that is aligned as the stack is.
fn slack(align: u64) -> u64 {
    align.saturating_sub(STACK_ALIGN)
}

fn align_up(cx: &mut Lowering<'_>, start: Value, align: u64) -> Value {
    if slack(align) == 0 {
        return start;
    }
    let top = cx.code.offset(start, slack(align) as i64);
    cx.code.int_with(BinaryOp::And, Quad, top, -(align as i64))
}

/// One of three places of 16 bytes among the locals, for values on their way within one instruction's code.
pub(crate) fn scratch(cx: &mut Lowering<'_>, index: usize) -> Result<i32> {
    let start = if let Some(start) = cx.own.scratch { start } else { reserve(cx, 48, 16)? };
    Ok(*cx.own.scratch.insert(start) + 16 * index as i32)
}

pub(crate) fn alloca(cx: &mut Lowering<'_>, inst: ir::Inst, ty: Type, align: Option<Align>) -> Result<Term> {
    let function = cx.function;
    if function.flags(inst).contains(Flags::INALLOCA) {
        return unsupported("`alloca inalloca`");
    }
    cx.shapes.scalar(function.ty(inst))?;
    let (size, count) = (cx.size_of(ty)?, function.operands(inst).first().copied());
    let align = align.or(cx.types.align(ty)).map_or(1, Align::bytes);
    if align > MAX_ALIGN {
        return unsupported("a stack slot aligned beyond 16 MiB");
    }
    let address = match count.map_or(Some(1), |count| function.unsigned_constant(count)) {
        Some(count) if function.block_of(inst) == function.entry() => {
            aligned_slot(cx, size.saturating_mul(count.min(u64::MAX.into()) as u64), align)?
        }
        _ => {
            let count = match count {
                Some(count) => cx.operand(count).and_then(|count| cx.extended(count, false, Quad))?,
                None => cx.code.constant(1),
            };
            let start = grow(cx, count, size, slack(align))?;
            align_up(cx, start, align)
        }
    };
    Ok(cx.single(function.ty(inst), address))
}

fn grow(cx: &mut Lowering<'_>, count: Value, size: u64, slack: u64) -> Result<Value> {
    let code = &mut cx.code;
    let bytes = code.int_with(BinaryOp::Mul, Quad, count, size as i64);
    let bytes = code.offset(bytes, (slack + STACK_ALIGN - 1) as i64);
    let bytes = code.int_with(BinaryOp::And, Quad, bytes, -(STACK_ALIGN as i64));
    let old = code.value(Op::System(SystemOp::StackPointer), &[], Room::Int);
    let new = code.int(BinaryOp::Sub, Quad, old, bytes);
    if cx.own.requests.probes_stack {
        control::repeat(cx, &[old], |cx, state| {
            let lower = cx.code.offset(state[0], -i64::from(PAGE_BYTES));
            let goes_on = cx.code.compare(IntPredicate::Sgt, Quad, lower, new);
            let next = cx.code.select(goes_on, lower, new);
            set_pointer(cx, next);
            cx.code.load(Class::Int, Quad, next);
            cx.code.pin_last();
            Ok((goes_on, Values::from_elem(next, 1)))
        })?;
    } else {
        set_pointer(cx, new);
    }
    Ok(cx.code.value(Op::System(SystemOp::DynamicArea), &[], Room::Int))
}

pub(crate) fn set_pointer(cx: &mut Lowering<'_>, address: Value) {
    cx.code.act(Op::System(SystemOp::SetStackPointer), &[address]);
    cx.code.function.needs.moves_stack = true;
}

/// It is read anew each time, so that no copy waits on the stack.
fn secret(cx: &mut Lowering<'_>) -> Value {
    if cx.target.has(Op::System(SystemOp::StackGuard)) {
        return cx.code.value(Op::System(SystemOp::StackGuard), &[], Room::Int);
    }
    let variable = Constant::Far(addresses::library_symbol(cx, "__stack_chk_guard"));
    let address = cx.code.function.intern(variable, Room::Int);
    let secret = cx.code.load(Class::Int, Quad, address);
    cx.code.pin_last();
    secret
}

/// Puts the secret above all other slots, where an overflow passes on its way to the return address.
pub(crate) fn place_guard(cx: &mut Lowering<'_>) -> Result<()> {
    let (slot, secret) = (slot(cx, 8, 8)?, secret(cx));
    cx.code.store(Quad, slot, secret);
    cx.own.guard = Some(slot);
    Ok(())
}

/// Ends the program if the secret has been overwritten.
pub(crate) fn check_guard(cx: &mut Lowering<'_>) -> Result<()> {
    let Some(slot) = cx.own.guard else { return Ok(()) };
    let secret = secret(cx);
    let kept = cx.code.load(Class::Int, Quad, slot);
    let is_damaged = cx.code.compare(IntPredicate::Ne, Quad, secret, kept);
    let (failure, rest) = (cx.code.add_block(0.0, []), cx.code.add_block(cx.code.frequency(), []));
    cx.code.end(Exit::Branch { inverted: None }, &[is_damaged], &[failure, rest]);
    control::start_at_end(cx, failure);
    calls::library(cx, "__stack_chk_fail", Type::VOID, &[])?;
    cx.code.end(Exit::Unreachable, &[], &[]);
    control::start(cx, rest);
    Ok(())
}
