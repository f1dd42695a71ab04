//! AAPCS64 and Apple's variant of it.
//!
//! Apple's packs arguments on the stack by their own sizes, has no pairs of registers start at an even one, and puts
//! all unnamed arguments on the stack.

use ir_syntax::ir::{AttributeKind, CallingConvention, Type, TypeKind, TypeTable};

use super::registers::{FP, GENERAL, LR, VECTORS, X0, X16};
use crate::codegen::abi::{self, Argument, Arguments, Convention, Location, Locations};
use crate::codegen::allocate::Rules;
use crate::codegen::error::Result;
use crate::codegen::registers::{Class, Reg, RegSet, Size};
use crate::codegen::scalar::Scalar;

/// How many arguments of each class go in registers.
pub(crate) const IN_REGISTERS: usize = 8;
const KEPT_FLOATS: RegSet = RegSet::of(VECTORS.split_at(24).1);

pub(crate) static RULES: Rules =
    Rules { ints: &GENERAL, floats: &VECTORS, narrow: KEPT_FLOATS, save_cost: 0.3, storable: 0..=0 };

const STANDARD: Convention = Convention {
    place: |used, convention, argument| place(used, convention, argument, false),
    int_arguments: GENERAL.split_at(IN_REGISTERS).0,
    float_arguments: VECTORS.split_at(IN_REGISTERS).0,
    int_results: GENERAL.split_at(IN_REGISTERS).0,
    vector_results: VECTORS.split_at(IN_REGISTERS).0,
    float_results: IN_REGISTERS,
    stacked_results: 0,
    // A call overwrites the link register, and the function has it saved like any other.
    preserved: RegSet::of(GENERAL.split_at(16).1).with(RegSet::of(&[FP, LR])).with(KEPT_FLOATS),
    also_saved: RegSet::EMPTY,
    extends_truths: true,
    dedicated: &[
        (AttributeKind::StructRet, Reg::int(8)),
        (AttributeKind::Nest, Reg::int(15)),
        (AttributeKind::SwiftSelf, Reg::int(20)),
        (AttributeKind::SwiftError, Reg::int(21)),
    ],
    returned_address: None,
    float_count: None,
    exception: [X0, Reg::int(1)],
    tail_callee: X16,
    preserves_more: false,
};
const APPLE: Convention =
    Convention { place: |used, convention, argument| place(used, convention, argument, true), ..STANDARD };

static PLAIN: [Convention; 2] = [STANDARD, APPLE];
static PRESERVING: [Convention; 2] =
    [Convention { preserves_more: true, ..STANDARD }, Convention { preserves_more: true, ..APPLE }];
/// That of the functions which give the address of a C++ `thread_local` on Apple's systems.
static THREAD_ACCESS: Convention =
    Convention { also_saved: RegSet::of(GENERAL.split_at(1).1).with(RegSet::of(&VECTORS)), ..APPLE };

pub(crate) fn convention(name: CallingConvention, is_apple: bool) -> Option<&'static Convention> {
    const FAST_THREAD_LOCAL: CallingConvention = CallingConvention(17);
    const VECTOR_CALL: CallingConvention = CallingConvention(97);
    match name {
        CallingConvention::C | CallingConvention::FAST | CallingConvention::COLD | abi::SWIFT => {
            Some(&PLAIN[usize::from(is_apple)])
        }
        abi::PRESERVE_MOST | abi::PRESERVE_ALL | VECTOR_CALL => Some(&PRESERVING[usize::from(is_apple)]),
        FAST_THREAD_LOCAL if is_apple => Some(&THREAD_ACCESS),
        _ => None,
    }
}

/// LLVM widens the lanes of a vector of less than 8 bytes.
pub(crate) fn passes_as_usual(types: &TypeTable, vector: Type) -> bool {
    match (types.resolve(vector), types.bits(vector)) {
        (TypeKind::Vector { len, .. }, Some(bits)) => {
            len.is_power_of_two() && bits >= 64 && (8..=64).contains(&(bits / u64::from(len))) || (len, bits) == (3, 96)
        }
        _ => false,
    }
}

/// How much of each of a scalar's registers goes on the stack.
fn part_size(scalar: Scalar) -> Size {
    match scalar {
        Scalar::Int(bits) => Size::working(bits),
        Scalar::Wide(_) | Scalar::Extended => Size::Quad,
        Scalar::Float(size) => size,
        Scalar::Short(_) => Size::Word,
        _ if scalar.bits() <= 64 => Size::Quad,
        _ => Size::Vector,
    }
}

fn place(used: &mut Arguments, convention: &Convention, argument: &Argument<'_>, is_apple: bool) -> Result<Locations> {
    let on_stack = is_apple && argument.passing.is_unnamed;
    if let [first, rest @ ..] = argument.scalars
        && matches!(argument.types.resolve(argument.ty), TypeKind::Array { .. })
        && rest.iter().all(|scalar| scalar == first)
        && (on_stack || first.class() == Class::Float || part_size(*first) == Size::Quad)
    {
        return place_together(used, convention, argument, is_apple);
    }
    let mut locations = Locations::new();
    for &scalar in argument.scalars {
        let size = match argument.ty.int_bits() {
            _ if !is_apple || on_stack => part_size(scalar).max(Size::Quad),
            Some(bits @ (1 | 8 | 16)) => Size::holding(bits),
            _ => part_size(scalar),
        };
        if matches!(scalar, Scalar::Wide(_)) {
            // The first two limbs stay together.
            used.ints += usize::from(!on_stack && used.ints % 2 == 1 && (!is_apple || used.ints == IN_REGISTERS - 1));
            if on_stack || used.ints == IN_REGISTERS {
                used.stack_bytes = used.stack_bytes.next_multiple_of(16);
            }
        }
        for _ in 0..scalar.registers() {
            locations.push(if on_stack {
                used.slot(size, size.bytes().into())
            } else {
                used.next(convention, scalar.class(), size)
            }?);
        }
    }
    Ok(locations)
}

/// An array of like scalars, which is how a front end passes a struct, goes all in registers or all on the stack.
fn place_together(
    used: &mut Arguments,
    convention: &Convention,
    argument: &Argument<'_>,
    is_apple: bool,
) -> Result<Locations> {
    let (scalar, is_unnamed) = (argument.scalars[0], is_apple && argument.passing.is_unnamed);
    let (count, size) = (argument.scalars.len() * scalar.registers(), part_size(scalar));
    if !is_unnamed {
        let (taken, registers) = used.of_class(convention, scalar.class());
        let free = registers.get(*taken..*taken + count);
        *taken = free.map_or(IN_REGISTERS, |_| *taken + count);
        if let Some(free) = free {
            return Ok(free.iter().copied().map(Location::Register).collect());
        }
    }
    let own = argument.passing.stack_align.or(argument.types.align(argument.ty).map(|align| align.bytes()));
    let align = if is_unnamed { 8 } else { own.unwrap_or(1).clamp(if is_apple { 1 } else { 8 }, 16) };
    (0..count).map(|index| used.slot(size, if index == 0 { align } else { 1 })).collect()
}
