//! `<string.h>` and `<ctype.h>`, in the C locale.

use std::cmp::Ordering;

use ir_syntax::meaning::Transfer;
use ir_syntax::meaning::library::LibraryFunction::{self, *};

use super::{Answer, Arguments};
use crate::run::cell::Cell;
use crate::run::machine::Machine;
use crate::run::stop::{Flow, Undefined};

type Test = fn(&u8) -> bool;

/// In the order of their bits in glibc's table.
const CLASSES: [(LibraryFunction, Test); 12] = [
    (Isupper, u8::is_ascii_uppercase),
    (Islower, u8::is_ascii_lowercase),
    (Isalpha, u8::is_ascii_alphabetic),
    (Isdigit, u8::is_ascii_digit),
    (Isxdigit, u8::is_ascii_hexdigit),
    (Isspace, is_space),
    (Isprint, |byte| (b' '..=b'~').contains(byte)),
    (Isgraph, u8::is_ascii_graphic),
    (Isblank, |byte| b" \t".contains(byte)),
    (Iscntrl, u8::is_ascii_control),
    (Ispunct, u8::is_ascii_punctuation),
    (Isalnum, u8::is_ascii_alphanumeric),
];

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn with_case(function: LibraryFunction, number: i64) -> i64 {
    let change = if matches!(function, Tolower | LowerTable) { u8::to_ascii_lowercase } else { u8::to_ascii_uppercase };
    u8::try_from(number).map_or(number, |byte| change(&byte).into())
}

fn pointer_at(start: Cell, offset: Option<usize>) -> Answer {
    offset.map_or(Cell::ZERO, |offset| start.plus(offset as u64)).into()
}

