//! What instructions mean, for every pass and the back end: what each computes, and what else it does.
//!
//! The tables of intrinsics, attributes and library functions that this rests on are in `ir_syntax::meaning`.

pub(crate) mod addresses;
pub(crate) mod calls;
pub(crate) mod domain;
pub(crate) mod effects;
pub(crate) mod fold;
pub(crate) mod memo;
pub(crate) mod number;
pub(crate) mod operations;
pub(crate) mod program;
pub(crate) mod promises;
pub(crate) mod soft_float;
