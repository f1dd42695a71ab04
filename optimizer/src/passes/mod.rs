//! The passes, one a file, and the table that names them.
//!
//! A pass is a `static` [`Pass`] beside its code, listed in its folder's `PASSES`.

pub(crate) mod cfg;
mod context;
pub(crate) mod loops;
mod remark;
pub(crate) mod scalar;

pub use cfg::invert::invert_branch;
pub use context::{FunctionContext, ModuleContext};
pub use remark::{Remark, RemarkKind};

/// A transformation, and what the manager and the user need to know about it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pass {
    pub name: &'static str,
    /// What an editor's menu says: "Clean up jumps".
    pub title: &'static str,
    /// One line, with no full stop.
    pub summary: &'static str,
    /// The LLVM pass that does the most similar job. It is no alias: the results differ.
    pub llvm_name: Option<&'static str>,
    /// Established in order before it runs, and taken back if it then changes nothing.
    pub needs: &'static [&'static Form],
    /// Whether its result is right in a file that only an LLVM with typed pointers reads. If not, it is skipped there.
    pub keeps_pointee_types: bool,
    pub scope: Scope,
}

/// What a pass works on, with its code.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Scope {
    Function(fn(&mut FunctionContext<'_>)),
    /// Called once for a function that has loops. It visits them in its own order, and heeds the focus.
    Loops(fn(&mut FunctionContext<'_>)),
    Module(fn(&mut ModuleContext<'_>)),
}

/// A shape that a pass may need a function to have, such as a preheader for each loop.
#[derive(Debug)]
pub struct Form {
    pub name: &'static str,
    pub(crate) establish: fn(&mut FunctionContext<'_>),
}

impl Pass {
    pub fn is_loop_pass(&self) -> bool {
        matches!(self.scope, Scope::Loops(_))
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub fn all() -> impl Iterator<Item = &'static Pass> {
    [cfg::PASSES, scalar::PASSES, loops::PASSES].into_iter().flatten().copied()
}

pub fn find(name: &str) -> Option<&'static Pass> {
    all().find(|pass| pass.name == name)
}
