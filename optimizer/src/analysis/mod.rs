//! Facts about a function, kept in side tables.

pub(crate) mod address;
pub(crate) mod alias;
pub(crate) mod cache;
pub(crate) mod call_graph;
pub(crate) mod constant_memory;
pub(crate) mod facts;
pub(crate) mod frontier;
pub(crate) mod induction;
pub(crate) mod known_bits;
pub mod loop_summary;
pub mod loops;
pub(crate) mod memory;
pub(crate) mod objects;
pub(crate) mod post_dominators;
pub(crate) mod range;
pub(crate) mod trip_count;
mod type_based;
