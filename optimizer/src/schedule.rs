//! Shares functions out among threads.

use std::cmp::Reverse;
use std::sync::Arc;

use ir_syntax::ir::Function;
use rayon::prelude::*;

/// Maps the functions with their indices, in their order. The largest start first, so that no thread ends alone on one of them.
pub(crate) fn largest_first<T: Send>(
    functions: &[&Arc<Function>],
    work: impl Fn(usize, &Arc<Function>) -> T + Sync,
) -> Vec<T> {
    if let [only] = functions {
        return vec![work(0, only)];
    }
    let mut order: Vec<usize> = (0..functions.len()).collect();
    order.sort_by_key(|&index| Reverse(functions[index].inst_capacity()));
    let mut results: Vec<_> =
        order.into_iter().par_bridge().map(|index| (index, work(index, functions[index]))).collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
