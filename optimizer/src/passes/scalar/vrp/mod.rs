//! Value range propagation.
//!
//! A walk down the dominator tree gives each integer a range, from those of its operands and from the branches that
//! lead to it. A phi takes the union over its edges, and `cycles` has found that beforehand for the phis of loops. The
//! ranges then decide comparisons and cheapen arithmetic.

mod cycles;
mod ranges;

use ir_syntax::dialect::Construct;
use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, Inst, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::FxHashSet;

use self::ranges::Ranges;
use crate::analysis::alias::is_simple_access;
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
    let mut walk =
        Walk { ranges: Ranges::new(cx, cycles::solve(cx)), tested: FxHashSet::default(), dead_cases: Vec::new() };
    if cx.is_null_invalid() {
        let tests = cx.editor.all_insts().filter(|&inst| matches!(cx.editor.op(inst), Op::ICmp(_)));
        walk.tested =
            tests.map(|test| cx.editor.operand(test, 0)).filter(|&it| cx.editor.ty(it) == Type::PTR).collect();
    }
    for &block in cx.dominators().preorder() {
        walk.ranges.enter(&cx.editor, block);
        let mut next = cx.editor.first_inst(block);
        while let Some(inst) = next {
            next = cx.editor.next_inst(inst);
            walk.visit(cx, inst);
        }
        walk.ranges.leave(&cx.editor, block, |_| true);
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

struct Walk {
    ranges: Ranges,
    /// The pointers that are compared, and that cannot be accessed if they are null.
    tested: FxHashSet<Value>,
    dead_cases: Vec<(Inst, Vec<bool>)>,
}

impl Walk {
    fn visit(&mut self, cx: &mut FunctionContext<'_>, inst: Inst) {
        let function: &Function = &cx.editor;
        match (function.op(inst), function.operands(inst)) {
            (Op::Load(_), &[pointer]) | (Op::Store(_), &[_, pointer]) => self.accessed(function, inst, pointer),
            (Op::Call(_), &[_, fact]) if function.calls(inst, Intrinsic::Assume) => {
                return self.ranges.facts.assume(function, fact, true);
            }
            (Op::Select | Op::Br | Op::Switch, &[chooser, _, ..]) => self.choose(cx, inst, chooser),
            _ => {}
        }
        let ty = cx.editor.ty(inst);
        let Some(range) = self.ranges.define(cx, inst) else { return };
        match range.constant() {
            Some(number) if cx.effects(inst).is_removable() => {
                let constant = cx.editor.context().int(ty, number);
                cx.done(inst, format_args!("this is always `{}` here", cx.show(constant)));
                cx.editor.replace(inst, constant);
            }
            _ => _ = self.cheapen(cx, inst),
        }
    }

    /// A pointer that has been accessed is not null.
    fn accessed(&mut self, function: &Function, access: Inst, mut pointer: Value) {
        if let Some(step) = pointer.inst().filter(|&step| function.flags(step).contains(Flags::INBOUNDS)) {
            pointer = function.operand(step, 0);
        }
        if self.tested.contains(&pointer) && is_simple_access(function, access) {
            self.ranges.facts.assume_compare(
                function,
                IntPredicate::Ne,
                pointer,
                function.context().zero(Type::PTR).into(),
            );
        }
    }

    fn choose(&mut self, cx: &mut FunctionContext<'_>, inst: Inst, chooser: Value) {
        let function: &Function = &cx.editor;
        if let Some(number) =
            self.ranges.facts.range(function, chooser).and_then(Range::constant).filter(|_| chooser.is_local())
        {
            let constant = function.context().int(function.ty(chooser), number);
            cx.done(inst, format_args!("the condition is always `{}` here", cx.show(constant)));
            cx.editor.set_operand(inst, 0, constant);
        } else if function.op(inst) == Op::Switch && chooser.is_local() {
            let cases = function.switch_cases(inst);
            let is_dead = cases.map(|(case, _)| {
                self.ranges.facts.decide(function, IntPredicate::Eq, chooser, case.into()) == Some(false)
            });
            self.dead_cases.extend(Some((inst, is_dead.collect::<Vec<_>>())).filter(|(_, all)| all.contains(&true)));
        }
    }

    fn cheapen(&self, cx: &mut FunctionContext<'_>, inst: Inst) -> Option<()> {
        use BinaryOp::*;
        let (op, operands, flags) = (cx.editor.op(inst), cx.editor.operands(inst), cx.editor.flags(inst));
        let operand = |index: usize| self.ranges.facts.range(&cx.editor, *operands.get(index)?);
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
