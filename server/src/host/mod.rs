//! The machine that irlsp runs on.

pub(crate) mod files;
pub(crate) mod llvm;
pub(crate) mod memory;
pub(crate) mod prover;
pub(crate) mod settings;
pub(crate) mod signals;
pub(crate) mod solver;
pub(crate) mod sources;
pub(crate) mod threads;
pub(crate) mod tidying;
pub(crate) mod trial;
pub(crate) mod workspace;
pub(crate) mod world;
