//! A refutation in words and places.

use ir_syntax::Span;
use ir_syntax::ir::{Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::execution::{Event, Happening};
use super::harness::{ENTRY, replay};
use super::limits::{Attempt, Unknown};
use super::refinement::{Candidate, Part, Refinement, Violation, refines};
use super::symbolic::{Scalars, State};
use super::witness::{Held, Target, Witness, spelled};
use crate::run::Ending;
use crate::semantics::operations::scalar_types;

const SOURCE: usize = 0;
const TARGET: usize = 1;

/// Inputs on which the target does what the source could not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// What differs, as a clause.
    pub message: String,
    /// In the target, the instruction where the two part.
    pub place: Span,
    /// The size of each object that has no name, and what was read of the memory at the entry.
    pub memory: Vec<String>,
    pub source: Trace,
    pub target: Trace,
    /// Whether the interpreter has seen the same.
    pub is_replayed: bool,
}

/// One function's part in a counterexample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// Each parameter, and then each instruction as often as it ran, with its value.
    pub values: Vec<(Value, String)>,
    /// IR that may follow the function's module. It defines [`Counterexample::ENTRY`], which calls it on these inputs.
    pub harness: Option<String>,
}

impl Counterexample {
    /// The function that a harness defines, without its `@`.
    pub const ENTRY: &str = ENTRY;
}

impl Witness<'_, '_> {
    /// `is_loose` if either function may do several things on the same inputs.
    pub(super) fn counterexample(mut self, refinement: &Refinement, is_loose: bool) -> Attempt<Counterexample> {
        let values = [SOURCE, TARGET].map(|side| self.values(side));
        let violation = refinement.violations.iter().find(|violation| self.holds(violation.0));
        let (message, inst, is_about_result) = match violation.map(|violation| &violation.1) {
            Some(&Violation::Undefined(at)) => {
                let failure = &self.runs[TARGET].failures[at];
                (format!("the target's behaviour is undefined, because {}", failure.reason), failure.inst, false)
            }
            Some(Violation::Unmatched(at, candidates)) => self.mismatch(&self.runs[TARGET].events[*at], candidates),
            None => return Err(Unknown::Other("a counterexample does not hold, which is a fault in irlsp".to_owned())),
        };
        let function = self.sides[TARGET].function;
        let place = function.absolute(inst.map_or(function.header().name_span, |inst| function.span(inst)));
        let [source, target] = values.map(|values| Trace { values, harness: None });
        let (source, target) =
            (Trace { harness: self.harness(SOURCE), ..source }, Trace { harness: self.harness(TARGET), ..target });
        let is_replayed = !is_loose && self.replays([&source, &target], is_about_result)?;
        Ok(Counterexample { message, place, memory: self.memory(), source, target, is_replayed })
    }

    /// The interpreter lays memory out in its own way, so it can overrule only where there is none.
    fn replays(&self, traces: [&Trace; 2], is_about_result: bool) -> Attempt<bool> {
        let has_memory = !self.unnamed.is_empty() || self.runs.iter().any(|run| !run.names.is_empty());
        let [source, target] = [SOURCE, TARGET].map(|side| replay(self.sides[side], traces[side].harness.as_ref()?));
        match (source, target) {
            (Some(Ending::Returned(_)), Some(Ending::Undefined(..))) => Ok(true),
            (Some(Ending::Returned(old)), Some(Ending::Returned(new))) if old != new || !is_about_result => {
                Ok(old != new)
            }
            (Some(Ending::Undefined(..)), _) | (Some(Ending::Returned(_)), Some(Ending::Returned(_)))
                if !has_memory =>
            {
                Err(Unknown::Other(
                    "the interpreter does not confirm a counterexample, which is a fault in irlsp".to_owned(),
                ))
            }
            _ => Ok(false),
        }
    }

