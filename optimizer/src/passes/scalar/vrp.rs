//! Value range propagation.
//!
//! One walk down the dominator tree gives each integer a range, from those of its operands and from the branches that
//! lead to it. A phi takes the union over its edges. On a back edge nothing is known yet, except that a counter which
//! cannot wrap stays on one side of its start. The ranges then decide comparisons and cheapen arithmetic.

use cranelift_entity::SecondaryMap;
use ir_syntax::dialect::Construct;
use ir_syntax::edit::Editor;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{BinaryOp, Block, CastOp, Flags, Function, Inst, IntPredicate, Op, Symbol, Type, Value};
use ir_syntax::meaning::{Extreme, Intrinsic, Order};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::alias::is_simple_access;
use crate::analysis::defined::is_defined;
use crate::analysis::facts::Facts;
use crate::analysis::range::IntRange;
use crate::analysis::range::Range;
use crate::passes::cfg::{jump, switch};
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "vrp",
    title: "Propagate value ranges",
    summary: "Decide comparisons and cheapen arithmetic by the ranges that earlier branches give to values",
    llvm_name: Some("correlated-propagation"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, dominators) = (cx.cfg(), cx.dominators());
    let mut walk = Walk::default();
    if cx.is_null_invalid() {
        let tests = cx.editor.all_insts().filter(|&inst| matches!(cx.editor.op(inst), Op::ICmp(_)));
        walk.tested =
            tests.map(|test| cx.editor.operand(test, 0)).filter(|&it| cx.editor.ty(it) == Type::PTR).collect();
    }
    // The blocks above the current one, each with the facts from before it.
    let mut scopes: Vec<(Block, usize)> = Vec::new();
    for &block in dominators.preorder() {
        while let Some((_, mark)) = scopes.pop_if(|(above, _)| !dominators.dominates(*above, block)) {
            walk.facts.forget_since(mark);
        }
        scopes.push((block, walk.facts.mark()));
        if let Some(above) = dominators.immediate(block)
            && cfg.predecessors(block).iter().all(|&from| from == above || dominators.dominates(block, from))
        {
            walk.facts.assume_edge(&cx.editor, above, block);
        }
        let mut next = cx.editor.first_inst(block);
        while let Some(inst) = next {
            next = cx.editor.next_inst(inst);
            walk.visit(cx, inst);
        }
        walk.feed_phis(&cx.editor, &cfg, block);
    }
    let prunes = !walk.dead_cases.is_empty();
    for (branch, is_dead) in walk.dead_cases {
        cx.done(branch, "removed the cases that the value cannot have");
        switch::retain_cases(cx, branch, |case| !is_dead[case]);
    }
    jump::fold_branches(cx);
    if prunes {
        jump::remove_unreachable(cx);
    }
}

#[derive(Default)]
struct Walk {
    facts: Facts,
    /// The pointers that are compared, and that cannot be accessed if they are null.
    tested: FxHashSet<Value>,
    /// For a phi, the union over the edges that have been seen.
    incoming: FxHashMap<Inst, Range>,
    /// Whether the phis after a block have had its entries.
    has_fed: SecondaryMap<Block, bool>,
    dead_cases: Vec<(Inst, Vec<bool>)>,
}

impl Walk {
    fn visit(&mut self, cx: &mut FunctionContext<'_>, inst: Inst) {
        let function: &Function = &cx.editor;
        match (function.op(inst), function.operands(inst)) {
            (Op::Load(_), &[pointer]) | (Op::Store(_), &[_, pointer]) => self.accessed(function, inst, pointer),
            (Op::Call(_), &[_, fact]) if function.calls(inst, Intrinsic::Assume) => {
                return self.facts.assume(function, fact, true);
            }
            (Op::Select | Op::Br | Op::Switch, &[chooser, _, ..]) => self.choose(cx, inst, chooser),
            _ => {}
        }
        let ty = cx.editor.ty(inst);
        let Some(range) = ty.int_bits().filter(|&bits| bits <= 64).and_then(|bits| self.result(cx, inst, bits)) else {
            return;
        };
        match range.constant() {
            Some(number) if cx.effects(inst).is_removable() => {
                let constant = cx.editor.context().int(ty, number);
                cx.done(inst, format_args!("this is always `{}` here", cx.show(constant)));
                cx.editor.replace(inst, constant);
            }
            _ => {
                if range != Range::full(range.bits) {
                    self.facts.define(inst.into(), range);
                }
                self.cheapen(cx, inst);
            }
        }
    }

    /// A pointer that has been accessed is not null.
    fn accessed(&mut self, function: &Function, access: Inst, mut pointer: Value) {
        if let Some(step) = pointer.inst().filter(|&step| function.flags(step).contains(Flags::INBOUNDS)) {
            pointer = function.operand(step, 0);
        }
        if self.tested.contains(&pointer) && is_simple_access(function, access) {
            self.facts.assume_compare(function, IntPredicate::Ne, pointer, function.context().zero(Type::PTR).into());
        }
    }

