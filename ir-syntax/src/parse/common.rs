//! The rules that are built once, and that several parts of the grammar use.

use super::combinators::Shared;
use super::literals::{Element, Literal};
use crate::ir::{Attachment, Attributes, Metadata, Type};

pub(super) struct Common {
    pub(super) ty: Shared<Type>,
    pub(super) type_or_void: Shared<Type>,
    pub(super) literal: Shared<Literal>,
    /// A type and a constant of that type.
    pub(super) constant: Shared<Element>,
    pub(super) metadata: Shared<Metadata>,
    pub(super) node: Shared<Metadata>,
    pub(super) attachment: Shared<Attachment>,
    pub(super) attributes: Shared<Attributes>,
    pub(super) function_attributes: Shared<Attributes>,
}
