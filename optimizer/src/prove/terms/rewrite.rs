//! Every term is made here, and simplified as it is.

use std::rc::Rc;

use super::arithmetic::power_of_two;
use super::node::{Kind, Node, Term, Traits};
use super::store::Terms;
use crate::semantics::number::Number;

/// Rewrites that lead to others stop at this depth, and leave the term as it is.
const MAX_DEPTH: u32 = 100;

impl Terms {
    pub(in crate::prove) fn make(&self, kind: Kind, width: u32, operands: &[Term]) -> Term {
        let mut node = Node { kind, width, operands: operands.into() };
        if node.kind.is_commutative() {
            // By shape, so that two functions order their own variables alike. A number comes last.
            node.operands.sort_by_key(|&operand| (self.is_number(operand), self.shape(operand), operand));
        }
        if let Some(&term) = self.known.borrow().get(&node) {
            return term;
        }
        let numbers: Option<Vec<Number>> = node.operands.iter().map(|&operand| self.as_number(operand)).collect();
        if let Some(number) = numbers.and_then(|numbers| node.kind.compute(width, &numbers)) {
            return self.constant(number);
        }
        self.depth.update(|depth| depth + 1);
        let simpler = if self.depth.get() > MAX_DEPTH { None } else { self.simplified(&node) };
        self.depth.update(|depth| depth - 1);
        let term = simpler.unwrap_or_else(|| self.intern(&node));
        self.known.borrow_mut().entry(Rc::new(node)).or_insert(term);
        term
    }

    fn is_number(&self, term: Term) -> bool {
        matches!(self.node(term).kind, Kind::Number(_))
    }

    fn is_ones(&self, term: Term) -> bool {
        matches!(&self.node(term).kind, Kind::Number(number) if number.is_all_ones())
    }

    /// The operands, if the term is of this kind.
    pub(in crate::prove) fn parts<const N: usize>(&self, term: Term, kind: &Kind) -> Option<[Term; N]> {
        let node = self.node(term);
        if node.kind == *kind { node.operands[..].try_into().ok() } else { None }
    }

    fn are_opposite(&self, one: Term, other: Term) -> bool {
        self.parts(one, &Kind::Not) == Some([other]) || self.parts(other, &Kind::Not) == Some([one])
    }

    fn simplified(&self, node: &Node) -> Option<Term> {
        let width = node.width;
        match (&node.kind, &node.operands[..]) {
            (Kind::Not, &[a]) => self.parts(a, &Kind::Not).map(|[inner]| inner),
            (Kind::And, &[a, b]) => self.simple_and(a, b).or_else(|| self.piecewise(node)),
            (Kind::Xor, &[a, b]) => self.simple_xor(a, b).or_else(|| self.piecewise(node)),
            (Kind::Add | Kind::Sub, &[a, b]) if width == 1 => Some(self.xor(a, b)),
            (Kind::Mul, &[a, b]) if width == 1 => Some(self.and(a, b)),
            (Kind::Mul | Kind::UDiv | Kind::URem | Kind::Float(..), [_, _, ..])
                if let Some(lifted) = self.lifted(node) =>
            {
                Some(lifted)
            }
            (Kind::Add | Kind::Sub | Kind::Mul, _) => {
                self.in_each_arm(node, true).or_else(|| Some(self.by_polynomial(node)))
            }
            (Kind::UDiv | Kind::URem, &[a, b]) => self.simple_division(node, a, b),
            (Kind::Shl | Kind::LShr | Kind::AShr, &[a, b]) => self.simple_shift(node, a, b),
            (Kind::Equal, &[a, b]) => self.simple_equal(node, a, b),
            (Kind::Less, &[a, b]) if a == b || self.is_zero(b) || self.is_ones(a) => Some(self.truth(false)),
            (Kind::Less, &[a, b]) if self.is_zero(a) || self.is_ones(b) => Some(self.not(self.equal(a, b))),
            (Kind::Less, _) => self.in_each_arm(node, false),
            (Kind::Choose, &[condition, yes, no]) => self.simple_choice(condition, yes, no),
            (&Kind::Slice(low), &[whole]) => self.simple_slice(whole, low, width),
            (Kind::Join, &[high, low]) => self.simple_join(high, low),
            (Kind::Extend, &[a]) if self.width(a) == width => Some(a),
            (Kind::Extend, &[a]) => {
                self.parts(a, &Kind::Extend).map(|[inner]| self.make(Kind::Extend, width, &[inner]))
            }
            _ => None,
        }
    }

