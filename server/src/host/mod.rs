//! The machine that irlsp runs on.

pub(crate) mod files;
