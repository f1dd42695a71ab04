//! What one function does, for all inputs.

use ir_syntax::ir::Inst;

use super::vows::Vow;
use crate::prove::symbolic::{Id, Place, Reach, Scalar, Scalars, State};
use crate::prove::terms::Term;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::prove) enum Happening {
    /// With its form.
    Call(u64),
    Return,
    /// An exception leaves the function.
    Unwind,
    /// A loop, or a call with no other effect, never ends.
    Halt,
}

/// Something that others can see.
pub(in crate::prove) struct Event {
    pub(in crate::prove) inst: Inst,
    pub(in crate::prove) what: Happening,
    pub(in crate::prove) callee: Option<Scalar>,
    /// The arguments, the result or the exception.
    pub(in crate::prove) values: Scalars,
    pub(in crate::prove) state: State,
    /// The memory that is seen.
    pub(in crate::prove) reach: Reach,
    pub(in crate::prove) vows: Vec<Vow>,
}

/// Where behaviour is undefined.
pub(in crate::prove) struct Failure {
    pub(in crate::prove) condition: Term,
    /// `None` for a parameter's attribute.
    pub(in crate::prove) inst: Option<Inst>,
    /// How many steps came before.
    pub(in crate::prove) steps: usize,
    /// A clause to follow "because".
    pub(in crate::prove) reason: &'static str,
}

/// A promise that has no model. The target may make it only where the source does.
pub(in crate::prove) struct Claim {
    pub(in crate::prove) name: String,
    /// A hash of its payload.
    pub(in crate::prove) detail: u64,
    pub(in crate::prove) guard: Term,
    /// The address that it is about.
    pub(in crate::prove) subject: Option<Term>,
}

/// An instruction's result, in one iteration.
pub(in crate::prove) struct Step {
    pub(in crate::prove) inst: Inst,
    pub(in crate::prove) guard: Term,
    pub(in crate::prove) value: Scalars,
}

/// An object that the function makes, and whose address others may learn.
pub(in crate::prove) struct Exposed {
    pub(in crate::prove) id: Id,
    pub(in crate::prove) size: Term,
    pub(in crate::prove) align: u64,
    pub(in crate::prove) is_on_heap: bool,
    /// It does not last as long as the function, so another may get its address.
    pub(in crate::prove) is_brief: bool,
    pub(in crate::prove) guard: Term,
}

#[derive(Default)]
pub(in crate::prove) struct Run {
    pub(in crate::prove) events: Vec<Event>,
    pub(in crate::prove) failures: Vec<Failure>,
    /// Where a loop goes on beyond the bound.
    pub(in crate::prove) cuts: Vec<Term>,
    pub(in crate::prove) claims: Vec<Claim>,
    pub(in crate::prove) exposed: Vec<Exposed>,
    /// Whether some event is a call that returns and leaves most memory alone. Its place among the others may not matter.
    pub(in crate::prove) has_slight_calls: bool,
    /// Whether some call may free what it cannot write. LLVM's passes take it that none does.
    pub(in crate::prove) has_unsure_frees: bool,
    /// The rest is only to show a counterexample.
    pub(in crate::prove) steps: Vec<Step>,
    /// Each `ret`, with its condition.
    pub(in crate::prove) returns: Vec<(Inst, Term)>,
    /// Each with its length and its condition.
    pub(in crate::prove) reads: Vec<(Place, usize, Term)>,
    /// Each object that has a number, with its name and its start.
    pub(in crate::prove) names: Vec<(Id, String, Term)>,
}
