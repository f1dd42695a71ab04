//! Values and memory as terms. Nothing here knows of instructions.

mod domain;
mod memory;
mod objects;
mod origin;
mod scalar;
mod state;
mod undef;

pub(super) use domain::Symbolic;
pub(super) use memory::{Change, Content, Memories, Memory, Place, Reach};
pub(super) use objects::{Extent, Objects, Placement, Sharing};
pub(super) use origin::{Basis, Holder, Id, Leaf};
pub(super) use scalar::{Scalar, Scalars};
pub(super) use state::State;
pub(super) use undef::resampled;
