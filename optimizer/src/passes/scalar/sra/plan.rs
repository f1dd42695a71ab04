//! Where to cut an `alloca`, and the type of each piece.

use std::ops::Range;

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{CastOp, Inst, Op, Type, TypeKind, TypeTable};
use ir_syntax::meaning::Transfer;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::address::{Address, has_known_layout};
use crate::analysis::alias::is_simple_access;
use crate::analysis::objects::is_fixed_slot;
use crate::semantics::calls::{PlainTransfer, is_lifetime_marker};

use crate::semantics::program::Program;

const MAX_PIECES: usize = 64;
/// Beyond this, one `memcpy` or `memset` is better than an access for each piece.
const MAX_PIECES_IN_ACCESS: usize = 16;
/// In bytes: the widest piece that only transfers access, and the widest integer that is put together from pieces.
const WORD: u64 = 8;
const MAX_JOINED: u64 = 32;

pub(super) enum Verdict {
    /// It is always accessed directly and as one type.
    Whole,
    Split(Plan),
    Refused(&'static str),
}

#[derive(Default)]
pub(super) struct Plan {
    /// In order. Bytes that nothing accesses are in none.
    pub(super) pieces: Vec<Piece>,
    pub(super) accesses: Vec<Access>,
    /// Address computations and lifetime markers, each before those that use it.
    pub(super) leftovers: Vec<Inst>,
}

pub(super) struct Piece {
    pub(super) bytes: Range<u64>,
    pub(super) ty: Type,
}

pub(super) struct Access {
    pub(super) inst: Inst,
    pub(super) bytes: Range<u64>,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    /// A load or a store, with the scalars of its value.
    Value(SmallVec<[Leaf; 1]>),
    Fill,
    CopyIn,
    CopyOut,
}

pub(super) struct Leaf {
    pub(super) bytes: Range<u64>,
    pub(super) ty: Type,
    /// Its indices in the aggregate that is loaded or stored.
    pub(super) path: Vec<u32>,
    /// If it is one lane of the vector there, its index.
    pub(super) lane: Option<u32>,
}

type Outcome<T> = Result<T, &'static str>;

const ASSUMED: &str = "its offsets depend on the data layout, and the module has none that every LLVM reads alike";

const TOO_MANY: &str = "it would take too many values";
const MIXED: &str = "it is accessed as types that cannot be converted into each other";

impl Plan {
    pub(super) fn of(program: Program<'_>, editor: &Editor, alloca: Inst) -> Verdict {
        let (Op::Alloca { ty, .. }, true) = (editor.op(alloca), is_fixed_slot(editor, alloca)) else {
            return Verdict::Refused("it has a count, or the calling convention needs it");
        };
        let is_whole = |Use { inst, index }| match editor.op(inst) {
            Op::Load(_) => editor.ty(inst) == ty && is_simple_access(editor, inst),
            Op::Store(_) => index == 1 && editor.ty(editor.operand(inst, 0)) == ty && is_simple_access(editor, inst),
            _ => is_lifetime_marker(editor, inst),
        };
        if editor.uses(alloca).all(is_whole) {
            return Verdict::Whole;
        }
        let mut plan = Self::default();
        match plan.collect(program.types(), editor, alloca, ty).and_then(|()| plan.cut(program.types(), ty)) {
            Ok(()) => Verdict::Split(plan),
            Err(reason) => Verdict::Refused(reason),
        }
    }

    /// The pieces that make up some bytes.
    pub(super) fn within(&self, bytes: &Range<u64>) -> Range<usize> {
        let before = |end: u64| self.pieces.partition_point(|piece| piece.bytes.start < end);
        before(bytes.start)..before(bytes.end)
    }

