//! The low IR, which stands between the IR and a target's instructions.
//!
//! It is in SSA form, with block parameters. Each value is what one register holds, and each operation is one that
//! the target has said it can do. Constants and fixed addresses belong to no block.

mod builder;
mod graph;
mod op;
pub(crate) mod shuffle;

use ir_syntax::ir;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::builder::{Builder, MAX_OFFSET};
pub(crate) use self::graph::Graph;
pub(crate) use self::op::*;
use super::output::Syntax;
use super::registers::{Class, Reg, RegSet, Room, Size};

/// An index into [`Function::blocks`]. The entry is 0.
pub(crate) type BlockId = usize;
/// An index into [`Function::insts`].
pub(crate) type InstId = u32;
/// An index into [`Function::symbols`].
pub(crate) type SymbolId = u32;
pub(crate) type Insts = SmallVec<[InstId; 8]>;
pub(crate) type Regs = SmallVec<[Reg; 16]>;
pub(crate) type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub(crate) u32);

impl Value {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Result(InstId),
    Param,
    Constant(Constant),
    /// This constant, kept in a register for a while.
    Instance(Value),
    Replaced(Value),
    /// Selection has made it.
    Temporary,
}

/// What can be made anywhere, from no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Undefined,
    Int(i64),
    /// An entry of [`Function::pool`].
    Bits(u32),
    Frame(Area, i32),
    /// The address of a symbol that is a fixed distance from the code.
    Near(SymbolId, i32),
    /// The address of any other symbol.
    Far(SymbolId),
    /// The address of the jump table that ends this block.
    Table(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Area {
    /// The function's own slots, which lie below its start.
    Locals,
    /// The arguments that the caller put on the stack.
    Incoming,
    /// The arguments for a callee.
    Outgoing,
    AboveOutgoing,
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    /// As the assembler spells it.
    pub(crate) name: String,
    /// What its address is known to be a multiple of.
    pub(crate) align: u64,
}

/// Read-only data. The bytes beyond its size are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pooled {
    pub(crate) bytes: [u8; 32],
    pub(crate) size: Size,
}

impl Pooled {
    pub(crate) fn of_lanes(shape: Shape, mut lane: impl FnMut(usize) -> u128) -> Self {
        let (mut bytes, step) = ([0; 32], shape.lane.bytes() as usize);
        for index in 0..shape.lanes() {
            bytes[index * step..][..step].copy_from_slice(&lane(index).to_le_bytes()[..step]);
        }
        Self { bytes, size: shape.size }
    }

