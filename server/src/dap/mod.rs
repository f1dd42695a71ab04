//! The debug adapter: a thin layer that turns the Debug Adapter Protocol into calls of a `Debugger`.
//!
//! One thread reads requests. The other answers them, between slices of the program's run.

mod breakpoints;
mod launch;
mod session;
mod wire;

use std::io;

use optimizer::run::{Channel, Debugger};
use serde_json::json;

use self::launch::{Launch, Sources};
use self::session::Session;
use self::wire::{Request, Wire};
use crate::host::world::World;
use crate::ide::running::linkable;
use crate::ide::stop::Account;

/// Serves one session on standard input and output.
pub(crate) fn serve() -> io::Result<()> {
    let (wire, mut first) = (Wire::new()?, [1, 1]);
    while let Some(request) = wire.wait() {
        match &request.command[..] {
            "initialize" => {
                first = ["linesStartAt1", "columnsStartAt1"].map(|key| usize::from(request.arguments[key] != false));
                wire.answer(&request, Ok(capabilities()))?;
            }
            "launch" => match debug(&wire, &request, first) {
                Ok(outcome) => return outcome,
                Err(why) => wire.answer(&request, Err(why))?,
            },
            "disconnect" => return wire.answer(&request, Ok(json!({}))),
            other => wire.answer(&request, Err(format!("`{other}` needs a program: send `launch` first")))?,
        }
    }
    Ok(())
}

fn capabilities() -> serde_json::Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsDelayedStackTraceLoading": true,
    })
}

/// The outer error says why the program cannot start. `first` is the number of the first line and of the first column.
fn debug(wire: &Wire, request: &Request, first: [usize; 2]) -> Result<io::Result<()>, String> {
    let launch: Launch = request.read()?;
    let (paths, snapshots) = (launch.paths(), launch.load()?);
    let (modules, settings) = (linkable(&snapshots, &paths)?, launch.settings(&snapshots)?);
    let texts: Vec<_> = snapshots.iter().map(|snapshot| snapshot.text(snapshot.span())).collect();
    let sources = Sources::new(&paths, &texts, first, launch.harness(&snapshots)?);
    let mut unfinished = [Vec::new(), Vec::new()];
    let print = |channel, bytes: &[u8]| {
        let text = whole_characters(&mut unfinished[channel as usize], bytes);
        if text.is_empty() {
            Ok(())
        } else {
            wire.print(if channel == Channel::Output { "stdout" } else { "stderr" }, &text)
        }
    };
    let mut world = World::new(launch.folder.as_deref(), launch.stdin.as_bytes(), print)?;
    let debugger = Debugger::new(&modules, &settings, &mut world);
    let debugger = debugger.map_err(|ending| {
        let account = Account::new(&ending, &modules);
        if account.place.is_some() { sources.report(&account) } else { account.message }
    })?;
    Ok(Session::new(wire, &launch, &sources, &modules, debugger).serve(request))
}

/// An event holds text, and a program may print a character byte by byte. `unfinished` keeps the start of one.
fn whole_characters(unfinished: &mut Vec<u8>, bytes: &[u8]) -> String {
    unfinished.extend(bytes);
    let last = unfinished.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let kept = if str::from_utf8(last).is_err_and(|error| error.error_len().is_none()) { last.len() } else { 0 };
    String::from_utf8_lossy(unfinished.drain(..unfinished.len() - kept).as_slice()).into_owned()
}
