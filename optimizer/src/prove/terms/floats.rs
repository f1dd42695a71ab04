//! IEEE 754 on bit vectors. A solver asks for an operation's circuit only when knowing nothing of it is not enough.

use ir_syntax::ir::{BinaryOp, FloatKind, FloatPredicate};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use super::node::{Kind, Term};
use super::store::Terms;
use crate::semantics::domain::{Count, FloatOp, Rounding};
use crate::semantics::soft_float::quiet_nan;

/// `digits` times 2 to the `exponent`, which is signed. The lowest digit may stand for any lower ones.
#[derive(Clone, Copy)]
struct Real {
    sign: Term,
    exponent: Term,
    digits: Term,
}

#[derive(Clone, Copy)]
struct Format<'t> {
    t: &'t Terms,
    kind: FloatKind,
    precision: u32,
    /// The width of an exponent while it is worked with.
    reach: u32,
}

impl Terms {
    /// The exact result. A comparison is spelled out at once, since that is cheap.
    pub(in crate::prove) fn float(&self, op: FloatOp, kind: FloatKind, operands: &[Term]) -> Term {
        let format = Format::new(self, kind);
        match (op, operands) {
            (FloatOp::Compare(test), &[a, b]) => format.compare(test, a, b),
            (FloatOp::SomeNan, _) => format.nan(),
            (FloatOp::Binary(BinaryOp::FSub), &[a, b]) => {
                let negated = self.xor(b, self.like(b, BigInt::from(1) << (kind.bits() - 1)));
                self.float(FloatOp::Binary(BinaryOp::FAdd), kind, &[a, negated])
            }
            (FloatOp::MultiplyAdd { must_fuse: false }, &[a, b, c]) => {
                let product = self.float(FloatOp::Binary(BinaryOp::FMul), kind, &[a, b]);
                self.float(FloatOp::Binary(BinaryOp::FAdd), kind, &[product, c])
            }
            _ => self.make(Kind::Float(op, kind), op.result_width(kind), operands),
        }
    }

    pub(in crate::prove) fn is_nan(&self, kind: FloatKind, bits: Term) -> Term {
        Format::new(self, kind).is_nan(bits)
    }

    /// A float operation in simpler terms. There is none for `frem`, nor for `x86_fp80`.
    pub(in crate::prove) fn circuit(&self, op: FloatOp, kind: FloatKind, operands: &[Term]) -> Option<Term> {
        if kind == FloatKind::X86Fp80 || op == FloatOp::Convert(FloatKind::X86Fp80) {
            return None;
        }
        let format = Format::new(self, kind);
        Some(match (op, operands) {
            (FloatOp::Binary(BinaryOp::FAdd), &[a, b]) => format.add(a, b),
            (FloatOp::Binary(BinaryOp::FMul), &[a, b]) => format.multiply(a, b),
            (FloatOp::Binary(BinaryOp::FDiv), &[a, b]) => format.divide(a, b),
            (FloatOp::MultiplyAdd { .. }, &[a, b, c]) => format.multiply_add(a, b, c),
            (FloatOp::ToWhole(rounding), &[a]) => format.whole(a, rounding),
            (FloatOp::Convert(other), &[a]) => {
                let reach = format.reach.max(Format::new(self, other).reach);
                let (old, new) = (Format { reach, ..format }, Format { reach, ..Format::new(self, other) });
                new.special(old.is_nan(a), old.is_infinite(a), self.sign(a), new.round(old.unpack(a)))
            }
            (FloatOp::FromInt(sign), &[a]) => {
                let sign = if sign.is_signed() { self.sign(a) } else { self.truth(false) };
                format.round(Real { sign, exponent: format.exponent(0), digits: self.negated_if(sign, a) })
            }
            (FloatOp::ToInt(sign, width), &[a]) => format.integer(a, sign, width).0,
            (FloatOp::FitsInt(sign, width), &[a]) => format.integer(a, sign, width).1,
            _ => return None,
        })
    }
}

impl<'t> Format<'t> {
    fn new(t: &'t Terms, kind: FloatKind) -> Self {
        Self { t, kind, precision: kind.precision(), reach: (kind.bits() - kind.precision() + 3).max(10) }
    }

