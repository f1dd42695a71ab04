//! A function's arguments, and the ways in which it ends.

use ir_syntax::edit::Change;
use ir_syntax::ir::{Attribute, AttributeKind, MemoryEffects, ModRef, Payload, Type, Value};
use ir_syntax::meaning::PointerParts;
use smallvec::smallvec;

use super::executor::{Executor, Frame, Kind, Rights};
use super::locals::Request;
use super::record::{Event, Happening, Run};
use super::side::Side;
use super::world::World;
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::{Basis, Holder, Place, Reach, Scalar, Scalars, State, Symbolic};
use crate::prove::terms::Term;
use crate::semantics::program::Program;
use crate::semantics::promises::Promise;

fn limit(attributes: impl Iterator<Item = Attribute>) -> MemoryEffects {
    attributes
        .filter_map(Attribute::memory_limit)
        .fold(MemoryEffects::everywhere(ModRef::ReadWrite), MemoryEffects::intersection)
}

/// The source must be run first, since it makes the inputs.
pub(in crate::prove) fn execute(world: &mut World<'_>, side: Side<'_>, other: Side<'_>) -> Attempt<Run> {
    let (t, module, function, earlier) = (world.t, side.module, side.function.value, Change::default());
    let parameter =
        |&list| (limit(module.attributes(list)).overall(), module.has_attribute(list, AttributeKind::NoAlias));
    let rights = Rights {
        may_use_null: side.may_use_null(),
        memory: limit(module.attributes(function.header().attributes)),
        parameters: function.signature().param_attributes.iter().map(parameter).collect(),
    };
    let (objects, made, initializers, hidden_pointers, scopes, accesses, run) = Default::default();
    // They grow with the bound, so that a first answer comes soon.
    let free_iterations = world.strategy.unroll.saturating_pow(2).saturating_mul(4);
    world.may_use_null = side.may_use_null() || other.may_use_null();
    let mut executor = Executor {
        t,
        world,
        side,
        other,
        rights,
        objects,
        made,
        initializers,
        hidden_pointers,
        scopes,
        accesses,
        run,
        program: Program::new(module, &earlier),
        domain: Symbolic::new(t, side.is_source),
        frame: Frame::new(function),
        depth: 0,
        inst: None,
        state: State::at_entry(t),
        free_iterations,
        calls_unknown_code: false,
    };
    for index in 0..function.params().len() {
        let value = executor.parameter(index)?;
        executor.frame.values.insert(Value::Param(index as u32), value);
    }
    executor.run_frame()?;
    executor.finish()?;
    executor.claim_own_attributes();
    // An object from outside may be seen in any address space, and only in some may it lie at null.
    if executor.world.may_use_null && !side.has_valid_null() && !other.has_valid_null() {
        let is_at_null =
            t.any(executor.world.objects.outside_extents().map(|it| t.unless(t.is(it.start, 0), t.is(it.end, 0))));
        executor.world.doubt(is_at_null, "an object that lies at null");
    }
    Ok(executor.run)
}

impl Executor<'_, '_> {
    fn make_input(&mut self, index: usize) -> Attempt {
        let (t, function) = (self.t, self.side.function);
        let attributes = self.side.module.attributes(function.signature().param_attributes[index]);
        let is_defined = Promise::of_attributes(self.side.module, attributes).is_some_and(|promise| promise.is_noundef);
        let flag = |is_possible: bool| if is_possible && !is_defined { t.input(1) } else { t.truth(false) };
        let lane = |(ty, width): (Type, u32)| {
            let bits = t.input(width);
            let origin = if ty.is_ptr() {
                t.origin(Basis::of_parameter(index), t.outside_object(&format!("argument {}", bits.index()), &[]))
            } else {
                t.nowhere()
            };
            (Scalar { bits, origin, poison: flag(true) }, flag(self.world.strategy.has_undef))
        };
        let input = self.lanes_of(function.params()[index].ty)?.into_iter().map(lane).unzip();
        self.world.inputs.push(input);
        Ok(())
    }

    fn parameter(&mut self, index: usize) -> Attempt<Scalars> {
        let (t, module, function) = (self.t, self.side.module, self.side.function);
        let (list, ty) = (function.signature().param_attributes[index], function.params()[index].ty);
        if self.side.is_source {
            self.make_input(index)?;
        }
        let (lanes, undefs) = &self.world.inputs[index];
        let lane =
            |(&lane, &is_undef)| if t.is_zero(is_undef) { lane } else { self.domain.undefs.perhaps(is_undef, lane) };
        let mut value: Scalars = lanes.iter().zip(undefs).map(lane).collect();
        if let Some(Payload::Type(copied)) = module.attribute(list, AttributeKind::ByVal) {
            value = smallvec![self.own_copy(Value::Param(index as u32), value[0], copied, module.attributes(list))?];
            value[0].origin = t.origin(Basis::of_parameter(index), t.object_of(value[0].origin));
        } else if self.program.has_own_storage(&function, index) {
            return Err(unsupported("`inalloca`, `preallocated` or `swifterror`"));
        } else if let (Basis::Parameter(index), true) = (Basis::of_parameter(index), self.rights.parameters[index].1) {
            self.state.captured.insert(Holder::Parameter(index), t.truth(false));
        }
        self.kept(Promise::of_attributes(module, module.attributes(list)), ty, value)
    }

