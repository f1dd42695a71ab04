//! The `scanf` family.

use ir_syntax::meaning::library::{CType, LibraryFunction};

use super::Arguments;
use super::format::{Directive, take_number, take_while};
use super::numbers::{read_integer, read_real};
use super::strings::is_space;
use crate::run::cell::Cell;
use crate::run::floats;
use crate::run::library_state::{Standard, Stream};
use crate::run::machine::Machine;
use crate::run::stop::Flow;

/// A stream, or the text of `sscanf`.
enum Source {
    Open(Cell),
    Text(Stream),
}

struct Scanner<'a, 'm> {
    machine: &'a mut Machine<'m>,
    source: Source,
    cursor: Cell,
    read: usize,
    has_ended: bool,
}

impl Machine<'_> {
    pub(super) fn scan(
        &mut self,
        function: LibraryFunction,
        arguments: Arguments<'_>,
        format: &[u8],
        cursor: Cell,
    ) -> Flow<i64> {
        let source = match function {
            LibraryFunction::Scanf => Source::Open(self.standard(Standard::Input)),
            LibraryFunction::Fscanf => Source::Open(arguments.get(0)?),
            _ => Source::Text(Stream::reading(self.text(arguments, 0)?)),
        };
        Scanner { machine: self, source, cursor, read: 0, has_ended: false }.run(format)
    }
}

impl Scanner<'_, '_> {
    /// Up to `most` bytes that pass the test.
    fn take(&mut self, most: usize, test: impl Fn(&u8) -> bool) -> Flow<Vec<u8>> {
        let mut taken = Vec::new();
        while taken.len() < most {
            let next = match &mut self.source {
                Source::Open(stream) => self.machine.read_byte(*stream)?,
                Source::Text(stream) => stream.next_byte(),
            };
            self.has_ended = next.is_none();
            self.read += usize::from(next.is_some());
            match next {
                Some(byte) if test(&byte) => taken.push(byte),
                _ => return self.give_back(next.as_slice()).map(|()| taken),
            }
        }
        Ok(taken)
    }

    fn give_back(&mut self, bytes: &[u8]) -> Flow {
        self.read -= bytes.len();
        match &mut self.source {
            Source::Open(stream) => self.machine.stream(*stream)?.unread(bytes),
            Source::Text(stream) => stream.unread(bytes),
        }
        Ok(())
    }

    fn number<T>(&mut self, most: usize, read: impl Fn(&[u8]) -> Option<(T, usize)>) -> Flow<Option<T>> {
        let word = self.take(most, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))?;
        let found = read(&word);
        self.has_ended &= word.is_empty();
        self.give_back(&word[found.as_ref().map_or(0, |found| found.1)..])?;
        Ok(found.map(|found| found.0))
    }

    fn run(mut self, mut format: &[u8]) -> Flow<i64> {
        let mut stored = 0;
        while let Some(&byte) = format.split_off_first() {
            let is_percent = byte == b'%' && format.first() == Some(&b'%');
            if is_space(&byte) || is_percent {
                self.take(usize::MAX, is_space)?;
            }
            let matches = match byte {
                _ if is_space(&byte) => true,
                b'%' if !is_percent => {
                    let flags = take_while(&mut format, |&byte| byte == b'*');
                    let mut directive = Directive::default();
                    (directive.flags, directive.width) = (flags, take_number(&mut format));
                    directive.take_ending(&mut format)?;
                    let matches = self.convert(&directive, &mut format)?;
                    stored += i64::from(matches && flags.is_empty() && directive.letter != b'n');
                    matches
                }
                _ => {
                    format = &format[usize::from(is_percent)..];
                    !self.take(1, |&next| next == byte)?.is_empty()
                }
            };
            if !matches {
                return Ok(if stored == 0 && self.has_ended { -1 } else { stored });
            }
        }
        Ok(stored)
    }

    fn convert(&mut self, directive: &Directive<'_>, format: &mut &[u8]) -> Flow<bool> {
        let (letter, word) = (directive.letter, self.machine.memory.pointer_bytes);
        let most = directive.width.unwrap_or(if letter == b'c' { 1 } else { usize::MAX });
        if !b"c[n".contains(&letter) {
            self.take(usize::MAX, is_space)?;
        }
        let place = |scanner: &mut Self| match directive.flags {
            [] => scanner.machine.take_argument(&mut scanner.cursor, word).map(Some),
            _ => Ok(None),
        };
        match (letter, directive.length) {
            (b'c' | b's' | b'[', b"") => {
                let set = if letter == b'[' {
                    take_set(format)
                } else {
                    std::array::from_fn(|it| letter == b'c' || !is_space(&(it as u8)))
                };
                let text = self.take(most, |&byte| set[usize::from(byte)])?;
                if text.is_empty() {
                    return Ok(false);
                }
                let text = [&text[..], if letter == b'c' { &[] } else { &[0] }].concat();
                place(self)?.map_or(Ok(()), |place| self.machine.memory.put(place, &text))?;
            }
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'p' | b'n', length) => {
                let base = [(b'i', 0), (b'o', 8), (b'd', 10), (b'u', 10)]
                    .iter()
                    .find(|it| it.0 == letter)
                    .map_or(16, |it| it.1);
                let value = if letter == b'n' {
                    Some(self.read as i128)
                } else {
                    self.number(most, |it| read_integer(it, base))?
                };
                let Some(value) = value else { return Ok(false) };
                let size = if letter == b'p' { word } else { self.machine.integer_size(length) };
                place(self)?
                    .map_or(Ok(()), |place| self.machine.memory.set(place, size, Cell::number(value as u64)))?;
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', length) => {
                let Some(value) = self.number(most, read_real)? else { return Ok(false) };
                let shape = self.machine.real_shape(match length {
                    b"" => CType::Float,
                    b"l" => CType::Double,
                    _ => CType::LongDouble,
                })?;
                let cells = floats::cells_for(shape.scalars[0], value);
                place(self)?.map_or(Ok(()), |place| self.machine.memory.store(place, &shape, 1, &cells))?;
            }
            _ => return directive.unknown(),
        }
        Ok(true)
    }
}

/// What follows `%[`, up to its `]`.
fn take_set(format: &mut &[u8]) -> [bool; 256] {
    let is_inverse = format.first() == Some(&b'^');
    *format = &format[usize::from(is_inverse)..];
    let len = format.iter().skip(1).take_while(|&&byte| byte != b']').count() + 1;
    let members = format.split_off(..len).unwrap_or_default();
    format.split_off_first();
    let in_range = |byte: u8| members.windows(3).any(|it| it[1] == b'-' && (it[0]..=it[2]).contains(&byte));
    let is_named = |byte: u8| {
        if byte == b'-' { [members.first(), members.last()].contains(&Some(&byte)) } else { members.contains(&byte) }
    };
    std::array::from_fn(|byte| (is_named(byte as u8) || in_range(byte as u8)) != is_inverse)
}
