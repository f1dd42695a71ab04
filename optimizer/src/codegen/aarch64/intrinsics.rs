//! The intrinsics `llvm.aarch64.*`. Most of NEON's have the name of their instruction.

use ir_syntax::ir::{BinaryOp, Type, TypeKind};
use ir_syntax::meaning::{Entry, Extreme, Intrinsic, Order, Reduction, Sign};

use super::opcodes::Opcode::{self, *};
use super::opcodes::{Effect, OPCODES};
use crate::codegen::error::Result;
use crate::codegen::legalize::vectors::shuffles::shuffle;
use crate::codegen::legalize::{Lowering, Term, memory};
use crate::codegen::low::{Native, Op, Shape, Value, Values};
use crate::codegen::registers::{Room, Size};

pub(crate) fn lower(cx: &mut Lowering<'_>, entry: Entry, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    let Some(name) = entry.name().strip_prefix("aarch64.") else { return Ok(None) };
    let Some(name) = name.strip_prefix("neon.").or(name.strip_prefix("crypto.")) else {
        return general(cx, name, ty, arguments);
    };
    if let Some(result) = in_plain_terms(cx, name, ty, arguments)? {
        return Ok(Some(result));
    }
    let name = name.strip_prefix('v').filter(|rest| matches!(*rest, "sli" | "sri")).unwrap_or(name);
    let mut candidates = OPCODES.iter().filter(|opcode| opcode.row().name == name);
    Ok(candidates.find_map(|&opcode| {
        let shape = shape_for(cx, opcode, ty, arguments).filter(|shape| opcode.row().is_intrinsic_for(shape.lane))?;
        instruction(cx, opcode, shape, ty, arguments)
    }))
}

fn native(opcode: Opcode, Shape { lane, size }: Shape, immediate: Option<u8>) -> Op {
    Op::Native(Native { row: opcode as u16, from: lane, to: size, immediate })
}

fn general(cx: &mut Lowering<'_>, name: &str, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    let is_intrinsic = |opcode: &&Opcode| name.starts_with("crc32") || matches!(opcode, Dmb | Dsb | Isb | Hint | Clrex);
    let Some(&opcode) = OPCODES.iter().filter(is_intrinsic).find(|opcode| opcode.row().name == name) else {
        return Ok(None);
    };
    if let &[sum, data] = arguments {
        let (shape, args) = (Shape::scalar(Size::working(cx.width(data))), [cx.value(sum)?, cx.value(data)?]);
        let result = cx.code.value(native(opcode, shape, None), &args, Room::Int);
        return Ok(Some(cx.single(ty, result)));
    }
    let immediate = match arguments.first().map(|&number| cx.number(number)) {
        None => None,
        Some(Some(number @ 0..128)) if number < 16 || opcode == Hint => Some(number as u8),
        Some(_) => return Ok(None),
    };
    cx.code.act(native(opcode, Shape::scalar(Size::Quad), immediate), &[]);
    cx.code.pin_last();
    Ok(Some(cx.nothing()))
}

/// Of a vector of 8 or 16 bytes, whose lanes are no `half`.
fn shape_of(cx: &Lowering<'_>, ty: Type) -> Option<Shape> {
    let packing = cx.shapes.packing(ty).filter(|packing| !packing.is_mask)?;
    let size = [Size::Quad, Size::Vector].into_iter().find(|size| cx.types.bits(ty) == Some(size.bits().into()))?;
    (!cx.context.scalar_type(ty).is_float() || packing.shape.lane >= Size::Long)
        .then_some(packing.shape.with_size(size))
}

/// That of the operands which the instruction writes as they are, if all fit it.
fn shape_for(cx: &Lowering<'_>, opcode: Opcode, ty: Type, arguments: &[Term]) -> Option<Shape> {
    let read = arguments.get(usize::from(opcode.row().effect == Effect::Updates)..)?.iter().map(|&term| cx.ty(term));
    let operands = opcode.row().operands.bytes().zip([ty].into_iter().chain(read));
    let operands: Vec<(u8, Shape)> =
        operands.map(|(kind, ty)| Some((kind, shape_of(cx, ty)?))).collect::<Option<_>>()?;
    let &(_, shape) = operands.iter().find(|operand| operand.0 == b'v')?;
    operands.iter().all(|&(kind, own)| kind != b'v' || own == shape).then_some(shape)
}

fn instruction(cx: &mut Lowering<'_>, opcode: Opcode, shape: Shape, ty: Type, arguments: &[Term]) -> Option<Term> {
    let (vectors, count) = arguments.split_at(arguments.iter().take_while(|&&term| cx.is_vector(cx.ty(term))).count());
    let counts = if opcode == Sli { 0..=i64::from(shape.lane.bits()) - 1 } else { 1..=shape.lane.bits().into() };
    let immediate = match count {
        [] => None,
        _ => Some(cx.number(count[0]).filter(|count| counts.contains(count))? as u8),
    };
    let args: Values = vectors.iter().flat_map(|&term| cx.parts(term)).collect();
    let result = cx.code.value(native(opcode, shape, immediate), &args, Room::Vector);
    Some(cx.single(ty, result))
}

fn reduction(name: &str) -> Option<Reduction> {
    let (kind, operation) = name.strip_suffix('v')?.split_at_checked(1)?;
    let order = match (kind, operation) {
        ("s" | "u", "add" | "addl") => return Some(Reduction::Binary(BinaryOp::Add)),
        ("s", _) => Order::Integer(Sign::Signed),
        ("u", _) => Order::Integer(Sign::Unsigned),
        (_, "max" | "min") => Order::NanWins,
        _ => Order::QuietNanLoses,
    };
    match operation {
        "max" | "maxnm" => Some(Reduction::Extreme(Extreme::Max(order))),
        "min" | "minnm" => Some(Reduction::Extreme(Extreme::Min(order))),
        _ => None,
    }
}

