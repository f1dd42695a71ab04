//! The version of clang that wrote a folder's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ir_syntax::RunLine;
use memchr::memmem;

use crate::host::threads::lock;
use crate::host::workspace::{Stamp, stamp};

/// No more of a folder is read, in the order of the names.
const MAX_FILES: usize = 256;
const MAX_BYTES: u64 = 512 << 20;

/// The newest that one of its files names, which can read what the others wrote.
pub(super) fn of_folder(folder: &Path) -> Option<u8> {
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, Option<u8>)>> = Mutex::new(BTreeMap::new());
    let entries = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> =
        entries.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect();
    paths.sort_unstable();
    let files = paths.into_iter().take(MAX_FILES).filter(|path| path.is_file());
    let (mut known, mut bytes, mut newest) = (lock(&KNOWN), 0, None);
    for (stamp, path) in files.filter_map(|path| Some((stamp(&path)?, path))) {
        bytes += stamp.1;
        if bytes > MAX_BYTES {
            break;
        }
        let version = match known.get(&path) {
            Some(&(old, version)) if old == stamp => version,
            _ => fs::read(&path).ok().and_then(|text| of_text(&text)),
        };
        known.insert(path, (stamp, version));
        newest = newest.max(version);
    }
    newest
}

/// A test keeps the name of the compiler that it was cut from, and is meant for a later LLVM.
fn of_text(text: &[u8]) -> Option<u8> {
    const WORDS: &[u8] = b"clang version ";
    let ident = &text[memmem::find(text, b"!llvm.ident")?..];
    let rest = &ident[memmem::find(ident, WORDS)? + WORDS.len()..];
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&rest[..digits]).ok()?.parse().ok().filter(|_| RunLine::all_in(text).is_empty())
}
