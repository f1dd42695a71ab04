//! Finds, on this machine, the source files that debug information names.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::llvm::process;
use crate::ide::source::SourceFile;

/// Where the `rustc` on `PATH` keeps the standard library's sources.
static RUST_SOURCES: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    const PATIENCE: Duration = Duration::from_secs(5);
    let rustc = process::program_in(&process::folders_on_path(), "rustc")?;
    let root = process::run(&rustc, &["--print", "sysroot"], b"", PATIENCE, &AtomicBool::new(false)).ok()?;
    Some(Path::new(String::from_utf8_lossy(&root).trim()).join("lib/rustlib/src/rust"))
});

pub(crate) struct Sources<'a> {
    /// Prefixes as the compiler wrote them, each with the folder that it is here.
    pub(crate) remap: &'a [(String, String)],
    /// The IR's own file. A relative path is tried in each folder above it.
    pub(crate) origin: Option<PathBuf>,
}

impl Sources<'_> {
    pub(crate) fn find(&self, file: &SourceFile) -> Option<PathBuf> {
        let written = Path::new(&file.directory).join(&file.name);
        let mut remapped: Vec<_> = self
            .remap
            .iter()
            .filter_map(|(from, to)| Some((from.len(), Path::new(to).join(written.strip_prefix(from).ok()?))))
            .collect();
        remapped.sort_by_key(|&(len, _)| std::cmp::Reverse(len));
        // What follows `/rustc` is the compiler's commit.
        let in_rust = written
            .strip_prefix("/rustc")
            .ok()
            .and_then(|rest| Some(RUST_SOURCES.as_ref()?.join(rest.iter().skip(1).collect::<PathBuf>())));
        let candidates = remapped
            .into_iter()
            .map(|(_, path)| path)
            .chain(in_rust)
            .chain([written.clone(), file.name.clone().into()]);
        let folders = || self.origin.iter().flat_map(|origin| origin.ancestors().skip(1));
        let mut places = candidates.flat_map(|path| match path.is_absolute() {
            true => vec![path],
            false => folders().map(|folder| folder.join(&path)).collect(),
        });
        // Looking at `\\host\share` would contact that host.
        places.find(|path| {
            !matches!(path.as_os_str().as_encoded_bytes(), [b'\\' | b'/', b'\\' | b'/', ..]) && path.is_file()
        })
    }

    /// Whether the file is the one at `path`. Where it cannot be found, the end of its name must do.
    pub(crate) fn is_at(&self, file: &SourceFile, path: &Path) -> bool {
        Path::new(&file.name).file_name() == path.file_name()
            && self.find(file).is_none_or(|found| found.canonicalize().ok() == path.canonicalize().ok())
    }
}
