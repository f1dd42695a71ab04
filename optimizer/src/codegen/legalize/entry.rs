//! A function's own side of the convention: its parameters and its result.

use ir_syntax::ir::{self, AttributeKind, CallingConvention, Function, Type};
use ir_syntax::meaning::Intrinsic;

use super::{Lowering, memory, passing, stack, vectors};
use crate::codegen::abi::{Arguments, Convention, Location, Passing, ResultPlace};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Area, Exit, Inst, Op, Transfer, Value, Values};
use crate::codegen::registers::{Class, Reg, RegSet, Room, Size};
use crate::codegen::requests::{FramePointer, Requests};
use crate::codegen::target::Processor;
use crate::codegen::unit::{Signing, Unit};
use crate::semantics::calls::is_must_tail;

/// What the code of a function needs to know about the function itself.
pub(crate) struct Own {
    pub(crate) requests: Requests,
    pub(crate) convention: &'static Convention,
    /// That of the C library.
    pub(crate) standard: &'static Convention,
    /// What the named parameters take up.
    pub(crate) named: Arguments,
    pub(crate) save_area: Option<Value>,
    /// The `sret` parameter, or the address for a result that is too large for registers.
    pub(crate) result_address: Option<Value>,
    /// What a variadic function passes on with `musttail`: the registers that no named parameter takes.
    pub(crate) forwarded: Vec<(Value, Reg)>,
    /// The slot that a `swifterror` parameter stands for, and its register.
    pub(crate) error_slot: Option<(Value, Reg)>,
    /// The slot with the stack protector's secret.
    pub(crate) guard: Option<Value>,
    pub(crate) scratch: Option<i32>,
}

pub(crate) fn convention(target: &dyn Processor, name: CallingConvention) -> Result<&'static Convention> {
    target.convention(name).map_or_else(|| unsupported(format!("the calling convention `{name}`")), Ok)
}

impl Own {
    pub(crate) fn new(
        unit: &Unit<'_>,
        function: &Function,
        target: &dyn Processor,
        requests: Requests,
    ) -> Result<Self> {
        let name = function.signature().convention;
        let (own, standard) = (convention(target, name)?, convention(target, CallingConvention::C)?);
        if own.preserves_more && (!function.header().linkage.is_local() || unit.is_address_taken(function.name())) {
            return unsupported(format!("the calling convention `{name}` on a function that other code may call"));
        }
        // Restoring those registers would undo any other result.
        if !own.also_saved.is_empty() && !function.result_type().is_ptr() && function.result_type() != Type::VOID {
            return unsupported(format!("the calling convention `{name}` on a function whose result is no pointer"));
        }
        let (named, save_area, result_address, forwarded, error_slot, guard, scratch) = Default::default();
        Ok(Self {
            requests,
            convention: own,
            standard,
            named,
            save_area,
            result_address,
            forwarded,
            error_slot,
            guard,
            scratch,
        })
    }
}

/// How a parameter comes.
enum Arrival {
    Parts(passing::Places),
    /// As a copy at this place among the caller's arguments.
    Copy(i32),
}

/// Refuses what another module's code would pass in other registers than ours.
fn check_vectors(cx: &Lowering<'_>) -> Result<()> {
    let (function, is_local) = (cx.function, cx.function.header().linkage.is_local());
    for ty in function.params().iter().map(|param| param.ty).chain([function.result_type()]) {
        let is_odd = !passing::all_vectors(cx, ty, |vector, _| cx.target.passes_as_usual(cx.types, vector));
        let needs_wider = !is_local && passing::needs_wider_register(cx, ty);
        if needs_wider || is_odd && (!is_local || cx.unit.is_address_taken(function.name())) {
            let (shown, cause) = (cx.context.show_type(ty), if needs_wider { " with AVX-512" } else { "" });
            return unsupported(format!("passing `{shown}` to or from another module{cause}"));
        }
    }
    Ok(())
}

