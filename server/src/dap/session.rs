//! From the launch to the disconnection.

use std::io;
use std::sync::mpsc::TryRecvError;

use ir_syntax::Module;
use optimizer::run::{Debugger, Motion, Parts, Pause, Variable};
use serde_json::{Value, json};

use super::breakpoints::Breakpoints;
use super::launch::{Launch, Sources};
use super::wire::{Request, Wire};
use crate::ide::stop::{Account, Outcome};

const THREAD: u32 = 1;

/// What a `variablesReference` stands for.
enum Reference {
    Locals(usize),
    Globals,
    Parts(Parts),
}

#[derive(PartialEq, Eq)]
enum Stage {
    Configuring,
    Started,
    Ended,
}

pub(super) struct Session<'a, 'm> {
    wire: &'a Wire,
    launch: &'a Launch,
    sources: &'a Sources<'a>,
    modules: &'a [&'a Module],
    debugger: Debugger<'m>,
    stage: Stage,
    breakpoints: Breakpoints,
    /// Numbered from 1, until the program moves.
    references: Vec<Reference>,
    /// What the program is stopped by.
    fault: Option<Account>,
}

fn motion(command: &str) -> Option<Motion> {
    Some(match command {
        "continue" => Motion::Continue,
        "next" => Motion::Next,
        "stepIn" => Motion::StepIn,
        "stepOut" => Motion::StepOut,
        "stepBack" => Motion::StepBack,
        "reverseContinue" => Motion::ReverseContinue,
        _ => return None,
    })
}

