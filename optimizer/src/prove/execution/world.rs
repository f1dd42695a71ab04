//! What the runs of two functions share.

use ir_syntax::ir::{Name, Value};
use rustc_hash::FxHashMap;

use super::side::Side;
use crate::prove::limits::{Attempt, Deadline, Unknown};
use crate::prove::symbolic::{Id, Memories, Objects, Scalars};
use crate::prove::terms::{Term, Terms};

#[derive(Clone, Copy)]
pub(in crate::prove) struct Strategy {
    /// How often a loop may go round.
    pub(in crate::prove) unroll: u32,
    /// Whether an argument may be `undef`.
    pub(in crate::prove) has_undef: bool,
    /// Whether a callee that has a body is run, or is unknown like any other.
    pub(in crate::prove) enters_callees: bool,
}

/// What makes an object: an instruction or a `byval` parameter, in a function.
pub(super) type Site = (Name, Value);

/// For the source and the target, the sites whose objects are not private, with their names. They are found by running.
#[derive(Default)]
pub(in crate::prove) struct Exposures([Vec<(Site, String)>; 2]);

impl Exposures {
    pub(in crate::prove) fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub(super) fn add(&mut self, side: Side<'_>, site: Site, name: &str) {
        let own = &mut self.0[usize::from(!side.is_source)];
        if own.iter().all(|entry| entry.0 != site) {
            own.push((site, name.to_owned()));
        }
    }

    /// A number that a site shares with its likely counterpart: the one of its name, or else the next that has none.
    pub(super) fn number(&self, side: Side<'_>, site: Site) -> Option<usize> {
        let [source, target] = &self.0;
        let at = if side.is_source { source } else { target }.iter().position(|entry| entry.0 == site)?;
        let find = |list: &[(Site, String)], name: &str| list.iter().position(|entry| entry.1 == name);
        let unpaired = || {
            let rank = target[..at].iter().filter(|entry| find(source, &entry.1).is_none()).count();
            (0..source.len()).filter(|&it| find(target, &source[it].1).is_none()).nth(rank).unwrap_or(source.len() + at)
        };
        Some(if side.is_source { at } else { find(source, &target[at].1).unwrap_or_else(unpaired) })
    }
}

pub(in crate::prove) struct World<'t> {
    pub(in crate::prove) t: &'t Terms,
    pub(in crate::prove) deadline: Deadline<'t>,
    pub(in crate::prove) strategy: Strategy,
    pub(in crate::prove) exposures: Exposures,
    pub(in crate::prove) objects: Objects<'t>,
    pub(in crate::prove) memories: Memories<'t>,
    /// For each parameter, its lanes, and whether each is `undef` instead.
    pub(in crate::prove) inputs: Vec<(Scalars, Vec<Term>)>,
    /// Where the model allows more than can happen, so that a counterexample may be none. Each with what it rests on.
    pub(in crate::prove) doubts: Vec<(Term, String)>,
    /// Where the model may allow too little, so that there is no proof either.
    pub(in crate::prove) obstacles: Vec<(Term, String)>,
    /// Whether `enters_callees` would change anything.
    pub(in crate::prove) has_callees: bool,
    /// Whether an object may lie at address 0.
    pub(in crate::prove) may_use_null: bool,
    /// The variables that no other module can name.
    pub(in crate::prove) internals: Vec<Id>,
    /// Whether the source copies bytes as they are, which a load and a store may not.
    pub(super) source_copies: bool,
    pub(super) globals: FxHashMap<Vec<u8>, Id>,
    /// By a site's number, and how many objects it has made before.
    pub(super) exposed: FxHashMap<(usize, usize), Id>,
    /// For each callee, the form of its first call, and the `version` that it saw if that call had no effects.
    pub(super) first_calls: FxHashMap<Term, (u64, Option<Term>)>,
}

impl<'t> World<'t> {
    pub(in crate::prove) fn new(
        t: &'t Terms,
        deadline: Deadline<'t>,
        strategy: Strategy,
        exposures: Exposures,
    ) -> Self {
        let (inputs, doubts, obstacles, internals, globals, exposed, first_calls) = Default::default();
        let (objects, memories) = (Objects::new(t), Memories::new(t, deadline));
        Self {
            t,
            deadline,
            strategy,
            exposures,
            objects,
            memories,
            inputs,
            doubts,
            obstacles,
            internals,
            has_callees: false,
            may_use_null: false,
            source_copies: false,
            globals,
            exposed,
            first_calls,
        }
    }

    pub(in crate::prove) fn doubt(&mut self, condition: Term, subject: impl Into<String>) {
        if !self.t.is_zero(condition) {
            self.doubts.push((condition, subject.into()));
        }
    }
}

pub(super) fn numbered(first: Id, count: usize) -> Attempt<Id> {
    first.plus(count).ok_or(Unknown::Size)
}
