//! Diagnostics, edits, commands, symbols and prose in the protocol's terms.

use ir_syntax::{Severity, Span, TextEdit};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{
    self as lsp, Command, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, DocumentChanges, Location,
    MarkupContent, MarkupKind, NumberOrString, OneOf, OptionalVersionedTextDocumentIdentifier, Position,
    SymbolInformation, SymbolKind, TextDocumentEdit, WorkspaceEdit,
};

use super::capabilities::ClientSupport;
use super::claims::Claim;
use super::document::View;
use crate::check::{self, is_expected};
use crate::host::threads::lock;
use crate::ide::faded::faded;
use crate::ide::finding::Finding;
use crate::ide::proofs::Pair;
use crate::ide::{markdown, outline};

/// More would make every keystroke's message large, and nobody reads them.
const MAX_DIAGNOSTICS: usize = 500;

/// `viewed` are the parts of the document whose faded hints matter most.
pub(super) fn diagnostics(view: &View, support: ClientSupport, viewed: &[Span]) -> Vec<lsp::Diagnostic> {
    let whole = view.text.whole();
    let hints = faded(&view.snapshot, if view.file.is_some() { std::slice::from_ref(&whole) } else { viewed });
    let mut all = check::diagnostics(&view.snapshot, &view.config, hints);
    all.retain(|diagnostic| whole.touches(diagnostic.span.start));
    let hidden = all.len().saturating_sub(MAX_DIAGNOSTICS);
    if hidden > 0 {
        all.sort_by_key(|diagnostic| diagnostic.severity);
    }
    let mut shown: Vec<_> = all.iter().take(MAX_DIAGNOSTICS).map(|one| diagnostic(view, support, one)).collect();
    if let Some(next) = all.get(MAX_DIAGNOSTICS).filter(|next| next.severity != Severity::Hint) {
        let message = format!("{hidden} more problems are not shown; `irlsp --check` lists them all");
        shown.push(lsp::Diagnostic {
            message,
            severity: Some(DiagnosticSeverity::INFORMATION),
            code: None,
            ..diagnostic(view, support, next)
        });
    }
    shown.extend(lock(&view.failures).values().flatten().cloned());
    shown.extend(lock(&view.run).as_ref().and_then(|(_, stop)| stop.clone()));
    let refuted = view.refutations().filter_map(|(claim, finding, _)| counterexample(view, support, claim, finding));
    shown.extend(refuted.take(MAX_DIAGNOSTICS));
    shown
}

/// `None` unless the pair is refuted.
pub(super) fn refutation(pair: Pair<'_>, finding: &Finding) -> Option<String> {
    let [source, target] = [pair.source, pair.target].map(|it| it.module.context().show_name('@', it.function.name()));
    finding.account().map(|account| format!("`{target}` does not refine `{source}`: {account}"))
}

fn counterexample(view: &View, support: ClientSupport, claim: &Claim, finding: &Finding) -> Option<lsp::Diagnostic> {
    let pair = claim.pair(&view.snapshot)?;
    // An excerpt has only one of the two.
    let place = if view.text.whole().covers(claim.target) { finding.place(pair) } else { pair.span() };
    let source =
        || DiagnosticRelatedInformation { location: location(view, pair.span()), message: "the source".to_owned() };
    Some(lsp::Diagnostic {
        range: view.text.range(place),
        severity: Some(DiagnosticSeverity::ERROR),
        code: Some(NumberOrString::String("refuted".to_owned())),
        source: Some("irlsp prove".to_owned()),
        message: refutation(pair, finding)?,
        related_information: support.related_information.then(|| vec![source()]),
        ..lsp::Diagnostic::default()
    })
}

