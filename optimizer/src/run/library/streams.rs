//! `<stdio.h>`. An open file is held whole, and what has changed is stored when it is flushed or closed.

use std::io::{self, ErrorKind};

use ir_syntax::meaning::library::LibraryFunction;

use super::{Answer, Arguments, INVALID};
use crate::run::cell::Cell;
use crate::run::host::{Channel, Host};
use crate::run::library_state::{Standard, Stream};
use crate::run::machine::Machine;
use crate::run::object::{Kind, State};
use crate::run::stop::{Flow, Undefined, refusal};

/// glibc's macros look inside a `FILE`. Zeros tell them that its buffer is empty, so they call the library.
const FILE_SIZE: u64 = 216;
const END_OF_FILE: i64 = -1;
const BUFFER: usize = 1 << 13;
const BAD_STREAM: u64 = 9;

fn error_number(error: &io::Error) -> u64 {
    match error.kind() {
        ErrorKind::NotFound => 2,
        ErrorKind::PermissionDenied => 13,
        ErrorKind::IsADirectory => 21,
        _ => 5,
    }
}

fn error_text(number: i64) -> String {
    #[rustfmt::skip]
    let known = [
        (0, "Success"), (2, "No such file or directory"), (5, "Input/output error"), (9, "Bad file descriptor"),
        (12, "Cannot allocate memory"), (13, "Permission denied"), (17, "File exists"), (21, "Is a directory"),
        (22, "Invalid argument"), (33, "Numerical argument out of domain"), (34, "Numerical result out of range"),
    ];
    known.iter().find(|it| it.0 == number).map_or_else(|| format!("Unknown error {number}"), |it| it.1.to_owned())
}

