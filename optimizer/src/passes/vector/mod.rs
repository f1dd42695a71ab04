//! Passes that make vector code, prepare for it, or take it apart.

mod emit;
mod graph;
mod ifcvt;
mod narrow;
mod slp;
mod veclower;
mod vect;

use super::Pass;

pub(crate) use self::graph::{Kind as Lanewise, scalar_cost};

pub(super) static PASSES: &[&Pass] = &[&ifcvt::PASS, &vect::PASS, &slp::PASS, &veclower::PASS];
