//! Running a function of the unsaved text, profiles, and what a debugger's editor asks.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::ir::Type;
use optimizer::run::{Detail, Settings};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, InlineValue, InlineValueVariableLookup, MessageType,
    NumberOrString, Position, Range, TextDocumentIdentifier, TextDocumentPositionParams, Url,
};

use super::capabilities::ClientSupport;
use super::convert;
use super::document::View;
use super::request::{DocumentParams, failed};
use super::server::Server;
use crate::host::files;
use crate::host::threads::lock;
use crate::host::world::World;
use crate::ide::cursor::InFunction;
use crate::ide::profile::Profile;
use crate::ide::running::{Observed, arguments, is_main, needed_arguments};
use crate::ide::stop::{Account, Outcome};

/// No more of a program's output is kept.
const OUTPUT_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
pub(super) struct RunParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    arguments: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ProfileParams {
    text_document: TextDocumentIdentifier,
    path: PathBuf,
}

/// A function whose whole module is fit to run.
fn runnable(view: &View, position: Position) -> Result<InFunction<'_>> {
    let here = InFunction::checked(&view.snapshot, view.text.offset(position)).map_err(failed)?;
    if here.module.is_fragment() {
        return Err(failed("this is a fragment, and only a whole module can run"));
    }
    match here.module.diagnostics().into_iter().find(ir_syntax::Diagnostic::is_error) {
        Some(error) => {
            Err(failed(format!("line {} has an error: {}", view.text.line(error.span.start) + 1, error.message)))
        }
        None => Ok(here),
    }
}

