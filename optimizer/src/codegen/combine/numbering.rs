//! Merges an instruction with an equal one that comes before it on every path.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::refresh_args;
use crate::codegen::low::{Effect, Function, Graph, InstId, Op, Values};

pub(crate) fn merge_equal(function: &mut Function, graph: &Graph) {
    let mut seen =
        FxHashMap::<(Op, Values), InstId>::with_capacity_and_hasher(function.insts.len() / 2, Default::default());
    for &block in &graph.order {
        for id in function.blocks[block].copy_of_insts() {
            let inst = function.inst(id);
            if inst.effect > Effect::MayTrap || inst.args.len() > 4 || inst.op == Op::Copy {
                continue;
            }
            let (results, mut args) = (inst.results(), Values::from_slice(&inst.args));
            args.iter_mut().for_each(|arg| *arg = function.current(*arg));
            match seen.entry((inst.op, args)) {
                Entry::Occupied(earlier) if is_usable(function, graph, *earlier.get(), id) => {
                    function
                        .inst(*earlier.get())
                        .results()
                        .zip(results)
                        .for_each(|(kept, result)| function.replace(result, kept));
                }
                entry => _ = entry.insert_entry(id),
            }
        }
    }
    for &block in &graph.order {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&mut id| function.inst(id).results().all(|result| function.current(result) == result));
        function.blocks[block].insts = insts;
        refresh_args(function, block);
    }
}

fn is_usable(function: &Function, graph: &Graph, earlier: InstId, later: InstId) -> bool {
    let (earlier, later) = (function.inst(earlier), function.inst(later));
    // A lane can be taken out into either class of register.
    let has_same_room = function.room(earlier.result) == function.room(later.result);
    has_same_room && function.current(earlier.result) == earlier.result && graph.dominates(earlier.block, later.block)
}
