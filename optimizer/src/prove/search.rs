//! Inputs on which a goal holds whatever the source chooses.
//!
//! It asks for inputs that defeat each of a few ways to choose. If some other choice answers those, that is a further way.

use std::collections::VecDeque;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::guess::{Instance, instantiated, substitution};
use super::limits::{Attempt, Deadline, Unknown, unsupported};
use super::solver::{ExternalSolver, Solver, are_excluded};
use super::terms::{Kind, Model, Substitution, Term, Terms, Traits};
use crate::semantics::number::Number;

/// The most questions that one is taken apart into, and the time that each gets at first.
const MAX_BATCHES: usize = 16;
const FIRST_TRY: Duration = Duration::from_millis(100);
/// How often one that is hard is split in two.
const MAX_SPLITS: u32 = 3;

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

/// The disjunctions of those ways that are linked by choices.
fn independent(t: &Terms, ways: &[Term]) -> Vec<Term> {
    let (mut leaders, mut owners): (Vec<usize>, _) = ((0..ways.len()).collect(), FxHashMap::<Term, usize>::default());
    let leader = |leaders: &[usize], at| {
        std::iter::successors(Some(at), |&at| Some(leaders[at]).filter(|&next| next != at)).last().unwrap_or(at)
    };
    for (at, &way) in ways.iter().enumerate() {
        let mut work = vec![way];
        while let Some(term) = work.pop() {
            match t.has(term, Traits::CHOICE).then(|| owners.insert(term, at)) {
                Some(Some(earlier)) => {
                    let group = leader(&leaders, earlier);
                    leaders[group] = at;
                }
                Some(None) => work.extend(&t.node(term).operands),
                None => {}
            }
        }
    }
    let mut groups = vec![t.truth(false); ways.len()];
    for (at, &way) in ways.iter().enumerate() {
        let group = &mut groups[leader(&leaders, at)];
        *group = t.or(*group, way);
    }
    groups
}

/// The condition on which the most bits are chosen, such as that of a branch. Rewriting does more once that is known.
fn pivot(t: &Terms, goal: Term) -> Option<Term> {
    let mut weights = FxHashMap::<Term, u32>::default();
    for term in t.cone(&[goal], |term| t.has(term, Traits::OPEN)) {
        if let Some([condition, ..]) = t.parts::<3>(term, &Kind::Choose).filter(|parts| !t.has(parts[0], Traits::LOOSE))
        {
            *weights.entry(condition).or_default() += t.width(term);
        }
    }
    // Not the sign of a quotient's operand: each half would be as hard as the whole.
    let decides = |condition: Term| !matches!(t.node(condition).kind, Kind::Slice(_) | Kind::Xor);
    weights
        .into_iter()
        .filter(|entry| decides(entry.0))
        .max_by_key(|&(condition, weight)| (weight, condition))
        .map(|entry| entry.0)
}

fn case(t: &Terms, goal: Term, pivot: Term, holds: bool) -> Term {
    t.and(Substitution::new(Traits::OPEN, [(pivot, t.truth(holds))]).of(t, goal), t.xor(pivot, t.truth(!holds)))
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

    /// For `assumption` and any one of the ways. It takes those apart as far as they share no choice.
    pub(super) fn find_any(&self, assumption: Term, ways: &[Term]) -> Attempt<Option<Model>> {
        let (t, mut hard) = (self.t, Vec::new());
        let mut guess = substitution(&self.guesses[0]);
        let goals = independent(t, ways);
        let guessed: Vec<Term> = goals.iter().map(|&goal| guess.of(t, goal)).collect();
        let open = goals
            .iter()
            .zip(are_excluded(t, guess.of(t, assumption), &guessed))
            .filter(|entry| !entry.1)
            .map(|entry| *entry.0);
        let open: Vec<Term> = open.collect();
        let batches = open
            .chunks(open.len().div_ceil(MAX_BATCHES).max(1))
            .map(|batch| t.and(assumption, t.any(batch.iter().copied())));
        // A hard one must not keep an easy counterexample from being found.
        let mut work: VecDeque<(Term, u32)> = batches.map(|goal| (goal, 0)).collect();
        while let Some((goal, splits)) = work.pop_front() {
            let pivot = (splits < MAX_SPLITS).then(|| pivot(t, goal)).flatten();
            let is_last = pivot.is_none() && work.is_empty() && hard.is_empty();
            match (Self { deadline: if is_last { self.deadline } else { self.deadline.within(FIRST_TRY) }, ..*self })
                .find(goal)
            {
                Ok(None) => {}
                Err(Unknown::Time) if !self.deadline.has_passed() => match pivot {
                    Some(pivot) => work.extend([true, false].map(|holds| (case(t, goal, pivot, holds), splits + 1))),
                    None => hard.push(goal),
                },
                other => return other,
            }
        }
        hard.into_iter().find_map(|goal| self.find(goal).transpose()).transpose()
    }

    fn find(&self, goal: Term) -> Attempt<Option<Model>> {
        let (t, whole) = (self.t, self.t.and(goal, self.facts));
        let (mut solver, mut instance) = (self.solver(t.has(goal, Traits::CHOICE)), self.guesses[0].clone());
        let (mut untried, mut tried) = (self.guesses[1..].to_vec(), FxHashSet::default());
        for round in 0usize.. {
            solver.assert(instantiated(t, &instance, whole));
            let Some(mut model) = solver.solve(&[])? else { return Ok(None) };
            self.deadline.check()?;
            if !t.has(goal, Traits::CHOICE) {
                return Ok(Some(model));
            }
            let next = untried.iter().position(|guess| !model.holds(t, instantiated(t, guess, goal)));
            instance = if let Some(at) = next {
                untried.remove(at)
            } else {
                let (fixed, mut answerer) = (model.specialize(t, goal), self.solver(false));
                answerer.assert(t.not(fixed));
                let Some(mut answer) = answerer.solve(&[])? else { return Ok(Some(model)) };
                // Now and then numbers alone serve better than anything near the guess.
                if round % 4 == 3 {
                    self.guesses[0].keys().map(|&choice| (choice, t.constant(answer.value(t, choice)))).collect()
                } else {
                    let values = self.nearest(answerer, answer, &t.variables(&[fixed], Traits::CHOICE), &mut model)?;
                    self.generalized(goal, &mut model, values, &mut tried)
                }
            };
            // A fixed choice must serve every offset, and here each might get its own.
            if t.has(goal, Traits::PROBE)
                && t.variables(&[goal], Traits::FROZEN).iter().any(|&it| t.has(it, Traits::CHOICE))
            {
                return Err(unsupported("`freeze` beside a write of unknown length"));
            }
        }
        Err(Unknown::Time)
    }

    /// An answer that differs from the first guess in few choices, and the values of those.
    fn nearest(
        &self,
        mut solver: Solver<'_>,
        mut answer: Model,
        choices: &[Term],
        inputs: &mut Model,
    ) -> Attempt<Vec<(Term, Number)>> {
        let t = self.t;
        let guessed = |choice| (choice, inputs.value(t, self.guesses[0].get(&choice).copied().unwrap_or(choice)));
        let guessed: Vec<(Term, Number)> = choices.iter().copied().map(guessed).collect();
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
        Ok(changed.collect())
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
