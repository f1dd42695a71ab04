//! Conditional store elimination: stores to one address on both ways into a join become one store of a phi.
//!
//! One of the two may stand before the branch. No store is invented, so no other thread can see a difference.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{Block, Inst, Op};

use crate::analysis::alias::is_simple_access;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::motion::{merge_twins, remove_and_sweep};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "cselim",
    title: "Merge conditional stores",
    summary: "Replace stores to one address on both sides of a branch by one store after it",
    llvm_name: Some("mldst-motion"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many instructions a store may pass.
const WINDOW: usize = 8;

fn run(cx: &mut FunctionContext<'_>) {
    let cfg = cx.cfg();
    for &join in cfg.reverse_postorder() {
        if let &[one, other] = cfg.predecessors(join)
            && one != other
            && [one, other].iter().all(|&from| cfg.is_reachable(from) && cfg.place(from) < cfg.place(join))
        {
            while merge(cx, join, [one, other]).is_some() {}
        }
    }
}

/// The last instruction before `end` that touches memory or may leave, unless there are too many without.
fn last_effect(cx: &FunctionContext<'_>, end: Inst) -> Option<Option<Inst>> {
    let editor = &cx.editor;
    let before = std::iter::successors(editor.previous_inst(end), |&inst| editor.previous_inst(inst));
    let mut code = before.filter(|&inst| !editor.op(inst).is_debug());
    let found =
        code.by_ref().take(WINDOW).find(|&inst| !(cx.effects(inst) - Effects::PLACED - Effects::MAY_TRAP).is_empty());
    (found.is_some() || code.next().is_none()).then_some(found)
}

fn merge(cx: &mut FunctionContext<'_>, join: Block, sources: [Block; 2]) -> Option<()> {
    let editor = &cx.editor;
    let store_in = |block: Block| {
        let last = editor.terminator(block).filter(|&last| editor.op(last) == Op::Br)?;
        last_effect(cx, last)?.filter(|&it| matches!(editor.op(it), Op::Store(_)) && is_simple_access(editor, it))
    };
    let stores = [store_in(sources[0])?, store_in(sources[1])?];
    // A store before the branch is overwritten in the arm, if nothing there comes first.
    let is_sound = |side: usize| {
        editor.successors(sources[side]).count() == 1
            || editor.single_predecessor(sources[1 - side]) == Some(sources[side])
                && last_effect(cx, stores[1 - side]) == Some(None)
    };
    let [values, pointers] = [0, 1].map(|operand| stores.map(|store| editor.operand(store, operand)));
    let address = pointers[0].inst().zip(pointers[1].inst()).filter(|&(one, other)| {
        let code = |inst: Inst| (editor.op(inst), editor.operands(inst), editor.use_count(inst));
        one != other && matches!(code(one), (Op::GetElementPtr(_), _, 1)) && code(one) == code(other)
    });
    let ty = editor.ty(values[0]);
    let is_alike = editor.op(stores[0]) == editor.op(stores[1]) && ty == editor.ty(values[1]);
    if !is_alike || pointers[0] != pointers[1] && address.is_none() || !(ty.is_int() || ty.is_float() || ty.is_ptr()) {
        return None;
    }
    if !is_sound(0) || !is_sound(1) {
        cx.missed(stores[1], "this store stays: on some path the other one is needed where it is");
        return None;
    }
    cx.done(stores[0], format_args!("made this and the other way's store one, in `{}`", cx.show(join)));
    let (program, editor) = (cx.program(), &mut cx.editor);
    editor.move_inst(stores[0], Position::AfterPhis(join));
    merge_twins(editor, stores[0], stores[1]);
    if let Some((own, other)) = address {
        editor.move_inst(own, Position::Before(stores[0]));
        merge_twins(editor, own, other);
        editor
            .debug_uses(own)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|record| editor.set_operand(record.inst, record.index, editor.context().poison(editor.ty(own))));
    }
    if values[0] != values[1] {
        let (entries, name) =
            ([values[0], sources[0].into(), values[1], sources[1].into()], name_after(editor, pointers[0], "stored"));
        let phi = editor.insert(Position::Start(join), NewInst::new(Op::Phi, ty, &entries).named(name));
        editor.set_operand(stores[0], 0, phi);
    }
    remove_and_sweep(program, editor, stores[1]);
    Some(())
}
