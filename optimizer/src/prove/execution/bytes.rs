//! A value as bytes in memory, and back. Each byte of a pointer has its provenance, and the first one's counts.

use ir_syntax::ir::Type;

use super::executor::Executor;
use crate::prove::limits::Attempt;
use crate::prove::symbolic::{Scalar, Scalars};
use crate::semantics::operations::{Placed, placed_scalars};

const MAX_WORDS: usize = 1 << 14;
/// What a store of `i1` or `i20` leaves in the rest of its last byte. Only such a store is fit for a load of that type.
const SPARE_BITS: &str = "spare bits";

impl Executor<'_, '_> {
    /// The scalars of a value. A vector whose elements share bytes is one integer, and then the second result is their number.
    fn layout(&self, ty: Type) -> Attempt<(Vec<Placed>, Option<u32>)> {
        let (types, refusal) = (self.side.types, || self.unsupported_type(ty));
        let scalars = placed_scalars(types, ty, MAX_WORDS).ok_or_else(refusal)?;
        let Some(packed) = scalars.iter().find(|scalar| scalar.is_packed) else { return Ok((scalars, None)) };
        let (count, _) = types.context().vector_shape(ty).ok_or_else(refusal)?;
        Ok((vec![Placed { width: count * packed.width, position: 0, ..*packed }], Some(count)))
    }

    /// From the lowest to the highest, or the other way.
    fn in_byte_order<T>(&self, mut parts: Vec<T>) -> Vec<T> {
        if self.side.types.data_layout().big_endian {
            parts.reverse();
        }
        parts
    }

    /// Padding is `undef`.
    pub(super) fn bytes_of_value(&mut self, ty: Type, value: &[Scalar]) -> Attempt<Scalars> {
        let (t, (layout, packed)) = (self.t, self.layout(ty)?);
        let joined = packed.map(|_| {
            let bits = t.join_all(self.in_byte_order(value.iter().map(|lane| lane.bits).collect()));
            [t.spoiled(t.scalar(bits), t.any(value.iter().map(|lane| lane.poison)))]
        });
        let mut bytes = vec![None; self.side.types.store_size(ty).unwrap_or(0) as usize];
        for (placed, &scalar) in layout.iter().zip(joined.as_ref().map_or(value, |it| &it[..])) {
            let spare = placed.width.next_multiple_of(8) - placed.width;
            let bits = if spare == 0 { scalar.bits } else { t.join(t.apply(SPARE_BITS, spare, &[]), scalar.bits) };
            let parts =
                (0..placed.width.div_ceil(8)).map(|at| Some(Scalar { bits: t.slice(bits, 8 * at, 8), ..scalar }));
            let parts = self.in_byte_order(parts.collect());
            bytes[placed.position as usize / 8..][..parts.len()].copy_from_slice(&parts);
        }
        Ok(bytes.into_iter().map(|byte| byte.unwrap_or_else(|| self.domain.undefs.undef(8))).collect())
    }

    pub(super) fn value_of_bytes(&mut self, ty: Type, bytes: &[Scalar]) -> Attempt<Scalars> {
        let (t, (layout, packed), mut value) = (self.t, self.layout(ty)?, Scalars::new());
        for placed in layout {
            let own = &bytes[placed.position as usize / 8..][..placed.width.div_ceil(8) as usize];
            let bits =
                t.slice(t.join_all(self.in_byte_order(own.iter().map(|byte| byte.bits).collect())), 0, placed.width);
            let origin = if placed.ty.is_ptr() { own[0].origin } else { t.nowhere() };
            value.push(Scalar { bits, origin, poison: t.any(own.iter().map(|byte| byte.poison)) });
            if !placed.ty.is_ptr() {
                let mut origins: Vec<_> = own.iter().map(|byte| byte.origin).filter(|&it| it != t.nowhere()).collect();
                origins.dedup();
                origins.into_iter().for_each(|origin| self.reveal(origin, true));
            }
            if self.world.source_copies && !self.side.is_source {
                let is_partly_poison =
                    t.unless(value[value.len() - 1].poison, t.all(own.iter().map(|byte| byte.poison)));
                let has_provenance = t.any(own.iter().map(|byte| t.not(t.is_same_object(byte.origin, origin))));
                self.doubt_if(
                    t.or(is_partly_poison, has_provenance),
                    "whether a load and a store copy poison and provenance byte by byte",
                );
            }
            if placed.width % 8 != 0 {
                let whole = t.join_all(self.in_byte_order(own.iter().map(|byte| byte.bits).collect()));
                let spare = t.slice(whole, placed.width, t.width(whole) - placed.width);
                self.doubt_if(
                    t.or(
                        t.truth(t.as_number(spare).is_some()),
                        t.differ(spare, t.apply(SPARE_BITS, t.width(spare), &[])),
                    ),
                    "a load of part of a byte that was written as a whole",
                );
            }
        }
        let Some(count) = packed else { return Ok(value) };
        let width = t.width(value[0].bits) / count;
        Ok(self
            .in_byte_order(
                (0..count).map(|at| Scalar { bits: t.slice(value[0].bits, at * width, width), ..value[0] }).collect(),
            )
            .into())
    }
}
