//! Where each IR value is, and getting it into registers.

use cranelift_entity::SecondaryMap;
use ir_syntax::ir::{Const, ConstantKind, Inst, Op, Type, Value};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Base};
use crate::x86::registers::Size;
use crate::x86::scalar::{Scalar, leaves, register_count};
use crate::x86::symbols::Relative;
use crate::x86::{Result, unsupported};

#[derive(Clone, Debug, Default)]
pub(super) enum Place {
    /// Not lowered yet.
    #[default]
    Nowhere,
    Registers(Registers),
    /// A pointer, as an operand that users can fold, and in a register unless it is cheap to make again.
    Address(Address, Option<VReg>),
    /// What a plain load gave. While memory stays at that version, its one user may read the address itself.
    Loaded {
        register: VReg,
        address: Address,
        size: Size,
        version: u32,
    },
    /// In stack slots of [`SAVED_BYTES`], from this address up.
    Saved(Address),
}

const SAVED_BYTES: i32 = 16;

fn whole_size(class: RegClass) -> Size {
    if class == RegClass::Int { Size::Quad } else { Size::Vector }
}

pub(super) fn place_in<'a>(
    insts: &'a SecondaryMap<Inst, Place>,
    params: &'a [(Type, Place)],
    value: Value,
) -> &'a Place {
    match value {
        Value::Inst(inst) => &insts[inst],
        Value::Param(index) => &params[index as usize].1,
        _ => &Place::Nowhere,
    }
}

impl<'a> Selector<'a> {
    pub(super) fn place(&self, value: Value) -> &Place {
        place_in(&self.insts, &self.params, value)
    }

    pub(super) fn ty(&self, value: Value) -> Type {
        if let Value::Param(index) = value { self.params[index as usize].0 } else { self.function.ty(value) }
    }

    /// The operation and operands of a value that has no other use than the one in this block now being lowered.
    pub(super) fn sole_use(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let is_sole = |&inst: &Inst| self.uses[inst] == 1 && self.function.block_of(inst) == self.block;
        self.function.definition(value.inst().filter(is_sole)?.into())
    }

    /// Where a value of exactly this size can still be read in memory.
    pub(super) fn in_memory(&self, value: Value, wanted: Size) -> Option<Address> {
        match *self.place(value) {
            Place::Loaded { address, size, version, .. } if size == wanted && version == self.memory_version => {
                Some(address)
            }
            _ => None,
        }
    }

    /// For an instruction that can read `size` bytes of memory in place of a register.
    pub(super) fn operand(&mut self, value: Value, size: Size) -> Result<Source> {
        match (self.in_memory(value, size), self.function.constant(value).map(|constant| &constant.kind)) {
            (Some(address), _) => Ok(Source::Memory(address)),
            (_, Some(&ConstantKind::Float(bits @ 1..))) => Ok(Source::Memory(self.code.pooled(bits, size))),
            _ => self.source(value),
        }
    }

