//! Types. What a named struct holds, and every size, depend on the module: see `TypeTable`.

use super::context::handle;
use super::{Context, FloatKind, Indices, Name, Symbol};

/// An interned type. Integers and pointers are encoded in the handle, so most questions about a
/// scalar need no context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

handle! {
    /// An interned list of types.
    TypeList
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

const INT_TAG: u32 = 1 << 30;
const PTR_TAG: u32 = 2 << 30;
const PAYLOAD: u32 = INT_TAG - 1;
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

    pub(super) fn intern_known(context: &Context) {
        use TypeKind::{Label, Metadata, Token, Unknown, Void, X86Amx};
        let floats = FloatKind::ALL.iter().copied().map(TypeKind::Float);
        for kind in [Unknown, Void, Label, Metadata, Token, X86Amx].into_iter().chain(floats) {
            context.ty(kind);
        }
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
        if self.is_ptr() { Some(self.0 & PAYLOAD) } else { None }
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
        self.0 & !PAYLOAD == PTR_TAG
    }

    /// Whether it is a floating-point type. A vector of them is not.
    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }
}

impl Context {
    /// Interns it.
    pub fn ty(&self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Int(bits) => Type::int(bits),
            TypeKind::Ptr(address_space) => Type::pointer(address_space),
            _ => Type(self.types.intern(&kind)),
        }
    }

    /// What a handle stands for.
    pub fn kind(&self, ty: Type) -> TypeKind {
        match ty.0 & !PAYLOAD {
            INT_TAG => TypeKind::Int(ty.0 & PAYLOAD),
            PTR_TAG => TypeKind::Ptr(ty.0 & PAYLOAD),
            _ => *self.types.get(ty.0),
        }
    }

    pub(crate) fn type_list(&self, types: &[Type]) -> TypeList {
        TypeList(self.type_lists.intern_slice(types))
    }

    /// A struct with no name, not packed.
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.ty(TypeKind::Struct { fields: self.type_list(fields), packed: false })
    }

    /// `result (params)`, with `...` if it is variadic.
    pub fn function_type(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        self.ty(TypeKind::Function { result, params: self.type_list(params), variadic })
    }

    /// The result, the parameters, and whether more may follow, of a function type.
    pub fn function_parts(&self, ty: Type) -> (Type, &[Type], bool) {
        match self.kind(ty) {
            TypeKind::Function { result, params, variadic } => (result, &self[params], variadic),
            _ => (Type::UNKNOWN, &[], true),
        }
    }

    /// A vector's element type; any other type itself.
    pub fn scalar_type(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// A vector's length, and whether it is scalable.
    pub fn vector_shape(&self, ty: Type) -> Option<(u32, bool)> {
        match self.kind(ty) {
            TypeKind::Vector { len, scalable, .. } => Some((len, scalable)),
            _ => None,
        }
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    pub fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        match self.vector_shape(shape) {
            Some((len, scalable)) => self.ty(TypeKind::Vector { len, element: scalar, scalable }),
            None => scalar,
        }
    }

    /// Calls `visit` on each type written directly inside `ty`.
    pub(crate) fn for_each_inner_type(&self, ty: Type, mut visit: impl FnMut(Type)) {
        match self.kind(ty) {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => visit(element),
            TypeKind::Struct { fields: list, .. } | TypeKind::Target { types: list, .. } => {
                self[list].iter().copied().for_each(visit);
            }
            TypeKind::Function { result, params, .. } => {
                visit(result);
                self[params].iter().copied().for_each(visit);
            }
            _ => {}
        }
    }
}
