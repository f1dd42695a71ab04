//! Operations on whole vector registers.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate};

use super::forms::Source;
use super::{Selector, shuffles};
use crate::codegen::low::{Conversion, Inst, Op, PackedOp, Shape, Value};
use crate::codegen::registers::Size::{Byte, Long, Quad, Vector, Wide, Word};
use crate::codegen::registers::{Class, Size};
use crate::codegen::x86::opcodes::Opcode::{self, *};
use crate::target::Extensions;

/// `None` if it has no result.
pub(crate) fn packed(s: &mut Selector<'_>, op: PackedOp, shape: Shape, inst: &Inst) -> Option<Value> {
    let (Shape { lane, size }, args) = (shape, &inst.args[..]);
    let mnemonic = match op {
        PackedOp::Binary(op) => return Some(binary(s, op, shape, args[0], args[1])),
        PackedOp::Extreme { max, signed } => {
            [[Pminu, Pmins], [Pmaxu, Pmaxs]][usize::from(max)][usize::from(signed)].on(lane)
        }
        PackedOp::Saturating { op, signed } => {
            [[Paddus, Padds], [Psubus, Psubs]][usize::from(op == BinaryOp::Sub)][usize::from(signed)].on(lane)
        }
        PackedOp::Average => Pavg.on(lane),
        PackedOp::MultiplyHigh { signed } if lane == Word => if signed { Pmulhw } else { Pmulhuw }.into(),
        PackedOp::MaskedStore => {
            let args = [s.memory(s.address(args[0], None, 0), size), s.read(args[1], size), s.read(args[2], size)];
            s.line(Maskmov.of(shape), &args).finish();
            return None;
        }
        _ => return Some(other(s, op, shape, inst)),
    };
    Some(s.folding(mnemonic, size, args[0], args[1], None))
}

fn other(s: &mut Selector<'_>, op: PackedOp, shape: Shape, inst: &Inst) -> Value {
    let (Shape { lane, size }, args) = (shape, &inst.args[..]);
    match op {
        PackedOp::ShiftAll(op) => {
            let mnemonic = match op {
                BinaryOp::Shl => Psll,
                BinaryOp::LShr => Psrl,
                _ => Psra,
            }
            .on(lane);
            match s.low.number(args[1]) {
                Some(count) => s.each_lane(mnemonic, size, args[0], Some(count.clamp(0, 64) as u8)),
                None => {
                    let count = s.move_bits(args[1], Long);
                    s.shift_lanes(mnemonic, size, args[0], count)
                }
            }
        }
        PackedOp::Abs => s.each_lane(Pabs.on(lane), size, args[0], None),
        PackedOp::CountOnes => count_ones(s, shape, args[0]),
        PackedOp::MultiplyHigh { signed } => {
            multiply_longs(s, size, if signed { Pmuldq } else { Pmuludq }, [args[0], args[1]], 0x0D)
        }
        PackedOp::Compare(predicate) => match compare(s, predicate, shape, args[0], args[1]) {
            (lanes, false) => lanes,
            (lanes, true) => inverted(s, size, lanes),
        },
        PackedOp::FloatCompare(predicate) => float_compare(s, predicate, shape, args[0], args[1]),
        PackedOp::Blend => match s.sole(args[0]) {
            Some(Inst { op: Op::Packed(PackedOp::Compare(predicate), own), args: compared, .. }) if own == shape => {
                let (mask, is_inverse) = compare(s, predicate, shape, compared[0], compared[1]);
                blend(s, shape, mask, args[1 + usize::from(is_inverse)], args[2 - usize::from(is_inverse)])
            }
            _ => blend(s, shape, args[0], args[1], args[2]),
        },
        PackedOp::Widen { signed, from, part } => widen(s, signed, from, shape, args[0], part.into()),
        PackedOp::Narrow { is_mask } => narrow(s, is_mask, shape, [args[0], args[1]]),
        PackedOp::Shuffle(id) => {
            let indices = s.low.shuffle(id);
            shuffles::shuffle(s, shape, [args[0], args[1]], &indices)
        }
        PackedOp::UpperHalf => s.half(args[0], true),
        PackedOp::JoinHalves => s.join(args[0], args[1]),
        PackedOp::Splat => shuffles::splat(s, shape, args[0]),
        PackedOp::Build => shuffles::build(s, shape, args),
        PackedOp::Extract(index) => shuffles::extract(s, shape, args[0], index, s.low.room(inst.result).class()),
        PackedOp::Insert(index) => shuffles::insert(s, shape, args[0], args[1], index),
        PackedOp::SignBits if lane != Byte => s.map_register(Movmsk.of(shape), (Class::Int, Long), args[0], size, None),
        PackedOp::SignBits if s.isa.takes_integers(size) => {
            s.map_register(Pmovmskb, (Class::Int, Long), args[0], size, None)
        }
        PackedOp::SignBits => {
            let [lower, upper] = [false, true].map(|upper| {
                let half = s.half(args[0], upper);
                s.map_register(Pmovmskb, (Class::Int, Long), half, Vector, None)
            });
            let upper = s.update(Shl, Long, upper, 16);
            s.update(Or, Long, upper, lower)
        }
        PackedOp::Convert(conversion) => {
            let (opcode, from, to) = match conversion {
                Conversion::IntToSingle => (Cvtdq2ps, size, size),
                Conversion::SingleToInt => (Cvttps2dq, size, size),
                Conversion::IntToDouble => (Cvtdq2pd, Vector, size),
                Conversion::SingleToDouble => (Cvtps2pd, Vector, size),
                Conversion::DoubleToInt => (Cvttpd2dq, size, Vector),
                Conversion::DoubleToSingle => (Cvtpd2ps, size, Vector),
            };
            s.map_register(opcode, (Class::Float, to), args[0], from, None)
        }
        _ => {
            let inputs = [s.read(args[1], size), s.memory(s.address(args[0], None, 0), size)];
            s.produce(Maskmov.of(shape), (Class::Float, size), &inputs, None)
        }
    }
}

