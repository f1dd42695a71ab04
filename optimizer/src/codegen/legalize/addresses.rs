//! The addresses of globals, and `getelementptr`.

use ir_syntax::ir::{BinaryOp, ThreadLocal, Type, TypeKind};

use super::{Lowering, Term};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Callee, Constant, Op, SymbolId, SystemOp, Transfer, Value};
use crate::codegen::object::relative::Anchor;
use crate::codegen::object::symbols::{is_near, least_alignment};
use crate::codegen::registers::{Room, Size};

pub(crate) fn of_anchor(cx: &mut Lowering<'_>, anchor: Anchor) -> Result<Value> {
    let symbol = cx.code.symbol(anchor.symbol(cx.unit)?);
    let constant = match anchor {
        Anchor::Global(name) => match cx.module.global(name) {
            Some(global) if let Some(model) = global.thread_local => return Ok(thread_local(cx, symbol, model)),
            Some(global) if is_near(cx.unit, name) => {
                cx.code.function.symbols[symbol as usize].align = least_alignment(cx.module, &global);
                Constant::Near(symbol, 0)
            }
            _ => Constant::Far(symbol),
        },
        Anchor::Block(..) => Constant::Near(symbol, 0),
    };
    Ok(cx.code.function.intern(constant, Room::Int))
}

/// A function or a variable of the C library or the compiler's runtime.
pub(crate) fn library_symbol(cx: &mut Lowering<'_>, name: &str) -> SymbolId {
    cx.code.symbol([cx.unit.format.prefixes().symbol, name].concat())
}

/// A library may be opened after the threads have started, so its variables have no fixed place among theirs.
fn thread_local(cx: &mut Lowering<'_>, symbol: SymbolId, model: ThreadLocal) -> Value {
    let is_dynamic = matches!(model, ThreadLocal::GeneralDynamic | ThreadLocal::LocalDynamic) && !cx.unit.is_executable;
    if is_dynamic || cx.unit.platform.always_looks_up_thread_locals() {
        let convention = cx.own.standard;
        let call = cx.code.transfer(Transfer {
            callee: Callee::ThreadLookup(symbol),
            results: convention.int_results[..1].into(),
            clobbers: cx.target.rules().all() - convention.preserved,
            ..Transfer::default()
        });
        cx.code.function.needs.uses_stack_below = true;
        return cx.code.value(Op::Call(call), &[], Room::Int);
    }
    let [thread, offset] = [SystemOp::ThreadPointer, SystemOp::ThreadOffset(symbol)]
        .map(|op| cx.code.value(Op::System(op), &[], Room::Int));
    cx.code.int(BinaryOp::Add, Size::Quad, thread, offset)
}

/// The constant part is added last, where an access can take it in.
pub(crate) fn element_address(cx: &mut Lowering<'_>, mut ty: Type, result: Type, operands: &[Term]) -> Result<Term> {
    cx.shapes.scalar(result)?;
    let (mut address, mut offset) = (cx.value(operands[0])?, 0i64);
    for (position, &index) in operands[1..].iter().enumerate() {
        let (number, outer) = (cx.number(index), ty);
        if position > 0 {
            ty = cx.types.element_type(outer, number.unwrap_or(0) as u64).unwrap_or(Type::UNKNOWN);
        }
        if let (1.., Some(field), TypeKind::Struct { .. }) = (position, number, cx.types.resolve(outer)) {
            offset = offset.wrapping_add(cx.types.element_offset(outer, field as u64).unwrap_or(0) as i64);
            continue;
        }
        // A vector's elements have no padding between them.
        let stride =
            if position > 0 && cx.is_vector(outer) { cx.types.element_offset(outer, 1) } else { Some(cx.size_of(ty)?) };
        let Some(stride) = stride.map(|stride| stride as i64) else {
            return unsupported("an index into a vector of less than whole bytes");
        };
        match number {
            Some(number) => offset = offset.wrapping_add(number.wrapping_mul(stride)),
            None => {
                let index = cx.extended(index, true, Size::Quad)?;
                let scaled = scaled(cx, index, stride);
                address = cx.code.int(BinaryOp::Add, Size::Quad, address, scaled);
            }
        }
    }
    let address = cx.code.offset(address, offset);
    Ok(cx.single(result, address))
}

/// A small odd factor is split off, so that the rest can be an address's scale.
fn scaled(cx: &mut Lowering<'_>, index: Value, stride: i64) -> Value {
    let scale = 1 << stride.trailing_zeros().min(3);
    let factors = if matches!(stride / scale, 3 | 5 | 9) { [stride / scale, scale] } else { [stride, 1] };
    factors.into_iter().fold(index, |product, factor| cx.code.int_with(BinaryOp::Mul, Size::Quad, product, factor))
}
