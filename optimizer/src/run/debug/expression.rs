//! What a user can ask of a paused program: `%x`, `@g`, `*%p`, and comparisons joined by `&&` and `||`.

use std::cmp::Ordering;

use ir_syntax::ir::{Function, Name, Type, Value};
use ir_syntax::meaning::Sign;
use ir_syntax::{Module, nearest};
use num_bigint::BigInt;

use super::layout::Typed;
use super::variables::Variable;
use crate::run::cell::joined;
use crate::run::floats;
use crate::run::machine::{Frame, Machine};
use crate::semantics::number::Number;

type Test = fn(Option<Ordering>) -> bool;

/// The longer of two that start alike comes first.
const TESTS: [(&str, Test); 6] = [
    ("==", |order| order.is_some_and(Ordering::is_eq)),
    ("!=", |order| !order.is_some_and(Ordering::is_eq)),
    ("<=", |order| order.is_some_and(Ordering::is_le)),
    (">=", |order| order.is_some_and(Ordering::is_ge)),
    ("<", |order| order.is_some_and(Ordering::is_lt)),
    (">", |order| order.is_some_and(Ordering::is_gt)),
];

/// It holds if all comparisons of one list do.
#[derive(Clone)]
pub(super) struct Expression(Vec<Vec<Comparison>>);

/// With no test, it holds unless its term is zero.
#[derive(Clone)]
struct Comparison(Term, Option<(Test, Term)>);

#[derive(Clone)]
enum Term {
    /// With the number of `*`s before it.
    Local(Value, usize),
    Global(Name, usize),
    Literal(Datum),
}

#[derive(Clone)]
enum Datum {
    Bits(Number, Sign),
    Whole(BigInt),
    Real(f64),
    Poison,
    Uninitialized,
}

/// The parts between the separators that stand outside quotes.
fn split<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices(separator).filter(|(at, _)| text[..*at].matches('"').count().is_multiple_of(2)) {
        parts.push(&text[std::mem::replace(&mut start, at + separator.len())..at]);
    }
    parts.push(&text[start..]);
    parts
}

impl Expression {
    pub(super) fn parse(text: &str, module: &Module, function: &Function) -> Result<Self, String> {
        let term = |text| Term::parse(text, module, function);
        let comparison = |text| {
            let sides = TESTS.iter().map(|&(sign, test)| (split(text, sign), test)).find(|(sides, _)| sides.len() > 1);
            match sides {
                None => Ok(Comparison(term(text)?, None)),
                Some((sides, test)) if let [left, right] = sides[..] => {
                    Ok(Comparison(term(left)?, Some((test, term(right)?))))
                }
                Some(_) => Err(format!("`{}` compares more than two values", text.trim())),
            }
        };
        let all = |text| split(text, "&&").into_iter().map(comparison).collect();
        split(text, "||").into_iter().map(all).collect::<Result<_, _>>().map(Self)
    }

    /// A comparison with a value that does not exist yet does not hold.
    pub(super) fn holds(&self, machine: &Machine<'_>, frame: &Frame<'_>) -> bool {
        self.0.iter().any(|all| all.iter().all(|comparison| comparison.holds(machine, frame) == Ok(true)))
    }

    pub(super) fn evaluate(&self, text: &str, machine: &Machine<'_>, frame: &Frame<'_>) -> Result<Variable, String> {
        if let [all] = &self.0[..]
            && let [Comparison(term, None)] = &all[..]
        {
            return Ok(machine.variable(text.trim().to_owned(), &term.value(machine, frame)?));
        }
        self.0.iter().flatten().try_for_each(|comparison| comparison.holds(machine, frame).map(drop))?;
        Ok(Variable::note(text.trim(), self.holds(machine, frame).to_string()))
    }
}

impl Comparison {
    fn holds(&self, machine: &Machine<'_>, frame: &Frame<'_>) -> Result<bool, String> {
        let left = self.0.datum(machine, frame)?;
        Ok(match &self.1 {
            Some((test, right)) => test(left.compare(&right.datum(machine, frame)?)),
            None => left.compare(&Datum::Whole(BigInt::ZERO)).is_some_and(Ordering::is_ne),
        })
    }
}

