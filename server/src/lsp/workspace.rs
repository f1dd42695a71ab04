//! The requests that look beyond one document: an external symbol's definition and uses, and symbol search.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::{Key, Named, Snapshot};
use rustc_hash::FxHashSet;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, SymbolInformation, TextDocumentPositionParams, Url};

use super::convert;
use super::document::Document;
use super::positions::{Encoding, Text};
use super::progress::{Meter, Task};
use super::request::in_background_until;
use super::server::Server;
use super::shelf::{file_of, is_excerpt};
use super::summary::Summary;
use crate::host::threads::lock;
use crate::host::workspace::{self, Catalog};
use crate::ide::navigation::{definition, external, occurrences};

const MAX_SYMBOLS: usize = 500;

/// The open documents, and the other files under the workspace's folders.
struct Workspace {
    open: Vec<Arc<Document>>,
    roots: Vec<PathBuf>,
    catalog: Arc<Catalog<Summary>>,
    encoding: Encoding,
    meter: Meter,
}

impl Workspace {
    /// Visits the files that are not open. With each goes a way to tell the user that it is about to be read.
    fn closed_files(
        &self,
        except: Option<&Path>,
        cancelled: &AtomicBool,
        mut visit: impl FnMut(&Path, Url, Arc<Summary>, &dyn Fn()),
    ) {
        let open: FxHashSet<PathBuf> = self
            .open
            .iter()
            .filter_map(|document| document.uri.to_file_path().ok())
            .chain(except.map(Path::to_owned))
            .collect();
        let paths = workspace::files_under(&self.roots);
        self.catalog.keep_only(&paths);
        let closed = paths.iter().enumerate().filter(|(_, path)| !open.contains(*path));
        for (done, path) in closed.take_while(|_| !cancelled.load(Ordering::Relaxed)) {
            let will_read = || self.meter.will_read(path, done, paths.len());
            let summary = self.catalog.get(path, || {
                will_read();
                workspace::look_into(path, |snapshot| Summary::new(snapshot, &Text::of(snapshot, self.encoding)))
            });
            if let Some((uri, summary)) = Url::from_file_path(path).ok().zip(summary) {
                visit(path, uri, summary, &will_read);
            }
        }
    }

    /// The places of an external symbol outside `except`, each with whether it is a body's or a value's definition.
    fn occurrences(&self, name: &[u8], except: &Url, cancelled: &AtomicBool) -> Vec<(Location, bool)> {
        let (mut found, own_file) = (Vec::new(), file_of(except));
        let mut search = |uri: &Url, snapshot: &Snapshot, text: &Text| {
            for module in snapshot.modules() {
                let named = Named::Top(Key::Global(module.context().name(name)));
                let Some(symbol) = external(module, named) else { continue };
                let places = module.occurrences(named).into_iter();
                found.extend(places.map(|place| {
                    (Location::new(uri.clone(), text.range(place.span)), place.is_definition && symbol.is_defined_here)
                }));
            }
        };
        for view in self.open.iter().filter(|document| document.uri != *except).map(|document| document.view()) {
            search(&view.uri, &view.snapshot, &view.text);
        }
        self.closed_files(own_file.as_deref(), cancelled, |path, uri, summary, will_read| {
            if summary.externals.contains(name) {
                will_read();
                workspace::look_into(path, |snapshot| search(&uri, snapshot, &Text::of(snapshot, self.encoding)));
            }
        });
        found
    }
}

impl Server {
    fn workspace(&self) -> (Task<'_>, Workspace) {
        let (task, meter) = self.new_search();
        let workspace = Workspace {
            open: self.documents().into_iter().filter(|document| !is_excerpt(&document.uri)).collect(),
            roots: lock(&self.roots).clone(),
            catalog: self.catalog.clone(),
            encoding: self.support().encoding,
            meter,
        };
        (task, workspace)
    }

    /// A use leads to the declaration in its own file, and the declaration to the definitions in others.
    pub(super) async fn definitions(&self, place: TextDocumentPositionParams) -> Result<Vec<Location>> {
        let (task, workspace) = self.workspace();
        self.with_view_until(&place.text_document.uri, task.cancelled.clone(), move |view, cancelled| {
            let offset = view.text.offset(place.position);
            let Some((module, (named, span))) =
                view.snapshot.module_at(offset).and_then(|module| Some((module, module.name_at(offset)?)))
            else {
                let variable = occurrences(&view.snapshot, offset).into_iter().flatten();
                return Ok(variable
                    .filter(|found| found.is_definition)
                    .map(|found| convert::location(view, found.span))
                    .collect());
            };
            let own = definition(module, named);
            let undefined =
                external(module, named).filter(|symbol| !symbol.is_defined_here && own.is_none_or(|own| own == span));
            let elsewhere =
                undefined.into_iter().flat_map(|symbol| workspace.occurrences(&symbol.name, &view.uri, cancelled));
            let elsewhere: Vec<Location> =
                elsewhere.filter_map(|(location, defines)| defines.then_some(location)).collect();
            Ok(if elsewhere.is_empty() {
                own.map(|own| convert::location(view, own)).into_iter().collect()
            } else {
                elsewhere
            })
        })
        .await
    }

    pub(super) async fn references_to(
        &self,
        place: TextDocumentPositionParams,
        with_definition: bool,
    ) -> Result<Vec<Location>> {
        let (task, workspace) = self.workspace();
        self.with_view_until(&place.text_document.uri, task.cancelled.clone(), move |view, cancelled| {
            let offset = view.text.offset(place.position);
            let own = occurrences(&view.snapshot, offset).into_iter().flatten();
            let own = own.map(|found| (convert::location(view, found.span), found.is_definition));
            let symbol = view.snapshot.module_at(offset).and_then(|module| external(module, module.name_at(offset)?.0));
            let elsewhere =
                symbol.into_iter().flat_map(|symbol| workspace.occurrences(&symbol.name, &view.uri, cancelled));
            Ok(own
                .chain(elsewhere)
                .filter(|&(_, defines)| with_definition || !defines)
                .map(|(location, _)| location)
                .collect())
        })
        .await
    }

    /// Those whose name holds every word of the query, shortest first.
    pub(super) async fn workspace_symbols(&self, query: String) -> Result<Vec<SymbolInformation>> {
        let ((task, workspace), query, support) = (self.workspace(), query.to_lowercase(), self.support());
        in_background_until(task.cancelled.clone(), move |cancelled| {
            let mut found = Vec::new();
            let mut search = |uri: &Url, summary: &Summary| {
                let matching = summary
                    .symbols
                    .iter()
                    .filter(|(name, ..)| query.split_whitespace().all(|word| name.to_lowercase().contains(word)));
                found.extend(matching.map(|(name, kind, range)| {
                    convert::flat_symbol(support, name.clone(), *kind, Location::new(uri.clone(), *range))
                }));
            };
            for view in workspace.open.iter().map(|document| document.view()) {
                search(&view.uri, &Summary::new(&view.snapshot, &view.text));
            }
            workspace.closed_files(None, cancelled, |_, uri, summary, _| search(&uri, &summary));
            found.sort_by_key(|symbol| symbol.name.len());
            found.truncate(MAX_SYMBOLS);
            Ok(found)
        })
        .await
    }
}
