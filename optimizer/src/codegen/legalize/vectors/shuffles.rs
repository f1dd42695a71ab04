//! `shufflevector`, as shuffles of two registers.

use ir_syntax::ir::TypeKind;

use super::{lane_count, lanes, mask_parts};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::{Lowering, Term};
use crate::codegen::low::{Builder, Constant, FloatOp, Function, Op, PackedOp, Shape, Value};
use crate::codegen::registers::{Class, Room, Size};

/// So many shuffles are looked through.
const LOOK_BACK: usize = 12;

/// Where a lane comes from: a register and a position in it. `None` if it is undefined.
pub(crate) type Origin = Option<(Value, usize)>;

pub(crate) fn by_mask(cx: &mut Lowering<'_>, sources: [Term; 2], mask: Term) -> Result<Term> {
    let Some(constant) = cx.as_constant(mask).map(|mask| &cx.context[mask]) else {
        return unsupported("this `shufflevector`");
    };
    let count = lane_count(cx, constant.ty)?;
    let indices: Vec<_> = match constant.parts() {
        [] => vec![(!constant.is_undef_or_poison()).then_some(0); count],
        parts => parts
            .iter()
            .cycle()
            .take(count)
            .map(|&part| cx.context[part].as_unsigned().map(|index| index as usize))
            .collect(),
    };
    shuffle(cx, sources, &indices)
}

/// The indices count through both vectors.
pub(crate) fn shuffle(cx: &mut Lowering<'_>, sources: [Term; 2], indices: &[Option<usize>]) -> Result<Term> {
    let (from, element) = (cx.ty(sources[0]), cx.context.scalar_type(cx.ty(sources[0])));
    let (len, ty) = (
        lane_count(cx, from)?,
        cx.context.ty(TypeKind::Vector { len: indices.len() as u32, element, scalable: false }),
    );
    let (Some((_, held)), Some(to)) = (lanes::held(cx, sources[0]), cx.shapes.packing(ty)) else {
        let undefined = cx.constant(cx.context.undef(element))?;
        let lane = |index: &Option<usize>| {
            index.map_or(Ok(undefined), |index| lanes::lane(cx, sources[index / len % 2], index % len))
        };
        let lanes = indices.iter().map(lane).collect::<Result<Vec<_>>>()?;
        return lanes::pack(cx, ty, &lanes);
    };
    let (lane, per_input) = (held.shape.lane, held.shape.lanes());
    let inputs = sources.map(|source| if to.is_mask { mask_parts(cx, source, lane) } else { cx.parts(source) });
    // A mask has no undefined lanes.
    let origin = |index: &Option<usize>| {
        index
            .or(to.is_mask.then_some(0))
            .map(|index| (inputs[index / len % 2][index % len / per_input], index % len % per_input))
    };
    let shape = cx.shapes.with_lanes(lane, to.len, to.is_mask).shape;
    let origins: Vec<Origin> = indices.iter().map(origin).collect();
    let parts = origins.chunks(shape.lanes()).map(|origins| gather(&mut cx.code, shape, origins)).collect();
    Ok(if to.is_mask { cx.mask(ty, parts, lane) } else { cx.term(ty, parts) })
}

