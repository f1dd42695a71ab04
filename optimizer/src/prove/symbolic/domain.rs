//! The domain of terms, in which `semantics` says what each operation does.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, FloatKind, IntPredicate, Type};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::scalar::Scalar;
use super::undef::Undefs;
use crate::prove::terms::{Term, Terms};
use crate::semantics::domain::{Cause, Count, Domain, Fault, FloatOp, Lane, Literal};
use crate::semantics::soft_float::quiet_nan;

#[derive(Clone, Copy)]
pub(in crate::prove) struct Word {
    pub(in crate::prove) bits: Term,
    origin: Term,
}

pub(in crate::prove) struct Symbolic<'t> {
    t: &'t Terms,
    pub(in crate::prove) undefs: Undefs<'t>,
    /// When the operations so far are undefined.
    pub(in crate::prove) faults: Vec<(Term, Fault)>,
    /// For a float result, the same with one fixed NaN. Further arithmetic cannot tell the two apart.
    with_fixed_nan: FxHashMap<Term, Term>,
}

impl<'t> Symbolic<'t> {
    pub(in crate::prove) fn new(t: &'t Terms, is_source: bool) -> Self {
        Self { t, undefs: Undefs::new(t, is_source), faults: Vec::new(), with_fixed_nan: FxHashMap::default() }
    }

    pub(in crate::prove) fn word(&self, bits: Term) -> Word {
        Word { bits, origin: self.t.nowhere() }
    }

    pub(in crate::prove) fn lane(Scalar { bits, origin, poison }: Scalar) -> Lane<Self> {
        Lane { bits: Word { bits, origin }, poison }
    }

    pub(in crate::prove) fn scalar(lane: Lane<Self>) -> Scalar {
        Scalar { bits: lane.bits.bits, origin: lane.bits.origin, poison: lane.poison }
    }

    /// A zero with either sign, as `nsz` allows.
    pub(in crate::prove) fn either_zero(&self, float: Scalar) -> Scalar {
        let (t, width) = (self.t, self.t.width(float.bits));
        let (magnitude, sign) = (t.slice(float.bits, 0, width - 1), self.undefs.choice(1, "zero", &[float.bits]));
        Scalar { bits: t.choose(t.is(magnitude, 0), t.join(sign, t.like(magnitude, 0)), float.bits), ..float }
    }

    /// Of either sign. Its payload is the preferred one, or that of an operand, perhaps made quiet.
    fn some_nan(&self, from: FloatKind, to: FloatKind, operands: &[Term], exact: Term) -> Term {
        let (t, [old, new]) = (self.t, [from, to].map(|format| format.precision() - 1));
        let about = if t.as_number(exact).is_some() { operands } else { &[exact] };
        let (nan, preferred) = (self.undefs.choice(to.bits(), "NaN", about), t.constant(quiet_nan(to)));
        let (payload, quiet) = (t.slice(nan, 0, new), t.number(new, BigInt::from(1) << (new - 1)));
        let inherits = |&operand: &Term| {
            let kept = if new > old {
                t.join(t.slice(operand, 0, old), t.number(new - old, 0))
            } else {
                t.slice(operand, old - new, new)
            };
            t.and(t.is_nan(from, operand), t.or(t.equal(payload, kept), t.equal(payload, t.or(kept, quiet))))
        };
        let is_allowed = t.and(t.is_nan(to, nan), t.or(t.equal(payload, quiet), t.any(operands.iter().map(inherits))));
        t.choose(is_allowed, nan, preferred)
    }
}

impl Domain for Symbolic<'_> {
    type Bits = Word;
    type Poison = Term;

    const MAX_LANES: usize = 1024;

    fn number(&mut self, width: u32, value: impl Literal) -> Word {
        self.word(self.t.number(width, value))
    }

    fn width(&self, word: &Word) -> u32 {
        self.t.width(word.bits)
    }

    fn known(&self, word: &Word) -> Option<u64> {
        self.t.as_small(word.bits)
    }

    fn compute(&mut self, op: BinaryOp, left: &Word, right: &Word) -> Word {
        self.word(self.t.compute(op, left.bits, right.bits))
    }

    fn compare(&mut self, test: IntPredicate, left: &Word, right: &Word) -> Word {
        self.word(self.t.compare(test, left.bits, right.bits))
    }

    fn resize(&mut self, word: &Word, width: u32, sign: Sign) -> Word {
        self.word(self.t.resize(word.bits, width, sign))
    }

    fn count(&mut self, what: Count, word: &Word) -> Word {
        self.word(self.t.count(what, word.bits))
    }

    fn reverse(&mut self, word: &Word, unit: u32) -> Word {
        self.word(self.t.reverse(word.bits, unit))
    }

    fn choose(&mut self, condition: &Word, yes: &Word, no: &Word) -> Word {
        let choose = |yes, no| self.t.choose(condition.bits, yes, no);
        Word { bits: choose(yes.bits, no.bits), origin: choose(yes.origin, no.origin) }
    }

    fn float(&mut self, op: FloatOp, format: FloatKind, flags: Flags, operands: &[&Word]) -> Word {
        let (t, written) = (self.t, operands.iter().map(|word| word.bits).collect::<Vec<_>>());
        if let FloatOp::FromInt(_) = op {
            return self.word(t.float(op, format, &written));
        }
        let fixed: Vec<Term> = written.iter().map(|bits| *self.with_fixed_nan.get(bits).unwrap_or(bits)).collect();
        let mut exact = t.float(op, format, &fixed);
        let result_format = match op {
            FloatOp::Compare(_) | FloatOp::ToInt(..) | FloatOp::FitsInt(..) => return self.word(exact),
            FloatOp::Convert(other) => other,
            _ => format,
        };
        if op == (FloatOp::MultiplyAdd { must_fuse: false }) {
            let fused = t.float(FloatOp::MultiplyAdd { must_fuse: true }, format, &fixed);
            exact = t.choose(self.undefs.choice(1, "fusing", &[fused]), fused, exact);
        }
        if flags.contains(Flags::NNAN) {
            return self.word(exact);
        }
        let result =
            t.choose(t.is_nan(result_format, exact), self.some_nan(format, result_format, &written, exact), exact);
        self.with_fixed_nan.insert(result, exact);
        self.word(result)
    }

    fn cast_pointer(&mut self, _: CastOp, _: &Word, _: Type, _: Type) -> Word {
        unreachable!("an execution casts pointers itself, since it knows the objects")
    }

    /// The execution has fixed each `undef`, for all lanes at once.
    fn freeze(&mut self, lane: &Lane<Self>) -> Word {
        let any = self.word(self.undefs.choice(self.width(&lane.bits), "freeze", &[lane.bits.bits]));
        self.choose(&self.word(lane.poison), &any, &lane.bits)
    }

    fn no_poison(&mut self) -> Term {
        self.t.truth(false)
    }

    fn poison_if(&mut self, condition: &Word, _: Cause) -> Term {
        condition.bits
    }

    fn either_poison(&mut self, first: &Term, second: &Term) -> Term {
        self.t.or(*first, *second)
    }

    fn choose_poison(&mut self, condition: &Word, yes: &Term, no: &Term) -> Term {
        self.t.choose(condition.bits, *yes, *no)
    }

    fn is_poison(&mut self, poison: &Term) -> Word {
        self.word(*poison)
    }

    fn undefined_if(&mut self, condition: &Word, fault: Fault) {
        self.faults.push((condition.bits, fault));
    }

    fn overflows(&mut self, op: BinaryOp, sign: Sign, left: &Word, right: &Word) -> Word {
        self.word(self.t.overflows(op, sign, left.bits, right.bits))
    }
}
