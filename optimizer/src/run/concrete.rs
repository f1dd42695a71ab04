//! The domain of a running program's values.
//!
//! Fully set numbers of up to 64 bits are machine words. All else goes by way of [`Partial`].

use ir_syntax::ir::{BinaryOp, CastOp, Flags, FloatKind, IntPredicate, Type};
use ir_syntax::meaning::Sign;

use super::cell::{Cell, Mark, Origin, Site, Tag, joined, ones, signed};
use super::partial::Partial;
use super::stop::{Flow, Stop, Undefined, unmodelled};
use super::{floats, shape};
use crate::semantics::domain::{Cause, Count, Domain, Fault, FloatOp, Lane, Literal};
use crate::semantics::number::Number;
use crate::semantics::soft_float::with_quiet_nan;

#[derive(Clone, Copy)]
pub(super) struct Bits {
    /// Above 64 bits, an index into [`Concrete::wide`].
    value: u64,
    /// Above 64 bits, 0 unless some bit is unset.
    unset: u64,
    tag: Tag,
    width: u32,
}

/// It serves one instruction.
pub(super) struct Concrete {
    site: Site,
    /// Of the instruction's result, if that is a pointer.
    pub(super) pointer_width: u32,
    wide: Vec<Partial>,
    fault: Option<Fault>,
    /// Whether an operation on floats had no result.
    is_stuck: bool,
}

impl Bits {
    #[inline(always)]
    fn word(width: u32, value: u64) -> Self {
        Self { value: value & ones(width), unset: 0, tag: Tag::NONE, width }
    }

    #[inline(always)]
    fn is_word(&self) -> bool {
        self.unset == 0 && self.width <= 64
    }

    #[inline(always)]
    fn read(&self, sign: Sign) -> i128 {
        if sign.is_signed() { signed(self.value, self.width).into() } else { self.value.into() }
    }
}

impl Cell {
    /// For a width of up to 64.
    #[inline(always)]
    pub(super) fn lane(self, width: u32) -> Lane<Concrete> {
        Lane { bits: Bits { value: self.value, unset: self.unset, tag: self.tag, width }, poison: self.poison }
    }

    #[inline(always)]
    pub(super) fn of(Lane { bits, poison }: Lane<Concrete>) -> Self {
        Self { value: bits.value, unset: bits.unset, tag: bits.tag, poison }
    }
}

impl Concrete {
    #[inline(always)]
    pub(super) fn new(site: Site) -> Self {
        Self { site, pointer_width: 64, wide: Vec::new(), fault: None, is_stuck: false }
    }

    #[inline(always)]
    pub(super) fn is_defined(&self) -> bool {
        self.fault.is_none() && !self.is_stuck
    }

    /// Why the instruction was not defined, unless it was.
    #[inline(always)]
    pub(super) fn verdict(&self, operands: impl FnOnce() -> Vec<Cell>) -> Flow {
        if self.is_defined() { Ok(()) } else { Err(Self::complaint(self.fault, operands())) }
    }

    #[cold]
    fn complaint(fault: Option<Fault>, operands: Vec<Cell>) -> Box<Stop> {
        let doubtful = operands.iter().rev().find_map(|cell| cell.demand("an operand of this division").err());
        match (fault, doubtful) {
            (None, _) => unmodelled("this operation on these floats"),
            (Some(Fault::ZeroDivisor), _) if operands.last().is_some_and(|it| it.is_defined()) => {
                Undefined::Division.stop("this divides by zero")
            }
            (_, Some(stop)) => stop,
            _ => Undefined::Division.stop("this divides the least number by -1, which overflows"),
        }
    }

    /// The scalar that these cells hold.
    pub(super) fn join(&mut self, cells: &[Cell], width: u32) -> Lane<Self> {
        if let [only] = cells {
            return only.lane(width);
        }
        let partial =
            Partial { value: joined(cells, width, |it| it.value), unset: joined(cells, width, |it| it.unset) };
        let origin = cells.iter().find(|cell| cell.unset != 0).map_or(Tag::NONE, |cell| cell.tag);
        Lane { bits: self.keep(partial, origin), poison: cells.iter().fold(Mark::NONE, |all, it| all.or(it.poison)) }
    }

