//! The `printf` family, and what it shares with `scanf`.

use std::rc::Rc;

use ir_syntax::meaning::library::{CType, LibraryFunction};

use super::{Answer, Arguments};
use crate::run::cell::{Cell, ones, signed};
use crate::run::floats;
use crate::run::library_state::Standard;
use crate::run::machine::Machine;
use crate::run::shape::Shape;
use crate::run::stop::{Flow, Undefined, refusal, unmodelled};

/// Of one conversion's width and precision.
const MAX_FIELD: usize = u16::MAX as usize - 8;

/// What follows a `%`.
#[derive(Default)]
pub(super) struct Directive<'a> {
    pub(super) flags: &'a [u8],
    pub(super) width: Option<usize>,
    precision: Option<usize>,
    pub(super) length: &'a [u8],
    pub(super) letter: u8,
}

pub(super) fn take_while<'a>(text: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|byte| test(byte)).count()).unwrap_or_default()
}

pub(super) fn take_number(text: &mut &[u8]) -> Option<usize> {
    let digits = take_while(text, u8::is_ascii_digit);
    (!digits.is_empty()).then(|| String::from_utf8_lossy(digits).parse().unwrap_or(usize::MAX))
}

impl<'a> Directive<'a> {
    pub(super) fn take_ending(&mut self, format: &mut &'a [u8]) -> Flow {
        self.length = take_while(format, |byte| b"hlLqjzt".contains(byte));
        self.letter =
            *format.split_off_first().ok_or_else(|| Undefined::Library.stop("the format ends inside a conversion"))?;
        Ok(())
    }

    pub(super) fn unknown<T>(&self) -> Flow<T> {
        let text = [b"%", self.length, &[self.letter]].concat().escape_ascii().to_string();
        Err(match self.letter {
            b'$' | b'm' | b'c' | b's' | b'C' | b'S' | b'b' | b'B' => {
                unmodelled(format_args!("the conversion `{text}`"))
            }
            _ => Undefined::Library.stop(format_args!("`{text}` is no conversion")),
        })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")].iter().find(|it| it.0).map_or("", |it| it.1)
    }

    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool, out: &mut Vec<u8>) {
        let gap = self.width.unwrap_or(0).saturating_sub(prefix.len() + body.len());
        let (spaces, prefix) = (vec![b' '; gap], prefix.as_bytes());
        out.extend(match () {
            () if self.has(b'-') => [prefix, body, &spaces].concat(),
            () if self.has(b'0') && may_use_zeros => [prefix, &vec![b'0'; gap], body].concat(),
            () => [&spaces, prefix, body].concat(),
        });
    }

    fn integer(&self, value: u64, width: u32, out: &mut Vec<u8>) {
        let (is_alternative, number) = (self.has(b'#') && value != 0, signed(value, width));
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(number < 0), number.unsigned_abs().to_string()),
            b'u' => ("", value.to_string()),
            b'o' => ("", format!("{}{value:o}", if is_alternative { "0" } else { "" })),
            b'X' => (if is_alternative { "0X" } else { "" }, format!("{value:X}")),
            _ => (if is_alternative || self.letter == b'p' { "0x" } else { "" }, format!("{value:x}")),
        };
        let is_empty = value == 0 && self.precision == Some(0) && !(self.letter == b'o' && self.has(b'#'));
        let digits = format!("{:0>1$}", if is_empty { "" } else { &digits }, self.precision.unwrap_or(0));
        self.pad(prefix, digits.as_bytes(), self.precision.is_none(), out);
    }

    fn real(&self, value: f64, out: &mut Vec<u8>) {
        let (size, precision, letter) = (value.abs(), self.precision.unwrap_or(6), self.letter.to_ascii_lowercase());
        let scientific = |precision: usize| {
            let text = format!("{size:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let fixed = |precision: usize| (format!("{size:.precision$}"), String::new());
        let with_exponent = |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, suffix) = match letter {
            _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
            b'f' => fixed(precision),
            b'e' => with_exponent(scientific(precision)),
            b'a' => hexadecimal(size, self.precision),
            _ => match scientific(precision.max(1) - 1) {
                (_, exponent @ -4..) if exponent < precision.max(1) as i32 => {
                    fixed((precision.max(1) as i32 - 1 - exponent) as usize)
                }
                parts => with_exponent(parts),
            },
        };
        match (self.has(b'#'), digits.contains('.')) {
            (true, false) if value.is_finite() => digits.push('.'),
            (false, true) if letter == b'g' => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        let prefix = format!(
            "{}{}",
            self.sign(value.is_sign_negative()),
            if letter == b'a' && value.is_finite() { "0x" } else { "" }
        );
        let [prefix, body] =
            [prefix, digits + &suffix].map(|it| if letter == self.letter { it } else { it.to_uppercase() });
        self.pad(&prefix, body.as_bytes(), value.is_finite(), out);
    }
}

fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (stored, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & ones(52));
    let exponent = if size == 0.0 { 0 } else { stored.max(1) - 1023 };
    let kept = precision.unwrap_or(DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4));
    let whole = (u64::from(stored != 0) << 52 | fraction) as f64;
    let rounded = libm::ldexp(whole, -4 * DIGITS.saturating_sub(kept) as i32).round_ties_even() as u64;
    let digits = format!("{rounded:0>0$x}", kept.min(DIGITS) + 1);
    let (first, rest) = digits.split_at(1);
    (if kept == 0 { first.to_owned() } else { format!("{first}.{rest:0<kept$}") }, format!("p{exponent:+}"))
}

