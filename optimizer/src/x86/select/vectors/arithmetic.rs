//! The operations that SSE2 can do on whole registers. Each gives `None` for a case that it cannot.

use ir_syntax::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Type, Value};
use regalloc2::VReg;

use super::super::{Registers, Selector};
use crate::x86::Result;
use crate::x86::registers::Size;
use crate::x86::scalar::{Packing, Precision, Scalar};

impl Selector<'_> {
    /// The packings are those of the first operand and of the result.
    pub(super) fn packed_operation(
        &mut self,
        op: Op,
        (from, to): (Packing, Packing),
        ty: Type,
        operands: &[Value],
    ) -> Result<Option<Registers>> {
        match (op, operands) {
            (Op::Binary(op), &[left, right]) if op.is_float() => self.packed_float_binary(op, left, right),
            (Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)), &[value, count]) => {
                self.packed_shift(op, from, value, count)
            }
            (Op::Binary(op), &[left, right]) => self.packed_binary(op, from, left, right),
            (Op::FNeg, &[value]) => self.float_negate(value).map(Some),
            (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                let lanes = match op {
                    Op::FCmp(predicate) => self.packed_float_compare(predicate, left, right)?,
                    Op::ICmp(predicate) if !from.is_mask => {
                        Some(self.packed_compare(predicate, from.lane, left, right)?)
                    }
                    _ => None,
                };
                Ok(lanes.map(|lanes| self.with_lane_size(lanes, Packing { is_mask: true, ..from }, to.lane, true)))
            }
            (Op::Select, &[condition, yes, no]) => {
                let (mask, yes, no) = (self.registers(condition)?, self.registers(yes)?, self.registers(no)?);
                let mask = self.with_lane_size(mask, from, to.lane, true);
                Ok(Some((0..mask.len()).map(|part| self.blend(mask[part], yes[part], no[part])).collect()))
            }
            (Op::Cast(op), &[value]) => self.packed_cast(op, (from, to), value, ty),
            _ => Ok(None),
        }
    }

    /// The bits of `yes` where the mask is set, and of `no` elsewhere.
    pub(super) fn blend(&mut self, mask: VReg, yes: VReg, no: VReg) -> VReg {
        let (yes, no) = (self.sse("pand", yes, mask), self.sse("pandn", mask, no));
        self.sse("por", yes, no)
    }

    pub(super) fn lane_precision(&self, vector: Value) -> Option<Precision> {
        match Scalar::of(self.types, self.context.scalar_type(self.ty(vector))) {
            Ok(Scalar::Float(precision)) => Some(precision),
            _ => None,
        }
    }

    pub(super) fn each_pair(&mut self, name: &'static str, left: Value, right: Value) -> Result<Option<Registers>> {
        self.pairwise(left, right, |selector, left, right| selector.sse(name, left, right)).map(Some)
    }

    fn packed_float_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Option<Registers>> {
        let name = match (op, self.lane_precision(left)) {
            (BinaryOp::FAdd, Some(precision)) => precision.pick("addps", "addpd"),
            (BinaryOp::FSub, Some(precision)) => precision.pick("subps", "subpd"),
            (BinaryOp::FMul, Some(precision)) => precision.pick("mulps", "mulpd"),
            (BinaryOp::FDiv, Some(precision)) => precision.pick("divps", "divpd"),
            _ => return Ok(None),
        };
        self.each_pair(name, left, right)
    }

    fn packed_binary(
        &mut self,
        op: BinaryOp,
        packing: Packing,
        left: Value,
        right: Value,
    ) -> Result<Option<Registers>> {
        use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
        let name = match (op, packing.lane) {
            (Add | Sub, _) if packing.is_mask => "pxor",
            (Mul, _) if packing.is_mask => "pand",
            (And, _) => "pand",
            (Or, _) => "por",
            (Xor, _) => "pxor",
            (Add, lane) => ["paddb", "paddw", "paddd", "paddq"][lane as usize],
            (Sub, lane) => ["psubb", "psubw", "psubd", "psubq"][lane as usize],
            (Mul, Size::Byte) => return self.in_words(op, left, right).map(Some),
            (Mul, Size::Word) => "pmullw",
            (Mul, Size::Long) => return self.pairwise(left, right, Self::multiply_longs).map(Some),
            _ => return Ok(None),
        };
        self.each_pair(name, left, right)
    }

    /// SSE2 has no multiplication or shift of bytes.
    fn in_words(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Registers> {
        let left = self.resized(left, 16, op == BinaryOp::AShr)?;
        let right = match self.uniform_number(right) {
            Some(number) => self.int(self.ty(left), number as i128),
            None => self.resized(right, 16, false)?,
        };
        let result = self.binary(op, left, right).and_then(|words| self.resized(words, 8, false))?;
        self.registers(result)
    }

    /// `pmuludq` multiplies the even lanes.
    fn multiply_longs(&mut self, left: VReg, right: VReg) -> VReg {
        let [odd_left, odd_right] = [left, right].map(|factor| self.rearranged("pshufd", factor, 0xF5));
        let [even, odd] = [(left, right), (odd_left, odd_right)].map(|(left, right)| {
            let products = self.sse("pmuludq", left, right);
            self.rearranged("pshufd", products, 0x08)
        });
        self.sse("punpckldq", even, odd)
    }

    fn packed_shift(
        &mut self,
        op: BinaryOp,
        packing: Packing,
        value: Value,
        count: Value,
    ) -> Result<Option<Registers>> {
        let Some(number) = self.uniform_number(count).filter(|_| !packing.is_mask) else { return Ok(None) };
        let name = match (op, packing.lane) {
            (_, Size::Byte) => return self.in_words(op, value, count).map(Some),
            (BinaryOp::AShr, Size::Quad) => return Ok(None),
            (BinaryOp::Shl, lane) => ["psllw", "pslld", "psllq"][lane as usize - 1],
            (BinaryOp::LShr, lane) => ["psrlw", "psrld", "psrlq"][lane as usize - 1],
            (_, lane) => ["psraw", "psrad"][lane as usize - 1],
        };
        Ok(Some(
            self.registers(value)?.into_iter().map(|part| self.sse_with(name, part, number.min(64) as i32)).collect(),
        ))
    }

    fn inverted(&mut self, registers: Registers) -> Registers {
        let ones = self.sse_constant(u128::MAX, Size::Vector);
        registers.into_iter().map(|part| self.sse("pxor", part, ones)).collect()
    }

    /// There are only "equal" and a signed "greater", and neither for 64 bits.
    fn packed_compare(&mut self, predicate: IntPredicate, lane: Size, left: Value, right: Value) -> Result<Registers> {
        use IntPredicate::*;
        let (equal, greater) = match lane {
            Size::Byte => ("pcmpeqb", "pcmpgtb"),
            Size::Word => ("pcmpeqw", "pcmpgtw"),
            _ => ("pcmpeqd", "pcmpgtd"),
        };
        match predicate {
            Slt | Ult => self.packed_compare(predicate.swapped(), lane, right, left),
            Ne | Sge | Uge | Sle | Ule => {
                self.packed_compare(predicate.negated(), lane, left, right).map(|lanes| self.inverted(lanes))
            }
            Eq => self.pairwise(left, right, |selector, left, right| {
                let same = selector.sse(equal, left, right);
                let other_half = (lane == Size::Quad).then(|| selector.rearranged("pshufd", same, 0xB1));
                other_half.map_or(same, |other_half| selector.sse("pand", other_half, same))
            }),
            Sgt | Ugt => {
                // Flipping the top bit turns an unsigned order into a signed one. A low half is always unsigned.
                let flips = u64::from(predicate == Ugt) << (lane.bits() - 1) | u64::from(lane == Size::Quad) << 31;
                let flips = (flips != 0).then(|| self.splat(lane, flips));
                self.pairwise(left, right, |selector, left, right| {
                    let [left, right] =
                        [left, right].map(|part| flips.map_or(part, |flips| selector.sse("pxor", part, flips)));
                    let above = selector.sse(greater, left, right);
                    if lane != Size::Quad {
                        return above;
                    }
                    let (same, low_above) =
                        (selector.sse(equal, left, right), selector.rearranged("pshufd", above, 0xA0));
                    let by_low_half = selector.sse("pand", same, low_above);
                    let either = selector.sse("por", by_low_half, above);
                    selector.rearranged("pshufd", either, 0xF5)
                })
            }
        }
    }

    fn packed_float_compare(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Result<Option<Registers>> {
        use FloatPredicate::*;
        let Some(precision) = self.lane_precision(left) else { return Ok(None) };
        let name = precision.pick("cmpps", "cmppd");
        let Some(code) = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord].iter().position(|&known| known == predicate) else {
            return if let Ogt | Oge | Ult | Ule = predicate {
                self.packed_float_compare(predicate.swapped(), right, left)
            } else {
                Ok(None)
            };
        };
        self.pairwise(left, right, |selector, left, right| selector.sse_selecting(name, left, right, code as u8))
            .map(Some)
    }

    fn packed_cast(
        &mut self,
        op: CastOp,
        (from, to): (Packing, Packing),
        value: Value,
        ty: Type,
    ) -> Result<Option<Registers>> {
        use CastOp::*;
        let elements = (self.context.scalar_type(self.ty(value)), self.context.scalar_type(ty));
        let derived = match (op, elements) {
            (Trunc, _) if to.is_mask => {
                self.binary_with(BinaryOp::And, value, 1).and_then(|low| self.icmp_with(IntPredicate::Ne, low, 0))?
            }
            (ZExt, _) if from.is_mask => {
                self.converted(SExt, value, ty).and_then(|ones| self.binary_with(BinaryOp::And, ones, 1))?
            }
            (SExt | Trunc | ZExt | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast, _)
                if op == SExt || !from.is_mask && !to.is_mask =>
            {
                let registers = self.registers(value)?;
                return Ok(Some(self.with_lane_size(registers, from, to.lane, op == SExt)));
            }
            (SiToFp, (Type::I32, Type::FLOAT)) | (FpToSi, (Type::FLOAT, Type::I32)) => {
                let name = if op == SiToFp { "cvtdq2ps" } else { "cvttps2dq" };
                return Ok(Some(self.registers(value)?.into_iter().map(|part| self.sse_unary(name, part)).collect()));
            }
            (SiToFp | UiToFp, (Type::I8 | Type::I16, Type::FLOAT)) => {
                self.resized(value, 32, op == SiToFp).and_then(|longs| self.converted(SiToFp, longs, ty))?
            }
            _ => return Ok(None),
        };
        self.registers(derived).map(Some)
    }
}
