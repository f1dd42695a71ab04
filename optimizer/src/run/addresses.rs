//! `getelementptr`, one index at a time.

use ir_syntax::ir::{Flags, Type, TypeTable};

use super::cell::{Cell, Mark, Origin, Site, ones, signed};
use super::memory::Memory;
use super::object::{Kind, Object};
use super::stop::{Flow, unmodelled};
use crate::semantics::addresses::{Move, moves};

/// One index of a `getelementptr`.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub(super) bytes: u64,
    pub(super) flags: Flags,
    /// Those of the index as written, and of the target's offsets.
    pub(super) index_width: u8,
    pub(super) width: u8,
}

/// The stride of each index, given its width and perhaps its number. A field's is its offset, to be taken once.
pub(super) fn strides(
    types: &TypeTable,
    ty: Type,
    pointer: Type,
    flags: Flags,
    indices: impl Iterator<Item = (u32, Option<u128>)> + Clone,
) -> Flow<Vec<(Stride, bool)>> {
    let width = types.data_layout().index_bits(pointer.address_space().unwrap_or(0)).min(64) as u8;
    let refusal = || unmodelled(format_args!("an address inside `{}`", types.context().show_type(ty)));
    let moves = moves(types, ty, indices.clone().map(|index| index.1)).ok_or_else(refusal)?;
    let stride = |(step, (index_width, _)): (Move, (u32, _))| match step {
        Move::Field(bytes) => (Stride { bytes, flags, index_width: 8, width }, true),
        Move::Elements(bytes) => (Stride { bytes, flags, index_width: index_width.min(64) as u8, width }, false),
    };
    Ok(moves.into_iter().zip(indices).map(stride).collect())
}

impl Memory {
    /// A step between two places in one object, where nothing can wrap.
    #[inline(always)]
    pub(super) fn step_plainly(&self, base: Cell, index: u64, stride: &Stride) -> Option<Cell> {
        let offset = signed(index, stride.index_width.into()).checked_mul(stride.bytes as i64)?;
        let (value, object) = (base.value.wrapping_add_signed(offset), self.space.objects.get(base.tag.index())?);
        let is_inside = base.value.wrapping_sub(object.base).max(value.wrapping_sub(object.base)) <= object.size;
        let is_plain = object.tag == base.tag && is_inside && (offset >= 0 || !stride.flags.contains(Flags::NUW));
        is_plain.then_some(Cell { value, ..base })
    }

    pub(super) fn step(&self, base: Cell, index: Cell, stride: Stride, site: Site) -> Cell {
        let (width, flags) = (u32::from(stride.width), stride.flags);
        if !base.is_defined() || !index.is_defined() {
            let origin = if base.unset != 0 { base } else { index }.origin();
            return Cell { poison: base.poison.or(index.poison), ..Cell::uninitialized(width, origin) };
        }
        let written = signed(index.value, stride.index_width.into());
        let (address, unsigned) = (i128::from(base.value & ones(width)), written.cast_unsigned() & ones(width));
        let offset = i128::from(signed(unsigned, width)) * i128::from(stride.bytes);
        let fits = |number: i128| (0..=ones(width).into()).contains(&number);
        let holds_signed = signed(unsigned, width) == written
            && i128::from(signed(offset as u64, width)) == offset
            && fits(address + offset);
        let holds_unsigned = index.value <= ones(width)
            && fits(i128::from(unsigned).saturating_mul(stride.bytes.into()).saturating_add(address));
        let value = base.value & !ones(width) | base.value.wrapping_add(offset as u64) & ones(width);
        let is_inside = || match self.object(base) {
            Some(Object { kind: Kind::Missing(_) | Kind::Function(..), .. }) => true,
            Some(object) => object.range(base.value, 0).and(object.range(value, 0)).is_some(),
            None => base.value != 0,
        };
        if flags.contains(Flags::INBOUNDS) && offset != 0 && !is_inside() {
            Cell::poison(Mark::new(Origin::OutOfBounds, site))
        } else if flags.intersects(Flags::INBOUNDS | Flags::NUSW) && !holds_signed
            || flags.contains(Flags::NUW) && !holds_unsigned
        {
            Cell::poison(Mark::new(Origin::AddressWraps, site))
        } else {
            Cell { value, ..base }
        }
    }
}
