//! Decides whether and how a loop is split. Nothing is changed here.

use ir_syntax::edit::Use;
use ir_syntax::graph::Dominators;
use ir_syntax::ir::{BinaryOp, Block, Inst, IntPredicate, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::evolution::{self, CountingExit, Evolutions, Reading, Sum, Test};
use crate::analysis::loops::{Loop, Loops};
use crate::passes::loops::{explain, size};
use crate::passes::{FunctionContext, Refusal};
use crate::transform::{clone, loop_forms};

/// A counter that wraps after fewer steps than this would spend its time between the parts.
const SHORTEST_ROUND: i128 = 16;

pub(super) struct Plan {
    pub(super) id: Loop,
    /// The header comes first.
    pub(super) blocks: Vec<Block>,
    pub(super) exit: CountingExit,
    /// The guard, negated if need be so that it holds until its counter reaches the border.
    pub(super) guard: Test,
    /// The value of the guard's compare when `guard` holds.
    pub(super) holds_if: bool,
    /// The operands that become constants in a part.
    pub(super) choices: Vec<Use>,
    /// The form of each value that the two tests take from the loop, down to its header's phis.
    pub(super) forms: FxHashMap<Inst, Sum>,
    pub(super) in_rounds: bool,
    pub(super) summary: String,
}

impl Plan {
    pub(super) fn new(
        cx: &FunctionContext<'_>,
        dominators: &Dominators,
        loops: &Loops,
        id: Loop,
        budget: usize,
    ) -> Result<Self, Refusal> {
        let (editor, header, blocks) = (&cx.editor, loops.header(id), loops.blocks(id));
        let size = if blocks.len() > budget { budget } else { size(editor, blocks, budget) };
        let too_large = || Refusal::new(header, format!("its copies would have more than {budget} instructions"));
        if 2 * size > budget {
            return Err(too_large());
        }
        let (evolutions, exit) = evolution::analyze(editor, cx.module.types(), dominators, loops, id);
        let planner = Planner { cx, dominators, evolutions, exit };
        let mut refusal = None;
        for compare in planner.compares() {
            match planner.plan(compare) {
                Ok(plan) if plan.outcomes().len() * size > budget => refusal = Some(too_large()),
                Ok(plan) => {
                    let obstacle = cx
                        .size_obstacle()
                        .or_else(|| loop_forms::header_obstacle(editor, header))
                        .or_else(|| clone::obstacle(cx.program(), editor, blocks));
                    return obstacle.map_or(Ok(plan), |reason| Err(Refusal::new(header, reason)));
                }
                // The compare that came nearest to being a guard explains best.
                Err(reason) if planner.evolutions.test(compare, false).is_some() => refusal = Some(reason),
                Err(reason) => _ = refusal.get_or_insert(reason),
            }
        }
        Err(refusal.unwrap_or_else(|| Refusal::new(header, "no branch that stays in the loop tests an `icmp`")))
    }

    /// For each part, whether `guard` holds in it. A counter that cannot wrap meets an `==` guard once.
    pub(super) fn outcomes(&self) -> &'static [bool] {
        if self.guard.predicate == IntPredicate::Ne && !self.in_rounds { &[true, false, true] } else { &[true, false] }
    }
}

struct Planner<'a> {
    cx: &'a FunctionContext<'a>,
    dominators: &'a Dominators,
    evolutions: Evolutions<'a>,
    exit: Option<CountingExit>,
}

