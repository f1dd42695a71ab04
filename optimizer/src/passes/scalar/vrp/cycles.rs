//! The ranges of the phis of loops, by widening and narrowing (Cousot and Cousot).
//!
//! At first nothing is assumed to come round. Each round walks the instructions that the phis depend on. Where more
//! comes round than was assumed, the assumption grows to a number that the phi is compared with, or to the end of its
//! type. Once all assumptions hold, what came in on that round is the answer.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Editor;
use ir_syntax::ir::{Block, Inst, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ranges::Ranges;
use crate::analysis::cycles::is_header;
use crate::analysis::range::{Interval, Range};
use crate::analysis::side_table;
use crate::passes::FunctionContext;

/// From this round on, an end that moves goes to the end of the type.
const HASTY_ROUND: usize = 4;
const MAX_ROUNDS: usize = 10;
/// A phi with more entries or uses is not followed.
const MAX_NEIGHBOURS: usize = 32;

pub(super) fn solve(cx: &FunctionContext<'_>) -> FxHashMap<Inst, Option<Range>> {
    let (editor, cfg) = (&cx.editor, cx.cfg());
    let phis =
        cfg.reverse_postorder().iter().filter(|&&block| is_header(&cfg, block)).flat_map(|&header| editor.phis(header));
    let phis: Vec<_> = phis.filter(|&phi| is_promising(editor, phi)).map(|phi| (phi, bounds(editor, phi))).collect();
    let Some(&(first, _)) = phis.first() else { return FxHashMap::default() };
    let (is_needed, steps) = slice(cx, phis.iter().map(|&(phi, _)| phi).collect());

    let mut assumed = phis.iter().map(|&(phi, _)| (phi, None)).collect();
    for round in 1..=MAX_ROUNDS {
        let mut ranges = Ranges::new(cx, assumed);
        for (block, insts) in &steps {
            ranges.enter(editor, *block);
            insts.iter().for_each(|&inst| _ = ranges.define(cx, inst));
            ranges.leave(editor, *block, |phi| is_needed[phi]);
        }
        let mut is_stable = true;
        for (phi, bounds) in &phis {
            let Some((old, all)) = ranges.assumed[phi].zip(ranges.incoming(*phi)) else { return FxHashMap::default() };
            is_stable &= old.join(all) == old;
            ranges.assumed.insert(*phi, Some(widened(old, all, bounds.as_deref().filter(|_| round < HASTY_ROUND))));
        }
        if is_stable {
            return phis.iter().map(|&(phi, _)| (phi, ranges.incoming(phi))).collect();
        }
        assumed = ranges.assumed;
    }
    cx.missed(first, format_args!("the ranges of this function's loops did not settle in {MAX_ROUNDS} rounds"));
    FxHashMap::default()
}

/// One that starts from an unknown value has no range to keep.
fn is_promising(editor: &Editor, phi: Inst) -> bool {
    let is_bounded = |value: Value| match editor.definition(value) {
        Some((op, _)) => matches!(op, Op::Cast(_) | Op::Phi),
        None => editor.signed_constant(value).is_some(),
    };
    editor.ty(phi).int_bits().is_some_and(|bits| bits <= 64)
        && editor.operands(phi).len() <= 2 * MAX_NEIGHBOURS
        && editor.phi_entries(phi).any(|entry| is_bounded(entry.value))
}

/// The constants that the phi, its entries or their casts are compared with. `None` if they are never compared.
fn bounds(editor: &Editor, phi: Inst) -> Option<SmallVec<[i128; 4]>> {
    let users = |value: Inst| editor.uses(value).take(MAX_NEIGHBOURS).map(|at| at.inst);
    let values = editor.phi_entries(phi).filter_map(|entry| entry.value.inst()).chain([phi]);
    let with_casts =
        values.flat_map(|value| users(value).filter(|&it| matches!(editor.op(it), Op::Cast(_))).chain([value]));
    let mut tests = with_casts.flat_map(users).filter(|&user| matches!(editor.op(user), Op::ICmp(_))).peekable();
    tests.peek()?;
    Some(tests.filter_map(|test| editor.signed_constant(editor.operand(test, 1))).collect())
}

fn widened(old: Range, all: Range, bounds: Option<&[i128]>) -> Range {
    let [signed, unsigned] = [true, false].map(|signed| {
        let (old, new, full) = (old.read(signed), all.read(signed), Range::full(old.bits).read(signed));
        let near = bounds.into_iter().flatten().flat_map(|&bound| [bound - 1, bound, bound + 1]);
        // A counter that is tested after its step stops one short of the end.
        let stops = near.chain(bounds.into_iter().flat_map(|_| [full.low + 1, full.high - 1]));
        let stops = stops.filter(|stop| (full.low..=full.high).contains(stop));
        let low = stops.clone().filter(|&stop| stop <= new.low).max().unwrap_or(full.low);
        let high = stops.filter(|&stop| stop >= new.high).min().unwrap_or(full.high);
        Interval {
            low: if new.low < old.low { low } else { old.low },
            high: if new.high > old.high { high } else { old.high },
        }
    });
    Range { bits: old.bits, signed, unsigned }
}

type Steps = Vec<(Block, Vec<Inst>)>;

/// The integers that the phis depend on or are compared with, and the blocks that tell of those, in preorder.
fn slice(cx: &FunctionContext<'_>, mut work: Vec<Inst>) -> (SecondaryMap<Inst, bool>, Steps) {
    let (editor, dominators) = (&cx.editor, cx.dominators());
    let mut is_needed = side_table::<Inst, bool>(editor.inst_capacity());
    let (mut is_on_way, mut is_home) =
        (side_table::<Block, bool>(editor.block_capacity()), SecondaryMap::<Block, bool>::new());
    let mut lead_to = |mut block: Option<Block>| {
        while let Some(below) = block.filter(|&it| !std::mem::replace(&mut is_on_way[it], true)) {
            block = dominators.immediate(below);
        }
    };
    while let Some(inst) = work.pop() {
        let is_wide = editor.op(inst) == Op::Phi && editor.operands(inst).len() > 2 * MAX_NEIGHBOURS;
        if !editor.ty(inst).is_int() || is_wide || std::mem::replace(&mut is_needed[inst], true) {
            continue;
        }
        is_home[editor.block_of(inst)] = true;
        lead_to(Some(editor.block_of(inst)));
        for source in editor.operands(inst).iter().filter_map(|operand| operand.block()) {
            is_home[source] = true;
            lead_to(Some(source));
        }
        let tests = editor.uses(inst).take(MAX_NEIGHBOURS).filter(|at| matches!(editor.op(at.inst), Op::ICmp(_)));
        work.extend(tests.filter_map(|at| editor.operand(at.inst, 1 - at.index).inst()));
        if editor.op(inst).call().is_none() || editor.called_intrinsic(inst).is_some() {
            work.extend(editor.operands(inst).iter().filter_map(|operand| operand.inst()));
        }
    }
    let insts =
        |block: Block| editor.insts(block).take_while(|_| is_home[block]).filter(|&inst| is_needed[inst]).collect();
    let is_told = |block: Block| {
        let branch = dominators.immediate(block).and_then(|above| editor.terminator(above));
        branch
            .and_then(|branch| editor.operands(branch).first())
            .is_some_and(|&condition| speaks_of(editor, condition, &is_needed, 3))
    };
    let steps = dominators
        .preorder()
        .iter()
        .filter(|&&block| is_home[block] || is_on_way[block] && is_told(block))
        .map(|&block| (block, insts(block)))
        .collect();
    (is_needed, steps)
}

fn speaks_of(editor: &Editor, condition: Value, is_needed: &SecondaryMap<Inst, bool>, depth: u32) -> bool {
    condition.inst().is_some_and(|inst| {
        let is_open = depth > 0 && matches!(editor.op(inst), Op::ICmp(_) | Op::Binary(_) | Op::Cast(_) | Op::Select);
        is_needed[inst]
            || is_open && editor.operands(inst).iter().any(|&operand| speaks_of(editor, operand, is_needed, depth - 1))
    })
}
