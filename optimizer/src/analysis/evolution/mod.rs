//! The evolution of scalars: what an integer or an address is in each iteration of a loop.
//!
//! A chain of recurrences `{a, +, b}` is written as the polynomial `a + b × iteration`, so a nest or a step that is no
//! constant needs nothing more. `forms` takes a value apart down to the phis at the heads of loops, `chains` replaces
//! those, `counters` is the view of a constant step, and `exits` counts iterations.

mod chains;
mod counters;
mod exits;
mod forms;
mod sum;

pub(crate) use self::chains::{Evolutions, NoWrap};
pub(crate) use self::counters::{Affine, Counter, Test};
pub(crate) use self::exits::{Count, CountingExit, analyze};
pub(crate) use self::forms::{Forms, Reading};
pub(crate) use self::sum::{Atom, Sum};
