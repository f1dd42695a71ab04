//! Remembers what calls do. Most passes ask that of every call, and the answer takes many look-ups.

use std::sync::{Mutex, PoisonError};

use ir_syntax::ir::{AttributeKind, Attributes, Const, Function, Inst, Op};
use rustc_hash::FxHashMap;

use super::effects::CallEffects;
use super::program::Program;

const _: () = assert!(AttributeKind::ALL.len() <= u128::BITS as usize);

/// All of a call that the answer depends on: its operation with its attributes, its callee, the argument that makes a
/// `memcpy` volatile, and the attributes of its function.
type Key = (Op, [Option<Const>; 2], Attributes);

#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub(super) effects: CallEffects,
    kinds: u128,
}

impl Answer {
    pub(super) fn has(self, kind: AttributeKind) -> bool {
        self.kinds >> kind as u32 & 1 == 1
    }
}

/// One serves one thread, so its lock is never waited for.
#[derive(Default)]
pub(crate) struct CallMemo(Mutex<FxHashMap<Key, Answer>>);

impl CallMemo {
    pub(super) fn answer(&self, program: Program<'_>, function: &Function, call: Inst) -> Answer {
        let constants = [0, 4].map(|index| function.operands(call).get(index)?.constant());
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *answers.entry((function.op(call), constants, function.header().attributes)).or_insert_with(|| {
            let program = Program { memo: None, ..program };
            let kinds = program.call_attributes(function, call).filter_map(|attribute| attribute.kind());
            Answer {
                effects: CallEffects::of(program, function, call),
                kinds: kinds.fold(0, |all, kind| all | 1 << kind as u32),
            }
        })
    }
}
