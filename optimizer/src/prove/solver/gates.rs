//! Circuits in the SAT solver. A gate that folds is never made, and equal gates are one.

use batsat::{Callbacks, Lit, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use crate::prove::limits::{Attempt, Deadline, Unknown};

/// With their clauses, so many take about 500 MiB.
const MAX_GATES: usize = 1_500_000;
/// The solver asks before each decision whether to stop, and the clock is read only so often.
const DECISIONS_PER_LOOK: u32 = 128;

/// The lowest first.
pub(super) type Bits = Vec<Lit>;

struct Watch<'a> {
    deadline: Deadline<'a>,
    asked: std::cell::Cell<u32>,
    has_rung: std::cell::Cell<bool>,
}

impl Callbacks for Watch<'_> {
    fn stop(&self) -> bool {
        self.asked.update(|asked| asked.wrapping_add(1));
        self.has_rung
            .update(|has| has || self.asked.get().is_multiple_of(DECISIONS_PER_LOOK) && self.deadline.has_passed());
        self.has_rung.get()
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Gate {
    And(Lit, Lit),
    Xor(Lit, Lit),
    Choose(Lit, Lit, Lit),
}

pub(super) struct Gates<'a> {
    solver: batsat::Solver<Watch<'a>>,
    made: FxHashMap<Gate, Lit>,
    one: Lit,
    clause: Vec<Lit>,
}

impl<'a> Gates<'a> {
    pub(super) fn new(deadline: Deadline<'a>) -> Self {
        let mut solver =
            batsat::Solver::new(SolverOpts::default(), Watch { deadline, asked: 0.into(), has_rung: false.into() });
        let one = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![one]);
        Self { solver, made: FxHashMap::default(), one, clause: Vec::new() }
    }

    /// Whether so many more gates may be made.
    pub(super) fn check_room(&self, more: usize) -> Attempt {
        if self.made.len() + more > MAX_GATES { Err(Unknown::Size) } else { Ok(()) }
    }

    pub(super) fn constant(&self, value: bool) -> Lit {
        if value { self.one } else { !self.one }
    }

    pub(super) fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub(super) fn require(&mut self, clause: &[Lit]) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    pub(super) fn solve(&mut self, assumptions: &[Lit]) -> Attempt<bool> {
        match self.solver.solve_limited(assumptions) {
            answer if answer == lbool::UNDEF => Err(Unknown::Time),
            answer => Ok(answer == lbool::TRUE),
        }
    }

    /// In the last solution.
    pub(super) fn value(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// Whether an assumption had a part in there being no solution.
    pub(super) fn is_to_blame(&self, assumption: Lit) -> bool {
        self.solver.unsat_core().iter().any(|literal| literal.var() == assumption.var())
    }

    fn gate<const N: usize>(&mut self, gate: Gate, clauses: impl FnOnce(Lit) -> [[Lit; 3]; N]) -> Lit {
        if let Some(&known) = self.made.get(&gate) {
            return known;
        }
        let output = self.fresh();
        clauses(output).iter().for_each(|clause| self.require(clause));
        self.made.insert(gate, output);
        output
    }

    pub(super) fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (a, b) if a == !self.one || a == !b => !self.one,
            (a, b) if a == self.one || a == b => b,
            (a, b) => self.gate(Gate::And(a, b), |out| [[!out, a, a], [!out, b, b], [out, !a, !b]]),
        }
    }

    pub(super) fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub(super) fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let (flips, [a, b]) = (a.sign() != b.sign(), [a.min(b), a.max(b)].map(|it| Lit::new(it.var(), true)));
        let plain = match () {
            () if a == b => !self.one,
            () if a == self.one => !b,
            () => self.gate(Gate::Xor(a, b), |out| [[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]]),
        };
        if flips { !plain } else { plain }
    }

    pub(super) fn choose(&mut self, condition: Lit, yes: Lit, no: Lit) -> Lit {
        match () {
            () if !condition.sign() => self.choose(!condition, no, yes),
            () if condition == self.one || yes == no => yes,
            () if yes == self.one || yes == condition => self.or(condition, no),
            () if yes == !self.one || yes == !condition => self.and(!condition, no),
            () if no == self.one || no == !condition => self.or(!condition, yes),
            () if no == !self.one || no == condition => self.and(condition, yes),
            () if yes == !no => self.xor(condition, no),
            () if !yes.sign() => !self.choose(condition, !yes, !no),
            () => self.gate(Gate::Choose(condition, yes, no), |out| {
                let c = condition;
                [[!c, !yes, out], [!c, yes, !out], [c, !no, out], [c, no, !out], [!yes, !no, out], [yes, no, !out]]
            }),
        }
    }
}
