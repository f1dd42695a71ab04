//! Inputs on which a goal holds whatever the source chooses.
//!
//! It asks for inputs that defeat each of a few ways to choose. If some other choice answers those, that is a further way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guess::{Instance, instantiated};
use super::limits::{Attempt, Deadline, unsupported};
use super::solver::{ExternalSolver, Solver};
use super::terms::{Kind, Model, Term, Terms, Traits};
use crate::semantics::number::Number;

#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) t: &'a Terms,
    pub(super) deadline: Deadline<'a>,
    pub(super) external: Option<&'a dyn ExternalSolver>,
    /// They hold for all inputs that there can be, whatever is chosen.
    pub(super) facts: Term,
    /// There is at least one.
    pub(super) guesses: &'a [Instance],
}

impl<'a> Search<'a> {
    fn solver(&self, scatters: bool) -> Solver<'a> {
        Solver::new(self.t, self.deadline, self.external, scatters)
    }

    /// Whether the condition can hold for any choice at all.
    pub(super) fn is_possible(&self, condition: Term) -> Attempt<bool> {
        let mut solver = self.solver(false);
        solver.assert(self.t.and(condition, self.facts));
        Ok(solver.solve(&[])?.is_some())
    }

    pub(super) fn find(&self, goal: Term) -> Attempt<Option<Model>> {
        let (t, whole) = (self.t, self.t.and(goal, self.facts));
        let (mut solver, mut instance) = (self.solver(t.has(goal, Traits::CHOICE)), self.guesses[0].clone());
        let (mut untried, mut tried) = (self.guesses[1..].to_vec(), FxHashSet::default());
        loop {
            solver.assert(instantiated(t, &instance, whole));
            let Some(mut model) = solver.solve(&[])? else { return Ok(None) };
            self.deadline.check()?;
            if !t.has(goal, Traits::CHOICE) {
                return Ok(Some(model));
            }
            let next = untried.iter().position(|guess| !model.holds(t, instantiated(t, guess, goal)));
            instance = match next {
                Some(at) => untried.remove(at),
                None if let Some(values) = self.answer(goal, &mut model)? => {
                    self.generalized(goal, &mut model, values, &mut tried)
                }
                None => return Ok(Some(model)),
            };
            // A fixed choice must serve every offset, and here each might get its own.
            if t.has(goal, Traits::PROBE)
                && t.variables(&[goal], Traits::FROZEN).iter().any(|&it| t.has(it, Traits::CHOICE))
            {
                return Err(unsupported("`freeze` beside a write of unknown length"));
            }
        }
    }

    /// Choices that defeat the goal on these inputs. It gives only those that differ from the first guess, and tries for few.
    fn answer(&self, goal: Term, inputs: &mut Model) -> Attempt<Option<Vec<(Term, Number)>>> {
        let (t, mut solver) = (self.t, self.solver(false));
        let fixed = inputs.specialize(t, goal);
        solver.assert(t.not(fixed));
        let Some(mut answer) = solver.solve(&[])? else { return Ok(None) };
        let guessed = |choice| (choice, inputs.value(t, self.guesses[0].get(&choice).copied().unwrap_or(choice)));
        let guessed: Vec<(Term, Number)> = t.variables(&[fixed], Traits::CHOICE).into_iter().map(guessed).collect();
        let mut kept: Vec<Term> =
            guessed.iter().map(|(choice, value)| t.equal(*choice, t.constant(value.clone()))).collect();
        while self.external.is_none() && kept.len() > 1 {
            if let Some(nearer) = solver.solve(&kept)? {
                answer = nearer;
                break;
            }
            let Some(at) = kept.iter().rposition(|&assumption| solver.is_to_blame(assumption)) else { break };
            kept.remove(at);
        }
        let changed = guessed
            .into_iter()
            .filter_map(|(choice, old)| Some((choice, answer.value(t, choice))).filter(|new| new.1 != old));
        Ok(Some(changed.collect()))
    }

    /// Takes for each value a term that has it on these inputs, in the hope that the term serves on others too.
    fn generalized(
        &self,
        goal: Term,
        inputs: &mut Model,
        values: Vec<(Term, Number)>,
        tried: &mut FxHashSet<(Term, Term)>,
    ) -> Instance {
        let (t, mut instance, mut by_value) =
            (self.t, self.guesses[0].clone(), FxHashMap::<Number, Vec<Term>>::default());
        let widths: FxHashSet<u32> = values.iter().map(|entry| entry.1.width).collect();
        for term in t.cone(&[goal], |term| t.has(term, Traits::OPEN)) {
            if widths.contains(&t.width(term)) && !t.has(term, Traits::CHOICE | Traits::PROBE) {
                by_value.entry(inputs.value(t, term)).or_default().push(term);
            }
        }
        for (choice, value) in values {
            let rank = |&term: &Term| {
                (
                    t.shape(term) != t.shape(choice),
                    !t.has(term, Traits::LOOSE),
                    !matches!(t.node(term).kind, Kind::Variable(_)),
                )
            };
            let like = by_value
                .get(&value)
                .into_iter()
                .flatten()
                .copied()
                .filter(|&term| !tried.contains(&(choice, term)))
                .min_by_key(rank);
            // A flag, or one of the commonest numbers, is more likely to be meant as it is.
            let is_plain = (value.width == 1 || value.is_zero() || value.is_all_ones())
                && tried.insert((choice, t.constant(value.clone())));
            let term = like.filter(|_| !is_plain).unwrap_or_else(|| t.constant(value));
            tried.insert((choice, term));
            instance.insert(choice, term);
        }
        instance
    }
}
