//! How many low bits of each integer may be set, and the extensions which that makes needless.

use ir_syntax::ir::BinaryOp;

use crate::codegen::low::{Count, Definition, Effect, Exit, Function, Graph, Inst, Op, PackedOp, Value};
use crate::codegen::registers::{Room, Size};

/// After so many rounds, a parameter that still grows is given the next size up.
const EXACT_ROUNDS: usize = 1;
const MOST_ROUNDS: usize = 6;

/// It starts from the hope that parameters are zero, and widens them until all edges agree.
fn compute(function: &Function, graph: &Graph) -> Vec<u8> {
    let known = |index| function.number(Value(index)).map_or(64, |number| 64 - number.leading_zeros() as u8);
    let mut widths: Vec<u8> = (0..function.value_count() as u32).map(known).collect();
    let params = || graph.order.iter().flat_map(|&block| &function.blocks[block].params);
    params().for_each(|param| widths[param.index()] = 0);
    for round in 0.. {
        let mut is_stale = false;
        if round == MOST_ROUNDS {
            params().for_each(|param| widths[param.index()] = 64);
        }
        let mut is_done = vec![false; function.blocks.len()];
        for &id in &graph.order {
            let block = &function.blocks[id];
            is_done[id] = true;
            for inst in block.insts.iter().map(|&inst| function.inst(inst)) {
                for (position, result) in
                    inst.results().enumerate().filter(|&(_, result)| function.room(result) == Room::Int)
                {
                    widths[result.index()] = of_result(function, &widths, inst, position).min(64) as u8;
                }
            }
            let (Exit::Jump, &[next]) = (&block.exit, &block.successors[..]) else { continue };
            for (param, arg) in function.blocks[next].params.iter().zip(&block.args) {
                let width = widths[arg.index()];
                if width > widths[param.index()] {
                    widths[param.index()] = if is_done[next] && (round >= EXACT_ROUNDS || width > 1) {
                        Size::working(width.into()).bits() as u8
                    } else {
                        width
                    };
                    is_stale |= is_done[next];
                }
            }
        }
        if !is_stale {
            break;
        }
    }
    widths
}

fn of_result(function: &Function, widths: &[u8], inst: &Inst, position: usize) -> u32 {
    use BinaryOp::*;
    let width = |index: usize| u32::from(widths[inst.args[index].index()]);
    match inst.op {
        Op::Int(op, size) => {
            let (left, right) = (width(0).min(size.bits()), width(1).min(size.bits()));
            let count = function.number(inst.args[1]).map(|count| count as u32 % size.bits());
            size.bits().min(match (op, count) {
                (Add, _) => left.max(right) + 1,
                (Mul, _) => left + right,
                (And, _) => left.min(right),
                (Or | Xor, _) => left.max(right),
                (Shl, Some(count)) => left + count,
                (LShr, _) => left.saturating_sub(count.unwrap_or(0)),
                _ => 64,
            })
        }
        Op::Extend { signed: false, from, .. } => width(0).min(from.bits()),
        Op::Extend { from, .. } if width(0) < from.bits() => width(0),
        Op::Load(access) => access.signed_to.unwrap_or(access.size).bits(),
        Op::Compare(..) | Op::CompareLimbs(_) | Op::FloatCompare { .. } => 1,
        Op::Checked { .. } | Op::Carrying { .. } | Op::CompareExchange(_) if position + 1 == inst.results as usize => 1,
        Op::Select => width(1).max(width(2)),
        Op::Count { what: Count::Ones, .. } | Op::Count { may_be_zero: true, .. } => 7,
        Op::Packed(PackedOp::SignBits, shape) => shape.lanes() as u32,
        Op::Extend { to: size, .. }
        | Op::Divide { size, .. }
        | Op::ByteSwap(size)
        | Op::BitReverse(size)
        | Op::MoveBits(size)
        | Op::Checked { size, .. }
        | Op::FloatToInt { to: size, .. } => size.bits(),
        _ => 64,
    }
}

/// Replaces each needless extension by its input, though arguments still name it, and gives the widths. Also moves a sign
/// extension into the load that it alone uses.
pub(crate) fn drop_extensions(function: &mut Function, graph: &Graph, uses: &[u32]) -> Vec<u8> {
    let mut widths = compute(function, graph);
    for &block in &graph.order {
        for id in function.blocks[block].copy_of_insts() {
            let (op, result) = (function.inst(id).op, function.inst(id).result);
            let Some(&input) = function.inst(id).args.first() else { continue };
            let width = u32::from(widths[input.index()]);
            let is_needless = match op {
                Op::Extend { signed, from, .. } if width + u32::from(signed) <= from.bits() => true,
                Op::Extend { signed: true, from, to } => {
                    uses[input.index()] == 1 && extend_load(function, input, from, to)
                }
                Op::Int(BinaryOp::And, size) => function
                    .number(function.inst(id).args[1])
                    .is_some_and(|mask| width <= size.unsigned(mask).trailing_ones()),
                _ => false,
            };
            if is_needless {
                function.replace(result, input);
                // A load that now extends gives more bits.
                widths[input.index()] = widths[input.index()].max(widths[result.index()]);
            }
        }
    }
    widths
}

fn extend_load(function: &mut Function, loaded: Value, from: Size, to: Size) -> bool {
    let Definition::Result(id) = function.definition(loaded) else { return false };
    match &mut function.insts[id as usize] {
        Inst { op: Op::Load(access), effect: Effect::Reads, .. }
            if access.size == from && access.signed_to.is_none() =>
        {
            access.signed_to = Some(to);
            true
        }
        _ => false,
    }
}
