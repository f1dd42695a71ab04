//! What the shared stages ask of a target.

use std::fmt::Display;

use ir_syntax::ir::{CallingConvention, Function, Type, TypeTable};
use ir_syntax::meaning::Entry;

use super::abi::Convention;
use super::allocate::Rules;
use super::arrange::{Arranged, Sequence};
use super::emit::Names;
use super::error::Result;
use super::frame::{Frame, Stack};
use super::legalize::assembly::Dialect;
use super::legalize::{Lowering, Term};
use super::low::{self, Access, BlockId, Inst, Op, Value};
use super::machine::{Arg, Condition, Test};
use super::output::Syntax;
use super::registers::{Reg, Room, Size};
use super::select::Selection;
use super::unit::Unit;
use crate::target::Cpu;

/// A processor and its ABI, as legalization sees them.
pub(crate) trait Processor {
    /// The widest register for vectors.
    fn vector_size(&self) -> Size;

    /// Whether a vector of one lane of 64 bits belongs in such a register.
    fn packs_one_lane(&self) -> bool;

    /// Whether selection can do an operation that not every target has.
    fn has(&self, op: Op) -> bool;

    /// Whether a load or a store can have this offset, and an index with this scale.
    fn can_address(&self, access: Access, offset: i64, scale: Option<u8>) -> bool;

    /// How many instructions a load should start ahead of its place.
    fn load_distance(&self) -> usize;

    /// `None` for one that it lacks.
    fn convention(&self, convention: CallingConvention) -> Option<&'static Convention>;

    /// Whether other compilers would pass a vector of so many bytes in a register that is wider than ours.
    fn has_wider_register(&self, bytes: u32) -> bool;

    /// Whether other compilers pass a vector with usual lanes as its lanes lie in our registers.
    fn passes_as_usual(&self, types: &TypeTable, vector: Type) -> bool;

    fn rules(&self) -> &'static Rules;

    fn stack(&self) -> &'static Stack;

    /// One of the target's own. `None` if there is no code for it.
    fn intrinsic(&self, cx: &mut Lowering<'_>, entry: Entry, ty: Type, arguments: &[Term]) -> Result<Option<Term>>;

    /// The answer of `llvm.get.rounding`.
    fn rounding_mode(&self, cx: &mut Lowering<'_>) -> Result<Value>;

    fn dialect(&self) -> &'static dyn Dialect;

    /// Stores the argument registers that no named parameter takes, and gives the address of that area.
    fn save_unnamed(&self, cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value>;

    fn va_start(&self, cx: &mut Lowering<'_>, list: Value, area: Value);

    fn va_arg(&self, cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term>;

    fn va_list_bytes(&self) -> u64;
}

/// A processor's instructions.
pub(crate) trait Isa: Processor + Sized {
    type Opcode: Copy;
    type Test: Test;

    const FUNCTION_ALIGN: u64;
    /// A conditional jump reaches another section.
    const JUMPS_REACH_FAR: bool;
    /// What goes before a loop.
    const LOOP_ALIGNMENT: &'static str;

    /// The processor that a function is for. `cpu` takes the place of its own.
    fn new(unit: &Unit<'_>, function: &Function, cpu: Option<Cpu>) -> Self;

    /// What starts a file.
    fn preamble(_: &Unit<'_>) -> &'static str {
        ""
    }

    /// What goes before a statement of the user's own assembly, and after it.
    fn around_assembly(&self, _: &Unit<'_>, _: &Function) -> [String; 2] {
        Default::default()
    }

    fn select(selection: &mut Selection<'_, Self>, inst: &Inst);

    /// Selects a block's exit, but for its jumps. For a branch it gives what leads to the first successor.
    fn select_exit(selection: &mut Selection<'_, Self>, block: BlockId) -> Option<Condition<Self::Test>>;

    /// A move between registers and memory, or of a number to memory.
    fn copy(&self, code: &mut Sequence<Self>, to: Arg, from: Arg, room: Room);

    fn materialize(&self, code: &mut Sequence<Self>, function: &low::Function, frame: &Frame, to: Reg, constant: Value);

    fn jump(code: &mut Sequence<Self>, target: Arg);

    fn jump_if(code: &mut Sequence<Self>, test: Self::Test, target: Arg);

    fn prologue(&self, code: &mut Sequence<Self>, frame: &Frame);

    /// Gives up the frame, if there is one.
    fn epilogue(&self, code: &mut Sequence<Self>, frame: &Frame);

    /// Returns, or jumps to the callee of a tail call.
    fn leave(&self, code: &mut Sequence<Self>, callee: low::Callee);

    /// Marks a place where an indirect jump or call may land.
    fn landing(code: &mut Sequence<Self>);

    /// Makes the choices that depend on registers, frame offsets and distances.
    fn improve(&self, code: &mut Arranged<Self::Opcode>, low: &low::Function);

    /// Appends one instruction, with no line end.
    fn spell(&self, text: &mut String, opcode: Self::Opcode, args: &[Arg], names: &Names<'_>);

    /// As a directive for the unwinder names it.
    fn spell_register(register: Reg, syntax: Syntax) -> impl Display;

    /// As hover names it.
    fn register_name(register: Reg, size: Size) -> &'static str;

    /// Likewise for the address of a stack slot.
    fn slot_name(base: Reg, offset: i32) -> String;

    /// What makes the assembler read this syntax.
    fn syntax_directive(_: Syntax) -> &'static str {
        ""
    }

    /// Whether a line that names this symbol must be in the default syntax.
    fn is_reserved_word(_symbol: &str) -> bool {
        false
    }
}
