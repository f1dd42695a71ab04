//! Where objects lie. Those from outside have unknown bounds, of which only a few facts hold.

use rustc_hash::FxHashSet;

use super::origin::Id;
use crate::prove::terms::{Term, Terms};

/// With more, only so many are known not to overlap.
const MAX_APART: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::prove) struct Extent {
    pub(in crate::prove) object: Term,
    pub(in crate::prove) start: Term,
    pub(in crate::prove) end: Term,
}

struct Placed {
    extent: Extent,
    exists: Term,
    /// Two such objects may have one address, in turns or by merging.
    may_share: Term,
}

pub(in crate::prove) struct Objects<'t> {
    t: &'t Terms,
    placed: Vec<Placed>,
    seen: FxHashSet<Extent>,
    facts: Vec<Term>,
}

impl Terms {
    /// These three are of an object that the function has not made.
    pub(in crate::prove) fn is_on_heap(&self, object: Term) -> Term {
        self.apply("is on the heap", 1, &[object])
    }

    pub(in crate::prove) fn is_read_only(&self, object: Term) -> Term {
        self.apply("is read-only", 1, &[object])
    }

    /// Whether it has been freed by one of the first `calls` calls, or before.
    pub(in crate::prove) fn is_freed(&self, object: Term, calls: Term) -> Term {
        self.and(self.is_on_heap(object), self.at_most(self.apply("is freed by", self.width(calls), &[object]), calls))
    }
}

impl<'t> Objects<'t> {
    pub(in crate::prove) fn new(t: &'t Terms) -> Self {
        Self { t, placed: Vec::new(), seen: FxHashSet::default(), facts: Vec::new() }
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
            let exists = t.not(t.is_freed(object, super::State::no_calls(t)));
            self.placed.push(Placed { extent, exists, may_share: t.is_on_heap(object) });
        }
        extent
    }

    /// Puts an object anywhere but at null, if it `exists`. Both functions get the same start for the same `id`.
    pub(in crate::prove) fn place(&mut self, id: Id, size: Term, align: u64, exists: Term, may_share: bool) -> Extent {
        let (t, width) = (self.t, self.t.width(size));
        let (object, zeros) = (t.object(id), align.trailing_zeros().min(width - 1));
        let high = t.apply("place", width - zeros, &[object]);
        let start = if zeros == 0 { high } else { t.join(high, t.number(zeros, 0)) };
        let extent = Extent { object, start, end: t.add(start, size) };
        if self.seen.insert(extent) {
            self.facts.push(t.or(t.not(exists), t.unless(self.is_proper(extent), t.is(start, 0))));
            self.placed.push(Placed { extent, exists, may_share: t.truth(may_share) });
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

    pub(in crate::prove) fn facts(&self) -> Vec<Term> {
        let (t, mut facts) = (self.t, self.facts.clone());
        for (at, one) in self.placed.iter().enumerate().take(MAX_APART) {
            for other in self.placed[..at].iter().filter(|it| t.width(it.extent.start) == t.width(one.extent.start)) {
                let (a, b) = (one.extent, other.extent);
                let overlap = [(a.start, b.end), (b.start, a.end), (a.start, a.end), (b.start, b.end)]
                    .map(|(low, high)| t.less(low, high));
                let are_apart = t.all([
                    t.differ(a.object, b.object),
                    one.exists,
                    other.exists,
                    t.not(t.and(one.may_share, other.may_share)),
                ]);
                facts.push(t.not(t.and(are_apart, t.all(overlap))));
            }
        }
        facts
    }
}
