//! What an operand can be, and the ids of a function's parts.

use cranelift_entity::entity_impl;

use super::{Const, Metadata};

/// An instruction. Its id stays the same through every edit, and is never used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block. Its id stays the same through every edit, and is never used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(Inst),
    Param(u32),
    Const(Const),
    Block(Block),
    Metadata(Metadata),
}

impl Value {
    /// The instruction, if this is one's result.
    #[inline]
    pub fn inst(self) -> Option<Inst> {
        if let Self::Inst(inst) = self { Some(inst) } else { None }
    }

    /// The block, if this is a label.
    #[inline]
    pub fn block(self) -> Option<Block> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    /// The constant, if this is one. So is the address of a global.
    #[inline]
    pub fn constant(self) -> Option<Const> {
        if let Self::Const(constant) = self { Some(constant) } else { None }
    }

    /// The metadata, if this is a `metadata` operand.
    pub fn metadata(self) -> Option<Metadata> {
        if let Self::Metadata(metadata) = self { Some(metadata) } else { None }
    }

    /// Whether it is written `%name`.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Inst(_) | Self::Param(_) | Self::Block(_))
    }
}

macro_rules! value_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Value {
            fn from(inner: $kind) -> Self {
                Self::$kind(inner)
            }
        }
    )*};
}

value_from!(Inst, Const, Block, Metadata);
