//! `irlsp opt --prove-each`

use std::collections::BTreeMap;

use ir_syntax::{Module, Snapshot};
use optimizer::prove::Verdict;

use super::prove::Effort;
use super::verdicts::{File, refutation};
use super::{Failure, Outcome, complain, printable, say};
use crate::config::Config;
use crate::ide::proofs::{Pair, summary, word};

/// What one pass has made of a module.
pub(super) struct Stride<'a> {
    pub(super) pass: String,
    /// Such a pass may rely on every caller, so one function alone need not refine its old self.
    pub(super) is_module_pass: bool,
    pub(super) before: &'a Module,
    pub(super) after: &'a Module,
    /// The one that holds `after`.
    pub(super) snapshot: &'a Snapshot,
}

pub(super) struct Auditor<'a> {
    pub(super) effort: &'a Effort,
    pub(super) config: &'a Config,
    /// How many changed functions have got each verdict.
    pub(super) counts: BTreeMap<&'static str, usize>,
}

impl Auditor<'_> {
    /// Fails at the first function that is refuted.
    pub(super) fn check(&mut self, Stride { pass, is_module_pass, before, after, snapshot }: Stride<'_>) -> Outcome {
        let pairs: Vec<Pair<'_>> = Pair::changed(before, after).collect();
        for (&pair, verdict) in pairs.iter().zip(self.effort.prove(self.config, &pairs)?) {
            let title = format!("`{pass}` on `@{}`", pair.name());
            let verdict = match verdict {
                Verdict::Refuted(_) if is_module_pass => {
                    Verdict::Unknown("it depends on the rest of the module".to_owned())
                }
                other => other,
            };
            *self.counts.entry(word(&verdict)).or_default() += 1;
            match verdict {
                Verdict::Proved => {}
                Verdict::Refuted(found) => {
                    let (label, text) = (format!("after {pass}"), snapshot.text(snapshot.span()));
                    say(&refutation(&title, &File::new(&printable(&label), &text), pair, &found));
                    let source = String::from_utf8_lossy(pair.source.function.text(pair.source.function.header().span));
                    say(&format!("before `{pass}` it was:"));
                    source.lines().for_each(|line| say(&printable(line)));
                    return Err(Failure::Status(1));
                }
                other => complain(&printable(&format!("{title}: {}", summary(&other)))),
            }
        }
        Ok(())
    }

    pub(super) fn sum_up(&self) {
        let counts: Vec<String> = self.counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        complain(&if counts.is_empty() {
            "no function has changed, so there was nothing to prove".to_owned()
        } else {
            format!("changes to functions: {}", counts.join(", "))
        });
    }
}
