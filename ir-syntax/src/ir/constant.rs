//! Constants, constant expressions and inline assembly.

use num_bigint::{BigInt, BigUint, Sign};

use super::context::handle;
use super::{Context, Flags, Name, Op, Symbol, Type};

handle! {
    /// An interned [`Constant`]. Different handles may still have the same value at run time: two
    /// expressions, or an aggregate of zeros and `zeroinitializer`.
    Const
}

/// A value that is known before the program runs. Index a [`Context`] with a [`Const`] to read one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
    /// The source text, kept only where it has typed pointers, which the model cannot give back.
    pub(crate) spelling: Option<Symbol>,
}

/// The form of a [`Constant`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstantKind {
    /// An integer or byte of up to 128 bits, zero-extended.
    Int(u128),
    /// A wider integer, as a signed number, so that `-1` is small at any width.
    WideInt(Box<BigInt>),
    /// The bits of a float, in its own format.
    Float(u128),
    /// `null`, `none` or `zeroinitializer`. A scalar zero is an `Int`, `WideInt` or `Float` instead.
    Zero,
    Undef,
    Poison,
    /// An array, struct or vector, element by element.
    Aggregate(Box<[Const]>),
    /// An array of `i8` written `c"…"`.
    Bytes(Symbol),
    Splat(Const),
    Global(Name),
    BlockAddress {
        function: Name,
        block: Name,
    },
    DsoLocalEquivalent(Name),
    NoCfi(Name),
    PtrAuth(Box<[Const]>),
    Expr(Box<ConstantExpr>),
    Asm(InlineAsm),
}

/// An instruction's operation applied to constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ConstantExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[Const]>,
    /// The byte range of a `getelementptr inrange(a, b)`.
    pub in_range: Option<(i64, i64)>,
}

impl ConstantExpr {
    /// With no flags and no range.
    pub fn new(op: Op, operands: &[Const]) -> Self {
        Self { op, flags: Flags::empty(), operands: operands.into(), in_range: None }
    }
}

/// `asm "template", "constraints"`, the callee of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct InlineAsm {
    pub template: Symbol,
    pub constraints: Symbol,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

impl Constant {
    /// The value of an integer of up to 128 bits, zero-extended.
    pub fn as_unsigned(&self) -> Option<u128> {
        match self.kind {
            ConstantKind::Int(value) if self.ty.is_int() => Some(value),
            _ => None,
        }
    }

    /// The value of an integer of up to 128 bits, sign-extended.
    pub fn as_signed(&self) -> Option<i128> {
        let unused = 128u32.checked_sub(self.ty.int_bits()?)?;
        Some((self.as_unsigned()? << unused) as i128 >> unused)
    }

    /// The value of an integer of any width, read as signed.
    pub fn as_big(&self) -> Option<BigInt> {
        match &self.kind {
            ConstantKind::WideInt(value) if self.ty.is_int() => Some(BigInt::clone(value)),
            _ => self.as_signed().map(BigInt::from),
        }
    }

    /// Whether the whole constant is one of the two. Its elements are not looked at.
    pub fn is_undef_or_poison(&self) -> bool {
        matches!(self.kind, ConstantKind::Undef | ConstantKind::Poison)
    }

    /// The constants written directly inside this one.
    pub fn parts(&self) -> &[Const] {
        match &self.kind {
            ConstantKind::Aggregate(parts) | ConstantKind::PtrAuth(parts) => parts,
            ConstantKind::Splat(element) => std::slice::from_ref(element),
            ConstantKind::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    /// The type that a `getelementptr` expression steps through.
    pub(crate) fn indexed_type(&self) -> Option<Type> {
        match &self.kind {
            ConstantKind::Expr(expr) if let Op::GetElementPtr(ty) = expr.op => Some(ty),
            _ => None,
        }
    }

    /// The global that this constant names directly.
    pub fn named_global(&self) -> Option<Name> {
        use ConstantKind::{BlockAddress, DsoLocalEquivalent, Global, NoCfi};
        match self.kind {
            Global(name) | DsoLocalEquivalent(name) | NoCfi(name) | BlockAddress { function: name, .. } => Some(name),
            _ => None,
        }
    }
}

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
            super::TypeKind::Int(bits) | super::TypeKind::Byte(bits) => Some(bits),
            _ => None,
        }
    }

    /// `value`, wrapped to the width of the integer type `ty`.
    pub fn int(&self, ty: Type, value: i128) -> Const {
        match self.integer_bits(ty) {
            Some(bits @ 1..=128) => self.constant(ty, ConstantKind::Int(value as u128 & u128::MAX >> (128 - bits))),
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
