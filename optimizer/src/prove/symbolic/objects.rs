//! Where objects lie. Those from outside have unknown bounds, of which only a few facts hold.

use rustc_hash::FxHashSet;

use super::origin::Id;
use super::state::State;
use crate::prove::terms::{Term, Terms};

/// With more, only so many are known not to overlap.
const MAX_APART: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::prove) struct Extent {
    pub(in crate::prove) object: Term,
    pub(in crate::prove) start: Term,
    pub(in crate::prove) end: Term,
}

/// With which others an object may have one address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::prove) enum Sharing {
    Never,
    /// With one of its kind, one after the other.
    InTurns,
    /// Likewise if it is on the heap, as one from outside may be.
    IfOnHeap,
    /// With another constant, if either is `unnamed_addr`.
    Constant {
        is_unnamed: bool,
    },
}

/// An object that gets a place.
pub(in crate::prove) struct Placement {
    pub(in crate::prove) id: Id,
    pub(in crate::prove) size: Term,
    pub(in crate::prove) align: u64,
    pub(in crate::prove) exists: Term,
    pub(in crate::prove) sharing: Sharing,
    pub(in crate::prove) may_be_at_null: bool,
}

struct Placed {
    extent: Extent,
    exists: Term,
    sharing: Sharing,
}

pub(in crate::prove) struct Objects<'t> {
    t: &'t Terms,
    placed: Vec<Placed>,
    seen: FxHashSet<Extent>,
    facts: Vec<Term>,
    /// Whether anything may be freed, so that its address can come again.
    pub(in crate::prove) has_frees: bool,
}

impl Terms {
    /// This and the following are of an object that the function has not made.
    pub(in crate::prove) fn is_on_heap(&self, object: Term) -> Term {
        self.apply("is on the heap", 1, &[object])
    }

    pub(in crate::prove) fn is_read_only(&self, object: Term) -> Term {
        self.apply("is read-only", 1, &[object])
    }

    pub(in crate::prove) fn is_ever_freed(&self, object: Term) -> Term {
        self.is_freed(object, self.not(State::no_calls(self)))
    }

    /// Whether it has been freed by one of the first `calls` calls, or before.
    pub(in crate::prove) fn is_freed(&self, object: Term, calls: Term) -> Term {
        self.and(self.is_on_heap(object), self.at_most(self.apply("is freed by", self.width(calls), &[object]), calls))
    }
}

impl<'t> Objects<'t> {
    pub(in crate::prove) fn new(t: &'t Terms) -> Self {
        Self { t, placed: Vec::new(), seen: FxHashSet::default(), facts: Vec::new(), has_frees: false }
    }

    pub(in crate::prove) fn unknown(&self, object: Term, width: u32) -> Extent {
        let [start, end] = ["start", "end"].map(|name| self.t.apply(name, width, &[object]));
        Extent { object, start, end }
    }

    /// No object wraps, nor takes half of all addresses.
    fn is_proper(&self, Extent { start, end, .. }: Extent) -> Term {
        self.t.unless(self.t.at_most(start, end), self.t.sign(self.t.sub(end, start)))
    }

    /// Of any object that the function has not made.
    pub(in crate::prove) fn outside(&mut self, object: Term, width: u32, may_be_at_null: bool) -> Extent {
        let (t, extent) = (self.t, self.unknown(object, width));
        if self.seen.insert(extent) {
            let is_none = t.equal(object, t.object(Id::NONE));
            self.facts.push(self.is_proper(extent));
            self.facts.push(t.or(t.not(is_none), t.and(t.is(extent.start, 0), t.is(extent.end, 0))));
            self.facts.extend((!may_be_at_null).then(|| t.or(t.not(t.is(extent.start, 0)), t.is(extent.end, 0))));
            let exists = t.not(t.is_freed(object, State::no_calls(t)));
            self.placed.push(Placed { extent, exists, sharing: Sharing::IfOnHeap });
        }
        extent
    }

