//! Improves the low IR: what legalization has made twice or needlessly goes, and the rest moves to where it runs least.

mod addresses;
mod dead;
mod edges;
mod motion;
mod numbering;
mod schedule;
pub(crate) mod widths;
mod wrapping;

pub(crate) use self::wrapping::framed_blocks;
use super::low::{Function, Graph};
use super::target::Processor;

pub(crate) struct Combined {
    pub(crate) graph: Graph,
    /// For each integer, how many of its low bits may be set.
    pub(crate) widths: Vec<u8>,
    /// The blocks that are expected to need the frame.
    pub(crate) framed: Vec<bool>,
}

pub(crate) fn combine(function: &mut Function, target: &dyn Processor) -> Combined {
    edges::remove_needless(function);
    let mut graph = Graph::new(function);
    function.order.retain(|&block| graph.is_reachable(block));
    dead::remove(function, &graph);
    widths::drop_extensions(function, &graph);
    numbering::merge_equal(function, &graph);
    addresses::fold(function, &graph, target);
    dead::remove(function, &graph);
    if graph.has_loops() {
        motion::hoist(function, &graph);
    }
    motion::sink(function, &graph);
    schedule::start_loads_early(function, &graph, target.load_distance());
    let framed = wrapping::plan(function, &mut graph);
    Combined { widths: widths::compute(function, &graph), graph, framed }
}

/// Gives each argument the value that has replaced it.
fn refresh_args(function: &mut Function, block: usize) {
    for index in 0..function.blocks[block].insts.len() {
        let id = function.blocks[block].insts[index] as usize;
        for position in 0..function.insts[id].args.len() {
            function.insts[id].args[position] = function.current(function.insts[id].args[position]);
        }
    }
    for position in 0..function.blocks[block].args.len() {
        function.blocks[block].args[position] = function.current(function.blocks[block].args[position]);
    }
}

/// How often each value is an argument.
pub(crate) fn count_uses(function: &Function, graph: &Graph) -> Vec<u32> {
    let mut uses = vec![0; function.value_count()];
    for block in graph.order.iter().map(|&block| &function.blocks[block]) {
        let args = block.insts.iter().flat_map(|&inst| &function.inst(inst).args).chain(&block.args);
        args.for_each(|arg| uses[arg.index()] += 1);
    }
    uses
}
