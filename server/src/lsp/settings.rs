//! The editor's settings, and how they meet `irlsp.toml`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp::lsp_types::Url;

use super::shelf::file_of;
use crate::config::Config;
use crate::host::settings;
use crate::host::threads::lock;

/// Sections of the editor's settings that are for the editor's plugin alone.
const CLIENT_SECTIONS: [&str; 2] = ["server", "trace"];

#[derive(Default)]
pub(super) struct Settings {
    from_editor: Mutex<Value>,
    /// How often the editor has sent or been asked for its settings.
    updates: AtomicU64,
    /// What is wrong with each document's. A problem is said once, and again only if it has been away.
    reported: Mutex<FxHashMap<Url, Vec<String>>>,
}

impl Settings {
    /// `irlsp.toml` with the editor's settings over it, and the problems that have not been reported yet.
    pub(super) fn for_document(&self, uri: &Url) -> (Config, Vec<String>) {
        let (mut config, mut problems) = file_of(uri).map(|path| settings::for_file(&path)).unwrap_or_default();
        let in_editor = config.apply(&lock(&self.from_editor));
        problems.extend(in_editor.into_iter().map(|problem| format!("the editor's settings for irlsp: {problem}")));
        let known = lock(&self.reported).insert(uri.clone(), problems.clone()).unwrap_or_default();
        let reported = lock(&self.reported);
        let elsewhere = || reported.iter().filter(|(other, _)| *other != uri).flat_map(|(_, problems)| problems);
        problems.retain(|problem| !known.iter().chain(elsewhere()).any(|other| other == problem));
        (config, problems)
    }

    /// Gives what takes in the editor's answer, unless newer settings have overtaken that.
    pub(super) fn expect_from_editor(&self) -> impl Fn(Value) {
        let update = self.updates.fetch_add(1, Ordering::Relaxed) + 1;
        move |settings| {
            if self.updates.load(Ordering::Relaxed) == update {
                self.set_from_editor(settings);
            }
        }
    }

    /// They may stand under `irlsp`, or by themselves.
    pub(super) fn set_from_editor(&self, mut settings: Value) {
        if let Some(own) = settings.get_mut("irlsp") {
            settings = own.take();
        }
        if let Some(sections) = settings.as_object_mut() {
            sections.retain(|key, _| !CLIENT_SECTIONS.contains(&&key[..]));
            *lock(&self.from_editor) = settings;
            self.updates.fetch_add(1, Ordering::Relaxed);
        }
    }
}
