//! Inline assembly. Every operand gets a register of its own here, before allocation, so the text is complete at once
//! and no output can overlap an input that it is not tied to.

mod places;
mod template;

use ir_syntax::ir::{self, AttributeKind, ConstantKind, InlineAsm, Payload, Type};

pub(crate) use self::places::{Dialect, Filled, braced};
use super::{Lowering, Term, control, exceptions, memory, stack};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Callee, Exit, Op, Piece, Transfer, Value, Values};
use crate::codegen::registers::{Class, Reg, Room, Size};
use crate::codegen::scalar::Scalar;

struct Operand {
    /// The letters of its constraint, or a name in braces, or the number of the output that it is tied to.
    codes: String,
    ty: Type,
    is_output: bool,
    /// The value of an input, or the address of an indirect operand.
    term: Option<Term>,
    is_indirect: bool,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    /// The text stands for it.
    None,
    Register(Reg),
    /// The register holds its address.
    Memory(Reg),
    Successor(usize),
}

pub(crate) fn of_call(cx: &Lowering<'_>, call: ir::Inst) -> Option<InlineAsm> {
    if let ConstantKind::Asm(assembly) = cx.function.constant(cx.function.operand(call, 0))?.kind {
        Some(assembly)
    } else {
        None
    }
}

fn operands(cx: &mut Lowering<'_>, inst: ir::Inst, assembly: InlineAsm) -> Result<Vec<Operand>> {
    let (function, ty) = (cx.function, cx.function.ty(inst));
    let constraints = String::from_utf8_lossy(&cx.context[assembly.constraints]);
    let mut results = cx.types.fields(ty).unwrap_or(std::slice::from_ref(&ty)).iter().copied();
    let (mut arguments, mut labels, mut all) = (function.call_args(inst).iter().enumerate(), 1.., Vec::new());
    for constraint in constraints.split(',').filter(|constraint| !constraint.is_empty() && !constraint.starts_with('~'))
    {
        let (marks, codes) =
            constraint.split_at(constraint.find(|letter| !"=&*%!".contains(letter)).unwrap_or(constraint.len()));
        // Of several alternatives, the first will do.
        let codes = codes.split('|').next().unwrap_or_default().to_owned();
        let (is_output, is_indirect) = (marks.contains('='), marks.contains('*'));
        let mut operand = Operand { codes, ty: Type::PTR, is_output, term: None, is_indirect, place: Place::None };
        if marks.contains('!') {
            operand.place = labels.next().map_or(Place::None, Place::Successor);
        } else if is_output && !is_indirect {
            let Some(ty) = results.next() else { return unsupported("inline assembly with more outputs than results") };
            operand.ty = ty;
        } else {
            let Some((index, &value)) = arguments.next() else {
                return unsupported("inline assembly with too few arguments");
            };
            let stated = function
                .call_info(inst)
                .and_then(|info| cx.module.attribute(info.arg_attributes[index], AttributeKind::ElementType));
            operand.ty =
                if let (true, Some(Payload::Type(ty))) = (is_indirect, stated) { ty } else { function.ty(value) };
            operand.term = Some(cx.operand(value)?);
        }
        all.push(operand);
    }
    Ok(all)
}

/// The room of a value in a register of this class.
fn room_in(cx: &Lowering<'_>, ty: Type, register: Reg) -> Result<(Scalar, Room)> {
    let scalar = cx.shapes.scalar(ty)?;
    match (scalar.registers(), register.class()) {
        (1, Class::Int) if scalar.bits() <= 64 => Ok((scalar, Room::Int)),
        (1, Class::Float) => Ok((scalar, scalar.room().max(Room::Vector))),
        _ => unsupported("inline assembly with an operand that needs more than one register"),
    }
}

