//! From the model back to text. Whatever a change left alone keeps its bytes.

mod body;
mod change;
mod comments;
mod global;
mod instruction;
mod numbering;
mod patch;
mod refine;
mod writer;

pub(crate) use change::edits;
pub use change::function;
pub use refine::refine;