/// Those that operations of the IR, or other instructions, can stand for.
fn in_plain_terms(cx: &mut Lowering<'_>, name: &str, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    let is_signed = name.starts_with('s');
    Ok(Some(match (name, arguments) {
        (_, &[mut vector]) if let Some(reduction) = reduction(name) => {
            if name.ends_with("lv") {
                vector = cx.resized(vector, 2 * cx.width(vector), is_signed)?;
            }
            let total =
                cx.apply_intrinsic(Intrinsic::Reduce(reduction), cx.context.scalar_type(cx.ty(vector)), &[vector])?;
            ty.int_bits().map_or(Ok(total), |bits| cx.resized(total, bits, is_signed))?
        }
        ("faddv", &[mut vector]) if let Some(shape) = shape_of(cx, cx.ty(vector)) => {
            for _ in 0..shape.lanes().ilog2() {
                let Some(sums) = instruction(cx, Faddp, shape, cx.ty(vector), &[vector; 2]) else { return Ok(None) };
                vector = sums;
            }
            crate::codegen::legalize::vectors::lanes::lane(cx, vector, 0)?
        }
        ("ld1x2" | "ld1x3" | "ld1x4" | "ld2" | "ld3" | "ld4", &[pointer]) => {
            load_several(cx, ty, pointer, name.len() == 3)?
        }
        ("st1x2" | "st1x3" | "st1x4" | "st2" | "st3" | "st4", &[ref vectors @ .., pointer]) => {
            store_several(cx, vectors, pointer, name.len() == 3)?
        }
        (_, &[ref tables @ .., indices]) if name.starts_with("tb") => {
            return look_up(cx, name.starts_with("tbx"), tables, indices);
        }
        _ => return Ok(None),
    }))
}

/// The type of several vectors end to end, and how many lanes each has.
fn joined_type(cx: &Lowering<'_>, vector: Type, count: usize) -> (Type, usize) {
    let (element, len) = (cx.context.scalar_type(vector), cx.types.element_count(vector).unwrap_or(0) as usize);
    (cx.context.ty(TypeKind::Vector { element, len: (count * len) as u32, scalable: false }), len)
}

fn load_several(cx: &mut Lowering<'_>, ty: Type, pointer: Term, is_interleaved: bool) -> Result<Term> {
    let fields = cx.types.fields(ty).unwrap_or(std::slice::from_ref(&ty));
    let (count, (whole, len)) = (fields.len(), joined_type(cx, fields[0], fields.len()));
    let all = cx.value(pointer).and_then(|address| memory::load(cx, whole, address))?;
    let field = |field: usize| {
        let index = |lane: usize| Some(if is_interleaved { lane * count + field } else { field * len + lane });
        shuffle(cx, [all; 2], &(0..len).map(index).collect::<Vec<_>>())
    };
    let fields = (0..count).map(field).collect::<Result<Vec<_>>>()?;
    Ok(cx.joined(ty, &fields))
}

fn store_several(cx: &mut Lowering<'_>, vectors: &[Term], pointer: Term, is_interleaved: bool) -> Result<Term> {
    let (count, (_, len)) = (vectors.len(), joined_type(cx, cx.ty(vectors[0]), vectors.len()));
    let both: Vec<_> = (0..2 * len).map(Some).collect();
    let halves =
        [shuffle(cx, [vectors[0], vectors[1]], &both)?, shuffle(cx, [vectors[2 % count], vectors[count - 1]], &both)?];
    let index = |place: usize| Some(if is_interleaved { place % count * len + place / count } else { place });
    let all = shuffle(cx, halves, &(0..count * len).map(index).collect::<Vec<_>>())?;
    cx.value(pointer).and_then(|address| memory::store(cx, address, all))?;
    Ok(cx.nothing())
}

/// One table at a time, so that their registers need not be neighbours. `keeps` says that the first is no table, but
/// has the bytes for indices that are out of range.
fn look_up(cx: &mut Lowering<'_>, keeps: bool, tables: &[Term], indices: Term) -> Result<Option<Term>> {
    let (ty, (kept, tables)) = (cx.ty(indices), tables.split_at(keeps.into()));
    let (Some(shape), mut result) = (shape_of(cx, ty).filter(|shape| shape.lane == Size::Byte), kept.first().copied())
    else {
        return Ok(None);
    };
    for (position, &table) in tables.iter().enumerate() {
        let indices = if position == 0 { indices } else { cx.binary_with(BinaryOp::Sub, indices, 16 * position)? };
        let arguments: Vec<Term> = result.into_iter().chain([table, indices]).collect();
        result = instruction(cx, if result.is_some() { Tbx } else { Tbl }, shape, ty, &arguments);
    }
    Ok(result)
}

/// `llvm.get.rounding` numbers the four modes from the last of the control register's.
pub(crate) fn rounding_mode(cx: &mut Lowering<'_>) -> Value {
    let code = &mut cx.code;
    let control = code.value(native(Mrs, Shape::scalar(Size::Quad), None), &[], Room::Int);
    code.pin_last();
    let mode = code.int_with(BinaryOp::LShr, Size::Long, control, 22);
    let next = code.int_with(BinaryOp::Add, Size::Long, mode, 1);
    code.int_with(BinaryOp::And, Size::Long, next, 0b11)
}
