//! The choices about native code that the command line and the editor share.

use optimizer::x86;
use serde::{Deserialize, Serialize};

/// What makes the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    /// irlsp's own x86-64 back end
    #[default]
    Builtin,
    /// Your LLVM's `llc`, for any target
    Llc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Syntax {
    #[default]
    Att,
    Intel,
}

impl From<Syntax> for x86::Syntax {
    fn from(syntax: Syntax) -> Self {
        match syntax {
            Syntax::Att => Self::Att,
            Syntax::Intel => Self::Intel,
        }
    }
}
