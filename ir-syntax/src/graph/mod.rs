//! The control-flow graph and dominance. No walk here recurses: a function may have any number of blocks.

mod cfg;
mod dominators;
mod path;

pub use cfg::Cfg;
pub use dominators::{Dominators, InstOrder};
