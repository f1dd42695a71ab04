//! `ivopts`: chooses the counters that a loop keeps.
//!
//! An address or a product that takes a multiplication in each iteration becomes a counter of its own. Then a counter
//! goes if another one can do its work: one that is a constant away from it, or one that can make its exit test.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Op, Type, Value};

use super::place::{Counted, Place, rewrite_innermost};
use crate::analysis::alias::Alias;
use crate::analysis::evolution::{Affine, Evolutions};
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::motion::{replace_and_sweep, sweep};
use crate::transform::tidy::remove_dead;
use crate::transform::{loop_forms, name_after};

pub(super) static PASS: Pass = Pass {
    name: "ivopts",
    title: "Choose loop counters",
    summary: "Turns a loop's multiplications into counters, and removes the counters that others can stand in for",
    llvm_name: Some("loop-reduce"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// Each new counter takes a register.
const MAX_NEW_COUNTERS: usize = 4;
const MAX_PHIS: usize = 16;
const MAX_DEPTH: u32 = 5;

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "counters stay", products, reduce_strength);
    rewrite_innermost(cx, "counters stay", Spare::find, |cx, place, spare| spare.remove(cx, place));
}

/// Values that are a constant apart, each with its distance from the first, whose evolution that is.
type Family = (Affine, Vec<(Inst, i128)>);

fn products(cx: &FunctionContext<'_>, _: &mut Alias<'_>, place: Place<'_>) -> Result<Vec<Family>, Refusal> {
    let (editor, nothing) = (&cx.editor, || Refusal::unremarkable(place.header()));
    let insts = || place.blocks().iter().flat_map(|&block| editor.insts(block));
    let is_product = |inst: Inst| editor.op(inst) == Op::Binary(BinaryOp::Mul) && editor.ty(inst).is_int();
    if place.loops.latches(place.id).len() > 1 || !insts().any(is_product) {
        return Err(nothing());
    }
    let (evolutions, _) = place.analyze(cx);
    let moves = |inst: Inst| evolutions.always_affine(inst.into()).filter(|affine| affine.step != 0.into());
    let is_step = |inst: Inst| matches!(editor.op(inst), Op::Binary(_) | Op::Cast(_) | Op::GetElementPtr(_));
    let is_end = |inst: Inst| editor.uses(inst).any(|at| !is_step(at.inst) || moves(at.inst).is_none());
    let mut families: Vec<Family> = Vec::new();
    for inst in insts().filter(|&inst| is_step(inst) && multiplies(&evolutions, inst, MAX_DEPTH)) {
        let Some(affine) = moves(inst).filter(|_| is_end(inst)) else { continue };
        let distance = |(other, members): &Family| {
            other
                .first
                .distance_to(&affine.first)
                .filter(|_| other.step == affine.step && editor.ty(members[0].0) == editor.ty(inst))
        };
        match families.iter().enumerate().find_map(|(index, family)| Some((index, distance(family)?))) {
            Some((index, distance)) => families[index].1.push((inst, distance)),
            None if families.len() < MAX_NEW_COUNTERS => families.push((affine, vec![(inst, 0)])),
            None => {
                return Err(Refusal::new(
                    inst,
                    format!("its products would take more than {MAX_NEW_COUNTERS} counters"),
                ));
            }
        }
    }
    if families.is_empty() { Err(nothing()) } else { Ok(families) }
}

/// Whether each iteration multiplies to compute it, by more than an address can scale.
fn multiplies(evolutions: &Evolutions<'_>, inst: Inst, depth: u32) -> bool {
    let (function, operands) = (evolutions.function, evolutions.function.operands(inst));
    let mut sources = operands.iter().filter_map(|&operand| evolutions.inside(operand));
    match function.op(inst) {
        Op::Binary(BinaryOp::Mul) => {
            !function.signed_constant(operands[1]).is_some_and(|factor| (-1..=9).contains(&factor))
        }
        Op::Binary(_) | Op::Cast(_) | Op::GetElementPtr(_) => {
            depth > 0 && sources.any(|it| multiplies(evolutions, it, depth - 1))
        }
        _ => false,
    }
}

