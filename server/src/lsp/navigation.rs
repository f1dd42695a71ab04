//! The requests that only read a document, in the protocol's terms.

use ir_syntax::ir::Global;
use ir_syntax::{Located, Module, Span};
use tower_lsp::lsp_types::*;

use super::capabilities::ClientSupport;
use super::convert;
use super::document::View;
use super::native;
use super::sources::sources_of;
use crate::ide::hints::{Hint, HintKind, hints};
use crate::ide::outline::{self, FoldKind, Symbol};
use crate::ide::{calls, highlight};

/// For a longer document the editor gets tokens only for what it shows.
const FULL_TOKENS_BYTES: u32 = 2 << 20;
/// For a client that states no limit of its own.
const MAX_FOLDS: usize = 20_000;

pub(super) fn inlay_hints(view: &View, range: Range, cancelled: &std::sync::atomic::AtomicBool) -> Vec<InlayHint> {
    let convert = |Hint { offset, kind, label, tooltip }| InlayHint {
        position: view.text.position(offset),
        padding_left: Some(kind != HintKind::Parameter && !label.starts_with(':')),
        padding_right: Some(kind == HintKind::Parameter),
        label: label.into(),
        kind: match kind {
            HintKind::Flow => None,
            HintKind::Type => Some(InlayHintKind::TYPE),
            HintKind::Parameter => Some(InlayHintKind::PARAMETER),
        },
        tooltip: tooltip.map(Into::into),
        text_edits: None,
        data: None,
    };
    let mut shown = view.config.hints;
    if view.snapshot.has_run_lines() {
        shown.emit_order = view.config.tests.emit_order;
    }
    let refuted =
        view.refutations().map(|(claim, _, found)| [(claim.source, &found.source), (claim.target, &found.target)]);
    hints(
        &view.snapshot,
        view.text.span(range),
        shown,
        &native::orders_for_hints(view, cancelled),
        view.observed().as_deref(),
        &refuted.flatten().collect::<Vec<_>>(),
    )
    .into_iter()
    .map(convert)
    .collect()
}

pub(super) fn hover(view: &View, support: ClientSupport, offset: u32) -> Option<Hover> {
    let link = |file: &_| Url::from_file_path(sources_of(view).find(file)?).ok().map(String::from);
    let (text, span) = crate::ide::hover::hover(&view.snapshot, &view.config, offset, &link)?;
    let contents = HoverContents::Markup(convert::markup(text, support.markdown_hover));
    Some(Hover { contents, range: Some(view.text.range(span)) })
}

pub(super) fn highlights(view: &View, offset: u32) -> Option<Vec<DocumentHighlight>> {
    let convert = |found: ir_syntax::Occurrence| DocumentHighlight {
        range: view.text.range(found.span),
        kind: Some(if found.is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    let found = crate::ide::navigation::occurrences(&view.snapshot, offset)?;
    Some(found.into_iter().filter(|found| view.text.whole().covers(found.span)).map(convert).collect())
}

#[expect(deprecated, reason = "the protocol's struct cannot be made without that field")]
fn nested_symbol(view: &View, support: ClientSupport, symbol: Symbol) -> DocumentSymbol {
    DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail),
        kind: convert::symbol_kind(support, symbol.kind),
        range: view.text.range(symbol.span),
        selection_range: view.text.range(symbol.name_span),
        children: Some(symbol.children.into_iter().map(|child| nested_symbol(view, support, child)).collect()),
        tags: None,
        deprecated: None,
    }
}

pub(super) fn document_symbols(view: &View, support: ClientSupport) -> DocumentSymbolResponse {
    let symbols = match view.snapshot.dumps() {
        [] | [_] => outline::symbols(&view.snapshot, view.text.whole()).into_iter(),
        _ => crate::ide::log::symbols(&view.snapshot, view.steps()).into_iter(),
    };
    if support.nested_symbols {
        return DocumentSymbolResponse::Nested(symbols.map(|symbol| nested_symbol(view, support, symbol)).collect());
    }
    DocumentSymbolResponse::Flat(
        symbols
            .map(|symbol| convert::flat_symbol(support, symbol.name, symbol.kind, convert::location(view, symbol.span)))
            .collect(),
    )
}

