//! Making metadata, and reading what is written in place.

use super::Context;
use crate::ir::{Const, InlineMetadata, Metadata, MetadataKind, Node};

impl Context {
    /// Interns it. For a distinct node, use [`Self::new_node`].
    pub fn metadata(&self, kind: &MetadataKind) -> Metadata {
        Metadata::Inline(InlineMetadata(self.metadata.intern(kind)))
    }

    /// A node for a pass to attach. Each distinct node is a new one, whatever its fields.
    pub fn new_node(&self, mut node: Node) -> Metadata {
        node.serial = if node.distinct { self.next_serial() } else { 0 };
        self.metadata(&MetadataKind::Node(node))
    }

    /// What a metadata operand holds, unless it is a numbered node: for those, see `Module::node`.
    #[inline]
    pub fn inline_metadata(&self, metadata: Metadata) -> Option<&MetadataKind> {
        match metadata {
            Metadata::Numbered(_) => None,
            Metadata::Inline(InlineMetadata(index)) => Some(self.metadata.get(index)),
        }
    }

    /// The characters of a string, a word or a number.
    #[inline]
    pub fn metadata_text(&self, metadata: Metadata) -> Option<&[u8]> {
        match self.inline_metadata(metadata)? {
            MetadataKind::Text(text) | MetadataKind::Word(text) => Some(&self[*text]),
            _ => None,
        }
    }

    /// The constant, if it is one, such as `i32 7`.
    #[inline]
    pub fn metadata_constant(&self, metadata: Metadata) -> Option<Const> {
        match self.inline_metadata(metadata)? {
            MetadataKind::Value(constant) => Some(*constant),
            _ => None,
        }
    }

    /// An unsigned number, written bare in a field or as a typed constant in a tuple.
    pub fn metadata_number(&self, metadata: Metadata) -> Option<u64> {
        match self.inline_metadata(metadata)? {
            MetadataKind::Value(constant) => self[*constant].as_unsigned()?.try_into().ok(),
            MetadataKind::Word(digits) => str::from_utf8(&self[*digits]).ok()?.parse().ok(),
            _ => None,
        }
    }
}

impl Node {
    /// The field called `name`, unless it is absent or `null`.
    pub fn field(&self, context: &Context, name: &str) -> Option<Metadata> {
        let field = self.fields.iter().find(|field| &context[field.name] == name.as_bytes())?;
        Some(field.value).filter(|&value| value != Metadata::NULL)
    }
}
