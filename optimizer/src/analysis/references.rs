//! Which private variables each function may read and write, itself or through its calls.
//!
//! Code that the module does not show may call back into it, or wait while another thread runs it. A function that
//! reaches such code may therefore do anything.

use std::collections::VecDeque;
use std::sync::Arc;

use ir_syntax::ir::{AttributeKind, Function, Inst, MemoryLocation, ModRef, Name};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::variables::{Role, Touch};
use crate::semantics::effects::{CallEffects, Effects};
use crate::semantics::program::Program;

/// How many variables have an answer of their own. Later ones share those.
const SLOTS: usize = 256;

/// A [`ModRef`] for each slot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Summary([u64; SLOTS / 32]);

impl Summary {
    const ANYTHING: Self = Self([u64::MAX; SLOTS / 32]);

    fn add(&mut self, slot: usize, access: ModRef) {
        self.0[slot / 32] |= (access as u64) << (2 * (slot % 32));
    }

    fn at(&self, slot: usize) -> ModRef {
        ModRef::ALL[(self.0[slot / 32] >> (2 * (slot % 32)) & 3) as usize]
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

pub(crate) struct References {
    slots: FxHashMap<Name, usize>,
    summaries: FxHashMap<Name, Summary>,
}

/// What an instruction runs, besides itself.
enum Reach {
    Nothing,
    Body(Name),
    Anything,
}

impl References {
    /// No address of these variables may be lent.
    pub(crate) fn new(program: Program<'_>, variables: &[(Name, Vec<Touch>)]) -> Self {
        let functions: Vec<_> = program.earlier.all_functions(program.module).collect();
        let callees_of = |function: &&Arc<Function>| {
            let callee = |inst| match reach(program, function, inst) {
                Reach::Nothing => None,
                Reach::Body(callee) => Some(Some(callee)),
                Reach::Anything => Some(None),
            };
            (function.name(), function.all_insts().filter_map(callee).collect::<Option<Vec<Name>>>())
        };
        let (mut summaries, mut callers) = (FxHashMap::default(), FxHashMap::<Name, Vec<Name>>::default());
        for (name, callees) in functions.par_iter().map(callees_of).collect::<Vec<_>>() {
            summaries.insert(name, if callees.is_some() { Summary::default() } else { Summary::ANYTHING });
            callees.into_iter().flatten().for_each(|callee| callers.entry(callee).or_default().push(name));
        }
        let slots: FxHashMap<Name, usize> = variables.iter().map(|(name, _)| *name).zip((0..SLOTS).cycle()).collect();
        for (name, touches) in variables {
            for touch in touches.iter().filter(|touch| touch.role != Role::Compared) {
                let access = if touch.role == Role::Write { ModRef::Write } else { ModRef::Read };
                summaries.entry(touch.function).or_default().add(slots[name], access);
            }
        }
        // A summary grows at most twice for each slot.
        let mut work: VecDeque<Name> = functions.iter().map(|function| function.name()).collect();
        let mut is_waiting: FxHashSet<Name> = work.iter().copied().collect();
        while let Some(callee) = work.pop_front() {
            is_waiting.remove(&callee);
            for &caller in callers.get(&callee).into_iter().flatten() {
                let both = summaries[&caller].union(summaries[&callee]);
                if summaries.insert(caller, both) != Some(both) && is_waiting.insert(caller) {
                    work.push_back(caller);
                }
            }
        }
        Self { slots, summaries }
    }

    /// Whether no parameter, and no pointer that is loaded or returned, points into the variable.
    pub(crate) fn is_only_named(&self, variable: Name) -> bool {
        self.slots.contains_key(&variable)
    }

    /// What the code that an instruction runs may do to a variable.
    pub(crate) fn access(&self, program: Program<'_>, function: &Function, inst: Inst, variable: Name) -> ModRef {
        let Some(&slot) = self.slots.get(&variable) else { return ModRef::ReadWrite };
        match reach(program, function, inst) {
            Reach::Nothing => ModRef::None,
            Reach::Body(callee) => self.summaries[&callee].at(slot),
            Reach::Anything => ModRef::ReadWrite,
        }
    }
}

fn reach(program: Program<'_>, function: &Function, inst: Inst) -> Reach {
    let Some(info) = function.call_info(inst) else {
        return if Effects::of(program, function, inst).contains(Effects::FREES) {
            Reach::Anything
        } else {
            Reach::Nothing
        };
    };
    let body = program.callee(function, inst).and_then(|callee| program.earlier.function(program.module, callee.name));
    let has = |kind| program.call_has(function, inst, kind);
    let stays_out = || {
        has(AttributeKind::NoCallback) || program.module.library_call(function, inst).is_some_and(|it| !it.calls_back())
    };
    let is_declared = program.callee(function, inst).is_some_and(|callee| callee.is_declaration());
    match body {
        _ if !info.bundles.is_empty() => Reach::Anything,
        Some(body) if program.may_trust_body(body) => Reach::Body(body.name()),
        _ if CallEffects::of(program, function, inst).memory.at(MemoryLocation::Other) == ModRef::None => {
            Reach::Nothing
        }
        None if is_declared && has(AttributeKind::NoSync) && stays_out() => Reach::Nothing,
        _ => Reach::Anything,
    }
}
