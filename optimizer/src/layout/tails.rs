//! The jumps that give way to a copy of the short block that they lead to.

use ir_syntax::ir::{Block, Function, Inst, Op, TailKind};

use super::{EmitPlan, Exit};
use crate::semantics::calls::is_note;

/// The most instructions that a copy may have, beside phis.
const MOST_COPIED: usize = 10;

/// What the code can do at a `br label` in place of jumping to its target. Either way it ends in a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// The target only returns, with this `ret`. So the `tail` call before the `br` may jump to its callee.
    Return(Inst),
    /// The code from the target to the `indirectbr` that soon follows is repeated. Each copy is then predicted by itself.
    IndirectJump,
}

/// A block's instructions that make code, from its last.
fn code_of(function: &Function, block: Block) -> impl Iterator<Item = Inst> + '_ {
    let insts = function.insts_backwards(block).take_while(|&inst| function.op(inst) != Op::Phi);
    insts.filter(|&inst| !is_note(function, inst))
}

/// Whether a few plain instructions lead from a block's start to an `indirectbr`.
fn soon_jumps_indirectly(function: &Function, mut block: Block) -> bool {
    let mut budget = MOST_COPIED;
    while let Some(last) = function.terminator(block) {
        for inst in code_of(function, block) {
            let is_plain =
                matches!(function.op(inst), Op::Load(_) | Op::GetElementPtr(_) | Op::Cast(_) | Op::Binary(_));
            if budget == 0 || !is_plain && inst != last {
                return false;
            }
            budget -= 1;
        }
        match function.jump_target(last) {
            Some(next) => block = next,
            None => return function.op(last) == Op::IndirectBr,
        }
    }
    false
}

impl EmitPlan {
    /// What takes the place of the jump that ends a block, if anything.
    pub fn copied_tail(&self, function: &Function, block: Block) -> Option<Tail> {
        let Exit::Jump { target, falls_through: false } = self.exit(block) else { return None };
        let (mut own, mut copied) = (code_of(function, block), code_of(function, target));
        function.jump_target(own.next()?)?;
        let is_tail_call = |inst| function.call_info(inst).is_some_and(|call| call.tail == Some(TailKind::Tail));
        match (copied.next()?, copied.next()) {
            (ret, None) if function.op(ret) == Op::Ret => {
                own.next().is_some_and(is_tail_call).then_some(Tail::Return(ret))
            }
            _ => soon_jumps_indirectly(function, target).then_some(Tail::IndirectJump),
        }
    }
}
