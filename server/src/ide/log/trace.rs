//! Which pass added or removed a line: it is followed through the diffs of its function, as `git blame` would.

use imara_diff::{Algorithm, Diff, InternedInput};
use ir_syntax::{Snapshot, Span};
use serde::{Deserialize, Serialize};

use super::pieces::Piece;
use super::replay::replay;
use super::title;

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
    let lines = |at: usize| versions[at].pieces.iter().flat_map(|piece| piece.lines(snapshot)).collect::<Vec<_>>();
    let mut current = lines(at);
    let mut line = current.iter().position(|(span, _)| span.touches(offset))?;
    let step = if direction == Direction::Added { -1 } else { 1 };
    while let Some(next) = at.checked_add_signed(step).filter(|&next| next < versions.len()) {
        let other = lines(next);
        let Some(found) = follow(&current, &other, line) else {
            let Version { dump, causes, .. } = &versions[at.max(next)];
            let passes: Vec<String> = causes.iter().map(|&cause| title(&snapshot.dumps()[cause])).collect();
            let passes =
                if passes.is_empty() { "a pass that the log does not show".to_owned() } else { passes.join(", or ") };
            let (verb, place) = match direction {
                Direction::Added => ("added", current[line].0),
                Direction::Removed => ("changed or removed", snapshot.dumps()[*dump].heading),
            };
            return Some(Trace {
                dump: causes.first().copied(),
                place,
                message: format!("This line is {verb} by {passes}"),
            });
        };
        (at, current, line) = (next, other, found);
    }
    let message = match direction {
        Direction::Added => "This line is there from the first dump that shows it",
        Direction::Removed => "No pass in the log removes this line",
    };
    Some(Trace { dump: None, place: current[line].0, message: message.to_owned() })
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

/// Where a line of one version is in another, even if it has moved.
fn follow(from: &[(Span, u64)], to: &[(Span, u64)], line: usize) -> Option<usize> {
    let mut input = InternedInput::default();
    input.update_before(from.iter().map(|&(_, shape)| shape));
    input.update_after(to.iter().map(|&(_, shape)| shape));
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let (shape, is_gone) = (from[line].1, diff.is_removed(line as u32));
    let is_peer = |differs: bool, other: u64| if is_gone { differs && other == shape } else { !differs };
    let rank = (0..line).filter(|&at| is_peer(diff.is_removed(at as u32), from[at].1)).count();
    (0..to.len()).filter(|&at| is_peer(diff.is_added(at as u32), to[at].1)).nth(rank)
}
