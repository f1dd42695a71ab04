//! Where a value's scalars lie, among its lanes and in memory.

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

#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) ty: Type,
    pub(crate) width: u32,
    /// From the start of the value, in bits.
    pub(crate) position: u64,
    /// An element of a vector whose elements do not start on bytes.
    pub(crate) is_packed: bool,
}

/// Each scalar that has bits. `None` if there are more than `most` words of 64 bits, or some part has no fixed layout.
pub(crate) fn placed_scalars(types: &TypeTable, whole: Type, most: usize) -> Option<Vec<Placed>> {
    let (mut scalars, mut work, mut steps) = (Vec::new(), vec![(whole, 0, false)], most as u64);
    while let Some((ty, position, is_packed)) = work.pop() {
        match types.resolve(ty) {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token => {}
            kind @ (TypeKind::Struct { .. } | TypeKind::Array { .. } | TypeKind::Vector { .. }) => {
                let count = types.element_count(ty)?;
                steps = steps.checked_sub(count)?;
                for index in (0..count).rev() {
                    let element = types.element_type(ty, index)?;
                    let (offset, is_packed) = match kind {
                        TypeKind::Vector { .. } => types.bits(element).map(|bits| (index * bits, bits % 8 != 0))?,
                        _ => (types.element_offset(ty, index)?.checked_mul(8)?, false),
                    };
                    work.push((element, offset.saturating_add(position), is_packed));
                }
            }
            TypeKind::Int(_) | TypeKind::Byte(_) | TypeKind::Float(_) | TypeKind::Ptr(_) => {
                let width = types.bits(ty)?;
                steps = steps.checked_sub((width - 1) / 64)?;
                scalars.push(Placed { ty, width: width as u32, position, is_packed });
            }
            _ => return None,
        }
    }
    Some(scalars)
}
