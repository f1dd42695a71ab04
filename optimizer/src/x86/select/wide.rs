//! Arithmetic on integers of more than 64 bits, limb by limb.

use ir_syntax::ir::{BinaryOp, IntPredicate, Type, Value};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::compare::int_cc;
use super::{Registers, Selector};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Conditional, Label, Sized};
use crate::x86::machine::{Arg, Purpose};
use crate::x86::registers::Cc;
use crate::x86::registers::Size::{Long, Quad};
use crate::x86::scalar::Scalar;

impl Selector<'_> {
    /// Any integer, extended or cut to so many limbs.
    pub(super) fn limbs(&mut self, value: Value, signed: bool, count: usize) -> Result<Registers> {
        let mut limbs = self.registers(value)?;
        if let (Some(top), bits) = (limbs.last_mut(), self.width(value)) {
            *top = self.code.extend(*top, (bits - 1) % 64 + 1, signed, Quad);
        }
        let fill = self.fill(&limbs, signed);
        limbs.resize(count, fill);
        Ok(limbs)
    }

    /// What the limbs above these hold.
    fn fill(&mut self, limbs: &[VReg], signed: bool) -> VReg {
        if signed { self.code.alu("sar", Quad, limbs[limbs.len() - 1], 63) } else { self.code.constant(0) }
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Registers> {
        use BinaryOp::*;
        let count = self.scalar(left)?.registers();
        match op {
            UDiv | SDiv | URem | SRem => self.wide_division(op, left, right),
            Shl | LShr | AShr => {
                let value = if op == Shl { self.registers(left)? } else { self.limbs(left, op == AShr, count)? };
                let literal = self.function.constant(right).and_then(|count| u32::try_from(count.as_big()?).ok());
                let count = match literal {
                    Some(literal) => Source::Immediate((literal % (64 * count as u32)) as i32),
                    None => self.register(right)?.into(),
                };
                Ok(self.wide_shift(op, value, count))
            }
            _ => {
                let (left, right) = (self.registers(left)?, self.registers(right)?);
                Ok(match op {
                    Mul => self.wide_multiply(&left, &right),
                    Add | Sub => self.with_carry(op, &left, &right),
                    _ => left
                        .iter()
                        .zip(right)
                        .map(|(&left, right)| self.code.alu(op.as_str(), Quad, left, right))
                        .collect(),
                })
            }
        }
    }

    /// A sum or a difference. The flags go from each limb to the next, and are left as the last sets them.
    pub(super) fn with_carry(&mut self, op: BinaryOp, left: &[VReg], right: &[VReg]) -> Registers {
        let names = if op == BinaryOp::Add { ["add", "adc"] } else { ["sub", "sbb"] };
        (0..left.len()).map(|limb| self.carrying(names[limb.min(1)], left[limb], right[limb])).collect()
    }

    fn carrying(&mut self, name: &'static str, left: VReg, right: impl Into<Source>) -> VReg {
        let result = self.code.alu(name, Quad, left, right);
        self.code.keep_last(Purpose::Flags);
        result
    }

    /// Long multiplication, without the limbs that are known to be zero.
    fn wide_multiply(&mut self, left: &[VReg], right: &[VReg]) -> Registers {
        let mut sums: Vec<Option<VReg>> = vec![None; left.len()];
        for (row, &factor) in
            left.iter().enumerate().filter(|&(_, &limb)| self.code.significant(limb) > 0).collect::<Vec<_>>()
        {
            let mut carry = None;
            for (column, &other) in (row..left.len()).zip(right) {
                let addends = [carry.take(), sums[column]].into_iter().flatten();
                if column + 1 == left.len() {
                    let product =
                        (self.code.significant(other) > 0).then(|| self.code.alu("imul", Quad, factor, other));
                    sums[column] = addends.chain(product).reduce(|sum, addend| self.code.alu("add", Quad, sum, addend));
                    continue;
                }
                let (mut low, mut high) = self.multiply_fully(Quad, false, factor, other);
                for addend in addends {
                    low = self.carrying("add", low, addend);
                    high = self.carrying("adc", high, 0);
                }
                (sums[column], carry) = (Some(low), Some(high));
            }
        }
        sums.into_iter().map(|sum| sum.unwrap_or_else(|| self.code.constant(0))).collect()
    }

    /// Shifts by the count modulo 64, then moves whole limbs for each higher bit that is set in it.
    fn wide_shift(&mut self, op: BinaryOp, mut limbs: Registers, count: Source) -> Registers {
        let fill = self.fill(&limbs, op == BinaryOp::AShr);
        let (single, double) = match op {
            BinaryOp::Shl => ("shl", "shld"),
            BinaryOp::LShr => ("shr", "shrd"),
            _ => ("sar", "shrd"),
        };
        // From here on, bits move towards the front.
        if op == BinaryOp::Shl {
            limbs.reverse();
        }
        if !matches!(count, Source::Immediate(count) if count % 64 == 0) {
            for index in 0..limbs.len() {
                limbs[index] = match limbs.get(index + 1) {
                    Some(&next) => self.shift_double(double, Quad, limbs[index], next, count),
                    None => self.shift(single, Quad, limbs[index], count),
                };
            }
        }
        let moved = |limbs: &Registers, by: usize| -> Registers {
            (0..limbs.len()).map(|index| limbs.get(index + by).copied().unwrap_or(fill)).collect()
        };
        match count {
            Source::Immediate(count) => limbs = moved(&limbs, count as usize / 64),
            _ => {
                for by in (0..limbs.len().next_power_of_two().ilog2()).map(|bit| 1 << bit) {
                    self.code.test(Sized("test"), Long, count, 64 * by as i32);
                    let far = moved(&limbs, by);
                    limbs = far
                        .into_iter()
                        .zip(limbs)
                        .map(|(far, near)| self.code.choose_if(Cc::NotEqual, far, near))
                        .collect();
                }
            }
        }
        if op == BinaryOp::Shl {
            limbs.reverse();
        }
        limbs
    }

    fn wide_division(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Registers> {
        use BinaryOp::{SDiv, SRem, Sub, UDiv, URem, Xor};
        let (signed, wants_quotient) = (matches!(op, SDiv | SRem), matches!(op, UDiv | SDiv));
        if self.width(left) <= 128 {
            let operands = [self.resized(left, 128, signed)?, self.resized(right, 128, signed)?];
            let name = [["__umodti3", "__modti3"], ["__udivti3", "__divti3"]][usize::from(wants_quotient)];
            return self.library_call(name[usize::from(signed)], Type::I128, &operands);
        }
        if !signed {
            return self.long_division(left, right, wants_quotient);
        }
        let (dividend, divisor) = (self.absolute(left)?, self.absolute(right)?);
        let magnitude = self.binary(if wants_quotient { UDiv } else { URem }, dividend, divisor)?;
        let sign = if wants_quotient { self.binary(Xor, left, right)? } else { left };
        let negated = self.binary(Sub, self.int(self.ty(left), 0), magnitude)?;
        let is_negative = self.icmp_with(IntPredicate::Slt, sign, 0)?;
        self.select_value(is_negative, negated, magnitude)
    }

    /// A bit at a time, in memory. The dividend shifts into the remainder, and the quotient takes its place.
    fn long_division(&mut self, left: Value, right: Value, wants_quotient: bool) -> Result<Registers> {
        let count = self.scalar(left)?.registers();
        let (whole, bytes) = (Scalar::Wide(64 * count as u32), 8 * count as i32);
        let area = self.stack_slot(4 * bytes as u64, 8)?;
        let [quotient, remainder, divisor, difference] = [0, 1, 2, 3].map(|part| area.plus(part * bytes));
        for (address, value) in [(quotient, left), (remainder, self.int(Type::I64, 0)), (divisor, right)] {
            let limbs = self.limbs(value, false, count)?;
            self.store_scalar(whole, address, &limbs);
        }
        let code = &mut self.code;
        let [(_, steps), (_, limb)] = [(); 2].map(|()| code.write_early(RegClass::Int, Quad));
        let [again, skip] = [(); 2].map(|()| Arg::Label(code.label()));
        let bit = Arg::Immediate(1);
        code.line(Sized("mov"), [steps, Arg::Immediate(whole.bits().into())]).line(Label, [again]);
        for offset in (0..2 * bytes).step_by(8) {
            let target = code.memory(quotient.plus(offset), Quad);
            code.line(Sized(if offset == 0 { "shl" } else { "rcl" }), [target, bit]);
        }
        for offset in (0..bytes).step_by(8) {
            let [from, less, to] = [remainder, divisor, difference].map(|part| code.memory(part.plus(offset), Quad));
            code.line(Sized("mov"), [limb, from]).line(Sized(if offset == 0 { "sub" } else { "sbb" }), [limb, less]);
            code.line(Sized("mov"), [to, limb]);
        }
        code.line(Conditional("j", Cc::Below), [skip]);
        for offset in (0..bytes).step_by(8) {
            let [from, to] = [difference, remainder].map(|part| code.memory(part.plus(offset), Quad));
            code.line(Sized("mov"), [limb, from]).line(Sized("mov"), [to, limb]);
        }
        let lowest = code.memory(quotient, Quad);
        code.line(Sized("or"), [lowest, bit]).line(Label, [skip]);
        code.line(Sized("sub"), [steps, bit]).line(Conditional("j", Cc::NotEqual), [again]).finish();
        Ok(self.load_scalar(whole, if wants_quotient { quotient } else { remainder }, Purpose::Value))
    }

    pub(super) fn wide_compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Cc> {
        use IntPredicate::{Sgt, Sle, Ugt, Ule};
        // A subtraction with borrow leaves no zero flag for the whole, so only `<` and `>=` can be read from it.
        if let Ugt | Ule | Sgt | Sle = predicate {
            return self.wide_compare(predicate.swapped(), right, left);
        }
        let (count, signed) = (self.scalar(left)?.registers(), predicate.is_signed());
        let (left, right) = (self.limbs(left, signed, count)?, self.limbs(right, signed, count)?);
        if predicate.is_equality() {
            let differences: Registers =
                left.iter().zip(right).map(|(&left, right)| self.code.alu("xor", Quad, left, right)).collect();
            differences.into_iter().reduce(|any, next| self.code.alu("or", Quad, any, next));
            self.code.keep_last(Purpose::Flags);
        } else {
            self.code.test(Sized("cmp"), Quad, left[0], right[0]);
            (1..count).for_each(|limb| _ = self.carrying("sbb", left[limb], right[limb]));
        }
        Ok(int_cc(predicate))
    }
}