    pub(super) fn split(&self, lane: Lane<Self>, out: &mut impl Extend<Cell>) {
        if lane.bits.width <= 64 {
            return out.extend([Cell::of(lane)]);
        }
        let Partial { value, unset } = self.partial(lane.bits);
        let [values, unsets] = [value, unset].map(|number| number.read(Sign::Unsigned).to_u64_digits().1);
        out.extend((0..lane.bits.width.div_ceil(64) as usize).map(|index| {
            let [value, unset] = [&values, &unsets].map(|words| words.get(index).copied().unwrap_or(0));
            Cell { value, unset, tag: if unset == 0 { Tag::NONE } else { lane.bits.tag }, poison: lane.poison }
        }));
    }

    fn partial(&self, bits: Bits) -> Partial {
        match bits.width {
            ..=64 => Partial {
                value: Number::new(bits.width, bits.value.into()),
                unset: Number::new(bits.width, bits.unset.into()),
            },
            _ => self.wide[bits.value as usize].clone(),
        }
    }

    fn keep(&mut self, partial: Partial, origin: Tag) -> Bits {
        let (width, tag) = (partial.value.width, if partial.is_exact() { Tag::NONE } else { origin });
        if let (..=64, Some(value), Some(unset)) = (width, partial.value.small(), partial.unset.small()) {
            return Bits { value, unset, tag, width };
        }
        let bits = Bits { value: self.wide.len() as u64, unset: (!partial.is_exact()).into(), tag, width };
        self.wide.push(partial);
        bits
    }

    #[cold]
    fn slowly<const N: usize>(&mut self, operands: [Bits; N], work: impl FnOnce([Partial; N]) -> Partial) -> Bits {
        let origin = operands.iter().find(|bits| bits.unset != 0).map_or(Tag::NONE, |bits| bits.tag);
        let result = work(operands.map(|bits| self.partial(bits)));
        self.keep(result, origin)
    }
}

impl Domain for Concrete {
    type Bits = Bits;
    type Poison = Mark;

    const MAX_LANES: usize = shape::MAX_LANES;

    #[inline(always)]
    fn number(&mut self, width: u32, value: impl Literal) -> Bits {
        match width {
            ..=64 => Bits::word(width, value.low_word()),
            _ => self.slowly([], |[]| Partial::exact(Number::new(width, value.into()))),
        }
    }

    #[inline(always)]
    fn width(&self, bits: &Bits) -> u32 {
        bits.width
    }

    fn known(&self, bits: &Bits) -> Option<u64> {
        bits.is_word().then_some(bits.value)
    }

    #[inline(always)]
    fn compute(&mut self, op: BinaryOp, left: &Bits, right: &Bits) -> Bits {
        use BinaryOp::*;
        if !left.is_word() || !right.is_word() {
            return self.slowly([*left, *right], move |[left, right]| left.compute(op, &right));
        }
        let (a, b, width) = (left.value, right.value, left.width);
        let value = match op {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            UDiv => a.checked_div(b).unwrap_or(0),
            URem => a.checked_rem(b).unwrap_or(0),
            SDiv => signed(a, width).checked_div(signed(b, width)).unwrap_or(0).cast_unsigned(),
            SRem => signed(a, width).checked_rem(signed(b, width)).unwrap_or(0).cast_unsigned(),
            Shl => a.wrapping_shl(b as u32),
            LShr => a.wrapping_shr(b as u32),
            AShr => signed(a, width).wrapping_shr(b as u32).cast_unsigned(),
            And => a & b,
            Or => a | b,
            _ => a ^ b,
        };
        Bits::word(width, value)
    }

    #[inline(always)]
    fn compare(&mut self, test: IntPredicate, left: &Bits, right: &Bits) -> Bits {
        use IntPredicate::*;
        if !left.is_word() || !right.is_word() {
            let exact = |holds: bool| Partial::exact(Number::new(1, holds.into()));
            return self.slowly([*left, *right], move |[a, b]| a.compare(test, &b).map_or(Partial::unknown(1), exact));
        }
        let (a, b, width) = (left.value, right.value, left.width);
        let holds = match test {
            Eq => a == b,
            Ne => a != b,
            Ult => a < b,
            Ule => a <= b,
            Ugt => a > b,
            Uge => a >= b,
            Slt => signed(a, width) < signed(b, width),
            Sle => signed(a, width) <= signed(b, width),
            Sgt => signed(a, width) > signed(b, width),
            Sge => signed(a, width) >= signed(b, width),
        };
        Bits::word(1, holds.into())
    }

    #[inline(always)]
    fn resize(&mut self, bits: &Bits, width: u32, sign: Sign) -> Bits {
        if bits.is_word() && width <= 64 {
            return Bits::word(width, bits.read(sign) as u64);
        }
        self.slowly([*bits], move |[partial]| partial.resize(width, sign))
    }

