//! Memory as a history of changes. A read goes back through it, and passes what cannot be at its place.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ir_syntax::meaning::Sign;
use rustc_hash::FxHashSet;

use super::origin::{Basis, Holder, Marks};
use super::scalar::{Scalar, Scalars};
use super::undef::resampled;
use crate::prove::limits::{Attempt, Deadline, Unknown};
use crate::prove::terms::{Term, Terms, Traits, hash_of};

/// How often a read may follow a copy of unknown length to its source.
const MAX_COPIES: u32 = 24;
/// The most ways in which a byte of one write may be a byte of one read.
const MAX_OVERLAPS: usize = 1 << 15;

/// One moment's memory. An earlier one has a lower number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::prove) struct Memory(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::prove) struct Place {
    pub(in crate::prove) origin: Term,
    pub(in crate::prove) address: Term,
    /// Behaviour is undefined unless the address is a multiple of this.
    pub(in crate::prove) align: u64,
}

pub(in crate::prove) enum Content {
    Bytes(Scalars),
    Fill { byte: Scalar, length: Term },
    Copy { from: Place, length: Term },
}

/// The memory that a callee or the caller can get at.
#[derive(Clone)]
pub(in crate::prove) struct Reach {
    /// The objects of these origins.
    pub(in crate::prove) arguments: Vec<Term>,
    /// All else that is no holder, or has been captured.
    pub(in crate::prove) has_rest: bool,
    pub(in crate::prove) captured: Marks<Holder>,
}

pub(in crate::prove) enum Change {
    /// With the condition under which it runs.
    Write(Place, Content, Term),
    /// The object of this origin becomes `undef`, as variables with these traits.
    Clear(Term, Traits),
    /// The call with this number may write anything in its reach. `has_seen_all` if it could read as much.
    Call { time: Term, reach: Rc<Reach>, has_seen_all: bool },
    /// Where the condition holds, memory is this other one.
    Merge(Term, Memory),
}

pub(in crate::prove) struct Memories<'t> {
    t: &'t Terms,
    deadline: Deadline<'t>,
    /// Each but the first memory, as a change to an earlier one.
    changes: Vec<(Memory, Change)>,
}

/// What one change says of the bytes that are read: for each, a condition and what it holds then, the latest last.
type Overlay = Vec<(usize, Term, Scalar)>;

impl Memory {
    pub(in crate::prove) const AT_ENTRY: Self = Self(0);
}

impl Place {
    pub(in crate::prove) fn at(pointer: Scalar, align: u64) -> Self {
        Self { origin: pointer.origin, address: pointer.bits, align }
    }

    pub(in crate::prove) fn plus(self, t: &Terms, offset: u64) -> Self {
        let align = if offset == 0 { self.align } else { self.align.min(1 << offset.trailing_zeros()) };
        Self { address: t.add(self.address, t.like(self.address, offset)), align, ..self }
    }

    /// How far it lies after another.
    fn after(self, t: &Terms, other: Self) -> Term {
        t.sub(self.address, t.zero_extend(other.address, t.width(self.address)))
    }
}

impl Reach {
    pub(in crate::prove) fn covers(&self, t: &Terms, origin: Term) -> Term {
        let is_known = t.by_leaf(origin, |leaf| match leaf.holder().and_then(|holder| self.captured.get(&holder)) {
            _ if !self.has_rest => t.truth(false),
            Some(&is_captured) => is_captured,
            None => t.truth(leaf.local().is_none()),
        });
        t.or(is_known, t.any(self.arguments.iter().map(|&argument| t.is_same_object(argument, origin))))
    }
}

impl<'t> Memories<'t> {
    pub(in crate::prove) fn new(t: &'t Terms, deadline: Deadline<'t>) -> Self {
        Self { t, deadline, changes: Vec::new() }
    }

    pub(in crate::prove) fn changed(&mut self, before: Memory, change: Change) -> Memory {
        self.changes.push((before, change));
        Memory(self.changes.len() as u32)
    }

    fn change(&self, memory: Memory) -> Option<&(Memory, Change)> {
        self.changes.get((memory.0 as usize).checked_sub(1)?)
    }

    /// In the order of their addresses.
    pub(in crate::prove) fn read(&self, memory: Memory, place: Place, count: usize) -> Attempt<Scalars> {
        self.read_within(memory, place, count, MAX_COPIES)
    }

    fn read_within(&self, memory: Memory, place: Place, count: usize, copies: u32) -> Attempt<Scalars> {
        let (t, mut work, mut overlays) = (self.t, BTreeSet::from([memory]), BTreeMap::new());
        while let Some(memory) = work.pop_last() {
            if overlays.len() % 16 == 15 {
                self.deadline.check().and(t.check_size())?;
            }
            let overlay = self.overlay(memory, place, count, copies)?;
            let is_total = overlay.iter().filter(|entry| entry.1 == t.truth(true)).count() == count;
            if let Some((before, change)) = self.change(memory).filter(|_| !is_total) {
                work.insert(*before);
                work.extend(if let Change::Merge(_, other) = change { Some(*other) } else { None });
            }
            overlays.insert(memory, (overlay, is_total));
        }
        let mut found: BTreeMap<Memory, Scalars> = BTreeMap::new();
        for (memory, (overlay, is_total)) in overlays {
            let mut bytes = match self.change(memory).filter(|_| !is_total) {
                Some((before, Change::Merge(condition, other))) => {
                    t.pick_all(*condition, &found[other], &found[before])
                }
                Some((before, _)) => found[before].clone(),
                None => smallvec::smallvec![t.poison(8); count],
            };
            overlay.into_iter().for_each(|(at, condition, byte)| bytes[at] = t.pick(condition, byte, bytes[at]));
            found.insert(memory, bytes);
            self.deadline.check().and(t.check_size())?;
        }
        Ok(found.remove(&memory).unwrap_or_default())
    }

