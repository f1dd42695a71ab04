//! `undef`: a variable that each use of a value replaces with a new one.

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scalar::{Scalar, Scalars};
use crate::prove::terms::{Substitution, Term, Terms, Traits, hash_of};

/// The value with something else for each of its `undef` variables.
fn replaced(t: &Terms, scalars: &[Scalar], mut new: impl FnMut(Term) -> Term) -> Scalars {
    if !t.any_has(scalars, Traits::UNDEF) {
        return scalars.into();
    }
    let roots: Vec<Term> = scalars.iter().flat_map(|scalar| scalar.terms()).collect();
    let mut substitution =
        Substitution::new(Traits::UNDEF, t.variables(&roots, Traits::UNDEF).into_iter().map(|it| (it, new(it))));
    scalars.iter().map(|scalar| scalar.map(|term| substitution.of(t, term))).collect()
}

/// What another use of the value may see.
pub(in crate::prove) fn resampled(t: &Terms, scalars: &[Scalar]) -> Scalars {
    replaced(t, scalars, |old| t.variable(t.width(old), t.shape(old), t.traits(old)))
}

/// What one function leaves open.
pub(in crate::prove) struct Undefs<'t> {
    t: &'t Terms,
    /// Those of each variable that is made here.
    traits: Traits,
    /// Terms whose own variables have gone to their first use.
    used: FxHashSet<Term>,
    /// By a variable's shape, what the value would be if it were not `undef`. For any other shape that is 0.
    stand_ins: FxHashMap<u64, Term>,
    /// One value that differs is enough to make behaviour undefined, so all tests share their variables.
    witnesses: FxHashMap<(u64, usize), Term>,
}

impl<'t> Undefs<'t> {
    pub(in crate::prove) fn new(t: &'t Terms, is_source: bool) -> Self {
        let traits = if is_source { Traits::LOOSE | Traits::CHOICE } else { Traits::LOOSE };
        Self { t, traits, used: Default::default(), stand_ins: Default::default(), witnesses: Default::default() }
    }

    pub(in crate::prove) fn undef_traits(&self) -> Traits {
        self.traits | Traits::UNDEF
    }

    pub(in crate::prove) fn undef(&self, width: u32) -> Scalar {
        self.t.scalar(self.t.variable(width, hash_of(("undef", width)), self.undef_traits()))
    }

    /// Any bits. They are the same for each use, unless what they are about is not.
    /// The other function's choice with this purpose is the first guess at them.
    pub(in crate::prove) fn choice(&self, width: u32, purpose: &str, about: &[Term]) -> Term {
        let shapes: Vec<u64> = about.iter().map(|&term| self.t.shape(term)).collect();
        let kind =
            if about.iter().any(|&term| self.t.has(term, Traits::UNDEF)) { Traits::UNDEF } else { Traits::FROZEN };
        self.t.variable(width, hash_of((purpose, width, shapes)), self.traits | kind)
    }

    /// An input that is `undef` where the condition holds.
    pub(in crate::prove) fn perhaps(&mut self, condition: Term, input: Scalar) -> Scalar {
        let (t, shape) = (self.t, hash_of(("input", input.bits)));
        let any = t.variable(t.width(input.bits), shape, self.undef_traits());
        if input.origin != t.nowhere() {
            // As a summand it drops out of a difference of addresses.
            return Scalar { bits: t.add(input.bits, t.choose(condition, any, t.like(any, 0))), ..input };
        }
        self.stand_ins.insert(shape, input.bits);
        Scalar { bits: t.choose(condition, any, input.bits), ..input }
    }

    pub(in crate::prove) fn used(&mut self, scalars: &[Scalar]) -> Scalars {
        let open: FxHashSet<Term> =
            scalars.iter().flat_map(|it| it.terms()).filter(|&it| self.t.has(it, Traits::UNDEF)).collect();
        let is_first = open.is_disjoint(&self.used);
        self.used.extend(open);
        if is_first { scalars.into() } else { resampled(self.t, scalars) }
    }

    /// One of the values, for all uses. Poison stays.
    pub(in crate::prove) fn frozen(&self, scalars: &[Scalar]) -> Scalars {
        replaced(self.t, scalars, |old| {
            self.t.variable(self.t.width(old), self.t.shape(old), self.traits | Traits::FROZEN)
        })
    }

    /// The one value that it has unless it is poison or `undef`, and whether it is.
    pub(in crate::prove) fn settled(&mut self, scalar: Scalar) -> (Scalar, Term) {
        let Self { t, traits, stand_ins, witnesses, .. } = self;
        let stand_in = |old| stand_ins.get(&t.shape(old)).copied().unwrap_or_else(|| t.like(old, 0));
        let plain = replaced(t, &[scalar], stand_in)[0];
        let (mut counts, mut samples) = (FxHashMap::<u64, usize>::default(), Vec::new());
        if plain != scalar {
            samples.extend(replaced(t, &[scalar], |old| {
                let key = (t.shape(old), *counts.entry(t.shape(old)).and_modify(|count| *count += 1).or_default());
                *witnesses.entry(key).or_insert_with(|| t.variable(t.width(old), hash_of(key), *traits))
            }));
        }
        // These save the search for a witness in most cases.
        if plain != scalar && traits.contains(Traits::CHOICE) {
            let least = |old| t.like(old, BigInt::from(1) << (t.width(old) - 1));
            let corners: [&dyn Fn(Term) -> Term; 4] =
                [&|old| t.not(stand_in(old)), &|old| t.like(old, 0), &least, &|old| t.not(least(old))];
            samples.extend(corners.into_iter().flat_map(|corner| replaced(t, &[scalar], corner)));
        }
        let strays = |it: &Scalar| t.any([t.differ(it.bits, plain.bits), t.differ(it.origin, plain.origin), it.poison]);
        (Scalar { poison: t.truth(false), ..plain }, t.or(plain.poison, t.any(samples.iter().map(strays))))
    }
}
