//! Code of which only the attributes are known.
//!
//! A call with effects is an event. What it does is an unknown function of how many came before, so it is the same for
//! both functions as long as their events agree. A call with no effects is an unknown function of all that it sees.

use std::collections::BTreeSet;
use std::rc::Rc;

use ir_syntax::ir::{
    AttributeKind, ConstantKind, Flags, Inst, MemoryEffects, MemoryLocation, ModRef, Op, Payload, TailKind, Type, Value,
};
use ir_syntax::meaning::library::is_known_by_name;
use ir_syntax::meaning::{Intrinsic, Traits as AttributeTraits};

use super::claims::is_about_value;
use super::executor::Executor;
use super::operations::Typed;
use super::record::{Event, Happening};
use crate::prove::limits::{Attempt, Unknown, unsupported};
use crate::prove::symbolic::{Change, Leaf, Place, Reach, Scalar, Scalars};
use crate::prove::terms::Term;
use crate::semantics::effects::{CallEffects, Effects};

/// A pointer among the arguments.
struct Given {
    origin: Term,
    access: ModRef,
    is_captured: bool,
}

struct Opaque {
    form: String,
    callee: Option<Scalar>,
    values: Scalars,
    pointers: Vec<Given>,
    memory: MemoryEffects,
    effects: Effects,
    promises: BTreeSet<String>,
}

impl Executor<'_, '_> {
    /// What the attributes of a call rule out, beyond its ways of ending. Each is a clause.
    pub(super) fn promises_of(&self, inst: Inst) -> BTreeSet<String> {
        let (function, program, context) = (self.frame.function, self.program, self.side.module.context());
        let (CallEffects { effects, memory }, mut all) = (CallEffects::of(program, function, inst), BTreeSet::new());
        let mut limit = |access: ModRef, what: &str| {
            all.extend(
                [(access.reads(), "read"), (access.writes(), "write")]
                    .iter()
                    .filter(|it| !it.0)
                    .map(|it| format!("it does not {} {what}", it.1)),
            );
        };
        MemoryLocation::ALL.iter().for_each(|&it| {
            limit(memory.at(it), if it == MemoryLocation::Other { "other memory" } else { it.as_str() })
        });
        let pointers = || {
            function
                .call_args(inst)
                .iter()
                .enumerate()
                .filter(|it| context.scalar_type(function.ty(*it.1)).is_ptr())
                .map(|it| it.0)
        };
        for index in pointers() {
            limit(
                program.argument_access(function, inst, index).intersection(memory.at(MemoryLocation::Argument)),
                &format!("through argument {}", index + 1),
            );
        }
        all.extend(
            pointers()
                .filter(|&it| !program.captures(function, inst, it))
                .map(|it| format!("it does not capture argument {}", it + 1)),
        );
        all.extend((!effects.contains(Effects::FREES)).then(|| "it frees nothing".to_owned()));
        let is_other = |it: &ir_syntax::ir::Attribute| {
            use AttributeKind::*;
            it.memory_limit().is_none()
                && it.kind().is_some_and(|kind| {
                    !is_about_value(kind) && !matches!(kind, NoUnwind | NoReturn | WillReturn | Captures | NoCapture)
                })
        };
        all.extend(
            program
                .call_attributes(function, inst)
                .filter(is_other)
                .map(|it| format!("it is `{}`", context.show_attribute(it))),
        );
        for index in 0..function.call_args(inst).len() {
            all.extend(
                program
                    .argument_attributes(function, inst, index)
                    .filter(is_other)
                    .map(|it| format!("argument {} is `{}`", index + 1, context.show_attribute(it))),
            );
        }
        all.extend(program.gives_new_memory(function, inst).then(|| "its result is `noalias`".to_owned()));
        let is_tail =
            function.call_info(inst).is_some_and(|info| matches!(info.tail, Some(TailKind::Tail | TailKind::MustTail)));
        all.extend(
            (is_tail && self.run.exposed.iter().any(|it| !it.is_on_heap))
                .then(|| "it leaves the caller's stack alone".to_owned()),
        );
        all
    }

