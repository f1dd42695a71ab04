//! Making types, and taking them apart.

use super::Context;
use crate::ir::types::{INT_TAG, PAYLOAD, PTR_TAG, TYPED_PTR_TAG};
use crate::ir::{Type, TypeKind, TypeList};

impl Context {
    /// Interns it.
    #[inline]
    pub fn ty(&self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Int(bits) => Type::int(bits),
            TypeKind::Ptr(address_space) => Type::pointer(address_space),
            _ => Type(self.types.intern(&kind)),
        }
    }

    /// What a handle stands for.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match ty.0 & !PAYLOAD {
            INT_TAG => TypeKind::Int(ty.0 & PAYLOAD),
            PTR_TAG => TypeKind::Ptr(ty.0 & PAYLOAD),
            TYPED_PTR_TAG => TypeKind::Ptr(self.typed_pointers.get(ty.0 & PAYLOAD).1),
            _ => *self.types.get(ty.0),
        }
    }

    /// `pointee*`, as a type of its own.
    pub(crate) fn typed_pointer(&self, pointee: Type, address_space: u32) -> Type {
        if pointee == Type::UNKNOWN {
            return pointee;
        }
        Type(TYPED_PTR_TAG | self.typed_pointers.intern(&(pointee, address_space)))
    }

    /// `None` unless the type is from [`Self::typed_pointer`].
    pub(crate) fn pointee(&self, ty: Type) -> Option<Type> {
        (ty.0 & !PAYLOAD == TYPED_PTR_TAG).then(|| self.typed_pointers.get(ty.0 & PAYLOAD).0)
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
    #[inline]
    pub fn function_parts(&self, ty: Type) -> (Type, &[Type], bool) {
        match self.kind(ty) {
            TypeKind::Function { result, params, variadic } => (result, &self[params], variadic),
            _ => (Type::UNKNOWN, &[], true),
        }
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// A vector's length, and whether it is scalable.
    #[inline]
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
