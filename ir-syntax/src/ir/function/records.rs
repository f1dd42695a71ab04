//! What a function keeps of each instruction and each block.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;

use crate::Span;
use crate::ir::{Block, Flags, Inst, Name, Op, Symbol, Type};

/// Where an instruction or a block comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is in the text, and owns the comments around it.
    Source,
    /// A pass copied it. Its span is its original's.
    Copy,
    /// A pass made it. Its span is that of what it was made next to.
    New,
}

/// A run of entries in one of a function's pools.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slots {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Slots {
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl From<Range<usize>> for Slots {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct InstData {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    pub(crate) ty: Type,
    pub(crate) identity: Identity,
    pub(crate) operands: Slots,
    pub(crate) attachments: Slots,
    pub(crate) block: PackedOption<Block>,
    pub(crate) previous: PackedOption<Inst>,
    pub(crate) next: PackedOption<Inst>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockData {
    pub(crate) name: Name,
    pub(crate) first: PackedOption<Inst>,
    pub(crate) last: PackedOption<Inst>,
    pub(crate) previous: PackedOption<Block>,
    pub(crate) next: PackedOption<Block>,
    /// The label with its colon, or an empty span where it would be.
    pub(crate) span: Span,
    pub(crate) origin: Origin,
    pub(crate) removed: bool,
}

/// An instruction's name, its origin, and how long the name is written. So packed, they leave its record one cache line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Identity {
    /// The name's symbol or number.
    name: u32,
    /// From the lowest: two bits for the kind of name, two for the origin, and the length.
    rest: u32,
}

impl Identity {
    #[inline]
    pub(crate) fn new(name: Option<Name>, origin: Origin, written_len: u32) -> Self {
        let (kind, name) = match name {
            None => (0, 0),
            Some(Name::Text(symbol)) => (1, symbol.0),
            Some(Name::Number(number)) => (2, number),
        };
        Self { name, rest: kind | (origin as u32) << 2 | written_len.min(u32::MAX >> 4) << 4 }
    }

    #[inline]
    pub(crate) fn name(self) -> Option<Name> {
        match self.rest & 3 {
            0 => None,
            1 => Some(Name::Text(Symbol(self.name))),
            _ => Some(Name::Number(self.name)),
        }
    }

    pub(crate) fn origin(self) -> Origin {
        [Origin::Source, Origin::Copy, Origin::New][(self.rest >> 2 & 3) as usize]
    }

    /// The length of the `%name` at the start of the span; 0 if none is written.
    pub(crate) fn written_len(self) -> u32 {
        self.rest >> 4
    }

    pub(crate) fn rename(&mut self, name: Option<Name>) {
        *self = Self::new(name, self.origin(), self.written_len());
    }

    pub(crate) fn copied(self) -> Self {
        Self::new(self.name(), Origin::Copy, self.written_len())
    }
}

impl InstData {
    /// An instruction that is in no block, with no name, operands or attachments yet.
    pub(crate) fn new(op: Op, ty: Type, span: Span, origin: Origin) -> Self {
        Self {
            op,
            flags: Flags::empty(),
            ty,
            identity: Identity::new(None, origin, 0),
            operands: Slots::default(),
            attachments: Slots::default(),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            span,
        }
    }
}

impl BlockData {
    pub(crate) fn new(name: Name, span: Span, origin: Origin) -> Self {
        let (first, last, previous, next) = (None.into(), None.into(), None.into(), None.into());
        Self { name, first, last, previous, next, span, origin, removed: false }
    }
}
