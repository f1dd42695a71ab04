//! How a run ended, in the words that the command line, the editor and the debugger share.

use ir_syntax::Module;
use optimizer::run::{Ending, Place, Report};

use super::source;

pub(crate) const CANNOT_GO_ON: u8 = 121;
const UNDEFINED: u8 = 120;
/// A shell reports a signal as its number plus this.
const KILLED: u8 = 128;
/// Of a deep stack, so many calls at each end are shown.
const SHOWN_CALLS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Returned,
    Exited,
    Undefined,
    Killed,
    Refused,
}

pub(crate) struct Account {
    pub(crate) outcome: Outcome,
    pub(crate) status: u8,
    pub(crate) code: Option<&'static str>,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    /// One sentence for each operand.
    pub(crate) values: Vec<String>,
    /// Where the poison or the object came from.
    pub(crate) notes: Vec<(Place, String)>,
    pub(crate) calls: Vec<(Place, String)>,
}

impl Account {
    pub(crate) fn new(ending: &Ending, modules: &[&Module]) -> Self {
        let plain = |outcome, status, message| {
            let (code, place, values, notes, calls) = Default::default();
            Self { outcome, status, code, message, place, values, notes, calls }
        };
        let with_source = |place: Place, text: &str| (place, text.to_owned() + &source_line(modules, place));
        let fault = |outcome, status, code, report: &Report| Self {
            outcome,
            status,
            code,
            message: report.place.map_or(report.message.clone(), |place| with_source(place, &report.message).1),
            place: report.place,
            values: report.values.iter().map(|(name, value)| format!("`{name}` is {value}")).collect(),
            notes: report.notes.iter().map(|(place, text)| with_source(*place, text)).collect(),
            calls: calls(&report.calls, with_source),
        };
        match ending {
            Ending::Returned(value) => plain(Outcome::Returned, 0, format!("returned {value}").trim_end().to_owned()),
            &Ending::Exited(status) => plain(Outcome::Exited, status as u8, format!("exited with {status}")),
            Ending::Killed(signal, report) => fault(Outcome::Killed, KILLED + signal, None, report),
            Ending::Undefined(kind, report) => fault(Outcome::Undefined, UNDEFINED, Some(kind.code()), report),
            Ending::Refused(report) => fault(Outcome::Refused, CANNOT_GO_ON, None, report),
            _ => plain(Outcome::Refused, CANNOT_GO_ON, "the run has ended".to_owned()),
        }
    }

    pub(crate) fn is_fault(&self) -> bool {
        !matches!(self.outcome, Outcome::Returned | Outcome::Exited)
    }

    /// `path:line:column: error[code]: message`, and a line for each related place.
    pub(crate) fn short_lines(&self, position: impl Fn(Place) -> String) -> Vec<String> {
        let Some(place) = self.place else { return vec![format!("irlsp: {}", self.message)] };
        let code = self.code.map(|code| format!("[{code}]")).unwrap_or_default();
        let rest =
            self.notes.iter().chain(&self.calls).map(|(place, text)| format!("{}: note: {text}", position(*place)));
        [format!("{}: error{code}: {}", position(place), self.message)].into_iter().chain(rest).collect()
    }
}

fn calls(all: &[(Place, String)], with_source: impl Fn(Place, &str) -> (Place, String)) -> Vec<(Place, String)> {
    let all: Vec<&[(Place, String)]> = all.chunk_by(PartialEq::eq).collect();
    let describe = |same: &&[(Place, String)]| {
        let (place, callee) = &same[0];
        let times = if same.len() > 1 { format!(", {} times over", same.len()) } else { String::new() };
        with_source(*place, &format!("`{callee}` is called here{times}"))
    };
    let Some(hidden @ [[(first, _), ..], _, ..]) = all.get(SHOWN_CALLS..all.len().saturating_sub(SHOWN_CALLS)) else {
        return all.iter().map(describe).collect();
    };
    let count: usize = hidden.iter().map(|same| same.len()).sum();
    let gap = (*first, format!("this and {} more calls are left out", count - 1));
    let (inner, outer) = (&all[..SHOWN_CALLS], &all[all.len() - SHOWN_CALLS..]);
    inner.iter().map(describe).chain([gap]).chain(outer.iter().map(describe)).collect()
}

/// Nothing, or something like ` (list.c:12)`.
fn source_line(modules: &[&Module], place: Place) -> String {
    let frames = place.location.map(|location| source::frames(modules[place.module], location));
    let frame = frames.into_iter().flatten().next().filter(|frame| frame.line > 0);
    frame.and_then(|frame| Some(format!(" ({}:{})", frame.file?.name, frame.line))).unwrap_or_default()
}
