//! Puts a chain of recurrences in the place of each phi of a form, and finds out where sums cannot wrap.

use std::cell::RefCell;

use ir_syntax::ir::{BinaryOp, CastOp, Function, Inst, Op, TypeTable, Value};
use rustc_hash::FxHashMap;

use super::forms::{Forms, Reading};
use super::sum::{Atom, Sum};
use crate::analysis::known_bits::KnownBits;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::range::{IntRange, Interval, Range};

/// How many phis deep one value is followed, and how many instructions an invariant may be computed by.
const MAX_DEPTH: u32 = 8;
const INVARIANT_DEPTH: u32 = 4;

/// What a value is in each iteration, wherever it is not poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Evolution {
    /// Its atoms are invariants and numbers of iterations.
    pub(crate) sum: Sum,
    pub(crate) assumed: Vec<NoWrap>,
}

/// A condition for an evolution: `sum` stays in `range`, and so is what `value` holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NoWrap {
    pub(crate) value: Value,
    pub(crate) range: IntRange,
    pub(crate) sum: Sum,
}

/// In each iteration but the first, its number times `stride` is at most `span`.
#[derive(Clone, Debug)]
pub(crate) struct Limit {
    pub(crate) span: Sum,
    pub(crate) stride: i128,
}

/// The evolutions in one loop and in those inside it. The counters of loops around it are invariants.
pub(crate) struct Evolutions<'a> {
    pub(crate) function: &'a Function,
    pub(crate) loops: &'a Loops,
    pub(crate) id: Loop,
    pub(crate) forms: Forms<'a>,
    limits: Vec<(Loop, Limit)>,
    atoms: RefCell<FxHashMap<(Inst, Reading), Option<Evolution>>>,
}

impl<'a> Evolutions<'a> {
    /// With the no-wrap facts that flags give. `exits::analyze` adds those that the exit proves.
    pub(super) fn new(function: &'a Function, types: &'a TypeTable, loops: &'a Loops, id: Loop) -> Self {
        let forms = Forms::new(function, types, loops);
        Self { function, loops, id, forms, limits: Vec::new(), atoms: RefCell::default() }
    }

    pub(crate) fn add_limit(&mut self, id: Loop, limit: Limit) {
        self.limits.push((id, limit));
        self.atoms.get_mut().retain(|_, known| known.as_ref().is_some_and(|it| it.assumed.is_empty()));
    }

    pub(crate) fn limit(&self, id: Loop) -> Option<&Limit> {
        self.limits.iter().find(|&&(limited, _)| limited == id).map(|(_, limit)| limit)
    }

    /// The instruction that defines the value, if that is in the loop.
    pub(crate) fn inside(&self, value: Value) -> Option<Inst> {
        value.inst().filter(|&inst| self.loops.contains(self.id, self.function.block_of(inst)))
    }

