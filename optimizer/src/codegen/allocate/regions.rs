//! Finds the part of a piece where one register, in the gaps that others leave, saves most.
//!
//! At each junction the web is in that register or at home. A use that finds it at home costs a load, and so does each
//! way from home into the register. A minimum cut gives the cheapest choice.

use super::cut::{INFINITE, Network, SINK, SOURCE};
use super::occupancy::Occupancy;
use super::points::{self, Block, Layout, Range, Ranges, STEP};
use super::webs::{Use, cost};
use crate::codegen::registers::{Class, Reg, RegSet};

/// A second register, or a second region, is tried only for uses that cost about this much or more.
pub(super) const WEIGHTY: f32 = 2.0;

/// What lies in one block of one of a piece's ranges.
struct Span<'a> {
    points: Range,
    block: &'a Block,
    uses: &'a [Use],
    /// The nodes of the junctions where it enters and leaves the block, if it does.
    entry: Option<u32>,
    exit: Option<u32>,
    /// The registers that are busy anywhere in it, from its start to its first use, and from its last use on.
    busy: RegSet,
    busy_before: RegSet,
    busy_after: RegSet,
    /// Those that cannot hold it as the block starts, and as it ends.
    barred: [RegSet; 2],
}

pub(crate) struct Splitter<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) occupancy: &'a Occupancy,
    pub(crate) network: &'a mut Network,
    pub(crate) class: Class,
    /// What going home costs, where a load costs 1.
    pub(crate) store_share: f32,
}

impl<'a> Splitter<'a> {
    /// `candidates` have what each costs to take at all.
    pub(crate) fn best_region(
        &mut self,
        ranges: &[Range],
        uses: &'a [Use],
        candidates: &[(Reg, f32)],
    ) -> Option<(Reg, Ranges)> {
        self.network.clear();
        let spans = self.spans(ranges, uses);
        let (risks, mut safest) = (risks(&spans), Vec::<(f32, Reg, f32)>::with_capacity(candidates.len()));
        for &(register, price) in candidates {
            let risk = risks[register.index()] + price;
            if safest.iter().all(|other| other.0 != risk) {
                safest.push((risk, register, price));
            }
        }
        safest.sort_by(|one, other| one.0.total_cmp(&other.0));
        self.network.work += spans.len() * candidates.len() / 2;
        let mut best: Option<(f32, Reg, Vec<bool>)> = None;
        for &(_, register, price) in safest.iter().take(1 + usize::from(cost(uses) > WEIGHTY)) {
            self.network.clear_edges();
            let at_home: f32 = spans.iter().map(|span| self.price(span, register)).sum();
            let least = best.as_ref().map_or(at_home / 1024.0, |best| best.0);
            if at_home - price > least
                && let Some(saving) = self.network.solve(price + least).filter(|&saving| saving - price > least)
            {
                best = Some((saving - price, register, self.network.sides()));
            }
        }
        let (_, register, sides) = best?;
        let mut region = Ranges::new();
        spans.iter().for_each(|span| self.cover(span, register, &sides, &mut region));
        (!region.is_empty()).then_some((register, region))
    }

