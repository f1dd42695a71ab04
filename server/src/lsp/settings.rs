//! The editor's settings, and how they meet `irlsp.toml`.

use std::sync::Mutex;

use rustc_hash::FxHashSet;
use serde_json::Value;
use tower_lsp::lsp_types::{ConfigurationItem, MessageType, Url};

use super::excerpts::file_of;
use super::server::Server;
use crate::config::Config;
use crate::host::settings;
use crate::host::threads::lock;

/// Sections of the editor's settings that are for the editor's plugin alone.
const CLIENT_SECTIONS: [&str; 2] = ["server", "trace"];

#[derive(Default)]
pub(super) struct Settings {
    from_editor: Mutex<Value>,
    /// What is wrong with them is said once, not once for each document.
    reported: Mutex<FxHashSet<String>>,
}

impl Server {
    /// `irlsp.toml`, and the editor's settings over it.
    pub(super) fn config_for(&self, uri: &Url) -> Config {
        let (mut config, mut problems) = file_of(uri).map(|path| settings::for_file(&path)).unwrap_or_default();
        problems.extend(
            config
                .apply(&lock(&self.settings.from_editor))
                .into_iter()
                .map(|problem| format!("the editor's settings for irlsp: {problem}")),
        );
        for problem in problems.into_iter().filter(|problem| lock(&self.settings.reported).insert(problem.clone())) {
            self.tell(MessageType::WARNING, problem);
        }
        config
    }

    /// They may stand under `irlsp`, or by themselves.
    pub(super) fn set_editor_settings(&self, mut settings: Value) {
        if let Some(own) = settings.get_mut("irlsp") {
            settings = own.take();
        }
        if let Some(sections) = settings.as_object_mut() {
            sections.retain(|key, _| !CLIENT_SECTIONS.contains(&&key[..]));
            *lock(&self.settings.from_editor) = settings;
        }
    }

    pub(super) async fn pull_editor_settings(&self) {
        if self.support().configuration {
            let item = ConfigurationItem { scope_uri: None, section: Some("irlsp".to_owned()) };
            let answers = self.ask(|client| async move { client.configuration(vec![item]).await }).await;
            answers.into_iter().flatten().for_each(|settings| self.set_editor_settings(settings));
        }
    }

    /// Reads the settings again, and refreshes whatever they change.
    pub(super) fn reconfigure(&self) {
        lock(&self.settings.reported).clear();
        let mut changed = self.documents();
        changed.retain(|document| document.configure(self.config_for(&document.uri)));
        if changed.is_empty() {
            return;
        }
        changed.into_iter().for_each(|document| self.publish(document));
        let (client, support) = (self.client.clone(), self.support());
        tokio::spawn(async move {
            if support.refresh_hints {
                _ = client.inlay_hint_refresh().await;
            }
            if support.refresh_lenses {
                _ = client.code_lens_refresh().await;
            }
        });
    }
}
