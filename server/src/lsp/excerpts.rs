//! The requests that list the functions of a file on disk, and fetch one.

use ir_syntax::Key;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::convert;
use super::request::{failed, in_background};
use super::server::Server;
use super::shelf::file_of;
use crate::ide::outline::display_name;
use crate::symbols::bare_name;

#[derive(Deserialize)]
pub(super) struct FileParams {
    uri: Url,
}

impl Server {
    pub(super) async fn file_functions(&self, FileParams { uri }: FileParams) -> Result<Value> {
        let path = file_of(&uri).ok_or_else(|| failed(format!("{uri} is no file on this machine")))?;
        let (shelf, config) = (self.shelf.clone(), self.config_for(&uri));
        in_background(move |_| {
            let file = shelf.file(&path, config.options(config.reading)).map_err(failed)?;
            let all = file
                .snapshot
                .modules()
                .iter()
                .flat_map(|module| module.functions().map(move |function| (module, function)));
            let functions = all.filter_map(|(module, function)| {
                let (name, text) = (function.name(), function.text(function.header().span));
                Some(json!({
                    "name": bare_name(module, name),
                    "title": display_name(module, name),
                    "lines": memchr::memchr_iter(b'\n', text).count() + 1,
                    "uri": file.uri(module, module.entity(Key::Global(name))?.key?)?,
                }))
            });
            Ok(json!({ "functions": functions.collect::<Value>() }))
        })
        .await
    }

    pub(super) async fn excerpt(&self, FileParams { uri }: FileParams) -> Result<Value> {
        let (shelf, config) = (self.shelf.clone(), self.config_for(&uri));
        in_background(move |_| {
            let (file, span) = shelf.excerpt(&uri, &config).map_err(failed)?;
            Ok(json!({ "text": convert::text(&file.snapshot.text(span)) }))
        })
        .await
    }
}
