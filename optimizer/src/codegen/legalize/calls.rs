//! The caller's side of the convention.

use ir_syntax::ir::{self, AttributeKind, CallInfo, CastOp, ConstantKind, Name, Type};
use ir_syntax::meaning::library::LibraryFunction;
use smallvec::SmallVec;

use super::passing::{hidden_result, is_passed_as_by_llvm, locations, passed_parts, result_places};
use super::{Lowering, Term, addresses, assembly, entry, intrinsics, memory, stack};
use crate::codegen::abi::{Arguments, Convention, Location, Passing, ResultPlace, ResultPlaces};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::frame::STACK_ALIGN;
use crate::codegen::low::{Area, Callee, Op, Transfer, Value, Values};
use crate::codegen::object::symbols::{code_symbol, is_copied, is_near, symbol};
use crate::codegen::registers::{Class, Reg, RegSet, Room, Size};
use crate::codegen::requests;

/// `bcmp` of up to so many bytes needs no call.
const COMPARED_BYTES: i64 = 32;

/// What a call is made from.
pub(super) struct Site {
    pub(super) convention: &'static Convention,
    callee: Callee,
    pub(super) pointer: Option<Value>,
    pub(super) arguments: SmallVec<[(Term, Passing); 4]>,
    is_variadic: bool,
    pub(super) preserved: RegSet,
}

/// A call whose stack arguments are in place.
pub(crate) struct Prepared {
    pub(crate) transfer: Transfer,
    pub(crate) args: Values,
    /// One for each of the transfer's results.
    pub(crate) rooms: SmallVec<[Room; 4]>,
    pub(crate) returned: Returned,
}

/// How a call's result is collected.
pub(crate) struct Returned {
    ty: Type,
    places: ResultPlaces,
    /// Where it is, if it is too large for registers.
    address: Option<Value>,
    error_slot: Option<Value>,
}

