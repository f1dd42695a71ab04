//! Chooses among the installed versions of one of LLVM's programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::Module;
use ir_syntax::dialect::Versions;

use super::process::{folders_on_path, program_in};
use crate::host::threads::lock;

#[derive(Clone)]
pub(super) struct Program {
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) version: u8,
}

/// The version that wrote the module, or else the first that can read it: the plain name, then `llc-23` and down.
pub(super) fn for_module(name: &str, directory: Option<&Path>, module: &Module) -> Result<Program, String> {
    let installed = installed(name, directory);
    let (dialect, producer) = (module.dialect(), module.producer_version());
    let readers = || installed.iter().filter(|program| dialect.contains(program.version.min(Versions::ALL.last)));
    let chosen = readers().find(|program| Some(program.version) == producer);
    let chosen = chosen.or_else(|| readers().find(|program| Some(program.version) >= producer)).or(readers().next());
    chosen.or(installed.iter().max_by_key(|program| program.version)).cloned().ok_or_else(|| match directory {
        Some(directory) => {
            format!("there is no `{name}` in {}, the folder that was named for LLVM", directory.display())
        }
        None => format!(
            "this needs LLVM's `{name}`, which is not on PATH; install LLVM, or name its folder with --llvm-directory \
             or the editor's setting irlsp.llvm.directory"
        ),
    })
}

fn installed(name: &str, directory: Option<&Path>) -> Vec<Program> {
    let folders: Vec<PathBuf> = match directory {
        Some(directory) => std::path::absolute(directory).into_iter().collect(),
        None => folders_on_path(),
    };
    let numbered = (Versions::ALL.first..=Versions::ALL.last).rev().map(Some);
    let find = |number: Option<u8>| {
        let path = program_in(&folders, &number.map_or(name.to_owned(), |number| format!("{name}-{number}")))?;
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
        String::from_utf8_lossy(&text).split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
    };
    *lock(&KNOWN).entry(path.to_owned()).or_insert_with(|| ask().unwrap_or(Versions::DEFAULT))
}
