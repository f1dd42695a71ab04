//! Gets a test new check lines: runs its `RUN` lines for their output, and tries the result before it is offered.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use ir_syntax::Snapshot;

use super::lit::Subject;
use super::{Toolchain, checkout};
use crate::ide::lit::Test;
use crate::ide::lit::conditions::Features;
use crate::ide::lit::plan::Plan;
use crate::ide::lit::update::{Refusal, Request, Source, Update, Updated, have_same_code, is_module};
use crate::lines::Lines;

/// A test, and what is to be done to it.
pub(crate) struct Job<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) path: Option<&'a Path>,
    pub(crate) request: &'a Request,
    /// That of a checkout which the user trusts.
    pub(crate) script: Option<&'a Path>,
}

impl Toolchain<'_> {
    pub(crate) fn update_checks(&self, job: &Job<'_>, cancelled: &AtomicBool) -> Result<Updated, Refusal> {
        let test = Test::new(job.snapshot).ok_or("this file has no RUN line".to_owned())?;
        let [module] = job.snapshot.modules() else {
            return Err("this test has several modules, and irlsp writes the checks of only one".to_owned().into());
        };
        let text = job.snapshot.text(job.snapshot.span());
        let subject = Subject { text: &text, path: job.path, module };
        let update = Update::new(&test, module, job.request)?;
        let features = self.features_for(&test, module, cancelled);
        let standing = test.script.conditions.judge(&features);
        if let Some(condition) = standing.unsupported {
            return Err(format!("`lit` would skip this test here, because of `{condition}`").into());
        }
        if standing.is_expected_to_fail && !job.request.is_forced {
            return Err(Refusal::HandWritten("`XFAIL` says that the checks are meant to fail".to_owned()));
        }
        let updated = match job.script {
            Some(script) => {
                update.check_for_script()?;
                let opt = self.tool("opt", module, cancelled)?;
                let text = checkout::run(script, &opt, &subject, job.request.function.as_deref())?;
                Updated { text, ..Updated::default() }
            }
            None => self.generate(&test, &update, &subject, &features, cancelled)?,
        };
        if !have_same_code(&text, &updated.text) {
            return Err("the new checks would change the test's IR".to_owned().into());
        }
        Ok(updated)
    }

    fn generate(
        &self,
        test: &Test,
        update: &Update<'_>,
        subject: &Subject<'_>,
        features: &Features,
        cancelled: &AtomicBool,
    ) -> Result<Updated, Refusal> {
        update.check_options()?;
        let lines = Lines::new(subject.text);
        let (mut sources, mut plans, mut foreign, mut notes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, run) in test.script.runs.iter().enumerate() {
            let (line, prefixes) = (lines.position(run.span.start).0, test.script.prefixes_of(run));
            let plan = || Plan::new(&test.script, index, features);
            let why = match (plan(), test.script.only_prefixes_of(run)) {
                _ if prefixes.is_empty() => continue,
                (Err(why), _) => why,
                (_, None) => "does not end in one plain FileCheck of this file".to_owned(),
                (Ok(mut shortened), Some(prefixes)) => {
                    shortened.stop_at_check();
                    let ending = self.run_line(&shortened, subject, cancelled)?;
                    if let Some(failure) = ending.failure {
                        return Err(format!("the RUN line on line {line} fails: {}", failure.message).into());
                    }
                    let output = String::from_utf8_lossy(&ending.output).into_owned();
                    if is_module(&output) {
                        sources.push(Source { line, prefixes, output });
                        plans.push(plan()?);
                        continue;
                    }
                    "prints no module".to_owned()
                }
            };
            notes.push(format!("the RUN line on line {line} {why}, so irlsp leaves its checks alone"));
            foreign.extend(prefixes);
        }
        if sources.is_empty() {
            return Err(notes.into_iter().next().unwrap_or("no RUN line runs FileCheck".to_owned()).into());
        }
        let mut updated = update.write(&sources, &foreign)?;
        updated.notes.splice(..0, notes);
        if updated.text != subject.text && self.tool("FileCheck", subject.module, cancelled).is_ok() {
            let failure = self.try_out(&plans, subject, &updated, cancelled)?;
            updated.notes.extend(failure);
        }
        Ok(updated)
    }

    /// Fails if a new check does, or makes an old one fail. The result is a sentence about a failure that was there before.
    fn try_out(
        &self,
        plans: &[Plan],
        before: &Subject<'_>,
        updated: &Updated,
        cancelled: &AtomicBool,
    ) -> Result<Option<String>, Refusal> {
        let (subject, mut note) = (&Subject { text: &updated.text, ..*before }, None);
        for plan in plans {
            let ending = self.run_line(plan, subject, cancelled)?;
            let Some(failure) = &ending.failure else { continue };
            // The later complaints may follow from the first, whose variables stay undefined.
            let Some(first) = ending.complaints().into_iter().next() else {
                return Err(format!("the test would fail with the new checks: {}", failure.message).into());
            };
            let (line, message) = (first.line as usize, first.message.lines().next().unwrap_or_default());
            let check = subject.text.split(|&byte| byte == b'\n').nth(line).unwrap_or_default().trim_ascii();
            let check = String::from_utf8_lossy(check);
            if updated.written.binary_search(&line).is_ok() {
                return Err(format!("the new check `{check}` would fail: {message}").into());
            }
            if self.run_line(plan, before, cancelled)?.failure.is_none() {
                return Err(Refusal::HandWritten(format!(
                    "the test passes, and `{check}` would fail after the new checks"
                )));
            }
            note = note.or(Some(format!("the test still fails at line {}: {message}", line + 1)));
        }
        Ok(note)
    }
}
