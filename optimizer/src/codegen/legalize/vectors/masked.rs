//! Masked loads and stores, gathers and scatters.

use ir_syntax::ir::{BinaryOp, Type};
use ir_syntax::meaning::Intrinsic;

use super::{lane_count, lanes, mask_parts};
use crate::codegen::error::Result;
use crate::codegen::legalize::{Lowering, Term, memory, stack};
use crate::codegen::low::{Op, PackedOp, Values};
use crate::codegen::registers::Size;

pub(crate) fn access(
    cx: &mut Lowering<'_>,
    intrinsic: Intrinsic,
    ty: Type,
    arguments: &[Term],
) -> Result<Option<Term>> {
    // Before LLVM 22 the alignment stands before the mask.
    let (pointers, mask, values, is_load) = match (intrinsic, arguments) {
        (Intrinsic::MaskedLoad | Intrinsic::Gather, &[pointers, .., mask, defaults]) => {
            (pointers, mask, defaults, true)
        }
        (Intrinsic::MaskedStore | Intrinsic::Scatter, &[values, pointers, .., mask]) => (pointers, mask, values, false),
        _ => return Ok(None),
    };
    let is_contiguous = !cx.is_vector(cx.ty(pointers));
    let Some(stride) = cx.types.element_offset(cx.ty(values), 1) else { return Ok(None) };
    // A register's spare lanes are not known to be off.
    let whole =
        cx.shapes.packing(cx.ty(values)).filter(|packing| is_contiguous && packing.len % packing.shape.lanes() == 0);
    if let Some(shape) =
        whole.map(|packing| packing.shape).filter(|&shape| cx.target.has(Op::Packed(PackedOp::MaskedLoad, shape)))
    {
        let (start, masks, mut parts) = (cx.value(pointers)?, mask_parts(cx, mask, shape.lane), cx.parts(values));
        let keeps_zeros = cx.is_undefined(values) || cx.uniform_number(values) == Some(0);
        for ((index, part), mask) in (0..).zip(&mut parts).zip(masks) {
            let address = cx.code.offset(start, index * i64::from(shape.size.bytes()));
            if is_load {
                let read = cx.code.packed(PackedOp::MaskedLoad, shape, &[address, mask]);
                *part = if keeps_zeros { read } else { cx.code.packed(PackedOp::Blend, shape, &[mask, read, *part]) };
            } else {
                cx.code.act(Op::Packed(PackedOp::MaskedStore, shape), &[address, mask, *part]);
            }
        }
        return Ok(Some(cx.term(ty, if is_load { parts } else { Values::new() })));
    }
    // A lane that is switched off goes to a stack slot instead, so there are no branches.
    let (element, spare, mut loaded) = (cx.context.scalar_type(cx.ty(values)), stack::slot(cx, stride, 8)?, Vec::new());
    for index in 0..lane_count(cx, cx.ty(values))? {
        let pointer = if is_contiguous { pointers } else { lanes::lane(cx, pointers, index)? };
        let offset = if is_contiguous { index as i64 * stride as i64 } else { 0 };
        let (is_on, value) = (lanes::lane(cx, mask, index)?, lanes::lane(cx, values, index)?);
        let (condition, pointer) = (cx.value(is_on)?, cx.value(pointer)?);
        let address = cx.code.int_with(BinaryOp::Add, Size::Quad, pointer, offset);
        let address = cx.code.select(condition, address, spare);
        if is_load {
            let read = memory::load(cx, element, address)?;
            loaded.push(if cx.is_undefined(values) { read } else { cx.choice(is_on, read, value)? });
        } else {
            memory::store(cx, address, value)?;
        }
    }
    if is_load { lanes::pack(cx, ty, &loaded).map(Some) } else { Ok(Some(cx.nothing())) }
}
