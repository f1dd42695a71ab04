//! What a pass says about its work.

use ir_syntax::Span;

use super::Pass;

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
}

/// Whether a [`Remark`] tells of a change or of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RemarkKind {
    Done,
    /// The message says why not.
    Missed,
}