impl Machine<'_> {
    pub(super) fn strings(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        let is_zero = |byte| byte == 0;
        Ok(Some(match function {
            Memcpy | Memmove | Memset => {
                let kind = match function {
                    Memcpy => Transfer::Copy,
                    Memmove => Transfer::Move,
                    _ => Transfer::Fill,
                };
                self.transfer(kind, arguments.get(0)?, arguments.get(1)?, arguments.get(2)?)?;
                arguments.get(0)?.into()
            }
            Memcmp | Bcmp => {
                let (one, other, len) = (arguments.get(0)?, arguments.get(1)?, arguments.size(2)?);
                let first = self.memory.raw_bytes(one, len)?.to_vec();
                let differs = first.iter().zip(self.memory.raw_bytes(other, len)?).position(|(a, b)| a != b);
                // What comes after the first difference does not matter.
                let read = differs.map_or(len, |at| at as u64 + 1);
                self.memory.bytes(one, read)?;
                (first[..read as usize].cmp(self.memory.bytes(other, read)?) as i64).into()
            }
            Memchr => {
                let (start, wanted, len) = (arguments.get(0)?, arguments.size(1)? as u8, arguments.size(2)?);
                let before = self.memory.until(start, len, |byte| byte == wanted)?.len();
                pointer_at(start, Some(before).filter(|&before| (before as u64) < len))
            }
            Strlen => (self.memory.until(arguments.get(0)?, u64::MAX, is_zero)?.len() as i64).into(),
            Strnlen => (self.memory.until(arguments.get(0)?, arguments.size(1)?, is_zero)?.len() as i64).into(),
            Strcmp | Strcoll | Strncmp | Strcasecmp | Strncasecmp => {
                (self.compare_texts(function, arguments)? as i64).into()
            }
            Strcpy | Stpcpy | Strncpy | Strcat | Strncat => self.copy_text(function, arguments)?.into(),
            Strchr => {
                let (start, wanted) = (arguments.get(0)?, arguments.size(1)? as u8);
                let before = self.memory.until(start, u64::MAX, |byte| byte == wanted || byte == 0)?.len();
                let is_found = self.memory.bytes(start.plus(before as u64), 1)? == [wanted];
                pointer_at(start, is_found.then_some(before))
            }
            Strrchr => {
                let (text, wanted) = ([self.text(arguments, 0)?, vec![0]].concat(), arguments.size(1)? as u8);
                pointer_at(arguments.get(0)?, text.iter().rposition(|&byte| byte == wanted))
            }
            Strstr => {
                let (needle, start) = (self.text(arguments, 1)?, arguments.get(0)?);
                pointer_at(start, memchr::memmem::find(self.memory.until(start, u64::MAX, is_zero)?, &needle))
            }
            Strspn | Strcspn | Strpbrk => {
                let (set, start) = (self.text(arguments, 1)?, arguments.get(0)?);
                let len = self.span(start, &set, function == Strspn)?;
                match function {
                    Strpbrk => {
                        pointer_at(start, (self.memory.bytes(start.plus(len), 1)? != [0]).then_some(len as usize))
                    }
                    _ => len.cast_signed().into(),
                }
            }
            Strtok => {
                let rest = Some(arguments.get(0)?).filter(|given| given.value != 0).unwrap_or(self.library.next_token);
                let (token, rest) = self.token(rest, arguments.get(1)?)?;
                self.library.next_token = rest;
                token.into()
            }
            Tolower | Toupper => with_case(function, arguments.int(0)?).into(),
            ClassTable | LowerTable | UpperTable => self.character_table(function)?.into(),
            _ => {
                let Some((_, test)) = CLASSES.iter().find(|class| class.0 == function) else { return Ok(None) };
                let number = arguments.int(0)?;
                let complaint =
                    format_args!("`{}` takes an `unsigned char` or `EOF`, and gets {number}", arguments.name);
                Undefined::Library.unless((-1..=255).contains(&number), complaint)?;
                i64::from(u8::try_from(number).is_ok_and(|byte| test(&byte))).into()
            }
        }))
    }

    fn span(&mut self, start: Cell, set: &[u8], is_inside: bool) -> Flow<u64> {
        Ok(self.memory.until(start, u64::MAX, |byte| byte == 0 || set.contains(&byte) != is_inside)?.len() as u64)
    }

    fn compare_texts(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Ordering> {
        let most = if matches!(function, Strncmp | Strncasecmp) { arguments.size(2)? } else { u64::MAX };
        let (one, other) = (arguments.get(0)?, arguments.get(1)?);
        for offset in 0..most {
            let mut pair = [self.memory.bytes(one.plus(offset), 1)?[0], self.memory.bytes(other.plus(offset), 1)?[0]];
            if matches!(function, Strcasecmp | Strncasecmp) {
                pair.make_ascii_lowercase();
            }
            if pair[0] != pair[1] || pair[0] == 0 {
                return Ok(pair[0].cmp(&pair[1]));
            }
        }
        Ok(Ordering::Equal)
    }

    fn copy_text(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Cell> {
        let (start, from) = (arguments.get(0)?, arguments.get(1)?);
        let most = if matches!(function, Strncpy | Strncat) { arguments.size(2)? } else { u64::MAX };
        let to = if matches!(function, Strcat | Strncat) { start.plus(self.span(start, &[], false)?) } else { start };
        let text = self.memory.until(from, most, |byte| byte == 0)?.to_vec();
        let len = text.len() as u64;
        let (written, read) = (if function == Strncpy { most } else { len + 1 }, most.min(len + 1));
        self.memory.fill(to, written, Cell::ZERO)?;
        let is_apart = read == 0 || to.value + written <= from.value || from.value + read <= to.value;
        Undefined::Overlap.unless(is_apart, "this copies a string onto itself")?;
        self.memory.put(to, &text)?;
        Ok(if function == Stpcpy { to.plus(len) } else { start })
    }

    /// The next token or null, and what is left after it.
    pub(super) fn token(&mut self, rest: Cell, separators: Cell) -> Flow<(Cell, Cell)> {
        let separators = self.memory.text(separators)?;
        let start = rest.plus(self.span(rest, &separators, true)?);
        let (end, is_last) = self.cut(start, &separators)?;
        Ok((if end == start { Cell::ZERO } else { start }, end.plus((!is_last).into())))
    }

    /// Ends a string at its first separator. Gives its end, and whether it had none.
    pub(super) fn cut(&mut self, start: Cell, separators: &[u8]) -> Flow<(Cell, bool)> {
        let end = start.plus(self.span(start, separators, false)?);
        let is_last = self.memory.bytes(end, 1)? == [0];
        if !is_last {
            self.memory.put(end, &[0])?;
        }
        Ok((end, is_last))
    }

    /// glibc's macros index a table from -128 to 255, through a pointer to a pointer.
    fn character_table(&mut self, function: LibraryFunction) -> Flow<Cell> {
        let (size, word) = (if function == ClassTable { 2 } else { 4 }, self.memory.pointer_bytes);
        self.own(function.name(), word, |machine, holder| {
            let zero = machine.library_object("table of characters", 384 * size)?.plus(128 * size);
            for number in -128..256 {
                let has = |bit: &usize| u8::try_from(number).is_ok_and(|byte| CLASSES[*bit].1(&byte));
                let classes: u16 = (0..CLASSES.len()).filter(has).map(|bit| 1 << bit).sum();
                let place = zero.plus((number as u64).wrapping_mul(size));
                match function {
                    ClassTable => machine.memory.put(place, &classes.to_be_bytes())?,
                    _ => machine.memory.set(place, size, Cell::number(with_case(function, number) as u64))?,
                }
            }
            machine.memory.set(holder, word, zero)
        })
    }
}
