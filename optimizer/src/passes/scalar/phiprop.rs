//! Turns a load through a choice of stack slots into a choice of loads, so that the slots can become values.
//!
//! This is what `std::min` leaves once it is inlined. A slot can be loaded anywhere, so no load can come to trap.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{Inst, Op, PhiEntry, Value};
use ir_syntax::meaning::Traits;

use crate::analysis::alias::is_simple_access;
use crate::analysis::objects::{is_fixed_slot, is_safe_load_at};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::motion::keep_only_origin;
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "phiprop",
    title: "Load before choosing",
    summary: "Replace a load through a phi or a select of stack slots by a choice between loads",
    llvm_name: Some("sroa"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How far behind its phi a load may stand, and how many operands the phi may have.
const WINDOW: usize = 16;

fn run(cx: &mut FunctionContext<'_>) {
    let editor = &cx.editor;
    let slots = editor.insts(editor.entry()).filter(|&inst| is_fixed_slot(editor, inst));
    let choices = slots
        .flat_map(|slot| editor.uses(slot))
        .map(|at| at.inst)
        .filter(|&it| matches!(editor.op(it), Op::Phi | Op::Select));
    for choice in choices.collect::<Vec<_>>() {
        if !cx.editor.has_inst(choice) {
            continue;
        }
        let loads: Vec<Inst> = cx.editor.uses(choice).map(|at| at.inst).take(WINDOW + 1).collect();
        match loads.iter().find_map(|&load| obstacle(cx, choice, load)) {
            _ if loads.len() > WINDOW => {}
            Some(why) => cx.missed(choice, format_args!("this stays a choice of addresses: {why}")),
            None => loads.into_iter().for_each(|load| distribute(cx, choice, load)),
        }
    }
}

fn obstacle(cx: &FunctionContext<'_>, choice: Inst, load: Inst) -> Option<&'static str> {
    let editor = &cx.editor;
    if !matches!(editor.op(load), Op::Load(_))
        || !is_simple_access(editor, load)
        || editor.operands(choice).len() > WINDOW
    {
        return Some("it is not only loaded from");
    }
    let is_safe = |pointer: Value| {
        !cx.program().function_has(editor, Traits::WATCHED)
            && is_safe_load_at(cx.program(), editor, load, pointer, || true)
    };
    if editor.op(choice) == Op::Select {
        return (!editor.operands(choice)[1..].iter().all(|&arm| is_safe(arm)))
            .then_some("a load of one of them may trap");
    }
    let barriers = Effects::WRITES | Effects::UNWINDS | Effects::MAY_NOT_RETURN;
    let code = editor.insts(editor.block_of(choice)).filter(|&inst| !editor.op(inst).is_debug()).take(WINDOW);
    if code.take_while(|&inst| !cx.effects(inst).intersects(barriers)).all(|inst| inst != load) {
        return Some("memory may change before the load");
    }
    let has_room = |entry: PhiEntry| {
        editor.terminator(entry.block).is_some_and(|last| {
            editor.jump_target(last).is_some()
                || editor.op(last) == Op::Br
                    && is_safe(entry.value)
                    && editor.operand(last, 1) != editor.operand(last, 2)
        })
    };
    (!editor.phi_entries(choice).all(has_room)).then_some("a load of one of them may trap")
}

fn distribute(cx: &mut FunctionContext<'_>, choice: Inst, load: Inst) {
    cx.done(load, format_args!("made this a choice between loads of what `{}` chooses", cx.show(choice)));
    let (op, mut operands, editor) = (cx.editor.op(choice), cx.editor.operands(choice).to_vec(), &mut cx.editor);
    keep_only_origin(editor, load);
    for index in (0..operands.len()).filter(|index| if op == Op::Phi { index % 2 == 0 } else { *index > 0 }) {
        let edge = operands.get(index + 1).and_then(|source| source.block());
        let copy = editor.copy(edge.map_or(Position::Before(load), Position::End), load);
        editor.set_operand(copy, 0, operands[index]);
        editor.set_name(copy, name_after(editor, operands[index], "value"));
        operands[index] = copy.into();
    }
    let position = Position::Before(if op == Op::Phi { choice } else { load });
    let chosen = editor.insert(position, NewInst::new(op, editor.ty(load), &operands).like(load));
    cx.replace(load, chosen);
}
