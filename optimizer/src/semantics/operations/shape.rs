//! Where a value's scalars lie among its lanes.

use std::ops::Range;

use ir_syntax::ir::{Type, TypeKind, TypeTable};
use smallvec::{SmallVec, smallvec};

/// The type of each scalar, or `None` if there are more than `most`, or their number is not fixed.
pub(crate) fn scalar_types(types: &TypeTable, ty: Type, most: usize) -> Option<SmallVec<[Type; 4]>> {
    // Empty structs can be nested into a vast tree with no scalars at all, so steps are counted too.
    let (mut all, mut steps) = (SmallVec::new(), 4 * most);
    let mut work: SmallVec<[Type; 8]> = smallvec![ty];
    while let Some(ty) = work.pop() {
        match types.resolve(ty) {
            TypeKind::Struct { .. } | TypeKind::Array { .. } | TypeKind::Vector { .. } => {
                let count = types.element_count(ty)?;
                steps = steps.checked_sub(count.try_into().ok()?)?;
                work.extend((0..count).rev().filter_map(|index| types.element_type(ty, index)));
            }
            _ => all.push(ty),
        }
    }
    (all.len() <= most).then_some(all)
}

/// The lanes of the part that the indices of an `extractvalue` lead to.
pub(super) fn lanes_at(types: &TypeTable, mut ty: Type, path: &[u32], most: usize) -> Option<Range<usize>> {
    let count = |ty| Some(scalar_types(types, ty, most)?.len());
    let mut start = 0;
    for &index in path {
        for earlier in 0..index {
            start += count(types.element_type(ty, earlier.into())?)?;
        }
        ty = types.element_type(ty, index.into())?;
    }
    Some(start..start + count(ty)?)
}