pub(crate) fn receive_params(cx: &mut Lowering<'_>) -> Result<()> {
    let (function, convention) = (cx.function, cx.own.convention);
    let (header, mut named) = (function.header(), Arguments::default());
    check_vectors(cx)?;
    let mut params = Vec::new();
    if passing::result_places(cx, convention, function.result_type())?.is_none() {
        params.push((Type::PTR, passing::hidden_result(convention)));
    }
    let hidden = params.len();
    for (param, &attributes) in function.params().iter().zip(&function.signature().param_attributes) {
        params.push((param.ty, Passing::new(cx.types, convention, [attributes])?));
    }
    let mut arrivals = Vec::new();
    for &(ty, passing) in &params {
        arrivals.push(match passing.by_value {
            Some((size, align)) => Arrival::Copy(named.reserve(size, align)?),
            None => Arrival::Parts(passing::locations(cx, convention, &mut named, ty, passing)?),
        });
    }
    cx.own.named = named;

    // One instruction takes every register that arrives, before any other can overwrite one.
    let mut fixed = Vec::new();
    for arrival in &arrivals {
        let Arrival::Parts(parts) = arrival else { continue };
        fixed.extend(parts.iter().filter_map(|&(at, room)| {
            if let Location::Register(register) = at { Some((register, room)) } else { None }
        }));
    }
    let (in_registers, is_variadic) = (fixed.len(), cx.context.function_parts(header.value_type).2);
    let starts_list = is_variadic && function.all_insts().any(|inst| function.calls(inst, Intrinsic::VaStart));
    let forwards = is_variadic && function.all_insts().any(|inst| is_must_tail(function, inst));
    if starts_list || forwards {
        fixed.extend(convention.int_arguments[named.ints..].iter().map(|&register| (register, Room::Int)));
        let floats = convention.float_arguments[named.floats..].iter().filter(|_| !cx.own.requests.forbids_floats);
        fixed.extend(floats.map(|&register| (register, Room::Vector)));
        fixed.extend(convention.float_count.map(|register| (register, Room::Int)));
    }
    // A thunk cannot know whether its callee takes the address for a result.
    let is_open = |&register: &Reg| forwards && fixed.iter().all(|entry| entry.0 != register);
    let (saved, result_register) =
        (fixed.len() - in_registers, passing::hidden_result(convention).dedicated.filter(is_open));
    fixed.extend(result_register.map(|register| (register, Room::Int)));
    let transfer =
        cx.code.transfer(Transfer { results: fixed.iter().map(|entry| entry.0).collect(), ..Transfer::default() });
    let arrived = cx.code.emit(Op::Arrive(transfer), &[], fixed.iter().map(|entry| entry.1));
    let unnamed: Vec<_> =
        arrived.iter().zip(&fixed).skip(in_registers).map(|(&value, entry)| (value, entry.0)).collect();
    if cx.own.requests.protects_stack {
        stack::place_guard(cx)?;
    }
    if starts_list {
        cx.own.save_area = Some(cx.target.save_unnamed(cx, &unnamed[..saved])?);
    }
    cx.own.forwarded = if forwards { unnamed } else { Vec::new() };

    let mut arrived = arrived.into_iter();
    for (index, ((ty, passing), arrival)) in params.into_iter().zip(arrivals).enumerate() {
        let mut parts: Values = match arrival {
            Arrival::Copy(offset) => Values::from_elem(cx.code.function.frame_address(Area::Incoming, offset), 1),
            Arrival::Parts(parts) => parts
                .into_iter()
                .filter_map(|(location, room)| match location {
                    Location::Register(_) => arrived.next(),
                    Location::Stack(offset, size) => {
                        let address = cx.code.function.frame_address(Area::Incoming, offset);
                        Some(cx.code.load(room.class(), size, address))
                    }
                })
                .collect(),
        };
        if let Some(register) = passing.dedicated.filter(|_| passing.is_error_slot) {
            let slot = stack::slot(cx, 8, 8)?;
            cx.code.store(Size::Quad, slot, std::mem::replace(&mut parts[0], slot));
            cx.own.error_slot = Some((slot, register));
        }
        if passing.struct_return {
            cx.own.result_address = parts.first().copied();
        }
        if index >= hidden {
            let term = vectors::received(cx, ty, parts)?;
            cx.terms.params.push(term);
        }
    }
    Ok(())
}

