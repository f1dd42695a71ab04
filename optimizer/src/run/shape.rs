//! How a value of one type lies in registers and in memory.

use ir_syntax::ir::{Type, TypeKind, TypeTable};

use super::stop::{Flow, unmodelled};

pub(super) const MAX_LANES: usize = 1 << 16;
/// A wider integer would take too long to compute with.
const MAX_WIDTH: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub(super) ty: Type,
    pub(super) width: u32,
    /// From the start of the value, in bits.
    pub(super) position: u64,
    /// An element of a vector whose elements do not start on bytes.
    pub(super) is_packed: bool,
}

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
        let (mut scalars, mut work, mut steps) = (Vec::new(), vec![(whole, 0, false)], MAX_LANES as u64);
        while let Some((ty, position, is_packed)) = work.pop() {
            match types.resolve(ty) {
                TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token => {}
                kind @ (TypeKind::Struct { .. } | TypeKind::Array { .. } | TypeKind::Vector { .. }) => {
                    let count = types.element_count(ty).ok_or_else(refusal)?;
                    steps = steps.checked_sub(count).ok_or_else(refusal)?;
                    for index in (0..count).rev() {
                        let element = types.element_type(ty, index).ok_or_else(refusal)?;
                        let (offset, is_packed) = match kind {
                            TypeKind::Vector { .. } => types.bits(element).map(|bits| (index * bits, bits % 8 != 0)),
                            _ => types.element_offset(ty, index).and_then(|it| Some((it.checked_mul(8)?, false))),
                        }
                        .ok_or_else(refusal)?;
                        work.push((element, offset.saturating_add(position), is_packed));
                    }
                }
                TypeKind::Int(_) | TypeKind::Byte(_) | TypeKind::Float(_) | TypeKind::Ptr(_) => {
                    let most = if ty.is_ptr() || is_packed { 64 } else { MAX_WIDTH };
                    let width = types.bits(ty).filter(|&bits| bits <= most).ok_or_else(refusal)?;
                    steps = steps.checked_sub((width - 1) / 64).ok_or_else(refusal)?;
                    scalars.push(Scalar { ty, width: width as u32, position, is_packed });
                }
                _ => return Err(refusal()),
            }
        }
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