    /// All of a call but its values and its promises.
    fn form_of(&self, inst: Inst) -> String {
        let (function, context) = (self.frame.function, self.side.module.context());
        let Some(info) = function.call_info(inst) else { return String::new() };
        let mut form = format!("{} {}", info.convention, context.show_type(info.function_type));
        for (index, &argument) in function.call_args(inst).iter().enumerate() {
            let is_abi = |it: &ir_syntax::ir::Attribute| it.row(context).traits.contains(AttributeTraits::ABI);
            let abi: BTreeSet<String> = self
                .program
                .argument_attributes(function, inst, index)
                .filter(is_abi)
                .map(|it| context.show_attribute(it))
                .collect();
            let text = argument.metadata().and_then(|it| context.metadata_text(it)).map(String::from_utf8_lossy);
            form += &format!(", {} {abi:?} {text:?}", context.show_type(function.ty(argument)));
        }
        info.bundles.iter().for_each(|bundle| form += &format!(" {:?} {}", &context[bundle.tag], bundle.len));
        form
    }

    /// The callee, unless the form must name it. There is a doubt if more is known of it than its attributes.
    fn callee_of(&mut self, inst: Inst, form: &mut String) -> Attempt<Option<Scalar>> {
        let (t, function, module) = (self.t, self.frame.function, self.side.module);
        let (operand, name) =
            (function.operand(inst, 0), format!("`{}`", function.show_value(function.operand(inst, 0))));
        let is_assembly = function.constant(operand).is_some_and(|it| matches!(it.kind, ConstantKind::Asm(_)));
        let is_declared = self.program.callee(function, inst).is_some_and(|it| it.is_declaration())
            && !function.callee(inst).is_some_and(|name| is_known_by_name(&module.context().name_text(name)));
        match function.called_intrinsic(inst) {
            Some(Intrinsic::Trap) => {}
            None if is_declared => {}
            None if function.callee(inst).is_none() && !is_assembly => {}
            _ => self.doubt(format!("what {name} does")),
        }
        if is_assembly || function.called_intrinsic(inst).is_some() {
            *form += &name;
            return Ok(None);
        }
        let pointer = self.scalar_operand(operand)?;
        let pointer = self.demand(pointer, "it calls poison or `undef`");
        if !self.is_null_valid(function.ty(operand)) && function.callee(inst).is_none() {
            self.undefined_if(t.is(pointer.bits, 0), "it calls null");
        }
        if function.callee(inst).is_none() {
            self.expose(pointer.origin);
            self.doubt_if(
                t.leaf_is(pointer.origin, |leaf| leaf.id.is_some()),
                "what is known of a function that is called through a pointer",
            );
        }
        Ok(Some(pointer))
    }

