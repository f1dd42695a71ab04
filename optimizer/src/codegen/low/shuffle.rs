//! Reading a shuffle. An index counts through the lanes of two registers, and is `None` for a lane that may hold anything.

use super::Value;

pub(crate) type Indices = [Option<usize>];

/// Whether each defined lane comes from where `expected` says.
pub(crate) fn follows(indices: &Indices, expected: impl Fn(usize) -> usize) -> bool {
    indices.iter().enumerate().all(|(place, index)| index.is_none_or(|index| index == expected(place)))
}

/// The same shuffle in lanes twice as wide, if it moves them in pairs.
pub(crate) fn paired(indices: &Indices) -> Option<Vec<Option<usize>>> {
    let pair = |pair: &Indices| match *pair {
        [None, None] => Some(None),
        [low, high]
            if let Some(whole) = low.or(high).map(|index| index / 2)
                && follows(pair, |half| 2 * whole + half) =>
        {
            Some(Some(whole))
        }
        _ => None,
    };
    indices.chunks(2).map(pair).collect()
}

/// The same shuffle in lanes that are `factor` times narrower.
pub(crate) fn split(indices: &Indices, factor: usize) -> Vec<Option<usize>> {
    indices.iter().flat_map(|index| (0..factor).map(move |part| index.map(|index| factor * index + part))).collect()
}

/// The lanes that come from one of the two registers, counted in that one.
pub(crate) fn of_source(indices: &Indices, which: usize) -> Vec<Option<usize>> {
    indices
        .iter()
        .map(|index| index.filter(|index| index / indices.len() == which).map(|index| index % indices.len()))
        .collect()
}

/// If only one register is read, it becomes both, and the indices count in the first.
pub(crate) fn settled(sources: [Value; 2], indices: &Indices) -> ([Value; 2], Vec<Option<usize>>) {
    let count = indices.len();
    let uses = |which| indices.iter().flatten().any(|index| index / count == which);
    if uses(0) && uses(1) && sources[0] != sources[1] {
        return (sources, indices.to_vec());
    }
    ([sources[usize::from(!uses(0))]; 2], indices.iter().map(|index| index.map(|index| index % count)).collect())
}