/// AVX has the float forms of these for 32 bytes before it has the integer ones.
pub(crate) fn bitwise(s: &Selector<'_>, opcode: Opcode, size: Size) -> Opcode {
    match opcode {
        _ if s.isa.takes_integers(size) => opcode,
        Pand => Andps,
        Pandn => Andnps,
        Por => Orps,
        _ => Xorps,
    }
}

fn logic(s: &mut Selector<'_>, opcode: Opcode, size: Size, left: Value, right: Value) -> Value {
    s.lanes(bitwise(s, opcode, size), size, left, right)
}

fn inverted(s: &mut Selector<'_>, size: Size, value: Value) -> Value {
    let ones = s.low.splat(Shape { lane: Quad, size }, u64::MAX);
    logic(s, Pxor, size, value, ones)
}

fn binary(s: &mut Selector<'_>, op: BinaryOp, shape: Shape, left: Value, right: Value) -> Value {
    let Shape { lane, size } = shape;
    let inverse_of = |value| {
        s.sole(value).filter(|it| {
            matches!(it.op, Op::Packed(PackedOp::Binary(BinaryOp::Xor), own) if own.size >= size)
                && s.is_all(it.args[1], 0xFF, size)
        })
    };
    let mnemonic = match op {
        BinaryOp::Add => Padd.on(lane),
        BinaryOp::Sub => Psub.on(lane),
        BinaryOp::And
            if let Some((inverse, other)) =
                inverse_of(left).map(|it| (it, right)).or(inverse_of(right).map(|it| (it, left))) =>
        {
            return s.folding(bitwise(s, Pandn, size), size, inverse.args[0], other, None);
        }
        BinaryOp::And => bitwise(s, Pand, size).into(),
        BinaryOp::Or => bitwise(s, Por, size).into(),
        BinaryOp::Xor => bitwise(s, Pxor, size).into(),
        BinaryOp::Shl => Psllv.on(lane),
        BinaryOp::LShr => Psrlv.on(lane),
        BinaryOp::AShr => Psrav.on(lane),
        _ => return multiply(s, shape, left, right),
    };
    s.folding(mnemonic, size, left, right, None)
}

/// Looks up each half of each byte, and adds up the bytes of each lane.
fn count_ones(s: &mut Selector<'_>, shape: Shape, value: Value) -> Value {
    let (size, bytes) = (shape.size, shape.with_lane(Byte));
    let (table, low_half) = (s.low.lanes(bytes, |place| (place % 16).count_ones().into()), s.low.splat(bytes, 0x0F));
    let [low, high] = [value, s.each_lane(Psrl.on(Word), size, value, Some(4))].map(|halves| {
        let places = logic(s, Pand, size, halves, low_half);
        s.lanes(Pshufb, size, table, places)
    });
    let steps: &[(Opcode, Size, u64)] = match shape.lane {
        Byte => &[],
        Word => &[(Pmaddubsw, Byte, 1)],
        Long => &[(Pmaddubsw, Byte, 1), (Pmaddwd, Word, 1)],
        _ => &[(Psadbw, Byte, 0)],
    };
    steps.iter().fold(s.lanes(Padd.on(Byte), size, low, high), |sums, &(opcode, lane, operand)| {
        let operand = s.low.splat(shape.with_lane(lane), operand);
        s.lanes(opcode, size, sums, operand)
    })
}

