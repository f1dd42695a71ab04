//! The names of functions as people know them.

use std::sync::Arc;

use ir_syntax::ir::{Function, Name};
use ir_syntax::{Located, Module, Snapshot, nearest};
pub(crate) use optimizer::codegen::demangle;

/// A global's name with no sigil or quotes.
pub(crate) fn bare_name(module: &Module, name: Name) -> String {
    String::from_utf8_lossy(&module.context().name_text(name)).into_owned()
}

/// The defined function that a user means by `wanted`, with or without its `@`. The error names the nearest.
pub(crate) fn find_function<'s>(
    snapshot: &'s Snapshot,
    wanted: &str,
) -> Result<(&'s Module, Located<'s, Arc<Function>>), String> {
    let wanted = wanted.strip_prefix('@').unwrap_or(wanted).trim_matches('"');
    let all =
        || snapshot.modules().iter().flat_map(|module| module.functions().map(move |function| (module, function)));
    let names = || all().map(|(module, function)| bare_name(module, function.name()));
    if let Some((found, _)) = all().zip(names()).find(|(_, name)| name == wanted) {
        return Ok(found);
    }
    if snapshot.modules().iter().any(|module| module.global(module.context().name(wanted)).is_some()) {
        return Err(format!("`@{wanted}` is not a function with a body in this file"));
    }
    let near =
        nearest(wanted, names()).or_else(|| names().filter(|name| name.contains(wanted)).min_by_key(String::len));
    Err(format!(
        "there is no function `@{wanted}`{}",
        near.map(|near| format!("; did you mean `@{near}`?")).unwrap_or_default()
    ))
}

/// The name, with no `@`, of the function that a user means in one of these. The error is the first's.
pub(crate) fn function_in_any(snapshots: &[Snapshot], wanted: &str) -> Result<Vec<u8>, String> {
    let found = snapshots.iter().map(|snapshot| find_function(snapshot, wanted));
    let (module, function) =
        found.reduce(|first, next| first.or_else(|why| next.or(Err(why)))).ok_or("there is no file")??;
    Ok(module.context().name_text(function.name()).into_owned())
}
