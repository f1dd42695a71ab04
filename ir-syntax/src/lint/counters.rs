//! The first and the last value that a simple loop's counter is sure to take: constant start, step and bound, and
//! one way out. The counter is a phi, or a stack slot as front ends write it.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Cfg, Dominators};
use crate::ir::{BinaryOp, Block, CastOp, Function, Inst, IntPredicate, Op, Value};

/// A loop with more blocks is not looked at.
const LOOP_BLOCKS: usize = 32;
/// An index is followed back through so many casts and additions.
const INDEX_STEPS: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Trip {
    First,
    Last,
}

/// A phi, or a slot that is only loaded from and stored to.
type Variable = Inst;

struct Counter {
    first: i128,
    last: i128,
    header: Block,
    latch: Block,
    /// The test is in the header, which therefore runs once more.
    tests_first: bool,
    /// For a slot, the store that steps it. Loads after that see the next value.
    update: Option<Inst>,
}

pub(super) struct Counters<'f> {
    function: &'f Function,
    cfg: &'f Cfg,
    dominators: OnceCell<Dominators>,
    /// Each slot's stores, if nothing else can write to it.
    stores: OnceCell<FxHashMap<Inst, Option<Vec<Inst>>>>,
    known: FxHashMap<Variable, Option<Counter>>,
}

impl<'f> Counters<'f> {
    pub(super) fn new(function: &'f Function, cfg: &'f Cfg) -> Self {
        Self { function, cfg, dominators: OnceCell::new(), stores: OnceCell::new(), known: FxHashMap::default() }
    }

    /// What an index is on one trip, if `user` runs on every trip.
    pub(super) fn value(&mut self, index: Value, user: Inst, trip: Trip) -> Option<i128> {
        let function = self.function;
        let (read, added) = self.without_constants(index)?;
        let variable = self.variable(read)?;
        if !self.known.contains_key(&variable) {
            self.known.insert(variable, self.counter(variable));
        }
        let counter = self.known[&variable].as_ref()?;
        let is_on_each_trip = |inst: Inst| {
            let block = function.block_of(inst);
            let is_inside = self.dominates(counter.header, block) && !(counter.tests_first && block == counter.header);
            is_inside && self.dominates(block, counter.latch)
        };
        let is_read_in_time = counter
            .update
            .is_none_or(|update| is_on_each_trip(read) && (function.block_of(read) != counter.latch || read < update));
        let value = if let Trip::First = trip { counter.first } else { counter.last };
        (is_on_each_trip(user) && is_read_in_time).then(|| value.checked_add(added))?
    }

    fn dominates(&self, one: Block, other: Block) -> bool {
        self.dominators.get_or_init(|| Dominators::new(self.cfg)).dominates(one, other)
    }

    /// The instruction that a value is a constant away from, and that constant.
    fn without_constants(&self, mut value: Value) -> Option<(Inst, i128)> {
        let mut added = 0i128;
        for _ in 0..INDEX_STEPS {
            (value, added) = match self.function.definition(value)? {
                (Op::Cast(CastOp::SExt | CastOp::ZExt), &[narrow]) => (narrow, added),
                (Op::Binary(BinaryOp::Add), &[left, right]) => (left, added + self.number(right)?),
                (Op::Binary(BinaryOp::Sub), &[left, right]) => (left, added - self.number(right)?),
                _ => return Some((value.inst()?, added)),
            };
        }
        None
    }

    fn number(&self, value: Value) -> Option<i128> {
        self.function.signed_constant(value).filter(|&number| i64::try_from(number).is_ok())
    }

    fn variable(&self, read: Inst) -> Option<Variable> {
        match self.function.definition(read.into())? {
            (Op::Phi, _) => Some(read),
            (Op::Load(_), &[Value::Inst(slot)]) if matches!(self.function.op(slot), Op::Alloca { .. }) => Some(slot),
            _ => None,
        }
    }