impl Machine<'_> {
    pub(in crate::run) fn open_standard_streams(&mut self) -> Flow {
        let all = [
            (Standard::Input, "stdin", "__stdinp"),
            (Standard::Output, "stdout", "__stdoutp"),
            (Standard::Error, "stderr", "__stderrp"),
        ];
        for (standard, name, apples) in all {
            let reads = standard == Standard::Input;
            let file = self.open(Stream { standard: Some(standard), reads, writes: !reads, ..Stream::default() })?;
            self.library.streams.standard[standard as usize] = file;
            for variable in [name, apples].map(|name| self.linked.missing(name, &self.memory)).into_iter().flatten() {
                self.memory
                    .object_mut(variable)
                    .into_iter()
                    .for_each(|it| (it.kind, it.state) = (Kind::Library(name), State::Live));
                self.memory.set(variable, self.memory.pointer_bytes, file)?;
            }
        }
        Ok(())
    }

    pub(super) fn standard(&self, which: Standard) -> Cell {
        self.library.streams.standard[which as usize]
    }

    fn open(&mut self, stream: Stream) -> Flow<Cell> {
        self.memory.space.reserve(stream.bytes.len() as u64)?;
        let file = self.library_object("`FILE`", FILE_SIZE)?;
        self.library.streams.open.insert(file.value, stream);
        Ok(file)
    }

    pub(super) fn stream(&mut self, file: Cell) -> Flow<&mut Stream> {
        let complaint = || match file.value {
            0 => Undefined::Null.stop("this is given a null pointer as its stream"),
            _ => Undefined::Library.stop("this is given something that is no open stream"),
        };
        self.library.streams.open.get_mut(&file.value).ok_or_else(complaint)
    }

    fn print(&mut self, channel: Channel, bytes: &[u8]) -> Flow {
        self.outside
            .print(channel, bytes)
            .map_err(|error| refusal(format_args!("cannot write the program's output: {error}")))
    }

    /// Shows what has been written to standard output.
    pub(in crate::run) fn flush(&mut self) -> Flow {
        let pending = std::mem::take(&mut self.library.streams.pending);
        if pending.is_empty() { Ok(()) } else { self.print(Channel::Output, &pending) }
    }

    pub(in crate::run) fn close_all(&mut self) -> Flow {
        self.flush()?;
        let failure =
            self.library.streams.open.values_mut().filter_map(|stream| save(stream, &mut self.outside).err()).last();
        failure.map_or(Ok(()), |error| {
            Err(refusal(format_args!("cannot store a file that the program left open: {error}")))
        })
    }

    /// Whether it was written.
    pub(super) fn write(&mut self, file: Cell, bytes: &[u8]) -> Flow<bool> {
        let stream = self.stream(file)?;
        match stream.standard {
            _ if !stream.writes => {
                stream.has_failed = true;
                return self.fail(BAD_STREAM, false);
            }
            Some(Standard::Error) => self.flush().and_then(|()| self.print(Channel::Error, bytes))?,
            Some(_) => {
                self.library.streams.pending.extend(bytes);
                if self.library.streams.pending.len() > BUFFER {
                    self.flush()?;
                }
            }
            None if bytes.is_empty() => {}
            None => {
                let (len, start) =
                    (stream.bytes.len(), if stream.appends { stream.bytes.len() } else { stream.position });
                let end = start.saturating_add(bytes.len());
                self.memory.space.reserve(end.saturating_sub(len) as u64)?;
                let stream = self.library.streams.open.get_mut(&file.value).expect("it is open");
                stream.bytes.resize(len.max(end), 0);
                if stream.changed.end != start {
                    // What lies between two writes may be another stream's.
                    if let Err(error) = save(stream, &mut self.outside) {
                        stream.has_failed = true;
                        return self.fail(error_number(&error), false);
                    }
                    stream.changed.start = start;
                }
                stream.bytes[start..end].copy_from_slice(bytes);
                (stream.position, stream.changed.end) = (end, end);
            }
        }
        Ok(true)
    }

    pub(super) fn read_byte(&mut self, file: Cell) -> Flow<Option<u8>> {
        let stream = self.stream(file)?;
        if !stream.reads {
            stream.has_failed = true;
            return self.fail(BAD_STREAM, None);
        }
        if stream.standard.is_some()
            && stream.returned.is_empty()
            && stream.position == stream.bytes.len()
            && !stream.has_ended
        {
            self.flush()?;
            let (input, stream) = (self.outside.input(), self.stream(file)?);
            (stream.has_failed, stream.position, stream.bytes) = (input.is_err(), 0, input.unwrap_or_default());
        }
        Ok(self.stream(file)?.next_byte())
    }

    /// Up to `most` bytes, ending after any that `is_last` accepts.
    fn read(&mut self, file: Cell, most: u64, is_last: impl Fn(&Stream, u8) -> bool) -> Flow<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < most.min(self.limits.memory)
            && let Some(byte) = self.read_byte(file)?
        {
            bytes.push(byte);
            if is_last(self.stream(file)?, byte) {
                break;
            }
        }
        Ok(bytes)
    }

    fn open_file(&mut self, path: Vec<u8>, mode: &[u8]) -> Flow<Cell> {
        let (&first, both) = (mode.first().unwrap_or(&0), mode.contains(&b'+'));
        Undefined::Library.unless(b"rwa".contains(&first), "a file's mode starts with `r`, `w` or `a`")?;
        let bytes = match (first, self.outside.load(&path, if first == b'w' { 0 } else { self.limits.memory })) {
            (b'w', Ok(_)) if mode.contains(&b'x') => return self.fail(17, Cell::ZERO),
            (b'r', loaded) | (b'a', loaded @ Ok(_)) => loaded,
            (_, Err(error)) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => self.outside.store(&path, &[]).map(|()| Vec::new()),
        };
        let (reads, writes, appends) = (first == b'r' || both, first != b'r' || both, first == b'a');
        match bytes {
            Ok(bytes) => {
                let position = if reads { 0 } else { bytes.len() };
                self.open(Stream { path: Some(path), bytes, position, reads, writes, appends, ..Stream::default() })
            }
            Err(error) => self.fail(error_number(&error), Cell::ZERO),
        }
    }

    /// An open stream stays with its file when that gets another name, or none.
    fn follow(&mut self, old: &[u8], new: Option<&[u8]>) {
        for stream in self.library.streams.open.values_mut() {
            let has = |name: &[u8]| stream.path.as_ref().is_some_and(|own| components(own).eq(components(name)));
            if has(old) {
                stream.path = new.map(<[u8]>::to_vec);
            } else if new.is_some_and(has) {
                stream.path = None;
            }
        }
    }

    /// `getline`, which grows the caller's block.
    pub(super) fn read_line(&mut self, holder: Cell, room: Cell, file: Cell) -> Flow<i64> {
        let (line, word) = (self.read(file, u64::MAX, |_, byte| byte == b'\n')?, self.memory.pointer_bytes);
        let (mut block, needed) = (self.memory.get(holder, word)?, line.len() as u64 + 1);
        if block.demand("the line's block")? == 0 || self.memory.get(room, word)?.demand("the block's size")? < needed {
            block = self.realloc(block, needed)?;
            self.memory.set(holder, word, block)?;
            self.memory.set(room, word, Cell::number(needed))?;
        }
        if line.is_empty() { Ok(END_OF_FILE) } else { self.memory.put_text(block, &line).map(|()| line.len() as i64) }
    }

    fn status(&mut self, outcome: io::Result<()>) -> Flow<Answer> {
        outcome.map_or_else(|error| self.fail(error_number(&error), END_OF_FILE), |()| Ok(0)).map(Answer::from)
    }

    fn seek(&mut self, file: Cell, offset: i64, origin: i64) -> Flow<Answer> {
        let stream = self.stream(file)?;
        let origins = [0, stream.position.saturating_sub(stream.returned.len()), stream.bytes.len()];
        let position = origins.get(origin as usize).and_then(|start| start.checked_add_signed(offset as isize));
        let Some(position) = position.filter(|_| stream.standard.is_none()) else {
            return self.fail(INVALID, END_OF_FILE.into());
        };
        (stream.position, stream.has_ended, stream.returned) = (position, false, Vec::new());
        Ok(0.into())
    }

    pub(super) fn streams(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        use LibraryFunction::*;
        let [input, output, error] = self.library.streams.standard;
        let unless_failed = |is_written: bool, answer: i64| Answer::from(if is_written { answer } else { END_OF_FILE });
        Ok(Some(match function {
            Puts | Fputs => {
                let (text, file) =
                    (self.text(arguments, 0)?, if function == Puts { output } else { arguments.get(1)? });
                unless_failed(self.write(file, &[&text[..], if function == Puts { b"\n" } else { b"" }].concat())?, 1)
            }
            Putchar | Fputc | Putc => {
                let (byte, file) =
                    (arguments.size(0)? as u8, if function == Putchar { output } else { arguments.get(1)? });
                unless_failed(self.write(file, &[byte])?, byte.into())
            }
            Fwrite => {
                let (size, count) = (arguments.size(1)?, arguments.size(2)?);
                let bytes = self.memory.raw_bytes(arguments.get(0)?, size.saturating_mul(count))?.to_vec();
                Cell::number(if self.write(arguments.get(3)?, &bytes)? && size > 0 { count } else { 0 }).into()
            }
            Getchar | Fgetc | Getc => self
                .read_byte(if function == Getchar { input } else { arguments.get(0)? })?
                .map_or(END_OF_FILE, i64::from)
                .into(),
            Ungetc if arguments.int(0)? == END_OF_FILE || self.stream(arguments.get(1)?)?.returned.len() > BUFFER => {
                END_OF_FILE.into()
            }
            Ungetc => {
                let byte = arguments.size(0)? as u8;
                self.stream(arguments.get(1)?)?.unread(&[byte]);
                i64::from(byte).into()
            }
            Fgets => {
                let (buffer, room) = (arguments.get(0)?, arguments.int(1)?);
                let line = self.read(arguments.get(2)?, (room.max(1) - 1) as u64, |_, byte| byte == b'\n')?;
                if line.is_empty() && room != 1 {
                    Cell::ZERO
                } else {
                    self.memory.put_text(buffer, &line).map(|()| buffer)?
                }
                .into()
            }
            Fread => {
                let size = arguments.size(1)?;
                let bytes = self.read(arguments.get(3)?, size.saturating_mul(arguments.size(2)?), |_, _| false)?;
                self.memory.put(arguments.get(0)?, &bytes)?;
                Cell::number((bytes.len() as u64).checked_div(size).unwrap_or(0)).into()
            }
            Write
                if let Some(file) =
                    [(1, output), (2, error)].iter().find(|it| arguments.int(0).is_ok_and(|own| own == it.0)) =>
            {
                let bytes = self.memory.raw_bytes(arguments.get(1)?, arguments.size(2)?)?.to_vec();
                unless_failed(self.write(file.1, &bytes)?, bytes.len() as i64)
            }
            Read if arguments.int(0)? == 0 => {
                let bytes = self.read(input, arguments.size(2)?, |stream, _| stream.position == stream.bytes.len())?;
                self.memory.put(arguments.get(1)?, &bytes).map(|()| bytes.len() as i64)?.into()
            }
            Read | Write => self.fail(BAD_STREAM, END_OF_FILE.into())?,
            Fopen => {
                let (path, mode) = (self.text(arguments, 0)?, self.text(arguments, 1)?);
                self.open_file(path, &mode)?.into()
            }
            Tmpfile => self.open(Stream { reads: true, writes: true, ..Stream::default() })?.into(),
            Fflush if arguments.size(0)? == 0 => self.close_all().map(|()| 0)?.into(),
            Fflush | Fclose => {
                let file = arguments.get(0)?;
                self.flush()?;
                let mut stream = std::mem::take(self.stream(file)?);
                let outcome = save(&mut stream, &mut self.outside);
                if function == Fflush {
                    *self.stream(file)? = stream;
                } else {
                    self.library.streams.open.remove(&file.value);
                    self.memory.space.give_back(if stream.standard.is_none() { stream.bytes.len() as u64 } else { 0 });
                    self.memory
                        .index_of(file)
                        .into_iter()
                        .for_each(|index| self.memory.space.free(index, self.memory.site));
                }
                self.status(outcome)?
            }
            Setvbuf => self.stream(arguments.get(0)?).map(|_| 0)?.into(),
            Fseek => self.seek(arguments.get(0)?, arguments.int(1)?, arguments.int(2)?)?,
            Rewind => {
                self.stream(arguments.get(0)?)?.has_failed = false;
                self.seek(arguments.get(0)?, 0, 0)?
            }
            Ftell => self.stream(arguments.get(0)?).map(|it| it.position as i64 - it.returned.len() as i64)?.into(),
            Feof => i64::from(self.stream(arguments.get(0)?)?.has_ended).into(),
            Ferror => i64::from(self.stream(arguments.get(0)?)?.has_failed).into(),
            Clearerr => self
                .stream(arguments.get(0)?)
                .map(|it| (it.has_ended, it.has_failed) = (false, false))
                .map(|()| 0)?
                .into(),
            Remove => {
                let path = self.text(arguments, 0)?;
                let outcome = self.outside.remove(&path).map(|()| self.follow(&path, None));
                self.status(outcome)?
            }
            Rename => {
                let (old, new) = (self.text(arguments, 0)?, self.text(arguments, 1)?);
                let outcome = self.outside.rename(&old, &new).map(|()| self.follow(&old, Some(&new)));
                self.status(outcome)?
            }
            Strerror => {
                // Each known number has a place of its own, so one text outlasts the next call.
                let (number, all) = (arguments.int(0)?, self.own("table of errors' texts", 64 * 64, |_, _| Ok(()))?);
                let buffer = all.plus(number.cast_unsigned().min(63) * 64);
                self.memory.put_text(buffer, error_text(number).as_bytes()).map(|()| buffer)?.into()
            }
            Perror => {
                let (prefix, errno) =
                    (if arguments.size(0)? == 0 { Vec::new() } else { self.text(arguments, 0)? }, self.errno()?);
                let text = error_text(self.memory.get(errno, 4)?.value as i64);
                i64::from(self.write(
                    error,
                    &[&prefix[..], if prefix.is_empty() { b"" } else { b": " }, text.as_bytes(), b"\n"].concat(),
                )?)
                .into()
            }
            _ => return Ok(None),
        }))
    }
}

fn save(stream: &mut Stream, host: &mut dyn Host) -> io::Result<()> {
    let changed = std::mem::take(&mut stream.changed);
    let Some(path) = stream.path.as_ref().filter(|_| !changed.is_empty()) else { return Ok(()) };
    host.patch(path, (!stream.appends).then_some(changed.start), &stream.bytes[changed])
}

fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|&part| !matches!(part, b"" | b"."))
}