    fn simple_and(&self, a: Term, b: Term) -> Option<Term> {
        if a == b || self.is_ones(b) {
            return Some(a);
        }
        if self.is_zero(b) || self.are_opposite(a, b) {
            return Some(self.like(a, 0));
        }
        for (one, other) in [(a, b), (b, a)] {
            if let Some(inner) = self.parts::<2>(other, &Kind::And) {
                if inner.contains(&one) {
                    return Some(other);
                }
                if inner.iter().any(|&it| self.are_opposite(it, one)) {
                    return Some(self.like(a, 0));
                }
            }
            let negated = self.parts(other, &Kind::Not).and_then(|[inner]| self.parts::<2>(inner, &Kind::And));
            if negated.is_some_and(|inner| inner.iter().any(|&it| self.are_opposite(it, one))) {
                return Some(one);
            }
            if let Some((inner, at)) = negated.and_then(|inner| Some((inner, inner.iter().position(|&it| it == one)?)))
            {
                return Some(self.unless(one, inner[1 - at]));
            }
        }
        None
    }

    fn simple_xor(&self, a: Term, b: Term) -> Option<Term> {
        match (self.parts(a, &Kind::Not), self.parts(b, &Kind::Not), self.parts(a, &Kind::Xor)) {
            _ if a == b => Some(self.like(a, 0)),
            _ if self.is_zero(b) => Some(a),
            _ if self.is_ones(b) => Some(self.not(a)),
            (Some([inner]), ..) => Some(self.not(self.xor(inner, b))),
            (_, Some([inner]), _) => Some(self.not(self.xor(a, inner))),
            (.., Some([inner, number])) if self.is_number(number) && self.is_number(b) => {
                Some(self.xor(inner, self.xor(number, b)))
            }
            _ => None,
        }
    }

    /// Works on the two parts of an operand that is padded with a number, as where lanes or bytes are put together.
    fn piecewise(&self, node: &Node) -> Option<Term> {
        let joined = |term| self.parts::<2>(self.parts(term, &Kind::Not).map_or(term, |[inner]| inner), &Kind::Join);
        let [_, low] = node
            .operands
            .iter()
            .filter_map(|&it| joined(it))
            .find(|parts| parts.iter().any(|&it| self.is_number(it)))?;
        if !node.operands.iter().all(|&operand| joined(operand).is_some() || self.is_number(operand)) {
            return None;
        }
        let part = |low, width| {
            self.make(node.kind.clone(), width, &[0, 1].map(|at| self.slice(node.operands[at], low, width)))
        };
        let cut = self.width(low);
        Some(self.join(part(cut, node.width - cut), part(0, cut)))
    }

    /// Works on each arm of a choice, if that and the other operand have numbers. `needs_both` asks for two such arms, or
    /// one and a further choice, as in a counter.
    fn in_each_arm(&self, node: &Node, needs_both: bool) -> Option<Term> {
        let at = node.operands.iter().position(|&operand| !self.is_number(operand))?;
        let [condition, yes, no] =
            self.parts(node.operands[at], &Kind::Choose).filter(|_| self.is_number(node.operands[1 - at]))?;
        let is_fit = |arm| !needs_both || self.is_number(arm) || self.node(arm).kind == Kind::Choose;
        let arm = |arm| {
            let mut operands = node.operands.clone();
            operands[at] = arm;
            self.make(node.kind.clone(), node.width, &operands)
        };
        ((self.is_number(yes) || self.is_number(no)) && is_fit(yes) && is_fit(no))
            .then(|| self.choose(condition, arm(yes), arm(no)))
    }

    /// A costly operation on choices that all have one condition, as the phis of a block have, is made in each arm.
    fn lifted(&self, node: &Node) -> Option<Term> {
        let choices: Vec<[Term; 3]> =
            node.operands.iter().map(|&operand| self.parts(operand, &Kind::Choose)).collect::<Option<_>>()?;
        let is_shallow = |arm| {
            self.parts::<3>(arm, &Kind::Choose).is_none_or(|inner| self.parts::<3>(inner[2], &Kind::Choose).is_none())
        };
        let arm = |at: usize| {
            self.make(node.kind.clone(), node.width, &choices.iter().map(|choice| choice[at]).collect::<Vec<_>>())
        };
        let is_fit =
            choices.iter().all(|choice| choice[0] == choices[0][0] && is_shallow(choice[1]) && is_shallow(choice[2]));
        (is_fit && !self.has(choices[0][1], Traits::LOOSE)).then(|| self.choose(choices[0][0], arm(1), arm(2)))
    }

    fn simple_division(&self, node: &Node, a: Term, b: Term) -> Option<Term> {
        let (width, is_quotient) = (node.width, node.kind == Kind::UDiv);
        match self.as_number(b).as_ref().and_then(power_of_two) {
            _ if self.is_zero(a) || self.is_zero(b) => Some(if is_quotient { self.like(a, 0) } else { a }),
            Some(shift) if is_quotient => Some(self.make(Kind::LShr, width, &[a, self.like(a, shift)])),
            Some(_) => Some(self.and(a, self.sub(b, self.like(a, 1)))),
            None => (!is_quotient).then(|| self.by_polynomial(node)),
        }
    }

