//! The range of each integer, on one walk down the dominator tree.

use std::rc::Rc;

use ir_syntax::edit::Editor;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{
    AttributeKind, Attributes, Block, Const, Function, Inst, IntPredicate, Op, Payload, Symbol, Value,
};
use ir_syntax::meaning::{Extreme, Intrinsic, Order};
use rustc_hash::FxHashMap;

use crate::analysis::defined::is_defined;
use crate::analysis::facts::Facts;
use crate::analysis::range::{Interval, Range};
use crate::passes::FunctionContext;

pub(super) struct Ranges {
    pub(super) facts: Facts,
    /// For a phi, the union over the edges that have been passed, and how many those are.
    incoming: FxHashMap<Inst, (Range, usize)>,
    /// For a phi of a loop, what is taken to hold on the edges that have not. `None` is nothing at all.
    pub(super) assumed: FxHashMap<Inst, Option<Range>>,
    /// The blocks above the current one, each with the facts from before it.
    scopes: Vec<(Block, usize)>,
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
}

impl Ranges {
    pub(super) fn new(cx: &FunctionContext<'_>, assumed: FxHashMap<Inst, Option<Range>>) -> Self {
        let (mut facts, function) = (Facts::default(), &cx.editor);
        for (index, &list) in (0..).zip(&function.signature().param_attributes) {
            let bits = function.ty(Value::Param(index)).int_bits().filter(|&bits| bits <= 64);
            if let Some(range) = bits.and_then(|bits| by_attribute(function, list, bits)) {
                facts.define(Value::Param(index), range);
            }
        }
        Self {
            facts,
            incoming: FxHashMap::default(),
            assumed,
            scopes: Vec::new(),
            cfg: cx.cfg(),
            dominators: cx.dominators(),
        }
    }

    /// Blocks come in preorder. One that is left out only loses its facts.
    pub(super) fn enter(&mut self, function: &Function, block: Block) {
        while let Some((_, mark)) = self.scopes.pop_if(|(above, _)| !self.dominators.dominates(*above, block)) {
            self.facts.forget_since(mark);
        }
        self.scopes.push((block, self.facts.mark()));
        if let Some(above) = self.dominators.immediate(block)
            && self.cfg.predecessors(block).iter().all(|&from| from == above || self.dominators.dominates(block, from))
        {
            self.facts.assume_edge(function, above, block);
        }
    }

    /// Gives the wanted phis after a block the ranges that their entries have on its edges.
    pub(super) fn leave(&mut self, editor: &Editor, block: Block, is_wanted: impl Fn(Inst) -> bool) {
        for &target in self.cfg.successors(block) {
            let mut phis = editor.phis(target).filter(|&phi| editor.ty(phi).is_int() && is_wanted(phi)).peekable();
            let mark = self.facts.mark();
            if phis.peek().is_some() && self.cfg.successors(block).len() == 2 {
                self.facts.assume_edge(editor, block, target);
            }
            for phi in phis {
                if let Some(range) = editor.phi_value(phi, block).and_then(|value| self.facts.range(editor, value)) {
                    let (all, edges) = self.incoming.entry(phi).or_insert((range, 0));
                    (*all, *edges) = (all.join(range), *edges + 1);
                }
            }
            self.facts.forget_since(mark);
        }
    }

    /// The union over a phi's edges that have been passed.
    pub(super) fn incoming(&self, phi: Inst) -> Option<Range> {
        self.incoming.get(&phi).map(|&(range, _)| range)
    }

    /// Finds the range of an instruction's result, and keeps it.
    pub(super) fn define(&mut self, cx: &FunctionContext<'_>, inst: Inst) -> Option<Range> {
        let range = self.result(cx, inst, cx.editor.ty(inst).int_bits().filter(|&bits| bits <= 64)?)?;
        if range != Range::full(range.bits) {
            self.facts.define(inst.into(), range);
        }
        Some(range)
    }

    fn result(&mut self, cx: &FunctionContext<'_>, inst: Inst, bits: u32) -> Option<Range> {
        let function: &Function = &cx.editor;
        let operand = |index| self.facts.range(function, *function.operands(inst).get(index)?);
        match function.op(inst) {
            Op::Binary(op) => Some(operand(0)?.binary(op, function.flags(inst), operand(1)?)),
            Op::Cast(op) => Some(operand(0)?.cast(op, bits)),
            Op::ICmp(test) => {
                let holds = self.facts.decide(function, test, function.operand(inst, 0), function.operand(inst, 1))?;
                Some(Range::between(1, holds.into(), holds.into()))
            }
            Op::Select => {
                let [yes, no] = [1, 2].map(|arm| {
                    let mark = self.facts.mark();
                    // An `undef` may be one number in the condition and another in the arm.
                    if is_defined(function, function.operand(inst, arm)) {
                        self.facts.assume(function, function.operand(inst, 0), arm == 1);
                    }
                    let range = self.facts.range(function, function.operand(inst, arm));
                    self.facts.forget_since(mark);
                    range
                });
                Some(yes?.join(no?))
            }
            Op::Phi => self.merged(function, inst, bits),
            Op::Load(_) => {
                let node =
                    cx.module.node(function.attachment(inst, Symbol::RANGE)?).filter(|node| node.fields.len() == 2)?;
                let end = |index| function.context().metadata_constant(node.element(index)?);
                half_open(function, end(0)?, end(1)?, bits)
            }
            Op::Call(call) | Op::Invoke(call) => match function.called_intrinsic(inst) {
                Some(Intrinsic::CountOnes | Intrinsic::LeadingZeros | Intrinsic::TrailingZeros) => {
                    Some(Range::between(bits, 0, bits.into()))
                }
                Some(Intrinsic::Abs) => {
                    let Interval { low, high } = operand(1)?.signed;
                    Some(Range::between(bits, low.max(-high).max(0), high.max(-low)))
                }
                Some(Intrinsic::Extreme(
                    extreme @ (Extreme::Min(Order::Integer(sign)) | Extreme::Max(Order::Integer(sign))),
                )) => {
                    let at_most = if sign.is_signed() { IntPredicate::Sle } else { IntPredicate::Ule };
                    let test = if matches!(extreme, Extreme::Min(_)) { at_most } else { at_most.swapped() };
                    Some(operand(1)?.join(operand(2)?).given(test, operand(2)?))
                }
                _ => by_attribute(function, function.context()[call].result_attributes, bits),
            },
            _ => None,
        }
    }

    fn merged(&mut self, function: &Function, phi: Inst, bits: u32) -> Option<Range> {
        let &(passed, edges) = self.incoming.get(&phi)?;
        match self.assumed.get_mut(&phi) {
            Some(assumed) => {
                Some(Range::full(bits).meet(*assumed.insert(assumed.map_or(passed, |rest| rest.join(passed)))))
            }
            None => {
                let sources = self.cfg.predecessors(function.block_of(phi));
                (edges == sources.iter().filter(|&&from| self.cfg.is_reachable(from)).count()).then_some(passed)
            }
        }
    }
}

fn by_attribute(function: &Function, list: Attributes, bits: u32) -> Option<Range> {
    let Payload::Range(low, high) = function.context().find_attribute(list, AttributeKind::Range)? else { return None };
    half_open(function, low, high, bits)
}

/// From one constant up to another, which is left out. It may wrap.
fn half_open(function: &Function, low: Const, end: Const, bits: u32) -> Option<Range> {
    let (low, end) = (function.context()[low].as_signed()?, function.context()[end].as_signed()?);
    Some(Range::between(bits, low, low + (end - low - 1).rem_euclid(1 << bits)))
}
