//! Provenance: the object that a pointer may reach, and the parameter that it is based on.
//!
//! An origin is a tree of choices. At each leaf the basis is a number, and so is the object unless it came from outside.
//! So most questions about an origin are answered leaf by leaf, with no solver.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::prove::terms::{Kind, Term, Terms};

const OBJECT_BITS: u32 = 16;
const BASIS_BITS: u32 = 8;

/// An object's number. The lower half of all numbers are those of objects that the function has not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::prove) struct Id(pub(in crate::prove) u16);

impl Id {
    pub(in crate::prove) const NONE: Self = Self(0);
    pub(in crate::prove) const FIRST_GLOBAL: Self = Self(1);
    /// The function makes it, and others may learn its address.
    pub(in crate::prove) const FIRST_EXPOSED: Self = Self(0x8000);
    /// Its address is never looked at.
    pub(in crate::prove) const FIRST_PRIVATE: Self = Self(0xC000);

    /// `None` if there are too many of its kind.
    pub(in crate::prove) fn plus(self, count: usize) -> Option<Self> {
        (count < 0x4000).then(|| Self(self.0 + count as u16))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::prove) enum Basis {
    None,
    /// It came back from a callee, which may have been given any parameter.
    Unknown,
    Parameter(u8),
}

impl Basis {
    pub(in crate::prove) fn of_parameter(index: usize) -> Self {
        if index < 254 { Self::Parameter(index as u8) } else { Self::Unknown }
    }
}

#[derive(Clone, Copy)]
pub(in crate::prove) struct Leaf {
    pub(in crate::prove) basis: Basis,
    pub(in crate::prove) object: Term,
    /// If the object is a number.
    pub(in crate::prove) id: Option<Id>,
}

/// What callees cannot reach until it is captured: an exposed object, or the memory of a `noalias` parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::prove) enum Holder {
    Object(Id),
    Parameter(u8),
}

/// A condition for each of some things.
pub(in crate::prove) type Marks<K> = BTreeMap<K, Term>;

impl Leaf {
    pub(in crate::prove) fn local(self) -> Option<Id> {
        self.id.filter(|&id| id >= Id::FIRST_EXPOSED)
    }

    pub(in crate::prove) fn is_private(self) -> bool {
        self.id >= Some(Id::FIRST_PRIVATE)
    }

    pub(in crate::prove) fn holder(self) -> Option<Holder> {
        match (self.local(), self.basis) {
            (Some(id), _) => Some(Holder::Object(id)),
            (_, Basis::Parameter(index)) => Some(Holder::Parameter(index)),
            _ => None,
        }
    }
}

impl Terms {
    /// The origin of `null` and of every number.
    pub(in crate::prove) fn nowhere(&self) -> Term {
        self.number(BASIS_BITS + OBJECT_BITS, 0)
    }

    pub(in crate::prove) fn object(&self, id: Id) -> Term {
        self.number(OBJECT_BITS, id.0)
    }

    /// Any object that the function has not made, by an unknown function.
    pub(in crate::prove) fn outside_object(&self, name: &str, key: &[Term]) -> Term {
        self.zero_extend(self.apply(name, OBJECT_BITS - 1, key), OBJECT_BITS)
    }

    pub(in crate::prove) fn origin(&self, basis: Basis, object: Term) -> Term {
        let number = match basis {
            Basis::None => 0,
            Basis::Unknown => 1,
            Basis::Parameter(index) => index + 2,
        };
        self.join(self.number(BASIS_BITS, number), object)
    }

    /// That of a pointer which a callee gives: an outside object, or one that has been captured.
    pub(in crate::prove) fn foreign_origin(&self, name: &str, key: &[Term], captured: &Marks<Holder>) -> Term {
        let outside = self.origin(Basis::Unknown, self.outside_object(name, key));
        captured.iter().fold(outside, |rest, (holder, &is_captured)| match *holder {
            Holder::Object(id) if !self.is_zero(is_captured) => {
                let is_this = self.apply(&format!("{name} is {}", id.0), 1, key);
                self.choose(self.and(is_captured, is_this), self.origin(Basis::None, self.object(id)), rest)
            }
            _ => rest,
        })
    }

    fn leaf(&self, origin: Term) -> Leaf {
        let object = self.slice(origin, 0, OBJECT_BITS);
        let basis = match self.as_small(self.slice(origin, OBJECT_BITS, BASIS_BITS)) {
            Some(0) => Basis::None,
            Some(1) | None => Basis::Unknown,
            Some(number) => Basis::Parameter(number as u8 - 2),
        };
        Leaf { basis, object, id: self.as_small(object).map(|id| Id(id as u16)) }
    }

    /// The choices and the leaves, each after its arms.
    fn tree(&self, origin: Term) -> Vec<Term> {
        let (mut seen, mut work) = (std::collections::BTreeSet::new(), vec![origin]);
        while let Some(term) = work.pop() {
            if seen.insert(term) {
                work.extend(self.parts(term, &Kind::Choose).into_iter().flat_map(|[_, yes, no]| [yes, no]));
            }
        }
        seen.into_iter().collect()
    }

    pub(in crate::prove) fn leaves(&self, origin: Term) -> Vec<Leaf> {
        self.tree(origin)
            .into_iter()
            .filter(|&term| self.node(term).kind != Kind::Choose)
            .map(|it| self.leaf(it))
            .collect()
    }

    /// The same choice, among the answers for each leaf.
    pub(in crate::prove) fn by_leaf(&self, origin: Term, mut answer: impl FnMut(Leaf) -> Term) -> Term {
        if self.node(origin).kind != Kind::Choose {
            return answer(self.leaf(origin));
        }
        let mut answers = FxHashMap::default();
        for term in self.tree(origin) {
            let own = match self.parts(term, &Kind::Choose) {
                Some([condition, yes, no]) => self.choose(condition, answers[&yes], answers[&no]),
                None => answer(self.leaf(term)),
            };
            answers.insert(term, own);
        }
        answers[&origin]
    }

    pub(in crate::prove) fn leaf_is(&self, origin: Term, test: impl Fn(Leaf) -> bool) -> Term {
        self.by_leaf(origin, |leaf| self.truth(test(leaf)))
    }

    pub(in crate::prove) fn object_of(&self, origin: Term) -> Term {
        self.by_leaf(origin, |leaf| leaf.object)
    }

    pub(in crate::prove) fn is_same_object(&self, one: Term, other: Term) -> Term {
        if one == other {
            return self.truth(true);
        }
        let (these, those) = (self.leaves(one), self.leaves(other));
        let may_meet = |a: &Leaf| those.iter().any(|b| !self.is_zero(self.equal(a.object, b.object)));
        if these.iter().any(may_meet) {
            self.equal(self.object_of(one), self.object_of(other))
        } else {
            self.truth(false)
        }
    }
}
