//! Accesses to memory, and what makes one undefined.

use std::ops::Range;

use ir_syntax::ir::DataLayout;

use super::cell::{Cell, Mark, Origin, Site, Tag, ones};
use super::guards::{Guards, Use};
use super::object::{Contents, Kind, Object, PointerSize, State, count};
use super::shape::Shape;
use super::space::Space;
use super::stop::{Flow, Stop, Undefined, refusal, unmodelled};

#[derive(Clone)]
pub(super) struct Memory {
    pub(super) space: Space,
    pub(super) guards: Guards,
    pub(super) pointer_bytes: u64,
    pub(super) is_big_endian: bool,
    /// The instruction that is running. The inner loop passes its own instead.
    pub(super) site: Site,
    pub(super) pointers: PointerSize,
    scratch: Contents,
}

impl Memory {
    pub(super) fn new(layout: &DataLayout, limit: u64) -> Self {
        let spaces = [0, layout.alloca_address_space, layout.globals_address_space];
        let pointer_bytes = layout.pointer_bits(0).div_ceil(8);
        Self {
            space: Space::new(spaces.map(|space| layout.index_bits(space)).into_iter().min().unwrap_or(64), limit),
            guards: Guards::default(),
            pointer_bytes: pointer_bytes.into(),
            is_big_endian: layout.big_endian,
            site: Site(0),
            pointers: PointerSize(pointer_bytes.ilog2()),
            scratch: Contents::default(),
        }
    }

    pub(super) fn allocate(&mut self, kind: Kind, size: u64, align: u64) -> Flow<Cell> {
        self.space.allocate(kind, size, align, self.site)
    }

    /// The index of the object that a pointer belongs to, alive or not.
    pub(super) fn index_of(&self, pointer: Cell) -> Option<usize> {
        match self.guards.root(pointer.tag) {
            _ if !pointer.is_defined() => None,
            Tag::NONE => self.space.at(pointer.value),
            tag => self.space.tagged(tag, pointer.value),
        }
    }

    pub(super) fn object(&self, pointer: Cell) -> Option<&Object> {
        Some(&self.space.objects[self.index_of(pointer)?])
    }

    pub(super) fn object_mut(&mut self, pointer: Cell) -> Option<&mut Object> {
        self.index_of(pointer).map(|index| &mut self.space.objects[index])
    }

    pub(super) fn show_pointer(&self, pointer: Cell) -> String {
        let Some(object) = self.object(pointer) else {
            return if pointer.value == 0 { "null".to_owned() } else { format!("{:#x}", pointer.value) };
        };
        let (what, offset) = (object.describe(), pointer.value.wrapping_sub(object.base).cast_signed());
        format!("at offset {offset} of {what}{}", if object.state == State::Gone { ", which is gone" } else { "" })
    }

    /// The offset in its object of a place so far after a defined pointer, if only the bounds are still in doubt.
    #[inline(always)]
    fn plainly(&self, base: Cell, offset: u64, align: u64) -> Option<usize> {
        let object = self.space.objects.get(base.tag.index())?;
        if object.tag != base.tag || object.state != State::Live || self.guards.concern(base.tag) {
            return None;
        }
        let start = base.value.wrapping_sub(object.base).checked_add(offset)?;
        if base.plus(offset).value & (align - 1) == 0 { start.try_into().ok() } else { None }
    }

    /// The object and the bytes that an access reaches.
    pub(super) fn reach(&mut self, pointer: Cell, len: u64, align: u64, how: Use) -> Flow<(usize, Range<usize>)> {
        let address = pointer.demand(format_args!("the address that this {}", how.verb()))?;
        let found = self.index_of(pointer).map(|index| (index, &self.space.objects[index]));
        let usable = |object: &Object| object.state == State::Live && !(how == Use::Write && object.is_constant);
        match found.and_then(|(index, object)| Some((index, object, object.range(address, len)?))) {
            Some((index, object, range)) if usable(object) && address & (align - 1) == 0 => {
                if self.guards.concern(object.tag) && len > 0 {
                    self.guards.check(pointer.tag, object, &range, how)?;
                }
                Ok((index, range))
            }
            _ => Err(self.fault(pointer, len, align, how)),
        }
    }

