//! The floating-point formats.

use rustc_apfloat::Float;

use crate::spelled::spelled_enum;

spelled_enum! {
    /// A floating-point format.
    #[non_exhaustive]
    pub enum FloatKind {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X86Fp80 = "x86_fp80",
        Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    /// The bits of the significand, with the leading one.
    pub fn precision(self) -> u32 {
        with_float_format!(self, Format => Format::PRECISION as u32)
    }

    /// The bits of 2 to this power, or of its negation. It is infinite if the format does not reach it.
    pub fn power_of_two(self, exponent: i32, negative: bool) -> u128 {
        with_float_format!(self, Format => {
            let power = Format::from_u128(1).value.scalbn(exponent);
            if negative { -power } else { power }.to_bits()
        })
    }

    /// The width of a value, without padding.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// For the formats that a `double` can hold, the width of the stored fraction.
    const fn narrow_fraction_bits(self) -> Option<u32> {
        match self {
            Self::Half => Some(10),
            Self::BFloat => Some(7),
            Self::Float => Some(23),
            Self::Double => Some(52),
            _ => None,
        }
    }

    /// The `double` with the same value as `bits`, NaN payloads and their quiet bit included.
    /// `None` for the formats wider than a `double`.
    pub(crate) fn to_double(self, bits: u128) -> Option<f64> {
        let fraction_bits = self.narrow_fraction_bits()?;
        let bits = bits as u64;
        if self == Self::Double {
            return Some(f64::from_bits(bits));
        }
        let exponent_mask = (1 << (self.bits() - 1 - fraction_bits)) - 1;
        let (exponent, fraction) = (bits >> fraction_bits & exponent_mask, bits & ((1 << fraction_bits) - 1));
        let magnitude = if exponent == exponent_mask {
            0x7FF << 52 | fraction << (52 - fraction_bits)
        } else {
            let significand = if exponent == 0 { fraction } else { fraction | 1 << fraction_bits };
            let scale = exponent.max(1) as i32 - (exponent_mask / 2) as i32 - fraction_bits as i32;
            (significand as f64 * 2f64.powi(scale)).to_bits()
        };
        Some(f64::from_bits(bits >> (self.bits() - 1) << 63 | magnitude))
    }
}

/// Evaluates `$body` with `$format` naming the `rustc_apfloat` type of a [`FloatKind`].
macro_rules! with_float_format {
    ($kind:expr, $format:ident => $body:expr) => {{
        use rustc_apfloat::{ieee, ppc};
        use $crate::ir::FloatKind;
        match $kind {
            FloatKind::Half => {
                type $format = ieee::Half;
                $body
            }
            FloatKind::BFloat => {
                type $format = ieee::BFloat;
                $body
            }
            FloatKind::Float => {
                type $format = ieee::Single;
                $body
            }
            FloatKind::Double => {
                type $format = ieee::Double;
                $body
            }
            FloatKind::X86Fp80 => {
                type $format = ieee::X87DoubleExtended;
                $body
            }
            FloatKind::Fp128 => {
                type $format = ieee::Quad;
                $body
            }
            FloatKind::PpcFp128 => {
                type $format = ppc::DoubleDouble;
                $body
            }
        }
    }};
}

pub(crate) use with_float_format;
