//! How each access of a nest moves with each of the two loops, and the dependences that follow.

use ir_syntax::edit::Editor;
use ir_syntax::ir::Inst;

use super::nest::Nest;
use crate::analysis::alias::Alias;
use crate::analysis::dependence::Access;
use crate::analysis::evolution::{Atom, Evolutions, Reading, Sum};
use crate::passes::{FunctionContext, Refusal};
use crate::target::CACHE_LINE;

const MAX_ACCESSES: usize = 32;
/// How many rows apart two accesses are looked for.
const MAX_ROWS: i128 = 3;

struct Walk {
    access: Access,
    first: Sum,
    /// In the outer loop and in the inner one.
    strides: [Sum; 2],
}

pub(super) struct Strides(Vec<Walk>);

impl Walk {
    /// How much of a new cache line an iteration of that loop needs.
    fn cost(&self, level: usize) -> i128 {
        self.strides[level].as_constant().map_or(CACHE_LINE, |stride| stride.abs().min(CACHE_LINE))
    }
}

impl Strides {
    pub(super) fn of(cx: &FunctionContext<'_>, nest: &Nest, evolutions: &Evolutions<'_>) -> Result<Self, Refusal> {
        if let Some(&extra) = nest.accesses.get(MAX_ACCESSES) {
            return Err(Refusal::new(extra, format!("they have more than {MAX_ACCESSES} accesses")));
        }
        let walk = |inst: Inst| {
            let access = Access::of(cx.program(), evolutions, inst)?;
            let address = evolutions.of(access.pointer, Reading::Wrapping).filter(|it| it.assumed.is_empty())?;
            let (rest, inner) = address.sum.split(Atom::Iteration(nest.inner.id))?;
            let (first, outer) =
                evolutions.split(&rest).filter(|_| inner.atoms().all(|atom| atom.value().is_some()))?;
            Some(Walk { access, first, strides: [outer, inner] })
        };
        let irregular = |inst| Refusal::new(inst, "this address does not move by steps in both loops");
        nest.accesses.iter().map(|&inst| walk(inst).ok_or_else(|| irregular(inst))).collect::<Result<_, _>>().map(Self)
    }

    /// With the outer loop innermost, and as it is.
    pub(super) fn costs(&self) -> [i128; 2] {
        [0, 1].map(|level| self.0.iter().map(|walk| walk.cost(level)).sum())
    }

    /// Whether the outer loop comes back to cache lines that the inner one only touches once.
    pub(super) fn has_reuse_across(&self) -> bool {
        self.0.iter().any(|walk| walk.cost(1) == CACHE_LINE && walk.cost(0) < CACHE_LINE)
    }

    /// Two accesses that may meet further on in one loop and further back in the other.
    pub(super) fn conflict(
        &self,
        alias: &mut Alias<'_>,
        editor: &Editor,
        nest: &Nest,
        evolutions: &Evolutions<'_>,
    ) -> Option<(Inst, Inst)> {
        let mut pairs =
            self.0.iter().enumerate().flat_map(|(place, one)| self.0[place..].iter().map(move |other| (one, other)));
        let (one, other) = pairs.find(|(one, other)| {
            (one.access.is_store() || other.access.is_store())
                && alias.may_overlap(editor, &one.access.location, &other.access.location)
                && [0, 1].into_iter().all(|column| keeps_order(one, other, column, nest, evolutions) != Some(true))
        })?;
        Some((one.access.inst, other.access.inst))
    }
}

/// Takes one loop to walk along a row and the other from row to row. If no walk along a row can reach the next, the two
/// accesses meet at just one distance in each loop.
fn keeps_order(one: &Walk, other: &Walk, along: usize, nest: &Nest, evolutions: &Evolutions<'_>) -> Option<bool> {
    let (size, row) = (one.access.size.max(other.access.size), &one.strides[1 - along]);
    let column =
        one.strides[along].as_constant().filter(|column| column.abs() >= size && one.strides == other.strides)?;
    let (offset, reach) = (other.first.minus(&one.first)?, [&nest.outer, &nest.inner][along].reach.as_ref());
    if row.as_constant() == Some(0) {
        return Some(offset.as_constant()? == 0);
    }
    let distances = |rows: i128| {
        let columns = offset.plus_scaled(row, -rows)?.as_constant().filter(|bytes| bytes % column == 0)? / column;
        let width = reach?.plus(&columns.abs().into())?.scaled(column.abs())?.plus(&size.into())?;
        let is_wider = |sign| row.scaled(sign)?.minus(&width).and_then(|room| evolutions.extreme(&room, -1));
        [1, -1].into_iter().filter_map(is_wider).any(|room| room >= 0).then_some((rows, columns))
    };
    (-MAX_ROWS..=MAX_ROWS).find_map(distances).map(|(rows, columns)| rows * columns.signum() >= 0)
}