    #[cold]
    pub(super) fn fault(&self, pointer: Cell, len: u64, align: u64, how: Use) -> Box<Stop> {
        const NULL_PAGE: u64 = 4096;
        let (verb, address, bytes) = (how.verb(), pointer.value, count(len, "byte"));
        let Some(object) = self.object(pointer) else {
            return match (address, self.guards.root(pointer.tag)) {
                (0, _) => Undefined::Null.stop(format_args!("this {verb} through a null pointer")),
                (..NULL_PAGE, Tag::NONE) => {
                    Undefined::Null.stop(format_args!("this {verb} at offset {address} from a null pointer"))
                }
                (_, Tag::NONE) => {
                    Undefined::Bounds.stop(format_args!("this {verb} at {address:#x}, where no object is alive"))
                }
                _ => Undefined::Lifetime.stop(format_args!("this {verb} an object whose lifetime ended long ago")),
            };
        };
        let (what, offset) = (object.describe(), address.wrapping_sub(object.base).cast_signed());
        object.annotate(match (&object.kind, object.state) {
            (Kind::Missing(name), _) => refusal(format_args!("`{name}` is declared, and no file defines it")),
            (Kind::Heap(_), State::Gone) => {
                Undefined::Lifetime.stop(format_args!("this {verb} {what}, which has been freed"))
            }
            (_, State::Gone | State::Dormant) => {
                Undefined::Lifetime.stop(format_args!("this {verb} {what} outside its lifetime"))
            }
            (Kind::Arguments, _) if object.range(address, len).is_none() => {
                Undefined::Bounds.stop("this takes more variable arguments than the call passed")
            }
            _ if object.range(address, len).is_none() => {
                Undefined::Bounds.stop(format_args!("this {verb} {bytes} at offset {offset} of {what}"))
            }
            _ if address & (align - 1) != 0 => Undefined::Alignment.stop(format_args!(
                "this {verb} with `align {align}` at offset {offset} of {what}, where the alignment is {}",
                1u64 << address.trailing_zeros()
            )),
            _ => Undefined::Constant.stop(format_args!("this writes to the constant {what}")),
        })
    }

    /// A load from there gives poison, where any other access is undefined.
    fn is_dead_slot(&self, pointer: Cell) -> bool {
        let is_dead = self.object(pointer).is_none_or(|object| object.state != State::Live);
        pointer.is_defined() && is_dead && self.space.is_on_stack(pointer.value)
    }

    /// `pointers` is this memory's own, as a constant.
    #[inline(always)]
    pub(super) fn load_plainly<const LEN: usize>(
        &self,
        base: Cell,
        offset: u64,
        align: u64,
        pointers: PointerSize,
    ) -> Option<Cell> {
        let start = self.plainly(base, offset, align)?;
        self.space.objects[base.tag.index()].read_plainly::<LEN>(start, pointers)
    }

    #[inline(always)]
    pub(super) fn store_plainly<const LEN: usize>(
        &mut self,
        base: Cell,
        offset: u64,
        align: u64,
        pointers: PointerSize,
        cell: Cell,
    ) -> Option<()> {
        let start = self.plainly(base, offset, align)?;
        self.space.objects[base.tag.index()].write_plainly::<LEN>(start, cell, pointers)
    }

    /// A little-endian load of up to 8 bytes.
    pub(super) fn load_word(&mut self, pointer: Cell, len: u64, align: u64, site: Site) -> Flow<Cell> {
        match self.reach(pointer, len, align, Use::Read) {
            Ok((index, range)) => Ok(self.space.objects[index].read(range, self.pointers, site)),
            Err(_) if self.is_dead_slot(pointer) => Ok(Cell::poison(Mark::new(Origin::DeadSlot, site))),
            Err(stop) => Err(stop),
        }
    }

    pub(super) fn store_word(&mut self, pointer: Cell, len: u64, align: u64, cell: Cell) -> Flow {
        let (index, range) = self.reach(pointer, len, align, Use::Write)?;
        self.space.objects[index].write(range, cell, self.pointers);
        Ok(())
    }

    /// Between the target's byte order and little-endian.
    fn ordered(&self, cell: Cell, len: usize) -> Cell {
        let swap = |word: u64| if self.is_big_endian { word.swap_bytes() >> (64 - 8 * len) } else { word };
        Cell { value: swap(cell.value), unset: swap(cell.unset), ..cell }
    }

