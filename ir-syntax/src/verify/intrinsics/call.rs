//! What the rules on intrinsics are given.

use crate::ir::{CallInfo, Function, Inst, Op, Type, Value};
use crate::meaning::{Entry, Intrinsic};

/// A call whose types fit the intrinsic's signature.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub(super) function: &'a Function,
    pub(super) inst: Inst,
    pub(super) info: &'a CallInfo,
    pub(super) arguments: &'a [Value],
    pub(super) entry: Entry,
    /// The version whose verdict is wanted.
    pub(super) version: u8,
}

impl Use<'_> {
    pub(super) fn kind(&self) -> Intrinsic {
        self.entry.kind()
    }

    pub(super) fn result(&self) -> Type {
        self.function.ty(self.inst)
    }

    pub(super) fn ty(&self, index: usize) -> Type {
        self.arguments.get(index).map_or(Type::UNKNOWN, |&argument| self.function.ty(argument))
    }

    pub(super) fn number(&self, index: usize) -> Option<u128> {
        self.function.unsigned_constant(*self.arguments.get(index)?)
    }

    /// An argument, before any pointer casts and offsets of zero.
    pub(super) fn without_casts(&self, index: usize) -> Value {
        const STEPS: usize = 100;
        let function = self.function;
        let before = |&value: &Value| match function.definition(value)? {
            (Op::Cast(_), &[source]) if function.ty(source).is_ptr() => Some(source),
            (Op::GetElementPtr(_), [base, indices @ ..]) => {
                indices.iter().all(|&index| function.unsigned_constant(index) == Some(0)).then_some(*base)
            }
            _ => None,
        };
        std::iter::successors(Some(self.arguments[index]), before).take(STEPS).last().unwrap_or(self.arguments[index])
    }
}

pub(super) fn is_slot(op: Op) -> bool {
    matches!(op, Op::Alloca { .. })
}
