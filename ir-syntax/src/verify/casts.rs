//! Which types each cast converts between.

use super::operands::{Operation, Verdict, fault};
use crate::Code;
use crate::ir::{CastOp, Type, TypeKind};

impl Operation<'_> {
    pub(super) fn check_cast(&self, op: CastOp) -> Verdict {
        let (from, to) = (self.ty(0), self.result);
        if to == Type::UNKNOWN || self.cast_is_valid(op, from, to) {
            return Ok(());
        }
        let rule = match op {
            CastOp::Trunc => "makes an integer narrower",
            CastOp::ZExt | CastOp::SExt => "makes an integer wider",
            CastOp::FpTrunc => "makes a floating-point value narrower",
            CastOp::FpExt => "makes a floating-point value wider",
            CastOp::FpToUi | CastOp::FpToSi => "makes an integer of a floating-point value",
            CastOp::UiToFp | CastOp::SiToFp => "makes a floating-point value of an integer",
            CastOp::PtrToInt => "makes an integer of a pointer",
            CastOp::PtrToAddr => "makes an integer of the address's width from a pointer",
            CastOp::IntToPtr => "makes a pointer of an integer",
            CastOp::Bitcast => "keeps the width, the address space, and whether the value is a pointer",
            CastOp::AddrSpaceCast => "moves a pointer to another address space",
        };
        let lanes =
            if self.same_shape(from, to) || op == CastOp::Bitcast { "" } else { ", and keeps a vector's length" };
        let message = format!("`{op}` cannot turn `{}` into `{}`: it {rule}{lanes}", self.show(from), self.show(to));
        fault(Code::InvalidCast, None, message)
    }

    fn same_shape(&self, from: Type, to: Type) -> bool {
        self.context.vector_shape(from) == self.context.vector_shape(to)
    }

    fn cast_is_valid(&self, op: CastOp, from: Type, to: Type) -> bool {
        let (source, target) = (self.context.scalar_type(from), self.context.scalar_type(to));
        let (narrows, widens) =
            (self.types.bits(source) > self.types.bits(target), self.types.bits(source) < self.types.bits(target));
        let index_bits = source.address_space().map(|space| self.types.data_layout().index_bits(space));
        let scalars_suit = match op {
            CastOp::Bitcast => return self.bitcast_is_valid(from, to),
            CastOp::Trunc => source.is_int() && target.is_int() && narrows,
            CastOp::ZExt | CastOp::SExt => source.is_int() && target.is_int() && widens,
            CastOp::FpTrunc => source.is_float() && target.is_float() && narrows,
            CastOp::FpExt => source.is_float() && target.is_float() && widens,
            CastOp::FpToUi | CastOp::FpToSi => source.is_float() && target.is_int(),
            CastOp::UiToFp | CastOp::SiToFp => source.is_int() && target.is_float(),
            CastOp::PtrToInt => source.is_ptr() && target.is_int(),
            CastOp::PtrToAddr => source.is_ptr() && target.int_bits() == index_bits,
            CastOp::IntToPtr => source.is_int() && target.is_ptr(),
            CastOp::AddrSpaceCast => source.is_ptr() && target.is_ptr() && source != target,
        };
        scalars_suit && self.same_shape(from, to)
    }

    fn bitcast_is_valid(&self, from: Type, to: Type) -> bool {
        let (source, target) = (self.context.scalar_type(from), self.context.scalar_type(to));
        let lanes = |ty| self.context.vector_shape(ty).unwrap_or((1, false));
        let is_byte = |ty| matches!(self.context.kind(ty), TypeKind::Byte(_));
        if (source.is_ptr() || target.is_ptr()) && !is_byte(source) && !is_byte(target) {
            return source == target && lanes(from) == lanes(to);
        }
        let width =
            |ty, scalar| self.types.bits(scalar).map(|bits| (u128::from(bits) * u128::from(lanes(ty).0), lanes(ty).1));
        let is_aggregate = |ty| matches!(self.types.resolve(ty), TypeKind::Struct { .. } | TypeKind::Array { .. });
        width(from, source) == width(to, target) && !is_aggregate(from) && !is_aggregate(to)
    }
}
