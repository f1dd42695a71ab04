//! Intrinsics: the functions whose meaning LLVM itself defines.
//!
//! A name leads to an [`Entry`] of the table, which has its signatures, effects and versions, and to an [`Intrinsic`],
//! which code can match on.

mod form;
mod kind;
mod names;
mod pattern;
mod table;

pub use form::{Form, Parameter};
pub use kind::{Extreme, Intrinsic, Math, Order, Reduction, Sign, Transfer};
pub use table::{Entry, Plain};
