//! Quick fixes. Each family guesses freely at what was meant. A guess is offered only if, once it has been applied and
//! the text verified again, it has helped.

mod calls;
mod candidate;
mod casts;
mod dominance;
mod flow;
mod names;
mod phis;
mod site;
mod strings;
mod tokens;
mod trial;
mod types;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::{Code, Diagnostic, Fix, Snapshot};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::candidate::{Candidate, Kind};
use self::site::{Body, Site};
use self::trial::Baseline;

/// How many bytes all the trials for one request may read again.
const BUDGET: u32 = 24 << 20;
/// A trial costs at least as much as reading so many bytes, and a thousandth of the document.
const LEAST_COST: u32 = 8 << 10;
/// The likeliest guesses are tried whatever they cost.
const LEAST_TRIALS: usize = 3;
/// A menu shows no more fixes of one kind for one diagnostic.
const SHOWN_OF_A_KIND: usize = 2;

/// Finds fixes for the diagnostics of one snapshot.
pub(crate) struct Mender<'s> {
    baseline: Baseline<'s>,
    budget: Cell<u32>,
    cancelled: &'s AtomicBool,
}

pub(crate) struct Mend {
    pub(crate) fix: Fix,
    /// It makes nothing up and chooses among nothing, so an editor may apply it unasked.
    pub(crate) is_preferred: bool,
}

impl<'s> Mender<'s> {
    pub(crate) fn new(snapshot: &'s Snapshot, cancelled: &'s AtomicBool) -> Self {
        Self { baseline: Baseline::new(snapshot), budget: Cell::new(BUDGET), cancelled }
    }

    /// The best first.
    pub(crate) fn fixes(&self, diagnostic: &Diagnostic) -> Vec<Mend> {
        let (baseline, cancelled, snapshot) = (&self.baseline, self.cancelled, self.baseline.snapshot);
        let mut guesses = guesses(snapshot, diagnostic);
        let mut seen = FxHashSet::default();
        guesses.sort_by_key(|guess| guess.kind);
        guesses.retain(|guess| seen.insert(guess.fix.edits.clone()));
        let cost = self.cost_of_trial(diagnostic);
        guesses.truncate(LEAST_TRIALS.max((self.budget.get() / cost) as usize));
        self.budget.update(|left| left.saturating_sub(cost.saturating_mul(guesses.len() as u32)));

        let live = guesses.into_par_iter().filter(|_| !cancelled.load(Ordering::Relaxed));
        let mut helpful: Vec<_> = live.filter_map(|guess| baseline.try_out(diagnostic, guess)).collect();
        helpful.sort_by_key(|(guess, left)| {
            (guess.kind == Kind::Placeholder, left.errors, guess.kind.is_guess(), left.warnings, guess.kind)
        });
        if helpful.first().is_some_and(|(best, _)| best.kind <= Kind::MissingToken) {
            helpful.retain(|(other, _)| !other.kind.is_guess());
        }
        let mut shown = Vec::<Candidate>::new();
        for (guess, _) in helpful {
            let alike = || shown.iter().filter(|other| other.kind == guess.kind);
            if alike().count() < SHOWN_OF_A_KIND && shown.iter().all(|other| other.fix.edits != guess.fix.edits) {
                shown.push(guess);
            }
        }
        let is_clear = shown.iter().filter(|one| !one.kind.is_guess()).count() == 1;
        shown.into_iter().map(|one| Mend { is_preferred: is_clear && !one.kind.is_guess(), fix: one.fix }).collect()
    }

    /// An edit to a plain module reads one function again, and one to a log reads its whole text.
    fn cost_of_trial(&self, diagnostic: &Diagnostic) -> u32 {
        let snapshot = self.baseline.snapshot;
        let function =
            snapshot.module_at(diagnostic.span.start).and_then(|module| module.function_at(diagnostic.span.start));
        let shared = snapshot.len() / if snapshot.modules().len() > 1 { 10 } else { 1000 };
        LEAST_COST + shared + function.map_or(0, |function| function.header().span.len())
    }
}

fn guesses(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Vec<Candidate> {
    let Some(site) = Site::new(snapshot, diagnostic) else {
        return diagnostic.fixes.iter().map(|fix| Candidate { kind: Kind::Spelling, fix: fix.clone() }).collect();
    };
    let mut all = names::spellings(&site);
    all.extend(match diagnostic.code {
        Code::Syntax => tokens::punctuation(&site),
        Code::InvalidConstant | Code::BackslashN => strings::escapes_and_length(&site),
        Code::UndefinedAttributeGroup => names::without_group(&site),
        Code::LibraryType => calls::real_signature(&site),
        Code::Fragment => Vec::from_iter(
            super::fragment::write_declarations(site.module).map(|fix| Candidate { kind: Kind::Declaration, fix }),
        ),
        _ => Vec::new(),
    });
    if let Some(body) = Body::new(&site) {
        all.extend(families(diagnostic.code).iter().flat_map(|family| family(&body)));
        if !diagnostic.code.is_lint() {
            all.extend(tokens::repeated_lines(&body));
        }
    }
    all
}

type Family = fn(&Body<'_>) -> Vec<Candidate>;

/// Those that may mend a diagnostic inside a function.
fn families(code: Code) -> &'static [Family] {
    use Code::*;
    match code {
        Syntax | OldSyntax => &[tokens::missing_types, tokens::missing_words, types::in_statement],
        UndefinedValue => &[names::for_unnamed_result, names::other_values],
        UndefinedLabel => &[flow::missing_label, phis::match_predecessors, names::other_labels],
        UndefinedGlobal => &[calls::declare],
        UndefinedType => &[tokens::missing_types],
        DuplicateName => &[names::fresh_name],
        Numbering => &[names::renumber, names::move_into_order],
        NamedVoid | InvalidType | InvalidConstant | InvalidIndex | InvalidIntrinsic | InvalidAttribute => {
            &[types::in_statement]
        }
        InvalidCast => &[casts::other_cast, types::in_statement],
        TypeMismatch | InvalidOperand | CallArguments => &[
            types::of_use,
            casts::convert,
            types::of_definition,
            types::in_statement,
            names::other_values,
            names::other_labels,
        ],
        MissingTerminator => &[flow::move_terminator, flow::add_terminator],
        BranchToEntry => &[flow::new_entry, flow::retarget],
        PhiPosition => &[phis::move_to_top],
        PhiPredecessors => &[phis::match_predecessors, flow::retarget],
        Dominance => &[dominance::reorder, dominance::insert_phi, flow::retarget, names::other_values],
        CallMismatch => &[calls::match_callee, casts::convert],
        UnterminatedString => &[strings::terminate],
        VoidMain => &[calls::return_status],
        _ => &[],
    }
}
