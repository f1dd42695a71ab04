//! The pointer types that are written nowhere, for the reading that keeps pointees.

use super::literals::{Form, Literal};
use super::state::State;
use crate::ir::{Const, Op, Type, TypeKind};
use crate::lex::Token;

impl State {
    /// An operation's result with its pointee. `indices` are those of a `getelementptr`, where they are constants.
    pub(super) fn with_pointee(&self, op: Op, result: Type, indices: impl Iterator<Item = Option<Const>>) -> Type {
        let pointee = match op {
            _ if !self.types.keeps_pointees => return result,
            Op::Alloca { ty, .. } => Some(ty),
            Op::GetElementPtr(ty) => indices.skip(1).try_fold(ty, |ty, index| self.element_at(ty, index)),
            _ => return result,
        };
        match (pointee, self.context.kind(self.context.scalar_type(result))) {
            (Some(pointee), TypeKind::Ptr(space)) if pointee != Type::UNKNOWN => {
                self.context.with_scalar(result, self.context.typed_pointer(pointee, space))
            }
            _ => Type::UNKNOWN,
        }
    }

    fn element_at(&self, ty: Type, index: Option<Const>) -> Option<Type> {
        let field = if self.types.fields(ty).is_some() { self.context[index?].as_unsigned()? } else { 0 };
        self.types.element_type(ty, field.try_into().ok()?)
    }

    /// A callee is read with the type that it has. Whether that suits the call is for the verifier to say.
    pub(super) fn callee_type(&self, pointer: Type, callee: &Literal) -> Type {
        match callee.form {
            _ if !self.types.keeps_pointees => pointer,
            Form::Typed(value) => self.context[value].ty,
            Form::Token(at) if self.kind(at) == Token::Local => Type::UNKNOWN,
            _ => pointer,
        }
    }
}
