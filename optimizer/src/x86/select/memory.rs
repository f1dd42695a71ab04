//! Stack slots, addresses, loads, stores and copies.

use ir_syntax::ir::{Align, ConstantKind, Flags, Inst, Op, Ordering, Type, TypeKind, Value};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::values::MAX_OFFSET;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::machine::{Address, Arg, Base};
use crate::x86::registers::{RSP, Size};
use crate::x86::scalar::{Scalar, leaves};
use crate::x86::{Result, unsupported};

const STACK_ALIGN: u64 = 16;
const MAX_FRAME_BYTES: u64 = 1 << 30;
/// Longer copies and fills call the C library.
pub(super) const INLINE_BYTES: u64 = 64;

/// Covers `bytes` with the largest accesses up to `widest`: each one's offset and size.
pub(super) fn pieces(bytes: u32, widest: Size) -> impl Iterator<Item = (i32, Size)> {
    let sizes = [Size::Vector, Size::Quad, Size::Long, Size::Word, Size::Byte];
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = sizes.into_iter().find(|size| *size <= widest && offset + size.bytes() <= bytes)?;
        offset += size.bytes();
        Some(((offset - size.bytes()) as i32, size))
    })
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

    fn size_of(&self, ty: Type) -> Result<u64> {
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
            let in_vector = position > 0 && self.context.vector_shape(outer).is_some();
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
                    let index = self.extended(index, true, Size::Quad)?;
                    address = self.indexed(address, index, stride);
                }
            }
        }
        if offset.unsigned_abs() < MAX_OFFSET as u64 && (i64::from(address.offset) + offset).abs() < MAX_OFFSET {
            return Ok(address.plus(offset as i32));
        }
        let offset = self.code.constant(offset);
        Ok(self.indexed(address, offset, 1))
    }

    fn indexed(&mut self, mut address: Address, mut index: VReg, stride: i64) -> Address {
        if address.index.is_some() || matches!(address.base, Base::Symbol(..)) {
            address = Address::new(Base::Register(self.code.address_of(address)), 0);
        }
        let scale = if matches!(stride, 1 | 2 | 4 | 8) { stride } else { 1 };
        if scale != stride {
            let stride = self.code.source_of(stride);
            index = self.multiply(Size::Quad, index, stride);
        }
        Address { index: Some((index, scale as u8)), ..address }
    }

    pub(super) fn load_or_store(&mut self, inst: Inst) -> Result<Registers> {
        let (op, operands) = (self.function.op(inst), self.function.operands(inst));
        let ordering = op.access().and_then(|access| access.ordering);
        let ty = if matches!(op, Op::Load(_)) { self.function.ty(inst) } else { self.function.ty(operands[0]) };
        if ordering.is_some() {
            self.atomic_size(op, ty)?;
        }
        let address = self.address(operands[operands.len() - 1])?;
        if let Op::Store(_) = op {
            self.store(address, operands[0])?;
            // Every x86 store is a release. Only this order needs more: no later load may pass it.
            if ordering == Some(Ordering::SeqCst) {
                self.code.line(Plain("mfence"), []).finish();
            }
            return Ok(Registers::new());
        }
        let must_happen = ordering.is_some() || self.function.flags(inst).contains(Flags::VOLATILE);
        let mut registers = Registers::new();
        for leaf in leaves(self.types, ty)? {
            registers.extend(self.load_scalar(leaf.scalar, address.plus(leaf.offset), must_happen));
        }
        Ok(registers)
    }

    pub(super) fn load_scalar(&mut self, scalar: Scalar, address: Address, must_happen: bool) -> Registers {
        if let Scalar::Wide(bits) = scalar {
            let halves = [(64, 0), (bits - 64, 8)].into_iter();
            return halves
                .flat_map(|(bits, offset)| self.load_scalar(Scalar::Int(bits), address.plus(offset), must_happen))
                .collect();
        }
        let mut whole = None;
        for (offset, size) in pieces(scalar.bits().div_ceil(8), Size::Quad) {
            let piece = self.code.load(scalar.class(), size, address.plus(offset));
            if must_happen {
                self.code.keep_last();
            }
            whole = Some(whole.map_or(piece, |lower| {
                let shifted = self.code.alu("shl", Size::Quad, piece, 8 * offset);
                self.code.alu("or", Size::Quad, shifted, lower)
            }));
        }
        whole.map(one).unwrap_or_default()
    }

    fn store(&mut self, address: Address, value: Value) -> Result<()> {
        let leaves = leaves(self.types, self.function.ty(value))?;
        if let Some(&(ConstantKind::Int(bits) | ConstantKind::Float(bits))) =
            self.function.constant(value).map(|constant| &constant.kind)
            && let width @ (8 | 16 | 32 | 64) = leaves[0].scalar.bits()
            && let Ok(number) = i32::try_from((bits as i64) << (64 - width) >> (64 - width))
        {
            self.code.store(Size::holding(width), address, number);
            return Ok(());
        }
        let mut registers = self.registers(value)?.into_iter();
        for leaf in leaves {
            for (half, register) in (0..).zip(registers.by_ref().take(leaf.scalar.registers())) {
                let bits = (leaf.scalar.bits() - 64 * half).min(64);
                self.store_bits(address.plus(leaf.offset + 8 * half as i32), register, bits);
            }
        }
        Ok(())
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
        let loaded: Vec<_> = pieces(bytes as u32, Size::Vector)
            .map(|(offset, size)| (offset, size, self.code.load(class(size), size, from.plus(offset))))
            .collect();
        loaded.into_iter().for_each(|(offset, size, value)| self.code.store(size, to.plus(offset), value));
    }

    pub(super) fn fill_inline(&mut self, to: Address, byte: u8, bytes: u64) {
        let pattern = i64::from_le_bytes([byte; 8]);
        let wide = self.code.source_of(pattern);
        for (offset, size) in pieces(bytes as u32, Size::Quad) {
            let narrow = Source::Immediate((pattern as i32) >> (32 - size.bits().min(32)));
            self.code.store(size, to.plus(offset), if size == Size::Quad { wide } else { narrow });
        }
    }
}
