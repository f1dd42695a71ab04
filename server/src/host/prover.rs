//! One proof for an editor: with the user's solver, within a time, and safe from a fault in the prover.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use optimizer::prove::{Settings, Verdict};

use super::solver;
use crate::config::Prove;
use crate::ide::proofs::Pair;

pub(crate) struct Answer {
    pub(crate) verdict: Verdict,
    /// It was cancelled, or had less time than the settings allow and ran out of that.
    pub(crate) is_cut_short: bool,
}

/// It takes no longer than `patience`, nor than the settings allow.
pub(crate) fn prove(pair: Pair<'_>, config: Prove, patience: Duration, cancelled: &AtomicBool) -> Answer {
    let (start, mut settings) = (Instant::now(), Settings::default());
    (settings.timeout, settings.unroll) = (patience.min(config.time_limit()), config.unroll);
    settings.cancelled = Some(cancelled);
    let verdict = solver::find(config.solver, cancelled).and_then(|solver| {
        let mut settings = settings;
        settings.solver = solver.as_ref().map(|solver| solver as _);
        catch_unwind(AssertUnwindSafe(|| pair.prove(&settings)))
            .map_err(|_| "the prover failed, which is a fault in irlsp".to_owned())
    });
    let verdict = verdict.unwrap_or_else(Verdict::Unknown);
    let was_hurried =
        cancelled.load(Ordering::Relaxed) || patience < config.time_limit() && start.elapsed() >= patience;
    Answer { is_cut_short: was_hurried && !matches!(verdict, Verdict::Proved | Verdict::Refuted(_)), verdict }
}
