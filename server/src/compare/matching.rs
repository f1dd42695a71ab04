//! Which line of one body stands for which of another: first blocks, by edges and content, and then lines, by data flow.

use std::collections::VecDeque;

use imara_diff::{Algorithm, Diff, InternedInput};
use ir_syntax::Span;
use rustc_hash::FxHashMap;

use super::body::{Body, Lasting, Use};
use super::vocabulary::hash_of;

/// Blocks that nothing else has paired are held against each other if there are no more pairs than this.
const MAX_BLOCK_PAIRS: usize = 250_000;
/// A match lets others be found, so some steps are repeated, at most so often.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Changed,
    Added,
    Removed,
    Moved,
}

/// With indices into the lines of the two bodies.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    pub(crate) kind: Kind,
    pub(super) old: Option<usize>,
    pub(super) new: Option<usize>,
}

pub(crate) struct Matching<'t> {
    pub(super) old: Body<'t>,
    pub(super) new: Body<'t>,
    /// For each old line the new one, and the other way. Two blocks are paired where their labels are.
    pub(super) forward: Vec<Option<usize>>,
    pub(super) backward: Vec<Option<usize>>,
}

/// The places of a longest run that two lists have in common.
fn common(old: impl Iterator<Item = u64>, new: impl Iterator<Item = u64>) -> Vec<(usize, usize)> {
    let mut input = InternedInput::default();
    input.update_before(old);
    input.update_after(new);
    let diff = Diff::compute(Algorithm::Myers, &input);
    let kept = (0..input.before.len()).filter(|&at| !diff.is_removed(at as u32));
    kept.zip((0..input.after.len()).filter(|&at| !diff.is_added(at as u32))).collect()
}

/// The shapes of each block's lines, sorted.
fn contents(body: &Body<'_>) -> Vec<Vec<u64>> {
    let shapes = |block: &std::ops::Range<usize>| {
        let mut all: Vec<u64> = body.lines[block.start + 1..block.end].iter().map(|line| line.shape).collect();
        all.sort_unstable();
        all
    };
    body.blocks.iter().map(shapes).collect()
}

/// From 0 to 100.
fn likeness(old: &[u64], new: &[u64]) -> usize {
    let (mut rest, mut shared) = (new, 0);
    for shape in old {
        rest = &rest[rest.partition_point(|other| other < shape)..];
        shared += usize::from(rest.first() == Some(shape) && rest.split_off_first().is_some());
    }
    200 * shared / (old.len() + new.len()).max(1)
}

/// The pairs whose key no other has, on either side.
fn unique(old: impl Iterator<Item = (usize, u64)>, new: impl Iterator<Item = (usize, u64)>) -> Vec<(usize, usize)> {
    let mut all = FxHashMap::<u64, [Vec<usize>; 2]>::default();
    old.for_each(|(at, key)| all.entry(key).or_default()[0].push(at));
    new.for_each(|(at, key)| all.entry(key).or_default()[1].push(at));
    let mut pairs: Vec<_> = all
        .into_values()
        .filter(|lists| lists.iter().all(|it| it.len() == 1))
        .map(|[old, new]| (old[0], new[0]))
        .collect();
    pairs.sort_unstable();
    pairs
}

/// A hash of a line with the shapes of those that it uses.
fn outline(body: &Body<'_>, at: usize) -> u64 {
    body.key(at, true, |line| Some(body.lines[line].shape)).unwrap_or(0)
}

impl<'t> Matching<'t> {
    pub(crate) fn new(old: Body<'t>, new: Body<'t>) -> Self {
        Self::starting_with(Vec::new(), old, new)
    }

    /// For a function before and after a pass.
    pub(crate) fn of_versions(old: Body<'t>, new: Body<'t>, lasting: Lasting) -> Self {
        let [old_names, new_names] = [&old, &new]
            .map(|body| (0..body.lines.len()).filter_map(move |at| Some((at, body.lasting_name(at, lasting)?))));
        Self::starting_with(unique(old_names, new_names), old, new)
    }