fn call_item(view: &View, module: &Module, function: Located<'_, Global>) -> CallHierarchyItem {
    let Location { uri, range } = convert::location(view, function.absolute(function.span));
    CallHierarchyItem {
        name: outline::display_name(module, function.name),
        kind: SymbolKind::FUNCTION,
        detail: Some(module.context().show_type(function.value_type)),
        uri,
        range,
        selection_range: convert::location(view, function.absolute(function.name_span)).range,
        tags: None,
        data: None,
    }
}

pub(super) fn place_of(item: CallHierarchyItem) -> TextDocumentPositionParams {
    TextDocumentPositionParams::new(TextDocumentIdentifier::new(item.uri), item.selection_range.start)
}

pub(super) fn call_root(view: &View, offset: u32) -> Option<Vec<CallHierarchyItem>> {
    calls::function_at(&view.snapshot, offset).map(|(module, function)| vec![call_item(view, module, function)])
}

fn links(
    view: &View,
    offset: u32,
    find: fn(&Module, ir_syntax::ir::Name) -> Vec<calls::Link<'_>>,
) -> Vec<(CallHierarchyItem, Vec<Range>)> {
    let Some((module, function)) = calls::function_at(&view.snapshot, offset) else { return Vec::new() };
    let convert = |link: calls::Link<'_>| {
        (
            call_item(view, module, link.function),
            link.calls.iter().map(|&call| convert::location(view, call).range).collect(),
        )
    };
    find(module, function.name).into_iter().map(convert).collect()
}

pub(super) fn incoming_calls(view: &View, offset: u32) -> Vec<CallHierarchyIncomingCall> {
    links(view, offset, calls::callers)
        .into_iter()
        .map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges })
        .collect()
}

pub(super) fn outgoing_calls(view: &View, offset: u32) -> Vec<CallHierarchyOutgoingCall> {
    links(view, offset, calls::callees)
        .into_iter()
        .map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges })
        .collect()
}

pub(super) fn folding_ranges(view: &View, limit: Option<usize>) -> Vec<FoldingRange> {
    let convert = |(kind, span): (FoldKind, Span)| FoldingRange {
        start_line: view.text.line(span.start),
        end_line: view.text.line(span.end),
        kind: (kind == FoldKind::Comments).then_some(FoldingRangeKind::Comment),
        ..FoldingRange::default()
    };
    let folds = outline::folds(&view.snapshot, view.text.whole()).into_iter().map(convert);
    folds.filter(|fold| fold.start_line < fold.end_line).take(limit.unwrap_or(MAX_FOLDS)).collect()
}

pub(super) fn selection_range(view: &View, position: Position) -> SelectionRange {
    let spans = outline::selections(&view.snapshot, view.text.offset(position)).into_iter().rev();
    let innermost = spans.fold(None, |parent: Option<SelectionRange>, span| {
        Some(SelectionRange { range: view.text.range(span), parent: parent.map(Box::new) })
    });
    innermost.unwrap_or(SelectionRange { range: Range::new(position, position), parent: None })
}

pub(super) fn all_semantic_tokens(view: &View) -> Option<SemanticTokens> {
    (view.text.whole().len() <= FULL_TOKENS_BYTES).then(|| semantic_tokens(view, view.text.whole()))
}

pub(super) fn semantic_tokens(view: &View, range: Span) -> SemanticTokens {
    let (mut data, mut previous) = (Vec::new(), Position::default());
    for token in highlight::highlights(&view.snapshot, range) {
        let Range { start, end } = view.text.range(token.span);
        // A token of the protocol lies on one line.
        for line in start.line..=end.line {
            let start = if line == start.line { start } else { Position::new(line, 0) };
            let end = if line == end.line {
                end
            } else {
                view.text.position(view.text.offset(Position::new(line, u32::MAX)))
            };
            if end.character > start.character {
                data.push(SemanticToken {
                    delta_line: line - previous.line,
                    delta_start: start.character - if line == previous.line { previous.character } else { 0 },
                    length: end.character - start.character,
                    token_type: token.class as u32,
                    token_modifiers_bitset: token.is_definition.into(),
                });
                previous = start;
            }
        }
    }
    SemanticTokens { result_id: None, data }
}
