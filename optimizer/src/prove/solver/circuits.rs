//! Operations on words, as gates.

use batsat::Lit;

use super::gates::{Bits, Gates};
use crate::prove::terms::Kind;

pub(super) fn inverted(bits: &[Lit]) -> Bits {
    bits.iter().map(|&bit| !bit).collect()
}

impl Gates<'_> {
    /// For every kind but a variable, an unknown function and a float operation.
    pub(super) fn circuit(&mut self, kind: &Kind, width: usize, operands: &[&[Lit]]) -> Bits {
        let (zero, one) = (self.constant(false), self.constant(true));
        match (kind, operands) {
            (Kind::Number(number), _) => {
                (0..width as u64).map(|bit| self.constant(number.unsigned().bit(bit))).collect()
            }
            (Kind::Not, [a]) => inverted(a),
            (Kind::And, [a, b]) => a.iter().zip(*b).map(|(&a, &b)| self.and(a, b)).collect(),
            (Kind::Xor, [a, b]) => a.iter().zip(*b).map(|(&a, &b)| self.xor(a, b)).collect(),
            (Kind::Add, [a, b]) => self.add(a, b, zero).0,
            (Kind::Sub, [a, b]) => self.add(a, &inverted(b), one).0,
            (Kind::Mul, [a, b]) => self.multiply(a, b),
            (Kind::UDiv, [a, b]) => self.divide(a, b).0,
            (Kind::URem, [a, b]) => self.divide(a, b).1,
            (Kind::Shl | Kind::LShr | Kind::AShr, [a, b]) => self.shift(kind, a, b),
            (Kind::Equal, [a, b]) => vec![self.equal(a, b)],
            (Kind::Less, [a, b]) => vec![self.less(a, b)],
            (Kind::Choose, [condition, yes, no]) => self.choose_word(condition[0], yes, no),
            (&Kind::Slice(low), [whole]) => whole[low as usize..][..width].to_vec(),
            (Kind::Join, [high, low]) => [*low, *high].concat(),
            (Kind::Extend, [a]) => (0..width).map(|bit| a[bit.min(a.len() - 1)]).collect(),
            _ => unreachable!("such a term has no circuit"),
        }
    }

    fn choose_word(&mut self, condition: Lit, yes: &[Lit], no: &[Lit]) -> Bits {
        yes.iter().zip(no).map(|(&yes, &no)| self.choose(condition, yes, no)).collect()
    }

    fn any(&mut self, bits: &[Lit]) -> Lit {
        match bits {
            [] => self.constant(false),
            &[only] => only,
            _ => {
                let (low, high) = (self.any(&bits[..bits.len() / 2]), self.any(&bits[bits.len() / 2..]));
                self.or(low, high)
            }
        }
    }

    pub(super) fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences: Bits = a.iter().zip(b).map(|(&a, &b)| self.xor(a, b)).collect();
        !self.any(&differences)
    }

    fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        !a.iter().zip(b).fold(self.constant(true), |carry, (&a, &b)| self.carry(a, !b, carry))
    }

    /// The same gate whichever of the two comes first, so that sums and comparisons share their chains.
    fn carry(&mut self, a: Lit, b: Lit, carry: Lit) -> Lit {
        let differ = self.xor(a, b);
        self.choose(differ, carry, a.min(b))
    }

    /// With the carry out.
    fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> (Bits, Lit) {
        let mut sum = Vec::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.carry(a, b, carry);
        }
        (sum, carry)
    }

    /// A run of known ones in `b` costs one subtraction and one addition.
    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Bits {
        let (zero, one) = (self.constant(false), self.constant(true));
        let (mut product, mut at) = (vec![zero; a.len()], 0);
        let mut add_row = |gates: &mut Self, at: usize, row: &[Lit], carry| {
            let sum = gates.add(&product[at..], row, carry).0;
            product[at..].copy_from_slice(&sum);
        };
        while at < b.len() {
            let run = b[at..].iter().take_while(|&&bit| bit == one).count();
            if run > 2 {
                add_row(self, at, &inverted(a), one);
                add_row(self, at + run, a, zero);
                at += run;
            } else {
                let row: Bits = a[..a.len() - at].iter().map(|&bit| self.and(bit, b[at])).collect();
                add_row(self, at, &row, zero);
                at += 1;
            }
        }
        product
    }

    /// Long division. The remainder so far has no more bits than have been brought down, or than the divisor can have.
    fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Bits, Bits) {
        let (zero, one) = (self.constant(false), self.constant(true));
        let divisor_bits = b.iter().rposition(|&bit| bit != zero).map_or(1, |top| top + 1);
        let (mut quotient, mut rest): (Bits, Bits) = (vec![zero; a.len()], Vec::new());
        for at in (0..a.len()).rev() {
            rest.insert(0, a[at]);
            let low: Bits = b.iter().copied().chain([zero]).take(rest.len()).collect();
            let (difference, is_enough) = self.add(&rest, &inverted(&low), one);
            let is_too_long = self.any(b.get(rest.len()..).unwrap_or_default());
            quotient[at] = self.and(is_enough, !is_too_long);
            rest = self.choose_word(quotient[at], &difference, &rest);
            rest.truncate(divisor_bits);
        }
        rest.resize(a.len(), zero);
        let is_proper = self.any(b);
        (self.choose_word(is_proper, &quotient, &vec![zero; a.len()]), self.choose_word(is_proper, &rest, a))
    }

    fn shift(&mut self, kind: &Kind, a: &[Lit], distance: &[Lit]) -> Bits {
        let (width, zero) = (a.len(), self.constant(false));
        let (mut bits, fill) = (a.to_vec(), if *kind == Kind::AShr { a[width - 1] } else { zero });
        for (step, &condition) in (0..).map(|power| 1usize << power).take_while(|&step| step < width).zip(distance) {
            let source = |at: usize| if *kind == Kind::Shl { at.checked_sub(step) } else { Some(at + step) };
            let moved: Bits =
                (0..width).map(|at| source(at).and_then(|it| bits.get(it).copied()).unwrap_or(fill)).collect();
            bits = self.choose_word(condition, &moved, &bits);
        }
        let last: Bits =
            (0..width).map(|bit| self.constant((width - 1).checked_shr(bit as u32).unwrap_or(0) & 1 == 1)).collect();
        let is_too_far = self.less(&last, distance);
        self.choose_word(is_too_far, &vec![zero; width], &bits)
    }
}
