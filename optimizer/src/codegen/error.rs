//! Refusals. Whatever a stage cannot do is an error that names the construct; nothing is approximated.

use ir_syntax::{Code, Diagnostic, Span};

/// What the back end lacks, as a noun phrase: "the type `ppc_fp128`".
#[derive(Debug)]
pub(crate) struct Unsupported(pub(crate) String);

pub(crate) type Result<T, E = Unsupported> = std::result::Result<T, E>;

pub(crate) fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Unsupported(what.into()))
}

impl Unsupported {
    pub(crate) fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(Code::Unsupported, span, format!("the built-in back end does not support {}", self.0))
    }
}