/// Decides on the frame, once all the function's code is known.
pub(crate) fn settle_frame(cx: &mut Lowering<'_>) -> Result<()> {
    let (requests, low) = (&cx.own.requests, &mut cx.code.function);
    let uses_floats =
        |inst: &Inst| inst.args.iter().copied().chain(inst.results()).any(|it| low.room(it).class() == Class::Float);
    let passes_floats =
        |transfer: &Transfer| transfer.arguments.iter().any(|register| register.class() == Class::Float);
    if requests.forbids_floats && (low.insts.iter().any(uses_floats) || low.transfers.iter().any(passes_floats)) {
        return unsupported("floats or vectors in a function whose attributes forbid their registers");
    }
    let needs = &mut low.needs;
    needs.realignment = needs.realignment.max(requests.realignment);
    if needs.moves_stack && needs.realignment.is_some() {
        return unsupported("a dynamic `alloca` in a function that must align its stack anew");
    }
    needs.signs_return = requests.signing != Signing::Never && cx.target.stack().link.is_some();
    let is_always_wanted =
        requests.frame_pointer == FramePointer::Always || needs.signs_return && requests.signing == Signing::Always;
    let is_wanted = is_always_wanted || requests.frame_pointer == FramePointer::WithCalls && needs.uses_stack_below;
    needs.is_naked = cx.module.has_attribute(cx.function.header().attributes, AttributeKind::Naked);
    needs.has_frame_pointer =
        !needs.is_naked && (needs.has_frame_pointer || is_wanted || needs.moves_stack || needs.realignment.is_some());
    needs.is_always_framed = is_always_wanted
        || needs.moves_stack
        || needs.realignment.is_some()
        || needs.is_naked
        || requests.probes_stack
        || requests.returns_twice;
    needs.uses_stack_below |= requests.avoids_red_zone;
    (needs.probes_stack, needs.returns_twice, needs.marks_landings) =
        (requests.probes_stack, requests.returns_twice, requests.marks_landings);
    needs.preserved = (cx.own.convention.preserved | cx.own.convention.also_saved)
        - RegSet::from_iter(cx.own.error_slot.map(|slot| slot.1));
    let frame_pointer = cx.target.stack().frame_pointer;
    if needs.has_frame_pointer && low.transfers.iter().any(|it| it.clobbers.contains(frame_pointer)) {
        return unsupported("a call or inline assembly that overwrites the frame pointer");
    }
    Ok(())
}

pub(crate) fn return_value(cx: &mut Lowering<'_>, result: Option<ir::Value>) -> Result<()> {
    let (convention, result) = (cx.own.convention, result.map(|result| cx.operand(result)).transpose()?);
    stack::check_guard(cx)?;
    let (mut transfer, mut args) = (Transfer::default(), Values::new());
    let places = passing::result_places(cx, convention, cx.function.result_type())?;
    match (result, places, cx.own.result_address) {
        (Some(result), Some(places), _) => {
            let passing = Passing::new(cx.types, convention, [cx.function.signature().result_attributes])?;
            let (parts, mut start) = (passing::passed_parts(cx, convention, result, passing)?, 0);
            transfer.passes_wide = cx.shapes.rooms(cx.ty(result))?.contains(&Room::Wide);
            for place in places {
                match place {
                    ResultPlace::Register(register) => {
                        transfer.arguments.push(register);
                        args.push(parts[start]);
                        start += 1;
                    }
                    ResultPlace::Stacked(scalar, stored) => {
                        let offset = stack::scratch(cx, transfer.stacked.len())?;
                        let address = cx.code.function.frame_address(Area::Locals, offset);
                        memory::store_scalar(&mut cx.code, scalar, address, &parts[start..]);
                        transfer.stacked.push((stored, offset));
                        start += scalar.registers();
                    }
                }
            }
        }
        (result, _, Some(address)) => {
            result.map(|result| memory::store(cx, address, result)).transpose()?;
            transfer.arguments.extend(convention.returned_address);
            args.extend(convention.returned_address.map(|_| address));
        }
        _ => {}
    }
    if let Some((slot, register)) = cx.own.error_slot {
        transfer.arguments.push(register);
        args.push(cx.code.load(Class::Int, Size::Quad, slot));
    }
    let transfer = cx.code.transfer(transfer);
    cx.code.end(Exit::Return(transfer), &args, &[]);
    Ok(())
}
