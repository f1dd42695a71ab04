//! Gives pieces their registers.

use smallvec::{SmallVec, smallvec};

use std::collections::BinaryHeap;

use super::Setting;
use super::cut::Network;
use super::occupancy::Occupancy;
use super::points::{self, Layout, Point, Range, Ranges, STEP};
use super::regions::{Splitter, WEIGHTY};
use super::webs::{Hint, Use, Uses, Webs, cost};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::Function;
use crate::codegen::machine::Code;
use crate::codegen::registers::{Class, Reg, RegSet};

/// A piece's weight is its cost for each instruction, as if it had so many more.
const EXTRA_LENGTH: f32 = 25.0;
/// So often a web may be evicted or split by region before it is served block by block.
const MOST_ROUNDS: u8 = 8;
/// The work on regions, for each instruction and then some, past which there is no more of it.
const WORK_PER_INSTRUCTION: usize = 400;
const FREE_WORK: usize = 1 << 20;
/// With more values alive than this at an average instruction, no piece may be longer than this either.
const CROWD: u32 = 256;
/// Uses that cost less than this are not worth the search for a region, which takes longer in a long piece.
const NEGLIGIBLE: f32 = 1.0 / 128.0;
const NEGLIGIBLE_PER_INSTRUCTION: f32 = 1.0 / 2048.0;

/// What is tried next for a piece that gets no register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Waiting, until the others have had their turn.
    Fresh,
    /// A split by region.
    Waited,
    /// A split into runs of uses for which a register is free.
    InBlock,
    /// A split into single uses.
    Run,
    /// Nothing: it must have one.
    Single,
}

struct Piece {
    web: usize,
    ranges: Ranges,
    uses: Uses,
    stage: Stage,
    rounds: u8,
    weight: f32,
    register: Option<Reg>,
}

pub(crate) struct Assigned {
    /// For each web, where it is in which register, in order.
    pub(crate) held: Vec<SmallVec<[(Range, Reg); 2]>>,
    pub(crate) occupancy: Occupancy,
}

struct Assigner<'a> {
    layout: &'a Layout,
    webs: &'a Webs,
    setting: &'a Setting<'a>,
    occupancy: Occupancy,
    pieces: Vec<Piece>,
    queue: BinaryHeap<(u64, std::cmp::Reverse<usize>)>,
    /// The registers that the prologue would have to save, and that nothing uses yet.
    untouched: RegSet,
    preserved: RegSet,
    save_cost: f32,
    /// A longer piece is served use by use, which takes linear time.
    longest: u32,
    network: Network,
}

pub(crate) fn assign(
    low: &Function,
    code: &Code,
    layout: &Layout,
    webs: &Webs,
    setting: &Setting<'_>,
) -> Result<Assigned> {
    let occupancy = Occupancy::new(code, layout);
    let starts_frame = |block: &&points::Block| {
        block.is_framed && block.predecessors.iter().all(|&from| !layout.blocks[from as usize].is_framed)
    };
    let prologues: f32 = layout.blocks.iter().filter(starts_frame).map(|block| block.frequency).sum();
    let (preserved, save_cost) =
        (low.needs.preserved, setting.rules.save_cost * if prologues > 0.0 { prologues } else { 1.0 });
    let alive: u64 = webs.all.iter().map(|web| u64::from(length(&web.ranges))).sum();
    let longest =
        if alive > FREE_WORK as u64 + u64::from(CROWD) * u64::from(layout.end() / STEP) { CROWD } else { u32::MAX };
    let (untouched, (pieces, queue, network)) = (preserved - occupancy.ever_fixed, Default::default());
    let mut assigner =
        Assigner { layout, webs, setting, occupancy, pieces, queue, untouched, preserved, save_cost, longest, network };
    assigner.pieces.reserve(webs.all.len() * 5 / 4);
    let outside = frameless(layout);
    for (id, web) in webs.all.iter().enumerate() {
        if web.is_unbounded || length(&web.ranges) > longest {
            assigner.split_by_block(id, &web.ranges, &web.uses);
            continue;
        }
        // Before the prologue a web must be in a register that needs no saving, so its two parts go their own ways.
        for ranges in partition(&web.ranges, &outside).into_iter().filter(|ranges| !ranges.is_empty()) {
            assigner.add(id, ranges, &web.uses, Stage::Fresh, 0);
        }
    }
    while let Some((_, std::cmp::Reverse(piece))) = assigner.queue.pop() {
        assigner.serve(piece)?;
    }
    let mut held = vec![SmallVec::new(); webs.all.len()];
    for piece in &assigner.pieces {
        held[piece.web].extend(
            piece.register.iter().flat_map(|&register| piece.ranges.iter().map(move |&range| (range, register))),
        );
    }
    held.iter_mut().for_each(|held| held.sort_unstable());
    Ok(Assigned { held, occupancy: assigner.occupancy })
}

