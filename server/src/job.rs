//! What a user can ask to be run, by its name: one of irlsp's passes, a level, or a pipeline for LLVM's `opt`.

use optimizer::passes::{self, Pass};
use optimizer::pipeline::Level;

/// What a pass's name starts with if it is a pipeline for `opt`.
pub(crate) const PREFIX: &str = "llvm:";

#[derive(Clone, Debug)]
pub(crate) enum Job {
    Pass(&'static Pass),
    Level(Level),
    Llvm(String),
}

impl Job {
    /// From `ccp`, `O2` or `llvm:instcombine`. The error says what may have been meant.
    pub(crate) fn named(name: &str) -> Result<Self, String> {
        match (name.strip_prefix(PREFIX), name.parse()) {
            (Some(""), _) => Err(format!("`{PREFIX}` needs a pass after it, as in `{PREFIX}instcombine`")),
            (Some(pipeline), _) => Ok(Self::Llvm(pipeline.to_owned())),
            (None, Ok(level)) if name.contains('O') => Ok(Self::Level(level)),
            _ => passes::look_up(name).map(Self::Pass),
        }
    }

    /// The names in a list. A comma inside brackets belongs to a pipeline of LLVM's.
    pub(crate) fn list(text: &str) -> Result<Vec<Self>, String> {
        let mut depth = 0;
        let parts = text.split(|letter| {
            depth += i32::from(matches!(letter, '(' | '<')) - i32::from(matches!(letter, ')' | '>'));
            letter == ',' && depth == 0
        });
        parts.map(|name| Self::named(name.trim())).collect()
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Pass(pass) => pass.name.to_owned(),
            Self::Level(level) => format!("{level:?}"),
            Self::Llvm(pipeline) => format!("{PREFIX}{pipeline}"),
        }
    }
}
