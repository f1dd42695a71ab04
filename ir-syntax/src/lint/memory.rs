//! Accesses and results that are wrong whenever they run: null, out of bounds, into a constant, or a dead stack slot.

use super::{Linter, Object};
use crate::Code;
use crate::ir::{AttributeKind, ConstantKind, Flags, Function, Inst, Op, Type};

impl Linter<'_> {
    pub(super) fn check_access(&mut self, function: &Function, inst: Inst) {
        let is_store = matches!(function.op(inst), Op::Store(_));
        let (pointer, span) = (function.operand(inst, is_store.into()), function.operand_span(inst, is_store.into()));
        if function
            .constant(pointer)
            .is_some_and(|pointer| pointer.kind == ConstantKind::Zero && pointer.ty == Type::PTR)
        {
            let is_meant = function.flags(inst).contains(Flags::VOLATILE)
                || self.module.has_attribute(function.header().attributes, AttributeKind::NullPointerIsValid);
            return self.warnings.extend((!is_meant).then(|| {
                crate::Diagnostic::warning(Code::NullAccess, span, "an access through `null` is undefined behaviour")
            }));
        }
        let Some((object, offset)) = self.object_of(function, pointer) else { return };
        let types = self.module.types();
        let size = match object {
            Object::Global(global) if is_store && global.variable().is_some_and(|variable| variable.constant) => {
                let message = format!(
                    "`{}` is `constant`, so storing to it is undefined behaviour",
                    self.context.show_name('@', global.name)
                );
                return self.warn(Code::StoreToConstant, span, message);
            }
            Object::Global(global)
                if global.variable().is_none() || global.is_declaration() || global.linkage.is_interposable() =>
            {
                None
            }
            Object::Global(global) => types.size(global.value_type),
            Object::Slot(slot) => match (function.op(slot), function.operands(slot)) {
                (Op::Alloca { ty, .. }, []) => types.size(ty),
                (Op::Alloca { ty, .. }, &[count]) => types
                    .size(ty)
                    .zip(function.unsigned_constant(count))
                    .and_then(|(size, count)| size.checked_mul(count.try_into().ok()?)),
                _ => None,
            },
        };
        let width = types.store_size(if is_store { function.ty(function.operand(inst, 0)) } else { function.ty(inst) });
        if let (Some(offset), Some(size), Some(width @ 1..)) = (offset, size, width)
            && (offset < 0 || offset.saturating_add(width.into()) > size.into())
        {
            let name = match object {
                Object::Slot(slot) => function.show_value(slot),
                Object::Global(global) => self.context.show_name('@', global.name),
            };
            self.warn(
                Code::OutOfBounds,
                span,
                format!("this accesses {width} bytes at offset {offset}, but `{name}` has only {size}"),
            );
        }
    }

    pub(super) fn check_return(&mut self, function: &Function, ret: Inst) {
        if let &[value] = function.operands(ret)
            && let Some((Object::Slot(slot), _)) = self.object_of(function, value)
        {
            let message =
                format!("this returns the address of `{}`, which ends with the function", function.show_value(slot));
            self.warn(Code::ReturnedStackAddress, function.operand_span(ret, 0), message);
        }
        // A call on the way may be what never returns.
        let follows_call = || function.insts(function.block_of(ret)).any(|inst| function.op(inst).call().is_some());
        if self.module.has_attribute(function.header().attributes, AttributeKind::NoReturn) && !follows_call() {
            self.warn(
                Code::NoreturnReturns,
                function.span(ret),
                "this function is `noreturn`, so returning from it is undefined behaviour",
            );
        }
    }
}
