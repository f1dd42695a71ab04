//! The actions on a fragment, and on a module that may be one.

use ir_syntax::{Diagnostic, EntityKind, Fix, Module, Reading, Snapshot, TextEdit, print};

use super::cursor::newline;

/// Turns the fragment into a module, as far as can be done without making anything up.
pub(crate) fn write_declarations(module: &Module) -> Option<Fix> {
    let edits = (!module.missing_keys().is_empty()).then(|| print::complete(module))?;
    let title = "Write out the declarations, and drop references to missing metadata and attributes".to_owned();
    // The mark of a fragment alone would bring nothing.
    edits.iter().any(|edit| !edit.text.starts_with(b"; irlsp: fragment")).then_some(Fix { title, edits })
}

/// For the notice of a fragment, or an undefined name in what may be one: says that it is the other.
pub(crate) fn read_otherwise(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let [module] = snapshot.modules() else { return None };
    let has_head = || module.entities().any(|entity| matches!(entity.kind, EntityKind::SourceFilename(_)));
    let (title, word) = match diagnostic.code {
        ir_syntax::Code::Fragment => ("Read this as a whole module", "module"),
        code if code.is_undefined_top_level() && !snapshot.has_run_lines() && !has_head() => {
            ("Read this as a fragment of a larger module", "fragment")
        }
        _ => return None,
    };
    let is_marker = |text: &[u8]| {
        let words = text[1..].trim_ascii().strip_prefix(b"irlsp:").map(<[u8]>::trim_ascii);
        matches!(words, Some(b"fragment" | b"module"))
    };
    let start = module.span().start;
    let mut comments = module.tokens(module.span()).take_while(|(token, ..)| token.is_comment());
    let edit = match comments.find(|(_, _, text)| is_marker(text)) {
        Some((_, span, _)) => TextEdit::replace(span, format!("; irlsp: {word}")),
        None => TextEdit::insert(start, format!("; irlsp: {word}{}", newline(snapshot))),
    };
    (snapshot.options().reading != Reading::Strict).then(|| Fix { title: title.to_owned(), edits: vec![edit] })
}