    pub(super) fn unknown_call(&mut self, inst: Inst, mut arguments: Vec<Typed>) -> Attempt<Scalars> {
        let (t, function, program, mut form) = (self.t, self.frame.function, self.program, self.form_of(inst));
        let (callee, CallEffects { effects, memory }) =
            (self.callee_of(inst, &mut form)?, CallEffects::of(program, function, inst));
        let count = arguments.len();
        arguments.extend(self.typed_operands(&function.operands(inst)[1 + count..])?);
        let (mut values, mut pointers) = (Scalars::new(), Vec::new());
        for (index, Typed { ty, scalars }) in arguments.into_iter().enumerate() {
            let scalars = self.under_fast_math(inst, ty, scalars)?;
            if let Some(Payload::Type(copied)) = program.argument_attribute(function, inst, index, AttributeKind::ByVal)
            {
                values.extend(self.copied_bytes(scalars[0], copied)?);
                continue;
            }
            let (access, is_captured) =
                (program.argument_access(function, inst, index), program.captures(function, inst, index));
            pointers.extend(scalars.iter().filter(|it| it.origin != t.nowhere()).map(|it| Given {
                origin: it.origin,
                access,
                is_captured,
            }));
            values.extend(scalars);
        }
        if let Some(pad) = self.landing_pad(inst).filter(|_| effects.contains(Effects::UNWINDS)) {
            self.doubt("which exceptions a `landingpad` catches");
            function.operands(pad).iter().for_each(|&clause| form += &function.show_value(clause));
            form += &format!(
                "{:?} {:?}",
                function.flags(pad),
                function.signature().personality.map(|it| function.show_value(it))
            );
        }
        let promises = self.promises_of(inst);
        if self.side.is_source
            && promises.iter().any(|it| {
                it.ends_with("`noalias`")
                    || it.ends_with("alone")
                    || it.contains("`initializes")
                    || it.contains("`dead_on")
                    || it.contains("`alloc")
            })
        {
            self.doubt("a promise of a call's attributes");
        }
        let result = self.run_opaque(inst, Opaque { form, callee, values, pointers, memory, effects, promises })?;
        self.under_fast_math(inst, function.ty(inst), result)
    }

    /// What a callee gets of a `byval` argument.
    fn copied_bytes(&mut self, pointer: Scalar, ty: Type) -> Attempt<Scalars> {
        let pointer = self.demand(pointer, "a `byval` pointer is poison or `undef`");
        let (place, size) =
            (Place::at(pointer, 1), self.side.types.size(ty).filter(|&size| size <= 4096).ok_or(Unknown::Size)?);
        self.check_access(place, self.t.like(place.address, size), false);
        let bytes = self.read(place, size as usize)?;
        bytes.iter().for_each(|byte| self.escape(byte.origin));
        Ok(bytes)
    }

    /// A volatile or atomic access, a fence, or `va_arg`. Others may see it, and it may see what they have done.
    pub(super) fn special_access(&mut self, inst: Inst) -> Attempt<Scalars> {
        let (t, function, context) = (self.t, self.frame.function, self.side.module.context());
        let (op, access) = (function.op(inst), function.op(inst).access());
        let operands = self.typed_operands(function.operands(inst))?;
        let mut form = format!("{} {:?} {}", op.name(), function.flags(inst), context.show_type(function.ty(inst)));
        form += &format!("{:?}", access.map(|it| (it.align, it.ordering, &context[it.sync_scope])));
        form += &match op {
            Op::AtomicRmw(op, _) => op.to_string(),
            Op::CmpXchg { failure, .. } => failure.to_string(),
            _ => operands.iter().map(|operand| context.show_type(operand.ty)).collect(),
        };
        self.doubt(format!(
            "what {} does",
            if function.flags(inst).contains(Flags::VOLATILE) {
                "a volatile access"
            } else if op == Op::VaArg {
                "`va_arg`"
            } else {
                "an atomic access"
            }
        ));
        let values: Scalars = operands.into_iter().flat_map(|operand| operand.scalars).collect();
        let pointers = values
            .iter()
            .filter(|it| it.origin != t.nowhere())
            .map(|it| Given { origin: it.origin, access: ModRef::ReadWrite, is_captured: true })
            .collect();
        let is_local = access.is_some_and(|it| it.ordering.is_none_or(|it| it <= ir_syntax::ir::Ordering::Monotonic));
        let memory = if is_local {
            MemoryEffects::only(MemoryLocation::Argument, ModRef::ReadWrite)
        } else {
            MemoryEffects::everywhere(ModRef::ReadWrite)
        };
        let effects = Effects::WRITES | Effects::MAY_TRAP | if is_local { Effects::empty() } else { Effects::FREES };
        self.claim_attachments(inst, None);
        self.run_opaque(
            inst,
            Opaque { form, callee: None, values, pointers, memory, effects, promises: BTreeSet::new() },
        )
    }

