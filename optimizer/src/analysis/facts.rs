//! What the branches that lead to a place say about the values there.
//!
//! There are two kinds of fact: the range of an integer, and the ways in which two values may be ordered. Facts are
//! added on the way down the dominator tree, and taken back on the way up.

use ir_syntax::ir::{BinaryOp, Block, CastOp, Flags, Function, IntPredicate, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::range::Range;

/// How deep a condition is taken apart.
const MAX_DEPTH: u32 = 4;
/// In a larger `switch`, finding the case of each edge would take quadratic time.
const MAX_CASES: usize = 512;

/// A set of the five ways in which two values can be ordered: equal, or less or greater in each of the two readings.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Orders(u8);

impl Orders {
    const ANY: Self = Self(0b11111);

    fn satisfying(test: IntPredicate) -> Self {
        use IntPredicate::*;
        match test {
            Eq => Self(0b00001),
            Ult => Self(0b00110),
            Ugt => Self(0b11000),
            Slt => Self(0b01010),
            Sgt => Self(0b10100),
            Ne | Uge | Ule | Sge | Sle => Self(Self::ANY.0 & !Self::satisfying(test.negated()).0),
        }
    }
}

enum Undo {
    Range(Value, Option<Range>),
    Orders((Value, Value), Orders),
}

#[derive(Default)]
pub(crate) struct Facts {
    ranges: FxHashMap<Value, Range>,
    orders: FxHashMap<(Value, Value), Orders>,
    history: Vec<Undo>,
}

impl Facts {
    /// A moment to come back to.
    pub(crate) fn mark(&self) -> usize {
        self.history.len()
    }

    pub(crate) fn forget_since(&mut self, mark: usize) {
        for undo in self.history.drain(mark..).rev() {
            match undo {
                Undo::Range(value, Some(old)) => _ = self.ranges.insert(value, old),
                Undo::Range(value, None) => _ = self.ranges.remove(&value),
                Undo::Orders(pair, Orders::ANY) => _ = self.orders.remove(&pair),
                Undo::Orders(pair, old) => _ = self.orders.insert(pair, old),
            }
        }
    }

    /// `None` unless it is an integer of up to 64 bits.
    pub(crate) fn range(&self, function: &Function, value: Value) -> Option<Range> {
        let bits = function.ty(value).int_bits().filter(|&bits| bits <= 64)?;
        let known = match value {
            Value::Const(_) => function.signed_constant(value).map(|number| Range::between(bits, number, number)),
            _ => self.ranges.get(&value).copied(),
        };
        Some(known.unwrap_or_else(|| Range::full(bits)))
    }

    /// The result of a comparison, if the facts decide it.
    pub(crate) fn decide(&self, function: &Function, test: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let by_order = |test, pair| {
            let (possible, wanted) = (self.orders.get(&pair)?.0, Orders::satisfying(test).0);
            (possible & wanted == 0 || possible & !wanted == 0).then_some(possible & wanted != 0)
        };
        let by_range = || self.range(function, left)?.compare(test, self.range(function, right)?);
        by_range().or_else(|| by_order(test, (left, right))).or_else(|| by_order(test.swapped(), (right, left)))
    }

    /// Adds what holds if `to` is entered from `from`.
    pub(crate) fn assume_edge(&mut self, function: &Function, from: Block, to: Block) {
        let Some(branch) = function.terminator(from) else { return };
        match (function.op(branch), function.operands(branch)) {
            (Op::Br, &[condition, yes, no]) if yes != no => self.assume(function, condition, yes == to.into()),
            (Op::Switch, &[value, default, ref cases @ ..]) if cases.len() <= 2 * MAX_CASES => {
                let (own, others) = (cases.chunks(2).filter(|case| case[1] == to.into()), cases.chunks(2));
                if default == to.into() {
                    for case in others.filter(|case| case[1] != default) {
                        self.assume_compare(function, IntPredicate::Ne, value, case[0]);
                    }
                } else if let Some(range) = own.filter_map(|case| self.range(function, case[0])).reduce(Range::join) {
                    self.narrow(function, value, range, MAX_DEPTH);
                }
            }
            _ => {}
        }
    }

    pub(crate) fn assume(&mut self, function: &Function, condition: Value, holds: bool) {
        self.narrow(function, condition, Range::between(1, holds.into(), holds.into()), MAX_DEPTH);
    }

    pub(crate) fn assume_compare(&mut self, function: &Function, test: IntPredicate, left: Value, right: Value) {
        self.compared(function, test, left, right, MAX_DEPTH);
    }

    /// Gives the range of an instruction's result. That holds wherever it is used, so it is never taken back.
    pub(crate) fn define(&mut self, value: Value, range: Range) {
        self.ranges.insert(value, range);
    }

    fn compared(&mut self, function: &Function, test: IntPredicate, left: Value, right: Value, depth: u32) {
        // An `undef` may be another number at its next use.
        if [left, right].iter().any(|&side| function.constant(side).is_some_and(|it| it.is_undef_or_poison())) {
            return;
        }
        let orders = self.orders.entry((left, right)).or_insert(Orders::ANY);
        self.history.push(Undo::Orders((left, right), *orders));
        orders.0 &= Orders::satisfying(test).0;
        if let Some((one, other)) = self.range(function, left).zip(self.range(function, right)) {
            self.narrow(function, left, one.given(test, other), depth);
            self.narrow(function, right, other.given(test.swapped(), one), depth);
        }
    }

    /// Adds that a value is in a range, and what follows for the values that it is computed from.
    fn narrow(&mut self, function: &Function, value: Value, range: Range, depth: u32) {
        let Some(old) = self.range(function, value).filter(|_| value.is_local()) else { return };
        let range = old.meet(range);
        if range == old {
            return;
        }
        self.history.push(Undo::Range(value, self.ranges.insert(value, range)));
        let (Some((op, operands)), Some(depth)) = (function.definition(value), depth.checked_sub(1)) else { return };
        let truth = range.constant().filter(|_| function.ty(value) == Type::I1).map(|bit| bit != 0);
        let is = |operand, bit: bool| function.unsigned_constant(operand) == Some(bit.into());
        match (op, operands, truth) {
            (Op::ICmp(test), &[left, right], Some(holds)) => {
                self.compared(function, if holds { test } else { test.negated() }, left, right, depth);
            }
            (Op::Binary(BinaryOp::And), _, Some(true)) | (Op::Binary(BinaryOp::Or), _, Some(false)) => {
                operands.iter().for_each(|&side| self.narrow(function, side, range, depth));
            }
            (Op::Select, &[first, second, never], Some(true)) | (Op::Select, &[first, never, second], Some(false))
                if is(never, truth == Some(false)) =>
            {
                [first, second].into_iter().for_each(|side| self.narrow(function, side, range, depth));
            }
            (Op::Binary(BinaryOp::Xor), &[inner, one], Some(holds)) if is(one, true) => {
                self.narrow(function, inner, Range::between(1, (!holds).into(), (!holds).into()), depth);
            }
            (Op::Binary(BinaryOp::Add), &[inner, amount @ Value::Const(_)], _) => {
                if let Some(amount) = self.range(function, amount) {
                    self.narrow(function, inner, range.binary(BinaryOp::Sub, Flags::empty(), amount), depth);
                }
            }
            (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[inner], _) => {
                if let Some(source) = self.range(function, inner) {
                    let possible = source.cast(cast, range.bits).meet(range);
                    self.narrow(function, inner, possible.cast(CastOp::Trunc, source.bits), depth);
                }
            }
            _ => {}
        }
    }
}
