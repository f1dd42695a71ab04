//! Computes the sine and the cosine of one angle together, and small powers by multiplying.
//!
//! Only calls that cannot set `errno` count: intrinsics, and calls that are known to write nothing.

use ir_syntax::ir::{AttributeKind, BinaryOp, ConstantKind, Flags, Inst, Op, Type, Value};
use ir_syntax::meaning::library::{LibraryFunction, MathFunction};
use ir_syntax::meaning::{Intrinsic, Math};
use rustc_hash::FxHashMap;

use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "sincos",
    title: "Combine sine and cosine",
    summary: "Compute the sine and the cosine of one angle with one call, and small powers by multiplying",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The greatest exponent that is multiplied out.
const MAX_POWER: u32 = 32;

fn run(cx: &mut FunctionContext<'_>) {
    // For each angle, a call of one of the two functions that has no partner yet.
    let mut waiting = FxHashMap::<(Value, Math), Inst>::default();
    for call in cx.find(|op| matches!(op, Op::Call(_))) {
        let is_real = cx.editor.has_inst(call) && [Type::FLOAT, Type::DOUBLE].contains(&cx.editor.ty(call));
        let Some(function) = is_real.then(|| math_function(cx, call)).flatten() else { continue };
        if !cx.effects(call).is_removable() || cx.has_attribute(AttributeKind::StrictFp) {
            cx.missed(call, "this call stays: it may set `errno`, or the function is `strictfp`");
        } else if function == Math::Pow {
            multiply_out(cx, call);
        } else {
            let (angle, other) =
                (cx.editor.call_args(call)[0], if function == Math::Sin { Math::Cos } else { Math::Sin });
            let is_above = |&first: &Inst| {
                cx.editor.has_inst(first)
                    && cx.dominators().dominates(cx.editor.block_of(first), cx.editor.block_of(call))
            };
            match waiting.remove(&(angle, other)).filter(is_above) {
                Some(first) => combine(cx, first, if function == Math::Sin { [call, first] } else { [first, call] }),
                None => _ = waiting.insert((angle, function), call),
            }
        }
    }
}

fn math_function(cx: &FunctionContext<'_>, call: Inst) -> Option<Math> {
    match (cx.editor.called_intrinsic(call), cx.module.library_call(&cx.editor, call)) {
        (Some(Intrinsic::Math(function @ (Math::Sin | Math::Cos | Math::Pow))), _) => Some(function),
        (Some(Intrinsic::IntegerPower), _) | (_, Some(LibraryFunction::Math(MathFunction::Pow, _))) => Some(Math::Pow),
        (_, Some(LibraryFunction::Math(MathFunction::Sin, _))) => Some(Math::Sin),
        (_, Some(LibraryFunction::Math(MathFunction::Cos, _))) => Some(Math::Cos),
        _ => None,
    }
}

fn combine(cx: &mut FunctionContext<'_>, first: Inst, calls: [Inst; 2]) {
    let (context, ty, angle) = (cx.module.context(), cx.editor.ty(first), cx.editor.call_args(first)[0]);
    let mut code = cx.before(first);
    let Some(both) = code.intrinsic(Intrinsic::Math(Math::SinCos), context.struct_type(&[ty, ty]), &[angle]) else {
        return cx
            .missed(first, "the sine and the cosine stay apart: an LLVM that reads this file has no `llvm.sincos`");
    };
    let parts = [0, 1].map(|field| code.emit(Op::ExtractValue(context.indices(&[field])), ty, &[both.into()]));
    cx.done(first, "computed the sine and the cosine of this angle together");
    calls.into_iter().zip(parts).for_each(|(call, part)| cx.replace(call, part));
}

fn multiply_out(cx: &mut FunctionContext<'_>, call: Inst) -> Option<()> {
    let (editor, ty, flags) = (&cx.editor, cx.editor.ty(call), cx.editor.flags(call));
    let &[base, exponent] = editor.call_args(call) else { return None };
    let power = match editor.constant(exponent)?.kind {
        ConstantKind::Float(bits) if ty == Type::FLOAT => f32::from_bits(bits as u32).into(),
        ConstantKind::Float(bits) => f64::from_bits(bits as u64),
        _ => editor.signed_constant(exponent)? as f64,
    };
    let count = Some(power.abs() as u32).filter(|count| power.fract() == 0.0 && (1..=MAX_POWER).contains(count))?;
    // One operation rounds once, as the call does. `llvm.powi` leaves its order open.
    let is_exact = [-1.0, 1.0, 2.0].contains(&power);
    if !is_exact && !flags.contains(Flags::AFN) && !editor.calls(call, Intrinsic::IntegerPower) {
        cx.missed(call, "this power stays a call: multiplying rounds more often, and it has no `afn`");
        return None;
    }
    cx.done(call, "multiplied this power out");
    let mut code = cx.before(call);
    // Each use of an `undef` may be another number.
    let base = if count > 1 { code.emit(Op::Freeze, ty, &[base]) } else { base };
    let mut result = base;
    for bit in (0..count.ilog2()).rev() {
        result = code.emit(Op::Binary(BinaryOp::FMul), ty, &[result, result]);
        if count >> bit & 1 == 1 {
            result = code.emit(Op::Binary(BinaryOp::FMul), ty, &[result, base]);
        }
    }
    if power < 0.0 {
        result = code.emit(Op::Binary(BinaryOp::FDiv), ty, &[code.float(ty, 1.0), result]);
    }
    cx.replace(call, result);
    Some(())
}