    fn overlay(&self, memory: Memory, place: Place, count: usize, copies: u32) -> Attempt<Overlay> {
        let t = self.t;
        let each = |condition: Term, byte: &dyn Fn(usize) -> Scalar| {
            (0..count).filter(|_| !t.is_zero(condition)).map(|at| (at, condition, byte(at))).collect()
        };
        let key = |at: usize| [t.object_of(place.origin), place.plus(t, at as u64).address];
        let unknown = |key: &[Term], origin| Scalar {
            bits: t.apply("byte", 8, key),
            origin,
            poison: t.apply("is poison", 1, key),
        };
        Ok(match self.change(memory).map(|entry| &entry.1) {
            None => each(t.truth(true), &|at| {
                unknown(&key(at), t.origin(Basis::None, t.outside_object("pointer", &key(at))))
            }),
            Some(Change::Merge(..)) => Vec::new(),
            Some(Change::Call { time, reach, .. }) => each(reach.covers(t, place.origin), &|at| {
                let key = [&key(at)[..], &[*time]].concat();
                unknown(&key, t.foreign_origin("pointer", &key, &reach.captured))
            }),
            Some(&Change::Clear(origin, traits)) => {
                let (width, is_this) = (8 * count as u32, t.is_same_object(origin, place.origin));
                let any = std::cell::LazyCell::new(|| t.variable(width, hash_of(("undef", width)), traits));
                each(is_this, &|at| t.scalar(t.slice(*any, 8 * at as u32, 8)))
            }
            Some(Change::Write(written, content, _)) => {
                let is_this = t.is_same_object(written.origin, place.origin);
                let mut overlay = if t.is_zero(is_this) {
                    Vec::new()
                } else {
                    self.overlap(memory, *written, content, place, count, copies)?
                };
                overlay.iter_mut().for_each(|entry| entry.1 = t.and(is_this, entry.1));
                overlay
            }
        })
    }

    /// What a write to the same object gives to a read.
    fn overlap(
        &self,
        memory: Memory,
        written: Place,
        content: &Content,
        place: Place,
        count: usize,
        copies: u32,
    ) -> Attempt<Overlay> {
        let (t, distance) = (self.t, place.after(self.t, written));
        let within = |length: Term, bytes: &[Scalar]| {
            let is_inside =
                |at| t.less(t.add(distance, t.like(distance, at)), t.zero_extend(length, t.width(distance)));
            bytes.iter().enumerate().map(|(at, &byte)| (at, is_inside(at), byte)).collect()
        };
        Ok(match content {
            &Content::Fill { byte, length } => {
                within(length, &(0..count).map(|_| resampled(t, &[byte])[0]).collect::<Scalars>())
            }
            &Content::Copy { from, length } => {
                let source = Place {
                    address: t.add(from.address, t.zero_extend(distance, t.width(from.address))),
                    align: 1,
                    ..from
                };
                let before = self.change(memory).map_or(memory, |entry| entry.0);
                within(length, &self.read_within(before, source, count, copies.checked_sub(1).ok_or(Unknown::Size)?)?)
            }
            Content::Bytes(bytes) => {
                let (step, mut overlay) = (place.align.min(written.align), Vec::new());
                let known = t.as_number(distance).and_then(|it| i64::try_from(it.read(Sign::Signed)).ok());
                if known.is_none() && count * bytes.len() / step as usize > MAX_OVERLAPS {
                    return Err(Unknown::Size);
                }
                let shifts = 1 - count as i64..bytes.len() as i64;
                for shift in
                    shifts.filter(|&shift| known.map_or(shift.unsigned_abs() % step == 0, |known| known == shift))
                {
                    let is_so = match shift {
                        0 => t.equal(place.address, t.zero_extend(written.address, t.width(distance))),
                        _ => t.is(distance, shift),
                    };
                    let source = |at: usize| bytes.get(at.checked_add_signed(shift as isize)?);
                    overlay.extend((0..count).filter_map(|at| Some((at, is_so, *source(at)?))));
                }
                overlay
            }
        })
    }

    /// The writes that have led to a memory, each with its condition. Those that a call has seen and replaced are left out.
    pub(in crate::prove) fn writes(&self, memory: Memory) -> Vec<(Place, &Content, Term)> {
        let (mut all, mut seen, mut work) = (Vec::new(), FxHashSet::default(), vec![(memory, None::<&Reach>)]);
        while let Some((memory, replaced)) = work.pop() {
            let Some((before, change)) =
                self.change(memory).filter(|_| seen.insert((memory, replaced.map(std::ptr::from_ref))))
            else {
                continue;
            };
            let mut replaced = replaced;
            match change {
                Change::Write(place, content, guard) => {
                    let is_replaced =
                        replaced.is_some_and(|reach| reach.covers(self.t, place.origin) == self.t.truth(true));
                    all.extend((!is_replaced).then_some((*place, content, *guard)));
                }
                Change::Call { reach, has_seen_all: true, .. } if reach.captured.is_empty() => continue,
                Change::Call { reach, has_seen_all: true, .. } => replaced = replaced.or(Some(reach)),
                Change::Merge(_, other) => work.push((*other, replaced)),
                _ => {}
            }
            work.push((*before, replaced));
        }
        all
    }
}
