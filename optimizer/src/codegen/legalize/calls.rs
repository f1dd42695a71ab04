//! The caller's side of the convention.

use ir_syntax::ir::{self, AttributeKind, CallInfo, CastOp, ConstantKind, TailKind, Type, TypeKind};
use smallvec::SmallVec;

use super::{Lowering, Term, addresses, assembly, control, entry, intrinsics, memory, stack};
use crate::codegen::abi::{Argument, Arguments, Convention, Location, Passing, ResultPlace, ResultPlaces};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::frame::STACK_ALIGN;
use crate::codegen::low::{Area, Callee, Exit, Op, Transfer, Value, Values};
use crate::codegen::object::symbols::{code_symbol, is_copied, is_near, symbol};
use crate::codegen::registers::{Class, Reg, RegSet, Room, Size};
use crate::codegen::requests;
use crate::codegen::scalar::{Leaf, Packing, Scalar};
use crate::layout::{Tail, has_no_code};

/// `bcmp` of up to so many bytes needs no call.
const COMPARED_BYTES: i64 = 32;

/// What a call is made from.
struct Site {
    convention: &'static Convention,
    callee: Callee,
    pointer: Option<Value>,
    arguments: Vec<(Term, Passing)>,
    is_variadic: bool,
    preserved: RegSet,
}

