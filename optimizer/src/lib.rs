//! Analyses, passes, block layout, the interpreter and the x86-64 back end.
//!
//! This crate knows nothing of the Language Server Protocol, files or processes.

pub mod analysis;
pub mod layout;
pub mod passes;
pub mod pipeline;
pub mod profile;
pub mod prove;
pub mod run;
mod semantics;
pub mod target;
mod transform;
pub mod x86;
