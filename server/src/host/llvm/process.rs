//! Runs a program with no shell, for a limited time, in a folder of its own.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use crate::host::signals;

/// How often a running program is looked at, at the slowest.
const PAUSE: Duration = Duration::from_millis(20);
/// How long a script has to clean up, once an interrupt has been passed on to it.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(1);
/// After a crash's first lines comes a stack dump.
const MESSAGE_LINES: usize = 8;

pub(in crate::host) struct Finished {
    pub(in crate::host) status: ExitStatus,
    pub(in crate::host) output: Vec<u8>,
    pub(in crate::host) errors: Vec<u8>,
}

/// Without the relative ones, which would find a program that came with the project.
pub(in crate::host) fn folders_on_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

pub(in crate::host) fn program_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))).find(|path| path.is_file())
}

/// Its standard output. The error is the rest of a sentence that starts with the program's name.
pub(in crate::host) fn run(
    program: &Path,
    arguments: &[impl AsRef<OsStr>],
    input: &[u8],
    limit: Duration,
    cancelled: &AtomicBool,
) -> Result<Vec<u8>, String> {
    let Finished { status, output, errors } = capture(program, arguments, input, false, limit, cancelled)?;
    if status.success() { Ok(output) } else { Err(format!("failed ({status}): {}", message(&errors))) }
}

/// Like `run`, whatever its status. With `merges`, its errors go into its output.
pub(in crate::host) fn capture(
    program: &Path,
    arguments: &[impl AsRef<OsStr>],
    input: &[u8],
    merges: bool,
    limit: Duration,
    cancelled: &AtomicBool,
) -> Result<Finished, String> {
    let attempt = || -> io::Result<Result<Finished, String>> {
        let folder = tempfile::tempdir()?;
        let [given, output, errors] = ["input", "output", "errors"].map(|name| folder.path().join(name));
        fs::write(&given, input)?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&folder).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let (output_file, errors_file) = (File::create(&output)?, File::create(&errors)?);
        command.stderr(if merges { output_file.try_clone()? } else { errors_file });
        command.stdin(File::open(given)?).stdout(output_file);
        let mut child = command.spawn()?;
        let status = wait(&mut child, limit, || cancelled.load(Ordering::Relaxed) || signals::pending().is_some())?;
        stop(child)?;
        Ok(match status {
            Some(status) => Ok(Finished { status, output: fs::read(output)?, errors: fs::read(errors)? }),
            None if cancelled.load(Ordering::Relaxed) => Err("was cancelled".to_owned()),
            None => {
                Err(format!("was stopped after {} s, its time limit. {}", limit.as_secs(), message(&fs::read(errors)?)))
            }
        })
    };
    signals::holding_off(attempt).unwrap_or_else(|error| Err(format!("could not be run: {error}")))
}

/// For a script, whose own children must not outlive it. `None` if it had to be stopped.
/// A terminal's Ctrl-C does not reach its group, so the caller must be `signals::holding_off`.
pub(in crate::host) fn wait_for_group(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.spawn()?;
    let status = wait(&mut child, limit, || signals::pending().is_some())?;
    #[cfg(unix)]
    if status.is_none() {
        let group = child.id() as libc::pid_t;
        // SAFETY: it only sends a signal, to the group that was made above.
        let send = |signal| unsafe { libc::killpg(group, signal) };
        if let Some(signal) = signals::pending() {
            send(signal);
            wait(&mut child, GRACE, || false)?;
        }
        send(libc::SIGKILL);
    }
    stop(child)?;
    Ok(status)
}

/// It does nothing to a program that has ended.
fn stop(mut child: Child) -> io::Result<()> {
    child.kill().and_then(|()| child.wait()).map(drop)
}

/// `None` if it still runs.
fn wait(child: &mut Child, limit: Duration, gives_up: impl Fn() -> bool) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || gives_up() || start.elapsed() > limit {
            return Ok(status);
        }
        thread::sleep(PAUSE.min(start.elapsed() / 8 + Duration::from_millis(1)));
    }
}

pub(in crate::host) fn message(errors: &[u8]) -> String {
    let text = String::from_utf8_lossy(errors);
    let lines = text.lines().take_while(|line| !line.starts_with("PLEASE submit") && !line.starts_with("Stack dump"));
    lines
        .take(MESSAGE_LINES)
        .collect::<Vec<_>>()
        .join("\n")
        .replace(|letter: char| letter.is_control() && letter != '\n', " ")
}
