//! Taking a vector's lanes out of its registers, and putting them in.

use ir_syntax::ir::{BinaryOp, IntPredicate, Op as IrOp, Type};

use super::lane_count;
use crate::codegen::error::Result;
use crate::codegen::legalize::{Lowering, Term, memory, stack};
use crate::codegen::low::{Builder, Constant, Function, Op, PackedOp, Shape, Value, Values};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::scalar::Packing;

/// So many insertions are looked through for a lane's scalar.
const LOOK_BACK: usize = 32;

/// A vector's registers as they are, and their packing.
pub(crate) fn held(cx: &Lowering<'_>, term: Term) -> Option<(Values, Packing)> {
    let (packing, (parts, lane)) = (cx.shapes.packing(cx.ty(term))?, cx.raw_parts(term));
    Some((parts, lane.map_or(packing, |lane| cx.shapes.with_lanes(lane, packing.len, true))))
}

pub(crate) fn all(cx: &mut Lowering<'_>, vector: Term) -> Result<Vec<Term>> {
    (0..lane_count(cx, cx.ty(vector))?).map(|index| lane(cx, vector, index)).collect()
}

/// The scalar that was put in a register's lane, of either class.
pub(crate) fn known_scalar(function: &Function, mut register: Value, lane: Size, mut index: usize) -> Option<Value> {
    for _ in 0..LOOK_BACK {
        let (Op::Packed(op, shape), args) = function.produced_by(register)? else { return None };
        let per_half = (16 / lane.bytes()) as usize;
        match op {
            PackedOp::JoinHalves => (register, index) = (args[index / per_half], index % per_half),
            _ if shape.lane != lane || index >= shape.lanes() => return None,
            PackedOp::Splat => return Some(args[0]),
            PackedOp::Build => return Some(args[index]),
            PackedOp::Insert(place) if usize::from(place) == index => return Some(args[1]),
            PackedOp::Insert(_) => register = args[0],
            _ => return None,
        }
    }
    None
}

fn number_in(code: &mut Builder, class: Class, lane: Size, bits: u64) -> Value {
    match class {
        Class::Int => code.constant(bits as i64),
        Class::Float => code.function.splat(Shape::scalar(lane.max(Size::Long)), bits),
    }
}

pub(crate) fn lane(cx: &mut Lowering<'_>, vector: Term, index: usize) -> Result<Term> {
    let element = cx.context.scalar_type(cx.ty(vector));
    let scalar = cx.shapes.scalar(element)?;
    let Some((parts, Packing { shape, .. })) = held(cx, vector) else {
        let parts = cx.parts(vector);
        return Ok(cx.term(element, parts[index * scalar.registers()..][..scalar.registers()].into()));
    };
    let (code, class, narrow) = (&mut cx.code, scalar.class(), shape.with_size(Size::Vector));
    let (register, index) = (parts[index / shape.lanes()], index % shape.lanes());
    let value = match known_scalar(&code.function, register, shape.lane, index) {
        _ if let Some(bits) = code.function.pooled(register).map(|pooled| pooled.lane(shape.lane, index)) => {
            number_in(code, class, shape.lane, bits)
        }
        Some(known) if code.function.is_undefined(known) => number_in(code, class, shape.lane, 0),
        Some(known) if code.function.room(known).class() == class => known,
        _ if code.function.is_undefined(register) => number_in(code, class, shape.lane, 0),
        _ => {
            let half = if shape.size == Size::Wide { code.half(register, index >= narrow.lanes()) } else { register };
            let extract = Op::Packed(PackedOp::Extract((index % narrow.lanes()) as u8), narrow);
            if code.function.is_undefined(half) {
                number_in(code, class, shape.lane, 0)
            } else {
                code.value(extract, &[half], scalar.room())
            }
        }
    };
    Ok(cx.single(element, value))
}

fn scalar_for_lane(cx: &mut Lowering<'_>, packing: Packing, lane: Term) -> Result<Value> {
    match () {
        _ if packing.is_mask => cx.extended(lane, true, packing.shape.lane),
        _ if cx.is_undefined(lane) => Ok(cx.code.function.intern(Constant::Undefined, Room::Int)),
        _ => cx.value(lane),
    }
}

/// The vector that has these lanes.
pub(crate) fn pack(cx: &mut Lowering<'_>, ty: Type, lanes: &[Term]) -> Result<Term> {
    let Some(packing) = cx.shapes.packing(ty) else { return Ok(cx.joined(ty, lanes)) };
    let scalars = lanes.iter().map(|&lane| scalar_for_lane(cx, packing, lane)).collect::<Result<Vec<_>>>()?;
    let parts =
        scalars.chunks(packing.shape.lanes()).map(|scalars| build(&mut cx.code, packing.shape, scalars)).collect();
    Ok(cx.term(ty, parts))
}

fn literal(function: &Function, scalar: Value, lane: Size) -> Option<u64> {
    function.number(scalar).map(|number| number as u64).or_else(|| Some(function.pooled(scalar)?.lane(lane, 0)))
}

