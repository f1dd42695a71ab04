//! Operations on whole vector registers.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate};

use super::{Selector, shuffles};
use crate::codegen::aarch64::opcodes::Opcode::{self, *};
use crate::codegen::low::{Conversion, Inst, Op, PackedOp, Shape, Value};
use crate::codegen::registers::Size;
use crate::codegen::registers::Size::{Byte, Long, Quad, Vector, Word};

/// The lower or the upper 8 bytes of such lanes, as an instruction that widens them names it.
fn half(lane: Size, is_upper: bool) -> Shape {
    Shape { lane, size: if is_upper { Vector } else { Quad } }
}

fn by_sign(signed: bool, [unsigned, with_sign]: [Opcode; 2]) -> Opcode {
    if signed { with_sign } else { unsigned }
}

pub(crate) fn packed(s: &mut Selector<'_>, op: PackedOp, shape: Shape, inst: &Inst) -> Value {
    let (lane, args) = (shape.lane, &inst.args[..]);
    let opcode = match op {
        PackedOp::Binary(op) => return binary(s, op, lane, [args[0], args[1]]),
        PackedOp::ShiftAll(op) => return shift_all(s, op, lane, args[0], args[1]),
        PackedOp::Extreme { max, signed } => by_sign(signed, if max { [Umax, Smax] } else { [Umin, Smin] }),
        PackedOp::Abs => Abs,
        PackedOp::CountOnes => {
            let bytes = s.lanes(Cnt.on(Byte), args);
            let narrower = Size::LANES.into_iter().take_while(|&from| from < lane);
            return narrower.fold(bytes, |counts, from| s.lanes(Uaddlp.on(from), &[counts]));
        }
        PackedOp::Saturating { op, signed } => {
            by_sign(signed, if op == BinaryOp::Add { [Uqadd, Sqadd] } else { [Uqsub, Sqsub] })
        }
        PackedOp::Average => Urhadd,
        PackedOp::MultiplyHigh { signed } => {
            let opcode = by_sign(signed, [UmullLanes, SmullLanes]);
            let products = [false, true].map(|is_upper| s.lanes(opcode.of(half(lane, is_upper)), args));
            return s.lanes(Uzp2.on(lane), &products);
        }
        PackedOp::Compare(predicate) => return compare(s, predicate, lane, args[0], args[1]),
        PackedOp::FloatCompare(predicate) => return float_compare(s, predicate, lane, args[0], args[1]),
        PackedOp::Blend => return blend(s, args[0], args[1], args[2]),
        PackedOp::Widen { signed, from, part } => {
            return s.lanes(by_sign(signed, [Uxtl, Sxtl]).of(half(from, part > 0)), args);
        }
        PackedOp::Narrow { .. } => Uzp1,
        PackedOp::Total => return total(s, lane, args[0]),
        PackedOp::Utmost { max, signed } => {
            let opcode = by_sign(signed, if max { [Umaxv, Smaxv] } else { [Uminv, Sminv] });
            return s.floats(opcode.on(lane), lane, args, None);
        }
        PackedOp::SignBits => return sign_bits(s, lane, args[0]),
        PackedOp::Convert(conversion) => return convert(s, conversion, args[0]),
        PackedOp::Shuffle(id) => return shuffles::shuffle(s, lane, [args[0], args[1]], &s.low.shuffle(id)),
        PackedOp::Splat => return shuffles::splat(s, lane, args[0]),
        PackedOp::Build => return shuffles::build(s, lane, args),
        PackedOp::Extract(index) => {
            return shuffles::extract(s, lane, args[0], index.into(), s.low.room(inst.result).class());
        }
        PackedOp::Insert(index) => return shuffles::insert(s, lane, args[0], index.into(), args[1]),
        PackedOp::UpperHalf | PackedOp::JoinHalves | PackedOp::MaskedLoad | PackedOp::MaskedStore => {
            unreachable!("AArch64 does not have it")
        }
    };
    s.lanes(opcode.on(lane), args)
}

fn operands_of(s: &Selector<'_>, value: Value, op: BinaryOp, lane: Option<Size>) -> Option<[Value; 2]> {
    let inst = s.sole(value)?;
    let is_it = matches!(inst.op, Op::Packed(PackedOp::Binary(own), shape) if own == op && lane.is_none_or(|lane| shape.lane == lane));
    is_it.then(|| [inst.args[0], inst.args[1]])
}