    pub(super) fn keep(&mut self, registers: Registers) -> Result<Place> {
        if !self.returns_twice || registers.is_empty() {
            return Ok(Place::Registers(registers));
        }
        let slots = self.stack_slot(SAVED_BYTES as u64 * registers.len() as u64, 8)?;
        (0..).zip(registers).for_each(|(index, register)| {
            self.code.store(whole_size(register.class()), slots.plus(SAVED_BYTES * index), register)
        });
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
            (_, Place::Loaded { register, .. }) => Ok(one(register)),
            (_, Place::Address(address, register)) => {
                Ok(one(register.unwrap_or_else(|| self.code.address_of(address))))
            }
            (_, Place::Saved(slots)) => {
                let classes = self.fresh_registers(self.ty(value))?.into_iter().map(VReg::class);
                Ok((0..)
                    .zip(classes)
                    .map(|(index, class)| self.code.load(class, whole_size(class), slots.plus(SAVED_BYTES * index)))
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

    /// An immediate or a register.
    pub(super) fn source(&mut self, value: Value) -> Result<Source> {
        match self.number(value).and_then(|number| i32::try_from(number).ok()).filter(|_| !self.ty(value).is_float()) {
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
        if let Some(address) = self.in_memory(value, Size::holding(bits))
            && signed
            && matches!(bits, 8 | 16 | 32)
            && bits < to.bits()
        {
            return Ok(self.code.widen(Source::Memory(address), Size::holding(bits), true, to));
        }
        let register = self.register(value)?;
        Ok(self.code.extend(register, bits, signed, to))
    }

    /// An SSE register whose low `size` bytes are these.
    pub(super) fn sse_constant(&mut self, bits: u128, size: Size) -> VReg {
        if bits == 0 || bits == u128::MAX {
            let (result, target) = self.code.write(RegClass::Float, Size::Vector);
            let name = if bits == 0 { "xorps" } else { "pcmpeqd" };
            return self.code.line(Plain(name), [target, target]).finish_pure(result);
        }
        let address = self.code.pooled(bits, size);
        self.code.load(RegClass::Float, size, address)
    }

    /// Copies the low bits to a register of the other class, and clears the rest of it.
    pub(super) fn move_bits(&mut self, value: VReg, size: Size) -> VReg {
        let class = if value.class() == RegClass::Int { RegClass::Float } else { RegClass::Int };
        let (name, size) = if size <= Size::Long { ("movd", Size::Long) } else { ("movq", Size::Quad) };
        self.code.convert(Plain(name), (class, size), value, size)
    }

    pub(super) fn zeros(&mut self, ty: Type) -> Result<Registers> {
        let mut registers = Registers::new();
        for leaf in leaves(self.types, ty)? {
            registers.extend(self.scalar_constant(leaf.scalar, 0));
        }
        Ok(registers)
    }

    fn scalar_constant(&mut self, scalar: Scalar, bits: u128) -> Registers {
        let part = |(offset, width): (i32, u32)| {
            let bits = bits.checked_shr(8 * offset as u32).unwrap_or(0);
            match scalar.class() {
                RegClass::Int => self.code.constant(bits as i64),
                _ => self.sse_constant(bits, if width > 64 { Size::Vector } else { Size::working(width) }),
            }
        };
        scalar.parts().map(part).collect()
    }

    /// An undefined lane is anything at all in a vector's register, but zero among its known lanes. A copy has none.
    pub(super) fn freeze(&mut self, value: Value) -> Result<Registers> {
        let mut registers = self.registers(value)?;
        for register in registers.iter_mut().filter(|register| register.class() == RegClass::Float) {
            let (copy, _) = self.code.modify(*register, Size::Vector);
            *register = self.code.finish_pure(copy);
        }
        Ok(registers)
    }

    fn constant(&mut self, handle: Const) -> Result<Registers> {
        let constant = &self.context[handle];
        let count = register_count(self.types, constant.ty)?;
        match &constant.kind {
            &(ConstantKind::Int(bits) | ConstantKind::Float(bits)) => {
                Ok(self.scalar_constant(Scalar::of(self.types, constant.ty)?, bits))
            }
            ConstantKind::WideInt(number) => {
                let mut bytes = number.to_signed_bytes_le();
                bytes.resize(8 * count, if number.sign() == num_bigint::Sign::Minus { 0xFF } else { 0 });
                Ok(bytes.as_chunks().0.iter().map(|&limb| self.code.constant(i64::from_le_bytes(limb))).collect())
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) if self.is_vector(constant.ty) => {
                let lanes = self.lanes(handle.into())?;
                self.pack(constant.ty, &lanes)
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
            &ConstantKind::DsoLocalEquivalent(name) => {
                self.constant(self.context.constant(constant.ty, ConstantKind::Global(name)))
            }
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
        let (mut ty, mut start) = (self.ty(aggregate), 0);
        for &index in path {
            let element = |index| self.types.element_type(ty, index).unwrap_or(Type::UNKNOWN);
            start += match self.types.fields(ty) {
                Some(fields) => fields[..index as usize]
                    .iter()
                    .map(|&field| register_count(self.types, field))
                    .sum::<Result<_>>()?,
                None => index as usize * register_count(self.types, element(0))?,
            };
            ty = element(index.into());
        }
        let range = start..start + register_count(self.types, ty)?;
        let Some(inserted) = inserted else { return Ok(all[range].into()) };
        all[range].copy_from_slice(&self.registers(inserted)?);
        Ok(all)
    }
}
