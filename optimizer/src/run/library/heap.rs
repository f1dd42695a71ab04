//! Allocation, in C and C++.

use ir_syntax::meaning::library::{Allocator, LibraryFunction};

use super::{Answer, Arguments, INVALID};
use crate::run::cell::Cell;
use crate::run::machine::Machine;
use crate::run::object::{Kind, State};
use crate::run::stop::{Flow, Undefined};

const ALIGN: u64 = 16;
const NO_MEMORY: u64 = 12;
/// Of the addresses that a 64-bit process gets.
const ADDRESS_BITS: u64 = 47;

fn words(allocator: Allocator) -> [&'static str; 2] {
    match allocator {
        Allocator::New => ["new", "delete"],
        Allocator::NewArray => ["new[]", "delete[]"],
        _ => ["malloc", "free"],
    }
}

impl Machine<'_> {
    pub(super) fn heap(&mut self, function: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        use LibraryFunction::*;
        let block = match (function, function.allocation(), function.frees()) {
            (Calloc, ..) => {
                let size = arguments.size(0)?.saturating_mul(arguments.size(1)?);
                let block = self.malloc(size, ALIGN)?;
                self.memory.fill(block, if block == Cell::ZERO { 0 } else { size }, Cell::ZERO).map(|()| block)?
            }
            (Malloc, ..) => self.malloc(arguments.size(0)?, ALIGN)?,
            (AlignedAlloc, ..) => self.malloc(arguments.size(1)?, arguments.size(0)?)?,
            (Realloc, ..) => self.realloc(arguments.get(0)?, arguments.size(1)?)?,
            (Strdup | Strndup, ..) => {
                let most = if function == Strdup { u64::MAX } else { arguments.size(1)? };
                let text = self.memory.until(arguments.get(0)?, most, |byte| byte == 0)?.to_vec();
                let copy = self.malloc(text.len() as u64 + 1, ALIGN)?;
                self.memory.put_text(copy, &text).map(|()| copy)?
            }
            (_, Some(allocation), _) if allocation.allocator != Allocator::Malloc => {
                let align = if function == NewAligned { arguments.size(1)? } else { ALIGN };
                Undefined::Library.unless(align.is_power_of_two(), "the alignment is no power of two")?;
                self.memory.allocate(Kind::Heap(allocation.allocator), arguments.size(0)?, align)?
            }
            (_, None, Some((index, allocator))) => self.free(arguments.get(index)?, allocator).map(|()| Cell::ZERO)?,
            _ => return Ok(None),
        };
        Ok(Some(block.into()))
    }

    /// A size that no machine could give fails as it would there. One that only passes the limit stops the run.
    pub(in crate::run) fn malloc(&mut self, size: u64, align: u64) -> Flow<Cell> {
        match () {
            () if !align.is_power_of_two() => self.fail(INVALID, Cell::ZERO),
            () if size >> (self.memory.pointer_bytes * 8 - 1).min(ADDRESS_BITS) != 0 => {
                self.fail(NO_MEMORY, Cell::ZERO)
            }
            () => self.memory.allocate(Kind::Heap(Allocator::Malloc), size, align.max(ALIGN)),
        }
    }

    /// `posix_memalign`, whose result is the number of its error.
    pub(super) fn aligned_block(&mut self, holder: Cell, align: u64, size: u64) -> Flow<u64> {
        let word = self.memory.pointer_bytes;
        if !align.is_power_of_two() || align < word {
            return Ok(INVALID);
        }
        let block = self.malloc(size, align)?;
        if block == Cell::ZERO { Ok(NO_MEMORY) } else { self.memory.set(holder, word, block).map(|()| 0) }
    }

    pub(super) fn realloc(&mut self, old: Cell, size: u64) -> Flow<Cell> {
        if old.value == 0 {
            return self.malloc(size, ALIGN);
        }
        let index = self.block(old, Allocator::Malloc)?;
        let new = if size == 0 { Cell::ZERO } else { self.malloc(size, ALIGN)? };
        if size == 0 || new != Cell::ZERO {
            self.memory.copy(new, old, size.min(self.memory.space.objects[index].size))?;
            self.memory.space.free(index, self.memory.site);
        }
        Ok(new)
    }

    pub(in crate::run) fn free(&mut self, pointer: Cell, allocator: Allocator) -> Flow {
        if pointer.value != 0 {
            let index = self.block(pointer, allocator)?;
            self.memory.space.free(index, self.memory.site);
        }
        Ok(())
    }

    /// The index of the block, if it may be freed in this way.
    fn block(&self, pointer: Cell, allocator: Allocator) -> Flow<usize> {
        let Some(index) = self.memory.index_of(pointer) else {
            return Err(Undefined::Free.stop(format_args!("this frees {:#x}, where no block is alive", pointer.value)));
        };
        let object = &self.memory.space.objects[index];
        let message = match object.kind {
            Kind::Heap(_) if object.state == State::Gone => format!("this frees {} a second time", object.describe()),
            Kind::Heap(_) if object.base != pointer.value => {
                format!("this frees a pointer that is {}", self.memory.show_pointer(pointer))
            }
            Kind::Heap(own) if own == allocator => return Ok(index),
            Kind::Heap(own) => format!("this uses `{}` on a block from `{}`", words(allocator)[1], words(own)[0]),
            _ => format!("this frees what is not on the heap: {}", object.describe()),
        };
        Err(object.annotate(Undefined::Free.stop(message)))
    }
}
