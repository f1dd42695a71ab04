//! Why a run does not go on to the next instruction.

use std::fmt::Display;

use super::cell::{Cell, Site};

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $code:literal,)*) => {
        /// A kind of undefined behaviour.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Undefined { $($(#[$doc])* $variant,)* }

        impl Undefined {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in reports, which never changes.
            pub fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)* }
            }
        }
    };
}

kinds! {
    Poison = "ub-poison",
    Uninitialized = "ub-uninitialized",
    Division = "ub-division",
    Unreachable = "ub-unreachable",
    Null = "ub-null",
    Bounds = "ub-bounds",
    Lifetime = "ub-lifetime",
    Alignment = "ub-alignment",
    Constant = "ub-constant",
    Free = "ub-free",
    Overlap = "ub-overlap",
    Aliasing = "ub-aliasing",
    Promise = "ub-promise",
    Call = "ub-call",
    Library = "ub-library",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// The program ends, perhaps after its exit handlers.
    Exit {
        status: i32,
        is_orderly: bool,
    },
    /// The function that was asked for has returned what the message shows.
    Returned,
    /// The program ends as a signal with this number would end it.
    Signal(u8),
    Undefined(Undefined),
    /// Something is not modelled, or a limit is reached.
    Refused,
}

#[derive(Clone, Debug)]
pub(super) struct Stop {
    pub(super) reason: Reason,
    pub(super) message: String,
    pub(super) notes: Vec<(Site, String)>,
}

pub(super) type Flow<T = ()> = Result<T, Box<Stop>>;

impl Stop {
    #[cold]
    pub(super) fn new(reason: Reason, message: impl Display) -> Box<Self> {
        Box::new(Self { reason, message: message.to_string(), notes: Vec::new() })
    }

    pub(super) fn note(mut self: Box<Self>, site: Site, text: impl Display) -> Box<Self> {
        self.notes.push((site, text.to_string()));
        self
    }
}

impl Undefined {
    pub(super) fn stop(self, message: impl Display) -> Box<Stop> {
        Stop::new(Reason::Undefined(self), message)
    }

    pub(super) fn unless(self, holds: bool, message: impl Display) -> Flow {
        if holds { Ok(()) } else { Err(self.stop(message)) }
    }
}

pub(super) fn refusal(message: impl Display) -> Box<Stop> {
    Stop::new(Reason::Refused, message)
}

pub(super) fn unmodelled(what: impl Display) -> Box<Stop> {
    refusal(format_args!("irlsp cannot run {what}"))
}

impl Cell {
    /// The number, for a use that poison or uninitialized bits make undefined. `what` is the subject of a sentence.
    #[inline(always)]
    pub(super) fn demand(&self, what: impl Display) -> Flow<u64> {
        if self.is_defined() { Ok(self.value) } else { Err(self.complaint(&what)) }
    }

    #[cold]
    fn complaint(&self, what: &dyn Display) -> Box<Stop> {
        let (stop, mark) = match self.poison.is_some() {
            true => (Undefined::Poison.stop(format_args!("{what} is poison")), self.poison),
            false => (Undefined::Uninitialized.stop(format_args!("{what} has uninitialized bits")), self.origin()),
        };
        stop.note(mark.site(), mark.explanation())
    }
}
