//! A run that can be paused, looked into, and taken back.
//!
//! Its time is the number of instructions that have begun. Runs are deterministic, so going back is running again from
//! a checkpoint: once to find the last place that would have been a stop, and once more to get there.

mod breakpoint;
mod expression;
mod history;
mod layout;
mod variables;

use ir_syntax::Module;

pub use self::breakpoint::Breakpoint;
use self::expression::Expression;
use self::history::History;
pub use self::variables::{Parts, Variable};
use super::host::Host;
use super::machine::{Frame, Machine};
use super::probes::{Probes, Watch};
use super::report::{Ending, Place};
use super::start::Settings;
use super::stop::{Flow, Reason, Stop};

/// So many instructions run in one call of [`Debugger::work`].
const SLICE: u64 = 1 << 17;
/// The time of the first instruction.
const START: u64 = 1;

/// Each also ends at a breakpoint on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Continue,
    /// One instruction, which may be a whole call.
    Next,
    StepIn,
    StepOut,
    /// The opposite of `Next`.
    StepBack,
    ReverseContinue,
}

/// Why a motion has ended.
#[derive(Clone, Debug)]
pub enum Pause {
    /// Nothing comes before this instruction.
    Entry,
    Step,
    /// With its index among those that are set.
    Breakpoint(usize),
    /// The program cannot go on, and can still be looked into and taken back.
    Fault(Ending),
    Ended(Ending),
}

enum Errand {
    /// Up to an instruction that has no more frames than this.
    Forward {
        shallow: usize,
    },
    /// Looks for the last stop before `end`, from the checkpoint at `start` on.
    Search {
        shallow: usize,
        start: u64,
        end: u64,
        found: Option<(u64, Pause)>,
    },
    Return {
        time: u64,
        pause: Pause,
    },
}

/// A program that is paused before an instruction, or on its way to the next pause.
pub struct Debugger<'m> {
    machine: Machine<'m>,
    history: History<'m>,
    breakpoints: Vec<Breakpoint>,
    errand: Option<Errand>,
    fault: Option<Box<Stop>>,
}

