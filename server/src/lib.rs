//! The `irlsp` program: its command line and its language server.

mod check;
mod cli;
mod config;
mod host;
mod ide;
mod job;
mod lines;
mod lsp;
mod native;
mod symbols;

pub use cli::main;

// Parsing on several threads makes many small allocations, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