/// The points before any prologue.
fn frameless(layout: &Layout) -> Ranges {
    let mut ranges = Ranges::new();
    for block in layout.blocks.iter().filter(|_| layout.blocks.iter().next().is_some_and(|entry| !entry.is_framed)) {
        if !block.is_framed {
            points::append(&mut ranges, block.points);
        } else if block.predecessors.first().is_some_and(|&from| !layout.blocks[from as usize].is_framed) {
            points::append(&mut ranges, Range::new(block.points.start, block.points.start + STEP));
        }
    }
    ranges
}

/// The parts of `ranges` that are outside `others`, and those inside.
fn partition(ranges: &[Range], others: &[Range]) -> [Ranges; 2] {
    if others.is_empty() {
        return [Ranges::from_slice(ranges), Ranges::new()];
    }
    let [mut outside, mut inside] = [Ranges::new(), Ranges::new()];
    for &Range { mut start, end } in ranges {
        for other in
            others[others.partition_point(|other| other.end <= start)..].iter().take_while(|other| other.start < end)
        {
            outside.extend((start < other.start).then_some(Range::new(start, other.start)));
            inside.push(Range::new(start.max(other.start), end.min(other.end)));
            start = other.end;
        }
        outside.extend((start < end).then_some(Range::new(start, end)));
    }
    [outside, inside]
}

fn uses_in(ranges: &[Range], uses: &[Use]) -> Uses {
    let (mut inside, mut rest) = (Uses::from_slice(uses), ranges.iter().peekable());
    inside.retain(|it| {
        while rest.next_if(|range| range.end <= it.points.start).is_some() {}
        rest.peek().is_some_and(|range| range.start <= it.points.start)
    });
    inside
}

fn length(ranges: &[Range]) -> u32 {
    ranges.iter().map(|range| range.end - range.start).sum::<u32>() / STEP
}

