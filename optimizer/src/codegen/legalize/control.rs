//! Blocks, terminators, and the values that flow along edges.
//!
//! Phis become block parameters, passed only by a plain jump. So an edge from a branch to where paths join gets a
//! small block of its own; most end up empty and are never emitted.

use cranelift_entity::SecondaryMap;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{self, BinaryOp, Block, Function, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Lowering, constants, entry, exceptions, indirect, switch};
use crate::analysis::frequency::Frequencies;
use crate::analysis::side_table;
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{BlockId, Definition, Exit, Value, Values};
use crate::codegen::object::Contents;
use crate::codegen::registers::Room;
use crate::layout::{self, Choice, EmitPlan};

/// A branch on more compares than this computes their value instead.
const MOST_JUMPS: usize = 4;
/// How often a loop that an expansion makes is taken to run.
const REPEATS: f32 = 2.0;

pub(crate) struct Flow<'a> {
    pub(crate) plan: &'a EmitPlan,
    pub(super) cfg: &'a Cfg,
    frequencies: &'a Frequencies,
    /// The IR block that is being lowered.
    pub(crate) block: Block,
    pub(super) first_blocks: SecondaryMap<Block, BlockId>,
    /// The emitted blocks that take no values, and that one edge alone leads to.
    has_one_way_in: SecondaryMap<Block, bool>,
    /// What each block's phis take from each predecessor.
    phi_inputs: FxHashMap<(Block, Block), SmallVec<[ir::Value; 2]>>,
    /// The low blocks that are emitted, each with the place of its IR block.
    placed: Vec<(usize, BlockId)>,
    /// The block that several `indirectbr` share, and its targets. Its parameters are the address, then each target's.
    pub(super) dispatch: Option<(BlockId, Vec<Block>)>,
    /// The index of each landing pad's list of selectors.
    pub(crate) actions: FxHashMap<Block, usize>,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(function: &Function, plan: &'a EmitPlan, cfg: &'a Cfg, frequencies: &'a Frequencies) -> Self {
        let (block, blocks) = (function.entry(), function.block_capacity());
        let (first_blocks, has_one_way_in) = (side_table(blocks), side_table(blocks));
        let (phi_inputs, placed, dispatch, actions) = Default::default();
        Self { plan, cfg, frequencies, block, first_blocks, has_one_way_in, phi_inputs, placed, dispatch, actions }
    }

    /// How often each edge out of the current block is taken.
    pub(crate) fn edge_frequencies(&self) -> SmallVec<[f32; 2]> {
        let total = self.frequencies.of(self.block);
        self.frequencies.choice(self.block).probabilities.iter().map(|share| (share * total) as f32).collect()
    }
}

/// Makes a low block for each IR block that is emitted, and gives those in reverse postorder.
pub(crate) fn declare_blocks(cx: &mut Lowering<'_>) -> Result<Vec<Block>> {
    let (function, plan, mut blocks) = (cx.function, cx.flow.plan, cx.flow.cfg.reverse_postorder().to_vec());
    let twins: Vec<_> = blocks.iter().filter_map(|&block| Some((block, plan.twin(block)?))).collect();
    blocks.retain(|&block| plan.place(block).is_some());
    for &block in &blocks {
        let id = cx.code.add_block(cx.flow.frequencies.of(block) as f32, []);
        let code = function.insts(block).filter(|&inst| !function.op(inst).is_debug());
        for inst in code.take_while(|&inst| matches!(function.op(inst), Op::Phi | Op::LandingPad)) {
            cx.code.source = Some(inst);
            let low = &mut cx.code.function;
            let rooms = cx.shapes.rooms(function.ty(inst))?.into_iter();
            let params: Values = rooms.map(|room| low.add_value(Definition::Param, room)).collect();
            low.blocks[id].params.extend_from_slice(&params);
            let term = cx.term(function.ty(inst), params);
            cx.terms.define(inst, term);
        }
        for (position, phi) in function.phis(block).enumerate() {
            for entry in function.phi_entries(phi) {
                let inputs = cx.flow.phi_inputs.entry((entry.block, block)).or_default();
                inputs.extend((inputs.len() == position).then_some(entry.value));
            }
        }
        let low = &mut cx.code.function.blocks[id];
        (low.label, low.is_aligned) = (Some(block), plan.is_loop_top(block) && !plan.is_cold(block));
        cx.flow.first_blocks[block] = id;
        cx.flow.has_one_way_in[block] = low.params.is_empty() && cx.flow.cfg.predecessors(block).len() == 1;
    }
    for (block, twin) in twins {
        cx.code.function.blocks[cx.flow.first_blocks[twin]].frequency += cx.flow.frequencies.of(block) as f32;
        cx.flow.has_one_way_in[twin] = false;
    }
    cx.code.source = None;
    Ok(blocks)
}

