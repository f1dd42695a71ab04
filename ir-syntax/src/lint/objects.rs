//! What a pointer points into, and how far in.

use super::Linter;
use crate::ir::{ConstantKind, Function, Global, Inst, Op, Type, TypeKind, Value};
use crate::meaning::library::Allocation;

/// A pointer is followed back through so many `getelementptr`.
const POINTER_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Object<'m> {
    Slot(Inst),
    Global(&'m Global),
    /// The result of this call.
    Heap(Inst, Allocation),
}

impl<'m> Linter<'m> {
    /// With the offset in bytes, if that is a constant.
    pub(super) fn object_of(&self, function: &Function, pointer: Value) -> Option<(Object<'m>, Option<i128>)> {
        self.object_with(function, pointer, &mut |index| function.signed_constant(index))
    }

    /// `value_of` says what each index is.
    pub(super) fn object_with(
        &self,
        function: &Function,
        mut pointer: Value,
        value_of: &mut impl FnMut(Value) -> Option<i128>,
    ) -> Option<(Object<'m>, Option<i128>)> {
        let mut offset = Some(0i128);
        for _ in 0..POINTER_STEPS {
            let (step, base) =
                match (function.definition(pointer), function.constant(pointer).map(|constant| &constant.kind)) {
                    (Some((Op::Alloca { .. }, _)), _) => return Some((Object::Slot(pointer.inst()?), offset)),
                    (Some((Op::Call(_) | Op::Invoke(_), _)), _) => {
                        let allocation = self.library_call(function, pointer.inst()?)?.allocation()?;
                        return Some((Object::Heap(pointer.inst()?, allocation), offset));
                    }
                    (_, Some(&ConstantKind::Global(name))) => {
                        return Some((Object::Global(self.module.global(name)?.value), offset));
                    }
                    (Some((Op::GetElementPtr(ty), [base, indices @ ..])), _) => {
                        (self.step(function.ty(*base), ty, indices.iter().map(|&index| value_of(index))), *base)
                    }
                    (_, Some(ConstantKind::Expr(expr))) if let Op::GetElementPtr(ty) = expr.op => {
                        let indices = expr.operands[1..].iter().map(|&index| self.context[index].as_signed());
                        (self.step(function.ty(pointer), ty, indices), expr.operands[0].into())
                    }
                    _ => return None,
                };
            (offset, pointer) = (
                offset.zip(step).map(|(offset, step)| self.wrapped(function.ty(base), offset.wrapping_add(step))),
                base,
            );
        }
        None
    }

    /// How many bytes a `getelementptr` adds to a pointer of this type.
    pub(super) fn step(
        &self,
        pointer: Type,
        mut ty: Type,
        indices: impl Iterator<Item = Option<i128>>,
    ) -> Option<i128> {
        let (types, mut total) = (self.module.types(), 0i128);
        for (position, index) in indices.enumerate() {
            let (index, outer) = (index?, ty);
            if position > 0 {
                ty = types.element_type(outer, index as u64)?;
            }
            total = total.wrapping_add(match types.resolve(outer) {
                TypeKind::Struct { .. } if position > 0 => types.element_offset(outer, index as u64)?.into(),
                _ => index.wrapping_mul(types.size(ty)?.into()),
            });
        }
        Some(self.wrapped(pointer, total))
    }

    /// Addresses are computed at the width of the pointer's indices.
    pub(super) fn wrapped(&self, pointer: Type, offset: i128) -> i128 {
        let bits = self.module.types().data_layout().index_bits(pointer.address_space().unwrap_or(0));
        let unused = 128 - bits.clamp(1, 128);
        offset << unused >> unused
    }

    pub(super) fn size_of(&self, function: &Function, object: Object<'_>) -> Option<u128> {
        let size = |ty| self.module.types().size(ty).map(u128::from);
        match object {
            Object::Global(global) if global.is_declaration() || global.linkage.is_interposable() => None,
            Object::Global(global) => size(global.variable().and(Some(global.value_type))?),
            Object::Slot(slot) => match (function.op(slot), function.operands(slot)) {
                (Op::Alloca { ty, .. }, []) => size(ty),
                (Op::Alloca { ty, .. }, &[count]) => size(ty)?.checked_mul(function.unsigned_constant(count)?),
                _ => None,
            },
            Object::Heap(call, allocation) => {
                allocation.size.bytes(|index| function.unsigned_constant(*function.call_args(call).get(index)?))
            }
        }
    }

    pub(super) fn name_of(&self, function: &Function, object: Object<'_>) -> String {
        match object {
            Object::Slot(inst) | Object::Heap(inst, _) => function.show_value(inst),
            Object::Global(global) => self.context.show_name('@', global.name),
        }
    }
}
