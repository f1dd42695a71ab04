//! Facts about a function, kept in side tables.

pub(crate) mod cache;
pub mod loops;
