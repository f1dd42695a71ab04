//! The address space: which objects there are, and where.
//!
//! A [`Tag`] is an index into the table of objects, and how often that entry has been reused. An entry waits before it
//! is reused, so that a report can still say what it was. Addresses are reused only when they run out.

use std::collections::{BTreeMap, VecDeque};

use super::cell::{Cell, Site, Tag};
use super::object::{Kind, Object, State, count};
use super::stop::{Flow, refusal};

const INDEX_BITS: u32 = 24;
/// The top bit of a tag is for `guards`.
const GENERATIONS: u32 = 1 << (31 - INDEX_BITS);
const REMEMBERED_SLOTS: usize = 64;
const REMEMBERED_BLOCKS: usize = 1 << 14;
/// What an object costs beyond its bytes, so that the limit also holds for many small ones.
const OVERHEAD: u64 = 128;

#[derive(Clone)]
pub(super) struct Space {
    pub(super) objects: Vec<Object>,
    /// The indices of the stack's objects, in order of address.
    stack: Vec<u32>,
    /// Those of all other live objects, by address.
    others: BTreeMap<u64, u32>,
    spare_slots: VecDeque<u32>,
    spare_blocks: VecDeque<u32>,
    next_address: u64,
    /// The end of the free addresses that start there.
    gap_end: u64,
    stack_start: u64,
    next_stack_address: u64,
    end: u64,
    pub(super) made: u64,
    used: u64,
    limit: u64,
}

impl Tag {
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        (self.0 % (1 << INDEX_BITS)) as usize
    }
}

impl Space {
    pub(super) fn new(address_bits: u32, limit: u64) -> Self {
        let end = 1u64 << address_bits.min(47);
        let stack_start = end / 4 * 3;
        // No pointer has its tag, so one with no provenance never takes a quick path.
        let mut nothing = Object::default();
        nothing.tag = Tag(1);
        Self {
            objects: vec![nothing],
            stack: Vec::new(),
            others: BTreeMap::new(),
            spare_slots: VecDeque::new(),
            spare_blocks: VecDeque::new(),
            next_address: (end / 256).clamp(1, 1 << 16),
            gap_end: stack_start,
            stack_start,
            next_stack_address: stack_start,
            end,
            made: 0,
            used: 0,
            limit,
        }
    }

    /// Counts bytes that the program holds against the limit.
    pub(super) fn reserve(&mut self, size: u64) -> Flow {
        let used = self.used.saturating_add(size);
        if used > self.limit {
            let (size, limit) = (count(size, "byte"), self.limit >> 20);
            return Err(refusal(format_args!(
                "{size} more would pass the limit of {limit} MiB on the program's memory"
            )));
        }
        self.used = used;
        Ok(())
    }

    /// About how many bytes a copy of it takes.
    pub(super) fn footprint(&self) -> u64 {
        2 * self.used + (self.objects.len() * size_of::<Object>()) as u64
    }

    pub(super) fn give_back(&mut self, size: u64) {
        self.used -= size;
    }

    pub(super) fn allocate(&mut self, kind: Kind, size: u64, align: u64, site: Site) -> Flow<Cell> {
        self.reserve(size)?;
        self.reserve(OVERHEAD)?;
        let is_stack = matches!(kind, Kind::Stack | Kind::Arguments);
        let base = self.place(is_stack, size, align).ok_or_else(|| refusal("the program has run out of addresses"))?;
        let (spare, waiting) = match is_stack {
            true => (&mut self.spare_slots, REMEMBERED_SLOTS),
            false => (&mut self.spare_blocks, REMEMBERED_BLOCKS),
        };
        let index = if spare.len() > waiting { spare.pop_front() } else { None }.unwrap_or(self.objects.len() as u32);
        if index as usize == self.objects.len() {
            if index == 1 << INDEX_BITS {
                return Err(refusal(format_args!("the program has passed the limit of {index} objects")));
            }
            self.objects.push(Object::default());
        }
        if is_stack {
            self.stack.push(index);
        } else {
            self.others.insert(base, index);
        }
        self.made += 1;
        let object = &mut self.objects[index as usize];
        let generation = ((object.tag.0 >> INDEX_BITS) + 1) % GENERATIONS;
        let tag = Tag(generation << INDEX_BITS | index);
        object.reset(size as usize);
        (object.tag, object.state, object.is_constant, object.kind) = (tag, State::Live, false, kind);
        (object.base, object.size, object.serial, object.made, object.ended) = (base, size, self.made, site, Site(0));
        Ok(Cell::pointer(base, tag))
    }

    /// An address that is no better aligned than was asked, so that no wrong `align` holds by luck.
    fn place(&mut self, is_stack: bool, size: u64, align: u64) -> Option<u64> {
        let fit = |next: u64, end: u64| {
            let base = next.checked_next_multiple_of(align)? | align;
            Some((base, base.checked_add(size + 1).filter(|&after| after < end)?))
        };
        let base;
        if is_stack {
            let top = || self.stack.last().map(|&top| &self.objects[top as usize]).map(|top| top.base + top.size + 1);
            (base, self.next_stack_address) =
                fit(self.next_stack_address, self.end).or_else(|| fit(top().unwrap_or(self.stack_start), self.end))?;
        } else {
            let ends = self.others.values().map(|&index| &self.objects[index as usize]).map(|it| it.base + it.size + 1);
            let gaps = ends.zip(self.others.keys().copied().skip(1).chain([self.stack_start]));
            let mut gaps = [(self.next_address, self.gap_end)].into_iter().chain(gaps);
            ((base, self.next_address), self.gap_end) = gaps.find_map(|(start, end)| Some((fit(start, end)?, end)))?;
        }
        Some(base)
    }

    fn end(&mut self, index: u32, site: Site) {
        let object = &mut self.objects[index as usize];
        (object.state, object.ended) = (State::Gone, site);
        object.release();
        self.used -= object.size + OVERHEAD;
    }

    pub(super) fn free(&mut self, index: usize, site: Site) {
        self.others.remove(&self.objects[index].base);
        self.end(index as u32, site);
        self.spare_blocks.push_back(index as u32);
    }

    pub(super) fn stack_height(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub(super) fn pop_stack(&mut self, height: usize, site: Site) {
        while self.stack.len() > height
            && let Some(index) = self.stack.pop()
        {
            self.end(index, site);
            self.spare_slots.push_back(index);
        }
    }

    pub(super) fn is_on_stack(&self, address: u64) -> bool {
        (self.stack_start..self.end).contains(&address)
    }

    /// The object that has the address, or ends at it.
    pub(super) fn at(&self, address: u64) -> Option<usize> {
        let index = if self.is_on_stack(address) {
            let after = self.stack.partition_point(|&index| self.objects[index as usize].base <= address);
            self.stack[after.checked_sub(1)?]
        } else {
            *self.others.range(..=address).next_back()?.1
        };
        self.objects[index as usize].range(address, 0).map(|_| index as usize)
    }

    /// `None` if the tag's entry has since been reused.
    pub(super) fn tagged(&self, tag: Tag, address: u64) -> Option<usize> {
        // When the generations have come round, only the address tells: as many objects have taken theirs meanwhile.
        let is_outdated = |object: &Object| {
            let distance = u64::from(GENERATIONS) * REMEMBERED_SLOTS as u64;
            object.serial > distance
                && self.is_on_stack(address)
                && object.base.abs_diff(address) > distance + object.size
        };
        self.objects.get(tag.index()).filter(|object| object.tag == tag && !is_outdated(object)).map(|_| tag.index())
    }
}