pub(crate) fn enter(cx: &mut Lowering<'_>, block: Block) {
    cx.flow.block = block;
    start(cx, cx.flow.first_blocks[block]);
}

/// Goes on in a block that is emitted after the code so far.
pub(crate) fn start(cx: &mut Lowering<'_>, id: BlockId) {
    cx.flow.placed.push((cx.flow.plan.place(cx.flow.block).unwrap_or(usize::MAX), id));
    cx.code.block = id;
}

/// Goes on in a block that is emitted after all of the IR's.
pub(crate) fn start_at_end(cx: &mut Lowering<'_>, id: BlockId) {
    cx.flow.placed.push((usize::MAX, id));
    cx.code.block = id;
}

/// Whether cold blocks may go in a section of their own. Landing pads and taken addresses are found by distances.
fn may_be_split(cx: &Lowering<'_>) -> bool {
    let (function, header) = (cx.function, cx.function.header());
    header.section.is_none()
        && function.signature().personality.is_none()
        && Contents::of_function(cx.module, header) != Contents::ColdCode
        && cx.code.function.assembly.is_empty()
        && !cx.flow.plan.is_cold(function.entry())
        && !function.blocks().any(|block| cx.module.is_address_taken(function, block))
}

pub(crate) fn finish(cx: &mut Lowering<'_>) -> Result<()> {
    indirect::finish_dispatch(cx)?;
    cx.flow.placed.sort_by_key(|&(place, _)| place);
    cx.code.function.order = cx.flow.placed.iter().map(|&(_, id)| id).collect();
    if may_be_split(cx) {
        let (plan, low) = (cx.flow.plan, &mut cx.code.function);
        let is_cold = |place: usize| plan.order().get(place).is_none_or(|&block| plan.is_cold(block));
        cx.flow.placed.iter().for_each(|&(place, id)| low.blocks[id].is_cold = is_cold(place));
    }
    Ok(())
}

