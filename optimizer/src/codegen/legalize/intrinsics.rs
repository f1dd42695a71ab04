//! Which intrinsic becomes what.

use ir_syntax::ir::{self, BinaryOp, CastOp, FloatPredicate, IntPredicate, Type};
use ir_syntax::meaning::{Entry, Extreme, Intrinsic, Order, Plain, Sign};

use super::{Lowering, Term, bits, calls, constants, exceptions, float_intrinsics, floats, memory, stack, vectors};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Count, FloatOp, Op, SystemOp};
use crate::codegen::registers::Room;
use crate::codegen::unit::Signing;
use crate::target::setting;

fn greater(sign: Sign) -> IntPredicate {
    if sign.is_signed() { IntPredicate::Sgt } else { IntPredicate::Ugt }
}

/// Hints to the optimizer have no code, and its questions get a no.
fn lowers_to_zero(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, LifetimeStart | LifetimeEnd | Debug(_) | Assume | DeclareScope | DoNothing | Marker)
        || matches!(intrinsic, VaEnd | IsConstant | AllowCheck)
}

pub(crate) fn call(cx: &mut Lowering<'_>, call: ir::Inst) -> Result<Term> {
    let (function, ty) = (cx.function, cx.function.ty(call));
    let all = function.call_args(call);
    let (values, notes) = all.split_at(all.iter().take_while(|value| value.metadata().is_none()).count());
    let lowered = match function.called_entry(call) {
        Some(entry) if lowers_to_zero(entry.kind()) => Some(constants::zeros(cx, ty).map(|zeros| cx.term(ty, zeros))?),
        Some(entry)
            if entry.kind() == Intrinsic::Trap
                && function
                    .call_info(call)
                    .is_some_and(|info| setting(cx.module, info.attributes, "trap-func-name").is_some()) =>
        {
            return unsupported("a trap with \"trap-func-name\"");
        }
        Some(entry) => {
            let arguments = cx.operands(values)?;
            match entry.kind() {
                Intrinsic::Constrained => constrained(cx, entry, ty, &arguments, notes)?,
                kind if kind.may_be_for_target() => cx.target.intrinsic(cx, entry, ty, &arguments)?,
                kind => intrinsic(cx, kind, ty, &arguments)?,
            }
        }
        None => None,
    };
    let name = || function.show_value(function.operand(call, 0)).replacen('@', "", 1);
    lowered.map_or_else(|| unsupported(format!("the intrinsic `{}`", name())), Ok)
}

/// The plain operation or intrinsic of the same name, kept in its place. A vector goes lane by lane, since the spare
/// lanes of its register could raise exceptions.
fn constrained(
    cx: &mut Lowering<'_>,
    entry: Entry,
    ty: Type,
    arguments: &[Term],
    notes: &[ir::Value],
) -> Result<Option<Term>> {
    let predicate =
        notes.first().and_then(|note| FloatPredicate::from_text(cx.context.metadata_text(note.metadata()?)?));
    let Some(plain) = entry.plain() else { return Ok(None) };
    let each = |cx: &mut Lowering<'_>, ty, operands: &[Term]| match (plain, predicate, operands) {
        (Plain::Instruction(op), ..) => cx.apply(op, ty, operands),
        (Plain::FloatCompare, Some(test), &[left, right]) => {
            floats::compare(cx, test, entry.is_signalling_compare(), left, right)
        }
        (Plain::Intrinsic(plain), ..) => cx.apply_intrinsic(plain.kind(), ty, operands),
        _ => unsupported(format!("this form of `{entry}`")),
    };
    cx.code.is_strict = true;
    let result =
        if cx.is_vector(ty) { vectors::lane_by_lane(cx, ty, arguments, each) } else { each(cx, ty, arguments) };
    cx.code.is_strict = false;
    result.map(Some)
}

