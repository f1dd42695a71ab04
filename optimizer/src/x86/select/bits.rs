//! The integer intrinsics: counting and moving bits, and arithmetic that reports or avoids overflow.
//! Only instructions that every x86-64 processor has are used.

use ir_syntax::ir::BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use ir_syntax::ir::{BinaryOp, CastOp, IntPredicate, Type, Value};
use regalloc2::{RegClass, VReg};

use super::derived::power_of_two;
use super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::Sized;
use crate::x86::machine::{Address, Base, Purpose};
use crate::x86::registers::Size::{Long, Quad};
use crate::x86::registers::{Cc, Condition, Size};
use crate::x86::scalar::Scalar;

impl Selector<'_> {
    /// An integer's limbs, with zeros above its width.
    fn clean_limbs(&mut self, value: Value) -> Result<Registers> {
        self.limbs(value, false, self.scalar(value)?.registers())
    }

    /// A number in a register, at the type of `value`.
    fn like(&mut self, value: Value, number: VReg) -> Result<Value> {
        let number = self.temporary(Type::I64, one(number));
        self.resized(number, self.width(value), false)
    }

    /// Reverses the order of the bytes, or of all the bits.
    pub(super) fn reverse(&mut self, value: Value, each_bit: bool) -> Result<Value> {
        let (bits, mut limbs) = (self.width(value), self.registers(value)?);
        let size = if bits <= 32 && !each_bit { Long } else { Quad };
        limbs.reverse();
        for limb in &mut limbs {
            *limb = self.code.unary("bswap", size, *limb);
            for (width, pattern) in [(4, 0x0F), (2, 0x33), (1, 0x55)].into_iter().filter(|_| each_bit) {
                let (mask, upper) =
                    (self.code.constant(i64::from_le_bytes([pattern; 8])), self.code.alu("shr", Quad, *limb, width));
                let [lower, upper] = [*limb, upper].map(|fields| self.code.alu("and", Quad, fields, mask));
                let lower = self.code.alu("shl", Quad, lower, width);
                *limb = self.code.alu("or", Quad, lower, upper);
            }
        }
        let whole = size.bits() * limbs.len() as u32;
        let reversed = self.temporary(Type::int(whole), limbs);
        let reversed = if whole == bits { reversed } else { self.binary_with(LShr, reversed, whole - bits)? };
        self.resized(reversed, bits, false)
    }

    /// `bsr` and `bsf` give the position of a set bit, and set the zero flag if there is none.
    pub(super) fn count_zeros(&mut self, value: Value, leading: bool, may_be_zero: bool) -> Result<Value> {
        let (bits, limbs) = (self.width(value), self.clean_limbs(value)?);
        let mut position =
            (may_be_zero || limbs.len() > 1).then(|| self.code.constant(if leading { -1 } else { bits.into() }));
        // The limb that is looked at last wins.
        for step in 0..limbs.len() {
            let index = if leading { step } else { limbs.len() - 1 - step };
            let name = Sized(if leading { "bsr" } else { "bsf" });
            let found = self.code.convert(name, (RegClass::Int, Quad), limbs[index], Quad);
            self.code.keep_last(Purpose::Flags);
            let found = self.code.address_of(Address::new(Base::Register(found), 64 * index as i32));
            position = Some(position.map_or(found, |earlier| self.code.choose_if(Cc::Equal, earlier, found)));
        }
        let mut count = position.expect("an integer has a limb");
        if leading {
            let top = self.code.constant(i64::from(bits) - 1);
            count = self.code.alu("sub", Quad, top, count);
        }
        self.like(value, count)
    }

    pub(super) fn count_ones(&mut self, value: Value) -> Result<Value> {
        let counts: Vec<VReg> = self.clean_limbs(value)?.into_iter().map(|limb| self.ones_in(limb)).collect();
        let total = counts.into_iter().reduce(|sum, count| self.code.alu("add", Quad, sum, count));
        self.like(value, total.expect("an integer has a limb"))
    }

    /// Adds neighbouring fields of 1, 2 and 4 bits, then all the bytes at once.
    fn ones_in(&mut self, mut sums: VReg) -> VReg {
        for (width, pattern) in [(1, 0x55), (2, 0x33), (4, 0x0F)] {
            let (mask, upper) =
                (self.code.constant(i64::from_le_bytes([pattern; 8])), self.code.alu("shr", Quad, sums, width));
            let [lower, upper] = [sums, upper].map(|fields| self.code.alu("and", Quad, fields, mask));
            sums = self.code.alu("add", Quad, lower, upper);
        }
        let ones = self.code.constant(i64::from_le_bytes([1; 8]));
        let total = self.code.alu("imul", Quad, sums, ones);
        self.code.alu("shr", Quad, total, 56)
    }

    /// `llvm.fshl` or `llvm.fshr`.
    pub(super) fn funnel_shift(&mut self, left: bool, high: Value, low: Value, count: Value) -> Result<Value> {
        let (ty, bits) = (self.ty(high), self.width(high));
        if ty.is_int() && (matches!(bits, 32 | 64) || matches!(bits, 8 | 16) && high == low) {
            let (size, amount) = (Size::holding(bits), self.source(count)?);
            let (upper, lower) = (self.register(high)?, self.register(low)?);
            let result = match (high == low, left) {
                (true, _) => self.shift(if left { "rol" } else { "ror" }, size, upper, amount),
                (false, true) => self.shift_double("shld", size, upper, lower, amount),
                (false, false) => self.shift_double("shrd", size, lower, upper, amount),
            };
            return Ok(self.temporary(ty, one(result)));
        }
        let (near, far, towards, away) = if left { (high, low, Shl, LShr) } else { (low, high, LShr, Shl) };
        let (near, far) = match self.uniform_number(count).map(|count| (count % u128::from(bits)) as u32) {
            Some(0) => return Ok(near),
            Some(count) => (self.binary_with(towards, near, count)?, self.binary_with(away, far, bits - count)?),
            None if bits == 1 => return Ok(near),
            // Two steps, since a shift by the whole width is undefined.
            None => {
                let count = self.binary_with(URem, count, bits)?;
                let (rest, far) =
                    (self.binary(Sub, self.int(ty, (bits - 1).into()), count)?, self.binary_with(away, far, 1)?);
                (self.binary(towards, near, count)?, self.binary(away, far, rest)?)
            }
        };
        self.binary(Or, near, far)
    }

    /// The first value if the predicate holds of the two, else the second.
    pub(super) fn pick(&mut self, predicate: IntPredicate, first: Value, second: Value) -> Result<Value> {
        // Each is used twice, so neither should be read from memory.
        let [first, second] = [first, second].map(|value| match value {
            Value::Const(_) => Ok(value),
            _ => self.registers(value).map(|registers| self.temporary(self.ty(value), registers)),
        });
        let (first, second) = (first?, second?);
        let holds = self.icmp(predicate, first, second)?;
        self.choice(holds, first, second)
    }

    pub(super) fn absolute(&mut self, value: Value) -> Result<Value> {
        let negated = self.binary(Sub, self.int(self.ty(value), 0), value)?;
        self.pick(IntPredicate::Sgt, value, negated)
    }

    /// `llvm.scmp` or `llvm.ucmp`: -1, 0 or 1.
    pub(super) fn three_way(&mut self, greater: IntPredicate, ty: Type, left: Value, right: Value) -> Result<Value> {
        let mut holds = |predicate| {
            let holds = self.icmp(predicate, left, right)?;
            self.converted(CastOp::ZExt, holds, ty)
        };
        let (above, below) = (holds(greater)?, holds(greater.swapped())?);
        self.binary(Sub, above, below)
    }

    /// The wrapped result, and whether it overflowed.
    pub(super) fn checked(&mut self, op: BinaryOp, signed: bool, left: Value, right: Value) -> Result<[Value; 2]> {
        let (ty, bits) = (self.ty(left), self.width(left));
        let result = match self.scalar(left)? {
            Scalar::Wide(_) if bits % 64 == 0 && op != Mul => {
                let (left, right) = (self.registers(left)?, self.registers(right)?);
                self.with_carry(op, &left, &right)
            }
            Scalar::Int(32 | 64) => {
                let (size, register) = (Size::holding(bits), self.register(left)?);
                let result = if op == Mul && !signed {
                    let factor = self.register(right)?;
                    self.multiply_fully(size, false, register, factor).0
                } else {
                    let operand = self.operand(right, size)?;
                    self.code.alu(if op == Mul { "imul" } else { op.as_str() }, size, register, operand)
                };
                self.code.keep_last(Purpose::Flags);
                one(result)
            }
            // It overflowed if extending the low bits of the exact result does not give that back.
            _ => {
                let room = if op == Mul { 2 * bits } else { bits + 1 }.next_multiple_of(32);
                let (left, right) = (self.resized(left, room, signed)?, self.resized(right, room, signed)?);
                let exact = self.binary(op, left, right)?;
                let wrapped = self.resized(exact, bits, signed)?;
                let again = self.resized(wrapped, room, signed)?;
                return Ok([wrapped, self.icmp(IntPredicate::Ne, exact, again)?]);
            }
        };
        let overflow = self.code.set_if(Condition::Is(if signed { Cc::Overflow } else { Cc::Below }));
        Ok([self.temporary(ty, result), self.temporary(Type::I1, one(overflow))])
    }

    /// An addition, a subtraction or a left shift that stops at the type's limits.
    pub(super) fn saturating(&mut self, op: BinaryOp, signed: bool, left: Value, right: Value) -> Result<Value> {
        let (ty, bits) = (self.ty(left), self.width(left));
        let limit = if signed {
            // An overflow goes the way of the left operand's sign.
            let sign = self.binary_with(AShr, left, bits - 1)?;
            self.binary_with(Xor, sign, power_of_two(bits - 1) - 1)?
        } else {
            self.int(ty, if op == Sub { 0 } else { -1 })
        };
        let [result, overflow] = if let Add | Sub = op {
            self.checked(op, signed, left, right)?
        } else {
            let shifted = self.binary(Shl, left, right)?;
            let back = self.binary(if signed { AShr } else { LShr }, shifted, right)?;
            [shifted, self.icmp(IntPredicate::Ne, back, left)?]
        };
        self.choice(overflow, limit, result)
    }

    /// `llvm.ptrmask`
    pub(super) fn masked_pointer(&mut self, pointer: Value, mask: Value) -> Result<Value> {
        let bits = self.bits_of(pointer)?;
        self.binary(And, bits, mask)
    }
}
