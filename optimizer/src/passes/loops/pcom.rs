//! `pcom`, predictive commoning: a load of what an earlier iteration loaded or stored takes that value from a phi.
//!
//! Of the accesses that walk through memory together, the *leader* is the one store, or else the load that is furthest
//! ahead. A chain of phis holds its values from the last few iterations. The chain's first values are loaded before the
//! loop; they lie between two addresses that the first iteration accesses.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{Access as How, Align, Inst, Op, Type, Value};
use ir_syntax::meaning::Traits;

use super::body::Body;
use super::place::{Place, rewrite_innermost};
use crate::analysis::alias::{Alias, is_simple_access};
use crate::analysis::dependence::{Access, Dependence};
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::semantics::effects::Effects;
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::motion::{drop_poison_promises, replace_and_sweep};
use crate::transform::{loop_forms, name_after};

pub(super) static PASS: Pass = Pass {
    name: "pcom",
    title: "Reuse values from earlier iterations",
    summary: "Keeps in phis what a loop loaded or stored a few iterations ago, in place of loading it again",
    llvm_name: Some("loop-load-elim"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// Each iteration of a chain's length takes a register.
const MAX_LAG: i128 = 4;
const MAX_REGISTERS: usize = 8;
const MAX_ACCESSES: usize = 32;

struct Chain {
    leader: Access,
    align: Align,
    /// Each load, with how many iterations it is behind.
    followers: Vec<(Inst, usize)>,
}

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "loads stay", plan, |cx, place, chains| {
        chains.iter().for_each(|chain| chain.apply(cx, place))
    });
}

fn plan(cx: &FunctionContext<'_>, alias: &mut Alias<'_>, place: Place<'_>) -> Result<Vec<Chain>, Refusal> {
    let (editor, nothing) = (&cx.editor, || Refusal::unremarkable(place.header()));
    let insts = || place.blocks().iter().flat_map(|&block| editor.insts(block));
    let count = insts().filter(|&inst| is_simple_access(editor, inst)).take(MAX_ACCESSES + 1).count();
    if !(2..=MAX_ACCESSES).contains(&count) || cx.program().function_has(editor, Traits::WATCHED) {
        return Err(nothing());
    }
    let (body, (evolutions, _)) = (Body::of(cx, place.loops, place.id).map_err(|_| nothing())?, place.analyze(cx));
    let accesses: Vec<Access> = insts().filter_map(|inst| Access::of(cx.program(), &evolutions, inst)).collect();
    let is_regular = |access: &&Access| {
        access.stride().is_some_and(|it| it.abs() >= access.size) && body.guard(editor.block_of(access.inst)).is_none()
    };
    let lag = |leader: &Access, load: &Access| {
        let (offset, stride) = (load.offset_to(leader)?, load.stride()?);
        let is_behind = !load.is_store()
            && load.ty == leader.ty
            && offset % stride == 0
            && (1..=MAX_LAG).contains(&(offset / stride));
        is_behind.then_some((offset / stride) as usize)
    };
    let mut leaders: Vec<&Access> = accesses.iter().filter(is_regular).collect();
    leaders.sort_by_cached_key(|&leader| {
        (!leader.is_store(), accesses.iter().filter(|other| lag(other, leader).is_some()).count())
    });
    let (mut chains, mut refusal, mut registers): (Vec<Chain>, _, _) = (Vec::new(), nothing(), 0);
    for leader in leaders {
        let is_taken = |access: &Access| chains.iter().flat_map(|chain| &chain.followers).any(|it| it.0 == access.inst);
        let loads: Vec<&Access> =
            accesses.iter().filter(is_regular).filter(|&it| !is_taken(it) && lag(leader, it).is_some()).collect();
        let Some(length) = loads.iter().filter_map(|load| lag(leader, load)).max() else { continue };
        let mut others = accesses.iter().filter(|other| other.is_store() && other.inst != leader.inst);
        let mut interferes = |store: &Access| {
            let mut chained = loads.iter().chain([&leader]);
            chained.any(|access| Dependence::between(alias, editor, store, access) != Dependence::Independent)
        };
        if let Some(store) = others.find(|store| interferes(store)) {
            refusal =
                Refusal::new(loads[0].inst, "a store may change what an earlier iteration had here").also(store.inst);
        } else if !is_taken(leader) && registers + length <= MAX_REGISTERS {
            registers += length;
            let align = leader.align.at_offset(leader.stride().unwrap_or(1).unsigned_abs() as u64);
            let followers = loads.iter().filter_map(|load| Some((load.inst, lag(leader, load)?))).collect();
            chains.push(Chain { leader: leader.clone(), align, followers });
        }
    }
    let Some(&(first, _)) = chains.first().and_then(|chain| chain.followers.first()) else { return Err(refusal) };
    let disturbs = Effects::WRITES | Effects::UNWINDS | Effects::MAY_NOT_RETURN | Effects::FREES;
    if let Some(inst) = insts().find(|&inst| !is_simple_access(editor, inst) && cx.effects(inst).intersects(disturbs)) {
        return Err(Refusal::new(inst, "this may write memory or end the loop").also(first));
    }
    if place.exits(editor).any(|(from, _)| body.blocks.last() != Some(&from)) {
        return Err(Refusal::new(first, "the loop may end before its first iteration has come to this load"));
    }
    Ok(chains)
}

impl Chain {
    fn apply(&self, cx: &mut FunctionContext<'_>, place: Place<'_>) {
        let (program, leader, latch) = (cx.program(), &self.leader, place.loops.latches(place.id)[0]);
        for &(load, lag) in &self.followers {
            cx.done(
                load,
                format_args!("this now takes the value from {lag} iteration{} before", if lag > 1 { "s" } else { "" }),
            );
        }
        let (editor, wide) = (&mut cx.editor, Type::int(cx.module.types().data_layout().index_bits(0)));
        let (block, expansion) =
            (loop_forms::preheader(editor, place.loops, place.id), Expansion::new(place.loops, place.id));
        let mut newer = if leader.is_store() { editor.operand(leader.inst, 0) } else { leader.inst.into() };
        drop_poison_promises(editor, leader.inst);
        let (model, mut first) = (newer, leader.address.as_ref().expect("a leader has a stride").first.clone());
        let mut phis: Vec<Value> = Vec::new();
        for lag in 1..=self.followers.iter().map(|&(_, lag)| lag).max().unwrap_or_default() {
            first.constant -= leader.stride().expect("a leader has a stride");
            let [address, start, back] =
                ["address", "start", "back"].map(|word| name_after(editor, model, &format!("{word}{lag}")));
            let pointer =
                [expansion.sum(&mut Builder { editor, block, like: leader.inst }, &first, [Type::PTR, wide], address)];
            let load = NewInst::new(Op::Load(How::plain(Some(self.align))), leader.ty, &pointer)
                .named(start)
                .like(leader.inst);
            let entry = [editor.insert(Position::End(block), load).into(), block.into()];
            let phi = NewInst::new(Op::Phi, leader.ty, &entry).named(back);
            let phi = editor.insert(Position::AfterPhis(place.header()), phi);
            loop_forms::add_back_entries(editor, phi, newer, latch);
            newer = phi.into();
            phis.push(newer);
        }
        self.followers.iter().for_each(|&(load, lag)| replace_and_sweep(program, editor, load, phis[lag - 1]));
    }
}
