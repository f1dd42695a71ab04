//! Fences and atomic read-modify-write operations. A locked instruction orders everything, so the stated
//! ordering does not matter to them.

use ir_syntax::ir::{AtomicOp, Op, Ordering, Type, Value};
use regalloc2::{Operand, RegClass, VReg};

use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::{Conditional, Label, Plain, Sized};
use crate::x86::machine::{Address, Arg};
use crate::x86::registers::{Cc, Condition, RAX, Size};
use crate::x86::scalar::Scalar;
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    /// The size of an access that the processor makes atomically.
    pub(super) fn atomic_size(&self, op: Op, ty: Type) -> Result<Size> {
        let bits = Scalar::of(self.types, ty)?.bits();
        if bits > 64 {
            return unsupported("an atomic access of more than 8 bytes");
        }
        if op.access().and_then(|access| access.align).is_some_and(|align| align.bytes() < u64::from(bits / 8)) {
            return unsupported("an atomic access that is not aligned to its size");
        }
        Ok(Size::holding(bits))
    }

    pub(super) fn atomic(&mut self, op: Op, operands: &[Value]) -> Result<Registers> {
        let &[pointer, value, ref new @ ..] = operands else {
            let across_threads = op.access().is_some_and(|access| &self.context[access.sync_scope] != b"singlethread");
            if across_threads && op.access().and_then(|access| access.ordering) == Some(Ordering::SeqCst) {
                self.code.line(Plain("mfence"), []).finish();
            }
            return Ok(Registers::new());
        };
        let size = self.atomic_size(op, self.function.ty(value))?;
        let (address, value) = (self.address(pointer)?, self.register(value)?);
        let Op::AtomicRmw(operation, _) = op else {
            let new = self.register(new[0])?;
            self.code.read_fixed(value, RAX);
            let (memory, new, old) =
                (self.code.memory(address, size), self.code.read(new, size), self.code.write_fixed(RAX));
            self.code.line(Sized("lock cmpxchg"), [memory, new]).finish();
            return Ok([old, self.code.set_if(Condition::Is(Cc::Equal))].into());
        };
        if value.class() != RegClass::Int {
            return unsupported("`atomicrmw` on a floating-point value");
        }
        let (name, value) = match operation {
            AtomicOp::Xchg => ("xchg", value),
            AtomicOp::Add => ("lock xadd", value),
            AtomicOp::Sub => ("lock xadd", self.code.unary("neg", Size::Quad, value)),
            _ => return self.update_in_loop(operation, size, address, value).map(one),
        };
        let ((old, target), memory) = (self.code.modify(value, size), self.code.memory(address, size));
        self.code.line(Sized(name), [memory, target]).finish();
        Ok(one(old))
    }

    /// Computes the new value from the old, and tries again if the memory has changed meanwhile.
    fn update_in_loop(&mut self, operation: AtomicOp, size: Size, address: Address, value: VReg) -> Result<VReg> {
        let (memory, value) = (self.code.memory_throughout(address, size), self.code.read_throughout(value, size));
        let (old, current) = (self.code.register(RegClass::Int), Arg::Fixed(RAX, size));
        self.code.open.operands.push(Operand::reg_fixed_def_at_start(old, RAX));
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
