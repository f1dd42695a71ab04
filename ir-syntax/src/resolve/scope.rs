//! Builds the table of types and the data layout, which every other item is parsed against.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{Context, Name, Type, TypeKind, TypeList, TypeTable};
use crate::item::{Entity, EntityKind, Key};
use crate::meaning::target::data_layout;

/// An alias is written out wherever it is used, so a chain of them could hide a type of any size and depth.
const MAX_ALIAS_PARTS: usize = 1000;

pub(crate) fn type_table<'a>(
    context: &Arc<Context>,
    is_partial: bool,
    version: Option<u8>,
    entities: impl Iterator<Item = &'a Entity>,
) -> TypeTable {
    let (mut stated, mut triple) = (None, None);
    let (mut definitions, mut aliases) = (FxHashMap::default(), FxHashMap::default());
    for entity in entities {
        let text = |symbol| String::from_utf8_lossy(&context[symbol]);
        match (&entity.kind, entity.key) {
            (&EntityKind::DataLayout(layout), _) => stated = Some(text(layout)),
            (&EntityKind::Triple(name), _) => triple = Some(text(name)),
            (&EntityKind::Type(body), Some(Key::Type(name))) if !definitions.contains_key(&name) => {
                let mut body = body.map(|body| if aliases.is_empty() { body } else { expand(context, &aliases, body) });
                if let Some(ty) = body.as_mut().filter(|ty| !matches!(context.kind(**ty), TypeKind::Struct { .. })) {
                    if !is_small(context, *ty) {
                        *ty = Type::UNKNOWN;
                    }
                    aliases.insert(name, *ty);
                }
                definitions.insert(name, body);
            }
            _ => {}
        }
    }
    let layout = data_layout(stated.as_deref(), triple.as_deref(), version);
    let mut table = TypeTable::new(context.clone(), layout, definitions);
    table.is_partial = is_partial;
    table
}

fn is_small(context: &Context, ty: Type) -> bool {
    let mut stack = vec![ty];
    for _ in 0..MAX_ALIAS_PARTS {
        let Some(ty) = stack.pop() else { return true };
        context.for_each_inner_type(ty, |inner| stack.push(inner));
        stack.extend(context.pointee(ty));
    }
    false
}

fn expand(context: &Context, aliases: &FxHashMap<Name, Type>, ty: Type) -> Type {
    let one = |ty| expand(context, aliases, ty);
    let all = |list: TypeList| context.type_list(&context[list].iter().map(|&ty: &Type| one(ty)).collect::<Vec<_>>());
    context.ty(match context.kind(ty) {
        TypeKind::Named(name) => return aliases.get(&name).copied().unwrap_or(ty),
        TypeKind::Ptr(space) if let Some(pointee) = context.pointee(ty) => {
            return context.typed_pointer(one(pointee), space);
        }
        TypeKind::Vector { len, element, scalable } => TypeKind::Vector { len, element: one(element), scalable },
        TypeKind::Array { len, element } => TypeKind::Array { len, element: one(element) },
        TypeKind::Struct { fields, packed } => TypeKind::Struct { fields: all(fields), packed },
        TypeKind::Function { result, params, variadic } => {
            TypeKind::Function { result: one(result), params: all(params), variadic }
        }
        TypeKind::Target { name, types, ints } => TypeKind::Target { name, types: all(types), ints },
        _ => return ty,
    })
}
