//! Chooses among the installed versions of one of LLVM's programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::dialect::Versions;

use super::process::{folders_on_path, program_in};
use crate::host::threads::lock;

#[derive(Clone)]
pub(super) struct Program {
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) version: u8,
}

/// The version that a folder's files ask for, if any.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub(super) version: Option<u8>,
    pub(super) is_setting: bool,
}

/// The program of the wished version, or else of the next that can read its files, or else the newest. With no wish,
/// the version is that of the newest `opt` or `llc`. Clang stands in for `llc`.
pub(super) fn program(name: &str, directory: Option<&Path>, wish: Wish) -> Result<Program, String> {
    let folders: Vec<PathBuf> = match directory {
        Some(directory) => std::path::absolute(directory).into_iter().collect(),
        None => folders_on_path(),
    };
    let main_tools = ["opt", "llc"].map(|name| installed(name, &folders)).concat();
    let wanted = wish.version.or(main_tools.iter().map(|program| program.version).max()).unwrap_or(u8::MAX);
    let mut found = installed(name, &folders);
    // Distributions keep the tools for testing off PATH, beside the real file of `opt`.
    let beside = |tool: &Program| {
        let path = program_in(&[tool.path.canonicalize().ok()?.parent()?.to_owned()], name)?;
        Some(Program { name: name.to_owned(), path, version: tool.version })
    };
    found.extend(main_tools.iter().filter(|tool| tool.version == wanted).filter_map(beside));
    if name == "llc" {
        found.extend(installed("clang", &folders));
    }
    let distance = |program: &Program| {
        let is_stand_in = program.name != name;
        let is_second_best = is_stand_in && !(wish.is_setting && program.version == wanted);
        (
            wish.version > Some(program.version),
            is_second_best,
            program.version < wanted,
            program.version.abs_diff(wanted),
            is_stand_in,
        )
    };
    let or_clang = if name == "llc" { " or `clang`" } else { "" };
    found.into_iter().min_by_key(distance).ok_or_else(|| match directory {
        Some(directory) => {
            format!("there is no `{name}`{or_clang} in {}, the folder that was named for LLVM", directory.display())
        }
        None => format!(
            "this needs LLVM's `{name}`{or_clang}, which is not on PATH; install LLVM, or name its folder with \
             --llvm-directory or the editor's setting irlsp.llvm.directory"
        ),
    })
}

/// The plain name first.
fn installed(name: &str, folders: &[PathBuf]) -> Vec<Program> {
    let numbered = (Versions::ALL.first..=Versions::ALL.last).rev().map(Some);
    let find = |number: Option<u8>| {
        let path = program_in(folders, &number.map_or(name.to_owned(), |number| format!("{name}-{number}")))?;
        Some(Program { name: name.to_owned(), version: number.unwrap_or_else(|| version_of(&path)), path })
    };
    [None].into_iter().chain(numbered).filter_map(find).collect()
}

/// A program that does not say is taken to be the default version.
fn version_of(path: &Path) -> u8 {
    const PATIENCE: Duration = Duration::from_secs(10);
    static KNOWN: Mutex<BTreeMap<PathBuf, u8>> = Mutex::new(BTreeMap::new());
    let ask = || {
        let text = super::process::run(path, &["--version"], b"", PATIENCE, &AtomicBool::new(false)).ok()?;
        String::from_utf8_lossy(&text).split_once(" version ")?.1.split('.').next()?.parse().ok()
    };
    *lock(&KNOWN).entry(path.to_owned()).or_insert_with(|| ask().unwrap_or(Versions::DEFAULT))
}
