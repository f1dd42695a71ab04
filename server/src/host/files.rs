//! Finding, reading and replacing files. Every error is a sentence that names the path.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use ir_syntax::MAX_TEXT_LEN;

use super::memory;

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
/// For a much longer write Linux takes huge pages, which can be ten times as slow to get.
const WRITE_BYTES: usize = 256 << 10;

/// `-` stands for standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name a path.
pub(crate) fn label(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The path itself, or for a folder every `.ll` file in it that Git would not ignore, in a stable order.
pub(crate) fn ll_files(path: &Path) -> Vec<Result<PathBuf, String>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let walk = ignore::WalkBuilder::new(path).require_git(false).sort_by_file_path(Path::cmp).build();
    let paths =
        walk.map(|entry| entry.map(ignore::DirEntry::into_path).map_err(|error| format!("cannot read {error}")));
    // Reading a pipe could wait for ever. A broken link stays, to be reported.
    let is_special = |path: &Path| path.metadata().is_ok_and(|file| !file.is_file());
    let is_ll = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "ll") && !is_special(path);
    let found: Vec<_> = paths.filter(|path| path.as_ref().map_or(true, is_ll)).collect();
    if found.is_empty() { vec![Err(format!("the folder {} has no .ll file", label(path)))] } else { found }
}

/// Whether a path, or a folder above it, matches one of the globs as a line of `.gitignore` would. Of the folders that
/// are not inside the working directory, only those from the second path down count.
pub(crate) fn matcher(globs: &[String]) -> Result<impl Fn(&Path, &Path) -> bool + use<>, String> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut builder = ignore::gitignore::GitignoreBuilder::new(&here);
    globs
        .iter()
        .try_for_each(|glob| builder.add_line(None, glob.trim_start_matches("./")).map(drop))
        .map_err(|error| error.to_string())?;
    let globs = builder.build().map_err(|error| error.to_string())?;
    Ok(move |path: &Path, root: &Path| {
        let levels = path.strip_prefix(&here).unwrap_or(path).ancestors();
        let levels = levels.take_while(|level| level.is_relative() || level.starts_with(root));
        levels.zip(0..).any(|(level, depth)| globs.matched(level, depth > 0).is_ignore())
    })
}

pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", label(path)))
}

pub(crate) fn read_ir(path: &Path) -> Result<Vec<u8>, String> {
    let read = || {
        let mut text = Vec::new();
        let limit = MAX_TEXT_LEN as u64 + 1;
        if is_standard_stream(path) {
            io::stdin().take(limit).read_to_end(&mut text)?;
        } else {
            let file = fs::File::open(path)?;
            let len = file.metadata()?.len();
            if len >= limit {
                return Err(io::Error::other("it is 2 GiB or longer, which is more than irlsp takes"));
            }
            text = memory::ready_buffer(len as usize);
            file.take(limit).read_to_end(&mut text)?;
        }
        Ok(text)
    };
    let text = read().map_err(|error| format!("cannot read {}: {error}", label(path)))?;
    if is_bitcode(&text) {
        return Err(format!("{} is LLVM bitcode, not text: turn it into text with `llvm-dis`", label(path)));
    }
    Ok(text)
}

/// Writes to standard output, or replaces a file in one step, so that a failure leaves the old one whole.
pub(crate) fn write<'a>(path: Option<&Path>, chunks: impl IntoIterator<Item = &'a [u8]>) -> Result<(), String> {
    write_whole(path, true, chunks)
}

/// Likewise, for what can be made again from `source`. Unless it replaces that, nobody waits for the disk.
pub(crate) fn write_derived<'a>(
    source: &Path,
    path: Option<&Path>,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> Result<(), String> {
    let is_apart =
        |path| fs::canonicalize(source).is_ok_and(|source| fs::canonicalize(path).is_ok_and(|it| it != source));
    write_whole(path, !path.is_some_and(is_apart), chunks)
}

fn write_whole<'a>(path: Option<&Path>, syncs: bool, chunks: impl IntoIterator<Item = &'a [u8]>) -> Result<(), String> {
    let write_to = |sink: &mut dyn Write| {
        let mut sink = BufWriter::with_capacity(WRITE_BYTES, sink);
        chunks.into_iter().flat_map(|chunk| chunk.chunks(WRITE_BYTES)).try_for_each(|piece| sink.write_all(piece))?;
        sink.flush()
    };
    match path.filter(|path| !is_standard_stream(path)) {
        Some(path) => {
            replace(path, syncs, write_to).map_err(|error| format!("cannot write {}: {error}", path.display()))
        }
        None => printed(write_to(&mut io::stdout().lock())),
    }
}

/// What became of a write to standard output. Whoever closed the pipe has read all that they want.
pub(crate) fn printed(outcome: io::Result<()>) -> Result<(), String> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// For a file of irlsp's own that is only shown, where an edit would be lost.
pub(crate) fn write_read_only(path: &Path, text: &[u8]) -> Result<(), String> {
    let write = || {
        _ = fs::remove_file(path);
        fs::write(path, text)?;
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions)
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn replace(path: &Path, syncs: bool, write_to: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/null, must not be replaced, and nor must the file behind a descriptor.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
    if is_descriptor || old.as_ref().is_some_and(|old| !old.is_file()) {
        return write_to(&mut fs::OpenOptions::new().append(true).open(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A symbolic link stays, and its target is replaced, or made.
    let to_be_made = || fs::read_link(path).map_or(path.to_owned(), |target| path.with_file_name("").join(target));
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(to_be_made()))?;
    let create = |path: &Path| {
        super::signals::remove_if_interrupted(path);
        fs::OpenOptions::new().write(true).create_new(true).open(path)
    };
    let mut file = tempfile::Builder::new().prefix(".irlsp").make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(old) = &old {
        #[cfg(unix)]
        keep_owner(file.as_file(), old);
        file.as_file().set_permissions(old.permissions())?;
    }
    write_to(file.as_file_mut())?;
    if syncs && old.is_some() {
        file.as_file().sync_data()?;
    }
    file.persist(&target)?;
    Ok(())
}

/// As far as the user may: only root can give a file away.
#[cfg(unix)]
fn keep_owner(file: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::path::Path;
    use std::process::Command;

    const FOLDER: &str = "IRLSP_INTERRUPTED_FOLDER";

    /// The signal ends the process, so the test runs itself again for that part.
    #[test]
    fn an_interrupted_write_leaves_no_file() {
        if let Some(folder) = std::env::var_os(FOLDER) {
            _ = super::replace(&Path::new(&folder).join("out.ll"), true, |file| {
                file.write_all(b"half")?;
                // SAFETY: `raise` takes any signal.
                unsafe { libc::raise(libc::SIGTERM) };
                Ok(())
            });
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let mut again = Command::new(std::env::current_exe().unwrap());
        let ended = again.arg("an_interrupted_write_leaves_no_file").env(FOLDER, folder.path()).output().unwrap();
        assert_eq!((ended.status.signal(), folder.path().read_dir().unwrap().count()), (Some(libc::SIGTERM), 0));
    }
}
