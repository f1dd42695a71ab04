//! Turns a function's calls of itself into a loop, where it returns their result at once.
//!
//! The result may first be added to, or multiplied by, a value from before the call. The loop then keeps the sum or
//! product so far in an *accumulator*, which each `ret` applies.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Function, Inst, Op, Symbol, TailKind, Value};
use ir_syntax::meaning::Traits;

use crate::analysis::objects::{Object, address_escapes, is_fixed_slot, may_resume};
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::{is_bound_to_frame, is_note};
use crate::transform::name_after;
use crate::transform::tidy::remove_trivial_phis;

pub(crate) static PASS: Pass = Pass {
    name: "tailr",
    title: "Turn tail recursion into a loop",
    summary: "Replace a function's calls of itself, whose result it returns at once, by a jump to its start",
    llvm_name: Some("tailcallelim"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

struct Site {
    call: Inst,
    /// The instruction that combines the call's result with another value.
    step: Option<Inst>,
}

fn run(cx: &mut FunctionContext<'_>) {
    let editor = &cx.editor;
    let calls: Vec<Inst> = editor.all_insts().filter(|&inst| editor.callee(inst) == Some(editor.name())).collect();
    let (mut sites, mut accumulation) = (Vec::new(), None);
    let shared = if calls.is_empty() { None } else { obstacle(cx) };
    for call in calls {
        let mut fits = |site: &Site| {
            site.step.is_none_or(|step| *accumulation.get_or_insert(cx.editor.op(step)) == cx.editor.op(step))
        };
        match (shared, Site::at(cx, call).filter(|site| shared.is_some() || fits(site))) {
            (None, Some(site)) => sites.push(site),
            (Some(reason), Some(_)) => cx.missed(call, format_args!("this stays a call: {reason}")),
            (_, None) => cx.missed(
                call,
                "this stays a call: more work follows it, it always runs, is `notail`, or may get a stack address",
            ),
        }
    }
    if !sites.is_empty() {
        sites.iter().for_each(|site| cx.done(site.call, "made this call a jump to the function's start"));
        make_loop(&mut cx.editor, &sites, accumulation);
        jump::remove_unreachable(cx);
    }
}

fn obstacle(cx: &FunctionContext<'_>) -> Option<&'static str> {
    let (program, editor, context) = (cx.program(), &cx.editor, cx.module.context());
    let is_shared = |slot: Inst| !is_fixed_slot(editor, slot) || address_escapes(program, editor, slot.into());
    if context.function_parts(editor.header().value_type).2
        || (0..editor.params().len()).any(|param| program.has_own_storage(editor, param))
    {
        Some("a parameter is passed in memory, or the function is variadic")
    } else if cx.switches_on("disable-tail-calls") {
        Some("the function has \"disable-tail-calls\"")
    } else if program.is_interposable(editor.header()) || program.function_has(editor, Traits::HIDES_BODY) {
        Some("the callee may be another definition, or do more than its body shows")
    } else if editor.all_insts().any(|inst| matches!(editor.op(inst), Op::Alloca { .. }) && is_shared(inst)) {
        Some("each call may need stack slots of its own")
    } else if may_resume(program, editor) || editor.all_insts().any(|inst| is_bound_to_frame(editor, inst)) {
        Some("the function needs its frame for another call")
    } else {
        None
    }
}

/// The next instruction that does any work, from `first` on.
fn next_work(function: &Function, first: Option<Inst>) -> Option<Inst> {
    let is_idle = |&inst: &Inst| function.op(inst) == Op::Phi || is_note(function, inst);
    std::iter::successors(first, |&inst| function.next_inst(inst)).find(|inst| !is_idle(inst))
}

impl Site {
    fn at(cx: &FunctionContext<'_>, call: Inst) -> Option<Self> {
        use BinaryOp::{Add, And, Mul, Or, Xor};
        let (editor, block) = (&cx.editor, cx.editor.block_of(call));
        let info = editor.call_info(call).filter(|info| {
            info.bundles.is_empty()
                && info.tail != Some(TailKind::NoTail)
                && info.convention == editor.signature().convention
        })?;
        let has_slots = || editor.insts(editor.entry()).any(|inst| matches!(editor.op(inst), Op::Alloca { .. }));
        let may_be_slot = |&argument: &Value| match Object::of(cx.program(), editor, argument) {
            Object::Unknown => editor.ty(argument).is_ptr() && has_slots(),
            object => object.is_in_frame(editor),
        };
        let is_plain = matches!(editor.op(call), Op::Call(_)) && info.function_type == editor.header().value_type;
        let mut next = next_work(editor, editor.next_inst(call)).filter(|_| is_plain)?;
        let accumulates = matches!(editor.op(next), Op::Binary(Add | Mul | And | Or | Xor)) && editor.ty(next).is_int();
        let step = (accumulates && editor.use_count(call) == 1 && editor.operands(next).contains(&call.into()))
            .then_some(next);
        if step.is_some() {
            next = next_work(editor, editor.next_inst(next))?;
        }
        let exit = editor.jump_target(next);
        let ret = exit
            .map_or(Some(next), |exit| next_work(editor, editor.first_inst(exit)))
            .filter(|&last| editor.op(last) == Op::Ret)?;
        let returned = editor.operands(ret).first().map(|&value| {
            let phi = value.inst().filter(|&phi| Some(editor.block_of(phi)) == exit);
            phi.and_then(|phi| editor.phi_value(phi, block)).unwrap_or(value)
        });
        let is_tail = returned.is_none_or(|value| value == step.unwrap_or(call).into());
        // `fabs` may be defined as a call of `fabs`, which a back end makes one instruction.
        let is_wrapper = block == editor.entry() && exit.is_none();
        (is_tail && !is_wrapper && !editor.call_args(call).iter().any(may_be_slot)).then_some(Self { call, step })
    }
}

/// Everything but the `alloca`s leaves the entry block for the block that this gives.
fn split_entry(editor: &mut Editor) -> Block {
    let entry = editor.entry();
    let (slots, work): (Vec<Inst>, Vec<Inst>) =
        editor.insts(entry).partition(|&inst| matches!(editor.op(inst), Op::Alloca { .. }));
    let header = editor.split_block(work[0], editor.context().name("recurse"));
    slots.into_iter().for_each(|slot| editor.move_inst(slot, Position::End(entry)));
    header
}

fn make_loop(editor: &mut Editor, sites: &[Site], accumulation: Option<Op>) {
    // An alias scope holds within one call, and the loop makes many calls one.
    for inst in editor.all_insts().collect::<Vec<_>>() {
        [Symbol::ALIAS_SCOPE, Symbol::NOALIAS].into_iter().for_each(|kind| editor.set_attachment(inst, kind, None));
    }
    let (entry, header) = (editor.entry(), split_entry(editor));
    let first = editor.first_inst(header).expect("a block has a terminator");
    let add_phi = |editor: &mut Editor, start: Value, name| {
        let phi = editor.insert(Position::Before(first), NewInst::new(Op::Phi, editor.ty(start), &[]).named(name));
        if start.is_local() {
            editor.replace_uses(start, phi);
        }
        editor.add_phi_entry(phi, start, entry);
        phi
    };
    let params = (0..editor.params().len() as u32).map(Value::Param);
    let phis: Vec<Inst> = params.map(|param| add_phi(editor, param, name_after(editor, param, "now"))).collect();
    let accumulator = accumulation.map(|op| {
        let identity = match op {
            Op::Binary(BinaryOp::Mul) => 1,
            Op::Binary(BinaryOp::And) => -1,
            _ => 0,
        };
        (
            op,
            add_phi(
                editor,
                editor.context().int(editor.result_type(), identity).into(),
                editor.context().name("so.far"),
            ),
        )
    });
    let accumulate = |editor: &mut Editor, before: Inst, value: Value| {
        let (op, phi) = accumulator?;
        let (operands, name) = ([phi.into(), value], name_after(editor, phi, op.name()));
        Some(
            editor
                .insert(Position::Before(before), NewInst::new(op, editor.ty(phi), &operands).named(name).like(before)),
        )
    };
    for &Site { call, step } in sites {
        let block = editor.block_of(call);
        editor.jump_instead(block, header);
        phis.iter()
            .enumerate()
            .for_each(|(index, &phi)| editor.add_phi_entry(phi, editor.call_args(call)[index], block));
        if let Some((_, phi)) = accumulator {
            let other =
                step.and_then(|step| editor.operands(step).iter().copied().find(|&operand| operand != call.into()));
            let next = other.and_then(|other| accumulate(editor, call, other));
            editor.add_phi_entry(phi, next.unwrap_or(phi).into(), block);
        }
        step.into_iter().chain([call]).for_each(|inst| editor.erase(inst));
    }
    for ret in editor.all_insts().filter(|&inst| editor.op(inst) == Op::Ret).collect::<Vec<_>>() {
        if let Some(total) = editor.operands(ret).first().copied().and_then(|value| accumulate(editor, ret, value)) {
            editor.set_operand(ret, 0, total);
        }
    }
    remove_trivial_phis(editor, phis);
}
