//! The requests that help to write, in the protocol's terms.

use ir_syntax::{Span, print};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::capabilities::ClientSupport;
use super::convert;
use super::document::View;
use super::positions::Encoding;
use super::request::failed;
use super::server::Server;
use crate::host::threads::as_long_work;
use crate::ide::completion::{self, Item, ItemKind};
use crate::ide::cursor::InFunction;
use crate::ide::{rename, signature};

pub(super) fn completions(view: &View, support: ClientSupport, offset: u32) -> CompletionList {
    let snippets = support.snippets;
    let found = completion::completions(&view.snapshot, offset);
    let range = view.text.range(found.replaced);
    let convert = |(index, item): (usize, Item)| CompletionItem {
        kind: Some(match item.kind {
            ItemKind::Value => CompletionItemKind::VARIABLE,
            ItemKind::Label => CompletionItemKind::REFERENCE,
            ItemKind::Function => CompletionItemKind::FUNCTION,
            ItemKind::Constant if support.all_completion_kinds => CompletionItemKind::CONSTANT,
            ItemKind::Constant => CompletionItemKind::VALUE,
            ItemKind::Type if support.all_completion_kinds => CompletionItemKind::STRUCT,
            ItemKind::Type => CompletionItemKind::CLASS,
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
        documentation: item.documentation.map(|text| convert::documentation(text, support.markdown_completion)),
        sort_text: Some(format!("{index:03}")),
        additional_text_edits: (!item.also.is_empty()).then(|| convert::text_edits(view, &item.also)),
        ..CompletionItem::default()
    };
    CompletionList { is_incomplete: found.is_cut, items: found.items.into_iter().enumerate().map(convert).collect() }
}

pub(super) fn signature_help(view: &View, support: ClientSupport, offset: u32) -> Option<SignatureHelp> {
    let found = signature::signature(&view.snapshot, offset)?;
    let units = |end: usize| if view.text.encoding == Encoding::Utf8 { end } else { found.label[..end].encode_utf16().count() } as u32;
    let parameter = |range: &std::ops::Range<usize>| ParameterInformation {
        label: match support.parameter_offsets {
            true => ParameterLabel::LabelOffsets([units(range.start), units(range.end)]),
            false => ParameterLabel::Simple(found.label[range.clone()].to_owned()),
        },
        documentation: None,
    };
    let signature = SignatureInformation {
        parameters: Some(found.params.iter().map(parameter).collect()),
        label: found.label,
        documentation: found.documentation.map(|text| convert::documentation(text, support.markdown_signature)),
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

fn format(view: &View, range: Span) -> Result<(Vec<TextEdit>, Option<String>)> {
    require_writable(view)?;
    let modules = view.snapshot.modules().iter();
    let edits: Vec<_> = as_long_work(|| modules.flat_map(|module| print::format(module, range)).collect());
    Ok((convert::text_edits(view, &edits), skipped_by_formatting(view, range)))
}

/// A sentence about what the formatter leaves as it is, because it does not parse.
fn skipped_by_formatting(view: &View, range: Span) -> Option<String> {
    let broken = view.snapshot.diagnostics().into_iter().filter(|found| found.code.is_syntax());
    let mut skipped = broken.filter_map(|error| {
        let here = InFunction::at(&view.snapshot, error.span.start);
        let span = here.map_or(error.span, |here| here.span());
        (span.start <= range.end && range.start <= span.end).then_some((span, here, error))
    });
    let (first, here, error) = skipped.next()?;
    let subject = here.map_or("a definition".to_owned(), |here| format!("`{}`", here.name()));
    let more = if skipped.any(|(span, ..)| span != first) { " Others have errors too." } else { "" };
    let line = view.text.line(error.span.start) + 1;
    Some(format!("Formatting skipped {subject}, because of line {line}: {}.{more}", error.message))
}

impl Server {
    /// Makes an edit, and shows what it says about the part of the job that it did not do.
    async fn edit_with_note<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&View) -> Result<(T, Option<String>)> + Send + 'static,
    ) -> Result<Option<T>> {
        let (edit, note) = self.with_view(uri, |view, _| work(view)).await?;
        note.into_iter().for_each(|note| self.tell(MessageType::WARNING, note));
        Ok(Some(edit))
    }

    pub(super) async fn rename_at(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let (support, place) = (self.support(), params.text_document_position);
        self.edit_with_note(&place.text_document.uri, move |view| {
            require_writable(view)?;
            let renamed =
                rename::rename(&view.snapshot, view.text.offset(place.position), &params.new_name).map_err(failed)?;
            Ok((convert::workspace_edit(view, support, &renamed.edits), renamed.note))
        })
        .await
    }

    /// With no range, the whole document.
    pub(super) async fn format(&self, uri: &Url, range: Option<Range>) -> Result<Option<Vec<TextEdit>>> {
        let span = move |view: &View| range.map_or(view.text.whole(), |range| view.text.span(range));
        self.edit_with_note(uri, move |view| format(view, span(view))).await
    }
}
