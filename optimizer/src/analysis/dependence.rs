//! In which iterations of a loop two accesses touch the same bytes.
//!
//! A *distance* is how many iterations later the second access touches what the first did. "First" and "second" are
//! places in the loop's body, so a negative distance means that the second gets there earlier.

use std::ops::RangeInclusive;

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Align, Function, Inst, Op, Type, Value};

use super::address::implied_align;
use super::alias::{Alias, Location, is_simple_access};
use super::evolution::{Affine, Evolutions, Reading};
use crate::semantics::program::Program;

/// With a longer step, an address might come round again within a loop that ends.
const MAX_STRIDE: i128 = 1 << 24;

/// A load or a store that is neither volatile nor atomic.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub(crate) inst: Inst,
    pub(crate) pointer: Value,
    /// `None` for a load.
    pub(crate) stored: Option<Value>,
    pub(crate) ty: Type,
    pub(crate) size: i128,
    pub(crate) align: Align,
    pub(crate) address: Option<Affine>,
    /// Its whole object.
    pub(crate) location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Dependence {
    Independent,
    /// Never empty.
    Distances(RangeInclusive<i128>),
    /// Both have constant strides, so it follows from how far apart they start, which is known before the loop.
    Checkable,
    Unknown,
}

impl Access {
    pub(crate) fn of(program: Program<'_>, evolutions: &Evolutions, inst: Inst) -> Option<Self> {
        let access = Self::assuming(program, evolutions, inst)?;
        Some(if access.is_conditional() { Self { address: None, ..access } } else { access })
    }

    /// Its address may rest on a counter's not wrapping, which the caller must check.
    pub(crate) fn assuming(program: Program<'_>, evolutions: &Evolutions, inst: Inst) -> Option<Self> {
        let (function, types) = (evolutions.function, program.types());
        let (pointer, stored) = match (function.op(inst), function.operands(inst)) {
            _ if !is_simple_access(function, inst) => return None,
            (Op::Store(_), &[value, pointer]) => (pointer, Some(value)),
            (_, operands) => (operands[0], None),
        };
        let ty = function.ty(stored.unwrap_or(inst.into()));
        Some(Self {
            inst,
            pointer,
            stored,
            ty,
            size: types.store_size(ty)?.into(),
            align: function.op(inst).access()?.align.or(implied_align(types, ty))?,
            address: evolutions.affine(pointer, Reading::Wrapping),
            location: Location::of(program, function, inst).in_any_iteration(),
        })
    }

    /// "the store to `%p`"
    pub(crate) fn describe(&self, function: &Function) -> String {
        format!(
            "the {} `{}`",
            if self.is_store() { "store to" } else { "load from" },
            function.show_value(self.pointer)
        )
    }

    pub(crate) fn is_store(&self) -> bool {
        self.stored.is_some()
    }

    /// In bytes, if it is a constant.
    pub(crate) fn stride(&self) -> Option<i128> {
        self.address.as_ref()?.step.as_constant().filter(|stride| stride.abs() <= MAX_STRIDE)
    }

    /// Whether its stride holds only while some counter does not wrap.
    pub(crate) fn is_conditional(&self) -> bool {
        self.address.as_ref().is_some_and(|address| !address.assumed.is_empty())
    }

    /// Whether each iteration's bytes lie right beside the last one's.
    pub(crate) fn is_contiguous(&self) -> bool {
        self.stride().is_some_and(|stride| stride.abs() == self.size)
    }

    /// How many bytes further on `other` is in every iteration.
    pub(crate) fn offset_to(&self, other: &Self) -> Option<i128> {
        let (own, other) = (self.address.as_ref()?, other.address.as_ref()?);
        let offset = (own.step == other.step).then(|| own.first.distance_to(&other.first))?;
        offset.filter(|offset| offset.abs() <= MAX_STRIDE * MAX_STRIDE)
    }
}

impl Dependence {
    /// It rests on what the two addresses assume. Two loads are independent.
    pub(crate) fn between(alias: &mut Alias<'_>, editor: &Editor, first: &Access, second: &Access) -> Self {
        if !first.is_store() && !second.is_store()
            || !alias.may_overlap(editor, &first.location, &second.location)
            || alias.is_scoped_apart(editor, first.inst, &second.location)
        {
            return Self::Independent;
        }
        match (first.stride(), second.stride(), first.offset_to(second)) {
            (Some(stride), _, Some(offset)) => {
                distances(offset, stride, first.size, second.size).map_or(Self::Independent, Self::Distances)
            }
            (Some(_), Some(_), None) => Self::Checkable,
            _ => Self::Unknown,
        }
    }

    /// Whether the two may meet at one of these distances.
    pub(crate) fn may_be_in(&self, wanted: RangeInclusive<i128>) -> bool {
        match self {
            Self::Independent => false,
            Self::Distances(own) => own.start().max(wanted.start()) <= own.end().min(wanted.end()),
            Self::Checkable | Self::Unknown => true,
        }
    }
}

/// Every `d` with `-second_size < offset + stride × d < first_size`.
pub(crate) fn distances(
    offset: i128,
    stride: i128,
    first_size: i128,
    second_size: i128,
) -> Option<RangeInclusive<i128>> {
    let (low, high) = (1 - second_size - offset, first_size - 1 - offset);
    let (low, high) = if stride < 0 { (-high, -low) } else { (low, high) };
    let found = match stride.abs() {
        0 if low <= 0 && 0 <= high => i128::MIN..=i128::MAX,
        0 => return None,
        stride => -(-low).div_euclid(stride)..=high.div_euclid(stride),
    };
    (!found.is_empty()).then_some(found)
}

#[cfg(test)]
mod tests {
    use super::distances;

    #[test]
    fn distances_are_those_at_which_bytes_meet() {
        for (offset, stride) in (-9..=9).flat_map(|offset| (-5..=5).map(move |stride| (offset, stride))) {
            for (first, second) in [(1, 1), (4, 4), (2, 4), (4, 1)] {
                let found = distances(offset, stride, first, second);
                for distance in -20..=20 {
                    let start = offset + stride * distance;
                    let meets = (start..start + second).any(|byte| (0..first).contains(&byte));
                    assert_eq!(found.as_ref().is_some_and(|it| it.contains(&distance)), meets);
                }
            }
        }
    }
}