    fn values(&mut self, side: usize) -> Vec<(Value, String)> {
        let (function, types, mut all) = (self.sides[side].function, self.sides[side].types, Vec::new());
        for (index, param) in function.params().iter().enumerate() {
            let mut lanes = self.argument(index).into_iter();
            let mut scalar =
                |ty| lanes.next().flatten().map_or_else(|| "undef".to_owned(), |lane| self.show_scalar(lane, ty, side));
            all.push((Value::Param(index as u32), spelled(types, param.ty, false, &mut scalar)));
        }
        let failure = self.runs[side]
            .failures
            .iter()
            .find(|failure| self.holds(failure.condition))
            .map_or(usize::MAX, |it| it.steps);
        for step in self.runs[side].steps.iter().take(failure).filter(|step| function.ty(step.inst) != Type::VOID) {
            if self.holds(step.guard) {
                all.push((step.inst.into(), self.show(&step.value, function.ty(step.inst), side)));
            }
        }
        all
    }

    fn memory(&mut self) -> Vec<String> {
        let mut runs: Vec<(Target, i128, String)> = Vec::new();
        for (target, held) in self.given_memory() {
            match (held, runs.last_mut()) {
                (Held::Pointer(pointer), _) => runs.push((
                    target,
                    -1,
                    format!("a pointer to {}", self.show_scalar(pointer, Type::pointer(0), TARGET)),
                )),
                (Held::Byte(byte), Some((start, count, text)))
                    if target == (Target { offset: start.offset + *count, ..*start }) =>
                {
                    (*count, *text) = (*count + 1, format!("{text} {}", self.show_bytes(&[byte])));
                }
                (Held::Byte(byte), _) => runs.push((target, 1, self.show_bytes(&[byte]))),
            }
        }
        let mut lines = Vec::new();
        for (at, (id, size, start)) in self.unnamed.clone().into_iter().enumerate() {
            let (t, object) = (self.t, self.t.object(id));
            let traits = [
                (t.is_read_only(object), ", and is constant"),
                (t.is_freed(object, State::no_calls(t)), ", and has been freed"),
            ];
            let traits: String = traits.into_iter().filter(|it| self.holds(it.0)).map(|it| it.1).collect();
            lines.push(format!("object {} has {} bytes at {:#x}{traits}", at + 1, size.unsigned(), start.unsigned()));
        }
        lines.extend(
            runs.into_iter().map(|(start, _, text)| format!("{} holds {text}", self.show_target(start, TARGET))),
        );
        lines
    }

    /// As a verb and its object.
    fn action(&self, event: &Event, side: usize) -> String {
        let function = self.sides[side].function;
        match (&event.what, function.op(event.inst)) {
            (Happening::Call(_), op) if op.call().is_some() => {
                format!("calls `{}`", function.show_value(function.operand(event.inst, 0)))
            }
            (Happening::Call(_), op) => format!("runs a `{}` that others see", op.name()),
            (Happening::Return, _) => "returns".to_owned(),
            (Happening::Unwind, _) => "lets an exception out".to_owned(),
            (Happening::Halt, _) => "never returns".to_owned(),
        }
    }

