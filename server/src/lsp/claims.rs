//! A document's pairs of `@src` and `@tgt`, and the verdicts on them, which outlast edits that do not concern them.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use ir_syntax::{Snapshot, Span, TextEdit};
use optimizer::prove::Definition;
use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::host::prover;
use crate::host::threads::{as_long_work, lock};
use crate::ide::finding::Finding;
use crate::ide::premises::{premises, setting_of};
use crate::ide::proofs::{Pair, mentions_source};

/// Diagnostics wait while so much is read to recognise pairs. One that rests on more is proved after every edit.
const RECOGNISED_BYTES: u32 = 1 << 20;
/// Beyond the present pairs', so many verdicts are kept, for an edit that is undone.
const SPARE_VERDICTS: usize = 16;

/// A verdict, with the revision that last had a use for it.
type Kept = (u64, Arc<Finding>);

/// By their premises.
#[derive(Default)]
pub(super) struct Verdicts(Mutex<FxHashMap<Vec<u8>, Kept>>);

impl Verdicts {
    fn recall(&self, premises: &[u8], revision: u64) -> Option<Arc<Finding>> {
        lock(&self.0).get_mut(premises).map(|(used, finding)| {
            *used = revision.max(*used);
            finding.clone()
        })
    }

    fn keep(&self, premises: Vec<u8>, revision: u64, finding: Arc<Finding>, present: usize) {
        let mut known = lock(&self.0);
        known.insert(premises, (revision, finding));
        if known.len() > present + SPARE_VERDICTS {
            let mut uses: Vec<u64> = known.values().map(|entry| entry.0).collect();
            let oldest = *uses.select_nth_unstable(known.len() - present - SPARE_VERDICTS).1;
            known.retain(|_, entry| entry.0 >= oldest);
        }
    }
}

/// That a `@tgt` refines its `@src`.
pub(super) struct Claim {
    /// The two definitions.
    pub(super) source: Span,
    pub(super) target: Span,
    premises: Option<Vec<u8>>,
    finding: OnceLock<Arc<Finding>>,
    /// Held during a proof, so that a second asker waits for it.
    turn: Mutex<()>,
}

impl Claim {
    pub(super) fn finding(&self) -> Option<&Finding> {
        self.finding.get().map(|finding| &**finding)
    }

    pub(super) fn is_refuted(&self) -> bool {
        self.finding().is_some_and(|finding| finding.counterexample().is_some())
    }

    pub(super) fn pair<'s>(&self, snapshot: &'s Snapshot) -> Option<Pair<'s>> {
        let module = snapshot.module_at(self.source.start)?;
        Pair::of(Definition { module, function: module.function_at(self.source.start)? })
    }
}

/// Those of one version of a document.
pub(super) struct Claims {
    all: OnceLock<Vec<Claim>>,
    mentions_source: OnceLock<bool>,
    verdicts: Arc<Verdicts>,
    revision: u64,
    has_begun: AtomicBool,
}

impl Claims {
    pub(super) fn new(verdicts: Arc<Verdicts>, revision: u64) -> Self {
        Self {
            all: OnceLock::new(),
            mentions_source: OnceLock::new(),
            verdicts,
            revision,
            has_begun: AtomicBool::new(false),
        }
    }

    /// A text with no `@src` can get one only where it is edited, so a keystroke in it needs no search.
    pub(super) fn follow(&self, previous: &Self, edits: &[TextEdit], [before, after]: [&Snapshot; 2]) {
        let moved = |offset| Span::at(after.len().saturating_sub(before.len().saturating_sub(offset)));
        let edited =
            edits.first().zip(edits.last()).map(|(first, last)| Span::at(first.span.start).to(moved(last.span.end)));
        if previous.mentions_source.get() == Some(&false) {
            self.mentions_source.get_or_init(|| edited.is_some_and(|span| mentions_source(after, span)));
        }
    }

    /// A log's are passed over: it has each pair once for each pass.
    pub(super) fn may_have_sources(&self, snapshot: &Snapshot) -> bool {
        snapshot.dumps().len() <= 1 && *self.mentions_source.get_or_init(|| mentions_source(snapshot, snapshot.span()))
    }

    /// True only once.
    pub(super) fn begin(&self) -> bool {
        !self.has_begun.swap(true, Ordering::Relaxed)
    }

    /// If not, there is no need to look for pairs in order to show verdicts.
    pub(super) fn may_have_verdicts(&self) -> bool {
        self.all.get().is_some() || !lock(&self.verdicts.0).is_empty()
    }

    /// Those with a side in `shown`.
    pub(super) fn all(&self, snapshot: &Snapshot, config: &Config, shown: Span) -> &[Claim] {
        self.all.get_or_init(|| {
            let (mut all, mut allowance) = (Vec::new(), RECOGNISED_BYTES);
            for module in snapshot.modules().iter().filter(|_| self.may_have_sources(snapshot)) {
                let setting =
                    LazyCell::new(|| format!("{:?}", (config.prove, config.llvm_version)) + &setting_of(module));
                for pair in Pair::all_in(module) {
                    let [source, target] =
                        [pair.source, pair.target].map(|it| it.function.absolute(it.function.header().span));
                    if !shown.covers(source) && !shown.covers(target) {
                        continue;
                    }
                    let obstacle = pair.obstacle().map(|verdict| Arc::new(Finding::plain(verdict)));
                    let premises = obstacle.is_none().then(|| premises(snapshot, pair, &mut allowance)).flatten();
                    let premises = premises.map(|text| [&text, setting.as_bytes()].concat());
                    let known = obstacle.or_else(|| self.verdicts.recall(premises.as_ref()?, self.revision));
                    let finding = known.map_or_else(OnceLock::new, OnceLock::from);
                    all.push(Claim { source, target, premises, finding, turn: Mutex::default() });
                }
            }
            all
        })
    }

    /// Proves it, unless its verdict is known. `None` if that is cancelled, or takes longer than `patience`.
    pub(super) fn settle<'c>(
        &self,
        claim: &'c Claim,
        snapshot: &Snapshot,
        config: &Config,
        patience: Duration,
        cancelled: &AtomicBool,
    ) -> Option<&'c Finding> {
        let _turn = lock(&claim.turn);
        if claim.finding().is_none() && !cancelled.load(Ordering::Relaxed) {
            let pair = claim.pair(snapshot)?;
            let answer = as_long_work(|| prover::prove(pair, config.prove, patience, cancelled));
            if !answer.is_cut_short {
                let finding = claim.finding.get_or_init(|| Arc::new(Finding::new(pair, answer.verdict)));
                if let Some(premises) = claim.premises.clone() {
                    self.verdicts.keep(premises, self.revision, finding.clone(), self.all.get().map_or(0, Vec::len));
                }
            }
        }
        claim.finding()
    }
}
