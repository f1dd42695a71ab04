//! From a name to its definition.

use ir_syntax::ir::Name;
use ir_syntax::{Key, Module, Named, Occurrence, Snapshot, Span};

use super::lit::Test;

/// For a local with no written name, the start of what defines it.
pub(crate) fn definition(module: &Module, named: Named<'_>) -> Option<Span> {
    match named {
        Named::Local(function, name) => Some(function.absolute(function.definition_span(function.local_named(name)?)?)),
        Named::Top(key) => module.definition(key).map(|(name, _)| name),
    }
}

/// Every place where the name at the cursor is written, or a check line's variable.
pub(crate) fn occurrences(snapshot: &Snapshot, offset: u32) -> Option<Vec<Occurrence>> {
    let module = snapshot.module_at(offset);
    let in_code = module.and_then(|module| Some(module.occurrences(module.name_at(offset)?.0)));
    in_code.or_else(|| Test::new(snapshot)?.variable_at(offset))
}

/// A global that other modules can name.
pub(crate) struct External {
    pub(crate) name: Vec<u8>,
    pub(crate) is_defined_here: bool,
}

pub(crate) fn external(module: &Module, named: Named<'_>) -> Option<External> {
    let Named::Top(Key::Global(name @ Name::Text(text))) = named else { return None };
    let (global, text) = (module.global(name), &module.context()[text]);
    let is_shared = global.is_none_or(|global| !global.linkage.is_local()) && !module.context().is_reserved(name);
    is_shared.then(|| External {
        name: text.to_vec(),
        is_defined_here: global.is_some_and(|global| !global.is_declaration()),
    })
}
