//! Where a convention puts a value of some type, for the caller and the callee alike.

use ir_syntax::ir::{AttributeKind, Type, TypeKind};
use smallvec::SmallVec;

use super::{Lowering, Term};
use crate::codegen::abi::{Argument, Arguments, Convention, Location, Passing, ResultPlaces};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::Values;
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::{Leaf, Packing, Scalar};

/// `None` if a result of this type goes through memory.
pub(crate) fn result_places(cx: &Lowering<'_>, convention: &Convention, ty: Type) -> Result<Option<ResultPlaces>> {
    Ok(convention.result_places(cx.shapes.leaves(ty)?.iter().map(|leaf| leaf.scalar)))
}

/// How the address for such a result is passed.
pub(crate) fn hidden_result(convention: &Convention) -> Passing {
    let dedicated = convention.dedicated.iter().find(|entry| entry.0 == AttributeKind::StructRet).map(|entry| entry.1);
    Passing { struct_return: true, dedicated, ..Passing::default() }
}

pub(crate) type Places = SmallVec<[(Location, Room); 2]>;

/// One for each register of the next argument.
pub(crate) fn locations(
    cx: &Lowering<'_>,
    convention: &Convention,
    used: &mut Arguments,
    ty: Type,
    passing: Passing,
) -> Result<Places> {
    if let Some(register) = passing.dedicated {
        return if ty.is_ptr() || ty == Type::I64 {
            Ok(Places::from_elem((Location::Register(register), Room::Int), 1))
        } else {
            unsupported("an argument with a register of its own that is no pointer")
        };
    }
    let scalars: SmallVec<[Scalar; 2]> = cx.shapes.leaves(ty)?.iter().map(|leaf| leaf.scalar).collect();
    let locations =
        (convention.place)(used, convention, &Argument { types: cx.types, ty, scalars: &scalars, passing })?;
    let rooms = scalars.iter().flat_map(|scalar| std::iter::repeat_n(scalar.room(), scalar.registers()));
    Ok(locations.into_iter().zip(rooms).collect())
}

/// A term's parts, extended to 32 bits if its attributes or the convention ask.
pub(crate) fn passed_parts(
    cx: &mut Lowering<'_>,
    convention: &Convention,
    term: Term,
    passing: Passing,
) -> Result<Values> {
    if let (Some(signed), Some(bits @ ..64)) = (passing.extend_signed, cx.ty(term).int_bits()) {
        return Ok(Values::from_elem(cx.extended(term, signed, Size::working(bits))?, 1));
    }
    let (mut parts, mut start) = (cx.parts(term), 0);
    if convention.extends_truths {
        for Leaf { scalar, .. } in cx.shapes.leaves(cx.ty(term))? {
            if scalar == Scalar::Int(1) {
                parts[start] = cx.code.extend(parts[start], 1, false, Size::Long);
            }
            start += scalar.registers();
        }
    }
    Ok(parts)
}

pub(crate) fn needs_wider_register(cx: &Lowering<'_>, ty: Type) -> bool {
    let is_wider =
        |leaf: &Leaf| matches!(leaf.scalar, Scalar::Packed(_)) && cx.target.has_wider_register(leaf.scalar.bits() / 8);
    !ty.is_int() && !ty.is_ptr() && cx.shapes.leaves(ty).is_ok_and(|leaves| leaves.iter().any(is_wider))
}

/// Whether each vector in a type, with its length, passes a test.
pub(crate) fn all_vectors(cx: &Lowering<'_>, ty: Type, holds: impl Fn(Type, u32) -> bool) -> bool {
    let mut pending = Vec::from_iter((!ty.is_int() && !ty.is_ptr() && cx.shapes.leaves(ty).is_ok()).then_some(ty));
    while let Some(part) = pending.pop() {
        match cx.types.resolve(part) {
            TypeKind::Vector { len, .. } if !holds(part, len) => return false,
            TypeKind::Array { len: 1.., element } => pending.push(element),
            _ => pending.extend(cx.types.fields(part).unwrap_or_default()),
        }
    }
    true
}

/// The ABI says nothing of vectors with odd lanes or lengths.
pub(crate) fn is_passed_as_by_llvm(cx: &Lowering<'_>, ty: Type) -> bool {
    let is_usual = |vector: Type, len: u32| {
        let packs = |packing: Packing| !packing.is_mask && (packing.registers() == 1 || len.is_power_of_two());
        (len == 1 || cx.shapes.packing(vector).is_some_and(packs)) && cx.target.passes_as_usual(cx.types, vector)
    };
    all_vectors(cx, ty, is_usual) && !needs_wider_register(cx, ty)
}