/// `None` if there is no code for it with these types.
pub(crate) fn intrinsic(
    cx: &mut Lowering<'_>,
    intrinsic: Intrinsic,
    ty: Type,
    arguments: &[Term],
) -> Result<Option<Term>> {
    use Intrinsic::*;
    let has_vector = cx.is_vector(ty) || arguments.iter().any(|&term| cx.is_vector(cx.ty(term)));
    match (intrinsic, arguments) {
        (Expect | ExpectWithProbability | PassOn | ThreadLocalAddress, &[term, ..]) => Ok(Some(term)),
        _ if has_vector => vectors::intrinsics::intrinsic(cx, intrinsic, ty, arguments),
        _ if let Some(result) = arithmetic(cx, intrinsic, ty, arguments)? => Ok(Some(result)),
        _ => system(cx, intrinsic, ty, arguments),
    }
}

pub(crate) fn arithmetic(
    cx: &mut Lowering<'_>,
    intrinsic: Intrinsic,
    ty: Type,
    arguments: &[Term],
) -> Result<Option<Term>> {
    use self::Extreme::{Max, Min};
    use Intrinsic::*;
    Ok(Some(match (intrinsic, arguments) {
        (PointerMask, &[pointer, mask]) => {
            let masked = cx.bits_of(pointer).and_then(|bits| cx.binary(BinaryOp::And, bits, mask))?;
            cx.bitcast(masked, ty)?
        }
        (ByteSwap | BitReverse, &[term]) => bits::reverse(cx, term, intrinsic == BitReverse)?,
        (LeadingZeros | TrailingZeros, &[term, never_zero]) => {
            let what = if intrinsic == LeadingZeros { Count::LeadingZeros } else { Count::TrailingZeros };
            bits::count(cx, what, term, cx.number(never_zero) == Some(0))?
        }
        (CountOnes, &[term]) => bits::count(cx, Count::Ones, term, true)?,
        (FunnelLeft | FunnelRight, &[high, low, count]) => {
            bits::funnel_shift(cx, intrinsic == FunnelLeft, high, low, count)?
        }
        (Abs, &[term, _]) => bits::absolute(cx, term)?,
        (Extreme(Min(Order::Integer(sign))), &[left, right]) => cx.pick(greater(sign).swapped(), left, right)?,
        (Extreme(Max(Order::Integer(sign))), &[left, right]) => cx.pick(greater(sign), left, right)?,
        (Extreme(extreme @ (Min(order) | Max(order))), &[left, right]) => {
            let op = FloatOp::Extreme { max: extreme == Max(order), keeps_nan: order == Order::NanWins };
            // Here a signalling NaN is passed over too, which no instruction does.
            if order != Order::NanLoses
                && let Some(result) = floats::directly(cx, op, arguments)
            {
                return Ok(Some(result));
            }
            float_intrinsics::extreme(cx, extreme == Min(order), order == Order::NanWins, left, right)?
        }
        (Compare(sign), &[left, right]) => bits::three_way(cx, greater(sign), ty, left, right)?,
        (WithOverflow(sign, op), &[left, right]) => {
            bits::checked(cx, op, sign.is_signed(), left, right).map(|fields| cx.joined(ty, &fields))?
        }
        (Saturating(sign, op), &[left, right]) => bits::saturating(cx, op, sign.is_signed(), left, right)?,
        (FloatAbs, &[term]) => floats::magnitude(cx, term)?,
        (CopySign, &[magnitude, sign]) => floats::copy_sign(cx, magnitude, sign)?,
        (IntegerPower, &[term, exponent]) => float_intrinsics::with_exponent(cx, intrinsic, term, exponent)?,
        (Math(function), [_, ..]) => float_intrinsics::math(cx, function, ty, arguments)?,
        (MultiplyAdd, [_, _, _]) if let Some(fused) = floats::directly(cx, FloatOp::Fused, arguments) => fused,
        (MultiplyAdd, &[left, right, addend]) => {
            cx.binary(BinaryOp::FMul, left, right).and_then(|product| cx.binary(BinaryOp::FAdd, product, addend))?
        }
        (Canonicalize, &[term]) => {
            let unit = cx.int(Type::I32, 1).and_then(|one| cx.converted(CastOp::SiToFp, one, ty))?;
            cx.binary(BinaryOp::FMul, term, unit)?
        }
        (IsInClass, &[term, classes]) if let Some(classes) = cx.number(classes) => {
            float_intrinsics::is_in_class(cx, term, classes)?
        }
        (SaturatingToInt(sign), &[term]) => float_intrinsics::saturating_conversion(cx, sign.is_signed(), ty, term)?,
        _ => return Ok(None),
    }))
}

