//! Running commands in scratch folders.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Only a command that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "the command failed:\n{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Holds it to its exit status, and to some words on standard error.
    #[track_caller]
    pub fn assert_says(&self, status: i32, words: &str) {
        assert!(self.status == Some(status) && self.stderr.contains(words), "wanted {status} and {words}: {self:#?}");
    }

    /// The standard output, whatever the status.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("the output is no JSON: {self:#?}"))
    }
}

/// Runs a command to its end, with `input` on standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
    stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
    command.stdin(stdin).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait()).unwrap();
            panic!("{command:?} hangs");
        }
        thread::sleep(Duration::from_millis(1).max(started.elapsed() / 10));
    };
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| std::io::copy(&mut file, &mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Finished { status: status.code(), stdout, stderr }
}

/// The binary that this package builds. Test executables are in `deps`, one folder below it.
/// `IRLSP_UNDER_TEST` names another, such as an installed one.
pub fn irlsp_path() -> PathBuf {
    if let Some(other) = env::var_os("IRLSP_UNDER_TEST") {
        return other.into();
    }
    let folder = env::current_exe().unwrap().parent().and_then(Path::parent).unwrap().to_owned();
    folder.join(format!("irlsp-under-test{}", env::consts::EXE_SUFFIX))
}

pub fn irlsp(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>, input: impl AsRef<[u8]>) -> Finished {
    run(Command::new(irlsp_path()).args(arguments), input)
}

/// A tool that not every machine has, such as `llvm-as-22` or `nvim`. Without it the test is skipped, and
/// says so; with `IRLSP_REQUIRE_TOOLS` set, as in CI, it fails instead.
pub fn optional_tool(name: &str) -> Option<Command> {
    let probe = Command::new(name).arg("--version").stdin(Stdio::null()).output();
    if probe.is_ok() {
        return Some(Command::new(name));
    }
    assert!(env::var_os("IRLSP_REQUIRE_TOOLS").is_none(), "{name} is not on PATH");
    // Written directly, because the test runner hides what a passing test prints.
    _ = writeln!(std::io::stderr(), "skipped: {} needs {name}", thread::current().name().unwrap_or("a test"));
    None
}

/// A folder that is removed when the test ends.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl Scratch {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, contents)).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs irlsp in this folder.
    pub fn irlsp(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Finished {
        run(Command::new(irlsp_path()).args(arguments).current_dir(self.0.path()), "")
    }
}

/// What `irlsp opt` makes of a module.
pub fn optimize(module: &str, arguments: &[&str]) -> String {
    irlsp(["opt", "-"].iter().chain(arguments), module).success()
}
