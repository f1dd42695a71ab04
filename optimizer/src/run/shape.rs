//! How a value of one type lies in registers and in memory.

use ir_syntax::ir::{Type, TypeTable};

use super::stop::{Flow, unmodelled};
use crate::semantics::operations::{Placed, placed_scalars};

pub(super) const MAX_LANES: usize = 1 << 16;
/// A wider integer would take too long to compute with.
const MAX_WIDTH: u32 = 1 << 16;

pub(super) type Scalar = Placed;

impl Scalar {
    pub(super) fn cells(self) -> usize {
        self.width.div_ceil(64) as usize
    }

    /// The width of each of its cells.
    pub(super) fn words(self) -> impl Iterator<Item = u32> {
        (0..self.width).step_by(64).map(move |low| (self.width - low).min(64))
    }
}

#[derive(Clone)]
pub(super) struct Shape {
    pub(super) ty: Type,
    pub(super) scalars: Vec<Scalar>,
    pub(super) cells: usize,
    /// How many bytes a store writes.
    pub(super) size: u64,
    pub(super) align: u64,
}

impl Shape {
    pub(super) fn new(types: &TypeTable, whole: Type) -> Flow<Self> {
        let refusal = || unmodelled(format_args!("a value of the type `{}`", types.context().show_type(whole)));
        let fits = |it: &Scalar| it.width <= if it.ty.is_ptr() || it.is_packed { 64 } else { MAX_WIDTH };
        let scalars = placed_scalars(types, whole, MAX_LANES).filter(|all| all.iter().all(fits)).ok_or_else(refusal)?;
        let cells = scalars.iter().map(|scalar| scalar.cells()).sum();
        let (size, align) = (types.store_size(whole).unwrap_or(0), types.align(whole).map_or(1, |it| it.bytes()));
        Ok(Self { ty: whole, scalars, cells, size, align })
    }

    /// The width of a scalar that takes one cell.
    pub(super) fn word(&self) -> Option<u32> {
        match self.scalars[..] {
            [only] if only.ty == self.ty && only.width <= 64 => Some(only.width),
            _ => None,
        }
    }

    /// Each scalar, with its part of a value's cells.
    pub(super) fn parts(&self) -> impl Iterator<Item = (Scalar, std::ops::Range<usize>)> {
        self.scalars.iter().scan(0, |next, &scalar| {
            let start = std::mem::replace(next, *next + scalar.cells());
            Some((scalar, start..*next))
        })
    }

    /// Whether a value of one can stand for a value of the other, which may be another module's.
    pub(super) fn matches(&self, other: &Self) -> bool {
        let outline = |scalar: &Scalar| (scalar.width, scalar.ty.is_float());
        self.scalars.iter().map(outline).eq(other.scalars.iter().map(outline))
    }
}