    fn reach(&self, call: &Opaque, counts: fn(ModRef) -> bool) -> Reach {
        let given =
            call.pointers.iter().filter(|it| counts(it.access.intersection(call.memory.at(MemoryLocation::Argument))));
        let has_rest = [MemoryLocation::Other, MemoryLocation::Errno].into_iter().any(|it| counts(call.memory.at(it)));
        Reach { arguments: given.map(|it| it.origin).collect(), has_rest, captured: self.state.captured.clone() }
    }

    fn run_opaque(&mut self, inst: Inst, call: Opaque) -> Attempt<Scalars> {
        let (t, is_event) = (
            self.t,
            call.effects.intersects(Effects::WRITES | Effects::PLACED) && call.effects.contains(Effects::MAY_TRAP),
        );
        self.calls_unknown_code |= is_event || call.effects.intersects(Effects::READS | Effects::MAY_TRAP);
        for given in &call.pointers {
            if given.is_captured { self.escape(given.origin) } else { self.expose(given.origin) }
        }
        let seen = (!is_event).then(|| {
            if call.effects.contains(Effects::READS) { self.state.version } else { t.like(self.state.version, 0) }
        });
        if let Some(callee) = call.callee {
            let first = self.world.first_calls.entry(callee.bits).or_insert_with(|| (call.form.clone(), seen)).clone();
            if first.1 != seen
                || first.0 != call.form
                    && self
                        .frame
                        .function
                        .call_info(inst)
                        .is_some_and(|it| !self.side.module.context().function_parts(it.function_type).2)
            {
                self.world.doubt(t.truth(true), "whether two calls of one function do the same");
            }
        }
        let (name, key) = if let Some(version) = seen {
            self.pure_key(&call, version)
        } else {
            ("call".to_owned(), vec![self.event(&call)])
        };
        let answer = |question: &str| t.apply(&format!("{name} {question}"), 1, &key);
        if !is_event && call.effects.contains(Effects::MAY_TRAP) {
            self.undefined_if(answer("is undefined"), "the callee's may be");
        }
        let (halts, unwinds) = (answer("halts"), answer("unwinds"));
        if !is_event && call.effects.contains(Effects::UNWINDS) {
            self.doubt_if(unwinds, "whether a callee that writes no memory can throw");
        }
        let is_call = self.frame.function.call_info(inst).is_some();
        for (happens, is_allowed, what) in
            [(halts, Effects::MAY_NOT_RETURN, Happening::Halt), (unwinds, Effects::UNWINDS, Happening::Unwind)]
        {
            match self.landing_pad(inst) {
                // A function that can be called anywhere needs no such test.
                _ if !is_call || !is_event && !call.effects.intersects(is_allowed | Effects::MAY_TRAP) => continue,
                _ if !call.effects.contains(is_allowed) => {
                    self.undefined_if(
                        happens,
                        if what == Happening::Halt { "the call is `willreturn`" } else { "the call is `nounwind`" },
                    );
                    continue;
                }
                Some(pad) if what == Happening::Unwind => {
                    let exception =
                        self.unknown_value(&format!("{name} exception"), &key, self.frame.function.ty(pad))?;
                    self.jump(inst, self.frame.function.block_of(pad), happens, Some(exception))?;
                }
                _ => self.end(what, happens, Scalars::new()),
            }
            self.state.narrow(t, t.not(happens));
        }
        if is_call && self.program.call_has(self.frame.function, inst, AttributeKind::NoReturn) {
            self.undefined_if(t.truth(true), "the call is `noreturn`");
            self.state.narrow(t, t.truth(false));
        }
        self.unknown_value(&name, &key, self.frame.function.ty(inst))
    }

