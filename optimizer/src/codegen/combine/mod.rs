//! Improves the low IR: what legalization has made twice or needlessly goes, and the rest moves to where it runs least.

mod addresses;
mod dead;
mod edges;
mod motion;
mod numbering;
mod schedule;
mod widths;
mod wrapping;

pub(crate) use self::wrapping::framed_blocks;
use super::low::{Function, Graph};
use super::target::Processor;

pub(crate) struct Combined {
    pub(crate) graph: Graph,
    /// For each integer, how many of its low bits may be set. It is found early, so no later step may change a value.
    pub(crate) widths: Vec<u8>,
    /// The blocks that are expected to need the frame.
    pub(crate) framed: Vec<bool>,
}

pub(crate) fn combine(function: &mut Function, target: &dyn Processor) -> Combined {
    edges::remove_needless(function);
    let mut graph = Graph::new(function);
    debug_assert_eq!(graph.strays(function), [], "each definition dominates its uses");
    function.order.retain(|&block| graph.is_reachable(block));
    let uses = dead::remove(function, &graph);
    let widths = widths::drop_extensions(function, &graph, &uses);
    numbering::merge_equal(function, &graph);
    addresses::fold(function, &graph, target);
    dead::remove(function, &graph);
    if graph.has_loops() {
        motion::hoist(function, &graph);
    }
    motion::sink(function, &graph);
    schedule::start_loads_early(function, &graph, target.load_distance());
    let framed = wrapping::plan(function, &mut graph);
    Combined { graph, widths, framed }
}
