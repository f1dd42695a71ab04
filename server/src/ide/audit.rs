//! What follows from the verdict on a pass's result.

use optimizer::prove::{Definition, Verdict};

use super::finding::Finding;
use super::proofs::Pair;
use crate::job::Job;

pub(crate) struct Audit {
    pub(crate) verdict: Verdict,
    /// The counterexample, with whose fault it is.
    pub(crate) warning: Option<String>,
    /// The result must not reach the user's file.
    pub(crate) is_withheld: bool,
    /// With more time the verdict might be another.
    pub(crate) is_cut_short: bool,
}

impl Audit {
    pub(crate) fn unknown(reason: &str) -> Self {
        Self { verdict: Verdict::Unknown(reason.to_owned()), warning: None, is_withheld: false, is_cut_short: false }
    }

    pub(crate) fn new(job: &Job, pair: Pair<'_>, verdict: Verdict) -> Self {
        let (finding, is_own) = (Finding::new(pair, verdict), !matches!(job, Job::Llvm(_)));
        let Definition { module, function } = pair.source;
        let (pass, name) = (job.name(), module.context().show_name('@', function.name()));
        let warning = finding.account().map(|account| match is_own {
            true => format!(
                "`{pass}` changes what `{name}` does, so its result is withheld. This is a fault in irlsp: {account}"
            ),
            false => format!("`{pass}` changes what `{name}` does: {account}"),
        });
        Self { verdict: finding.verdict, is_withheld: is_own && warning.is_some(), warning, is_cut_short: false }
    }
}

/// Whether a pipeline for `opt` has only these passes on functions and loops, which cannot rely on the callers.
pub(crate) fn is_per_function(pipeline: &str, function_passes: &[String]) -> bool {
    let names = pipeline.split([',', '(', ')']).map(|part| part.split('<').next().unwrap_or_default().trim());
    names
        .filter(|name| !["", "function", "loop", "loop-mssa"].contains(name))
        .all(|name| function_passes.iter().any(|known| known == name))
}

#[cfg(test)]
mod tests {
    use ir_syntax::{Options, Snapshot};
    use optimizer::prove::Settings;

    use super::*;

    /// A test of the binary would need a pass of irlsp's that stays wrong.
    #[test]
    fn only_a_wrong_result_of_irlsps_own_is_withheld() {
        let audit = |pass, result: &str| {
            let text = |result| format!("define i8 @f(i8 noundef %x) {{\n  ret i8 {result}\n}}\n");
            let [before, after] = ["%x ; old", result].map(|it| Snapshot::parse(text(it), Options::default()));
            let pair = Pair::changed(&before.modules()[0], &after.modules()[0]).next().unwrap();
            Audit::new(&Job::named(pass).unwrap(), pair, pair.prove(&Settings::default()))
        };
        for (pass, is_withheld) in [("dce", true), ("O2", true), ("llvm:dce", false)] {
            let wrong = audit(pass, "1");
            let warning = wrong.warning.unwrap();
            assert_eq!([wrong.is_withheld, warning.contains("a fault in irlsp")], [is_withheld; 2]);
            assert!(warning.contains("\nfor %x = "), "{warning}");
            assert!(matches!(audit(pass, "%x"), Audit { warning: None, is_withheld: false, .. }));
        }
    }
}
