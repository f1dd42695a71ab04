//! How a run ended, in words and places.

use std::sync::Arc;

use ir_syntax::ir::{Function, Inst, Metadata, Value};
use ir_syntax::{Located, Span};

use super::cell::Site;
use super::link::Owner;
use super::machine::{Frame, Machine};
use super::show::Pointers;
use super::stop::{Reason, Stop, Undefined};

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// `@main` returned, or the program called `exit`.
    Exited(i32),
    /// The function that was asked for returned this, which is empty for `void`.
    Returned(String),
    /// The program aborted or trapped, as if by the signal with this number.
    Killed(u8, Report),
    Undefined(Undefined, Report),
    /// irlsp could not go on: something is not modelled, or a limit is reached.
    Refused(Report),
}

/// An instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// An index into the modules that were run.
    pub module: usize,
    pub span: Span,
    /// Its `!dbg`.
    pub location: Option<Metadata>,
}

impl Place {
    pub(super) fn of(module: usize, function: Located<'_, Arc<Function>>, inst: Inst) -> Self {
        Self { module, span: function.absolute(function.span(inst)), location: function.debug_location(inst) }
    }
}

/// Why and where a run stopped.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    pub message: String,
    /// `None` before the program starts.
    pub place: Option<Place>,
    /// The instruction's operands that are not constants, each with its value.
    pub values: Vec<(String, String)>,
    /// Where the poison or the object came from.
    pub notes: Vec<(Place, String)>,
    /// The calls that led there, the innermost first, each with its callee's name.
    pub calls: Vec<(Place, String)>,
}

impl Machine<'_> {
    pub(super) fn ending(&self, stop: Stop) -> Ending {
        let call = |[caller, callee]: &[Frame<'_>; 2]| {
            let name = callee.code.function.context().show_name('@', callee.code.function.name());
            Some((self.place(caller.code.site(caller.position))?, name))
        };
        let report = Report {
            place: self.place(self.memory.site),
            values: self.operands(),
            notes: stop.notes.into_iter().filter_map(|(site, text)| Some((self.place(site)?, text))).collect(),
            calls: self.frames.array_windows().rev().filter_map(call).collect(),
            message: stop.message,
        };
        match stop.reason {
            Reason::Exit { status, .. } => Ending::Exited(status),
            Reason::Returned => Ending::Returned(report.message),
            Reason::Signal(number) => Ending::Killed(number, report),
            Reason::Undefined(kind) => Ending::Undefined(kind, report),
            Reason::Refused => Ending::Refused(report),
        }
    }

    pub(super) fn place(&self, site: Site) -> Option<Place> {
        Some(match self.linked.owner(site)? {
            (&Owner::Global((module, global)), _) => {
                Place { module, span: global.absolute(global.name_span), location: None }
            }
            (Owner::Code(code), position) => Place::of(code.module, code.function, *code.sources.get(position)?),
        })
    }

    fn operands(&self) -> Vec<(String, String)> {
        let Some(frame) = self.frames.last().filter(|it| it.code.site(it.position) == self.memory.site) else {
            return Vec::new();
        };
        let (code, mut all) = (&frame.code, Vec::new());
        for &value in code.function.operands(code.sources[frame.position as usize]) {
            if let (Value::Inst(_) | Value::Param(_), Some((shape, cells))) =
                (value, code.content(value, &self.registers[frame.base..]))
            {
                let entry = (code.function.show_value(value), self.show(shape, cells, Pointers::Described));
                all.extend((!all.contains(&entry)).then_some(entry));
            }
        }
        all
    }
}
