//! Passes on loops.

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[];
