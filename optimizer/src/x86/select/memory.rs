//! Stack slots, loads, stores and copies.

use ir_syntax::ir::{Align, BinaryOp, CastOp, ConstantKind, Flags, Inst, Op, Ordering, Type, Value};
use regalloc2::{RegClass, VReg};

use super::addresses::MAX_OFFSET;
use super::builder::Source;
use super::values::Place;
use super::{Registers, Selector};
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::machine::{Address, Arg, Base, Purpose};
use crate::x86::registers::{RSP, Size};
use crate::x86::scalar::{Leaf, Scalar, is_bit_packed, leaves};
use crate::x86::{Result, unsupported};

const STACK_ALIGN: u64 = 16;
const MAX_FRAME_BYTES: u64 = 1 << 30;
/// Longer copies and fills call the C library.
pub(super) const INLINE_BYTES: u64 = 128;

/// Covers `bytes` with the largest accesses up to `widest`: each one's offset and size.
fn pieces(bytes: u32, widest: Size) -> impl Iterator<Item = (i32, Size)> {
    let sizes = [Size::Vector, Size::Quad, Size::Long, Size::Word, Size::Byte];
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = sizes.into_iter().find(|size| *size <= widest && offset + size.bytes() <= bytes)?;
        offset += size.bytes();
        Some(((offset - size.bytes()) as i32, size))
    })
}

/// Covers `bytes` with accesses of one size, of which the last may overlap the one before.
fn overlapping_pieces(bytes: u32, widest: Size) -> impl Iterator<Item = (i32, Size)> {
    let size = pieces(bytes, widest).next().map_or(Size::Byte, |(_, size)| size);
    (0..bytes).step_by(size.bytes() as usize).map(move |offset| (offset.min(bytes - size.bytes()) as i32, size))
}

fn offset_of(leaf: Leaf) -> Result<i32> {
    leaf.offset.map_or_else(|| unsupported("a vector of less than whole bytes inside an aggregate in memory"), Ok)
}

