//! Code of which only the effects are known.
//!
//! Code with effects is an event. What it does is an unknown function of how many came before, so it is the same for
//! both functions as long as their events agree. Code with no effects is an unknown function of all that it sees.

use std::rc::Rc;

use ir_syntax::ir::{Inst, MemoryEffects, MemoryLocation, ModRef, Op, Type, Value};

use super::executor::Executor;
use super::record::{Event, Happening};
use super::vows::Vow;
use crate::prove::limits::Attempt;
use crate::prove::symbolic::{Change, Reach, Scalar, Scalars};
use crate::prove::terms::{Term, Terms};
use crate::semantics::effects::Effects;

/// A pointer among the arguments.
pub(super) struct Given {
    pub(super) origin: Term,
    pub(super) access: ModRef,
    pub(super) is_captured: bool,
}

pub(super) struct Opaque {
    /// A hash of what must be alike in two such besides the rest, such as the types.
    pub(super) form: u64,
    pub(super) callee: Option<Scalar>,
    pub(super) values: Scalars,
    pub(super) pointers: Vec<Given>,
    pub(super) memory: MemoryEffects,
    pub(super) effects: Effects,
    pub(super) vows: Vec<Vow>,
}

/// All that one run of the code does is an unknown function of this.
struct Behaviour {
    name: String,
    key: Vec<Term>,
}

impl Behaviour {
    fn answer(&self, t: &Terms, question: &str, width: u32) -> Term {
        t.apply(&format!("{} {question}", self.name), width, &self.key)
    }
}

impl Executor<'_, '_> {
    pub(super) fn run_opaque(&mut self, inst: Inst, code: &Opaque) -> Attempt<Scalars> {
        // What can run anywhere has no effects, whatever its other attributes allow.
        let may_trap = code.effects.contains(Effects::MAY_TRAP);
        let is_event = may_trap && code.effects.intersects(Effects::WRITES | Effects::PLACED);
        self.calls_unknown_code |= may_trap || code.effects.contains(Effects::READS);
        for given in &code.pointers {
            if given.is_captured { self.escape(given.origin) } else { self.expose(given.origin) }
        }
        let seen =
            if code.effects.contains(Effects::READS) { self.state.version } else { self.t.like(self.state.version, 0) };
        self.hold_to_first_call(inst, code, Some(seen).filter(|_| !is_event));
        let behaviour = if is_event { self.as_event(code) } else { self.as_function(inst, code, seen) };
        if may_trap && self.frame.function.call_info(inst).is_some() {
            self.endings(inst, code.effects, &behaviour)?;
        }
        self.unknown_value(&behaviour, "result", self.frame.function.ty(inst))
    }

    /// Calls of one function that are modelled apart may in truth agree.
    fn hold_to_first_call(&mut self, inst: Inst, code: &Opaque, seen: Option<Term>) {
        let (function, Some(callee)) = (self.frame.function, code.callee) else { return };
        let is_variadic =
            function.call_info(inst).is_some_and(|it| function.context().function_parts(it.function_type).2);
        let own = (if is_variadic { 0 } else { code.form }, seen);
        if *self.world.first_calls.entry(callee.bits).or_insert(own) != own {
            self.world.doubt(self.t.truth(true), "whether two calls of one function do the same");
        }
    }

    fn as_function(&mut self, inst: Inst, code: &Opaque, seen: Term) -> Behaviour {
        let (t, mut key) = (self.t, Vec::from_iter(code.callee.map(|it| it.bits)));
        for (&given, frozen) in code.values.iter().zip(self.domain.undefs.frozen(&code.values)) {
            let (is_open, poison) = (self.domain.undefs.settled(given).1, frozen.poison);
            self.doubt_if(t.and(is_open, t.truth(self.side.is_source)), "what a callee makes of poison or `undef`");
            let object = t.choose(poison, t.object_of(t.nowhere()), t.object_of(frozen.origin));
            key.extend([t.choose(poison, t.like(frozen.bits, 0), frozen.bits), object, poison, is_open]);
        }
        self.claim_call_attributes(inst, Some(t.apply("call", 32, &key)), true, |_| false);
        key.push(seen);
        let behaviour = Behaviour { name: code.form.to_string(), key };
        if code.effects.contains(Effects::MAY_TRAP) {
            self.undefined_if(behaviour.answer(t, "is undefined", 1), "the callee's may be");
        }
        if code.effects.contains(Effects::UNWINDS | Effects::MAY_TRAP) {
            self.doubt_if(behaviour.answer(t, "unwinds", 1), "whether a callee that writes no memory can throw");
        }
        behaviour
    }