    fn counter(&self, variable: Variable) -> Option<Counter> {
        let function = self.function;
        let assignment = |store: Inst| (function.operand(store, 0), function.block_of(store), Some(store));
        let [one, other] = match (function.op(variable), function.operands(variable)) {
            (Op::Phi, &[one, Value::Block(from), other, Value::Block(also)]) => {
                [(one, from, None), (other, also, None)]
            }
            (Op::Phi, _) => return None,
            _ => <[Inst; 2]>::try_from(self.stores_to(variable)?).ok()?.map(assignment),
        };
        let ((start, before, _), (next, latch, update)) =
            if one.0.constant().is_some() { (one, other) } else { (other, one) };
        let distance = |value| self.without_constants(value).filter(|&(read, _)| self.variable(read) == Some(variable));
        let (first, (_, step)) = (self.number(start)?, distance(next)?);
        let header = function.successors(latch).take(2).find(|&next| self.dominates(next, latch))?;
        let enters = matches!(*self.cfg.predecessors(header), [one, other] if one == before || other == before);
        if !enters || before == latch || update.is_none() && function.block_of(variable) != header {
            return None;
        }
        let (exit, stays_if) = self.only_exit(header, latch)?;
        let (condition, ..) = function.conditional_branch(function.terminator(exit)?)?;
        let (Op::ICmp(predicate), &[tested, bound]) = function.definition(condition)? else { return None };
        let (read, ahead) = distance(tested)?;
        let ahead = ahead + if update.is_some_and(|update| exit == latch && update < read) { step } else { 0 };
        let predicate = if stays_if { predicate } else { predicate.negated() };
        let passing = last_passing(predicate, first + ahead, step, self.number(bound)?)? - ahead;
        let last = if exit == latch { passing + step } else { passing };
        // Below zero or at the type's end, signs and wrapping would matter.
        let limit = 1i128 << (function.ty(start).int_bits()?.min(64) - 1);
        let is_tested_afresh = update.is_none() || function.block_of(read) == exit;
        let is_plain = (0..limit).contains(&first) && (-1..limit).contains(&last) && is_tested_afresh;
        is_plain.then_some(Counter { first, last, header, latch, tests_first: exit != latch, update })
    }

    /// The header or the latch, with the value of its condition that stays in the loop.
    fn only_exit(&self, header: Block, latch: Block) -> Option<(Block, bool)> {
        let (mut inside, mut pending) = (FxHashSet::from_iter([header]), vec![latch]);
        while let Some(block) = pending.pop() {
            if inside.insert(block) {
                pending.extend(self.cfg.predecessors(block).iter().take(LOOP_BLOCKS));
            }
            if inside.len() > LOOP_BLOCKS {
                return None;
            }
        }
        let leaves =
            |block: &&Block| self.cfg.successors(**block).iter().take(LOOP_BLOCKS).any(|next| !inside.contains(next));
        let mut exits = inside.iter().filter(leaves);
        let (&exit, None) = (exits.next()?, exits.next()) else { return None };
        let (_, if_true, _) = self.function.conditional_branch(self.function.terminator(exit)?)?;
        (exit == header || exit == latch).then(|| (exit, inside.contains(&if_true)))
    }

    fn stores_to(&self, slot: Inst) -> Option<&[Inst]> {
        let function = self.function;
        let gather = || {
            let mut stores = FxHashMap::<Inst, Option<Vec<Inst>>>::default();
            for user in function.parsed_insts().filter(|&user| !matches!(function.op(user), Op::Load(_) | Op::Debug(_)))
            {
                for (index, used) in function.operands(user).iter().enumerate() {
                    let Some(slot) = used.inst().filter(|&it| matches!(function.op(it), Op::Alloca { .. })) else {
                        continue;
                    };
                    match (function.op(user), index, stores.entry(slot).or_insert(Some(Vec::new()))) {
                        (Op::Store(_), 1, Some(known)) => known.push(user),
                        (.., known) => *known = None,
                    }
                }
            }
            stores
        };
        self.stores.get_or_init(gather).get(&slot)?.as_deref()
    }
}

/// The last of `first`, `first + step`, … before one fails the test. `None` if the first does, or none.
fn last_passing(predicate: IntPredicate, first: i128, step: i128, bound: i128) -> Option<i128> {
    use IntPredicate::*;
    let end = match (predicate, step.signum()) {
        _ if bound < 0 && !matches!(predicate, Slt | Sle | Sgt | Sge | Ne) => return None,
        (Slt | Ult, 1) | (Sgt | Ugt, -1) => bound - step.signum(),
        (Sle | Ule, 1) | (Sge, -1) => bound,
        (Ne, 1 | -1) if (bound - first) % step == 0 => bound - step,
        _ => return None,
    };
    ((end - first).signum() != -step.signum()).then(|| first + (end - first) / step * step)
}
