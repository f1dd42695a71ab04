//! Short ways to say terms, and the operations that are made of simpler ones.

use ir_syntax::ir::{BinaryOp, IntPredicate};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use super::node::{Kind, Term};
use super::store::Terms;
use crate::semantics::domain::Count;

/// How far into arithmetic a truncation is carried.
const NARROWING_DEPTH: u32 = 6;

macro_rules! binary {
    ($($name:ident $kind:ident),*) => {$(
        pub(in crate::prove) fn $name(&self, left: Term, right: Term) -> Term {
            self.make(Kind::$kind, self.width(left), &[left, right])
        }
    )*};
}

impl Terms {
    binary!(and And, xor Xor, add Add, sub Sub, mul Mul, udiv UDiv, urem URem, shl Shl, lshr LShr);

    pub(in crate::prove) fn truth(&self, holds: bool) -> Term {
        self.number(1, holds)
    }

    /// A number as wide as `model`.
    pub(in crate::prove) fn like(&self, model: Term, value: impl Into<BigInt>) -> Term {
        self.number(self.width(model), value)
    }

    /// Whether it is the number 0, which for a condition is "never".
    pub(in crate::prove) fn is_zero(&self, term: Term) -> bool {
        matches!(&self.node(term).kind, Kind::Number(number) if number.is_zero())
    }

    pub(in crate::prove) fn not(&self, term: Term) -> Term {
        self.make(Kind::Not, self.width(term), &[term])
    }

    pub(in crate::prove) fn or(&self, left: Term, right: Term) -> Term {
        self.not(self.and(self.not(left), self.not(right)))
    }

    /// `left` and not `right`.
    pub(in crate::prove) fn unless(&self, left: Term, right: Term) -> Term {
        self.and(left, self.not(right))
    }

