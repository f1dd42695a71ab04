//! Why a pipeline gave no result.

use std::any::Any;
use std::fmt;

use ir_syntax::edit::LeftUse;
use ir_syntax::{Diagnostic, Snapshot};

/// Why a run gave no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassError {
    Cancelled,
    /// A fault in irlsp: the pass panicked, removed a value that is still used, or its result does not verify.
    Fault {
        /// "the pass `ccp2`"
        culprit: String,
        /// With its `@`. `None` if the fault is in no one function.
        function: Option<String>,
        what: String,
    },
}

impl PassError {
    pub(super) fn panic(culprit: &str, function: Option<String>, payload: &(dyn Any + Send)) -> Self {
        let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let what = format!("it crashed: {}", message.unwrap_or("no message"));
        Self::Fault { culprit: culprit.to_owned(), function, what }
    }

    pub(super) fn left_use(culprit: &str, function: String, left: &LeftUse) -> Self {
        Self::Fault { culprit: culprit.to_owned(), function: Some(function), what: left.to_string() }
    }

    pub(super) fn invalid(culprit: &str, (errors, broken): (Vec<Diagnostic>, Box<Snapshot>)) -> Self {
        let function = errors.first().and_then(|error| {
            let module = broken.module_at(error.span.start)?;
            Some(module.context().show_name('@', module.function_at(error.span.start)?.name()))
        });
        let what = format!("its result is invalid: {}", errors.first().map_or("", |error| &error.message));
        Self::Fault { culprit: culprit.to_owned(), function, what }
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Fault { culprit, function, what } = self else { return f.write_str("cancelled") };
        let place = function.as_ref().map(|function| format!(" on `{function}`")).unwrap_or_default();
        write!(f, "{culprit} failed{place}, so nothing was changed; this is a fault in irlsp ({what})")
    }
}

impl std::error::Error for PassError {}
