//! Passes on values and memory.

pub(crate) mod ccp;
mod cddce;
pub(crate) mod copyprop;
pub(crate) mod dce;
mod dse;
#[cfg(test)]
mod exhaustive;
mod forwprop;
mod fre;
mod pre;
mod reassoc;
mod sink;
mod sra;
pub(crate) mod ssa;
mod tailr;
mod vrp;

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
    &dce::PASS,
    &cddce::PASS,
    &dse::PASS,
    &vrp::PASS,
    &tailr::PASS,
];