    fn choose(&mut self, cx: &mut FunctionContext<'_>, inst: Inst, chooser: Value) {
        let function: &Function = &cx.editor;
        if let Some(number) =
            self.facts.range(function, chooser).and_then(Range::constant).filter(|_| chooser.is_local())
        {
            let constant = function.context().int(function.ty(chooser), number);
            cx.done(inst, format_args!("the condition is always `{}` here", cx.show(constant)));
            cx.editor.set_operand(inst, 0, constant);
        } else if function.op(inst) == Op::Switch && chooser.is_local() {
            let cases = function.switch_cases(inst);
            let is_dead = cases
                .map(|(case, _)| self.facts.decide(function, IntPredicate::Eq, chooser, case.into()) == Some(false));
            self.dead_cases.extend(Some((inst, is_dead.collect::<Vec<_>>())).filter(|(_, all)| all.contains(&true)));
        }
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
            Op::Phi => self.merged(function, inst),
            Op::Load(_) => {
                let node =
                    cx.module.node(function.attachment(inst, Symbol::RANGE)?).filter(|node| node.fields.len() == 2)?;
                let end =
                    |index| function.context()[function.context().metadata_constant(node.element(index)?)?].as_signed();
                let (low, span) = (end(0)?, IntRange { bits, signed: false }.wrap(end(1)? - end(0)? - 1));
                Some(Range::between(bits, low, low + span))
            }
            Op::Call(_) => match function.called_intrinsic(inst)? {
                Intrinsic::CountOnes | Intrinsic::LeadingZeros | Intrinsic::TrailingZeros => {
                    Some(Range::between(bits, 0, bits.into()))
                }
                Intrinsic::Extreme(
                    extreme @ (Extreme::Min(Order::Integer(sign)) | Extreme::Max(Order::Integer(sign))),
                ) => {
                    let at_most = if sign.is_signed() { IntPredicate::Sle } else { IntPredicate::Ule };
                    let test = if matches!(extreme, Extreme::Min(_)) { at_most } else { at_most.swapped() };
                    Some(operand(1)?.join(operand(2)?).given(test, operand(2)?))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Gives the phis after a block the ranges that their entries have on its edges.
    fn feed_phis(&mut self, editor: &Editor, cfg: &Cfg, block: Block) {
        self.has_fed[block] = true;
        for &target in cfg.successors(block).iter().filter(|&&target| editor.phis(target).next().is_some()) {
            let mark = self.facts.mark();
            if cfg.successors(block).len() == 2 {
                self.facts.assume_edge(editor, block, target);
            }
            for phi in editor.phis(target).filter(|&phi| editor.ty(phi).is_int()) {
                if let Some(range) = editor.phi_value(phi, block).and_then(|value| self.facts.range(editor, value)) {
                    self.incoming.entry(phi).and_modify(|all| *all = all.join(range)).or_insert(range);
                }
            }
            self.facts.forget_since(mark);
        }
    }

    fn merged(&self, function: &Function, phi: Inst) -> Option<Range> {
        let (mut range, mut rises, mut falls) = (*self.incoming.get(&phi)?, false, false);
        for entry in function.phi_entries(phi).filter(|entry| !self.has_fed[entry.block] && entry.value != phi.into()) {
            let next = entry.value.inst().filter(|&next| function.flags(next).contains(Flags::NSW));
            let step = next.and_then(|next| match (function.op(next), function.operands(next)) {
                (Op::Binary(BinaryOp::Add), &[base, step]) if base == phi.into() => function.signed_constant(step),
                _ => None,
            });
            match step {
                Some(0..) => rises = true,
                Some(_) => falls = true,
                None => range = range.join(self.facts.range(function, entry.value.constant()?.into())?),
            }
        }
        let (own, all) = (range.signed, Range::full(range.bits).signed);
        let (low, high) = (if falls { all.low } else { own.low }, if rises { all.high } else { own.high });
        Some(if rises || falls { Range::between(range.bits, low, high) } else { range })
    }

    fn cheapen(&self, cx: &mut FunctionContext<'_>, inst: Inst) -> Option<()> {
        use BinaryOp::*;
        let (op, operands, flags) = (cx.editor.op(inst), cx.editor.operands(inst), cx.editor.flags(inst));
        let operand = |index: usize| self.facts.range(&cx.editor, *operands.get(index)?);
        let (first, is_unsigned) = (operand(0)?, || {
            operand(0).zip(operand(1)).is_some_and(|(a, b)| a.is_non_negative() && b.is_non_negative())
        });
        let is_low_mask = |mask: i128| mask & (mask + 1) == 0 && first.unsigned.high <= mask;
        let zext = Op::Cast(CastOp::ZExt);
        let (op, flags) = match op {
            Op::Binary(And) if operand(1)?.constant().is_some() && is_low_mask(operand(1)?.unsigned.low) => {
                return keep_first(cx, inst);
            }
            Op::Binary(URem) if first.unsigned.high < operand(1)?.unsigned.low => return keep_first(cx, inst),
            Op::Binary(SDiv) if is_unsigned() => (Op::Binary(UDiv), flags),
            Op::Binary(SRem) if is_unsigned() => (Op::Binary(URem), flags),
            Op::Binary(AShr) if first.is_non_negative() => (Op::Binary(LShr), flags),
            Op::Cast(CastOp::SExt)
                if first.is_non_negative() && cx.module.accepts(Construct::operation(zext, Flags::NNEG)) =>
            {
                (zext, Flags::NNEG)
            }
            // It lets `ivcanon` widen an unsigned counter.
            Op::Binary(Add) if flags.is_empty() && first.fits(Add, operand(1)?, false) => (op, Flags::NUW),
            _ => return None,
        };
        let operands = operands.to_vec();
        let words: Vec<&str> = [op.name()].into_iter().chain(flags.words()).collect();
        cx.done(inst, format_args!("made this `{}`, which the ranges of its operands allow", words.join(" ")));
        cx.editor.rewrite(inst, op, &operands);
        cx.editor.set_flags(inst, flags);
        Some(())
    }
}

fn keep_first(cx: &mut FunctionContext<'_>, inst: Inst) -> Option<()> {
    cx.done(inst, "removed this: its first operand is already in the range");
    cx.editor.replace(inst, cx.editor.operand(inst, 0));
    Some(())
}
