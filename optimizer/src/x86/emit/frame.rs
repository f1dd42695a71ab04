//! The stack frame. From `rbp` down: saved registers, the function's own slots, spill slots, and at `rsp` the
//! arguments for callees.

use regalloc2::{Allocation, Edit, PReg, RegClass, SpillSlot};

use super::Emitter;
use crate::x86::allocate::Allocated;
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::machine::{Address, Arg, Base, Line, Mnemonic};
use crate::x86::registers::Size::Quad;
use crate::x86::registers::{CALLEE_SAVED, RBP, RSP, Size, register_name};
use crate::x86::{Result, unsupported};

/// The saved `rbp` and the return address.
pub(super) const INCOMING_OFFSET: i64 = 16;
const FRAME: Arg = Arg::Fixed(RBP, Quad);
const STACK: Arg = Arg::Fixed(RSP, Quad);

pub(super) struct Frame {
    saved: Vec<PReg>,
    /// Offsets from `rbp`.
    pub(super) locals_top: i64,
    spills_top: i64,
    pub(super) outgoing_bytes: i64,
    /// What the prologue takes from `rsp` after its pushes.
    reserved: i64,
}

impl Frame {
    pub(super) fn new(Allocated { code, output }: &Allocated) -> Result<Self> {
        let moved_to = output.edits.iter().map(|&(_, Edit::Move { to, .. })| to);
        let used: regalloc2::PRegSet =
            output.allocs.iter().copied().chain(moved_to).filter_map(Allocation::as_reg).collect();
        let saved: Vec<PReg> = CALLEE_SAVED.into_iter().filter(|&register| used.contains(register)).collect();
        let pushed = 8 * saved.len() as u64;
        let locals_top = pushed.next_multiple_of(16);
        let spills_top = locals_top + code.function.locals_bytes.next_multiple_of(8);
        let outgoing_bytes = code.function.outgoing_bytes.next_multiple_of(16);
        let total = (spills_top + 8 * output.num_spillslots as u64).next_multiple_of(16) + outgoing_bytes;
        if total > 3 << 29 {
            return unsupported("a stack frame of more than 1.5 GiB");
        }
        let (locals_top, spills_top) = (-(locals_top as i64), -(spills_top as i64));
        Ok(Self {
            saved,
            locals_top,
            spills_top,
            outgoing_bytes: outgoing_bytes as i64,
            reserved: (total - pushed) as i64,
        })
    }

    pub(super) fn spill_slot(&self, slot: SpillSlot, size: Size) -> Arg {
        Arg::Memory(
            Address::new(Base::Fixed(RBP), (self.spills_top - 8 * (slot.index() as i64 + 1)) as i32),
            Some(size),
        )
    }
}

impl Emitter<'_> {
    fn fixed<const N: usize>(&mut self, mnemonic: Mnemonic, args: [Arg; N]) {
        self.line(&Line::new(mnemonic, args), &[], 0);
    }

    /// The name that a `.cfi` directive knows a register by.
    fn cfi_name(&self, register: PReg) -> String {
        format!("{}{}", self.register_sigil(), register_name(register, Quad))
    }

    pub(super) fn prologue(&mut self) {
        let frame = self.cfi_name(RBP);
        self.fixed(Sized("push"), [FRAME]);
        self.directives(&format!("\t.cfi_def_cfa_offset 16\n\t.cfi_offset {frame}, -16\n"));
        self.fixed(Sized("mov"), [FRAME, STACK]);
        self.directives(&format!("\t.cfi_def_cfa_register {frame}\n"));
        for (depth, register) in (1..).zip(self.frame.saved.clone()) {
            self.fixed(Sized("push"), [Arg::Fixed(register, Quad)]);
            self.directives(&format!("\t.cfi_offset {}, {}\n", self.cfi_name(register), -INCOMING_OFFSET - 8 * depth));
        }
        if self.frame.reserved > 0 {
            self.fixed(Sized("sub"), [STACK, Arg::Immediate(self.frame.reserved)]);
        }
    }

    pub(super) fn epilogue(&mut self) {
        let saved = self.frame.saved.clone();
        if self.machine.moves_stack {
            self.fixed(
                Sized("lea"),
                [STACK, Arg::Memory(Address::new(Base::Fixed(RBP), -8 * saved.len() as i32), None)],
            );
        } else if self.frame.reserved > 0 {
            self.fixed(Sized("add"), [STACK, Arg::Immediate(self.frame.reserved)]);
        }
        saved
            .into_iter()
            .rev()
            .chain([RBP])
            .for_each(|register| self.fixed(Sized("pop"), [Arg::Fixed(register, Quad)]));
        self.directives(&format!("\t.cfi_def_cfa {}, 8\n", self.cfi_name(RSP)));
        self.fixed(Plain("ret"), []);
        self.directives(&format!("\t.cfi_def_cfa {}, 16\n", self.cfi_name(RBP)));
    }

    /// A move that the allocator asks for. At most one side is a spill slot.
    pub(super) fn copy(&mut self, to: Allocation, from: Allocation) {
        let is_float =
            [to, from].into_iter().filter_map(Allocation::as_reg).any(|register| register.class() == RegClass::Float);
        let mnemonic = if !is_float {
            Sized("mov")
        } else if to.is_reg() && from.is_reg() {
            Plain("movaps")
        } else {
            Plain("movsd")
        };
        self.line(&Line::new(mnemonic, [Arg::Slot(0, Quad), Arg::Slot(1, Quad)]), &[to, from], 0);
    }
}
