//! Shrinks a text for as long as a test accepts it.

mod code;
mod search;
mod text;

pub(crate) use search::{Reducer, Size};
