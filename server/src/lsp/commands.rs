//! The commands that actions and lenses carry. With no plugin to intercept them, what they show goes into a file.

use std::sync::atomic::AtomicBool;

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use ir_syntax::{TextEdit, print};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    ExecuteCommandParams, MessageActionItem, MessageType, ShowDocumentParams, TextDocumentPositionParams, Url,
};

use super::capabilities::{
    APPLY, CHOOSE_PASS, CLEAR_RUN, DEBUG, LOAD_PROFILE, PROVE, RUN, RUN_LINE, SHOW_DIFF, SHOW_EXTRACT, SHOW_OBSTACLE,
    SHOW_OUTPUT, SHOW_PREVIEW, STEP_THROUGH, TRACE_LINE, UPDATE_CHECKS,
};
use super::convert;
use super::deferred::{Deferred, PassGroup, Purpose, Work};
use super::document::View;
use super::native::preview;
use super::request::{argument, failed};
use super::server::Server;
use crate::ide::cursor::InFunction;
use crate::native::Choice;

fn unified_diff(view: &View, edits: &[TextEdit]) -> String {
    let whole = view.text.whole();
    let inside = edits.iter().filter(|edit| whole.covers(edit.span));
    let before = view.snapshot.text(whole);
    let (after, before) = (convert::text(&TextEdit::apply(&before, whole.start, inside)), convert::text(&before));
    let input = InternedInput::new(&before[..], &after[..]);
    let (diff, printer) = (Diff::compute(Algorithm::Histogram, &input), BasicLineDiffPrinter(&input.interner));
    format!("--- before\n+++ after\n{}", diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input))
}

impl Server {
    pub(super) async fn run_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let first = params.arguments.into_iter().next();
        match &params.command[..] {
            RUN_LINE => return self.run_line(argument(first)?).await.map(Some),
            UPDATE_CHECKS => return self.update_checks(argument(first)?).await.map(Some),
            TRACE_LINE => return self.trace_line(argument(first)?).await.map(Some),
            RUN => return self.run_function(argument(first)?).await.map(Some),
            SHOW_OBSTACLE => self.show_obstacle(argument(first)?).await?,
            CLEAR_RUN => self.clear_run(argument(first)?).await?,
            LOAD_PROFILE => self.load_profile(argument(first)?).await?,
            PROVE => return self.prove_and_tell(argument(first)?).await.map(Some),
            DEBUG | STEP_THROUGH => {
                return Err(failed("only an editor's plugin can start the debugger, which is `irlsp dap`"));
            }
            APPLY => self.apply_work(argument(first)?).await?,
            SHOW_DIFF => self.show_work(argument(first.and_then(|first| first.get("work").cloned()))?).await?,
            CHOOSE_PASS => self.choose_pass(argument(first)?).await?,
            SHOW_OUTPUT => {
                let output = self.output_of(argument(first)?).await?;
                let extension =
                    [("llvm", "ll"), ("assembly", "s")].into_iter().find(|entry| entry.0 == output.language);
                self.show_file("output", extension.map_or("txt", |entry| entry.1), output.text.into_bytes()).await?;
            }
            SHOW_PREVIEW => {
                let code = |view: &View, here: &InFunction<'_>, cancelled: &AtomicBool| {
                    Ok((preview(view, here, &Choice::default(), cancelled)?.text + "\n").into_bytes())
                };
                self.show_for_function(argument(first)?, "s", code).await?;
            }
            SHOW_EXTRACT => {
                self.show_for_function(argument(first)?, "ll", |_, here, _| {
                    Ok(print::extract_exported(here.module, here.function))
                })
                .await?;
            }
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        }
        Ok(None)
    }

    async fn apply_work(&self, deferred: Deferred) -> Result<()> {
        if let Some(edit) = self.deferred_edit(deferred).await? {
            self.ask(|client| async move { client.apply_edit(edit).await }).await;
        }
        Ok(())
    }

    async fn show_work(&self, deferred: Deferred) -> Result<()> {
        if matches!(deferred.work, Work::Edits(_)) {
            return Err(Error::invalid_params("only a pass is shown as a diff"));
        }
        if let Some(diff) = self.work_out(deferred.clone(), Purpose::Show, unified_diff).await? {
            self.show_file("changes", "diff", diff.into_bytes()).await?;
            self.tell_verdict(deferred)?;
        }
        Ok(())
    }

    async fn choose_pass(&self, PassGroup { passes, as_diff }: PassGroup) -> Result<()> {
        let item = |(title, _): &(String, Deferred)| MessageActionItem {
            title: title.clone(),
            properties: Default::default(),
        };
        let items = Some(passes.iter().map(item).collect());
        let answer = self
            .ask(|client| async move { client.show_message_request(MessageType::INFO, "Which pass?", items).await });
        let answer = answer.await.flatten().map(|item| item.title);
        match passes.into_iter().find(|(title, _)| Some(title) == answer.as_ref()) {
            Some((_, work)) if as_diff => self.show_work(work).await,
            Some((_, work)) => self.apply_work(work).await,
            None => Ok(()),
        }
    }

    async fn show_for_function(
        &self,
        place: TextDocumentPositionParams,
        extension: &str,
        make: fn(&View, &InFunction<'_>, &AtomicBool) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let work = move |view: &View, cancelled: &AtomicBool| {
            let here = InFunction::checked(&view.snapshot, view.text.offset(place.position)).map_err(failed)?;
            Ok((here.bare_name(), make(view, &here, cancelled)?))
        };
        let (name, text) = self.with_view(&place.text_document.uri, work).await?;
        let stem: String =
            name.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_').take(60).collect();
        self.show_file(if stem.is_empty() { "function" } else { &stem }, extension, text).await
    }

    async fn show_file(&self, stem: &str, extension: &str, text: Vec<u8>) -> Result<()> {
        let folder =
            self.scratch_folder().map_err(|error| failed(format!("cannot make a temporary folder: {error}")))?;
        let path = folder.join(format!("{stem}.{extension}"));
        crate::host::files::write_read_only(&path, &text).map_err(failed)?;
        let uri = Url::from_file_path(&path).map_err(|()| Error::internal_error())?;
        let show = ShowDocumentParams { uri, external: Some(false), take_focus: Some(true), selection: None };
        if !self.support().show_document
            || self.ask(|client| async move { client.show_document(show).await }).await != Some(true)
        {
            self.tell(MessageType::INFO, format!("irlsp wrote {}", path.display()));
        }
        Ok(())
    }
}