    pub(crate) fn lane(&self, size: Size, index: usize) -> u64 {
        let bytes = self.bytes.iter().skip(index * size.bytes() as usize).take(size.bytes() as usize);
        bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub(crate) fn is_all(&self, byte: u8) -> bool {
        self.bytes[..self.size.bytes() as usize].iter().all(|&own| own == byte)
    }
}

#[derive(Debug)]
pub(crate) struct Inst {
    pub(crate) op: Op,
    pub(crate) args: Values,
    /// Its results are this value and those after it.
    pub(crate) result: Value,
    pub(crate) results: u32,
    pub(crate) effect: Effect,
    pub(crate) block: BlockId,
    /// `None` for the function's entry code.
    pub(crate) source: Option<ir::Inst>,
}

impl Clone for Inst {
    fn clone(&self) -> Self {
        Self { args: Values::from_slice(&self.args), ..*self }
    }
}

impl Inst {
    pub(crate) fn results(&self) -> impl Iterator<Item = Value> + use<> {
        (self.result.0..self.result.0 + self.results).map(Value)
    }
}

/// How a block ends. A number is an index into the function's transfers.
#[derive(Clone, Debug, Default)]
pub(crate) enum Exit {
    #[default]
    Unreachable,
    Return(u32),
    TailCall(u32),
    /// The arguments are for the successor's parameters.
    Jump,
    /// To the first successor if the argument's lowest bit is set. The emit plan may say to jump to the second.
    Branch {
        inverted: Option<bool>,
    },
    /// To the successor that is listed at the argument's place. The first entry stands for the case `first`.
    Table {
        first: i128,
        entries: Vec<u32>,
    },
    /// To the successor whose address was taken; each is listed with the block that it stands for.
    Indirect(Vec<ir::Block>),
    /// On to the first successor, or to another by a jump, or by unwinding with this action in the table.
    Call {
        transfer: u32,
        action: Option<usize>,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub(crate) params: Values,
    pub(crate) insts: Insts,
    pub(crate) exit: Exit,
    pub(crate) args: Values,
    /// Where there are several, each has no other predecessor.
    pub(crate) successors: SmallVec<[BlockId; 2]>,
    /// What the exit serves.
    pub(crate) source: Option<ir::Inst>,
    /// The IR block that starts here.
    pub(crate) label: Option<ir::Block>,
    /// How often it runs, where the entry runs once.
    pub(crate) frequency: f32,
    /// It only carries values along an edge, and has no place in the order.
    pub(crate) is_edge: bool,
    /// It is an edge block that returns, in place of going to this block.
    pub(crate) stands_for: Option<BlockId>,
    pub(crate) is_aligned: bool,
    /// It seldom runs, and may lie far from the rest of the function.
    pub(crate) is_cold: bool,
    /// The successor's code is repeated in place of the jump to it.
    pub(crate) copies_successor: bool,
}

impl Block {
    /// Several times as fast as `clone`, which a `SmallVec` does one by one.
    pub(crate) fn copy_of_insts(&self) -> Insts {
        Insts::from_slice(&self.insts)
    }
}

/// Values that pass in fixed registers, at a call, a return or an entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Transfer {
    pub(crate) callee: Callee,
    /// One for each argument but a pointer to the callee.
    pub(crate) arguments: Regs,
    pub(crate) results: Regs,
    pub(crate) clobbers: RegSet,
    /// Results on the stack of the 80-bit unit, each with its place among the locals.
    pub(crate) stacked: Vec<(Stored, i32)>,
    /// A register carries 32 bytes to the other side.
    pub(crate) passes_wide: bool,
    /// The second return is an indirect jump.
    pub(crate) returns_twice: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Callee {
    #[default]
    None,
    Near(SymbolId),
    Far(SymbolId),
    /// It is the last argument.
    Pointer,
    /// An entry of [`Function::assembly`].
    Assembly(u32),
    /// What finds this thread-local variable.
    ThreadLookup(SymbolId),
}

/// The user's own assembly, with its operands filled in.
#[derive(Clone, Debug)]
pub(crate) struct Verbatim {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) syntax: Syntax,
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    /// A number that no other statement has.
    Unique,
    Successor(usize),
}

impl Piece {
    pub(crate) fn successor(&self) -> Option<usize> {
        if let &Self::Successor(index) = self { Some(index) } else { None }
    }
}

/// What the personality function needs to know about the landing pads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Handlers {
    /// The symbol of each type that is caught, or `None` for any. A selector is an index here, plus 1.
    pub(crate) types: Vec<Option<String>>,
    /// Lists of selectors in LEB128, each ended by 0. A filter's selector is minus its start here, minus 1.
    pub(crate) filters: Vec<u8>,
    /// For each landing pad, the selectors that it tries in order; 0 is a cleanup.
    pub(crate) actions: Vec<Vec<i32>>,
}

/// What the function asks of its frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    pub(crate) locals_bytes: u64,
    pub(crate) outgoing_bytes: u64,
    /// The stack pointer moves after the prologue.
    pub(crate) moves_stack: bool,
    /// What the prologue must make the stack pointer a multiple of.
    pub(crate) realignment: Option<u64>,
    pub(crate) has_frame_pointer: bool,
    /// No path may do without the frame.
    pub(crate) is_always_framed: bool,
    /// A large frame must touch each of its pages, so that it cannot step over the stack's guard page.
    pub(crate) probes_stack: bool,
    /// Something may write below the stack pointer, or needs it aligned: a call, mostly.
    pub(crate) uses_stack_below: bool,
    /// It calls something like `setjmp`, so no two values may share a stack slot.
    pub(crate) returns_twice: bool,
    /// Its assembly does all that a prologue would.
    pub(crate) is_naked: bool,
    /// Indirect jumps and calls may land only on a mark.
    pub(crate) marks_landings: bool,
    /// The return address is signed while it is saved.
    pub(crate) signs_return: bool,
    /// The registers that the caller finds unchanged.
    pub(crate) preserved: RegSet,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(crate) blocks: Vec<Block>,
    /// The emit order.
    pub(crate) order: Vec<BlockId>,
    pub(crate) insts: Vec<Inst>,
    values: Vec<(Definition, Room)>,
    constants: FxHashMap<(Constant, Room), Value>,
    pub(crate) pool: Vec<Pooled>,
    pool_indices: FxHashMap<Pooled, u32>,
    pub(crate) transfers: Vec<Transfer>,
    /// Each counts through the lanes of two registers. `None` is for a lane that may hold anything.
    pub(crate) shuffles: Vec<Vec<Option<u8>>>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) assembly: Vec<Verbatim>,
    pub(crate) handlers: Handlers,
    pub(crate) needs: Needs,
}

impl Function {
    /// Makes room for the code of a function with so many instructions and blocks.
    pub(crate) fn reserve(&mut self, insts: usize, blocks: usize) {
        self.insts.reserve(insts);
        self.values.reserve(2 * insts);
        self.constants.reserve(insts / 4);
        self.blocks.reserve(2 * blocks);
    }

    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn add_value(&mut self, definition: Definition, room: Room) -> Value {
        self.values.push((definition, room));
        Value(self.values.len() as u32 - 1)
    }

