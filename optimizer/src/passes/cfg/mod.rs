//! Passes on control flow.

pub(crate) mod crited;
mod dom;
mod ifcombine;
pub(super) mod invert;
pub(crate) mod jump;
pub(crate) mod layout;
mod mergephi;
mod phiopt;
mod profile;
mod speculation;
pub(super) mod switch;
pub(crate) mod switchconv;

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[
    &jump::PASS,
    &switchconv::PASS,
    &layout::PASS,
    &dom::PASS,
    &phiopt::PASS,
    &ifcombine::PASS,
    &mergephi::PASS,
    &crited::PASS,
    &profile::PASS,
];
