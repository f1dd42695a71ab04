//! The state of an execution, and the few things that every instruction does to it.

use std::collections::BTreeMap;

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{AttributeKind, Block, Function, Global, Inst, MemoryEffects, Metadata, ModRef, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::record::{Failure, Run};
use super::side::Side;
use super::world::{Site, World};
use crate::analysis::loops::Loops;
use crate::prove::limits::{Attempt, Unknown, unsupported};
use crate::prove::symbolic::{Change, Extent, Id, Scalar, Scalars, State, Symbolic};
use crate::prove::terms::{Term, Terms};
use crate::semantics::domain::Domain;
use crate::semantics::operations::scalar_types;
use crate::semantics::program::Program;

const MAX_WIDTH: u64 = 1 << 14;

/// One call of a function.
pub(super) struct Frame<'a> {
    pub(super) function: &'a Function,
    pub(super) cfg: Cfg,
    pub(super) loops: Loops,
    /// The instructions whose values are part of a [`State`].
    pub(super) carried: FxHashSet<Inst>,
    pub(super) values: FxHashMap<Value, Scalars>,
    /// The states in which each block is yet to be entered.
    pub(super) waiting: BTreeMap<Block, Vec<State>>,
    pub(super) returns: Vec<(Inst, State)>,
    pub(super) slots: Vec<Id>,
    /// `nounwind` and `willreturn`, if this call or one around it is.
    pub(super) barred: Vec<AttributeKind>,
}

/// An object that has a number.
#[derive(Clone)]
pub(super) struct Object<'a> {
    pub(super) extent: Extent,
    pub(super) align: u64,
    pub(super) kind: Kind<'a>,
}

#[derive(Clone)]
pub(super) enum Kind<'a> {
    Global(&'a Global),
    Stack(Site, String),
    Heap(Site, String),
}

/// What the function's own attributes allow it.
pub(super) struct Rights {
    pub(super) memory: MemoryEffects,
    pub(super) may_use_null: bool,
    /// For each parameter, what may be done through it, and whether it is `noalias`.
    pub(super) parameters: Vec<(ModRef, bool)>,
}

/// For `noalias`.
pub(super) struct PastAccess {
    pub(super) pointer: Scalar,
    pub(super) length: Term,
    pub(super) writes: bool,
    pub(super) guard: Term,
}

pub(super) struct Executor<'a, 't> {
    pub(super) t: &'t Terms,
    pub(super) world: &'a mut World<'t>,
    pub(super) side: Side<'a>,
    pub(super) other: Side<'a>,
    pub(super) program: Program<'a>,
    pub(super) domain: Symbolic<'t>,
    pub(super) rights: Rights,
    pub(super) frame: Frame<'a>,
    /// How many callees have been entered.
    pub(super) depth: u32,
    /// In the outermost frame.
    pub(super) inst: Option<Inst>,
    pub(super) state: State,
    pub(super) objects: FxHashMap<Id, Object<'a>>,
    pub(super) made: FxHashMap<Site, usize>,
    pub(super) initializers: FxHashMap<Id, Option<Scalars>>,
    /// The origins of the pointers that private objects hold.
    pub(super) hidden_pointers: Vec<Term>,
    /// The order in which alias scopes have been met.
    pub(super) scopes: FxHashMap<Metadata, usize>,
    pub(super) accesses: Vec<PastAccess>,
    /// Iterations that take no decision do not count against the bound, while there are some of these left.
    pub(super) free_iterations: u32,
    pub(super) calls_unknown_code: bool,
    pub(super) run: Run,
}

impl<'a> Frame<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let reenters = |&from: &Block| {
            cfg.successors(from).iter().any(|&to| cfg.place(to) <= cfg.place(from) && !dominators.dominates(to, from))
        };
        let is_irreducible = cfg.reverse_postorder().iter().any(reenters);
        let mut carried = FxHashSet::default();
        for user in function.all_insts() {
            let leaves_loop = |&inst: &Inst| {
                is_irreducible
                    || loops
                        .innermost(function.block_of(inst))
                        .is_some_and(|id| !loops.contains(id, function.block_of(user)))
            };
            carried.extend(function.operands(user).iter().filter_map(|operand| operand.inst()).filter(leaves_loop));
        }
        let (values, waiting, returns, slots, barred) = Default::default();
        Self { function, cfg, loops, carried, values, waiting, returns, slots, barred }
    }
}

