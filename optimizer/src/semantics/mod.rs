//! What instructions mean, for every pass: their effects, and their results on constants.

pub(crate) mod effects;
pub(crate) mod fold;
pub(crate) mod intrinsic;
pub(crate) mod program;
