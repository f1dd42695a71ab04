//! What each kind of metadata on an instruction means to a transformation. Any of it may be dropped.

use super::attribute::Broken;
use crate::ir::{Context, Symbol};

/// What a copy of an instruction gets in place of its original's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Copying {
    Same,
    /// In another function, a location says where it was inlined.
    Location,
    /// These identify something in one run of the code, so each copy needs its own.
    LoopId,
    Scopes,
    AssignmentId,
    /// It describes the chain of calls that leads to the original, so an inlined copy has none.
    CallStack,
}

/// What one kind of attachment means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttachmentRow {
    pub broken: Broken,
    /// It only says where the instruction came from: two that differ in it are alike, and a survivor keeps its own.
    pub is_origin: bool,
    pub copying: Copying,
}

const HINT: AttachmentRow = AttachmentRow { broken: Broken::Nothing, is_origin: false, copying: Copying::Same };
const ORIGIN: AttachmentRow = AttachmentRow { is_origin: true, ..HINT };
const POISON: AttachmentRow = AttachmentRow { broken: Broken::Poison, ..HINT };
const PROMISE: AttachmentRow = AttachmentRow { broken: Broken::Undefined, ..HINT };

impl Context {
    /// What `!kind` means. One that is not listed is taken for a promise, as `!noundef`, `!tbaa` and `!invariant.load` are.
    pub fn attachment_row(&self, kind: Symbol) -> AttachmentRow {
        match &self[kind] {
            b"dbg" => AttachmentRow { copying: Copying::Location, ..ORIGIN },
            b"DIAssignID" => AttachmentRow { copying: Copying::AssignmentId, ..ORIGIN },
            b"srcloc" | b"annotation" => ORIGIN,
            b"prof" | b"unpredictable" | b"nontemporal" | b"fpmath" | b"nosanitize" | b"pcsections" => HINT,
            b"memprof" | b"callsite" => AttachmentRow { copying: Copying::CallStack, ..HINT },
            b"range" | b"nonnull" | b"align" | b"nofpclass" => POISON,
            b"llvm.loop" => AttachmentRow { copying: Copying::LoopId, ..PROMISE },
            b"alias.scope" | b"noalias" => AttachmentRow { copying: Copying::Scopes, ..PROMISE },
            _ => PROMISE,
        }
    }
}