    fn reach(&self, code: &Opaque, counts: fn(ModRef) -> bool) -> Reach {
        let given =
            code.pointers.iter().filter(|it| counts(it.access.intersection(code.memory.at(MemoryLocation::Argument))));
        let has_rest = [MemoryLocation::Other, MemoryLocation::Errno].into_iter().any(|it| counts(code.memory.at(it)));
        Reach { arguments: given.map(|it| it.origin).collect(), has_rest, captured: self.state.captured.clone() }
    }

    /// Records the event, and lets it change memory.
    fn as_event(&mut self, code: &Opaque) -> Behaviour {
        let (t, time) = (self.t, self.state.time);
        let (read, written) = (self.reach(code, ModRef::reads), self.reach(code, ModRef::writes));
        let has_seen_all = read.has_rest && written.has_rest;
        // What the callee leaves unwritten is seen later, but the model forgets it now.
        let reach = self.reach(code, |access| access != ModRef::None);
        if (reach.has_rest, &reach.arguments) != (read.has_rest, &read.arguments) {
            self.doubt("what a callee that does not read memory leaves of it");
        }
        let (what, values, vows, state) =
            (Happening::Call(code.form), code.values.clone(), code.vows.clone(), self.state.clone());
        self.run.events.extend(self.inst.map(|inst| Event {
            inst,
            what,
            callee: code.callee,
            values,
            state,
            reach,
            vows,
        }));
        self.run.has_slight_calls |= !has_seen_all && !code.effects.contains(Effects::MAY_NOT_RETURN);
        self.state.time = t.add(time, t.like(time, 1));
        let earlier = if has_seen_all && self.state.captured.is_empty() {
            t.like(self.state.version, 0)
        } else {
            self.state.version
        };
        self.state.version = t.apply("is called", t.width(earlier), &[time, earlier]);
        if code.effects.contains(Effects::FREES) {
            self.run.has_unsure_frees |= !written.has_rest;
            self.let_callee_free(time);
        }
        if written.has_rest || !written.arguments.is_empty() {
            self.change_memory(Change::Call { time, reach: Rc::new(written), has_seen_all });
        }
        Behaviour { name: "event".to_owned(), key: vec![time] }
    }

    /// Follows a call where it never returns and where it throws, and goes on where it does neither.
    fn endings(&mut self, inst: Inst, effects: Effects, behaviour: &Behaviour) -> Attempt {
        let (t, function) = (self.t, self.frame.function);
        let ways = [
            (Happening::Halt, "halts", Effects::MAY_NOT_RETURN, "the call is `willreturn`"),
            (Happening::Unwind, "unwinds", Effects::UNWINDS, "the call is `nounwind`"),
        ];
        for (what, question, effect, objection) in ways {
            let happens = behaviour.answer(t, question, 1);
            match self.landing_pad(inst) {
                _ if !effects.contains(effect) => {
                    self.undefined_if(happens, objection);
                    continue;
                }
                Some(pad) if what == Happening::Unwind => {
                    let exception = self.unknown_value(behaviour, "exception", function.ty(pad))?;
                    self.jump(inst, function.block_of(pad), happens, Some(exception))?;
                }
                _ => self.end(what, happens, Scalars::new()),
            }
            self.state.narrow(t, t.not(happens));
        }
        Ok(())
    }

    pub(super) fn landing_pad(&self, inst: Inst) -> Option<Inst> {
        let function = self.frame.function;
        let (Op::Invoke(_), &[.., Value::Block(block)]) = (function.op(inst), function.operands(inst)) else {
            return None;
        };
        function.first_non_phi(block)
    }

    fn unknown_value(&mut self, behaviour: &Behaviour, role: &str, ty: Type) -> Attempt<Scalars> {
        let t = self.t;
        let lane = |(at, (ty, width)): (usize, (Type, u32))| {
            let origin = || {
                t.foreign_origin(
                    &format!("{} {role} {at} points", behaviour.name),
                    &behaviour.key,
                    &self.state.captured,
                )
            };
            let (bits, poison) = (
                behaviour.answer(t, &format!("{role} {at}"), width),
                behaviour.answer(t, &format!("{role} {at} is poison"), 1),
            );
            Scalar { bits, origin: if ty.is_ptr() { origin() } else { t.nowhere() }, poison }
        };
        Ok(self.lanes_of(ty)?.into_iter().enumerate().map(lane).collect())
    }
}
