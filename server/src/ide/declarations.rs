//! The declarations that completion and quick fixes write.

use ir_syntax::Module;
use ir_syntax::ir::{Context, Type};
use ir_syntax::meaning::library::LibraryFunction;

/// The type that the C library gives a function, on the module's target.
pub(super) fn library_type(module: &Module, name: &[u8]) -> Option<Type> {
    Some(LibraryFunction::from_name(name)?.function_type(module.context(), module.c_types()))
}

/// `convention` is empty or ends in a blank, and `name` has its `@`.
pub(super) fn declaration(context: &Context, convention: &str, ty: Type, name: &str) -> String {
    let (result, params, variadic) = context.function_parts(ty);
    let params: Vec<String> =
        params.iter().map(|&ty| context.spell_type(ty)).chain(variadic.then(|| "...".to_owned())).collect();
    format!("declare {convention}{} {name}({})", context.spell_type(result), params.join(", "))
}
