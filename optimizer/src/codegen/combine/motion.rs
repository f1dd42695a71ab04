//! Moves instructions out of loops, into the branches that need them, and down to where a loop's variable dies.

use ir_syntax::ir::BinaryOp;

use crate::codegen::low::{BlockId, Definition, Effect, Exit, Function, Graph, Inst, InstId, Insts, Op, PackedOp};

/// A move must save at least this share of the runs.
const WORTHWHILE: f32 = 0.95;
/// An instruction moves at most so many blocks down the tree of dominators.
const REACH: usize = 24;

/// A branch or a `select` makes these again from their arguments.
fn is_compare(op: Op) -> bool {
    matches!(op, Op::Compare(..) | Op::FloatCompare { .. })
}

pub(crate) fn hoist(function: &mut Function, graph: &Graph) {
    let mut homes = vec![0; function.value_count()];
    for &block in &graph.order {
        function.blocks[block].params.iter().for_each(|param| homes[param.index()] = block);
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&mut id| {
            let inst = function.inst(id);
            let (mut best, may_move) =
                (block, inst.effect == Effect::None && !is_compare(inst.op) && !is_nearly_free(function, inst));
            for before in graph.before_loops(block).take_while(|&before| {
                may_move && inst.args.iter().all(|arg| graph.dominates(homes[arg.index()], before))
            }) {
                if function.blocks[before].frequency < function.blocks[best].frequency / 2.0 {
                    best = before;
                }
            }
            inst.results().for_each(|result| homes[result.index()] = best);
            if best != block {
                function.insts[id as usize].block = best;
                function.blocks[best].insts.push(id);
            }
            best == block
        });
        function.blocks[block].insts = insts;
    }
}

/// Making it again costs no more than the copy that its user would need.
fn is_nearly_free(function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Int(BinaryOp::Add, _)) && function.number(inst.args[1]).is_some()
}

/// Where a value is needed: the last block that all its uses lie under.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nowhere,
    Under(BlockId),
    Anywhere,
}

fn join(graph: &Graph, need: Need, block: BlockId) -> Need {
    let Need::Under(known) = need else { return if need == Need::Nowhere { Need::Under(block) } else { need } };
    let mut above = std::iter::successors(Some(known), |&known| graph.dominator(known)).take(REACH);
    above.find(|&above| graph.dominates(above, block)).map_or(Need::Anywhere, Need::Under)
}

pub(crate) fn sink(function: &mut Function, graph: &Graph) {
    // It is asked only about blocks further down, which have had their turn.
    let mut has_effects = vec![false; function.blocks.len()];
    let (mut needs, mut arrivals) =
        (vec![Need::Nowhere; function.value_count()], vec![Insts::new(); function.blocks.len()]);
    for &block in graph.order.iter().rev() {
        function.blocks[block].args.iter().for_each(|arg| needs[arg.index()] = join(graph, needs[arg.index()], block));
        let mut is_overtaken = matches!(function.blocks[block].exit, Exit::Call { .. });
        for id in std::mem::take(&mut function.blocks[block].insts).into_iter().rev() {
            let inst = function.inst(id);
            let need = inst.results().fold(Need::Nowhere, |need, result| match needs[result.index()] {
                Need::Under(user) => join(graph, need, user),
                Need::Anywhere => Need::Anywhere,
                Need::Nowhere => need,
            });
            let target = match (need, inst.effect) {
                (Need::Under(user), Effect::None | Effect::MayTrap) => {
                    best_block(function, graph, inst, user, |_| true)
                }
                (Need::Under(user), Effect::Reads) if !is_overtaken => {
                    best_block(function, graph, inst, user, |target| is_quiet_way(graph, &has_effects, block, target))
                }
                _ => block,
            };
            is_overtaken |= inst.effect == Effect::Acts;
            for arg in inst.args.iter().filter(|&&arg| function.constant(arg).is_none()) {
                needs[arg.index()] = join(graph, needs[arg.index()], target);
            }
            function.insts[id as usize].block = target;
            arrivals[target].push(id);
        }
        has_effects[block] = is_overtaken;
    }
    for &block in &graph.order {
        let mut insts = std::mem::take(&mut arrivals[block]);
        insts.reverse();
        delay_steps(function, &mut insts);
        function.blocks[block].insts = insts;
    }
}

/// Of the blocks from the instruction's own down to `user`, the one that runs least.
fn best_block(
    function: &Function,
    graph: &Graph,
    inst: &Inst,
    user: BlockId,
    allows: impl Fn(BlockId) -> bool,
) -> BlockId {
    let frequency = |block: BlockId| function.blocks[block].frequency;
    let way = std::iter::successors(Some(user), |&block| graph.dominator(block))
        .take(REACH)
        .take_while(|&block| block != inst.block);
    let mut best = inst.block;
    for block in way.filter(|&block| !function.blocks[block].is_edge && graph.loops_contain(block, inst.block)) {
        let limit = if best == inst.block && is_compare(inst.op) { 1.0 / WORTHWHILE } else { WORTHWHILE };
        if frequency(block) < limit * frequency(best) && allows(block) {
            best = block;
        }
    }
    best
}

/// Whether there is one way down from a block to another, and nothing in between changes memory.
fn is_quiet_way(graph: &Graph, has_effects: &[bool], from: BlockId, to: BlockId) -> bool {
    let mut between =
        std::iter::successors(graph.sole_predecessor(to), |&block| graph.sole_predecessor(block)).take(REACH);
    between.find(|&block| block == from || has_effects[block]) == Some(from)
}

/// Puts the step of a loop's variable just before its first use, so that the old value has died by then.
fn delay_steps(function: &Function, insts: &mut Insts) {
    /// So many may be waiting at once.
    const MOST: usize = 16;
    let is_step = |inst: &Inst| {
        let adds = matches!(inst.op, Op::Int(BinaryOp::Add, _) | Op::Packed(PackedOp::Binary(BinaryOp::Add), _));
        adds && function.definition(inst.args[0]) == Definition::Param && function.constant(inst.args[1]).is_some()
    };
    if !insts.iter().any(|&id| is_step(function.inst(id))) {
        return;
    }
    let mut waiting = Vec::<InstId>::new();
    for id in std::mem::take(insts) {
        let inst = function.inst(id);
        if is_step(inst) && waiting.len() < MOST {
            waiting.push(id);
            continue;
        }
        insts.extend(waiting.extract_if(.., |&mut step| inst.args.contains(&function.inst(step).result)));
        insts.push(id);
    }
    insts.extend(waiting);
}