    pub(in crate::prove) fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(self.truth(true), |all, condition| self.and(all, condition))
    }

    pub(in crate::prove) fn any(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(self.truth(false), |any, condition| self.or(any, condition))
    }

    pub(in crate::prove) fn equal(&self, left: Term, right: Term) -> Term {
        self.make(Kind::Equal, 1, &[left, right])
    }

    pub(in crate::prove) fn differ(&self, left: Term, right: Term) -> Term {
        self.not(self.equal(left, right))
    }

    pub(in crate::prove) fn is(&self, term: Term, value: impl Into<BigInt>) -> Term {
        self.equal(term, self.like(term, value))
    }

    pub(in crate::prove) fn less(&self, left: Term, right: Term) -> Term {
        self.make(Kind::Less, 1, &[left, right])
    }

    pub(in crate::prove) fn at_most(&self, left: Term, right: Term) -> Term {
        self.not(self.less(right, left))
    }

    pub(in crate::prove) fn less_signed(&self, left: Term, right: Term) -> Term {
        let sign = self.like(left, BigInt::from(1) << (self.width(left) - 1));
        if self.is_zero(right) { self.sign(left) } else { self.less(self.xor(left, sign), self.xor(right, sign)) }
    }

    pub(in crate::prove) fn choose(&self, condition: Term, yes: Term, no: Term) -> Term {
        self.make(Kind::Choose, self.width(yes), &[condition, yes, no])
    }

    pub(in crate::prove) fn slice(&self, whole: Term, low: u32, width: u32) -> Term {
        self.make(Kind::Slice(low), width, &[whole])
    }

    pub(in crate::prove) fn sign(&self, term: Term) -> Term {
        self.slice(term, self.width(term) - 1, 1)
    }

    pub(in crate::prove) fn join(&self, high: Term, low: Term) -> Term {
        self.make(Kind::Join, self.width(high) + self.width(low), &[high, low])
    }

    /// The lowest comes first, and there is at least one.
    pub(in crate::prove) fn join_all(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().reduce(|low, high| self.join(high, low)).expect("there is a part")
    }

    /// Truncates, or extends with zeros.
    pub(in crate::prove) fn zero_extend(&self, term: Term, width: u32) -> Term {
        match width.checked_sub(self.width(term)) {
            None | Some(0) => self.slice(term, 0, width),
            Some(more) => self.join(self.number(more, 0), term),
        }
    }

    pub(in crate::prove) fn resize(&self, term: Term, width: u32, sign: Sign) -> Term {
        match sign {
            _ if width <= self.width(term) => self.narrowed(term, width, NARROWING_DEPTH),
            Sign::Signed => self.make(Kind::Extend, width, &[term]),
            Sign::Unsigned => self.zero_extend(term, width),
        }
    }

    /// The low bits of arithmetic rest only on low bits, so wide and narrow ways to compute them meet.
    fn narrowed(&self, term: Term, width: u32, depth: u32) -> Term {
        let node = self.node(term);
        match node.kind {
            Kind::Add | Kind::Sub | Kind::Mul if depth > 0 && width < node.width => self.make(
                node.kind.clone(),
                width,
                &[0, 1].map(|at| self.narrowed(node.operands[at], width, depth - 1)),
            ),
            _ => self.slice(term, 0, width),
        }
    }

    pub(in crate::prove) fn negated_if(&self, condition: Term, term: Term) -> Term {
        self.choose(condition, self.sub(self.like(term, 0), term), term)
    }

    pub(in crate::prove) fn compute(&self, op: BinaryOp, a: Term, b: Term) -> Term {
        let factors = self.parts::<2>(a, &Kind::Mul).filter(|_| matches!(op, BinaryOp::UDiv | BinaryOp::SDiv));
        // By shape, since two uses of an `undef` may turn out to be one value.
        let is_like = |pair: &(Term, Term)| self.shape(pair.1) == self.shape(b);
        let Some((other, factor)) = factors.and_then(|[x, y]| [(x, y), (y, x)].into_iter().find(is_like)) else {
            return self.plainly(op, a, b);
        };
        // A SAT solver cannot see that a quotient undoes a product of more than a few bits.
        let overflows = self.overflows(
            BinaryOp::Mul,
            if op == BinaryOp::SDiv { Sign::Signed } else { Sign::Unsigned },
            other,
            factor,
        );
        self.choose(self.any([overflows, self.is(b, 0), self.differ(factor, b)]), self.plainly(op, a, b), other)
    }

    fn plainly(&self, op: BinaryOp, a: Term, b: Term) -> Term {
        let magnitude = |term| self.negated_if(self.sign(term), term);
        match op {
            BinaryOp::Add => self.add(a, b),
            BinaryOp::Sub => self.sub(a, b),
            BinaryOp::Mul => self.mul(a, b),
            BinaryOp::UDiv => self.udiv(a, b),
            BinaryOp::URem => self.urem(a, b),
            BinaryOp::SDiv => {
                self.negated_if(self.xor(self.sign(a), self.sign(b)), self.udiv(magnitude(a), magnitude(b)))
            }
            BinaryOp::SRem => self.negated_if(self.sign(a), self.urem(magnitude(a), magnitude(b))),
            BinaryOp::Shl => self.shl(a, b),
            BinaryOp::LShr => self.lshr(a, b),
            BinaryOp::AShr => self.make(Kind::AShr, self.width(a), &[a, b]),
            BinaryOp::And => self.and(a, b),
            BinaryOp::Or => self.or(a, b),
            _ => self.xor(a, b),
        }
    }

    pub(in crate::prove) fn compare(&self, test: IntPredicate, a: Term, b: Term) -> Term {
        match test {
            IntPredicate::Eq => self.equal(a, b),
            IntPredicate::Ult => self.less(a, b),
            IntPredicate::Slt => self.less_signed(a, b),
            IntPredicate::Ugt | IntPredicate::Sgt => self.compare(test.swapped(), b, a),
            _ => self.not(self.compare(test.negated(), a, b)),
        }
    }

    /// Whether a sum, a difference or a product does not fit.
    pub(in crate::prove) fn overflows(&self, op: BinaryOp, sign: Sign, a: Term, b: Term) -> Term {
        let (width, result) = (self.width(a), self.compute(op, a, b));
        let changes_sign = || self.xor(self.sign(result), self.sign(a));
        let factor = [(a, b), (b, a)].into_iter().find_map(|(other, it)| Some((other, self.as_number(it)?.read(sign))));
        match (op, sign, factor) {
            (BinaryOp::Add, Sign::Unsigned, _) => self.less(self.not(a.max(b)), a.min(b)),
            (BinaryOp::Sub, Sign::Unsigned, _) => self.less(a, b),
            (BinaryOp::Add, ..) => self.and(self.xor(self.sign(result), self.sign(b)), changes_sign()),
            (BinaryOp::Sub, ..) => self.and(self.xor(self.sign(a), self.sign(b)), changes_sign()),
            (.., Some((_, factor))) if factor == BigInt::ZERO => self.truth(false),
            (_, Sign::Unsigned, Some((other, factor))) => {
                self.less(self.like(a, ((BigInt::from(1) << width) - 1) / factor), other)
            }
            (.., Some((other, factor))) => {
                let most: BigInt = (BigInt::from(1) << (width - 1)) - 1;
                let mut ends = [(-&most - 1) / &factor, &most / &factor];
                ends.sort();
                let [low, high] = ends.map(|end| self.like(a, end.min(most.clone())));
                self.or(self.less_signed(other, low), self.less_signed(high, other))
            }
            (.., None) => {
                let exact = self.mul(self.resize(a, 2 * width, sign), self.resize(b, 2 * width, sign));
                self.differ(self.resize(self.slice(exact, 0, width), 2 * width, sign), exact)
            }
        }
    }

    pub(in crate::prove) fn count(&self, what: Count, term: Term) -> Term {
        self.zero_extend(self.short_count(what, term), self.width(term))
    }

    /// By halves, in no more bits than it needs.
    fn short_count(&self, what: Count, term: Term) -> Term {
        let width = self.width(term);
        if width == 1 {
            return if what == Count::Ones { term } else { self.not(term) };
        }
        let (bits, low, high) =
            (width.ilog2() + 1, self.slice(term, 0, width / 2), self.slice(term, width / 2, width - width / 2));
        let (first, second) = if what == Count::LeadingZeros { (high, low) } else { (low, high) };
        let [near, far] = [first, second].map(|half| self.zero_extend(self.short_count(what, half), bits));
        match what {
            Count::Ones => self.add(near, far),
            _ => self.choose(self.is(first, 0), self.add(far, self.like(far, self.width(first))), near),
        }
    }

    /// Reverses the order of the groups of `unit` bits.
    pub(in crate::prove) fn reverse(&self, term: Term, unit: u32) -> Term {
        self.join_all((0..self.width(term) / unit).rev().map(|group| self.slice(term, group * unit, unit)))
    }
}
