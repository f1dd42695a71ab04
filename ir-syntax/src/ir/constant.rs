//! Constants, constant expressions and inline assembly.

use num_bigint::BigInt;

use super::{Const, Flags, Name, Op, Symbol, Type};

/// A value that is known before the program runs. Index a [`Context`](super::Context) with a [`Const`] to read one.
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
