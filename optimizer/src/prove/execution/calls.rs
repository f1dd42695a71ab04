//! Calls: their arguments, their results, and callees that are entered.

use ir_syntax::ir::{Attribute, AttributeKind, CastOp, Flags, Function, Inst, Op, Payload, Value};
use smallvec::smallvec;

use super::executor::{Executor, Frame};
use super::operations::Typed;
use super::vows::{Vow, is_tail};
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::{Scalars, resampled};
use crate::semantics::operations::Operation;
use crate::semantics::promises::Promise;

const MAX_DEPTH: u32 = 6;

impl<'a> Executor<'a, '_> {
    pub(super) fn call(&mut self, inst: Inst) -> Attempt<Scalars> {
        let (t, function, program) = (self.t, self.frame.function, self.program);
        let (ty, Some(info)) = (function.ty(inst), function.call_info(inst)) else { return Ok(Scalars::new()) };
        if program.returns_twice(function, inst) {
            return Err(unsupported("`returns_twice`"));
        }
        let callee = program
            .callee(function, inst)
            .filter(|_| function.called_entry(inst).is_none())
            .and_then(|it| it.signature());
        if callee.is_some_and(|callee| callee.convention != info.convention) {
            self.undefined_if(t.truth(true), "the callee has another calling convention");
        }
        self.claim_attachments(inst, None);
        let mut arguments = self.typed_operands(function.call_args(inst))?;
        for (index, argument) in arguments.iter_mut().enumerate() {
            let promise = Promise::of_attributes(program.module, program.argument_attributes(function, inst, index));
            argument.scalars = self.kept(promise, argument.ty, std::mem::take(&mut argument.scalars))?;
            if is_tail(function, inst)
                && program.argument_attribute(function, inst, index, AttributeKind::ByVal).is_none()
            {
                let is_slot = t.any(argument.scalars.iter().map(|it| self.is_on_stack(it.origin)));
                self.claim_where(t.and(self.guard(), is_slot), "a `tail` call on a stack slot".to_owned(), 0, None);
            }
        }
        let is_returned =
            |&index: &usize| program.argument_attribute(function, inst, index, AttributeKind::Returned).is_some();
        let returned = match (0..arguments.len()).find(is_returned) {
            Some(index) => {
                let again = Typed { ty: arguments[index].ty, scalars: resampled(t, &arguments[index].scalars) };
                self.operate(Operation::Instruction(Op::Cast(CastOp::Bitcast)), Flags::empty(), ty, vec![again])?
            }
            None => None,
        };
        let result = match (self.builtin(inst, &arguments)?, self.body(inst)) {
            (Some(result), _) => {
                use AttributeKind::*;
                self.claim_call_attributes(inst, None, false, |kind| {
                    !matches!(kind, NoAlias | Returned | Memory | ReadNone | ReadOnly | WriteOnly | ArgMemOnly)
                });
                result
            }
            (_, Some(body)) if self.world.strategy.enters_callees && self.depth < MAX_DEPTH => {
                self.enter(inst, body, arguments)?
            }
            (_, body) => {
                self.world.has_callees |= body.is_some();
                self.unknown_call(inst, arguments)?
            }
        };
        if program.call_has(function, inst, AttributeKind::NoReturn) {
            self.undefined_if(t.truth(true), "the call is `noreturn`");
            self.state.narrow(t, t.truth(false));
        }
        let promise = Promise::of_attributes(program.module, self.result_attributes(inst));
        self.kept(promise, ty, returned.unwrap_or(result))
    }

    /// The call's own, and then its callee's.
    pub(super) fn result_attributes(&self, inst: Inst) -> impl Iterator<Item = Attribute> + use<'a> {
        let (function, module) = (self.frame.function, self.side.module);
        let callee = self
            .program
            .callee(function, inst)
            .filter(|_| function.called_entry(inst).is_none())
            .and_then(|it| it.signature());
        let lists =
            [function.call_info(inst).map(|info| info.result_attributes), callee.map(|it| it.result_attributes)];
        lists.into_iter().flatten().flat_map(move |list| module.attributes(list))
    }

    /// The body that a plain call runs, if no other can take its place.
    fn body(&self, inst: Inst) -> Option<&'a Function> {
        let function = self.frame.function;
        let body = self.side.module.function(self.program.callee(function, inst)?.name)?.value;
        let is_plain = matches!(function.op(inst), Op::Call(_)) && function.call_info(inst)?.bundles.is_empty();
        let is_variadic = function.context().function_parts(body.header().value_type).2;
        (is_plain
            && !is_variadic
            && self.program.may_trust_body(body)
            && self.side.module.first_error_in(self.side.module.function(body.name())?).is_none())
        .then_some(&**body)
    }

    fn enter(&mut self, inst: Inst, body: &'a Function, arguments: Vec<Typed>) -> Attempt<Scalars> {
        let (function, program) = (self.frame.function, self.program);
        self.claim_call_attributes(inst, None, false, |kind| {
            matches!(kind, AttributeKind::NoUnwind | AttributeKind::WillReturn | AttributeKind::NoReturn)
        });
        // The body is run as it is, and may break what its own attributes promise.
        for vow in Vow::of_call(program, function, inst).iter().take(1) {
            self.doubt(format!("a callee's promise that {vow}"));
        }
        let caller = (std::mem::replace(&mut self.frame, Frame::new(body)), std::mem::take(&mut self.state.carried));
        let own = [AttributeKind::NoUnwind, AttributeKind::WillReturn]
            .into_iter()
            .filter(|&kind| program.call_has(function, inst, kind));
        self.frame.barred = own.chain(caller.0.barred.iter().copied()).collect();
        self.depth += 1;
        for (index, Typed { mut scalars, .. }) in arguments.into_iter().enumerate() {
            let parameter = Value::Param(index as u32);
            if let Some(Payload::Type(ty)) = program.argument_attribute(function, inst, index, AttributeKind::ByVal) {
                scalars = smallvec![self.own_copy(
                    parameter,
                    scalars[0],
                    ty,
                    program.argument_attributes(function, inst, index)
                )?];
            }
            self.frame.values.insert(parameter, scalars);
        }
        self.run_frame()?;
        let result = self.returned();
        std::mem::take(&mut self.frame.slots).into_iter().for_each(|id| self.set_dead(id, true));
        (self.frame, self.state.carried) = caller;
        self.depth -= 1;
        if result.is_none() {
            self.state.narrow(self.t, self.t.truth(false));
        }
        Ok(result.unwrap_or_default())
    }
}
