//! What a load from a `constant` global gives, or from another that still has its initial value.

use ir_syntax::ir::{Const, ConstantKind, Function, Global, Inst, Type, TypeKind, TypeTable, Value};

use super::address::{Address, has_known_layout};
use super::alias::is_simple_access;
use crate::semantics::program::Program;

/// The result of `load` if it reads from `pointer`.
pub(crate) fn read(program: Program<'_>, function: &Function, load: Inst, pointer: Value) -> Option<Const> {
    let address = Address::of(program.types(), function, pointer);
    read_at(program, function, &address, function.ty(load)).filter(|_| is_simple_access(function, load))
}

/// The scalar at an address in a `constant` global.
pub(crate) fn read_at(program: Program<'_>, function: &Function, address: &Address, ty: Type) -> Option<Const> {
    let global = variable_at(program, function, address).filter(|it| it.variable().is_some_and(|it| it.constant))?;
    initial_value(program.types(), global, address, ty)
}

fn variable_at<'a>(program: Program<'a>, function: &Function, address: &Address) -> Option<&'a Global> {
    let ConstantKind::Global(name) = function.constant(address.base)?.kind else { return None };
    program.global(name).filter(|global| !program.is_interposable(global))
}

/// The bytes at an address in a `constant` global, up to the end of their array.
pub(crate) fn bytes_at<'a>(program: Program<'a>, function: &Function, pointer: Value) -> Option<&'a [u8]> {
    let (context, address) = (program.module.context(), Address::of(program.types(), function, pointer));
    let variable = variable_at(program, function, &address)?.variable()?;
    let whole = variable.initializer.filter(|_| variable.constant && !variable.externally_initialized)?;
    let bytes = match context[whole].kind {
        ConstantKind::Bytes(bytes) => &context[bytes],
        ConstantKind::Zero if program.types().size(context[whole].ty) == Some(1) => &[0],
        _ => return None,
    };
    bytes.get(
        usize::try_from(address.offset)
            .ok()
            .filter(|_| address.indices.is_empty() && address.assumed_in.is_none())?..,
    )
}

/// The string at an address in a `constant` global, without the zero that ends it.
pub(crate) fn text_at<'a>(program: Program<'a>, function: &Function, pointer: Value) -> Option<&'a [u8]> {
    let bytes = bytes_at(program, function, pointer)?;
    Some(&bytes[..memchr::memchr(0, bytes)?])
}

/// The scalar that a variable has at an address when the program starts.
pub(crate) fn initial_value(types: &TypeTable, global: &Global, address: &Address, ty: Type) -> Option<Const> {
    let whole = global.variable().filter(|it| !it.externally_initialized)?.initializer?;
    if !(ty.is_int() || ty.is_float() || ty.is_ptr()) {
        return None;
    }
    if !address.indices.is_empty() {
        return any_element(types, whole, address, ty);
    }
    let offset = u64::try_from(address.offset).ok()?;
    let is_certain = match address.assumed_in {
        Some(outer) => outer == global.value_type,
        None => offset == 0 || has_known_layout(types, global.value_type),
    };
    is_certain.then(|| element_at(types, whole, offset, ty).or_else(|| assemble(types, whole, offset, ty)))?
}

/// The scalar that every index gives, if they all give the same.
fn any_element(types: &TypeTable, whole: Const, address: &Address, ty: Type) -> Option<Const> {
    const MAX_ELEMENTS: u64 = 256;
    let (context, size) = (types.context(), types.store_size(ty)?);
    if context[whole].kind == ConstantKind::Zero && ty.address_space().is_none_or(|space| space == 0) {
        return Some(context.zero(ty));
    }
    // Modulo a power of two, an offset is the same even if an index wraps.
    let zeros = address.indices.iter().map(|&(_, scale)| scale.trailing_zeros()).min()?;
    let (step, outer) = (1u64 << zeros.min(15), context[whole].ty);
    let end = types.size(outer).filter(|&end| end / step <= MAX_ELEMENTS)?.checked_sub(size)?;
    if address.assumed_in.is_some() || !has_known_layout(types, outer) {
        return None;
    }
    let mut all =
        (address.offset as u64 % step..=end).step_by(step as usize).map(|at| element_at(types, whole, at, ty));
    let first = all.next()??;
    all.all(|other| other == Some(first)).then_some(first)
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

/// A byte of a string, or of an integer that is wider.
fn byte_at(types: &TypeTable, whole: Const, offset: u64) -> Option<u8> {
    [1u64, 2, 4, 8].into_iter().find_map(|size| {
        let number = element_at(types, whole, offset - offset % size, Type::int(8 * size as u32))?;
        let place = if types.data_layout().big_endian { size - 1 - offset % size } else { offset % size };
        Some((types.context()[number].as_unsigned()? >> (8 * place)) as u8)
    })
}

/// An integer made of single bytes, as from a string or a union.
fn assemble(types: &TypeTable, whole: Const, offset: u64, ty: Type) -> Option<Const> {
    let (context, layout) = (types.context(), types.data_layout());
    let count = u64::from(ty.int_bits().filter(|&bits| bits % 8 == 0 && bits <= 128 && !layout.assumed)? / 8);
    let number = (0..count).try_fold(0, |number: u128, place| {
        let at = if layout.big_endian { place } else { count - 1 - place };
        Some(number << 8 | u128::from(byte_at(types, whole, offset + at)?))
    })?;
    Some(context.int(ty, number as i128))
}
