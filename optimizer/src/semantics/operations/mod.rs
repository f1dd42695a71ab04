//! What each operation that needs no memory computes, when that is poison, and when it is undefined, in any [`Domain`].
//!
//! Most work lane by lane, and are in `scalar`. Those in `whole` and `vector` move lanes, or combine them.
//!
//! [`Domain`]: super::domain::Domain

pub(crate) mod float;
pub(crate) mod integer;
mod scalar;
mod shape;
mod vector;
mod whole;
mod x86;

pub(crate) use scalar::{Operation, Step};
pub(crate) use shape::{Placed, placed_scalars, scalar_types};
pub(crate) use whole::{Evaluation, Operand};
