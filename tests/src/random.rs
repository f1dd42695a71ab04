//! Which random programs are tried.

use std::ops::Range;

/// The first `usual` seeds. `IRLSP_SEEDS=500` tries more, and `IRLSP_SEEDS=500..900` others.
pub fn seeds(usual: u64) -> Range<u64> {
    let Ok(asked) = std::env::var("IRLSP_SEEDS") else { return 0..usual };
    let (start, end) = asked.split_once("..").unwrap_or(("0", &asked));
    start.parse().unwrap()..end.parse().unwrap()
}
