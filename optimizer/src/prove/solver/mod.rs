//! Whether conditions can all hold. Cheap things come first: rewriting, then corner values, then SAT.
//!
//! A solution counts only once it has been evaluated, so the circuits can only ever be blamed for a "no".

mod blast;
mod circuits;
mod external;
mod gates;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use self::blast::Blaster;
pub use self::external::ExternalSolver;
use super::limits::{Attempt, Deadline, Unknown};
use super::terms::{Kind, Model, Random, Substitution, Term, Terms, Traits};

/// Corner values are tried until about so many terms have been evaluated, and so many times at most.
const SAMPLED_TERMS: usize = 20_000;
const SAMPLES: usize = 24;
const SIMPLIFYING_ROUNDS: usize = 3;

pub(super) struct Solver<'a> {
    t: &'a Terms,
    deadline: Deadline<'a>,
    external: Option<&'a dyn ExternalSolver>,
    /// It is made only when it is needed.
    blaster: Option<Blaster<'a>>,
    /// Each with whether the SAT solver knows it. Most never matter, so it is told those that a solution breaks.
    facts: Vec<(Term, bool)>,
    random: Random,
    /// Whether to look for solutions with few equal values, and not for plain ones.
    scatters: bool,
}

fn conjuncts(t: &Terms, roots: Vec<Term>) -> Vec<Term> {
    let (mut all, mut work, mut seen) = (Vec::new(), roots, FxHashSet::default());
    while let Some(term) = work.pop() {
        match t.parts::<2>(term, &Kind::And) {
            _ if term == t.truth(true) || !seen.insert(term) => {}
            Some(parts) => work.extend(parts),
            None => all.push(term),
        }
    }
    all.sort_unstable();
    all
}

/// What is not negated in a fact, and whether that holds.
fn atom(t: &Terms, fact: Term) -> (Term, bool) {
    t.parts(fact, &Kind::Not).map_or((fact, true), |[atom]| (atom, false))
}

fn knowing(t: &Terms, facts: &[Term]) -> Substitution {
    Substitution::new(Traits::OPEN, facts.iter().map(|&it| atom(t, it)).map(|(it, holds)| (it, t.truth(holds))))
}

/// The parts of a conjunction, each simplified by the smaller ones.
fn simplified(t: &Terms, condition: Term) -> Vec<Term> {
    let mut facts = conjuncts(t, vec![condition]);
    for _ in 0..SIMPLIFYING_ROUNDS {
        let mut known = knowing(t, &facts);
        let again = facts.iter().map(|&it| atom(t, it)).map(|(it, holds)| t.xor(known.inside(t, it), t.truth(!holds)));
        let again = conjuncts(t, again.collect());
        if again.iter().any(|&fact| t.is_zero(fact) || again.binary_search(&t.not(fact)).is_ok()) {
            return vec![t.truth(false)];
        }
        if std::mem::replace(&mut facts, again) == facts {
            break;
        }
    }
    facts
}

/// For each of some conditions, whether rewriting alone shows that it cannot hold together with an assumption.
pub(super) fn are_excluded(t: &Terms, assumption: Term, conditions: &[Term]) -> Vec<bool> {
    let facts = conjuncts(t, vec![assumption]);
    let (is_void, mut known) = (facts.iter().any(|&fact| t.is_zero(fact)), knowing(t, &facts));
    conditions.iter().map(|&condition| is_void || t.is_zero(known.of(t, condition))).collect()
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        t: &'a Terms,
        deadline: Deadline<'a>,
        external: Option<&'a dyn ExternalSolver>,
        scatters: bool,
    ) -> Self {
        Self { t, deadline, external, blaster: None, facts: Vec::new(), random: Random(1), scatters }
    }

    pub(super) fn assert(&mut self, condition: Term) {
        self.facts.extend(simplified(self.t, condition).into_iter().map(|fact| (fact, false)));
    }

    /// A solution in which the assumptions hold too.
    pub(super) fn solve(&mut self, assumptions: &[Term]) -> Attempt<Option<Model>> {
        let (t, facts) = (self.t, self.facts.iter().map(|fact| fact.0));
        // The last are the most likely to fail.
        let all: Vec<Term> = facts.chain(assumptions.iter().copied()).rev().collect();
        if self.facts.iter().any(|fact| t.is_zero(fact.0)) {
            self.blaster = None;
            return Ok(None);
        }
        t.check_size()?;
        let holds = |model: &mut Model| all.iter().all(|&condition| model.holds(t, condition));
        for _ in
            0..if assumptions.is_empty() { SAMPLES.min(SAMPLED_TERMS / t.cone(&all, |_| true).len().max(1)) } else { 0 }
        {
            let mut model = Model::new(Default::default(), Some(Random(self.random.next())));
            if holds(&mut model) {
                return Ok(Some(model));
            }
        }
        let Some(external) = self.external else { return self.search(assumptions) };
        let Some(mut model) = external::solve(t, &all, external, self.deadline)? else { return Ok(None) };
        if holds(&mut model) {
            Ok(Some(model))
        } else {
            Err(Unknown::Other("the other solver's counterexample does not hold".to_owned()))
        }
    }

    fn search(&mut self, assumptions: &[Term]) -> Attempt<Option<Model>> {
        let (t, random) = (self.t, self.scatters.then(|| Random(self.random.next())));
        let blaster = self.blaster.get_or_insert_with(|| Blaster::new(t, self.deadline, random.clone()));
        let literals =
            assumptions.iter().map(|&assumption| blaster.literal(assumption)).collect::<Attempt<Vec<_>>>()?;
        while blaster.gates.solve(&literals)? {
            self.deadline.check()?;
            let solution = blaster.solution();
            let values: FxHashMap<_, _> = solution.iter().map(|(term, _, value)| (*term, value.clone())).collect();
            let (mut model, mut as_solved) = (Model::new(values.clone(), None), Model::assuming(values));
            // Before any call that the solver does not know can fill a row of its function's table.
            solution.iter().for_each(|entry| _ = model.value(t, entry.0));
            if self.facts.iter().map(|fact| &fact.0).chain(assumptions).all(|&condition| model.holds(t, condition)) {
                return Ok(Some(model));
            }
            let mut has_learnt = blaster.link(&solution)?;
            for (fact, is_told) in
                self.facts.iter_mut().filter(|fact| !(fact.1 || as_solved.holds(t, fact.0) && model.holds(t, fact.0)))
            {
                blaster.require(*fact)?;
                (*is_told, has_learnt) = (true, true);
            }
            if !has_learnt && !blaster.define(&solution)? {
                return Err(Unknown::Other(
                    "a circuit disagrees with its operation, which is a fault in irlsp".to_owned(),
                ));
            }
        }
        Ok(None)
    }

    /// Whether an assumption had a part in the built-in solver's last "no".
    pub(super) fn is_to_blame(&mut self, assumption: Term) -> bool {
        self.blaster
            .as_mut()
            .is_some_and(|it| it.literal(assumption).is_ok_and(|literal| it.gates.is_to_blame(literal)))
    }
}
