//! Changes a nest. Its blocks stay where they are: only the counters move.

use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Op, Symbol, Type, Value};

use super::nest::{Level, Nest};
use super::{IS_TILED, TILE};
use crate::passes::FunctionContext;
use crate::passes::loops::place::Place;
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::motion::sweep;
use crate::transform::name_after;

/// A counter's start and bound, computed in the preheader. The inner loop might never have looked at its own.
fn ends(editor: &mut Editor, place: Place<'_>, block: Block, level: &Level, freezes: bool) -> [Value; 2] {
    let mut builder = Builder { editor, block, like: level.counted.exit.stay.compare };
    [level.start, level.counted.exit.stay.bound].map(|value| {
        let value = Expansion::new(place.loops, place.id).value(&mut builder, value);
        if freezes { builder.freeze(value) } else { value }
    })
}

pub(super) fn interchange(cx: &mut FunctionContext<'_>, place: Place<'_>, preheader: Block, nest: &Nest) {
    let (Nest { outer, inner, .. }, program) = (nest, cx.program());
    cx.done(place.header(), format_args!("interchanged the loops: `{}` now changes fastest", cx.show(outer.phi)));
    // Hints go with their counter, but what was promised of a loop's iterations no longer holds.
    let hints =
        [inner, outer].map(|level| Place { id: level.id, ..place }.hints(cx).without("llvm.loop.parallel_accesses"));
    for (host, id) in [outer, inner].into_iter().zip(hints) {
        cx.editor.set_attachment(cx.editor.terminator(host.latch).expect("a latch ends in a branch"), Symbol::LOOP, id);
    }
    if !nest.is_entered {
        let kept = if inner.cannot_overflow() { inner.counted.exit.stay.range().flag() } else { Flags::empty() };
        cx.editor.set_flags(inner.next, cx.editor.flags(inner.next) & kept);
    }
    let (editor, inner_header) = (&mut cx.editor, place.loops.header(inner.id));
    let (outer_ends, inner_ends) =
        (ends(editor, place, preheader, outer, false), ends(editor, place, preheader, inner, true));
    nest.prelude.iter().rev().for_each(|&inst| editor.move_inst(inst, Position::AfterPhis(inner_header)));
    let mut leftovers: Vec<Value> = nest.prelude.iter().map(|&inst| inst.into()).collect();
    let moved = [(inner, outer, preheader, inner_ends), (outer, inner, inner.entry, outer_ends)].map(
        |(counter, host, entry, ends)| {
            leftovers.extend([counter.next, counter.counted.exit.stay.compare].map(Value::from));
            (counter.phi, count_in(editor, counter, (host, entry), ends))
        },
    );
    moved.into_iter().for_each(|(old, new)| editor.replace(old, new));
    // Partial results are now other numbers.
    nest.gathered.iter().for_each(|&inst| editor.set_flags(inst, editor.flags(inst) & (Flags::FAST - Flags::NINF)));
    sweep(program, editor, &leftovers);
}

/// Makes `host` count as `counter` did, and gives the new phi.
fn count_in(editor: &mut Editor, counter: &Level, (host, entry): (&Level, Block), [start, bound]: [Value; 2]) -> Inst {
    let (ty, exit, stay) = (editor.ty(counter.phi), host.counted.exit, counter.counted.exit.stay);
    let (first, header) = ([start, entry.into()], editor.block_of(host.phi));
    let phi = editor.insert(
        Position::Start(header),
        NewInst::new(Op::Phi, ty, &first).named(editor.value_name(counter.phi)).like(counter.phi),
    );
    let next = editor.copy(Position::End(host.latch), counter.next);
    editor.set_operand(next, 0, phi);
    editor.add_phi_entry(phi, next.into(), host.latch);
    let predicate = if exit.stays_if { stay.predicate } else { stay.predicate.negated() };
    let sides = [if exit.is_at_bottom { next } else { phi }.into(), bound];
    let test =
        NewInst::new(Op::ICmp(predicate), Type::I1, &sides).named(editor.value_name(stay.compare)).like(stay.compare);
    let (test, branch) = (
        editor.insert(Position::End(exit.block), test),
        editor.terminator(exit.block).expect("an exit ends in a branch"),
    );
    editor.set_operand(branch, 0, test);
    editor.set_attachment(branch, Symbol::PROF, None);
    phi
}

pub(super) fn tile(cx: &mut FunctionContext<'_>, place: Place<'_>, preheader: Block, nest: &Nest) {
    let (Nest { outer, inner, .. }, header, program) = (nest, place.header(), cx.program());
    cx.done(header, format_args!("tiled the loops: `{}` now takes {TILE} steps at a time", cx.show(inner.phi)));
    let loop_id = Place { id: inner.id, ..place }.hints(cx).new_id(IS_TILED, &[IS_TILED]);
    let (editor, stay) = (&mut cx.editor, inner.counted.exit.stay);
    let (ty, like, [start, bound]) = (editor.ty(inner.phi), stay.compare, ends(editor, place, preheader, inner, true));
    let named = |editor: &Editor, suffix| name_after(editor, inner.phi, suffix);
    let way_in = Use { inst: editor.terminator(preheader).expect("a preheader ends in a jump"), index: 0 };
    let head = editor.split_edge(way_in, name_after(editor, header, "tile"));
    let test = editor.terminator(outer.counted.exit.block).expect("an exit ends in a branch");
    let way_out = Use { inst: test, index: 1 + usize::from(outer.counted.exit.stays_if) };
    let latch = editor.split_edge(way_out, name_after(editor, header, "tile.next"));

    let entry = [start, preheader.into()];
    let from = editor.insert(Position::Start(head), NewInst::new(Op::Phi, ty, &entry).named(named(editor, "from")));
    let [any, left, is_long, end, more] = ["any", "left", "long", "to", "more"].map(|suffix| named(editor, suffix));
    let mut builder = Builder { editor, block: head, like };
    let (any, left) = (
        builder.compare(stay.predicate, from.into(), bound, any),
        builder.binary(BinaryOp::Sub, bound, from.into(), left),
    );
    let has_more = builder.compare(IntPredicate::Ugt, left, builder.int(ty, TILE), is_long);
    let has_more = builder.binary(BinaryOp::And, any, has_more, more);
    let further = builder.binary(BinaryOp::Add, from.into(), builder.int(ty, TILE), end);
    let end = builder.select(has_more, further, bound, end);
    editor.rewrite(
        editor.terminator(latch).expect("it ends in a jump"),
        Op::Br,
        &[has_more, head.into(), outer.counted.after.into()],
    );
    editor.add_phi_entry(from, end, latch);

    let first = editor
        .phi_entries(inner.phi)
        .position(|entry| entry.block == inner.entry)
        .expect("a phi has an entry for each edge");
    editor.set_operand(inner.phi, 2 * first, from);
    let branch = editor.terminator(inner.counted.exit.block).expect("an exit ends in a branch");
    let predicate = if inner.counted.exit.stays_if { stay.predicate } else { stay.predicate.negated() };
    let name = name_after(editor, like, "tile");
    let test =
        Builder { editor, block: inner.counted.exit.block, like }.compare(predicate, stay.counter.value, end, name);
    editor.set_operand(branch, 0, test);
    editor.set_attachment(
        editor.terminator(inner.latch).expect("a latch ends in a branch"),
        Symbol::LOOP,
        Some(loop_id),
    );
    sweep(program, editor, &[like.into()]);
}
