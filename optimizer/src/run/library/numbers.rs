//! Numbers from text, and the arithmetic of `<stdlib.h>`.

use ir_syntax::meaning::library::LibraryFunction::{self, *};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use super::strings::is_space;
use super::{Answer, Arguments, INVALID, RANGE_ERROR};
use crate::run::cell::{Cell, ones};
use crate::run::machine::Machine;
use crate::run::stop::{Flow, Undefined};

fn run_of(text: &[u8], start: usize, test: impl Fn(&u8) -> bool) -> usize {
    start + text.iter().skip(start).take_while(|byte| test(byte)).count()
}

fn has_at(text: &[u8], at: usize, word: &str) -> bool {
    text.get(at..at + word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}

/// Where the digits start, and whether a minus is before them.
fn after_sign(text: &[u8]) -> (usize, bool) {
    let start = run_of(text, 0, is_space);
    (start + usize::from(has_at(text, start, "+") || has_at(text, start, "-")), has_at(text, start, "-"))
}

/// The integer that a text starts with, and where it ends. A base of 0 lets a prefix choose.
pub(super) fn read_integer(text: &[u8], base: u32) -> Option<(i128, usize)> {
    let (start, is_negative) = after_sign(text);
    let (start, base) = match base {
        0 | 16 if has_at(text, start, "0x") && text.get(start + 2).is_some_and(u8::is_ascii_hexdigit) => {
            (start + 2, 16)
        }
        0 => (start, if has_at(text, start, "0") { 8 } else { 10 }),
        _ => (start, base),
    };
    let digits = text.iter().skip(start).map_while(|&byte| char::from(byte).to_digit(base));
    let value = digits.clone().fold(0i128, |high, digit| high.saturating_mul(base.into()).saturating_add(digit.into()));
    Some((if is_negative { -value } else { value }, start + digits.count())).filter(|&(_, end)| end > start)
}

pub(super) fn read_real(text: &[u8]) -> Option<(f64, usize)> {
    let (start, is_negative) = after_sign(text);
    let literal = |start: usize, is_digit: fn(&u8) -> bool, marker| {
        let whole = run_of(text, start, is_digit);
        let end = if has_at(text, whole, ".") { run_of(text, whole + 1, is_digit) } else { whole };
        let exponent = end + 1 + usize::from(has_at(text, end + 1, "+") || has_at(text, end + 1, "-"));
        let has_exponent = has_at(text, end, marker) && text.get(exponent).is_some_and(u8::is_ascii_digit);
        let has_digits = text.get(start..end)?.iter().any(is_digit);
        has_digits.then(|| (if has_exponent { run_of(text, exponent, u8::is_ascii_digit) } else { end }, has_exponent))
    };
    let written = |end: usize| String::from_utf8_lossy(&text[start..end]);
    let (size, end) = if let Some(word) = ["infinity", "inf", "nan"].into_iter().find(|word| has_at(text, start, word))
    {
        (word.parse().ok()?, start + word.len())
    } else if let Some((end, has_exponent)) =
        literal(start + 2, u8::is_ascii_hexdigit, "p").filter(|_| has_at(text, start, "0x"))
    {
        let value: Double = format!("{}{}", written(end), if has_exponent { "" } else { "p0" }).parse().ok()?;
        (f64::from_bits(value.to_bits() as u64), end)
    } else {
        let (end, _) = literal(start, u8::is_ascii_digit, "e")?;
        (written(end).parse().ok()?, end)
    };
    Some((if is_negative { -size } else { size }, end))
}

/// Whether a number that is written as neither has become infinite or zero.
fn is_out_of_range(written: &[u8], value: f64) -> bool {
    let marker = if has_at(written, after_sign(written).0, "0x") { b'p' } else { b'e' };
    let mut digits = written.iter().take_while(|byte| byte.to_ascii_lowercase() != marker);
    value.is_infinite() && written.iter().any(u8::is_ascii_digit)
        || value == 0.0 && digits.any(|&byte| byte.is_ascii_hexdigit() && byte != b'0')
}

impl Machine<'_> {
    pub(super) fn numbers(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        let width = arguments.call.result.shape.word().unwrap_or(64);
        let most = i128::from(ones(width) >> 1);
        Ok(Some(match function {
            Abs | Labs | Llabs => {
                let size = i128::from(arguments.int(0)?).abs();
                Undefined::Library.unless(size <= most, "the magnitude of the least number does not fit")?;
                (size as i64).into()
            }
            Srand => {
                self.library.random = arguments.size(0)?.wrapping_sub(1) & ones(32);
                0.into()
            }
            Rand => {
                // The constants are those of Knuth's MMIX.
                self.library.random =
                    self.library.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                Cell::number(self.library.random >> 33).into()
            }
            Atoi | Atol | Atoll => {
                let (value, _) = read_integer(&self.text(arguments, 0)?, 10).unwrap_or_default();
                Undefined::Library
                    .unless((-most - 1..=most).contains(&value), "the number in the text does not fit")?;
                (value as i64).into()
            }
            Strtol | Strtoll | Strtoul | Strtoull => {
                let Ok(base @ (0 | 2..=36)) = u32::try_from(arguments.int(2)?) else {
                    return self.fail(INVALID, Some(0.into()));
                };
                let (value, end) = read_integer(&self.text(arguments, 0)?, base).unwrap_or_default();
                self.set_end(arguments, end)?;
                let fitted = match function {
                    Strtol | Strtoll => value.clamp(-most - 1, most),
                    _ => Some(value).filter(|value| value.abs() <= ones(width).into()).unwrap_or(ones(width).into()),
                };
                if fitted == value { value as i64 } else { self.fail(RANGE_ERROR, fitted as i64)? }.into()
            }
            Atof | Strtod | Strtof | Strtold => {
                let text = self.text(arguments, 0)?;
                let (value, end) = read_real(&text).unwrap_or_default();
                if function != Atof {
                    self.set_end(arguments, end)?;
                }
                let value = if function == Strtof { (value as f32).into() } else { value };
                Answer::Real(if is_out_of_range(&text[..end], value) { self.fail(RANGE_ERROR, value)? } else { value })
            }
            _ => return Ok(None),
        }))
    }

    fn set_end(&mut self, arguments: Arguments<'_>, end: usize) -> Flow {
        let (start, place) = (arguments.get(0)?, arguments.get(1)?);
        if place.value == 0 {
            Ok(())
        } else {
            self.memory.set(place, self.memory.pointer_bytes, start.plus(end as u64))
        }
    }
}