/// Memory, the stack, and the processor's state.
fn system(cx: &mut Lowering<'_>, intrinsic: Intrinsic, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    use Intrinsic::*;
    let values = arguments.iter().map(|&term| cx.value(term)).collect::<Result<Vec<_>>>()?;
    match (intrinsic, arguments) {
        (Transfer { kind, inline }, &[_, from, bytes, volatile]) => {
            memory::transfer(cx, kind, inline, [values[0], values[1]], (from, bytes), cx.number(volatile) != Some(0))?;
        }
        (VaStart, [_]) => match cx.own.save_area {
            Some(area) => cx.target.va_start(cx, values[0], area),
            None => return Ok(None),
        },
        (VaCopy, [_, _]) => memory::copy_inline(cx, values[0], values[1], cx.target.va_list_bytes(), false),
        (ClearCache, &[_, _]) if !cx.unit.platform.has_coherent_code() => {
            calls::library(cx, "__clear_cache", Type::VOID, arguments)?;
        }
        (ClearCache, _) => {}
        (StackRestore, [_]) => stack::set_pointer(cx, values[0]),
        (Trap, _) => cx.code.act(Op::System(SystemOp::Trap), &[]),
        (DebugTrap, _) => cx.code.act(Op::System(SystemOp::Breakpoint), &[]),
        (Prefetch, &[_, _, locality, kind]) => {
            if let (Some(locality @ 0..=3), Some(1)) = (cx.number(locality), cx.number(kind)) {
                cx.code.act(Op::System(SystemOp::Prefetch { locality: locality as u8 }), &values[..1]);
            }
        }
        _ => return system_value(cx, intrinsic, ty, arguments),
    }
    Ok(Some(cx.nothing()))
}

fn system_value(cx: &mut Lowering<'_>, intrinsic: Intrinsic, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    use Intrinsic::*;
    let read = |cx: &mut Lowering<'_>, op| cx.code.value(Op::System(op), &[], Room::Int);
    let value = match (intrinsic, arguments) {
        (ObjectSize, &[_, minimum, ..]) => {
            return cx.int(ty, if cx.number(minimum) == Some(0) { -1 } else { 0 }).map(Some);
        }
        (LoadRelative, &[table, offset]) => {
            let entry =
                cx.apply(ir::Op::GetElementPtr(Type::I8), ty, &[table, offset]).and_then(|entry| cx.value(entry))?;
            let distance = memory::load(cx, Type::I32, entry)?;
            return cx.apply(ir::Op::GetElementPtr(Type::I8), ty, &[table, distance]).map(Some);
        }
        (StackSave, []) => read(cx, SystemOp::StackPointer),
        (FrameAddress | ReturnAddress, &[depth]) if cx.number(depth) != Some(0) => {
            return unsupported("looking at a caller's frame");
        }
        (FrameAddress, _) => {
            cx.code.function.needs.has_frame_pointer = true;
            read(cx, SystemOp::FramePointer)
        }
        (ReturnAddress, _) if cx.own.requests.signing != Signing::Never => {
            return unsupported("reading a return address that is signed");
        }
        (ReturnAddress, _) => {
            // Only then has a link register a fixed place.
            cx.code.function.needs.has_frame_pointer |= cx.target.stack().link.is_some();
            read(cx, SystemOp::ReturnAddress)
        }
        (ThreadPointer, []) => read(cx, SystemOp::ThreadPointer),
        (CycleCounter, []) => read(cx, SystemOp::CycleCounter),
        (GetRounding, []) => cx.target.rounding_mode(cx)?,
        (TypeSelector, &[descriptor]) if let Some(descriptor) = cx.as_constant(descriptor) => {
            exceptions::type_selector(cx, descriptor).map(|selector| cx.code.constant(selector.into()))?
        }
        _ => return Ok(None),
    };
    Ok(Some(cx.single(ty, value)))
}