impl Executor<'_, '_> {
    pub(super) fn guard(&self) -> Term {
        self.state.guard(self.t)
    }

    pub(super) fn undefined_if(&mut self, condition: Term, reason: &'static str) {
        let condition = self.t.and(self.guard(), condition);
        if !self.t.is_zero(condition) {
            self.run.failures.push(Failure { condition, inst: self.inst, steps: self.run.steps.len(), reason });
        }
    }

    pub(super) fn change_memory(&mut self, change: Change) {
        self.state.memory = self.world.memories.changed(self.state.memory, change);
    }

    pub(super) fn doubt_if(&mut self, condition: Term, subject: impl Into<String>) {
        self.world.doubt(self.t.and(self.guard(), condition), subject);
    }

    pub(super) fn doubt(&mut self, subject: impl Into<String>) {
        self.world.doubt(self.guard(), subject);
    }

    /// Does some work on just the paths where a condition holds. `None` if there are none.
    pub(super) fn only_if<T>(
        &mut self,
        condition: Term,
        work: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<Option<T>> {
        let (t, mut skipping) = (self.t, self.state.clone());
        if t.is_zero(t.and(self.guard(), condition)) {
            return Ok(None);
        }
        self.world.deadline.check()?;
        skipping.narrow(t, t.not(condition));
        self.state.narrow(t, condition);
        let result = work(self)?;
        if !t.is_zero(skipping.guard(t)) {
            self.state = self.state.merge(t, &mut self.world.memories, &skipping);
        }
        Ok(Some(result))
    }

    /// Behaviour is undefined if the scalar is poison or `undef`.
    pub(super) fn demand(&mut self, scalar: Scalar, reason: &'static str) -> Scalar {
        let (settled, is_open) = self.domain.undefs.settled(scalar);
        self.undefined_if(is_open, reason);
        settled
    }

    /// One use of a value.
    pub(super) fn operand(&mut self, value: Value) -> Attempt<Scalars> {
        let held = match value {
            Value::Const(constant) => return self.constant(constant, 0),
            Value::Block(_) | Value::Metadata(_) => return Ok(Scalars::new()),
            Value::Inst(inst) if self.frame.carried.contains(&inst) => self.state.carried.get(&inst),
            _ => self.frame.values.get(&value),
        };
        Ok(self.domain.undefs.used(held.ok_or_else(|| unsupported("a use that its definition does not dominate"))?))
    }

    pub(super) fn scalar_operand(&mut self, value: Value) -> Attempt<Scalar> {
        self.operand(value)?.first().copied().ok_or_else(|| self.unsupported_type(self.frame.function.ty(value)))
    }

    pub(super) fn unsupported_type(&self, ty: Type) -> Unknown {
        unsupported(format_args!("the type `{}`", self.side.types.context().show_type(ty)))
    }

    /// The type and the width of each lane.
    pub(super) fn lanes_of(&self, ty: Type) -> Attempt<Vec<(Type, u32)>> {
        let types = self.side.types;
        let width = |scalar: Type| {
            let is_plain =
                scalar.is_int() || scalar.is_float() || scalar.is_ptr() && !types.data_layout().has_capabilities();
            Some((scalar, types.bits(scalar).filter(|&bits| is_plain && bits <= MAX_WIDTH)? as u32))
        };
        let scalars =
            if ty == Type::VOID { Some(Default::default()) } else { scalar_types(types, ty, Symbolic::MAX_LANES) };
        scalars.and_then(|all| all.into_iter().map(width).collect()).ok_or_else(|| self.unsupported_type(ty))
    }
}
