//! Joins the values that copies connect, where their lives do not overlap.

use smallvec::SmallVec;

use super::lives::Lives;
use super::points::{self, Layout, Point, Range, Ranges, STEP};
use crate::codegen::low::{Definition, Function, Value};
use crate::codegen::machine::{Code, Role};
use crate::codegen::registers::{Reg, Room};

/// The register that would save a move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hint {
    None,
    Fixed(Reg),
    /// That of this web, at this point.
    Web(u32, Point),
    /// The same, where it would only make an instruction shorter.
    Beside(u32, Point),
}

/// An operand. Reads by one instruction have the same points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) points: Range,
    pub(crate) writes: bool,
    pub(crate) needs_register: bool,
    pub(crate) frequency: f32,
    /// What it costs if the web is at home.
    pub(crate) cost: f32,
    pub(crate) hint: Hint,
}

pub(crate) type Uses = SmallVec<[Use; 2]>;

pub(crate) fn cost(uses: &[Use]) -> f32 {
    uses.iter().map(|it| it.cost).sum()
}

pub(crate) struct Web {
    pub(crate) ranges: Ranges,
    pub(crate) uses: Uses,
    pub(crate) room: Room,
    pub(crate) constant: Option<Value>,
    pub(crate) is_unbounded: bool,
}

pub(crate) struct Webs {
    pub(crate) all: Vec<Web>,
    /// `u32::MAX` for a value that is in none.
    of_value: Vec<u32>,
}

fn leader(leaders: &mut [u32], mut value: u32) -> u32 {
    while leaders[value as usize] != value {
        leaders[value as usize] = leaders[leaders[value as usize] as usize];
        value = leaders[value as usize];
    }
    value
}

fn overlap(few: &[Range], many: &[Range]) -> bool {
    few.iter().any(|range| {
        many.get(many.partition_point(|other| other.end <= range.start)).is_some_and(|other| other.start < range.end)
    })
}

fn absorb(many: &mut Ranges, few: Ranges) {
    for range in few {
        let (first, last) = (
            many.partition_point(|other| other.end < range.start),
            many.partition_point(|other| other.start <= range.end),
        );
        let whole = many[first..last]
            .iter()
            .fold(range, |whole, other| Range::new(whole.start.min(other.start), whole.end.max(other.end)));
        many.drain(first..last);
        many.insert(first, whole);
    }
}

/// Gives each value's leader, which takes over its ranges. The copies that run most are tried first.
fn coalesce(low: &Function, code: &Code, layout: &Layout, lives: &mut Lives) -> Vec<u32> {
    let is_free = |value: Value| {
        let is_constant = matches!(low.definition(value), Definition::Constant(_) | Definition::Instance(_));
        !is_constant && !lives.is_unbounded[value.index()] && !low.needs.returns_twice
    };
    let mut copies = Vec::with_capacity(code.instructions.len() / 2);
    for index in 0..code.instructions.len() {
        for [from, to] in code.operands_of(index).array_windows() {
            if from.role == Role::Source && is_free(from.value) && is_free(to.value) {
                copies.push((layout.at(STEP * index as Point).move_cost, from.value, to.value));
            }
        }
    }
    copies.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut leaders: Vec<u32> = (0..low.value_count() as u32).collect();
    for (_, from, to) in copies {
        let mut pair = [from, to].map(|value| leader(&mut leaders, value.0) as usize);
        pair.sort_by_key(|&value| lives.ranges[value].len());
        let [few, many] = pair;
        if few != many && !overlap(&lives.ranges[few], &lives.ranges[many]) {
            let ranges = std::mem::take(&mut lives.ranges[few]);
            absorb(&mut lives.ranges[many], ranges);
            leaders[few] = many as u32;
        }
    }
    leaders
}

