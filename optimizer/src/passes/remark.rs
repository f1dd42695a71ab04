//! What a pass says about its work.

use ir_syntax::Span;
use ir_syntax::ir::Value;

use super::{Pass, Remedy};

/// One thing that a pass did, or did not do, at one place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remark {
    /// In the document as it was before any pass.
    pub span: Span,
    pub pass: &'static Pass,
    pub kind: RemarkKind,
    /// A clause with no full stop, and names in backticks.
    pub message: String,
    /// The other place that it speaks of, such as the second of two accesses.
    pub related: Option<Span>,
    /// What would let the pass do what it missed.
    pub remedy: Option<Remedy>,
}

/// Whether a [`Remark`] tells of a change or of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RemarkKind {
    Done,
    /// The message says why not.
    Missed,
}

/// Why a pass does nothing at some place.
pub(crate) struct Refusal {
    pub(crate) at: Value,
    /// Empty if there was nothing that the pass might have done.
    pub(crate) reason: String,
    pub(crate) also: Option<Value>,
    pub(crate) remedy: Option<Remedy>,
}

impl Refusal {
    pub(crate) fn new(at: impl Into<Value>, reason: impl Into<String>) -> Self {
        Self { at: at.into(), reason: reason.into(), also: None, remedy: None }
    }

    pub(crate) fn unremarkable(at: impl Into<Value>) -> Self {
        Self::new(at, "")
    }

    pub(crate) fn also(self, other: impl Into<Value>) -> Self {
        Self { also: Some(other.into()), ..self }
    }

    pub(crate) fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }
}
