//! LLVM's passes, applied to the user's text.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ir_syntax::ir::Function;
use ir_syntax::print::Exchange;
use ir_syntax::{Committed, Located, Module, Options, Reading, Snapshot};

use super::{Tool, process};
use crate::host::threads::lock;
use crate::job::PREFIX;

/// Where the sizes of x86-64 differ from those that `opt` takes for a file with no target. It writes offsets into the
/// code, which must agree with how the rest of the file is then compiled.
const ASSUMED_LAYOUT: &str = "e-i64:64-i128:128-f80:128";

/// The data layout that `opt` is told to take for this module, if any.
pub(crate) fn imposed_layout(module: &Module) -> Option<&'static str> {
    (module.triple().is_none() && module.types().data_layout().assumed).then_some(ASSUMED_LAYOUT)
}

const MAX_LOG_BYTES: usize = 1 << 30;

impl Tool<'_> {
    /// Runs `opt` on one function or the whole module, and merges and verifies the result.
    pub(crate) fn apply(
        &self,
        pipeline: &str,
        snapshot: &Snapshot,
        module: &Module,
        only: Option<Located<'_, Arc<Function>>>,
        ignore_optnone: bool,
    ) -> Result<Committed, String> {
        let (arguments, exchange) = (self.arguments(pipeline, module)?, Exchange::new(module, only, ignore_optnone));
        let result = self.run(&arguments, exchange.text()).map_err(|why| format!("`{PREFIX}{pipeline}`: {why}"))?;
        let unfit = |why: &str| {
            format!("the result of `{PREFIX}{pipeline}` does not fit this file, so nothing was changed: {why}")
        };
        let edits = exchange.merge(result).map_err(|why| unfit(&why))?;
        snapshot.verify_edits(edits).map_err(|(errors, _)| unfit(errors.first().map_or("", |error| &error.message)))
    }

    /// The module at the start, and after each pass of the pipeline that changes it.
    pub(crate) fn log(
        &self,
        pipeline: &str,
        module: &Module,
        only: Option<Located<'_, Arc<Function>>>,
        ignore_optnone: bool,
    ) -> Result<Snapshot, String> {
        let (mut arguments, exchange) =
            (self.arguments(pipeline, module)?, Exchange::new(module, only, ignore_optnone));
        arguments.extend(["--disable-output", "--print-changed", "--print-module-scope"].map(String::from));
        let failed = |why: &str| format!("`{PREFIX}{pipeline}`: {} {why}", self.title());
        let finished =
            process::capture(&self.program.path, &arguments, exchange.text(), false, self.limit, self.cancelled)
                .map_err(|why| failed(&why))?;
        if finished.errors.len() > MAX_LOG_BYTES {
            return Err(failed("has written too much to prove each pass; choose a function with --function"));
        }
        // If it has failed, it will do so again when it is applied.
        let mut options = Options::default();
        options.reading = Reading::Fragment;
        Ok(Snapshot::parse(finished.errors, options))
    }

    /// Fails with what `opt` says, unless it runs the pipeline on a text to its end.
    pub(crate) fn try_out(&self, pipeline: &str, text: &[u8]) -> Result<(), String> {
        self.run(&["--disable-output", &format!("--passes={}", self.without_self_check(pipeline))], text).map(drop)
    }

    /// How `opt` crashes on a text, in words that have no address and no count. `None` if it ends in any other way.
    pub(crate) fn crash(&self, pipeline: &str, text: &[u8], limit: Duration) -> Option<String> {
        let arguments = ["--disable-output", &format!("--passes={pipeline}")];
        let finished = process::capture(&self.program.path, &arguments, text, false, limit, self.cancelled).ok()?;
        let errors = String::from_utf8_lossy(&finished.errors);
        let pass = errors.lines().rev().find_map(|line| line.split_once("Running pass ")?.1.split(" on ").next());
        let cause = errors
            .lines()
            .find(|line| line.contains("Assertion") || line.contains("LLVM ERROR") || line.contains("UNREACHABLE"));
        let cause = cause.map(|line| line.split(['"', '\'', '@', '%']).next().unwrap_or(line));
        let has_crashed = !finished.status.success() && (finished.status.code().is_none() || cause.is_some());
        let details = [pass.filter(|it| !it.contains([',', '('])), cause].into_iter().flatten();
        has_crashed.then(|| {
            details.fold(format!("{} ends with {}", self.title(), finished.status), |all, it| format!("{all}; {it}"))
        })
    }

    fn arguments(&self, pipeline: &str, module: &Module) -> Result<Vec<String>, String> {
        if !module.missing_keys().is_empty() {
            return Err("LLVM's `opt` needs a whole module, and this is a fragment: write out its declarations first"
                .to_owned());
        }
        let passes = format!("--passes={}", self.without_self_check(pipeline));
        let layout = imposed_layout(module).map(|layout| format!("--data-layout={layout}"));
        // The upgrade would drop debug information that has no version, and with it the nodes that were listed.
        Ok(["-S", "--disable-upgrade-debug-info", &passes].into_iter().map(String::from).chain(layout).collect())
    }

    /// Since LLVM 18 a bare `instcombine` fails if a second run would find more, a check that is meant for LLVM's tests.
    fn without_self_check(&self, pipeline: &str) -> String {
        let spell = |part: &str| match part.strip_prefix("instcombine") {
            Some(end @ ("" | "," | ")")) if self.program.version >= 18 => {
                format!("instcombine<no-verify-fixpoint>{end}")
            }
            _ => part.to_owned(),
        };
        pipeline.split_inclusive([',', '(', ')']).map(spell).collect()
    }

    /// The passes that `opt` has for functions and loops, but for those that only show or check something.
    pub(crate) fn function_passes(&self) -> Result<Vec<String>, String> {
        static KNOWN: Mutex<BTreeMap<PathBuf, Vec<String>>> = Mutex::new(BTreeMap::new());
        let mut known = lock(&KNOWN);
        if let Some(names) = known.get(&self.program.path) {
            return Ok(names.clone());
        }
        let (listing, mut is_wanted, mut names) = (self.run(&["--print-passes"], b"")?, false, Vec::new());
        for line in String::from_utf8_lossy(&listing).lines() {
            let name = line.trim().split('<').next().unwrap_or_default();
            if !line.starts_with(' ') {
                is_wanted =
                    ["Function passes", "Loop passes", "LoopNest passes"].iter().any(|start| line.starts_with(start));
            } else if is_wanted
                && !["print", "dot-", "view-", "verify", "no-op", "invalidate", "trigger"]
                    .iter()
                    .any(|start| name.starts_with(start))
            {
                names.push(name.to_owned());
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(known.entry(self.program.path.clone()).or_insert(names).clone())
    }
}