    fn simple_shift(&self, node: &Node, a: Term, b: Term) -> Option<Term> {
        let width = node.width;
        let shift = self.as_number(b).map(|number| number.small::<u32>().filter(|&shift| shift < width));
        Some(match (&node.kind, shift) {
            _ if self.is_zero(a) => a,
            (_, Some(None)) => self.like(a, 0),
            (_, Some(Some(0))) => a,
            (Kind::Shl, _) => self.by_polynomial(node),
            (Kind::LShr, Some(Some(shift))) => self.zero_extend(self.slice(a, shift, width - shift), width),
            (_, Some(Some(shift))) => self.make(Kind::Extend, width, &[self.slice(a, shift, width - shift)]),
            (_, None) => return None,
        })
    }

    fn simple_equal(&self, node: &Node, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        if a == b || width == 1 {
            return Some(self.not(self.slice(self.xor(a, b), 0, 1)));
        }
        if let Some(distance) = self.distance(a, b) {
            return Some(self.truth(distance.is_zero()));
        }
        let cut = |term| self.parts::<2>(term, &Kind::Join).map(|[_, low]| self.width(low));
        if let Some(cut) = cut(a).filter(|&own| self.is_number(b) || cut(b) == Some(own)) {
            let part = |low, width| self.equal(self.slice(a, low, width), self.slice(b, low, width));
            return Some(self.and(part(cut, width - cut), part(0, cut)));
        }
        self.in_each_arm(node, false).or_else(|| Some(self.equation(node)))
    }

    fn simple_choice(&self, condition: Term, yes: Term, no: Term) -> Option<Term> {
        let under = |arm| self.parts::<3>(arm, &Kind::Choose).filter(|inner| inner[0] == condition);
        Some(match (self.as_small(condition), self.parts(condition, &Kind::Not), under(yes), under(no)) {
            _ if yes == no => yes,
            (Some(holds), ..) => [no, yes][holds as usize],
            (_, Some([opposite]), ..) => self.choose(opposite, no, yes),
            (_, _, Some([_, yes, _]), _) => self.choose(condition, yes, no),
            (.., Some([_, _, no])) => self.choose(condition, yes, no),
            _ if self.width(yes) > 1 => return None,
            _ if self.is_zero(no) => self.and(condition, yes),
            _ if self.is_zero(yes) => self.and(self.not(condition), no),
            _ if self.is_ones(yes) => self.or(condition, no),
            _ if self.is_ones(no) => self.or(self.not(condition), yes),
            _ => return None,
        })
    }

    fn simple_slice(&self, whole: Term, low: u32, width: u32) -> Option<Term> {
        let (node, part) = (self.node(whole), |operand| self.slice(operand, low, width));
        let is_wiring = |&operand: &Term| matches!(self.node(operand).kind, Kind::Number(_) | Kind::Join);
        Some(match (&node.kind, &node.operands[..]) {
            _ if width == node.width => whole,
            (Kind::Slice(start), &[inner]) => self.slice(inner, start + low, width),
            (Kind::Join, &[upper, lower]) => match self.width(lower) {
                cut if low >= cut => self.slice(upper, low - cut, width),
                cut if low + width <= cut => part(lower),
                cut => self.join(self.slice(upper, 0, low + width - cut), self.slice(lower, low, cut - low)),
            },
            (Kind::Extend, &[inner]) => {
                let low = low.min(self.width(inner) - 1);
                self.make(Kind::Extend, width, &[self.slice(inner, low, width.min(self.width(inner) - low))])
            }
            (Kind::Not, &[inner]) if is_wiring(&inner) || width == 1 => self.not(part(inner)),
            (Kind::And | Kind::Xor, &[a, b]) if width == 1 && self.is_number(b) => {
                self.make(node.kind.clone(), 1, &[part(a), part(b)])
            }
            (Kind::Choose, &[condition, yes, no]) if is_wiring(&yes) && is_wiring(&no) => {
                self.choose(condition, part(yes), part(no))
            }
            _ => return None,
        })
    }

    fn simple_join(&self, high: Term, low: Term) -> Option<Term> {
        if let Some(whole) = self.fused(high, low) {
            return Some(whole);
        }
        if let Some([upper, lower]) = self.parts(low, &Kind::Join) {
            return self.fused(high, upper).map(|high| self.join(high, lower));
        }
        let [upper, lower] = self.parts(high, &Kind::Join)?;
        self.fused(lower, low).map(|low| self.join(upper, low))
    }

    /// Two neighbours as one term that is no join.
    fn fused(&self, high: Term, low: Term) -> Option<Term> {
        let (upper, lower) = (self.node(high), self.node(low));
        let width = upper.width + lower.width;
        match (&upper.kind, &lower.kind) {
            (Kind::Number(_), Kind::Number(_)) => Some(self.join(high, low)),
            (&Kind::Slice(above), &Kind::Slice(start))
                if upper.operands == lower.operands && above == start + lower.width =>
            {
                Some(self.slice(lower.operands[0], start, width))
            }
            (Kind::Choose, Kind::Choose) if upper.operands[0] == lower.operands[0] => {
                let [yes, no] = [1, 2].map(|arm| self.join(upper.operands[arm], lower.operands[arm]));
                Some(self.choose(upper.operands[0], yes, no))
            }
            _ => None,
        }
    }
}