    /// What a header phi takes on the back edges, or on the others.
    pub(crate) fn incoming(&self, phi: Inst, back: bool) -> impl Iterator<Item = Value> + '_ {
        let id = self.loops.innermost(self.function.block_of(phi)).unwrap_or(self.id);
        let entries = self.function.phi_entries(phi);
        entries.filter(move |entry| self.loops.contains(id, entry.block) == back).map(|entry| entry.value)
    }

    /// The same, if that is one value.
    pub(crate) fn only_incoming(&self, phi: Inst, back: bool) -> Option<Value> {
        let mut values = self.incoming(phi, back);
        values.next().filter(|&first| values.all(|other| other == first))
    }

    /// Whether the value is from outside the loop, or is computed from such values by instructions that cannot trap.
    pub(crate) fn is_invariant(&self, value: Value) -> bool {
        self.is_invariant_within(value, INVARIANT_DEPTH)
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

    /// `None` if it depends on something else that changes in the loop, such as a load.
    pub(crate) fn of(&self, value: Value, reading: Reading) -> Option<Evolution> {
        self.evolve(value, reading, MAX_DEPTH)
    }

    fn evolve(&self, value: Value, reading: Reading, depth: u32) -> Option<Evolution> {
        self.substitute(&self.forms.of(value, reading)?, self.forms.bits(value)?, reading, depth)
    }

    fn substitute(&self, form: &Sum, bits: u32, reading: Reading, depth: u32) -> Option<Evolution> {
        let mut assumed = Vec::new();
        let sum = form.map(|atom| {
            let Atom::Read { value, signed } = atom else { return None };
            let Some(inst) = value.inst().filter(|_| !self.is_invariant(value)) else { return Some(atom.into()) };
            let may_wrap = reading == Reading::Wrapping && self.forms.bits(value)? >= bits;
            let part = self.of_atom(inst, if may_wrap { reading } else { Reading::exact(signed) }, depth)?;
            for condition in part.assumed {
                if !assumed.contains(&condition) {
                    assumed.push(condition);
                }
            }
            Some(part.sum)
        })?;
        let sum =
            if reading == Reading::Wrapping { self.forms.reread(&sum, bits, reading)?.wrapped(bits) } else { sum };
        Some(Evolution { sum, assumed })
    }

    fn of_atom(&self, inst: Inst, reading: Reading, depth: u32) -> Option<Evolution> {
        let depth = depth.checked_sub(1)?;
        if let Some(known) = self.atoms.borrow().get(&(inst, reading)) {
            return known.clone();
        }
        // What depends on itself, other than by a step, has none.
        self.atoms.borrow_mut().insert((inst, reading), None);
        let by_flags = match self.headed(inst) {
            Some(id) => self.recurrence(inst, id, reading, depth),
            None if reading == Reading::Wrapping => self.evolve(inst.into(), reading, depth),
            None => None,
        };
        let evolution = by_flags.or_else(|| self.unless_it_wraps(inst, reading, depth));
        self.atoms.borrow_mut().insert((inst, reading), evolution.clone());
        evolution
    }

    /// The loop whose header has this phi.
    fn headed(&self, inst: Inst) -> Option<Loop> {
        (self.function.op(inst) == Op::Phi).then(|| self.loops.headed_by(self.function.block_of(inst)))?
    }

    fn recurrence(&self, phi: Inst, id: Loop, reading: Reading, depth: u32) -> Option<Evolution> {
        let (bits, iteration) = (self.forms.bits(phi)?, Atom::Iteration(id));
        let mut nexts = self.incoming(phi, true).map(|next| self.forms.of(next, reading));
        let next = nexts.next()?.filter(|first| nexts.all(|other| other.as_ref() == Some(first)))?;
        let start = self.start(phi, reading, depth)?;
        let (rest, multiple) = next.split(self.forms.atom(phi.into(), reading))?;
        let rest = self.substitute(&rest, bits, reading, depth).filter(|it| it.assumed.is_empty())?.sum;
        let step = match multiple.as_constant()? {
            1 => rest,
            // It lags one iteration behind another counter, and starts where that would have been.
            0 => {
                let (first, step) = rest.split(iteration)?;
                let lag = first.minus(&start.plus(&step)?)?;
                let lag = if reading == Reading::Wrapping { lag.wrapped(bits) } else { lag };
                (lag.as_constant() == Some(0)).then_some(step)?
            }
            _ => return None,
        };
        let is_fixed =
            |atom| !matches!(atom, Atom::Iteration(other) if self.loops.contains(id, self.loops.header(other)));
        let sum = step.atoms().all(is_fixed).then(|| start.plus(&step.times(&iteration.into())?))??;
        Some(Evolution { sum, assumed: Vec::new() })
    }

    fn start(&self, phi: Inst, reading: Reading, depth: u32) -> Option<Sum> {
        let start = self.evolve(self.only_incoming(phi, false)?, reading, depth)?;
        start.assumed.is_empty().then_some(start.sum)
    }

    /// An exact evolution where no flag gives one: the wrapping one, if that stays in the type.
    fn unless_it_wraps(&self, inst: Inst, reading: Reading, depth: u32) -> Option<Evolution> {
        if reading == Reading::Wrapping {
            return None;
        }
        let (value, signed) = (Value::from(inst), reading == Reading::Signed);
        let range = IntRange { bits: self.forms.bits(inst)?, signed };
        let id = self.loops.innermost(self.function.block_of(inst))?;
        let Evolution { sum, mut assumed } = self.evolve(value, Reading::Wrapping, depth)?;
        if let Some(other) = self.by_flags(inst, Reading::exact(!signed), depth)
            && self.extreme(&other.sum, if signed { 1 } else { -1 }).is_some_and(|end| range.holds(end))
        {
            return Some(other);
        }
        let (mut first, step) = self.forms.reread(&sum, range.bits, reading)?.split(Atom::Iteration(id))?;
        let is_phi = self.headed(inst).is_some();
        if is_phi {
            first = self.start(inst, reading, depth)?;
        } else if let Some(number) = first.as_constant() {
            first = range.wrap(number).into();
        }
        let sum = first.plus(&step.times(&Atom::Iteration(id).into())?)?;
        let starts_inside = is_phi || self.is_within(&first, range);
        if !starts_inside || !step.as_constant().is_some_and(|step| self.ends_within(&first, step, id, range)) {
            assumed.push(NoWrap { value, range, sum: sum.clone() });
        }
        Some(Evolution { sum, assumed })
    }

    fn by_flags(&self, inst: Inst, reading: Reading, depth: u32) -> Option<Evolution> {
        match self.headed(inst) {
            Some(id) => self.recurrence(inst, id, reading, depth),
            None => {
                let is_whole = |form: &Sum| form.lone_atom().and_then(Atom::value) == Some(inst.into());
                let form = self.forms.of(inst.into(), reading).filter(|form| !is_whole(form))?;
                self.substitute(&form, self.forms.bits(inst)?, reading, depth).filter(|it| it.assumed.is_empty())
            }
        }
    }

    fn ends_within(&self, first: &Sum, step: i128, id: Loop, range: IntRange) -> bool {
        let passes_limit = |end: i128| (end.saturating_sub(range.limit(step))).signum() == step.signum();
        step == 0 || self.last(first, step, id).is_some_and(|end| !passes_limit(end))
    }

    /// A number that `first + step × iteration` does not pass in any iteration but the first.
    fn last(&self, first: &Sum, step: i128, id: Loop) -> Option<i128> {
        let Limit { span, stride } = self.limit(id)?;
        let last = match step % stride {
            0 => first.plus_scaled(span, step / stride)?,
            _ => first.plus(&(self.extreme(span, 1)? / stride).checked_mul(step)?.into())?,
        };
        self.extreme(&last, step.signum())
    }

    pub(crate) fn is_within(&self, sum: &Sum, range: IntRange) -> bool {
        [-1, 1].into_iter().all(|direction| self.extreme(sum, direction).is_some_and(|end| range.holds(end)))
    }

    /// The greatest number that a sum can be if `direction` is 1, and the least if it is -1.
    pub(crate) fn extreme(&self, sum: &Sum, direction: i128) -> Option<i128> {
        // A loop's limit has only the iterations of the loops around it, whose numbers are higher.
        let counted = sum.atoms().filter_map(|atom| if let Atom::Iteration(id) = atom { Some(id) } else { None });
        if let Some(id) = counted.min() {
            let (first, step) = sum.split(Atom::Iteration(id))?;
            let (step, start) = (step.as_constant()?, self.extreme(&first, direction)?);
            if step.signum() != direction {
                return Some(start);
            }
            let last = self.last(&first, step, id)?;
            return Some(if direction > 0 { start.max(last) } else { start.min(last) });
        }
        sum.terms().iter().try_fold(sum.constant, |total, term| {
            let mut product = Interval { low: term.coefficient, high: term.coefficient };
            for &factor in &term.factors {
                product = product.corners(self.interval(factor)?, i128::checked_mul)?;
            }
            total.checked_add(if direction > 0 { product.high } else { product.low })
        })
    }

    fn interval(&self, atom: Atom) -> Option<Interval> {
        let Atom::Read { value, signed } = atom else { return None };
        let whole = Range::full(self.forms.bits(value)?);
        Some(KnownBits::of(self.function, value).map_or(whole, Range::of_bits).read(signed))
    }
}
