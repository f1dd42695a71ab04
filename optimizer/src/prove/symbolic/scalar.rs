//! One lane of a value, or one byte of memory.

use smallvec::SmallVec;

use crate::prove::terms::{Term, Terms, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::prove) struct Scalar {
    /// For a pointer, its address.
    pub(in crate::prove) bits: Term,
    /// A pointer's provenance.
    pub(in crate::prove) origin: Term,
    pub(in crate::prove) poison: Term,
}

pub(in crate::prove) type Scalars = SmallVec<[Scalar; 1]>;

impl Scalar {
    pub(in crate::prove) fn terms(self) -> [Term; 3] {
        [self.bits, self.origin, self.poison]
    }

    pub(in crate::prove) fn map(self, change: impl FnMut(Term) -> Term) -> Self {
        let [bits, origin, poison] = self.terms().map(change);
        Self { bits, origin, poison }
    }
}

impl Terms {
    /// Neither poison nor a pointer to anything.
    pub(in crate::prove) fn scalar(&self, bits: Term) -> Scalar {
        Scalar { bits, origin: self.nowhere(), poison: self.truth(false) }
    }

    pub(in crate::prove) fn poison(&self, width: u32) -> Scalar {
        Scalar { poison: self.truth(true), ..self.scalar(self.number(width, 0)) }
    }

    /// Poison where the condition holds, too.
    pub(in crate::prove) fn spoiled(&self, scalar: Scalar, condition: Term) -> Scalar {
        Scalar { poison: self.or(scalar.poison, condition), ..scalar }
    }

    pub(in crate::prove) fn pick(&self, condition: Term, yes: Scalar, no: Scalar) -> Scalar {
        let choose = |yes, no| if yes == no { yes } else { self.choose(condition, yes, no) };
        Scalar {
            bits: choose(yes.bits, no.bits),
            origin: choose(yes.origin, no.origin),
            poison: choose(yes.poison, no.poison),
        }
    }

    pub(in crate::prove) fn pick_all(&self, condition: Term, yes: &[Scalar], no: &[Scalar]) -> Scalars {
        yes.iter().zip(no).map(|(&yes, &no)| self.pick(condition, yes, no)).collect()
    }

    pub(in crate::prove) fn any_has(&self, scalars: &[Scalar], traits: Traits) -> bool {
        scalars.iter().flat_map(|scalar| scalar.terms()).any(|term| self.has(term, traits))
    }
}
