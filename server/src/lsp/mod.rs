//! The language server: a thin layer that turns the protocol into calls of `ide`.

mod actions;
mod capabilities;
mod commands;
mod convert;
mod dirty;
mod document;
mod editing;
mod extensions;
mod framing;
mod handlers;
mod native;
mod navigation;
mod positions;
mod progress;
mod server;
mod transport;
mod workspace;

pub(crate) use transport::serve;
