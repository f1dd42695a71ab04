//! How far each index of a `getelementptr` moves.

use ir_syntax::ir::{Type, TypeKind, TypeTable};

#[derive(Clone, Copy)]
pub(crate) enum Move {
    /// So many bytes, times the index.
    Elements(u64),
    /// So many bytes.
    Field(u64),
}

/// One for each index, given its number where that is known. `None` if a size is not fixed.
pub(crate) fn moves(types: &TypeTable, mut ty: Type, indices: impl Iterator<Item = Option<u128>>) -> Option<Vec<Move>> {
    let each = |(at, number): (usize, Option<u128>)| {
        let field = number.map(|number| number as u64).filter(|_| at > 0 && types.fields(ty).is_some());
        let offset = field.and_then(|field| types.element_offset(ty, field));
        let is_in_vector = at > 0 && matches!(types.resolve(ty), TypeKind::Vector { .. });
        ty = match types.resolve(ty) {
            _ if at == 0 => ty,
            // Even of an array with no elements.
            TypeKind::Array { element, .. } => element,
            _ => types.element_type(ty, field.unwrap_or(0))?,
        };
        // A vector has no padding between its elements, however they are aligned elsewhere.
        let size = if is_in_vector { types.store_size(ty) } else { types.size(ty) };
        offset.map(Move::Field).or(size.map(Move::Elements))
    };
    indices.enumerate().map(each).collect()
}
