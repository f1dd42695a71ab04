//! What a load from a `constant` global gives.

use ir_syntax::ir::{Const, ConstantKind, Function, Inst, Type, TypeKind, TypeTable, Value};

use super::address::{Address, has_known_layout};
use super::alias::is_simple_access;
use crate::semantics::program::Program;

/// The result of `load` if it reads from `pointer`.
pub(crate) fn read(program: Program<'_>, function: &Function, load: Inst, pointer: Value) -> Option<Const> {
    let (types, ty) = (program.types(), function.ty(load));
    let address = Address::of(types, function, pointer);
    let ConstantKind::Global(name) = function.constant(address.base)?.kind else { return None };
    let global = program.global(name).filter(|global| !program.is_interposable(global))?;
    let whole = global.variable().filter(|it| it.constant && !it.externally_initialized)?.initializer?;
    let offset = u64::try_from(address.offset).ok().filter(|_| address.indices.is_empty())?;
    let is_certain = match address.assumed_in {
        Some(outer) => outer == global.value_type,
        None => offset == 0 || has_known_layout(types, global.value_type),
    };
    if !is_certain || !is_simple_access(function, load) || !(ty.is_int() || ty.is_float() || ty.is_ptr()) {
        return None;
    }
    element_at(types, whole, offset, ty).or_else(|| assemble(types, whole, offset, ty))
}

/// The scalar of type `ty` that starts at `offset`.
fn element_at(types: &TypeTable, mut whole: Const, mut offset: u64, ty: Type) -> Option<Const> {
    let context = types.context();
    loop {
        let outer = context[whole].ty;
        if offset.checked_add(types.store_size(ty)?)? > types.store_size(outer)? {
            return None;
        }
        match (&context[whole].kind, types.resolve(outer)) {
            _ if outer == ty => return Some(whole),
            (ConstantKind::Zero, _) if !outer.is_ptr() && ty.address_space().is_none_or(|space| space == 0) => {
                return Some(context.zero(ty));
            }
            (ConstantKind::Bytes(bytes), _) if ty == Type::I8 => {
                return Some(context.int(ty, (*context[*bytes].get(offset as usize)?).into()));
            }
            (ConstantKind::Aggregate(parts), TypeKind::Array { element, .. }) => {
                let size = types.size(element)?;
                (whole, offset) = (*parts.get(offset.checked_div(size)? as usize)?, offset % size);
            }
            (ConstantKind::Aggregate(parts), TypeKind::Struct { .. }) => {
                let starts = types.struct_layout(outer)?.offsets;
                let field = starts.partition_point(|&start| start <= offset).checked_sub(1)?;
                (whole, offset) = (*parts.get(field)?, offset - starts[field]);
            }
            _ => return None,
        }
    }
}

/// An integer made of single bytes, as from a string.
fn assemble(types: &TypeTable, whole: Const, offset: u64, ty: Type) -> Option<Const> {
    let (context, layout) = (types.context(), types.data_layout());
    let count = u64::from(ty.int_bits().filter(|&bits| bits % 8 == 0 && bits <= 128 && !layout.assumed)? / 8);
    let number = (0..count).try_fold(0, |number: u128, place| {
        let at = if layout.big_endian { place } else { count - 1 - place };
        Some(number << 8 | context[element_at(types, whole, offset + at, Type::I8)?].as_unsigned()?)
    })?;
    Some(context.int(ty, number as i128))
}