    fn bias(self) -> i32 {
        (1 << (self.kind.bits() - self.precision - 1)) - 1
    }

    fn exponent(self, value: impl Into<BigInt>) -> Term {
        self.t.number(self.reach, value)
    }

    fn nan(self) -> Term {
        self.t.constant(quiet_nan(self.kind))
    }

    fn magnitude(self, bits: Term) -> Term {
        self.t.slice(bits, 0, self.kind.bits() - 1)
    }

    /// As a magnitude.
    fn infinity(self) -> Term {
        self.t.number(self.kind.bits() - 1, -(BigInt::from(1) << (self.precision - 1)))
    }

    fn is_nan(self, bits: Term) -> Term {
        self.t.less(self.infinity(), self.magnitude(bits))
    }

    fn is_infinite(self, bits: Term) -> Term {
        self.t.equal(self.infinity(), self.magnitude(bits))
    }

    fn is_zero(self, bits: Term) -> Term {
        self.t.is(self.magnitude(bits), 0)
    }

    fn special(self, is_nan: Term, is_infinite: Term, sign: Term, otherwise: Term) -> Term {
        self.t.choose(is_nan, self.nan(), self.t.choose(is_infinite, self.t.join(sign, self.infinity()), otherwise))
    }

    fn compare(self, test: FloatPredicate, a: Term, b: Term) -> Term {
        let t = self.t;
        let is_equal = t.or(t.equal(a, b), t.and(self.is_zero(a), self.is_zero(b)));
        let is_less = |a, b| {
            let [x, y] = [a, b].map(|bits| self.magnitude(bits));
            let is_below = t.choose(t.sign(a), t.or(t.not(t.sign(b)), t.less(y, x)), t.unless(t.less(x, y), t.sign(b)));
            t.unless(is_below, is_equal)
        };
        let outcomes = [(1, is_equal), (2, is_less(b, a)), (4, is_less(a, b))];
        let holds = t.any(outcomes.into_iter().filter(|outcome| test as u8 & outcome.0 != 0).map(|outcome| outcome.1));
        let holds = if test as u8 & 7 == 7 { t.truth(true) } else { holds };
        t.choose(t.or(self.is_nan(a), self.is_nan(b)), t.truth(test as u8 & 8 != 0), holds)
    }

    fn unpack(self, bits: Term) -> Real {
        let (t, stored) = (self.t, self.precision - 1);
        let field = t.slice(bits, stored, self.kind.bits() - self.precision);
        let is_normal = t.not(t.is(field, 0));
        let biased = t.zero_extend(t.choose(is_normal, field, t.like(field, 1)), self.reach);
        let exponent = t.sub(biased, self.exponent(self.bias() + stored as i32));
        Real { sign: t.sign(bits), exponent, digits: t.join(is_normal, t.slice(bits, 0, stored)) }
    }

    /// With so many more digits at the low end.
    fn padded(self, real: Real, more: u32) -> Real {
        let digits = if more == 0 { real.digits } else { self.t.join(real.digits, self.t.number(more, 0)) };
        Real { digits, exponent: self.t.sub(real.exponent, self.exponent(more)), ..real }
    }

    /// With its top digit set, unless it is zero.
    fn normalized(self, real: Real) -> Real {
        let zeros = self.t.count(Count::LeadingZeros, real.digits);
        let exponent = self.t.sub(real.exponent, self.t.zero_extend(zeros, self.reach));
        Real { exponent, digits: self.t.shl(real.digits, zeros), ..real }
    }

    /// Shifted right by an unsigned exponent, with the lowest digit set if any was lost.
    fn shortened(self, digits: Term, distance: Term) -> Term {
        let (t, width) = (self.t, self.t.width(digits));
        let distance =
            t.zero_extend(t.choose(t.less(distance, self.exponent(width)), distance, self.exponent(width)), width);
        let lost = t.and(digits, t.not(t.shl(t.like(digits, -1), distance)));
        t.or(t.lshr(digits, distance), t.zero_extend(t.not(t.is(lost, 0)), width))
    }

