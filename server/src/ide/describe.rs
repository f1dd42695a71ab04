//! Facts about values that hovers and hints share.

use ir_syntax::Module;
use ir_syntax::ir::{Attribute, AttributeKind, Block, ConstantKind, Function, Op, Payload, Type, TypeKind, Value};

const LISTED_BLOCKS: usize = 12;

/// The blocks' names, each once and through `show`, cut short if they are many.
pub(super) fn block_list(function: &Function, blocks: &[Block], show: fn(&str) -> String) -> String {
    let mut blocks = blocks.to_vec();
    blocks.dedup();
    let names: Vec<String> =
        blocks.iter().take(LISTED_BLOCKS).map(|&block| show(&function.show_value(block))).collect();
    let more = if blocks.len() > LISTED_BLOCKS {
        format!(" and {} more", blocks.len() - LISTED_BLOCKS)
    } else {
        String::new()
    };
    names.join(", ") + &more
}

/// What a pointer points at, where its definition says.
pub(super) fn pointee(module: &Module, function: &Function, pointer: Value) -> Option<Type> {
    match (pointer, function.definition(pointer)) {
        (_, Some((Op::Alloca { ty, .. }, _))) => Some(ty),
        (_, Some((Op::GetElementPtr(source), operands))) => operands.iter().skip(2).try_fold(source, |ty, &index| {
            module.types().element_type(ty, function.unsigned_constant(index).unwrap_or(0) as u64)
        }),
        (Value::Param(index), _) => module.context()[*function.signature().param_attributes.get(index as usize)?]
            .iter()
            .find_map(|attribute| match *attribute {
                Attribute::Known(kind, Payload::Type(ty)) if kind != AttributeKind::ElementType => Some(ty),
                _ => None,
            }),
        _ => match function.constant(pointer)?.kind {
            ConstantKind::Global(name) => Some(module.global(name)?.value_type),
            _ => None,
        },
    }
}

/// A `getelementptr`'s distance from its base, in bytes: `8 + 24 × %i`.
pub(super) fn byte_offset(module: &Module, function: &Function, mut ty: Type, indices: &[Value]) -> Option<String> {
    let types = module.types();
    let (mut fixed, mut terms) = (0i128, Vec::new());
    for (position, &index) in indices.iter().enumerate() {
        let (outer, number) = (ty, function.signed_constant(index));
        if position > 0 {
            ty = types.element_type(outer, number.unwrap_or(0) as u64)?;
        }
        match (number, types.resolve(outer)) {
            (Some(field), TypeKind::Struct { .. }) if position > 0 => {
                fixed = fixed.checked_add(types.element_offset(outer, field as u64)?.into())?
            }
            (Some(number), _) => fixed = fixed.checked_add(number.checked_mul(types.size(ty)?.into())?)?,
            (None, _) if types.size(ty)? == 1 => terms.push(function.show_value(index)),
            (None, _) => terms.push(format!("{} × {}", types.size(ty)?, function.show_value(index))),
        }
    }
    if fixed != 0 || terms.is_empty() {
        terms.insert(0, fixed.to_string());
    }
    Some(terms.join(" + "))
}