    fn spans(&mut self, ranges: &[Range], mut rest: &'a [Use]) -> Vec<Span<'a>> {
        let blocks = |range: &Range| self.layout.number_at(range.end - 1) + 1 - self.layout.number_at(range.start);
        let mut spans = Vec::with_capacity(ranges.iter().map(blocks).sum());
        let busy = |start, end| self.occupancy.busy_in(self.class, Range::new(start, end));
        for (points, block) in ranges.iter().flat_map(|&range| self.layout.spans(range)) {
            let uses;
            (uses, rest) = rest.split_at(rest.iter().take_while(|it| it.points.start < points.end).count());
            let (enters, leaves) = (points.start == block.points.start, points.end == block.points.end);
            if !enters && !leaves {
                continue;
            }
            let (whole, last_start) = (busy(points.start, points.end), block.points.end - STEP);
            let all = RegSet::all(self.class);
            // It can be loaded only where an instruction starts.
            let can_leave =
                points.start <= last_start || uses.first().is_some_and(|first| first.points.start == points.start);
            spans.push(Span {
                points,
                block,
                uses,
                entry: enters.then(|| self.network.node(block.junctions[0])),
                exit: leaves.then(|| self.network.node(block.junctions[1])),
                busy: whole,
                busy_before: uses.first().map_or(whole, |first| busy(points.start, first.points.end)),
                busy_after: uses.last().map_or(whole, |last| busy(last.points.start, points.end)),
                barred: [
                    busy(points.start, points.end.min(points.start + STEP)),
                    if can_leave { busy(last_start.clamp(points.start, points.end), points.end) } else { all },
                ],
            });
        }
        spans
    }

    /// Adds a span's costs to the network, and gives what it costs with everything at home.
    fn price(&mut self, span: &Span<'_>, register: Reg) -> f32 {
        let (load, store) = (span.block.move_cost, self.store_share * span.block.move_cost);
        if let (Some(entry), Some(exit), [], false) = (span.entry, span.exit, span.uses, span.busy.contains(register)) {
            self.network.connect_both_ways(entry, exit, store, load);
            return 0.0;
        }
        let (mut at_home, is_clear) = (0.0, !span.busy.contains(register));
        let reads = span.uses.iter().filter(|it| !it.writes).map(|it| it.cost).sum::<f32>().min(span.block.frequency);
        let writes = span.uses.iter().filter(|it| it.writes).map(|it| it.cost).sum::<f32>().min(span.block.frequency);
        let sides = [(span.entry, span.busy_before, reads, store), (span.exit, span.busy_after, writes, load)];
        for ((node, busy, saving, detour), barred) in sides.into_iter().zip(span.barred) {
            match node {
                Some(node) if barred.contains(register) => self.network.connect(node, SINK, INFINITE),
                Some(node) if busy.contains(register) || span.uses.is_empty() => {
                    self.network.connect(node, SINK, detour)
                }
                Some(node) => {
                    self.network.connect(SOURCE, node, saving);
                    at_home += saving;
                }
                None => {}
            }
        }
        if let (Some(entry), Some(exit), true) = (span.entry, span.exit, is_clear) {
            self.network.connect_both_ways(
                entry,
                exit,
                if writes > 0.0 { 0.0 } else { store },
                (load - reads).max(0.0) / 2.0,
            );
        }
        at_home
    }

    /// Keeps the register from the block's start as far as uses can be reached, and likewise back from its end.
    fn cover(&self, span: &Span<'_>, register: Reg, sides: &[bool], region: &mut Ranges) {
        let [enters, leaves] = [span.entry, span.exit].map(|node| node.is_some_and(|node| sides[node as usize]));
        let (Range { start, end }, block_end) = (span.points, span.block.points.end);
        let is_free =
            |start, end| start >= end || !self.occupancy.busy_in(self.class, Range::new(start, end)).contains(register);
        if enters && leaves && is_free(start, end) {
            return points::append(region, span.points);
        }
        if enters {
            let mut reach = end.min(start + STEP);
            for next in span.uses.iter().map(|it| it.points.end).take_while(|&next| next < block_end) {
                if !is_free(reach, next) {
                    break;
                }
                reach = reach.max(next);
            }
            points::append(region, Range::new(start, reach));
        }
        if leaves {
            let mut reach = start.max(block_end - STEP);
            for next in span.uses.iter().rev().map(|it| it.points.start) {
                if !is_free(next, reach) {
                    break;
                }
                reach = reach.min(next);
            }
            points::append(region, Range::new(reach, end));
        }
    }
}

/// A guess at what each register loses by being busy: much beside a use, and a little elsewhere.
fn risks(spans: &[Span<'_>]) -> [f32; Reg::COUNT] {
    let (mut risks, mut run) = ([0.0; Reg::COUNT], (RegSet::EMPTY, 0.0));
    let mut add = |(busy, weight): (RegSet, f32)| busy.iter().for_each(|register| risks[register.index()] += weight);
    for span in spans {
        let frequency = span.block.frequency;
        if !span.uses.is_empty() {
            [span.busy_before, span.busy_after].into_iter().for_each(|busy| add((busy, frequency)));
        } else if span.busy == run.0 {
            run.1 += 0.25 * frequency;
        } else {
            add(std::mem::replace(&mut run, (span.busy, 0.25 * frequency)));
        }
    }
    add(run);
    risks
}
