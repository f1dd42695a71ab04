//! The values of floating-point literals, in every spelling.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, ieee};

use crate::dialect::Construct;
use crate::ir::FloatKind;
use crate::ir::with_float_format;

/// A literal's bits, with the construct that it is if not every version reads it.
pub(crate) type Parsed = (u128, Option<Construct>);

/// The error says what is wrong with the literal.
pub(crate) fn parse_float(text: &str, kind: FloatKind) -> Result<Parsed, String> {
    let (negative, magnitude) = (text.starts_with('-'), text.trim_start_matches(['-', '+']));
    let new_form = |bits| Ok((bits, Some(Construct::NEW_FLOAT)));
    if let Some(digits) = text.strip_prefix("f0x") {
        let wanted = kind.bits() as usize / 4;
        return if digits.len() == wanted {
            new_form(hex(digits))
        } else {
            Err(format!("`f0x` for `{kind}` takes exactly {wanted} digits"))
        };
    }
    if magnitude.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        let payload = magnitude.split_once("0x").map(|(_, digits)| hex(digits.trim_end_matches(')')));
        return new_form(with_float_format!(kind, Format => {
            let value = match &magnitude[..3] {
                "inf" => Format::INFINITY,
                "sna" => Format::snan(payload),
                _ => Format::qnan(payload),
            };
            if negative { -value } else { value }.to_bits()
        }));
    }
    if magnitude.starts_with("0x") {
        return if text.contains('.') {
            new_form(rounded(text, kind)?)
        } else {
            Ok((bit_pattern(&text[2..], kind)?, None))
        };
    }
    let double: f64 = text.parse().map_err(|_| "this is not a number")?;
    match from_double(double.to_bits(), kind) {
        Some(bits) => Ok((bits, double.is_infinite().then_some(Construct::OUT_OF_RANGE_DECIMAL))),
        None if kind.bits() > 64 => Ok((rounded(text, kind)?, Some(Construct::WIDE_DECIMAL))),
        None => Ok((rounded(text, kind)?, Some(Construct::INEXACT_DECIMAL))),
    }
}

/// A literal's value in decimal. Its own spelling says which format it is in.
pub fn float_value(text: &str) -> Option<String> {
    let kind = match text.strip_prefix("f0x") {
        Some(digits) => FloatKind::ALL.iter().copied().find(|kind| kind.bits() as usize == 4 * digits.len())?,
        None => text.strip_prefix("0x").map_or(FloatKind::Double, |rest| lettered_format(rest).0),
    };
    let (bits, _) = parse_float(text, kind).ok()?;
    Some(match kind.to_double(bits) {
        Some(value) if f64::from(value as f32) == value && (value as f32).to_string() != value.to_string() => {
            format!("{value:?} (as a float, {:?})", value as f32)
        }
        Some(value) => format!("{value:?}"),
        None => with_float_format!(kind, Format => Format::from_bits(bits).to_string()),
    })
}

/// The format that the letter after `0x` names, and the digits.
fn lettered_format(text: &str) -> (FloatKind, &str) {
    match text.split_at(1) {
        ("H", digits) => (FloatKind::Half, digits),
        ("R", digits) => (FloatKind::BFloat, digits),
        ("K", digits) => (FloatKind::X86Fp80, digits),
        ("L", digits) => (FloatKind::Fp128, digits),
        ("M", digits) => (FloatKind::PpcFp128, digits),
        _ => (FloatKind::Double, text),
    }
}

fn hex(digits: &str) -> u128 {
    digits.chars().filter_map(|digit| digit.to_digit(16)).fold(0, |value, digit| value << 4 | u128::from(digit))
}

/// What follows `0x`: a letter that names the format and its bits, or else the bits of a `double`.
fn bit_pattern(text: &str, kind: FloatKind) -> Result<u128, String> {
    let (written, digits) = lettered_format(text);
    let significant = if written.bits() > 64 { digits } else { digits.trim_start_matches('0') };
    if significant.len() > written.bits().max(64) as usize / 4 {
        return Err(format!("this has too many digits for `{written}`"));
    }
    let bits = match written {
        FloatKind::X86Fp80 => {
            let (high, low) = digits.split_at(digits.len().min(4));
            hex(high) << 64 | hex(low)
        }
        // The low half comes first.
        FloatKind::Fp128 | FloatKind::PpcFp128 => {
            let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
            hex(high) << 64 | hex(low)
        }
        _ => hex(digits) & u128::MAX >> (128 - written.bits()),
    };
    match written.to_double(bits) {
        _ if written == kind => Ok(bits),
        Some(double) if kind.bits() <= 64 && (written == FloatKind::Double || kind == FloatKind::Float) => {
            from_double(double.to_bits(), kind).ok_or_else(|| {
                format!("`{kind}` cannot hold this value exactly: a `0x` literal gives the bits of a `double`")
            })
        }
        _ => Err(format!("this is a literal of type `{written}`, not `{kind}`")),
    }
}

/// The bits of a `double`'s value in a format no wider, if that holds it exactly.
fn from_double(double: u64, kind: FloatKind) -> Option<u128> {
    fn narrow<Format: Float>(double: u64) -> u128
    where
        Double: FloatConvert<Format>,
    {
        let value = Double::from_bits(double.into());
        let bits = FloatConvert::<Format>::convert(value, &mut false).value.to_bits();
        // Conversion makes a NaN quiet, and a literal must not.
        if value.is_signaling() { bits & !(1 << (Format::PRECISION - 2)) } else { bits }
    }
    let bits = match kind {
        FloatKind::Half => narrow::<Half>(double),
        FloatKind::BFloat => narrow::<ieee::BFloat>(double),
        FloatKind::Float => narrow::<Single>(double),
        _ => double.into(),
    };
    (kind.to_double(bits)?.to_bits() == double).then_some(bits)
}

fn rounded(text: &str, kind: FloatKind) -> Result<u128, String> {
    with_float_format!(kind, Format => {
        let result = Format::from_str_r(text, Round::NearestTiesToEven).map_err(|_| "this is not a number")?;
        if result.status.contains(Status::OVERFLOW) {
            Err(format!("this number is too large for `{kind}`"))
        } else if result.status.contains(Status::UNDERFLOW) && result.value.is_zero() {
            Err(format!("this number is too small for `{kind}`"))
        } else {
            Ok(result.value.to_bits())
        }
    })
}
