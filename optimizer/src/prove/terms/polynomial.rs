//! Sums of products, modulo a power of two. Terms keep their own structure, which suits the SAT solver, and two with the
//! same polynomial are one. That decides what no SAT solver can, such as `x * (y + z) = x * y + x * z`.

use std::collections::BTreeMap;
use std::rc::Rc;

use ir_syntax::ir::BinaryOp;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::node::Term;
use crate::semantics::number::Number;

/// A larger one is not kept, and its term counts as an atom.
const MAX_PRODUCTS: usize = 24;
const MAX_DEGREE: usize = 6;

/// The coefficient of each product of atoms, none of them zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Polynomial {
    width: u32,
    products: BTreeMap<SmallVec<[Term; 2]>, Number>,
}

#[derive(Default)]
pub(super) struct Forms {
    pub(super) of: FxHashMap<Term, Rc<Polynomial>>,
    /// The first term that had each.
    pub(super) terms: FxHashMap<Rc<Polynomial>, Term>,
    /// The first equation that says of each that it is zero.
    pub(super) equations: FxHashMap<Polynomial, Term>,
}

impl Polynomial {
    pub(super) fn constant(number: Number) -> Self {
        let mut result = Self { width: number.width, products: BTreeMap::new() };
        result.add(SmallVec::new(), number);
        result
    }

    pub(super) fn atom(term: Term, width: u32) -> Self {
        Self { width, products: [(smallvec![term], Number::new(width, 1.into()))].into() }
    }

    fn add(&mut self, product: SmallVec<[Term; 2]>, coefficient: Number) {
        let sum = self
            .products
            .remove(&product)
            .map_or_else(|| coefficient.clone(), |old| old.compute(BinaryOp::Add, &coefficient));
        self.products.extend((!sum.is_zero()).then_some((product, sum)));
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        other.products.iter().for_each(|(product, coefficient)| sum.add(product.clone(), coefficient.clone()));
        sum
    }

    pub(super) fn negated(&self) -> Self {
        let zero = Number::new(self.width, 0.into());
        let products = self.products.iter().map(|(product, it)| (product.clone(), zero.compute(BinaryOp::Sub, it)));
        Self { width: self.width, products: products.collect() }
    }

    pub(super) fn times(&self, other: &Self) -> Option<Self> {
        let mut result = Self { width: self.width, products: BTreeMap::new() };
        for ((left, a), (right, b)) in
            self.products.iter().flat_map(|left| other.products.iter().map(move |it| (left, it)))
        {
            let mut product: SmallVec<[Term; 2]> = left.iter().chain(right).copied().collect();
            product.sort_unstable();
            (product.len() <= MAX_DEGREE && result.is_small())
                .then(|| result.add(product, a.compute(BinaryOp::Mul, b)))?;
        }
        Some(result)
    }

    pub(super) fn is_small(&self) -> bool {
        self.products.len() <= MAX_PRODUCTS
    }

    /// If it is a number, or one atom plus a number.
    pub(super) fn as_offset(&self) -> Option<(Option<Term>, Number)> {
        let constant = self.products.get(&[][..]).cloned().unwrap_or_else(|| Number::new(self.width, 0.into()));
        let mut rest = self.products.iter().filter(|(product, _)| !product.is_empty());
        match (rest.next(), rest.next()) {
            (None, _) => Some((None, constant)),
            (Some((product, coefficient)), None) if product.len() == 1 && coefficient.small() == Some(1u8) => {
                Some((Some(product[0]), constant))
            }
            _ => None,
        }
    }
}
