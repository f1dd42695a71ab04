//! Passes on control flow.

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[];
