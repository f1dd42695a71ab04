//! One question, from the easiest form of it to the whole: few iterations before many, and no `undef` before some.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::ir::{DataLayout, Function, Op, TypeTable};
use ir_syntax::{Located, Module, Span};

use super::counterexample::Counterexample;
use super::execution::{Exposures, Run, Side, Strategy, World, execute};
use super::guess::{guesses, instantiated};
use super::limits::{Attempt, Deadline, Unknown};
use super::refinement::Refinement;
use super::search::Search;
use super::solver::ExternalSolver;
use super::symbolic::Scalar;
use super::terms::{Model, Term, Terms, Traits};
use super::witness::Witness;

/// The most time that goes into making a counterexample simpler, and into finding that no loop reaches the bound.
const SIDE_QUESTION: Duration = Duration::from_millis(300);
/// An object in a simple counterexample is no larger.
const SMALL_OBJECT: u32 = 64;

/// A function that has no errors.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub module: &'a Module,
    pub function: Located<'a, Arc<Function>>,
}

/// How hard to try.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Settings<'a> {
    pub timeout: Duration,
    /// How often each loop may go round.
    pub unroll: u32,
    /// In place of the built-in one.
    pub solver: Option<&'a dyn ExternalSolver>,
    pub cancelled: Option<&'a AtomicBool>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), unroll: 8, solver: None, cancelled: None }
    }
}

/// Whether the target refines the source.
#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    /// No counterexample lies within so many iterations of each loop.
    Bounded(u32),
    Refuted(Box<Counterexample>),
    /// With a clause to follow "because".
    Unknown(String),
}

/// How many of the source's runs have been checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Coverage {
    None,
    Some,
    All,
}

enum Finding {
    Holds(Coverage),
    Refuted(Box<Counterexample>),
    /// There may be a counterexample, depending on this.
    Doubtful(String),
}

struct Query<'a> {
    sides: [Side<'a>; 2],
    deadline: Deadline<'a>,
    solver: Option<&'a dyn ExternalSolver>,
    exposures: Exposures,
    has_callees: bool,
    may_have_undef: bool,
}

/// A file that names no target has LLVM's default layout, as it has in `opt`.
fn types_of(module: &Module) -> Arc<TypeTable> {
    let default = module.types().data_layout().assumed.then(|| DataLayout::parse("").ok()).flatten();
    default.map_or_else(|| module.types().clone(), |layout| Arc::new(module.types().with_layout(layout)))
}

/// Whether the two differ in nothing but their names. The address of a block would tell them apart.
fn is_copy<'a>(source: Definition<'a>, target: Definition<'a>) -> bool {
    let text = |Definition { function, .. }: Definition<'a>| {
        let (whole, name) = (function.header().span, function.header().name_span);
        [Span::new(whole.start, name.start), Span::new(name.end, whole.end)].map(|part| function.text(part))
    };
    let has_jump = source.function.all_insts().any(|inst| matches!(source.function.op(inst), Op::IndirectBr));
    std::ptr::eq(source.module, target.module) && text(source) == text(target) && !has_jump
}

/// Whether `target` does only what `source` could, wherever `source` is defined.
pub fn prove<'a>(source: Definition<'a>, target: Definition<'a>, settings: &Settings<'_>) -> Verdict {
    let types = [source, target].map(|it| types_of(it.module));
    let side = |(it, at): (Definition<'a>, usize)| Side {
        module: it.module,
        function: it.function,
        types: &types[at],
        is_source: at == 0,
    };
    let (sides, deadline) = ([(source, 0), (target, 1)].map(side), Deadline::new(settings.timeout, settings.cancelled));
    if let Some(reason) = sides[0].mismatch(sides[1]) {
        return Verdict::Unknown(reason);
    }
    if is_copy(source, target) {
        return Verdict::Proved;
    }
    let mut query = Query {
        sides,
        deadline,
        solver: settings.solver,
        exposures: Exposures::default(),
        has_callees: false,
        may_have_undef: true,
    };
    let mut strategy = Strategy { unroll: settings.unroll.min(1), has_undef: false, enters_callees: false };
    let mut checked = None;
    loop {
        match query.with_and_without_undef(strategy) {
            Ok(Finding::Holds(Coverage::All)) => return Verdict::Proved,
            Ok(Finding::Holds(coverage)) => {
                checked = (coverage == Coverage::Some).then_some(strategy.unroll);
                if strategy.unroll == settings.unroll {
                    let never = || {
                        Verdict::Unknown(format!("no run of the source ends within the bound of {}", strategy.unroll))
                    };
                    return checked.map_or_else(never, Verdict::Bounded);
                }
                strategy.unroll = strategy.unroll.saturating_mul(2).min(settings.unroll);
            }
            Ok(Finding::Refuted(counterexample)) => return Verdict::Refuted(counterexample),
            Ok(Finding::Doubtful(_)) if query.has_callees && !strategy.enters_callees => strategy.enters_callees = true,
            Ok(Finding::Doubtful(subject)) => return Verdict::Unknown(format!("it depends on {subject}")),
            Err(Unknown::Time | Unknown::Size) if let Some(unroll) = checked => return Verdict::Bounded(unroll),
            Err(Unknown::Time) => {
                return Verdict::Unknown(format!("the time limit of {} s was reached", settings.timeout.as_secs_f64()));
            }
            Err(Unknown::Size) => return Verdict::Unknown("the formula would take too much memory".to_owned()),
            Err(Unknown::Other(reason)) => return Verdict::Unknown(reason),
        }
    }
}