impl Assigner<'_> {
    /// Makes a piece that has those of the uses which are in its ranges.
    fn make(&mut self, web: usize, ranges: Ranges, uses: &[Use], stage: Stage, rounds: u8) -> usize {
        let uses = uses_in(&ranges, uses);
        let share = if self.webs.all[web].constant.is_some() { 0.5 } else { 1.0 };
        let weight = if stage == Stage::Single {
            f32::INFINITY
        } else {
            share * cost(&uses) / (length(&ranges) as f32 + EXTRA_LENGTH)
        };
        self.pieces.push(Piece { web, ranges, uses, stage, rounds, weight, register: None });
        self.pieces.len() - 1
    }

    fn add(&mut self, web: usize, ranges: Ranges, uses: &[Use], stage: Stage, rounds: u8) {
        let piece = self.make(web, ranges, uses, stage, rounds);
        self.enqueue(piece);
    }

    fn is_in_one_block(&self, ranges: &[Range]) -> bool {
        let block = self.layout.at(ranges[0].start).points;
        block.start < ranges[0].start && ranges[ranges.len() - 1].end < block.end
    }

    fn enqueue(&mut self, id: usize) {
        let piece = &self.pieces[id];
        let is_hinted = piece.uses.iter().any(|it| matches!(it.hint, Hint::Fixed(_)));
        let (rank, order) = match piece.stage {
            Stage::Single => (7, 0),
            Stage::Waited => (1, cost(&piece.uses).to_bits()),
            _ if self.is_in_one_block(&piece.ranges) => (2 + 2 * u64::from(is_hinted), !piece.ranges[0].start),
            _ => (3 + 2 * u64::from(is_hinted), length(&piece.ranges)),
        };
        self.queue.push((rank << 32 | u64::from(order), std::cmp::Reverse(id)));
    }

    fn take(&mut self, id: usize, register: Reg) {
        self.occupancy.set(register, &self.pieces[id].ranges, Some(id));
        self.pieces[id].register = Some(register);
        self.untouched.remove(register);
    }

    fn class(&self, web: usize) -> Class {
        self.webs.all[web].room.class()
    }

    fn registers(&self, web: usize) -> impl Iterator<Item = Reg> + use<> {
        let room = self.webs.all[web].room;
        let usable = self.setting.usable(room);
        self.setting.rules.of(room.class()).iter().copied().filter(move |&register| usable.contains(register))
    }

    fn serve(&mut self, id: usize) -> Result<()> {
        let piece = &self.pieces[id];
        let is_worth_saving = piece.stage == Stage::Single || cost(&piece.uses) > self.save_cost;
        let shunned = if is_worth_saving { RegSet::EMPTY } else { self.untouched };
        if let Some(register) = self.free_register(piece, shunned).or_else(|| self.evict_for(id, shunned)) {
            self.take(id, register);
            return Ok(());
        }
        let Piece { web, stage, rounds, ref ranges, .. } = self.pieces[id];
        let is_local = self.is_in_one_block(ranges);
        if stage == Stage::Fresh && !is_local {
            self.pieces[id].stage = Stage::Waited;
            self.enqueue(id);
            return Ok(());
        }
        let (ranges, uses) = (std::mem::take(&mut self.pieces[id].ranges), std::mem::take(&mut self.pieces[id].uses));
        match stage {
            Stage::Waited => self.split_by_region(web, ranges, uses, rounds),
            Stage::Fresh | Stage::InBlock => self.split_into_runs(web, &ranges, &uses),
            Stage::Run => self.split_into_uses(web, &uses),
            Stage::Single => return unsupported("an instruction that needs more registers than there are"),
        }
        Ok(())
    }

    /// What each register would save in moves.
    fn hints(&self, piece: &Piece) -> SmallVec<[(Reg, f32); 4]> {
        let mut hints = SmallVec::<[(Reg, f32); 4]>::new();
        let register_of = |web: usize, point: Point| {
            let at = Range::new(point, point + 1);
            let is_its = |&register: &Reg| {
                self.occupancy.first_owner(register, at).is_some_and(|(_, piece)| self.pieces[piece].web == web)
            };
            self.occupancy.busy_in(self.class(web), at).iter().find(is_its)
        };
        for it in &piece.uses {
            let (register, saving) = match it.hint {
                Hint::None => continue,
                Hint::Fixed(register) => (Some(register), it.frequency),
                Hint::Web(web, point) => (register_of(web as usize, point), it.frequency),
                Hint::Beside(web, point) => (register_of(web as usize, point), it.frequency / 64.0),
            };
            match hints.iter_mut().find(|hint| Some(hint.0) == register) {
                Some(hint) => hint.1 += saving,
                None => hints.extend(register.map(|register| (register, saving))),
            }
        }
        // The web's own register just before or after a piece is a hint too.
        for range in piece.ranges.iter().take(8).filter(|_| piece.ranges != self.webs.all[piece.web].ranges) {
            let neighbours = [range.start.checked_sub(1), Some(range.end).filter(|&end| end < self.layout.end())]
                .into_iter()
                .flatten();
            hints.extend(neighbours.filter_map(|point| register_of(piece.web, point)).map(|register| (register, 0.0)));
        }
        hints.sort_by(|one, other| other.1.total_cmp(&one.1));
        hints
    }

    fn free_register(&self, piece: &Piece, shunned: RegSet) -> Option<Reg> {
        let usable = self.setting.usable(self.webs.all[piece.web].room) - shunned;
        let free = piece.ranges.iter().try_fold(usable, |free, &range| {
            Some(free - self.occupancy.busy_in(self.class(piece.web), range)).filter(|free| !free.is_empty())
        })?;
        let is_frameless = !self.layout.at(piece.ranges[0].start).is_framed;
        let hinted = self
            .hints(piece)
            .into_iter()
            .map(|hint| hint.0)
            .filter(|&register| !is_frameless || !self.preserved.contains(register));
        let by_price = [self.preserved, self.untouched, RegSet::EMPTY]
            .map(|dearer| self.registers(piece.web).filter(move |&it| !dearer.contains(it)));
        hinted.chain(by_price.into_iter().flatten()).find(|&register| free.contains(register))
    }

    /// Frees the register whose pieces weigh least, if each weighs less than this one.
    fn evict_for(&mut self, id: usize, shunned: RegSet) -> Option<Reg> {
        let piece = &self.pieces[id];
        if piece.weight == 0.0 || piece.stage != Stage::Single && (piece.rounds >= MOST_ROUNDS || self.is_over_budget())
        {
            return None;
        }
        let barred = piece
            .ranges
            .iter()
            .fold(shunned, |barred, &range| barred | self.occupancy.fixed_in(self.class(piece.web), range));
        let (mut best, mut limit, mut work) = (None, piece.weight, length(&piece.ranges) as usize);
        for register in self.registers(piece.web).filter(|&register| !barred.contains(register)) {
            let (mut victims, mut heaviest) = (SmallVec::<[usize; 8]>::new(), 0f32);
            for victim in piece.ranges.iter().flat_map(|&range| self.owners_in(register, range)) {
                victims.push(victim);
                heaviest = heaviest.max(self.pieces[victim].weight);
                if heaviest >= limit {
                    break;
                }
            }
            work += victims.len();
            if heaviest < limit {
                (best, limit) = (Some((register, victims)), heaviest);
            }
        }
        self.network.work += work;
        let (register, victims) = best?;
        for victim in victims {
            if self.pieces[victim].register.take().is_some() {
                self.occupancy.set(register, &self.pieces[victim].ranges, None);
                self.pieces[victim].rounds = self.pieces[victim].rounds.saturating_add(1);
                self.network.work += length(&self.pieces[victim].ranges) as usize / 4;
                self.enqueue(victim);
            }
        }
        Some(register)
    }

    /// The pieces that hold a register somewhere in a range.
    fn owners_in(&self, register: Reg, Range { mut start, end }: Range) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let (point, owner) = self.occupancy.first_owner(register, Range::new(start.min(end), end))?;
            let ranges = &self.pieces[owner].ranges;
            start = points::find(ranges, point).map_or(point + 1, |at| ranges[at].end);
            Some(owner)
        })
    }

    fn is_over_budget(&self) -> bool {
        self.network.work > FREE_WORK + WORK_PER_INSTRUCTION * (self.layout.end() / STEP) as usize
    }

    fn split_by_region(&mut self, web: usize, mut ranges: Ranges, mut uses: Uses, rounds: u8) {
        let own = &self.webs.all[web];
        // What is written once can be stored once.
        let store_share = match own.uses.iter().filter(|it| it.writes).count() {
            _ if own.constant.is_some() => 0.05,
            1 => 0.3,
            _ => 0.7,
        };
        let mut least = NEGLIGIBLE.max(NEGLIGIBLE_PER_INSTRUCTION * length(&ranges) as f32);
        let least_again = least.max(WEIGHTY).max(cost(&uses) / 16.0);
        for round in (rounds..2 * MOST_ROUNDS).take(3) {
            if cost(&uses) < least || self.is_over_budget() {
                break;
            }
            let price = |register| if self.untouched.contains(register) { self.save_cost } else { 0.0 };
            let candidates: SmallVec<[_; 32]> =
                self.registers(web).map(|register| (register, price(register))).collect();
            let mut splitter = Splitter {
                layout: self.layout,
                occupancy: &self.occupancy,
                network: &mut self.network,
                class: own.room.class(),
                store_share,
            };
            let Some((register, region)) = splitter.best_region(&ranges, &uses, &candidates) else { break };
            [ranges, _] = partition(&ranges, &region);
            let piece = self.make(web, region, &uses, Stage::Waited, round + 1);
            // Another register that is free there may save moves.
            let register =
                self.free_register(&self.pieces[piece], self.untouched - RegSet::of(&[register])).unwrap_or(register);
            self.take(piece, register);
            (uses, least) = (uses_in(&ranges, &uses), least_again);
        }
        self.split_by_block(web, &ranges, &uses);
    }

    /// A piece from the first of these uses to the last, unless the web can serve them from home.
    fn add_local(&mut self, web: usize, uses: &[Use], stage: Stage) {
        let points = Range::new(uses[0].points.start, uses[uses.len() - 1].points.end);
        match points == uses[0].points {
            true if uses[0].needs_register => self.add(web, smallvec![points], uses, Stage::Single, 0),
            true => {}
            false if length(&[points]) > self.longest => self.split_into_uses(web, uses),
            false => self.add(web, smallvec![points], uses, stage, 0),
        }
    }

    /// The uses, in groups that lie in one block and one range. A copy to a successor's parameter goes straight home.
    fn groups<'u>(&self, ranges: &[Range], uses: &'u [Use]) -> Vec<&'u [Use]> {
        let is_last =
            |it: &Use| it.writes && !it.needs_register && it.points.end == self.layout.at(it.points.start).points.end;
        let key =
            |it: &Use| (self.layout.number_at(it.points.start), points::find(ranges, it.points.start), is_last(it));
        uses.chunk_by(|one, other| key(one) == key(other)).collect()
    }

    fn split_by_block(&mut self, web: usize, ranges: &[Range], uses: &[Use]) {
        self.groups(ranges, uses).into_iter().for_each(|group| self.add_local(web, group, Stage::InBlock));
    }

    fn split_into_uses(&mut self, web: usize, uses: &[Use]) {
        uses.chunk_by(|one, other| one.points == other.points)
            .for_each(|same| self.add_local(web, same, Stage::Single));
    }

    fn split_into_runs(&mut self, web: usize, ranges: &[Range], uses: &[Use]) {
        let usable = RegSet::from_iter(self.registers(web)) - self.untouched;
        for mut rest in self.groups(ranges, uses) {
            while let Some(first) = rest.first() {
                let (mut free, mut reach) = (usable, first.points.start);
                let fits = |it: &&Use| {
                    let more = Range::new(std::mem::replace(&mut reach, it.points.end), it.points.end);
                    free = free - self.occupancy.busy_in(self.class(web), more);
                    !free.is_empty() || it.points == first.points
                };
                let run;
                (run, rest) = rest.split_at(rest.iter().take_while(fits).count());
                self.add_local(web, run, Stage::Run);
            }
        }
    }
}