    pub(crate) fn add_symbol(&mut self, name: String) -> SymbolId {
        self.symbols.push(Symbol { name, align: 1 });
        self.symbols.len() as SymbolId - 1
    }

    pub(crate) fn definition(&self, value: Value) -> Definition {
        self.values[value.index()].0
    }

    pub(crate) fn room(&self, value: Value) -> Room {
        self.values[value.index()].1
    }

    /// Gives a value at least so much room.
    pub(crate) fn grow(&mut self, value: Value, room: Room) {
        self.values[value.index()].1 = room.max(self.room(value));
    }

    pub(crate) fn inst(&self, id: InstId) -> &Inst {
        &self.insts[id as usize]
    }

    /// The instruction whose first result this is.
    pub(crate) fn producer(&self, value: Value) -> Option<&Inst> {
        let Definition::Result(id) = self.definition(value) else { return None };
        Some(self.inst(id)).filter(|inst| inst.result == value)
    }

    pub(crate) fn produced_by(&self, value: Value) -> Option<(Op, &[Value])> {
        self.producer(value).map(|inst| (inst.op, &inst.args[..]))
    }

    pub(crate) fn replace(&mut self, value: Value, by: Value) {
        self.values[value.index()].0 = Definition::Replaced(by);
    }

    /// What stands for a value now.
    pub(crate) fn current(&self, mut value: Value) -> Value {
        while let Definition::Replaced(by) = self.definition(value) {
            value = by;
        }
        value
    }

    /// Gives each argument of an instruction the value that stands for it now.
    pub(crate) fn refresh_args(&mut self, id: InstId) {
        let mut args = std::mem::take(&mut self.insts[id as usize].args);
        args.iter_mut().for_each(|arg| *arg = self.current(*arg));
        self.insts[id as usize].args = args;
    }

    /// Likewise for the arguments of a block's exit.
    pub(crate) fn refresh_exit(&mut self, id: BlockId) {
        let mut args = std::mem::take(&mut self.blocks[id].args);
        args.iter_mut().for_each(|arg| *arg = self.current(*arg));
        self.blocks[id].args = args;
    }

    pub(crate) fn intern(&mut self, constant: Constant, room: Room) -> Value {
        let next = Value(self.values.len() as u32);
        let value = *self.constants.entry((constant, room)).or_insert(next);
        if value == next { self.add_value(Definition::Constant(constant), room) } else { value }
    }

    pub(crate) fn int(&mut self, number: i64) -> Value {
        self.intern(Constant::Int(number), Room::Int)
    }

    pub(crate) fn frame_address(&mut self, area: Area, offset: i32) -> Value {
        self.intern(Constant::Frame(area, offset), Room::Int)
    }

    /// A constant for a float register, with a function that gives each lane's bits.
    pub(crate) fn lanes(&mut self, shape: Shape, lane: impl FnMut(usize) -> u128) -> Value {
        let (pooled, next) = (Pooled::of_lanes(shape, lane), self.pool.len() as u32);
        let index = *self.pool_indices.entry(pooled).or_insert(next);
        if index == next {
            self.pool.push(pooled);
        }
        self.intern(Constant::Bits(index), Room::of(Class::Float, shape.size))
    }

    pub(crate) fn splat(&mut self, shape: Shape, bits: u64) -> Value {
        self.lanes(shape, |_| bits.into())
    }

    pub(crate) fn constant(&self, value: Value) -> Option<Constant> {
        if let Definition::Constant(constant) = self.definition(value) { Some(constant) } else { None }
    }

    pub(crate) fn number(&self, value: Value) -> Option<i64> {
        if let Constant::Int(number) = self.constant(value)? { Some(number) } else { None }
    }

    pub(crate) fn pooled(&self, value: Value) -> Option<&Pooled> {
        if let Constant::Bits(index) = self.constant(value)? { Some(&self.pool[index as usize]) } else { None }
    }

    /// The bits that every lane of a constant has.
    pub(crate) fn uniform(&self, value: Value, shape: Shape) -> Option<u64> {
        let pooled = self.pooled(value)?;
        let first = pooled.lane(shape.lane, 0);
        (1..shape.lanes()).all(|index| pooled.lane(shape.lane, index) == first).then_some(first)
    }

    pub(crate) fn shuffle(&self, id: u32) -> Vec<Option<usize>> {
        self.shuffles[id as usize].iter().map(|index| index.map(usize::from)).collect()
    }

    pub(crate) fn is_undefined(&self, value: Value) -> bool {
        self.constant(value) == Some(Constant::Undefined)
    }

    /// Where an edge block leads; any other block itself.
    pub(crate) fn destination(&self, id: BlockId) -> BlockId {
        match (self.blocks[id].is_edge, &self.blocks[id].successors[..]) {
            (true, &[next]) => self.blocks[next].stands_for.unwrap_or(next),
            _ => self.blocks[id].stands_for.unwrap_or(id),
        }
    }
}
