//! Affine induction variables.
//!
//! A *counter* is a value that differs by a constant *step* from one iteration of a loop to the next, in the
//! wrapping arithmetic of its type. An *invariant* is a value that can be computed before the loop.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, Inst, IntPredicate, Op, Type, TypeTable, Value};
use rustc_hash::FxHashMap;

use super::loops::{Loop, Loops};

/// How many instructions deep an expression is followed.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub(crate) value: Value,
    /// The header phi that it is computed from.
    pub(crate) phi: Inst,
    /// The width of its arithmetic: at most 64.
    pub(crate) bits: u32,
    /// Never 0. In bytes for a pointer.
    pub(crate) step: i128,
    /// `NSW` or `NUW`: read as signed or unsigned, it is `first + iteration * step` exactly, or else poison.
    pub(crate) no_wrap: Flags,
    /// Its first value, up to a multiple of `2^bits`, if that is a constant.
    pub(crate) first: Option<i128>,
    /// Its distance from `phi`, casts aside, if that is a constant.
    pub(crate) offset: Option<i128>,
    /// If it extends a counter that may wrap, it keeps to its step only until then.
    pub(crate) narrow: Option<Narrow>,
}

/// A counter that may wrap, under a `sext` or a `zext`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Narrow {
    pub(crate) value: Value,
    pub(crate) range: IntRange,
    pub(crate) step: i128,
}

/// The numbers that an integer type holds, in one of its two readings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IntRange {
    pub(crate) bits: u32,
    pub(crate) signed: bool,
}

impl IntRange {
    pub(crate) fn min(self) -> i128 {
        if self.signed { -1 << (self.bits - 1) } else { 0 }
    }

    pub(crate) fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    /// The end that a counter with this step moves towards.
    pub(crate) fn limit(self, step: i128) -> i128 {
        if step > 0 { self.max() } else { self.min() }
    }

    pub(crate) fn wrap(self, number: i128) -> i128 {
        (number.wrapping_sub(self.min()) & ((1 << self.bits) - 1)) + self.min()
    }

    pub(crate) fn holds(self, number: i128) -> bool {
        (self.min()..=self.max()).contains(&number)
    }

    /// The flag that promises to stay in this range.
    pub(crate) fn flag(self) -> Flags {
        if self.signed { Flags::NSW } else { Flags::NUW }
    }
}

/// `counter predicate bound`, where the bound is invariant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(crate) compare: Inst,
    pub(crate) counter: Counter,
    pub(crate) predicate: IntPredicate,
    pub(crate) bound: Value,
}

impl Test {
    pub(crate) fn negated(self) -> Self {
        Self { predicate: self.predicate.negated(), ..self }
    }

    pub(crate) fn range(self) -> IntRange {
        IntRange { bits: self.counter.bits, signed: self.predicate.is_signed() }
    }

    /// Whether it holds until the counter reaches the bound, as `i < n` does for a rising `i`, or `i != n`.
    pub(crate) fn approaches(self) -> bool {
        use IntPredicate::*;
        match self.predicate {
            Ne => true,
            Eq => false,
            Ult | Ule | Slt | Sle => self.counter.step > 0,
            Ugt | Uge | Sgt | Sge => self.counter.step < 0,
        }
    }

    /// Whether it fails at the bound itself.
    pub(crate) fn is_strict(self) -> bool {
        use IntPredicate::*;
        matches!(self.predicate, Ne | Ult | Ugt | Slt | Sgt)
    }

    /// Whether the counter may come round again in the reading that this test takes.
    pub(crate) fn may_wrap(self) -> bool {
        let enough = if self.predicate.is_equality() { Flags::NO_WRAP } else { self.range().flag() };
        !self.counter.no_wrap.intersects(enough)
    }
}

/// The counters of one loop.
pub(crate) struct Induction<'a> {
    pub(crate) function: &'a Function,
    pub(crate) loops: &'a Loops,
    pub(crate) id: Loop,
    types: &'a TypeTable,
    phis: FxHashMap<Inst, Counter>,
}

