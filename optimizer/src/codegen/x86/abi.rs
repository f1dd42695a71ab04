//! The System V convention and its relatives, and variable arguments.

use ir_syntax::ir::{AttributeKind, BinaryOp, CallingConvention, IntPredicate, Type};

use super::registers::*;
use crate::codegen::abi::{self, Argument, Arguments, Convention, Locations};
use crate::codegen::allocate::Rules;
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::{Lowering, Term, memory};
use crate::codegen::low::{Area, Value};
use crate::codegen::registers::Size::{Long, Quad};
use crate::codegen::registers::{Class, Reg, RegSet, Size};
use crate::codegen::scalar::Scalar;

pub(crate) static RULES: Rules = Rules {
    ints: &GENERAL,
    floats: &XMM,
    narrow: RegSet::EMPTY,
    save_cost: 1.2,
    storable: i32::MIN as i64..=i32::MAX as i64,
};

const INT_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const FLOAT_ARGUMENTS: usize = 8;

const SYSTEM_V: Convention = Convention {
    place,
    int_arguments: &INT_ARGUMENTS,
    float_arguments: XMM.split_at(FLOAT_ARGUMENTS).0,
    // LLVM's code uses more result registers than the ABI's two of each class.
    int_results: &[RAX, RDX, RCX],
    vector_results: XMM.split_at(4).0,
    float_results: 2,
    stacked_results: 2,
    preserved: RegSet::of(&[RBX, RBP, R12, R13, R14, R15]),
    also_saved: RegSet::EMPTY,
    extends_truths: false,
    dedicated: &[(AttributeKind::Nest, R10), (AttributeKind::SwiftSelf, R13), (AttributeKind::SwiftError, R12)],
    returned_address: Some(RAX),
    float_count: Some(RAX),
    exception: [RAX, RDX],
    tail_callee: R11,
    preserves_more: false,
};

static C: Convention = SYSTEM_V;
static PRESERVING: Convention = Convention { preserves_more: true, ..SYSTEM_V };
static SWIFT: Convention = Convention {
    int_results: &[RAX, RDX, RCX, R8],
    float_results: 4,
    dedicated: &[(AttributeKind::StructRet, RAX), (AttributeKind::SwiftSelf, R13), (AttributeKind::SwiftError, R12)],
    returned_address: None,
    float_count: None,
    ..SYSTEM_V
};

pub(crate) fn convention(name: CallingConvention) -> Option<&'static Convention> {
    const NAMED_SYSTEM_V: CallingConvention = CallingConvention(78);
    match name {
        CallingConvention::C | CallingConvention::FAST | NAMED_SYSTEM_V => Some(&C),
        CallingConvention::COLD | abi::PRESERVE_MOST | abi::PRESERVE_ALL => Some(&PRESERVING),
        abi::SWIFT => Some(&SWIFT),
        _ => None,
    }
}

fn place(used: &mut Arguments, convention: &Convention, argument: &Argument<'_>) -> Result<Locations> {
    let mut locations = Locations::new();
    for &scalar in argument.scalars {
        let lacks_registers = used.ints + scalar.registers() > INT_ARGUMENTS.len();
        // These two are never split between registers and the stack.
        if scalar == Scalar::Extended || argument.ty == Type::I128 && lacks_registers {
            locations.extend([used.slot(Quad, 16)?, used.slot(Quad, 8)?]);
            continue;
        }
        for _ in 0..scalar.registers() {
            locations.push(used.next(convention, scalar.class(), scalar.room().size())?);
        }
    }
    Ok(locations)
}

/// In the area where a variadic function saves its argument registers: where the floats start, and its end.
const FLOATS_START: i64 = 8 * INT_ARGUMENTS.len() as i64;
const SAVE_AREA_BYTES: i64 = FLOATS_START + 16 * FLOAT_ARGUMENTS as i64;

/// The fields of a `va_list`.
const NEXT_INT: i64 = 0;
const NEXT_FLOAT: i64 = 4;
const NEXT_ON_STACK: i64 = 8;
const SAVE_AREA: i64 = 16;
pub(crate) const VA_LIST_BYTES: u64 = 24;

pub(crate) fn save_unnamed(cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value> {
    let area = memory::slot(cx, SAVE_AREA_BYTES as u64, 16)?;
    for &(value, register) in unnamed {
        match (register.class(), INT_ARGUMENTS.iter().position(|&argument| argument == register)) {
            (Class::Float, _) => {
                cx.code.store_at(Size::Vector, area, FLOATS_START + 16 * register.number() as i64, value)
            }
            (_, Some(index)) => cx.code.store_at(Quad, area, 8 * index as i64, value),
            _ => {}
        }
    }
    Ok(area)
}

pub(crate) fn va_start(cx: &mut Lowering<'_>, list: Value, area: Value) {
    let named = cx.own.named;
    let [ints, floats] =
        [8 * named.ints as i64, FLOATS_START + 16 * named.floats as i64].map(|used| cx.code.constant(used));
    let on_stack = cx.code.function.frame_address(Area::Incoming, named.stack_bytes as i32);
    for (field, size, value) in
        [(NEXT_INT, Long, ints), (NEXT_FLOAT, Long, floats), (NEXT_ON_STACK, Quad, on_stack), (SAVE_AREA, Quad, area)]
    {
        cx.code.store_at(size, list, field, value);
    }
}

/// Takes the next argument from the save area while that has one of its class, and then from the stack.
pub(crate) fn va_arg(cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term> {
    let (field, step, end) = match cx.shapes.scalar(ty)? {
        Scalar::Int(_) => (NEXT_INT, 8, FLOATS_START),
        Scalar::Float(_) => (NEXT_FLOAT, 16, SAVE_AREA_BYTES),
        _ => return unsupported(format!("`va_arg` of type `{}`", cx.context.show_type(ty))),
    };
    let [used, on_stack, area] = [(field, Long), (NEXT_ON_STACK, Quad), (SAVE_AREA, Quad)]
        .map(|(field, size)| cx.code.load_at(size, list, field));
    let code = &mut cx.code;
    let (saved, more_used, further) =
        (code.int(BinaryOp::Add, Quad, area, used), code.offset(used, step), code.offset(on_stack, 8));
    let is_saved = code.compare_with(IntPredicate::Ult, Long, used, end);
    let [source, used, on_stack] =
        [(saved, on_stack), (more_used, used), (on_stack, further)].map(|(yes, no)| code.select(is_saved, yes, no));
    cx.code.store_at(Long, list, field, used);
    cx.code.store_at(Quad, list, NEXT_ON_STACK, on_stack);
    memory::load(cx, ty, source)
}
