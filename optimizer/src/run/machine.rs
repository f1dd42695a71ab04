//! The state of a run, and its outer loop. All of it is data, so a copy of a machine is a checkpoint.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::Module;
use rustc_hash::FxHashMap;

use super::cell::{Cell, Site};
use super::code::{Action, Code, Position};
use super::execute::stretch;
use super::guards::Height;

use super::library_state::Library;
use super::link::Linked;
use super::memory::Memory;
use super::outside::Outside;
use super::probes::{Probes, Watch};
use super::stop::{Flow, Reason, Stop, refusal};
use super::tasks::{Program, Wait};

/// So many steps go by between two looks at the limits.
const FUEL: u32 = 1 << 16;

/// How much a program may take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The bytes of its live objects and open files. irlsp needs two to three times as many.
    pub memory: u64,
    /// Calls that have not returned.
    pub depth: usize,
    /// Each call and each turn of a loop takes one or a few.
    pub steps: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: 1 << 30, depth: 200_000, steps: None }
    }
}

#[derive(Clone)]
pub(super) struct Frame<'m> {
    pub(super) code: Rc<Code<'m>>,
    /// Its first register.
    pub(super) base: usize,
    /// The action that is running, or the call that has not returned.
    pub(super) position: Position,
    /// Tells it from every other frame of the run.
    pub(super) serial: u64,
    pub(super) stack_height: usize,
    pub(super) guard_height: Height,
    pub(super) variable_arguments: Cell,
}

#[derive(Clone)]
pub(super) struct Machine<'m> {
    pub(super) linked: Linked<'m>,
    pub(super) memory: Memory,
    pub(super) library: Library,
    pub(super) outside: Outside<'m>,
    pub(super) limits: Limits,
    pub(super) frames: Vec<Frame<'m>>,
    pub(super) registers: Vec<Cell>,
    pub(super) program: Program,
    pub(super) waits: Vec<Wait>,
    pub(super) watch: Watch,
    /// The last registers of each function, by its first site, if [`Probes::values`] asks for them.
    pub(super) last_values: FxHashMap<Site, Vec<Cell>>,
    pub(super) frames_made: u64,
    pub(super) fuel: u32,
    /// The steps that will have been taken when the fuel is gone.
    granted: u64,
    cancelled: Option<&'m AtomicBool>,
}

impl<'m> Machine<'m> {
    pub(super) fn new(
        modules: &'m [&'m Module],
        outside: Outside<'m>,
        probes: Probes,
        limits: Limits,
        cancelled: Option<&'m AtomicBool>,
    ) -> Self {
        let (library, frames, registers, program, waits, last_values) = Default::default();
        Self {
            linked: Linked::new(modules, probes),
            memory: Memory::new(modules[0].types().data_layout(), limits.memory),
            library,
            outside,
            limits,
            frames,
            registers,
            program,
            waits,
            watch: Watch::new(),
            last_values,
            frames_made: 0,
            fuel: 0,
            granted: 0,
            cancelled,
        }
    }

    pub(super) fn frame(&mut self) -> &mut Frame<'m> {
        self.frames.last_mut().expect("an instruction runs in a frame")
    }

    /// The registers of the running function.
    pub(super) fn locals(&mut self) -> &mut [Cell] {
        let base = self.frame().base;
        &mut self.registers[base..]
    }

    pub(super) fn module(&mut self) -> &'m Module {
        self.linked.modules[self.frame().code.module]
    }

    pub(super) fn steps(&self) -> u64 {
        self.granted - u64::from(self.fuel)
    }

    pub(super) fn take_step(&mut self) -> Flow {
        if self.fuel == 0 {
            self.refuel()?;
        }
        self.fuel -= 1;
        Ok(())
    }

    fn refuel(&mut self) -> Flow {
        if self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(refusal("the run was cancelled"));
        }
        let most = self.limits.steps.unwrap_or(u64::MAX);
        if self.granted > most {
            return Err(refusal(format_args!("the program has passed the limit of {most} steps")));
        }
        self.fuel = (most - self.granted).saturating_add(1).min(FUEL.into()) as u32;
        self.granted += u64::from(self.fuel);
        self.flush()
    }

    /// Runs until the watch rings. Each way for the program to end is an error.
    pub(super) fn run(&mut self) -> Flow {
        loop {
            match self.run_frames() {
                Err(stop) if let Reason::Exit { status, is_orderly: true } = stop.reason => self.exit(status)?,
                outcome => return outcome,
            }
        }
    }

    fn run_frames(&mut self) -> Flow {
        loop {
            self.watch.depth = self.frames.len();
            let frame = self.frames.last_mut().expect("the program's task calls a function, or ends the run");
            let code = frame.code.clone();
            let outcome = stretch(
                &code,
                &mut self.registers[frame.base..],
                &mut self.memory,
                &mut frame.position,
                &mut self.fuel,
                &mut self.watch,
            );
            let position = frame.position;
            self.memory.site = code.site(position);
            if outcome? {
                return Ok(());
            }
            if self.fuel == 0 {
                self.refuel()?;
                continue;
            }
            match code.actions[position as usize] {
                Action::Call(index) => self.call(&code, &code.calls[index as usize])?,
                Action::Return { from, cells } => self.leave(from as usize, cells as usize)?,
                Action::General(index) => {
                    self.general(&code, code.sources[position as usize], &code.generals[index as usize])?
                }
                Action::Failure(index) => {
                    let (reason, message) = &code.failures[index as usize];
                    return Err(Stop::new(*reason, message));
                }
                _ => unreachable!("a stretch with fuel left ends at one of those"),
            }
        }
    }
}