    /// To the nearest, and a tie to the even one.
    fn round(self, real: Real) -> Term {
        let (t, bits) = (self.t, self.kind.bits());
        let real = self.normalized(self.padded(real, (self.precision + 2).saturating_sub(t.width(real.digits))));
        let (width, dropped) = (t.width(real.digits), t.width(real.digits) - self.precision);
        // One less than the field, since the top digit adds to it.
        let field = t.add(real.exponent, self.exponent(width as i32 - 2 + self.bias()));
        let (is_subnormal, zero) = (t.sign(field), self.exponent(0));
        let digits = self.shortened(real.digits, t.choose(is_subnormal, t.sub(zero, field), zero));
        let (kept, half) = (t.slice(digits, dropped, self.precision), t.slice(digits, dropped - 1, 1));
        let goes_up = t.and(half, t.or(t.slice(kept, 0, 1), t.not(t.is(t.slice(digits, 0, dropped - 1), 0))));
        let start = t.join(
            t.slice(t.choose(is_subnormal, zero, field), 0, bits - self.precision),
            t.number(self.precision - 1, 0),
        );
        let magnitude = t.add(t.add(start, t.zero_extend(kept, bits - 1)), t.zero_extend(goes_up, bits - 1));
        let magnitude = t.choose(t.less_signed(field, self.exponent(2 * self.bias())), magnitude, self.infinity());
        t.join(real.sign, t.choose(t.sign(real.digits), magnitude, t.like(magnitude, 0)))
    }

    /// Both have as many digits, and the one with the greater exponent is the greater, unless it is zero.
    fn sum(self, a: Real, b: Real) -> Term {
        let t = self.t;
        let by_size = t.choose(
            t.equal(a.exponent, b.exponent),
            t.less(a.digits, b.digits),
            t.less_signed(a.exponent, b.exponent),
        );
        let swaps = t.or(t.is(a.digits, 0), t.unless(by_size, t.is(b.digits, 0)));
        let pick = |one: Real, other: Real| Real {
            sign: t.choose(swaps, other.sign, one.sign),
            exponent: t.choose(swaps, other.exponent, one.exponent),
            digits: t.join(t.truth(false), t.choose(swaps, other.digits, one.digits)),
        };
        let [large, small] = [pick(a, b), pick(b, a)].map(|real| self.padded(real, 3));
        let aligned = self.shortened(small.digits, t.sub(large.exponent, small.exponent));
        let digits = t.choose(t.xor(a.sign, b.sign), t.sub(large.digits, aligned), t.add(large.digits, aligned));
        self.round(Real { sign: t.choose(t.is(digits, 0), t.and(a.sign, b.sign), large.sign), digits, ..large })
    }

    fn add(self, a: Term, b: Term) -> Term {
        let (t, [x, y]) = (self.t, [a, b].map(|bits| self.is_infinite(bits)));
        let is_nan = t.any([self.is_nan(a), self.is_nan(b), t.all([x, y, t.xor(t.sign(a), t.sign(b))])]);
        self.special(is_nan, t.or(x, y), t.choose(x, t.sign(a), t.sign(b)), self.sum(self.unpack(a), self.unpack(b)))
    }

    /// Exact, and whether it is a NaN or infinite.
    fn product(self, a: Term, b: Term) -> (Real, Term, Term) {
        let (t, [x, y]) = (self.t, [a, b].map(|bits| self.unpack(bits)));
        let [wide_x, wide_y] = [x, y].map(|real| t.zero_extend(real.digits, 2 * self.precision));
        let real = Real {
            sign: t.xor(x.sign, y.sign),
            exponent: t.add(x.exponent, y.exponent),
            digits: t.mul(wide_x, wide_y),
        };
        let is_infinite = t.or(self.is_infinite(a), self.is_infinite(b));
        let is_nan =
            t.any([self.is_nan(a), self.is_nan(b), t.and(is_infinite, t.or(self.is_zero(a), self.is_zero(b)))]);
        (real, is_nan, is_infinite)
    }

