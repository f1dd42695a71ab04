//! Short explanations of the language's words, of intrinsics and of the C library.

pub(super) mod intrinsics;
mod table;

use std::sync::LazyLock;

use ir_syntax::Module;
use ir_syntax::ir::Name;
use ir_syntax::meaning::library::LibraryFunction;

use self::table::{Line, Table};

static WORDS: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("words.txt")));

/// `ult` and its like mean something else after `fcmp`.
pub(super) fn word(word: &str, is_float_test: bool) -> Option<Line> {
    WORDS.get(&format!("fcmp:{word}")).filter(|_| is_float_test).or_else(|| WORDS.get(word))
}

/// Markdown for an intrinsic, or for a function of the C library.
pub(super) fn function(module: &Module, name: Name) -> Option<String> {
    if let Some(entry) = module.context().intrinsic_entry(name) {
        return Some(intrinsics::describe(module, entry));
    }
    let known = LibraryFunction::from_name(&module.context().name_text(name))?;
    Some(format!("C library: `{}({})`. {}", known.name(), known.parameter_names(), known.description()))
}

/// The names that a function's parameters have in the module, or else are known by.
pub(super) fn parameter_names(module: &Module, callee: Name) -> Vec<Option<String>> {
    let context = module.context();
    if let Some(function) = module.function(callee) {
        let written = |name| matches!(name, Name::Text(_)).then(|| context.show_name('%', name)[1..].to_owned());
        return function.params().iter().map(|param| written(param.name)).collect();
    }
    let names = match context.intrinsic_entry(callee) {
        Some(entry) => intrinsics::line(entry).map(|line| line.params),
        None => LibraryFunction::from_name(&context.name_text(callee)).map(LibraryFunction::parameter_names),
    };
    let mut names: Vec<Option<String>> =
        names.unwrap_or_default().split_terminator(", ").map(|name| (name != "...").then(|| name.to_owned())).collect();
    // Before LLVM 22, a size came first.
    let count = module.global(callee).map(|global| context.function_parts(global.value_type).1.len());
    if count == Some(2) && context.intrinsic(callee).is_some_and(|intrinsic| intrinsic.is_lifetime_marker()) {
        names.insert(0, Some("size".to_owned()));
    }
    names
}