/// One register, whose further lanes are undefined.
pub(crate) fn gather(code: &mut Builder, shape: Shape, origins: &[Origin]) -> Value {
    let (count, mut origins) = (shape.lanes(), origins.to_vec());
    origins.resize(count, None);
    let undefined = code.function.intern(Constant::Undefined, Room::of(Class::Float, shape.size));
    origins.iter_mut().for_each(|origin| *origin = origin.filter(|&(source, _)| !code.function.is_undefined(source)));
    let Some(&(first, position)) = origins.iter().flatten().next() else { return undefined };
    let literal = |&(source, position): &(Value, usize)| {
        code.function.pooled(source).map(|pooled| pooled.lane(shape.lane, position))
    };
    if origins.iter().flatten().all(|origin| literal(origin).is_some()) {
        let filler = literal(&(first, position));
        let bits: Vec<_> = origins.iter().map(|origin| origin.as_ref().map_or(filler, literal).unwrap_or(0)).collect();
        return code.function.lanes(shape, |index| bits[index].into());
    }
    if origins.iter().flatten().all(|&origin| origin == (first, position))
        && let Some(scalar) = lanes::known_scalar(&code.function, first, shape.lane, position)
    {
        return lanes::build(code, shape, &vec![scalar; count]);
    }
    if let Some(result) = with_no_shuffle(code, shape, &origins) {
        return result;
    }
    let mut uppers: Vec<(Value, Value)> = Vec::new();
    for (source, position) in origins.iter_mut().flatten().filter(|origin| origin.1 >= count) {
        if !uppers.iter().any(|upper| upper.0 == *source) {
            uppers.push((*source, code.half(*source, true)));
        }
        (*source, *position) =
            (uppers.iter().find(|upper| upper.0 == *source).map_or(*source, |upper| upper.1), *position - count);
    }
    // Each round joins two sources in one, whose lanes are then in their places.
    loop {
        let mut sources = origins.iter().flatten().map(|origin| origin.0);
        let first = sources.next().unwrap_or(undefined);
        let second = sources.find(|&source| source != first).unwrap_or(first);
        let index = |origin: &Origin| {
            let (source, position) = (*origin)?;
            [first, second].iter().position(|&own| own == source).map(|which| (which * count + position) as u8)
        };
        let indices: Vec<_> = origins.iter().map(index).collect();
        if first == second && (0..).zip(&indices).all(|(place, index)| index.is_none_or(|index| index == place)) {
            return first;
        }
        let id = code.function.shuffles.len() as u32;
        let joined = code.packed(PackedOp::Shuffle(id), shape, &[first, second]);
        for (place, origin) in origins.iter_mut().enumerate().filter(|&(place, _)| indices[place].is_some()) {
            *origin = Some((joined, place));
        }
        code.function.shuffles.push(indices);
    }
}

/// Where a lane was before the shuffles that have moved it.
fn traced(function: &Function, shape: Shape, (mut source, mut position): (Value, usize)) -> (Value, usize) {
    for _ in 0..LOOK_BACK {
        let Some((Op::Packed(PackedOp::Shuffle(id), own), args)) = function.produced_by(source) else { break };
        let Some(&Some(index)) = function.shuffles[id as usize].get(position).filter(|_| own.lane == shape.lane) else {
            break;
        };
        (source, position) = (args[usize::from(index) / own.lanes()], usize::from(index) % own.lanes());
    }
    (source, position)
}

/// The one register that has had these lanes in their places, or that has the same in all.
fn in_place(function: &Function, shape: Shape, origins: &[Origin]) -> Option<Value> {
    let mut lanes =
        origins.iter().enumerate().filter_map(|(place, origin)| Some((place, traced(function, shape, (*origin)?))));
    let (_, (first, _)) = lanes.clone().next()?;
    let is_splat = function.uniform(first, shape).is_some()
        || function.produced_by(first).is_some_and(|(op, _)| op == Op::Packed(PackedOp::Splat, shape));
    lanes
        .all(|(place, (source, position))| {
            source == first && (position == place || is_splat && position < shape.lanes())
        })
        .then_some(first)
}

/// A shuffle may undo others, even with an operation on each lane between them.
fn with_no_shuffle(code: &mut Builder, shape: Shape, origins: &[Origin]) -> Option<Value> {
    let function = &code.function;
    if let Some(source) = in_place(function, shape, origins) {
        return Some(source);
    }
    let (mut common, mut operands) = (None, [Vec::new(), Vec::new()]);
    for origin in origins {
        let (source, position) = traced(function, shape, (*origin)?);
        let (op @ (Op::Packed(PackedOp::Binary(_), own) | Op::Float(FloatOp::Binary(_), own)), args) =
            function.produced_by(source)?
        else {
            return None;
        };
        if own != shape || *common.get_or_insert(op) != op {
            return None;
        }
        operands.iter_mut().zip(args).for_each(|(origins, &arg)| origins.push(Some((arg, position))));
    }
    let args = [in_place(function, shape, &operands[0])?, in_place(function, shape, &operands[1])?];
    Some(code.value(common?, &args, Room::of(Class::Float, shape.size)))
}

/// The register that has the lanes of these parts from `first` on at its front.
pub(crate) fn window(code: &mut Builder, parts: &[Value], shape: Shape, first: usize, count: usize) -> Value {
    let origin = |index: usize| Some((*parts.get(index / shape.lanes())?, index % shape.lanes()));
    let size = if count * shape.lane.bytes() as usize > 16 { shape.size } else { Size::Vector };
    gather(code, shape.with_size(size), &(first..first + count).map(origin).collect::<Vec<_>>())
}
