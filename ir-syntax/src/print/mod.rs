//! From the model back to text. Whatever a change left alone keeps its bytes.

mod body;
mod change;
mod comments;
mod complete;
mod exchange;
mod extract;
mod fields;
mod format;
mod global;
mod instruction;
mod numbering;
mod patch;
mod refine;
mod relabel;
mod traced;
mod upgrade;
mod writer;

pub(crate) use change::edits;
pub use change::{function, function_keeping_numbers};
pub use complete::complete;
pub use exchange::Exchange;
pub use extract::{extract, extract_exported};
pub use format::format;
pub use refine::refine;
pub use relabel::{Gaps, definition_for, relabel, relabel_by_position, renumber_top_level};
pub use traced::Traced;
pub use upgrade::upgrade;
