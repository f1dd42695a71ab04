//! What inlining a call costs: the callee's instructions that would be left, less the call.
//!
//! The walk starts at the callee's entry with the call's constant arguments. An instruction that folds is free, and a
//! branch that folds hides its other side. Accesses to a slot are free too, since the slot will become values. The walk
//! stops at the limit, so it takes no longer for a large callee than for a small one.

use ir_syntax::ir::{Block, CastOp, Const, Function, Inst, Op, Value};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::fold::Folder;
use crate::semantics::program::Program;

/// What a call costs beyond one for each argument.
const CALL: i32 = 5;
/// Free instructions still take time to copy: so many of them may stand for each unit of the limit.
const FREE_SHARE: i32 = 8;

pub(crate) struct Estimator<'a> {
    folder: Folder<'a>,
    callee: &'a Function,
    constants: FxHashMap<Value, Const>,
    /// Pointers at a constant offset into a slot of the caller or the callee.
    slots: FxHashSet<Value>,
}

impl<'a> Estimator<'a> {
    pub(super) fn new(program: Program<'a>, caller: &Function, call: Inst, callee: &'a Function) -> Self {
        let arguments = || (0..).map(Value::Param).zip(caller.call_args(call));
        let is_slot = |argument: Value| matches!(caller.definition(argument), Some((Op::Alloca { .. }, _)));
        Self {
            folder: Folder::new(program, callee),
            callee,
            constants: arguments().filter_map(|(param, argument)| Some((param, argument.constant()?))).collect(),
            slots: arguments().filter(|(_, argument)| is_slot(**argument)).map(|(param, _)| param).collect(),
        }
    }

    /// For a call of which only these parameters are known.
    pub(crate) fn with(program: Program<'a>, callee: &'a Function, known: &[(Value, Const)]) -> Self {
        let (folder, constants) = (Folder::new(program, callee), known.iter().copied().collect());
        Self { folder, callee, constants, slots: FxHashSet::default() }
    }

    /// `None` if it is over the limit.
    pub(crate) fn cost(mut self, limit: i32) -> Option<i32> {
        let callee = self.callee;
        let (mut cost, mut steps) = (-CALL - callee.params().len() as i32, FREE_SHARE * (limit + CALL));
        let (mut queue, mut seen) = (std::collections::VecDeque::from([callee.entry()]), FxHashSet::default());
        while let Some(block) = queue.pop_front() {
            for inst in callee.insts(block).filter(|&inst| !callee.op(inst).is_debug()) {
                (cost, steps) = (cost + self.weight(inst), steps - 1);
                if cost > limit || steps < 0 {
                    return None;
                }
            }
            match callee.terminator(block).and_then(|last| self.decided_target(last)) {
                Some(only) => queue.extend(seen.insert(only).then_some(only)),
                None => queue.extend(callee.successors(block).filter(|&next| seen.insert(next))),
            }
        }
        Some(cost)
    }

    fn constant(&self, value: Value) -> Option<Const> {
        value.constant().or_else(|| self.constants.get(&value).copied())
    }

    fn decided_target(&self, branch: Inst) -> Option<Block> {
        let (callee, operands) = (self.callee, self.callee.operands(branch));
        let tested = self.constant(*operands.first()?)?;
        match callee.op(branch) {
            Op::Br => operands[if callee.context()[tested].as_unsigned()? == 1 { 1 } else { 2 }].block(),
            Op::Switch => {
                callee.switch_cases(branch).find(|case| case.0 == tested).map(|case| case.1).or(operands[1].block())
            }
            _ => None,
        }
    }

    fn weight(&mut self, inst: Inst) -> i32 {
        let (callee, operands) = (self.callee, self.callee.operands(inst));
        // What the callee's own constants decide has been folded in the callee.
        if !self.constants.is_empty()
            && let Some(result) = self.folder.fold(callee, inst, |index| self.constant(operands[index]))
        {
            self.constants.insert(inst.into(), result.value);
            return 0;
        }
        match callee.op(inst) {
            Op::Alloca { .. } => {
                self.slots.insert(inst.into());
                0
            }
            Op::GetElementPtr(_) if operands[1..].iter().all(|&index| self.constant(index).is_some()) => {
                let is_in_slot = self.slots.contains(&operands[0]);
                self.slots.extend(is_in_slot.then_some(Value::from(inst)));
                0
            }
            Op::Load(_) | Op::Store(_) => i32::from(!self.slots.contains(&operands[operands.len() - 1])),
            Op::Phi | Op::Ret | Op::Unreachable | Op::Freeze | Op::ExtractValue(_) => 0,
            Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
            Op::Br | Op::Switch if operands.len() == 1 || self.decided_target(inst).is_some() => 0,
            Op::Switch => 2 + operands.len() as i32 / 2,
            Op::Call(_) if is_lifetime_marker(callee, inst) || callee.calls(inst, Intrinsic::Assume) => 0,
            Op::Call(_) if callee.called_intrinsic(inst).is_some() => 2,
            Op::Call(_) | Op::Invoke(_) => CALL + callee.call_args(inst).len() as i32,
            _ => 1,
        }
    }
}