    /// What a `byval` parameter points at.
    pub(super) fn own_copy(
        &mut self,
        maker: Value,
        original: Scalar,
        ty: Type,
        mut attributes: impl Iterator<Item = Attribute>,
    ) -> Attempt<Scalar> {
        let (t, types) = (self.t, self.side.types);
        let stated = attributes.find_map(|it| {
            if let Attribute::Known(AttributeKind::Align, Payload::Int(bytes)) = it { Some(bytes) } else { None }
        });
        let size = t.like(original.bits, types.size(ty).ok_or_else(|| self.unsupported_type(ty))?);
        let align = stated.or_else(|| Some(types.align(ty)?.bytes())).unwrap_or(1);
        let original = self.demand(original, "a `byval` pointer is poison or `undef`");
        let is_there = self.is_dereferenceable(original, size);
        self.undefined_if(t.not(is_there), "a `byval` pointer is not `dereferenceable`");
        let (_, copy) = self.allocate(Request { maker, size, align, is_on_heap: false, succeeds: t.truth(true) })?;
        let [to, from] = [copy, original].map(|it| Place::at(it, 1));
        self.copy(to, from, size).map(|()| copy)
    }

    /// The function ends in this way where the condition holds.
    pub(super) fn end(&mut self, what: Happening, condition: Term, values: Scalars) {
        let t = self.t;
        let (forbidding, reason) = match what {
            Happening::Return => (AttributeKind::NoReturn, "the function is `noreturn`"),
            Happening::Unwind => (AttributeKind::NoUnwind, "the function is `nounwind`"),
            _ => (AttributeKind::WillReturn, "the function is `willreturn`"),
        };
        if self.side.module.has_attribute(self.side.function.header().attributes, forbidding)
            || self.frame.barred.contains(&forbidding)
        {
            return self.undefined_if(condition, reason);
        }
        let mut state = self.state.clone();
        state.narrow(t, condition);
        // The caller sees the memory of every parameter, and no stack slot.
        let is_on_heap =
            |holder: &Holder| matches!(holder, Holder::Object(id) if matches!(self.objects[id].kind, Kind::Heap(..)));
        let captured =
            state.captured.iter().filter(|mark| is_on_heap(mark.0)).map(|(&holder, &is)| (holder, is)).collect();
        let reach = Reach { arguments: Vec::new(), has_rest: what != Happening::Halt, captured };
        if let Some(inst) = self.inst.filter(|_| !t.is_zero(state.guard(t))) {
            self.run.events.push(Event { inst, what, callee: None, values, state, reach, vows: Vec::new() });
        }
    }

    /// The merged state of a frame's returns, and its result.
    pub(super) fn returned(&mut self) -> Option<Scalars> {
        let states = std::mem::take(&mut self.frame.returns).into_iter().map(|entry| entry.1).collect();
        self.state = State::merge_all(self.t, &mut self.world.memories, states)?;
        Some(self.state.passed.pop().unwrap_or_default())
    }

    fn finish(&mut self) -> Attempt {
        let (t, module, function) = (self.t, self.side.module, self.side.function);
        self.run.returns = self.frame.returns.iter().map(|(inst, state)| (*inst, state.guard(t))).collect();
        self.inst = self.run.returns.first().map(|entry| entry.0);
        let Some(value) = self.returned() else { return Ok(()) };
        let promise = Promise::of_attributes(module, module.attributes(function.signature().result_attributes));
        let mut value = self.kept(promise, function.result_type(), value)?;
        if let Some(index) = function
            .signature()
            .param_attributes
            .iter()
            .position(|&list| module.has_attribute(list, AttributeKind::Returned))
        {
            let argument = self.operand(Value::Param(index as u32))?;
            for (result, &argument) in value
                .iter_mut()
                .zip(&argument)
                .filter(|(result, argument)| t.width(result.bits) == t.width(argument.bits))
            {
                let differs = t.unless(t.differ(result.bits, argument.bits), t.or(result.poison, argument.poison));
                self.doubt_if(t.and(differs, t.any(self.world.inputs[index].1.clone())), "`returned` on an `undef`");
                self.undefined_if(differs, "the result is not the `returned` parameter");
            }
        }
        for scalar in &value {
            self.heed_captures(scalar.origin, PointerParts::all(), true);
            self.capture(scalar.origin);
        }
        self.end(Happening::Return, t.truth(true), value);
        Ok(())
    }
}
