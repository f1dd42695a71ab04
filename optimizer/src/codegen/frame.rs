//! The stack frame. From the caller's stack pointer down: the return address, if a call pushes it, saved registers, the function's own
//! slots, spill slots, and at the stack pointer the arguments for callees.
//!
//! Offsets count from the frame's *top*, which is where the caller's arguments start and a multiple of 16.

use super::allocate::{Allocation, Place};
use super::combine::framed_blocks;
use super::error::{Result, unsupported};
use super::low::{Area, Constant, Function, Graph, Needs};
use super::machine::{Address, Base, Code, span};
use super::registers::{Reg, RegSet};

pub(crate) const STACK_ALIGN: u64 = 16;
pub(crate) const PAGE_BYTES: i32 = 4096;
const MAX_BYTES: u64 = 3 << 29;

/// How a target keeps its stack.
pub(crate) struct Stack {
    pub(crate) pointer: Reg,
    /// It points to its own saved value, which lies just below the return address.
    pub(crate) frame_pointer: Reg,
    /// Where a call leaves the return address, unless it pushes that.
    pub(crate) link: Option<Reg>,
    /// So many bytes below the stack pointer are safe from signal handlers.
    pub(crate) red_zone: u64,
    /// What the stack pointer must be a multiple of even between calls.
    pub(crate) least_align: u64,
    /// An address reaches further up from a register than down, so slots are best found from the stack pointer.
    pub(crate) reaches_up: bool,
}

impl Stack {
    pub(crate) fn return_address_bytes(&self) -> i32 {
        if self.link.is_some() { 0 } else { 8 }
    }
}

/// How far below the top the frame pointer points.
pub(crate) const POINTER_DEPTH: i32 = 16;

pub(crate) struct Frame {
    pub(crate) stack: &'static Stack,
    pub(crate) needs: Needs,
    /// From the top down.
    pub(crate) saved: Vec<Reg>,
    /// The return address and the saved registers.
    pub(crate) pushed: i32,
    /// What the prologue takes from the stack pointer after its pushes.
    pub(crate) reserved: i32,
    /// The blocks that run after the prologue.
    pub(crate) framed: Vec<bool>,
    locals_top: i32,
    spills_bottom: i32,
    outgoing_bytes: i32,
}

impl Frame {
    pub(crate) fn new(
        stack: &'static Stack,
        low: &Function,
        graph: &Graph,
        code: &Code,
        allocation: &Allocation,
    ) -> Result<Self> {
        let needs = low.needs.clone();
        let (mut touched, mut needing) = (RegSet::EMPTY, vec![false; low.blocks.len()]);
        for &block in &code.order {
            let instructions = &code.instructions[span(&code.blocks[block])];
            let mut registers = instructions.iter().fold(RegSet::EMPTY, |all, instruction| all | instruction.clobbers);
            let operands = instructions.iter().flat_map(|instruction| &allocation.places[span(&instruction.operands)]);
            let moved = allocation.around(&code.blocks[block]).flat_map(|step| [step.to, step.from]);
            operands.copied().chain(moved).for_each(|place| match place {
                Place::Register(register) => registers.add(register),
                Place::Slot(_) => needing[block] = true,
                Place::Constant(constant) => {
                    needing[block] |= matches!(low.constant(constant), Some(Constant::Frame(..)))
                }
            });
            needing[block] |= !(registers & needs.preserved).is_empty()
                || instructions.iter().any(|instruction| instruction.needs_frame);
            touched |= registers;
        }
        if needs.is_naked && needs.locals_bytes + u64::from(allocation.spill_bytes) > 0 {
            return unsupported("a `naked` function that needs stack slots");
        }
        let saved = if needs.is_naked { RegSet::EMPTY } else { touched & needs.preserved };
        let record = stack.link.into_iter().chain([stack.frame_pointer]).filter(|_| needs.has_frame_pointer);
        let saved: Vec<Reg> = record.clone().chain((saved - record.collect()).iter()).collect();

        let pushed = (stack.return_address_bytes() as u64 + 8 * saved.len() as u64).next_multiple_of(stack.least_align);
        let spill_bytes = u64::from(allocation.spill_bytes);
        let locals_top = if needs.locals_bytes > 0 { pushed.next_multiple_of(STACK_ALIGN) } else { pushed };
        let spills_bottom = match spill_bytes {
            0 => locals_top + needs.locals_bytes,
            _ => (locals_top + needs.locals_bytes + spill_bytes).next_multiple_of(STACK_ALIGN),
        };
        let outgoing_bytes = needs.outgoing_bytes.next_multiple_of(STACK_ALIGN);
        let stays_put = !needs.uses_stack_below && !needs.moves_stack && needs.realignment.is_none();
        let fits_red_zone = stays_put && spills_bottom - pushed <= stack.red_zone || needs.is_naked;
        let total = if fits_red_zone { pushed } else { spills_bottom.next_multiple_of(STACK_ALIGN) + outgoing_bytes };
        if total > MAX_BYTES {
            return unsupported("a stack frame of more than 1.5 GiB");
        }
        Ok(Self {
            stack,
            needs,
            saved,
            pushed: pushed as i32,
            reserved: (total - pushed) as i32,
            framed: framed_blocks(low, graph, needing),
            locals_top: -(locals_top as i32),
            spills_bottom: -(spills_bottom as i32),
            outgoing_bytes: outgoing_bytes as i32,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.saved.is_empty() && self.reserved == 0
    }

    pub(crate) fn signs_return(&self) -> bool {
        self.needs.signs_return && self.stack.link.is_some_and(|link| self.saved.contains(&link))
    }

    /// Each saved register, and how far below the top it is.
    pub(crate) fn saves(&self) -> impl Iterator<Item = (Reg, i32)> + '_ {
        // Any padding lies above the last, so that saving that one can move the stack pointer.
        let depths = (self.stack.return_address_bytes() + 8..).step_by(8).take(self.saved.len().saturating_sub(1));
        self.saved.iter().copied().zip(depths.chain([self.pushed]))
    }

    /// The register that the top is found by once the prologue has run, and its distance below.
    pub(crate) fn anchor(&self) -> (Reg, i32) {
        if self.needs.has_frame_pointer {
            (self.stack.frame_pointer, POINTER_DEPTH)
        } else {
            (self.stack.pointer, self.pushed + self.reserved)
        }
    }

    /// A slot moves down with the stack pointer when that is aligned anew.
    fn own_slot(&self, from_top: i32) -> Address {
        let prefers_stack_pointer = self.stack.reaches_up && !self.needs.moves_stack;
        let (register, depth) = if self.needs.realignment.is_some() || prefers_stack_pointer {
            (self.stack.pointer, self.pushed + self.reserved)
        } else {
            self.anchor()
        };
        Address::at(register, from_top + depth)
    }

    pub(crate) fn spill_slot(&self, offset: u32) -> Address {
        self.own_slot(self.spills_bottom + offset as i32)
    }

    /// Gives an address in the frame its base register.
    pub(crate) fn resolve(&self, address: Address) -> Address {
        let start = match address.base {
            Base::Frame(Area::Locals) => self.own_slot(self.locals_top),
            Base::Frame(Area::Incoming) => Address::at(self.anchor().0, self.anchor().1),
            Base::Frame(Area::Outgoing) => Address::at(self.stack.pointer, 0),
            Base::Frame(Area::AboveOutgoing) => Address::at(self.stack.pointer, self.outgoing_bytes),
            _ => return address,
        };
        Address { base: start.base, ..address.plus(start.offset) }
    }
}
