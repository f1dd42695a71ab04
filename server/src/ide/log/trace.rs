//! Which pass added or removed a line: it is followed from dump to dump by its data flow, through any changes.

use ir_syntax::{Snapshot, Span};
use serde::{Deserialize, Serialize};

use super::alignment::body;
use super::pieces::{Piece, statements};
use super::replay::replay;
use super::title;
use crate::compare::{Lasting, Matching};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Added,
    Removed,
}

pub(crate) struct Trace {
    /// The dump of the pass, unless the line is there from the start or to the end.
    pub(crate) dump: Option<usize>,
    /// The line where it is first seen, or else the heading of the first dump that lacks it.
    pub(crate) place: Span,
    pub(crate) message: String,
}

struct Version {
    dump: usize,
    pieces: Vec<Piece>,
    /// The dumps of the passes that may have made it differ from the version before.
    causes: Vec<usize>,
}

/// `None` if the cursor is on no line of code.
pub(crate) fn trace(snapshot: &Snapshot, offset: u32, direction: Direction) -> Option<Trace> {
    let (versions, mut at) = history(snapshot, offset)?;
    let lines = |at: usize| statements(snapshot, &versions[at].pieces);
    let passes = |version: &Version| match &version.causes[..] {
        [] => "a pass that the log does not show".to_owned(),
        causes => causes.iter().map(|&cause| title(&snapshot.dumps()[cause])).collect::<Vec<_>>().join(", or "),
    };
    let (mut current, mut changes) = (lines(at), Vec::new());
    let (mut line, step) = (
        current.iter().find(|line| !line.0.is_empty() && line.0.touches(offset))?.0,
        if direction == Direction::Added { -1 } else { 1 },
    );
    let mut end = None;
    while let Some(next) = at.checked_add_signed(step).filter(|&next| next < versions.len()) {
        let (other, later) = (lines(next), &versions[at.max(next)]);
        let Some((found, is_kept)) = Matching::of_versions(body(&current), body(&other), Lasting::Names).follow(line)
        else {
            end = Some(later);
            break;
        };
        changes.extend((!is_kept).then(|| passes(later)));
        (at, current, line) = (next, other, found);
    }
    if direction == Direction::Added {
        changes.reverse();
    }
    let changes = (!changes.is_empty()).then(|| format!("changed by {}", changes.join(", then by ")));
    let message = match (direction, end.map(passes), changes) {
        (Direction::Added, Some(pass), None) => format!("This line is added by {pass}"),
        (Direction::Added, Some(pass), Some(changes)) => format!("This line is added by {pass}, and {changes}"),
        (Direction::Added, None, None) => "This line is there from the first dump that shows it".to_owned(),
        (Direction::Added, None, Some(changes)) => {
            format!("This line is there from the first dump that shows it, and is {changes}")
        }
        (Direction::Removed, Some(pass), None) => format!("This line is removed by {pass}"),
        (Direction::Removed, Some(pass), Some(changes)) => format!("This line is {changes}, and removed by {pass}"),
        (Direction::Removed, None, None) => "No pass in the log removes this line".to_owned(),
        (Direction::Removed, None, Some(changes)) => {
            format!("No pass in the log removes this line, but it is {changes}")
        }
    };
    let place =
        end.filter(|_| direction == Direction::Removed).map_or(line, |version| snapshot.dumps()[version.dump].heading);
    Some(Trace { dump: end.and_then(|version| version.causes.first().copied()), place, message })
}

/// Every version of the unit at the cursor, and which of them the cursor is in.
fn history(snapshot: &Snapshot, offset: u32) -> Option<(Vec<Version>, usize)> {
    let mut found = None;
    replay(snapshot, None, |sighting| {
        let is_here = snapshot.dumps()[sighting.dump].body.touches(offset);
        if is_here && sighting.pieces.iter().any(|piece| piece.span.touches(offset)) {
            found = Some((sighting.unit.clone(), sighting.dump));
        }
    });
    let ((unit, dump), mut versions) = (found?, Vec::new());
    replay(snapshot, Some(&unit), |sighting| {
        let causes =
            if sighting.change.is_some() { sighting.causes } else { Vec::from_iter(sighting.last_loop_change) };
        versions.push(Version { dump: sighting.dump, pieces: sighting.pieces.to_vec(), causes });
    });
    let at = versions.iter().position(|version| version.dump == dump)?;
    Some((versions, at))
}
