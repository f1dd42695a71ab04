//! What the analyses know of one value, in words, for a hover.

use std::sync::Arc;

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Function, Inst, Op, Value};
use ir_syntax::{Located, Module};

use super::evolution::{self, Atom, Evolutions, Reading, Sum};
use super::known_bits::KnownBits;
use super::loops::Loops;
use super::range::{IntRange, Range};

/// How many instructions back a range is followed.
const MAX_DEPTH: u32 = 4;

/// Each holds wherever the value is not poison. The strings may hold the user's names: escape them for Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueSummary {
    /// In the innermost loop around it: `starts at %p + 8, steps by 4 bytes`.
    pub evolution: Option<String>,
    /// `0 to 255`, unless it may be any number.
    pub range: Option<String>,
    /// From the highest bit down, with `?` for each that is not known: `0000????`.
    pub bits: Option<String>,
}

impl ValueSummary {
    /// It takes time in proportion to the function, and says nothing in one that has an error.
    pub fn new(module: &Module, located: Located<'_, Arc<Function>>, inst: Inst) -> Self {
        let function = &**located;
        if module.first_error_in(located).is_some() || !(function.ty(inst).is_int() || function.ty(inst).is_ptr()) {
            return Self::default();
        }
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let analyze = |id| evolution::analyze(function, module.types(), &dominators, &loops, id).0;
        let evolutions = loops.innermost(function.block_of(inst)).map(analyze);
        Self {
            evolution: evolutions.as_ref().and_then(|evolutions| describe_evolution(evolutions, inst)),
            range: range(function, evolutions.as_ref(), inst.into(), MAX_DEPTH).and_then(describe_range),
            bits: KnownBits::of(function, inst.into()).and_then(describe_bits),
        }
    }
}

fn describe_evolution(evolutions: &Evolutions<'_>, inst: Inst) -> Option<String> {
    let (function, affine) = (evolutions.function, evolutions.affine(inst.into(), Reading::Wrapping)?);
    if affine.step.as_constant() == Some(0) {
        return Some("the same in every iteration".to_owned());
    }
    let unit = if function.ty(inst).is_ptr() { " bytes" } else { "" };
    let mut text =
        format!("starts at {}, steps by {}{unit}", show(function, &affine.first), show(function, &affine.step));
    text.extend(
        affine.assumed.iter().map(|condition| format!(", until {} wraps", function.show_value(condition.value))),
    );
    Some(text)
}

fn show(function: &Function, sum: &Sum) -> String {
    let terms = sum.terms().iter().map(|term| {
        let factors = term.factors.iter().filter_map(|atom| Some(function.show_value(Atom::value(*atom)?)));
        let size = (term.coefficient.abs() != 1).then(|| term.coefficient.abs().to_string());
        (term.coefficient < 0, size.into_iter().chain(factors).collect::<Vec<_>>().join(" × "))
    });
    let constant =
        (sum.constant != 0 || sum.terms().is_empty()).then(|| (sum.constant < 0, sum.constant.abs().to_string()));
    terms.chain(constant).fold(String::new(), |text, (is_negative, part)| match (text.is_empty(), is_negative) {
        (true, false) => part,
        (true, true) => format!("-{part}"),
        (false, _) => format!("{text} {} {part}", if is_negative { '-' } else { '+' }),
    })
}

fn range(function: &Function, evolutions: Option<&Evolutions<'_>>, value: Value, depth: u32) -> Option<Range> {
    let by_bits = Range::of_bits(KnownBits::of(function, value)?);
    let operand = |operand: Value| range(function, evolutions, operand, depth.checked_sub(1)?);
    let by_operands = || match (value.inst()?, function.definition(value)?) {
        (inst, (Op::Binary(op), &[left, right])) => {
            Some(operand(left)?.binary(op, function.flags(inst), operand(right)?))
        }
        (_, (Op::Cast(op), &[source])) => Some(operand(source)?.cast(op, by_bits.bits)),
        (_, (Op::Select, &[_, yes, no])) => Some(operand(yes)?.join(operand(no)?)),
        _ => None,
    };
    let by_evolution = |signed: bool| {
        let (evolutions, reading) = (evolutions?, IntRange { bits: by_bits.bits, signed });
        let sum = evolutions.of(value, Reading::exact(signed)).filter(|it| it.assumed.is_empty())?.sum;
        let low = evolutions.extreme(&sum, -1).map_or(reading.min(), |low| low.max(reading.min()));
        let high = evolutions.extreme(&sum, 1).map_or(reading.max(), |high| high.min(reading.max()));
        (low <= high).then(|| Range::between(by_bits.bits, low, high))
    };
    Some([by_operands(), by_evolution(true), by_evolution(false)].into_iter().flatten().fold(by_bits, Range::meet))
}

fn describe_range(range: Range) -> Option<String> {
    let [signed, unsigned] = [true, false].map(|signed| range.read(signed));
    let is_signed = signed.high - signed.low < unsigned.high - unsigned.low;
    let (read, note) =
        if is_signed { (signed, "") } else { (unsigned, if signed == unsigned { "" } else { ", read as unsigned" }) };
    (range != Range::full(range.bits)).then(|| format!("{} to {}{note}", read.low, read.high))
}

fn describe_bits(known: KnownBits) -> Option<String> {
    let digit =
        |place: u32| ['0', '?', '1'][(known.possible >> place & 1) as usize + (known.ones >> place & 1) as usize];
    Some((0..known.bits).rev().map(digit).collect()).filter(|digits: &String| digits.contains(['0', '1']))
}