impl Planner<'_> {
    /// Whether knowing this operand saves work: it is the condition of a `select` or of a branch that stays in the
    /// loop, or one side of a logical `and` or `or`.
    fn is_choice(&self, at: Use) -> bool {
        let Evolutions { function, loops, id, .. } = self.evolutions;
        let stays = |(_, yes, no)| yes != no && loops.contains(id, yes) && loops.contains(id, no);
        let is_logic = function.ty(at.inst) == Type::I1;
        match function.op(at.inst) {
            Op::Select => at.index == 0 || is_logic,
            Op::Binary(BinaryOp::And | BinaryOp::Or) => is_logic,
            _ => at.index == 0 && function.conditional_branch(at.inst).is_some_and(stays),
        }
    }

    /// The compares that the loop chooses by, each once: those of branches first.
    fn compares(&self) -> Vec<Inst> {
        let Evolutions { function, loops, id, .. } = self.evolutions;
        let insts = loops.blocks(id).iter().flat_map(|&block| function.insts(block));
        let uses =
            insts.flat_map(|inst| (0..function.operands(inst).len().min(3)).map(move |index| Use { inst, index }));
        let mut choices: Vec<Use> = uses.filter(|&at| self.is_choice(at) && !self.only_leaves(at.inst)).collect();
        choices.sort_by_key(|at| function.op(at.inst) != Op::Br);
        let conditions = choices.into_iter().filter_map(|at| function.operand(at.inst, at.index).inst());
        let mut seen = FxHashSet::default();
        conditions.filter(|&inst| matches!(function.op(inst), Op::ICmp(_)) && seen.insert(inst)).collect()
    }

    /// Whether the instruction is the condition of an exit and nothing else, as in `while (i < n && more)`.
    fn only_leaves(&self, inst: Inst) -> bool {
        let editor = &self.cx.editor;
        let is_exit = |at: Use| editor.op(at.inst) == Op::Br && !self.is_choice(at);
        editor.op(inst) != Op::Br && editor.uses(inst).all(is_exit)
    }

    fn plan(&self, compare: Inst) -> Result<Plan, Refusal> {
        let (editor, evolutions) = (&self.cx.editor, &self.evolutions);
        let Evolutions { loops, id, .. } = *evolutions;
        let test = |always_branched| evolutions.test(compare, always_branched);
        test(false).ok_or_else(|| explain::no_counter_test(evolutions, compare))?;
        let exit = self.exit.ok_or_else(|| explain::no_counting_exit(evolutions))?;

        let is_inside = |at: Use| evolutions.inside(at.inst.into()).is_some();
        let choices: Vec<Use> = editor.uses(compare).filter(|&at| is_inside(at) && self.is_choice(at)).collect();
        let is_always_taken = |&Use { inst: choice, .. }: &Use| {
            let dominates = |&latch: &Block| self.dominators.dominates(editor.block_of(choice), latch);
            editor.op(choice) == Op::Br && loops.latches(id).iter().all(dominates)
        };
        let written =
            test(choices.iter().any(is_always_taken)).ok_or_else(|| explain::no_counter_test(evolutions, compare))?;
        let holds_if = written.approaches();
        let guard = if holds_if { written } else { written.negated() };

        let tests = [guard, exit.stay];
        if let Some(test) = tests.iter().find(|test| editor.ty(test.bound).is_ptr())
            && self.cx.module.types().data_layout().assumed
        {
            let name = editor.show_value(test.counter.value);
            let reason = format!("the step of `{name}` in bytes depends on the target: add a `target datalayout` line");
            return Err(Refusal::new(test.compare, reason));
        }
        let wrapping = [guard.may_wrap().then_some(guard), (!self.ends_where_counted(exit)).then_some(exit.stay)];
        if let Some(&test) = wrapping.iter().flatten().find(|&&test| wraps_often(test)) {
            let reason = format!(
                "{}, and with so large a step a check at run time would not pay",
                explain::wrap(evolutions, test)
            );
            return Err(Refusal::new(test.compare, reason));
        }
        // The iteration that leaves by a test in mid-loop would meet the guard outside any counted part.
        let header = loops.header(id);
        let is_after_exit = |&Use { inst: choice, .. }: &Use| {
            let is_only_way_in = exit.inside != header && editor.use_count(exit.inside) == 1;
            is_only_way_in && self.dominators.dominates(exit.inside, editor.block_of(choice))
        };
        let precedes_exit = !exit.is_at_bottom && !choices.iter().all(is_after_exit);
        let wrapping = wrapping.into_iter().flatten().next();

        let (blocks, in_rounds) = (loops.blocks(id).to_vec(), wrapping.is_some() || precedes_exit);
        let mut plan = Plan {
            id,
            forms: self.forms(tests),
            blocks,
            exit,
            guard,
            holds_if,
            choices,
            in_rounds,
            summary: String::new(),
        };
        plan.summary = summary(evolutions, &plan, wrapping);
        Ok(plan)
    }

    fn forms(&self, tests: [Test; 2]) -> FxHashMap<Inst, Sum> {
        let (evolutions, mut forms) = (&self.evolutions, FxHashMap::default());
        let narrow = tests.iter().filter_map(|test| Some(test.counter.narrow?.value));
        let mut work: Vec<Value> = tests.iter().map(|test| test.counter.value).chain(narrow).collect();
        while let Some(value) = work.pop() {
            if let Some(inst) = value.inst().filter(|inst| !evolutions.is_invariant(value) && !forms.contains_key(inst))
                && let Some(form) = evolutions.forms.of(value, Reading::Wrapping)
            {
                work.extend(form.atoms().filter_map(|atom| atom.value()));
                forms.insert(inst, form);
            }
        }
        forms
    }

    /// Whether the exit test is sure to fail right after the iterations that `count` allows it.
    fn ends_where_counted(&self, exit: CountingExit) -> bool {
        let (stay, counter, editor) = (exit.stay, exit.stay.counter, &self.cx.editor);
        if exit.times_passed(editor).is_some_and(|passes| passes < 1 << counter.bits) {
            return true;
        }
        if counter.step.abs() > 1 {
            return !stay.may_wrap();
        }
        if stay.is_strict() {
            return counter.narrow.is_none();
        }
        // From one end of the type to the other, a bottom test passes once more than the type can count.
        let has_stepped = counter
            .offset
            .is_some_and(|(phi, offset)| offset == counter.step && editor.ty(counter.value) == editor.ty(phi));
        let stops_short = editor
            .signed_constant(stay.bound)
            .is_some_and(|bound| stay.range().wrap(bound) != stay.range().limit(counter.step));
        stops_short && counter.narrow.is_none() || !stay.may_wrap() && (!exit.is_at_bottom || has_stepped)
    }
}

fn wraps_often(test: Test) -> bool {
    let counter = test.counter;
    let steps = [(counter.bits, counter.step)].into_iter().chain(counter.narrow.map(|it| (it.range.bits, it.step)));
    steps.into_iter().any(|(bits, step)| (1 << bits) / step.abs() < SHORTEST_ROUND)
}

fn summary(evolutions: &Evolutions, plan: &Plan, wrapping: Option<Test>) -> String {
    let show = |value| evolutions.function.show_value(value);
    let parts = if plan.outcomes().len() == 3 { "three" } else { "two" };
    let (counter, border) = (show(plan.guard.counter.value), show(plan.guard.bound));
    let check = wrapping.filter(|test| test.may_wrap()).map(|test| explain::wrap(evolutions, test));
    let check = check.map(|reason| format!(", with a check at run time because {reason}")).unwrap_or_default();
    format!("split the loop in {parts} where `{counter}` reaches `{border}`{check}")
}
