//! From names to what they stand for.

pub(crate) mod dependents;
pub(crate) mod index;
pub(crate) mod locals;
pub(crate) mod scope;
