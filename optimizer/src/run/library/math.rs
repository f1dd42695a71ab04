//! `<math.h>`, by the crate `libm`, so that results are the same everywhere. Wider formats get a `double`'s precision.

use ir_syntax::meaning::library::{LibraryFunction, MathFunction};

use super::{Answer, Arguments, DOMAIN_ERROR, RANGE_ERROR};
use crate::run::cell::Cell;
use crate::run::floats;
use crate::run::machine::Machine;
use crate::run::stop::Flow;

/// The result, and for `frexp` and `modf` the second one.
pub(in crate::run) fn compute(function: MathFunction, [x, y, z]: [f64; 3]) -> Option<(f64, f64)> {
    use MathFunction::*;
    use libm::*;
    let value = match function {
        Frexp => return Some(frexp(x)).map(|(fraction, exponent)| (fraction, exponent.into())),
        Modf => return Some(modf(x)),
        Sqrt => sqrt(x),
        Cbrt => cbrt(x),
        Hypot => hypot(x, y),
        Pow => pow(x, y),
        Exp => exp(x),
        Exp2 => exp2(x),
        Expm1 => expm1(x),
        Log => log(x),
        Log2 => log2(x),
        Log10 => log10(x),
        Log1p => log1p(x),
        Logb if x == 0.0 || !x.is_finite() => log2(x.abs()),
        Logb | Ilogb => ilogb(x).into(),
        Sin => sin(x),
        Cos => cos(x),
        Tan => tan(x),
        Asin => asin(x),
        Acos => acos(x),
        Atan => atan(x),
        Atan2 => atan2(x, y),
        Sinh => sinh(x),
        Cosh => cosh(x),
        Tanh => tanh(x),
        Asinh => asinh(x),
        Acosh => acosh(x),
        Atanh => atanh(x),
        Erf => erf(x),
        Erfc => erfc(x),
        Tgamma => tgamma(x),
        Lgamma => lgamma(x),
        Fabs => x.abs(),
        Copysign => x.copysign(y),
        Floor => x.floor(),
        Ceil => x.ceil(),
        Trunc => x.trunc(),
        Round | Lround | Llround => x.round(),
        Rint | Nearbyint | Lrint | Llrint => x.round_ties_even(),
        Fmod => fmod(x, y),
        Remainder => remainder(x, y),
        Fmin => fmin(x, y),
        Fmax => fmax(x, y),
        Fdim => fdim(x, y),
        Fma => fma(x, y, z),
        Nextafter => nextafter(x, y),
        Ldexp | Scalbn => ldexp(x, y as i32),
        _ => return None,
    };
    Some((value, 0.0))
}

impl Machine<'_> {
    pub(super) fn math(&mut self, whole: LibraryFunction, arguments: Arguments<'_>) -> Flow<Option<Answer>> {
        let LibraryFunction::Math(function, _) = whole else { return Ok(None) };
        let mut numbers = [0.0; 3];
        for (index, number) in numbers.iter_mut().enumerate().take(whole.parameters().len()) {
            *number = arguments.scalar(index).map(|(scalar, cells)| floats::number_in(scalar, cells))?;
        }
        let first = arguments.scalar(0)?.0;
        if function == MathFunction::Nextafter && first.width != 64 {
            return Ok((first.width == 32)
                .then(|| Answer::Real(libm::nextafterf(numbers[0] as f32, numbers[1] as f32).into())));
        }
        let Some((value, second)) = compute(function, numbers) else { return Ok(None) };
        match function {
            MathFunction::Frexp => self.memory.set(arguments.get(1)?, 4, Cell::number(second as i64 as u64))?,
            MathFunction::Modf => {
                let shape = &arguments.call.arguments[0].1.place.shape;
                self.memory.store(arguments.get(1)?, shape, 1, &floats::cells_for(first, second))?;
            }
            _ if !value.is_finite() && numbers.iter().all(|number| number.is_finite()) => {
                self.fail(if value.is_nan() { DOMAIN_ERROR } else { RANGE_ERROR }, ())?;
            }
            _ => {}
        }
        Ok(Some(Answer::Real(value)))
    }
}
