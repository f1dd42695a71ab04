//! x86-64, for the System V ABI on Linux.

mod abi;
mod assembly;
mod frame;
mod intrinsics;
mod opcodes;
mod peephole;
mod registers;
mod select;
mod syntax;

use ir_syntax::Module;
use ir_syntax::ir::{self, BinaryOp, CallingConvention, FloatPredicate, InlineAsm, Type};
use ir_syntax::meaning::Entry;

pub(crate) use self::opcodes::describe;
use self::opcodes::{Mnemonic, Opcode};
use self::registers::{Condition, R11};
use super::abi::Convention;
use super::allocate::Rules;
use super::arrange::{Sequence, Statement};
use super::emit::Names;
use super::error::Result;
use super::frame::{Frame, Stack};
use super::legalize::{Lowering, Term, assembly::Operand};
use super::low::{self, BlockId, Callee, Count, FloatOp, Inst, Op, PackedOp, Shape, Value, Verbatim};
use super::machine::{Action, Arg, Line, Relocation};
use super::output::Syntax;
use super::registers::{Reg, RegSet, Room, Size};
use super::select::Selection;
use super::target::{Isa, Processor};
use super::unit::Unit;
use crate::target::{Cpu, Extensions};

/// The processor that one function is for.
pub(crate) struct X86 {
    extensions: Extensions,
}

/// Whether a triple is x86-64 Linux, or leaves open what it is.
pub(crate) fn is_for(triple: &str) -> bool {
    let mut parts = triple.split('-');
    let is_linux = triple.contains("linux") && !triple.ends_with("x32");
    match parts.next() {
        Some("x86_64" | "amd64") if is_linux => true,
        Some("x86_64" | "amd64" | "unknown" | "") => {
            parts.all(|part| matches!(part, "" | "unknown" | "pc" | "none" | "elf" | "linux" | "gnu"))
        }
        _ => false,
    }
}

/// What ends a file: it needs no executable stack, and says which protections of control flow it supports.
pub(crate) fn notes(unit: &Unit<'_>) -> String {
    const FEATURES: u32 = 0xC000_0002;
    let property = match u8::from(unit.marks_landings) | u8::from(unit.keeps_shadow_stack) << 1 {
        0 => String::new(),
        bits => format!(
            "\t.section .note.gnu.property,\"a\",@note\n\t.balign 8\n\t.long 4, 16, 5\n\t.asciz \"GNU\"\n\t.long {FEATURES:#x}, 4, {bits}, 0\n"
        ),
    };
    property + "\t.section .note.GNU-stack,\"\",@progbits\n"
}

impl X86 {
    pub(crate) fn new(module: &Module, function: &ir::Function, cpu: Option<Cpu>) -> Self {
        Self { extensions: Extensions::of(module, function, cpu) }
    }

    fn may_use(&self, extension: Extensions) -> bool {
        self.extensions.contains(extension)
    }

    fn has_avx(&self) -> bool {
        self.may_use(Extensions::AVX)
    }

    /// Whether the integer instructions take registers of this size.
    fn takes_integers(&self, size: Size) -> bool {
        size != Size::Wide || self.may_use(Extensions::AVX2)
    }

    fn has_packed(&self, op: PackedOp, Shape { lane, size }: Shape) -> bool {
        use BinaryOp::*;
        let has_sse4 = self.may_use(Extensions::SSE41);
        match op {
            PackedOp::Binary(Mul) => lane != Size::Byte,
            PackedOp::Binary(Shl | LShr) => lane >= Size::Long && self.may_use(Extensions::AVX2),
            PackedOp::Binary(AShr) => lane == Size::Long && self.may_use(Extensions::AVX2),
            PackedOp::Binary(op) => matches!(op, Add | Sub | And | Or | Xor),
            PackedOp::ShiftAll(op) => lane != Size::Byte && (op, lane) != (AShr, Size::Quad),
            PackedOp::Extreme { signed, .. } => {
                lane != Size::Quad && has_sse4 || lane == if signed { Size::Word } else { Size::Byte }
            }
            PackedOp::Abs => lane != Size::Quad && self.may_use(Extensions::SSSE3),
            PackedOp::CountOnes => self.may_use(Extensions::SSSE3),
            PackedOp::Saturating { op, .. } => lane <= Size::Word && op != Shl,
            PackedOp::Average => lane <= Size::Word,
            PackedOp::MultiplyHigh { signed } => lane == Size::Word || lane == Size::Long && (has_sse4 || !signed),
            PackedOp::FloatCompare(predicate) => !matches!(predicate, FloatPredicate::False | FloatPredicate::True),
            PackedOp::Widen { from, .. } => has_sse4 || lane == from.doubled(),
            PackedOp::SignBits => lane != Size::Word,
            PackedOp::MaskedLoad | PackedOp::MaskedStore => {
                lane >= Size::Long && size >= Size::Vector && self.has_avx()
            }
            _ => true,
        }
    }
}

impl Processor for X86 {
    fn vector_size(&self) -> Size {
        if self.has_avx() { Size::Wide } else { Size::Vector }
    }

    fn has(&self, op: Op) -> bool {
        match op {
            Op::Count { what: Count::Ones, .. } => self.may_use(Extensions::POPCNT),
            Op::Float(FloatOp::Fused, _) => self.may_use(Extensions::FMA),
            Op::Float(FloatOp::Round(_), _) => self.may_use(Extensions::SSE41),
            Op::Float(FloatOp::Binary(op), _) => op != BinaryOp::FRem,
            Op::Packed(op, shape) => self.has_packed(op, shape),
            Op::Extended(_) => self.may_use(Extensions::X87),
            _ => true,
        }
    }

