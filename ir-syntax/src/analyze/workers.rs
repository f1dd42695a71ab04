//! Shares out items among threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Below this many items, handing work to other threads costs more than it saves, and could wait behind theirs.
const PARALLEL_ITEMS: usize = 8;
/// Neighbours have much in common, so a thread takes so many at a time.
const ITEMS_AT_A_TIME: usize = 4;

/// Each index with its result, in any order. A thread keeps one `Memory` from item to item.
pub(super) fn map_items<Memory: Default, T: Send>(
    mut indices: Vec<usize>,
    is_large: impl Fn(usize) -> bool,
    work: impl Fn(usize, &mut Memory) -> T + Sync,
) -> Vec<(usize, T)> {
    // Then no thread ends alone on a large one, and the room that those need for a moment is used again.
    indices.sort_by_cached_key(|&index| !is_large(index));
    let taken = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, T)> {
        let mut memory = Memory::default();
        let take = || indices.chunks(ITEMS_AT_A_TIME).nth(taken.fetch_add(1, Ordering::Relaxed));
        std::iter::from_fn(take).flatten().map(|&index| (index, work(index, &mut memory))).collect()
    };
    if indices.len() < PARALLEL_ITEMS {
        return worker();
    }
    (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).flat_map_iter(|_| worker()).collect()
}
