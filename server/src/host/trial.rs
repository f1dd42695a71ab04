//! Trying a candidate: with the user's own test, or in the interpreter.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use ir_syntax::{Options, Snapshot};
use optimizer::run::{Ending, Settings};

use super::llvm::process;
use super::signals;
use super::world::World;

#[derive(clap::Args)]
#[group(id = "trial")]
pub(crate) struct Arguments {
    /// A program that gets a candidate file, and exits with 0 if the symptom shows
    #[arg(long, value_name = "PROGRAM")]
    test: Option<PathBuf>,
    /// An argument for the test, before the file. May be repeated
    #[arg(long, value_name = "ARG", requires = "test", allow_hyphen_values = true)]
    test_arg: Vec<String>,
    /// The seconds after which a test is stopped, and counts as "no"
    #[arg(long, value_name = "S", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    test_timeout: u64,
}

impl Arguments {
    pub(crate) fn limit(&self) -> Duration {
        Duration::from_secs(self.test_timeout)
    }
}

pub(crate) struct Program<'a> {
    path: PathBuf,
    arguments: &'a Arguments,
}

impl<'a> Program<'a> {
    /// A bare name is first looked for in the working folder.
    pub(crate) fn new(arguments: &'a Arguments) -> Result<Option<Self>, String> {
        let found = |path: &PathBuf| {
            if path.is_file() { std::path::absolute(path).map_err(|error| error.to_string()) } else { Ok(path.clone()) }
        };
        arguments.test.as_ref().map(|path| Ok(Self { path: found(path)?, arguments })).transpose()
    }

    pub(crate) fn accepts(&self, text: &[u8]) -> Result<bool, String> {
        let attempt = || -> io::Result<bool> {
            // In a folder of its own, so that tests which write beside it do not meet.
            let folder = tempfile::tempdir()?;
            let (file, mut command) = (folder.path().join("candidate.ll"), Command::new(&self.path));
            std::fs::write(&file, text)?;
            command
                .args(&self.arguments.test_arg)
                .arg(file)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            Ok(process::wait_for_group(&mut command, self.arguments.limit())?.is_some_and(|status| status.success()))
        };
        signals::holding_off(attempt).map_err(|error| format!("cannot run the test {}: {error}", self.path.display()))
    }
}

/// How a program ended, and a hash of what it printed.
#[derive(PartialEq)]
pub(crate) enum Behaviour {
    Ended(i32, u64),
    Undefined,
}

struct Digest(rustc_hash::FxHasher);

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // One by one, since the pieces may be cut in any way.
        bytes.iter().for_each(|&byte| std::hash::Hasher::write_u8(&mut self.0, byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Of `@main`, with no input. The error says why it could not be run to its end.
pub(crate) fn behaviour(text: &[u8], limit: Duration) -> Result<Behaviour, String> {
    let (snapshot, is_late, mut digest) =
        (Snapshot::parse(text, Options::default()), AtomicBool::new(false), Digest(Default::default()));
    let ([module], None) = (snapshot.modules(), snapshot.diagnostics().iter().find(|it| it.is_error())) else {
        return Err("it is not one valid module".to_owned());
    };
    let (mut settings, (done, waits)) = (Settings::default(), mpsc::channel::<()>());
    (settings.arguments, settings.cancelled) = (vec![b"program".to_vec()], Some(&is_late));
    let mut world = World::new(None, io::empty(), |_, bytes: &[u8]| digest.write_all(bytes))?;
    let ending = std::thread::scope(|scope| {
        let is_late = &is_late;
        scope.spawn(move || {
            is_late.store(waits.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout), Ordering::Relaxed)
        });
        let ending = optimizer::run::run(&[module], &settings, &mut world);
        drop(done);
        ending
    });
    drop(world);
    match ending {
        _ if is_late.into_inner() => Err(format!("it has not ended after {} s", limit.as_secs())),
        Ending::Exited(status) => Ok(Behaviour::Ended(status, std::hash::Hasher::finish(&digest.0))),
        Ending::Killed(signal, _) => {
            Ok(Behaviour::Ended(128 + i32::from(signal), std::hash::Hasher::finish(&digest.0)))
        }
        Ending::Refused(report) => Err(report.message),
        _ => Ok(Behaviour::Undefined),
    }
}