fn reduce_strength(cx: &mut FunctionContext<'_>, place: Place<'_>, families: Vec<Family>) {
    let (wide, expansion) =
        (Type::int(cx.module.types().data_layout().index_bits(0)), Expansion::new(place.loops, place.id));
    let (preheader, latch) =
        (loop_forms::preheader(&mut cx.editor, place.loops, place.id), place.loops.latches(place.id)[0]);
    let mut replaced = Vec::new();
    for (affine, members) in families {
        let (editor, like) = (&mut cx.editor, members[0].0);
        let (ty, [first, name, step, next]) =
            (editor.ty(like), ["first", "counter", "step", "next"].map(|word| name_after(editor, like, word)));
        let (amount, add) =
            if ty.is_ptr() { (wide, Op::GetElementPtr(Type::I8)) } else { (ty, Op::Binary(BinaryOp::Add)) };
        let mut builder = Builder { editor, block: preheader, like };
        let entry = [expansion.sum(&mut builder, &affine.first, [ty, wide], first), preheader.into()];
        let step = expansion.integer(&mut builder, &affine.step, amount, step);
        // Each use of `undef` may see another number.
        let step = builder.freeze(step);
        let phi = editor.insert(Position::AfterPhis(place.header()), NewInst::new(Op::Phi, ty, &entry).named(name));
        let next = Builder { editor, block: latch, like }.emit(add, ty, &[phi.into(), step], next);
        loop_forms::add_back_entries(editor, phi, next, latch);
        for (inst, distance) in members {
            let (operands, name) =
                ([phi.into(), editor.context().int(amount, distance).into()], name_after(editor, inst, "counted"));
            let moved = (distance != 0).then(|| {
                editor.insert(Position::Before(inst), NewInst::new(add, ty, &operands).named(name).like(inst))
            });
            replaced.push((inst, moved.unwrap_or(phi)));
        }
    }
    for &(inst, value) in &replaced {
        cx.done(inst, "this is now a counter, and takes no multiplication");
        cx.editor.replace_uses(inst, value);
    }
    sweep(cx.program(), &mut cx.editor, &replaced.iter().map(|&(inst, _)| inst.into()).collect::<Vec<_>>());
}

/// A phi that one instruction steps.
#[derive(Clone)]
struct Simple {
    phi: Inst,
    next: Inst,
    affine: Affine,
}

/// A counter that can go, and the one that takes over.
struct Spare {
    spare: Simple,
    heir: Simple,
    /// With none, the two are a constant apart.
    test: Option<Counted>,
}

impl Spare {
    fn find(cx: &FunctionContext<'_>, _: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (editor, nothing) = (&cx.editor, || Refusal::unremarkable(place.header()));
        if !(2..=MAX_PHIS).contains(&editor.phis(place.header()).take(MAX_PHIS + 1).count()) {
            return Err(nothing());
        }
        let (evolutions, _) = place.analyze(cx);
        let simple = |phi: Inst| {
            let next = evolutions
                .only_incoming(phi, true)?
                .inst()
                .filter(|&it| editor.operands(it).first() == Some(&phi.into()))?;
            let is_step = matches!(editor.op(next), Op::Binary(BinaryOp::Add | BinaryOp::Sub) | Op::GetElementPtr(_));
            let is_constant =
                is_step && editor.operands(next)[1..].iter().all(|&amount| editor.signed_constant(amount).is_some());
            let affine =
                evolutions.always_affine(phi.into()).filter(|affine| is_constant && affine.step != 0.into())?;
            Some(Simple { phi, next, affine })
        };
        let all: Vec<Simple> = editor.phis(place.header()).filter_map(simple).collect();
        let pairs =
            || all.iter().flat_map(|spare| all.iter().map(move |heir| (spare, heir))).filter(|(a, b)| a.phi != b.phi);
        let are_twins = |(spare, heir): &(&Simple, &Simple)| {
            let is_alike = editor.ty(spare.phi) == editor.ty(heir.phi)
                && editor.ty(spare.phi).is_int()
                && spare.affine.step == heir.affine.step;
            is_alike && heir.affine.first.distance_to(&spare.affine.first).is_some()
        };
        if let Some((spare, heir)) = pairs().rfind(are_twins) {
            return Ok(Self { spare: spare.clone(), heir: heir.clone(), test: None });
        }
        let counted =
            Counted::of(cx, place).ok().filter(|(_, it)| it.is_exact() && it.exit.is_at_bottom).ok_or_else(nothing)?.1;
        let (compare, branch) = (counted.exit.stay.compare, editor.terminator(counted.exit.block));
        let only_counts = |it: &Simple| {
            let users = editor.uses(it.phi).chain(editor.uses(it.next)).map(|at| at.inst);
            users.collect::<Vec<_>>().iter().all(|user| [it.phi, it.next, compare].contains(user))
        };
        let is_tested = |it: &Simple| [it.phi.into(), it.next.into()].contains(&counted.exit.stay.counter.value);
        // It must not come round to its last value before the last iteration.
        let is_long_enough = |heir: &Simple| {
            let lost = |it: &Simple| it.affine.step.as_constant().map_or(u32::MAX, i128::trailing_zeros);
            let values = evolutions.forms.bits(heir.phi).and_then(|bits| bits.checked_sub(lost(heir)));
            values.is_some_and(|bits| counted.most_trips(&evolutions).is_some_and(|trips| trips <= 1 << bits))
        };
        let mut pairs = pairs().filter(|_| editor.uses(compare).all(|at| Some(at.inst) == branch));
        let (spare, heir) = pairs
            .find(|(spare, heir)| is_tested(spare) && only_counts(spare) && is_long_enough(heir))
            .ok_or_else(nothing)?;
        Ok(Self { spare: spare.clone(), heir: heir.clone(), test: Some(counted.clone()) })
    }

