//! The language server: a thin layer that turns the protocol into calls of `ide`.

mod actions;
mod audits;
mod capabilities;
mod checks;
mod claims;
mod commands;
mod convert;
mod deferred;
mod differences;
mod dirty;
mod document;
mod editing;
mod excerpts;
mod extensions;
mod handlers;
mod lenses;
mod lit;
mod logs;
mod native;
mod navigation;
mod positions;
mod progress;
mod proving;
mod publishing;
mod request;
mod running;
mod runs;
mod server;
mod settings;
mod shelf;
mod sources;
mod spelling;
mod summary;
mod transport;
mod workspace;

pub(crate) use transport::serve;
