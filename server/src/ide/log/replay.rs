//! Follows each unit through the log, and patches the dumps of loops into their functions.

use std::collections::BTreeMap;

use ir_syntax::{Dump, DumpKind, EntityKind, Module, Snapshot, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::{Piece, blocks, with_attributes};
use crate::ide::outline::modules_in;
use crate::symbols::bare_name;

const MACHINE_CODE: &str = "# Machine code for function ";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit {
    pub(super) name: String,
    pub(super) is_machine_code: bool,
}

/// A unit in one dump.
pub(super) struct Sighting<'a> {
    pub(super) unit: &'a Unit,
    pub(super) dump: usize,
    /// All of the unit, as far as it is known now.
    pub(super) pieces: &'a [Piece],
    /// The pieces that were replaced and those that replace them, if any differ.
    pub(super) change: Option<(Vec<Piece>, Vec<Piece>)>,
    /// The dumps of the passes that ran since the unit was last seen. Of several, the log does not say which acted.
    pub(super) causes: Vec<usize>,
    /// The last pass that changed one of its loops, and may have removed blocks that its dump does not show.
    pub(super) last_loop_change: Option<usize>,
}

#[derive(Default)]
struct State {
    pieces: Vec<Piece>,
    last_dump: usize,
    /// The pieces of its last dump if that was a loop's, the preheader first.
    last_loop: Vec<Piece>,
    last_loop_change: Option<usize>,
    /// Passes that deleted a loop, and so showed nothing.
    silent: Vec<usize>,
}

struct Replay<'s, V> {
    snapshot: &'s Snapshot,
    only: Option<&'s Unit>,
    units: BTreeMap<Unit, State>,
    /// The function of a loop whose heading names none.
    last_function: Option<Unit>,
    last_module: Option<usize>,
    visit: V,
}

