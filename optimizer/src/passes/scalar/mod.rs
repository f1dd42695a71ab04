//! Passes on values and memory.

pub(crate) mod ccp;
pub(crate) mod copyprop;
pub(crate) mod dce;
pub(crate) mod ssa;

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[&ssa::PASS, &ccp::PASS, &copyprop::PASS, &dce::PASS];
