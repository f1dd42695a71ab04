//! Quick fixes. A diagnostic brings those that are cheap to find; the rest are worked out here, on request.

mod flow;
mod types;

use ir_syntax::ir::Name;
use ir_syntax::{Code, Diagnostic, Fix, Key, Module, Named, Snapshot, TextEdit, nearest};

use super::cursor::InFunction;
use super::rewrites::Rewrite;

pub(crate) fn fixes(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Vec<Fix> {
    let Some(module) = snapshot.module_at(diagnostic.span.start) else { return Vec::new() };
    let (span, here) = (diagnostic.span, InFunction::at(snapshot, diagnostic.span.start));
    let found = match (diagnostic.code, &here) {
        (Code::Numbering, _) => [renumber(snapshot, diagnostic), None],
        (Code::UndefinedGlobal, Some(here)) => {
            [nearest_name(module, diagnostic), types::declare_callee(snapshot, here, span)]
        }
        (Code::UndefinedGlobal | Code::UndefinedType | Code::UndefinedComdat, _) => {
            [nearest_name(module, diagnostic), None]
        }
        (Code::Fragment, _) => [super::fragment::write_declarations(module), None],
        (Code::InvalidConstant, _) => [types::correct_length(module, span), None],
        (Code::TypeMismatch, Some(here)) => [types::correct_type(snapshot, here, span), None],
        (Code::PhiPredecessors, Some(here)) => [flow::match_phis(here), None],
        (Code::Dominance, Some(here)) => [flow::insert_phi(here, span), None],
        (Code::MissingTerminator, Some(here)) => [Some(flow::add_terminator(here, span)), None],
        _ => [None, None],
    };
    diagnostic.fixes.iter().cloned().chain(found.into_iter().flatten()).collect()
}

/// The line end that the function's text uses.
fn newline(here: &InFunction<'_>) -> &'static str {
    if memchr::memmem::find(here.function.text(here.function.header().span), b"\r\n").is_some() { "\r\n" } else { "\n" }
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
