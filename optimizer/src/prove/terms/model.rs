//! A value for each variable and a table for each unknown function, and what terms come to under those.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::node::{Kind, Term};
use super::store::Terms;
use crate::semantics::number::Number;

/// Seeded, so that every answer can be had again.
#[derive(Clone)]
pub(in crate::prove) struct Random(pub(in crate::prove) u64);

impl Random {
    /// SplitMix64
    pub(in crate::prove) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// Mostly a corner value. A lone bit is often a flag such as "is poison", and is mostly clear.
    pub(in crate::prove) fn number(&mut self, width: u32) -> Number {
        let (kind, word) = (self.next() % 8, self.next());
        let near = |centre: BigInt| centre + word % 3 - 1;
        Number::new(
            width,
            match kind {
                _ if width == 1 => (kind < 2).into(),
                0 | 1 => (word % 8).into(),
                2 => near(BigInt::ZERO),
                3 => near(BigInt::from(1) << (width - 1)),
                4 => near(BigInt::from(1) << (self.next() % u64::from(width))),
                _ => (0..width.div_ceil(64)).fold(BigInt::ZERO, |high, _| (high << 64) + self.next()),
            },
        )
    }
}

#[derive(Clone, Default)]
pub(in crate::prove) struct Model {
    /// What a solver has found for variables and calls. A call gets it unless its function's table says otherwise.
    proposed: FxHashMap<Term, Number>,
    /// For all others. With none they are 0.
    random: Option<Random>,
    values: FxHashMap<Term, Number>,
    tables: FxHashMap<Kind, Vec<(Vec<Number>, Number)>>,
    rows: FxHashMap<(Kind, Vec<Number>), Number>,
}

impl Model {
    pub(in crate::prove) fn new(proposed: FxHashMap<Term, Number>, random: Option<Random>) -> Self {
        Self { proposed, random, ..Self::default() }
    }

    /// One in which these terms have these values, whatever their operands are.
    pub(in crate::prove) fn assuming(values: FxHashMap<Term, Number>) -> Self {
        Self { values, ..Self::default() }
    }

    pub(in crate::prove) fn holds(&mut self, t: &Terms, condition: Term) -> bool {
        !self.value(t, condition).is_zero()
    }

    pub(in crate::prove) fn value(&mut self, t: &Terms, root: Term) -> Number {
        for term in t.cone(&[root], |term| !self.values.contains_key(&term)) {
            let node = t.node(term);
            let operands: Vec<Number> = node.operands.iter().map(|operand| self.values[operand].clone()).collect();
            let value = node.kind.compute(node.width, &operands).unwrap_or_else(|| {
                let Self { proposed, random, tables, rows, .. } = self;
                let fresh =
                    || random.as_mut().map_or(Number::new(node.width, BigInt::ZERO), |it| it.number(node.width));
                let wanted = proposed.get(&term).cloned().unwrap_or_else(fresh);
                let row = rows.entry((node.kind.clone(), operands)).or_insert_with_key(|(kind, operands)| {
                    tables.entry(kind.clone()).or_default().push((operands.clone(), wanted.clone()));
                    wanted
                });
                row.clone()
            });
            self.values.insert(term, value);
        }
        self.values[&root].clone()
    }

    /// A call of an unknown function, as a choice among the rows that its table has so far. Elsewhere it is 0.
    pub(super) fn looked_up(&self, t: &Terms, function: &Kind, width: u32, operands: &[Term]) -> Term {
        self.tables.get(function).into_iter().flatten().fold(t.number(width, 0), |rest, (inputs, output)| {
            let is_this =
                t.all(operands.iter().zip(inputs).map(|(&operand, input)| t.equal(operand, t.constant(input.clone()))));
            t.choose(is_this, t.constant(output.clone()), rest)
        })
    }
}
