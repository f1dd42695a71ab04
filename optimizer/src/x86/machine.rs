//! Machine code on virtual registers.
//!
//! An [`Instruction`] is what the register allocator sees: operands with constraints. It holds one or more
//! [`Line`]s of assembly that refer to those operands, so a sequence with inner jumps needs no blocks of its own.

use ir_syntax::ir::{Block, Inst};
use regalloc2::{Operand, PReg, PRegSet, VReg};
use smallvec::SmallVec;

use super::registers::{Cc, Condition, Size};

/// An index into [`MachineFunction::blocks`].
pub(super) type BlockId = usize;
/// An index into an instruction's operands.
pub(super) type Slot = u8;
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

    /// Offsets are kept below 2^30 wherever they are folded, so the few bytes added here cannot overflow.
    pub(super) fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arg {
    /// Wherever the operand is put: a register, or a spill slot if its constraint allows one.
    Slot(Slot, Size),
    Fixed(PReg, Size),
    Immediate(i64),
    /// With no size for `lea`.
    Memory(Address<Slot>, Option<Size>),
    /// The four bytes at `table + 4 * index`.
    TableEntry {
        table: PReg,
        index: PReg,
    },
    Label(u32),
    /// The block's successor at this index.
    Successor(usize),
    Function(SymbolId, Relocation),
}

impl Arg {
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
    /// Defines the label that is its argument.
    Label,
}

/// Arguments are in Intel's order: the destination first.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub(super) mnemonic: Mnemonic,
    pub(super) args: SmallVec<[Arg; 2]>,
}

impl Line {
    pub(super) fn new(mnemonic: Mnemonic, args: impl IntoIterator<Item = Arg>) -> Self {
        Self { mnemonic, args: args.into_iter().collect() }
    }

    /// It leaves the flags alone and cannot fault.
    pub(super) fn only_moves(&self) -> bool {
        let reads_memory = self.args.iter().any(|arg| matches!(arg, Arg::Memory(_, Some(_))));
        !reads_memory
            && matches!(
                self.mnemonic,
                Mnemonic::Sized("mov" | "movabs" | "lea") | Mnemonic::Plain("movd" | "movq" | "xorps")
            )
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Instruction {
    pub(super) lines: SmallVec<[Line; 1]>,
    pub(super) operands: SmallVec<[Operand; 3]>,
    pub(super) clobbers: PRegSet,
    /// It does nothing but define its registers, so it can go if they are unused.
    pub(super) pure: bool,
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
    pub(super) entries: Vec<usize>,
}

/// What the personality function needs to know about the landing pads.
#[derive(Clone, Debug, Default)]
pub(super) struct Handlers {
    /// The symbol of each type that is caught, or `None` for any. A selector is an index here, plus 1.
    pub(super) types: Vec<Option<String>>,
    /// Lists of selectors, each ended by 0. A filter's selector is minus its start here, minus 1.
    pub(super) filters: Vec<u32>,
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
    pub(super) handlers: Handlers,
    pub(super) locals_bytes: u64,
    pub(super) outgoing_bytes: u64,
    /// `rsp` moves after the prologue.
    pub(super) moves_stack: bool,
}
