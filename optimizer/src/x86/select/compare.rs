//! Compares, and the `select` that reads their flags.

use cranelift_entity::SecondaryMap;
use ir_syntax::ir::{FloatPredicate, Function, Inst, IntPredicate, Op, Value};

use super::builder::Source;
use super::{Registers, Selector};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::registers::{Cc, Condition, Size};
use crate::x86::scalar::Scalar;

/// Whether each instruction is a compare whose value is never needed in a register.
pub(super) fn fused_compares(function: &Function) -> SecondaryMap<Inst, bool> {
    let mut fused = SecondaryMap::with_capacity(function.inst_capacity());
    function.all_insts().for_each(|inst| fused[inst] = matches!(function.op(inst), Op::ICmp(_) | Op::FCmp(_)));
    for user in function.all_insts().filter(|&user| !function.op(user).is_debug()) {
        for (index, operand) in function.operands(user).iter().enumerate() {
            let Some(inst) = operand.inst() else { continue };
            let reads_flags = index == 0 && matches!(function.op(user), Op::Br | Op::Select);
            fused[inst] &= reads_flags && function.block_of(inst) == function.block_of(user);
        }
    }
    fused
}

pub(super) fn int_cc(predicate: IntPredicate) -> Cc {
    use Cc::*;
    [Equal, NotEqual, Below, AboveOrEqual, Above, BelowOrEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
        [predicate as usize]
}

impl Selector<'_> {
    /// Sets the flags from an `i1`. Nothing that changes them may come before their use.
    pub(super) fn condition(&mut self, value: Value) -> Result<Condition> {
        match self.function.definition(value) {
            Some((op @ (Op::ICmp(_) | Op::FCmp(_)), &[left, right]))
                if value.inst().is_some_and(|inst| self.function.block_of(inst) == self.block) =>
            {
                self.compare(op, left, right)
            }
            _ => {
                let register = self.register(value)?;
                self.code.test(Sized("test"), Size::Byte, register, 1);
                Ok(Condition::Is(Cc::NotEqual))
            }
        }
    }

    pub(super) fn compare(&mut self, op: Op, left: Value, right: Value) -> Result<Condition> {
        match (op, self.scalar(left)?) {
            (Op::ICmp(predicate), Scalar::Wide(_)) => self.wide_compare(predicate, left, right).map(Condition::Is),
            (Op::ICmp(predicate), scalar) => {
                self.integer_compare(predicate, scalar.bits(), left, right).map(Condition::Is)
            }
            (Op::FCmp(predicate), _) => self.float_compare(predicate, left, right),
            _ => crate::x86::unsupported(format!("`{}` as a compare", op.name())),
        }
    }

    fn integer_compare(&mut self, predicate: IntPredicate, bits: u32, left: Value, right: Value) -> Result<Cc> {
        if self.number(left).is_some() && self.number(right).is_none() {
            return self.integer_compare(predicate.swapped(), bits, right, left);
        }
        let (size, left, right) = if Size::holding(bits).bits() == bits {
            (Size::holding(bits), self.register(left)?, self.source(right)?)
        } else {
            let size = Size::working(bits);
            (
                size,
                self.extended(left, predicate.is_signed(), size)?,
                self.extended(right, predicate.is_signed(), size)?.into(),
            )
        };
        match right {
            Source::Immediate(0) => self.code.test(Sized("test"), size, left, left),
            _ => self.code.test(Sized("cmp"), size, left, right),
        }
        Ok(int_cc(predicate))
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
        let (precision, left, right) = (self.precision(left)?, self.register(left)?, self.register(right)?);
        self.code.test(Plain(precision.pick("ucomiss", "ucomisd")), precision.size(), left, right);
        Ok(condition)
    }

    pub(super) fn select_value(&mut self, condition: Value, yes: Value, no: Value) -> Result<Registers> {
        let (yes, no) = (self.registers(yes)?, self.registers(no)?);
        let condition = self.condition(condition)?;
        Ok(self.choose_each(condition, &yes, &no))
    }

    pub(super) fn choose_each(&mut self, condition: Condition, yes: &Registers, no: &Registers) -> Registers {
        yes.iter().zip(no).map(|(&yes, &no)| self.code.choose(condition, yes, no)).collect()
    }
}
