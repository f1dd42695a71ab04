//! The work of each [`Quick`], for defined operands and accesses that are plainly right.
//!
//! Each is inlined into a function of its own for every operation and width, so little is left but the operation itself.
//! Cells are read and written field by field: copying a whole one just after writing its fields stalls the processor.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::addresses::Stride;
use super::cell::{Cell, Mark, Site};
use super::code::{Position, Quick, Register};
use super::concrete::Concrete;
use super::memory::Memory;
use super::object::PointerSize;
use crate::semantics::operations::integer;

/// A register's cell if it is defined, in a form from which the compiler can see that.
#[inline(always)]
pub(super) fn plain(registers: &[Cell], register: Register) -> Option<Cell> {
    let cell = registers.get(register as usize)?;
    if cell.is_defined() { Some(Cell::pointer(cell.value, cell.tag)) } else { None }
}

/// Poison is left to the action, which knows its site.
#[inline(always)]
fn domain() -> Concrete {
    Concrete::new(Site(0))
}

impl Quick {
    #[inline(always)]
    fn give(&self, cell: Cell, registers: &mut [Cell]) -> Option<Position> {
        if !cell.is_defined() {
            return None;
        }
        *registers.get_mut(self.to as usize)? = Cell::pointer(cell.value, cell.tag);
        Some(self.next)
    }

    #[inline(always)]
    fn pair(&self, registers: &[Cell], is_constant: bool) -> Option<[Cell; 2]> {
        let left = plain(registers, self.left)?;
        Some([left, if is_constant { Cell::number(self.number) } else { plain(registers, self.right)? }])
    }

    #[inline(always)]
    fn choose(&self, condition: Cell) -> Position {
        if condition.value != 0 {
            return self.taken;
        }
        // A real branch can be predicted, where a conditional move would wait for the condition.
        std::hint::black_box(());
        self.next
    }

    pub(super) fn copy(&self, registers: &mut [Cell], _: &mut Memory) -> Option<Position> {
        self.give(plain(registers, self.left)?, registers)
    }

    pub(super) fn store_slot(&self, registers: &mut [Cell], memory: &mut Memory) -> Option<Position> {
        if registers.get(self.to as usize)?.poison == Mark::DEAD { None } else { self.copy(registers, memory) }
    }

    pub(super) fn select(&self, registers: &mut [Cell], _: &mut Memory) -> Option<Position> {
        let chosen = if plain(registers, self.third)?.value != 0 { self.left } else { self.right };
        self.give(plain(registers, chosen)?, registers)
    }

    pub(super) fn branch(&self, registers: &mut [Cell], _: &mut Memory) -> Option<Position> {
        Some(self.choose(plain(registers, self.left)?))
    }

    #[inline(always)]
    pub(super) fn binary(
        &self,
        registers: &mut [Cell],
        (op, flags): (BinaryOp, Flags),
        width: u32,
        is_constant: bool,
    ) -> Option<Position> {
        let ([left, right], mut domain) = (self.pair(registers, is_constant)?, domain());
        let result = integer::binary(&mut domain, op, flags, &left.lane(width), &right.lane(width));
        if domain.is_defined() { self.give(Cell::of(result), registers) } else { None }
    }

    #[inline(always)]
    pub(super) fn compare(
        &self,
        registers: &mut [Cell],
        (test, width): (IntPredicate, u32),
        is_constant: bool,
    ) -> Option<Position> {
        let [left, right] = self.pair(registers, is_constant)?;
        let holds = integer::compare(&mut domain(), test, Flags::empty(), &left.lane(width), &right.lane(width));
        let holds = Cell::of(holds);
        self.give(holds, registers).map(|_| self.choose(holds))
    }

    #[inline(always)]
    pub(super) fn resize(&self, registers: &mut [Cell], cast: (CastOp, Flags, u32, u32)) -> Option<Position> {
        let (op, flags, old, new) = cast;
        let source = plain(registers, self.left)?.lane(old);
        self.give(Cell::of(integer::resize(&mut domain(), op, flags, &source, new)), registers)
    }

    /// `number` is the stride.
    #[inline(always)]
    pub(super) fn index(&self, registers: &mut [Cell], memory: &Memory, flags: Flags, width: u8) -> Option<Position> {
        let [base, index] = self.pair(registers, false)?;
        let stride = Stride { bytes: self.number, flags, index_width: width, width: 64 };
        self.give(memory.step_plainly(base, index.value, &stride)?, registers)
    }

    /// `number` is the distance, which the flags allow.
    pub(super) fn offset(&self, registers: &mut [Cell], memory: &mut Memory) -> Option<Position> {
        let stride = Stride { bytes: 1, flags: Flags::empty(), index_width: 64, width: 64 };
        self.give(memory.step_plainly(plain(registers, self.left)?, self.number, &stride)?, registers)
    }

    /// An access to a field is `number` bytes after `left`, and leaves that address in `third`.
    #[inline(always)]
    fn access<T>(
        &self,
        registers: &mut [Cell],
        is_field: bool,
        work: impl FnOnce(Cell, u64) -> Option<T>,
    ) -> Option<T> {
        let (base, offset) = (plain(registers, self.left)?, if is_field { self.number } else { 0 });
        let result = work(base, offset)?;
        if is_field {
            *registers.get_mut(self.third as usize)? = base.plus(offset);
        }
        Some(result)
    }

    #[inline(always)]
    pub(super) fn load<const LEN: usize>(
        &self,
        registers: &mut [Cell],
        memory: &Memory,
        pointers: PointerSize,
        is_field: bool,
    ) -> Option<Position> {
        let load = |base, offset| memory.load_plainly::<LEN>(base, offset, self.align.into(), pointers);
        self.give(self.access(registers, is_field, load)?, registers)
    }

    #[inline(always)]
    pub(super) fn store<const LEN: usize>(
        &self,
        registers: &mut [Cell],
        memory: &mut Memory,
        pointers: PointerSize,
        is_field: bool,
    ) -> Option<Position> {
        let cell = plain(registers, self.right)?;
        let store = |base, offset| memory.store_plainly::<LEN>(base, offset, self.align.into(), pointers, cell);
        self.access(registers, is_field, store).map(|()| self.next)
    }

    /// `llvm.memcpy` of 8 bytes, where that is a pointer's size. C assigns a small union that way.
    pub(super) fn transfer(&self, registers: &mut [Cell], memory: &mut Memory) -> Option<Position> {
        let ([to, from], align) = (self.pair(registers, false)?, self.align.into());
        if (1..8).contains(&to.value.abs_diff(from.value)) {
            return None;
        }
        let cell = memory.load_plainly::<8>(from, 0, align, PointerSize::EIGHT)?;
        memory.store_plainly::<8>(to, 0, align, PointerSize::EIGHT, cell).map(|()| self.next)
    }
}
