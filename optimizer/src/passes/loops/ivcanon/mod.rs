//! `ivcanon`: removes loops that do nothing and end, and phis that only repeat a counter. Then it gives the counters that index memory an address's width.

mod lagging;
mod widen;

use ir_syntax::ir::{AttributeKind, Block, Inst, Op};

use super::idioms::Idiom;
use super::place::Place;
use super::{chosen_loops, has_hint, is_idle};
use crate::analysis::loops::{Loop, Loops};
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::loop_forms;

pub(super) static PASS: Pass = Pass {
    name: "ivcanon",
    title: "Canonicalize loop counters",
    summary: "Removes loops that do nothing, and widens counters that are extended in each iteration",
    llvm_name: Some("indvars"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// How many levels of a nest of empty loops go in one run.
const MAX_ROUNDS: usize = 4;

fn run(cx: &mut FunctionContext<'_>) {
    for round in 0..MAX_ROUNDS {
        if !remove_empty_loops(cx, round == 0) {
            break;
        }
    }
    lagging::run(cx);
    widen::run(cx);
}

fn remove_empty_loops(cx: &mut FunctionContext<'_>, explains: bool) -> bool {
    let (loops, mut empty) = (cx.loops(), Vec::new());
    for id in chosen_loops(cx, &loops).into_iter().filter(|&id| loops.children(id).is_empty()) {
        match exit_if_empty(cx, &loops, id) {
            Some(exit) if ends(cx, &loops, id) => empty.push((id, exit)),
            Some(_) if explains => cx.missed(loops.header(id), "this loop does nothing, but it may be endless"),
            _ => {}
        }
    }
    for &(id, from) in &empty {
        cx.done(loops.header(id), "removed this loop, which does nothing");
        let editor = &mut cx.editor;
        let preheader = loop_forms::preheader(editor, &loops, id);
        let exit =
            editor.successors(from).find(|&target| !loops.contains(id, target)).expect("the exit is still there");
        for phi in editor.phis(exit).collect::<Vec<_>>() {
            editor.add_phi_entry(
                phi,
                editor.phi_value(phi, from).expect("a phi has an entry for each edge"),
                preheader,
            );
        }
        editor.jump_instead(preheader, exit);
        // So that the next loop, if this one led straight to it, finds its preheader.
        editor.replace_terminator(from, Op::Unreachable, &[]);
    }
    if !empty.is_empty() {
        jump::remove_unreachable(cx);
    }
    !empty.is_empty()
}

/// The source of the loop's only way out, if it has no effect and no result.
fn exit_if_empty(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Option<Block> {
    let (editor, cfg, blocks) = (&cx.editor, cx.cfg(), loops.blocks(id));
    let stays_inside = |inst: Inst| editor.uses(inst).all(|at| loops.contains(id, editor.block_of(at.inst)));
    let mut exits = loops.exits(id, &cfg);
    let (from, _) = exits.next().filter(|_| exits.next().is_none() && is_idle(cx, blocks))?;
    let is_empty = blocks.iter().flat_map(|&block| editor.insts(block)).all(stays_inside);
    (is_empty && loop_forms::header_obstacle(editor, blocks[0]).is_none()).then_some(from)
}

fn ends(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> bool {
    let cfg = cx.cfg();
    let is_onward =
        |from: Block, to: Block| to == loops.header(id) || !loops.contains(id, to) || cfg.place(from) < cfg.place(to);
    let has_one_cycle = loops.blocks(id).iter().all(|&from| cfg.successors(from).iter().all(|&to| is_onward(from, to)));
    let is_counted = || {
        let place = Place { dominators: &cx.dominators(), loops, id };
        let (evolutions, exit) = place.analyze(cx);
        exit.is_some_and(|exit| exit.is_reached()) || Idiom::of(cx, &evolutions, place).is_some()
    };
    cx.has_attribute(AttributeKind::MustProgress)
        || has_one_cycle && (has_hint(cx, loops, id, "llvm.loop.mustprogress") || is_counted())
}
