//! Starts loads early, so that a processor which runs in order has other work while it waits for them.

use crate::codegen::low::{Effect, Function, Graph, Op};

/// Each load moves up past at most `distance` instructions that only compute. So loads keep their order, and few more
/// values are alive at once.
pub(crate) fn start_loads_early(function: &mut Function, graph: &Graph, distance: usize) {
    for &block in graph.order.iter().filter(|_| distance > 0) {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for place in 1..insts.len() {
            let load = function.inst(insts[place]);
            if matches!(load.op, Op::Load(_)) && load.effect == Effect::Reads {
                let earlier = insts[..place].iter().rev().take(distance).map(|&inst| function.inst(inst));
                let passed = earlier
                    .take_while(|inst| inst.effect == Effect::None && !inst.results().any(|it| load.args.contains(&it)))
                    .count();
                insts[place - passed..=place].rotate_right(1);
            }
        }
        function.blocks[block].insts = insts;
    }
}
