//! Proves that one function refines another, or finds inputs on which it does not.
//!
//! Both functions are run on terms, in the domain of `symbolic`. `refinement` says how the two runs may differ, and
//! `search` looks for inputs on which they do whatever the source chooses.

mod counterexample;
mod execution;
mod guess;
mod harness;
mod limits;
mod query;
mod refinement;
mod search;
mod solver;
mod symbolic;
mod terms;
mod witness;

pub use counterexample::{Counterexample, Trace};
pub use query::{Definition, Settings, Verdict, prove};
pub use solver::ExternalSolver;
