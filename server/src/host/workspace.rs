//! What the `.ll` files in the workspace define, for files that are not open. A file is read when it is first
//! asked about, and again once it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use ir_syntax::{Options, Snapshot};
use rustc_hash::FxHashMap;

use super::files;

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
    pub(crate) fn get(&self, path: &Path, summarize: impl FnOnce(Snapshot) -> T) -> Option<Arc<T>> {
        let stamp = stamp(path)?;
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, summary)) = known().get(path).filter(|(old, _)| *old == stamp) {
            return Some(summary.clone());
        }
        let summary = Arc::new(summarize(read(path, Options::default()).ok()?));
        known().insert(path.to_owned(), (stamp, summary.clone()));
        Some(summary)
    }
}

/// The file as an editor would show it.
pub(crate) fn read(path: &Path, options: Options) -> Result<Snapshot, String> {
    Ok(Snapshot::parse(String::from_utf8_lossy(&files::read_ir(path)?).into_owned(), options))
}

pub(crate) fn files_under(roots: &[PathBuf]) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = roots.iter().flat_map(|root| files::ll_files(root)).flatten().collect();
    paths.sort();
    paths.dedup();
    paths
}
