//! Loads, stores, copies and short comparisons of memory.

use ir_syntax::ir::{self, BinaryOp, Flags, IntPredicate, Type};
use ir_syntax::meaning::Transfer;

pub(crate) use super::stack::slot;
use super::{Lowering, Term, atomics, calls, casts};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Builder, Effect, Op, PackedOp, Shape, Value, Values};
use crate::codegen::registers::{Class, Size};
use crate::codegen::scalar::{Leaf, Scalar, is_bit_packed};

/// A copy or a fill of more registers' worth calls the C library.
const INLINE_PIECES: u64 = 8;

/// Covers `bytes` with the largest accesses up to `widest`: each one's offset and size.
fn pieces(bytes: u32, widest: Size) -> impl Iterator<Item = (i64, Size)> {
    let sizes = [Size::Wide, Size::Vector, Size::Quad, Size::Long, Size::Word, Size::Byte];
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = sizes.into_iter().find(|size| *size <= widest && offset + size.bytes() <= bytes)?;
        offset += size.bytes();
        Some((i64::from(offset - size.bytes()), size))
    })
}

/// Like [`pieces`], but what is left after the large ones is one access, which may overlap the one before.
fn overlapping_pieces(bytes: u32, widest: Size) -> Vec<(i64, Size)> {
    let mut all: Vec<_> = pieces(bytes, widest).collect();
    let whole = all.iter().take_while(|piece| piece.1 == all[0].1).count();
    if all.len() > whole + 1 {
        let size = if all[whole].1 >= Size::Quad { all[0].1 } else { all[whole].1.doubled() };
        all.splice(whole.., [(i64::from(bytes - size.bytes()), size)]);
    }
    all
}

fn class_of(size: Size) -> Class {
    if size >= Size::Vector { Class::Float } else { Class::Int }
}

fn offset_of(leaf: Leaf) -> Result<i64> {
    leaf.offset.map_or_else(|| unsupported("a vector of less than whole bytes inside an aggregate in memory"), Ok)
}

/// Gives the accesses from instruction `first` on what the IR says about them.
fn qualify(code: &mut Builder, first: usize, stated: ir::Access, flags: Flags) {
    let is_exact = stated.ordering.is_some() || flags.contains(Flags::VOLATILE);
    let align = stated.align.map_or(1, |align| align.bytes().min(16) as u8);
    for inst in &mut code.function.insts[first..] {
        if let Op::Load(access) | Op::Store(access) = &mut inst.op {
            // Only a vector's whole registers are sure to lie at multiples of their size.
            (access.ordering, access.align) = (stated.ordering, if access.size >= Size::Vector { align } else { 1 });
            (access.is_exact, inst.effect) = (is_exact, if is_exact { Effect::Acts } else { inst.effect });
        }
    }
}

pub(crate) fn load_instruction(
    cx: &mut Lowering<'_>,
    ty: Type,
    pointer: Term,
    mut access: ir::Access,
    flags: Flags,
) -> Result<Term> {
    let address = cx.value(pointer)?;
    if access.ordering.is_some() && atomics::size(cx, Some(access), ty)? == Size::Vector {
        return atomics::load_pair(cx, address, ty);
    }
    let (first, result) = (cx.code.function.insts.len(), load(cx, ty, address)?);
    access.align = access.align.filter(|_| cx.is_vector(ty));
    qualify(&mut cx.code, first, access, flags);
    Ok(result)
}

pub(crate) fn store_instruction(
    cx: &mut Lowering<'_>,
    term: Term,
    pointer: Term,
    access: ir::Access,
    flags: Flags,
) -> Result<()> {
    let (address, first) = (cx.value(pointer)?, cx.code.function.insts.len());
    if access.ordering.is_some() && atomics::size(cx, Some(access), cx.ty(term))? == Size::Vector {
        return atomics::update(cx, ir::AtomicOp::Xchg, Size::Vector, address, term).map(drop);
    }
    store(cx, address, term).map(|()| qualify(&mut cx.code, first, access, flags))
}

pub(crate) fn load(cx: &mut Lowering<'_>, ty: Type, address: Value) -> Result<Term> {
    if is_bit_packed(cx.types, ty) {
        return load(cx, cx.integer_like(ty)?, address).and_then(|bits| cx.bitcast(bits, ty));
    }
    let mut parts = Values::new();
    for leaf in cx.shapes.leaves(ty)? {
        let address = cx.code.offset(address, offset_of(leaf)?);
        parts.extend(load_scalar(&mut cx.code, leaf.scalar, address));
    }
    Ok(cx.term(ty, parts))
}

pub(crate) fn load_scalar(code: &mut Builder, scalar: Scalar, address: Value) -> Values {
    let part = |(offset, bits)| {
        let address = code.offset(address, offset);
        load_part(code, scalar.class(), bits, address)
    };
    scalar.parts().map(part).collect()
}

fn load_part(code: &mut Builder, class: Class, bits: u32, address: Value) -> Value {
    if class == Class::Float && !matches!(bits, 32 | 64 | 128 | 256) {
        let limbs = load_scalar(code, Scalar::integer(bits), address);
        return casts::join_limbs(code, &limbs);
    }
    let mut whole = code.constant(0);
    for (offset, size) in pieces(bits.div_ceil(8), Size::Wide) {
        let address = code.offset(address, offset);
        let piece = code.load(class, size, address);
        let placed = code.int_with(BinaryOp::Shl, Size::Quad, piece, 8 * offset);
        whole = code.int(BinaryOp::Or, Size::Quad, placed, whole);
    }
    whole
}