    /// Parts the pairs in which the new line has a name of its own, so that this is shown.
    pub(super) fn keep_new_names(&mut self, lasting: Lasting) {
        for (new, partner) in self.backward.iter_mut().enumerate() {
            let name = self.new.lasting_name(new, lasting);
            if let Some(old) = partner.take_if(|old| name.is_some() && name != self.old.lasting_name(*old, lasting)) {
                self.forward[old] = None;
            }
        }
    }

    fn starting_with(pairs: Vec<(usize, usize)>, old: Body<'t>, new: Body<'t>) -> Self {
        let mut this = Self { forward: vec![None; old.lines.len()], backward: vec![None; new.lines.len()], old, new };
        let is_same = |at| this.old.key(at, true, |it| Some(it as u64)) == this.new.key(at, true, |it| Some(it as u64));
        if this.old.blocks == this.new.blocks
            && pairs.iter().all(|pair| pair.0 == pair.1)
            && (0..this.forward.len()).all(is_same)
        {
            (0..this.forward.len()).for_each(|at| _ = this.pair(at, at));
        } else if !this.forward.is_empty() && !this.backward.is_empty() {
            this.pair(0, 0);
            pairs.into_iter().for_each(|(old, new)| _ = this.pair(old, new));
            this.pair_blocks();
            this.pair_lines();
        }
        this
    }

    /// Whether both were still free.
    fn pair(&mut self, old: usize, new: usize) -> bool {
        let is_free = self.forward[old].is_none() && self.backward[new].is_none();
        if is_free {
            (self.forward[old], self.backward[new]) = (Some(new), Some(old));
        }
        is_free
    }

    fn pair_block(&mut self, (old, new): (usize, usize)) -> bool {
        self.pair(self.old.blocks[old].start, self.new.blocks[new].start)
    }

    fn block_pairs(&self) -> Vec<(usize, usize)> {
        let partner = |old: usize| Some((old, self.new.lines[self.forward[self.old.blocks[old].start]?].block));
        (1..self.old.blocks.len()).filter_map(partner).collect()
    }

    fn free_blocks(&self) -> [Vec<usize>; 2] {
        [(&self.old, &self.forward), (&self.new, &self.backward)].map(|(body, partners)| {
            (1..body.blocks.len()).filter(|&it| partners[body.blocks[it].start].is_none()).collect()
        })
    }

    fn pair_blocks(&mut self) {
        let (old, new) = (contents(&self.old), contents(&self.new));
        let score = |&(a, b): &(usize, usize)| likeness(&old[a], &new[b]);
        if old.len() < 2 || new.len() < 2 {
            return;
        }
        // The dump of a loop has no header, and no entry.
        if !self.old.lines[0].text.is_empty() {
            self.pair_block((1, 1));
        }
        self.follow_edges(&score, 75);
        let ([free, others], key) = (self.free_blocks(), |body, range: &std::ops::Range<usize>| {
            range.clone().fold(0, |all, at| hash_of((all, outline(body, at))))
        });
        let anchors = unique(
            free.iter().map(|&it| (it, key(&self.old, &self.old.blocks[it]))),
            others.iter().map(|&it| (it, key(&self.new, &self.new.blocks[it]))),
        );
        anchors.into_iter().for_each(|pair| _ = self.pair_block(pair));
        for least in [50, 25] {
            self.follow_edges(&score, least);
            let [free, others] = self.free_blocks();
            let all = free
                .iter()
                .filter(|_| free.len() * others.len() <= MAX_BLOCK_PAIRS)
                .flat_map(|&a| others.iter().map(move |&b| (a, b)));
            let mut alike: Vec<_> = all
                .map(|pair| (score(&pair), pair))
                .filter(|&(score, (a, _))| score >= least + 25 && old[a].len() > 1)
                .collect();
            alike.sort_by_key(|&(score, (a, b))| (std::cmp::Reverse(score), a.abs_diff(b)));
            alike.into_iter().for_each(|(_, pair)| _ = self.pair_block(pair));
        }
        self.follow_edges(&score, 0);
    }

