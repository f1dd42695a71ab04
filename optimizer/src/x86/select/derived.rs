//! The vocabulary of expansions. An operation that the processor lacks is written in simpler operations of the IR,
//! which are lowered at once, and may be expanded in their turn. The IR itself is never changed.
//!
//! A step's result is a *temporary*: a `Value::Param` beyond the function's own, which every other part of selection
//! takes like any value.

use ir_syntax::ir::{BinaryOp, CastOp, ConstantKind, FloatPredicate, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;
use num_bigint::BigInt;

use super::values::Place;
use super::{Registers, Selector};
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    pub(super) fn temporary_at(&mut self, ty: Type, place: Place) -> Value {
        self.params.push((ty, place));
        Value::Param(self.params.len() as u32 - 1)
    }

    pub(super) fn temporary(&mut self, ty: Type, registers: Registers) -> Value {
        self.temporary_at(ty, Place::Registers(registers))
    }

    pub(super) fn apply(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
        self.operation(op, ty, operands).map(|registers| self.temporary(ty, registers))
    }

    pub(super) fn apply_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Result<Value> {
        match self.intrinsic(intrinsic, ty, arguments)? {
            Some(registers) => Ok(self.temporary(ty, registers)),
            None => {
                let name = intrinsic.entry().map(|entry| format!(" `{entry}`")).unwrap_or_default();
                unsupported(format!("the intrinsic{name} on `{}`", self.context.show_type(ty)))
            }
        }
    }

    /// In every lane, if the type is a vector.
    pub(super) fn big(&self, ty: Type, number: BigInt) -> Value {
        let scalar = self.context.big_int(self.context.scalar_type(ty), number);
        if self.is_vector(ty) { self.context.constant(ty, ConstantKind::Splat(scalar)) } else { scalar }.into()
    }

    pub(super) fn int(&self, ty: Type, number: i128) -> Value {
        self.big(ty, number.into())
    }

    /// The width of a scalar, or of a vector's lanes.
    pub(super) fn width(&self, value: Value) -> u32 {
        self.types.bits(self.context.scalar_type(self.ty(value))).unwrap_or(0) as u32
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        self.apply(Op::Binary(op), self.ty(left), &[left, right])
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, left: Value, number: impl Into<BigInt>) -> Result<Value> {
        self.binary(op, left, self.big(self.ty(left), number.into()))
    }

    pub(super) fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Value> {
        self.apply(Op::ICmp(predicate), self.context.with_scalar(self.ty(left), Type::I1), &[left, right])
    }

    pub(super) fn icmp_with(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        number: impl Into<BigInt>,
    ) -> Result<Value> {
        self.icmp(predicate, left, self.big(self.ty(left), number.into()))
    }

    pub(super) fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Result<Value> {
        self.apply(Op::FCmp(predicate), self.context.with_scalar(self.ty(left), Type::I1), &[left, right])
    }

    pub(super) fn choice(&mut self, condition: Value, yes: Value, no: Value) -> Result<Value> {
        self.apply(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    pub(super) fn converted(&mut self, op: CastOp, value: Value, ty: Type) -> Result<Value> {
        if self.ty(value) == ty { Ok(value) } else { self.apply(Op::Cast(op), ty, &[value]) }
    }

    /// An integer, or each lane of one, truncated or extended.
    pub(super) fn resized(&mut self, value: Value, bits: u32, signed: bool) -> Result<Value> {
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        let ty = self.context.with_scalar(self.ty(value), Type::int(bits));
        self.converted(if bits < self.width(value) { CastOp::Trunc } else { extend }, value, ty)
    }

    /// The integer type of the same width as the whole type.
    pub(super) fn integer_like(&self, ty: Type) -> Result<Type> {
        match self.types.bits(ty).filter(|&bits| bits < 1 << 23) {
            Some(bits) => Ok(Type::int(bits as u32)),
            None => unsupported(format!("a value of type `{}`", self.context.show_type(ty))),
        }
    }

    pub(super) fn bits_of(&mut self, value: Value) -> Result<Value> {
        self.converted(CastOp::Bitcast, value, self.integer_like(self.ty(value))?)
    }

    /// The field of a struct.
    pub(super) fn field(&mut self, aggregate: Value, index: u32) -> Result<Value> {
        let ty = self.types.element_type(self.ty(aggregate), index.into()).unwrap_or(Type::UNKNOWN);
        self.access_aggregate(aggregate, &[index], None).map(|registers| self.temporary(ty, registers))
    }

    /// The registers of the struct that has these fields.
    pub(super) fn joined(&mut self, fields: &[Value]) -> Result<Registers> {
        fields.iter().try_fold(Registers::new(), |mut all, &field| {
            all.extend(self.registers(field)?);
            Ok(all)
        })
    }
}

/// `2^exponent`
pub(super) fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}