impl<'m> Debugger<'m> {
    /// Links modules that have no errors, and pauses before their first instruction.
    ///
    /// # Errors
    /// Why the program cannot start.
    pub fn new(
        modules: &'m [&'m Module],
        settings: &Settings<'m>,
        host: &'m mut dyn Host,
    ) -> Result<Self, Box<Ending>> {
        let mut machine = Machine::start(modules, settings, host, Probes { ticks: true, ..Probes::default() })?;
        machine.run().map_err(|stop| machine.end(stop))?;
        Ok(Self { history: History::new(&machine), machine, breakpoints: Vec::new(), errand: None, fault: None })
    }

    /// Replaces all of them.
    pub fn set_breakpoints(&mut self, breakpoints: Vec<Breakpoint>) {
        self.breakpoints = breakpoints;
    }

    /// The index of a breakpoint that holds here and now.
    pub fn breakpoint_here(&self) -> Option<usize> {
        let frame = self.machine.frames.last()?;
        self.breakpoints.iter().position(|breakpoint| breakpoint.holds(&self.machine, frame))
    }

    /// Begins a motion, which [`Self::work`] carries out.
    pub fn begin(&mut self, motion: Motion) {
        let (depth, now) = (self.machine.frames.len(), self.machine.watch.now);
        self.errand = Some(match motion {
            Motion::Continue => Errand::Forward { shallow: 0 },
            Motion::Next => Errand::Forward { shallow: depth },
            Motion::StepIn => Errand::Forward { shallow: usize::MAX },
            Motion::StepOut => Errand::Forward { shallow: depth.saturating_sub(1) },
            Motion::StepBack => self.search(depth, now),
            Motion::ReverseContinue => self.search(0, now),
        });
    }

    pub fn is_moving(&self) -> bool {
        self.errand.is_some()
    }

    /// Gives up the motion, wherever it has got to.
    pub fn interrupt(&mut self) {
        self.errand = None;
    }

    /// Works on the motion for a few milliseconds at most, unless one instruction takes longer.
    pub fn work(&mut self) -> Option<Pause> {
        let errand = self.errand.take()?;
        if let Some(fault) = self.fault.take() {
            return Some(Pause::Ended(self.machine.end(fault)));
        }
        match self.pursue(errand).and_then(|pause| self.machine.flush().map(|()| pause)) {
            Ok(pause) => pause,
            Err(stop) if matches!(stop.reason, Reason::Exit { .. } | Reason::Returned) => {
                self.fault = Some(stop.clone());
                Some(Pause::Ended(self.machine.end(stop)))
            }
            Err(stop) => {
                // The fault matters more than output that cannot be shown.
                _ = self.machine.flush();
                let (ending, now) = (self.machine.ending(*stop.clone()), self.machine.watch.now);
                // The last `ret` is at fault, and its frame is what there is to look into.
                if self.machine.frames.is_empty() {
                    self.machine = self.history.return_to(now);
                    while let Ok(Some(_)) = self.advance(0, now) {}
                }
                (self.errand, self.fault) = (None, Some(stop));
                Some(Pause::Fault(ending))
            }
        }
    }

    /// Goes to the last checkpoint before `end`, to search from there.
    fn search(&mut self, shallow: usize, end: u64) -> Errand {
        (self.machine, self.fault) = (self.history.return_to(end.saturating_sub(1).max(START)), None);
        let start = self.machine.watch.now;
        let found = self.pause_here(shallow).filter(|_| start < end).map(|pause| (start, pause));
        Errand::Search { shallow, start, end, found }
    }

    fn pause_here(&self, shallow: usize) -> Option<Pause> {
        (self.machine.frames.len() <= shallow)
            .then_some(Pause::Step)
            .or_else(|| self.breakpoint_here().map(Pause::Breakpoint))
    }

    /// Runs to the next stop, or else to a time.
    fn advance(&mut self, shallow: usize, until: u64) -> Flow<Option<Pause>> {
        (self.machine.watch.shallow, self.machine.watch.alarm) = (shallow, until);
        while self.machine.watch.now < until {
            self.machine.run()?;
            if let Some(pause) = self.pause_here(shallow) {
                return Ok(Some(pause));
            }
        }
        Ok(None)
    }

    /// Does one slice, and keeps the errand if there is more to do.
    fn pursue(&mut self, errand: Errand) -> Flow<Option<Pause>> {
        self.history.keep(&self.machine);
        self.machine.watch.traps.fill(false);
        for breakpoint in &self.breakpoints {
            self.machine.watch.traps[usize::from(Watch::trap(breakpoint.place().span))] = true;
        }
        let limit = self.machine.watch.now + SLICE;
        self.errand = Some(match errand {
            Errand::Forward { shallow } => match self.advance(shallow, limit)? {
                Some(pause) => return Ok(Some(pause)),
                None => errand,
            },
            Errand::Return { time, pause } if self.machine.watch.now >= time => return Ok(Some(pause)),
            Errand::Return { time, .. } => {
                while self.advance(0, time.min(limit))?.is_some() {}
                errand
            }
            Errand::Search { shallow, start, end, mut found } => {
                while let Some(pause) = self.advance(shallow, limit.min(end - 1))? {
                    found = Some((self.machine.watch.now, pause));
                }
                match found {
                    _ if limit < end - 1 => Errand::Search { shallow, start, end, found },
                    None if start > START => self.search(shallow, start),
                    _ => {
                        let (time, pause) = found.unwrap_or((START, Pause::Entry));
                        self.machine = self.history.return_to(time);
                        Errand::Return { time, pause }
                    }
                }
            }
        });
        Ok(None)
    }

    /// Each frame's function, and the instruction that it is about to run or its call. The innermost comes first.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = (String, Place)> {
        self.machine.frames.iter().rev().map(|Frame { code, position, .. }| {
            let name = code.function.context().show_name('@', code.function.name());
            (name, Place::of(code.module, code.function, code.sources[*position as usize]))
        })
    }

    fn frame(&self, index: usize) -> Option<&Frame<'m>> {
        self.machine.frames.iter().rev().nth(index)
    }

    /// The parameters, and the instructions that have run in this call, with what they last gave.
    pub fn locals(&self, frame: usize) -> Vec<Variable> {
        self.frame(frame).map(|frame| self.machine.local_variables(frame)).unwrap_or_default()
    }

    /// The address of each global variable.
    pub fn globals(&self) -> Vec<Variable> {
        self.machine.global_variables()
    }

    /// The elements of a value, or the memory behind a pointer.
    pub fn open(&self, parts: &Parts) -> Vec<Variable> {
        self.machine.open_parts(parts)
    }

    /// The value of a name such as `%x`, of `*%p`, or of a condition.
    ///
    /// # Errors
    /// A sentence for the user.
    pub fn evaluate(&self, frame: usize, text: &str) -> Result<Variable, String> {
        let frame = self.frame(frame).ok_or("no function is running")?;
        let module = self.machine.linked.modules[frame.code.module];
        Expression::parse(text, module, &frame.code.function)?.evaluate(text, &self.machine, frame)
    }
}
