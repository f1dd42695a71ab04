//! The user's own LLVM: finding its programs, and running them.
//!
//! Only a flag or the editor's own settings say where they are, never a file that came with a project.

mod built_ins;
pub(crate) mod checkout;
mod find;
pub(crate) mod lit;
pub(crate) mod llc;
pub(crate) mod opt;
pub(super) mod process;
mod producer;
pub(crate) mod update;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::Module;

use self::find::Program;
use crate::config::{Config, Llvm};

/// One of LLVM's programs.
pub(crate) struct Tool<'a> {
    program: Program,
    limit: Duration,
    cancelled: &'a AtomicBool,
}

/// The one LLVM for all the files of a folder: that of the setting, or else the one that wrote them, or else the newest.
pub(crate) struct Toolchain<'a> {
    settings: &'a Llvm,
    version: Option<u8>,
    folder: Option<PathBuf>,
}

impl<'a> Toolchain<'a> {
    /// `file` is `None` for a text that is saved nowhere.
    pub(crate) fn new(config: &'a Config, file: Option<&Path>) -> Self {
        let folder = file.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
        Self { settings: &config.llvm, version: config.llvm_version, folder }
    }

    /// A text with no folder is its own, and then `module` says who wrote it. The error is a sentence for the user.
    pub(crate) fn tool<'c>(&self, name: &str, module: &Module, cancelled: &'c AtomicBool) -> Result<Tool<'c>, String> {
        let producer = || self.folder.as_deref().map_or_else(|| module.producer_version(), producer::of_folder);
        let wish = find::Wish { version: self.version.or_else(producer), is_setting: self.version.is_some() };
        let program = find::program(name, self.settings.directory.as_deref(), wish)?;
        Ok(Tool { program, limit: Duration::from_secs(self.settings.timeout), cancelled })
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
