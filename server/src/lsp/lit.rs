//! Running a test's `RUN` lines, on request and with the user's consent.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticSeverity, MessageActionItem, MessageType, Position, Range, TextDocumentPositionParams, Url,
};

use super::document::View;
use super::request::failed;
use super::server::Server;
use crate::host::llvm::lit::{Ending, Subject};
use crate::host::threads::lock;
use crate::ide::cursor::InFunction;
use crate::ide::lit::conditions::Standing;
use crate::ide::lit::plan::Plan;
use crate::ide::lit::{Test, output};

const CONSENT: &str = "Run";

#[derive(Deserialize)]
pub(super) struct OutputParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    cursor: Option<Position>,
}

pub(super) struct Output {
    pub(super) text: String,
    pub(super) language: &'static str,
    function: Option<String>,
}

/// A `RUN` line, ready to run.
struct Line {
    range: Range,
    plan: Plan,
    standing: Standing,
    is_only: bool,
}

fn line_at(view: &View, position: Position, cancelled: &AtomicBool) -> Result<Line> {
    let script = Test::new(&view.snapshot).ok_or_else(|| failed("this file has no RUN line"))?.script;
    let mut ranges = script.runs.iter().map(|run| view.text.range(run.span)).enumerate();
    let found = ranges.find(|(_, range)| (range.start.line..=range.end.line).contains(&position.line));
    let (index, range) = found.ok_or_else(|| failed("the cursor is on no RUN line that `lit` reads"))?;
    let features = view.llvm().features(&view.snapshot.modules()[0], cancelled);
    let plan = Plan::new(&script, index, &features)
        .map_err(|why| failed(format!("this line {why}, so irlsp leaves it to `lit`")))?;
    Ok(Line { range, plan, standing: script.conditions.judge(&features), is_only: script.runs.len() == 1 })
}

fn run(view: &View, plan: &Plan, cancelled: &AtomicBool) -> Result<Ending> {
    let (text, path) = (view.snapshot.text(view.snapshot.span()), view.uri.to_file_path().ok());
    let subject = Subject { text: &text, path: path.as_deref(), module: &view.snapshot.modules()[0] };
    view.llvm().run_line(plan, &subject, cancelled).map_err(failed)
}

/// What a run comes to, in `lit`'s terms.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Passed,
    Failed,
    Unsupported,
    ExpectedFailure,
    UnexpectedPass,
}

/// Runs the line, notes its failures in the view, and gives a sentence about it.
fn judge(view: &View, line: &Line, cancelled: &AtomicBool) -> Result<(Verdict, String)> {
    let Standing { unsupported, is_expected_to_fail, undecided } = &line.standing;
    if let Some(condition) = unsupported {
        return Ok((Verdict::Unsupported, format!("`lit` would skip this test here, because of `{condition}`")));
    }
    let ending = run(view, &line.plan, cancelled)?;
    let tools = if ending.tools.is_empty() { String::new() } else { format!(" (with {})", ending.tools.join(", ")) };
    let mut found = failures(view, line.range, ending);
    let first = found.first().map(|first| {
        format!("line {}: {}", first.range.start.line + 1, first.message.lines().next().unwrap_or_default())
    });
    let (verdict, message) = match (first, is_expected_to_fail) {
        (Some(first), false) => (Verdict::Failed, format!("The test fails at {first}")),
        (Some(first), true) => (Verdict::ExpectedFailure, format!("The test fails as `XFAIL` expects, at {first}")),
        (None, true) if line.is_only => {
            (Verdict::UnexpectedPass, "The test passes, though `XFAIL` expects it to fail".to_owned())
        }
        (None, true) => (Verdict::Passed, "The RUN line passes; `XFAIL` expects another to fail".to_owned()),
        (None, false) => (Verdict::Passed, "The RUN line passes".to_owned()),
    };
    if verdict == Verdict::ExpectedFailure {
        found.iter_mut().for_each(|failure| failure.severity = Some(DiagnosticSeverity::INFORMATION));
    }
    lock(&view.failures).insert(line.range.start.line, found);
    let doubt =
        undecided.first().map(|condition| format!(". Only the test suite's configuration can decide `{condition}`"));
    Ok((verdict, message + &tools + &doubt.unwrap_or_default()))
}

/// FileCheck's complaints on their lines, or else the failure on the `RUN` line.
fn failures(view: &View, line: Range, ending: Ending) -> Vec<Diagnostic> {
    let Some(failure) = &ending.failure else { return Vec::new() };
    let error = |range, source: &str, message| Diagnostic {
        range,
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some(source.to_owned()),
        message,
        ..Diagnostic::default()
    };
    let on_its_line = |complaint: output::Complaint| {
        let whole = Range::new(Position::new(complaint.line, 0), Position::new(complaint.line, u32::MAX));
        error(view.text.range(view.text.span(whole)), "FileCheck", complaint.message)
    };
    let complaints: Vec<_> = ending.complaints().into_iter().map(on_its_line).collect();
    if complaints.is_empty() { vec![error(line, "RUN", failure.message.clone())] } else { complaints }
}

