//! Ending, jumping, sorting, and the world outside. Time starts in the year 2000, and a step takes a nanosecond.

use ir_syntax::meaning::library::LibraryFunction;

use super::{Answer, Arguments};
use crate::run::cell::Cell;
use crate::run::machine::Machine;
use crate::run::stop::{Flow, Reason, Stop, refusal};
use crate::run::tasks::{Search, Sort, Task};
use crate::run::unwind::ABORT;

const START: u64 = 946_684_800;
const SECOND: u64 = 1_000_000_000;

impl Machine<'_> {
    pub(super) fn process(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        use LibraryFunction::*;
        let (word, now) = (self.memory.pointer_bytes, self.steps());
        Ok(Some(match function {
            Exit | ExitAtOnce => {
                return Err(Stop::new(
                    Reason::Exit { status: arguments.int(0)? as i32, is_orderly: function == Exit },
                    "",
                ));
            }
            Abort => return Err(Stop::new(Reason::Signal(ABORT), "the program has called `abort`")),
            AssertFail => {
                let condition = self.text(arguments, 0)?;
                return Err(Stop::new(
                    Reason::Signal(ABORT),
                    format_args!("the assertion `{}` has failed", String::from_utf8_lossy(&condition)),
                ));
            }
            Atexit => self.at_exit(arguments.get(0)?, Cell::ZERO)?,
            Setjmp | Sigsetjmp | PlainSetjmp => self.set_jump(arguments.get(0)?).map(|()| 0)?.into(),
            Longjmp => self.long_jump(arguments.get(0)?, arguments.get(1)?).map(|()| Answer::Jumped)?,
            ErrnoLocation => self.errno()?.into(),
            Getenv => self.text(arguments, 0).map(|_| 0)?.into(),
            System if arguments.size(0)? == 0 => 0.into(),
            System => return Err(refusal("a program that irlsp runs cannot start another")),
            Qsort => {
                let (base, count, size) = (arguments.get(0)?, arguments.size(1)?, arguments.size(2)?);
                match self.memory.raw_bytes(base, count.saturating_mul(size))? {
                    [] => 0.into(),
                    _ => {
                        self.memory.space.reserve(Sort::bytes(count))?;
                        Answer::Later(Task::Sort(Box::new(Sort::new(base, count, size, arguments.get(3)?))))
                    }
                }
            }
            Bsearch => Answer::Later(Task::Search(Box::new(Search {
                key: arguments.get(0)?,
                base: arguments.get(1)?,
                range: 0..arguments.size(2)?,
                size: arguments.size(3)?,
                compare: arguments.get(4)?,
            }))),
            Clock => Cell::number(now / 1000).into(),
            Time => {
                let (place, time) = (arguments.get(0)?, Cell::number(START + now / SECOND));
                if place.value != 0 {
                    self.memory.set(
                        place,
                        arguments.call.result.shape.word().map_or(word, |bits| bits.div_ceil(8).into()),
                        time,
                    )?;
                }
                time.into()
            }
            ClockGettime => self.put_time(arguments.get(1)?, 1).map(|()| 0)?.into(),
            Difftime => Answer::Real(arguments.int(0)? as f64 - arguments.int(1)? as f64),
            _ => return Ok(None),
        }))
    }

    /// The seconds, and then the rest in units of so many nanoseconds.
    pub(super) fn put_time(&mut self, place: Cell, unit: u64) -> Flow {
        let (word, now) = (self.memory.pointer_bytes, self.steps());
        self.memory.set(place, word, Cell::number(START + now / SECOND))?;
        self.memory.set(place.plus(word), word, Cell::number(now % SECOND / unit))
    }

    pub(super) fn at_exit(&mut self, handler: Cell, argument: Cell) -> Flow<Answer> {
        self.memory.space.reserve(size_of::<[Cell; 2]>() as u64)?;
        self.library.exit_handlers.push((handler, argument));
        Ok(0.into())
    }
}
