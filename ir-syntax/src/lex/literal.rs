//! The values of name, string and integer tokens.

use std::borrow::Cow;

use num_bigint::BigInt;

use super::Token;

/// What a name token says, without its sigil, colon, quotes and escapes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identifier<'a> {
    Text(Cow<'a, [u8]>),
    /// `None` if it does not fit 32 bits.
    Number(Option<u32>),
}

impl<'a> Identifier<'a> {
    /// Reads a label, or a name with a sigil.
    pub fn new(token: Token, text: &'a [u8]) -> Self {
        let bare = if token == Token::Label { &text[..text.len() - 1] } else { &text[1..] };
        match bare {
            [b'"', inner @ .., b'"'] => Self::Text(unescape(inner)),
            _ if bare.iter().all(u8::is_ascii_digit) => Self::Number(trailing_number(bare)),
            _ if matches!(token, Token::MetadataName | Token::MetadataNameDef) => Self::Text(unescape(bare)),
            _ => Self::Text(Cow::Borrowed(bare)),
        }
    }
}

/// The bytes that the inside of a string stands for. A backslash that starts no escape is itself.
pub fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let [first, after @ ..] = rest {
        let (byte, tail) = match (first, after) {
            (b'\\', [b'\\', tail @ ..]) => (b'\\', tail),
            (b'\\', &[high, low, ref tail @ ..]) if let (Some(high), Some(low)) = (hex(high), hex(low)) => {
                (high << 4 | low, tail)
            }
            _ => (*first, after),
        };
        bytes.push(byte);
        rest = tail;
    }
    Cow::Owned(bytes)
}

/// The value of up to nine digits, if that is all the text. Nearly every number is one.
#[inline]
pub(crate) fn short_number(text: &[u8]) -> Option<u32> {
    if !(1..=9).contains(&text.len()) {
        return None;
    }
    text.iter().try_fold(0, |number, digit| digit.is_ascii_digit().then(|| 10 * number + u32::from(digit - b'0')))
}

/// The number that ends a token such as `!12` or `i32`.
#[inline]
pub(crate) fn trailing_number(text: &[u8]) -> Option<u32> {
    if let [sigil, digits @ ..] = text
        && !sigil.is_ascii_digit()
        && let Some(number) = short_number(digits)
    {
        return Some(number);
    }
    let start = text.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1);
    text[start..].iter().try_fold(0u32, |number, digit| number.checked_mul(10)?.checked_add(u32::from(digit - b'0')))
}

/// The value of an integer token: `Ok` if it is small.
#[inline]
pub(crate) fn parse_integer(text: &[u8]) -> Result<i128, BigInt> {
    short_number(text).map_or_else(|| parse_long_integer(text), |number| Ok(number.into()))
}

fn parse_long_integer(text: &[u8]) -> Result<i128, BigInt> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let big = match text {
        [sign @ (b'u' | b's'), b'0', b'x', digits @ ..] => {
            let value = BigInt::parse_bytes(digits, 16).unwrap_or_default();
            // LLVM takes the highest set bit for the sign, so every `s0x` but zero is negative.
            let bits = value.bits();
            if *sign == b's' && bits > 0 { value - (BigInt::from(1) << bits) } else { value }
        }
        _ if digits.len() < 19 => {
            let value = digits.iter().fold(0i64, |value, digit| value * 10 + i64::from(digit - b'0'));
            return Ok(if digits.len() == text.len() { value } else { -value }.into());
        }
        _ => BigInt::parse_bytes(text, 10).unwrap_or_default(),
    };
    i128::try_from(&big).map_err(|_| big)
}
