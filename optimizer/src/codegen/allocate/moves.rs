//! Gives webs their stack slots, and adds the moves between their places.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::assign::Assigned;
use super::cut::Network;
use super::points::{self, Layout, Point, Range, STEP};
use super::webs::Webs;
use super::{Allocation, Move, Place, Setting, stores};
use crate::codegen::low::{Function, Value};
use crate::codegen::machine::{Code, Role};
use crate::codegen::registers::{RegSet, Room};

/// The moves around an instruction come in these groups, and those of one group happen at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    BetweenPieces,
    Inputs,
    Results,
    Stores,
}

#[derive(Default)]
struct Slots {
    bytes: u32,
    /// Those for a value that breaks a cycle, and for a register that is borrowed.
    spare: [[Option<u32>; 4]; 2],
}

impl Slots {
    fn add(&mut self, room: Room) -> u32 {
        let start = self.bytes.next_multiple_of(room.size().bytes().min(16));
        self.bytes = start + room.size().bytes();
        start
    }

    fn spare(&mut self, purpose: usize, room: Room) -> Place {
        let slot = self.spare[purpose][room as usize].unwrap_or_else(|| self.add(room));
        Place::Slot(*self.spare[purpose][room as usize].insert(slot))
    }
}

/// `None` for a web that is always in registers. Those whose lives lie apart share a slot.
fn find_homes(low: &Function, webs: &Webs, assigned: &Assigned, slots: &mut Slots) -> Vec<Option<Place>> {
    let length = |range: &Range| range.end - range.start;
    let goes_home = |&id: &usize| {
        let web = &webs.all[id];
        web.constant.is_none()
            && assigned.held[id].iter().map(|held| length(&held.0)).sum::<u32>() < web.ranges.iter().map(length).sum()
    };
    let mut spilled: Vec<usize> = (0..webs.all.len()).filter(goes_home).collect();
    spilled.sort_by_key(|&id| webs.all[id].ranges[0].start);
    let mut homes: Vec<_> = webs.all.iter().map(|web| web.constant.map(Place::Constant)).collect();
    let mut in_use: [BinaryHeap<Reverse<(Point, u32)>>; 4] = Default::default();
    for id in spilled {
        let (web, in_use) = (&webs.all[id], &mut in_use[webs.all[id].room as usize]);
        let is_free = in_use
            .peek()
            .is_some_and(|&Reverse((end, _))| end + STEP <= web.ranges[0].start && !low.needs.returns_twice);
        let slot = if is_free { in_use.pop().map(|Reverse((_, slot))| slot) } else { None }
            .unwrap_or_else(|| slots.add(web.room));
        in_use.push(Reverse((web.ranges[web.ranges.len() - 1].end, slot)));
        homes[id] = Some(Place::Slot(slot));
    }
    homes
}

pub(crate) fn insert(
    low: &Function,
    code: &Code,
    layout: &Layout,
    webs: &Webs,
    assigned: &Assigned,
    setting: &Setting<'_>,
) -> Allocation {
    let mut slots = Slots::default();
    let homes = find_homes(low, webs, assigned, &mut slots);
    let place_at = |value: Value, point: Point| {
        let Some(web) = webs.of(value) else { return Place::Constant(value) };
        let held = &assigned.held[web];
        match held.get(held.partition_point(|held| held.0.end <= point)) {
            Some(&(range, register)) if range.start <= point => Place::Register(register),
            _ => homes[web].unwrap_or(Place::Constant(value)),
        }
    };
    let room = |value: Value| webs.of(value).map_or(low.room(value), |web| webs.all[web].room);
    let (mut wanted, mut places) = (Vec::<(u32, Group, Move)>::new(), Vec::with_capacity(code.operands.len()));
    let mut want = |index: u32, group: Group, step @ Move { to, from, .. }: Move| {
        let is_undefined = || matches!(from, Place::Constant(constant) if low.is_undefined(constant));
        if to != from && !matches!(to, Place::Constant(_)) && !is_undefined() {
            wanted.push((index, group, step));
        }
    };
    for index in 0..code.instructions.len() as u32 {
        let operands = code.operands_of(index as usize);
        for (position, operand) in operands.iter().enumerate() {
            let (own, room) =
                (place_at(operand.value, STEP * index + points::phase(operand.role)), room(operand.value));
            places.push(match operand.role {
                Role::ReadFixed(register) => {
                    want(index, Group::Inputs, Move { to: Place::Register(register), from: own, room });
                    Place::Register(register)
                }
                Role::WriteFixed(register) => {
                    want(index, Group::Results, Move { to: own, from: Place::Register(register), room });
                    Place::Register(register)
                }
                Role::Modify | Role::ModifyAnywhere => {
                    let source = operands[position - 1].value;
                    let room = webs.of(source).map_or(room, |web| room.min(webs.all[web].room));
                    want(index, Group::Inputs, Move { to: own, from: places[places.len() - 1], room });
                    own
                }
                _ => own,
            });
        }
    }
    let mut network = Network::default();
    for (id, (web, held)) in webs.all.iter().zip(&assigned.held).enumerate() {
        for (index, &(Range { start, .. }, register)) in held.iter().enumerate() {
            // Any other piece starts with a write, or with its block.
            if start % STEP == 0 && start != layout.at(start).points.start {
                let before =
                    held[..index].last().filter(|before| before.0.end == start).map(|before| Place::Register(before.1));
                if let Some(from) = before.or(homes[id]) {
                    want(
                        start / STEP,
                        Group::BetweenPieces,
                        Move { to: Place::Register(register), from, room: web.room },
                    );
                }
            }
        }
        if let Some(to @ Place::Slot(_)) = homes[id] {
            for (point, register) in stores::place(web, held, layout, &mut network) {
                want(point / STEP, Group::Stores, Move { to, from: Place::Register(register), room: web.room });
            }
        }
    }
    wanted.sort_by_key(|&(index, group, _)| (index, group));

    let mut moves = Vec::with_capacity(wanted.len());
    for group in wanted.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        let (index, kind, _) = group[0];
        let middle = STEP * index + [0, 1, 3, 3][kind as usize];
        let free = setting.available
            - low.needs.preserved
            - assigned.occupancy.all_busy_in(Range::new(middle.saturating_sub(1), middle + 1));
        let mut sequencer = Sequencer {
            low,
            setting,
            slots: &mut slots,
            free,
            gap: 2 * index + u32::from(kind >= Group::Results),
            moves: &mut moves,
        };
        match group {
            &[(.., only)] => sequencer.one(only),
            _ => sequencer.at_once(group.iter().map(|entry| entry.2).collect()),
        }
    }
    let passed_through = |&value: &Value| {
        let Some(web) = webs.of(low.current(value)) else { return Vec::new() };
        let own =
            (0..code.operands.len()).filter(|&at| code.operands[at].value == low.current(value)).map(|at| places[at]);
        let mut all: Vec<Place> = Vec::new();
        own.chain(homes[web]).for_each(|place| all.extend((!all.contains(&place)).then_some(place)));
        all
    };
    let watched = setting.watched.iter().map(passed_through).collect();
    let mut allocation = Allocation { places, moves, starts: Vec::new(), spill_bytes: slots.bytes, watched };
    allocation.index_moves(code.instructions.len());
    allocation
}

