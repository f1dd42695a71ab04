//! Constants, as low values.

use ir_syntax::ir::{Const, ConstantKind, Type};

use super::{Lowering, addresses, vectors};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Constant, Shape, Values};
use crate::codegen::object::relative::Anchor;
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Scalar;

pub(crate) fn parts(cx: &mut Lowering<'_>, handle: Const) -> Result<Values> {
    let constant = &cx.context[handle];
    let anchor = match &constant.kind {
        &(ConstantKind::Int(bits) | ConstantKind::Float(bits)) => {
            return Ok(scalar(cx, cx.shapes.scalar(constant.ty)?, bits));
        }
        ConstantKind::WideInt(number) => {
            let mut bytes = number.to_signed_bytes_le();
            let sign = if number.sign() == num_bigint::Sign::Minus { 0xFF } else { 0 };
            bytes.resize(8 * cx.shapes.scalar(constant.ty)?.registers(), sign);
            return Ok(bytes.as_chunks().0.iter().map(|&limb| cx.code.constant(i64::from_le_bytes(limb))).collect());
        }
        ConstantKind::Aggregate(_) | ConstantKind::Splat(_) if cx.is_vector(constant.ty) => {
            let (count, parts) = (vectors::lane_count(cx, constant.ty)?, constant.parts());
            let lanes = parts.iter().cycle().take(count).map(|&part| cx.constant(part)).collect::<Result<Vec<_>>>()?;
            return vectors::lanes::pack(cx, constant.ty, &lanes).map(|vector| cx.parts(vector));
        }
        // Only a vector's lanes are left open, since it is often filled one by one.
        ConstantKind::Undef | ConstantKind::Poison if cx.shapes.packing(constant.ty).is_some_and(|it| !it.is_mask) => {
            return undefined(cx, constant.ty);
        }
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => return zeros(cx, constant.ty),
        &ConstantKind::Bytes(bytes) => {
            cx.shapes.leaves(constant.ty)?;
            return Ok(cx.context[bytes].iter().map(|&byte| cx.code.constant(byte.into())).collect());
        }
        ConstantKind::Aggregate(fields) => {
            cx.shapes.leaves(constant.ty)?;
            let fields = fields.iter().map(|&field| parts(cx, field)).collect::<Result<Vec<_>>>()?;
            return Ok(fields.into_iter().flatten().collect());
        }
        ConstantKind::Expr(expr) => {
            let operands = expr.operands.iter().map(|&operand| cx.constant(operand)).collect::<Result<Vec<_>>>()?;
            return cx.apply(expr.op, constant.ty, &operands).map(|result| cx.parts(result));
        }
        &(ConstantKind::Global(name) | ConstantKind::NoCfi(name) | ConstantKind::DsoLocalEquivalent(name)) => {
            Anchor::Global(name)
        }
        &ConstantKind::BlockAddress { function, block } => Anchor::Block(function, block),
        _ => return unsupported(format!("the constant `{}`", cx.context.show_constant(handle))),
    };
    cx.shapes.scalar(constant.ty)?;
    Ok(Values::from_elem(addresses::of_anchor(cx, anchor)?, 1))
}

pub(crate) fn zeros(cx: &mut Lowering<'_>, ty: Type) -> Result<Values> {
    Ok(cx.shapes.leaves(ty)?.into_iter().flat_map(|leaf| scalar(cx, leaf.scalar, 0)).collect())
}

pub(crate) fn undefined(cx: &mut Lowering<'_>, ty: Type) -> Result<Values> {
    Ok(cx.shapes.rooms(ty)?.into_iter().map(|room| cx.code.function.intern(Constant::Undefined, room)).collect())
}

fn scalar(cx: &mut Lowering<'_>, scalar: Scalar, bits: u128) -> Values {
    let part = |(offset, width): (i64, u32)| {
        let bits = bits.checked_shr(8 * offset as u32).unwrap_or(0);
        match scalar.room() {
            Room::Int => cx.code.constant(bits as i64),
            Room::Float => cx.code.function.lanes(Shape::scalar(Size::working(width)), |_| bits),
            room => cx.code.function.lanes(Shape { lane: Size::Vector, size: room.size() }, |_| bits),
        }
    };
    scalar.parts().map(part).collect()
}