    fn multiply(self, a: Term, b: Term) -> Term {
        let (real, is_nan, is_infinite) = self.product(a, b);
        self.special(is_nan, is_infinite, real.sign, self.round(real))
    }

    fn multiply_add(self, a: Term, b: Term, c: Term) -> Term {
        let (t, (product, is_nan, is_infinite)) = (self.t, self.product(a, b));
        let cancels = t.all([is_infinite, self.is_infinite(c), t.xor(product.sign, t.sign(c))]);
        let sum = self.sum(self.normalized(product), self.normalized(self.padded(self.unpack(c), self.precision)));
        let sign = t.choose(is_infinite, product.sign, t.sign(c));
        self.special(t.any([is_nan, self.is_nan(c), cancels]), t.or(is_infinite, self.is_infinite(c)), sign, sum)
    }

    fn divide(self, a: Term, b: Term) -> Term {
        let (t, [x, y]) = (self.t, [a, b].map(|bits| self.normalized(self.unpack(bits))));
        let x = self.padded(x, self.precision + 2);
        let (divisor, sign) = (t.zero_extend(y.digits, t.width(x.digits)), t.xor(x.sign, y.sign));
        let quotient = t.slice(t.udiv(x.digits, divisor), 0, self.precision + 3);
        let digits = t.join(quotient, t.not(t.is(t.urem(x.digits, divisor), 0)));
        let digits = t.choose(self.is_infinite(b), t.like(digits, 0), digits);
        let rounded =
            self.round(Real { sign, exponent: t.sub(t.sub(x.exponent, y.exponent), self.exponent(1)), digits });
        let both = |test: fn(Self, Term) -> Term| t.and(test(self, a), test(self, b));
        let is_nan = t.any([self.is_nan(a), self.is_nan(b), both(Self::is_zero), both(Self::is_infinite)]);
        self.special(is_nan, t.or(self.is_infinite(a), self.is_zero(b)), sign, rounded)
    }

    fn whole(self, a: Term, rounding: Rounding) -> Term {
        let (t, real) = (self.t, self.unpack(a));
        let digits = self.shortened(self.padded(real, 2).digits, t.sub(self.exponent(0), real.exponent));
        let [rest, half, is_odd] = [0, 1, 2].map(|bit| t.slice(digits, bit, 1));
        let goes_away = match rounding {
            Rounding::Down => t.and(t.or(half, rest), real.sign),
            Rounding::Up => t.unless(t.or(half, rest), real.sign),
            Rounding::TowardZero => t.truth(false),
            Rounding::NearestAway => half,
            Rounding::NearestEven => t.and(half, t.or(rest, is_odd)),
        };
        let digits = t.add(t.slice(digits, 2, self.precision), t.zero_extend(goes_away, self.precision));
        let rounded = self.round(Real { digits, exponent: self.exponent(0), ..real });
        t.choose(self.is_nan(a), self.nan(), t.choose(t.sign(real.exponent), rounded, a))
    }

    /// The nearest integer of a width towards zero, and whether it fits.
    fn integer(self, a: Term, sign: Sign, width: u32) -> (Term, Term) {
        let (t, real, wide) = (self.t, self.unpack(a), (width + self.precision + 1).max(self.reach));
        let (digits, exponent) = (t.zero_extend(real.digits, wide), t.resize(real.exponent, wide, Sign::Signed));
        let up = t.choose(t.less(exponent, t.like(exponent, width)), exponent, t.like(exponent, width));
        let size = t.choose(t.sign(exponent), t.lshr(digits, t.sub(t.like(exponent, 0), exponent)), t.shl(digits, up));
        let top = BigInt::from(1) << (width - u32::from(sign.is_signed()));
        let limit = t.choose(
            real.sign,
            t.like(size, if sign.is_signed() { top.clone() } else { BigInt::ZERO }),
            t.like(size, top - 1),
        );
        let fits = t.unless(t.at_most(size, limit), t.or(self.is_nan(a), self.is_infinite(a)));
        let value = t.negated_if(real.sign, t.slice(t.choose(fits, size, limit), 0, width));
        (t.choose(self.is_nan(a), t.like(value, 0), value), fits)
    }
}