impl Selector<'_> {
    pub(super) fn stack_slot(&mut self, size: u64, align: u64) -> Result<Address> {
        let used = &mut self.code.function.locals_bytes;
        if size > MAX_FRAME_BYTES || *used + size > MAX_FRAME_BYTES {
            return unsupported("a stack frame of more than 1 GiB");
        }
        *used = (*used + size.max(1)).next_multiple_of(align);
        Ok(Address::new(Base::Locals, -(*used as i32)))
    }

    /// Two places of 16 bytes, by their index.
    pub(super) fn scratch(&mut self, index: usize) -> Result<Address> {
        let start = if let Some(start) = self.scratch { start } else { self.stack_slot(32, 16)? };
        Ok(self.scratch.insert(start).plus(16 * index as i32))
    }

    pub(super) fn size_of(&self, ty: Type) -> Result<u64> {
        self.types.size(ty).map_or_else(
            || unsupported(format!("the type `{}`, whose size is not fixed", self.context.show_type(ty))),
            Ok,
        )
    }

    pub(super) fn alloca(&mut self, inst: Inst, ty: Type, align: Option<Align>) -> Result<()> {
        if let Some(word) = self.function.flags(inst).words().next() {
            return unsupported(format!("`alloca {word}`"));
        }
        self.scalar(inst.into())?;
        let (size, count) = (self.size_of(ty)?, self.function.operands(inst).first().copied());
        let align = align.or(self.types.align(ty)).map_or(1, Align::bytes);
        if align > MAX_OFFSET as u64 {
            return unsupported("a stack slot aligned beyond 16 MiB");
        }
        let slack = align.saturating_sub(STACK_ALIGN);
        let fixed_count = count
            .map_or(Some(1), |count| self.function.unsigned_constant(count))
            .filter(|_| self.block == self.function.entry());
        let mut address = match fixed_count {
            Some(count) => self.stack_slot(
                size.saturating_mul(count.min(u64::MAX.into()) as u64).saturating_add(slack),
                align.min(STACK_ALIGN),
            )?,
            None => self.grow_stack(count, size, slack)?,
        };
        if slack > 0 {
            let top = self.code.address_of(address.plus(slack as i32));
            address = Address::new(Base::Register(self.code.alu("and", Size::Quad, top, -(align as i32))), 0);
        }
        self.define_address(inst, address)
    }

    fn grow_stack(&mut self, count: Option<Value>, size: u64, slack: u64) -> Result<Address> {
        let count = match count {
            Some(count) => self.extended(count, false, Size::Quad)?,
            None => self.code.constant(1),
        };
        let size = self.code.source_of(size as i64);
        let bytes = self.multiply(Size::Quad, count, size);
        let bytes = self.code.alu("add", Size::Quad, bytes, (slack + STACK_ALIGN - 1) as i32);
        let bytes = self.code.alu("and", Size::Quad, bytes, -(STACK_ALIGN as i32));
        self.move_stack("sub", bytes);
        let start = self.code.address_of(Address::new(Base::AboveOutgoing, 0));
        Ok(Address::new(Base::Register(start), 0))
    }

    pub(super) fn move_stack(&mut self, name: &'static str, operand: VReg) {
        let operand = self.code.read(operand, Size::Quad);
        self.code.line(Sized(name), [Arg::Fixed(RSP, Size::Quad), operand]).finish();
        self.code.function.moves_stack = true;
    }

    pub(super) fn load_instruction(&mut self, inst: Inst) -> Result<()> {
        let (op, ty) = (self.function.op(inst), self.function.ty(inst));
        let (pointer, is_atomic) =
            (self.function.operand(inst, 0), op.access().is_some_and(|access| access.ordering.is_some()));
        if is_atomic && self.atomic_size(op, ty)? == Size::Vector {
            let value = self.double_load(pointer, ty)?;
            self.memory_version += 1;
            return self.define(inst, value);
        }
        let must_happen = is_atomic || self.function.flags(inst).contains(Flags::VOLATILE);
        let address = self.address(pointer)?;
        let registers = self.load(ty, address, if must_happen { Purpose::Effect } else { Purpose::Value })?;
        self.memory_version += u32::from(must_happen);
        let width =
            Scalar::of(self.types, ty).ok().filter(|scalar| matches!(scalar, Scalar::Int(_) | Scalar::Float(_)));
        match width.map(Scalar::bits) {
            Some(bits @ (8 | 16 | 32 | 64)) if !must_happen && !self.returns_twice && self.uses[inst] == 1 => {
                let (register, size, version) = (registers[0], Size::holding(bits), self.memory_version);
                self.insts[inst] = Place::Loaded { register, address, size, version };
                Ok(())
            }
            _ => self.define(inst, registers),
        }
    }

    pub(super) fn store_instruction(&mut self, inst: Inst) -> Result<()> {
        let (op, value, pointer) =
            (self.function.op(inst), self.function.operand(inst, 0), self.function.operand(inst, 1));
        let ordering = op.access().and_then(|access| access.ordering);
        if ordering.is_some() && self.atomic_size(op, self.ty(value))? == Size::Vector {
            return self.double_store(pointer, value);
        }
        let address = self.address(pointer)?;
        let is_plain = ordering.is_none() && !self.function.flags(inst).contains(Flags::VOLATILE);
        if !(is_plain && self.update_in_place(pointer, address, value)?) {
            self.store(address, value)?;
        }
        // Every x86 store is a release. Only this order needs more: no later load may pass it.
        if ordering == Some(Ordering::SeqCst) {
            self.code.line(Plain("mfence"), []).finish();
        }
        Ok(())
    }

    /// Makes one instruction of a load, an operation and a store to the same place, if this store ends such a run.
    fn update_in_place(&mut self, pointer: Value, address: Address, value: Value) -> Result<bool> {
        use BinaryOp::{Add, And, Or, Sub, Xor};
        let Some((Op::Binary(op @ (Add | Sub | And | Or | Xor)), &[left, right])) = self.sole_use(value) else {
            return Ok(false);
        };
        let Some(bits @ (8 | 16 | 32 | 64)) = self.ty(value).int_bits() else { return Ok(false) };
        let size = Size::holding(bits);
        let is_old = |operand| {
            self.in_memory(operand, size).is_some()
                && self.function.definition(operand).is_some_and(|(_, from)| from == [pointer])
        };
        let change = match op {
            _ if is_old(left) => right,
            Add | And | Or | Xor if is_old(right) => left,
            _ => return Ok(false),
        };
        let change = match self.source(change)? {
            Source::Register(register) => self.code.read(register, size),
            other => self.code.read_source(other, size),
        };
        let target = self.code.memory(address, size);
        self.code.line(Sized(op.as_str()), [target, change]).finish();
        Ok(true)
    }

    pub(super) fn load(&mut self, ty: Type, address: Address, purpose: Purpose) -> Result<Registers> {
        if is_bit_packed(self.types, ty) {
            let integer = self.integer_like(ty)?;
            let bits = self.load(integer, address, purpose).map(|bits| self.temporary(integer, bits))?;
            return self.operation(Op::Cast(CastOp::Bitcast), ty, &[bits]);
        }
        let mut registers = Registers::new();
        for leaf in leaves(self.types, ty)? {
            registers.extend(self.load_scalar(leaf.scalar, address.plus(offset_of(leaf)?), purpose));
        }
        Ok(registers)
    }

    pub(super) fn load_scalar(&mut self, scalar: Scalar, address: Address, purpose: Purpose) -> Registers {
        scalar
            .parts()
            .map(|(offset, bits)| self.load_part(scalar.class(), bits, address.plus(offset), purpose))
            .collect()
    }

    fn load_part(&mut self, class: RegClass, bits: u32, address: Address, purpose: Purpose) -> VReg {
        if class == RegClass::Float && !matches!(bits, 32 | 64 | 128) {
            let limbs = self.load_scalar(Scalar::integer(bits), address, purpose);
            return self.join_limbs(&limbs);
        }
        let mut whole = None;
        for (offset, size) in pieces(bits.div_ceil(8), Size::Vector) {
            let piece = self.code.load(class, size, address.plus(offset));
            self.code.keep_last(purpose);
            whole = Some(whole.map_or(piece, |lower| {
                let shifted = self.code.alu("shl", Size::Quad, piece, 8 * offset);
                self.code.alu("or", Size::Quad, shifted, lower)
            }));
        }
        whole.expect("a part has at least one bit")
    }

    pub(super) fn store(&mut self, address: Address, mut value: Value) -> Result<()> {
        if is_bit_packed(self.types, self.ty(value)) {
            value = self.bits_of(value)?;
        }
        let leaves = leaves(self.types, self.ty(value))?;
        let literal = match self.function.constant(value).map(|constant| &constant.kind) {
            Some(&(ConstantKind::Int(bits) | ConstantKind::Float(bits))) => Some(bits),
            Some(ConstantKind::Zero) if self.ty(value).is_ptr() => Some(0),
            _ => None,
        };
        if let Some(bits) = literal
            && let width @ (8 | 16 | 32 | 64) = leaves[0].scalar.bits()
            && let Ok(number) = i32::try_from((bits as i64) << (64 - width) >> (64 - width))
        {
            self.code.store(Size::holding(width), address, number);
            return Ok(());
        }
        let registers = self.registers(value)?;
        let mut rest = &registers[..];
        for leaf in leaves {
            self.store_scalar(leaf.scalar, address.plus(offset_of(leaf)?), rest);
            rest = &rest[leaf.scalar.registers()..];
        }
        Ok(())
    }

    /// The scalar is in the first of the registers.
    pub(super) fn store_scalar(&mut self, scalar: Scalar, address: Address, registers: &[VReg]) {
        for ((offset, bits), &register) in scalar.parts().zip(registers) {
            match (register.class(), bits) {
                (RegClass::Int, _) => self.store_bits(address.plus(offset), register, bits),
                (_, 32 | 64) => self.code.store(Size::holding(bits), address.plus(offset), register),
                (_, 128) => self.code.store(Size::Vector, address.plus(offset), register),
                _ => {
                    let limbs = self.split_limbs(register, bits);
                    self.store_scalar(Scalar::integer(bits), address.plus(offset), &limbs);
                }
            }
        }
    }

    /// The spare bits of the last byte are stored as zeros, which is how C and Rust expect a `bool`.
    fn store_bits(&mut self, address: Address, mut value: VReg, bits: u32) {
        if !bits.is_multiple_of(8) {
            value = self.code.extend(value, bits, false, Size::Quad);
        }
        for (offset, size) in pieces(bits.div_ceil(8), Size::Quad) {
            let piece = if offset == 0 { value } else { self.code.alu("shr", Size::Quad, value, 8 * offset) };
            self.code.store(size, address.plus(offset), piece);
        }
    }

    /// A short copy. All is loaded before anything is stored, so the two may overlap.
    pub(super) fn copy_inline(&mut self, to: Address, from: Address, bytes: u64) {
        let class = |size| if size == Size::Vector { RegClass::Float } else { RegClass::Int };
        let loaded: Vec<_> = overlapping_pieces(bytes as u32, Size::Vector)
            .map(|(offset, size)| (offset, size, self.code.load(class(size), size, from.plus(offset))))
            .collect();
        loaded.into_iter().for_each(|(offset, size, value)| self.code.store(size, to.plus(offset), value));
    }

    pub(super) fn fill_inline(&mut self, to: Address, byte: u8, bytes: u64) {
        let pattern = i64::from_le_bytes([byte; 8]);
        let value = match pieces(bytes as u32, Size::Vector).next() {
            Some((_, Size::Vector)) => self.sse_constant(u128::from_le_bytes([byte; 16]), Size::Vector).into(),
            Some((_, Size::Quad)) => self.code.source_of(pattern),
            Some((_, size)) => Source::Immediate((pattern as i32) >> (32 - size.bits())),
            None => return,
        };
        overlapping_pieces(bytes as u32, Size::Vector)
            .for_each(|(offset, size)| self.code.store(size, to.plus(offset), value));
    }
}