    /// The message, the place, and whether it is the result that differs.
    fn mismatch(&mut self, event: &Event, candidates: &[Candidate]) -> (String, Option<Inst>, bool) {
        let (t, function, action) = (self.t, self.sides[TARGET].function, self.action(event, TARGET));
        let is_return = event.what == Happening::Return;
        let taken = self.runs[TARGET].returns.iter().find(|it| is_return && self.holds(it.1));
        let inst = taken.map_or(event.inst, |entry| entry.0);
        let candidate = candidates.iter().find(|candidate| self.holds(candidate.is_simultaneous));
        let message = match candidate
            .and_then(|it| it.parts.iter().find(|part| !self.holds(part.1)))
            .map(|part| &part.0)
        {
            None | Some(Part::Callee) => {
                let events = &self.runs[SOURCE].events;
                let is_then =
                    |it: &&Event| self.holds(t.and(it.state.guard(t), t.equal(it.state.time, event.state.time)));
                match events.iter().find(is_then).map(|it| self.action(it, SOURCE)) {
                    Some(other) if other != action => format!("the target {action} where the source {other}"),
                    Some(_) => format!("the target {action} in another way than the source"),
                    None => format!("the target {action}, and the source does not"),
                }
            }
            Some(Part::Vow(promise)) => format!("the target {action}, and only its call promises that {promise}"),
            Some(Part::Values(old, new)) if is_return => {
                let [old, new] = [(old, SOURCE), (new, TARGET)]
                    .map(|(lanes, side)| self.show(lanes, self.sides[side].function.result_type(), side));
                let note = if old == new { ", with another provenance" } else { "" };
                return (
                    format!("the source returns {old}, and the target {new}{note}"),
                    Some(self.parting(inst)),
                    true,
                );
            }
            Some(Part::Values(old, new)) => {
                let lane = old.iter().zip(new).position(|(&old, &new)| !self.holds(refines(t, old, new))).unwrap_or(0);
                let types = function
                    .call_args(inst)
                    .iter()
                    .flat_map(|&it| scalar_types(self.sides[TARGET].types, function.ty(it), usize::MAX / 8))
                    .flatten();
                let types: Vec<Type> = types.collect();
                let ty = if types.len() == new.len() { types[lane] } else { Type::int(t.width(new[lane].bits)) };
                let [old, new] =
                    [(old, SOURCE), (new, TARGET)].map(|(lanes, side)| self.show_scalar(lanes[lane], ty, side));
                return (
                    format!("the target {action} with {new}, and the source with {old}"),
                    Some(self.parting(inst)),
                    false,
                );
            }
            Some(Part::Bytes(place, old, new)) => {
                let has_other_origin =
                    old.iter().zip(new).any(|(old, new)| !self.holds(t.is_same_object(old.origin, new.origin)));
                let (target, old, new) =
                    (self.target(place.origin, place.address, TARGET), self.show_bytes(old), self.show_bytes(new));
                let note = if old == new && has_other_origin { " with another provenance" } else { "" };
                format!(
                    "when the target {action}, {} holds {new}{note}, and in the source {old}",
                    self.show_target(target, TARGET)
                )
            }
            Some(&Part::Lifetime(origin)) => {
                let target =
                    self.target(origin, t.number(self.sides[TARGET].types.data_layout().pointer_bits(0), 0), TARGET);
                format!(
                    "when the target {action}, {} is dead in only one of the two",
                    self.show_target(Target { offset: 0, ..target }, TARGET)
                )
            }
        };
        (message, Some(inst), false)
    }

    /// Goes back from a use through operands that are wrong already: poison, or unlike the source's value of their name.
    fn parting(&mut self, user: Inst) -> Inst {
        let (t, [source, target]) = (self.t, self.sides.map(|side| side.function));
        let [old, new] = self.runs.each_ref().map(|run| {
            run.steps
                .iter()
                .filter(|step| self.holds(step.guard))
                .map(|it| (it.inst, &it.value))
                .collect::<FxHashMap<Inst, &Scalars>>()
        });
        let old: FxHashMap<String, &Scalars> =
            old.into_iter().map(|(inst, value)| (source.show_value(inst), value)).collect();
        let mut path = vec![user];
        while let Some(&inst) = path.last() {
            let is_first = path.len() == 1 && target.op(inst) == Op::Ret;
            let is_poison = |this: &mut Self, inst: &Inst| {
                new.get(inst).is_some_and(|lanes| this.holds(t.any(lanes.iter().map(|it| it.poison))))
            };
            let follows_poison = path.len() == 1 || is_poison(self, &inst);
            let is_wrong = |operand: &Inst| match (old.get(&target.show_value(*operand)), new.get(operand)) {
                _ if path.contains(operand) => false,
                (Some(old), Some(new))
                    if old.iter().map(|it| t.width(it.bits)).eq(new.iter().map(|it| t.width(it.bits))) =>
                {
                    is_first || !self.holds(t.all(old.iter().zip(*new).map(|(&old, &new)| refines(t, old, new))))
                }
                (_, new) => new.is_some() && (is_first || follows_poison && is_poison(self, operand)),
            };
            match target.operands(inst).iter().filter_map(|operand| operand.inst()).find(is_wrong) {
                Some(operand) => path.push(operand),
                None => return inst,
            }
        }
        user
    }
}
