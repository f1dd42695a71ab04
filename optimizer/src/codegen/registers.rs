//! Real registers and the widths of operands, for any target.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Int,
    /// For floats and for vectors.
    Float,
}

/// One of up to 32 registers of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reg(u8);

impl Reg {
    pub(crate) const COUNT: usize = 64;

    pub(crate) const fn int(number: u8) -> Self {
        Self(number)
    }

    pub(crate) const fn float(number: u8) -> Self {
        Self(32 + number)
    }

    pub(crate) fn class(self) -> Class {
        if self.0 < 32 { Class::Int } else { Class::Float }
    }

    /// Among those of its class.
    pub(crate) fn number(self) -> usize {
        usize::from(self.0 % 32)
    }

    /// Among all.
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(u64);

impl RegSet {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) const fn of(mut registers: &[Reg]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = registers {
            bits |= 1 << first.0;
            registers = rest;
        }
        Self(bits)
    }

    /// Like `|`, for constants.
    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn all(class: Class) -> Self {
        Self::from_bits(class, u32::MAX)
    }

    /// The registers of one class, as a bit each.
    pub(crate) fn bits(self, class: Class) -> u32 {
        (self.0 >> (32 * class as u32)) as u32
    }

    pub(crate) fn from_bits(class: Class, bits: u32) -> Self {
        Self(u64::from(bits) << (32 * class as u32))
    }

    pub(crate) fn contains(self, register: Reg) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn add(&mut self, register: Reg) {
        self.0 |= 1 << register.0;
    }

    pub(crate) fn remove(&mut self, register: Reg) {
        self.0 &= !(1 << register.0);
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Reg> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| Reg(bits.trailing_zeros() as u8))
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(registers: I) -> Self {
        Self(registers.into_iter().fold(0, |bits, register| bits | 1 << register.0))
    }
}

impl BitOr for RegSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The width of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Size {
    Byte,
    Word,
    Long,
    Quad,
    /// 16 bytes.
    Vector,
    /// 32 bytes.
    Wide,
    /// An `x86_fp80` in memory.
    Ten,
}

impl Size {
    pub(crate) const LANES: [Self; 4] = [Self::Byte, Self::Word, Self::Long, Self::Quad];

    /// The least size that holds an integer of up to 64 bits.
    pub(crate) fn holding(bits: u32) -> Self {
        match bits {
            0..=8 => Self::Byte,
            9..=16 => Self::Word,
            17..=32 => Self::Long,
            _ => Self::Quad,
        }
    }

    /// The size to compute such an integer in.
    pub(crate) fn working(bits: u32) -> Self {
        Self::holding(bits).max(Self::Long)
    }

    pub(crate) fn bytes(self) -> u32 {
        [1, 2, 4, 8, 16, 32, 10][self as usize]
    }

    pub(crate) fn bits(self) -> u32 {
        8 * self.bytes()
    }

    pub(crate) fn doubled(self) -> Self {
        Self::holding(2 * self.bits())
    }

    pub(crate) fn halved(self) -> Self {
        Self::holding(self.bits() / 2)
    }

    /// A number's low bits, read as signed.
    pub(crate) fn signed(self, number: i64) -> i64 {
        let unused = 64 - self.bits().min(64);
        number << unused >> unused
    }

    pub(crate) fn unsigned(self, number: i64) -> i64 {
        number & (u64::MAX >> (64 - self.bits().min(64))) as i64
    }
}

/// What a value needs: a class of register, and how much of it a copy must keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Room {
    Int,
    Float,
    Vector,
    Wide,
}

impl Room {
    pub(crate) fn of(class: Class, size: Size) -> Self {
        match (class, size) {
            (Class::Int, _) => Self::Int,
            (_, Size::Wide) => Self::Wide,
            (_, Size::Vector) => Self::Vector,
            _ => Self::Float,
        }
    }

    pub(crate) fn class(self) -> Class {
        if self == Self::Int { Class::Int } else { Class::Float }
    }

    pub(crate) fn size(self) -> Size {
        [Size::Quad, Size::Quad, Size::Vector, Size::Wide][self as usize]
    }
}
