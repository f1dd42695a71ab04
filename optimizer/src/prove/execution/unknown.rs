//! Calls of unknown functions, and the accesses that others may see, each as [`Opaque`] code.

use ir_syntax::ir::{
    AttributeKind, ConstantKind, Flags, Inst, MemoryEffects, MemoryLocation, ModRef, Op, Ordering, Payload, Type, Value,
};
use ir_syntax::meaning::Intrinsic;
use ir_syntax::meaning::library::is_known_by_name;

use super::executor::Executor;
use super::opaque::{Given, Opaque};
use super::operations::Typed;
use super::vows::{Vow, is_tail};
use crate::prove::limits::{Attempt, Unknown};
use crate::prove::symbolic::{Place, Scalar, Scalars};
use crate::prove::terms::hash_of;
use crate::semantics::effects::{CallEffects, Effects};

const MAX_BYVAL: u64 = 4096;

impl Executor<'_, '_> {
    /// All of a call but its callee, its values and its vows.
    fn form_of(&self, inst: Inst) -> u64 {
        let (function, program, context) = (self.frame.function, self.program, self.side.module.context());
        let Some(info) = function.call_info(inst) else { return 0 };
        let argument = |(index, &value): (usize, &Value)| {
            let text = value.metadata().and_then(|it| context.metadata_text(it));
            (self.side.passing(function.ty(value), program.argument_attributes(function, inst, index)), text)
        };
        let arguments: Vec<_> = function.call_args(inst).iter().enumerate().map(argument).collect();
        let bundles: Vec<_> = info.bundles.iter().map(|bundle| (&context[bundle.tag], bundle.len)).collect();
        let result = self.side.passing(function.ty(inst), self.result_attributes(inst));
        let (_, fixed, is_variadic) = context.function_parts(info.function_type);
        hash_of((info.convention, fixed.len(), is_variadic, result, arguments, bundles))
    }

    /// `None` for assembly and an intrinsic. There is a doubt if more is known of it than its attributes.
    fn callee_of(&mut self, inst: Inst) -> Attempt<Option<Scalar>> {
        let (t, function, context) = (self.t, self.frame.function, self.side.module.context());
        let (operand, name) = (function.operand(inst, 0), function.callee(inst));
        let is_assembly = function.constant(operand).is_some_and(|it| matches!(it.kind, ConstantKind::Asm(_)));
        let is_stranger = match name {
            Some(name) => {
                self.program.callee(function, inst).is_some_and(|it| it.is_declaration())
                    && !is_known_by_name(&context.name_text(name))
            }
            None => !is_assembly,
        };
        if !function.called_intrinsic(inst).map_or(is_stranger, |intrinsic| intrinsic == Intrinsic::Trap) {
            self.doubt(format!("what `{}` does", function.show_value(operand)));
        }
        if is_assembly || function.called_intrinsic(inst).is_some() {
            return Ok(None);
        }
        let pointer = self.scalar_operand(operand)?;
        let pointer = self.demand(pointer, "it calls poison or `undef`");
        if name.is_none() {
            self.undefined_if(
                t.unless(t.is(pointer.bits, 0), t.truth(self.is_null_valid(function.ty(operand)))),
                "it calls null",
            );
            self.expose(pointer.origin);
            self.doubt_if(
                t.leaf_is(pointer.origin, |leaf| leaf.id.is_some()),
                "what is known of a function that is called through a pointer",
            );
        }
        Ok(Some(pointer))
    }