    pub(super) fn load(&mut self, pointer: Cell, shape: &Shape, align: u64) -> Flow<Vec<Cell>> {
        let (index, range) = match self.reach(pointer, shape.size, align, Use::Read) {
            Err(_) if self.is_dead_slot(pointer) => {
                return Ok(vec![Cell::poison(Mark::new(Origin::DeadSlot, self.site)); shape.cells]);
            }
            reached => reached?,
        };
        self.read(&self.space.objects[index], range, shape)
    }

    /// What a load would give, with no rule checked and none told of it. `None` outside a live object.
    pub(super) fn peek(&self, pointer: Cell, shape: &Shape) -> Option<Vec<Cell>> {
        let object = self.object(pointer).filter(|object| object.state == State::Live)?;
        self.read(object, object.range(pointer.value, shape.size)?, shape).ok()
    }

    /// Each part of a pointer's object that is as large as a pointer.
    pub(super) fn words_in(&self, pointer: Cell) -> impl Iterator<Item = Cell> {
        let len = self.pointer_bytes as usize;
        self.object(pointer).into_iter().flat_map(move |object| {
            let word = move |index| object.read(index * len..(index + 1) * len, self.pointers, self.site);
            (0..object.bytes.len() / len).map(move |index| self.ordered(word(index), len))
        })
    }

    fn read(&self, object: &Object, range: Range<usize>, shape: &Shape) -> Flow<Vec<Cell>> {
        let read = |Piece { bytes, width, shift }| {
            let cell = self.ordered(object.read(bytes.clone(), self.pointers, self.site), bytes.len());
            let shift = shift.unwrap_or(0);
            Cell { value: cell.value >> shift, unset: cell.unset >> shift, ..cell }.truncated(width)
        };
        Ok(pieces(shape, range.start, self.is_big_endian)?.map(read).collect())
    }

    pub(super) fn store(&mut self, pointer: Cell, shape: &Shape, align: u64, cells: &[Cell]) -> Flow {
        let (index, range) = self.reach(pointer, shape.size, align, Use::Write)?;
        if shape.scalars.len() > 1 {
            // Padding loses its value.
            self.space.objects[index].fill(range.clone(), Cell::uninitialized(8, Mark::NONE), self.pointers);
        }
        for (Piece { bytes, width, shift }, &cell) in pieces(shape, range.start, self.is_big_endian)?.zip(cells) {
            let mut cell = self.ordered(cell, bytes.len());
            let object = &mut self.space.objects[index];
            if let Some(shift) = shift {
                // Poison is kept for whole bytes, so that of one element becomes unset bits, which spare the others.
                let (old, kept) = (object.read(bytes.clone(), self.pointers, self.site), !(u64::MAX << shift));
                let (value, unset) = if cell.poison.is_some() { (0, ones(width)) } else { (cell.value, cell.unset) };
                cell = Cell {
                    value: old.value & kept | value << shift,
                    unset: old.unset & kept | unset << shift,
                    ..Cell::ZERO
                };
            }
            object.write(bytes, cell, self.pointers);
        }
        Ok(())
    }

    /// An integer or a pointer of up to 8 bytes, for the C library.
    pub(super) fn get(&mut self, pointer: Cell, len: u64) -> Flow<Cell> {
        let (index, range) = self.reach(pointer, len, 1, Use::Read)?;
        Ok(self.ordered(self.space.objects[index].read(range, self.pointers, self.site), len as usize))
    }

    pub(super) fn set(&mut self, pointer: Cell, len: u64, cell: Cell) -> Flow {
        self.store_word(pointer, len, 1, self.ordered(cell, len as usize))
    }

    pub(super) fn fill(&mut self, pointer: Cell, len: u64, byte: Cell) -> Flow {
        if len > 0 {
            let (index, range) = self.reach(pointer, len, 1, Use::Write)?;
            self.space.objects[index].fill(range, byte, self.pointers);
        }
        Ok(())
    }

    pub(super) fn put(&mut self, pointer: Cell, bytes: &[u8]) -> Flow {
        if !bytes.is_empty() {
            let (index, range) = self.reach(pointer, bytes.len() as u64, 1, Use::Write)?;
            self.space.objects[index].put(range, bytes, self.pointers);
        }
        Ok(())
    }

