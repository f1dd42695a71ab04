//! A removed value that code still uses. That is right only where the code cannot run, or goes too.

use std::fmt;

use crate::graph::Cfg;
use crate::ir::{Block, Const, Function, Inst, Name, Op, Value};

/// A use that got `poison` because its value was removed.
#[derive(Clone, Copy)]
pub(super) struct Orphan {
    user: Inst,
    /// For a phi, the source of the edge.
    from: Option<Block>,
    poison: Const,
    removed: Option<Name>,
}

/// A mistake of whoever edited a function: code that can run uses a value that was removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftUse {
    removed: Option<String>,
    user: &'static str,
}

impl Orphan {
    pub(super) fn new(function: &Function, user: Inst, index: usize) -> Self {
        let value = function.operand(user, index);
        let from = if function.op(user) == Op::Phi { function.operand(user, index + 1).block() } else { None };
        Self { user, from, poison: function.context().poison(function.ty(value)), removed: function.value_name(value) }
    }

    /// The block that reads the `poison`, unless the use has gone or has got another value.
    fn reader(self, function: &Function) -> Option<Block> {
        let poison = Value::from(self.poison);
        match self.from {
            _ if !function.has_inst(self.user) => None,
            Some(from) => {
                function.phi_entries(self.user).any(|it| (it.value, it.block) == (poison, from)).then_some(from)
            }
            None => function.operands(self.user).contains(&poison).then(|| function.block_of(self.user)),
        }
    }
}

pub(super) fn find_left_use(function: &Function, orphans: &[Orphan]) -> Option<LeftUse> {
    let mut cfg = None;
    let mut can_run = |block| cfg.get_or_insert_with(|| Cfg::new(function)).is_reachable(block);
    let orphan = orphans.iter().find(|orphan| orphan.reader(function).is_some_and(&mut can_run))?;
    let removed = orphan.removed.map(|name| String::from_utf8_lossy(&function.context().name_text(name)).into_owned());
    Some(LeftUse { removed, user: function.op(orphan.user).name() })
}

impl fmt::Display for LeftUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.removed {
            Some(name) => write!(f, "it removed `%{name}` and left a use of it, in `{}`", self.user),
            None => write!(f, "it removed a value and left a use of it, in `{}`", self.user),
        }
    }
}

impl std::error::Error for LeftUse {}