    fn remove(self, cx: &mut FunctionContext<'_>, place: Place<'_>) {
        let Self { spare, heir, test } = self;
        cx.done(spare.phi, format_args!("removed this counter: `{}` does its work", cx.show(heir.phi)));
        let (program, wide) = (cx.program(), Type::int(cx.module.types().data_layout().index_bits(0)));
        let (ty, editor) = (cx.editor.ty(heir.phi), &mut cx.editor);
        let block = loop_forms::preheader(editor, place.loops, place.id);
        // The heir must not be poison where the spare one was not.
        editor.set_flags(heir.next, Flags::empty());
        let Some(counted) = test else {
            let (name, mut builder) =
                (name_after(editor, heir.phi, "first"), Builder { editor, block, like: heir.next });
            let start = Expansion::new(place.loops, place.id).integer(&mut builder, &heir.affine.first, ty, name);
            set_start(editor, heir.phi, block, start);
            let distance = heir.affine.first.distance_to(&spare.affine.first).expect("twins are a constant apart");
            let (operands, name) =
                ([heir.phi.into(), editor.context().int(ty, distance).into()], editor.value_name(spare.phi));
            let new = NewInst::new(Op::Binary(BinaryOp::Add), ty, &operands).named(name).like(spare.next);
            let value = (distance != 0).then(|| editor.insert(Position::AfterPhis(place.header()), new));
            return replace_and_sweep(program, editor, spare.phi, value.unwrap_or(heir.phi).into());
        };
        let (compare, name) = (counted.exit.stay.compare, name_after(editor, heir.phi, "end"));
        let mut builder = Builder { editor, block, like: compare };
        let start =
            builder.freeze(builder.editor.phi_value(heir.phi, block).expect("a phi has an entry for each edge"));
        let amount = if ty.is_ptr() { wide } else { ty };
        let trips = Expansion::new(place.loops, place.id).trips(&mut builder, &counted.count, true, amount);
        let way = builder.binary(BinaryOp::Mul, trips, builder.int(amount, heir.affine.step.constant), name);
        let end = if ty.is_ptr() {
            builder.offset(Type::I8, start, way, name)
        } else {
            builder.binary(BinaryOp::Add, start, way, name)
        };
        set_start(editor, heir.phi, block, start);
        let test = if counted.exit.stays_if { IntPredicate::Ne } else { IntPredicate::Eq };
        editor.move_inst(compare, Position::End(counted.exit.block));
        editor.rewrite(compare, Op::ICmp(test), &[heir.next.into(), end]);
        editor.set_flags(compare, Flags::empty());
        remove_dead(editor, &[spare.phi, spare.next]);
    }
}

fn set_start(editor: &mut Editor, phi: Inst, preheader: Block, start: Value) {
    let entry =
        editor.phi_entries(phi).position(|entry| entry.block == preheader).expect("a phi has an entry for each edge");
    editor.set_operand(phi, 2 * entry, start);
}
