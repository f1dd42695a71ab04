//! The one way to change IR: an [`Editor`] for a function's body, and a [`Change`] to carry the results.

mod change;
mod edges;
mod editor;
mod left_use;
mod signature;
mod uses;

pub use change::Change;
pub use editor::{Editor, NewInst, Position};
pub use left_use::LeftUse;
pub use uses::Use;
