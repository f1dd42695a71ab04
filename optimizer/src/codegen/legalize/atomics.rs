//! Fences and atomic read-modify-write operations. Each of those is made sequentially consistent.

use ir_syntax::ir::{self, AtomicOp, BinaryOp, IntPredicate, Type};
use ir_syntax::meaning::{Extreme, Intrinsic, Order};

use super::{Lowering, Term, control, memory};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Access, Op, Value, Values};
use crate::codegen::registers::{Room, Size};

/// The size of an access that the processor makes atomically.
pub(crate) fn size(cx: &Lowering<'_>, access: Option<ir::Access>, ty: Type) -> Result<Size> {
    let bits = cx.types.bits(ty).unwrap_or(u64::MAX);
    if bits > 128 {
        return unsupported("an atomic access of more than 16 bytes");
    }
    if access.and_then(|access| access.align).is_some_and(|align| align.bytes() < bits / 8) {
        return unsupported("an atomic access that is not aligned to its size");
    }
    Ok(if bits > 64 { Size::Vector } else { Size::holding(bits as u32) })
}

pub(crate) fn atomic(cx: &mut Lowering<'_>, inst: ir::Inst, operands: &[Term]) -> Result<Term> {
    let op = cx.function.op(inst);
    let &[pointer, term, ref new @ ..] = operands else {
        // Within one thread, only this compiler could change the order.
        let across_threads = op.access().filter(|access| &cx.context[access.sync_scope] != b"singlethread");
        cx.code
            .act(Op::Fence(across_threads.and_then(|access| access.ordering).unwrap_or(ir::Ordering::Monotonic)), &[]);
        return Ok(cx.nothing());
    };
    let (size, address) = (size(cx, op.access(), cx.ty(term))?, cx.value(pointer)?);
    let ir::Op::AtomicRmw(operation, _) = op else {
        let (expected, new) = (cx.parts(term), cx.parts(new[0]));
        let results = compare_exchange(cx, size, address, &expected, &new);
        return Ok(cx.term(cx.function.ty(inst), results));
    };
    let ty = cx.ty(term);
    match as_binary(operation).map(|op| Op::Update(op, size)) {
        Some(op) if cx.terms.uses[inst] == 0 && ty.is_int() && size != Size::Vector && cx.target.has(op) => {
            let value = cx.value(term)?;
            cx.code.act(op, &[address, value]);
            Ok(term)
        }
        _ => update(cx, operation, size, address, term),
    }
}

fn as_binary(operation: AtomicOp) -> Option<BinaryOp> {
    Some(match operation {
        AtomicOp::Add => BinaryOp::Add,
        AtomicOp::Sub => BinaryOp::Sub,
        AtomicOp::And => BinaryOp::And,
        AtomicOp::Or => BinaryOp::Or,
        AtomicOp::Xor => BinaryOp::Xor,
        AtomicOp::FAdd => BinaryOp::FAdd,
        AtomicOp::FSub => BinaryOp::FSub,
        _ => return None,
    })
}

fn compare_exchange(cx: &mut Lowering<'_>, size: Size, address: Value, expected: &[Value], new: &[Value]) -> Values {
    cx.code.emit(Op::CompareExchange(size), &[&[address], expected, new].concat(), vec![Room::Int; new.len() + 1])
}

/// An atomic load of 16 bytes. Where no instruction does that, replacing zero by zero changes nothing.
pub(crate) fn load_pair(cx: &mut Lowering<'_>, address: Value, ty: Type) -> Result<Term> {
    let whole = Op::Load(Access { ordering: Some(ir::Ordering::SeqCst), ..Access::plain(Size::Vector) });
    if cx.target.has(whole) {
        let bits = cx.code.value(whole, &[address], Room::Vector);
        cx.code.pin_last();
        let quad = cx.single(Type::float(ir::FloatKind::Fp128), bits);
        return cx.bitcast(quad, ty);
    }
    let zero = [cx.code.constant(0); 2];
    let old = compare_exchange(cx, Size::Vector, address, &zero, &zero);
    let old = cx.term(Type::I128, old[..2].into());
    cx.bitcast(old, ty)
}

