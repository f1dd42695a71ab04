//! How IR types map onto registers. An aggregate is its scalars, in order, and so is a vector with odd lanes.

use ir_syntax::ir::{FloatKind, Type, TypeKind, TypeTable};
use smallvec::{SmallVec, smallvec};

use super::error::{Result, unsupported};
use super::low::{Shape, Stored};
use super::registers::{Class, Room, Size};

/// How many registers one value may take.
const MAX_REGISTERS: usize = 4096;
/// The code for a product grows with the square of this.
const MAX_INTEGER_BITS: u32 = 1 << 14;
const MAX_LANES: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    /// An integer or pointer of up to 64 bits. The register's bits above these may hold anything.
    Int(u32),
    /// A wider integer: a register for each limb of 64 bits, the lowest first.
    Wide(u32),
    /// `float` or `double`
    Float(Size),
    /// `half` or `bfloat`, in the low bits of a float register.
    Short(FloatKind),
    /// `fp128`, in a float register.
    Quad,
    /// `x86_fp80`, held like an `i80` between the operations that work on it.
    Extended,
    Packed(Packing),
}

/// A vector in as many registers as it needs. The lanes beyond its last may hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Packing {
    pub(crate) shape: Shape,
    pub(crate) len: usize,
    /// A vector of `i1`. Each lane is all ones or all zeros.
    pub(crate) is_mask: bool,
}

impl Packing {
    pub(crate) fn registers(self) -> usize {
        self.len.div_ceil(self.shape.lanes())
    }
}

impl Scalar {
    pub(crate) fn integer(bits: u32) -> Self {
        if bits <= 64 { Self::Int(bits) } else { Self::Wide(bits) }
    }

    /// How many bits of its registers it fills.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Wide(bits) => bits,
            Self::Float(size) => size.bits(),
            Self::Short(_) => 16,
            Self::Quad => 128,
            Self::Extended => 80,
            Self::Packed(packing) => packing.len as u32 * packing.shape.lane.bits(),
        }
    }

    pub(crate) fn room(self) -> Room {
        match self {
            Self::Int(_) | Self::Wide(_) | Self::Extended => Room::Int,
            Self::Float(_) | Self::Short(_) => Room::Float,
            Self::Quad => Room::Vector,
            Self::Packed(packing) => Room::of(Class::Float, packing.shape.size),
        }
    }

    pub(crate) fn class(self) -> Class {
        self.room().class()
    }

    pub(crate) fn registers(self) -> usize {
        self.bits().div_ceil(self.room().size().bits()) as usize
    }

    /// For each of its registers, where that is when the scalar is in memory, and how many bits it holds.
    pub(crate) fn parts(self) -> impl Iterator<Item = (i64, u32)> {
        let (bits, step) = (self.bits(), self.room().size().bits());
        (0..bits).step_by(step as usize).map(move |start| (i64::from(start / 8), step.min(bits - start)))
    }

    /// As the 80-bit unit reads a float.
    pub(crate) fn stored(self) -> Option<Stored> {
        match self {
            Self::Float(Size::Long) => Some(Stored::Single),
            Self::Float(_) => Some(Stored::Double),
            Self::Extended => Some(Stored::Extended),
            _ => None,
        }
    }
}

/// Whether the type is a vector whose lanes do not start at whole bytes in memory.
pub(crate) fn is_bit_packed(types: &TypeTable, ty: Type) -> bool {
    !ty.is_int() && !ty.is_ptr() && types.context().vector_shape(ty).is_some() && types.element_offset(ty, 1).is_none()
}

/// A scalar in a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub(crate) scalar: Scalar,
    /// Where it is when the value is in memory, unless it is or belongs to a bit-packed vector.
    pub(crate) offset: Option<i64>,
}

pub(crate) type Leaves = SmallVec<[Leaf; 2]>;

/// The types of a module, for a processor with vector registers of some width.
#[derive(Clone, Copy)]
pub(crate) struct Shapes<'a> {
    pub(crate) types: &'a TypeTable,
    pub(crate) widest: Size,
    /// A vector of one lane of 64 bits is in a vector register too.
    pub(crate) packs_one_lane: bool,
}

