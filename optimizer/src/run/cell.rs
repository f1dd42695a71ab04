//! What a register holds: up to 64 bits of a value, with what is wrong with them and where that began.

use num_bigint::BigInt;
use smallvec::SmallVec;

use crate::semantics::domain::Cause;
use crate::semantics::number::Number;

/// One action of one decoded function, numbered across the program. 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Site(pub(super) u32);

/// The object that a pointer was derived from. A pointer with none may reach whatever is at its address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Tag(pub(super) u32);

impl Tag {
    pub(super) const NONE: Self = Self(0);
}

/// How poison or uninitialized bits came about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Operation(Cause),
    Written,
    OutOfBounds,
    AddressWraps,
    BrokenPromise,
    DeadSlot,
    NewSlot,
    UnwrittenMemory,
    NoResult,
}

const OWN_ORIGINS: [Origin; 8] = {
    use Origin::*;
    [Written, OutOfBounds, AddressWraps, BrokenPromise, DeadSlot, NewSlot, UnwrittenMemory, NoResult]
};

/// An [`Origin`] and its site, or nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Mark(u32);

impl Mark {
    pub(super) const NONE: Self = Self(0);
    /// That of a slot in a register, outside its lifetime. No value has it, since each has a site.
    pub(super) const DEAD: Self = Self(1);
    /// That of a value whose instruction has not run yet, where that is kept track of.
    const UNREACHED: Self = Self(2);
    const ORIGIN_BITS: u32 = 5;
    pub(super) const MAX_SITES: u32 = u32::MAX >> Self::ORIGIN_BITS;

    fn origins() -> impl Iterator<Item = Origin> {
        OWN_ORIGINS.into_iter().chain(Cause::ALL.map(Origin::Operation))
    }

    /// For a constant origin it folds to a shift, so a quick form that may make poison calls nothing.
    #[inline(always)]
    pub(super) fn new(origin: Origin, site: Site) -> Self {
        let index = match origin {
            Origin::Operation(cause) => Cause::ALL.iter().position(|&it| it == cause).map(|at| OWN_ORIGINS.len() + at),
            _ => OWN_ORIGINS.iter().position(|&it| it == origin),
        };
        Self(site.0 << Self::ORIGIN_BITS | (index.expect("each origin is listed") as u32 + 1))
    }

    pub(super) fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub(super) fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    pub(super) fn site(self) -> Site {
        Site(self.0 >> Self::ORIGIN_BITS)
    }

    pub(super) fn as_tag(self) -> Tag {
        Tag(self.0)
    }

    pub(super) fn explanation(self) -> String {
        let index = (self.0 % (1 << Self::ORIGIN_BITS)).saturating_sub(1);
        let because = match Self::origins().nth(index as usize).unwrap_or(Origin::Written) {
            Origin::Operation(cause) => return format!("the poison is made here, because {cause}"),
            Origin::Written => return "it comes from a constant here".to_owned(),
            Origin::NewSlot => return "they come from this slot, where nothing was stored".to_owned(),
            Origin::UnwrittenMemory => return "they are read here, from memory that holds no value".to_owned(),
            Origin::NoResult => return "they stand for the result of this function, which has none".to_owned(),
            Origin::OutOfBounds => "it leaves its object, and is `inbounds`",
            Origin::AddressWraps => "its offset or address wraps, which its flags forbid",
            Origin::BrokenPromise => "the value breaks what an attribute or metadata promises",
            Origin::DeadSlot => "it reads a stack slot outside its lifetime",
        };
        format!("the poison is made here, because {because}")
    }
}

/// A scalar of up to 64 bits, or one word of a wider one, the lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    /// Zero-extended, with 0 for each uninitialized bit.
    pub(super) value: u64,
    pub(super) unset: u64,
    /// Where some bit is unset, this holds their [`Mark`] instead.
    pub(super) tag: Tag,
    pub(super) poison: Mark,
}

/// The cells of one value.
pub(super) type Cells = SmallVec<[Cell; 4]>;

impl Cell {
    pub(super) const ZERO: Self = Self::number(0);
    pub(super) const DEAD: Self = Self::poison(Mark::DEAD);
    pub(super) const UNREACHED: Self = Self::poison(Mark::UNREACHED);

    pub(super) const fn number(value: u64) -> Self {
        Self::pointer(value, Tag::NONE)
    }

    pub(super) const fn pointer(value: u64, tag: Tag) -> Self {
        Self { value, unset: 0, tag, poison: Mark::NONE }
    }

    pub(super) const fn poison(poison: Mark) -> Self {
        Self { poison, ..Self::ZERO }
    }

    pub(super) fn uninitialized(width: u32, mark: Mark) -> Self {
        Self { unset: ones(width), tag: mark.as_tag(), ..Self::ZERO }
    }

    #[inline(always)]
    pub(super) fn is_defined(&self) -> bool {
        self.unset | u64::from(self.poison.0) == 0
    }

    /// Where its uninitialized bits come from.
    pub(super) fn origin(self) -> Mark {
        Mark(self.tag.0)
    }

    /// The pointer so many bytes further on.
    pub(super) fn plus(self, bytes: u64) -> Self {
        Self { value: self.value.wrapping_add(bytes), ..self }
    }

    pub(super) fn truncated(self, width: u32) -> Self {
        let unset = self.unset & ones(width);
        let tag = if unset == 0 && self.unset != 0 { Tag::NONE } else { self.tag };
        Self { value: self.value & ones(width), unset, tag, ..self }
    }
}

/// One field of each of a scalar's cells, as one number.
pub(super) fn joined(cells: &[Cell], width: u32, word: fn(&Cell) -> u64) -> Number {
    Number::new(width, cells.iter().rev().fold(BigInt::ZERO, |high, cell| (high << 64) + word(cell)))
}

/// The value of a scalar's first two cells.
pub(super) fn low_bits(cells: &[Cell]) -> u128 {
    u128::from(cells[0].value) | cells.get(1).map_or(0, |high| u128::from(high.value) << 64)
}

/// The mask of a width from 1 to 64.
#[inline(always)]
pub(super) fn ones(width: u32) -> u64 {
    u64::MAX.wrapping_shr(64u32.wrapping_sub(width))
}

#[inline(always)]
pub(super) fn signed(value: u64, width: u32) -> i64 {
    let spare = 64u32.wrapping_sub(width);
    value.wrapping_shl(spare).cast_signed().wrapping_shr(spare)
}
