//! Passes on control flow.

pub(super) mod invert;
pub(crate) mod jump;
pub(crate) mod layout;

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[&jump::PASS, &layout::PASS];
