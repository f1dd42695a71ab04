//! What the C library remembers between calls.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cell::Cell;

#[derive(Clone, Default)]
pub(super) struct Library {
    pub(super) streams: Streams,
    /// Its own objects, by what they are.
    pub(super) objects: FxHashMap<&'static str, Cell>,
    pub(super) random: u64,
    /// Where `strtok` goes on.
    pub(super) next_token: Cell,
    /// Each with its argument.
    pub(super) exit_handlers: Vec<(Cell, Cell)>,
    pub(super) exceptions: Vec<Exception>,
    /// The objects of the handlers that are running.
    pub(super) caught: Vec<Cell>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standard {
    Input,
    Output,
    Error,
}

#[derive(Clone, Default)]
pub(super) struct Stream {
    pub(super) standard: Option<Standard>,
    pub(super) path: Option<Vec<u8>>,
    pub(super) bytes: Vec<u8>,
    pub(super) position: usize,
    /// What `ungetc` has put back, the next last.
    pub(super) returned: Vec<u8>,
    pub(super) reads: bool,
    pub(super) writes: bool,
    pub(super) appends: bool,
    /// The bytes that have been written and not yet stored.
    pub(super) changed: Range<usize>,
    pub(super) has_ended: bool,
    pub(super) has_failed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Streams {
    /// By the address of each `FILE`.
    pub(super) open: BTreeMap<u64, Stream>,
    pub(super) standard: [Cell; 3],
    /// Standard output that has not been shown yet.
    pub(super) pending: Vec<u8>,
}

impl Stream {
    pub(super) fn reading(bytes: Vec<u8>) -> Self {
        Self { bytes, reads: true, ..Self::default() }
    }

    pub(super) fn next_byte(&mut self) -> Option<u8> {
        let next =
            self.returned.pop().or_else(|| self.bytes.get(self.position).copied().inspect(|_| self.position += 1));
        self.has_ended = next.is_none();
        next
    }

    pub(super) fn unread(&mut self, bytes: &[u8]) {
        self.returned.extend(bytes.iter().rev());
        self.has_ended &= bytes.is_empty();
    }
}

#[derive(Clone)]
pub(super) struct Exception {
    pub(super) object: Cell,
    pub(super) type_info: Cell,
    pub(super) destructor: Cell,
    /// What the handler that was chosen gets: the right base, or for a pointer its value.
    pub(super) caught_as: Cell,
    pub(super) handlers: u32,
    pub(super) is_in_flight: bool,
}