/// One register, whose further lanes are undefined.
pub(crate) fn build(code: &mut Builder, shape: Shape, scalars: &[Value]) -> Value {
    let (undefined, mut scalars) = (code.function.intern(Constant::Undefined, Room::Int), scalars.to_vec());
    scalars.resize(shape.lanes(), undefined);
    let defined: Vec<Value> = scalars.iter().copied().filter(|&scalar| !code.function.is_undefined(scalar)).collect();
    let literals: Vec<_> = scalars.iter().map(|&scalar| literal(&code.function, scalar, shape.lane)).collect();
    match defined[..] {
        [] => code.function.intern(Constant::Undefined, Room::of(Class::Float, shape.size)),
        // An undefined lane repeats another, so that a splat stays one.
        _ if literals.iter().flatten().count() == defined.len() => {
            let filler = literals.iter().flatten().next().copied().unwrap_or(0);
            code.function.lanes(shape, |index| literals[index].unwrap_or(filler).into())
        }
        [first, _, ..] if defined.iter().all(|&scalar| scalar == first) => {
            code.packed(PackedOp::Splat, shape, &[first])
        }
        _ if shape.size == Size::Wide => {
            let (lower, upper) = scalars.split_at(shape.lanes() / 2);
            let [lower, upper] = [lower, upper].map(|half| build(code, shape.with_size(Size::Vector), half));
            code.join_halves(lower, upper)
        }
        _ => code.packed(PackedOp::Build, shape, &scalars),
    }
}

/// A constant index, which is 0 if it is out of range: the result is then poison.
fn literal_index(cx: &Lowering<'_>, vector: Term, index: Term) -> Result<Option<usize>> {
    let count = lane_count(cx, cx.ty(vector))?;
    Ok(cx.uniform_number(index).map(|index| if index < count as u128 { index as usize } else { 0 }))
}

/// Stores a vector in a stack slot. Gives that, and the address of a lane, which stays inside it for any index.
fn in_stack_slot(cx: &mut Lowering<'_>, vector: Term, packing: Packing, index: Term) -> Result<[Value; 2]> {
    let (room, lane) = (packing.len.next_power_of_two(), packing.shape.lane);
    let slot = stack::slot(cx, room as u64 * u64::from(lane.bytes()), 16)?;
    memory::store(cx, slot, vector)?;
    let index = cx.resized(index, 64, false).and_then(|index| cx.binary_with(BinaryOp::And, index, room - 1))?;
    let start = cx.single(Type::PTR, slot);
    let address = cx.apply(IrOp::GetElementPtr(Type::int(lane.bits())), Type::PTR, &[start, index])?;
    Ok([slot, cx.value(address)?])
}

fn is_index(cx: &mut Lowering<'_>, index: Term, position: usize) -> Result<Term> {
    cx.resized(index, 64, false).and_then(|index| cx.icmp_with(IntPredicate::Eq, index, position))
}

pub(crate) fn extract(cx: &mut Lowering<'_>, vector: Term, index: Term) -> Result<Term> {
    let ty = cx.ty(vector);
    match (literal_index(cx, vector, index)?, cx.shapes.packing(ty)) {
        (Some(index), _) => lane(cx, vector, index),
        (None, Some(packing)) if !packing.is_mask => {
            let [_, address] = in_stack_slot(cx, vector, packing, index)?;
            memory::load(cx, cx.context.scalar_type(ty), address)
        }
        (None, _) => {
            let lanes = all(cx, vector)?;
            (1..lanes.len()).try_fold(lanes[0], |found, position| {
                is_index(cx, index, position).and_then(|is_here| cx.choice(is_here, lanes[position], found))
            })
        }
    }
}

pub(crate) fn insert(cx: &mut Lowering<'_>, vector: Term, element: Term, index: Term) -> Result<Term> {
    let ty = cx.ty(vector);
    match (literal_index(cx, vector, index)?, cx.shapes.packing(ty)) {
        (Some(index), Some(packing)) => {
            let (mut parts, scalar, shape) = (cx.parts(vector), scalar_for_lane(cx, packing, element)?, packing.shape);
            let part = &mut parts[index / shape.lanes()];
            *part = insert_in(&mut cx.code, shape, *part, scalar, index % shape.lanes());
            Ok(cx.term(ty, parts))
        }
        (None, Some(packing)) if !packing.is_mask => {
            let [slot, address] = in_stack_slot(cx, vector, packing, index)?;
            memory::store(cx, address, element)?;
            memory::load(cx, ty, slot)
        }
        (literal, _) => {
            let lanes = all(cx, vector)?.into_iter().enumerate().map(|(position, lane)| match literal {
                Some(literal) => Ok(if literal == position { element } else { lane }),
                None => is_index(cx, index, position).and_then(|is_here| cx.choice(is_here, element, lane)),
            });
            let lanes = lanes.collect::<Result<Vec<_>>>()?;
            pack(cx, ty, &lanes)
        }
    }
}

fn insert_in(code: &mut Builder, shape: Shape, register: Value, scalar: Value, index: usize) -> Value {
    let undefined = code.function.intern(Constant::Undefined, Room::Int);
    if code.function.is_undefined(scalar) {
        return register;
    }
    if shape.size == Size::Wide {
        let narrow = shape.with_size(Size::Vector);
        // A register of 16 bytes stands for 32 whose upper half is undefined.
        let upper = if code.function.room(register) == Room::Wide {
            code.half(register, true)
        } else {
            code.function.intern(Constant::Undefined, Room::Vector)
        };
        let mut halves = [code.half(register, false), upper];
        let half = &mut halves[index / narrow.lanes()];
        *half = insert_in(code, narrow, *half, scalar, index % narrow.lanes());
        return code.join_halves(halves[0], halves[1]);
    }
    // Building again is cheapest while a vector is being filled from nothing.
    let mut scalars = match code.function.produced_by(register) {
        _ if code.function.is_undefined(register) => vec![undefined; shape.lanes()],
        Some((Op::Packed(PackedOp::Build, own), args)) if own == shape && code.function.is_undefined(args[index]) => {
            args.to_vec()
        }
        _ => return code.packed(PackedOp::Insert(index as u8), shape, &[register, scalar]),
    };
    scalars[index] = scalar;
    code.packed(PackedOp::Build, shape, &scalars)
}
