//! Work of irlsp's own that calls the program's functions. It waits as data, so that nothing recurses.

use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

use super::cell::{Cell, Cells, Site};
use super::shape::Shape;
use super::stop::Stop;

#[derive(Clone)]
pub(super) struct Wait {
    pub(super) task: Task,
    /// How many frames there were before its call.
    pub(super) depth: usize,
    /// The call of the C library that began it.
    pub(super) site: Site,
}

#[derive(Clone)]
pub(super) enum Task {
    /// Its state is a [`Program`], which `exit` finds however deep it is called.
    Program,
    Sort(Box<Sort>),
    Search(Box<Search>),
    /// The end of an exception.
    Destroy {
        destructor: Cell,
        object: Cell,
    },
}

impl Task {
    /// What it holds of the limit on memory.
    pub(super) fn bytes(&self) -> u64 {
        if let Self::Sort(sort) = self { Sort::bytes(sort.order.len() as u64) } else { 0 }
    }
}

/// What a task does next.
pub(super) enum Next {
    Call(Cell, Cells),
    /// The call of the C library has this result.
    Done(Cell),
}

/// What is left to call. Each list has the next last.
#[derive(Clone, Default)]
pub(super) struct Program {
    pub(super) constructors: Vec<Cell>,
    pub(super) entry: Option<Entry>,
    pub(super) is_in_entry: bool,
    /// How the run ends, once the exit handlers and these are done.
    pub(super) end: Option<Box<Stop>>,
    pub(super) destructors: Vec<Cell>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) function: Cell,
    pub(super) arguments: Cells,
    pub(super) result: Rc<Shape>,
    /// Whether its result is the exit status.
    pub(super) is_main: bool,
}

/// A stable merge sort, as glibc's has long been.
#[derive(Clone)]
pub(super) struct Sort {
    pub(super) base: Cell,
    pub(super) size: u64,
    pub(super) compare: Cell,
    /// The indices of the elements. Each run of them is sorted.
    pub(super) order: Vec<u64>,
    run: usize,
    merged: Vec<u64>,
    /// What is left of the two runs that are being merged.
    sides: [Range<usize>; 2],
}

impl Sort {
    /// Its own, for so many elements.
    pub(super) fn bytes(count: u64) -> u64 {
        count.saturating_mul(size_of::<[u64; 2]>() as u64)
    }

    pub(super) fn new(base: Cell, count: u64, size: u64, compare: Cell) -> Self {
        Self { base, size, compare, order: (0..count).collect(), run: 1, merged: Vec::new(), sides: [0..0, 0..0] }
    }

    /// The two elements to compare next, given how the last two did.
    pub(super) fn next_pair(&mut self, last: Option<Ordering>) -> Option<[Cell; 2]> {
        let taken = last.and_then(|last| self.sides[usize::from(last.is_gt())].next());
        self.merged.extend(taken.map(|at| self.order[at]));
        while self.sides.iter().any(Range::is_empty) {
            self.sides.iter().for_each(|side| self.merged.extend(&self.order[side.clone()]));
            let len = self.order.len();
            if self.merged.len() == len {
                (self.order, self.run) = (std::mem::take(&mut self.merged), 2 * self.run);
                if self.run >= len {
                    return None;
                }
            }
            let [start, middle, end] = [0, 1, 2].map(|runs| len.min(self.merged.len() + runs * self.run));
            self.sides = [start..middle, middle..end];
        }
        Some(self.sides.each_ref().map(|side| self.base.plus(self.order[side.start] * self.size)))
    }
}

#[derive(Clone)]
pub(super) struct Search {
    pub(super) key: Cell,
    pub(super) base: Cell,
    pub(super) size: u64,
    pub(super) compare: Cell,
    pub(super) range: Range<u64>,
}

impl Search {
    pub(super) fn next(&mut self, last: Option<Ordering>) -> Next {
        let middle = |range: &Range<u64>| range.start.midpoint(range.end);
        let element = |index: u64| self.base.plus(index.wrapping_mul(self.size));
        match last {
            Some(Ordering::Equal) => return Next::Done(element(middle(&self.range))),
            Some(Ordering::Less) => self.range.end = middle(&self.range),
            Some(Ordering::Greater) => self.range.start = middle(&self.range) + 1,
            None => {}
        }
        match self.range.is_empty() {
            true => Next::Done(Cell::ZERO),
            false => Next::Call(self.compare, [self.key, element(middle(&self.range))][..].into()),
        }
    }
}
