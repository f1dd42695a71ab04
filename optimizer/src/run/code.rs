//! A function in the form that runs: actions on numbered registers, with no phis and no names.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use ir_syntax::Located;
use ir_syntax::ir::{
    BinaryOp, Block, CallingConvention, CastOp, Flags, Function, Inst, IntPredicate, MemoryEffects, ModRef, Type, Value,
};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::addresses::Stride;
use super::cell::{Cell, Site};
use super::memory::Memory;
use super::shape::Shape;
use super::stop::Reason;
use crate::semantics::operations::Operation;
use crate::semantics::promises::Promise;

/// The index of a cell in a frame.
pub(super) type Register = u32;
/// The index of an action.
pub(super) type Position = u32;

/// Each of these works on scalars of one cell. A lone number is an index into the table of that name in [`Code`].
#[derive(Clone, Copy)]
pub(super) enum Action {
    Copy {
        to: Register,
        from: Register,
    },
    Binary {
        op: BinaryOp,
        flags: Flags,
        width: u8,
        to: Register,
        left: Register,
        right: Register,
    },
    Compare {
        test: IntPredicate,
        flags: Flags,
        width: u8,
        to: Register,
        left: Register,
        right: Register,
    },
    Resize {
        op: CastOp,
        flags: Flags,
        old: u8,
        new: u8,
        to: Register,
        from: Register,
    },
    Offset {
        stride: Stride,
        to: Register,
        base: Register,
        index: Register,
    },
    Load {
        len: u8,
        align: u32,
        to: Register,
        pointer: Register,
    },
    Store {
        len: u8,
        align: u32,
        from: Register,
        pointer: Register,
    },
    /// The slot is a register, which has lifetime markers.
    LoadSlot {
        to: Register,
        slot: Register,
    },
    StoreSlot {
        from: Register,
        slot: Register,
    },
    Jump(Position),
    Branch {
        condition: Register,
        yes: Position,
        no: Position,
    },
    Switch(u32),
    Step(u32),
    Promise(u32),
    Count(u32),
    /// An instruction begins, and has this trap of the [`Watch`](super::probes::Watch).
    Tick(u8),

    // These need the whole machine, or may take values of any shape.
    Call(u32),
    Return {
        from: Register,
        cells: u32,
    },
    General(u32),
    Failure(u32),
}

/// Gives the position to go on from. `None` leaves the work to the [`Action`], which starts afresh.
pub(super) type Run = fn(&Quick, &mut [Cell], &mut Memory) -> Option<Position>;

/// A quicker way to do an action in the common case, and perhaps the next one with it. It never goes back.
#[derive(Clone, Copy)]
pub(super) struct Quick {
    pub(super) run: Run,
    pub(super) next: Position,
    /// In place of `next`, if a condition holds.
    pub(super) taken: Position,
    pub(super) to: Register,
    pub(super) left: Register,
    pub(super) right: Register,
    pub(super) third: Register,
    pub(super) align: u32,
    /// A constant operand.
    pub(super) number: u64,
}

impl Quick {
    pub(super) const NONE: Self =
        Self { run: |_, _, _| None, next: 0, taken: 0, to: 0, left: 0, right: 0, third: 0, align: 1, number: 0 };
}

#[derive(Clone)]
pub(super) struct Operand {
    pub(super) first: Register,
    pub(super) shape: Rc<Shape>,
}

impl Operand {
    #[inline]
    pub(super) fn cells(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.shape.cells
    }
}

/// An operation of `semantics` on scalars.
pub(super) struct ScalarStep {
    pub(super) operation: Operation,
    pub(super) flags: Flags,
    pub(super) types: [Type; 2],
    pub(super) operands: SmallVec<[(Register, u32); 3]>,
    pub(super) to: Register,
    pub(super) width: u32,
}

pub(super) struct Switch {
    pub(super) value: Register,
    /// In order of value.
    pub(super) cases: Vec<(u64, Position)>,
    /// An `indirectbr` has none.
    pub(super) default: Option<Position>,
}

impl Switch {
    #[inline]
    pub(super) fn target(&self, value: u64) -> Option<Position> {
        // Most have every number from their first on.
        let guess = self.cases.get(value.wrapping_sub(self.cases.first().map_or(0, |first| first.0)) as usize);
        let search = || self.cases.binary_search_by_key(&value, |case| case.0).ok().map(|at| &self.cases[at]);
        guess.filter(|case| case.0 == value).or_else(search).map(|case| case.1).or(self.default)
    }
}

