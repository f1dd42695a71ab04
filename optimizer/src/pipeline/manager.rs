//! Takes functions through a pipeline. Timing, dumps, verification and catching panics are here, not in the passes.
//!
//! A *stretch* is a run of nodes with no module pass. Each function goes through a whole stretch on one thread, and
//! sees the others as they were before it. The results are then merged in text order. If a pass of the stretch wants
//! callees first, the functions go in *waves*, and each sees the results of the waves before its own.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use ir_syntax::edit::{Change, LeftUse};
use ir_syntax::ir::{AttributeKind, Function, Name};
use ir_syntax::{Module, Snapshot, print};
use rustc_hash::FxHashSet;

use super::table::Gate;
use super::tree::{Node, Pipeline};
use super::{Outcome, PassError, Settings, Step};
use crate::analysis::call_graph::{CallGraph, CallGraphCache};
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, ModuleContext, Pass, Remark, Role, Scope, Shared, pointee_checker};
use crate::schedule::largest_first;
use crate::semantics::memo::CallMemo;
use crate::semantics::program::Program;

static NEVER: AtomicBool = AtomicBool::new(false);

/// An instance, or the `jump` that cleans up after it. Turns sort in running order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    instance: usize,
    is_cleanup: bool,
}

/// What happened to one function in one stretch.
#[derive(Default)]
struct Journey {
    result: Option<Function>,
    remarks: Vec<Remark>,
    times: Vec<(Turn, Duration)>,
    steps: Vec<Step>,
    /// The function after each turn that changed it, if those are to be verified.
    versions: Vec<(Turn, Function)>,
}

pub(super) struct Manager<'a> {
    pipeline: &'a Pipeline,
    module: &'a Module,
    settings: &'a Settings<'a>,
    /// Where to print and verify each step, if that is wanted.
    verify_in: Option<&'a Snapshot>,
    /// The functions that passes may change.
    chosen: Vec<Name>,
    has_errors: bool,
    checks_pointees: bool,
    /// How many instances have run, counted for each function.
    turns_taken: AtomicUsize,
    times: BTreeMap<Turn, Duration>,
    call_graphs: CallGraphCache,
    outcome: Outcome,
}

impl<'a> Manager<'a> {
    pub(super) fn new(
        pipeline: &'a Pipeline,
        module: &'a Module,
        settings: &'a Settings<'a>,
        verify_in: Option<&'a Snapshot>,
    ) -> Self {
        let (chosen, times, call_graphs, outcome) = Default::default();
        let has_errors = settings.function.is_none() && module.diagnostics().iter().any(|found| found.is_error());
        Self {
            pipeline,
            module,
            settings,
            verify_in,
            chosen,
            has_errors,
            checks_pointees: pointee_checker(module).is_some(),
            turns_taken: AtomicUsize::new(0),
            times,
            call_graphs,
            outcome,
        }
    }

    pub(super) fn run(mut self) -> Result<Outcome, PassError> {
        if self.pipeline.passes().next().is_some() {
            self.choose_functions();
            self.run_nodes(&self.pipeline.nodes)?;
        }
        let times = self.times.iter().map(|(&turn, &time)| (self.name(turn), time)).collect();
        Ok(Outcome { times, ..self.outcome })
    }

    fn choose_functions(&mut self) {
        let module = self.module;
        let asked: Vec<_> = match self.settings.function {
            Some(name) => module.function(name).into_iter().collect(),
            None => module.functions().collect(),
        };
        for function in asked.into_iter().filter(|&function| module.first_error_in(function).is_none()) {
            let skip = !self.settings.ignore_optnone
                && module.has_attribute(function.header().attributes, AttributeKind::OptNone);
            if skip { &mut self.outcome.skipped } else { &mut self.chosen }.push(function.name());
        }
    }

    fn run_nodes(&mut self, nodes: &[Node]) -> Result<(), PassError> {
        let pipeline = self.pipeline;
        let go_together = |one: &Node, next: &Node| {
            pipeline.is_per_function(one)
                && pipeline.is_per_function(next)
                && pipeline.wants_callees_first(one) == pipeline.wants_callees_first(next)
        };
        for run in nodes.chunk_by(go_together) {
            match run {
                [node @ Node::Instance(index)] if !pipeline.is_per_function(node) => self.run_module_pass(*index)?,
                [node @ Node::Group { nodes, .. }] if !pipeline.is_per_function(node) => self.run_nodes(nodes)?,
                stretch => self.run_stretch(stretch)?,
            }
        }
        Ok(())
    }