/// The least and the greatest that a lane may be, read as signed.
fn bounds(s: &Selector<'_>, value: Value, shape: Shape) -> (i128, i128) {
    let of_bits =
        |bits: u32, signed: bool| if signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
    let (whole, constant) = (of_bits(shape.lane.bits(), true), |value| {
        s.low.uniform(value, shape).map(|bits| i128::from(shape.lane.signed(bits as i64)))
    });
    match s.low.produced_by(value) {
        _ if let Some(number) = constant(value) => (number, number),
        Some((Op::Packed(op, own), args)) if own.lane == shape.lane && own.size >= shape.size => {
            match (op, args.get(1).copied()) {
                (PackedOp::Widen { signed, from, .. }, _) => of_bits(from.bits(), signed),
                (PackedOp::ShiftAll(op @ (BinaryOp::LShr | BinaryOp::AShr)), Some(count))
                    if let Some(count @ 1..) = s.low.number(count) =>
                {
                    of_bits(shape.lane.bits().saturating_sub(count as u32).max(1), op == BinaryOp::AShr)
                }
                (PackedOp::Binary(BinaryOp::And) | PackedOp::Extreme { max: false, signed: false }, Some(limit))
                    if let Some(most @ 0..) = constant(limit) =>
                {
                    (0, most)
                }
                _ => whole,
            }
        }
        _ => whole,
    }
}

fn multiply(s: &mut Selector<'_>, shape: Shape, left: Value, right: Value) -> Value {
    let Shape { lane, size } = shape;
    let fits = |s: &Selector<'_>, value, least: i128, most: i128| matches!(bounds(s, value, shape), (low, high) if low >= least && high <= most);
    let both_fit = |s: &Selector<'_>, least, most| fits(s, left, least, most) && fits(s, right, least, most);
    match (lane, s.low.uniform(right, shape)) {
        (Long | Quad, Some(factor @ 2..))
            if let Some(count) =
                [factor, factor - 1].into_iter().find(|near| near.is_power_of_two()).map(u64::ilog2) =>
        {
            let shifted = s.each_lane(Psll.on(lane), size, left, Some(count as u8));
            if factor.is_power_of_two() { shifted } else { s.lanes(Padd.on(lane), size, shifted, left) }
        }
        // With the upper half of one factor clear, only one product counts.
        (Long, _) if both_fit(s, i16::MIN.into(), i16::MAX.into()) => {
            let low_words = s.low.splat(shape, 0xFFFF);
            let is_clear = [left, right].iter().any(|&factor| fits(s, factor, 0, i16::MAX.into()));
            let left = if is_clear { left } else { logic(s, Pand, size, left, low_words) };
            s.lanes(Pmaddwd, size, left, right)
        }
        (Long, _) if !s.isa.may_use(Extensions::SSE41) => multiply_longs(s, size, Pmuludq, [left, right], 0x08),
        (Quad, _) if both_fit(s, i32::MIN.into(), i32::MAX.into()) && s.isa.may_use(Extensions::SSE41) => {
            s.lanes(Pmuldq, size, left, right)
        }
        (Quad, _) => {
            let mut product = s.lanes(Pmuludq, size, left, right);
            for (high, low) in [(left, right), (right, left)] {
                if !fits(s, high, 0, u32::MAX.into()) {
                    let high = s.each_lane(Psrl.on(Quad), size, high, Some(32));
                    let cross = s.lanes(Pmuludq, size, high, low);
                    let cross = s.each_lane(Psll.on(Quad), size, cross, Some(32));
                    product = s.lanes(Padd.on(Quad), size, product, cross);
                }
            }
            product
        }
        _ => s.folding(Pmull.on(lane), size, left, right, None),
    }
}

/// The instruction multiplies the even lanes. `halves` picks the low or the high half of each product.
fn multiply_longs(s: &mut Selector<'_>, size: Size, opcode: Opcode, factors: [Value; 2], halves: u8) -> Value {
    let is_splat = |s: &Selector<'_>, factor| s.low.uniform(factor, Shape { lane: Long, size }).is_some();
    let odd =
        factors.map(|factor| if is_splat(s, factor) { factor } else { s.each_lane(Pshufd, size, factor, Some(0xF5)) });
    let [even, odd] = [factors, odd].map(|[left, right]| {
        let products = s.lanes(opcode, size, left, right);
        s.each_lane(Pshufd, size, products, Some(halves))
    });
    s.lanes(Punpckl.between(Long, Quad), size, even, odd)
}