fn diagnostic(view: &View, support: ClientSupport, account: &Account) -> Option<Diagnostic> {
    let related = account.notes.iter().chain(&account.calls).map(|(place, text)| DiagnosticRelatedInformation {
        location: convert::location(view, place.span),
        message: text.clone(),
    });
    Some(Diagnostic {
        range: view.text.range(account.place.filter(|place| view.text.whole().covers(place.span))?.span),
        severity: Some(if account.code.is_some() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: account.code.map(|code| NumberOrString::String(code.to_owned())),
        source: Some("irlsp run".to_owned()),
        message: [std::slice::from_ref(&account.message), &account.values].concat().join("\n"),
        related_information: support.related_information.then(|| related.collect()),
        ..Diagnostic::default()
    })
}

/// Runs it, notes what that has shown in the view, and gives the command's result.
fn run(view: &View, support: ClientSupport, params: RunParams, cancelled: &AtomicBool) -> Result<(bool, Value)> {
    let here = runnable(view, params.place.position)?;
    let words =
        arguments(&view.snapshot, here.function, here.span(), params.arguments).map_err(failed)?.ok_or_else(|| {
            let (name, needed) = (here.name(), needed_arguments(&here.function));
            failed(format!("`{name}` takes `{needed}`: give their values in a line `; args: …` above it"))
        })?;
    let mut settings = Settings::default();
    let program = is_main(&here.function).then(|| "program".to_owned());
    settings.function = program.is_none().then(|| here.module.context().name_text(here.function.name()).into_owned());
    settings.arguments = program.into_iter().chain(words).map(String::into_bytes).collect();
    settings.cancelled = Some(cancelled);

    let (mut output, modules) = (Vec::new(), [here.module]);
    let keep = |_, bytes: &[u8]| {
        output.extend(bytes.iter().take(OUTPUT_BYTES + 1 - output.len()));
        Ok(())
    };
    let mut world = World::new(None, std::io::empty(), keep).map_err(failed)?;
    let (ending, records) = optimizer::run::trace(&modules, &settings, &mut world, Detail::CountsAndValues);
    if cancelled.load(Ordering::Relaxed) {
        return Err(Error::request_cancelled());
    }
    let (account, mut observed) = (Account::new(&ending, &modules), Observed::new(here.module, records));
    let (result, why) = match (account.outcome, account.place) {
        (Outcome::Returned | Outcome::Exited, _) => (account.message.clone(), String::new()),
        (_, None) => return Err(failed(account.message)),
        (outcome, Some(place)) => {
            let verb = if outcome == Outcome::Undefined { "met undefined behaviour" } else { "stopped" };
            (format!("{verb} on line {}", view.text.line(place.span.start) + 1), format!(": {}", account.message))
        }
    };
    let message = format!("`{}` {result}{why}", here.name());
    observed.result = Some((here.function.name(), result));
    *lock(&view.run) = Some((Arc::new(observed), diagnostic(view, support, &account)));
    let output = convert::text(&output) + if output.len() > OUTPUT_BYTES { "\n… the rest is left out\n" } else { "" };
    let result =
        json!({ "function": here.bare_name(), "outcome": account.outcome, "message": message, "output": output });
    Ok((account.is_fault(), result))
}

/// Each value's definition, in the part on show of the function that is stopped.
pub(super) fn inline_values(view: &View, range: Range, stopped: Position) -> Vec<InlineValue> {
    let Some(InFunction { function, .. }) = InFunction::at(&view.snapshot, view.text.offset(stopped)) else {
        return Vec::new();
    };
    let values = function.locals().filter(|value| value.block().is_none() && function.ty(*value) != Type::VOID);
    let spans = values.filter_map(|value| Some((value, function.absolute(function.definition_span(value)?))));
    let lookup = |(value, span)| InlineValueVariableLookup {
        range: view.text.range(span),
        variable_name: Some(function.show_value(value)),
        case_sensitive_lookup: true,
    };
    let shown = view.text.span(range);
    spans.filter(|(_, span)| shown.touches(span.start)).map(|found| lookup(found).into()).collect()
}

impl Server {
    fn show_observed(&self, uri: &Url) -> Result<()> {
        self.publish(self.document(uri)?);
        self.refresh_hints();
        Ok(())
    }

    pub(super) async fn run_function(&self, params: RunParams) -> Result<Value> {
        let (uri, support) = (params.place.text_document.uri.clone(), self.support());
        let work = move |view: &View, cancelled: &AtomicBool, _: &_| run(view, support, params, cancelled);
        let (is_fault, result) = self.with_progress(&uri, "Running the function".to_owned(), work).await?;
        self.show_observed(&uri)?;
        let text = |key: &str| result[key].as_str().unwrap_or_default().to_owned();
        // With no plugin, the log is the only place for it.
        if !text("output").is_empty() {
            self.client.log_message(MessageType::LOG, text("output")).await;
        }
        self.tell(if is_fault { MessageType::WARNING } else { MessageType::INFO }, text("message"));
        Ok(result)
    }

    pub(super) async fn clear_run(&self, params: DocumentParams) -> Result<()> {
        self.with_view(&params.text_document.uri, |view, _| Ok(lock(&view.run).take())).await?;
        self.show_observed(&params.text_document.uri)
    }

    pub(super) async fn load_profile(&self, ProfileParams { text_document, path }: ProfileParams) -> Result<()> {
        let load = move |view: &View, _: &AtomicBool| {
            let profile = Profile::from_json(&files::read(&path).map_err(failed)?);
            let profile = profile.map_err(|why| failed(format!("{}: {why}", path.display())))?;
            let file = view.uri.to_file_path().map_or("this file".to_owned(), |file| files::label(&file));
            let (observed, outdated) = profile.observed_in(&view.snapshot.modules()[0], &file).map_err(failed)?;
            *lock(&view.run) = Some((Arc::new(observed), None));
            Ok(outdated)
        };
        self.with_view(&text_document.uri, load).await?.into_iter().for_each(|it| self.tell(MessageType::WARNING, it));
        self.show_observed(&text_document.uri)
    }

    /// What a plugin needs to start the debugger.
    pub(super) async fn launch(&self, RunParams { place, arguments: given }: RunParams) -> Result<Value> {
        let position = place.position;
        self.on_function(place, move |view, here, _| {
            runnable(view, position)?;
            Ok(json!({
                "isMain": is_main(&here.function),
                "hasMain": here.module.function(here.module.context().name("main")).is_some(),
                "args": arguments(&view.snapshot, here.function, here.span(), given).map_err(failed)?,
                "parameters": needed_arguments(&here.function),
            }))
        })
        .await
    }
}
