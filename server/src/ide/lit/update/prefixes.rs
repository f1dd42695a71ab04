//! Which prefixes describe something, when several `RUN` lines print it.

use std::cmp::Reverse;

/// Each prefix, in the order of the `RUN` lines, with the runs that read it.
pub(super) struct Prefixes<'s>(pub(super) Vec<(&'s String, Vec<usize>)>);

impl<'s> Prefixes<'s> {
    pub(super) fn new(runs: impl Iterator<Item = &'s [String]>) -> Self {
        let mut all = Vec::<(&String, Vec<usize>)>::new();
        for (run, prefixes) in runs.enumerate() {
            for prefix in prefixes {
                match all.iter_mut().find(|(other, _)| *other == prefix) {
                    Some((_, readers)) => readers.push(run),
                    None => all.push((prefix, vec![run])),
                }
            }
        }
        Self(all)
    }

    /// Prefixes whose runs agree, such that no run reads two, and a run that is left with none, if there is one.
    pub(super) fn choose<T: PartialEq>(
        &self,
        outputs: &[Option<T>],
    ) -> (Vec<&(&'s String, Vec<usize>)>, Option<usize>) {
        let agree = |runs: &[usize]| runs.iter().all(|&run| outputs[run].is_some() && outputs[run] == outputs[runs[0]]);
        let mut fitting: Vec<_> = self.0.iter().filter(|(_, runs)| agree(runs)).collect();
        let attempt = |fitting: &[&'_ (&'s String, Vec<usize>)]| {
            let mut is_covered: Vec<bool> = outputs.iter().map(Option::is_none).collect();
            let mut chosen = Vec::new();
            for (index, (_, runs)) in fitting.iter().enumerate() {
                if runs.iter().all(|&run| !is_covered[run]) {
                    runs.iter().for_each(|&run| is_covered[run] = true);
                    chosen.push(index);
                }
            }
            (chosen, is_covered.iter().position(|is_covered| !is_covered))
        };
        // The test's own order decides, unless a narrow prefix then shuts out a wide one that some run needs.
        let (mut chosen, mut left) = attempt(&fitting);
        if left.is_some() {
            fitting.sort_by_key(|(_, runs)| Reverse(runs.len()));
            (chosen, left) = attempt(&fitting);
        }
        let mut chosen: Vec<_> = chosen.into_iter().map(|index| fitting[index]).collect();
        chosen.sort_by_key(|(_, runs)| runs[0]);
        (chosen, left)
    }
}