pub(super) fn replay(snapshot: &Snapshot, only: Option<&Unit>, visit: impl FnMut(Sighting<'_>)) {
    let mut replay = Replay { snapshot, only, units: BTreeMap::new(), last_function: None, last_module: None, visit };
    for (index, dump) in snapshot.dumps().iter().enumerate() {
        match modules_in(snapshot, dump.body).first() {
            Some(module) => replay.module(index, dump, module),
            None if dump.kind == DumpKind::Deleted => {
                let state = replay.function_of(dump).and_then(|unit| replay.units.get_mut(&unit));
                state.into_iter().for_each(|state| state.silent.push(index));
            }
            None => replay.machine_code(index, dump),
        }
    }
}

impl<V: FnMut(Sighting<'_>)> Replay<'_, V> {
    fn function_of(&self, dump: &Dump) -> Option<Unit> {
        let named = dump.subject.rsplit_once(" in function ").map(|(_, name)| name.to_owned());
        named.map(|name| Unit { name, is_machine_code: false }).or_else(|| self.last_function.clone())
    }

    fn is_wanted(&self, unit: &Unit) -> bool {
        self.only.is_none_or(|only| only == unit)
    }

    fn machine_code(&mut self, index: usize, dump: &Dump) {
        let text = self.snapshot.text(dump.body);
        let first = text.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let name = String::from_utf8_lossy(first);
        if let Some((name, _)) = name.strip_prefix(MACHINE_CODE).and_then(|rest| rest.rsplit_once(':')) {
            let unit = Unit { name: name.to_owned(), is_machine_code: true };
            self.replace(index, unit, false, |snapshot| vec![Piece::new(snapshot, dump.body)]);
        }
    }

    fn module(&mut self, index: usize, dump: &Dump, module: &Module) {
        let is_whole = module.entities().any(|entity| matches!(entity.kind, EntityKind::SourceFilename(_)));
        for entity in module.entities() {
            let Some(global) = entity.global() else { continue };
            let (span, base) = (with_attributes(self.snapshot, entity.absolute(entity.span)), entity.base());
            let unit = Unit { name: bare_name(module, global.name), is_machine_code: false };
            match (entity.function(), entity.key) {
                (Some(function), None) => {
                    if let Some(unit) = self.function_of(dump).filter(|unit| self.is_wanted(unit)) {
                        self.patch(index, unit, blocks(self.snapshot, function, base));
                    }
                }
                (Some(function), _) => {
                    self.last_function = Some(unit.clone());
                    let header = Span::new(span.start, base + function.body_span().start + 1);
                    // Any function pass may add a declaration or a table unseen, but not a function.
                    self.replace(index, unit, is_whole && self.last_module.is_some(), |snapshot| {
                        let [header, end] =
                            [header, Span::new(span.end - 1, span.end)].map(|at| Piece::new(snapshot, at));
                        [vec![header], blocks(snapshot, function, base), vec![end]].concat()
                    });
                }
                (None, _) => self.replace(index, unit, false, |snapshot| vec![Piece::new(snapshot, span)]),
            }
        }
        if is_whole {
            self.last_module = Some(index);
            let is_gone = |unit: &Unit, state: &mut State| !unit.is_machine_code && state.last_dump != index;
            for (unit, state) in self.units.extract_if(.., is_gone).collect::<Vec<_>>() {
                // A pass on the call graph, such as the inliner, may have removed it since, which no dump shows.
                let since = &self.snapshot.dumps()[state.last_dump + 1..index];
                let cause =
                    self.cause(&state, index, &[]).filter(|_| !since.iter().any(|dump| dump.subject.starts_with('(')));
                let (change, causes) = (Some((state.pieces, Vec::new())), cause.into_iter().collect());
                (self.visit)(Sighting {
                    unit: &unit,
                    dump: index,
                    pieces: &[],
                    change,
                    causes,
                    last_loop_change: None,
                });
            }
        }
    }

    /// The dump of the pass that ran between a unit's last dump and this one, after which it has these pieces.
    fn cause(&self, old: &State, index: usize, pieces: &[Piece]) -> Option<usize> {
        let kind = |index: usize| self.snapshot.dumps()[index].kind;
        if kind(index) == DumpKind::After {
            return Some(index);
        }
        // If the loop that the pass was given is as it was, the rest had changed unseen before.
        let shapes: FxHashSet<u64> =
            pieces.iter().map(|piece| piece.shape).filter(|_| !old.last_loop.is_empty()).collect();
        let is_spared = !old.last_loop.is_empty() && old.last_loop.iter().all(|piece| shapes.contains(&piece.shape));
        let is_other_loop = || {
            self.snapshot.dumps()[index].subject != self.snapshot.dumps()[old.last_dump].subject
                || pieces.len() != old.pieces.len()
        };
        match kind(old.last_dump) {
            DumpKind::Before if is_spared && old.last_loop_change.is_some() && is_other_loop() => old.last_loop_change,
            DumpKind::Before => Some(old.last_dump),
            _ => None,
        }
    }

    fn replace(&mut self, index: usize, unit: Unit, is_news: bool, cut: impl FnOnce(&Snapshot) -> Vec<Piece>) {
        if !self.is_wanted(&unit) {
            return;
        }
        let (old, pieces) = (self.units.remove(&unit), cut(self.snapshot));
        let is_after = self.snapshot.dumps()[index].kind == DumpKind::After;
        let cause = old.as_ref().map_or((is_news && is_after).then_some(index), |old| self.cause(old, index, &pieces));
        let old = old.unwrap_or_default();
        let is_same = if old.last_loop_change.is_some() {
            let known = Known::new(&old.pieces);
            !pieces.is_empty()
                && pieces.iter().all(|piece| known.alike(piece).any(|at| old.pieces[at].recurs_as(piece)))
        } else {
            old.pieces.iter().map(|piece| piece.exact).eq(pieces.iter().map(|piece| piece.exact))
        };
        (self.visit)(Sighting {
            unit: &unit,
            dump: index,
            pieces: &pieces,
            change: (!is_same).then(|| (old.pieces, pieces.clone())),
            causes: cause.into_iter().chain(old.silent).collect(),
            last_loop_change: old.last_loop_change,
        });
        self.units.insert(unit, State { pieces, last_dump: index, ..State::default() });
    }

    /// Puts the blocks of a loop's dump in place of those that they stem from.
    fn patch(&mut self, index: usize, unit: Unit, mut new: Vec<Piece>) {
        let old = self.units.remove(&unit);
        let is_known = old.is_some();
        let mut state = old.unwrap_or_default();
        let mut seen = FxHashSet::default();
        new.retain(|piece| seen.insert(piece.exact));
        let origins = origins(self.snapshot, &state.pieces, &new);
        let preheader = origins.first().copied().flatten().map(|at| state.pieces[at].span);
        let is_same_loop = preheader == state.last_loop.first().map(|piece| piece.span);
        let last_loop: FxHashSet<Span> =
            state.last_loop.iter().map(|piece| piece.span).filter(|_| is_same_loop).collect();
        let claimed: FxHashSet<usize> = origins.iter().flatten().copied().collect();
        let is_dropped = |at: usize| !claimed.contains(&at) && last_loop.contains(&state.pieces[at].span);
        let dropped: Vec<usize> = (0..state.pieces.len()).filter(|&at| is_dropped(at)).collect();
        let recurs =
            |(piece, origin): (&Piece, &Option<usize>)| origin.is_some_and(|at| state.pieces[at].recurs_as(piece));
        let is_same = dropped.is_empty() && new.iter().zip(&origins).all(recurs);
        let replaced = origins.iter().flatten().chain(&dropped).map(|&at| state.pieces[at]);
        let change = (!is_same).then(|| (replaced.collect(), new.clone()));

        let mut places: Vec<Vec<Piece>> =
            state.pieces.iter().map(|&old| vec![Piece { is_current: old.is_current && is_same, ..old }]).collect();
        places.push(Vec::new());
        claimed.iter().chain(&dropped).for_each(|&at| places[at].clear());
        let mut place = origins.iter().flatten().next().copied().unwrap_or(state.pieces.len());
        for (&piece, origin) in new.iter().zip(&origins) {
            place = origin.unwrap_or(place);
            places[place].push(piece);
        }
        let pieces = places.concat();
        let cause = self.cause(&state, index, &pieces).filter(|_| is_known);
        (state.pieces, state.last_dump, state.last_loop) = (pieces, index, new);
        let causes = cause.into_iter().chain(state.silent.iter().copied().filter(|_| !is_same)).collect();
        let last_loop_change = state.last_loop_change;
        (self.visit)(Sighting { unit: &unit, dump: index, pieces: &state.pieces, change, causes, last_loop_change });
        state.last_loop_change = if is_same { last_loop_change } else { cause.or(Some(index)) };
        self.units.insert(unit, state);
    }
}

/// Pieces by their shape.
struct Known(FxHashMap<u64, Vec<usize>>);

impl Known {
    fn new(pieces: &[Piece]) -> Self {
        let mut by_shape = FxHashMap::<u64, Vec<usize>>::default();
        pieces.iter().enumerate().for_each(|(at, piece)| by_shape.entry(piece.shape).or_default().push(at));
        Self(by_shape)
    }

    fn alike(&self, piece: &Piece) -> impl Iterator<Item = usize> {
        self.0.get(&piece.shape).into_iter().flatten().copied()
    }
}

/// For each new piece, the old one that it stems from: the same, or else of the same shape, or else the most similar.
fn origins(snapshot: &Snapshot, old: &[Piece], new: &[Piece]) -> Vec<Option<usize>> {
    /// A changed block is looked for among so many on either side of its neighbour.
    const REACH: usize = 32;
    let known = Known::new(old);
    let mut origins: Vec<Option<usize>> =
        new.iter().map(|piece| known.alike(piece).find(|&at| old[at].exact == piece.exact)).collect();
    let mut claimed: FxHashSet<usize> = origins.iter().flatten().copied().collect();
    let similarity = |at: usize, lines: &FxHashSet<u64>| {
        let own = old[at].shapes(snapshot);
        let shared = own.iter().filter(|(_, shape)| lines.contains(shape)).count();
        Some(100 * shared / own.len().max(lines.len()).max(1)).filter(|_| shared > 1)
    };
    for wants_same_shape in [true, false] {
        let mut near = origins.iter().flatten().next().copied();
        for (piece, origin) in new.iter().zip(&mut origins) {
            let distance = |at: usize| near.map_or(0, |near| at.abs_diff(near));
            let is_free = |at: &usize| !claimed.contains(at);
            *origin = origin.or_else(|| {
                if wants_same_shape {
                    return known.alike(piece).filter(is_free).min_by_key(|&at| distance(at));
                }
                let lines = piece.shapes(snapshot).into_iter().map(|(_, shape)| shape).collect();
                let around = near.map_or(0..old.len(), |near| near.saturating_sub(REACH)..old.len().min(near + REACH));
                let scored = around.filter(is_free).filter_map(|at| Some((similarity(at, &lines)?, at)));
                scored.max_by_key(|&(score, at)| (score, std::cmp::Reverse(distance(at)))).map(|(_, at)| at)
            });
            claimed.extend(*origin);
            near = origin.or(near);
        }
    }
    origins
}