    pub(super) fn unknown_call(&mut self, inst: Inst, mut arguments: Vec<Typed>) -> Attempt<Scalars> {
        let (t, function, program) = (self.t, self.frame.function, self.program);
        let (callee, CallEffects { effects, memory }) =
            (self.callee_of(inst)?, CallEffects::of(program, function, inst));
        arguments.extend(self.typed_operands(&function.operands(inst)[1 + arguments.len()..])?);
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
        let catches = self.landing_pad(inst).filter(|_| effects.contains(Effects::UNWINDS)).map(|pad| {
            self.doubt("which exceptions a `landingpad` catches");
            let clauses =
                function.operands(pad).iter().copied().chain(function.signature().personality.map(Into::into));
            (function.flags(pad).bits(), clauses.map(|clause| function.show_value(clause)).collect::<Vec<_>>())
        });
        let form = hash_of((
            self.form_of(inst),
            callee.is_none().then(|| function.show_value(function.operand(inst, 0))),
            catches,
        ));
        let mut vows = Vow::of_call(program, function, inst);
        vows.extend(
            (is_tail(function, inst) && self.run.exposed.iter().any(|it| !it.is_on_heap)).then_some(Vow::SparesStack),
        );
        for vow in vows.iter().filter(|vow| !vow.is_modelled()) {
            self.doubt(format!("a callee's promise that {vow}"));
        }
        let result = self.run_opaque(inst, &Opaque { form, callee, values, pointers, memory, effects, vows })?;
        self.under_fast_math(inst, function.ty(inst), result)
    }

    /// What a callee gets of a `byval` argument.
    fn copied_bytes(&mut self, pointer: Scalar, ty: Type) -> Attempt<Scalars> {
        let place = Place::at(self.demand(pointer, "a `byval` pointer is poison or `undef`"), 1);
        let size = self.side.types.size(ty).filter(|&size| size <= MAX_BYVAL).ok_or(Unknown::Size)?;
        self.check_access(place, self.t.like(place.address, size), false);
        let bytes = self.read(place, size as usize)?;
        bytes.iter().for_each(|byte| self.escape(byte.origin));
        Ok(bytes)
    }

    /// A volatile or atomic access, a fence, or `va_arg`. Others may see it, and it may see what they have done.
    pub(super) fn special_access(&mut self, inst: Inst) -> Attempt<Scalars> {
        let (t, function, context) = (self.t, self.frame.function, self.side.module.context());
        let (op, flags, operands) =
            (function.op(inst), function.flags(inst), self.typed_operands(function.operands(inst))?);
        let (detail, subject) = match op {
            Op::AtomicRmw(op, _) => (op.as_str(), "an atomic access"),
            Op::CmpXchg { failure, .. } => (failure.as_str(), "an atomic access"),
            Op::VaArg => ("", "`va_arg`"),
            _ => ("", if flags.contains(Flags::VOLATILE) { "a volatile access" } else { "an atomic access" }),
        };
        self.doubt(format!("what {subject} does"));
        self.claim_attachments(inst, None);
        let types: Vec<_> = operands
            .iter()
            .map(|it| it.ty)
            .chain([function.ty(inst)])
            .map(|ty| self.side.passing(ty, [].into_iter()))
            .collect();
        let form = hash_of((
            op.name(),
            detail,
            flags.bits(),
            types,
            op.access().map(|it| (it.align, it.ordering, &context[it.sync_scope])),
        ));
        let values: Scalars = operands.into_iter().flat_map(|operand| operand.scalars).collect();
        let given = |it: &Scalar| Given { origin: it.origin, access: ModRef::ReadWrite, is_captured: true };
        let pointers = values.iter().filter(|it| it.origin != t.nowhere()).map(given).collect();
        let (memory, effects) = match op.access().map(|access| access.ordering) {
            Some(None | Some(Ordering::Unordered | Ordering::Monotonic)) => {
                (MemoryEffects::only(MemoryLocation::Argument, ModRef::ReadWrite), Effects::empty())
            }
            _ => (MemoryEffects::everywhere(ModRef::ReadWrite), Effects::FREES),
        };
        let effects = effects | Effects::WRITES | Effects::MAY_TRAP;
        self.run_opaque(inst, &Opaque { form, callee: None, values, pointers, memory, effects, vows: Vec::new() })
    }
}