    fn run_stretch(&mut self, nodes: &[Node]) -> Result<(), PassError> {
        let is_ordered =
            self.settings.function.is_none() && nodes.iter().any(|node| self.pipeline.wants_callees_first(node));
        let calls = is_ordered.then(|| self.call_graphs.get(Program::new(self.module, &self.outcome.change)));
        let waves = calls.as_ref().map_or_else(|| vec![self.chosen.clone()], |calls| calls.callees_first(&self.chosen));
        let mut versions = BTreeMap::<Turn, Vec<Function>>::new();
        let mut so_far = self.verify_in.map(|_| self.outcome.change.clone()).unwrap_or_default();
        for wave in waves {
            for journey in self.run_wave(nodes, &wave, calls.as_deref())? {
                journey
                    .versions
                    .into_iter()
                    .for_each(|(turn, version)| versions.entry(turn).or_default().push(version));
                journey.result.into_iter().for_each(|function| self.outcome.change.set_function(function));
                journey.times.into_iter().for_each(|(turn, time)| *self.times.entry(turn).or_default() += time);
                self.outcome.remarks.extend(journey.remarks);
                self.outcome.steps.extend(journey.steps);
            }
        }
        versions.into_iter().try_for_each(|(turn, functions)| {
            functions.into_iter().for_each(|function| so_far.set_function(function));
            self.verify(turn, &so_far)
        })
    }

    fn run_wave(&self, nodes: &[Node], wave: &[Name], calls: Option<&CallGraph>) -> Result<Vec<Journey>, PassError> {
        let (module, earlier, checks_pointees) = (self.module, &self.outcome.change, self.checks_pointees);
        let shared = Shared {
            module,
            earlier,
            cancelled: self.cancelled(),
            checks_pointees,
            keeps_remarks: self.settings.keep_remarks,
            calls,
        };
        let travel = |_, function: &Arc<Function>| {
            let memo = CallMemo::default();
            let (mut cx, mut journey) = (FunctionContext::new(shared, function), Journey::default());
            (cx.focus, cx.cpu) = (self.settings.focus, self.settings.cpu);
            cx.memo = Some(&memo);
            self.run_on_function(nodes, &mut cx, &mut journey)?;
            if cx.editor.revision() > 0 {
                journey.result = Some(cx.editor.into_function().expect("each turn was checked"));
            }
            Ok(journey)
        };
        let functions: Vec<_> =
            wave.iter().filter_map(|&name| self.outcome.change.function(self.module, name)).collect();
        // Every function is tried, so that of several errors the one that is given does not depend on threads.
        largest_first(&functions, travel).into_iter().collect()
    }

    fn run_on_function(
        &self,
        nodes: &[Node],
        cx: &mut FunctionContext<'_>,
        journey: &mut Journey,
    ) -> Result<(), PassError> {
        for node in nodes {
            match *node {
                Node::Group { gate: Some(Gate::HasLoops), .. } if cx.loops().is_empty() => {}
                Node::Group { ref nodes, .. } => self.run_on_function(nodes, cx, journey)?,
                Node::Instance(instance) if self.pipeline.instances[instance].enabled => {
                    let (turn, graph) = (Turn { instance, is_cleanup: false }, cx.editor.graph_revision());
                    self.take_turn(turn, cx, journey)?;
                    self.count_turn();
                    if self.pipeline.cleans_up_after(self.pass(turn)) && cx.editor.graph_revision() != graph {
                        self.take_turn(Turn { is_cleanup: true, ..turn }, cx, journey)?;
                    }
                }
                Node::Instance(_) => {}
            }
        }
        Ok(())
    }

    fn count_turn(&self) {
        let Some(progress) = self.settings.progress else { return };
        let percentage = |turns: usize| (100 * turns / (self.chosen.len() * self.pipeline.instances.len())) as u32;
        let turns = self.turns_taken.fetch_add(1, Ordering::Relaxed);
        if percentage(turns + 1) > percentage(turns) {
            // Nobody may be listening any more.
            _ = progress.send(percentage(turns + 1));
        }
    }

    fn take_turn(&self, turn: Turn, cx: &mut FunctionContext<'_>, journey: &mut Journey) -> Result<(), PassError> {
        cx.role = if turn.is_cleanup { Role::Cleanup } else { self.pipeline.instances[turn.instance].role };
        let (changed, time) = self.guarded(turn, Some(cx.editor.name()), || cx.run(self.pass(turn)))?;
        cx.editor.check().map_err(|left| self.left_use(turn, cx.editor.name(), &left))?;
        let remarks = cx.take_remarks();
        if changed {
            journey.steps.extend(self.step(turn, &cx.editor, &remarks));
            journey.versions.extend(self.verify_in.map(|_| (turn, Function::clone(&cx.editor))));
        }
        journey.times.push((turn, time));
        journey.remarks.extend(remarks);
        Ok(())
    }

