//! Polynomials with whole coefficients, in values and in the numbers of iterations.

use cranelift_entity::EntityRef;
use ir_syntax::ir::Value;
use smallvec::{SmallVec, smallvec};

use crate::analysis::loops::Loop;
use crate::analysis::range::IntRange;

/// Beyond these a sum is of no use, and arithmetic on it fails.
const MAX_TERMS: usize = 10;
const MAX_DEGREE: usize = 3;

/// A whole number that is not taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    /// A pointer is always unsigned.
    Read { value: Value, signed: bool },
    /// How many iterations have ended since the loop was entered.
    Iteration(Loop),
}

impl Atom {
    pub(crate) fn value(self) -> Option<Value> {
        if let Self::Read { value, .. } = self { Some(value) } else { None }
    }

    /// Constants all tie, since their handles depend on threads.
    fn rank(self) -> (u8, usize, bool) {
        match self {
            Self::Read { value: Value::Param(index), signed } => (1, index as usize, signed),
            Self::Read { value: Value::Inst(inst), signed } => (2, inst.index(), signed),
            Self::Read { signed, .. } => (0, 0, signed),
            Self::Iteration(id) => (3, id.index(), false),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    /// Never 0.
    pub(crate) coefficient: i128,
    /// Never empty.
    pub(crate) factors: SmallVec<[Atom; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sum {
    pub(crate) constant: i128,
    terms: Vec<Term>,
}

impl From<i128> for Sum {
    fn from(constant: i128) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl From<Atom> for Sum {
    fn from(atom: Atom) -> Self {
        Self { constant: 0, terms: vec![Term { coefficient: 1, factors: smallvec![atom] }] }
    }
}

impl Sum {
    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.terms.iter().flat_map(|term| term.factors.iter().copied())
    }

    pub(crate) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Its one atom, if it is that plus a constant.
    pub(crate) fn lone_atom(&self) -> Option<Atom> {
        match self.terms[..] {
            [Term { coefficient: 1, ref factors }] if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    pub(crate) fn without_constant(&self) -> Self {
        Self { constant: 0, terms: self.terms.clone() }
    }

    /// How much greater `other` is, if that is a constant.
    pub(crate) fn distance_to(&self, other: &Self) -> Option<i128> {
        (self.terms == other.terms).then(|| other.constant.checked_sub(self.constant))?
    }

    fn add_term(&mut self, coefficient: i128, mut factors: SmallVec<[Atom; 2]>) -> Option<()> {
        factors.sort_by_key(|atom| atom.rank());
        if factors.is_empty() {
            self.constant = self.constant.checked_add(coefficient)?;
        } else if let Some(like) = self.terms.iter_mut().find(|term| term.factors == factors) {
            like.coefficient = like.coefficient.checked_add(coefficient)?;
        } else if factors.len() <= MAX_DEGREE && self.terms.len() < MAX_TERMS {
            let ranks = || factors.iter().map(|atom| atom.rank());
            let place = self.terms.partition_point(|term| term.factors.iter().map(|atom| atom.rank()).le(ranks()));
            self.terms.insert(place, Term { coefficient, factors });
        } else {
            return None;
        }
        self.terms.retain(|term| term.coefficient != 0);
        Some(())
    }

    /// The constant is the one with no factors.
    fn products(&self) -> impl Iterator<Item = (i128, &[Atom])> {
        let terms = self.terms.iter().map(|term| (term.coefficient, &term.factors[..]));
        terms.chain((self.constant != 0).then_some((self.constant, &[][..])))
    }

    /// `self + scale × other`
    pub(crate) fn plus_scaled(&self, other: &Self, scale: i128) -> Option<Self> {
        let mut sum = self.clone();
        for (coefficient, factors) in other.products() {
            sum.add_term(coefficient.checked_mul(scale)?, factors.into())?;
        }
        Some(sum)
    }

    pub(crate) fn plus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, 1)
    }

    pub(crate) fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, -1)
    }

    pub(crate) fn scaled(&self, scale: i128) -> Option<Self> {
        Self::default().plus_scaled(self, scale)
    }

    pub(crate) fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for (left, left_factors) in self.products() {
            for (right, right_factors) in other.products() {
                product
                    .add_term(left.checked_mul(right)?, left_factors.iter().chain(right_factors).copied().collect())?;
            }
        }
        Some(product)
    }

    /// As `rest + multiple × atom`, where neither has the atom.
    pub(crate) fn split(&self, atom: Atom) -> Option<(Self, Self)> {
        let (mut rest, mut multiple) = (Self::default(), Self::default());
        for (coefficient, factors) in self.products() {
            let others: SmallVec<[Atom; 2]> = factors.iter().copied().filter(|&other| other != atom).collect();
            match factors.len() - others.len() {
                0 => rest.add_term(coefficient, others)?,
                1 => multiple.add_term(coefficient, others)?,
                _ => return None,
            }
        }
        Some((rest, multiple))
    }

    /// With a sum in the place of each atom.
    pub(crate) fn map(&self, mut replacement: impl FnMut(Atom) -> Option<Self>) -> Option<Self> {
        self.terms.iter().try_fold(Self::from(self.constant), |sum, term| {
            let mut product = replacement(term.factors[0])?;
            for &factor in &term.factors[1..] {
                product = product.times(&replacement(factor)?)?;
            }
            sum.plus_scaled(&product, term.coefficient)
        })
    }

    /// The same up to a multiple of `2^bits`, with the smallest coefficients.
    pub(crate) fn wrapped(mut self, bits: u32) -> Self {
        let range = IntRange { bits, signed: true };
        self.constant = range.wrap(self.constant);
        self.terms.iter_mut().for_each(|term| term.coefficient = range.wrap(term.coefficient));
        self.terms.retain(|term| term.coefficient != 0);
        self
    }
}