/// Gives the old value.
pub(crate) fn update(
    cx: &mut Lowering<'_>,
    operation: AtomicOp,
    size: Size,
    address: Value,
    operand: Term,
) -> Result<Term> {
    let (ty, integer) = (cx.ty(operand), cx.integer_like(cx.ty(operand))?);
    let op = as_binary(if operation == AtomicOp::Sub { AtomicOp::Add } else { operation });
    let (exchange, is_direct) = (Op::Exchange { op, size }, operation == AtomicOp::Xchg || op.is_some() && ty.is_int());
    let old = if is_direct && size != Size::Vector && cx.target.has(exchange) {
        let bits = if operation == AtomicOp::Sub { cx.negated(operand)? } else { cx.bits_of(operand)? };
        let value = cx.value(bits)?;
        cx.code.emit(exchange, &[address, value], [Room::Int])
    } else {
        // The first guess need not be right: failing reads the value.
        let guess = memory::load(cx, integer, address).map(|guess| cx.parts(guess))?;
        control::repeat(cx, &guess, |cx, expected| {
            let old = cx.term(integer, expected.into());
            let new = cx.bitcast(old, ty).and_then(|old| updated(cx, operation, old, operand))?;
            let new = cx.bits_of(new).map(|bits| cx.parts(bits))?;
            let mut found = compare_exchange(cx, size, address, expected, &new);
            let succeeded = found.remove(new.len());
            Ok((cx.code.int_with(BinaryOp::Xor, Size::Long, succeeded, 1), found))
        })?
    };
    let old = cx.term(integer, old);
    cx.bitcast(old, ty)
}

fn updated(cx: &mut Lowering<'_>, operation: AtomicOp, old: Term, operand: Term) -> Result<Term> {
    use AtomicOp::*;
    use IntPredicate::{Sgt, Slt, Uge, Ugt, Ult};
    let extreme = match operation {
        Xchg => return Ok(operand),
        _ if let Some(op) = as_binary(operation) => return cx.binary(op, old, operand),
        Nand => return cx.binary(BinaryOp::And, old, operand).and_then(|both| cx.binary_with(BinaryOp::Xor, both, -1)),
        Max => return cx.pick(Sgt, old, operand),
        Min => return cx.pick(Slt, old, operand),
        UMax => return cx.pick(Ugt, old, operand),
        UMin => return cx.pick(Ult, old, operand),
        UIncWrap => {
            let (next, zero) = (cx.binary_with(BinaryOp::Add, old, 1)?, cx.int(cx.ty(old), 0)?);
            return cx.icmp(Uge, old, operand).and_then(|wraps| cx.choice(wraps, zero, next));
        }
        // Zero wraps to the largest number, and so is above the operand too.
        UDecWrap => return cx.binary_with(BinaryOp::Sub, old, 1).and_then(|previous| cx.pick(Ult, previous, operand)),
        USubCond | USubSat => {
            let otherwise = if operation == USubCond { old } else { cx.int(cx.ty(old), 0)? };
            let difference = cx.binary(BinaryOp::Sub, old, operand)?;
            return cx.icmp(Uge, old, operand).and_then(|fits| cx.choice(fits, difference, otherwise));
        }
        FMax | FMaximumNum => Extreme::Max(Order::NanLoses),
        FMin | FMinimumNum => Extreme::Min(Order::NanLoses),
        FMaximum => Extreme::Max(Order::NanWins),
        FMinimum => Extreme::Min(Order::NanWins),
        other => return unsupported(format!("`atomicrmw {other}`")),
    };
    cx.apply_intrinsic(Intrinsic::Extreme(extreme), cx.ty(old), &[old, operand])
}