    /// Pairs the successors of pairs, if they are at least so alike.
    fn follow_edges(&mut self, score: &impl Fn(&(usize, usize)) -> usize, least: usize) {
        let mut work = VecDeque::from(self.block_pairs());
        while let Some((old, new)) = work.pop_front() {
            let (old, new) = (self.old.successors(old), self.new.successors(new));
            let straight: Vec<_> = old.iter().copied().zip(new.iter().copied()).collect();
            // A branch may have been inverted.
            let crossed: Vec<_> =
                old.iter().copied().zip(new.iter().rev().copied()).filter(|_| old.len().max(new.len()) == 2).collect();
            let worth = |pair: &(usize, usize)| {
                if self.forward[self.old.blocks[pair.0].start] == Some(self.new.blocks[pair.1].start) {
                    200
                } else {
                    score(pair)
                }
            };
            let is_crossed = crossed.iter().map(worth).sum::<usize>() > straight.iter().map(worth).sum::<usize>() + 50;
            work.extend(
                if is_crossed { crossed } else { straight }
                    .into_iter()
                    .filter(|pair| score(pair) >= least && self.pair_block(*pair)),
            );
        }
    }

    /// The lines of two blocks, or of all, that have no partner yet.
    fn free_lines(&self, blocks: Option<(usize, usize)>) -> [Vec<usize>; 2] {
        let free = |body: &Body<'_>, partners: &[Option<usize>], block: Option<usize>| {
            block
                .map_or(0..partners.len(), |it| body.blocks[it].clone())
                .filter(|&at| partners[at].is_none() && !body.is_label(at))
                .collect()
        };
        [free(&self.old, &self.forward, blocks.map(|it| it.0)), free(&self.new, &self.backward, blocks.map(|it| it.1))]
    }

    /// `None` while something that it uses has no partner.
    fn old_key(&self, at: usize, with_shape: bool) -> Option<u64> {
        self.old.key(at, with_shape, |line| Some(self.forward[line]? as u64))
    }

    fn new_key(&self, at: usize, with_shape: bool) -> u64 {
        self.new.key(at, with_shape, |line| Some(line as u64)).unwrap_or(0)
    }

    fn pair_lines(&mut self) {
        let blocks = self.block_pairs();
        for step in 0..3 {
            for _ in 0..ROUNDS {
                let count = self.forward.iter().flatten().count();
                blocks.iter().for_each(|&pair| self.pair_by_operands(pair, true));
                self.pair_moves();
                blocks.iter().for_each(|&pair| self.pair_by_operands(pair, false));
                if step > 0 {
                    self.pair_by_users();
                }
                if self.forward.iter().flatten().count() == count {
                    break;
                }
            }
            let key = |body: &Body<'_>, at: usize| {
                if step == 0 {
                    outline(body, at)
                } else if step == 1 {
                    body.lines[at].shape
                } else {
                    hash_of(body.lines[at].opcode.map(|it| it as usize))
                }
            };
            for &pair in &blocks {
                let [old, new] = self.free_lines(Some(pair));
                common(old.iter().map(|&at| key(&self.old, at)), new.iter().map(|&at| key(&self.new, at)))
                    .into_iter()
                    .for_each(|(a, b)| _ = self.pair(old[a], new[b]));
            }
        }
    }

    /// Lines that use the same values. Without the shape, that is a line which has changed where it stands.
    fn pair_by_operands(&mut self, blocks: (usize, usize), with_shape: bool) {
        let ([old, new], mut waiting) = (self.free_lines(Some(blocks)), FxHashMap::<u64, VecDeque<usize>>::default());
        let is_in_place = self.old.blocks[blocks.0].len() == self.new.blocks[blocks.1].len();
        let shift = self.new.blocks[blocks.1].start.wrapping_sub(self.old.blocks[blocks.0].start);
        new.iter().for_each(|&at| waiting.entry(self.new_key(at, with_shape)).or_default().push_back(at));
        for at in old {
            let Some(key) = self.old_key(at, with_shape) else { continue };
            let facing = at.wrapping_add(shift);
            if is_in_place && self.new_key(facing, with_shape) == key && self.pair(at, facing) {
                continue;
            }
            // A line that has changed in place must not lose its partner to a twin further on.
            let has_changed = is_in_place
                && self.backward[facing].is_none()
                && self.old_key(at, false) == Some(self.new_key(facing, false));
            let is_telling = with_shape || self.old.uses(at).next().is_some();
            if has_changed
                && with_shape
                && self.old.uses(at).next().is_some()
                && waiting.get(&key).is_none_or(|twins| twins.iter().all(|&twin| self.faces_its_like(twin, shift)))
            {
                self.pair(at, facing);
            } else if let Some(twins) = waiting.get_mut(&key).filter(|_| is_telling) {
                while twins.pop_front().is_some_and(|twin| !self.pair(at, twin)) {}
            }
        }
    }

    fn faces_its_like(&self, new: usize, shift: usize) -> bool {
        self.old.lines[new.wrapping_sub(shift)].shape == self.new.lines[new].shape
    }

    /// Lines that are the same, in other blocks.
    fn pair_moves(&mut self) {
        let [old, new] = self.free_lines(None);
        let is_movable = |body: &Body<'_>, at: usize| at + 1 < body.blocks[body.lines[at].block].end;
        let old = old
            .into_iter()
            .filter(|&at| is_movable(&self.old, at))
            .filter_map(|at| Some((at, self.old_key(at, true)?)));
        let pairs =
            unique(old, new.into_iter().filter(|&at| is_movable(&self.new, at)).map(|at| (at, self.new_key(at, true))));
        pairs.into_iter().for_each(|(old, new)| _ = self.pair(old, new));
    }

    /// The same operands of a pair, if they do the same kind of thing.
    fn pair_by_users(&mut self) {
        for old in (0..self.forward.len()).rev() {
            let Some(new) = self.forward[old].filter(|&new| {
                self.old.lines[old].shape == self.new.lines[new].shape && self.old.lines[old].parts.len() == 1
            }) else {
                continue;
            };
            for pair in self.old.uses(old).zip(self.new.uses(new)).collect::<Vec<_>>() {
                if let (Use::Line(a), Use::Line(b)) = pair
                    && self.old.lines[a].opcode.is_some()
                    && self.old.lines[a].opcode == self.new.lines[b].opcode
                {
                    self.pair(a, b);
                }
            }
        }
    }

    /// Where the old line at this span is in the new body, and whether it is still the same. `None` if it is gone,
    /// or has given way to another operation.
    pub(crate) fn follow(&self, span: Span) -> Option<(Span, bool)> {
        let old = self.old.lines.iter().position(|line| line.span == span)?;
        let new = &self.new.lines[self.forward[old]?];
        (new.opcode == self.old.lines[old].opcode).then(|| (new.span, self.is_kept(old)))
    }

    /// Whether an old line has a partner that does the same with the same values.
    pub(super) fn is_kept(&self, old: usize) -> bool {
        self.forward[old].is_some_and(|new| self.old_key(old, true) == Some(self.new_key(new, true)))
    }

    /// For each old line, whether it keeps its block and its turn in that.
    pub(super) fn stays(&self) -> Vec<bool> {
        let mut stays = vec![false; self.forward.len()];
        stays.first_mut().into_iter().for_each(|header| *header = true);
        for (old, new) in self.block_pairs() {
            let (old, new) = (self.old.blocks[old].clone(), self.new.blocks[new].clone());
            let partners = old.clone().map(|at| self.forward[at].map_or(!(at as u64), |it| it as u64));
            common(partners, new.map(|at| at as u64)).into_iter().for_each(|(at, _)| stays[old.start + at] = true);
        }
        stays
    }

    /// In the old order, with each new line after the one that it follows.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        let (stays, mut all, mut anchor) = (self.stays(), Vec::new(), 0);
        for (old, &new) in self.forward.iter().enumerate() {
            let kind = match new {
                None => Kind::Removed,
                Some(_) if !self.is_kept(old) => Kind::Changed,
                Some(_) if !stays[old] => Kind::Moved,
                Some(_) => continue,
            };
            all.push(((old, 0), Edit { kind, old: Some(old), new }));
        }
        for (new, &old) in self.backward.iter().enumerate() {
            match old {
                Some(old) => {
                    anchor = if stays[old] {
                        (old + 1..self.forward.len()).take_while(|&it| self.forward[it].is_none()).last().unwrap_or(old)
                    } else {
                        anchor
                    }
                }
                None => all.push(((anchor, 1), Edit { kind: Kind::Added, old: None, new: Some(new) })),
            }
        }
        all.sort_by_key(|entry| entry.0);
        all.into_iter().map(|entry| entry.1).collect()
    }
}
