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
mod side;
mod strings;
mod unknown;
mod vows;
mod world;

pub(super) use entry::execute;
pub(super) use record::{Event, Happening, Run};
pub(super) use side::Side;
pub(super) use vows::Vow;
pub(super) use world::{Exposures, Strategy, World};
