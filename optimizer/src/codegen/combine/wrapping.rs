//! Shrink-wrapping: the paths that make no call and use no stack slot do without the frame.

use crate::codegen::low::{Block, BlockId, Constant, Exit, Function, Graph, Op, SystemOp};

/// The prologue is repeated at most so many times.
const MOST_PROLOGUES: usize = 4;
/// The share of calls that must be spared the frame.
const LEAST_SPARED: f32 = 0.02;

fn needs_frame(function: &Function, block: &Block) -> bool {
    let insts = || block.insts.iter().map(|&inst| function.inst(inst));
    let mut args = insts().flat_map(|inst| &inst.args).chain(&block.args);
    let stacked =
        matches!(block.exit, Exit::Return(transfer) if !function.transfers[transfer as usize].stacked.is_empty());
    stacked
        || matches!(block.exit, Exit::Call { .. })
        || insts().any(|inst| {
            matches!(
                inst.op,
                Op::Call(_) | Op::System(SystemOp::ReturnAddress | SystemOp::StackPointer | SystemOp::FramePointer)
            )
        })
        || args.any(|&arg| matches!(function.constant(arg), Some(Constant::Frame(..))))
}

/// The blocks that run with the frame, given those that need it. It is never given up before a return, and it is set
/// up only at the start of a block that no framed block leads to.
pub(crate) fn framed_blocks(function: &Function, graph: &Graph, mut framed: Vec<bool>) -> Vec<bool> {
    if function.needs.is_always_framed || framed[0] {
        return vec![true; framed.len()];
    }
    let mut pending: Vec<BlockId> = graph.order.iter().copied().filter(|&block| framed[block]).collect();
    let mut is_entered = vec![false; framed.len()];
    let mut open_ways: Vec<usize> = function.blocks.iter().map(|block| block.successors.len()).collect();
    // `plan` cuts some edges for a trial, and the graph does not know.
    let predecessors = |block| graph.predecessors(block).filter(|&from| !function.blocks[from].successors.is_empty());
    while let Some(block) = pending.pop() {
        let mut join = |other: BlockId| {
            if !std::mem::replace(&mut framed[other], true) {
                pending.push(other);
            }
        };
        for &next in &function.blocks[block].successors {
            if !std::mem::replace(&mut is_entered[next], true) {
                predecessors(next).chain([next]).for_each(&mut join);
            }
        }
        // Where all ways on need it, it might as well be set up once.
        for from in predecessors(block) {
            open_ways[from] -= 1;
            if open_ways[from] == 0 {
                join(from);
            }
        }
    }
    let starts = graph.order.iter().filter(|&&block| framed[block] && !is_entered[block]);
    let (count, frequency) =
        starts.fold((0, 0.0), |(count, sum), &block| (count + 1, sum + function.blocks[block].frequency));
    if count > MOST_PROLOGUES || frequency > 1.0 - LEAST_SPARED { vec![true; framed.len()] } else { framed }
}

fn only_returns(block: &Block) -> bool {
    block.insts.is_empty() && matches!(block.exit, Exit::Return(_))
}

/// Gives the blocks that are expected to need the frame. A path that has done without it gets a return of its own.
pub(crate) fn plan(function: &mut Function, graph: &mut Graph) -> Vec<bool> {
    if function.needs.is_always_framed || needs_frame(function, &function.blocks[0]) {
        return vec![true; function.blocks.len()];
    }
    let needing: Vec<bool> = function.blocks.iter().map(|block| needs_frame(function, block)).collect();
    let leads_out = |block: &BlockId| {
        let block = &function.blocks[*block];
        matches!(block.exit, Exit::Jump)
            && only_returns(&function.blocks[block.successors[0]])
            && !needing[block.successors[0]]
    };
    let leaving: Vec<BlockId> = graph.order.iter().copied().filter(leads_out).collect();
    if leaving.is_empty() || !graph.order.iter().any(|&block| needing[block]) {
        return framed_blocks(function, graph, needing);
    }
    // Try it as if each of those returned by itself.
    let targets: Vec<_> = leaving.iter().map(|&block| std::mem::take(&mut function.blocks[block].successors)).collect();
    let mut framed = framed_blocks(function, graph, needing);
    let mut is_shared = vec![false; framed.len()];
    for (&block, target) in leaving.iter().zip(targets) {
        is_shared[target[0]] |= framed[block];
        function.blocks[block].successors = target;
    }
    if framed[0] {
        return framed;
    }
    let mut has_changed = false;
    for block in leaving {
        let target = function.blocks[block].successors[0];
        framed[target] |= is_shared[target];
        if is_shared[target] && !framed[block] {
            return_early(function, block, target);
            has_changed = true;
        }
    }
    if has_changed {
        framed.resize(function.blocks.len(), false);
        *graph = Graph::new(function);
    }
    framed
}

/// The copy is an edge block, so that the jumps of the emit plan stay as they are.
fn return_early(function: &mut Function, from: BlockId, target: BlockId) {
    let (passed, original) = (std::mem::take(&mut function.blocks[from].args), &function.blocks[target]);
    let arg = |arg| original.params.iter().position(|&param| param == arg).map_or(arg, |position| passed[position]);
    let (exit, args) = (original.exit.clone(), original.args.iter().copied().map(arg).collect());
    let Block { frequency, source, is_edge, .. } = function.blocks[from];
    let copy = Block { exit, args, frequency, source, is_edge: true, stands_for: Some(target), ..Block::default() };
    if is_edge && function.blocks[from].insts.is_empty() {
        function.blocks[from] = copy;
    } else {
        function.blocks[from].successors[0] = function.blocks.len();
        function.blocks.push(copy);
    }
}
