//! The user's own SMT solver.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use optimizer::prove::ExternalSolver;

use super::llvm::process;
use crate::config::Solver;

pub(crate) struct Installed<'a> {
    name: &'static str,
    arguments: &'static [&'static str],
    path: PathBuf,
    cancelled: &'a AtomicBool,
}

/// `None` for the built-in one. The error is a sentence for the user.
pub(crate) fn find(solver: Solver, cancelled: &AtomicBool) -> Result<Option<Installed<'_>>, String> {
    let (name, arguments): (_, &[_]) = match solver {
        Solver::BuiltIn => return Ok(None),
        Solver::Z3 => ("z3", &["-smt2", "-in", "-memory:2048"]),
        Solver::Bitwuzla => ("bitwuzla", &["--lang", "smt2", "--memory-limit", "2048"]),
        Solver::Cvc5 => ("cvc5", &["--lang", "smt2"]),
    };
    let path =
        process::program_in(&process::folders_on_path(), name).ok_or(format!("there is no `{name}` on the PATH"))?;
    Ok(Some(Installed { name, arguments, path, cancelled }))
}

impl ExternalSolver for Installed<'_> {
    /// Its status says nothing: a solver fails on being asked for values where there are none.
    fn run(&self, script: &str, time: Duration) -> Result<Option<String>, String> {
        let start = Instant::now();
        match process::capture(&self.path, self.arguments, script.as_bytes(), false, time, self.cancelled) {
            Ok(finished) if finished.output.is_empty() => {
                Err(format!("`{}` failed: {}", self.name, process::message(&finished.errors)))
            }
            Ok(finished) => Ok(Some(String::from_utf8_lossy(&finished.output).into_owned())),
            Err(_) if start.elapsed() >= time => Ok(None),
            Err(why) => Err(format!("`{}` {why}", self.name)),
        }
    }
}
