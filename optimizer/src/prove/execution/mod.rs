//! Runs a function on terms, down all of its paths at once.

mod access;
mod builtins;
mod bytes;
mod calls;
mod claims;
mod constants;
mod entry;
mod executor;
mod flow;
mod instructions;
mod locals;
mod masked;
mod opaque;
mod operations;
mod pointers;
mod record;
mod strings;
mod world;

pub(super) use entry::execute;
pub(super) use record::{Event, Happening, Run};
pub(super) use world::{Exposures, Side, Strategy, World};
