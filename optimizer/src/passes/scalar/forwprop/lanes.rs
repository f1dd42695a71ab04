//! Follows a lane back through the instructions that only move it.

use ir_syntax::ir::{Const, ConstantKind, Function, Inst, Op, Type, Value};

use super::Simplified;
use super::pattern::uniform_constant;
use crate::passes::FunctionContext;
use crate::transform::motion::keep_only_origin;

const MAX_STEPS: usize = 32;
const MAX_LANES: u32 = 128;

/// Where a lane comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Poison,
    Scalar(Value),
    Lane(Value, u32),
}

pub(super) fn simplify(cx: &mut FunctionContext<'_>, inst: Inst) -> Option<Simplified> {
    match (cx.editor.op(inst), cx.editor.operands(inst)) {
        (Op::ExtractElement, &[vector, index]) => extraction(cx, inst, vector, index),
        (Op::ShuffleVector | Op::InsertElement, _) => rearrangement(cx, inst),
        _ => None,
    }
}

fn length(function: &Function, vector: Value) -> Option<u32> {
    function
        .context()
        .vector_shape(function.ty(vector))
        .and_then(|(lanes, is_scalable)| (!is_scalable).then_some(lanes))
}

fn lane_number(function: &Function, vector: Value, index: Value) -> Option<u32> {
    u32::try_from(function.unsigned_constant(index)?).ok().filter(|&lane| Some(lane) < length(function, vector))
}

fn constant_lane(function: &Function, vector: Value, lane: u32) -> Option<Const> {
    match &function.constant(vector)?.kind {
        ConstantKind::Aggregate(lanes) => lanes.get(lane as usize).copied(),
        _ => uniform_constant(function, vector),
    }
}

/// One instruction further back.
fn step(function: &Function, vector: Value, lane: u32) -> Option<Source> {
    let is_poison = |value| function.constant(value).is_some_and(|it| it.kind == ConstantKind::Poison);
    match function.definition(vector) {
        _ if is_poison(vector) => Some(Source::Poison),
        None => constant_lane(function, vector, lane).map(|scalar| Source::Scalar(scalar.into())),
        Some((Op::InsertElement, &[rest, scalar, index])) => Some(if lane_number(function, rest, index)? == lane {
            Source::Scalar(scalar)
        } else {
            Source::Lane(rest, lane)
        }),
        Some((Op::ShuffleVector, &[left, right, mask])) => {
            let (chosen, count) = (Value::from(constant_lane(function, mask, lane)?), length(function, left)?);
            match function.unsigned_constant(chosen).map(|chosen| chosen as u32) {
                None => is_poison(chosen).then_some(Source::Poison),
                Some(chosen) => {
                    Some(if chosen < count { Source::Lane(left, chosen) } else { Source::Lane(right, chosen - count) })
                }
            }
        }
        _ => None,
    }
}

fn origin(function: &Function, vector: Value, lane: u32) -> Source {
    let back = |&source: &Source| match source {
        Source::Lane(vector, lane) => step(function, vector, lane),
        _ => None,
    };
    std::iter::successors(Some(Source::Lane(vector, lane)), back)
        .take(MAX_STEPS)
        .last()
        .unwrap_or(Source::Lane(vector, lane))
}

fn extraction(cx: &mut FunctionContext<'_>, inst: Inst, vector: Value, index: Value) -> Option<Simplified> {
    let (editor, context) = (&mut cx.editor, cx.module.context());
    match origin(editor, vector, lane_number(editor, vector, index)?) {
        Source::Poison => Some((context.poison(editor.ty(inst)).into(), "this lane is poison".into())),
        Source::Scalar(scalar) => Some((scalar, "this lane was put in above".into())),
        Source::Lane(source, _) if source == vector => None,
        Source::Lane(source, lane) => {
            editor.rewrite(inst, Op::ExtractElement, &[source, context.int(Type::I64, lane.into()).into()]);
            keep_only_origin(editor, inst);
            Some((inst.into(), "took this lane from where it was moved from".into()))
        }
    }
}

/// A vector whose lanes have all come back to their places in another.
fn rearrangement(cx: &FunctionContext<'_>, inst: Inst) -> Option<Simplified> {
    let (function, mut whole): (&Function, _) = (&cx.editor, None);
    for lane in 0..length(function, inst.into()).filter(|&lanes| lanes <= MAX_LANES)? {
        let (source, from) = match origin(function, inst.into(), lane) {
            Source::Poison => continue,
            Source::Lane(source, from) => (source, from),
            Source::Scalar(scalar) => match function.definition(scalar)? {
                (Op::ExtractElement, &[source, index]) => (source, lane_number(function, source, index)?),
                _ => return None,
            },
        };
        (from == lane && *whole.get_or_insert(source) == source).then_some(())?;
    }
    let whole = whole.filter(|&whole| whole != inst.into() && function.ty(whole) == function.ty(inst))?;
    Some((whole, "every lane is back in its place".into()))
}