impl Term {
    fn parse(text: &str, module: &Module, function: &Function) -> Result<Self, String> {
        let name = text.trim_start_matches(['*', ' ']).trim_end();
        let stars = text[..text.len() - text.trim_start_matches(['*', ' ']).len()].matches('*').count();
        let missing = |names: Vec<String>| {
            let near = nearest(name, names).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            format!("there is no value `{name}` here{near}")
        };
        if name.starts_with('@') {
            let (globals, show) = (|| module.globals().map(|it| it.name), |it| module.context().show_name('@', it));
            let found = globals().find(|&global| show(global) == name);
            return found.map(|it| Self::Global(it, stars)).ok_or_else(|| missing(globals().map(show).collect()));
        }
        if let Some(literal) = Datum::parse(name).filter(|_| stars == 0) {
            return Ok(Self::Literal(literal));
        }
        if name.is_empty() {
            return Err("a value is missing: write something like `%i == 3`".to_owned());
        }
        let locals = || function.locals().filter(|it| it.block().is_none() && function.ty(*it) != Type::VOID);
        // An editor may take the word under the mouse without its sigil.
        let is_named = |local: &Value| [0, 1].iter().any(|&skip| function.show_value(*local).get(skip..) == Some(name));
        let names = || locals().map(|local| function.show_value(local)).collect();
        locals().find(is_named).map(|local| Self::Local(local, stars)).ok_or_else(|| missing(names()))
    }

    fn value(&self, machine: &Machine<'_>, frame: &Frame<'_>) -> Result<Typed, String> {
        let (value, stars) = match *self {
            Self::Local(local, stars) => {
                let absent = || format!("`{}` has no value yet", frame.code.function.show_value(local));
                (machine.local(frame, local).ok_or_else(absent)?, stars)
            }
            Self::Global(name, stars) => (machine.global(frame.code.module, name).ok_or("that is an alias")?, stars),
            Self::Literal(_) => return Err("name a value, such as `%x`".to_owned()),
        };
        (0..stars).try_fold(value, |pointer, _| {
            let pointee = pointer.pointer().and_then(|pointer| machine.scalar_at(pointer));
            pointee.ok_or_else(|| "`*` needs a pointer to a scalar in a live variable or stack slot".to_owned())
        })
    }

    fn datum(&self, machine: &Machine<'_>, frame: &Frame<'_>) -> Result<Datum, String> {
        if let Self::Literal(datum) = self {
            return Ok(datum.clone());
        }
        let Typed { shape, cells, .. } = self.value(machine, frame)?;
        let [scalar] = shape.scalars[..] else { return Err("only scalars can be compared".to_owned()) };
        let sign = if scalar.ty.is_ptr() || scalar.width == 1 { Sign::Unsigned } else { Sign::Signed };
        Ok(match () {
            () if cells.iter().any(|cell| cell.poison.is_some()) => Datum::Poison,
            () if cells.iter().any(|cell| cell.unset != 0) => Datum::Uninitialized,
            () if scalar.ty.is_float() => Datum::Real(floats::number_in(scalar, &cells)),
            () => Datum::Bits(joined(&cells, scalar.width, |cell| cell.value), sign),
        })
    }
}

impl Datum {
    fn parse(text: &str) -> Option<Self> {
        Some(match text {
            "poison" => Self::Poison,
            "undef" | "uninitialized" => Self::Uninitialized,
            "null" | "false" => Self::Whole(BigInt::ZERO),
            "true" => Self::Whole(1.into()),
            _ if let Some(digits) = text.strip_prefix("0x") => Self::Whole(BigInt::parse_bytes(digits.as_bytes(), 16)?),
            _ => text.parse().map(Self::Whole).or_else(|_| text.parse().map(Self::Real)).ok()?,
        })
    }

    /// Bits are signed, unless the other side is a number that only fits unsigned.
    fn whole(&self, other: &Self) -> Option<BigInt> {
        match (self, other) {
            (Self::Bits(bits, _), Self::Whole(other)) if *other >= BigInt::from(1) << (bits.width - 1) => {
                Some(bits.read(Sign::Unsigned))
            }
            (Self::Bits(bits, sign), _) => Some(bits.read(*sign)),
            (Self::Whole(number), _) => Some(number.clone()),
            _ => None,
        }
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        let real = |datum: &Self| match datum {
            Self::Real(number) => Some(*number),
            _ => datum.whole(&Self::Poison)?.to_string().parse().ok(),
        };
        match (self, other) {
            (Self::Poison, Self::Poison) | (Self::Uninitialized, Self::Uninitialized) => Some(Ordering::Equal),
            (Self::Real(_), _) | (_, Self::Real(_)) => real(self)?.partial_cmp(&real(other)?),
            _ => Some(self.whole(other)?.cmp(&other.whole(self)?)),
        }
    }
}