impl<'a> Induction<'a> {
    /// With the no-wrap facts that flags give. `trip_count::analyze` adds those that the exit proves.
    pub(super) fn new(function: &'a Function, types: &'a TypeTable, loops: &'a Loops, id: Loop) -> Self {
        let mut induction = Self { function, loops, id, types, phis: FxHashMap::default() };
        let phis = function.phis(loops.header(id));
        induction.phis = phis.filter_map(|phi| Some((phi, induction.recurrence(phi)?))).collect();
        induction
    }

    /// The header phis that are counters, in text order.
    pub(crate) fn phis(&self) -> impl Iterator<Item = Counter> + '_ {
        self.function.phis(self.loops.header(self.id)).filter_map(|phi| self.phis.get(&phi).copied())
    }

    pub(super) fn add_no_wrap(&mut self, phi: Inst, flag: Flags) {
        self.phis.entry(phi).and_modify(|counter| counter.no_wrap |= flag);
    }

    /// The instruction that defines the value, if that is in the loop.
    pub(crate) fn inside(&self, value: Value) -> Option<Inst> {
        value.inst().filter(|&inst| self.loops.contains(self.id, self.function.block_of(inst)))
    }

    /// What a header phi takes on the back edges, or on the others.
    pub(crate) fn incoming(&self, phi: Inst, back: bool) -> impl Iterator<Item = Value> + '_ {
        let entries = self.function.phi_entries(phi);
        entries.filter(move |entry| self.loops.contains(self.id, entry.block) == back).map(|entry| entry.value)
    }

    /// What a header phi takes on entering the loop, if that is one value.
    pub(crate) fn start(&self, phi: Inst) -> Option<Value> {
        let mut starts = self.incoming(phi, false);
        starts.next().filter(|&first| starts.all(|other| other == first))
    }

    fn bits(&self, ty: Type) -> Option<u32> {
        let layout = self.types.data_layout();
        let is_plain_address = ty == Type::PTR && layout.pointer_bits(0) == layout.index_bits(0);
        ty.int_bits().or(is_plain_address.then(|| layout.pointer_bits(0))).filter(|bits| (2..=64).contains(bits))
    }

    fn recurrence(&self, phi: Inst) -> Option<Counter> {
        let bits = self.bits(self.function.ty(phi))?;
        let increments = self.incoming(phi, true).map(|next| self.increment(phi, bits, next));
        let (sum, mut no_wrap) = increments.reduce(|one, other| {
            one.zip(other).filter(|(one, other)| one.0 == other.0).map(|(one, other)| (one.0, one.1 & other.1))
        })??;
        let step = IntRange { bits, signed: true }.wrap(sum);
        let first = self.start(phi).and_then(|start| self.function.signed_constant(start));
        if step != sum {
            no_wrap = Flags::empty();
        } else if no_wrap.contains(Flags::NSW) && step > 0 && first.is_some_and(|first| first >= 0) {
            no_wrap |= Flags::NUW;
        }
        let value = phi.into();
        (step != 0).then_some(Counter { value, phi, bits, step, no_wrap, first, offset: Some(0), narrow: None })
    }

    /// How far `next` is from `phi`, and the flags that every addition on the way has.
    fn increment(&self, phi: Inst, bits: u32, mut next: Value) -> Option<(i128, Flags)> {
        let (mut sum, mut no_wrap) = (0, Flags::NO_WRAP);
        for _ in 0..MAX_DEPTH {
            let inst = self.inside(next)?;
            if inst == phi {
                return Some((sum, no_wrap));
            }
            next = match (self.function.op(inst), self.function.operands(inst)) {
                // C steps a `char` in `int`, which leaves the low bits as they would be.
                (Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt), &[source]) => {
                    self.bits(self.function.ty(source)).filter(|&from| from >= bits)?;
                    no_wrap = Flags::empty();
                    source
                }
                _ => {
                    let (base, amount, flags) = self.constant_addition(inst)?;
                    (sum, no_wrap) = (sum + amount, no_wrap & flags);
                    base
                }
            };
        }
        None
    }

    /// The instruction as `base + amount`, with the readings in which that sum is exact.
    fn constant_addition(&self, inst: Inst) -> Option<(Value, i128, Flags)> {
        let (function, flags) = (self.function, self.wrap_flags(inst));
        let range = IntRange { bits: self.bits(function.ty(inst))?, signed: true };
        let number = |value| function.signed_constant(value);
        let for_amount = |amount: i128| if amount < 0 { flags - Flags::NUW } else { flags };
        match (function.op(inst), function.operands(inst)) {
            (Op::Binary(BinaryOp::Sub), &[base, amount]) => number(amount).map(|n| (base, -n, for_amount(n))),
            (_, &[left, right]) if is_addition(function, inst) => {
                let (base, amount) = number(right).map(|n| (left, n)).or(number(left).map(|n| (right, n)))?;
                Some((base, amount, for_amount(amount)))
            }
            (Op::GetElementPtr(ty), &[base, index]) => {
                let size = self.types.size(ty).filter(|_| !self.types.is_disputed(ty))?;
                let bytes = number(index)?.checked_mul(size.into()).filter(|&n| range.holds(n))?;
                let written = function.flags(inst);
                let exact = written.contains(Flags::NUSW) || written.contains(Flags::NUW) && bytes > 0;
                Some((base, bytes, if exact { Flags::NUW } else { Flags::empty() }))
            }
            _ => None,
        }
    }

    fn wrap_flags(&self, inst: Inst) -> Flags {
        let flags = self.function.flags(inst);
        if flags.contains(Flags::DISJOINT) { Flags::NO_WRAP } else { flags & Flags::NO_WRAP }
    }

    /// Whether the value is from outside the loop, or is computed from such values by instructions that cannot trap.
    pub(crate) fn is_invariant(&self, value: Value) -> bool {
        self.is_invariant_within(value, MAX_DEPTH / 2 + 1)
    }

    fn is_invariant_within(&self, value: Value, depth: u32) -> bool {
        use BinaryOp::*;
        let Some(inst) = self.inside(value) else { return true };
        let operands = self.function.operands(inst);
        let is_safe = match self.function.op(inst) {
            Op::Binary(UDiv | SDiv | URem | SRem) => self.function.signed_constant(operands[1]).is_some_and(|n| n > 0),
            Op::Binary(op) => !op.is_float(),
            // Without its `nneg`, or any other flag, an instruction gives the same value where it gave one at all.
            Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt) | Op::ICmp(_) | Op::Select => true,
            Op::GetElementPtr(_) => operands.len() <= 4,
            _ => false,
        };
        is_safe && depth > 0 && operands.iter().all(|&operand| self.is_invariant_within(operand, depth - 1))
    }

    /// The compare as a test of a counter. `always_branched` says that no iteration ends without branching on it, so
    /// that its first value is not poison. Otherwise `add nsw %i, 5` may start beyond the type and come back into it.
    pub(crate) fn test(&self, compare: Inst, always_branched: bool) -> Option<Test> {
        let (Op::ICmp(predicate), &[left, right]) = (self.function.op(compare), self.function.operands(compare)) else {
            return None;
        };
        let (value, predicate, bound) =
            if self.is_invariant(right) { (left, predicate, right) } else { (right, predicate.swapped(), left) };
        let counter = self.counter(value, always_branched).filter(|_| self.is_invariant(bound))?;
        Some(Test { compare, counter, predicate, bound })
    }

    pub(crate) fn counter(&self, value: Value, first_is_defined: bool) -> Option<Counter> {
        self.derive(value, first_is_defined, MAX_DEPTH)
    }

    fn derive(&self, value: Value, first_is_defined: bool, depth: u32) -> Option<Counter> {
        let (function, inst) = (self.function, self.inside(value)?);
        if function.op(inst) == Op::Phi || depth == 0 {
            return self.phis.get(&inst).copied();
        }
        let bits = self.bits(function.ty(inst))?;
        let of = |operand| self.derive(operand, first_is_defined, depth - 1);
        let flags = if first_is_defined { self.wrap_flags(inst) } else { Flags::empty() };
        let moved = |inner: Counter| Counter { no_wrap: inner.no_wrap & flags, first: None, offset: None, ..inner };
        let mut counter = match (function.op(inst), function.operands(inst)) {
            _ if let Some((base, amount, exact)) = self.constant_addition(inst) => {
                let inner = of(base)?;
                // A sum that overflows in the direction of the step never comes back.
                let keeps = first_is_defined || amount.signum() != -inner.step.signum();
                let no_wrap = if keeps { inner.no_wrap & exact } else { Flags::empty() };
                let add = |known: Option<i128>| known?.checked_add(amount);
                Counter { no_wrap, first: add(inner.first), offset: add(inner.offset), ..inner }
            }
            (Op::Binary(BinaryOp::Sub), &[left, right]) if self.is_invariant(left) => {
                of(right).map(|inner| Counter { step: -inner.step, ..moved(inner) })?
            }
            (Op::Binary(BinaryOp::Sub), &[left, right]) if self.is_invariant(right) => moved(of(left)?),
            (_, &[left, right]) if is_addition(function, inst) => match self.is_invariant(left) {
                true => moved(of(right)?),
                false => moved(of(left).filter(|_| self.is_invariant(right))?),
            },
            (Op::Binary(op @ (BinaryOp::Mul | BinaryOp::Shl)), &[left, right]) => {
                let is_swapped = op == BinaryOp::Mul && function.signed_constant(left).is_some();
                let (base, amount) = if is_swapped { (right, left) } else { (left, right) };
                let factor = match (op, function.signed_constant(amount)?) {
                    (BinaryOp::Mul, factor) => factor,
                    (_, shift) => (0..i128::from(bits) - 1).contains(&shift).then(|| 1 << shift)?,
                };
                let inner = moved(of(base)?);
                let no_wrap = if factor < 0 { inner.no_wrap - Flags::NUW } else { inner.no_wrap };
                Counter { step: inner.step * factor, no_wrap, ..inner }
            }
            (Op::Cast(CastOp::Trunc), &[source]) => {
                of(source).map(|inner| Counter { no_wrap: inner.no_wrap & flags, ..inner })?
            }
            (Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)), &[source]) => {
                let never_negative = first_is_defined && function.flags(inst).contains(Flags::NNEG);
                extended(of(source)?, op == CastOp::SExt, never_negative)?
            }
            _ => return None,
        };
        (counter.value, counter.bits) = (value, bits);
        (counter.step != 0 && IntRange { bits, signed: true }.holds(counter.step)).then_some(counter)
    }
}

fn extended(inner: Counter, signed: bool, never_negative: bool) -> Option<Counter> {
    let range = IntRange { bits: inner.bits, signed };
    let first = inner.first.map(|first| range.wrap(first));
    if inner.no_wrap.intersects(if never_negative { Flags::NO_WRAP } else { range.flag() }) {
        return Some(Counter { first, no_wrap: if signed { Flags::NSW } else { Flags::NO_WRAP }, ..inner });
    }
    let narrow = Some(Narrow { value: inner.value, range, step: inner.step });
    inner.narrow.is_none().then_some(Counter { first, no_wrap: Flags::empty(), narrow, ..inner })
}

/// An `add`, or an `or disjoint`.
pub(crate) fn is_addition(function: &Function, inst: Inst) -> bool {
    function.op(inst) == Op::Binary(BinaryOp::Add) || function.flags(inst).contains(Flags::DISJOINT)
}
