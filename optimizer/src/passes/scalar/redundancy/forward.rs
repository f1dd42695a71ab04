//! What a load gives if a write of another size or type covers it.
//!
//! A wider *load* is never cut down: poison in its other bytes would spoil the part.

use ir_syntax::ir::{BinaryOp, Inst, Op, Type, Value};
use ir_syntax::meaning::Transfer;
use ir_syntax::meaning::library::Contents;

use crate::analysis::address::Address;
use crate::analysis::alias::{Location, is_simple_access};
use crate::analysis::constant_memory;
use crate::passes::FunctionContext;
use crate::semantics::calls::PlainTransfer;

/// The width of a number whose bits fill its bytes.
fn width(cx: &FunctionContext<'_>, ty: Type) -> Option<u64> {
    let is_number = ty.is_int() || ty == Type::FLOAT || ty == Type::DOUBLE;
    cx.module.types().bits(ty).filter(|bits| is_number && bits % 8 == 0 && *bits <= 128)
}

/// Any instructions that it takes go in front of the load.
pub(super) fn part_of_write(
    cx: &mut FunctionContext<'_>,
    write: Inst,
    load: Inst,
    location: &Location,
) -> Option<Value> {
    let (editor, types, ty) = (&cx.editor, cx.module.types(), cx.editor.ty(load));
    let zero = || (ty.is_int() || ty.is_float() || ty == Type::PTR).then(|| Value::from(editor.context().zero(ty)));
    if location.address.base == write.into() {
        return zero().filter(|_| {
            let allocation = cx.module.library_call(editor, write).and_then(|known| known.allocation());
            allocation.is_some_and(|it| it.contents == Contents::Zeros)
        });
    }
    let (target, size, transfer) = match (editor.op(write), PlainTransfer::of(editor, write)) {
        (Op::Store(_), _) if is_simple_access(editor, write) => {
            (editor.operand(write, 1), types.store_size(editor.ty(editor.operand(write, 0)))?, None)
        }
        (_, transfer) => (transfer?.to, transfer?.length?, transfer),
    };
    let target = Address::of(types, editor, target);
    let is_certain = target.assumed_in.or(location.address.assumed_in).is_none();
    let offset = u64::try_from(target.distance_to(&location.address).filter(|_| is_certain)?).ok()?;
    let after = size.checked_sub(offset.checked_add(location.size?)?)?;
    let number = match transfer {
        Some(PlainTransfer { kind: Transfer::Fill, from, .. }) => {
            let (byte, bits) = (editor.unsigned_constant(from)?, width(cx, ty)?);
            editor.context().int(Type::int(bits as u32), (u128::MAX / 255 * byte) as i128).into()
        }
        Some(PlainTransfer { from, .. }) => {
            let mut source = Address::of(types, editor, from);
            source.offset = source.offset.checked_add_unsigned(offset).filter(|_| source.assumed_in.is_none())?;
            return constant_memory::read_at(cx.program(), editor, &source, ty).map(Value::from);
        }
        None => {
            let (stored, layout) = (editor.operand(write, 0), types.data_layout());
            let (whole, part) = (width(cx, editor.ty(stored))?, width(cx, ty)?);
            if whole != part && layout.assumed {
                return None;
            }
            let mut code = cx.before(load);
            let bits = code.bitcast(stored, Type::int(whole as u32));
            let shifted = code.shift(BinaryOp::LShr, bits, 8 * if layout.big_endian { after } else { offset });
            code.resize(shifted, Type::int(part as u32))
        }
    };
    Some(cx.before(load).bitcast(number, ty))
}
