//! What the client has yet to read, and what waits while that is much.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Notify;

/// With more than this unread, no work starts.
pub(super) const MOST_BYTES: usize = 16 << 20;
/// So many messages are then still taken, since a client may read only when it has written all that it has.
const MOST_MESSAGES: usize = 10_000;

pub(super) static BACKLOG: Backlog = Backlog::new();

pub(super) struct Backlog {
    bytes: AtomicUsize,
    shrunk: Notify,
    /// The messages in a row that came while it was full.
    admitted: AtomicUsize,
}

impl Backlog {
    const fn new() -> Self {
        Self { bytes: AtomicUsize::new(0), shrunk: Notify::const_new(), admitted: AtomicUsize::new(0) }
    }

    pub(super) fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::SeqCst);
    }

    pub(super) fn remove(&self, bytes: usize) {
        self.bytes.fetch_sub(bytes, Ordering::SeqCst);
        self.shrunk.notify_waiters();
    }

    fn is_full(&self) -> bool {
        self.bytes.load(Ordering::SeqCst) > MOST_BYTES
    }

    pub(super) async fn wait_for_room(&self) {
        // Asking to be told comes before looking, so that no news is missed.
        while let shrunk = self.shrunk.notified()
            && self.is_full()
        {
            shrunk.await;
        }
    }

    /// Ends when one more of the client's messages may be taken.
    pub(super) async fn admit_message(&self) {
        if !self.is_full() || self.admitted.fetch_add(1, Ordering::Relaxed) >= MOST_MESSAGES {
            self.wait_for_room().await;
            self.admitted.store(0, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn only_so_many_messages_are_taken_from_a_client_that_does_not_read() {
        let backlog = Backlog::new();
        let admitted = || (0..2 * MOST_MESSAGES).map_while(|_| backlog.admit_message().now_or_never()).count();
        backlog.add(MOST_BYTES);
        for _ in 0..2 {
            assert_eq!(admitted(), 2 * MOST_MESSAGES);
            backlog.add(1);
            assert_eq!(admitted(), MOST_MESSAGES);
            backlog.remove(1);
        }
    }
}
