//! Types. What a named struct holds, and every size, depend on the module: see `TypeTable`.

use super::handle::handle;
use super::{FloatKind, Name, Symbol};

/// An interned type. Integers and pointers are encoded in the handle, so most questions about a
/// scalar need no context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(super) u32);

handle! {
    /// An interned list of types.
    TypeList
}

handle! {
    /// An interned list of numbers, such as the path of an `extractvalue`.
    Indices
}

/// The form of a [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// The type of something that did not parse. Nothing is reported about it.
    Unknown,
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Float(FloatKind),
    Int(u32),
    Byte(u32),
    /// A pointer into an address space. A typed pointer such as `i8*` is read as this too.
    Ptr(u32),
    Vector {
        len: u32,
        element: Type,
        scalable: bool,
    },
    Array {
        len: u64,
        element: Type,
    },
    Struct {
        fields: TypeList,
        packed: bool,
    },
    /// A struct defined by `%name = type`.
    Named(Name),
    Function {
        result: Type,
        params: TypeList,
        variadic: bool,
    },
    Target {
        name: Symbol,
        types: TypeList,
        ints: Indices,
    },
}

pub(super) const INT_TAG: u32 = 1 << 30;
pub(super) const PTR_TAG: u32 = 2 << 30;
/// A pointer that knows its pointee. Only the reading that checks pointees has these.
pub(super) const TYPED_PTR_TAG: u32 = 3 << 30;
pub(super) const PAYLOAD: u32 = INT_TAG - 1;
const FIRST_FLOAT: u32 = 6;

impl Type {
    /// The type of what a broken statement defines. Nothing is reported about it.
    pub const UNKNOWN: Self = Self(0);
    /// `void`
    pub const VOID: Self = Self(1);
    /// `label`
    pub const LABEL: Self = Self(2);
    /// `metadata`
    pub const METADATA: Self = Self(3);
    /// `token`
    pub const TOKEN: Self = Self(4);
    /// `x86_amx`
    pub const X86_AMX: Self = Self(5);
    /// `float`
    pub const FLOAT: Self = Self::float(FloatKind::Float);
    /// `double`
    pub const DOUBLE: Self = Self::float(FloatKind::Double);
    /// `i1`
    pub const I1: Self = Self::int(1);
    /// `i8`
    pub const I8: Self = Self::int(8);
    /// `i16`
    pub const I16: Self = Self::int(16);
    /// `i32`
    pub const I32: Self = Self::int(32);
    /// `i64`
    pub const I64: Self = Self::int(64);
    /// `i128`
    pub const I128: Self = Self::int(128);
    /// `ptr`
    pub const PTR: Self = Self::pointer(0);

    /// The kinds of the types above, in the order of their handles.
    pub(super) fn known_kinds() -> impl Iterator<Item = TypeKind> {
        use TypeKind::{Label, Metadata, Token, Unknown, Void, X86Amx};
        let floats = FloatKind::ALL.iter().copied().map(TypeKind::Float);
        [Unknown, Void, Label, Metadata, Token, X86Amx].into_iter().chain(floats)
    }

    /// The integer type of this width.
    pub const fn int(bits: u32) -> Self {
        Self(INT_TAG | bits & PAYLOAD)
    }

    /// `ptr addrspace(N)`
    pub const fn pointer(address_space: u32) -> Self {
        Self(PTR_TAG | address_space & PAYLOAD)
    }

    /// The floating-point type of this format.
    pub const fn float(kind: FloatKind) -> Self {
        Self(FIRST_FLOAT + kind as u32)
    }

    /// `None` unless it is a scalar integer.
    pub const fn int_bits(self) -> Option<u32> {
        if self.is_int() { Some(self.0 & PAYLOAD) } else { None }
    }

    /// `None` unless it is a scalar pointer.
    pub const fn address_space(self) -> Option<u32> {
        if self.0 & !PAYLOAD == PTR_TAG { Some(self.0 & PAYLOAD) } else { None }
    }

    /// `None` unless it is a scalar float.
    pub fn float_kind(self) -> Option<FloatKind> {
        FloatKind::ALL.get(self.0.wrapping_sub(FIRST_FLOAT) as usize).copied()
    }

    /// Whether it is an integer type. A vector of them is not.
    pub const fn is_int(self) -> bool {
        self.0 & !PAYLOAD == INT_TAG
    }

    /// Whether it is a pointer type. A vector of them is not.
    pub const fn is_ptr(self) -> bool {
        self.0 & PTR_TAG != 0
    }

    /// Whether it is a floating-point type. A vector of them is not.
    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }
}
