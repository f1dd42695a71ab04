//! The intrinsics for garbage collection: roots, and statepoints with what is taken from them.

use super::call::{Use, is_slot};
use crate::ir::{AttributeKind, Function, Inst, Op, Payload, Type, TypeKind};
use crate::meaning::Intrinsic;
use crate::verify::bundles::bundles;
use crate::verify::{Checker, made_by, require};

/// A statepoint's arguments before those that it passes on.
const OWN_ARGUMENTS: usize = 5;

impl Checker<'_> {
    pub(super) fn collector_rules(&self, call: Use<'_>) -> Result<(), String> {
        use Intrinsic::{CollectorBarrier, CollectorRoot, Relocate, Statepoint, StatepointResult};
        if matches!(call.kind(), CollectorRoot | CollectorBarrier | Statepoint | StatepointResult) {
            require(call.function.signature().gc.is_some(), "can be called only in a function that has `gc`")?;
        }
        match call.kind() {
            CollectorRoot => require(
                made_by(call.function, call.without_casts(0), is_slot) && call.arguments[1].constant().is_some(),
                "takes an `alloca` and a constant",
            ),
            Statepoint => self.statepoint(call),
            StatepointResult | Relocate => self.projection(call),
            _ => Ok(()),
        }
    }

    fn wrapped_type(&self, function: &Function, statepoint: Inst) -> Option<Type> {
        let list = *function.call_info(statepoint)?.arg_attributes.get(2)?;
        match self.context.find_attribute(list, AttributeKind::ElementType)? {
            Payload::Type(ty) => Some(ty),
            _ => None,
        }
    }

    fn statepoint(&self, call: Use<'_>) -> Result<(), String> {
        self.require_element_type(call, 2)?;
        let (Some(wrapped), Some(count)) = (self.wrapped_type(call.function, call.inst), call.number(3)) else {
            return Ok(());
        };
        require(
            matches!(self.context.kind(wrapped), TypeKind::Function { .. }),
            "needs a function's type as `elementtype`",
        )?;
        let ((_, params, variadic), count) = (self.context.function_parts(wrapped), count as usize);
        require(
            (count == params.len() || variadic && count > params.len())
                && params.iter().zip(OWN_ARGUMENTS..).all(|(&param, index)| call.ty(index) == param),
            "must pass on the arguments that its callee takes, and say how many",
        )?;
        let end = OWN_ARGUMENTS + count;
        require(
            call.arguments.len() == end + 2 && (end..end + 2).all(|index| call.number(index) == Some(0)),
            "ends in two zeros: other values go in bundles",
        )
    }

    fn projection(&self, call: Use<'_>) -> Result<(), String> {
        let (function, token) = (call.function, call.arguments[0]);
        if function.constant(token).is_some_and(|token| token.is_undef_or_poison())
            || made_by(function, token, |op| op == Op::LandingPad)
        {
            return Ok(());
        }
        let is_statepoint = |&source: &Inst| function.calls(source, Intrinsic::Statepoint);
        let statepoint =
            token.inst().filter(is_statepoint).ok_or("needs the token of a statepoint or of its landing pad")?;
        let result = function.ty(call.inst);
        if call.kind() == Intrinsic::StatepointResult {
            let wrapped = self.wrapped_type(function, statepoint).map(|ty| self.context.function_parts(ty).0);
            return require(wrapped.is_none_or(|ty| ty == result), "has the result type of its statepoint's callee");
        }
        let Some((_, live)) = bundles(function, statepoint).find(|(tag, _)| *tag == b"gc-live") else { return Ok(()) };
        let value = |index| live.get(usize::try_from(call.number(index)?).ok()?);
        let (Some(_), Some(&derived)) = (value(1), value(2)) else {
            return Err("takes two positions in its statepoint's \"gc-live\" bundle".to_owned());
        };
        let kind = |ty| (self.context.scalar_type(ty), self.context.vector_shape(ty).is_some());
        require(kind(function.ty(derived)) == kind(result), "gives the type of the pointer that it relocates")
    }
}
