//! The functions that only the interpreter knows.

use super::{Answer, Arguments, INVALID};
use crate::run::cell::{Cell, ones};
use crate::run::machine::Machine;
use crate::run::models::Extra;
use crate::run::stop::{Flow, Undefined, unmodelled};

const NO_TERMINAL: u64 = 25;
const LAST_SIGNAL: i64 = 64;
/// `SIGKILL` and `SIGSTOP`
const FIXED_SIGNALS: [i64; 2] = [9, 19];

impl Machine<'_> {
    pub(super) fn extra(&mut self, function: Extra, arguments: Arguments<'_>) -> Flow<Answer> {
        let (first, word) = (arguments.get(0)?, self.memory.pointer_bytes);
        Ok(match function {
            Extra::AlignedBlock => {
                self.aligned_block(first, arguments.size(1)?, arguments.size(2)?).map(Cell::number)?.into()
            }
            Extra::Line => self.read_line(first, arguments.get(1)?, arguments.get(2)?)?.into(),
            Extra::Token => {
                let state = arguments.get(2)?;
                let rest = if first.value == 0 { self.memory.get(state, word)? } else { first };
                let (token, rest) = self.token(rest, arguments.get(1)?)?;
                self.memory.set(state, word, rest).map(|()| token)?.into()
            }
            Extra::Field => self.field(first, arguments.get(1)?)?.into(),
            Extra::Zeros => self.memory.fill(first, arguments.size(1)?, Cell::ZERO).map(|()| 0)?.into(),
            Extra::Print { format, is_variadic } => {
                let text = self.with_format(arguments, format.into(), is_variadic, Self::format)?;
                let block = self.malloc(text.len() as u64 + 1, 1)?;
                self.memory.put_text(block, &text)?;
                self.memory.set(first, word, block).map(|()| text.len() as i64)?.into()
            }
            Extra::Descriptor => {
                let standard = self.stream(first)?.standard;
                (standard.ok_or_else(|| unmodelled("`fileno` on a file"))? as i64).into()
            }
            Extra::IsTerminal => self.fail(NO_TERMINAL, 0)?.into(),
            Extra::TimeOfDay if first.value == 0 => 0.into(),
            Extra::TimeOfDay => self.put_time(first, 1000).map(|()| 0)?.into(),
            Extra::Signal => match arguments.int(0)? {
                // No signal ever comes, so a handler is only kept for the next call.
                number @ 1..=LAST_SIGNAL if !FIXED_SIGNALS.contains(&number) => {
                    let all = self.own("table of signals' handlers", LAST_SIGNAL as u64 * word, |_, _| Ok(()))?;
                    let place = all.plus((number as u64 - 1) * word);
                    let old = self.memory.get(place, word)?;
                    self.memory.set(place, word, arguments.get(1)?).map(|()| old)?.into()
                }
                _ => self.fail(INVALID, -1)?.into(),
            },
            Extra::Divide => self.divide(arguments)?,
        })
    }

    /// `strsep`
    fn field(&mut self, holder: Cell, separators: Cell) -> Flow<Cell> {
        let word = self.memory.pointer_bytes;
        let start = self.memory.get(holder, word)?;
        if start.demand("the rest of the string")? != 0 {
            let separators = self.memory.text(separators)?;
            let (end, is_last) = self.cut(start, &separators)?;
            self.memory.set(holder, word, if is_last { Cell::ZERO } else { end.plus(1) })?;
        }
        Ok(start)
    }

    /// A target gives the struct in one number, in two, or through a pointer, so it goes by way of memory.
    fn divide(&mut self, arguments: Arguments<'_>) -> Flow<Answer> {
        let shape = &arguments.call.result.shape;
        let first = usize::from(shape.cells == 0);
        let (dividend, divisor) = (i128::from(arguments.int(first)?), i128::from(arguments.int(first + 1)?));
        let width = arguments.scalar(first)?.0.width.min(64);
        let (size, most) = (u64::from(width.div_ceil(8)), i128::from(ones(width) >> 1));
        let quotient = dividend.checked_div(divisor).ok_or_else(|| Undefined::Division.stop("this divides by zero"))?;
        Undefined::Division.unless(quotient <= most, "this divides the least number by -1, which overflows")?;
        let place = if first == 1 { arguments.get(0)? } else { self.own("result of `div`", 16, |_, _| Ok(()))? };
        self.memory.set(place, size, Cell::number(quotient as u64))?;
        self.memory.set(place.plus(size), size, Cell::number((dividend % divisor) as u64))?;
        self.memory.load(place, shape, 1).map(Answer::Cells)
    }
}