/// There are only "equal" and a signed "greater". Also gives whether the lanes are the opposite of what was asked.
fn compare(s: &mut Selector<'_>, predicate: IntPredicate, shape: Shape, left: Value, right: Value) -> (Value, bool) {
    use IntPredicate::*;
    let Shape { lane, size } = shape;
    let is_split = lane == Quad && !s.isa.may_use(Extensions::SSE42);
    let unit = if is_split { Long } else { lane };
    let lanes = match predicate {
        Slt | Ult => return compare(s, predicate.swapped(), shape, right, left),
        Ne | Sge | Uge | Sle | Ule => return (compare(s, predicate.negated(), shape, left, right).0, true),
        Eq if !is_split => s.folding(Pcmpeq.on(lane), size, left, right, None),
        Sgt if !is_split => s.folding(Pcmpgt.on(lane), size, left, right, None),
        Eq => {
            let same = s.lanes(Pcmpeq.on(unit), size, left, right);
            let other_half = s.each_lane(Pshufd, size, same, Some(0xB1));
            logic(s, Pand, size, other_half, same)
        }
        Sgt | Ugt => {
            // Flipping the top bit turns an unsigned order into a signed one. A low half is always unsigned.
            let flips = u64::from(predicate == Ugt) << (lane.bits() - 1) | u64::from(is_split) << 31;
            let [left, right] = [left, right].map(|value| match s.low.uniform(value, shape) {
                Some(bits) => s.low.splat(shape, bits ^ flips),
                None => {
                    let flips = s.low.splat(shape, flips);
                    logic(s, Pxor, size, value, flips)
                }
            });
            let above = s.lanes(Pcmpgt.on(unit), size, left, right);
            if !is_split {
                return (above, false);
            }
            let (same, low_above) =
                (s.lanes(Pcmpeq.on(unit), size, left, right), s.each_lane(Pshufd, size, above, Some(0xA0)));
            let by_low_half = logic(s, Pand, size, same, low_above);
            let either = logic(s, Por, size, by_low_half, above);
            s.each_lane(Pshufd, size, either, Some(0xF5))
        }
    };
    (lanes, false)
}

pub(crate) fn float_compare(
    s: &mut Selector<'_>,
    predicate: FloatPredicate,
    shape: Shape,
    left: Value,
    right: Value,
) -> Value {
    use FloatPredicate::*;
    // By their immediates. Only the first eight are there without AVX.
    let known = &[Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True]
        [..if s.isa.has_avx() { 16 } else { 8 }];
    match (known.iter().position(|&known| known == predicate), predicate) {
        (Some(code), _) => s.folding(FloatCmp.of(shape), shape.size, left, right, Some(code as u8)),
        (_, Ogt | Oge | Ult | Ule) => float_compare(s, predicate.swapped(), shape, right, left),
        _ => {
            let (opcode, tests) = match predicate {
                One => (Pand, [Une, Ord]),
                Ueq => (Por, [Oeq, Uno]),
                _ => (if predicate == True { Por } else { Pand }, [Oeq, Une]),
            };
            let [one, other] = tests.map(|test| float_compare(s, test, shape, left, right));
            logic(s, opcode, shape.size.max(Vector), one, other)
        }
    }
}

/// The lanes of `yes` where the mask is set, and of `no` elsewhere.
pub(crate) fn blend(s: &mut Selector<'_>, shape: Shape, mask: Value, yes: Value, no: Value) -> Value {
    let size = shape.size;
    match (s.is_all(yes, 0, size), s.is_all(no, 0, size)) {
        (_, true) => logic(s, Pand, size, mask, yes),
        (true, _) => logic(s, Pandn, size, mask, no),
        _ if s.is_all(yes, 0xFF, size) => logic(s, Por, size, mask, no),
        _ if s.isa.has_avx() && (shape.lane >= Long || s.isa.takes_integers(size)) => {
            let inputs = [no, yes, mask].map(|input| s.read(input, size));
            s.produce(
                if shape.lane >= Long { Blendv.of(shape) } else { Pblendvb.into() },
                (Class::Float, size),
                &inputs,
                None,
            )
        }
        _ => {
            let (yes, no) = (logic(s, Pand, size, yes, mask), logic(s, Pandn, size, mask, no));
            logic(s, Por, size, yes, no)
        }
    }
}