/// Turns moves that happen at once into some that the processor can do one by one.
struct Sequencer<'a> {
    low: &'a Function,
    setting: &'a Setting<'a>,
    slots: &'a mut Slots,
    free: RegSet,
    gap: u32,
    moves: &'a mut Vec<(u32, Move)>,
}

impl Sequencer<'_> {
    fn at_once(&mut self, mut pending: SmallVec<[Move; 8]>) {
        // Mostly none is in another's way.
        if pending.len() <= 8 && pending.iter().all(|step| pending.iter().all(|other| other.from != step.to)) {
            return pending.into_iter().for_each(|step| self.one(step));
        }
        let mut readers = FxHashMap::<Place, u32>::default();
        pending.iter().for_each(|step| *readers.entry(step.from).or_default() += 1);
        let writer: FxHashMap<Place, usize> =
            pending.iter().enumerate().map(|(index, step)| (step.to, index)).collect();
        let mut is_done = vec![false; pending.len()];
        // First the chains, each from its end. What is left then is cycles.
        for breaks_cycles in [false, true] {
            for first in 0..pending.len() {
                if is_done[first] || !breaks_cycles && readers.get(&pending[first].to).is_some_and(|&count| count > 0) {
                    continue;
                }
                let (free, blocked) = (self.free, pending[first].to);
                if let Some(reader) =
                    (0..pending.len()).filter(|_| breaks_cycles).find(|&it| !is_done[it] && pending[it].from == blocked)
                {
                    let room = pending[reader].room;
                    let aside = (self.free & RegSet::all(room.class()))
                        .iter()
                        .next()
                        .map_or_else(|| self.slots.spare(0, room), Place::Register);
                    aside.register().inspect(|&register| self.free.remove(register));
                    self.one(Move { to: aside, from: blocked, room });
                    pending[reader].from = aside;
                }
                let mut next = Some(first);
                while let Some(index) = next.filter(|&index| !std::mem::replace(&mut is_done[index], true)) {
                    self.one(pending[index]);
                    let left = readers.get_mut(&pending[index].from).map(|count| {
                        *count -= 1;
                        *count
                    });
                    next = writer.get(&pending[index].from).copied().filter(|_| left == Some(0));
                }
                self.free = free;
            }
        }
    }

    fn one(&mut self, step @ Move { to, from, room }: Move) {
        let is_small = |constant| self.low.number(constant).is_some_and(|it| self.setting.rules.storable.contains(&it));
        if to.register().is_some()
            || from.register().is_some()
            || matches!(from, Place::Constant(constant) if is_small(constant))
        {
            return self.moves.push((self.gap, step));
        }
        let free = (self.free & RegSet::all(room.class())).iter().next();
        let via = Place::Register(free.unwrap_or(self.setting.rules.of(room.class())[0]));
        let whole = if room == Room::Int { room } else { self.setting.widest };
        let borrowed = free.is_none().then(|| self.slots.spare(1, whole));
        let steps = [
            borrowed.map(|slot| Move { to: slot, from: via, room: whole }),
            Some(Move { to: via, from, room }),
            Some(Move { to, from: via, room }),
            borrowed.map(|slot| Move { to: via, from: slot, room: whole }),
        ];
        self.moves.extend(steps.into_iter().flatten().map(|step| (self.gap, step)));
    }
}
