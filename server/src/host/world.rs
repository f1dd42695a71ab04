//! What a program that irlsp runs can reach: its standard streams, and the files in one folder if the user names one.

use std::io::{self, BufRead, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions};
use optimizer::run::{Channel, Host};

pub(crate) struct World<Input, Print> {
    input: Input,
    print: Print,
    /// No path leads out of it, not even through a link.
    folder: Option<Dir>,
    /// The first path that the program was denied.
    denied: Option<String>,
}

impl<Input: BufRead, Print: FnMut(Channel, &[u8]) -> io::Result<()>> World<Input, Print> {
    pub(crate) fn new(folder: Option<&Path>, input: Input, print: Print) -> Result<Self, String> {
        let open = |path: &Path| {
            Dir::open_ambient_dir(path, cap_std::ambient_authority())
                .map_err(|error| format!("cannot open the folder {}: {error}", path.display()))
        };
        Ok(Self { input, print, folder: folder.map(open).transpose()?, denied: None })
    }

    /// A sentence, if the program has asked for a file that it may not have.
    pub(crate) fn denial(&self) -> Option<String> {
        let path = self.denied.as_ref()?;
        Some(format!("the program was denied `{path}`: it can use only relative paths inside a `--folder`"))
    }

    fn with_file<T>(&mut self, path: &[u8], work: impl FnOnce(&Dir, &str) -> io::Result<T>) -> io::Result<T> {
        let outcome = match &self.folder {
            Some(folder) => work(folder, name(path)?),
            None => Err(ErrorKind::PermissionDenied.into()),
        };
        // The system's own refusals have a number.
        if outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::PermissionDenied && it.raw_os_error().is_none()) {
            self.denied.get_or_insert_with(|| path.escape_ascii().to_string());
        }
        outcome
    }
}

fn name(path: &[u8]) -> io::Result<&str> {
    str::from_utf8(path).map_err(|_| ErrorKind::InvalidFilename.into())
}

impl<Input: BufRead, Print: FnMut(Channel, &[u8]) -> io::Result<()>> Host for World<Input, Print> {
    fn print(&mut self, channel: Channel, bytes: &[u8]) -> io::Result<()> {
        (self.print)(channel, bytes)
    }

    fn input(&mut self) -> io::Result<Vec<u8>> {
        let bytes = self.input.fill_buf()?.to_vec();
        self.input.consume(bytes.len());
        Ok(bytes)
    }

    fn load(&mut self, path: &[u8], most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.with_file(path, |folder, path| folder.open(path)?.take(most).read_to_end(&mut bytes)).map(|_| bytes)
    }

    fn store(&mut self, path: &[u8], bytes: &[u8]) -> io::Result<()> {
        self.with_file(path, |folder, path| folder.write(path, bytes))
    }

    fn patch(&mut self, path: &[u8], offset: Option<usize>, bytes: &[u8]) -> io::Result<()> {
        self.with_file(path, |folder, path| {
            let mut file = folder.open_with(path, OpenOptions::new().write(true).append(offset.is_none()))?;
            if let Some(offset) = offset {
                file.seek(SeekFrom::Start(offset as u64))?;
            }
            file.write_all(bytes)
        })
    }

    fn rename(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        self.with_file(old, |folder, old| folder.rename(old, folder, name(new)?))
    }

    fn remove(&mut self, path: &[u8]) -> io::Result<()> {
        self.with_file(path, |folder, path| folder.remove_file(path))
    }
}
