//! Facts about a function, kept in side tables.

pub(crate) mod address;
pub(crate) mod alias;
pub(crate) mod bytes;
pub(crate) mod cache;
pub(crate) mod call_graph;
pub(crate) mod cold;
pub(crate) mod constant_memory;
pub(crate) mod cycles;
pub(crate) mod defined;
pub(crate) mod dependence;
pub(crate) mod evolution;
pub(crate) mod facts;
pub(crate) mod frees;
pub(crate) mod frequency;
pub(crate) mod frontier;
pub(crate) mod known_bits;
pub(crate) mod loop_hints;
pub mod loop_summary;
pub mod loops;
pub(crate) mod memory;
pub(crate) mod objects;
pub(crate) mod points_to;
pub(crate) mod post_dominators;
pub(crate) mod range;
pub(crate) mod reduction;
pub(crate) mod references;
mod scopes;
pub(crate) mod shape;
mod type_based;
pub mod value_summary;
pub(crate) mod variables;
pub(crate) mod weights;

use cranelift_entity::{EntityRef, SecondaryMap};

/// A side table with its default in place for so many ids. One that grows id by id takes a slow path each time.
pub(crate) fn side_table<K: EntityRef, V: Clone + Default>(ids: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(ids);
    table
}
