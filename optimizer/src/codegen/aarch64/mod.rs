//! AArch64, for Linux and for Apple's systems.

mod abi;
mod assembly;
mod frame;
mod immediates;
mod intrinsics;
mod moves;
mod opcodes;
mod peephole;
mod reach;
mod registers;
mod select;
mod syntax;
mod variadic;

use std::fmt::Display;

use ir_syntax::ir::{self, BinaryOp, CallingConvention, FloatPredicate, Type, TypeTable};
use ir_syntax::meaning::Entry;

pub(crate) use self::opcodes::describe;
use self::opcodes::{Keyword, Mnemonic, Opcode};
use self::registers::{Cc, Condition, X16};
use super::abi::Convention;
use super::allocate::Rules;
use super::arrange::{Arranged, Sequence, compares};
use super::emit::Names;
use super::error::Result;
use super::frame::{Frame, Stack};
use super::legalize::assembly::Dialect;
use super::legalize::{Lowering, Term};
use super::low::{self, Access, BlockId, Callee, Count, FloatOp, Inst, Op, PackedOp, SystemOp, Value};
use super::machine::Arg;
use super::output::Syntax;
use super::platform::Platform;
use super::registers::{Reg, Room, Size};
use super::requests::avoids_vectors;
use super::select::Selection;
use super::target::{Isa, Processor};
use super::unit::Unit;
use crate::target::{Cpu, has_large_system_atomics, setting};

/// The processor that one function is for.
pub(crate) struct AArch64 {
    is_apple: bool,
    /// It has `cas`, `swp` and `ldadd`, of version 8.1.
    has_lse: bool,
    /// Work on integers may pass through vector registers.
    may_borrow_vectors: bool,
}

fn has_packed(op: PackedOp, lane: Size) -> bool {
    use BinaryOp::*;
    match op {
        PackedOp::Binary(Mul)
        | PackedOp::Extreme { .. }
        | PackedOp::Utmost { .. }
        | PackedOp::Average
        | PackedOp::MultiplyHigh { .. } => lane != Size::Quad,
        PackedOp::Binary(op) => matches!(op, Add | Sub | And | Or | Xor | Shl | LShr | AShr),
        PackedOp::Saturating { op, .. } => op != Shl,
        PackedOp::FloatCompare(predicate) => !matches!(predicate, FloatPredicate::False | FloatPredicate::True),
        PackedOp::Widen { from, .. } => lane == from.doubled(),
        PackedOp::MaskedLoad | PackedOp::MaskedStore => false,
        _ => true,
    }
}

impl Processor for AArch64 {
    fn vector_size(&self) -> Size {
        Size::Vector
    }

    fn packs_one_lane(&self) -> bool {
        true
    }

    fn has(&self, op: Op) -> bool {
        match op {
            Op::Compare(_, size) | Op::Funnel { size, .. } => size >= Size::Long,
            Op::Count { what: Count::Ones, .. } => self.may_borrow_vectors,
            Op::Float(FloatOp::Binary(BinaryOp::FRem) | FloatOp::Lesser | FloatOp::Greater, _) => false,
            Op::Packed(op, shape) => has_packed(op, shape.lane),
            Op::Load(Access { size: Size::Vector, ordering: Some(_), .. }) => false,
            Op::Extended(_) | Op::Update(..) | Op::System(SystemOp::StackGuard) => false,
            _ => true,
        }
    }

    fn can_address(&self, Access { size, ordering, .. }: Access, offset: i64, scale: Option<u8>) -> bool {
        match scale {
            _ if select::is_ordered(ordering) => false,
            Some(scale) => offset == 0 && (scale == 1 || u32::from(scale) == size.bytes()),
            None => immediates::is_scaled(offset, size) || immediates::is_unscaled(offset),
        }
    }

    fn load_distance(&self) -> usize {
        3
    }

