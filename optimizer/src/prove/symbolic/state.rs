//! What is true at one point of a function, on some of the paths to it.

use std::collections::BTreeMap;

use ir_syntax::ir::Inst;

use super::memory::{Change, Memories, Memory};
use super::origin::{Holder, Marks};
use super::scalar::Scalars;
use crate::prove::terms::{Term, Terms};

#[derive(Clone)]
pub(in crate::prove) struct State {
    /// Each decision on the way here, and all of them up to it.
    path: Vec<(Term, Term)>,
    /// How many calls with effects have been made.
    pub(in crate::prove) time: Term,
    /// The time after the last call that may free.
    pub(in crate::prove) last_free: Term,
    pub(in crate::prove) memory: Memory,
    /// Equal only where all that callees can read is.
    pub(in crate::prove) version: Term,
    pub(in crate::prove) captured: Marks<Holder>,
    /// The objects of these origins have been freed here, or are outside their lifetimes.
    pub(in crate::prove) dead: Marks<Term>,
    /// Values that are used after their loop, and so differ from one exit to the next.
    pub(in crate::prove) carried: BTreeMap<Inst, Scalars>,
    /// What an edge gives to phis, or a `ret` to the caller.
    pub(in crate::prove) passed: Vec<Scalars>,
}

fn merged<K: Ord + Copy>(t: &Terms, condition: Term, yes: &Marks<K>, no: &Marks<K>) -> Marks<K> {
    let of = |marks: &Marks<K>, key| marks.get(key).copied().unwrap_or_else(|| t.truth(false));
    yes.keys().chain(no.keys()).map(|key| (*key, t.choose(condition, of(yes, key), of(no, key)))).collect()
}

impl State {
    pub(in crate::prove) fn no_calls(t: &Terms) -> Term {
        t.number(20, 0)
    }

    pub(in crate::prove) fn at_entry(t: &Terms) -> Self {
        let (time, (path, captured, dead, carried, passed)) = (Self::no_calls(t), Default::default());
        Self {
            path,
            time,
            last_free: time,
            memory: Memory::AT_ENTRY,
            version: t.number(32, 0),
            captured,
            dead,
            carried,
            passed,
        }
    }

    /// Whether a run gets here.
    pub(in crate::prove) fn guard(&self, t: &Terms) -> Term {
        self.path.last().map_or_else(|| t.truth(true), |step| step.1)
    }

    pub(in crate::prove) fn narrow(&mut self, t: &Terms, condition: Term) {
        if condition != t.truth(true) && self.path.iter().all(|step| step.0 != condition) {
            let is_excluded = self.path.iter().any(|step| step.0 == t.not(condition));
            self.path.push((condition, if is_excluded { t.truth(false) } else { t.and(self.guard(t), condition) }));
        }
    }

    pub(in crate::prove) fn is_dead(&self, t: &Terms, origin: Term) -> Term {
        let here = t.any(
            self.dead
                .iter()
                .filter(|it| !t.is_zero(*it.1))
                .map(|(&dead, &is)| t.and(is, t.is_same_object(dead, origin))),
        );
        t.or(
            here,
            t.by_leaf(
                origin,
                |leaf| if leaf.id.is_some() { t.truth(false) } else { t.is_freed(leaf.object, self.last_free) },
            ),
        )
    }

    fn shared_steps(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(one, other)| one == other).count()
    }

    /// Of states that exclude each other. Those that parted last are joined first, so that a diamond leaves no trace in the path.
    pub(in crate::prove) fn merge_all(t: &Terms, memories: &mut Memories<'_>, mut states: Vec<Self>) -> Option<Self> {
        states.sort_by(|one, other| one.path.cmp(&other.path));
        let mut stack: Vec<Self> = Vec::new();
        for next in states.into_iter().map(Some).chain([None]) {
            while let [.., below, top] = &stack[..]
                && next.as_ref().is_none_or(|next| below.shared_steps(top) >= top.shared_steps(next))
            {
                let joined = below.merge(t, memories, top);
                stack.splice(stack.len() - 2.., [joined]);
            }
            stack.extend(next);
        }
        stack.pop()
    }

    pub(in crate::prove) fn merge(&self, t: &Terms, memories: &mut Memories<'_>, other: &Self) -> Self {
        let shared = self.shared_steps(other);
        let [own, theirs] = [self, other].map(|state| t.all(state.path[shared..].iter().map(|step| step.0)));
        // Where one decision parts them, it alone tells them apart.
        let first = self.path.get(shared).zip(other.path.get(shared)).filter(|(a, b)| a.0 == t.not(b.0));
        let condition = first.map_or(own, |steps| steps.0.0);
        let carried = self
            .carried
            .iter()
            .filter_map(|(inst, own)| Some((*inst, t.pick_all(condition, own, other.carried.get(inst)?))));
        let mut joined = Self {
            path: self.path[..shared].to_vec(),
            time: t.choose(condition, self.time, other.time),
            last_free: t.choose(condition, self.last_free, other.last_free),
            memory: if self.memory == other.memory {
                self.memory
            } else {
                memories.changed(other.memory, Change::Merge(condition, self.memory))
            },
            version: t.choose(condition, self.version, other.version),
            captured: merged(t, condition, &self.captured, &other.captured),
            dead: merged(t, condition, &self.dead, &other.dead),
            carried: carried.collect(),
            passed: self
                .passed
                .iter()
                .zip(&other.passed)
                .map(|(own, theirs)| t.pick_all(condition, own, theirs))
                .collect(),
        };
        joined.narrow(t, t.or(own, theirs));
        joined
    }
}