/// A call whose stack arguments are in place.
pub(crate) struct Prepared {
    pub(crate) transfer: Transfer,
    pub(crate) args: Values,
    /// One for each of the transfer's results.
    pub(crate) rooms: Vec<Room>,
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

fn short_comparison(cx: &Lowering<'_>, inst: ir::Inst) -> Option<(ir::Value, ir::Value, u32)> {
    let &[left, right, bytes] = cx.function.call_args(inst) else { return None };
    let bytes = cx.function.unsigned_constant(bytes).filter(|&bytes| bytes <= COMPARED_BYTES as u128)?;
    let is_bcmp = *cx.context.name_text(cx.function.callee(inst)?) == *b"bcmp"
        && cx.module.library_call(cx.function, inst).is_some();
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

/// `None` if a result of this type goes through memory.
pub(crate) fn result_places(cx: &Lowering<'_>, convention: &Convention, ty: Type) -> Result<Option<ResultPlaces>> {
    Ok(convention.result_places(cx.shapes.leaves(ty)?.iter().map(|leaf| leaf.scalar)))
}

/// How the address for such a result is passed.
pub(crate) fn hidden_result(convention: &Convention) -> Passing {
    let dedicated = convention.dedicated.iter().find(|entry| entry.0 == AttributeKind::StructRet).map(|entry| entry.1);
    Passing { struct_return: true, dedicated, ..Passing::default() }
}

pub(crate) type Places = SmallVec<[(Location, Room); 2]>;

/// One for each register of the next argument.
pub(crate) fn locations(
    cx: &Lowering<'_>,
    convention: &Convention,
    used: &mut Arguments,
    ty: Type,
    passing: Passing,
) -> Result<Places> {
    if let Some(register) = passing.dedicated {
        return if ty.is_ptr() || ty == Type::I64 {
            Ok(Places::from_elem((Location::Register(register), Room::Int), 1))
        } else {
            unsupported("an argument with a register of its own that is no pointer")
        };
    }
    let scalars: SmallVec<[Scalar; 2]> = cx.shapes.leaves(ty)?.iter().map(|leaf| leaf.scalar).collect();
    let locations =
        (convention.place)(used, convention, &Argument { types: cx.types, ty, scalars: &scalars, passing })?;
    let rooms = scalars.iter().flat_map(|scalar| std::iter::repeat_n(scalar.room(), scalar.registers()));
    Ok(locations.into_iter().zip(rooms).collect())
}

/// A term's parts, extended to 32 bits if its attributes or the convention ask.
pub(crate) fn passed_parts(
    cx: &mut Lowering<'_>,
    convention: &Convention,
    term: Term,
    passing: Passing,
) -> Result<Values> {
    if let (Some(signed), Some(bits @ ..64)) = (passing.extend_signed, cx.ty(term).int_bits()) {
        return Ok(Values::from_elem(cx.extended(term, signed, Size::working(bits))?, 1));
    }
    let (mut parts, mut start) = (cx.parts(term), 0);
    if convention.extends_truths {
        for Leaf { scalar, .. } in cx.shapes.leaves(cx.ty(term))? {
            if scalar == Scalar::Int(1) {
                parts[start] = cx.code.extend(parts[start], 1, false, Size::Long);
            }
            start += scalar.registers();
        }
    }
    Ok(parts)
}

pub(crate) fn needs_wider_register(cx: &Lowering<'_>, ty: Type) -> bool {
    let is_wider =
        |leaf: &Leaf| matches!(leaf.scalar, Scalar::Packed(_)) && cx.target.has_wider_register(leaf.scalar.bits() / 8);
    !ty.is_int() && !ty.is_ptr() && cx.shapes.leaves(ty).is_ok_and(|leaves| leaves.iter().any(is_wider))
}

/// Whether each vector in a type, with its length, passes a test.
pub(crate) fn all_vectors(cx: &Lowering<'_>, ty: Type, holds: impl Fn(Type, u32) -> bool) -> bool {
    let mut pending = Vec::from_iter((!ty.is_int() && !ty.is_ptr() && cx.shapes.leaves(ty).is_ok()).then_some(ty));
    while let Some(part) = pending.pop() {
        match cx.types.resolve(part) {
            TypeKind::Vector { len, .. } if !holds(part, len) => return false,
            TypeKind::Array { len: 1.., element } => pending.push(element),
            _ => pending.extend(cx.types.fields(part).unwrap_or_default()),
        }
    }
    true
}

/// The ABI says nothing of vectors with odd lanes or lengths.
fn is_passed_as_by_llvm(cx: &Lowering<'_>, ty: Type) -> bool {
    let is_usual = |vector: Type, len: u32| {
        let packs = |packing: Packing| !packing.is_mask && (packing.registers() == 1 || len.is_power_of_two());
        (len == 1 || cx.shapes.packing(vector).is_some_and(packs)) && cx.target.passes_as_usual(cx.types, vector)
    };
    all_vectors(cx, ty, is_usual) && !needs_wider_register(cx, ty)
}

/// What the attributes of a call and of its callee say about each argument.
fn passings(cx: &Lowering<'_>, inst: ir::Inst, info: &CallInfo, convention: &Convention) -> Result<Vec<Passing>> {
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

fn site(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<Site> {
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
        Some(&(ConstantKind::Global(name) | ConstantKind::DsoLocalEquivalent(name))) => {
            let copied = cx.module.global(name).filter(|global| is_copied(cx.module, global));
            let id =
                cx.code.symbol(copied.map_or_else(|| symbol(cx.unit, name), |global| code_symbol(cx.unit, &global))?);
            (if copied.is_some() || is_near(cx.unit, name) { Callee::Near(id) } else { Callee::Far(id) }, None)
        }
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
    let (mut all_rooms, mut rooms) = (cx.shapes.rooms(ty)?.into_iter(), Vec::new());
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
fn place_arguments(
    cx: &mut Lowering<'_>,
    site: &Site,
    area: Area,
    forwarded: &[(Value, Reg)],
) -> Result<(Transfer, Values)> {
    let (mut used, mut fixed, mut align) = (Arguments::default(), forwarded.to_vec(), 0);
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
fn copy_argument(cx: &mut Lowering<'_>, to: Value, from: Value, bytes: u64) {
    if memory::is_short(cx, bytes) {
        return memory::copy_inline(cx, to, from, bytes, false);
    }
    let count = cx.code.constant(bytes as i64);
    cx.code.act(Op::Bytes { fills: false }, &[to, from, count]);
}

pub(crate) fn must_be_tail_call(cx: &Lowering<'_>, inst: ir::Inst) -> bool {
    cx.function.call_info(inst).is_some_and(|info| info.tail == Some(TailKind::MustTail))
}

/// The `ret` that follows an instruction with nothing in between.
fn following_return(cx: &Lowering<'_>, inst: ir::Inst) -> Option<ir::Inst> {
    let function = cx.function;
    let mut following = std::iter::successors(function.next_inst(inst), |&inst| function.next_inst(inst));
    let next = following.find(|&next| !has_no_code(function, next))?;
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
    if must_be_tail_call(cx, inst) {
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
    let forwarded = if must_be_tail_call(cx, inst) { cx.own.forwarded.clone() } else { Vec::new() };
    let (mut transfer, args) = place_arguments(cx, &site, Area::Incoming, &forwarded)?;
    transfer.arguments.extend(site.pointer.map(|_| site.convention.tail_callee));
    let transfer = cx.code.transfer(transfer);
    // The jump stands for a `br` to the `ret` as well.
    cx.code.source =
        cx.function.terminator(cx.flow.block).filter(|&last| cx.function.op(last) == ir::Op::Br).or(cx.code.source);
    cx.code.end(Exit::TailCall(transfer), &args, &[]);
    Ok(())
}
