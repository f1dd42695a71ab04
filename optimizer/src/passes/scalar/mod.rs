//! Passes on values and memory.

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[];
