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
    /// Gives a file another name.
    fn rename(&mut self, old: &[u8], new: &[u8]) -> io::Result<()>;
    /// Deletes a file.
    fn remove(&mut self, path: &[u8]) -> io::Result<()>;
}