impl Shapes<'_> {
    pub(crate) fn with_lanes(self, lane: Size, len: usize, is_mask: bool) -> Packing {
        let size = if len * lane.bytes() as usize > 16 { self.widest } else { Size::Vector };
        Packing { shape: Shape { lane, size }, len, is_mask }
    }

    /// A mask's lanes are as wide as 16 bytes allow.
    pub(crate) fn packing(self, ty: Type) -> Option<Packing> {
        let TypeKind::Vector { len: len @ 1..=MAX_LANES, element, scalable: false } = self.types.context().kind(ty)
        else {
            return None;
        };
        match self.scalar(element).ok()?.bits() {
            bits if len == 1 && (bits != 64 || !self.packs_one_lane) => None,
            1 => Some(self.with_lanes(Size::holding(128 / len.next_power_of_two()), len as usize, true)),
            bits @ (8 | 16 | 32 | 64) => Some(self.with_lanes(Size::holding(bits), len as usize, false)),
            _ => None,
        }
    }

    pub(crate) fn scalar(self, ty: Type) -> Result<Scalar> {
        Ok(match self.types.context().kind(ty) {
            TypeKind::Int(bits @ ..=MAX_INTEGER_BITS) | TypeKind::Byte(bits @ ..=MAX_INTEGER_BITS) => {
                Scalar::integer(bits)
            }
            TypeKind::Ptr(0) => Scalar::Int(64),
            // From 256 on, an address space means a segment or a narrower pointer.
            TypeKind::Ptr(..256) if self.types.bits(ty) == Some(64) => Scalar::Int(64),
            TypeKind::Float(FloatKind::Float) => Scalar::Float(Size::Long),
            TypeKind::Float(FloatKind::Double) => Scalar::Float(Size::Quad),
            TypeKind::Float(kind @ (FloatKind::Half | FloatKind::BFloat)) => Scalar::Short(kind),
            TypeKind::Float(FloatKind::Fp128) => Scalar::Quad,
            TypeKind::Float(FloatKind::X86Fp80) => Scalar::Extended,
            TypeKind::Vector { .. } if let Some(packing) = self.packing(ty) => Scalar::Packed(packing),
            _ => return unsupported(format!("a value of type `{}`", self.types.context().show_type(ty))),
        })
    }

    pub(crate) fn leaves(self, ty: Type) -> Result<Leaves> {
        if ty.is_int() || ty.is_ptr() || ty.is_float() {
            return Ok(smallvec![Leaf { scalar: self.scalar(ty)?, offset: Some(0) }]);
        }
        let (types, mut leaves) = (self.types, Leaves::new());
        let mut pending = SmallVec::<[(Type, Option<u64>); 4]>::from_elem((ty, Some(0)), usize::from(ty != Type::VOID));
        let too_large = || unsupported(format!("a value as large as `{}` in registers", types.context().show_type(ty)));
        let mut budget = 4 * MAX_REGISTERS as u64;
        while let Some((part, offset)) = pending.pop() {
            let has_parts = match types.resolve(part) {
                TypeKind::Struct { .. } | TypeKind::Array { .. } => true,
                TypeKind::Vector { scalable: false, .. } => self.packing(part).is_none(),
                _ => false,
            };
            let offset = offset.filter(|_| !is_bit_packed(types, part));
            if !has_parts {
                leaves.push(Leaf { scalar: self.scalar(part)?, offset: offset.map(|offset| offset as i64) });
                continue;
            }
            let count = types.element_count(part).unwrap_or(0);
            let Some(left) = budget.checked_sub(count) else { return too_large() };
            budget = left;
            let fields = types.struct_layout(part);
            for index in (0..count).rev() {
                let Some(element) = types.element_type(part, index) else { return too_large() };
                let at = fields.as_ref().map(|fields| fields.offsets[index as usize]);
                let at = at.or_else(|| types.element_offset(part, index));
                pending.push((element, offset.zip(at).map(|(start, at)| start.wrapping_add(at))));
            }
        }
        if leaves.iter().map(|leaf| leaf.scalar.registers()).sum::<usize>() > MAX_REGISTERS {
            too_large()
        } else {
            Ok(leaves)
        }
    }

    /// One for each register of a value.
    pub(crate) fn rooms(self, ty: Type) -> Result<SmallVec<[Room; 4]>> {
        let each = |leaf: Leaf| std::iter::repeat_n(leaf.scalar.room(), leaf.scalar.registers());
        Ok(self.leaves(ty)?.into_iter().flat_map(each).collect())
    }
}
