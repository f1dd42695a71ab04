//! Variable arguments.

use ir_syntax::ir::{BinaryOp, IntPredicate, Type};

use super::abi::{FLOAT_ARGUMENTS, INT_ARGUMENTS};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::{Lowering, Term, memory};
use crate::codegen::low::{Area, Value};
use crate::codegen::registers::Size::{Long, Quad};
use crate::codegen::registers::{Class, Reg, Size};
use crate::codegen::scalar::Scalar;

/// In the area where a variadic function saves its argument registers: where the floats start, and its end.
const FLOATS_START: i64 = 8 * INT_ARGUMENTS.len() as i64;
const SAVE_AREA_BYTES: i64 = FLOATS_START + 16 * FLOAT_ARGUMENTS as i64;

/// The fields of a `va_list`.
const NEXT_INT: i64 = 0;
const NEXT_FLOAT: i64 = 4;
const NEXT_ON_STACK: i64 = 8;
const SAVE_AREA: i64 = 16;
pub(crate) const LIST_BYTES: u64 = 24;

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

pub(crate) fn start(cx: &mut Lowering<'_>, list: Value, area: Value) {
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
pub(crate) fn next(cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term> {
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