pub(crate) fn store(cx: &mut Lowering<'_>, address: Value, mut term: Term) -> Result<()> {
    if is_bit_packed(cx.types, cx.ty(term)) {
        term = cx.bits_of(term)?;
    }
    let (parts, mut start) = (cx.parts(term), 0);
    for leaf in cx.shapes.leaves(cx.ty(term))? {
        let address = cx.code.offset(address, offset_of(leaf)?);
        store_scalar(&mut cx.code, leaf.scalar, address, &parts[start..]);
        start += leaf.scalar.registers();
    }
    Ok(())
}

/// The scalar is in the first of the parts.
pub(crate) fn store_scalar(code: &mut Builder, scalar: Scalar, address: Value, parts: &[Value]) {
    for ((offset, bits), &part) in scalar.parts().zip(parts) {
        let address = code.offset(address, offset);
        match (scalar.class(), bits) {
            (Class::Int, _) => store_bits(code, address, part, bits),
            (_, 32 | 64) => code.store(Size::holding(bits), address, part),
            (_, 128) => code.store(Size::Vector, address, part),
            (_, 256) => code.store(Size::Wide, address, part),
            _ => {
                let limbs = casts::split_limbs(code, part, bits);
                store_scalar(code, Scalar::integer(bits), address, &limbs);
            }
        }
    }
}

/// The spare bits of the last byte are stored as zeros, which is how C and Rust expect a `bool`.
fn store_bits(code: &mut Builder, address: Value, mut value: Value, bits: u32) {
    if !bits.is_multiple_of(8) {
        value = code.extend(value, bits, false, Size::working(bits));
    }
    for (offset, size) in pieces(bits.div_ceil(8), Size::Quad) {
        let (address, piece) =
            (code.offset(address, offset), code.int_with(BinaryOp::LShr, Size::Quad, value, 8 * offset));
        code.store(size, address, piece);
    }
}

fn widest(cx: &Lowering<'_>) -> Size {
    if cx.own.requests.avoids_vectors { Size::Quad } else { cx.shapes.widest }
}

pub(crate) fn is_short(cx: &Lowering<'_>, bytes: u64) -> bool {
    bytes <= INLINE_PIECES * u64::from(widest(cx).bytes())
}

/// A short copy. All is loaded before anything is stored, so the two may overlap.
pub(crate) fn copy_inline(cx: &mut Lowering<'_>, to: Value, from: Value, bytes: u64, is_volatile: bool) {
    let (pieces, code) = (overlapping_pieces(bytes as u32, widest(cx)), &mut cx.code);
    let mut loaded = Vec::new();
    for &(offset, size) in &pieces {
        let address = code.offset(from, offset);
        loaded.push(code.load(class_of(size), size, address));
        if is_volatile {
            code.pin_last();
        }
    }
    for ((offset, size), value) in pieces.into_iter().zip(loaded) {
        let address = code.offset(to, offset);
        code.store(size, address, value);
    }
}

fn fill_inline(cx: &mut Lowering<'_>, to: Value, byte: Value, bytes: u64) {
    let (pieces, code) = (overlapping_pieces(bytes as u32, widest(cx)), &mut cx.code);
    let byte = code.extend(byte, 8, false, Size::Quad);
    let pattern = code.int_with(BinaryOp::Mul, Size::Quad, byte, i64::from_le_bytes([1; 8]));
    for (offset, size) in pieces {
        let shape = Shape { lane: Size::Quad, size };
        let value = match (class_of(size), code.function.number(pattern)) {
            (Class::Int, _) => pattern,
            (Class::Float, Some(bits)) => code.function.splat(shape, bits as u64),
            (Class::Float, None) => code.packed(PackedOp::Splat, shape, &[pattern]),
        };
        let address = code.offset(to, offset);
        code.store(size, address, value);
    }
}

/// For `memset`, the source is the byte. The `inline` forms must call nothing, since they may implement the library's.
pub(crate) fn transfer(
    cx: &mut Lowering<'_>,
    kind: Transfer,
    inline: bool,
    [to, from]: [Value; 2],
    (source, bytes): (Term, Term),
    is_volatile: bool,
) -> Result<()> {
    match (
        cx.uniform_number(bytes).and_then(|bytes| u64::try_from(bytes).ok()).filter(|&bytes| is_short(cx, bytes)),
        kind,
    ) {
        (Some(bytes), Transfer::Fill) => fill_inline(cx, to, from, bytes),
        (Some(bytes), _) => copy_inline(cx, to, from, bytes, is_volatile),
        (None, _) if inline => {
            let count = cx.extended(bytes, false, Size::Quad)?;
            cx.code.act(Op::Bytes { fills: kind == Transfer::Fill }, &[to, from, count]);
        }
        (None, _) => {
            let source = if kind == Transfer::Fill { cx.resized(source, 32, false)? } else { source };
            let arguments = [cx.single(Type::PTR, to), source, cx.resized(bytes, 64, false)?];
            calls::library(cx, kind.as_str(), Type::VOID, &arguments)?;
        }
    }
    Ok(())
}

/// `bcmp` of a few bytes, without the call.
pub(crate) fn differ(cx: &mut Lowering<'_>, [left, right]: [Value; 2], bytes: u32) -> Value {
    let (pieces, code) = (overlapping_pieces(bytes, Size::Quad), &mut cx.code);
    let any = pieces.into_iter().fold(code.constant(0), |any, (offset, size)| {
        let [left, right] = [left, right].map(|start| {
            let address = code.offset(start, offset);
            code.load(Class::Int, size, address)
        });
        let difference = code.int(BinaryOp::Xor, size.max(Size::Long), left, right);
        let difference = code.extend(difference, size.bits(), false, Size::Quad);
        code.int(BinaryOp::Or, Size::Quad, any, difference)
    });
    code.compare_with(IntPredicate::Ne, Size::Quad, any, 0)
}
