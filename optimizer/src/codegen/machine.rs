//! Machine code on virtual registers, which are the low IR's values.
//!
//! An [`Instruction`] is what the register allocator sees: operands with roles. It holds any number of [`Line`]s of
//! assembly that refer to those operands, so a sequence with inner jumps needs no blocks of its own.

use std::ops::Range;

use ir_syntax::ir;
use smallvec::SmallVec;

use super::low::{Area, BlockId, Callee, SymbolId, Value};
use super::registers::{Reg, RegSet, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    /// It is still read after the results are written.
    ReadLate,
    /// A stack slot will do.
    ReadAnywhere,
    ReadFixed(Reg),
    /// It is copied to the next operand, which is one of the two below, before the lines run.
    Source,
    Modify,
    ModifyAnywhere,
    Write,
    WriteFixed(Reg),
}

impl Role {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Modify | Self::ModifyAnywhere | Self::Write | Self::WriteFixed(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub(crate) value: Value,
    pub(crate) role: Role,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Instruction {
    pub(crate) operands: Range<u32>,
    pub(crate) lines: Range<u32>,
    pub(crate) clobbers: RegSet,
    /// Its first three operands are a source, its copy and an input, of which the first and the last may swap.
    pub(crate) commutes: bool,
    /// Its result would best be in the register of its first operand.
    pub(crate) prefers_first: bool,
    pub(crate) needs_frame: bool,
    pub(crate) source: Option<ir::Inst>,
}

/// All that the allocator needs of a function's instructions.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) operands: Vec<Operand>,
    /// The reachable blocks, in the order of their instructions.
    pub(crate) order: Vec<BlockId>,
    /// Each block's instructions. The first has no lines and reads nothing, and the last is the exit.
    pub(crate) blocks: Vec<Range<u32>>,
}

pub(crate) fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Code {
    pub(crate) fn operands_of(&self, instruction: usize) -> &[Operand] {
        &self.operands[span(&self.instructions[instruction].operands)]
    }
}

/// A register of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    Operand(u16),
    Real(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base<R> {
    Register(R),
    Frame(Area),
    /// These three are relative to the code, and so have no index.
    Symbol(SymbolId, Relocation),
    Table(u32),
    Pool(u32),
    /// Relative to the thread pointer.
    Thread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relocation {
    Direct,
    /// The symbol's entry in the global offset table.
    Got,
    /// The entry there that holds a thread-local variable's offset.
    ThreadOffset,
    /// The entry there by which such a variable is looked up.
    ThreadLookup,
    /// For a call: through the procedure linkage table.
    Plt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address<R = Register> {
    pub(crate) base: Base<R>,
    pub(crate) index: Option<(R, u8)>,
    pub(crate) offset: i32,
}

impl<R> Address<R> {
    pub(crate) fn new(base: Base<R>, offset: i32) -> Self {
        Self { base, index: None, offset }
    }

    /// The same address, with its registers named another way.
    pub(crate) fn map<T>(self, mut rename: impl FnMut(R) -> T) -> Address<T> {
        let base = match self.base {
            Base::Register(register) => Base::Register(rename(register)),
            Base::Frame(area) => Base::Frame(area),
            Base::Symbol(symbol, relocation) => Base::Symbol(symbol, relocation),
            Base::Table(block) => Base::Table(block),
            Base::Pool(index) => Base::Pool(index),
            Base::Thread => Base::Thread,
        };
        Address { base, index: self.index.map(|(register, scale)| (rename(register), scale)), offset: self.offset }
    }

    /// Offsets are kept below 2^30 wherever they are folded, so the few bytes added here cannot overflow.
    pub(crate) fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl Address {
    pub(crate) fn at(register: Reg, offset: i32) -> Self {
        Self::new(Base::Register(Register::Real(register)), offset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arg {
    /// Wherever the instruction's operand at this index is put.
    Operand(u16, Size),
    Real(Reg, Size),
    /// The register that always reads as zero.
    Zero(Size),
    Immediate(i64),
    /// With no size if only the address is wanted.
    Memory(Address, Option<Size>),
    Label(u32),
    /// The block's successor at this index.
    Successor(u32),
    /// What a successor becomes once the blocks are arranged.
    Block(BlockId),
    Symbol(SymbolId, Relocation),
}

impl Arg {
    pub(crate) fn size(self) -> Option<Size> {
        match self {
            Self::Operand(_, size) | Self::Real(_, size) | Self::Zero(size) => Some(size),
            Self::Memory(_, size) => size,
            _ => None,
        }
    }

    pub(crate) fn block(self) -> Option<BlockId> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    /// The same place, at another width.
    pub(crate) fn sized(self, size: Size) -> Self {
        match self {
            Self::Operand(slot, _) => Self::Operand(slot, size),
            Self::Real(register, _) => Self::Real(register, size),
            Self::Zero(_) => Self::Zero(size),
            Self::Memory(address, Some(_)) => Self::Memory(address, Some(size)),
            other => other,
        }
    }
}

impl Callee {
    /// What a direct call names.
    pub(crate) fn symbol(self) -> Option<Arg> {
        match self {
            Self::Near(symbol) => Some(Arg::Symbol(symbol, Relocation::Direct)),
            Self::Far(symbol) => Some(Arg::Symbol(symbol, Relocation::Plt)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action<O> {
    Do(O),
    /// Defines the label that is its argument.
    Label,
    /// An entry of the function's inline assembly. The arguments are the successors that it names.
    Verbatim(u32),
}

/// The destination is the first argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Line<O> {
    pub(crate) action: Action<O>,
    pub(crate) args: SmallVec<[Arg; 3]>,
}

impl<O> Line<O> {
    pub(crate) fn new(opcode: impl Into<O>, args: &[Arg]) -> Self {
        Self { action: Action::Do(opcode.into()), args: SmallVec::from_slice(args) }
    }

    pub(crate) fn label(label: Arg) -> Self {
        Self { action: Action::Label, args: SmallVec::from_elem(label, 1) }
    }
}

/// What one conditional instruction asks of the flags.
pub(crate) trait Test: Copy {
    fn negated(self) -> Self;
}

/// What the flags say after a compare. Some compares of floats need two tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition<T> {
    Is(T),
    Both(T, T),
    Either(T, T),
}

impl<T: Test> Condition<T> {
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Is(test) => Self::Is(test.negated()),
            Self::Both(one, other) => Self::Either(one.negated(), other.negated()),
            Self::Either(one, other) => Self::Both(one.negated(), other.negated()),
        }
    }

    pub(crate) fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { self.negated() } else { self }
    }
}
