//! All that a program can do to the world.

use std::io;

/// Where output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Output,
    Error,
}

/// A program's standard streams and files. It sees each error as `errno`, except that one in printing ends the run.
#[allow(clippy::missing_errors_doc)]
pub trait Host {
    /// Shows some output.
    fn print(&mut self, channel: Channel, bytes: &[u8]) -> io::Result<()>;
    /// Waits for some input. There is none at its end.
    fn input(&mut self) -> io::Result<Vec<u8>>;
    /// A file's bytes, of which `most` are enough.
    fn load(&mut self, path: &[u8], most: u64) -> io::Result<Vec<u8>>;
    /// Makes or replaces a file.
    fn store(&mut self, path: &[u8], bytes: &[u8]) -> io::Result<()>;
    /// Writes into a file that exists, at an offset or else at its end. Its other bytes stay as they are.
    fn patch(&mut self, path: &[u8], offset: Option<usize>, bytes: &[u8]) -> io::Result<()> {
        let mut whole = self.load(path, u64::MAX)?;
        let start = offset.unwrap_or(whole.len());
        whole.resize(whole.len().max(start + bytes.len()), 0);
        whole[start..start + bytes.len()].copy_from_slice(bytes);
        self.store(path, &whole)
    }
    /// Gives a file another name.
    fn rename(&mut self, old: &[u8], new: &[u8]) -> io::Result<()>;
    /// Deletes a file.
    fn remove(&mut self, path: &[u8]) -> io::Result<()>;
}
