//! Passes on calls of the C library, and on the intrinsics that stand for such.

mod cdce;
mod fab;
mod objsz;
mod retslot;
mod sincos;
mod stdarg;
mod strlen;

use super::Pass;

pub(super) static PASSES: &[&Pass] =
    &[&fab::PASS, &strlen::PASS, &objsz::PASS, &retslot::PASS, &stdarg::PASS, &cdce::PASS, &sincos::PASS];
