//! Interning what calls and other instructions carry.

use super::Context;
use crate::ir::{Attribute, AttributeKind, Attributes, Call, CallInfo, Indices, Payload};

impl Context {
    /// Interns a list.
    pub fn attributes(&self, attributes: &[Attribute]) -> Attributes {
        if attributes.is_empty() { Attributes::NONE } else { Attributes(self.attributes.intern_slice(attributes)) }
    }

    /// The payload of an attribute written in the list itself. Parameters and results have no groups.
    #[inline]
    pub fn find_attribute(&self, list: Attributes, kind: AttributeKind) -> Option<Payload> {
        if list == Attributes::NONE {
            return None;
        }
        self[list].iter().find_map(|attribute| attribute.payload_of(kind))
    }

    /// Interns it.
    pub fn call(&self, info: &CallInfo) -> Call {
        Call(self.calls.intern(info))
    }

    /// Interns them.
    pub fn indices(&self, indices: &[u32]) -> Indices {
        Indices(self.indices.intern_slice(indices))
    }
}
