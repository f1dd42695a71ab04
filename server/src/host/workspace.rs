//! What the `.ll` files in the workspace define, for files that are not open. A file is read when it is first
//! asked about, and again once it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use ir_syntax::{Options, Snapshot};
use rustc_hash::FxHashMap;

use super::files;
use super::threads::{LARGE_BYTES, as_long_work, give_back_memory, lock};

/// Remembers one `T` for each file.
pub(crate) struct Catalog<T>(Mutex<FxHashMap<PathBuf, (Stamp, Arc<T>)>>);

/// It differs once a file has changed.
pub(crate) type Stamp = (Option<SystemTime>, u64);

pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|file| (file.modified().ok(), file.len()))
}

impl<T> Default for Catalog<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Catalog<T> {
    /// `None` if the file cannot be read.
    pub(crate) fn get(&self, path: &Path, summarize: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        let stamp = stamp(path)?;
        if let Some((_, summary)) = lock(&self.0).get(path).filter(|(old, _)| *old == stamp) {
            return Some(summary.clone());
        }
        let summary = Arc::new(summarize()?);
        lock(&self.0).insert(path.to_owned(), (stamp, summary.clone()));
        Some(summary)
    }

    /// Forgets every other file. The paths are sorted.
    pub(crate) fn keep_only(&self, paths: &[PathBuf]) {
        lock(&self.0).retain(|path, _| paths.binary_search(path).is_ok());
    }
}

/// The file as an editor would show it.
pub(crate) fn read(path: &Path, options: Options) -> Result<Snapshot, String> {
    as_long_work(|| {
        let text = String::from_utf8_lossy(&files::read_ir(path)?).into_owned();
        Ok(Snapshot::parse(text, options))
    })
}

/// Reads a file for one question, and gives its memory back.
pub(crate) fn look_into<T>(path: &Path, question: impl FnOnce(&Snapshot) -> T) -> Option<T> {
    let mut options = Options::default();
    options.short_lived = true;
    let snapshot = read(path, options).ok()?;
    let (answer, is_large) = (question(&snapshot), snapshot.len() > LARGE_BYTES);
    drop(snapshot);
    is_large.then(give_back_memory);
    Some(answer)
}

pub(crate) fn files_under(roots: &[PathBuf]) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = roots.iter().flat_map(|root| files::ll_files(root)).flatten().collect();
    paths.sort();
    paths.dedup();
    paths
}
