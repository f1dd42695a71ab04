//! Fences and atomic read-modify-write operations. A locked instruction orders everything, so the stated
//! ordering does not matter to them.

use ir_syntax::ir::{AtomicOp, BinaryOp, CastOp, Op, Ordering, Type, Value};
use regalloc2::{Operand, PReg, RegClass, VReg};

use super::floats::arithmetic_name;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::{Conditional, Label, Plain, Sized};
use crate::x86::machine::{Address, Arg};
use crate::x86::registers::{Cc, Condition, RAX, RBX, RCX, RDX, Size};
use crate::x86::scalar::{Precision, Scalar};
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    /// The size of an access that the processor makes atomically.
    pub(super) fn atomic_size(&self, op: Op, ty: Type) -> Result<Size> {
        let bits = self.types.bits(ty).unwrap_or(u64::MAX);
        if bits > 128 {
            return unsupported("an atomic access of more than 16 bytes");
        }
        if op.access().and_then(|access| access.align).is_some_and(|align| align.bytes() < bits / 8) {
            return unsupported("an atomic access that is not aligned to its size");
        }
        Ok(if bits > 64 { Size::Vector } else { Size::holding(bits as u32) })
    }

    pub(super) fn atomic(&mut self, op: Op, operands: &[Value]) -> Result<Registers> {
        let &[pointer, value, ref new @ ..] = operands else {
            let across_threads = op.access().is_some_and(|access| &self.context[access.sync_scope] != b"singlethread");
            if across_threads && op.access().and_then(|access| access.ordering) == Some(Ordering::SeqCst) {
                self.code.line(Plain("mfence"), []).finish();
            }
            return Ok(Registers::new());
        };
        let ty = self.ty(value);
        let (size, address, bits) = (self.atomic_size(op, ty)?, self.address(pointer)?, self.bits_of(value)?);
        let Op::AtomicRmw(operation, _) = op else {
            let (expected, new) = (self.registers(value)?, self.registers(new[0])?);
            let mut result = self.compare_exchange(size, address, &expected, &new);
            result.push(self.code.set_if(Condition::Is(Cc::Equal)));
            return Ok(result);
        };
        let operand = self.registers(bits)?;
        let old = match operation {
            AtomicOp::FAdd | AtomicOp::FSub if let Ok(Scalar::Float(precision)) = self.scalar(value) => {
                let value = self.register(value)?;
                one(self.update_float(operation, precision, address, value))
            }
            _ if size == Size::Vector => self.update_double(operation, address, &operand)?,
            AtomicOp::Xchg => one(self.exchange("xchg", size, address, operand[0])),
            AtomicOp::Add => one(self.exchange("lock xadd", size, address, operand[0])),
            AtomicOp::Sub => {
                let negated = self.code.unary("neg", Size::Quad, operand[0]);
                one(self.exchange("lock xadd", size, address, negated))
            }
            _ => one(self.update_in_loop(operation, size, address, operand[0])?),
        };
        let old = self.temporary(self.ty(bits), old);
        self.operation(Op::Cast(CastOp::Bitcast), ty, &[old])
    }

    fn exchange(&mut self, name: &'static str, size: Size, address: Address, value: VReg) -> VReg {
        let ((old, target), memory) = (self.code.modify(value, size), self.code.memory(address, size));
        self.code.line(Sized(name), [memory, target]).finish();
        old
    }

    /// Gives the old value, and sets the zero flag if that was the expected one.
    fn compare_exchange(&mut self, size: Size, address: Address, expected: &[VReg], new: &[VReg]) -> Registers {
        expected.iter().zip([RAX, RDX]).for_each(|(&limb, fixed)| self.code.read_fixed(limb, fixed));
        let memory = self.code.memory(address, size);
        if size == Size::Vector {
            new.iter().zip([RBX, RCX]).for_each(|(&limb, fixed)| self.code.read_fixed(limb, fixed));
            self.code.line(Plain("lock cmpxchg16b"), [memory]);
        } else {
            let new = self.code.read(new[0], size);
            self.code.line(Sized("lock cmpxchg"), [memory, new]);
        }
        let old = expected.iter().zip([RAX, RDX]).map(|(_, fixed)| self.code.write_fixed(fixed)).collect();
        self.code.finish();
        old
    }

    /// An atomic load of 16 bytes: replacing zero by zero changes nothing.
    pub(super) fn double_load(&mut self, pointer: Value, ty: Type) -> Result<Registers> {
        let (address, zero) = (self.address(pointer)?, [self.code.constant(0); 2]);
        let bits = self.compare_exchange(Size::Vector, address, &zero, &zero);
        let bits = self.temporary(self.integer_like(ty)?, bits);
        self.operation(Op::Cast(CastOp::Bitcast), ty, &[bits])
    }

    pub(super) fn double_store(&mut self, pointer: Value, value: Value) -> Result<()> {
        let (address, bits) = (self.address(pointer)?, self.bits_of(value)?);
        let limbs = self.registers(bits)?;
        self.update_double(AtomicOp::Xchg, address, &limbs).map(drop)
    }

    /// A register that an instruction writes before it has read all its inputs.
    fn early_fixed(&mut self, fixed: PReg) -> VReg {
        let register = self.code.register(RegClass::Int);
        self.code.open.operands.push(Operand::reg_fixed_def_at_start(register, fixed));
        register
    }

    fn update_double(&mut self, operation: AtomicOp, address: Address, value: &[VReg]) -> Result<Registers> {
        let names = match operation {
            AtomicOp::Xchg => ["mov"; 2],
            AtomicOp::Add => ["add", "adc"],
            AtomicOp::Sub => ["sub", "sbb"],
            AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => [operation.as_str(); 2],
            other => return unsupported(format!("`atomicrmw {other}` on 16 bytes")),
        };
        let (memory, again) = (self.code.memory_throughout(address, Size::Vector), Arg::Label(self.code.label()));
        let [low, high, ..] = [RAX, RDX, RBX, RCX].map(|fixed| self.early_fixed(fixed));
        // Whatever the first try expects, failing reads the value.
        self.code.line(Label, [again]);
        for (((name, &limb), old), new) in names.into_iter().zip(value).zip([RAX, RDX]).zip([RBX, RCX]) {
            let (limb, new) = (self.code.read_throughout(limb, Size::Quad), Arg::Fixed(new, Size::Quad));
            self.code.line(Sized("mov"), [new, Arg::Fixed(old, Size::Quad)]).line(Sized(name), [new, limb]);
        }
        self.code.line(Plain("lock cmpxchg16b"), [memory]).line(Conditional("j", Cc::NotEqual), [again]).finish();
        Ok([low, high].into())
    }

    /// Gives the old value's bits.
    fn update_float(&mut self, operation: AtomicOp, precision: Precision, address: Address, value: VReg) -> VReg {
        let (size, transfer) = (precision.size(), Plain(precision.pick("movd", "movq")));
        let name =
            arithmetic_name(if operation == AtomicOp::FAdd { BinaryOp::FAdd } else { BinaryOp::FSub }, precision);
        let (memory, value) = (self.code.memory_throughout(address, size), self.code.read_throughout(value, size));
        let (old, current, again) = (self.early_fixed(RAX), Arg::Fixed(RAX, size), Arg::Label(self.code.label()));
        let [(_, new), (_, sum)] = [RegClass::Int, RegClass::Float].map(|class| self.code.write_early(class, size));
        self.code.line(Sized("mov"), [current, memory]).line(Label, [again]);
        self.code.line(transfer, [sum, current]).line(Plain(name), [sum, value]).line(transfer, [new, sum]);
        self.code.line(Sized("lock cmpxchg"), [memory, new]).line(Conditional("j", Cc::NotEqual), [again]).finish();
        old
    }

    /// Computes the new value from the old, and tries again if the memory has changed meanwhile.
    fn update_in_loop(&mut self, operation: AtomicOp, size: Size, address: Address, value: VReg) -> Result<VReg> {
        let (memory, value) = (self.code.memory_throughout(address, size), self.code.read_throughout(value, size));
        let (old, current) = (self.early_fixed(RAX), Arg::Fixed(RAX, size));
        let ((_, new), again) = (self.code.write_early(RegClass::Int, size), Arg::Label(self.code.label()));
        self.code.line(Sized("mov"), [current, memory]).line(Label, [again]).line(Sized("mov"), [new, current]);
        let code = &mut self.code;
        let mut replace_if = |cc| {
            _ = code
                .line(Sized("cmp"), [new, value])
                .line(Conditional("cmov", cc), [new.sized(Size::Quad), value.sized(Size::Quad)])
        };
        match operation {
            AtomicOp::Max => replace_if(Cc::Less),
            AtomicOp::Min => replace_if(Cc::Greater),
            AtomicOp::UMax => replace_if(Cc::Below),
            AtomicOp::UMin => replace_if(Cc::Above),
            AtomicOp::And => _ = code.line(Sized("and"), [new, value]),
            AtomicOp::Nand => _ = code.line(Sized("and"), [new, value]).line(Sized("not"), [new]),
            AtomicOp::Or => _ = code.line(Sized("or"), [new, value]),
            AtomicOp::Xor => _ = code.line(Sized("xor"), [new, value]),
            other => return unsupported(format!("`atomicrmw {other}`")),
        }
        code.line(Sized("lock cmpxchg"), [memory, new]).line(Conditional("j", Cc::NotEqual), [again]).finish();
        Ok(old)
    }
}
