//! One lane of each operation on floats. What only moves or tests bits is spelled out; the rest is IEEE 754's.

use ir_syntax::ir::BinaryOp::{And, Or, Xor};
use ir_syntax::ir::IntPredicate::{Uge, Ult};
use ir_syntax::ir::{Flags, FloatKind, FloatPredicate, Type};
use ir_syntax::meaning::{FloatClasses, Order, Sign};
use num_bigint::BigInt;

use super::integer::{is_negative, sign_bit};
use crate::semantics::domain::{Cause, Domain, FloatOp, Lane};

/// `ppc_fp128` is a pair of doubles, with no one rounding.
pub(crate) fn format_of(ty: Type) -> Option<FloatKind> {
    ty.float_kind().filter(|&format| format != FloatKind::PpcFp128)
}

pub(super) fn apply<D: Domain>(
    d: &mut D,
    op: FloatOp,
    format: FloatKind,
    flags: Flags,
    operands: &[&Lane<D>],
) -> Lane<D> {
    let inputs: smallvec::SmallVec<[&D::Bits; 3]> = operands.iter().map(|lane| &lane.bits).collect();
    let bits = d.float(op, format, flags, &inputs);
    d.derived(bits, operands)
}

pub(super) fn to_int<D: Domain>(d: &mut D, format: FloatKind, sign: Sign, source: &Lane<D>, width: u32) -> Lane<D> {
    let mut result = apply(d, FloatOp::ToInt(sign, width), format, Flags::empty(), &[source]);
    let fits = d.float(FloatOp::FitsInt(sign, width), format, Flags::empty(), &[&source.bits]);
    let is_outside = d.compute_with(Xor, &fits, 1);
    d.spoil(&mut result, &is_outside, Cause::OutOfRange);
    result
}

pub(super) fn negate<D: Domain>(d: &mut D, format: FloatKind, value: &Lane<D>) -> Lane<D> {
    let bits = d.compute_with(Xor, &value.bits, sign_bit(format.bits()));
    d.derived(bits, &[value])
}

pub(super) fn absolute<D: Domain>(d: &mut D, format: FloatKind, value: &Lane<D>) -> Lane<D> {
    let bits = d.compute_with(And, &value.bits, sign_bit(format.bits()) - 1);
    d.derived(bits, &[value])
}

pub(super) fn copy_sign<D: Domain>(d: &mut D, format: FloatKind, magnitude: &Lane<D>, model: &Lane<D>) -> Lane<D> {
    let (size, sign) = (absolute(d, format, magnitude), d.compute_with(And, &model.bits, sign_bit(format.bits())));
    let bits = d.compute(Or, &size.bits, &sign);
    d.derived(bits, &[magnitude, model])
}

/// Read as an unsigned integer, each class of each sign is one run of encodings.
pub(crate) fn is_in_class<D: Domain>(d: &mut D, format: FloatKind, bits: &D::Bits, classes: FloatClasses) -> D::Bits {
    use FloatClasses as C;
    let (sign, leading) = (sign_bit(format.bits()), sign_bit(format.precision()));
    // `x86_fp80` stores the leading one.
    let stored = if format == FloatKind::X86Fp80 { leading.clone() } else { BigInt::ZERO };
    let infinity = &sign - &leading;
    let starts =
        [0.into(), 1.into(), &leading + &stored, infinity.clone(), &infinity + 1, infinity + leading / 2, sign.clone()];
    let positive = [C::POSITIVE_ZERO, C::POSITIVE_SUBNORMAL, C::POSITIVE_NORMAL, C::POSITIVE_INFINITY];
    let negative = [C::NEGATIVE_ZERO, C::NEGATIVE_SUBNORMAL, C::NEGATIVE_NORMAL, C::NEGATIVE_INFINITY];
    let mut is_in_any = d.number(1, BigInt::ZERO);
    for (offset, numbers) in [(BigInt::ZERO, positive), (sign, negative)] {
        let runs = numbers.into_iter().chain([C::SIGNALLING_NAN, C::QUIET_NAN]).zip(starts.windows(2));
        for (_, run) in runs.filter(|(class, _)| classes.contains(*class)) {
            let own = d.compute_with(Xor, bits, offset.clone());
            let (above, below) = (d.compare_with(Uge, &own, run[0].clone()), d.compare_with(Ult, &own, run[1].clone()));
            let is_inside = d.compute(And, &above, &below);
            is_in_any = d.compute(Or, &is_in_any, &is_inside);
        }
    }
    is_in_any
}

/// Makes the result poison if the flags exclude the class of `seen`, which is an operand or the result itself.
pub(super) fn heed_flags<D: Domain>(d: &mut D, flags: Flags, format: FloatKind, seen: &D::Bits, result: &mut Lane<D>) {
    let promises =
        [(Flags::NNAN, FloatClasses::NAN, Cause::NotANumber), (Flags::NINF, FloatClasses::INFINITY, Cause::Infinite)];
    for (_, classes, cause) in promises.into_iter().filter(|promise| flags.contains(promise.0)) {
        let is_excluded = is_in_class(d, format, seen, classes);
        d.spoil(result, &is_excluded, cause);
    }
}

/// -0 counts as less than +0, which every version allows.
pub(super) fn extreme<D: Domain>(
    d: &mut D,
    is_min: bool,
    order: Order,
    format: FloatKind,
    pair: [&Lane<D>; 2],
) -> Lane<D> {
    let [a, b] = pair.map(|lane| &lane.bits);
    let [is_below, are_equal] = [FloatPredicate::Olt, FloatPredicate::Oeq]
        .map(|test| d.float(FloatOp::Compare(test), format, Flags::empty(), &[a, b]));
    let is_negative = is_negative(d, a);
    let is_less = d.choose(&are_equal, &is_negative, &is_below);
    let mut bits = if is_min { d.choose(&is_less, a, b) } else { d.choose(&is_less, b, a) };

    let [a_is_nan, b_is_nan] = [a, b].map(|bits| is_in_class(d, format, bits, FloatClasses::NAN));
    bits = d.choose(&a_is_nan, b, &bits);
    bits = d.choose(&b_is_nan, a, &bits);
    let mut is_nan = d.compute(if order == Order::NanWins { Or } else { And }, &a_is_nan, &b_is_nan);
    if order == Order::QuietNanLoses {
        for operand in [a, b] {
            let signals = is_in_class(d, format, operand, FloatClasses::SIGNALLING_NAN);
            is_nan = d.compute(Or, &is_nan, &signals);
        }
    }
    let nan = d.float(FloatOp::SomeNan, format, Flags::empty(), &[a, b]);
    bits = d.choose(&is_nan, &nan, &bits);
    d.derived(bits, &pair)
}
