//! What instructions mean, for every pass and the back end: what each computes, and what else it does.
//!
//! The tables of intrinsics, attributes and library functions that this rests on are in `ir_syntax::meaning`.

pub(crate) mod calls;
mod domain;
pub(crate) mod effects;
pub(crate) mod fold;
mod operations;
pub(crate) mod program;
