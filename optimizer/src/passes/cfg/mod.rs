//! Passes on control flow.

pub(crate) mod crited;
mod cselim;
mod dom;
mod ehcleanup;
mod ifcombine;
mod iftoswitch;
pub(super) mod invert;
mod isolate_paths;
pub(crate) mod jump;
pub(crate) mod layout;
mod mergephi;
mod phiopt;
mod profile;
mod speculation;
pub(super) mod switch;
pub(crate) mod switchconv;
mod tail_merge;
mod tracer;

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[
    &jump::PASS,
    &switchconv::PASS,
    &layout::PASS,
    &dom::PASS,
    &dom::EARLY,
    &phiopt::PASS,
    &ifcombine::PASS,
    &mergephi::PASS,
    &crited::PASS,
    &profile::PASS,
    &tracer::PASS,
    &ehcleanup::PASS,
    &tail_merge::PASS,
    &cselim::PASS,
    &isolate_paths::PASS,
    &iftoswitch::PASS,
];
