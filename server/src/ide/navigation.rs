//! From a name to its definition.

use ir_syntax::ir::Name;
use ir_syntax::{Key, Module, Named, Span};

/// For a local with no written name, the start of what defines it.
pub(crate) fn definition(module: &Module, named: Named<'_>) -> Option<Span> {
    match named {
        Named::Local(function, name) => Some(function.absolute(function.definition_span(function.local_named(name)?)?)),
        Named::Top(key) => module.definition(key).map(|(name, _)| name),
    }
}

/// A global that other modules can name.
pub(crate) struct External {
    pub(crate) name: Vec<u8>,
    pub(crate) is_defined_here: bool,
}

pub(crate) fn external(module: &Module, named: Named<'_>) -> Option<External> {
    let Named::Top(Key::Global(name @ Name::Text(text))) = named else { return None };
    let (global, text) = (module.global(name), &module.context()[text]);
    let is_shared = global.is_none_or(|global| !global.linkage.is_local()) && !text.starts_with(b"llvm.");
    is_shared.then(|| External {
        name: text.to_vec(),
        is_defined_here: global.is_some_and(|global| !global.is_declaration()),
    })
}
