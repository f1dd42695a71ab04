//! Accesses and results that are wrong whenever they run: null, out of bounds, into a constant, a dead stack slot,
//! or memory given back to an allocator that it did not come from.

use super::Linter;
use super::counters::{Counters, Trip};
use super::objects::Object;
use crate::Code;
use crate::ir::{AttributeKind, ConstantKind, Flags, Function, Inst, Linkage, ModRef, Op, Type, TypeKind, Value};
use crate::meaning::library::{LibraryFunction, Role};

/// What an instruction does through one of its operands.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) inst: Inst,
    pub(super) operand: usize,
    pub(super) writes: bool,
    pub(super) bytes: Option<u128>,
}

impl Linter<'_> {
    pub(super) fn check_load_or_store(&mut self, function: &Function, inst: Inst, counters: &mut Counters<'_>) {
        let writes = matches!(function.op(inst), Op::Store(_));
        let pointer = function.operand(inst, writes.into());
        let ty = if writes { function.ty(function.operand(inst, 0)) } else { function.ty(inst) };
        // Most accesses of unoptimized code are of a whole slot.
        if matches!(function.definition(pointer), Some((Op::Alloca { ty: held, .. }, [])) if held == ty) {
            return;
        }
        let span = function.operand_span(inst, writes.into());
        if function.constant(pointer).is_some_and(|it| it.kind == ConstantKind::Zero && it.ty == Type::PTR) {
            let is_meant = function.flags(inst).contains(Flags::VOLATILE)
                || self.module.has_attribute(function.header().attributes, AttributeKind::NullPointerIsValid);
            if !is_meant {
                self.warn(Code::NullAccess, span, "an access through `null` is undefined behaviour");
            }
            return;
        }
        let access =
            Access { inst, operand: writes.into(), writes, bytes: self.module.types().store_size(ty).map(u128::from) };
        let warnings = self.warnings.len();
        if self.check_access(function, access) {
            self.check_access_in_loop(function, access, counters);
        }
        if self.warnings.len() == warnings
            && let Some(message) = self.index_outside_array(function, pointer)
        {
            self.warn(Code::OutOfBounds, span, message);
        }
    }

    /// Returns whether the object is known, and the offset is not.
    pub(super) fn check_access(&mut self, function: &Function, access: Access) -> bool {
        match self.object_of(function, function.operand(access.inst, access.operand)) {
            Some((Object::Global(global), _))
                if access.writes && access.bytes != Some(0) && global.variable().is_some_and(|it| it.constant) =>
            {
                let name = self.context.show_name('@', global.name);
                let message = format!("`{name}` is `constant`, so storing to it is undefined behaviour");
                self.warn(Code::StoreToConstant, function.operand_span(access.inst, access.operand), message);
            }
            Some((object, Some(offset))) => _ = self.check_bounds(function, access, object, offset, ""),
            Some((_, None)) => return true,
            None => {}
        }
        false
    }

    fn check_access_in_loop(&mut self, function: &Function, access: Access, counters: &mut Counters<'_>) {
        for (trip, when) in [(Trip::First, "on the loop's first trip, "), (Trip::Last, "on the loop's last trip, ")] {
            let mut value_of =
                |index| function.signed_constant(index).or_else(|| counters.value(index, access.inst, trip));
            let pointer = function.operand(access.inst, access.operand);
            let Some((object, Some(offset))) = self.object_with(function, pointer, &mut value_of) else { return };
            if !self.check_bounds(function, access, object, offset, when) {
                return;
            }
        }
    }

    /// Returns whether the access may be inside.
    fn check_bounds(
        &mut self,
        function: &Function,
        access: Access,
        object: Object<'_>,
        offset: i128,
        when: &str,
    ) -> bool {
        let (Some(size), Some(bytes @ 1..)) = (self.size_of(function, object), access.bytes) else { return true };
        let is_inside = u128::try_from(offset).is_ok_and(|offset| offset.saturating_add(bytes) <= size);
        if !is_inside {
            let name = self.name_of(function, object);
            let message = format!("{when}this accesses {bytes} bytes at offset {offset}, but `{name}` has only {size}");
            self.warn(Code::OutOfBounds, function.operand_span(access.inst, access.operand), message);
        }
        is_inside
    }

    /// An index that leaves its array for a neighbouring field. An array at the very end may be longer than it says.
    fn index_outside_array(&self, function: &Function, pointer: Value) -> Option<String> {
        let (Op::GetElementPtr(mut ty), [base, _, indices @ ..]) = function.definition(pointer)? else { return None };
        // Such an array lies inside something else.
        if indices.len() < 2 {
            return None;
        }
        let (types, mut is_last) = (self.module.types(), true);
        for &index in indices {
            let (index, count) = (function.signed_constant(index), types.element_count(ty)?);
            let index = index.map(|index| self.wrapped(function.ty(*base), index));
            match (types.resolve(ty), index) {
                (TypeKind::Array { len: 1.., .. }, Some(index)) if !is_last && !(0..count.into()).contains(&index) => {
                    return Some(format!(
                        "index {index} is outside `{}`, so this reaches a neighbour",
                        self.context.show_type(ty)
                    ));
                }
                (TypeKind::Struct { .. }, _) => is_last &= index? + 1 == count.into(),
                _ => {}
            }
            ty = types.element_type(ty, index.unwrap_or(0) as u64)?;
        }
        None
    }

    /// `llvm.memcpy` and its like: a destination, a source or a byte, and a length.
    pub(super) fn check_transfer(&mut self, function: &Function, inst: Inst) {
        let bytes = function.call_args(inst).get(2).and_then(|&length| function.unsigned_constant(length));
        for operand in [1, 2].into_iter().filter(|_| bytes.is_some()) {
            self.check_access(function, Access { inst, operand, writes: operand == 1, bytes });
        }
    }

    pub(super) fn check_buffers(&mut self, function: &Function, inst: Inst, known: LibraryFunction) {
        let arguments = function.call_args(inst);
        for (operand, parameter) in (1..=arguments.len()).zip(known.parameters()) {
            match parameter.role {
                Role::Buffer(access, extent) => {
                    let bytes = match (known, arguments) {
                        (LibraryFunction::Strcpy | LibraryFunction::Stpcpy, &[_, source]) => self
                            .string_at(function, source)
                            .and_then(|(_, text)| memchr::memchr(0, text))
                            .map(|end| end as u128 + 1),
                        _ => extent.bytes(|index| function.unsigned_constant(*arguments.get(index)?)),
                    };
                    let writes = access == ModRef::Write && bytes.is_some();
                    self.check_access(function, Access { inst, operand, writes, bytes });
                }
                Role::Freed(allocator) => {
                    let Some((object, offset)) = self.object_of(function, arguments[operand - 1]) else { continue };
                    let what = match object {
                        Object::Slot(_) => "is on the stack",
                        Object::Global(global) if global.linkage == Linkage::ExternWeak => continue,
                        Object::Global(_) => "is a global",
                        Object::Heap(_, made) if made.allocator != allocator => "comes from another allocator",
                        Object::Heap(..) if offset.is_some_and(|offset| offset != 0) => "does not start here",
                        Object::Heap(..) => continue,
                    };
                    let message = format!(
                        "`{}` {what}, so `{}` cannot give it back",
                        self.name_of(function, object),
                        known.name()
                    );
                    self.warn(Code::InvalidFree, function.operand_span(inst, operand), message);
                }
                _ => {}
            }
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
