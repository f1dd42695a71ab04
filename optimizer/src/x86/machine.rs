//! Machine code on virtual registers.
//!
//! An [`Instruction`] is what the register allocator sees: operands with constraints. It holds one or more
//! [`Line`]s of assembly that refer to those operands, so a sequence with inner jumps needs no blocks of its own.

use ir_syntax::ir::{Block, Inst};
use regalloc2::{Operand, PReg, PRegSet, VReg};
use smallvec::SmallVec;

use super::Syntax;
use super::registers::{Cc, Condition, Size};

/// An index into [`MachineFunction::blocks`].
pub(super) type BlockId = usize;
/// An index into an instruction's operands.
pub(super) type Slot = u16;
/// An index into [`MachineFunction::symbols`].
pub(super) type SymbolId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base<R> {
    Register(R),
    Fixed(PReg),
    /// The top of the function's own stack slots.
    Locals,
    /// The arguments that the caller put on the stack.
    Incoming,
    /// Just above the area for arguments to callees, which starts at `rsp`.
    AboveOutgoing,
    /// Relative to `rip`, and so with no index.
    Symbol(SymbolId, Relocation),
    /// A label in this function, likewise.
    Label(u32),
    /// An entry of [`MachineFunction::constants`], likewise.
    Constant(u32),
    /// `fs:0`
    ThreadPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relocation {
    Direct,
    /// The symbol's entry in the global offset table.
    Got,
    /// The entry there that holds a thread-local variable's offset.
    ThreadOffset,
    /// For a call: through the procedure linkage table.
    Plt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Address<R = VReg> {
    pub(super) base: Base<R>,
    /// With a scale of 1, 2, 4 or 8.
    pub(super) index: Option<(R, u8)>,
    pub(super) offset: i32,
}

impl<R> Address<R> {
    pub(super) fn new(base: Base<R>, offset: i32) -> Self {
        Self { base, index: None, offset }
    }

    /// The same address, with its registers named another way.
    pub(super) fn map<T>(self, mut rename: impl FnMut(R) -> T) -> Address<T> {
        let base = match self.base {
            Base::Register(register) => Base::Register(rename(register)),
            Base::Fixed(register) => Base::Fixed(register),
            Base::Locals => Base::Locals,
            Base::Incoming => Base::Incoming,
            Base::AboveOutgoing => Base::AboveOutgoing,
            Base::Symbol(symbol, relocation) => Base::Symbol(symbol, relocation),
            Base::Label(label) => Base::Label(label),
            Base::Constant(index) => Base::Constant(index),
            Base::ThreadPointer => Base::ThreadPointer,
        };
        Address { base, index: self.index.map(|(register, scale)| (rename(register), scale)), offset: self.offset }
    }

    /// Offsets are kept below 2^30 wherever they are folded, so the few bytes added here cannot overflow.
    pub(super) fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// A register of an address, before allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Early {
    Slot(Slot),
    Fixed(PReg),
}

/// `R` names the registers of an address, which are real ones after allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arg<R = Early> {
    /// Wherever the operand is put: a register, or a spill slot if its constraint allows one.
    Slot(Slot, Size),
    Fixed(PReg, Size),
    Immediate(i64),
    /// With no size for `lea`.
    Memory(Address<R>, Option<Size>),
    Label(u32),
    /// The block's successor at this index.
    Successor(usize),
    /// What a successor becomes once the blocks are arranged.
    Block(BlockId),
    Function(SymbolId, Relocation),
}

impl<R> Arg<R> {
    pub(super) fn size(&self) -> Option<Size> {
        match *self {
            Self::Slot(_, size) | Self::Fixed(_, size) => Some(size),
            Self::Memory(_, size) => size,
            _ => None,
        }
    }

    /// The same register, at another width.
    pub(super) fn sized(self, size: Size) -> Self {
        match self {
            Self::Slot(slot, _) => Self::Slot(slot, size),
            Self::Fixed(register, _) => Self::Fixed(register, size),
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mnemonic {
    /// AT&T syntax adds the first argument's size to it.
    Sized(&'static str),
    Plain(&'static str),
    /// `j`, `set` or `cmov`, and its test.
    Conditional(&'static str, Cc),
    Extend {
        signed: bool,
    },
    /// An x87 instruction, in Intel's spelling and in AT&T's.
    X87(&'static [&'static str; 2]),
    /// An entry of [`MachineFunction::inline_assembly`].
    Verbatim(u32),
    /// Defines the label that is its argument.
    Label,
}

/// Arguments are in Intel's order: the destination first.
#[derive(Clone, Debug)]
pub(super) struct Line<R = Early> {
    pub(super) mnemonic: Mnemonic,
    pub(super) args: SmallVec<[Arg<R>; 2]>,
}

impl<R> Line<R> {
    pub(super) fn new(mnemonic: Mnemonic, args: impl IntoIterator<Item = Arg<R>>) -> Self {
        Self { mnemonic, args: args.into_iter().collect() }
    }

    pub(super) fn keeps_flags(&self) -> bool {
        use Mnemonic::{Conditional, Extend, Plain, Sized};
        matches!(
            self.mnemonic,
            Sized("mov" | "movabs" | "lea")
                | Plain("movd" | "movq" | "movss" | "movsd" | "movups" | "movaps" | "xorps")
                | Extend { .. }
                | Conditional("set" | "cmov", _)
        )
    }

    pub(super) fn reads_flags(&self) -> bool {
        matches!(self.mnemonic, Mnemonic::Conditional(..) | Mnemonic::Sized("adc" | "sbb" | "rcl"))
    }

    /// It has nothing to do with the flags and cannot fault.
    pub(super) fn only_moves(&self) -> bool {
        let touches_memory = self.args.iter().any(|arg| matches!(arg, Arg::Memory(_, Some(_))));
        !touches_memory && self.keeps_flags() && !self.reads_flags()
    }
}

/// What keeps an instruction in the code, apart from a use of a register that it defines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It always stays.
    #[default]
    Effect,
    /// A use of the flags that it sets.
    Flags,
    /// Nothing.
    Value,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Instruction {
    pub(super) lines: SmallVec<[Line; 1]>,
    pub(super) operands: SmallVec<[Operand; 3]>,
    pub(super) clobbers: PRegSet,
    pub(super) purpose: Purpose,
    /// `None` for the function's entry code.
    pub(super) source: Option<Inst>,
}

/// How a block ends, after the lines of its last instruction.
#[derive(Clone, Debug, Default)]
pub(super) enum Ending {
    /// The lines never fall off their end, or nothing follows.
    #[default]
    Stop,
    Return,
    /// The frame is given up, and this function is jumped to.
    TailCall(Arg),
    /// To the one successor, with its parameters' values.
    Jump(Vec<VReg>),
    /// To the first successor if the condition holds, else to the second.
    Branch(Condition),
    /// The lines jump to the successors themselves.
    Switch,
    /// To the successor whose address was taken; each is listed with the block that it stands for.
    Indirect(Vec<Block>),
    /// A call: on to the first successor, or by unwinding to the second, with this action in the table.
    Invoke {
        action: usize,
    },
}

#[derive(Clone, Debug, Default)]
pub(super) struct MachineBlock {
    /// The last is the terminator.
    pub(super) instructions: Vec<Instruction>,
    pub(super) ending: Ending,
    pub(super) params: Vec<VReg>,
    pub(super) successors: Vec<BlockId>,
    /// It only carries values along an edge, and is emitted as part of the branch before it.
    pub(super) is_edge: bool,
    pub(super) is_cold: bool,
}

/// A jump table: its label, and for each entry the index of a successor of `block`.
#[derive(Clone, Debug)]
pub(super) struct JumpTable {
    pub(super) label: u32,
    pub(super) block: BlockId,
    /// The case that the first entry stands for.
    pub(super) first: i128,
    pub(super) entries: Vec<usize>,
}

/// Sixteen bytes of read-only data, for an operand that is `size` wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PoolConstant {
    pub(super) bits: u128,
    pub(super) size: Size,
}

/// The user's own assembly, with its operands filled in.
#[derive(Clone, Debug)]
pub(super) struct Verbatim {
    /// With [`Self::UNIQUE`] wherever a number must stand that no other statement has.
    pub(super) text: String,
    pub(super) syntax: Syntax,
}

impl Verbatim {
    pub(super) const UNIQUE: char = '\0';
}

/// What the personality function needs to know about the landing pads.
#[derive(Clone, Debug, Default)]
pub(super) struct Handlers {
    /// The symbol of each type that is caught, or `None` for any. A selector is an index here, plus 1.
    pub(super) types: Vec<Option<String>>,
    /// Lists of selectors in LEB128, each ended by 0. A filter's selector is minus its start here, minus 1.
    pub(super) filters: Vec<u8>,
    /// For each landing pad, the selectors that it tries in order; 0 is a cleanup.
    pub(super) actions: Vec<Vec<i32>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct MachineFunction {
    /// The entry is first. Those of IR blocks come in reverse postorder.
    pub(super) blocks: Vec<MachineBlock>,
    /// The machine block of each reachable IR block.
    pub(super) block_of: cranelift_entity::SecondaryMap<Block, Option<BlockId>>,
    pub(super) registers: usize,
    pub(super) labels: u32,
    pub(super) symbols: Vec<String>,
    pub(super) tables: Vec<JumpTable>,
    pub(super) constants: Vec<PoolConstant>,
    pub(super) inline_assembly: Vec<Verbatim>,
    pub(super) handlers: Handlers,
    pub(super) locals_bytes: u64,
    pub(super) outgoing_bytes: u64,
    /// `rsp` moves after the prologue.
    pub(super) moves_stack: bool,
    /// What `rsp` must be a multiple of at a call, if that is more than the convention gives.
    pub(super) extra_alignment: Option<u64>,
    /// `rbp` holds the frame's address, and so no value.
    pub(super) has_frame_pointer: bool,
    /// A large frame must touch each of its pages, so that it cannot step over the stack's guard page.
    pub(super) probes_stack: bool,
    /// Something may write below `rsp`, or needs it aligned: a call, mostly.
    pub(super) uses_stack_below: bool,
}

impl MachineFunction {
    /// Where an edge block leads; any other block itself.
    pub(super) fn destination(&self, id: BlockId) -> BlockId {
        let block = &self.blocks[id];
        if block.is_edge { block.successors[0] } else { id }
    }
}
