//! Marks as `tail` the calls that a `ret` follows, so that a back end may make them jumps.
//!
//! The mark promises that the callee leaves the caller's frame alone. So no slot's address may have gone anywhere.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{ConstantKind, Inst, Op, TailKind, Value};

use crate::analysis::objects::{Object, escapes, may_resume};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::{is_bound_to_frame, is_note};

pub(crate) static PASS: Pass = Pass {
    name: "tailc",
    title: "Mark tail calls",
    summary: "Mark a call whose result is returned at once as tail, if it cannot reach the caller's frame",
    llvm_name: Some("tailcallelim"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let calls: Vec<Inst> =
        cx.editor.blocks().filter_map(|block| call_before(&cx.editor, cx.editor.terminator(block)?)).collect();
    if calls.is_empty() {
        return;
    }
    let (program, editor) = (cx.program(), &cx.editor);
    let slots: Vec<Inst> = editor.all_insts().filter(|&inst| matches!(editor.op(inst), Op::Alloca { .. })).collect();
    let shared = if cx.switches_on("disable-tail-calls") {
        Some("the function has \"disable-tail-calls\"")
    } else if slots.iter().any(|&slot| escapes(program, editor, slot.into())) {
        Some("the address of a stack slot escapes")
    } else if (0..editor.params().len()).any(|param| program.has_own_storage(editor, param))
        || may_resume(program, editor)
        || editor.all_insts().any(|inst| is_bound_to_frame(editor, inst))
    {
        Some("the function needs its frame")
    } else {
        None
    };
    for call in calls {
        let editor = &cx.editor;
        let may_be_slot = |&argument: &Value| match Object::of(program, editor, argument) {
            Object::Unknown => !editor.ty(argument).is_int() && !editor.ty(argument).is_float(),
            object => object.is_in_frame(editor),
        };
        let own = (!slots.is_empty() && editor.call_args(call).iter().any(may_be_slot))
            .then_some("it may be given a stack slot");
        match (shared.or(own), editor.call_info(call)) {
            (Some(why), _) => cx.missed(call, format_args!("this is no tail call: {why}")),
            (None, Some(info)) => {
                let mut info = info.clone();
                info.tail = Some(TailKind::Tail);
                let (op, operands) = (Op::Call(editor.context().call(&info)), editor.operands(call).to_vec());
                cx.done(call, "marked this as a tail call");
                cx.editor.rewrite(call, op, &operands);
            }
            (None, None) => {}
        }
    }
}

/// The unmarked call whose result, if any, this terminator returns or hands to a block that only returns.
fn call_before(function: &Editor, last: Inst) -> Option<Inst> {
    let does_work = |&inst: &Inst| function.op(inst) != Op::Phi && !is_note(function, inst);
    let (block, exit) = (function.block_of(last), function.jump_target(last));
    let call =
        function.insts_backwards(block).skip(1).find(does_work).filter(|&it| matches!(function.op(it), Op::Call(_)))?;
    let ret = exit.map_or(Some(last), |exit| function.terminator(exit)).filter(|&ret| function.op(ret) == Op::Ret)?;
    let info = function.call_info(call)?;
    let is_plain = info.tail.is_none() && info.bundles.is_empty() && function.called_intrinsic(call).is_none();
    let is_asm =
        function.constant(function.operand(call, 0)).is_some_and(|callee| matches!(callee.kind, ConstantKind::Asm(_)));
    let gives_result = function.operands(ret).first().is_none_or(|&result| {
        result == call.into()
            || result.inst().is_some_and(|phi| {
                function.op(phi) == Op::Phi
                    && Some(function.block_of(phi)) == exit
                    && function.phi_value(phi, block) == Some(call.into())
            })
    });
    let only_returns = exit.is_none_or(|exit| {
        function.insts_backwards(exit).skip(1).take_while(|&it| function.op(it) != Op::Phi).all(|it| !does_work(&it))
    });
    (is_plain && !is_asm && gives_result && only_returns).then_some(call)
}
