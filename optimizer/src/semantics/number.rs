//! Integers of any width, with operations that wrap.

use ir_syntax::ir::{BinaryOp, IntPredicate};
use ir_syntax::meaning::Sign;
use num_bigint::{BigInt, BigUint};

use crate::semantics::domain::Count;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    pub(crate) width: u32,
    /// Below 2 to the width.
    value: BigUint,
}

impl Number {
    pub(crate) fn new(width: u32, value: BigInt) -> Self {
        let fits = value.sign() != num_bigint::Sign::Minus && value.bits() <= width.into();
        let wrapped = if fits { value } else { value & ((BigInt::from(1) << width) - 1) };
        Self { width, value: wrapped.into_parts().1 }
    }

    pub(crate) fn read(&self, sign: Sign) -> BigInt {
        let unsigned = BigInt::from(self.value.clone());
        let is_negative = sign.is_signed() && self.value.bits() == self.width.into();
        if is_negative { unsigned - (BigInt::from(1) << self.width) } else { unsigned }
    }

    pub(crate) fn unsigned(&self) -> &BigUint {
        &self.value
    }

    pub(crate) fn small<T: for<'a> TryFrom<&'a BigUint>>(&self) -> Option<T> {
        T::try_from(&self.value).ok()
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.value == BigUint::ZERO
    }

    pub(crate) fn is_all_ones(&self) -> bool {
        self.value.trailing_ones() == self.width.into()
    }

    /// A division by zero and an oversized shift give 0.
    pub(crate) fn compute(&self, op: BinaryOp, other: &Self) -> Self {
        use BinaryOp::*;
        let sign = if matches!(op, SDiv | SRem | AShr) { Sign::Signed } else { Sign::Unsigned };
        let (a, b) = (self.read(sign), other.read(sign));
        let distance = other.small::<u32>().filter(|&distance| distance < self.width);
        let exact = match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            UDiv | SDiv if !other.is_zero() => a / b,
            URem | SRem if !other.is_zero() => a % b,
            Shl if let Some(distance) = distance => a << distance,
            LShr | AShr if let Some(distance) = distance => a >> distance,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            _ => BigInt::ZERO,
        };
        Self::new(self.width, exact)
    }

    pub(crate) fn compare(&self, test: IntPredicate, other: &Self) -> bool {
        use IntPredicate::*;
        let sign = if test.is_signed() { Sign::Signed } else { Sign::Unsigned };
        let order = self.read(sign).cmp(&other.read(sign));
        match test {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
        }
    }

    pub(crate) fn count(&self, what: Count) -> Self {
        let count = match what {
            Count::Ones => self.value.count_ones(),
            Count::LeadingZeros => u64::from(self.width) - self.value.bits(),
            Count::TrailingZeros => self.value.trailing_zeros().unwrap_or(self.width.into()),
        };
        Self::new(self.width, count.into())
    }

    pub(crate) fn reverse(&self, unit: u32) -> Self {
        let mut value = BigUint::ZERO;
        for bit in (0..self.width).filter(|&bit| self.value.bit(bit.into())) {
            value.set_bit(((self.width / unit).saturating_sub(bit / unit + 1) * unit + bit % unit).into(), true);
        }
        Self { value, ..*self }
    }
}
