//! The stack frame. From the return address down: saved registers, the function's own slots, spill slots, and at
//! `rsp` the arguments for callees.
//!
//! Offsets count from the frame's *top*, which is just above the return address and a multiple of 16.

use regalloc2::{Allocation, Edit, PReg, PRegSet, RegClass, SpillSlot};

use super::{Arranger, Kind, Unwinding};
use crate::x86::allocate::Allocated;
use crate::x86::machine::Mnemonic::{Conditional, Label, Plain, Sized};
use crate::x86::machine::{Address, Arg, Base};
use crate::x86::registers::Size::{Quad, Vector};
use crate::x86::registers::{CALLEE_SAVED, Cc, R11, RBP, RSP};
use crate::x86::{Result, unsupported};

const FRAME: Arg<PReg> = Arg::Fixed(RBP, Quad);
const STACK: Arg<PReg> = Arg::Fixed(RSP, Quad);
/// How far below the top `rbp` points: the return address and the saved `rbp`.
const FRAME_POINTER_DEPTH: i32 = 16;
/// So many bytes below `rsp` are safe from signal handlers.
const RED_ZONE: u64 = 128;
const PAGE_BYTES: i32 = 4096;

pub(in crate::x86) struct Frame {
    /// In the order in which they are pushed.
    saved: Vec<PReg>,
    has_pointer: bool,
    locals_top: i32,
    spills_bottom: i32,
    outgoing_bytes: i32,
    /// The return address and the saved registers.
    pushed: i32,
    /// What the prologue takes from `rsp` after its pushes.
    reserved: i32,
}

impl Frame {
    pub(in crate::x86) fn new(Allocated { code, output }: &Allocated) -> Result<Self> {
        let function = &code.function;
        let moved_to = output.edits.iter().map(|&(_, Edit::Move { to, .. })| to);
        let mut used: PRegSet = output.allocs.iter().copied().chain(moved_to).filter_map(Allocation::as_reg).collect();
        if !function.inline_assembly.is_empty() {
            let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
            instructions.for_each(|instruction| used.union_from(instruction.clobbers));
        }
        let has_pointer = function.has_frame_pointer;
        let is_saved = |&register: &PReg| used.contains(register) || register == RBP && has_pointer;
        let saved: Vec<PReg> = CALLEE_SAVED.into_iter().filter(is_saved).collect();

        let pushed = 8 + 8 * saved.len() as u64;
        let locals_top = if function.locals_bytes > 0 { pushed.next_multiple_of(16) } else { pushed };
        let spills_bottom = locals_top + function.locals_bytes.next_multiple_of(8) + 8 * output.num_spillslots as u64;
        let outgoing_bytes = function.outgoing_bytes.next_multiple_of(16);
        let fits_red_zone = !function.uses_stack_below && !function.moves_stack && spills_bottom - pushed <= RED_ZONE;
        let total = if fits_red_zone { pushed } else { spills_bottom.next_multiple_of(16) + outgoing_bytes };
        if total > 3 << 29 {
            return unsupported("a stack frame of more than 1.5 GiB");
        }
        Ok(Self {
            saved,
            has_pointer,
            locals_top: -(locals_top as i32),
            spills_bottom: -(spills_bottom as i32),
            outgoing_bytes: outgoing_bytes as i32,
            pushed: pushed as i32,
            reserved: (total - pushed) as i32,
        })
    }

    /// The register and offset that reach a place so far from the top.
    fn reach(&self, from_top: i32) -> (PReg, i32) {
        if self.has_pointer {
            (RBP, from_top + FRAME_POINTER_DEPTH)
        } else {
            (RSP, from_top + self.pushed + self.reserved)
        }
    }

    pub(in crate::x86) fn spill_slot(&self, slot: SpillSlot) -> Address<PReg> {
        let (base, offset) = self.reach(self.spills_bottom + 8 * slot.index() as i32);
        Address::new(Base::Register(base), offset)
    }

    /// Gives an address in the frame its base register.
    pub(in crate::x86) fn resolve(&self, address: Address<PReg>) -> Address<PReg> {
        let (base, start) = match address.base {
            Base::Locals => self.reach(self.locals_top),
            Base::Incoming => self.reach(0),
            Base::AboveOutgoing => (RSP, self.outgoing_bytes),
            Base::Fixed(register) => (register, 0),
            _ => return address,
        };
        Address { base: Base::Register(base), ..address.plus(start) }
    }
}