    fn collect(&mut self, types: &TypeTable, editor: &Editor, alloca: Inst, whole: Type) -> Outcome<()> {
        let size = types.size(whole).ok_or("its size is not fixed")?;
        let (mut pointers, mut transfers) = (vec![(alloca, 0)], FxHashSet::default());
        while let Some((pointer, start)) = pointers.pop() {
            for Use { inst, index } in editor.uses(pointer) {
                let (length, kind) = match (editor.op(inst), PlainTransfer::of(editor, inst)) {
                    (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast), _) => {
                        pointers.push((inst, offset_in(types, editor, alloca, whole, inst)?));
                        self.leftovers.push(inst);
                        continue;
                    }
                    _ if is_lifetime_marker(editor, inst) => {
                        self.leftovers.push(inst);
                        continue;
                    }
                    (Op::Store(_), _) if index == 0 => return Err("its address is stored"),
                    (Op::Load(_) | Op::Store(_), _) if !is_simple_access(editor, inst) => {
                        return Err("it has a volatile or atomic access");
                    }
                    (op @ (Op::Load(_) | Op::Store(_)), _) => {
                        let ty =
                            if let Op::Load(_) = op { editor.ty(inst) } else { editor.ty(editor.operand(inst, 0)) };
                        let mut leaves = SmallVec::new();
                        scalars(types, ty, start, &mut Vec::new(), &mut leaves)
                            .ok_or("it is accessed as a large aggregate")?;
                        (types.store_size(ty), Kind::Value(leaves))
                    }
                    (_, Some(transfer)) => {
                        if !transfers.insert(inst) {
                            return Err("it is copied onto itself");
                        }
                        if !has_known_layout(types, whole) {
                            return Err(ASSUMED);
                        }
                        let kind = match (transfer.kind, index) {
                            (Transfer::Fill, _) if editor.unsigned_constant(transfer.from).is_some() => Kind::Fill,
                            (Transfer::Fill, _) => return Err("it is filled with a byte that is not constant"),
                            (_, 1) => Kind::CopyIn,
                            _ => Kind::CopyOut,
                        };
                        (transfer.length, kind)
                    }
                    _ => return Err("its address is used for more than plain loads, stores and copies"),
                };
                let end = length.and_then(|length| start.checked_add(length)).filter(|&end| end <= size);
                self.accesses.push(Access { inst, bytes: start..end.ok_or("an access may go past its end")?, kind });
            }
        }
        Ok(())
    }

    fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.accesses.iter().flat_map(|access| if let Kind::Value(leaves) = &access.kind { &leaves[..] } else { &[] })
    }

    /// Poison stays in its lane in memory, and would spread through an integer. So a vector that is not always accessed
    /// whole and as itself is taken lane by lane.
    fn separate_lanes(&mut self, types: &TypeTable) -> Outcome<()> {
        let is_vector = |leaf: &&Leaf| types.context().vector_shape(leaf.ty).is_some();
        let vectors: FxHashSet<(Range<u64>, Type)> =
            self.leaves().filter(is_vector).map(|it| (it.bytes.clone(), it.ty)).collect();
        if vectors.len() > MAX_PIECES {
            return Err(TOO_MANY);
        }
        let is_mixed = |(bytes, ty): &&(Range<u64>, Type)| {
            let is_inside = |end: u64| bytes.start < end && end < bytes.end;
            let overlaps = |leaf: &&Leaf| leaf.bytes.start < bytes.end && bytes.start < leaf.bytes.end;
            self.leaves().filter(overlaps).any(|leaf| (&leaf.bytes, leaf.ty) != (bytes, *ty))
                || self.accesses.iter().any(|access| is_inside(access.bytes.start) || is_inside(access.bytes.end))
        };
        let mixed: FxHashSet<(Range<u64>, Type)> = vectors.iter().filter(is_mixed).cloned().collect();
        for access in &mut self.accesses {
            let Kind::Value(leaves) = &mut access.kind else { continue };
            for leaf in std::mem::take(leaves) {
                if mixed.contains(&(leaf.bytes.clone(), leaf.ty)) {
                    leaves.extend(lanes(types, &leaf)?)
                } else {
                    leaves.push(leaf)
                }
            }
        }
        Ok(())
    }

    fn cut(&mut self, types: &TypeTable, whole: Type) -> Outcome<()> {
        self.separate_lanes(types)?;
        let transfers = || self.accesses.iter().filter(|access| !matches!(access.kind, Kind::Value(_)));
        let spans = || self.leaves().map(|leaf| &leaf.bytes).chain(transfers().map(|access| &access.bytes));
        let mut cuts: Vec<u64> = spans().flat_map(|bytes| [bytes.start, bytes.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        if cuts.len() > 2 * MAX_PIECES {
            return Err(TOO_MANY);
        }
        let mut pieces = Vec::new();
        for bytes in cuts.windows(2).map(|pair| pair[0]..pair[1]) {
            let covers = |span: &Range<u64>| span.start <= bytes.start && bytes.end <= span.end;
            // A pointer that goes through an integer hides from alias analysis what it points to.
            let exact = self.leaves().filter(|leaf| leaf.bytes == bytes).min_by_key(|leaf| !leaf.ty.is_ptr());
            if exact.is_some() || self.leaves().any(|leaf| covers(&leaf.bytes)) {
                let ty = exact.map_or_else(|| integer(bytes.end - bytes.start), |leaf| leaf.ty);
                pieces.push(Piece { bytes, ty });
            } else if transfers().any(|access| matches!(access.kind, Kind::CopyOut) && covers(&access.bytes)) {
                pieces.extend(words(types, whole, bytes).take(MAX_PIECES + 1));
            }
        }
        self.pieces = pieces;
        if self.pieces.len() > MAX_PIECES || transfers_of(self).any(|pieces| pieces.len() > MAX_PIECES_IN_ACCESS) {
            return Err(TOO_MANY);
        }
        self.check_types(types)
    }

    fn check_types(&self, types: &TypeTable) -> Outcome<()> {
        let is_bits = |ty: Type| {
            let is_number =
                matches!(types.resolve(types.context().scalar_type(ty)), TypeKind::Int(_) | TypeKind::Float(_));
            (is_number || ty == Type::PTR && types.data_layout().is_integral(0))
                && types.bits(ty).is_some_and(|bits| bits % 8 == 0 && bits <= 8 * MAX_JOINED)
        };
        for leaf in self.leaves() {
            match &self.pieces[self.within(&leaf.bytes)] {
                [only] if only.ty == leaf.ty => {}
                pieces if !is_bits(leaf.ty) || !pieces.iter().all(|piece| is_bits(piece.ty)) => return Err(MIXED),
                [only] if !only.ty.is_ptr() && !leaf.ty.is_ptr() => {}
                _ if types.data_layout().assumed => return Err(ASSUMED),
                _ => {}
            }
        }
        // A copy can move a pointer of any kind as itself, but no fill can make one.
        let fits = |access: &Access, ty: Type| match access.kind {
            Kind::Value(_) => true,
            Kind::Fill => is_bits(ty),
            Kind::CopyIn | Kind::CopyOut => ty.is_ptr() || is_bits(ty) && !types.data_layout().has_capabilities(),
        };
        let all_fit =
            |access: &Access| self.pieces[self.within(&access.bytes)].iter().all(|piece| fits(access, piece.ty));
        if self.accesses.iter().all(all_fit) { Ok(()) } else { Err(MIXED) }
    }
}

/// The pieces of each `memcpy` and `memset`.
fn transfers_of(plan: &Plan) -> impl Iterator<Item = &[Piece]> {
    let transfers = plan.accesses.iter().filter(|access| !matches!(access.kind, Kind::Value(_)));
    transfers.map(|access| &plan.pieces[plan.within(&access.bytes)])
}

pub(super) fn integer(bytes: u64) -> Type {
    Type::int(8 * bytes.min(MAX_JOINED + 1) as u32)
}

fn offset_in(types: &TypeTable, editor: &Editor, alloca: Inst, whole: Type, pointer: Inst) -> Outcome<u64> {
    let address = Address::of(types, editor, pointer.into());
    let is_certain =
        address.assumed_in.map_or(address.offset == 0 || has_known_layout(types, whole), |outer| outer == whole);
    match u64::try_from(address.offset) {
        Ok(offset) if address.base == alloca.into() && address.indices.is_empty() => {
            is_certain.then_some(offset).ok_or(ASSUMED)
        }
        _ => Err("it is accessed at an offset that is not constant"),
    }
}

/// Adds the scalars of a value that is stored at `start`.
fn scalars(types: &TypeTable, ty: Type, start: u64, path: &mut Vec<u32>, all: &mut SmallVec<[Leaf; 1]>) -> Option<()> {
    if !matches!(types.resolve(ty), TypeKind::Struct { .. } | TypeKind::Array { .. }) {
        all.push(Leaf { bytes: start..start.checked_add(types.store_size(ty)?)?, ty, path: path.clone(), lane: None });
        return (all.len() <= MAX_PIECES_IN_ACCESS).then_some(());
    }
    for index in 0..types.element_count(ty).filter(|&count| count <= MAX_PIECES_IN_ACCESS as u64 && path.len() < 4)? {
        path.push(index as u32);
        scalars(
            types,
            types.element_type(ty, index)?,
            start.checked_add(types.element_offset(ty, index)?)?,
            path,
            all,
        )?;
        path.pop();
    }
    Some(())
}

fn lanes(types: &TypeTable, vector: &Leaf) -> Outcome<Vec<Leaf>> {
    let count = types.element_count(vector.ty).filter(|&count| count <= MAX_PIECES_IN_ACCESS as u64).ok_or(TOO_MANY)?;
    let (size, ty) = (types.element_offset(vector.ty, 1).ok_or(MIXED)?, types.context().scalar_type(vector.ty));
    let lane = |index: u64| {
        let start = vector.bytes.start + index * size;
        Leaf { bytes: start..start + size, ty, path: vector.path.clone(), lane: Some(index as u32) }
    };
    Ok((0..count).map(lane).collect())
}

/// Aligned pieces for bytes that are only copied. A pointer stays one, and no piece has two fields, since the poison
/// of one would spread to the other.
fn words(types: &TypeTable, whole: Type, mut bytes: Range<u64>) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        let (start, room) = (bytes.start, (bytes.end - bytes.start).checked_ilog2()?);
        let pointer =
            scalar_at(types, whole, start).filter(|ty| ty.is_ptr()).and_then(|ty| Some((ty, types.size(ty)?)));
        let (ty, size) = pointer.filter(|&(_, size)| start + size <= bytes.end).unwrap_or_else(|| {
            let widest = 1 << room.min((start | WORD).trailing_zeros());
            let is_field = |&offset: &u64| scalar_at(types, whole, start + offset).is_some_and(|ty| ty != Type::I8);
            let size = 1 << (1..widest).find(is_field).unwrap_or(widest).ilog2();
            (integer(size), size)
        });
        bytes.start += size;
        Some(Piece { bytes: start..bytes.start, ty })
    })
}

fn scalar_at(types: &TypeTable, mut ty: Type, mut offset: u64) -> Option<Type> {
    loop {
        (ty, offset) = match types.resolve(ty) {
            TypeKind::Array { element, .. } => (element, offset.checked_rem(types.size(element)?)?),
            TypeKind::Struct { .. } => {
                let starts = types.struct_layout(ty)?.offsets;
                let field = starts.partition_point(|&start| start <= offset).checked_sub(1)?;
                (types.element_type(ty, field as u64)?, offset - starts[field])
            }
            _ => return (offset == 0).then_some(ty),
        };
    }
}
