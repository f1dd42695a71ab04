//! Facts about a function, kept in side tables.

pub(crate) mod cache;
pub(crate) mod call_graph;
pub(crate) mod induction;
pub mod loop_summary;
pub mod loops;
pub(crate) mod trip_count;