pub(crate) fn call(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<Term> {
    let function = cx.function;
    if function.called_intrinsic(inst).is_some() {
        return intrinsics::call(cx, inst);
    }
    if let Some(statement) = assembly::of_call(cx, inst) {
        return assembly::statement(cx, inst, statement);
    }
    if let Some((left, right, bytes)) = short_comparison(cx, inst) {
        let [left, right] = [left, right].map(|pointer| cx.operand(pointer).and_then(|term| cx.value(term)));
        let differ = memory::differ(cx, [left?, right?], bytes);
        return Ok(cx.single(function.ty(inst), differ));
    }
    prepare_call(cx, inst).and_then(|call| make(cx, call))
}

pub(super) fn short_comparison(cx: &Lowering<'_>, inst: ir::Inst) -> Option<(ir::Value, ir::Value, u32)> {
    let &[left, right, bytes] = cx.function.call_args(inst) else { return None };
    let bytes = cx.function.unsigned_constant(bytes).filter(|&bytes| bytes <= COMPARED_BYTES as u128)?;
    let is_bcmp = cx.module.library_call(cx.function, inst) == Some(LibraryFunction::Bcmp);
    is_bcmp.then_some((left, right, bytes as u32))
}

fn make(cx: &mut Lowering<'_>, Prepared { transfer, args, rooms, returned }: Prepared) -> Result<Term> {
    let transfer = cx.code.transfer(transfer);
    let results = cx.code.emit(Op::Call(transfer), &args, rooms);
    collect(cx, &returned, &results)
}

pub(crate) fn collect(cx: &mut Lowering<'_>, returned: &Returned, results: &[Value]) -> Result<Term> {
    if let Some((slot, &error)) = returned.error_slot.zip(results.last()) {
        cx.code.store(Size::Quad, slot, error);
    }
    if let Some(address) = returned.address {
        return memory::load(cx, returned.ty, address);
    }
    let (mut parts, mut results, mut stacked) = (Values::new(), results.iter(), 0);
    for &place in &returned.places {
        match place {
            ResultPlace::Register(_) => parts.extend(results.next().copied()),
            ResultPlace::Stacked(scalar, _) => {
                let address =
                    stack::scratch(cx, stacked).map(|offset| cx.code.function.frame_address(Area::Locals, offset))?;
                parts.extend(memory::load_scalar(&mut cx.code, scalar, address));
                stacked += 1;
            }
        }
    }
    Ok(cx.term(returned.ty, parts))
}

/// Calls a function of the C library or the compiler's runtime.
pub(crate) fn library(cx: &mut Lowering<'_>, name: &str, ty: Type, arguments: &[Term]) -> Result<Term> {
    let (convention, callee) = (cx.own.standard, Callee::Far(addresses::library_symbol(cx, name)));
    let arguments = arguments.iter().map(|&term| (term, Passing::default())).collect();
    let site =
        Site { convention, callee, pointer: None, arguments, is_variadic: false, preserved: convention.preserved };
    prepare(cx, site, ty).and_then(|call| make(cx, call))
}

/// What the attributes of a call and of its callee say about each argument.
pub(super) fn passings(
    cx: &Lowering<'_>,
    inst: ir::Inst,
    info: &CallInfo,
    convention: &Convention,
) -> Result<SmallVec<[Passing; 6]>> {
    let callee = cx.function.callee(inst).and_then(|name| cx.module.global(name));
    let declared =
        callee.filter(|callee| callee.value_type == info.function_type).and_then(|callee| callee.value.signature());
    let passing = |(index, &attributes): (usize, _)| {
        let declared = declared.and_then(|signature| signature.param_attributes.get(index).copied());
        let is_unnamed = index >= cx.context.function_parts(info.function_type).1.len();
        Ok(Passing { is_unnamed, ..Passing::new(cx.types, convention, [attributes].into_iter().chain(declared))? })
    };
    info.arg_attributes.iter().enumerate().map(passing).collect()
}

fn named(cx: &mut Lowering<'_>, name: Name) -> Result<Callee> {
    if let Some(&known) = cx.callees.get(&name) {
        return Ok(known);
    }
    let copied = cx.module.global(name).filter(|global| is_copied(cx.module, global));
    let id = cx.code.symbol(copied.map_or_else(|| symbol(cx.unit, name), |global| code_symbol(cx.unit, &global))?);
    let callee = if copied.is_some() || is_near(cx.unit, name) { Callee::Near(id) } else { Callee::Far(id) };
    Ok(*cx.callees.entry(name).or_insert(callee))
}

pub(super) fn site(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<Site> {
    let function = cx.function;
    let Some(info) = function.call_info(inst) else { return unsupported("this call") };
    let (convention, values) = (entry::convention(cx.target, info.convention)?, function.call_args(inst));
    let global = function.callee(inst).and_then(|name| cx.module.global(name));
    let keeps_registers = requests::check_call(cx.unit, info, global.map(|global| global.attributes))?;
    if global.is_none_or(|callee| callee.is_declaration()) {
        let mut types = values.iter().map(|&value| function.ty(value)).chain([function.ty(inst)]);
        if let Some(ty) = types.find(|&ty| ty != Type::VOID && !is_passed_as_by_llvm(cx, ty)) {
            return unsupported(format!("`{}` in a call that may leave the module", cx.context.show_type(ty)));
        }
    }
    let target = function.operand(inst, 0);
    let (callee, pointer) = match function.constant(target).map(|callee| &callee.kind) {
        Some(&(ConstantKind::Global(name) | ConstantKind::DsoLocalEquivalent(name))) => (named(cx, name)?, None),
        Some(ConstantKind::Asm(_)) => return unsupported("inline assembly that may unwind"),
        _ => (Callee::Pointer, Some(cx.operand(target).and_then(|term| cx.value(term))?)),
    };
    let arguments = cx.operands(values)?.into_iter().zip(passings(cx, inst, info, convention)?).collect();
    let (is_variadic, preserved) = (
        cx.context.function_parts(info.function_type).2,
        if keeps_registers { convention.preserved } else { RegSet::EMPTY },
    );
    Ok(Site { convention, callee, pointer, arguments, is_variadic, preserved })
}

pub(crate) fn prepare_call(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<Prepared> {
    let mut call = site(cx, inst).and_then(|site| prepare(cx, site, cx.function.ty(inst)))?;
    call.transfer.returns_twice =
        cx.own.requests.returns_twice && cx.module.call_has_attribute(cx.function, inst, AttributeKind::ReturnsTwice);
    Ok(call)
}

fn prepare(cx: &mut Lowering<'_>, mut site: Site, ty: Type) -> Result<Prepared> {
    let places = result_places(cx, site.convention, ty)?;
    let mut returned = Returned { ty, places: places.clone().unwrap_or_default(), address: None, error_slot: None };
    if places.is_none() {
        let align = cx.types.align(ty).map_or(1, |align| align.bytes()).max(STACK_ALIGN);
        let slot = stack::aligned_slot(cx, cx.size_of(ty)?, align)?;
        site.arguments.insert(0, (cx.single(Type::PTR, slot), hidden_result(site.convention)));
        returned.address = Some(slot);
    }
    let (mut transfer, args) = place_arguments(cx, &site, Area::Outgoing, &[])?;
    let (mut all_rooms, mut rooms) = (cx.shapes.rooms(ty)?.into_iter(), SmallVec::new());
    for &place in &returned.places {
        match place {
            ResultPlace::Register(register) => {
                transfer.results.push(register);
                rooms.extend(all_rooms.next());
            }
            ResultPlace::Stacked(scalar, stored) => {
                transfer.stacked.push((stored, stack::scratch(cx, transfer.stacked.len())?));
                all_rooms.nth(scalar.registers() - 1);
            }
        }
    }
    transfer.clobbers = cx.target.rules().all() - site.preserved;
    if let Some(&(slot, Passing { dedicated: Some(register), .. })) =
        site.arguments.iter().find(|argument| argument.1.is_error_slot)
    {
        returned.error_slot = Some(cx.value(slot)?);
        transfer.results.push(register);
        transfer.clobbers.add(register);
        rooms.push(Room::Int);
    }
    cx.code.function.needs.uses_stack_below = true;
    Ok(Prepared { transfer, args, rooms, returned })
}

/// Stores what goes on the stack, and gives the registers for the rest. `forwarded` are passed on as they came.
pub(super) fn place_arguments(
    cx: &mut Lowering<'_>,
    site: &Site,
    area: Area,
    forwarded: &[(Value, Reg)],
) -> Result<(Transfer, Values)> {
    let (mut used, mut fixed, mut align) = (Arguments::default(), SmallVec::<[_; 8]>::from_slice(forwarded), 0);
    let mut transfer = Transfer { callee: site.callee, ..Transfer::default() };
    for &(mut term, passing) in &site.arguments {
        let is_short = cx.ty(term).float_kind().is_some_and(|kind| kind.bits() < 64);
        if passing.is_unnamed && is_short && cx.unit.platform.widens_unnamed_floats() {
            term = cx.converted(CastOp::FpExt, term, Type::DOUBLE)?;
        }
        if let Some((size, own_align)) = passing.by_value {
            let (to, from) = (cx.code.function.frame_address(area, used.reserve(size, own_align)?), cx.value(term)?);
            copy_argument(cx, to, from, size);
            align = align.max(own_align);
            continue;
        }
        let mut parts = passed_parts(cx, site.convention, term, passing)?;
        if passing.is_error_slot {
            parts[0] = cx.code.load(Class::Int, Size::Quad, parts[0]);
        }
        for ((location, room), part) in
            locations(cx, site.convention, &mut used, cx.ty(term), passing)?.into_iter().zip(parts)
        {
            transfer.passes_wide |= room == Room::Wide;
            match location {
                Location::Register(_) if room == Room::Wide && site.is_variadic => {
                    return unsupported("a vector of 32 bytes in a variadic call");
                }
                Location::Register(register) => fixed.push((part, register)),
                Location::Stack(offset, size) => {
                    let address = cx.code.function.frame_address(area, offset);
                    cx.code.store(size, address, part);
                    align = align.max(size.bytes().into());
                }
            }
        }
    }
    if let Some(register) = site.convention.float_count.filter(|_| site.is_variadic && forwarded.is_empty()) {
        fixed.push((cx.code.constant(used.floats as i64), register));
    }
    if area == Area::Outgoing {
        let needs = &mut cx.code.function.needs;
        needs.realignment = needs.realignment.max((align > STACK_ALIGN).then_some(align));
        needs.outgoing_bytes = needs.outgoing_bytes.max(used.stack_bytes);
    }
    transfer.arguments = fixed.iter().map(|entry| entry.1).collect();
    Ok((transfer, fixed.iter().map(|entry| entry.0).chain(site.pointer).collect()))
}

/// Copies a `byval` argument, without a call in the middle of setting up this one.
pub(super) fn copy_argument(cx: &mut Lowering<'_>, to: Value, from: Value, bytes: u64) {
    if memory::is_short(cx, bytes) {
        return memory::copy_inline(cx, to, from, bytes, false);
    }
    let count = cx.code.constant(bytes as i64);
    cx.code.act(Op::Bytes { fills: false }, &[to, from, count]);
}
