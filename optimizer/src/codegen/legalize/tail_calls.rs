//! The calls that become jumps.

use ir_syntax::ir::{self, TailKind, Type};

use super::calls::{copy_argument, passings, place_arguments, short_comparison, site};
use super::passing::{hidden_result, locations, result_places};
use super::{Lowering, assembly, control, entry, stack};
use crate::codegen::abi::{Arguments, Passing, ResultPlace};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Area, Exit};
use crate::codegen::requests;
use crate::layout::Tail;
use crate::semantics::calls::{is_must_tail, is_note};

/// The `ret` that follows an instruction with nothing in between.
fn following_return(cx: &Lowering<'_>, inst: ir::Inst) -> Option<ir::Inst> {
    let function = cx.function;
    let mut following = std::iter::successors(function.next_inst(inst), |&inst| function.next_inst(inst));
    let next = following.find(|&next| !is_note(function, next))?;
    match function.op(next) {
        ir::Op::Ret => Some(next),
        ir::Op::Br if let Some(Tail::Return(ret)) = cx.flow.plan.copied_tail(function, cx.flow.block) => Some(ret),
        _ => None,
    }
}

/// Whether a call becomes a jump, which then stands for the rest of its block.
pub(crate) fn is_tail_call(cx: &Lowering<'_>, inst: ir::Inst) -> Result<bool> {
    let (function, own) = (cx.function, &cx.own);
    let Some(info) =
        function.call_info(inst).filter(|info| matches!(info.tail, Some(TailKind::Tail | TailKind::MustTail)))
    else {
        return Ok(false);
    };
    if function.called_intrinsic(inst).is_some() || assembly::of_call(cx, inst).is_some() {
        return Ok(false);
    }
    if is_must_tail(function, inst) {
        return Ok(true);
    }
    let is_allowed = own.requests.allows_tail_calls && own.result_address.is_none() && own.error_slot.is_none();
    let Some(ret) = following_return(cx, inst).filter(|_| is_allowed && short_comparison(cx, inst).is_none()) else {
        return Ok(false);
    };
    let convention = entry::convention(cx.target, info.convention)?;
    let [ours, theirs] = [function.signature().result_attributes, info.result_attributes]
        .map(|attributes| Passing::new(cx.types, convention, [attributes]).map(|passing| passing.extend_signed));
    let (ours, theirs, ty) = (ours?, theirs?, function.ty(inst));
    let result_agrees = match (control::returned_through(cx, ret), result_places(cx, convention, ty)?) {
        (_, None) => false,
        (None, Some(places)) => places.iter().all(|place| matches!(place, ResultPlace::Register(_))),
        (Some(returned), places) => {
            returned == inst.into()
                && (ours.is_none() || ours == theirs)
                && places == result_places(cx, own.convention, ty)?
        }
    };
    let callee = function.callee(inst).and_then(|name| cx.module.global(name));
    if !result_agrees
        || !own.convention.also_saved.is_empty()
        || !requests::check_call(cx.unit, info, callee.map(|global| global.attributes))?
    {
        return Ok(false);
    }
    let mut used = Arguments::default();
    for (&value, passing) in function.call_args(inst).iter().zip(passings(cx, inst, info, convention)?) {
        if passing.by_value.is_some() || passing.dedicated.is_some() {
            return Ok(false);
        }
        locations(cx, convention, &mut used, function.ty(value), passing)?;
    }
    Ok(used.stack_bytes == 0)
}

/// Only `musttail` has stack arguments. Its parameters are the caller's, so they fit where those came in.
pub(crate) fn tail_call(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<()> {
    let mut site = site(cx, inst)?;
    stack::check_guard(cx)?;
    for (term, passing) in &mut site.arguments {
        if passing.dedicated.is_some_and(|register| site.preserved.contains(register)) || site.preserved.is_empty() {
            return unsupported("`musttail` that changes a register which the caller must keep");
        }
        // A `byval` argument may be one of the parameters that are about to be overwritten.
        if let Some((size, _)) = passing.by_value {
            let (copy, original) = (stack::slot(cx, size, 8)?, cx.value(*term)?);
            copy_argument(cx, copy, original, size);
            *term = cx.single(Type::PTR, copy);
        }
    }
    if let (None, Some(address)) = (result_places(cx, site.convention, cx.function.ty(inst))?, cx.own.result_address) {
        site.arguments.insert(0, (cx.single(Type::PTR, address), hidden_result(site.convention)));
    }
    let forwarded = if is_must_tail(cx.function, inst) { cx.own.forwarded.clone() } else { Vec::new() };
    let (mut transfer, args) = place_arguments(cx, &site, Area::Incoming, &forwarded)?;
    transfer.arguments.extend(site.pointer.map(|_| site.convention.tail_callee));
    let transfer = cx.code.transfer(transfer);
    // The jump stands for a `br` to the `ret` as well.
    cx.code.source =
        cx.function.terminator(cx.flow.block).filter(|&last| cx.function.op(last) == ir::Op::Br).or(cx.code.source);
    cx.code.end(Exit::TailCall(transfer), &args, &[]);
    Ok(())
}
