//! The requests that lead from IR to its source, and back.

use std::path::Path;
use std::sync::atomic::Ordering;

use ir_syntax::{Snapshot, Span};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, Position, Range, Url};

use super::convert;
use super::document::View;
use super::positions::Text;
use super::request::{failed, in_background_until};
use super::server::Server;
use super::shelf::file_of;
use crate::host::sources::Sources;
use crate::host::threads::lock;
use crate::host::{files, settings, workspace};
use crate::ide::source::{self, Frame};

const MAX_PLACES: usize = 500;
/// A place in a longer file is given as an excerpt, which any editor can show.
const OPENED_BYTES: u32 = 10 << 20;

#[derive(Deserialize)]
pub(super) struct SourceLine {
    uri: Url,
    line: u32,
}

pub(super) fn sources_of(view: &View) -> Sources<'_> {
    Sources { remap: &view.config.remap, origin: file_of(&view.uri) }
}

/// The inline stack of the instruction at the cursor, as far as its files are on this machine.
pub(super) fn frames(view: &View, offset: u32) -> Result<Vec<Location>> {
    let (frames, sources) = (source::frames_at(&view.snapshot, offset), sources_of(view));
    let locate = |frame: &Frame| {
        let position = Position::new(frame.line.saturating_sub(1), frame.column.saturating_sub(1));
        Some(Location::new(
            Url::from_file_path(sources.find(frame.file.as_ref()?)?).ok()?,
            Range::new(position, position),
        ))
    };
    let found: Vec<Location> = frames.iter().filter_map(locate).collect();
    match frames.iter().find_map(|frame| frame.file.as_ref()).filter(|_| found.is_empty()) {
        Some(file) => Err(failed(format!(
            "{} is not on this machine; the setting `source.remap` can say where it is",
            Path::new(&file.directory).join(&file.name).display()
        ))),
        None => Ok(found),
    }
}

fn places(
    snapshot: &Snapshot,
    sources: &Sources<'_>,
    (path, line): (&Path, u32),
    locate: impl Fn(Span) -> Location,
) -> Vec<Value> {
    let is_file = |file: &_| sources.is_at(file, path);
    let found =
        snapshot.modules().iter().flat_map(|module| source::code_for_line(module, line.saturating_add(1), &is_file));
    let place = |code: source::Code| {
        let text = convert::text(&snapshot.text(code.span));
        json!({ "location": locate(code.span), "function": code.function, "inlined": code.is_inlined, "text": text })
    };
    found.take(MAX_PLACES).map(place).collect()
}

impl Server {
    /// Looks in the open documents, and if those have nothing, in the workspace's files.
    pub(super) async fn find_source_line(&self, SourceLine { uri, line }: SourceLine) -> Result<Value> {
        let path = uri.to_file_path().map_err(|()| failed(format!("{uri} is no file on this machine")))?;
        let (mut documents, roots, encoding) = (self.documents(), lock(&self.roots).clone(), self.support().encoding);
        let (shelf, config) = (self.shelf.clone(), self.config_for(&uri));
        let (task, meter) = self.new_search();
        in_background_until(task.cancelled.clone(), move |cancelled| {
            // Several excerpts may be of one file.
            let mut searched = FxHashSet::default();
            documents.retain(|document| file_of(&document.uri).is_none_or(|file| searched.insert(file)));
            let mut found = Vec::new();
            for view in documents.iter().map(|document| document.view()) {
                found.extend(places(&view.snapshot, &sources_of(&view), (&path, line), |span| {
                    convert::location(&view, span)
                }));
            }
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            let closed = if found.is_empty() { workspace::files_under(&roots) } else { Vec::new() };
            let all = closed.len();
            let closed = closed.into_iter().enumerate().filter(|(_, file)| !searched.contains(file));
            for (done, file) in closed.take_while(|_| !cancelled.load(Ordering::Relaxed)) {
                meter.will_read(&file, done, all);
                let names_it = files::read_ir(&file).is_ok_and(|text| memchr::memmem::find(&text, name).is_some());
                let remap = [config.remap.clone(), settings::for_file(&file).0.remap].concat();
                let sources = Sources { remap: &remap, origin: Some(file.clone()) };
                let Some((uri, read)) = Url::from_file_path(&file)
                    .ok()
                    .zip(names_it.then(|| shelf.file(&file, config.options(config.reading)).ok()).flatten())
                else {
                    continue;
                };
                let text = (read.snapshot.len() <= OPENED_BYTES).then(|| Text::of(&read.snapshot, encoding));
                let locate = |span| match &text {
                    Some(text) => Location::new(uri.clone(), text.range(span)),
                    None => read.location(span, encoding).unwrap_or(Location::new(uri.clone(), Range::default())),
                };
                found.extend(places(&read.snapshot, &sources, (&path, line), locate));
            }
            found.truncate(MAX_PLACES);
            Ok(json!({ "places": found }))
        })
        .await
    }
}
