//! The rewrites that go by polynomials.

use std::rc::Rc;

use ir_syntax::ir::BinaryOp;
use num_bigint::BigInt;

use super::node::{Kind, Node, Term};
use super::polynomial::Polynomial;
use super::store::Terms;
use crate::semantics::number::Number;

impl Terms {
    fn polynomial(&self, term: Term) -> Rc<Polynomial> {
        if let Some(known) = self.forms.borrow().of.get(&term) {
            return known.clone();
        }
        let node = self.node(term);
        Rc::new(match &node.kind {
            Kind::Number(number) => Polynomial::constant(number.clone()),
            Kind::Not => {
                let minus_one = Polynomial::constant(Number::new(node.width, (-1).into()));
                self.polynomial(node.operands[0]).negated().plus(&minus_one)
            }
            // A shift by a number is known by its wiring, since a substitution makes it anew from that.
            Kind::Join if let Some(whole) = self.shifted(&node) => {
                let factor =
                    Polynomial::constant(Number::new(node.width, BigInt::from(1) << self.width(node.operands[1])));
                let inner = self
                    .forms
                    .borrow()
                    .of
                    .get(&whole)
                    .cloned()
                    .unwrap_or_else(|| Rc::new(Polynomial::atom(whole, node.width)));
                inner.times(&factor).unwrap_or_else(|| Polynomial::atom(term, node.width))
            }
            _ => Polynomial::atom(term, node.width),
        })
    }

    /// What a join shifts to the left, if that is all that it does.
    fn shifted(&self, join: &Node) -> Option<Term> {
        let [whole] = self.parts(join.operands[0], &Kind::Slice(0))?;
        (self.is_zero(join.operands[1]) && self.width(whole) == join.width).then_some(whole)
    }

    /// `left - right`, if that is a number. It builds no term.
    pub(in crate::prove) fn distance(&self, left: Term, right: Term) -> Option<Number> {
        let (atom, number) = self.polynomial(left).plus(&self.polynomial(right).negated()).as_offset()?;
        atom.is_none().then_some(number)
    }

    fn polynomial_of(&self, node: &Node) -> Option<Polynomial> {
        let [left, right] = [node.operands[0], node.operands[1]];
        let [a, b] = [left, right].map(|operand| self.polynomial(operand));
        let result = match node.kind {
            Kind::Add => a.plus(&b),
            Kind::Sub => a.plus(&b.negated()),
            Kind::Mul => a.times(&b)?,
            Kind::URem => {
                a.plus(&self.polynomial(self.make(Kind::UDiv, node.width, &[left, right])).times(&b)?.negated())
            }
            // The power of two that it multiplies by is an atom.
            Kind::Shl if self.as_small(left) == Some(1) && self.as_number(right).is_none() => return None,
            _ => a.times(&self.polynomial(self.make(Kind::Shl, node.width, &[self.number(node.width, 1), right])))?,
        };
        result.is_small().then_some(result)
    }

    /// The first term with the polynomial of a sum, a difference, a product, a remainder or a left shift.
    pub(super) fn by_polynomial(&self, node: &Node) -> Term {
        let Some(polynomial) = self.polynomial_of(node) else { return self.structure(node) };
        if let Some(&known) = self.forms.borrow().terms.get(&polynomial) {
            return known;
        }
        let term = match polynomial.as_offset() {
            Some((None, number)) => return self.constant(number),
            Some((Some(atom), number)) if number.is_zero() => return atom,
            Some((Some(atom), number)) => self.intern(&Node {
                kind: Kind::Add,
                width: node.width,
                operands: [atom, self.constant(number)][..].into(),
            }),
            None => self.structure(node),
        };
        let (polynomial, forms) = (Rc::new(polynomial), &mut *self.forms.borrow_mut());
        if self.as_number(term).is_none() {
            forms.of.entry(term).or_insert_with(|| polynomial.clone());
        }
        forms.terms.insert(polynomial, term);
        term
    }

    /// A shift by a number is only wiring.
    fn structure(&self, node: &Node) -> Term {
        let (width, left, number) = (node.width, node.operands[0], self.as_number(node.operands[1]));
        let shift = match (&node.kind, number) {
            (Kind::Shl, Some(number)) => number.small::<u32>(),
            (Kind::Mul, Some(number)) => power_of_two(&number),
            _ => None,
        };
        match shift.filter(|shift| (1..width).contains(shift)) {
            Some(shift) => self.join(self.slice(left, 0, width - shift), self.number(shift, 0)),
            None => self.intern(node),
        }
    }

    /// Equations whose sides differ by the same are one.
    pub(super) fn equation(&self, node: &Node) -> Term {
        let difference = self.polynomial(node.operands[0]).plus(&self.polynomial(node.operands[1]).negated());
        let negated = difference.negated();
        match difference.as_offset().or_else(|| negated.as_offset()) {
            Some((None, number)) => return self.truth(number.is_zero()),
            Some((Some(atom), number)) if !node.operands.contains(&atom) => {
                let zero = Number::new(number.width, BigInt::ZERO);
                return self.equal(atom, self.constant(zero.compute(BinaryOp::Sub, &number)));
            }
            _ => {}
        }
        let known = [&difference, &negated].into_iter().find_map(|it| self.forms.borrow().equations.get(it).copied());
        known.unwrap_or_else(|| {
            let term = self.intern(node);
            self.forms.borrow_mut().equations.insert(difference, term);
            term
        })
    }
}

/// The exponent.
pub(super) fn power_of_two(number: &Number) -> Option<u32> {
    (number.unsigned().count_ones() == 1).then(|| number.unsigned().bits() as u32 - 1)
}