    fn pure_key(&mut self, call: &Opaque, version: Term) -> (String, Vec<Term>) {
        let (t, values) = (self.t, self.domain.undefs.frozen(&call.values));
        if self.side.is_source {
            let is_open = t.or(t.truth(values != call.values), t.any(values.iter().map(|it| it.poison)));
            self.doubt_if(is_open, "what a callee makes of poison or `undef`");
        }
        for promise in call.promises.iter().filter(|_| call.callee.is_some()) {
            self.claim_throughout(
                format!("a call's promise that {promise}"),
                crate::prove::terms::hash_of(call.callee.map(|it| it.bits)),
            );
        }
        let parts = |it: &Scalar| {
            [
                t.choose(it.poison, t.like(it.bits, 0), it.bits),
                t.choose(it.poison, t.object_of(t.nowhere()), t.object_of(it.origin)),
                it.poison,
            ]
        };
        (
            call.form.clone(),
            [version].into_iter().chain(call.callee.map(|it| it.bits)).chain(values.iter().flat_map(parts)).collect(),
        )
    }

    /// Records the event, lets it change memory, and gives its time.
    fn event(&mut self, call: &Opaque) -> Term {
        let (t, time) = (self.t, self.state.time);
        let (read, written) = (self.reach(call, ModRef::reads), self.reach(call, ModRef::writes));
        let has_seen_all = read.has_rest && written.has_rest;
        // What the callee leaves unwritten is seen later, but the model forgets it now.
        let mut reach = self.reach(call, |access| access != ModRef::None);
        reach.captured = read.captured.clone();
        if reach.has_rest != read.has_rest || reach.arguments != read.arguments {
            self.doubt("what a callee that does not read memory leaves of it");
        }
        let (what, values, promises) = (Happening::Call(call.form.clone()), call.values.clone(), call.promises.clone());
        self.run.events.extend(self.inst.map(|inst| Event {
            inst,
            what,
            callee: call.callee,
            values,
            state: self.state.clone(),
            reach,
            promises,
        }));
        self.run.has_slight_calls |= !has_seen_all && !call.effects.contains(Effects::MAY_NOT_RETURN);
        self.state.time = t.add(time, t.like(time, 1));
        let is_all_known = has_seen_all
            && call.pointers.iter().all(|it| t.leaves(it.origin).into_iter().all(|leaf: Leaf| leaf.local().is_none()))
            && self.state.captured.is_empty();
        let key = if is_all_known { vec![time] } else { vec![time, self.state.version] };
        self.state.version = t.apply("called", t.width(self.state.version), &key);
        if written.has_rest || !written.arguments.is_empty() {
            self.state.memory = self
                .world
                .memories
                .changed(self.state.memory, Change::Call { time, reach: Rc::new(written), has_seen_all });
        }
        if call.effects.contains(Effects::FREES) {
            self.let_callee_free(time);
        }
        time
    }

    fn landing_pad(&self, inst: Inst) -> Option<Inst> {
        let function = self.frame.function;
        let (Op::Invoke(_), &[.., Value::Block(block)]) = (function.op(inst), function.operands(inst)) else {
            return None;
        };
        function.first_non_phi(block)
    }

    fn unknown_value(&mut self, name: &str, key: &[Term], ty: Type) -> Attempt<Scalars> {
        let (t, lanes) = (
            self.t,
            self.lanes_of(ty).map_err(|_| {
                unsupported(format_args!("a call that gives `{}`", self.side.types.context().show_type(ty)))
            })?,
        );
        let lane = |(at, (ty, width)): (usize, (Type, u32))| Scalar {
            bits: t.apply(&format!("{name} gives {at}"), width, key),
            origin: if ty.is_ptr() {
                t.foreign_origin(&format!("{name} points {at}"), key, &self.state.captured)
            } else {
                t.nowhere()
            },
            poison: t.apply(&format!("{name} spoils {at}"), 1, key),
        };
        Ok(lanes.into_iter().enumerate().map(lane).collect())
    }
}
