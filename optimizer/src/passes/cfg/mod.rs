//! Passes on control flow.

pub(super) mod invert;
pub(crate) mod jump;
pub(crate) mod layout;
pub(crate) mod switchconv;

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[&jump::PASS, &switchconv::PASS, &layout::PASS];