pub(crate) fn terminator(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<()> {
    use ir::Value::Block as Label;
    match (cx.function.op(inst), cx.function.operands(inst)) {
        (Op::Ret, result) => entry::return_value(cx, result.first().copied()),
        (Op::Br, &[Label(target)]) => {
            let tail = cx.flow.plan.copied_tail(cx.function, cx.flow.block);
            cx.code.function.blocks[cx.code.block].copies_successor = tail == Some(layout::Tail::IndirectJump);
            jump(cx, target, &[])
        }
        (Op::Br, &[condition, ..]) if let Some(choice) = cx.flow.plan.choice(cx.flow.block) => {
            choose(cx, condition, choice)
        }
        (Op::Br, &[condition, Label(yes), Label(no)]) => branch(cx, condition, [yes, no]),
        (Op::Switch, _) => switch::switch(cx, inst),
        (Op::IndirectBr, operands) => indirect::branch(cx, operands[0]),
        (Op::Invoke(_), _) => exceptions::invoke(cx, inst),
        (Op::CallBr(_), _) => super::assembly::with_jumps(cx, inst),
        (Op::Resume, &[exception]) => exceptions::resume(cx, exception),
        (Op::Unreachable, _) => {
            cx.code.end(Exit::Unreachable, &[], &[]);
            Ok(())
        }
        (op, _) => unsupported(format!("`{}`", op.name())),
    }
}

/// What a `ret` gives, when it ends the current block or the one that follows that.
pub(crate) fn returned_through(cx: &Lowering<'_>, ret: ir::Inst) -> Option<ir::Value> {
    let (function, result) = (cx.function, *cx.function.operands(ret).first()?);
    let target = function.block_of(ret);
    let position = function.phis(target).position(|phi| result == phi.into() && target != cx.flow.block);
    Some(position.map_or(result, |position| cx.flow.phi_inputs[&(cx.flow.block, target)][position]))
}

/// What the target's phis take on an edge; anything if there is no such edge.
pub(super) fn phi_arguments(cx: &mut Lowering<'_>, from: Block, target: Block) -> Result<Values> {
    let (function, mut arguments) = (cx.function, Values::new());
    for (position, phi) in function.phis(target).enumerate() {
        let (ty, input) = (function.ty(phi), cx.flow.phi_inputs.get(&(from, target)).map(|inputs| inputs[position]));
        // A mask's lanes must be whole even where they are undefined.
        let is_open = |input: &ir::Value| {
            function.constant(*input).is_some_and(|it| it.is_undef_or_poison())
                && (ty.is_int() || ty.is_ptr() || ty.is_float())
        };
        arguments.extend(match input.filter(|input| !is_open(input)) {
            Some(input) => cx.operand(input).map(|term| cx.parts(term))?,
            None => constants::undefined(cx, ty)?,
        });
    }
    Ok(arguments)
}

/// Ends the current low block with a jump. `extra` are the values for a landing pad.
pub(crate) fn jump(cx: &mut Lowering<'_>, mut target: Block, extra: &[Value]) -> Result<()> {
    let mut from = cx.flow.block;
    while cx.flow.plan.is_hopped_over(target) {
        let Some(next) = cx.function.successors(target).next() else { break };
        (from, target) = (target, next);
    }
    let mut arguments = phi_arguments(cx, from, target)?;
    arguments.extend_from_slice(extra);
    cx.code.end(Exit::Jump, &arguments, &[cx.flow.first_blocks[cx.flow.plan.destination(target)]]);
    Ok(())
}

/// Computes both ways of a branch. All that code serves the branch, since the ways' own blocks have none.
fn choose(cx: &mut Lowering<'_>, condition: ir::Value, Choice { ways, join }: Choice) -> Result<()> {
    let (function, head) = (cx.function, cx.flow.block);
    for inst in ways.into_iter().filter(|&way| way != head).flat_map(|way| function.insts(way)) {
        if !function.op(inst).is_debug() && !function.op(inst).is_terminator() {
            super::instruction(cx, inst).map(|result| cx.terms.define(inst, result))?;
        }
    }
    let (holds, mut arguments) = (cx.operand(condition).and_then(|term| cx.value(term))?, Values::new());
    for (position, _) in function.phis(join).enumerate() {
        let [yes, no] = ways.map(|way| cx.flow.phi_inputs[&(way, join)][position]);
        let first = cx.operand(yes).map(|term| cx.parts(term))?;
        let second = if yes == no { first.clone() } else { cx.operand(no).map(|term| cx.parts(term))? };
        arguments.extend(first.into_iter().zip(second).map(|(yes, no)| cx.code.select(holds, yes, no)));
    }
    cx.code.end(Exit::Jump, &arguments, &[cx.flow.first_blocks[cx.flow.plan.destination(join)]]);
    Ok(())
}

/// A new edge block, whose code `fill` makes.
pub(crate) fn edge_block(
    cx: &mut Lowering<'_>,
    frequency: f32,
    fill: impl FnOnce(&mut Lowering<'_>) -> Result<()>,
) -> Result<BlockId> {
    let edge = cx.code.add_block(frequency, []);
    cx.code.function.blocks[edge].is_edge = true;
    let current = std::mem::replace(&mut cx.code.block, edge);
    fill(cx)?;
    cx.code.block = current;
    Ok(edge)
}

pub(crate) fn edge(cx: &mut Lowering<'_>, target: Block, frequency: f32) -> Result<BlockId> {
    edge_block(cx, frequency, |cx| jump(cx, target, &[]))
}

pub(super) fn edge_to(cx: &mut Lowering<'_>, target: BlockId, frequency: f32, args: &[Value]) -> Result<BlockId> {
    edge_block(cx, frequency, |cx| {
        cx.code.end(Exit::Jump, args, &[target]);
        Ok(())
    })
}

/// A loop. Its body gives whether to go round again and the next state, and the last of those is the result.
pub(crate) fn repeat(
    cx: &mut Lowering<'_>,
    initial: &[Value],
    body: impl FnOnce(&mut Lowering<'_>, &[Value]) -> Result<(Value, Values)>,
) -> Result<Values> {
    let frequency = cx.code.frequency();
    let top = cx.code.add_block(REPEATS * frequency, vec![Room::Int; initial.len()]);
    cx.code.end(Exit::Jump, initial, &[top]);
    start(cx, top);
    let (goes_on, next) = body(cx, &cx.code.function.blocks[top].params.clone())?;
    let (back, after) = (edge_to(cx, top, frequency, &next)?, cx.code.add_block(frequency, []));
    cx.code.end(Exit::Branch { inverted: None }, &[goes_on], &[back, after]);
    start(cx, after);
    Ok(next)
}

/// An `and` or an `or` of two `i1`, in either spelling, which nothing but the current block uses.
fn as_junction(cx: &Lowering<'_>, value: ir::Value) -> Option<(BinaryOp, [ir::Value; 2])> {
    let function = cx.function;
    value.inst().filter(|&inst| cx.terms.uses[inst] == 1 && function.block_of(inst) == cx.flow.block)?;
    match function.definition(value)? {
        (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[left, right]) => Some((op, [left, right])),
        (Op::Select, &[left, right, no]) if function.unsigned_constant(no) == Some(0) => {
            Some((BinaryOp::And, [left, right]))
        }
        (Op::Select, &[left, yes, right]) if function.unsigned_constant(yes) == Some(1) => {
            Some((BinaryOp::Or, [left, right]))
        }
        _ => None,
    }
}

/// Each part of a conjunction or a disjunction gets a jump of its own.
fn branch(cx: &mut Lowering<'_>, condition: ir::Value, targets: [Block; 2]) -> Result<()> {
    type Parts = SmallVec<[ir::Value; MOST_JUMPS]>;
    let op = as_junction(cx, condition).map(|(op, _)| op);
    let (mut pending, mut parts) = (Parts::from_elem(condition, 1), Parts::new());
    while let Some(part) = pending.pop() {
        match as_junction(cx, part) {
            Some((inner, [first, second])) if Some(inner) == op && pending.len() + parts.len() + 2 <= MOST_JUMPS => {
                pending.extend([second, first]);
            }
            _ => parts.push(part),
        }
    }
    // Any part can decide for this side.
    let (early, mut frequencies) = (usize::from(op == Some(BinaryOp::And)), cx.flow.edge_frequencies());
    frequencies[early] /= parts.len() as f32;
    let way = |cx: &mut Lowering<'_>, side: usize| {
        let is_direct = cx.flow.has_one_way_in[targets[side]] && (side != early || parts.len() == 1);
        if is_direct { Ok(cx.flow.first_blocks[targets[side]]) } else { edge(cx, targets[side], frequencies[side]) }
    };
    for (index, &part) in parts.iter().enumerate() {
        let holds = cx.operand(part).and_then(|term| cx.value(term))?;
        let mut successors = [way(cx, early)?; 2];
        let later = (parts.len() - 1 - index) as f32;
        if index + 1 < parts.len() {
            successors[1 - early] = cx.code.add_block(frequencies[1 - early] + later * frequencies[early], []);
            cx.code.end(Exit::Branch { inverted: None }, &[holds], &successors);
            start(cx, successors[1 - early]);
        } else {
            successors[1 - early] = way(cx, 1 - early)?;
            let inverted = matches!(cx.flow.plan.exit(cx.flow.block), layout::Exit::Branch { inverted: true, .. });
            cx.code.end(Exit::Branch { inverted: Some(inverted) }, &[holds], &successors);
        }
    }
    Ok(())
}
