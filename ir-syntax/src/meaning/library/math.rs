//! The functions of `<math.h>`, each of which has three forms.

use super::behaviour::{PURE, SETS_ERRNO, SHARED_STATE};
use super::parameter::Extent::Unknown;
use super::parameter::{DOUBLE, FLOAT, INT, LONG, LONG_DOUBLE, LONG_LONG, Parameter, writes};
use super::row::{Row, row};

/// Which of `sinf`, `sin` and `sinl` is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    Float,
    Double,
    LongDouble,
}

impl Precision {
    pub(super) const ALL: [Self; 3] = [Self::Double, Self::Float, Self::LongDouble];
}

/// In a row, `REAL` is the type of the form at hand.
macro_rules! math_functions {
    ($($variant:ident $name:literal $parameters:tt -> $result:expr, $behaviour:expr, $text:literal;)*) => {
        /// A function of `<math.h>`, at any precision.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum MathFunction { $($variant,)* }

        impl MathFunction {
            pub(super) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(super) fn from_name(name: &str) -> Option<(Self, Precision)> {
                match name {
                    $($name => Some((Self::$variant, Precision::Double)),
                    concat!($name, "f") => Some((Self::$variant, Precision::Float)),
                    concat!($name, "l") => Some((Self::$variant, Precision::LongDouble)),)*
                    _ => None,
                }
            }

            pub(super) fn row(self, precision: Precision) -> &'static Row {
                macro_rules! form {
                    ($real:expr, $suffix:literal) => {{
                        const REAL: Parameter = $real;
                        match self {
                            $(Self::$variant => row!(concat!($name, $suffix), $parameters -> $result, $behaviour, $text),)*
                        }
                    }};
                }
                match precision {
                    Precision::Float => form!(FLOAT, "f"),
                    Precision::Double => form!(DOUBLE, ""),
                    Precision::LongDouble => form!(LONG_DOUBLE, "l"),
                }
            }
        }
    };
}

