//! Calls, and what their attributes ask of arguments and results.

use ir_syntax::ir::{Attribute, AttributeKind, Attributes, ConstantKind, MemoryEffects, ModRef, Payload, TailKind};
use ir_syntax::meaning::Intrinsic;

use super::{Decoder, index_of};
use crate::run::cell::Cell;
use crate::run::code::{Action, Call, Operand, Passed, Register, Target};
use crate::run::stop::{Flow, Reason, Undefined, unmodelled};
use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::operations::Operation;
use crate::semantics::promises::Promise;

impl Decoder<'_, '_> {
    pub(super) fn passed(&self, place: Operand, attributes: Vec<Attribute>) -> Passed {
        let types = self.module.types();
        let find = |kind| {
            attributes.iter().find_map(|&it| {
                if let Attribute::Known(own, payload) = it { (own == kind).then_some(payload) } else { None }
            })
        };
        let copy = match (find(AttributeKind::ByVal), find(AttributeKind::Align)) {
            (Some(Payload::Type(ty)), Some(Payload::Int(align))) => types.size(ty).map(|size| (size, align)),
            (Some(Payload::Type(ty)), _) => types.size(ty).zip(types.align(ty).map(|align| align.bytes())),
            _ => None,
        };
        let allowed = attributes.iter().filter_map(|it| it.memory_limit()).map(MemoryEffects::overall);
        let guard = (allowed.fold(ModRef::ReadWrite, ModRef::intersection), find(AttributeKind::NoAlias).is_some());
        let guard = Some(guard).filter(|&guard| guard != (ModRef::ReadWrite, false) && place.shape.ty.is_ptr());
        Passed { place, copy, guard, promise: Promise::of_attributes(self.module, attributes.into_iter()) }
    }

    pub(super) fn call(&mut self) -> Flow {
        let (module, function, inst) = (self.module, self.function, self.inst);
        let (info, values) = (function.call_info(inst).expect("it is a call"), function.operands(inst));
        // A definition's own attributes are heeded when it is entered and left.
        let declared = function.callee(inst).and_then(|name| module.global(name)).map(|global| global.value);
        let declared = declared.filter(|it| it.is_declaration() && it.value_type == info.function_type);
        let signature = declared.and_then(|global| global.signature());
        let both = |own, declared: Option<Attributes>| {
            module.attributes(own).chain(module.attributes(declared.unwrap_or(Attributes::NONE)))
        };

        let marked = function.call_args(inst).last().and_then(|it| self.slots.get(&it.inst()?));
        if let Some(slot) = marked.filter(|_| is_lifetime_marker(function, inst)) {
            let matters =
                if function.calls(inst, Intrinsic::LifetimeStart) { slot.may_be_blank } else { slot.may_be_dead };
            if !matters {
                return Ok(());
            }
        }
        let result = self.operand(inst.into())?;
        let arguments = function.call_args(inst).iter().map(|&value| self.operand(value)).collect::<Flow<Vec<_>>>()?;
        let target = match (function.called_intrinsic(inst), function.constant(values[0]).map(|it| &it.kind)) {
            (Some(intrinsic), _) => Target::Intrinsic(intrinsic),
            (_, Some(ConstantKind::Asm(assembly))) => {
                if !module.context()[assembly.template].trim_ascii().is_empty() || result.shape.cells > 0 {
                    return Err(unmodelled("inline assembly"));
                }
                Target::Intrinsic(Intrinsic::DoNothing)
            }
            _ => Target::Pointer(self.operand(values[0])?.first),
        };
        let action = match target {
            Target::Intrinsic(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
                if let Some(&blank) = function.call_args(inst).last().and_then(|it| self.blanks.get(&it.inst()?)) =>
            {
                let from = if marker == Intrinsic::LifetimeStart { blank } else { self.preset(Cell::DEAD)? };
                Action::Copy { to: arguments[arguments.len() - 1].first, from }
            }
            Target::Intrinsic(intrinsic)
                if let Some(step) = self.step(Operation::Intrinsic(intrinsic), &result, &arguments) =>
            {
                step
            }
            _ => {
                let (mut passed, mut cells) = (Vec::new(), 0);
                for (index, Operand { first, shape }) in arguments.into_iter().enumerate() {
                    let attributes = both(
                        info.arg_attributes[index],
                        signature.and_then(|it| it.param_attributes.get(index).copied()),
                    );
                    let place = Operand { first: cells as Register, shape };
                    cells += place.shape.cells;
                    passed.push((first, self.passed(place, attributes.collect())));
                }
                let is_must_tail = info.tail == Some(TailKind::MustTail);
                let call = Call {
                    target,
                    is_plain: !is_must_tail && passed.iter().all(|(_, argument)| argument.is_plain()),
                    arguments: passed,
                    cells,
                    result: result.clone(),
                    function_type: info.function_type,
                    convention: info.convention,
                    is_must_tail,
                };
                Action::Call(index_of(&mut self.code.calls, call))
            }
        };
        self.emit(action);
        if both(info.attributes, declared.map(|it| it.attributes)).any(|it| it.kind() == Some(AttributeKind::NoReturn))
        {
            let failure =
                (Reason::Undefined(Undefined::Promise), "this call has returned, and is `noreturn`".to_owned());
            let index = index_of(&mut self.code.failures, failure);
            self.emit(Action::Failure(index));
        }
        let attributes = both(info.result_attributes, signature.map(|it| it.result_attributes));
        self.promise(&result, Promise::of_attachments(module, function, inst), "the call's result");
        self.promise(&result, Promise::of_attributes(module, attributes), "the call's result");
        if let Some(next) =
            function.op(inst).is_terminator().then(|| values.iter().find(|it| it.block().is_some())).flatten()
        {
            let edge = self.edge(*next);
            self.emit(Action::Jump(edge));
        }
        Ok(())
    }
}
