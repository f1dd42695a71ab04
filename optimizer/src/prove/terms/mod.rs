//! Shared terms on bit vectors. Equal terms are one, so what two functions have in common costs nothing to compare.
//!
//! A condition is a term of width 1. Every operation is total: a quotient by zero and an oversized shift are 0, and a
//! remainder by zero is the dividend.

mod arithmetic;
mod build;
mod floats;
mod model;
mod node;
mod polynomial;
mod rewrite;
mod store;
mod substitute;

pub(super) use model::{Model, Random};
pub(super) use node::{Kind, Term, Traits};
pub(super) use store::{Terms, hash_of};
pub(super) use substitute::Substitution;
