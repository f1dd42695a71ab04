//! How IR types map onto registers. An aggregate is its scalars, in order.

use ir_syntax::ir::{FloatKind, Type, TypeKind, TypeTable};
use regalloc2::RegClass;
use smallvec::SmallVec;

use super::registers::Size;
use super::{Result, unsupported};

/// How many scalars an aggregate may have and still be a value in registers.
const MAX_SCALARS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    /// An integer or pointer of up to 64 bits. The register's bits above these may hold anything.
    Int(u32),
    /// An integer of 65 to 128 bits: the low register, then the high.
    Wide(u32),
    Float(Precision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    pub(super) fn pick<T>(self, single: T, double: T) -> T {
        if self == Self::Single { single } else { double }
    }

    pub(super) fn size(self) -> Size {
        self.pick(Size::Long, Size::Quad)
    }
}

impl Scalar {
    pub(super) const POINTER: Self = Self::Int(64);

    pub(super) fn of(types: &TypeTable, ty: Type) -> Result<Self> {
        Ok(match types.context().kind(ty) {
            TypeKind::Int(bits @ ..=64) | TypeKind::Byte(bits @ ..=64) => Self::Int(bits),
            TypeKind::Int(bits @ ..=128) | TypeKind::Byte(bits @ ..=128) => Self::Wide(bits),
            // From 256 on, an address space means a segment or a narrower pointer.
            TypeKind::Ptr(..256) if types.bits(ty) == Some(64) => Self::POINTER,
            TypeKind::Float(FloatKind::Float) => Self::Float(Precision::Single),
            TypeKind::Float(FloatKind::Double) => Self::Float(Precision::Double),
            _ => return unsupported(format!("a value of type `{}`", types.context().show_type(ty))),
        })
    }

    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Wide(bits) => bits,
            Self::Float(precision) => precision.size().bits(),
        }
    }

    pub(super) fn class(self) -> RegClass {
        if matches!(self, Self::Float(_)) { RegClass::Float } else { RegClass::Int }
    }

    pub(super) fn registers(self) -> usize {
        if matches!(self, Self::Wide(_)) { 2 } else { 1 }
    }
}

/// A scalar in a value, with its offset when the value is in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub(super) scalar: Scalar,
    pub(super) offset: i32,
}

pub(super) type Leaves = SmallVec<[Leaf; 2]>;

pub(super) fn leaves(types: &TypeTable, ty: Type) -> Result<Leaves> {
    let mut leaves = Leaves::new();
    let mut pending = SmallVec::<[(Type, u64); 4]>::from_elem((ty, 0), usize::from(ty != Type::VOID));
    let too_large = || unsupported(format!("a value as large as `{}` in registers", types.context().show_type(ty)));
    let mut budget = 4 * MAX_SCALARS as u64;
    while let Some((part, offset)) = pending.pop() {
        if !matches!(types.resolve(part), TypeKind::Struct { .. } | TypeKind::Array { .. }) {
            leaves.push(Leaf { scalar: Scalar::of(types, part)?, offset: offset as i32 });
            continue;
        }
        let count = types.element_count(part).unwrap_or(0);
        let Some(left) = budget.checked_sub(count) else { return too_large() };
        budget = left;
        for index in (0..count).rev() {
            let (Some(element), Some(at)) = (types.element_type(part, index), types.element_offset(part, index)) else {
                return too_large();
            };
            pending.push((element, offset + at));
        }
    }
    if leaves.len() > MAX_SCALARS { too_large() } else { Ok(leaves) }
}

pub(super) fn register_count(types: &TypeTable, ty: Type) -> Result<usize> {
    Ok(leaves(types, ty)?.iter().map(|leaf| leaf.scalar.registers()).sum())
}
