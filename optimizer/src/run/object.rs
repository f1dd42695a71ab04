//! One allocation, and what is known of each of its bytes.

use std::ops::Range;

use ir_syntax::meaning::library::Allocator;

use super::cell::{Cell, Mark, Origin, Site, Tag, ones};
use super::stop::Stop;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Stack,
    /// The variable arguments of one call.
    Arguments,
    Heap(Allocator),
    Global(Box<str>),
    /// Declared, and defined nowhere.
    Missing(Box<str>),
    /// With its index among the program's functions.
    Function(Box<str>, usize),
    /// What a `blockaddress` points at.
    Label,
    /// The C library's own.
    Library(&'static str),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    Live,
    /// A stack slot outside its lifetime markers.
    Dormant,
    #[default]
    Gone,
}

#[derive(Clone, Default)]
pub(super) struct Object {
    pub(super) tag: Tag,
    pub(super) state: State,
    pub(super) is_constant: bool,
    pub(super) base: u64,
    pub(super) size: u64,
    pub(super) bytes: Vec<u8>,
    /// The bits that hold a value.
    pub(super) set: Vec<u8>,
    /// The provenance of each aligned pointer. Empty until one is stored.
    tags: Vec<Tag>,
    /// For each byte that is not set, whether it is poison. Empty until poison is stored.
    marks: Vec<Mark>,
    pub(super) kind: Kind,
    /// How many objects there had been before it.
    pub(super) serial: u64,
    pub(super) made: Site,
    pub(super) ended: Site,
}

/// Up to 8 bytes, in little-endian order.
#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn put_word(bytes: &mut [u8], value: u64) {
    let all = value.to_le_bytes();
    match bytes.len() {
        1 => bytes[0] = all[0],
        4 => bytes.copy_from_slice(&all[..4]),
        8 => bytes.copy_from_slice(&all),
        len => bytes.copy_from_slice(&all[..len]),
    }
}

/// A pointer takes 2 to this many bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PointerSize(pub(super) u32);

impl PointerSize {
    pub(super) const FOUR: Self = Self(2);
    pub(super) const EIGHT: Self = Self(3);

    /// The index of the tag, if the bytes are exactly an aligned pointer's.
    #[inline(always)]
    fn holding(self, range: &Range<usize>) -> Option<usize> {
        (range.len() == 1 << self.0 && range.start.trailing_zeros() >= self.0).then_some(range.start >> self.0)
    }

    #[inline(always)]
    fn touching(self, range: &Range<usize>) -> Range<usize> {
        range.start >> self.0..(range.end + (1 << self.0) - 1) >> self.0
    }
}

impl Object {
    /// Makes it hold so many bytes, with no value in any.
    pub(super) fn reset(&mut self, size: usize) {
        // Fresh zeros cost nothing until they are touched.
        for bytes in [&mut self.bytes, &mut self.set] {
            if size > bytes.capacity() {
                *bytes = vec![0; size];
            } else {
                bytes.clear();
                bytes.resize(size, 0);
            }
        }
        self.tags.clear();
        self.marks.clear();
    }

    pub(super) fn release(&mut self) {
        const WORTH_REUSING: usize = 256;
        if self.bytes.capacity() > WORTH_REUSING {
            (self.bytes, self.set, self.tags, self.marks) = Default::default();
        }
    }

    /// The place of so many bytes at an address, if they are all inside.
    #[inline(always)]
    pub(super) fn range(&self, address: u64, len: u64) -> Option<Range<usize>> {
        let start = address.wrapping_sub(self.base);
        (start <= self.size && len <= self.size - start).then(|| start as usize..(start + len) as usize)
    }

    /// Up to 8 bytes, in little-endian order.
    #[inline(always)]
    pub(super) fn read(&self, range: Range<usize>, pointers: PointerSize, site: Site) -> Cell {
        let value = word(&self.bytes[range.clone()]);
        let unset = word(&self.set[range.clone()]) ^ ones(range.len() as u32 * 8);
        if unset == 0 {
            return Cell::pointer(value, self.tag_in(&range, pointers));
        }
        let tag = Mark::new(Origin::UnwrittenMemory, site).as_tag();
        Cell { value, unset, tag, poison: self.poison_in(range) }
    }

    /// `None` unless the bytes are inside, and fully set.
    #[inline(always)]
    pub(super) fn read_plainly<const LEN: usize>(&self, start: usize, pointers: PointerSize) -> Option<Cell> {
        let range = start..start.wrapping_add(LEN);
        let (bytes, set) = (self.bytes.get(range.clone())?, self.set.get(range.clone())?);
        if word(set) == ones(LEN as u32 * 8) {
            Some(Cell::pointer(word(bytes), self.tag_in(&range, pointers)))
        } else {
            None
        }
    }

