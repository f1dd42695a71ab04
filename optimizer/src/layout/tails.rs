//! The jumps that give way to a copy of the short block that they lead to.

use ir_syntax::ir::{Block, Function, Inst, Op};
use ir_syntax::meaning::Intrinsic;

use super::{EmitPlan, Exit};

/// The most instructions that a copy may have, beside phis.
const MOST_COPIED: usize = 8;

/// What the code can do at a `br label` in place of jumping to its target. Either way it ends in a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// The target only returns, with this `ret`. So the `tail` call before the `br` may jump to its callee.
    Return(Inst),
    /// The target is repeated, up to its `indirectbr`. Each copy is then predicted by itself.
    IndirectJump,
}

/// Whether an instruction only tells tools something.
pub(crate) fn has_no_code(function: &Function, inst: Inst) -> bool {
    let is_note = |intrinsic: Intrinsic| intrinsic.is_lifetime_marker() || matches!(intrinsic, Intrinsic::Debug(_));
    function.op(inst).is_debug() || function.called_intrinsic(inst).is_some_and(is_note)
}

impl EmitPlan {
    /// What takes the place of the jump that ends a block, if anything.
    pub fn copied_tail(&self, function: &Function, block: Block) -> Option<Tail> {
        let Exit::Jump { target, falls_through: false } = self.exit(block) else { return None };
        let code_of = |block| {
            function
                .insts_backwards(block)
                .filter(|&inst| !has_no_code(function, inst))
                .take_while(|&inst| function.op(inst) != Op::Phi)
        };
        let (mut own, mut copied) = (code_of(block), code_of(target));
        let last = copied.next().filter(|_| own.next().is_some_and(|last| function.op(last) == Op::Br))?;
        match function.op(last) {
            Op::Ret => {
                let is_tail_call = function.call_info(own.next()?)?.tail == Some(ir_syntax::ir::TailKind::Tail);
                (is_tail_call && copied.next().is_none()).then_some(Tail::Return(last))
            }
            Op::IndirectBr => {
                let rest: Vec<Inst> = copied.take(MOST_COPIED).collect();
                let is_plain = |&inst: &Inst| {
                    matches!(function.op(inst), Op::Load(_) | Op::GetElementPtr(_) | Op::Cast(_) | Op::Binary(_))
                };
                (rest.len() < MOST_COPIED && rest.iter().all(is_plain)).then_some(Tail::IndirectJump)
            }
            _ => None,
        }
    }
}
