//! `indirectbr`. A block has only one address, so several of them share one jump, in the *dispatch* block.

use std::collections::hash_map::Entry;

use ir_syntax::ir::{self, Block};
use rustc_hash::FxHashMap;

use super::control::{edge, edge_to, phi_arguments, start_at_end};
use super::{Lowering, stack};
use crate::codegen::error::Result;
use crate::codegen::frame::STACK_ALIGN;
use crate::codegen::low::{BlockId, Builder, Definition, Exit, Graph, Op, Value, Values};
use crate::codegen::registers::Room;

pub(super) fn branch(cx: &mut Lowering<'_>, address: ir::Value) -> Result<()> {
    let (function, address) = (cx.function, cx.operand(address).and_then(|term| cx.value(term))?);
    let (block, targets) = match cx.flow.dispatch.take() {
        Some(dispatch) => dispatch,
        None => {
            let is_indirect = |block: &&Block| {
                function.terminator(**block).is_some_and(|last| function.op(last) == ir::Op::IndirectBr)
            };
            let sources: Vec<Block> = cx.flow.cfg.reverse_postorder().iter().filter(is_indirect).copied().collect();
            let mut targets: Vec<Block> = sources.iter().flat_map(|&source| function.successors(source)).collect();
            targets.sort_unstable();
            targets.dedup();
            if sources.len() == 1 {
                let share = cx.code.frequency() / targets.len() as f32;
                let edges = targets.iter().map(|&target| edge(cx, target, share)).collect::<Result<Vec<_>>>()?;
                cx.code.end(Exit::Indirect(targets), &[address], &edges);
                return Ok(());
            }
            (cx.code.add_block(0.0, [Room::Int]), targets)
        }
    };
    let mut arguments = vec![address];
    for &target in &targets {
        arguments.extend(phi_arguments(cx, cx.flow.block, target)?);
    }
    cx.code.function.blocks[block].frequency += cx.code.frequency();
    cx.code.function.blocks[cx.code.block].copies_successor = true;
    cx.code.end(Exit::Jump, &arguments, &[block]);
    cx.flow.dispatch = Some((block, targets));
    Ok(())
}

pub(super) fn finish_dispatch(cx: &mut Lowering<'_>) -> Result<()> {
    let Some((block, targets)) = cx.flow.dispatch.take() else { return Ok(()) };
    start_at_end(cx, block);
    let (share, mut edges) = (cx.code.frequency() / targets.len() as f32, Vec::new());
    for &target in &targets {
        let (successor, low) = (cx.flow.first_blocks[target], &mut cx.code.function);
        let passed = low.blocks[successor].params.clone().into_iter();
        let passed: Values = passed.map(|param| low.add_value(Definition::Param, low.room(param))).collect();
        low.blocks[block].params.extend_from_slice(&passed);
        edges.push(edge_to(cx, successor, share, &passed)?);
    }
    cx.code.end(Exit::Indirect(targets), &[cx.code.function.blocks[block].params[0]], &edges);
    restore_dominance(cx)
}

/// The dispatch leads to every target, also from a branch that does not list it. Such a path never runs, but it can pass
/// by a definition, and the later stages rely on there being none. The values that this affects go through stack slots.
fn restore_dominance(cx: &mut Lowering<'_>) -> Result<()> {
    let mut slots = FxHashMap::<Value, Value>::default();
    for (block, strays) in Graph::new(&cx.code.function).strays(&cx.code.function) {
        let insts = cx.code.function.blocks[block].copy_of_insts();
        let mut loaded = Vec::new();
        for &(value, home) in &strays {
            let room = cx.code.function.room(value);
            if let Entry::Vacant(free) = slots.entry(value) {
                let slot = *free.insert(stack::slot(cx, room.size().bytes().into(), STACK_ALIGN)?);
                at_end_of(cx, home).store(room.size(), slot, value);
            }
            loaded.push(at_end_of(cx, block).load(room.class(), room.size(), slots[&value]));
        }
        let (low, reload) = (&mut cx.code.function, |arg: &mut Value| {
            *arg = strays.binary_search_by_key(arg, |stray| stray.0).map_or(*arg, |index| loaded[index]);
        });
        insts.iter().for_each(|&inst| low.insts[inst as usize].args.iter_mut().for_each(reload));
        low.blocks[block].args.iter_mut().for_each(reload);
        // The loads go first, but for what arrives in fixed registers.
        let arrivals = insts.iter().take_while(|&&inst| matches!(low.inst(inst).op, Op::Arrive(_))).count();
        low.blocks[block].insts[arrivals..].rotate_right(loaded.len());
    }
    cx.code.source = None;
    Ok(())
}

fn at_end_of<'c>(cx: &'c mut Lowering<'_>, block: BlockId) -> &'c mut Builder {
    (cx.code.block, cx.code.source) = (block, cx.code.function.blocks[block].source);
    &mut cx.code
}
