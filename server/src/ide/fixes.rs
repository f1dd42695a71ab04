//! Quick fixes. A diagnostic brings those that are cheap to find; the rest are worked out here, on request.

use ir_syntax::ir::Name;
use ir_syntax::{Code, Diagnostic, Fix, Key, Module, Named, Snapshot, TextEdit, nearest};

use super::cursor::InFunction;
use super::rewrites::Rewrite;

pub(crate) fn fixes(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Vec<Fix> {
    let Some(module) = snapshot.module_at(diagnostic.span.start) else { return Vec::new() };
    let found = match diagnostic.code {
        Code::Numbering => renumber(snapshot, diagnostic),
        Code::UndefinedGlobal | Code::UndefinedType | Code::UndefinedComdat => nearest_name(module, diagnostic),
        _ => None,
    };
    diagnostic.fixes.iter().cloned().chain(found).collect()
}

fn renumber(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let edits = Rewrite::Renumber.edits(snapshot, &InFunction::at(snapshot, diagnostic.span.start)?).ok()?;
    (!edits.is_empty()).then(|| Fix { title: Rewrite::Renumber.title().to_owned(), edits })
}

fn nearest_name(module: &Module, diagnostic: &Diagnostic) -> Option<Fix> {
    let (Named::Top(key), span) = module.name_at(diagnostic.span.start)? else { return None };
    let is_alike = |other: &Key| {
        std::mem::discriminant(other) == std::mem::discriminant(&key) && !matches!(other, Key::Global(Name::Number(_)))
    };
    let candidates =
        module.entities().filter_map(|entity| entity.key).filter(is_alike).map(|other| other.display(module.context()));
    let near = nearest(&key.display(module.context()), candidates)?;
    Some(Fix { title: format!("Change to `{near}`"), edits: vec![TextEdit::replace(span, near)] })
}
