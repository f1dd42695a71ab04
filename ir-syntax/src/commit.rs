//! Applying a change to a snapshot, and holding the result to be as valid as the text was before.

use rustc_hash::FxHashMap;

use crate::dialect::Construct;
use crate::edit::Change;
use crate::ir::Name;
use crate::{Code, Diagnostic, Module, Snapshot, Span, TextEdit, print};

/// A change that was printed, and parsed and verified again.
#[non_exhaustive]
pub struct Committed {
    /// One edit for each entity that changed. `print::refine` makes them small.
    pub edits: Vec<TextEdit>,
    pub snapshot: Snapshot,
}

/// What makes an error before some edits and one after them the same error.
type Identity = (Code, Place);

#[derive(PartialEq, Eq, Hash)]
enum Place {
    Name(Vec<u8>),
    InEdit(usize),
    /// How many edits come before it, and how far it is from the last.
    AfterEdits(usize, u32),
}

impl Snapshot {
    /// Prints a change to one of this snapshot's modules, and checks the result.
    ///
    /// # Errors
    /// The errors that the new text has and the old did not, with the snapshot that their spans refer to.
    pub fn commit(&self, module: &Module, change: &Change) -> Result<Committed, (Vec<Diagnostic>, Box<Self>)> {
        let names: Vec<_> = change.functions().map(|function| module.context().name_text(function.name())).collect();
        let committed = self.verify_edits(print::edits(module, change))?;
        // A changed function is one edit, in which a new error could pass for an old one.
        let errors: Vec<Diagnostic> = committed
            .snapshot
            .module_at(module.span().start)
            .into_iter()
            .flat_map(|after| {
                names.iter().filter_map(|name| after.first_error_in(after.function(after.context().name(name))?))
            })
            .filter(|error| !(error.code.is_undefined_top_level() && self.has_fragment()))
            .collect();
        if errors.is_empty() { Ok(committed) } else { Err((errors, Box::new(committed.snapshot))) }
    }

    /// Applies edits that are meant to leave the text as valid as it was.
    ///
    /// # Errors
    /// As for [`Self::commit`].
    pub fn verify_edits(&self, edits: Vec<TextEdit>) -> Result<Committed, (Vec<Diagnostic>, Box<Self>)> {
        let (edits, snapshot) = self.without_new_gaps(edits);
        let errors = |snapshot: &Self| snapshot.diagnostics().into_iter().filter(Diagnostic::is_error);
        // With fewer missing names, a fragment may stop looking like one, which is no fault of the edits.
        let was_missing = |error: &Diagnostic| error.code.is_undefined_top_level() && self.has_fragment();
        let (mut old_edits, mut new_edits, mut growth) = (Vec::new(), Vec::new(), 0u32);
        for edit in &edits {
            let start = edit.span.start.wrapping_add(growth);
            old_edits.push(edit.span);
            new_edits.push(Span::new(start, start + edit.text.len() as u32));
            growth = growth.wrapping_add(edit.text.len() as u32).wrapping_sub(edit.span.len());
        }
        let mut known = FxHashMap::<Identity, usize>::default();
        errors(self).for_each(|error| *known.entry(self.identify(&error, &old_edits)).or_default() += 1);
        let mut is_new = |error: &Diagnostic| match known.get_mut(&snapshot.identify(error, &new_edits)) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => !was_missing(error),
        };
        let new: Vec<Diagnostic> = errors(&snapshot).filter(|error| is_new(error)).collect();
        if new.is_empty() { Ok(Committed { edits, snapshot }) } else { Err((new, Box::new(snapshot))) }
    }

    /// Applies edits. If they remove a numbered global where LLVM before 18 may read the file, the later ones move up.
    fn without_new_gaps(&self, edits: Vec<TextEdit>) -> (Vec<TextEdit>, Self) {
        let snapshot = self.edit(&edits);
        let numbered =
            |module: &Module| module.globals().filter(|global| matches!(global.name, Name::Number(_))).count();
        let shrunk = self.modules().iter().zip(snapshot.modules()).find(|(before, after)| {
            !before.is_fragment() && numbered(after) < numbered(before) && !before.accepts(Construct::NUMBER_GAP)
        });
        match shrunk.map(|(_, after)| print::renumber_top_level(after, None)).filter(|moves| !moves.is_empty()) {
            Some(moves) => {
                let closed = snapshot.edit(&moves);
                (vec![TextEdit::replace(self.span(), closed.text(closed.span()))], closed)
            }
            None => (edits, snapshot),
        }
    }

    fn identify(&self, error: &Diagnostic, edited: &[Span]) -> Identity {
        let start = error.span.start;
        let earlier = edited.partition_point(|edit| edit.end < start);
        let place = match edited.get(earlier) {
            // It stands at whichever use comes first.
            _ if error.code.is_undefined_top_level() => Place::Name(self.text(error.span).into_owned()),
            Some(edit) if edit.start <= start => Place::InEdit(earlier),
            _ => Place::AfterEdits(earlier, start - earlier.checked_sub(1).map_or(0, |last| edited[last].end)),
        };
        (error.code, place)
    }

    fn has_fragment(&self) -> bool {
        self.modules().iter().any(Module::is_fragment)
    }
}