impl<'a, 'm> Session<'a, 'm> {
    pub(super) fn new(
        wire: &'a Wire,
        launch: &'a Launch,
        sources: &'a Sources<'a>,
        modules: &'a [&'a Module],
        debugger: Debugger<'m>,
    ) -> Self {
        let (breakpoints, references, fault) = Default::default();
        Self { wire, launch, sources, modules, debugger, stage: Stage::Configuring, breakpoints, references, fault }
    }

    pub(super) fn serve(mut self, launch: &Request) -> io::Result<()> {
        self.wire.answer(launch, Ok(json!({})))?;
        self.wire.event("initialized", json!({}))?;
        loop {
            let request = match self.debugger.is_moving().then(|| self.wire.poll()) {
                Some(Err(TryRecvError::Empty)) => {
                    self.debugger.work().map_or(Ok(()), |pause| self.paused(pause))?;
                    continue;
                }
                Some(polled) => polled.ok(),
                None => self.wire.wait(),
            };
            let Some(request) = request else { return Ok(()) };
            let answer = self.answer(&request);
            self.wire.answer(&request, answer)?;
            // An event must follow the response that it comes of.
            match &request.command[..] {
                "disconnect" => return Ok(()),
                "configurationDone" if self.stage == Stage::Configuring => self.start()?,
                "pause" if self.debugger.is_moving() => {
                    self.debugger.interrupt();
                    self.stopped(json!({ "reason": "pause" }))?;
                }
                _ => {}
            }
        }
    }

    fn start(&mut self) -> io::Result<()> {
        self.stage = Stage::Started;
        let entry = (self.launch.stop_on_entry && !self.launch.no_debug).then_some(Pause::Entry);
        match entry.or(self.debugger.breakpoint_here().map(Pause::Breakpoint)) {
            Some(pause) => return self.paused(pause),
            None => self.debugger.begin(Motion::Continue),
        }
        Ok(())
    }

    fn stopped(&self, mut body: Value) -> io::Result<()> {
        (body["threadId"], body["allThreadsStopped"]) = (THREAD.into(), true.into());
        self.wire.event("stopped", body)
    }

    fn paused(&mut self, pause: Pause) -> io::Result<()> {
        let is_in_harness = self.debugger.frames().next().is_some_and(|(_, place)| self.sources.is_in_harness(place));
        match pause {
            // That leads into the function, or after it to the end.
            Pause::Entry | Pause::Step if is_in_harness => {
                self.debugger.begin(Motion::StepIn);
                Ok(())
            }
            Pause::Entry => self.stopped(json!({ "reason": "entry" })),
            Pause::Step => self.stopped(json!({ "reason": "step" })),
            Pause::Breakpoint(index) => {
                let ids = Vec::from_iter(self.breakpoints.all().nth(index).map(|(id, _)| id));
                self.stopped(json!({ "reason": "breakpoint", "hitBreakpointIds": ids }))
            }
            Pause::Fault(ending) => {
                let account = Account::new(&ending, self.modules);
                self.wire.print("stderr", &(self.sources.report(&account) + "\n"))?;
                if self.launch.no_debug {
                    self.debugger.begin(Motion::Continue);
                    return Ok(());
                }
                let description =
                    if account.code.is_some() { "Undefined behaviour" } else { "The program cannot go on" };
                let body = json!({ "reason": "exception", "description": description, "text": account.message });
                self.fault = Some(account);
                self.stopped(body)
            }
            Pause::Ended(ending) => {
                let account = Account::new(&ending, self.modules);
                if matches!(account.outcome, Outcome::Returned | Outcome::Exited) {
                    self.wire.print("console", &format!("irlsp: {}\n", account.message))?;
                }
                self.stage = Stage::Ended;
                self.wire.event("exited", json!({ "exitCode": account.status }))?;
                self.wire.event("terminated", json!({}))
            }
        }
    }

    fn answer(&mut self, request: &Request) -> Result<Value, String> {
        let number = |key: &str| request.arguments[key].as_u64().map(|number| number as usize);
        let frame = number("frameId").map_or(0, |id| id.saturating_sub(1));
        Ok(match &request.command[..] {
            "configurationDone" | "disconnect" | "pause" | "setExceptionBreakpoints" => json!({}),
            "threads" => json!({ "threads": [{ "id": THREAD, "name": "main" }] }),
            "setBreakpoints" | "setFunctionBreakpoints" => {
                let answer = self.breakpoints.set(request, self.sources, self.modules)?;
                let active = self.breakpoints.all().filter(|_| !self.launch.no_debug);
                self.debugger.set_breakpoints(active.map(|(_, breakpoint)| breakpoint.clone()).collect());
                answer
            }
            _ if self.stage == Stage::Ended => return Err("the program has ended".to_owned()),
            _ if self.debugger.is_moving() => return Err("the program is running".to_owned()),
            command if let Some(motion) = motion(command) => {
                (self.references, self.fault, self.stage) = (Vec::new(), None, Stage::Started);
                self.debugger.begin(motion);
                json!({ "allThreadsContinued": true })
            }
            "stackTrace" => self.stack(number("startFrame").unwrap_or(0), number("levels").filter(|&it| it > 0)),
            "scopes" => json!({ "scopes": [
                { "name": "Values", "presentationHint": "locals", "expensive": false, "variablesReference": self.refer(Reference::Locals(frame)) },
                { "name": "Globals", "expensive": true, "variablesReference": self.refer(Reference::Globals) },
            ] }),
            "variables" => {
                let reference = number("variablesReference").and_then(|id| self.references.get(id.checked_sub(1)?));
                let variables = match reference.ok_or("the program has moved since")? {
                    &Reference::Locals(frame) => self.debugger.locals(frame),
                    Reference::Globals => self.debugger.globals(),
                    Reference::Parts(parts) => self.debugger.open(parts),
                };
                json!({ "variables": variables.into_iter().map(|it| self.describe(it, "value")).collect::<Value>() })
            }
            "evaluate" => {
                let variable =
                    self.debugger.evaluate(frame, request.arguments["expression"].as_str().unwrap_or_default())?;
                self.describe(variable, "result")
            }
            "exceptionInfo" => self.exception().ok_or("nothing has gone wrong here")?,
            other => return Err(format!("irlsp has no request `{other}`")),
        })
    }

    fn refer(&mut self, reference: Reference) -> usize {
        self.references.push(reference);
        self.references.len()
    }

    /// `key` is what the message calls the value.
    fn describe(&mut self, variable: Variable, key: &str) -> Value {
        let reference = variable.parts.map_or(0, |parts| self.refer(Reference::Parts(parts)));
        let mut described = json!({ "name": variable.name, key: variable.value, "variablesReference": reference });
        if !variable.ty.is_empty() {
            described["type"] = variable.ty.into();
        }
        if variable.name.starts_with(['%', '@']) {
            described["evaluateName"] = variable.name.into();
        }
        described
    }

    fn stack(&self, start: usize, levels: Option<usize>) -> Value {
        let frames = self.debugger.frames();
        let total = frames.len();
        let frames = (1..).zip(frames).skip(start).take(levels.unwrap_or(total)).map(|(id, (name, place))| {
            let mut frame = self.sources.describe(place);
            (frame["id"], frame["name"]) = (Value::from(id), name.into());
            frame
        });
        json!({ "stackFrames": frames.collect::<Value>(), "totalFrames": total })
    }

    fn exception(&self) -> Option<Value> {
        let account = self.fault.as_ref()?;
        Some(json!({
            "exceptionId": account.code.unwrap_or("stop"),
            "description": ([std::slice::from_ref(&account.message), &account.values].concat().join("\n")),
            "breakMode": "always",
            "details": { "stackTrace": self.sources.report(account) },
        }))
    }
}