    fn can_address(&self, _: Size, _: i64, scale: Option<u8>) -> bool {
        scale.is_none_or(|scale| scale <= 8)
    }

    fn convention(&self, name: CallingConvention) -> Option<&'static Convention> {
        abi::convention(name)
    }

    fn has_wider_register(&self, bytes: u32) -> bool {
        bytes > 32 && self.may_use(Extensions::AVX512)
    }

    fn rules(&self) -> &'static Rules {
        &abi::RULES
    }

    fn stack(&self) -> &'static Stack {
        &frame::STACK
    }

    fn intrinsic(&self, cx: &mut Lowering<'_>, entry: Entry, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
        intrinsics::lower(self, cx, entry, ty, arguments)
    }

    fn rounding_mode(&self, cx: &mut Lowering<'_>) -> Result<Value> {
        intrinsics::rounding_mode(cx)
    }

    fn assembly(
        &self,
        cx: &mut Lowering<'_>,
        statement: InlineAsm,
        operands: &mut [Operand],
    ) -> Result<(Verbatim, RegSet)> {
        assembly::place_and_write(cx, statement, operands)
    }

    fn save_unnamed(&self, cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value> {
        abi::save_unnamed(cx, unnamed)
    }

    fn va_start(&self, cx: &mut Lowering<'_>, list: Value, area: Value) {
        abi::va_start(cx, list, area);
    }

    fn va_arg(&self, cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term> {
        abi::va_arg(cx, list, ty)
    }

    fn va_list_bytes(&self) -> u64 {
        abi::VA_LIST_BYTES
    }
}

/// What a direct call names.
fn callee_symbol(callee: Callee) -> Option<Arg> {
    match callee {
        Callee::Near(symbol) => Some(Arg::Symbol(symbol, Relocation::Direct)),
        Callee::Far(symbol) => Some(Arg::Symbol(symbol, Relocation::Plt)),
        _ => None,
    }
}

impl Isa for X86 {
    type Opcode = Mnemonic;
    type Condition = Condition;

    const COMMENT: &'static str = "#";

    fn select(selection: &mut Selection<'_, Self>, inst: &Inst) {
        select::instruction(selection, inst);
    }

    fn select_exit(selection: &mut Selection<'_, Self>, block: BlockId) -> Option<Condition> {
        select::exit(selection, block)
    }

    fn copy(&self, code: &mut Sequence<Self>, to: Arg, from: Arg, room: Room) {
        frame::copy(code, to, from, room);
    }

    fn materialize(&self, code: &mut Sequence<Self>, low: &low::Function, frame: &Frame, to: Reg, constant: Value) {
        frame::materialize(self, code, low, frame, to, constant);
    }

    fn jump(code: &mut Sequence<Self>, target: Arg) {
        code.line(Opcode::Jmp, &[target]);
    }

    fn jump_if(code: &mut Sequence<Self>, condition: Condition, holds: bool, target: Arg) {
        match if holds { condition } else { condition.negated() } {
            Condition::Is(cc) => code.line(Opcode::J.when(cc), &[target]),
            Condition::Either(one, other) => {
                [one, other].into_iter().for_each(|cc| code.line(Opcode::J.when(cc), &[target]))
            }
            Condition::Both(one, other) => {
                let skip = code.label();
                code.line(Opcode::J.when(one.negated()), &[Arg::Label(skip)]);
                code.line(Opcode::J.when(other), &[target]);
                code.define(skip);
            }
        }
    }

    fn prologue(&self, code: &mut Sequence<Self>, frame: &Frame) {
        frame::prologue(code, frame);
    }

    fn epilogue(&self, code: &mut Sequence<Self>, frame: &Frame) {
        frame::epilogue(code, frame);
    }

    fn leave(&self, code: &mut Sequence<Self>, callee: Callee) {
        match callee {
            Callee::None => code.line(Opcode::Ret, &[]),
            _ => Self::jump(code, callee_symbol(callee).unwrap_or(Arg::Real(R11, Size::Quad))),
        }
    }

    fn landing(code: &mut Sequence<Self>) {
        code.line(Opcode::Endbr64, &[]);
    }

    fn improve(statements: &mut Vec<Statement<Mnemonic>>) {
        peephole::improve(statements);
    }

    fn spell(&self, text: &mut String, line: &Line<Mnemonic>, names: &Names<'_>) {
        if let Action::Do(mnemonic) = line.action {
            syntax::instruction(text, mnemonic, &line.args, self.has_avx(), names);
        }
    }

    fn spell_register(register: Reg, syntax: Syntax) -> String {
        [if syntax == Syntax::Att { "%" } else { "" }, registers::name(register, Size::Quad)].concat()
    }

    fn register_name(register: Reg, size: Size) -> &'static str {
        registers::name(register, size)
    }

    fn syntax_directive(syntax: Syntax) -> &'static str {
        if syntax == Syntax::Att { "\t.att_syntax\n" } else { "\t.intel_syntax noprefix\n" }
    }

    fn is_reserved_word(symbol: &str) -> bool {
        syntax::may_be_keyword(symbol)
    }
}