fn widen(s: &mut Selector<'_>, signed: bool, from: Size, shape: Shape, value: Value, part: u32) -> Value {
    let Shape { lane, size } = shape;
    if !s.isa.takes_integers(size) {
        return s
            .by_halves(|s, upper| widen(s, signed, from, shape.with_size(Vector), value, 2 * part + u32::from(upper)));
    }
    let bytes = shape.lanes() as u32 * from.bytes();
    let (start, mnemonic, has_sse4) =
        (part * bytes, if signed { Pmovsx } else { Pmovzx }.between(from, lane), s.isa.may_use(Extensions::SSE41));
    if has_sse4
        && let Some(Inst { op: Op::Load(access), args, .. }) = s.fresh_load(value)
        && access.size.bytes() >= start + bytes
    {
        let (address, read) =
            (s.accessed(*access, args).plus(start as i32), if bytes == 16 { Vector } else { Size::holding(8 * bytes) });
        return s.map(mnemonic, (Class::Float, size), Source::Memory(address), read, None);
    }
    let (half, start) = (s.half(value, start >= 16), start % 16);
    if has_sse4 && (signed || start == 0 || lane != from.doubled() || size == Wide) {
        let front = shuffles::moved_to_front(s, half, start as u8);
        return s.map_register(mnemonic, (Class::Float, size), front, Vector, None);
    }
    let (interleave, zero) = (if start == 0 { Punpckl } else { Punpckh }.between(from, lane), s.low.splat(shape, 0));
    let is_mask = matches!(s.low.produced_by(value), Some((Op::Packed(PackedOp::Compare(_) | PackedOp::FloatCompare(_), own), _)) if own.lane == from);
    match (signed, from) {
        (false, _) => s.lanes(interleave, size, half, zero),
        _ if is_mask => s.lanes(interleave, size, half, half),
        (_, Long) => {
            let signs = s.lanes(Pcmpgt.on(from), size, zero, half);
            s.lanes(interleave, size, half, signs)
        }
        _ => {
            let doubled = s.lanes(interleave, size, half, half);
            s.each_lane(Psra.on(lane), size, doubled, Some(from.bits() as u8))
        }
    }
}

fn narrow(s: &mut Selector<'_>, is_mask: bool, shape: Shape, inputs: [Value; 2]) -> Value {
    if shape.size == Vector {
        return pack(s, is_mask, shape, inputs);
    }
    if s.isa.takes_integers(Wide) {
        let packed = pack(s, is_mask, shape, inputs);
        return s.map_register(Permq, (Class::Float, Wide), packed, Wide, Some(0xD8));
    }
    s.by_halves(|s, upper| {
        let halves = [false, true].map(|half| s.half(inputs[usize::from(upper)], half));
        pack(s, is_mask, shape.with_size(Vector), halves)
    })
}

/// Truncates the lanes of two registers, each 16 bytes by themselves. The instructions saturate, so each lane is first
/// brought into their range.
pub(crate) fn pack(s: &mut Selector<'_>, is_mask: bool, shape: Shape, inputs: [Value; 2]) -> Value {
    let (Shape { lane, size }, wider) = (shape, shape.with_lane(shape.lane.doubled()));
    if lane == Long {
        return s.lanes_with(Shufps, size, inputs[0], inputs[1], Some(0x88));
    }
    let (signed, unsigned) = if lane == Word { (Packssdw, Packusdw) } else { (Packsswb, Packuswb) };
    let (limit, can_be_unsigned) = (1i128 << lane.bits(), lane == Byte || s.isa.may_use(Extensions::SSE41));
    let fits = |s: &Selector<'_>, value, least, most| matches!(bounds(s, value, wider), (low, high) if low >= least && high < most);
    let is_signed = is_mask || !can_be_unsigned || inputs.iter().all(|&input| fits(s, input, -limit / 2, limit / 2));
    let mut in_range = |value: Value| match is_signed {
        true if is_mask || fits(s, value, -limit / 2, limit / 2) => value,
        false if fits(s, value, 0, limit) => value,
        true => {
            let top = s.each_lane(Psll.on(Long), size, value, Some(16));
            s.each_lane(Psra.on(Long), size, top, Some(16))
        }
        false => {
            let low_half = s.low.splat(wider, limit as u64 - 1);
            logic(s, Pand, size, value, low_half)
        }
    };
    let first = in_range(inputs[0]);
    let second = if inputs[1] == inputs[0] { first } else { in_range(inputs[1]) };
    s.lanes(if is_signed { signed } else { unsigned }, size, first, second)
}
