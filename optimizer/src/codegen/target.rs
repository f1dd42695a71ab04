//! What the shared stages ask of a target.

use ir_syntax::ir::{CallingConvention, InlineAsm, Type};
use ir_syntax::meaning::Entry;

use super::abi::Convention;
use super::allocate::Rules;
use super::arrange::{Sequence, Statement};
use super::emit::Names;
use super::error::Result;
use super::frame::{Frame, Stack};
use super::legalize::{Lowering, Term, assembly};
use super::low::{self, BlockId, Inst, Op, Value};
use super::machine::{Arg, Line};
use super::output::Syntax;
use super::registers::{Reg, RegSet, Room, Size};
use super::select::Selection;

/// A processor and its ABI, as legalization sees them.
pub(crate) trait Processor {
    /// The widest register for vectors.
    fn vector_size(&self) -> Size;

    /// Whether selection can do an operation that not every target has.
    fn has(&self, op: Op) -> bool;

    /// Whether a load or a store can have this offset, and an index with this scale.
    fn can_address(&self, size: Size, offset: i64, scale: Option<u8>) -> bool;

    /// `None` for one that it lacks.
    fn convention(&self, convention: CallingConvention) -> Option<&'static Convention>;

    /// Whether other compilers would pass a vector of so many bytes in a register that is wider than ours.
    fn has_wider_register(&self, bytes: u32) -> bool;

    fn rules(&self) -> &'static Rules;

    fn stack(&self) -> &'static Stack;

    /// One of the target's own. `None` if there is no code for it.
    fn intrinsic(&self, cx: &mut Lowering<'_>, entry: Entry, ty: Type, arguments: &[Term]) -> Result<Option<Term>>;

    /// The answer of `llvm.get.rounding`.
    fn rounding_mode(&self, cx: &mut Lowering<'_>) -> Result<Value>;

    /// Gives an inline statement's operands their places, and writes its text.
    fn assembly(
        &self,
        cx: &mut Lowering<'_>,
        statement: InlineAsm,
        operands: &mut [assembly::Operand],
    ) -> Result<(low::Verbatim, RegSet)>;

    /// Stores the argument registers that no named parameter takes, and gives the address of that area.
    fn save_unnamed(&self, cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value>;

    fn va_start(&self, cx: &mut Lowering<'_>, list: Value, area: Value);

    fn va_arg(&self, cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term>;

    fn va_list_bytes(&self) -> u64;
}

/// A processor's instructions.
pub(crate) trait Isa: Processor + Sized {
    type Opcode: Copy;
    /// What a conditional jump tests.
    type Condition: Copy;

    /// What starts a comment in its assembly.
    const COMMENT: &'static str;

    fn select(selection: &mut Selection<'_, Self>, inst: &Inst);

    /// Selects a block's exit, but for its jumps. For a branch it gives what leads to the first successor.
    fn select_exit(selection: &mut Selection<'_, Self>, block: BlockId) -> Option<Self::Condition>;

    /// A move between registers and memory, or of a number to memory.
    fn copy(&self, code: &mut Sequence<Self>, to: Arg, from: Arg, room: Room);

    fn materialize(&self, code: &mut Sequence<Self>, function: &low::Function, frame: &Frame, to: Reg, constant: Value);

    fn jump(code: &mut Sequence<Self>, target: Arg);

    /// Jumps if the condition is as `holds` says.
    fn jump_if(code: &mut Sequence<Self>, condition: Self::Condition, holds: bool, target: Arg);

    fn prologue(&self, code: &mut Sequence<Self>, frame: &Frame);

    /// Gives up the frame, if there is one.
    fn epilogue(&self, code: &mut Sequence<Self>, frame: &Frame);

    /// Returns, or jumps to the callee of a tail call.
    fn leave(&self, code: &mut Sequence<Self>, callee: low::Callee);

    /// Marks a place where an indirect jump or call may land.
    fn landing(code: &mut Sequence<Self>);

    fn improve(statements: &mut Vec<Statement<Self::Opcode>>);

    /// Appends one instruction, with no line end.
    fn spell(&self, text: &mut String, line: &Line<Self::Opcode>, names: &Names<'_>);

    /// As a directive for the unwinder names it.
    fn spell_register(register: Reg, syntax: Syntax) -> String;

    /// As hover names it.
    fn register_name(register: Reg, size: Size) -> &'static str;

    /// What makes the assembler read this syntax.
    fn syntax_directive(syntax: Syntax) -> &'static str;

    /// Whether a line that names this symbol must be in the default syntax.
    fn is_reserved_word(symbol: &str) -> bool;
}