impl Server {
    /// Whether the user answers a question with `yes`.
    pub(super) async fn agrees(&self, question: String, yes: &str) -> bool {
        let answers =
            [yes, "Cancel"].map(|title| MessageActionItem { title: title.to_owned(), properties: Default::default() });
        let answer = self.ask(|client| async move {
            client.show_message_request(MessageType::WARNING, question, Some(answers.into())).await
        });
        answer.await.flatten().is_some_and(|answer| answer.title == yes)
    }

    /// A test chooses the options that LLVM runs with, so it must be trusted. An editor that knows says so.
    /// The result is the folder that is trusted.
    pub(super) async fn require_trust(&self, uri: &Url) -> Result<Option<PathBuf>> {
        let path = uri.to_file_path().ok();
        let root =
            lock(&self.roots).iter().find(|root| path.as_ref().is_some_and(|path| path.starts_with(root))).cloned();
        let folder = root.or_else(|| Some(path?.parent()?.to_owned()));
        let is_trusted = match self.config_for(uri).llvm.trusted {
            Some(is_trusted) => is_trusted,
            None if lock(&self.trusted).contains(&folder) => true,
            None => {
                let place = folder.as_ref().map_or("unsaved files".to_owned(), |folder| folder.display().to_string());
                let question =
                    format!("Run LLVM's tools as the RUN lines in {place} say? Do so only if you trust their authors.");
                self.agrees(question, CONSENT).await && lock(&self.trusted).insert(folder.clone())
            }
        };
        if is_trusted { Ok(folder) } else { Err(failed("RUN lines are run only in a workspace that you trust")) }
    }

    async fn with_line<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        work: impl FnOnce(&View, Line, &AtomicBool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (uri, position) = (&place.text_document.uri, place.position);
        // Nobody is asked about a line that would be refused anyway.
        self.with_view(uri, move |view, cancelled| line_at(view, position, cancelled).map(drop)).await?;
        self.require_trust(uri).await?;
        self.with_progress(uri, "Running the RUN line".to_owned(), move |view, cancelled, _| {
            work(view, line_at(view, position, cancelled)?, cancelled)
        })
        .await
    }

    pub(super) async fn run_line(&self, place: TextDocumentPositionParams) -> Result<Value> {
        let document = self.document(&place.text_document.uri)?;
        let (verdict, message) = self.with_line(place, |view, line, cancelled| judge(view, &line, cancelled)).await?;
        self.publish(document);
        let is_bad = matches!(verdict, Verdict::Failed | Verdict::UnexpectedPass);
        self.tell(if is_bad { MessageType::WARNING } else { MessageType::INFO }, message);
        Ok(json!({ "passed": matches!(verdict, Verdict::Passed | Verdict::ExpectedFailure), "verdict": verdict }))
    }

    /// What FileCheck would be given, cut down to the function at the cursor.
    pub(super) async fn output_of(&self, OutputParams { place, cursor }: OutputParams) -> Result<Output> {
        let last_edit = self.document(&place.text_document.uri)?.viewed().into_iter().find(|span| span.is_empty());
        self.with_line(place, move |view, Line { mut plan, .. }, cancelled| {
            plan.stop_at_check();
            let ending = run(view, &plan, cancelled)?;
            if let Some(failure) = ending.failure {
                return Err(failed(failure.message));
            }
            if crate::host::files::is_bitcode(&ending.output) {
                return Err(failed("this line's output is bitcode"));
            }
            let whole = if ending.output.is_empty() {
                ending.errors
            } else {
                String::from_utf8_lossy(&ending.output).into_owned()
            };
            let cursor = cursor
                .map(|cursor| view.text.offset(cursor))
                .or(last_edit.map(|span| span.start.min(view.snapshot.len())));
            let name = cursor.and_then(|cursor| InFunction::at(&view.snapshot, cursor)).map(|here| here.bare_name());
            let part = name.as_ref().and_then(|name| output::function_in(&whole, name));
            let language = match plan.last_tool() {
                Some("llc") => "assembly",
                _ if whole.lines().any(|line| line.starts_with("define ") || line.starts_with("; ModuleID")) => "llvm",
                _ => "plain",
            };
            Ok(Output {
                text: part.unwrap_or(&whole).to_owned(),
                language,
                function: name.clone().filter(|_| part.is_some()),
            })
        })
        .await
    }

    pub(super) async fn run_output(&self, params: OutputParams) -> Result<Value> {
        let Output { text, language, function } = self.output_of(params).await?;
        Ok(json!({ "text": text, "language": language, "function": function }))
    }
}