impl Webs {
    pub(crate) fn new(low: &Function, code: &Code, layout: &Layout, mut lives: Lives) -> Self {
        let mut leaders = coalesce(low, code, layout, &mut lives);
        let mut webs =
            Self { all: Vec::with_capacity(code.instructions.len()), of_value: vec![u32::MAX; leaders.len()] };
        for (index, ranges) in lives.ranges.into_iter().enumerate().filter(|(_, ranges)| !ranges.is_empty()) {
            let value = Value(index as u32);
            let constant =
                if let Definition::Instance(constant) = low.definition(value) { Some(constant) } else { None };
            webs.of_value[index] = webs.all.len() as u32;
            webs.all.push(Web {
                ranges,
                uses: Uses::new(),
                room: low.room(value),
                constant,
                is_unbounded: lives.is_unbounded[index],
            });
        }
        for value in 0..leaders.len() as u32 {
            webs.of_value[value as usize] = webs.of_value[leader(&mut leaders, value) as usize];
            if let Some(web) = webs.of(Value(value)) {
                webs.all[web].room = webs.all[web].room.max(low.room(Value(value)));
            }
        }
        let mut counts = vec![0; webs.all.len()];
        code.operands.iter().filter_map(|operand| webs.of(operand.value)).for_each(|web| counts[web] += 1);
        webs.all.iter_mut().zip(counts).for_each(|(web, count)| web.uses.reserve_exact(count));
        (0..code.instructions.len()).for_each(|index| webs.note_uses(code, layout, index));
        webs.all.iter_mut().for_each(|web| align_reads(&mut web.uses));
        webs
    }

    pub(crate) fn of(&self, value: Value) -> Option<usize> {
        Some(self.of_value[value.index()]).filter(|&web| web != u32::MAX).map(|web| web as usize)
    }

    fn note_uses(&mut self, code: &Code, layout: &Layout, index: usize) {
        let (start, instruction, operands) =
            (STEP * index as Point, &code.instructions[index], code.operands_of(index));
        let frequency = layout.at(start).frequency;
        for (position, operand) in operands.iter().enumerate() {
            let Some(id) = self.of(operand.value) else { continue };
            let partner = match operand.role {
                Role::Source => operands.get(position + 1),
                Role::Modify | Role::ModifyAnywhere => operands.get(position - 1),
                Role::Read if instruction.prefers_first && position == 0 => operands.last(),
                Role::Write if instruction.prefers_first => operands.first(),
                _ => None,
            };
            let partner =
                partner.and_then(|partner| Some((self.of(partner.value)?, start + points::phase(partner.role))));
            let only_copies = instruction.lines.is_empty();
            if only_copies && partner.is_some_and(|partner| partner.0 == id) {
                continue;
            }
            let hint = match operand.role {
                Role::ReadFixed(register) | Role::WriteFixed(register) => Hint::Fixed(register),
                role => match partner.filter(|partner| partner.0 != id) {
                    None => Hint::None,
                    Some((web, point)) if matches!(role, Role::Read | Role::Write) => Hint::Beside(web as u32, point),
                    Some((web, point)) => Hint::Web(web as u32, point),
                },
            };
            let (web, point, writes) = (&mut self.all[id], start + points::phase(operand.role), operand.role.writes());
            let (needs_register, share) = match operand.role {
                Role::ModifyAnywhere if web.constant.is_some() => (false, 0.0),
                Role::ReadAnywhere if web.constant.is_none() => (false, 0.6),
                Role::ModifyAnywhere if !only_copies => (false, 1.0),
                Role::Source | Role::ModifyAnywhere | Role::ReadFixed(_) | Role::WriteFixed(_) => (false, 0.5),
                _ => (true, 1.0),
            };
            let alive_until = points::find(&web.ranges, point).map_or(point + 1, |at| web.ranges[at].end);
            let points =
                if writes { Range::new(point, alive_until.min(start + STEP)) } else { Range::new(start, point + 1) };
            web.uses.push(Use { points, writes, needs_register, frequency, cost: share * frequency, hint });
        }
    }
}

fn align_reads(uses: &mut [Use]) {
    uses.sort_by_key(|it| it.points.start);
    for same in uses.chunk_by_mut(|one, other| one.points.start == other.points.start).filter(|same| same.len() > 1) {
        let (end, needs_register) =
            (same.iter().map(|it| it.points.end).max().unwrap_or(0), same.iter().any(|it| it.needs_register));
        same.iter_mut().for_each(|it| (it.points.end, it.needs_register) = (end, needs_register));
    }
}
