//! What a library function does, apart from what it does through its parameters.

use super::parameter::{Allocator, Extent};
use crate::ir::{MemoryEffects, MemoryLocation, ModRef};

/// How often a call comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Always,
    /// It may wait for ever, or leave by other ways.
    Perhaps,
    Never,
    Twice,
}

/// The new memory that a function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocation {
    pub allocator: Allocator,
    pub size: Extent,
    pub contents: Contents,
}

/// What new memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Uninitialized,
    Zeros,
    /// It begins with what the first argument points at.
    Copied,
}

#[derive(Clone, Copy)]
pub(super) struct Behaviour {
    pub(super) memory: MemoryEffects,
    pub(super) returns: Returns,
    pub(super) calls_back: bool,
    pub(super) may_unwind: bool,
    pub(super) allocation: Option<Allocation>,
}

impl Behaviour {
    const fn with(self, location: MemoryLocation, access: ModRef) -> Self {
        Self { memory: self.memory.with(location, access), ..self }
    }

    pub(super) const fn returning(self, returns: Returns) -> Self {
        Self { returns, ..self }
    }

    pub(super) const fn allocating(self, allocator: Allocator, size: Extent, contents: Contents) -> Self {
        Self { allocation: Some(Allocation { allocator, size, contents }), ..self }
    }
}

pub(super) const PURE: Behaviour = Behaviour {
    memory: MemoryEffects::everywhere(ModRef::None),
    returns: Returns::Always,
    calls_back: false,
    may_unwind: false,
    allocation: None,
};
pub(super) const SETS_ERRNO: Behaviour = PURE.with(MemoryLocation::Errno, ModRef::Write);
/// The allocator's lists, or a generator's seed.
pub(super) const HIDDEN_STATE: Behaviour = SETS_ERRNO.with(MemoryLocation::Inaccessible, ModRef::ReadWrite);
/// The locale or the environment, which the program can reach too.
pub(super) const READS_SETTINGS: Behaviour =
    PURE.with(MemoryLocation::Inaccessible, ModRef::Read).with(MemoryLocation::Other, ModRef::Read);
pub(super) const PARSES: Behaviour = READS_SETTINGS.with(MemoryLocation::Errno, ModRef::Write);
/// It keeps pointers, or hands out its own: a stream's buffer may be any memory of the program.
pub(super) const SHARED_STATE: Behaviour = Behaviour { memory: MemoryEffects::everywhere(ModRef::ReadWrite), ..PURE };
pub(super) const MAY_WAIT: Behaviour = SHARED_STATE.returning(Returns::Perhaps);
pub(super) const RUNS_HANDLERS: Behaviour = Behaviour { calls_back: true, ..MAY_WAIT };
pub(super) const ENDS: Behaviour = RUNS_HANDLERS.returning(Returns::Never);
pub(super) const MAY_THROW: Behaviour = Behaviour { may_unwind: true, ..RUNS_HANDLERS };
