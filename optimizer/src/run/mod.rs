//! Runs IR, and stops where its behaviour becomes undefined.
//!
//! Operations are those of `semantics`, in the domain of `concrete`. A function is decoded on its first call. `execute`
//! runs its common instructions, by way of `quick` where it can, and `general` the rest. Nothing runs natively, and all
//! input and output goes through a [`Host`].

mod addresses;
mod arguments;
mod callbacks;
mod calls;
mod cell;
mod code;
mod compute;
mod concrete;
mod constants;
mod debug;
mod decode;
mod execute;
mod floats;
mod general;
mod guards;
mod host;
mod intrinsics;
mod library;
mod library_state;
mod link;
mod machine;
mod masked;
mod memory;
mod models;
mod object;
mod outside;
mod partial;
mod probes;
mod promises;
mod quick;
mod report;
mod shape;
mod show;
mod space;
mod start;
mod stop;
mod tasks;
mod trace;
mod unwind;
mod variadic;

pub use debug::{Breakpoint, Debugger, Motion, Parts, Pause, Variable};
pub use host::{Channel, Host};
pub use machine::Limits;
pub use report::{Ending, Place, Report};
pub use start::{Settings, run};
pub use stop::Undefined;
pub use trace::{Detail, Record, trace};
