//! How IR types map onto registers. An aggregate is its scalars, in order, and so is a vector that SSE cannot hold.

use ir_syntax::ir::{FloatKind, Type, TypeKind, TypeTable};
use regalloc2::RegClass;
use smallvec::SmallVec;

use super::registers::Size;
use super::{Result, unsupported};

/// How many registers one value may take.
const MAX_REGISTERS: usize = 4096;
/// The code for a product grows with the square of this.
const MAX_INTEGER_BITS: u32 = 1 << 14;
const MAX_LANES: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    /// An integer or pointer of up to 64 bits. The register's bits above these may hold anything.
    Int(u32),
    /// A wider integer: a register for each limb of 64 bits, the lowest first.
    Wide(u32),
    Float(Precision),
    /// `half` or `bfloat`, in the low bits of an SSE register.
    Short(FloatKind),
    /// `fp128`, in an SSE register.
    Quad,
    /// `x86_fp80`, held like an `i80` between the x87 instructions that work on it.
    Extended,
    Packed(Packing),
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

/// A vector in as many SSE registers as it needs. The lanes beyond its last may hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Packing {
    pub(super) lane: Size,
    pub(super) len: u32,
    /// A vector of `i1`. Its lanes are as wide as one register allows, and each is all ones or all zeros.
    pub(super) is_mask: bool,
}

impl Packing {
    pub(super) fn of(types: &TypeTable, ty: Type) -> Option<Self> {
        let TypeKind::Vector { len: len @ 2..=MAX_LANES, element, scalable: false } = types.context().kind(ty) else {
            return None;
        };
        match Scalar::of(types, element).ok()?.bits() {
            1 => Some(Self { lane: Size::holding(128 / len.next_power_of_two()), len, is_mask: true }),
            bits @ (8 | 16 | 32 | 64) => Some(Self { lane: Size::holding(bits), len, is_mask: false }),
            _ => None,
        }
    }

    pub(super) fn lanes_per_register(self) -> usize {
        16 / self.lane.bytes() as usize
    }

    pub(super) fn registers(self) -> usize {
        (self.len as usize).div_ceil(self.lanes_per_register())
    }
}

impl Scalar {
    pub(super) const POINTER: Self = Self::Int(64);

    pub(super) fn integer(bits: u32) -> Self {
        if bits <= 64 { Self::Int(bits) } else { Self::Wide(bits) }
    }

    pub(super) fn of(types: &TypeTable, ty: Type) -> Result<Self> {
        Ok(match types.context().kind(ty) {
            TypeKind::Int(bits @ ..=MAX_INTEGER_BITS) | TypeKind::Byte(bits @ ..=MAX_INTEGER_BITS) => {
                Self::integer(bits)
            }
            // From 256 on, an address space means a segment or a narrower pointer.
            TypeKind::Ptr(..256) if types.bits(ty) == Some(64) => Self::POINTER,
            TypeKind::Float(FloatKind::Float) => Self::Float(Precision::Single),
            TypeKind::Float(FloatKind::Double) => Self::Float(Precision::Double),
            TypeKind::Float(kind @ (FloatKind::Half | FloatKind::BFloat)) => Self::Short(kind),
            TypeKind::Float(FloatKind::Fp128) => Self::Quad,
            TypeKind::Float(FloatKind::X86Fp80) => Self::Extended,
            TypeKind::Vector { .. } if let Some(packing) = Packing::of(types, ty) => Self::Packed(packing),
            _ => return unsupported(format!("a value of type `{}`", types.context().show_type(ty))),
        })
    }

    /// How many bits of its registers it fills.
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Wide(bits) => bits,
            Self::Float(precision) => precision.size().bits(),
            Self::Short(_) => 16,
            Self::Quad => 128,
            Self::Extended => 80,
            Self::Packed(packing) => packing.len * packing.lane.bits(),
        }
    }

    pub(super) fn class(self) -> RegClass {
        if matches!(self, Self::Int(_) | Self::Wide(_) | Self::Extended) { RegClass::Int } else { RegClass::Float }
    }

    pub(super) fn registers(self) -> usize {
        self.bits().div_ceil(self.register_bits()) as usize
    }

    fn register_bits(self) -> u32 {
        if self.class() == RegClass::Int { 64 } else { 128 }
    }

    /// For each of its registers, where that is when the scalar is in memory, and how many bits it holds.
    pub(super) fn parts(self) -> impl Iterator<Item = (i32, u32)> {
        let (bits, step) = (self.bits(), self.register_bits());
        (0..bits).step_by(step as usize).map(move |start| (start as i32 / 8, step.min(bits - start)))
    }
}

/// Whether the type is a vector whose lanes do not start at whole bytes in memory.
pub(super) fn is_bit_packed(types: &TypeTable, ty: Type) -> bool {
    types.context().vector_shape(ty).is_some() && types.element_offset(ty, 1).is_none()
}

/// A scalar in a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub(super) scalar: Scalar,
    /// Where it is when the value is in memory, unless it is or belongs to a bit-packed vector.
    pub(super) offset: Option<i32>,
}

pub(super) type Leaves = SmallVec<[Leaf; 2]>;

pub(super) fn leaves(types: &TypeTable, ty: Type) -> Result<Leaves> {
    let mut leaves = Leaves::new();
    let mut pending = SmallVec::<[(Type, Option<u64>); 4]>::from_elem((ty, Some(0)), usize::from(ty != Type::VOID));
    let too_large = || unsupported(format!("a value as large as `{}` in registers", types.context().show_type(ty)));
    let mut budget = 4 * MAX_REGISTERS as u64;
    while let Some((part, offset)) = pending.pop() {
        let has_parts = match types.resolve(part) {
            TypeKind::Struct { .. } | TypeKind::Array { .. } => true,
            TypeKind::Vector { scalable: false, .. } => Packing::of(types, part).is_none(),
            _ => false,
        };
        let offset = offset.filter(|_| !is_bit_packed(types, part));
        if !has_parts {
            leaves.push(Leaf { scalar: Scalar::of(types, part)?, offset: offset.map(|offset| offset as i32) });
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

pub(super) fn register_count(types: &TypeTable, ty: Type) -> Result<usize> {
    Ok(leaves(types, ty)?.iter().map(|leaf| leaf.scalar.registers()).sum())
}
