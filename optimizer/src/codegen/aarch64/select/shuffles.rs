//! Moving lanes.

use super::Selector;
use crate::codegen::aarch64::opcodes::Opcode::*;
use crate::codegen::low::shuffle::{Indices, follows, of_source, paired, settled, split};
use crate::codegen::low::{Inst, Op, PackedOp, Shape, Value};
use crate::codegen::machine::Arg;
use crate::codegen::registers::Size::{Byte, Long, Quad, Vector, Word};
use crate::codegen::registers::{Class, Room, Size};

fn index(position: usize) -> Arg {
    Arg::Immediate(position as i64)
}

pub(crate) fn shuffle(s: &mut Selector<'_>, lane: Size, sources: [Value; 2], indices: &Indices) -> Value {
    let (sources, indices) = settled(sources, indices);
    if follows(&indices, |place| place) {
        return sources[0];
    }
    if let Some(result) = by_pattern(s, lane, sources, &indices) {
        return result;
    }
    if let Some(pairs) = paired(&indices).filter(|_| lane < Quad) {
        return shuffle(s, lane.doubled(), sources, &pairs);
    }
    // An index that is out of range leaves its byte to the other table.
    let (bytes, shape) = (split(&indices, lane.bytes() as usize), Shape { lane: Byte, size: Vector });
    let table = |s: &mut Selector<'_>, which| {
        let own = of_source(&bytes, which);
        s.low.lanes(shape, |place| own[place].unwrap_or(0xFF) as u128)
    };
    let first = table(s, 0);
    let result = s.lanes(Tbl.on(Byte), &[sources[0], first]);
    if sources[0] == sources[1] {
        return result;
    }
    let second = table(s, 1);
    s.update_lanes(Tbx.on(Byte), &[result, sources[1], second], None)
}

/// The shuffles that one instruction does with no table.
fn by_pattern(s: &mut Selector<'_>, lane: Size, sources: [Value; 2], indices: &Indices) -> Option<Value> {
    let (count, is_single) = (indices.len(), sources[0] == sources[1]);
    let (place_of_first, first) = indices.iter().enumerate().find_map(|(place, index)| Some((place, (*index)?)))?;
    if follows(indices, |_| first) {
        return Some(s.floats(DupLane.on(lane), Vector, &[sources[first / count]], Some((first % count) as u32)));
    }
    for (opcode, group) in [(Rev16, Word), (Rev32, Long), (Rev64, Quad)].into_iter().filter(|row| row.1 > lane) {
        if follows(indices, |place| place ^ ((group.bytes() / lane.bytes()) as usize - 1)) {
            return Some(s.lanes(opcode.on(lane), &sources[..1]));
        }
    }
    let all = if is_single { count } else { 2 * count };
    for leading in 0..2 {
        let (pair, at) = ([sources[leading], sources[1 - leading]], |index: usize| (index + leading * count) % all);
        let start = (first + all - at(place_of_first)) % all;
        if start < count && follows(indices, |place| at(start + place)) {
            return Some(s.floats(Ext.on(Byte), Vector, &pair, Some(start as u32 * lane.bytes())));
        }
        for (part, [zip, unzip, transpose]) in [[Zip1, Uzp1, Trn1], [Zip2, Uzp2, Trn2]].into_iter().enumerate() {
            let opcode = match () {
                _ if follows(indices, |place| at(place % 2 * count + place / 2 + part * count / 2)) => zip,
                _ if follows(indices, |place| at(2 * place + part)) => unzip,
                _ if follows(indices, |place| at(place % 2 * count + place / 2 * 2 + part)) => transpose,
                _ => continue,
            };
            return Some(s.lanes(opcode.on(lane), &pair));
        }
        let mut moved =
            indices.iter().enumerate().filter_map(|(place, index)| Some((place, index.filter(|&it| it != at(place))?)));
        if let (Some((place, origin)), None) = (moved.next(), moved.next()) {
            return Some(copy_lane(s, lane, pair[0], place, sources[origin / count], origin % count));
        }
    }
    None
}

fn copy_lane(s: &mut Selector<'_>, lane: Size, vector: Value, place: usize, source: Value, origin: usize) -> Value {
    let ((result, target), input) = (s.modify(vector, Room::Vector, Vector), s.read(source, Vector));
    s.line(InsertLane.on(lane), &[target, index(place), input, index(origin)]).finish_with(result)
}

/// The float register and the lane that hold a scalar, unless it is in a general register.
fn in_lane(s: &Selector<'_>, lane: Size, scalar: Value) -> Option<(Value, usize)> {
    match s.sole(scalar) {
        Some(Inst { op: Op::Packed(PackedOp::Extract(origin), shape), args, .. }) if shape.lane == lane => {
            Some((args[0], origin.into()))
        }
        _ => (s.low.room(scalar) != Room::Int).then_some((scalar, 0)),
    }
}

pub(crate) fn splat(s: &mut Selector<'_>, lane: Size, scalar: Value) -> Value {
    if let Some((source, origin)) = in_lane(s, lane, scalar) {
        return s.floats(DupLane.on(lane), Vector, &[source], Some(origin as u32));
    }
    let input = s.input(scalar, lane);
    s.produce(Dup.on(lane), (Class::Float, Vector), &[input])
}

pub(crate) fn insert(s: &mut Selector<'_>, lane: Size, vector: Value, place: usize, scalar: Value) -> Value {
    if let Some((source, origin)) = in_lane(s, lane, scalar) {
        return copy_lane(s, lane, vector, place, source, origin);
    }
    let ((result, target), input) = (s.modify(vector, Room::Vector, Vector), s.input(scalar, lane));
    s.line(InsertGeneral.on(lane), &[target, index(place), input]).finish_with(result)
}

/// It starts with the first scalar in all lanes, which also serves any that are the same.
pub(crate) fn build(s: &mut Selector<'_>, lane: Size, scalars: &[Value]) -> Value {
    let defined: Vec<_> =
        scalars.iter().copied().enumerate().filter(|&(_, scalar)| !s.low.is_undefined(scalar)).collect();
    let first = defined.first().map_or(scalars[0], |entry| entry.1);
    let start = splat(s, lane, first);
    defined
        .into_iter()
        .filter(|entry| entry.1 != first)
        .fold(start, |vector, (place, scalar)| insert(s, lane, vector, place, scalar))
}

pub(crate) fn extract(s: &mut Selector<'_>, lane: Size, vector: Value, position: usize, class: Class) -> Value {
    match (class, position) {
        (Class::Float, 0) => vector,
        (Class::Int, 0) if lane >= Long => s.move_bits(vector, lane),
        _ => {
            let inputs = [s.read(vector, Vector), index(position)];
            s.produce(if class == Class::Int { Umov } else { FromLane }.on(lane), (class, lane), &inputs)
        }
    }
}
