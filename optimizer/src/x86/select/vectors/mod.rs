//! Vectors. An operation that SSE2 has is done a register at a time. Any other is done lane by lane: the lanes are
//! taken out, each goes through the scalar operation, and the results are packed again.

mod arithmetic;
mod intrinsics;
mod lanes;
mod shuffles;

use ir_syntax::ir::{BinaryOp, CastOp, ConstantKind, Op, Type, Value};
use regalloc2::{RegClass, VReg};

use super::{Registers, Selector, one};
use crate::x86::machine::Arg;
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::registers::Size;
use crate::x86::scalar::{Packing, Scalar, leaves};
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    pub(super) fn is_vector(&self, ty: Type) -> bool {
        !ty.is_int() && !ty.is_ptr() && self.context.vector_shape(ty).is_some()
    }

    fn packing(&self, ty: Type) -> Option<Packing> {
        Packing::of(self.types, ty)
    }

    fn lane_count(&self, ty: Type) -> Result<usize> {
        leaves(self.types, ty)?;
        Ok(self.types.element_count(ty).unwrap_or(0) as usize)
    }

    /// The value of a constant integer, or of every lane of a constant vector.
    pub(super) fn uniform_number(&self, value: Value) -> Option<u128> {
        let constant = self.function.constant(value)?;
        match (&constant.kind, constant.parts()) {
            (ConstantKind::Zero, _) => Some(0),
            (ConstantKind::Splat(_) | ConstantKind::Aggregate(_), [first, rest @ ..])
                if rest.iter().all(|part| part == first) =>
            {
                self.context[*first].as_unsigned()
            }
            _ => constant.as_unsigned(),
        }
    }

    pub(super) fn sse(&mut self, name: &'static str, left: VReg, right: VReg) -> VReg {
        self.code.binary(Plain(name), Size::Vector, left, right)
    }

    pub(super) fn sse_with(&mut self, name: &'static str, value: VReg, immediate: i32) -> VReg {
        self.code.binary(Plain(name), Size::Vector, value, immediate)
    }

    /// An instruction with two registers and a selector.
    fn sse_selecting(&mut self, name: &'static str, left: VReg, right: VReg, selector: u8) -> VReg {
        let ((result, target), right) = (self.code.modify(left, Size::Vector), self.code.read(right, Size::Vector));
        self.code.line(Plain(name), [target, right, Arg::Immediate(selector.into())]).finish_pure(result)
    }

    /// `pshufd` and the like, which write another register.
    pub(super) fn rearranged(&mut self, name: &'static str, value: VReg, selector: u8) -> VReg {
        let input = self.code.read(value, Size::Vector);
        let (result, target) = self.code.write(RegClass::Float, Size::Vector);
        self.code.line(Plain(name), [target, input, Arg::Immediate(selector.into())]).finish_pure(result)
    }

    fn sse_unary(&mut self, name: &'static str, value: VReg) -> VReg {
        self.code.convert(Plain(name), (RegClass::Float, Size::Vector), value, Size::Vector)
    }

    /// A register with this in every lane.
    fn splat(&mut self, lane: Size, bits: u64) -> VReg {
        self.sse_constant(
            (0..128).step_by(lane.bits() as usize).map(|start| u128::from(bits) << start).sum(),
            Size::Vector,
        )
    }

    /// Combines the registers of two vectors of one type, pair by pair.
    fn pairwise(
        &mut self,
        left: Value,
        right: Value,
        mut combine: impl FnMut(&mut Self, VReg, VReg) -> VReg,
    ) -> Result<Registers> {
        let (left, right) = (self.registers(left)?, self.registers(right)?);
        Ok(left.into_iter().zip(right).map(|(left, right)| combine(self, left, right)).collect())
    }

    pub(super) fn vector_operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Registers> {
        let packed = match (op, operands) {
            (Op::ExtractElement, &[vector, index]) => return self.extract(vector, index),
            (Op::InsertElement, &[vector, element, index]) => return self.insert(vector, element, index),
            (Op::ShuffleVector, &[left, right, mask]) => return self.shuffle_by_mask(left, right, mask),
            (Op::Cast(CastOp::Bitcast), &[value]) => return self.vector_bitcast(value, ty),
            (Op::Freeze, &[value]) => return self.freeze(value),
            (_, &[first, ..]) if let (Some(from), Some(to)) = (self.packing(self.ty(first)), self.packing(ty)) => {
                self.packed_operation(op, (from, to), ty, operands)?
            }
            _ => None,
        };
        match packed {
            Some(registers) => Ok(registers),
            None => self.lane_by_lane(ty, operands, |selector, ty, lanes| selector.apply(op, ty, lanes)),
        }
    }

    /// Each lane gets a scalar operand whole. `ty` is a vector, or a struct of them.
    fn lane_by_lane(
        &mut self,
        ty: Type,
        operands: &[Value],
        mut each: impl FnMut(&mut Self, Type, &[Value]) -> Result<Value>,
    ) -> Result<Registers> {
        let fields = self.types.fields(ty);
        let vectors = fields.unwrap_or(std::slice::from_ref(&ty));
        if vectors.is_empty() || !vectors.iter().all(|&vector| self.is_vector(vector)) {
            return unsupported("this operation on a vector");
        }
        let elements: Vec<Type> = vectors.iter().map(|&vector| self.context.scalar_type(vector)).collect();
        let element = if fields.is_some() { self.context.struct_type(&elements) } else { elements[0] };
        let mut results = Vec::new();
        for index in 0..self.lane_count(vectors[0])? {
            let lane = |&operand: &Value| {
                if self.is_vector(self.ty(operand)) { self.lane(operand, index) } else { Ok(operand) }
            };
            let lanes = operands.iter().map(lane).collect::<Result<Vec<_>>>()?;
            results.push(each(self, element, &lanes)?);
        }
        let mut registers = Registers::new();
        for (field, &vector) in (0..).zip(vectors) {
            let lanes =
                results.iter().map(|&result| if fields.is_some() { self.field(result, field) } else { Ok(result) });
            let lanes = lanes.collect::<Result<Vec<_>>>()?;
            registers.extend(self.pack(vector, &lanes)?);
        }
        Ok(registers)
    }

    /// Whether a type's registers hold its bits as memory would.
    fn is_contiguous(&self, ty: Type) -> bool {
        !self.is_vector(ty) || self.packing(ty).is_some_and(|packing| !packing.is_mask)
    }

    fn vector_bitcast(&mut self, mut value: Value, ty: Type) -> Result<Registers> {
        if self.ty(value) == ty {
            return self.registers(value);
        }
        if !self.is_contiguous(self.ty(value)) {
            value = self.gather_bits(value)?;
        }
        if self.is_contiguous(ty) {
            return self.reinterpret(value, Scalar::of(self.types, ty)?);
        }
        let (bits, element) = (self.bits_of(value)?, self.context.scalar_type(ty));
        let width = self.types.bits(element).unwrap_or(0) as u32;
        let count = self.lane_count(ty)? as u32;
        let lane = |index: u32| {
            let shifted = self.binary_with(BinaryOp::LShr, bits, index * width)?;
            self.resized(shifted, width, false).and_then(|lane| self.converted(CastOp::Bitcast, lane, element))
        };
        let lanes = (0..count).map(lane).collect::<Result<Vec<_>>>()?;
        self.pack(ty, &lanes)
    }

    /// A vector's lanes, end to end in an integer.
    fn gather_bits(&mut self, vector: Value) -> Result<Value> {
        let total = self.integer_like(self.ty(vector))?.int_bits().unwrap_or(0);
        let pieces = match self.packing(self.ty(vector)) {
            Some(packing) => self.mask_bits(vector, packing)?,
            None => self.lanes(vector)?.into_iter().map(|lane| self.bits_of(lane)).collect::<Result<_>>()?,
        };
        let mut whole = self.resized(pieces[0], total, false)?;
        for (index, &piece) in (1..).zip(&pieces[1..]) {
            let (start, wide) = (index * self.width(piece), self.resized(piece, total, false)?);
            whole = self
                .binary_with(BinaryOp::Shl, wide, start)
                .and_then(|placed| self.binary(BinaryOp::Or, whole, placed))?;
        }
        Ok(whole)
    }

    /// The bits of each register of a mask.
    fn mask_bits(&mut self, mask: Value, packing: Packing) -> Result<Vec<Value>> {
        let (name, lane) = match packing.lane {
            Size::Quad => ("movmskpd", Size::Quad),
            Size::Long => ("movmskps", Size::Long),
            _ => ("pmovmskb", Size::Byte),
        };
        let registers = self.registers(mask)?;
        let pieces = self.with_lane_size(registers, packing, lane, true).into_iter().map(|register| {
            let bits = self.code.convert(Plain(name), (RegClass::Int, Size::Long), register, Size::Vector);
            let bits = self.code.zero_above(bits, 16 / lane.bytes());
            self.temporary(Type::int(16 / lane.bytes()), one(bits))
        });
        Ok(pieces.collect())
    }
}
