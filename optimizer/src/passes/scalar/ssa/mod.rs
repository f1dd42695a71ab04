//! Promotes stack slots to values.
//!
//! A *slot* is an `alloca` that is only loaded and stored, whole and as one type. Each load becomes the value of the
//! store that reaches it. Where stores from several paths meet, at the iterated dominance frontier of the blocks that
//! store (Cytron and others), that value is a phi, made only if some load needs it.

mod debug;
mod reaching;
mod slot;

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{Block, Inst, Name, Op, Value};
use rustc_hash::FxHashMap;

use self::reaching::{Definition, Graph, Reaching};
use self::slot::{Slot, SlotFinder};
use super::copyprop;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "ssa",
    title: "Promote stack slots to values",
    summary: "Turn each alloca that is only loaded and stored into values and phis",
    llvm_name: Some("mem2reg"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let is_alloca = |editor: &Editor, inst: Inst| matches!(editor.op(inst), Op::Alloca { .. });
    let allocas: Vec<Inst> = cx.editor.all_insts().filter(|&inst| is_alloca(&cx.editor, inst)).collect();
    let refusals = promote_all(cx, &allocas);
    for alloca in allocas {
        let name = cx.show(alloca);
        match &refusals[alloca] {
            Some(reason) => cx.missed(alloca, format_args!("`{name}` stays in memory: {reason}")),
            None => cx.done(alloca, format_args!("promoted `{name}`")),
        }
    }
}

/// Promotes those of the `alloca`s that are slots, and gives the reason for each of the others.
pub(crate) fn promote_all(cx: &mut FunctionContext<'_>, allocas: &[Inst]) -> SecondaryMap<Inst, Option<String>> {
    if allocas.is_empty() {
        return SecondaryMap::new();
    }
    let (mut graph, finder) =
        (Graph::new(&cx.editor, cx.cfg(), cx.dominators()), SlotFinder::new(cx.program(), &cx.editor));
    let mut phis = Phis::default();
    let mut refusals = SecondaryMap::<Inst, Option<String>>::new();
    let mut work = VecDeque::from(allocas.to_vec());
    while let Some(alloca) = work.pop_front() {
        match finder.slot(&cx.editor, alloca) {
            Ok(slot) => {
                // An address that was only kept in this slot no longer escapes.
                let stored = slot.stores.iter().filter_map(|&store| cx.editor.operand(store, 0).inst());
                work.extend(stored.filter(|&held| refusals[held].take().is_some()));
                promote(cx, &mut graph, &slot, &mut phis);
            }
            Err(reason) => refusals[alloca] = Some(reason),
        }
    }
    copyprop::remove_copies(&mut cx.editor, &graph.cfg, phis.all);
    refusals
}

/// The phis that the pass has made.
#[derive(Default)]
struct Phis {
    all: Vec<Inst>,
    /// So that those of a block come in the order of their slots.
    last_in: SecondaryMap<Block, Option<Inst>>,
}

fn promote(cx: &mut FunctionContext<'_>, graph: &mut Graph, slot: &Slot, phis: &mut Phis) {
    let cfg = graph.cfg.clone();
    let (reaching, editor) = (Reaching::new(&cx.editor, graph, slot), &mut cx.editor);
    let undef = Value::from(editor.context().undef(slot.ty));
    let (name, first_new) = (phi_name(editor, slot.alloca), phis.all.len());
    let mut made = FxHashMap::<Block, Inst>::default();
    let mut value_of = |editor: &mut Editor, phis: &mut Phis, definition| match definition {
        Definition::None => undef,
        Definition::Store(store) => editor.operand(store, 0),
        Definition::Merge(block) => Value::Inst(*made.entry(block).or_insert_with(|| {
            let position = phis.last_in[block].map_or(Position::Start(block), Position::After);
            let phi = editor.insert(position, NewInst::new(Op::Phi, slot.ty, &[]).named(name));
            phis.last_in[block] = Some(phi);
            phis.all.push(phi);
            phi
        })),
    };
    for &(load, definition) in reaching.loads() {
        let value = value_of(editor, phis, definition);
        editor.replace(load, value);
    }
    // Filling one phi may make more.
    let mut next = first_new;
    while let Some(&phi) = phis.all.get(next) {
        for &from in cfg.predecessors(editor.block_of(phi)) {
            let value = value_of(editor, phis, reaching.at_end(from));
            editor.add_phi_entry(phi, value, from);
        }
        next += 1;
    }
    debug::follow_values(cx.module, editor, slot, &phis.all[first_new..]);
    slot.stores.iter().chain(&slot.markers).chain([&slot.alloca]).for_each(|&inst| editor.erase(inst));
}

/// The slot's own name, which is now free. Clang's `%x.addr` holds the parameter `%x`, so it gives `%x.1`.
fn phi_name(editor: &Editor, alloca: Inst) -> Option<Name> {
    let Name::Text(name) = editor.value_name(alloca)? else { return None };
    let text = &editor.context()[name];
    Some(editor.context().name(text.strip_suffix(b".addr").filter(|stem| !stem.is_empty()).unwrap_or(text)))
}
