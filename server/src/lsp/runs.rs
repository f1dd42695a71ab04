//! Remembers what passes did to a function, so that a picker's row, its diff and its edit come from one run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ir_syntax::Snapshot;
use ir_syntax::ir::Block;
use optimizer::passes::Pass;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::host::llvm::Toolchain;
use crate::host::threads::lock;
use crate::ide::audit::Audit;
use crate::ide::cursor::InFunction;
use crate::ide::passes::{self, Applied, Offer};
use crate::job::Job;

/// A job's name, and the header of the loop that it is confined to.
type Key = (String, Option<Block>);

/// Results for the one function that was last asked about, by its offset. Each holds a copy of the function.
struct Memory<T>(Mutex<(u32, FxHashMap<Key, Arc<T>>)>);

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memory<T> {
    fn get(&self, here: &InFunction<'_>, key: &Key) -> Option<Arc<T>> {
        let (function, known) = &*lock(&self.0);
        known.get(key).filter(|_| *function == here.span().start).cloned()
    }

    /// What a cancelled run gives may be incomplete, and is not kept.
    fn keep(&self, here: &InFunction<'_>, key: Key, result: T, cancelled: &AtomicBool) -> Arc<T> {
        if cancelled.load(Ordering::Relaxed) {
            return Arc::new(result);
        }
        let (function, known) = &mut *lock(&self.0);
        if std::mem::replace(function, here.span().start) != here.span().start {
            known.clear();
        }
        known.entry(key).or_insert(Arc::new(result)).clone()
    }
}

/// Those on one version of a document.
#[derive(Default)]
pub(super) struct Runs {
    offers: Memory<Offer>,
    applied: Memory<Applied>,
    audits: Memory<Audit>,
}

fn key(pass: &Pass, focus: Option<Block>) -> Key {
    (pass.name.to_owned(), focus.filter(|_| pass.is_loop_pass()))
}

fn job_key(here: &InFunction<'_>, job: &Job) -> Key {
    if let Job::Pass(pass) = job { key(pass, passes::loop_at(here)) } else { (job.name(), None) }
}

impl Runs {
    fn attempt(
        &self,
        here: &InFunction<'_>,
        pass: &'static Pass,
        focus: Option<Block>,
        cancelled: &AtomicBool,
    ) -> Arc<Offer> {
        let key = key(pass, focus);
        let focus = key.1;
        let run = || Offer::attempt(here, pass, focus, cancelled);
        self.offers.get(here, &key).unwrap_or_else(|| self.offers.keep(here, key, run(), cancelled))
    }

    /// What each of these passes would do at the cursor. In a long function, only what is known already.
    pub(super) fn offers(
        &self,
        here: &InFunction<'_>,
        wanted: Vec<&'static Pass>,
        cancelled: &AtomicBool,
    ) -> Vec<Arc<Offer>> {
        let (focus, is_long) = (passes::loop_at(here), passes::is_too_long_to_try(here));
        let offer = |pass| match self.offers.get(here, &key(pass, focus)) {
            None if is_long => Arc::new(Offer::untried(here, pass, focus)),
            _ => self.attempt(here, pass, focus, cancelled),
        };
        wanted.into_par_iter().map(offer).collect()
    }

    /// The verdict on a job's result. One that was cut short serves only those with the same patience.
    pub(super) fn audit(
        &self,
        here: &InFunction<'_>,
        job: &Job,
        patience: Duration,
        cancelled: &AtomicBool,
        audit: impl FnOnce() -> Audit,
    ) -> Arc<Audit> {
        let key = job_key(here, job);
        let hurried = (format!("{} within {patience:?}", key.0), key.1);
        self.audits.get(here, &key).or_else(|| self.audits.get(here, &hurried)).unwrap_or_else(|| {
            let audit = audit();
            self.audits.keep(here, if audit.is_cut_short { hurried } else { key }, audit, cancelled)
        })
    }

    /// The error is a sentence for the user.
    pub(super) fn apply(
        &self,
        snapshot: &Snapshot,
        here: &InFunction<'_>,
        job: &Job,
        llvm: &Toolchain<'_>,
        cancelled: &AtomicBool,
    ) -> Result<Arc<Applied>, String> {
        let key = job_key(here, job);
        if let Some(known) = self.applied.get(here, &key) {
            return Ok(known);
        }
        let mut applied = match job {
            Job::Pass(pass) if pass.is_module_pass() => {
                return Err(format!("`{}` works on a whole module, and is among the source actions", pass.name));
            }
            Job::Pass(pass) => self.attempt(here, pass, key.1, cancelled).apply(snapshot, here)?,
            Job::Level(level) => passes::optimize(snapshot, here, *level, cancelled)?,
            Job::Llvm(pipeline) => {
                let opt = llvm.tool("opt", here.module, cancelled)?;
                let result = opt.apply(pipeline, snapshot, here.module, Some(here.function), true)?;
                Applied { tool: Some(opt.title()), ..Applied::new(snapshot, here, &result.edits, Vec::new()) }
            }
        };
        if let Some(missing) = here.module.missing_layout(here.function).filter(|_| applied.edits.is_empty()) {
            applied.reason = Some(applied.reason.into_iter().chain([missing.message]).collect::<Vec<_>>().join("; "));
        }
        Ok(self.applied.keep(here, key, applied, cancelled))
    }
}