    /// Both functions get the same start for the same `id`.
    pub(in crate::prove) fn place(
        &mut self,
        Placement { id, size, align, exists, sharing, may_be_at_null }: Placement,
    ) -> Extent {
        let (t, width) = (self.t, self.t.width(size));
        let (object, zeros) = (t.object(id), align.trailing_zeros().min(width - 1));
        let high = t.apply("place", width - zeros, &[object]);
        let start = if zeros == 0 { high } else { t.join(high, t.number(zeros, 0)) };
        let extent = Extent { object, start, end: t.add(start, size) };
        if self.seen.insert(extent) {
            self.facts.push(t.or(
                t.not(exists),
                t.unless(self.is_proper(extent), t.unless(t.is(start, 0), t.truth(may_be_at_null))),
            ));
            self.placed.push(Placed { extent, exists, sharing });
        }
        extent
    }

    /// Lets a pointer from outside point into a global.
    pub(in crate::prove) fn publish(&mut self, global: Extent, is_constant: bool) {
        let (t, seen) = (self.t, self.unknown(global.object, self.t.width(global.start)));
        let is_writable = t.xor(t.is_read_only(global.object), t.truth(!is_constant));
        self.facts.push(t.all([
            t.equal(seen.start, global.start),
            t.equal(seen.end, global.end),
            t.not(t.is_on_heap(global.object)),
            is_writable,
        ]));
    }

    pub(in crate::prove) fn outside_extents(&self) -> impl Iterator<Item = Extent> {
        self.placed.iter().map(|placed| placed.extent).filter(|extent| self.t.as_small(extent.object).is_none())
    }

    /// Whether `facts` is all that holds.
    pub(in crate::prove) fn are_few(&self) -> bool {
        self.placed.len() <= MAX_APART
    }

    /// Whether the objects of known size leave so little room that the facts might exclude everything.
    pub(in crate::prove) fn are_crowded(&self) -> bool {
        let t = self.t;
        let share = |it: Extent| {
            t.as_small(t.sub(it.end, it.start)).map(|size| size as f64 / f64::from(t.width(it.end)).exp2())
        };
        self.placed.iter().filter_map(|placed| share(placed.extent)).sum::<f64>() >= 0.5
    }

    fn may_share(&self, one: &Placed, other: &Placed) -> Term {
        let t = self.t;
        let takes_turns = |it: &Placed| match it.sharing {
            Sharing::IfOnHeap if self.has_frees => t.is_on_heap(it.extent.object),
            sharing => t.truth(sharing == Sharing::InTurns),
        };
        match (one.sharing, other.sharing) {
            (Sharing::Constant { is_unnamed: first }, Sharing::Constant { is_unnamed: second }) => {
                t.truth(first || second)
            }
            _ => t.and(takes_turns(one), takes_turns(other)),
        }
    }

    /// What holds of all objects, and whether two overlap that only may.
    pub(in crate::prove) fn facts(&self) -> (Term, Term) {
        let (t, mut facts, mut shared) = (self.t, self.facts.clone(), Vec::new());
        for (at, one) in self.placed.iter().enumerate().take(MAX_APART) {
            for other in self.placed[..at].iter().filter(|it| t.width(it.extent.start) == t.width(one.extent.start)) {
                let (a, b) = (one.extent, other.extent);
                let overlap = [(a.start, b.end), (b.start, a.end), (a.start, a.end), (b.start, b.end)]
                    .map(|(low, high)| t.less(low, high));
                let (meet, may_share) = (
                    t.all([t.differ(a.object, b.object), one.exists, other.exists, t.all(overlap)]),
                    self.may_share(one, other),
                );
                facts.push(t.not(t.unless(meet, may_share)));
                shared.push(t.and(meet, may_share));
            }
        }
        (t.all(facts), t.any(shared))
    }
}
