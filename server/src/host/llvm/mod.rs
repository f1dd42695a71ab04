//! The user's own LLVM: finding its programs, and running them.
//!
//! Only a flag or the editor's own settings say where they are, never a file that came with a project.

mod find;
pub(crate) mod lit;
pub(crate) mod llc;
pub(crate) mod opt;
pub(super) mod process;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::Module;

use self::find::Program;

#[derive(Clone, Debug, PartialEq, Eq, clap::Args)]
pub(crate) struct Llvm {
    /// The folder that holds LLVM's programs [default: those on PATH]
    #[arg(long = "llvm-directory", value_name = "DIR")]
    pub(crate) directory: Option<PathBuf>,
    /// How long one of LLVM's programs may run
    #[arg(long = "llvm-timeout", value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT)]
    pub(crate) timeout: u64,
    /// Whether the commands in the workspace's tests may be run. With `None`, the user is asked.
    #[arg(skip)]
    pub(crate) trusted: Option<bool>,
}

const DEFAULT_TIMEOUT: u64 = 300;

impl Default for Llvm {
    fn default() -> Self {
        Self { directory: None, timeout: DEFAULT_TIMEOUT, trusted: None }
    }
}

/// One of LLVM's programs, chosen for a module.
pub(crate) struct Tool<'a> {
    program: Program,
    limit: Duration,
    cancelled: &'a AtomicBool,
}

impl Llvm {
    /// The error is a sentence for the user.
    pub(crate) fn tool<'a>(&self, name: &str, module: &Module, cancelled: &'a AtomicBool) -> Result<Tool<'a>, String> {
        let program = find::for_module(name, self.directory.as_deref(), module)?;
        Ok(Tool { program, limit: Duration::from_secs(self.timeout), cancelled })
    }
}

impl Tool<'_> {
    /// `llc 22`
    pub(crate) fn title(&self) -> String {
        format!("{} {}", self.program.name, self.program.version)
    }

    /// What it writes for `input`. The error is a sentence for the user, with LLVM's own message.
    fn run(&self, arguments: &[impl AsRef<std::ffi::OsStr>], input: &[u8]) -> Result<Vec<u8>, String> {
        process::run(&self.program.path, arguments, input, self.limit, self.cancelled)
            .map_err(|why| format!("{} {why}", self.title()))
    }
}
