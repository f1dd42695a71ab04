//! Merges an instruction with an equal one that comes before it on every path.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::codegen::low::{Effect, Function, Graph, InstId, Op, Values};

/// Afterwards no value that has been replaced, here or before, is made or used.
pub(crate) fn merge_equal(function: &mut Function, graph: &Graph) {
    let mut seen = Seen::with_capacity_and_hasher(function.insts.len() / 2, Default::default());
    for &block in &graph.order {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&mut id| {
            function.refresh_args(id);
            let inst = function.inst(id);
            let is_replaced = inst.results > 0 && function.current(inst.result) != inst.result;
            !is_replaced && !merge(function, graph, &mut seen, id)
        });
        function.blocks[block].insts = insts;
        function.refresh_exit(block);
    }
}

type Seen = FxHashMap<(Op, Values), InstId>;

/// Gives whether an earlier instruction has taken this one's place.
fn merge(function: &mut Function, graph: &Graph, seen: &mut Seen, id: InstId) -> bool {
    let inst = function.inst(id);
    if inst.effect > Effect::MayTrap || inst.args.len() > 4 || inst.op == Op::Copy {
        return false;
    }
    match seen.entry((inst.op, Values::from_slice(&inst.args))) {
        Entry::Occupied(earlier) if is_usable(function, graph, *earlier.get(), id) => {
            let pairs = function.inst(*earlier.get()).results().zip(inst.results());
            pairs.for_each(|(kept, result)| function.replace(result, kept));
            true
        }
        entry => {
            entry.insert_entry(id);
            false
        }
    }
}

fn is_usable(function: &Function, graph: &Graph, earlier: InstId, later: InstId) -> bool {
    let (earlier, later) = (function.inst(earlier), function.inst(later));
    // A lane can be taken out into either class of register.
    function.room(earlier.result) == function.room(later.result) && graph.dominates(earlier.block, later.block)
}
