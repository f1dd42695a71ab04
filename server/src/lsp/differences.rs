//! The request that compares two modules.

use ir_syntax::{Diagnostic, Module, Snapshot};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::request::{failed, in_background};
use super::server::Server;
use super::shelf::{file_of, is_excerpt};
use crate::compare::{Detail, Difference, differences};
use crate::host::threads::as_long_work;
use crate::host::workspace;
use crate::lines::Lines;

#[derive(Deserialize)]
pub(super) struct DiffParams {
    old: Url,
    new: Url,
    #[serde(default)]
    ignore: Vec<Detail>,
}

/// The one module of a text that has no error.
fn module_of<'s>(snapshot: &'s Snapshot, uri: &Url) -> Result<&'s Module> {
    let name = file_of(uri).map_or_else(|| uri.path().to_owned(), |path| path.display().to_string());
    match (snapshot.modules(), snapshot.diagnostics().into_iter().find(Diagnostic::is_error)) {
        ([only], None) => Ok(only),
        ([_], Some(error)) => {
            let line = Lines::new(&snapshot.text(snapshot.span())).line(error.span.start) + 1;
            Err(failed(format!("{name} has an error on line {line}: {}", error.message)))
        }
        (all, _) => Err(failed(format!("{name} has {} modules, and only one can be compared", all.len()))),
    }
}

fn describe(difference: &Difference<'_>) -> Value {
    json!({ "title": difference.title(), "changes": difference.edits.len(), "aligned": difference.aligned() })
}

impl Server {
    /// What gets the text as the editor has it, or else from disk. An excerpt stands for its whole file.
    fn reader(&self, uri: &Url) -> impl FnOnce() -> Result<Snapshot> + Send + use<> {
        let (open, config) = (self.document(uri).ok().filter(|_| !is_excerpt(uri)), self.config_for(uri));
        let path = file_of(uri).ok_or_else(|| failed(format!("{uri} is neither open nor a file on this machine")));
        move || match open {
            Some(document) => Ok(document.view().snapshot.clone()),
            None => {
                let mut options = config.options(config.reading);
                (options.lints, options.short_lived) = (false, true);
                workspace::read(&path?, options).map_err(failed)
            }
        }
    }

    pub(super) async fn diff(&self, DiffParams { old, new, ignore }: DiffParams) -> Result<Value> {
        let (read_old, read_new) = (self.reader(&old), self.reader(&new));
        in_background(move |_| {
            let snapshots = [read_old()?, read_new()?];
            let (old, new) = (module_of(&snapshots[0], &old)?, module_of(&snapshots[1], &new)?);
            let found = as_long_work(|| differences(old, new, &ignore, |_| true));
            Ok(json!({ "definitions": found.iter().map(describe).collect::<Value>() }))
        })
        .await
    }
}
