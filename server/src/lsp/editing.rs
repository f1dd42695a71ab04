//! The requests that help to write, in the protocol's terms.

use ir_syntax::{Span, print};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::capabilities::ClientSupport;
use super::convert;
use super::document::View;
use super::navigation::markdown;
use super::positions::Encoding;
use super::server::failed;
use crate::host::threads::as_long_work;
use crate::ide::completion::{self, Item, ItemKind};
use crate::ide::{rename, signature};

pub(super) fn completions(view: &View, offset: u32, snippets: bool) -> CompletionList {
    let found = completion::completions(&view.snapshot, offset);
    let range = view.text.range(found.replaced);
    let convert = |(index, item): (usize, Item)| CompletionItem {
        kind: Some(match item.kind {
            ItemKind::Value => CompletionItemKind::VARIABLE,
            ItemKind::Label => CompletionItemKind::REFERENCE,
            ItemKind::Function => CompletionItemKind::FUNCTION,
            ItemKind::Constant => CompletionItemKind::CONSTANT,
            ItemKind::Type => CompletionItemKind::STRUCT,
            ItemKind::Keyword => CompletionItemKind::KEYWORD,
            ItemKind::Snippet => CompletionItemKind::SNIPPET,
        }),
        insert_text_format: (snippets && item.snippet.is_some()).then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(
            TextEdit::new(
                range,
                match item.snippet {
                    Some(snippet) if snippets => snippet,
                    Some(snippet) => completion::plain_text(&snippet),
                    None => item.label.clone(),
                },
            )
            .into(),
        ),
        label: item.label,
        detail: item.detail,
        documentation: item.documentation.map(|text| Documentation::MarkupContent(markdown(text))),
        sort_text: Some(format!("{index:03}")),
        additional_text_edits: item.also.map(|edit| convert::text_edits(view, &[edit])),
        ..CompletionItem::default()
    };
    CompletionList { is_incomplete: found.is_cut, items: found.items.into_iter().enumerate().map(convert).collect() }
}

pub(super) fn signature_help(view: &View, offset: u32) -> Option<SignatureHelp> {
    let found = signature::signature(&view.snapshot, offset)?;
    let units = |end: usize| if view.text.encoding == Encoding::Utf8 { end } else { found.label[..end].encode_utf16().count() } as u32;
    let parameter = |range: &std::ops::Range<usize>| ParameterInformation {
        label: ParameterLabel::LabelOffsets([units(range.start), units(range.end)]),
        documentation: None,
    };
    let signature = SignatureInformation {
        parameters: Some(found.params.iter().map(parameter).collect()),
        label: found.label,
        documentation: found.documentation.map(|text| Documentation::MarkupContent(markdown(text))),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(found.active as u32),
    })
}

fn require_writable(view: &View) -> Result<()> {
    if view.is_read_only() { Err(failed("an excerpt of a file cannot be changed")) } else { Ok(()) }
}

pub(super) fn prepare_rename(view: &View, offset: u32) -> Result<PrepareRenameResponse> {
    require_writable(view)?;
    let span = rename::prepare(&view.snapshot, offset).map_err(failed)?;
    // With the cursor on the sigil, the range must still hold it.
    let range = view.text.range(span.to(Span::at(offset)));
    Ok(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: convert::text(&view.snapshot.text(span)) })
}

pub(super) fn rename(view: &View, support: ClientSupport, offset: u32, name: &str) -> Result<WorkspaceEdit> {
    require_writable(view)?;
    Ok(convert::workspace_edit(view, support, &rename::rename(&view.snapshot, offset, name).map_err(failed)?))
}

pub(super) fn format(view: &View, range: Span) -> Vec<TextEdit> {
    let modules = view.snapshot.modules().iter().filter(|_| !view.is_read_only());
    let edits: Vec<_> = as_long_work(|| modules.flat_map(|module| print::format(module, range)).collect());
    convert::text_edits(view, &edits)
}
