//! From loading to the last exit handler.

use std::sync::atomic::AtomicBool;

use ir_syntax::Module;
use ir_syntax::ir::Const;
use smallvec::smallvec;

use super::cell::{Cell, Cells, signed};
use super::host::Host;
use super::machine::{Limits, Machine};
use super::outside::Outside;
use super::probes::Probes;
use super::report::{Ending, Report};
use super::show::Pointers;
use super::stop::{Flow, Reason, Stop, refusal};
use super::tasks::{Entry, Next, Task};

/// What to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// A function to call in place of `@main`, without its `@`.
    pub function: Option<Vec<u8>>,
    /// For `@main` its `argv`, and for another function its arguments as text.
    pub arguments: Vec<Vec<u8>>,
    pub limits: Limits,
    pub cancelled: Option<&'a AtomicBool>,
}

/// Links modules that have no errors, and runs them.
pub fn run(modules: &[&Module], settings: &Settings<'_>, host: &mut dyn Host) -> Ending {
    match Machine::start(modules, settings, host, Probes::default()) {
        Ok(mut machine) => machine.run_to_the_end(),
        Err(ending) => *ending,
    }
}

impl<'m> Machine<'m> {
    /// A machine that is about to run its first instruction.
    pub(super) fn start(
        modules: &'m [&'m Module],
        settings: &Settings<'m>,
        host: &'m mut dyn Host,
        probes: Probes,
    ) -> Result<Self, Box<Ending>> {
        let refused = |message: &str| Ending::Refused(Report { message: message.to_owned(), ..Report::default() });
        let outline =
            |module: &Module| (module.types().data_layout().big_endian, module.types().data_layout().pointer_bits(0));
        match modules {
            [] => Err(refused("there is nothing to run"))?,
            [first, ..] if modules.iter().any(|&it| outline(it) != outline(first)) => {
                Err(refused("the files differ in their byte order or the size of a pointer"))?
            }
            [first, ..] if outline(first).1 > 64 => Err(refused("irlsp cannot run pointers of over 64 bits"))?,
            _ => {}
        }
        let mut machine =
            Self::new(modules, Outside::new(host, probes.ticks), probes, settings.limits, settings.cancelled);
        match machine.load(settings) {
            Ok(()) => Ok(machine),
            Err(stop) => Err(machine.ending(*stop).into()),
        }
    }

    fn load(&mut self, settings: &Settings<'_>) -> Flow {
        self.linked.load(&mut self.memory)?;
        self.open_standard_streams()?;
        self.program.entry = Some(self.entry(settings)?);
        // Constructors run from the lowest priority up, and destructors the other way.
        self.program.constructors = self.listed("llvm.global_ctors")?.into_iter().rev().collect();
        self.program.destructors = self.listed("llvm.global_dtors")?;
        self.work_on(Task::Program, None)
    }

    pub(super) fn run_to_the_end(&mut self) -> Ending {
        loop {
            if let Err(stop) = self.run() {
                return self.end(stop);
            }
        }
    }

    /// Stores what the program has left open. A failure in that counts unless something had gone wrong before.
    pub(super) fn end(&mut self, stop: Box<Stop>) -> Ending {
        let failure = self.close_all().err().filter(|_| matches!(stop.reason, Reason::Exit { .. } | Reason::Returned));
        self.ending(*failure.unwrap_or(stop))
    }

    /// The program has called `exit`. Its frames stay under the handlers, and a second call ends it at once.
    pub(super) fn exit(&mut self, status: i32) -> Flow {
        let stop = Stop::new(Reason::Exit { status, is_orderly: false }, "");
        if self.program.end.is_some() {
            return Err(stop);
        }
        (self.program.end, self.program.is_in_entry) = (Some(stop), false);
        self.work_on(Task::Program, None)
    }

    pub(super) fn next_of_program(&mut self, result: Option<&[Cell]>) -> Flow<Next> {
        let entry = self.program.entry.clone().expect("loading has found it");
        if std::mem::take(&mut self.program.is_in_entry) {
            self.program.end = Some(self.end_after(&entry, result.unwrap_or_default())?);
        }
        let Some(end) = &self.program.end else {
            let constructor = self.program.constructors.pop().map(|it| Next::Call(it, Cells::new()));
            self.program.is_in_entry = constructor.is_none();
            return Ok(constructor.unwrap_or(Next::Call(entry.function, entry.arguments)));
        };
        let handler = self.library.exit_handlers.pop().map(|(it, argument)| Next::Call(it, smallvec![argument]));
        handler.or_else(|| Some(Next::Call(self.program.destructors.pop()?, Cells::new()))).ok_or_else(|| end.clone())
    }

    fn end_after(&self, entry: &Entry, result: &[Cell]) -> Flow<Box<Stop>> {
        let status = match result.first().zip(entry.result.word()) {
            _ if !entry.is_main => {
                return Ok(Stop::new(Reason::Returned, self.show(&entry.result, result, Pointers::Described)));
            }
            Some((status, width)) => signed(status.demand("the exit status")?, width.max(8)) as i32,
            None => 0,
        };
        Ok(Stop::new(Reason::Exit { status, is_orderly: false }, ""))
    }

    /// The functions of such a list, from the lowest priority up.
    fn listed(&mut self, list: &str) -> Flow<Vec<Cell>> {
        let mut all: Vec<(u128, usize, Const)> = Vec::new();
        for (index, module) in self.linked.modules.iter().enumerate() {
            let context = module.context();
            let entries = module.global(context.name(list)).and_then(|global| global.variable()?.initializer);
            for &entry in entries.map_or(&[][..], |entries| context[entries].parts()) {
                if let &[priority, function, ..] = context[entry].parts() {
                    all.push((context[priority].as_unsigned().unwrap_or(0), index, function));
                }
            }
        }
        all.sort_by_key(|entry| entry.0);
        let mut functions = Vec::new();
        for (_, index, function) in all {
            functions
                .extend(self.linked.constant(index, function, &mut self.memory)?.first().filter(|it| it.value != 0));
        }
        Ok(functions)
    }

    fn entry(&mut self, settings: &Settings<'_>) -> Flow<Entry> {
        let name = settings.function.as_deref().unwrap_or(b"main");
        let find =
            |(index, module): (usize, &&'m Module)| Some((index, module.function(module.context().name(name))?.value));
        let found = self.linked.modules.iter().enumerate().find_map(find);
        let address = found.and_then(|(index, it)| self.linked.address(self.linked.definition(index, it.name())?));
        let Some(((index, function), address)) = found.zip(address) else {
            return Err(refusal(format_args!("no file defines `@{}`", String::from_utf8_lossy(name))));
        };
        let (result, is_main) = (self.linked.shape(index, function.result_type())?, settings.function.is_none());
        let arguments = if is_main {
            let count = Cell::number(settings.arguments.len() as u64);
            smallvec![count, self.string_list(&settings.arguments)?, self.string_list(&[])?]
        } else {
            self.parse_arguments(index, function, &settings.arguments)?.into()
        };
        Ok(Entry { function: address, arguments, result, is_main })
    }
}
