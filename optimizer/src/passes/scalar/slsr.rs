//! `slsr`, straight-line strength reduction: `(b + 1) × s` is `b × s + s`, where that product is at hand.

use ir_syntax::ir::{BinaryOp, Flags, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;

use crate::analysis::defined::is_defined;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::motion::sweep;

pub(crate) static PASS: Pass = Pass {
    name: "slsr",
    title: "Reduce strength of products",
    summary: "Compute a product from a like one above it, by an addition",
    llvm_name: Some("slsr"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// `(base + index) × stride`
#[derive(Clone, Copy)]
struct Candidate {
    inst: Inst,
    index: i128,
    /// The addition, unless the index is 0.
    sum: Option<Inst>,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (graph, mut latest) = (cx.graph(), FxHashMap::<(Value, Value), Candidate>::default());
    let insts = graph.cfg.reverse_postorder().iter().flat_map(|&block| cx.editor.insts(block));
    let is_product = |&inst: &Inst| {
        cx.editor.op(inst) == Op::Binary(BinaryOp::Mul) && cx.editor.ty(inst).int_bits().is_some_and(|bits| bits <= 64)
    };
    let mut leftovers = Vec::new();
    for inst in insts.filter(is_product).collect::<Vec<_>>() {
        let readings = [0, 1].map(|side| reading(&cx.editor, inst, side));
        let found = readings.iter().find_map(|&(key, own)| {
            let basis =
                latest.get(&key).filter(|it| graph.dominates(cx.editor.block_of(it.inst), cx.editor.block_of(inst)))?;
            Some((*basis, step(&cx.editor, key.1, own.index - basis.index)?))
        });
        if let Some((basis, (op, amount))) = found {
            cx.done(inst, format_args!("computed this from `{}`, with no multiplication", cx.show(basis.inst)));
            // The basis may overflow where this product did not.
            basis.sum.into_iter().chain([basis.inst, inst]).for_each(|it| cx.editor.set_flags(it, Flags::empty()));
            leftovers.extend_from_slice(cx.editor.operands(inst));
            cx.editor.rewrite(inst, Op::Binary(op), &[basis.inst.into(), amount]);
        }
        latest.extend(readings);
    }
    sweep(cx.program(), &mut cx.editor, &leftovers);
}

/// The base and the stride, with this operand as the sum.
fn reading(function: &Function, inst: Inst, side: usize) -> ((Value, Value), Candidate) {
    let (factor, stride) = (function.operand(inst, side), function.operand(inst, 1 - side));
    match function.definition(factor) {
        Some((Op::Binary(BinaryOp::Add), &[base, index])) if let Some(index) = function.signed_constant(index) => {
            ((base, stride), Candidate { inst, index, sum: factor.inst() })
        }
        _ => ((factor, stride), Candidate { inst, index: 0, sum: None }),
    }
}

/// How to go so many strides with one instruction. A second use of `undef` could see another number.
fn step(function: &Function, stride: Value, count: i128) -> Option<(BinaryOp, Value)> {
    match (function.signed_constant(stride), count) {
        (_, 0) => None,
        (Some(size), _) => {
            Some((BinaryOp::Add, function.context().int(function.ty(stride), size.wrapping_mul(count)).into()))
        }
        (None, 1 | -1) => {
            is_defined(function, stride).then_some((if count > 0 { BinaryOp::Add } else { BinaryOp::Sub }, stride))
        }
        (None, _) => None,
    }
}
