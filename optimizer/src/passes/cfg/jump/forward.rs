//! Leads edges past *trampolines*: blocks with no phi that only jump, whose address is not taken.
//!
//! Only the last trampoline of a chain can have a target with phis, so an edge can always be led to that one. It goes
//! on to the target unless its source already has an edge there on which some phi takes another value.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Use;
use ir_syntax::ir::{Block, Function, Inst, Metadata, Op, Symbol};

use crate::analysis::cache::Graph;
use crate::analysis::cycles::is_header;
use crate::analysis::shape::only_jumps_to;
use crate::passes::{FunctionContext, Role};

/// Serves one sweep, during which no block is removed.
pub(super) struct Forwarder {
    /// From before the sweep. Forwarding keeps a loop's header above its latches, which is all that is asked of it.
    graph: Rc<Graph>,
    /// For a trampoline, a later one of its chain, so that a long chain is walked once.
    shortcut: SecondaryMap<Block, Option<Block>>,
    on_path: SecondaryMap<Block, bool>,
}

impl Forwarder {
    pub(super) fn new(graph: Rc<Graph>) -> Self {
        Self { graph, shortcut: SecondaryMap::new(), on_path: SecondaryMap::new() }
    }

    pub(super) fn forward_edges(&mut self, cx: &mut FunctionContext<'_>, from: Block) {
        let can_forward = |&last: &Inst| matches!(cx.editor.op(last), Op::Br | Op::Switch);
        let Some(inst) = cx.editor.terminator(from).filter(can_forward) else { return };
        for index in 0..cx.editor.operands(inst).len() {
            let Some(first) = cx.editor.operand(inst, index).block() else { continue };
            let Some((last, target)) = self.end_of_chain(cx, first) else { continue };
            let passes_last = phis_agree(cx, from, last, target) && self.keeps_loop_ids(cx, from, last, target);
            let to = if passes_last { target } else { last };
            if to == first {
                continue;
            }
            cx.editor.redirect_edge(Use { inst, index }, to, |editor, phi| {
                editor.phi_value(phi, last).expect("a phi has an entry for each edge")
            });
            if let Some(id) = loop_id(&cx.editor, last).filter(|_| passes_last) {
                cx.editor.set_attachment(inst, Symbol::LOOP, Some(id));
            }
            let [first, to] = [first, to].map(|block| cx.show(block));
            cx.done(inst, format_args!("led the edge to `{first}`, which only jumps, on to `{to}`"));
        }
    }

    /// The last trampoline of the chain that starts at `first`, and its target. A trampoline with a loop id ends a chain.
    fn end_of_chain(&mut self, cx: &mut FunctionContext<'_>, first: Block) -> Option<(Block, Block)> {
        let (mut last, mut target, mut path) = (first, self.passable(cx, first)?, Vec::new());
        while loop_id(&cx.editor, last).is_none() {
            let next = self.shortcut[last].unwrap_or(target);
            let Some(beyond) = self.passable(cx, next) else { break };
            self.on_path[last] = true;
            path.push(last);
            if self.on_path[next] {
                // A cycle of trampolines is an endless loop. One block is enough for that.
                cx.editor.jump_instead(next, next);
                path.into_iter().for_each(|block| (self.on_path[block], self.shortcut[block]) = (false, None));
                return self.end_of_chain(cx, first);
            }
            (last, target) = (next, beyond);
        }
        path.into_iter().for_each(|block| (self.on_path[block], self.shortcut[block]) = (false, Some(last)));
        Some((last, target))
    }

    /// Before it has its phis, a loop's header may be empty. Bypassing it would make one loop of a nest.
    fn passable(&self, cx: &FunctionContext<'_>, block: Block) -> Option<Block> {
        trampoline_target(cx, block).filter(|_| cx.role != Role::Early || !is_header(&self.graph.cfg, block))
    }

    /// A loop's `!llvm.loop` is on its latches, and may promise that it ends. When `from` becomes a latch in place of
    /// `last`, the id must neither be lost nor come to speak for another loop.
    fn keeps_loop_ids(&self, cx: &FunctionContext<'_>, from: Block, last: Block, target: Block) -> bool {
        let function: &Function = &cx.editor;
        let is_other_back_edge = |to: Block| to != target && self.graph.dominates(to, from);
        match (loop_id(function, from), loop_id(function, last)) {
            (None, None) => true,
            (Some(_), None) => !self.graph.dominates(target, last),
            _ if trampoline_target(cx, target).is_some() => false,
            (Some(own), Some(latch)) => own == latch,
            (None, Some(_)) => !function.successors(from).any(is_other_back_edge),
        }
    }
}

fn trampoline_target(cx: &FunctionContext<'_>, block: Block) -> Option<Block> {
    only_jumps_to(cx.module, &cx.editor, block).filter(|&target| target != block)
}

fn loop_id(function: &Function, block: Block) -> Option<Metadata> {
    function.attachment(function.terminator(block)?, Symbol::LOOP)
}

fn phis_agree(cx: &FunctionContext<'_>, from: Block, last: Block, target: Block) -> bool {
    let editor = &cx.editor;
    editor
        .phis(target)
        .all(|phi| editor.phi_value(phi, from).is_none_or(|own| Some(own) == editor.phi_value(phi, last)))
}
