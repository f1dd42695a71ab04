//! Variable arguments. They are copied into one object, which is where each target's `va_list` looks once it has no
//! registers left. So the code that a front end writes in place of `va_arg` works too.

use ir_syntax::meaning::Architecture;

use super::cell::Cell;
use super::code::Call;
use super::machine::Machine;
use super::object::Kind;
use super::shape::Shape;
use super::stop::{Flow, Undefined};

const MAX_ALIGN: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ListFormat {
    /// `{ i32, i32, ptr, ptr }`, on x86-64.
    SystemV,
    /// `{ ptr, ptr, ptr, i32, i32 }`, on AArch64.
    Arm,
    Pointer,
}

impl Machine<'_> {
    fn list_format(&mut self, list: Cell) -> ListFormat {
        let triple = self.module().target();
        match triple.architecture() {
            _ if self.memory.pointer_bytes != 8 || triple.is_windows() => ListFormat::Pointer,
            Architecture::X86_64 => ListFormat::SystemV,
            Architecture::AArch64 if !triple.is_apple() => ListFormat::Arm,
            // The front end's own list shows what it had in mind.
            Architecture::Unstated if self.memory.object(list).is_some_and(|it| it.range(list.value, 24).is_some()) => {
                ListFormat::SystemV
            }
            _ => ListFormat::Pointer,
        }
    }

    /// Where an argument starts, at an offset or an address or after it.
    fn aligned(&mut self, next: u64, align: u64) -> u64 {
        let is_x86 = self.module().target().is(&[Architecture::X86]);
        let slot = self.memory.pointer_bytes;
        next.next_multiple_of(if is_x86 { slot } else { align.clamp(slot, MAX_ALIGN) })
    }

    /// Puts a call's arguments, but for the first few, on the stack.
    pub(super) fn pack(&mut self, call: &Call, fixed: usize, cells: &[Cell]) -> Flow<Cell> {
        let (mut offsets, mut end) = (Vec::new(), 0);
        let arguments = || call.arguments.iter().skip(fixed).map(|(_, argument)| argument);
        for argument in arguments() {
            let (size, align) = argument.copy.unwrap_or((argument.place.shape.size, argument.place.shape.align));
            offsets.push(self.aligned(end, align));
            end = self.aligned(offsets[offsets.len() - 1].saturating_add(size).min(u64::MAX / 2), 1);
        }
        let area = self.memory.allocate(Kind::Arguments, end, MAX_ALIGN)?;
        for (argument, offset) in arguments().zip(offsets) {
            let cells = &cells[argument.place.cells()];
            match argument.copy {
                Some((size, _)) => self.memory.copy(area.plus(offset), cells[0], size)?,
                None => self.memory.store(area.plus(offset), &argument.place.shape, 1, cells)?,
            }
        }
        Ok(area)
    }

    /// The field of a list that points at the next argument.
    fn cursor_field(&mut self, list: Cell) -> Cell {
        list.plus(if self.list_format(list) == ListFormat::SystemV { 8 } else { 0 })
    }

    pub(super) fn start_list(&mut self, list: Cell) -> Flow {
        const REGISTERS_USED_UP: [u64; 2] = [6 * 8, 6 * 8 + 8 * 16];
        let (area, format, field) = (self.frame().variable_arguments, self.list_format(list), self.cursor_field(list));
        Undefined::Call.unless(area != Cell::ZERO, "this function was given no variable arguments")?;
        self.memory.fill(list, format.size(self.memory.pointer_bytes), Cell::ZERO)?;
        if format == ListFormat::SystemV {
            self.memory.set(list, 4, Cell::number(REGISTERS_USED_UP[0]))?;
            self.memory.set(list.plus(4), 4, Cell::number(REGISTERS_USED_UP[1]))?;
        }
        self.memory.set(field, self.memory.pointer_bytes, area)
    }

    pub(super) fn copy_list(&mut self, to: Cell, from: Cell) -> Flow {
        let size = self.list_format(from).size(self.memory.pointer_bytes);
        self.memory.copy(to, from, size)
    }

    /// The next argument's address, for a list as the C library gets it: the pointer itself, or a struct's address.
    pub(super) fn cursor(&mut self, list: Cell) -> Flow<Cell> {
        if self.memory.object(list).is_some_and(|object| object.kind == Kind::Arguments) {
            return Ok(list);
        }
        let field = self.cursor_field(list);
        self.memory.get(field, self.memory.pointer_bytes)
    }

    /// The address of an argument, which the cursor moves past.
    pub(super) fn advance(&mut self, cursor: &mut Cell, size: u64, align: u64) -> Flow<Cell> {
        let next = cursor.demand("the list of variable arguments")?.min(u64::MAX / 2);
        let argument = Cell { value: self.aligned(next, align), ..*cursor };
        cursor.value = self.aligned(argument.value + size, 1);
        Ok(argument)
    }

    pub(super) fn next_argument(&mut self, list: Cell, shape: &Shape) -> Flow<Vec<Cell>> {
        let field = self.cursor_field(list);
        let mut cursor = self.memory.get(field, self.memory.pointer_bytes)?;
        let argument = self.advance(&mut cursor, shape.size, shape.align)?;
        let cells = self.memory.load(argument, shape, 1)?;
        self.memory.set(field, self.memory.pointer_bytes, cursor)?;
        Ok(cells)
    }
}

impl ListFormat {
    fn size(self, pointer_bytes: u64) -> u64 {
        match self {
            Self::SystemV => 24,
            Self::Arm => 32,
            Self::Pointer => pointer_bytes,
        }
    }
}
