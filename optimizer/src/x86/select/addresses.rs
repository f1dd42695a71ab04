//! Pointers as memory operands: a base, a scaled index and an offset.

use ir_syntax::ir::{BinaryOp, Op, Type, TypeKind, Value};
use regalloc2::{RegClass, VReg};

use super::Selector;
use super::builder::Source;
use super::values::Place;
use crate::x86::machine::{Address, Base, Relocation};
use crate::x86::registers::Size;
use crate::x86::scalar::Scalar;
use crate::x86::symbols::{Anchor, Relative, is_near};
use crate::x86::{Result, unsupported};

/// Offsets are folded into an address only below this, which leaves room for the frame's own.
pub(super) const MAX_OFFSET: i64 = 1 << 24;

impl Selector<'_> {
    pub(super) fn address(&mut self, pointer: Value) -> Result<Address> {
        self.scalar(pointer)?;
        if let Some(Relative { plus: Some(anchor), minus: None, offset }) =
            pointer.constant().and_then(|constant| Relative::of(self.module, constant))
            && offset.unsigned_abs() < MAX_OFFSET as u64
        {
            return Ok(self.anchor_address(anchor)?.plus(offset as i32));
        }
        // Folding an index from another block would keep two registers alive in place of one.
        let is_local = pointer.inst().is_some_and(|inst| self.function.block_of(inst) == self.block);
        match *self.place(pointer) {
            Place::Address(address, _) if address.index.is_none() || is_local => Ok(address),
            _ => Ok(Address::new(Base::Register(self.register(pointer)?), 0)),
        }
    }

    fn anchor_address(&mut self, anchor: Anchor) -> Result<Address> {
        let symbol = self.code.symbol(anchor.symbol(self.module)?);
        let entry = |relocation| Address::new(Base::Symbol(symbol, relocation), 0);
        let register = match anchor {
            Anchor::Global(name) if self.module.global(name).is_some_and(|global| global.thread_local.is_some()) => {
                let thread = self.code.load(RegClass::Int, Size::Quad, Address::new(Base::ThreadPointer, 0));
                self.code.alu("add", Size::Quad, thread, Source::Memory(entry(Relocation::ThreadOffset)))
            }
            Anchor::Global(name) if !is_near(self.module, name) => {
                self.code.load(RegClass::Int, Size::Quad, entry(Relocation::Got))
            }
            _ => return Ok(entry(Relocation::Direct)),
        };
        Ok(Address::new(Base::Register(register), 0))
    }

    /// The address that a `getelementptr` gives, with as little as possible computed.
    pub(super) fn element_address(&mut self, mut ty: Type, result: Type, operands: &[Value]) -> Result<Address> {
        Scalar::of(self.types, result)?;
        let mut address = self.address(operands[0])?;
        let mut offset = 0i64;
        for (position, &index) in operands[1..].iter().enumerate() {
            let number = self.function.signed_constant(index).map(|number| number as i64);
            let outer = ty;
            if position > 0 {
                ty = self.types.element_type(outer, number.unwrap_or(0) as u64).unwrap_or(Type::UNKNOWN);
            }
            // A vector's elements have no padding between them.
            let in_vector = position > 0 && self.is_vector(outer);
            let stride = if in_vector { self.types.element_offset(outer, 1) } else { Some(self.size_of(ty)?) };
            let Some(stride) = stride.map(|stride| stride as i64) else {
                return unsupported("an index into a vector of less than whole bytes");
            };
            match (number, self.types.resolve(outer)) {
                (Some(field), TypeKind::Struct { .. }) if position > 0 => {
                    offset = offset.wrapping_add(self.types.element_offset(outer, field as u64).unwrap_or(0) as i64);
                }
                (Some(number), _) => offset = offset.wrapping_add(number.wrapping_mul(stride)),
                (None, _) => {
                    let (index, factor, addend) = self.index_terms(index);
                    let index = self.extended(index, true, Size::Quad)?;
                    address = self.indexed(address, index, stride.wrapping_mul(factor));
                    offset = offset.wrapping_add(addend.wrapping_mul(stride));
                }
            }
        }
        if offset.unsigned_abs() < MAX_OFFSET as u64 && (i64::from(address.offset) + offset).abs() < MAX_OFFSET {
            return Ok(address.plus(offset as i32));
        }
        let offset = self.code.constant(offset);
        Ok(self.indexed(address, offset, 1))
    }

    /// An index as a value times a factor plus an addend. Only one as wide as a pointer wraps as the address does.
    fn index_terms(&self, index: Value) -> (Value, i64, i64) {
        if self.ty(index) != Type::I64 {
            return (index, 1, 0);
        }
        let (index, addend) = match self.sole_use(index) {
            Some((Op::Binary(BinaryOp::Add), &[rest, addend]))
                if let Some(addend @ -4096..4096) = self.number(addend) =>
            {
                (rest, addend)
            }
            _ => (index, 0),
        };
        self.as_scaled(index).map_or((index, 1, addend), |(scaled, factor)| (scaled, factor.into(), addend))
    }

    fn indexed(&mut self, mut address: Address, index: VReg, stride: i64) -> Address {
        if address.index.is_some() || matches!(address.base, Base::Symbol(..)) {
            address = Address::new(Base::Register(self.code.address_of(address)), 0);
        }
        let scale = 1 << stride.trailing_zeros().min(3);
        let (factor, scale) =
            if matches!(stride / scale, 1 | 2 | 3 | 5 | 9) { (stride / scale, scale) } else { (stride, 1) };
        let factor = self.code.source_of(factor);
        Address { index: Some((self.multiply(Size::Quad, index, factor), scale as u8)), ..address }
    }
}