    /// Writes a defined cell. If it gives `None`, [`Self::write`] has to finish the work.
    #[inline(always)]
    pub(super) fn write_plainly<const LEN: usize>(
        &mut self,
        start: usize,
        cell: Cell,
        pointers: PointerSize,
    ) -> Option<()> {
        let range = start..start.wrapping_add(LEN);
        let bytes = self.bytes.get_mut(range.clone()).filter(|_| !self.is_constant)?;
        put_word(bytes, cell.value);
        put_word(self.set.get_mut(range.clone())?, u64::MAX);
        let tag = if pointers.holding(&range).is_some() { cell.tag } else { Tag::NONE };
        match self.tags.get_mut(start >> pointers.0) {
            Some(own) if start >> pointers.0 == (range.end - 1) >> pointers.0 => *own = tag,
            None if tag == Tag::NONE => {}
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn tag_in(&self, range: &Range<usize>, pointers: PointerSize) -> Tag {
        pointers.holding(range).and_then(|index| self.tags.get(index)).copied().unwrap_or_default()
    }

    fn poison_in(&self, range: Range<usize>) -> Mark {
        let marks = self.marks.get(range.clone()).unwrap_or_default().iter().zip(&self.set[range]);
        marks.filter(|(_, set)| **set == 0).fold(Mark::NONE, |all, (&mark, _)| all.or(mark))
    }

    #[inline(always)]
    pub(super) fn write(&mut self, range: Range<usize>, cell: Cell, pointers: PointerSize) {
        let set = if cell.poison.is_some() { 0 } else { !cell.unset };
        put_word(&mut self.bytes[range.clone()], cell.value & set);
        put_word(&mut self.set[range.clone()], set);
        if set != u64::MAX {
            self.mark(range.clone(), cell.poison);
        }
        match pointers.holding(&range) {
            Some(index) if cell.tag != Tag::NONE && set == u64::MAX => self.tags_mut(pointers)[index] = cell.tag,
            _ => self.forget_pointers(&range, pointers),
        }
    }

    fn mark(&mut self, range: Range<usize>, poison: Mark) {
        if poison.is_some() || !self.marks.is_empty() {
            self.marks.resize(self.bytes.len(), Mark::NONE);
            self.marks[range].fill(poison);
        }
    }

    #[inline(always)]
    fn tags_mut(&mut self, pointers: PointerSize) -> &mut [Tag] {
        if self.tags.is_empty() {
            self.tags.resize(pointers.touching(&(0..self.bytes.len())).end, Tag::NONE);
        }
        &mut self.tags
    }

    #[inline(always)]
    fn forget_pointers(&mut self, range: &Range<usize>, pointers: PointerSize) {
        match self.tags.get_mut(pointers.touching(range)) {
            Some([only]) => *only = Tag::NONE,
            Some(tags) => tags.fill(Tag::NONE),
            None => {}
        }
    }

    pub(super) fn fill(&mut self, range: Range<usize>, byte: Cell, pointers: PointerSize) {
        let set = if byte.poison.is_some() { 0 } else { !byte.unset as u8 };
        self.bytes[range.clone()].fill(byte.value as u8 & set);
        self.set[range.clone()].fill(set);
        self.forget_pointers(&range, pointers);
        self.mark(range, byte.poison);
    }

    pub(super) fn put(&mut self, range: Range<usize>, bytes: &[u8], pointers: PointerSize) {
        self.fill(range.clone(), Cell::ZERO, pointers);
        self.bytes[range].copy_from_slice(bytes);
    }

    /// Takes a copy of some bytes, with all that is known of them.
    pub(super) fn copy_out(&self, range: Range<usize>, pointers: PointerSize, copy: &mut Contents) {
        fn replace<T: Copy>(old: &mut Vec<T>, new: Option<&[T]>) {
            old.clear();
            old.extend_from_slice(new.unwrap_or_default());
        }
        let first = range.start.next_multiple_of(1 << pointers.0);
        copy.first_pointer = first - range.start;
        replace(&mut copy.tags, self.tags.get(first >> pointers.0..range.end >> pointers.0));
        replace(&mut copy.marks, self.marks.get(range.clone()));
        replace(&mut copy.bytes, self.bytes.get(range.clone()));
        replace(&mut copy.set, self.set.get(range));
    }

    pub(super) fn copy_in(&mut self, range: Range<usize>, pointers: PointerSize, copy: &Contents) {
        self.bytes[range.clone()].copy_from_slice(&copy.bytes);
        self.set[range.clone()].copy_from_slice(&copy.set);
        self.forget_pointers(&range, pointers);
        let first = range.start + copy.first_pointer;
        if !copy.tags.is_empty() && first.trailing_zeros() >= pointers.0 {
            self.tags_mut(pointers)[first >> pointers.0..][..copy.tags.len()].copy_from_slice(&copy.tags);
        }
        self.mark(range.clone(), Mark::NONE);
        if !copy.marks.is_empty() {
            self.marks.resize(self.bytes.len(), Mark::NONE);
            self.marks[range].copy_from_slice(&copy.marks);
        }
    }

    pub(super) fn describe(&self) -> String {
        let size = count(self.size, "byte");
        match &self.kind {
            Kind::Stack => format!("a stack slot of {size}"),
            Kind::Arguments => format!("the {size} of a call's variable arguments"),
            Kind::Heap(_) => format!("a heap block of {size}"),
            Kind::Global(name) => format!("`{name}` ({size})"),
            Kind::Missing(name) => format!("`{name}`"),
            Kind::Function(name, _) => format!("the function `{name}`"),
            Kind::Label => "the address of a block".to_owned(),
            Kind::Library(what) => format!("the C library's {what}"),
        }
    }

    /// Adds where it was made, and where it ended.
    pub(super) fn annotate(&self, stop: Box<Stop>) -> Box<Stop> {
        let stop = stop.note(self.made, "the object is allocated here");
        match (self.state, &self.kind) {
            (State::Live, _) => stop,
            (_, Kind::Heap(_)) => stop.note(self.ended, "it is freed here"),
            _ => stop.note(self.ended, "its lifetime ends here"),
        }
    }
}

/// Bytes on their way from one place to another.
#[derive(Clone, Default)]
pub(super) struct Contents {
    bytes: Vec<u8>,
    set: Vec<u8>,
    marks: Vec<Mark>,
    tags: Vec<Tag>,
    /// The offset of the pointer that has the first tag.
    first_pointer: usize,
}

pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
