//! Why a query has no answer, and the limits that every query keeps to.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unknown {
    Time,
    /// The formula would take more memory than a query may.
    Size,
    /// A clause to follow "because".
    Other(String),
}

pub(super) type Attempt<T = ()> = Result<T, Unknown>;

pub(super) fn unsupported(what: impl Display) -> Unknown {
    Unknown::Other(format!("the prover has no model of {what}"))
}

#[derive(Clone, Copy)]
pub(super) struct Deadline<'a> {
    end: Instant,
    cancelled: Option<&'a AtomicBool>,
}

impl<'a> Deadline<'a> {
    pub(super) fn new(time: Duration, cancelled: Option<&'a AtomicBool>) -> Self {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
        Self { end: Instant::now() + time.min(YEAR), cancelled }
    }

    pub(super) fn left(self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    /// One that ends no later, and within this time.
    pub(super) fn within(self, time: Duration) -> Self {
        Self::new(time.min(self.left()), self.cancelled)
    }

    pub(super) fn has_passed(self) -> bool {
        self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) || Instant::now() >= self.end
    }

    pub(super) fn check(self) -> Attempt {
        if self.has_passed() { Err(Unknown::Time) } else { Ok(()) }
    }
}