    /// The two may overlap.
    pub(super) fn copy(&mut self, to: Cell, from: Cell, len: u64) -> Flow {
        if len > 0 {
            let (source, source_range) = self.reach(from, len, 1, Use::Read)?;
            let (target, target_range) = self.reach(to, len, 1, Use::Write)?;
            self.space.objects[source].copy_out(source_range, self.pointers, &mut self.scratch);
            self.space.objects[target].copy_in(target_range, self.pointers, &self.scratch);
        }
        Ok(())
    }

    /// The two must be apart, or the same.
    pub(super) fn copy_apart(&mut self, to: Cell, from: Cell, len: u64) -> Flow {
        self.copy(to, from, len)?;
        let distance = to.value.abs_diff(from.value);
        Undefined::Overlap.unless(
            distance == 0 || distance >= len,
            format_args!("this copies {len} bytes between places that are only {distance} apart"),
        )
    }

    /// Bytes whose values matter.
    pub(super) fn bytes(&mut self, pointer: Cell, len: u64) -> Flow<&[u8]> {
        if len == 0 {
            return Ok(&[]);
        }
        let (index, range) = self.reach(pointer, len, 1, Use::Read)?;
        let object = &self.space.objects[index];
        if let Some(at) = object.set[range.clone()].iter().position(|&set| set != u8::MAX) {
            let cell = object.read(range.start + at..range.start + at + 1, self.pointers, Site(0));
            cell.demand(format_args!("byte {at} of what this reads")).map_err(|stop| object.annotate(stop))?;
        }
        Ok(&object.bytes[range])
    }

    /// The bytes as they are, for output that nothing depends on. An unset bit is 0.
    pub(super) fn raw_bytes(&mut self, pointer: Cell, len: u64) -> Flow<&[u8]> {
        if len == 0 {
            return Ok(&[]);
        }
        let (index, range) = self.reach(pointer, len, 1, Use::Read)?;
        Ok(&self.space.objects[index].bytes[range])
    }

    /// The bytes before the first that `is_end` accepts, and `most` at most.
    pub(super) fn until(&mut self, pointer: Cell, most: u64, is_end: impl Fn(u8) -> bool) -> Flow<&[u8]> {
        let rest = |object: &Object| {
            Some(
                object
                    .bytes
                    .get(object.range(pointer.value, 0)?.start..)?
                    .iter()
                    .take(most as usize)
                    .take_while(|&&byte| !is_end(byte))
                    .count(),
            )
        };
        let len = self.object(pointer).and_then(rest).unwrap_or(0) as u64;
        Ok(&self.bytes(pointer, (len + 1).min(most))?[..len as usize])
    }

    /// A C string, without its zero.
    pub(super) fn text(&mut self, pointer: Cell) -> Flow<Vec<u8>> {
        Ok(self.until(pointer, u64::MAX, |byte| byte == 0)?.to_vec())
    }

    pub(super) fn put_text(&mut self, pointer: Cell, text: &[u8]) -> Flow {
        self.put(pointer, &[text, &[0]].concat())
    }
}

/// Where one cell of a value is in memory.
struct Piece {
    bytes: Range<usize>,
    width: u32,
    /// The first bit of a packed element.
    shift: Option<u32>,
}

fn pieces(shape: &Shape, start: usize, is_big_endian: bool) -> Flow<impl Iterator<Item = Piece>> {
    if shape.scalars.iter().any(|scalar| scalar.is_packed && (is_big_endian || scalar.width > 56)) {
        return Err(unmodelled("an access to such a vector of elements that are not whole bytes"));
    }
    Ok(shape.scalars.iter().flat_map(move |&scalar| {
        let (first, shift) = (start + (scalar.position / 8) as usize, (scalar.position % 8) as u32);
        scalar.words().enumerate().map(move |(index, width)| {
            let (len, all) = ((width + shift).div_ceil(8) as usize, scalar.width.div_ceil(8) as usize);
            let at = first + if is_big_endian { all - index * 8 - len } else { index * 8 };
            Piece { bytes: at..at + len, width, shift: scalar.is_packed.then_some(shift) }
        })
    }))
}