    fn count(&mut self, what: Count, bits: &Bits) -> Bits {
        let (value, width) = (bits.value, bits.width);
        match what {
            _ if bits.unset != 0 => self.slowly([*bits], |[partial]| {
                // What lies beyond the first set bit does not count.
                let [least, most] = [partial.value.clone(), partial.value.compute(BinaryOp::Or, &partial.unset)];
                let count = least.count(what);
                if count == most.count(what) { Partial::exact(count) } else { Partial::unknown(width) }
            }),
            _ if width > 64 => self.slowly([*bits], |[partial]| Partial::exact(partial.value.count(what))),
            Count::Ones => Bits::word(width, value.count_ones().into()),
            Count::LeadingZeros => Bits::word(width, (value.leading_zeros() - (64 - width)).into()),
            Count::TrailingZeros => Bits::word(width, value.trailing_zeros().min(width).into()),
        }
    }

    fn reverse(&mut self, bits: &Bits, unit: u32) -> Bits {
        self.slowly([*bits], |[it]| Partial { value: it.value.reverse(unit), unset: it.unset.reverse(unit) })
    }

    #[inline(always)]
    fn choose(&mut self, condition: &Bits, yes: &Bits, no: &Bits) -> Bits {
        match (condition.unset, condition.value) {
            (0, 0) => *no,
            (0, _) => *yes,
            _ => self.slowly([*condition, *yes, *no], |[_, yes, no]| yes.either(&no)),
        }
    }

    fn float(&mut self, op: FloatOp, format: FloatKind, _: Flags, operands: &[&Bits]) -> Bits {
        let width = op.result_width(format);
        if let Some(&&unset) = operands.iter().find(|bits| bits.unset != 0) {
            return self.slowly([unset], |_| Partial::unknown(width));
        }
        let word = |index: usize| operands.get(index).map_or(0, |bits| bits.value);
        if let Some(value) = floats::quickly(op, format, operands[0].width, [word(0), word(1), word(2)]) {
            return Bits::word(width, value);
        }
        let numbers: Vec<Number> = operands.iter().map(|&&bits| self.partial(bits).value).collect();
        let result = with_quiet_nan(op, format, &numbers);
        self.is_stuck |= result.is_none();
        self.keep(result.map_or_else(|| Partial::unknown(width), Partial::exact), Tag::NONE)
    }

    fn cast_pointer(&mut self, op: CastOp, bits: &Bits, _: Type, to: Type) -> Bits {
        let resized = self.resize(bits, to.int_bits().unwrap_or(self.pointer_width), Sign::Unsigned);
        if op == CastOp::AddrSpaceCast && bits.is_word() { Bits { tag: bits.tag, ..resized } } else { resized }
    }

    fn freeze(&mut self, lane: &Lane<Self>) -> Bits {
        match lane.bits {
            bits if lane.poison.is_some() => self.number(bits.width, 0),
            bits @ Bits { unset: 0, .. } => bits,
            bits => self.slowly([bits], |[partial]| Partial::exact(partial.value)),
        }
    }

    #[inline(always)]
    fn no_poison(&mut self) -> Mark {
        Mark::NONE
    }

    /// If unset bits decide, the result has unset bits too, which is as bad wherever it matters.
    #[inline(always)]
    fn poison_if(&mut self, condition: &Bits, cause: Cause) -> Mark {
        if condition.value == 0 { Mark::NONE } else { Mark::new(Origin::Operation(cause), self.site) }
    }

    #[inline(always)]
    fn either_poison(&mut self, first: &Mark, second: &Mark) -> Mark {
        first.or(*second)
    }

    #[inline(always)]
    fn choose_poison(&mut self, condition: &Bits, yes: &Mark, no: &Mark) -> Mark {
        if condition.value == 0 { *no } else { *yes }
    }

    #[inline(always)]
    fn is_poison(&mut self, poison: &Mark) -> Bits {
        Bits::word(1, poison.is_some().into())
    }

    #[inline(always)]
    fn undefined_if(&mut self, condition: &Bits, fault: Fault) {
        if condition.value | condition.unset != 0 {
            self.fault.get_or_insert(fault);
        }
    }

    #[inline(always)]
    fn overflows(&mut self, op: BinaryOp, sign: Sign, left: &Bits, right: &Bits) -> Bits {
        if !left.is_word() || !right.is_word() {
            return self.overflows_when_widened(op, sign, left, right);
        }
        let (a, b) = (left.read(sign), right.read(sign));
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            _ => a.wrapping_mul(b),
        };
        Bits::word(1, (Bits::word(left.width, exact as u64).read(sign) != exact).into())
    }
}
