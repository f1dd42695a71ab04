//! Removes `llvm.va_start` where no variable argument is ever read, so that the function need not save any.

use ir_syntax::ir::{Inst, Op};
use ir_syntax::meaning::Intrinsic;

use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::is_lifetime_marker;
use crate::transform::motion::remove_and_sweep;

pub(crate) static PASS: Pass = Pass {
    name: "stdarg",
    title: "Remove unread variable arguments",
    summary: "Remove the start and the end of a list of variable arguments that nothing reads",
    llvm_name: Some("instcombine"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    if !cx.module.context().function_parts(cx.editor.header().value_type).2 {
        return;
    }
    for list in cx.find(|op| matches!(op, Op::Alloca { .. })) {
        if !cx.editor.has_inst(list) {
            continue;
        }
        let (mut calls, mut reader, mut pointers) = (Vec::<Inst>::new(), None, vec![list]);
        while let Some(pointer) = pointers.pop() {
            for at in cx.editor.uses(pointer) {
                match (cx.editor.op(at.inst), cx.editor.called_intrinsic(at.inst)) {
                    (Op::GetElementPtr(_) | Op::Cast(_), _) if cx.editor.ty(at.inst).is_ptr() => pointers.push(at.inst),
                    (Op::Call(_), Some(Intrinsic::VaStart | Intrinsic::VaEnd)) if at.index == 1 => calls.push(at.inst),
                    _ if is_lifetime_marker(&cx.editor, at.inst) => {}
                    _ => reader = Some(at.inst),
                }
            }
        }
        match (calls.first(), reader) {
            (Some(_), Some(reader)) => {
                cx.missed(reader, format_args!("this may read the arguments in `{}`", cx.show(list)))
            }
            _ => calls.into_iter().for_each(|call| {
                cx.done(call, format_args!("removed this: nothing reads `{}`", cx.show(list)));
                remove_and_sweep(cx.program(), &mut cx.editor, call);
            }),
        }
    }
}