pub(super) fn diagnostic(view: &View, support: ClientSupport, diagnostic: &ir_syntax::Diagnostic) -> lsp::Diagnostic {
    let related = diagnostic.related.iter().map(|related| DiagnosticRelatedInformation {
        location: location(view, related.span),
        message: related.message.clone(),
    });
    let is_expected = is_expected(&view.snapshot, diagnostic);
    lsp::Diagnostic {
        range: view.text.range(diagnostic.span),
        severity: Some(match diagnostic.severity {
            _ if is_expected => DiagnosticSeverity::INFORMATION,
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
            _ => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(diagnostic.code.to_string())),
        source: Some("irlsp".to_owned()),
        message: [if is_expected { "expected by a RUN line: " } else { "" }, &diagnostic.message].concat(),
        related_information: (support.related_information && !diagnostic.related.is_empty()).then(|| related.collect()),
        tags: (support.diagnostic_tags && diagnostic.severity == Severity::Hint)
            .then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..lsp::Diagnostic::default()
    }
}

pub(super) fn location(view: &View, span: Span) -> Location {
    let outside = view.file.as_ref().filter(|_| !view.text.whole().covers(span));
    let elsewhere = outside.and_then(|file| file.location(span, view.text.encoding));
    elsewhere.unwrap_or_else(|| Location::new(view.uri.clone(), view.text.range(span)))
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(super) fn text_edits(view: &View, edits: &[TextEdit]) -> Vec<lsp::TextEdit> {
    edits.iter().map(|edit| lsp::TextEdit::new(view.text.range(edit.span), text(&edit.text))).collect()
}

/// With the document's version where the client takes one, so that it refuses a stale edit.
pub(super) fn workspace_edit(view: &View, support: ClientSupport, edits: &[TextEdit]) -> WorkspaceEdit {
    let edits = text_edits(view, edits);
    if !support.versioned_edits {
        return WorkspaceEdit::new([(view.uri.clone(), edits)].into());
    }
    let text_document = OptionalVersionedTextDocumentIdentifier::new(view.uri.clone(), view.version);
    let edit = TextDocumentEdit { text_document, edits: edits.into_iter().map(OneOf::Left).collect() };
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..WorkspaceEdit::default() }
}

/// One of the server's commands, whose argument is a place and these further fields.
pub(super) fn command_at<const N: usize>(
    view: &View,
    position: Position,
    title: &str,
    command: &str,
    more: [(&str, Value); N],
) -> Command {
    let mut argument = json!({ "textDocument": { "uri": view.uri }, "position": position });
    more.into_iter().for_each(|(key, value)| argument[key] = value);
    Command::new(title.to_owned(), command.to_owned(), Some(vec![argument]))
}

pub(super) fn markup(value: String, takes_markdown: bool) -> MarkupContent {
    if takes_markdown {
        MarkupContent { kind: MarkupKind::Markdown, value }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: markdown::plain(&value) }
    }
}

pub(super) fn documentation(value: String, takes_markdown: bool) -> lsp::Documentation {
    match markup(value, takes_markdown) {
        content if takes_markdown => lsp::Documentation::MarkupContent(content),
        content => lsp::Documentation::String(content.value),
    }
}

pub(super) fn symbol_kind(support: ClientSupport, kind: outline::SymbolKind) -> SymbolKind {
    let newer_or = |newer, older| if support.all_symbol_kinds { newer } else { older };
    match kind {
        outline::SymbolKind::Function => SymbolKind::FUNCTION,
        outline::SymbolKind::Declaration => SymbolKind::INTERFACE,
        outline::SymbolKind::Variable => SymbolKind::VARIABLE,
        outline::SymbolKind::Constant => SymbolKind::CONSTANT,
        outline::SymbolKind::Type => newer_or(SymbolKind::STRUCT, SymbolKind::CLASS),
        outline::SymbolKind::Block => newer_or(SymbolKind::KEY, SymbolKind::FIELD),
        outline::SymbolKind::Pass => SymbolKind::NAMESPACE,
        outline::SymbolKind::ChangingPass => newer_or(SymbolKind::EVENT, SymbolKind::PACKAGE),
    }
}

#[expect(deprecated, reason = "the protocol's struct cannot be made without that field")]
pub(super) fn flat_symbol(
    support: ClientSupport,
    name: String,
    kind: outline::SymbolKind,
    location: Location,
) -> SymbolInformation {
    let kind = symbol_kind(support, kind);
    SymbolInformation { name, kind, location, tags: None, deprecated: None, container_name: None }
}