impl Arranger<'_> {
    fn unwinding(&mut self, fact: Unwinding) {
        self.put(Kind::Unwinding(fact));
    }

    /// Says how far `rsp` is below the top, unless the unwinder goes by `rbp`.
    fn stack_depth(&mut self, depth: i32) {
        if !self.frame.has_pointer {
            self.unwinding(Unwinding::Top(RSP, depth));
        }
    }

    pub(super) fn prologue(&mut self) {
        for (depth, register) in (16..).step_by(8).zip(self.frame.saved.clone()) {
            self.line(Sized("push"), [Arg::Fixed(register, Quad)]);
            if register == RBP && self.frame.has_pointer {
                self.unwinding(Unwinding::Top(RSP, depth));
                self.line(Sized("mov"), [FRAME, STACK]);
                self.unwinding(Unwinding::Top(RBP, depth));
            }
            self.stack_depth(depth);
            self.unwinding(Unwinding::Saved(register, -depth));
        }
        if self.frame.reserved > 0 {
            self.line(Sized("sub"), [STACK, Arg::Immediate(self.frame.reserved.into())]);
            self.stack_depth(self.frame.pushed + self.frame.reserved);
        }
        if self.machine.probes_stack && self.frame.reserved > PAGE_BYTES {
            self.touch_pages();
        }
        if let Some(alignment) = self.machine.extra_alignment {
            self.line(Sized("and"), [STACK, Arg::Immediate(-(alignment as i64))]);
        }
    }

    /// Reads a word of each page of the frame, from the top down.
    fn touch_pages(&mut self) {
        let (distance, page, again) =
            (Arg::Fixed(R11, Quad), Arg::Immediate(PAGE_BYTES.into()), Arg::Label(self.fresh_label()));
        let word = Address { base: Base::Register(RSP), index: Some((R11, 1)), offset: 0 };
        self.line(Sized("mov"), [distance, Arg::Immediate(self.frame.reserved.into())]);
        self.line(Label, [again]);
        self.line(Sized("sub"), [distance, page]);
        self.line(Sized("test"), [Arg::Memory(word, Some(Quad)), distance]);
        self.line(Sized("cmp"), [distance, page]);
        self.line(Conditional("j", Cc::AboveOrEqual), [again]);
    }

    /// Gives up the frame, then returns or jumps to another function.
    pub(super) fn epilogue(&mut self, callee: Option<Arg<PReg>>) {
        let Frame { has_pointer, mut pushed, reserved, .. } = self.frame;
        if self.machine.moves_stack || self.machine.extra_alignment.is_some() {
            let last_saved = Address::new(Base::Register(RBP), FRAME_POINTER_DEPTH - pushed);
            self.line(Sized("lea"), [STACK, Arg::Memory(last_saved, None)]);
        } else if reserved > 0 {
            self.line(Sized("add"), [STACK, Arg::Immediate(reserved.into())]);
            self.stack_depth(pushed);
        }
        let inside = if has_pointer { (RBP, FRAME_POINTER_DEPTH) } else { (RSP, pushed + reserved) };
        for register in self.frame.saved.clone().into_iter().rev() {
            self.line(Sized("pop"), [Arg::Fixed(register, Quad)]);
            pushed -= 8;
            if !has_pointer || register == RBP {
                self.unwinding(Unwinding::Top(RSP, pushed));
            }
        }
        match callee {
            Some(callee) => self.line(Plain("jmp"), [callee]),
            None => self.line(Plain("ret"), []),
        }
        if inside != (RSP, pushed) {
            self.unwinding(Unwinding::Top(inside.0, inside.1));
        }
    }

    /// A move that the allocator asks for. At most one side is a spill slot.
    pub(super) fn copy(&mut self, to: Allocation, from: Allocation) {
        let is_float =
            [to, from].into_iter().filter_map(Allocation::as_reg).any(|register| register.class() == RegClass::Float);
        let (mnemonic, size) = match (is_float, to.is_reg() && from.is_reg()) {
            (false, _) => (Sized("mov"), Quad),
            (true, true) => (Plain("movaps"), Vector),
            (true, false) => (Plain("movups"), Vector),
        };
        self.line(mnemonic, [self.place(to, size), self.place(from, size)]);
    }
}
