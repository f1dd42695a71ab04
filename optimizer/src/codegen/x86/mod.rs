//! x86-64, for the System V ABI on Linux.

mod abi;
mod assembly;
mod frame;
mod intrinsics;
mod moves;
mod opcodes;
mod peephole;
mod registers;
mod select;
mod syntax;
mod variadic;

use std::fmt::{self, Display};

use ir_syntax::ir::{self, BinaryOp, CallingConvention, FloatPredicate, Type, TypeTable};
use ir_syntax::meaning::Entry;

pub(crate) use self::opcodes::describe;
use self::opcodes::{Mnemonic, Opcode};
use self::registers::{Cc, Condition, R11};
use super::abi::Convention;
use super::allocate::Rules;
use super::arrange::{Arranged, Sequence, compares};
use super::emit::Names;
use super::error::Result;
use super::frame::{Frame, Stack};
use super::legalize::assembly::Dialect;
use super::legalize::{Lowering, Term};
use super::low::{self, Access, BlockId, Callee, Count, FloatOp, Inst, Op, PackedOp, Rounding, Shape, Value};
use super::machine::Arg;
use super::output::Syntax;
use super::registers::{Reg, Room, Size};
use super::select::Selection;
use super::target::{Isa, Processor};
use super::unit::Unit;
use crate::target::{Cpu, Extensions};

/// The processor that one function is for.
pub(crate) struct X86 {
    extensions: Extensions,
}

impl X86 {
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
            PackedOp::Total | PackedOp::Utmost { .. } => false,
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

    fn packs_one_lane(&self) -> bool {
        false
    }

    fn has(&self, op: Op) -> bool {
        match op {
            Op::Count { what: Count::Ones, .. } => self.may_use(Extensions::POPCNT),
            Op::BitReverse(_) => false,
            Op::Load(Access { size: Size::Vector, ordering: Some(_), .. }) => self.has_avx(),
            Op::IntToFloat { signed, .. } | Op::FloatToInt { signed, .. } => signed,
            Op::ResizeFloat { from, to } => from.min(to) >= Size::Long,
            Op::Exchange { op, .. } => op.is_none_or(|op| op == BinaryOp::Add),
            Op::Float(FloatOp::Negate | FloatOp::Abs | FloatOp::Extreme { .. } | FloatOp::Round(Rounding::Away), _) => {
                false
            }
            Op::Float(FloatOp::Fused, _) => self.may_use(Extensions::FMA),
            Op::Float(FloatOp::Round(_), _) => self.may_use(Extensions::SSE41),
            Op::Float(FloatOp::Binary(op), _) => op != BinaryOp::FRem,
            Op::Packed(op, shape) => self.has_packed(op, shape),
            Op::Extended(_) => self.may_use(Extensions::X87),
            _ => true,
        }
    }

    fn can_address(&self, _: Access, _: i64, scale: Option<u8>) -> bool {
        scale.is_none_or(|scale| scale <= 8)
    }

    /// Every such processor reorders, and a load is best left where its user can take it in.
    fn load_distance(&self) -> usize {
        0
    }

    fn convention(&self, name: CallingConvention) -> Option<&'static Convention> {
        abi::convention(name)
    }

    fn has_wider_register(&self, bytes: u32) -> bool {
        bytes > 32 && self.may_use(Extensions::AVX512)
    }

    fn passes_as_usual(&self, _: &TypeTable, _: Type) -> bool {
        true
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

    fn dialect(&self) -> &'static dyn Dialect {
        &assembly::Constraints
    }

    fn save_unnamed(&self, cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value> {
        variadic::save_unnamed(cx, unnamed)
    }

    fn va_start(&self, cx: &mut Lowering<'_>, list: Value, area: Value) {
        variadic::start(cx, list, area);
    }

    fn va_arg(&self, cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term> {
        variadic::next(cx, list, ty)
    }

    fn va_list_bytes(&self) -> u64 {
        variadic::LIST_BYTES
    }
}

impl Isa for X86 {
    type Opcode = Mnemonic;
    type Test = Cc;

    const FUNCTION_ALIGN: u64 = 16;
    const JUMPS_REACH_FAR: bool = true;
    const LOOP_ALIGNMENT: &'static str = "\t.p2align 4\n";

    fn new(unit: &Unit<'_>, function: &ir::Function, cpu: Option<Cpu>) -> Self {
        Self { extensions: Extensions::of(unit.module, function, cpu) }
    }

    fn select(selection: &mut Selection<'_, Self>, inst: &Inst) {
        select::instruction(selection, inst);
    }

    fn select_exit(selection: &mut Selection<'_, Self>, block: BlockId) -> Option<Condition> {
        select::exit(selection, block)
    }

    fn copy(&self, code: &mut Sequence<Self>, to: Arg, from: Arg, room: Room) {
        moves::copy(code, to, from, room);
    }

    fn materialize(&self, code: &mut Sequence<Self>, low: &low::Function, frame: &Frame, to: Reg, constant: Value) {
        moves::materialize(self, code, low, frame, to, constant);
    }

    fn jump(code: &mut Sequence<Self>, target: Arg) {
        code.line(Opcode::Jmp, &[target]);
    }

    fn jump_if(code: &mut Sequence<Self>, cc: Cc, target: Arg) {
        code.line(Opcode::J.when(cc), &[target]);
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
            _ => Self::jump(code, callee.symbol().unwrap_or(Arg::Real(R11, Size::Quad))),
        }
    }

    fn landing(code: &mut Sequence<Self>) {
        code.line(Opcode::Endbr64, &[]);
    }

    fn improve(&self, code: &mut Arranged<Mnemonic>, low: &low::Function) {
        peephole::improve(&mut code.statements);
        // Until this, no block starts with the flags in use.
        compares::drop_repeated(code, low.blocks.len(), peephole::flag_effect);
    }

    fn spell(&self, text: &mut String, mnemonic: Mnemonic, args: &[Arg], names: &Names<'_>) {
        syntax::instruction(text, mnemonic, args, self.has_avx(), names);
    }

    fn spell_register(register: Reg, syntax: Syntax) -> impl Display {
        let sigil = if syntax == Syntax::Att { "%" } else { "" };
        fmt::from_fn(move |out| write!(out, "{sigil}{}", registers::name(register, Size::Quad)))
    }

    fn register_name(register: Reg, size: Size) -> &'static str {
        registers::name(register, size)
    }

    fn slot_name(base: Reg, offset: i32) -> String {
        let base = registers::name(base, Size::Quad);
        match offset {
            0 => format!("[{base}]"),
            _ => format!("[{base} {} {}]", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
        }
    }

    fn syntax_directive(syntax: Syntax) -> &'static str {
        if syntax == Syntax::Att { "\t.att_syntax\n" } else { "\t.intel_syntax noprefix\n" }
    }

    fn is_reserved_word(symbol: &str) -> bool {
        syntax::may_be_keyword(symbol)
    }
}
