//! Removes the edge blocks that lead to a block with no other way in. Legalization leaves those of a `switch`, of a phi
//! with one entry, and of its own expansions.

use crate::codegen::low::{Exit, Function, InstId, Shape, Value};
use crate::codegen::registers::{Room, Size};

pub(crate) fn remove_needless(function: &mut Function) {
    let (mut ways_in, mut has_replaced) = (vec![0u32; function.blocks.len()], false);
    function.blocks.iter().flat_map(|block| &block.successors).for_each(|&to| ways_in[to] += 1);
    for from in 0..function.blocks.len() {
        // What arrives after a call must stay at the start of its own block.
        if matches!(function.blocks[from].exit, Exit::Call { .. }) {
            continue;
        }
        for index in 0..function.blocks[from].successors.len() {
            let edge = function.blocks[from].successors[index];
            let to = function.destination(edge);
            if to == edge || ways_in[to] != 1 || !function.blocks[edge].insts.is_empty() {
                continue;
            }
            let (params, edge) =
                (std::mem::take(&mut function.blocks[to].params), std::mem::take(&mut function.blocks[edge]));
            for (param, arg) in params.into_iter().zip(edge.args) {
                // A parameter is one value at all its uses, which an undefined constant need not be.
                let arg = function.current(arg);
                let arg = if function.is_undefined(arg) { zero_like(function, param) } else { arg };
                function.replace(param, arg);
                has_replaced = true;
            }
            function.blocks[from].successors[index] = to;
        }
    }
    if has_replaced {
        (0..function.insts.len() as InstId).for_each(|inst| function.refresh_args(inst));
        (0..function.blocks.len()).for_each(|block| function.refresh_exit(block));
    }
}

fn zero_like(function: &mut Function, value: Value) -> Value {
    match function.room(value) {
        Room::Int => function.int(0),
        room => function.splat(Shape { lane: Size::Quad, size: room.size() }, 0),
    }
}