impl Machine<'_> {
    pub(super) fn formatted(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        use LibraryFunction::*;
        let at = match function {
            Printf | Vprintf | Scanf => 0,
            Fprintf | Vfprintf | Sprintf | Vsprintf | Fscanf | Sscanf => 1,
            Snprintf | Vsnprintf => 2,
            _ => return Ok(None),
        };
        let answer = self.with_format(arguments, at, function.is_variadic(), |machine, format, cursor| {
            if matches!(function, Scanf | Fscanf | Sscanf) {
                return machine.scan(function, arguments, format, cursor);
            }
            let text = machine.format(format, cursor)?;
            Ok(if machine.deliver(at, function, arguments, &text)? { text.len() as i64 } else { -1 })
        })?;
        Ok(Some(answer.into()))
    }

    /// Works on the format that is this argument, and the cursor of those after it.
    pub(super) fn with_format<T>(
        &mut self,
        arguments: Arguments<'_>,
        at: usize,
        is_variadic: bool,
        work: impl FnOnce(&mut Self, &[u8], Cell) -> Flow<T>,
    ) -> Flow<T> {
        let (format, height) = (self.text(arguments, at)?, self.memory.space.stack_height());
        let cursor = match is_variadic {
            true => self.pack(arguments.call, at + 1, arguments.cells)?,
            false => self.cursor(arguments.get(at + 1)?)?,
        };
        let answer = work(self, &format, cursor)?;
        self.memory.space.pop_stack(height, self.memory.site);
        Ok(answer)
    }

    fn deliver(&mut self, at: usize, function: LibraryFunction, arguments: Arguments<'_>, text: &[u8]) -> Flow<bool> {
        match (at, function) {
            (0, _) => return self.write(self.standard(Standard::Output), text),
            (_, LibraryFunction::Fprintf | LibraryFunction::Vfprintf) => return self.write(arguments.get(0)?, text),
            (1, _) => self.memory.put_text(arguments.get(0)?, text)?,
            _ => {
                if let Some(room) = arguments.size(1)?.checked_sub(1) {
                    self.memory.put_text(arguments.get(0)?, &text[..room.min(text.len() as u64) as usize])?;
                }
            }
        }
        Ok(true)
    }

    /// The size of the integer that a length modifier names.
    pub(super) fn integer_size(&mut self, length: &[u8]) -> u64 {
        match length {
            b"hh" => 1,
            b"h" => 2,
            b"" => 4,
            b"l" => self.module().c_types().ir_type(CType::Long).int_bits().map_or(8, |bits| u64::from(bits / 8)),
            b"z" | b"t" => self.memory.pointer_bytes,
            _ => 8,
        }
    }

    pub(super) fn take_argument(&mut self, cursor: &mut Cell, size: u64) -> Flow<Cell> {
        let place = self.advance(cursor, size, size)?;
        let cell = self.memory.get(place, size)?;
        if cell.unset == !ones(32) {
            return Err(Undefined::Library.stop("a conversion takes 64 bits, and its argument has 32"));
        }
        cell.demand("an argument of a conversion").map(|_| cell)
    }

    /// A `char` or a `short` comes as an `int`, whose other bits are not used. Front ends often pass none.
    fn take_integer(&mut self, cursor: &mut Cell, size: u64) -> Flow<u64> {
        if size >= 4 {
            return Ok(self.take_argument(cursor, size)?.value);
        }
        let place = self.advance(cursor, 4, 4)?;
        self.memory.get(place, 4)?.truncated(size as u32 * 8).demand("an argument of a conversion")
    }

    pub(super) fn format(&mut self, mut format: &[u8], mut cursor: Cell) -> Flow<Vec<u8>> {
        let mut out = Vec::new();
        loop {
            out.extend(take_while(&mut format, |&byte| byte != b'%'));
            if format.split_off_first().is_none() {
                return Ok(out);
            }
            let mut flags = take_while(&mut format, |byte| b"-+ #0'".contains(byte)).to_vec();
            let mut number = |format: &mut &[u8]| -> Flow<Option<i64>> {
                if take_while(format, |&byte| byte == b'*').is_empty() {
                    return Ok(take_number(format).map(|number| number.try_into().unwrap_or(i64::MAX)));
                }
                Ok(Some(signed(self.take_argument(&mut cursor, 4)?.value, 32)))
            };
            let width = number(&mut format)?;
            let has_precision = !take_while(&mut format, |&byte| byte == b'.').is_empty();
            let precision = if has_precision { number(&mut format)?.unwrap_or(0).try_into().ok() } else { None };
            flags.extend(width.filter(|&width| width < 0).map(|_| b'-'));
            let mut directive = Directive {
                flags: &flags,
                width: width.map(|it| it.unsigned_abs() as usize),
                precision,
                ..Directive::default()
            };
            let mut rest = format;
            directive.take_ending(&mut rest)?;
            format = &format[format.len() - rest.len()..];
            if directive.width.max(precision.filter(|_| directive.letter != b's')) > Some(MAX_FIELD)
                || out.len() as u64 > self.limits.memory
            {
                return Err(refusal(format_args!("a conversion's width or precision passes the limit of {MAX_FIELD}")));
            }
            self.convert(&directive, &mut cursor, &mut out)?;
        }
    }

    fn convert(&mut self, directive: &Directive<'_>, cursor: &mut Cell, out: &mut Vec<u8>) -> Flow {
        let (size, word) = (self.integer_size(directive.length), self.memory.pointer_bytes);
        match (directive.letter, directive.length) {
            (b'%', _) => out.push(b'%'),
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', _) => {
                let width = size as u32 * 8;
                directive.integer(self.take_integer(cursor, size)?, width, out);
            }
            (b'p', _) => match self.take_argument(cursor, word)?.value {
                0 => directive.pad("", b"(nil)", false, out),
                address => directive.integer(address, 64, out),
            },
            (b'c', b"") => directive.pad("", &[self.take_integer(cursor, 1)? as u8], false, out),
            (b's', b"") => {
                let (text, most) =
                    (self.take_argument(cursor, word)?, directive.precision.map_or(u64::MAX, |it| it as u64));
                directive.pad("", self.memory.until(text, most, |byte| byte == 0)?, false, out);
            }
            (b'n', _) => {
                let place = self.take_argument(cursor, word)?;
                self.memory.set(place, size, Cell::number(out.len() as u64))?;
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', length) => {
                let shape = self.real_shape(if length == b"L" { CType::LongDouble } else { CType::Double })?;
                let place = self.advance(cursor, shape.size, shape.align)?;
                let cells = self.memory.load(place, &shape, 1)?;
                let is_passed = cells.iter().all(|cell| cell.unset == 0);
                Undefined::Library.unless(
                    is_passed,
                    "a conversion takes a `double`, and its argument is narrower or uninitialized",
                )?;
                cells[0].demand("an argument of a conversion")?;
                directive.real(floats::number_in(shape.scalars[0], &cells), out);
            }
            _ => return directive.unknown(),
        }
        Ok(())
    }

    pub(super) fn real_shape(&mut self, ty: CType) -> Flow<Rc<Shape>> {
        let (ty, module) = (self.module().c_types().ir_type(ty), self.frame().code.module);
        self.linked.shape(module, ty)
    }
}
