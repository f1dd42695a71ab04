//! Calls of intrinsics: their signatures from the table, then what the table cannot say.

mod arguments;
mod call;
mod collector;
mod shapes;
mod signature;
mod targets;
