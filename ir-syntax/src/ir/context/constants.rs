//! Making constants, and looking into them.

use num_bigint::{BigInt, BigUint, Sign};

use super::Context;
use crate::ir::{Const, Constant, ConstantKind, Packed, Type, TypeKind};

impl Context {
    /// Interns a constant as it is. Make integers with [`Self::int`] and zeros with [`Self::zero`].
    pub fn constant(&self, ty: Type, kind: ConstantKind) -> Const {
        self.intern_constant(&Constant { ty, kind, spelling: None })
    }

    pub(crate) fn intern_constant(&self, constant: &Constant) -> Const {
        Const(self.constants.intern(constant))
    }

    fn integer_bits(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => Some(bits),
            _ => None,
        }
    }

    /// `value`, wrapped to the width of the integer type `ty`.
    pub fn int(&self, ty: Type, value: i128) -> Const {
        match self.integer_bits(ty) {
            Some(bits @ 1..=64) => {
                let value = value as u64 & u64::MAX >> (64 - bits);
                let constant = || Constant { ty, kind: ConstantKind::Int(value.into()), spelling: None };
                let packed = Packed(u128::from(ty.0) << 64 | u128::from(value));
                Const(self.constants.intern_packed(packed, constant))
            }
            Some(bits @ 65..=128) => self.constant(ty, ConstantKind::Int(value as u128 & u128::MAX >> (128 - bits))),
            _ => self.constant(ty, ConstantKind::WideInt(Box::new(value.into()))),
        }
    }

    /// `value`, wrapped to the width of the integer type `ty`.
    pub fn big_int(&self, ty: Type, mut value: BigInt) -> Const {
        let bits = u64::from(self.integer_bits(ty).unwrap_or(128));
        if value.bits() >= bits {
            let modulus = BigInt::from_biguint(Sign::Plus, BigUint::from(1u8) << bits);
            value &= &modulus - 1;
            if value.bit(bits - 1) {
                value -= modulus;
            }
        }
        match i128::try_from(&value) {
            Ok(value) => self.int(ty, value),
            Err(_) => self.constant(ty, ConstantKind::WideInt(Box::new(value))),
        }
    }

    /// `i1 true` or `i1 false`.
    pub fn bool(&self, value: bool) -> Const {
        self.int(Type::I1, value.into())
    }

    /// The value of type `ty` whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Const {
        if self.integer_bits(ty).is_some() {
            self.int(ty, 0)
        } else {
            self.constant(ty, if ty.is_float() { ConstantKind::Float(0) } else { ConstantKind::Zero })
        }
    }

    /// The `undef` of a type.
    pub fn undef(&self, ty: Type) -> Const {
        self.constant(ty, ConstantKind::Undef)
    }

    /// The `poison` of a type.
    pub fn poison(&self, ty: Type) -> Const {
        self.constant(ty, ConstantKind::Poison)
    }

    /// Whether every bit of the constant is known to be zero.
    pub fn is_zero(&self, constant: Const) -> bool {
        match &self[constant].kind {
            ConstantKind::Zero | ConstantKind::Int(0) | ConstantKind::Float(0) => true,
            ConstantKind::WideInt(value) => value.sign() == Sign::NoSign,
            ConstantKind::Bytes(bytes) => self[*bytes].iter().all(|&byte| byte == 0),
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                self[constant].parts().iter().all(|&part| self.is_zero(part))
            }
            _ => false,
        }
    }

    /// Calls `visit` on the constant and on every constant inside it, outermost first.
    pub fn walk_constant<'a>(&'a self, constant: Const, visit: &mut impl FnMut(&'a Constant)) {
        visit(&self[constant]);
        for &part in self[constant].parts() {
            self.walk_constant(part, visit);
        }
    }
}