    fn convention(&self, name: CallingConvention) -> Option<&'static Convention> {
        abi::convention(name, self.is_apple)
    }

    fn has_wider_register(&self, _: u32) -> bool {
        false
    }

    fn passes_as_usual(&self, types: &TypeTable, vector: Type) -> bool {
        abi::passes_as_usual(types, vector)
    }

    fn rules(&self) -> &'static Rules {
        &abi::RULES
    }

    fn stack(&self) -> &'static Stack {
        &frame::STACK
    }

    fn intrinsic(&self, cx: &mut Lowering<'_>, entry: Entry, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
        intrinsics::lower(cx, entry, ty, arguments)
    }

    fn rounding_mode(&self, cx: &mut Lowering<'_>) -> Result<Value> {
        Ok(intrinsics::rounding_mode(cx))
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &assembly::Constraints
    }

    fn save_unnamed(&self, cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value> {
        if self.is_apple { Ok(variadic::first_on_stack(cx)) } else { variadic::save_unnamed(cx, unnamed) }
    }

    fn va_start(&self, cx: &mut Lowering<'_>, list: Value, area: Value) {
        variadic::start(cx, list, area, self.is_apple);
    }

    fn va_arg(&self, cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term> {
        variadic::next(cx, list, ty, self.is_apple)
    }

    fn va_list_bytes(&self) -> u64 {
        if self.is_apple { variadic::APPLE_LIST_BYTES } else { variadic::LIST_BYTES }
    }
}

impl Isa for AArch64 {
    type Opcode = Mnemonic;
    type Test = Cc;

    const FUNCTION_ALIGN: u64 = 4;
    const JUMPS_REACH_FAR: bool = false;
    const LOOP_ALIGNMENT: &'static str = "";

    fn new(unit: &Unit<'_>, function: &ir::Function, cpu: Option<Cpu>) -> Self {
        Self {
            is_apple: unit.platform == Platform::ArmApple,
            has_lse: has_large_system_atomics(unit.module, function, cpu),
            may_borrow_vectors: !avoids_vectors(unit.module, function.header().attributes),
        }
    }

    /// GNU's assembler must be told which extensions a line may use. Apple's assumes them.
    fn preamble(unit: &Unit<'_>) -> &'static str {
        if unit.platform == Platform::ArmApple { "" } else { "\t.arch armv8.2-a+crc+crypto+dotprod\n" }
    }

    fn around_assembly(&self, unit: &Unit<'_>, function: &ir::Function) -> [String; 2] {
        let features = setting(unit.module, function.header().attributes, "target-features").unwrap_or_default();
        if self.is_apple {
            Default::default()
        } else {
            [assembly::architecture(features), Self::preamble(unit).to_owned()]
        }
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
        moves::materialize(code, low, frame, to, constant);
    }

    fn jump(code: &mut Sequence<Self>, target: Arg) {
        code.line(Opcode::B, &[target]);
    }

    fn jump_if(code: &mut Sequence<Self>, cc: Cc, target: Arg) {
        code.line(Opcode::B.when(cc), &[target]);
    }

    fn prologue(&self, code: &mut Sequence<Self>, frame: &Frame) {
        frame::prologue(code, frame);
    }

    fn epilogue(&self, code: &mut Sequence<Self>, frame: &Frame) {
        frame::epilogue(code, frame);
    }

    fn leave(&self, code: &mut Sequence<Self>, callee: Callee) {
        match callee.symbol() {
            Some(symbol) => Self::jump(code, symbol),
            None if callee == Callee::None => code.line(Opcode::Ret, &[]),
            None => code.line(Opcode::Br, &[Arg::Real(X16, Size::Quad)]),
        }
    }

    fn landing(code: &mut Sequence<Self>) {
        code.line(Opcode::Bti.naming(Keyword::AnyLanding), &[]);
    }

    fn improve(&self, code: &mut Arranged<Mnemonic>, low: &low::Function) {
        peephole::improve(&mut code.statements);
        // Until this, no block starts with the flags in use.
        compares::drop_repeated(code, low.blocks.len(), peephole::flag_effect);
        reach::fit_addresses(&mut code.statements);
        reach::fit_jumps(code, low);
    }

    fn spell(&self, text: &mut String, mnemonic: Mnemonic, args: &[Arg], names: &Names<'_>) {
        syntax::instruction(text, mnemonic, args, names);
    }

    fn spell_register(register: Reg, _: Syntax) -> impl Display {
        registers::name(register, Size::Quad)
    }

    fn register_name(register: Reg, size: Size) -> &'static str {
        registers::name(register, size)
    }

    fn slot_name(base: Reg, offset: i32) -> String {
        let base = registers::name(base, Size::Quad);
        if offset == 0 { format!("[{base}]") } else { format!("[{base}, #{offset}]") }
    }
}
