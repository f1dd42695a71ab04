//! The `irlsp` program: its command line, its language server and its debug adapter.

mod check;
mod cli;
mod compare;
mod config;
mod dap;
mod framing;
mod host;
mod ide;
mod job;
mod lines;
mod lsp;
mod native;
mod reduce;
mod symbols;

pub use cli::main;
