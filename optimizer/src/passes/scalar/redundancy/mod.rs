//! Redundancy elimination: one walk, which `fre` makes without adding work to any path and `pre` with.
//!
//! In reverse postorder, an instruction is *redundant* if one that dominates it computes the same from the same
//! operands. A load is redundant if memory still holds what an earlier load read or a write left, and a store if memory
//! already holds its value. Where that depends on the path, `merge` makes phis.

mod equalities;
mod expression;
mod forward;
pub(crate) mod fre;
mod merge;
pub(crate) mod pre;
mod walk;
