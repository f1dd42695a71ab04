//! The walk, and what it remembers of the instructions behind it.

use std::rc::Rc;

use ir_syntax::edit::Position;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Function, Inst, Op, Symbol, Type};
use rustc_hash::FxHashMap;

use super::expression::Expression;
use super::merge::Merger;
use super::{equalities, forward};
use crate::analysis::alias::{Location, is_simple_access};
use crate::analysis::cycles::is_header;
use crate::analysis::memory::{Contents, MAX_STEPS, Memory, Version};
use crate::passes::FunctionContext;
use crate::semantics::effects::Effects;
use crate::transform::motion::{call_identity, keep_common_promises, sweep};
use crate::transform::name_after;

pub(super) struct Walk<'a> {
    pub(super) memory: Memory<'a>,
    merger: Merger,
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
}

impl<'a> Walk<'a> {
    /// An instruction may be replaced by so many copies.
    pub(super) fn new(cx: &FunctionContext<'a>, max_copies: usize) -> Self {
        let (cfg, dominators) = (cx.cfg(), cx.dominators());
        let memory = Memory::new(cx.program(), &cx.editor, cfg.clone(), dominators.clone());
        let merger = Merger::new(&cx.editor, cfg.clone(), dominators.clone(), max_copies);
        Self { memory, merger, cfg, dominators }
    }

    pub(super) fn run(mut self, cx: &mut FunctionContext<'_>) {
        for &block in self.cfg.clone().reverse_postorder() {
            equalities::follow_edge(cx, &self.dominators, block);
            if is_header(&self.cfg, block) {
                equalities::merge_cycles(cx, block);
            }
            let (mut next, mut is_certain) = (cx.editor.first_inst(block), self.merger.max_copies > 0);
            while let Some(inst) = next {
                next = cx.editor.next_inst(inst);
                self.memory.alias.forget(inst);
                match cx.editor.op(inst) {
                    Op::Load(_) if is_simple_access(&cx.editor, inst) => self.load(cx, inst, is_certain),
                    Op::Store(_) if is_simple_access(&cx.editor, inst) => self.store(cx, inst),
                    _ if !is_certain && cx.editor.ty(inst) == Type::VOID => {}
                    _ => {
                        let effects = cx.effects(inst);
                        self.computation(cx, inst, effects, is_certain);
                        is_certain &= !effects.intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN);
                    }
                }
            }
        }
        let (editor, mut middles) = (&mut cx.editor, FxHashMap::default());
        for (copy, from, to) in self.merger.waiting {
            let middle = *middles.entry((from, to)).or_insert_with(|| {
                let edge =
                    editor.uses(to).find(|edge| editor.block_of(edge.inst) == from).expect("the edge is still there");
                editor.split_edge(edge, name_after(editor, to, "edge"))
            });
            editor.move_inst(copy, Position::End(middle));
        }
        sweep(cx.program(), &mut cx.editor, &self.merger.leftovers);
    }

    fn computation(&mut self, cx: &mut FunctionContext<'_>, inst: Inst, effects: Effects, is_certain: bool) {
        let (function, block): (&Function, _) = (&cx.editor, cx.editor.block_of(inst));
        let version = match function.op(inst) {
            _ if function.ty(inst) == Type::VOID => return,
            Op::Phi => Version::Merge(block),
            _ if effects.intersects(Effects::WRITES | Effects::PLACED | Effects::STRUCTURAL) => return,
            Op::Load(_) => return,
            Op::Call(_) if cx.program().gives_new_memory(function, inst) => return,
            Op::Call(_) if effects.contains(Effects::READS) => self.memory.before(inst),
            _ => Version::Entry,
        };
        let mut expression = Expression::new(function, inst, function.operands(inst).into());
        expression.version = version;
        if let Some(info) = function.call_info(inst) {
            expression.op = Op::Call(function.context().call(&call_identity(cx.program(), info)));
        }
        let equals = self.merger.computed.entry(expression).or_default();
        if let Some(first) = equals.nearest(&self.dominators, block).filter(|&first| function.has_inst(first)) {
            return reuse(cx, inst, first, "computes the same");
        }
        equals.push(inst, block);
        if matches!(function.op(inst), Op::Binary(_)) {
            self.merger.arithmetic(cx, inst, is_certain || effects.is_empty());
        }
    }

    fn load(&mut self, cx: &mut FunctionContext<'_>, load: Inst, is_certain: bool) {
        let (ty, block) = (cx.editor.ty(load), cx.editor.block_of(load));
        let location = Location::of(cx.program(), &cx.editor, load);
        let equals = self.merger.loads.entry((location.address.clone(), ty)).or_default();
        let earlier = equals.nearest(&self.dominators, block);
        match self.memory.contents(&cx.editor, (&location, ty), self.memory.before(load), earlier) {
            Contents::Loaded(first) if cx.editor.has_inst(first) => reuse(cx, load, first, "loaded the same"),
            Contents::Stored(value, _) => {
                cx.done(load, format_args!("replaced this load by `{}`, which was stored there", cx.show(value)));
                cx.editor.replace(load, value);
            }
            Contents::Written(write) if let Some(value) = forward::part_of_write(cx, write, load, &location) => {
                cx.done(load, "replaced this load by its part of what was written there");
                cx.editor.replace(load, value);
            }
            contents => {
                equals.push(load, block);
                match contents {
                    Contents::Loaded(first) => self.merger.reuse_heir(cx, load, first),
                    Contents::Merged(join) => self.merger.load(cx, &mut self.memory, load, &location, join, is_certain),
                    Contents::OutOfSteps => {
                        cx.missed(load, format_args!("gave up on this load after {MAX_STEPS} writes and edges"))
                    }
                    _ => {}
                }
            }
        }
    }

    fn store(&mut self, cx: &mut FunctionContext<'_>, store: Inst) {
        let value = cx.editor.operand(store, 0);
        // Anything else is too seldom stored twice to be worth a search.
        if value.constant().is_none() && !matches!(cx.editor.definition(value), Some((Op::Load(_), _))) {
            return;
        }
        // A store may reuse memory for another type. So a write of any type may have come between, and a store that
        // changes only the type is still needed by the loads that rely on `!tbaa`.
        let (location, ty) = (Location::of(cx.program(), &cx.editor, store).untyped(), cx.editor.ty(value));
        let equals = self.merger.loads.get(&(location.address.clone(), ty));
        let earlier = equals.and_then(|equals| equals.nearest(&self.dominators, cx.editor.block_of(store)));
        let tag = |access| cx.editor.attachment(access, Symbol::TBAA);
        let is_held = match self.memory.contents(&cx.editor, (&location, ty), self.memory.before(store), earlier) {
            Contents::Loaded(load) => value == load.into() && tag(load) == tag(store),
            Contents::Stored(held, write) => value == held && tag(write).is_none_or(|own| Some(own) == tag(store)),
            _ => false,
        };
        if is_held {
            cx.done(store, "removed this store: the memory already holds its value");
            cx.editor.erase(store);
        }
    }
}

fn reuse(cx: &mut FunctionContext<'_>, inst: Inst, first: Inst, why: &str) {
    cx.done(inst, format_args!("replaced this by `{}`, which {why}", cx.show(first)));
    keep_common_promises(&mut cx.editor, first, inst);
    cx.editor.replace(inst, first);
}
