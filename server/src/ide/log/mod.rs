//! A pass log as a history: which passes changed something, and what.
//!
//! A *unit* is a function or another global, followed from dump to dump by its name. Its text is cut into *pieces*,
//! one for each block, because the dump of a loop shows only some of them.

mod alignment;
mod pieces;
mod replay;
mod trace;

use ir_syntax::{Dump, DumpKind, Snapshot};

use self::alignment::Change;
use self::pieces::{Piece, render};
use self::replay::replay;
pub(crate) use self::trace::{Direction, trace};
use super::outline::{self, Symbol, SymbolKind};
use crate::compare::Aligned;

/// What is known about the pass of one dump.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// `None` if the log has nothing to compare with.
    pub(crate) changed: Option<bool>,
    /// The functions that it changed.
    pub(crate) functions: Vec<String>,
    changes: Vec<Change>,
}

impl Step {
    /// What the pass changed, before and after.
    pub(crate) fn texts(&self, snapshot: &Snapshot) -> (String, String) {
        let side = |pieces: fn(&Change) -> &[Piece]| {
            render(snapshot, &self.changes.iter().flat_map(pieces).copied().collect::<Vec<_>>())
        };
        (side(|change| &change.before), side(|change| &change.after))
    }

    /// Likewise, with no difference where only numbers have shifted.
    pub(crate) fn aligned(&self, snapshot: &Snapshot) -> Aligned {
        let all: Vec<Aligned> = self.changes.iter().map(|change| change.aligned(snapshot)).collect();
        let side = |text: fn(&Aligned) -> &str| {
            all.iter().map(text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
        };
        Aligned { before: side(|it| &it.before), after: side(|it| &it.after) }
    }
}

/// One for each dump.
pub(crate) fn steps(snapshot: &Snapshot) -> Vec<Step> {
    let dumps = snapshot.dumps();
    let shows_only_changes = dumps.iter().any(|dump| dump.kind == DumpKind::Start);
    let stated = |dump: &Dump| match dump.kind {
        DumpKind::Unchanged => Some(false),
        DumpKind::Deleted => Some(true),
        DumpKind::After if shows_only_changes => Some(true),
        _ => None,
    };
    let mut steps: Vec<Step> = dumps.iter().map(|dump| Step { changed: stated(dump), ..Step::default() }).collect();
    replay(snapshot, None, |sighting| {
        for cause in sighting.causes {
            let step = &mut steps[cause];
            step.changed = Some(step.changed == Some(true) || sighting.change.is_some());
            if let Some((before, after)) = &sighting.change {
                step.functions.push(sighting.unit.name.clone());
                let is_machine_code = sighting.unit.is_machine_code;
                step.changes.push(Change { before: before.clone(), after: after.clone(), is_machine_code });
            }
        }
    });
    steps
}

/// `InstCombinePass on main`
pub(crate) fn title(dump: &Dump) -> String {
    match (&dump.pass[..], &dump.subject[..]) {
        ("", _) => "At start".to_owned(),
        (pass, "") => pass.to_owned(),
        (pass, subject) => format!("{pass} on {subject}"),
    }
}

/// The passes, each with what its dump defines. A dot marks those that changed something.
pub(crate) fn symbols(snapshot: &Snapshot, steps: &[Step]) -> Vec<Symbol> {
    let shown = snapshot.dumps().iter().zip(steps).filter(|(dump, _)| dump.kind != DumpKind::Skipped);
    let symbol = |(dump, step): (&Dump, &Step)| {
        let is_changed = step.changed == Some(true);
        let moment = if dump.kind == DumpKind::Before { "Before " } else { "" };
        let has_contents = is_changed || snapshot.len() <= outline::DETAILED_BYTES;
        Symbol {
            name: format!("{}{moment}{}", if is_changed { "● " } else { "" }, title(dump)),
            detail: step.changed.map_or("", |changed| if changed { "changed" } else { "no change" }).to_owned(),
            kind: if is_changed { SymbolKind::ChangingPass } else { SymbolKind::Pass },
            span: outline::dump_span(dump),
            name_span: dump.heading,
            children: if has_contents { outline::symbols(snapshot, dump.body) } else { Vec::new() },
        }
    };
    shown.map(symbol).collect()
}
