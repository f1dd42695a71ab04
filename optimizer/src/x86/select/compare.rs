//! Compares, and the branches and `select` that read their flags.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate, Op, Type, Value};

use super::builder::Source;
use super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Arg;
use crate::x86::machine::Mnemonic::{Conditional, Plain, Sized};
use crate::x86::registers::{Cc, Condition, Size};
use crate::x86::scalar::Scalar;

/// A branch on more compares than this computes their value instead.
const MOST_JUMPS: usize = 4;

pub(super) fn int_cc(predicate: IntPredicate) -> Cc {
    use Cc::*;
    [Equal, NotEqual, Below, AboveOrEqual, Above, BelowOrEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
        [predicate as usize]
}

/// One `cmp` or `test` whose operands are ready.
struct Test {
    name: &'static str,
    size: Size,
    left: Source,
    right: Source,
    cc: Cc,
}

impl Selector<'_> {
    /// A compare that is better made again than kept as a value: it is near, or needs only one register.
    fn as_compare(&self, value: Value) -> Option<(Op, Value, Value)> {
        let (op @ (Op::ICmp(_) | Op::FCmp(_)), &[left, right]) = self.function.definition(value)? else { return None };
        let is_near = self.function.block_of(value.inst()?) == self.block;
        let is_cheap = match self.scalar(left).ok()? {
            Scalar::Int(_) => is_near || self.number(right).is_some(),
            Scalar::Float(_) | Scalar::Wide(..=128) => is_near,
            _ => false,
        };
        is_cheap.then_some((op, left, right))
    }

    /// Sets the flags from an `i1`. Nothing that changes them may come before their use.
    pub(super) fn condition(&mut self, value: Value) -> Result<Condition> {
        if let Some((Op::Binary(BinaryOp::Xor), &[opposite, mask])) = self.sole_use(value)
            && self.number(mask) == Some(-1)
            && let Some((op, left, right)) = self.as_compare(opposite)
        {
            return self.compare(op, left, right).map(Condition::negated);
        }
        let register = self.register(value)?;
        match (self.code.flags_in, self.as_compare(value)) {
            (Some((known, cc)), _) if known == register => Ok(Condition::Is(cc)),
            (_, Some((op, left, right))) => self.compare(op, left, right),
            _ => {
                self.code.test(Sized("test"), Size::Byte, register, 1);
                Ok(Condition::Is(Cc::NotEqual))
            }
        }
    }

    /// An `and` or an `or` of two `i1`, in either spelling, which nothing else uses.
    fn as_junction(&self, value: Value) -> Option<(BinaryOp, [Value; 2])> {
        match self.sole_use(value)? {
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[left, right]) => Some((op, [left, right])),
            (Op::Select, &[left, right, no]) if self.number(no) == Some(0) => Some((BinaryOp::And, [left, right])),
            (Op::Select, &[left, yes, right]) if self.number(yes) == Some(-1) => Some((BinaryOp::Or, [left, right])),
            _ => None,
        }
    }

    /// Like [`Self::condition`], but each part of a conjunction or a disjunction gets a jump of its own. All but the
    /// last are in the open instruction, which the caller ends the block with.
    pub(super) fn branch_condition(&mut self, value: Value) -> Result<Condition> {
        let Some((op, [first, second])) = self.as_junction(value) else { return self.condition(value) };
        let (mut pending, mut parts) = (vec![second, first], Vec::new());
        while let Some(part) = pending.pop() {
            match self.as_junction(part) {
                Some((inner, [first, second])) if inner == op && pending.len() + parts.len() + 2 <= MOST_JUMPS => {
                    pending.extend([second, first]);
                }
                _ => parts.push(part),
            }
        }
        let tests = parts.into_iter().map(|part| self.test_of(part)).collect::<Result<Vec<_>>>()?;
        let mut last: Option<Cc> = None;
        for Test { name, size, left, right, cc } in tests {
            if let Some(earlier) = last.replace(cc) {
                let (cc, successor) = if op == BinaryOp::And { (earlier.negated(), 1) } else { (earlier, 0) };
                self.code.line(Conditional("j", cc), [Arg::Successor(successor)]);
            }
            self.code.open_test(Sized(name), size, left, right);
        }
        Ok(Condition::Is(last.expect("a junction has parts")))
    }

    fn test_of(&mut self, value: Value) -> Result<Test> {
        match self.as_compare(value) {
            Some((Op::ICmp(predicate), left, right)) if let Scalar::Int(bits) = self.scalar(left)? => {
                self.integer_test(predicate, bits, left, right)
            }
            _ => Ok(Test {
                name: "test",
                size: Size::Byte,
                left: self.register(value)?.into(),
                right: 1.into(),
                cc: Cc::NotEqual,
            }),
        }
    }

    pub(super) fn compare(&mut self, op: Op, left: Value, right: Value) -> Result<Condition> {
        match (op, self.scalar(left)?) {
            (Op::ICmp(predicate), Scalar::Wide(_)) => self.wide_compare(predicate, left, right).map(Condition::Is),
            (Op::ICmp(predicate), scalar) => {
                let Test { name, size, left, right, cc } = self.integer_test(predicate, scalar.bits(), left, right)?;
                self.code.test(Sized(name), size, left, right);
                Ok(Condition::Is(cc))
            }
            (Op::FCmp(predicate), _) => self.float_compare(predicate, left, right),
            _ => crate::x86::unsupported(format!("`{}` as a compare", op.name())),
        }
    }

    fn integer_test(&mut self, predicate: IntPredicate, bits: u32, left: Value, right: Value) -> Result<Test> {
        if self.number(left).is_some() && self.number(right).is_none() {
            return self.integer_test(predicate.swapped(), bits, right, left);
        }
        let (size, cc) = (Size::holding(bits), int_cc(predicate));
        if size.bits() != bits {
            let (size, signed) = (Size::working(bits), predicate.is_signed());
            let (left, right) = (self.extended(left, signed, size)?.into(), self.extended(right, signed, size)?.into());
            return Ok(Test { name: "cmp", size, left, right, cc });
        }
        let (name, left, right) = match self.sole_use(left) {
            Some((Op::Binary(BinaryOp::And), &[value, mask])) if self.number(right) == Some(0) => ("test", value, mask),
            _ => ("cmp", left, right),
        };
        let (left, right) = match self.in_memory(left, size) {
            Some(address) => (Source::Memory(address), self.source(right)?),
            None => (self.register(left)?.into(), self.operand(right, size)?),
        };
        Ok(Test { name, size, left, right, cc })
    }

    /// An unordered compare looks like "below and equal", so "above" is ordered and "below" is not.
    fn float_compare(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Result<Condition> {
        use FloatPredicate::*;
        let condition = match predicate {
            Olt | Ole | Ugt | Uge => return self.float_compare(predicate.swapped(), right, left),
            False | True => return self.condition(self.context.bool(predicate == True).into()),
            Oeq => Condition::Both(Cc::Equal, Cc::NoParity),
            Une => Condition::Either(Cc::NotEqual, Cc::Parity),
            Ogt => Condition::Is(Cc::Above),
            Oge => Condition::Is(Cc::AboveOrEqual),
            Ult => Condition::Is(Cc::Below),
            Ule => Condition::Is(Cc::BelowOrEqual),
            One => Condition::Is(Cc::NotEqual),
            Ueq => Condition::Is(Cc::Equal),
            Ord => Condition::Is(Cc::NoParity),
            Uno => Condition::Is(Cc::Parity),
        };
        match self.scalar(left)? {
            Scalar::Float(precision) => {
                let (left, right) = (self.register(left)?, self.operand(right, precision.size())?);
                self.code.test(Plain(precision.pick("ucomiss", "ucomisd")), precision.size(), left, right);
            }
            Scalar::Extended => self.x87_compare(left, right)?,
            Scalar::Quad => return self.quad_compare(predicate, left, right),
            _ => {
                let (left, right) = (self.as_format(left, Type::FLOAT)?, self.as_format(right, Type::FLOAT)?);
                return self.float_compare(predicate, left, right);
            }
        }
        Ok(condition)
    }

    pub(super) fn select_value(&mut self, condition: Value, yes: Value, no: Value) -> Result<Registers> {
        match (self.ty(yes), self.as_compare(condition)) {
            (Type::I1, _) if self.number(no) == Some(0) => {
                return self.integer_binary(BinaryOp::And, 1, condition, yes).map(one);
            }
            (Type::I1, _) if self.number(yes) == Some(-1) => {
                return self.integer_binary(BinaryOp::Or, 1, condition, no).map(one);
            }
            // These instructions give their second operand unless the first is less, or greater.
            (_, Some((Op::FCmp(predicate @ (FloatPredicate::Olt | FloatPredicate::Ogt)), left, right)))
                if [left, right] == [yes, no] || [left, right] == [no, yes] =>
            {
                let (precision, takes_less) =
                    (self.precision(yes)?, (predicate == FloatPredicate::Olt) == (left == yes));
                let name = if takes_less { precision.pick("minss", "minsd") } else { precision.pick("maxss", "maxsd") };
                let (yes, no) = (self.register(yes)?, self.operand(no, precision.size())?);
                return Ok(one(self.code.binary(Plain(name), precision.size(), yes, no)));
            }
            _ => {}
        }
        let (yes, no) = (self.registers(yes)?, self.registers(no)?);
        let condition = self.condition(condition)?;
        Ok(self.choose_each(condition, &yes, &no))
    }

    pub(super) fn choose_each(&mut self, condition: Condition, yes: &Registers, no: &Registers) -> Registers {
        yes.iter().zip(no).map(|(&yes, &no)| self.code.choose(condition, yes, no)).collect()
    }
}