/// The half of a register that a value's lanes are an extension of, and whether that is signed.
fn as_widened(s: &Selector<'_>, value: Value, lane: Size) -> Option<(Value, Shape, bool)> {
    match s.sole(value)? {
        Inst { op: Op::Packed(PackedOp::Widen { signed, from, part }, shape), args, .. } if shape.lane == lane => {
            Some((args[0], half(from, part > 0), signed))
        }
        _ => None,
    }
}

fn binary(s: &mut Selector<'_>, op: BinaryOp, lane: Size, [left, right]: [Value; 2]) -> Value {
    let orders = [[left, right], [right, left]];
    for &[first, second] in &orders[..1 + usize::from(op.is_commutative())] {
        let inverse = operands_of(s, second, BinaryOp::Xor, None).filter(|&[_, mask]| s.is_all(mask, 0xFF, Vector));
        match (op, operands_of(s, second, BinaryOp::Mul, Some(lane)), as_widened(s, second, lane)) {
            (BinaryOp::Add | BinaryOp::Sub, Some([one, other]), _) => {
                return s.update_lanes(
                    if op == BinaryOp::Add { Mla } else { Mls }.on(lane),
                    &[first, one, other],
                    None,
                );
            }
            (BinaryOp::Add, _, Some((narrow, shape, signed))) => {
                return s.lanes(by_sign(signed, [Uaddw, Saddw]).of(shape), &[first, narrow]);
            }
            (BinaryOp::Mul, _, Some((narrow, shape, signed)))
                if let Some((other, ..)) = as_widened(s, first, lane).filter(|it| (it.1, it.2) == (shape, signed)) =>
            {
                return s.lanes(by_sign(signed, [UmullLanes, SmullLanes]).of(shape), &[other, narrow]);
            }
            (BinaryOp::And, ..) if let Some([inverse, _]) = inverse => {
                return s.lanes(BicLanes.on(lane), &[first, inverse]);
            }
            (BinaryOp::Xor, ..) if s.is_all(second, 0xFF, Vector) => return s.lanes(MvnLanes.on(lane), &[first]),
            (BinaryOp::Sub, ..) if s.is_all(first, 0, Vector) => return s.lanes(NegLanes.on(lane), &[second]),
            _ => {}
        }
    }
    let opcode = match op {
        BinaryOp::Add => AddLanes,
        BinaryOp::Sub => SubLanes,
        BinaryOp::Mul => MulLanes,
        BinaryOp::And => AndLanes,
        BinaryOp::Or => OrrLanes,
        BinaryOp::Xor => EorLanes,
        _ => return shift_each(s, op, lane, left, right),
    };
    s.lanes(opcode.on(lane), &[left, right])
}

/// A shift to the right is one to the left by a negative count.
fn shift_each(s: &mut Selector<'_>, op: BinaryOp, lane: Size, value: Value, counts: Value) -> Value {
    let counts = if op == BinaryOp::Shl { counts } else { s.lanes(NegLanes.on(lane), &[counts]) };
    s.lanes(by_sign(op == BinaryOp::AShr, [Ushl, Sshl]).on(lane), &[value, counts])
}

fn shift_all(s: &mut Selector<'_>, op: BinaryOp, lane: Size, value: Value, count: Value) -> Value {
    match s.low.number(count).map(|count| count as u32 % lane.bits()) {
        Some(count) => {
            let opcode =
                if op == BinaryOp::Shl || count == 0 { Shl } else { by_sign(op == BinaryOp::AShr, [Ushr, Sshr]) };
            s.floats(opcode.on(lane), Vector, &[value], Some(count))
        }
        None => {
            let counts = shuffles::splat(s, lane, count);
            shift_each(s, op, lane, value, counts)
        }
    }
}