impl Query<'_> {
    fn with_and_without_undef(&mut self, strategy: Strategy) -> Attempt<Finding> {
        let first = self.attempt(strategy)?;
        let (&Finding::Holds(coverage @ (Coverage::Some | Coverage::All)), true) = (&first, self.may_have_undef) else {
            return Ok(first);
        };
        Ok(match self.attempt(Strategy { has_undef: true, ..strategy })? {
            Finding::Holds(also) => Finding::Holds(coverage.min(also.max(Coverage::Some))),
            other => other,
        })
    }

    /// Runs both functions, and again for as long as that shows more objects to be exposed.
    fn attempt(&mut self, strategy: Strategy) -> Attempt<Finding> {
        let [source, target] = self.sides;
        loop {
            let (t, known) = (Terms::default(), self.exposures.count());
            let mut world = World::new(&t, self.deadline, strategy, std::mem::take(&mut self.exposures));
            let runs = [execute(&mut world, source, target)?, execute(&mut world, target, source)?];
            (self.exposures, self.has_callees) = (std::mem::take(&mut world.exposures), world.has_callees);
            self.may_have_undef = world.inputs.iter().flat_map(|input| &input.0).any(|lane| !t.is_zero(lane.poison));
            if self.exposures.count() == known {
                return self.decide(&mut world, &runs);
            }
        }
    }

    fn decide(&self, world: &mut World<'_>, runs: &[Run; 2]) -> Attempt<Finding> {
        let (t, refinement) = (world.t, Refinement::new(world, &runs[0], &runs[1])?);
        let undefs = world.inputs.iter().flat_map(|input| input.1.iter().copied());
        let is_new = if world.strategy.has_undef { t.any(undefs) } else { t.truth(true) };
        let (applies, ways) = (t.and(refinement.applies, is_new), refinement.ways(t, &runs[1]));
        let in_the_way: Vec<Term> = ways.iter().copied().chain(refinement.obstacles.iter().map(|it| it.0)).collect();
        let goal = t.and(applies, t.any(in_the_way.iter().copied()));
        if world.objects.are_crowded() {
            return Err(Unknown::Other("the objects take half of all addresses".to_owned()));
        }
        let (facts, shares) = world.objects.facts();
        world.doubt(shares, "two objects having one address");
        let doubt = t.any(world.doubts.iter().map(|it| it.0));
        let observations: Vec<_> = refinement.observations().collect();
        let guesses = guesses(t, t.join_all([goal, facts, doubt]), &observations, self.deadline);
        let search = Search { t, deadline: self.deadline, external: self.solver, facts, guesses: &guesses };
        let aside = || Search { deadline: self.deadline.within(SIDE_QUESTION), ..search };

        let Some(mut model) = search.find_any(applies, &in_the_way)? else {
            let is_cut = t.any(runs.iter().flat_map(|run| run.cuts.iter().copied()));
            let is_defined = t.not(t.any(runs[0].failures.iter().map(|failure| failure.condition)));
            let is_possible = |condition| aside().is_possible(condition).unwrap_or(true);
            return Ok(Finding::Holds(match () {
                () if !is_possible(t.all([is_cut, is_defined, is_new])) => Coverage::All,
                () if world.strategy.has_undef || is_possible(applies) => Coverage::Some,
                () => Coverage::None,
            }));
        };
        let certain = t.unless(applies, doubt);
        if certain != applies || refinement.obstacles.iter().any(|it| !t.is_zero(it.0)) {
            let holds = |model: &mut Model, condition: Term| model.holds(t, instantiated(t, &guesses[0], condition));
            world.doubts.sort_by_key(|doubt| doubt.0 != t.truth(true));
            let subject = refinement
                .obstacles
                .iter()
                .chain(&world.doubts)
                .find(|it| holds(&mut model, it.0))
                .or(world.doubts.first());
            match search.find_any(certain, &ways) {
                Ok(Some(better)) => model = better,
                _ if let Some((_, subject)) = subject => return Ok(Finding::Doubtful(subject.clone())),
                other => return other.map(|_| Finding::Doubtful("a promise that has no model".to_owned())),
            }
        }
        for wish in simplicity(world) {
            if model.holds(t, instantiated(t, &guesses[0], wish)) {
                break;
            }
            if let Ok(Some(simpler)) = aside().find_any(t.and(certain, wish), &ways) {
                model = simpler;
                break;
            }
        }
        let witness = Witness::new(world, self.sides, runs, model, &guesses[0]);
        witness.counterexample(&refinement, t.has(goal, Traits::LOOSE)).map(|it| Finding::Refuted(Box::new(it)))
    }
}

/// What makes a counterexample easy to read. Each asks for less than the one before.
fn simplicity(world: &World<'_>) -> [Term; 3] {
    let (t, inputs) = (world.t, || world.inputs.iter().flat_map(|input| &input.0));
    let are_small = t.all(
        world.objects.outside_extents().map(|it| t.at_most(t.sub(it.end, it.start), t.like(it.end, SMALL_OBJECT))),
    );
    let are_defined = t.unless(are_small, t.any(inputs().map(|lane| lane.poison)));
    let is_at_start =
        |it: &Scalar| t.equal(it.bits, world.objects.unknown(t.object_of(it.origin), t.width(it.bits)).start);
    [t.and(are_defined, t.all(inputs().filter(|it| it.origin != t.nowhere()).map(is_at_start))), are_defined, are_small]
}
