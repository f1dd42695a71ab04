//! How a run ended, in words and places.

use ir_syntax::Span;
use ir_syntax::ir::{Metadata, Type, Value};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use super::cell::{Cell, Site};
use super::floats;
use super::link::Owner;
use super::machine::{Frame, Machine};
use super::shape::{Scalar, Shape};
use super::stop::{Reason, Stop, Undefined};
use crate::semantics::number::Number;

const SHOWN_LANES: usize = 16;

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
            Reason::Signal(number) => Ending::Killed(number, report),
            Reason::Undefined(kind) => Ending::Undefined(kind, report),
            Reason::Refused => Ending::Refused(report),
        }
    }

    fn place(&self, site: Site) -> Option<Place> {
        let owners = &self.linked.owners;
        Some(match &owners[owners.partition_point(|(first, _)| *first <= site).checked_sub(1)?] {
            &(_, Owner::Global(module, span)) => Place { module, span, location: None },
            (first, Owner::Code(code)) => {
                let (function, inst) = (code.function, *code.sources.get((site.0 - first.0) as usize)?);
                Place {
                    module: code.module,
                    span: function.absolute(function.span(inst)),
                    location: function.debug_location(inst),
                }
            }
        })
    }

    fn operands(&self) -> Vec<(String, String)> {
        let Some(frame) = self.frames.last().filter(|it| it.code.site(it.position) == self.memory.site) else {
            return Vec::new();
        };
        let (code, mut all) = (&frame.code, Vec::new());
        for &value in code.function.operands(code.sources[frame.position as usize]) {
            if let (Value::Inst(_) | Value::Param(_), Some(operand)) = (value, code.values.get(&value))
                && operand.shape.cells > 0
                && !code.slots.contains(&value)
            {
                let entry = (
                    code.function.show_value(value),
                    self.show(&operand.shape, &self.registers[frame.base..][operand.cells()]),
                );
                all.extend((!all.contains(&entry)).then_some(entry));
            }
        }
        all
    }

    /// A value of many scalars is shown flat.
    pub(super) fn show(&self, shape: &Shape, cells: &[Cell]) -> String {
        let mut parts: Vec<String> =
            shape.parts().take(SHOWN_LANES).map(|(scalar, part)| self.show_scalar(scalar, &cells[part])).collect();
        parts.extend((shape.scalars.len() > SHOWN_LANES).then(|| "…".to_owned()));
        if shape.scalars.first().is_none_or(|first| first.ty == shape.ty) {
            parts.concat()
        } else {
            format!("{{ {} }}", parts.join(", "))
        }
    }

    fn show_scalar(&self, scalar: Scalar, cells: &[Cell]) -> String {
        let number = |word: fn(&Cell) -> u64| {
            Number::new(scalar.width, cells.iter().rev().fold(BigInt::ZERO, |high, cell| (high << 64) + word(cell)))
        };
        let (value, unset) = (number(|cell| cell.value), number(|cell| cell.unset));
        match () {
            () if cells.iter().any(|cell| cell.poison.is_some()) => "poison".to_owned(),
            () if unset.is_all_ones() => "uninitialized".to_owned(),
            () if !unset.is_zero() => format!(
                "{:#x}, but for the uninitialized bits {:#x}",
                value.read(Sign::Unsigned),
                unset.read(Sign::Unsigned)
            ),
            () if scalar.ty.is_ptr() => self.memory.show_pointer(cells[0]),
            () if scalar.ty == Type::FLOAT => format!("{:?}", floats::number_in(scalar, cells) as f32),
            () if scalar.ty.is_float() => format!("{:?}", floats::number_in(scalar, cells)),
            () if scalar.width == 1 => (!value.is_zero()).to_string(),
            () => value.read(Sign::Signed).to_string(),
        }
    }
}