fn compare(s: &mut Selector<'_>, predicate: IntPredicate, lane: Size, left: Value, right: Value) -> Value {
    use IntPredicate::*;
    let opcode = match predicate {
        Slt if s.is_all(right, 0, Vector) => return s.floats(Cmlt.on(lane), Vector, &[left], Some(0)),
        Slt | Sle | Ult | Ule => return compare(s, predicate.swapped(), lane, right, left),
        Ne => {
            let equal = compare(s, Eq, lane, left, right);
            return s.lanes(MvnLanes.on(lane), &[equal]);
        }
        Eq => Cmeq,
        Sgt => Cmgt,
        Sge => Cmge,
        Ugt => Cmhi,
        Uge => Cmhs,
    };
    if s.is_all(right, 0, Vector) && !matches!(predicate, Ugt | Uge) {
        return s.floats(opcode.on(lane), Vector, &[left], Some(0));
    }
    s.lanes(opcode.on(lane), &[left, right])
}

fn float_compare(s: &mut Selector<'_>, predicate: FloatPredicate, lane: Size, left: Value, right: Value) -> Value {
    use FloatPredicate::*;
    match predicate {
        Oeq => s.lanes(Fcmeq.on(lane), &[left, right]),
        Ogt => s.lanes(Fcmgt.on(lane), &[left, right]),
        Oge => s.lanes(Fcmge.on(lane), &[left, right]),
        Olt | Ole => float_compare(s, predicate.swapped(), lane, right, left),
        One | Ord => {
            let parts =
                [Olt, if predicate == One { Ogt } else { Oge }].map(|part| float_compare(s, part, lane, left, right));
            s.lanes(OrrLanes.on(lane), &parts)
        }
        _ => {
            let opposite = float_compare(s, predicate.negated(), lane, left, right);
            s.lanes(MvnLanes.on(lane), &[opposite])
        }
    }
}

/// The three instructions differ in which operand they overwrite, and that should be one that dies here.
pub(crate) fn blend(s: &mut Selector<'_>, mask: Value, yes: Value, no: Value) -> Value {
    let dies = |value| s.has_one_use(value) && s.low.constant(value).is_none();
    match () {
        _ if s.is_all(no, 0, Vector) => s.lanes(AndLanes.on(Byte), &[yes, mask]),
        _ if s.is_all(yes, 0, Vector) => s.lanes(BicLanes.on(Byte), &[no, mask]),
        _ if dies(no) => s.update_lanes(Bit.on(Byte), &[no, yes, mask], None),
        _ if dies(yes) => s.update_lanes(Bif.on(Byte), &[yes, no, mask], None),
        _ => s.update_lanes(Bsl.on(Byte), &[mask, yes, no], None),
    }
}

fn total(s: &mut Selector<'_>, lane: Size, value: Value) -> Value {
    s.floats(if lane == Quad { AddBoth } else { Addv }.on(lane), lane, &[value], None)
}

/// Each lane that is negative gives its own bit, and they are added up. Bytes are paired first, to have room for 16.
fn sign_bits(s: &mut Selector<'_>, lane: Size, value: Value) -> Value {
    let weights = s.low.lanes(Shape { lane, size: Vector }, |index| 1 << (index % 8));
    let negative = s.floats(Cmlt.on(lane), Vector, &[value], Some(0));
    let mut bits = s.lanes(AndLanes.on(lane), &[negative, weights]);
    if lane == Byte {
        let upper = s.floats(Ext.on(Byte), Vector, &[bits, bits], Some(8));
        bits = s.lanes(Zip1.on(Byte), &[bits, upper]);
    }
    let sum = total(s, lane.max(Word), bits);
    s.move_bits(sum, Long)
}

fn convert(s: &mut Selector<'_>, conversion: Conversion, value: Value) -> Value {
    let lower = half(Long, false);
    let steps: &[_] = match conversion {
        Conversion::IntToSingle => &[Scvtf.on(Long)],
        Conversion::SingleToInt => &[Fcvtzs.on(Long)],
        Conversion::IntToDouble => &[Sxtl.of(lower), Scvtf.on(Quad)],
        Conversion::DoubleToInt => &[Fcvtzs.on(Quad), Xtn.of(lower)],
        Conversion::SingleToDouble => &[Fcvtl.of(lower)],
        Conversion::DoubleToSingle => &[Fcvtn.of(lower)],
    };
    steps.iter().fold(value, |value, &step| s.lanes(step, &[value]))
}