fn prepare(
    cx: &mut Lowering<'_>,
    inst: ir::Inst,
    assembly: InlineAsm,
) -> Result<(Transfer, Values, Vec<Room>, Vec<Operand>)> {
    let mut operands = operands(cx, inst, assembly)?;
    let (verbatim, clobbers) = places::place_and_write(cx, assembly, &mut operands)?;
    let (mut transfer, mut args, mut rooms) = (Transfer { clobbers, ..Transfer::default() }, Values::new(), Vec::new());
    for operand in &operands {
        let (register, value) = match (&operand.place, operand.term) {
            (&Place::Register(register), _) if operand.is_output => {
                transfer.results.push(register);
                transfer.clobbers.add(register);
                rooms.push(room_in(cx, operand.ty, register)?.1);
                continue;
            }
            (&Place::Register(register), Some(term)) => {
                let term = if operand.is_indirect {
                    cx.value(term).and_then(|address| memory::load(cx, operand.ty, address))?
                } else {
                    term
                };
                let ((scalar, room), value) = (room_in(cx, operand.ty, register)?, cx.value(term)?);
                (register, across_classes(cx, value, scalar, room))
            }
            (&Place::Memory(register), Some(term)) if operand.is_indirect => (register, cx.value(term)?),
            (&Place::Memory(register), Some(term)) => {
                let slot = stack::slot(cx, cx.size_of(operand.ty)?, 16)?;
                memory::store(cx, slot, term)?;
                (register, slot)
            }
            _ => continue,
        };
        if transfer.arguments.contains(&register) {
            return unsupported("inline assembly with two inputs in one register");
        }
        transfer.arguments.push(register);
        args.push(value);
    }
    let low = &mut cx.code.function;
    low.needs.uses_stack_below |=
        verbatim.pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if !text.trim().is_empty()));
    low.assembly.push(verbatim);
    transfer.callee = Callee::Assembly(low.assembly.len() as u32 - 1);
    Ok((transfer, args, rooms, operands))
}

fn across_classes(cx: &mut Lowering<'_>, value: Value, scalar: Scalar, room: Room) -> Value {
    if scalar.class() == room.class() { value } else { cx.code.move_bits(value, Size::holding(scalar.bits())) }
}

/// Stores the indirect outputs, and gives the others.
fn collect(cx: &mut Lowering<'_>, ty: Type, operands: &[Operand], results: &[Value]) -> Result<Term> {
    let outputs = operands.iter().filter(|operand| operand.is_output && matches!(operand.place, Place::Register(_)));
    let mut direct = Vec::new();
    for (operand, &result) in outputs.zip(results) {
        let value = across_classes(cx, result, cx.shapes.scalar(operand.ty)?, cx.code.function.room(result));
        let term = cx.single(operand.ty, value);
        match operand.term {
            Some(pointer) => cx.value(pointer).and_then(|address| memory::store(cx, address, term))?,
            None => direct.push(term),
        }
    }
    Ok(cx.joined(ty, &direct))
}

pub(crate) fn statement(cx: &mut Lowering<'_>, inst: ir::Inst, assembly: InlineAsm) -> Result<Term> {
    let (transfer, args, rooms, operands) = prepare(cx, inst, assembly)?;
    let transfer = cx.code.transfer(transfer);
    let results = cx.code.emit(Op::Call(transfer), &args, rooms);
    collect(cx, cx.function.ty(inst), &operands, &results)
}

/// `callbr`. Its outputs reach the IR's later blocks along any edge, so they pass through a stack slot.
pub(crate) fn with_jumps(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<()> {
    let Some(assembly) = of_call(cx, inst) else { return unsupported("`callbr` of anything but inline assembly") };
    let (mut transfer, args, rooms, operands) = prepare(cx, inst, assembly)?;
    let (ty, registers, mut edges) = (cx.function.ty(inst), std::mem::take(&mut transfer.results), Vec::new());
    let slot = if ty == Type::VOID { None } else { Some(stack::slot(cx, cx.size_of(ty)?, 16)?) };
    for (target, frequency) in cx.function.successors(cx.flow.block).zip(cx.flow.edge_frequencies()) {
        edges.push(control::edge_block(cx, frequency, |cx| {
            let results = exceptions::arrive(cx, registers.clone(), rooms.iter().copied());
            let result = collect(cx, ty, &operands, &results)?;
            if let Some(slot) = slot {
                memory::store(cx, slot, result)?;
                cx.terms.keep_in_slot(inst, slot);
            }
            control::jump(cx, target, &[])
        })?);
    }
    let transfer = cx.code.transfer(transfer);
    cx.code.end(Exit::Call { transfer, action: None }, &args, &edges);
    Ok(())
}
