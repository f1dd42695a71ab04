//! Ending, jumping, calling back, and the world outside. Time starts in the year 2000, and a step takes a nanosecond.

use std::cmp::Ordering;

use ir_syntax::meaning::library::{Allocator, LibraryFunction};

use super::{Answer, Arguments};
use crate::run::cell::{Cell, signed};
use crate::run::machine::Machine;
use crate::run::stop::{Flow, Reason, Stop, refusal};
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
            Qsort => self
                .sort(arguments.get(0)?, arguments.size(1)?, arguments.size(2)?, arguments.get(3)?)
                .map(|()| 0)?
                .into(),
            Bsearch => self.search(arguments)?.into(),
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
            ClockGettime => {
                self.memory.set(arguments.get(1)?, word, Cell::number(START + now / SECOND))?;
                self.memory.set(arguments.get(1)?.plus(word), word, Cell::number(now % SECOND)).map(|()| 0)?.into()
            }
            Difftime => Answer::Real(arguments.int(0)? as f64 - arguments.int(1)? as f64),
            _ => return Ok(None),
        }))
    }

    pub(super) fn at_exit(&mut self, handler: Cell, argument: Cell) -> Flow<Answer> {
        self.memory.space.reserve(size_of::<[Cell; 2]>() as u64)?;
        self.library.exit_handlers.push((handler, argument));
        Ok(0.into())
    }

    fn ask_order(&mut self, compare: Cell, pair: [Cell; 2]) -> Flow<Ordering> {
        let result = self.call_and_wait(compare, &pair)?;
        Ok(signed(result.first().unwrap_or(&Cell::ZERO).demand("the result of the comparison")?, 32).cmp(&0))
    }

    /// A stable merge sort, as glibc's has long been. The standard library's could panic on a wrong comparison.
    fn sort(&mut self, base: Cell, count: u64, size: u64, compare: Cell) -> Flow {
        let total = count.saturating_mul(size);
        if self.memory.raw_bytes(base, total)?.is_empty() {
            return Ok(());
        }
        let mut order: Vec<Cell> = (0..count).map(|index| base.plus(index * size)).collect();
        for run in (0..usize::BITS).map(|power| 1 << power).take_while(|&run| run < count as usize) {
            let mut merged = Vec::with_capacity(order.len());
            for pair in order.chunks(2 * run) {
                let (mut left, mut right) = pair.split_at(run.min(pair.len()));
                while let ([one, ..], [other, ..]) = (left, right) {
                    let side = if self.ask_order(compare, [*one, *other])?.is_le() { &mut left } else { &mut right };
                    merged.extend(side.split_off_first());
                }
                merged.extend(left.iter().chain(right));
            }
            order = merged;
        }
        let copy = self.malloc(total, 1)?;
        (0..).zip(order).try_for_each(|(index, element)| self.memory.copy(copy.plus(index * size), element, size))?;
        self.memory.copy(base, copy, total)?;
        self.free(copy, Allocator::Malloc)
    }

    fn search(&mut self, arguments: Arguments<'_>) -> Flow<Cell> {
        let (key, base, size, mut range) =
            (arguments.get(0)?, arguments.get(1)?, arguments.size(3)?, 0..arguments.size(2)?);
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let element = base.plus(middle.wrapping_mul(size));
            match self.ask_order(arguments.get(4)?, [key, element])? {
                Ordering::Less => range.end = middle,
                Ordering::Equal => return Ok(element),
                Ordering::Greater => range.start = middle + 1,
            }
        }
        Ok(Cell::ZERO)
    }
}
