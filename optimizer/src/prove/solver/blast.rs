//! Terms as bits. A costly operation starts as bits that may be anything, and is tied down only as far as solutions cheat.

use batsat::Lit;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gates::{Bits, Gates};
use crate::prove::limits::{Attempt, Deadline, unsupported};
use crate::prove::terms::{Kind, Random, Term, Terms};
use crate::semantics::number::Number;

/// An operation with no circuit is learnt one value at a time, so often at most.
const MAX_POINTS: u32 = 200;

pub(super) struct Blaster<'a> {
    t: &'a Terms,
    deadline: Deadline<'a>,
    pub(super) gates: Gates<'a>,
    bits: FxHashMap<Term, Bits>,
    /// The variables, and the operations that have no circuit yet.
    loose: Vec<Term>,
    /// The pairs that are known to agree where their operands do.
    linked: FxHashSet<(Term, Term)>,
    points: u32,
    /// With this, a variable's bits do not all start as 0, so a solution has few equal values.
    random: Option<Random>,
}

impl<'a> Blaster<'a> {
    pub(super) fn new(t: &'a Terms, deadline: Deadline<'a>, random: Option<Random>) -> Self {
        let (bits, loose, linked) = Default::default();
        Self { t, deadline, gates: Gates::new(deadline), bits, loose, linked, points: 0, random }
    }

    pub(super) fn literal(&mut self, condition: Term) -> Attempt<Lit> {
        self.blast(condition).map(|()| self.bits[&condition][0])
    }

    pub(super) fn require(&mut self, condition: Term) -> Attempt {
        self.literal(condition).map(|literal| self.gates.require(&[literal]))
    }

    fn blast(&mut self, root: Term) -> Attempt {
        for (count, term) in self.t.cone(&[root], |term| !self.bits.contains_key(&term)).into_iter().enumerate() {
            let node = self.t.node(term);
            self.gates.check_room(16 * node.width as usize)?;
            if count % 64 == 63 {
                self.deadline.check()?;
            }
            let bits = match node.kind {
                Kind::Variable(_) | Kind::Apply(_) | Kind::Float(..) | Kind::Mul | Kind::UDiv | Kind::URem => {
                    self.loose.push(term);
                    (0..node.width).map(|_| self.fresh(node.width > 1)).collect()
                }
                _ => self.circuit(term),
            };
            self.bits.insert(term, bits);
        }
        Ok(())
    }

    fn fresh(&mut self, may_flip: bool) -> Lit {
        let literal = self.gates.fresh();
        if self.random.as_mut().is_some_and(|random| may_flip && random.next() & 1 == 1) { !literal } else { literal }
    }

    fn circuit(&mut self, term: Term) -> Bits {
        let node = self.t.node(term);
        let operands: Vec<&[Lit]> = node.operands.iter().map(|operand| &self.bits[operand][..]).collect();
        self.gates.circuit(&node.kind, node.width as usize, &operands)
    }

    /// In the last solution.
    fn value(&self, term: Term) -> Number {
        let (bits, mut value) = (&self.bits[&term], BigUint::ZERO);
        (0..).zip(bits).filter(|&(_, &bit)| self.gates.value(bit)).for_each(|(at, _)| value.set_bit(at, true));
        Number::new(bits.len() as u32, value.into())
    }

    /// Of the last solution: each loose term, the values of its operands, and its own.
    pub(super) fn solution(&self) -> Vec<(Term, Vec<Number>, Number)> {
        let operands = |term| self.t.node(term).operands.iter().map(|&operand| self.value(operand)).collect();
        self.loose.iter().map(|&term| (term, operands(term), self.value(term))).collect()
    }

    /// Rules out that one operation gives two results for the same operands, where the solution has it so.
    pub(super) fn link(&mut self, solution: &[(Term, Vec<Number>, Number)]) -> Attempt<bool> {
        let (t, count) = (self.t, self.linked.len());
        let mut first = FxHashMap::default();
        for (term, values, result) in solution.iter().filter(|(_, values, _)| !values.is_empty()) {
            let node = t.node(*term);
            let mut operands: Vec<(&Number, Term)> = values.iter().zip(node.operands.iter().copied()).collect();
            if node.kind.is_commutative() {
                operands.sort_by_key(|operand| operand.0.unsigned());
            }
            let (values, operands): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
            let (other, others, theirs) =
                first.entry((node.kind.clone(), values)).or_insert((*term, operands.clone(), result)).clone();
            if theirs != result && self.linked.insert((other, *term)) {
                let same = |order: &mut dyn Iterator<Item = &Term>| {
                    t.all(operands.iter().zip(order).map(|(&a, &b)| t.equal(a, b)))
                };
                let crossed = if node.kind.is_commutative() { same(&mut others.iter().rev()) } else { t.truth(false) };
                let agree = self.literal(t.or(same(&mut others.iter()), crossed))?;
                self.equate(term, &other, agree);
            }
        }
        Ok(self.linked.len() > count)
    }

    fn equate(&mut self, one: &Term, other: &Term, condition: Lit) {
        for (&a, &b) in self.bits[one].iter().zip(&self.bits[other]) {
            self.gates.require(&[!condition, !a, b]);
            self.gates.require(&[!condition, a, !b]);
        }
    }

    /// Says what the operations really compute, where the solution has it wrong.
    pub(super) fn define(&mut self, solution: &[(Term, Vec<Number>, Number)]) -> Attempt<bool> {
        let (t, mut defined, points) = (self.t, FxHashSet::default(), self.points);
        for (term, values, result) in solution {
            let node = t.node(*term);
            let Some(right) = node.kind.compute(node.width, values).filter(|right| right != result) else { continue };
            self.deadline.check()?;
            let bits = match node.kind {
                Kind::Float(op, format) if let Some(circuit) = t.circuit(op, format, &node.operands) => {
                    self.blast(circuit).map(|()| self.bits[&circuit].clone())?
                }
                Kind::Float(..) => {
                    self.learn(*term, values, right)?;
                    continue;
                }
                _ => self.gates.check_room(4 * (node.width as usize).pow(2)).map(|()| self.circuit(*term))?,
            };
            for (&a, b) in self.bits[term].iter().zip(bits) {
                self.gates.require(&[!a, b]);
                self.gates.require(&[a, !b]);
            }
            defined.insert(*term);
        }
        self.loose.retain(|term| !defined.contains(term));
        Ok(!defined.is_empty() || self.points > points)
    }

    fn learn(&mut self, term: Term, operands: &[Number], result: Number) -> Attempt {
        self.points += 1;
        if self.points > MAX_POINTS {
            return Err(unsupported("`frem` or arithmetic on `x86_fp80`, beyond single values"));
        }
        let (t, node) = (self.t, self.t.node(term));
        let here = t.all(
            node.operands.iter().zip(operands).map(|(&operand, value)| t.equal(operand, t.constant(value.clone()))),
        );
        self.require(t.or(t.not(here), t.equal(term, t.constant(result))))
    }
}