math_functions! {
    Sqrt "sqrt" (x: REAL) -> REAL, SETS_ERRNO, "The square root. For a negative number it may set `errno`.";
    Cbrt "cbrt" (x: REAL) -> REAL, PURE, "The cube root.";
    Hypot "hypot" (x: REAL, y: REAL) -> REAL, SETS_ERRNO, "The length of the vector (`x`, `y`).";
    Pow "pow" (base: REAL, exponent: REAL) -> REAL, SETS_ERRNO, "Raises a number to a power.";
    Exp "exp" (x: REAL) -> REAL, SETS_ERRNO, "e to the power `x`.";
    Exp2 "exp2" (x: REAL) -> REAL, SETS_ERRNO, "2 to the power `x`.";
    Expm1 "expm1" (x: REAL) -> REAL, SETS_ERRNO, "One less than e to the power `x`, precise near 0.";
    Log "log" (x: REAL) -> REAL, SETS_ERRNO, "The natural logarithm.";
    Log2 "log2" (x: REAL) -> REAL, SETS_ERRNO, "The logarithm to base 2.";
    Log10 "log10" (x: REAL) -> REAL, SETS_ERRNO, "The logarithm to base 10.";
    Log1p "log1p" (x: REAL) -> REAL, SETS_ERRNO, "The natural logarithm of `1 + x`, precise near 0.";
    Logb "logb" (x: REAL) -> REAL, SETS_ERRNO, "The binary exponent, as a floating-point number.";
    Ilogb "ilogb" (x: REAL) -> INT, SETS_ERRNO, "The binary exponent, as an `int`.";
    Sin "sin" (x: REAL) -> REAL, SETS_ERRNO, "The sine, of radians.";
    Cos "cos" (x: REAL) -> REAL, SETS_ERRNO, "The cosine, of radians.";
    Tan "tan" (x: REAL) -> REAL, SETS_ERRNO, "The tangent, of radians.";
    Asin "asin" (x: REAL) -> REAL, SETS_ERRNO, "The angle, in radians, whose sine is `x`.";
    Acos "acos" (x: REAL) -> REAL, SETS_ERRNO, "The angle, in radians, whose cosine is `x`.";
    Atan "atan" (x: REAL) -> REAL, SETS_ERRNO, "The angle, in radians, whose tangent is `x`.";
    Atan2 "atan2" (y: REAL, x: REAL) -> REAL, SETS_ERRNO, "The angle of the point (`x`, `y`), from -π to π.";
    Sinh "sinh" (x: REAL) -> REAL, SETS_ERRNO, "The hyperbolic sine.";
    Cosh "cosh" (x: REAL) -> REAL, SETS_ERRNO, "The hyperbolic cosine.";
    Tanh "tanh" (x: REAL) -> REAL, SETS_ERRNO, "The hyperbolic tangent.";
    Asinh "asinh" (x: REAL) -> REAL, SETS_ERRNO, "The inverse of the hyperbolic sine.";
    Acosh "acosh" (x: REAL) -> REAL, SETS_ERRNO, "The inverse of the hyperbolic cosine.";
    Atanh "atanh" (x: REAL) -> REAL, SETS_ERRNO, "The inverse of the hyperbolic tangent.";
    Erf "erf" (x: REAL) -> REAL, SETS_ERRNO, "The error function.";
    Erfc "erfc" (x: REAL) -> REAL, SETS_ERRNO, "One minus the error function, precise for a large `x`.";
    Tgamma "tgamma" (x: REAL) -> REAL, SETS_ERRNO, "The gamma function.";
    Lgamma "lgamma" (x: REAL) -> REAL, SHARED_STATE, "The logarithm of the gamma function. Its sign goes to `signgam`.";
    Fabs "fabs" (x: REAL) -> REAL, PURE, "The magnitude.";
    Copysign "copysign" (magnitude: REAL, sign: REAL) -> REAL, PURE, "One number with the sign of another.";
    Floor "floor" (x: REAL) -> REAL, PURE, "Rounds down to a whole number.";
    Ceil "ceil" (x: REAL) -> REAL, PURE, "Rounds up to a whole number.";
    Trunc "trunc" (x: REAL) -> REAL, PURE, "Rounds towards zero, to a whole number.";
    Round "round" (x: REAL) -> REAL, PURE, "The nearest whole number. A half goes away from zero.";
    Rint "rint" (x: REAL) -> REAL, PURE, "The nearest whole number. By default a half goes to the even one.";
    Nearbyint "nearbyint" (x: REAL) -> REAL, PURE, "As `rint`, but it never raises the inexact flag.";
    Lround "lround" (x: REAL) -> LONG, SETS_ERRNO, "As `round`, giving a `long`.";
    Llround "llround" (x: REAL) -> LONG_LONG, SETS_ERRNO, "As `round`, giving a `long long`.";
    Lrint "lrint" (x: REAL) -> LONG, SETS_ERRNO, "As `rint`, giving a `long`.";
    Llrint "llrint" (x: REAL) -> LONG_LONG, SETS_ERRNO, "As `rint`, giving a `long long`.";
    Fmod "fmod" (x: REAL, y: REAL) -> REAL, SETS_ERRNO, "What is left of `x / y`, with the sign of `x`.";
    Remainder "remainder" (x: REAL, y: REAL) -> REAL, SETS_ERRNO, "`x` minus the nearest multiple of `y`.";
    Fmin "fmin" (x: REAL, y: REAL) -> REAL, PURE, "The smaller number. A NaN counts as missing.";
    Fmax "fmax" (x: REAL, y: REAL) -> REAL, PURE, "The larger number. A NaN counts as missing.";
    Fdim "fdim" (x: REAL, y: REAL) -> REAL, SETS_ERRNO, "`x - y`, or 0 if that is negative.";
    Fma "fma" (x: REAL, y: REAL, z: REAL) -> REAL, SETS_ERRNO, "`x * y + z`, rounded once.";
    Nextafter "nextafter" (x: REAL, towards: REAL) -> REAL, SETS_ERRNO, "The neighbour of `x` on one side.";
    Ldexp "ldexp" (x: REAL, exponent: INT) -> REAL, SETS_ERRNO, "Multiplies by a power of two.";
    Scalbn "scalbn" (x: REAL, exponent: INT) -> REAL, SETS_ERRNO, "Multiplies by a power of two, as `ldexp` does.";
    Frexp "frexp" (x: REAL, exponent: writes(Unknown)) -> REAL, PURE,
        "Splits a number into a fraction from 0.5 up to 1, which it returns, and a power of two.";
    Modf "modf" (x: REAL, whole: writes(Unknown)) -> REAL, PURE, "Stores the whole part, and returns the fraction.";
}
