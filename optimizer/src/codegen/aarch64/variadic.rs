//! Variable arguments. On Apple's systems a `va_list` is only its first field.

use ir_syntax::ir::{BinaryOp, CastOp, IntPredicate, Type};

use super::abi::{IN_REGISTERS, passes_as_usual};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::{Lowering, Term, memory};
use crate::codegen::low::{Area, Value};
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Class, Reg, Size};
use crate::codegen::scalar::Scalar;

const NEXT_ON_STACK: i64 = 0;
pub(crate) const LIST_BYTES: u64 = 32;
pub(crate) const APPLE_LIST_BYTES: u64 = 8;

/// Where the registers of one class are saved.
struct Saved {
    size: Size,
    /// In the save area.
    start: i64,
    /// The fields of a `va_list` with the end of those, and with the next one's distance from there, which is negative.
    end_field: i64,
    distance_field: i64,
}

const INTS: Saved = Saved { size: Quad, start: 0, end_field: 8, distance_field: 24 };
const FLOATS: Saved = Saved { size: Vector, start: 8 * IN_REGISTERS as i64, end_field: 16, distance_field: 28 };

impl Saved {
    fn of(class: Class) -> Self {
        if class == Class::Int { INTS } else { FLOATS }
    }

    fn offset(&self, index: usize) -> i64 {
        self.start + index as i64 * i64::from(self.size.bytes())
    }
}

pub(crate) fn first_on_stack(cx: &mut Lowering<'_>) -> Value {
    cx.code.function.frame_address(Area::Incoming, cx.own.named.stack_bytes.next_multiple_of(8) as i32)
}

pub(crate) fn save_unnamed(cx: &mut Lowering<'_>, unnamed: &[(Value, Reg)]) -> Result<Value> {
    let area = memory::slot(cx, FLOATS.offset(IN_REGISTERS) as u64, 16)?;
    for &(value, register) in unnamed {
        let saved = Saved::of(register.class());
        cx.code.store_at(saved.size, area, saved.offset(register.number()), value);
    }
    Ok(area)
}

pub(crate) fn start(cx: &mut Lowering<'_>, list: Value, area: Value, is_apple: bool) {
    let (named, on_stack) = (cx.own.named, first_on_stack(cx));
    cx.code.store_at(Quad, list, NEXT_ON_STACK, on_stack);
    for (saved, used) in [(INTS, named.ints), (FLOATS, named.floats)].into_iter().filter(|_| !is_apple) {
        let end = cx.code.offset(area, saved.offset(IN_REGISTERS));
        let distance = cx.code.constant(Long.unsigned(saved.offset(used) - saved.offset(IN_REGISTERS)));
        cx.code.store_at(Quad, list, saved.end_field, end);
        cx.code.store_at(Long, list, saved.distance_field, distance);
    }
}

fn next_on_stack(cx: &mut Lowering<'_>, list: Value, ty: Type) -> Result<Term> {
    let is_short = ty.float_kind().is_some_and(|kind| kind.bits() < 64);
    let (passed, mut start) = (if is_short { Type::DOUBLE } else { ty }, cx.code.load_at(Quad, list, NEXT_ON_STACK));
    let bytes = cx.shapes.scalar(passed)?.bits().next_multiple_of(64) / 8;
    if bytes > 16 || cx.is_vector(ty) && !passes_as_usual(cx.types, ty) {
        return unsupported(format!("`va_arg` of type `{}`", cx.context.show_type(ty)));
    }
    if bytes == 16 {
        let raised = cx.code.offset(start, 15);
        start = cx.code.int_with(BinaryOp::And, Quad, raised, -16);
    }
    let further = cx.code.offset(start, bytes.into());
    cx.code.store_at(Quad, list, NEXT_ON_STACK, further);
    memory::load(cx, passed, start).and_then(|value| cx.converted(CastOp::FpTrunc, value, ty))
}

/// Takes the next argument from the save area while that has one of its class, and then from the stack.
pub(crate) fn next(cx: &mut Lowering<'_>, list: Value, ty: Type, is_apple: bool) -> Result<Term> {
    if is_apple {
        return next_on_stack(cx, list, ty);
    }
    let scalar @ (Scalar::Int(_) | Scalar::Float(_)) = cx.shapes.scalar(ty)? else {
        return unsupported(format!("`va_arg` of type `{}`", cx.context.show_type(ty)));
    };
    let (code, saved) = (&mut cx.code, Saved::of(scalar.class()));
    let on_stack = code.load_at(Quad, list, NEXT_ON_STACK);
    let further = code.offset(on_stack, 8);
    let (end, distance) = (code.load_at(Quad, list, saved.end_field), code.load_at(Long, list, saved.distance_field));
    let whole = code.extend(distance, 32, true, Quad);
    let (in_area, nearer) = (code.int(BinaryOp::Add, Quad, end, whole), code.offset(whole, saved.size.bytes().into()));
    let is_saved = code.compare_with(IntPredicate::Slt, Long, distance, 0);
    let [source, distance, on_stack] =
        [(in_area, on_stack), (nearer, distance), (on_stack, further)].map(|(yes, no)| code.select(is_saved, yes, no));
    code.store_at(Long, list, saved.distance_field, distance);
    code.store_at(Quad, list, NEXT_ON_STACK, on_stack);
    memory::load(cx, ty, source)
}