/// An instruction that is run from the model.
pub(super) struct General {
    pub(super) result: Operand,
    pub(super) operands: Vec<Operand>,
}

/// An argument or a parameter.
pub(super) struct Passed {
    /// Where it is in the callee's frame.
    pub(super) place: Operand,
    pub(super) promise: Option<Promise>,
    /// The size and alignment of a `byval` copy.
    pub(super) copy: Option<(u64, u64)>,
    /// What may be done through it, and whether it is `noalias`, if either is a promise.
    pub(super) guard: Option<(ModRef, bool)>,
}

impl Passed {
    pub(super) fn bare(place: Operand) -> Self {
        Self { place, promise: None, copy: None, guard: None }
    }

    /// Whether it is one cell, of which nothing more is asked than that it is defined.
    pub(super) fn is_plain(&self) -> bool {
        let has_rules = self.promise.as_ref().is_some_and(|promise| !promise.rules.is_empty());
        self.place.shape.cells == 1 && !has_rules && self.copy.is_none() && self.guard.is_none()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Pointer(Register),
    Intrinsic(Intrinsic),
}

pub(super) struct Call {
    pub(super) target: Target,
    /// Each argument, after its register in the caller.
    pub(super) arguments: Vec<(Register, Passed)>,
    /// How many cells they take.
    pub(super) cells: usize,
    pub(super) result: Operand,
    pub(super) function_type: Type,
    pub(super) convention: CallingConvention,
    pub(super) is_must_tail: bool,
    /// Whether it only has to copy arguments that are defined.
    pub(super) is_plain: bool,
}

/// How often an edge was taken. One with no edge counts the function's calls.
type Counter = (Option<(Block, Block)>, std::cell::Cell<u64>);

pub(super) struct Code<'m> {
    pub(super) module: usize,
    pub(super) function: Located<'m, Arc<Function>>,
    pub(super) first_site: Site,
    pub(super) actions: Vec<Action>,
    /// One for each action.
    pub(super) quick_forms: Vec<Quick>,
    /// The instruction of each action.
    pub(super) sources: Vec<Inst>,
    /// The parameters take the first registers.
    pub(super) params: Vec<Passed>,
    pub(super) result: Rc<Shape>,
    pub(super) is_variadic: bool,
    pub(super) effects: Option<MemoryEffects>,
    /// Whether there is nothing to check or to guard when it is entered with defined arguments.
    pub(super) is_plain: bool,
    /// How many registers a frame has, and those that hold constants.
    pub(super) size: usize,
    pub(super) presets: Vec<(Register, Cell)>,
    pub(super) values: FxHashMap<Value, Operand>,
    /// The `alloca`s whose register holds their contents.
    pub(super) slots: FxHashSet<Value>,
    /// Those that are dead until `llvm.lifetime.start`.
    pub(super) dormant: FxHashSet<Inst>,
    /// Where control goes along each edge.
    pub(super) edges: FxHashMap<(Block, Block), Position>,
    pub(super) switches: Vec<Switch>,
    pub(super) steps: Vec<ScalarStep>,
    /// Each with what a report calls the value.
    pub(super) promises: Vec<(Operand, Promise, &'static str)>,
    pub(super) counters: Vec<Counter>,
    pub(super) calls: Vec<Call>,
    pub(super) generals: Vec<General>,
    pub(super) failures: Vec<(Reason, String)>,
}

impl Code<'_> {
    #[inline(always)]
    pub(super) fn site(&self, position: Position) -> Site {
        Site(self.first_site.0 + position)
    }

    /// What a frame's registers hold for a value. `None` if that is nothing, not yet computed, or a slot's address.
    pub(super) fn content<'r>(&self, value: Value, registers: &'r [Cell]) -> Option<(&Shape, &'r [Cell])> {
        let operand = self.values.get(&value).filter(|_| !self.slots.contains(&value))?;
        let cells = registers.get(operand.cells())?;
        (*cells.first()? != Cell::UNREACHED).then_some((&operand.shape, cells))
    }

    pub(super) fn call_at(&self, position: Position) -> Option<&Call> {
        match self.actions.get(position as usize)? {
            &Action::Call(index) => Some(&self.calls[index as usize]),
            _ => None,
        }
    }
}
