//! The arithmetic in front of a part.
//!
//! A test that holds in a part's first iteration has a *reach*: how many more iterations it is sure to hold for.
//! That is the distance to the bound divided by the step. Counting the further iterations, not all of them, is what
//! makes it fit the counter's own type as an unsigned number, whatever the bound is. No instruction here has a flag,
//! and its inputs are frozen, since the loop might never have tested them.

use ir_syntax::ir::{BinaryOp, CastOp, Inst, IntPredicate, Name, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::evolution::{CountingExit, Sum, Test};
use crate::analysis::range::IntRange;
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::name_after;

/// Computes with the values that the loop would have in its next iteration.
pub(super) struct Forecast<'a> {
    pub(super) builder: Builder<'a>,
    /// It knows, at first, what each header phi resumes from.
    expansion: Expansion<'a>,
    forms: &'a FxHashMap<Inst, Sum>,
    frozen: FxHashMap<Value, Value>,
}

impl<'a> Forecast<'a> {
    pub(super) fn new(builder: Builder<'a>, expansion: Expansion<'a>, forms: &'a FxHashMap<Inst, Sum>) -> Self {
        Self { builder, expansion, forms, frozen: FxHashMap::default() }
    }

    /// A counter or an invariant. The recursion is as shallow as the analysis that accepted it.
    fn evaluate(&mut self, value: Value, bits: u32) -> Value {
        let forms = self.forms;
        let unknown = |expansion: &Expansion<'_>, value: Value| {
            forms.get_key_value(&value.inst()?).filter(|(inst, _)| !expansion.known.contains_key(inst))
        };
        let Some((&inst, form)) = unknown(&self.expansion, value) else {
            return self.expansion.value(&mut self.builder, value);
        };
        for part in form.atoms().filter_map(|atom| atom.value()) {
            if unknown(&self.expansion, part).is_some() {
                self.evaluate(part, self.builder.editor.ty(part).int_bits().unwrap_or(bits));
            }
        }
        let (ty, name) = (self.builder.editor.ty(inst), name_after(self.builder.editor, inst, "first"));
        let result = self.expansion.sum(&mut self.builder, form, [ty, Type::int(bits)], name);
        self.expansion.known.insert(inst, result);
        result
    }

    /// Frozen once, so that every use agrees, and as an integer.
    fn number(&mut self, value: Value, bits: u32) -> Value {
        if let Some(&number) = self.frozen.get(&value) {
            return number;
        }
        let mut number = self.evaluate(value, bits);
        if self.builder.editor.ty(number).is_ptr() {
            let name = name_after(self.builder.editor, number, "address");
            number = self.builder.emit(Op::Cast(CastOp::PtrToInt), Type::int(bits), &[number], name);
        }
        number = self.builder.freeze(number);
        self.frozen.insert(value, number);
        number
    }

    fn sides(&mut self, test: Test) -> (Value, Value) {
        // Here, where it dominates the counts of both parts.
        if let Some(narrow) = test.counter.narrow {
            self.number(narrow.value, narrow.range.bits);
        }
        (self.number(test.counter.value, test.counter.bits), self.number(test.bound, test.counter.bits))
    }

    fn name(&self, test: Test, suffix: &str) -> Name {
        name_after(self.builder.editor, test.compare, suffix)
    }

    /// Whether the test holds in the next iteration.
    pub(super) fn holds(&mut self, test: Test, name: &str) -> Value {
        let (first, bound) = self.sides(test);
        self.builder.compare(test.predicate, first, bound, self.builder.editor.context().name(name))
    }

    /// How far `from` is from `to`, going the way of the step.
    fn distance(&mut self, from: Value, to: Value, step: i128, name: Name) -> Value {
        let (high, low) = if step > 0 { (to, from) } else { (from, to) };
        self.builder.binary(BinaryOp::Sub, high, low, name)
    }

    fn with_constant(&mut self, op: BinaryOp, left: Value, right: i128, name: Name) -> Value {
        let right = self.builder.int(self.builder.editor.ty(left), right);
        self.builder.binary(op, left, right, name)
    }

    /// How many steps a counter can take without wrapping.
    fn room(&mut self, value: Value, range: IntRange, step: i128) -> Value {
        let (first, name) = (self.number(value, range.bits), name_after(self.builder.editor, value, "room"));
        let distance = self.distance(first, self.builder.int(Type::int(range.bits), range.limit(step)), step, name);
        self.with_constant(BinaryOp::UDiv, distance, step.abs(), name)
    }

    /// The steps to the last value before the bound, or at it, plus `extra`.
    fn steps_to_bound(&mut self, test: Test, extra: i128) -> Value {
        let ((first, bound), step) = (self.sides(test), test.counter.step);
        let (name, short) = (self.name(test, "reach"), -i128::from(test.is_strict()));
        let distance = self.distance(first, bound, step, self.name(test, "distance"));
        if step.abs() == 1 {
            return self.with_constant(BinaryOp::Add, distance, short + extra, name);
        }
        let span = self.with_constant(BinaryOp::Add, distance, short, self.name(test, "span"));
        let steps = self.with_constant(BinaryOp::UDiv, span, step.abs(), name);
        self.with_constant(BinaryOp::Add, steps, extra, name)
    }

    /// The reach of a guard's outcome; `None` if it holds for ever.
    pub(super) fn guard_reach(&mut self, test: Test) -> Option<Value> {
        let counter = test.counter;
        let reach = match test.predicate {
            IntPredicate::Eq => return Some(self.builder.int(Type::int(counter.bits), 0)),
            _ if test.approaches() => self.steps_to_bound(test, 0),
            _ if test.may_wrap() => self.room(counter.value, test.range(), counter.step),
            _ => return None,
        };
        Some(self.within_narrow_type(test, reach))
    }

    /// The iterations after the next one that the exit test is sure to allow. At the top of the loop that test must
    /// hold in the next iteration; at the bottom it need not, since that one runs anyway.
    pub(super) fn exit_reach(&mut self, exit: CountingExit, name: &str) -> Value {
        let (stay, size) = (exit.stay, exit.stay.counter.step.abs());
        let (ty, reach_name) = (Type::int(stay.counter.bits), self.name(stay, "reach"));
        let (zero, is_ne) = (self.builder.int(ty, 0), stay.predicate == IntPredicate::Ne);
        let mut reach = self.steps_to_bound(stay, exit.is_at_bottom.into());
        if is_ne && size > 1 && !stay.may_wrap() {
            // A counter that steps over its bound goes on until it is poison.
            let (first, bound) = self.sides(stay);
            let distance = self.distance(first, bound, stay.counter.step, self.name(stay, "distance"));
            let rest = self.with_constant(BinaryOp::URem, distance, size, self.name(stay, "rest"));
            let meets = self.builder.compare(IntPredicate::Eq, rest, zero, self.name(stay, "meets"));
            let for_ever = self.builder.int(ty, ((1 << stay.counter.bits) - 1) / size + i128::from(exit.is_at_bottom));
            reach = self.builder.select(meets, reach, for_ever, reach_name);
        }
        // With `!=` and a step of 1, a test that fails at once has the distance 0 already.
        if exit.is_at_bottom && !(is_ne && size == 1) {
            let holds = self.holds(stay, name);
            reach = self.builder.select(holds, reach, zero, reach_name);
        }
        self.within_narrow_type(stay, reach)
    }

    fn within_narrow_type(&mut self, test: Test, reach: Value) -> Value {
        let Some(narrow) = test.counter.narrow else { return reach };
        let room = self.room(narrow.value, narrow.range, narrow.step);
        self.least(reach, room, self.name(test, "reach"))
    }

    /// The unsigned minimum, in the wider of the two types.
    pub(super) fn least(&mut self, one: Value, other: Value, name: Name) -> Value {
        let editor = &*self.builder.editor;
        if let Some(zero) = [one, other].into_iter().find(|&value| editor.unsigned_constant(value) == Some(0)) {
            return zero;
        }
        let types = [editor.ty(one), editor.ty(other)];
        let ty = if types[0].int_bits() > types[1].int_bits() { types[0] } else { types[1] };
        let [one, other] = [one, other].map(|value| match self.builder.editor.ty(value) == ty {
            true => value,
            false => {
                self.builder.emit(Op::Cast(CastOp::ZExt), ty, &[value], name_after(self.builder.editor, value, "wide"))
            }
        });
        let is_less = self.builder.compare(
            IntPredicate::Ult,
            one,
            other,
            self.builder.editor.context().derived_name(Some(name), "pick"),
        );
        self.builder.select(is_less, one, other, name)
    }
}
