//! `switch`: a search over the sorted cases, down to a few compares, a test of bits, or a jump table.

use ir_syntax::ir::{self, BinaryOp, Block, IntPredicate, Type};
use rustc_hash::FxHashMap;

use super::{Lowering, control};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{BlockId, Exit, Value};
use crate::codegen::registers::Size;

const LEAST_FOR_TABLE: usize = 4;
/// A table may have this many entries for each run of cases.
const TABLE_SPARSENESS: i128 = 10;
const MOST_IN_A_ROW: usize = 3;
/// So many times a dense part may be split off, before the search only halves.
const UNEVEN_SPLITS: u32 = 6;

/// Consecutive cases with the same target.
#[derive(Clone, Copy)]
struct Run {
    first: i128,
    last: i128,
    target: Block,
    frequency: f32,
}

/// What is searched for.
#[derive(Clone, Copy)]
struct Subject {
    value: Value,
    size: Size,
    signed: bool,
    /// `None` if it is `unreachable`.
    default: Option<Block>,
    /// How often the default is reached from this part of the search.
    misses: f32,
}

pub(crate) fn switch(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<()> {
    let (function, frequencies) = (cx.function, cx.flow.edge_frequencies());
    let Some(default) = function.successors(cx.flow.block).next() else { return unsupported("this `switch`") };
    let term = cx.operand(function.operand(inst, 0))?;
    let (is_wide, signed) = (cx.width(term) > 64, matches!(cx.width(term), 32 | 64));
    // A wide value is first turned into the number of its case.
    let (mut searched, mut runs) = (if is_wide { cx.int(Type::I32, 0)? } else { term }, Vec::new());
    for ((number, (case, target)), &frequency) in (1..).zip(function.switch_cases(inst)).zip(&frequencies[1..]) {
        let key = match (is_wide, signed) {
            (true, _) => {
                let (case, found) = (cx.constant(case)?, cx.int(Type::I32, number)?);
                searched =
                    cx.icmp(IntPredicate::Eq, term, case).and_then(|matches| cx.choice(matches, found, searched))?;
                Some(number)
            }
            (_, true) => cx.context[case].as_signed(),
            (_, false) => cx.context[case].as_unsigned().map(|key| key as i128),
        };
        let Some(key) = key else { return unsupported("a case that is no plain integer") };
        runs.extend((target != default).then_some(Run { first: key, last: key, target, frequency }));
    }
    runs.sort_unstable_by_key(|run| run.first);
    runs.dedup_by(|next, run| {
        let continues = next.target == run.target && next.first - run.last <= 1;
        if continues {
            (run.last, run.frequency) = (next.last, run.frequency + next.frequency);
        }
        continues
    });
    let size = Size::working(cx.width(searched));
    let is_some_case =
        !runs.is_empty() && function.first_inst(default).is_some_and(|first| function.op(first) == ir::Op::Unreachable);
    let value = cx.extended(searched, false, size)?;
    search(
        cx,
        Subject { value, size, signed, default: (!is_some_case).then_some(default), misses: frequencies[0] },
        &runs,
        UNEVEN_SPLITS,
    )
}

fn span(runs: &[Run]) -> i128 {
    runs[runs.len() - 1].last - runs[0].first
}

fn is_dense(runs: &[Run]) -> bool {
    runs.len() >= LEAST_FOR_TABLE && span(runs) < TABLE_SPARSENESS * runs.len() as i128
}

fn total(runs: &[Run]) -> f32 {
    runs.iter().map(|run| run.frequency).sum()
}

/// The runs of each target, the likeliest target first.
fn by_target(runs: &[Run]) -> Vec<Vec<Run>> {
    let (mut groups, mut indices) = (Vec::<Vec<Run>>::new(), FxHashMap::default());
    for &run in runs {
        let index = *indices.entry(run.target).or_insert(groups.len());
        groups.resize(groups.len().max(index + 1), Vec::new());
        groups[index].push(run);
    }
    groups.sort_by(|one, other| total(other).total_cmp(&total(one)));
    groups
}

/// It recurses only a little deeper than the logarithm of the number of runs.
fn search(cx: &mut Lowering<'_>, subject: Subject, runs: &[Run], uneven_splits: u32) -> Result<()> {
    if runs.len() >= MOST_IN_A_ROW
        && span(runs) < 64
        && runs.len() > 2 * by_target(runs).len()
        && by_target(runs).len() <= 2
    {
        return test_bits(cx, subject, runs);
    }
    if is_dense(runs) && cx.own.requests.allows_jump_tables {
        return jump_table(cx, subject, runs);
    }
    if runs.len() <= MOST_IN_A_ROW {
        let mut runs = runs.to_vec();
        runs.sort_by(|one, other| other.frequency.total_cmp(&one.frequency));
        let tests = runs.iter().map(|run| (run.target, run.frequency)).collect::<Vec<_>>();
        return in_a_row(cx, subject, &tests, |cx, index| match runs[index] {
            Run { first, last, .. } if first == last => {
                cx.code.compare_with(IntPredicate::Eq, subject.size, subject.value, first as i64)
            }
            Run { first, last, .. } => within(cx, subject, first, last).1,
        });
    }
    let widest_gap = (1..runs.len()).max_by_key(|&at| runs[at].first - runs[at - 1].last);
    let uneven = widest_gap.filter(|&at| uneven_splits > 0 && (is_dense(&runs[..at]) || is_dense(&runs[at..])));
    let (lower, upper) = runs.split_at(uneven.unwrap_or(runs.len() / 2));
    let (half, predicate) = (
        Subject { misses: subject.misses / 2.0, ..subject },
        [IntPredicate::Uge, IntPredicate::Sge][usize::from(subject.signed)],
    );
    let is_upper = cx.code.compare_with(predicate, subject.size, subject.value, upper[0].first as i64);
    let mut sides = [upper, lower].map(|runs| (cx.code.add_block(total(runs) + half.misses, []), runs));
    cx.code.end(Exit::Branch { inverted: None }, &[is_upper], &[sides[0].0, sides[1].0]);
    sides.sort_by(|one, other| total(other.1).total_cmp(&total(one.1)));
    sides.into_iter().try_for_each(|(block, runs)| {
        control::start(cx, block);
        search(cx, half, runs, uneven_splits - u32::from(uneven.is_some()))
    })
}

/// The value's distance from `first`, and whether it is not beyond `last`.
fn within(cx: &mut Lowering<'_>, subject: Subject, first: i128, last: i128) -> (Value, Value) {
    let distance = cx.code.int_with(BinaryOp::Sub, subject.size, subject.value, first as i64);
    (distance, cx.code.compare_with(IntPredicate::Ule, subject.size, distance, (last - first) as i64))
}

/// Tries each target's test in turn. The one that comes next in the emit order goes last, so that it falls through.
fn in_a_row(
    cx: &mut Lowering<'_>,
    subject: Subject,
    tests: &[(Block, f32)],
    mut test: impl FnMut(&mut Lowering<'_>, usize) -> Value,
) -> Result<()> {
    let (plan, mut order) = (cx.flow.plan, Vec::from_iter(0..tests.len()));
    let next = plan.place(cx.flow.block).and_then(|place| plan.order().get(place + 1));
    order.sort_by_key(|&index| Some(&tests[index].0) == next);
    let mut left = subject.misses + tests.iter().map(|test| test.1).sum::<f32>();
    let Some(otherwise) = subject.default.or_else(|| order.pop().map(|last| tests[last].0)) else { return Ok(()) };
    if order.is_empty() {
        return control::jump(cx, otherwise, &[]);
    }
    for (position, &index) in order.iter().enumerate() {
        let ((target, frequency), holds) = (tests[index], test(cx, index));
        let (found, is_last) = (control::edge(cx, target, frequency)?, position + 1 == order.len());
        left = (left - frequency).max(0.0);
        let rest = if is_last { control::edge(cx, otherwise, left)? } else { cx.code.add_block(left, []) };
        cx.code.end(Exit::Branch { inverted: None }, &[holds], &[found, rest]);
        if !is_last {
            control::start(cx, rest);
        }
    }
    Ok(())
}

/// Goes on only with a value among the runs, and gives its distance from `first`.
fn checked_distance(cx: &mut Lowering<'_>, subject: Subject, first: i128, runs: &[Run]) -> Result<Value> {
    let (distance, is_inside) = within(cx, subject, first, runs[runs.len() - 1].last);
    if let Some(default) = subject.default {
        let half = subject.misses / 2.0;
        let (inside, outside) = (cx.code.add_block(total(runs) + half, []), control::edge(cx, default, half)?);
        cx.code.end(Exit::Branch { inverted: None }, &[is_inside], &[inside, outside]);
        control::start(cx, inside);
    }
    Ok(cx.code.extend(distance, subject.size.bits(), false, Size::Quad))
}

fn test_bits(cx: &mut Lowering<'_>, subject: Subject, runs: &[Run]) -> Result<()> {
    let first = if runs[0].first >= 0 && runs[runs.len() - 1].last < 64 { 0 } else { runs[0].first };
    let (distance, groups) = (checked_distance(cx, subject, first, runs)?, by_target(runs));
    let tests: Vec<_> = groups.iter().map(|group| (group[0].target, total(group))).collect();
    in_a_row(cx, Subject { misses: subject.misses / 2.0, ..subject }, &tests, |cx, index| {
        let cases = groups[index].iter().flat_map(|run| run.first..=run.last);
        let mask = cx.code.constant(cases.fold(0, |mask, case| mask | 1 << (case - first)));
        cx.code.int(BinaryOp::LShr, Size::Quad, mask, distance)
    })
}

fn jump_table(cx: &mut Lowering<'_>, subject: Subject, runs: &[Run]) -> Result<()> {
    // A few more entries cost less than a subtraction.
    let first = if (0..TABLE_SPARSENESS).contains(&runs[0].first) { 0 } else { runs[0].first };
    let index = checked_distance(cx, subject, first, runs)?;
    let (mut entries, mut edges) =
        (vec![None; (runs[runs.len() - 1].last - first + 1) as usize], Vec::<BlockId>::new());
    for group in by_target(runs) {
        group.iter().for_each(|run| {
            entries[(run.first - first) as usize..=(run.last - first) as usize].fill(Some(edges.len() as u32))
        });
        edges.push(control::edge(cx, group[0].target, total(&group))?);
    }
    if let Some(default) = subject.default.filter(|_| entries.contains(&None)) {
        edges.push(control::edge(cx, default, subject.misses / 2.0)?);
    }
    let entries = entries.into_iter().map(|entry| entry.unwrap_or(edges.len() as u32 - 1)).collect();
    cx.code.end(Exit::Table { first, entries }, &[index], &edges);
    Ok(())
}
