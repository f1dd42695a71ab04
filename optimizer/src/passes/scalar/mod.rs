//! Passes on values and memory.

mod bswap;
pub(crate) mod ccp;
mod cddce;
pub(crate) mod copyprop;
pub(crate) mod dce;
pub(crate) mod dse;
#[cfg(test)]
mod exhaustive;
mod forwprop;
mod hoist;
mod phiprop;
mod reassoc;
mod recip;
pub(crate) mod redundancy;
mod sink;
mod slsr;
mod sra;
pub(crate) mod ssa;
mod store_merging;
mod tailc;
mod tailr;
mod uncprop;
mod vrp;
mod widening_mul;

use self::redundancy::{fre, pre};
use super::Pass;

pub(super) static PASSES: &[&Pass] = &[
    &ssa::PASS,
    &sra::PASS,
    &ccp::PASS,
    &copyprop::PASS,
    &forwprop::PASS,
    &reassoc::PASS,
    &fre::PASS,
    &pre::PASS,
    &sink::PASS,
    &slsr::PASS,
    &dce::PASS,
    &cddce::PASS,
    &dse::PASS,
    &vrp::PASS,
    &tailr::PASS,
    &bswap::PASS,
    &store_merging::PASS,
    &hoist::PASS,
    &phiprop::PASS,
    &uncprop::PASS,
    &tailc::PASS,
    &recip::PASS,
    &widening_mul::PASS,
];
