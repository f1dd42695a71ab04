//! A fix that has not been tried yet.

use ir_syntax::{Fix, TextEdit};

/// What sort of slip a fix assumes. Of fixes that help equally, those of an earlier kind come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    RepeatedLine,
    Spelling,
    Escape,
    MissingToken,
    Signature,
    Label,
    Order,
    Numbering,
    TypeOfUse,
    Cast,
    TypeOfDefinition,
    Declaration,
    ControlFlow,
    /// From here on, nothing in the text points to this fix above others like it.
    OtherType,
    OtherName,
    Hoisting,
    /// It writes `poison` or `unreachable`, for the user to replace.
    Placeholder,
}

impl Kind {
    pub(super) fn is_guess(self) -> bool {
        self >= Self::OtherType
    }
}

pub(super) struct Candidate {
    pub(super) kind: Kind,
    pub(super) fix: Fix,
}

impl Candidate {
    pub(super) fn new(kind: Kind, title: impl Into<String>, edits: impl IntoIterator<Item = TextEdit>) -> Self {
        let mut edits: Vec<TextEdit> = edits.into_iter().collect();
        edits.sort_by_key(|edit| edit.span);
        Self { kind, fix: Fix { title: title.into(), edits } }
    }
}