    fn run_module_pass(&mut self, instance: usize) -> Result<(), PassError> {
        let turn = Turn { instance, is_cleanup: false };
        let (module, pass) = (self.module, self.pass(turn));
        let (Scope::Module(code), true) = (pass.scope, self.pipeline.instances[instance].enabled) else {
            return Ok(());
        };
        // A statement that did not parse may have been the only use of a function.
        if pass.obstacle(module).is_some() || self.settings.function.is_some() || self.has_errors {
            return Ok(());
        }
        let chosen: FxHashSet<Name> = self.chosen.iter().copied().collect();
        let may_change = &|function: &Function| chosen.contains(&function.name());
        let (mut change, mut remarks) = (self.outcome.change.clone(), Vec::new());
        let mut cx = ModuleContext {
            module,
            change: &mut change,
            may_change,
            pass,
            remarks: &mut remarks,
            keeps_remarks: self.settings.keep_remarks,
            cancelled: self.cancelled(),
            call_graphs: &self.call_graphs,
            left_use: None,
        };
        let ((), time) = self.guarded(turn, None, || code(&mut cx))?;
        if let Some((function, left)) = cx.left_use {
            return Err(self.left_use(turn, function, &left));
        }
        self.verify(turn, &change)?;
        for function in change.functions() {
            let is_new = self.outcome.change.global(module, function.name()).is_none();
            self.chosen.extend(is_new.then(|| function.name()));
            if self.outcome.change.function(module, function.name()).is_none_or(|old| !Arc::ptr_eq(old, function)) {
                self.outcome.steps.extend(self.step(turn, function, &[]));
            }
        }
        self.times.insert(turn, time);
        self.outcome.remarks.extend(remarks.into_iter().filter(|_| self.settings.keep_remarks));
        self.outcome.change = change;
        Ok(())
    }

    /// Times a pass's work, unless it panics or is cancelled. What it worked on is then thrown away.
    fn guarded<T>(
        &self,
        turn: Turn,
        function: Option<Name>,
        work: impl FnOnce() -> T,
    ) -> Result<(T, Duration), PassError> {
        let go_on = || if self.cancelled().load(Ordering::Relaxed) { Err(PassError::Cancelled) } else { Ok(()) };
        go_on()?;
        let start = Instant::now();
        let result = catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            let function = function.map(|name| self.module.context().show_name('@', name));
            PassError::panic(&self.culprit(turn), function, &*payload)
        })?;
        go_on().map(|()| (result, start.elapsed()))
    }

    fn left_use(&self, turn: Turn, function: Name, left: &LeftUse) -> PassError {
        PassError::left_use(&self.culprit(turn), self.module.context().show_name('@', function), left)
    }

    fn verify(&mut self, turn: Turn, change: &Change) -> Result<(), PassError> {
        let Some(snapshot) = self.verify_in else { return Ok(()) };
        let committed =
            snapshot.commit(self.module, change).map_err(|failure| PassError::invalid(&self.culprit(turn), failure))?;
        if self.settings.keep_snapshots {
            self.outcome.snapshots.push((self.name(turn), self.pass(turn), committed.snapshot));
        }
        Ok(())
    }

    fn step(&self, turn: Turn, function: &Function, remarks: &[Remark]) -> Option<Step> {
        self.settings.keep_steps.then(|| Step {
            instance: self.name(turn),
            pass: self.pass(turn),
            function: function.name(),
            text: print::function_keeping_numbers(self.module, function),
            remarks: remarks.to_vec(),
        })
    }

    fn cancelled(&self) -> &'a AtomicBool {
        self.settings.cancelled.unwrap_or(&NEVER)
    }

    fn pass(&self, turn: Turn) -> &'static Pass {
        if turn.is_cleanup { &jump::PASS } else { self.pipeline.instances[turn.instance].pass }
    }

    fn name(&self, turn: Turn) -> String {
        let name = &self.pipeline.instances[turn.instance].name;
        if turn.is_cleanup { format!("{} after {name}", jump::PASS.name) } else { name.clone() }
    }

    fn culprit(&self, turn: Turn) -> String {
        format!("the pass `{}`", self.name(turn))
    }
}
