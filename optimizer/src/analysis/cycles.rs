//! What the order of the blocks says about cycles, natural loops or not.

use cranelift_entity::SecondaryMap;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::Block;

/// Whether an edge goes back to the block. Every cycle has such a block.
pub(crate) fn is_header(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).iter().any(|&from| cfg.place(from) >= cfg.place(block))
}

/// True for each block on a cycle: in reverse postorder it lies between the ends of some edge that goes back.
pub(crate) fn may_repeat(cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let (mut repeats, mut reach) = (SecondaryMap::new(), None);
    for &block in cfg.reverse_postorder() {
        reach = cfg.predecessors(block).iter().map(|&from| cfg.place(from)).fold(reach, Option::max);
        repeats[block] = reach >= cfg.place(block);
    }
    repeats
}
