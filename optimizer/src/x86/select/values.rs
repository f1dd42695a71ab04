//! Where each IR value is, and getting it into registers.

use ir_syntax::ir::{Const, ConstantKind, Inst, Name, Type, Value};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::machine::{Address, Base, Relocation};
use crate::x86::registers::Size;
use crate::x86::scalar::{Precision, Scalar, leaves, register_count};
use crate::x86::symbols::{Anchor, Relative, is_near};
use crate::x86::{Result, unsupported};

/// Offsets are folded into an address only below this, which leaves room for the frame's own.
pub(super) const MAX_OFFSET: i64 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub(super) enum Place {
    /// Not lowered yet.
    #[default]
    Nowhere,
    Registers(Registers),
    /// A pointer, as an operand that users can fold, and in a register unless it is cheap to make again.
    Address(Address, Option<VReg>),
    /// In stack slots of 8 bytes, from this address up.
    Saved(Address),
}

impl Selector<'_> {
    fn place(&self, value: Value) -> &Place {
        match value {
            Value::Inst(inst) => &self.insts[inst],
            Value::Param(index) => &self.params[index as usize],
            _ => &Place::Nowhere,
        }
    }

    pub(super) fn keep(&mut self, registers: Registers) -> Result<Place> {
        if !self.returns_twice || registers.is_empty() {
            return Ok(Place::Registers(registers));
        }
        let slots = self.stack_slot(8 * registers.len() as u64, 8)?;
        (0..).zip(registers).for_each(|(index, register)| self.code.store(Size::Quad, slots.plus(8 * index), register));
        Ok(Place::Saved(slots))
    }

    pub(super) fn define(&mut self, inst: Inst, registers: Registers) -> Result<()> {
        self.insts[inst] = self.keep(registers)?;
        Ok(())
    }

    pub(super) fn define_address(&mut self, inst: Inst, address: Address) -> Result<()> {
        if matches!(address, Address { base: Base::Locals | Base::Incoming | Base::Symbol(..), index: None, .. }) {
            self.insts[inst] = Place::Address(address, None);
            return Ok(());
        }
        let register = self.code.address_of(address);
        self.insts[inst] =
            if self.returns_twice { self.keep(one(register))? } else { Place::Address(address, Some(register)) };
        Ok(())
    }

    pub(super) fn registers(&mut self, value: Value) -> Result<Registers> {
        match (value, self.place(value).clone()) {
            (Value::Const(constant), _) => self.constant(constant),
            (_, Place::Registers(registers)) => Ok(registers),
            (_, Place::Address(address, register)) => {
                Ok(one(register.unwrap_or_else(|| self.code.address_of(address))))
            }
            (_, Place::Saved(slots)) => {
                let classes = self.fresh_registers(self.function.ty(value))?.into_iter().map(VReg::class);
                Ok((0..)
                    .zip(classes)
                    .map(|(index, class)| self.code.load(class, Size::Quad, slots.plus(8 * index)))
                    .collect())
            }
            (_, Place::Nowhere) => unsupported(format!("`{}` as an operand", self.function.show_value(value))),
        }
    }

    /// The register of a scalar; the low one of a wide integer.
    pub(super) fn register(&mut self, value: Value) -> Result<VReg> {
        self.scalar(value)?;
        Ok(self.registers(value)?[0])
    }

    /// The value of a constant integer or pointer of up to 64 bits, sign-extended.
    pub(super) fn number(&self, value: Value) -> Option<i64> {
        Relative::of(self.module, value.constant()?).filter(|value| value.is_number()).map(|value| value.offset)
    }

    pub(super) fn source(&mut self, value: Value) -> Result<Source> {
        match self
            .number(value)
            .and_then(|number| i32::try_from(number).ok())
            .filter(|_| !self.function.ty(value).is_float())
        {
            Some(number) => Ok(number.into()),
            None => self.register(value).map(Source::Register),
        }
    }

    /// An integer of up to 64 bits, or the low half of a wider one, extended to `to`.
    pub(super) fn extended(&mut self, value: Value, signed: bool, to: Size) -> Result<VReg> {
        let bits = self.scalar(value)?.bits();
        if let Some(number) = self.number(value) {
            let number = if signed { number } else { number & (u64::MAX >> (64 - bits)) as i64 };
            return Ok(self.code.constant(if to == Size::Quad { number } else { i64::from(number as u32) }));
        }
        let register = self.register(value)?;
        Ok(self.code.extend(register, bits, signed, to))
    }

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
            Anchor::Global(name) if self.is_thread_local(name) => {
                let thread = self.code.load(RegClass::Int, Size::Quad, Address::new(Base::ThreadPointer, 0));
                let (result, target) = self.code.modify(thread, Size::Quad);
                let offset = self.code.memory(entry(Relocation::ThreadOffset), Size::Quad);
                self.code.line(Sized("add"), [target, offset]).finish_pure(result)
            }
            Anchor::Global(name) if !is_near(self.module, name) => {
                self.code.load(RegClass::Int, Size::Quad, entry(Relocation::Got))
            }
            _ => return Ok(entry(Relocation::Direct)),
        };
        Ok(Address::new(Base::Register(register), 0))
    }

    fn is_thread_local(&self, name: Name) -> bool {
        self.module.global(name).is_some_and(|global| global.thread_local.is_some())
    }

    pub(super) fn float_constant(&mut self, precision: Precision, bits: u64) -> VReg {
        if bits == 0 {
            let (result, target) = self.code.write(RegClass::Float, Size::Vector);
            return self.code.line(Plain("xorps"), [target, target]).finish_pure(result);
        }
        let bits = self.code.constant(bits as i64);
        self.move_bits(bits, precision)
    }

    /// Copies a float's bits to a register of the other class.
    pub(super) fn move_bits(&mut self, value: VReg, precision: Precision) -> VReg {
        let class = if value.class() == RegClass::Int { RegClass::Float } else { RegClass::Int };
        self.code.convert(Plain(precision.pick("movd", "movq")), (class, precision.size()), value, precision.size())
    }

    pub(super) fn zeros(&mut self, ty: Type) -> Result<Registers> {
        let mut registers = Registers::new();
        for leaf in leaves(self.types, ty)? {
            registers.extend(self.scalar_constant(leaf.scalar, 0));
        }
        Ok(registers)
    }

    fn scalar_constant(&mut self, scalar: Scalar, bits: u128) -> Registers {
        match scalar {
            Scalar::Int(_) => one(self.code.constant(bits as i64)),
            Scalar::Wide(_) => [bits, bits >> 64].into_iter().map(|half| self.code.constant(half as i64)).collect(),
            Scalar::Float(precision) => one(self.float_constant(precision, bits as u64)),
        }
    }

    fn constant(&mut self, handle: Const) -> Result<Registers> {
        let constant = &self.context[handle];
        let count = register_count(self.types, constant.ty)?;
        match &constant.kind {
            &(ConstantKind::Int(bits) | ConstantKind::Float(bits)) => {
                Ok(self.scalar_constant(Scalar::of(self.types, constant.ty)?, bits))
            }
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => self.zeros(constant.ty),
            &ConstantKind::Bytes(bytes) => {
                Ok(self.context[bytes].iter().map(|&byte| self.code.constant(byte.into())).collect())
            }
            ConstantKind::Aggregate(parts) => {
                parts.iter().try_fold(Registers::with_capacity(count), |mut all, &part| {
                    all.extend(self.constant(part)?);
                    Ok(all)
                })
            }
            ConstantKind::Expr(expr) => {
                let operands: Vec<Value> = expr.operands.iter().map(|&operand| operand.into()).collect();
                self.operation(expr.op, constant.ty, &operands)
            }
            ConstantKind::Global(_) | ConstantKind::NoCfi(_) | ConstantKind::BlockAddress { .. } => {
                let address = self.address(handle.into())?;
                Ok(one(self.code.address_of(address)))
            }
            ConstantKind::Asm(_) => unsupported("inline assembly"),
            _ => unsupported(format!("the constant `{}`", self.context.show_constant(handle))),
        }
    }

    /// `extractvalue`, or `insertvalue` of `inserted`.
    pub(super) fn access_aggregate(
        &mut self,
        aggregate: Value,
        path: &[u32],
        inserted: Option<Value>,
    ) -> Result<Registers> {
        let mut all = self.registers(aggregate)?;
        let (mut ty, mut start) = (self.function.ty(aggregate), 0);
        for &index in path {
            let element = |index| self.types.element_type(ty, index).unwrap_or(Type::UNKNOWN);
            for earlier in 0..u64::from(index) {
                start += register_count(self.types, element(earlier))?;
            }
            ty = element(index.into());
        }
        let range = start..start + register_count(self.types, ty)?;
        let Some(inserted) = inserted else { return Ok(all[range].into()) };
        all[range].copy_from_slice(&self.registers(inserted)?);
        Ok(all)
    }
}
