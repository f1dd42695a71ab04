//! Finds what a function does with each pointer that it is given, and says so in the parameter's attributes.
//!
//! A caller's slot that goes only to parameters which keep no copy is still private, so `fre` and `dse` can follow it
//! across every other call. Callees go first, so that handing a pointer on counts for what they were found to do.

use std::fmt;

use ir_syntax::dialect::Construct;
use ir_syntax::ir::{Attribute, AttributeKind, CastOp, Inst, MemoryLocation, Op, Payload, Value};
use smallvec::{SmallVec, smallvec};

use crate::analysis::alias::is_simple_access;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::PlainTransfer;
use crate::semantics::effects::CallEffects;

pub(crate) static PASS: Pass = Pass {
    name: "modref",
    title: "Infer parameter attributes",
    summary: "Find the pointer parameters of which a function keeps no copy, and those that it only reads through",
    llvm_name: Some("function-attrs"),
    keeps_pointee_types: false,
    scope: Scope::CalleesFirst(run),
};

/// How many pointers that are computed from one parameter are followed.
const MAX_POINTERS: usize = 64;

#[derive(Default)]
struct Usage {
    writes: bool,
    /// Its address may become known, though nothing can be reached through that.
    compares: bool,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (context, pointers) =
        (cx.module.context(), (0..cx.editor.params().len()).filter(|&it| cx.editor.params()[it].ty.is_ptr()));
    let pointers: SmallVec<[usize; 8]> = pointers.collect();
    if !pointers.is_empty() && !cx.program().may_trust_body(&cx.editor) {
        return cx.missed(cx.editor.entry(), "another body may run in place of this one");
    }
    for index in pointers {
        let (param, list) = (Value::Param(index as u32), cx.editor.signature().param_attributes[index]);
        let has = |kind| context.find_attribute(list, kind).is_some();
        use AttributeKind::{
            Captures, Initializes, NoCapture, ReadNone, ReadOnly, Returned, StructRet, Writable, WriteOnly,
        };
        if [Captures, NoCapture, Returned].into_iter().any(has) || cx.program().has_own_storage(&cx.editor, index) {
            continue;
        }
        let usage = match follow(cx, param) {
            Ok(usage) => usage,
            Err(inst) => {
                cx.missed(inst, format_args!("this may keep a copy of `{}`", cx.show(param)));
                continue;
            }
        };
        let mut added = SmallVec::<[Attribute; 2]>::new();
        if cx.module.accepts(Construct::attribute(Captures)) {
            added.push(Attribute::Known(
                Captures,
                Payload::Words(context.symbol(if usage.compares { "address" } else { "none" })),
            ));
        } else if !usage.compares {
            added.push(Attribute::flag(NoCapture));
        }
        if !usage.writes && ![ReadNone, ReadOnly, WriteOnly, Writable, Initializes, StructRet].into_iter().any(has) {
            added.push(Attribute::flag(ReadOnly));
        }
        if !added.is_empty() {
            let words =
                fmt::from_fn(|f| added.iter().try_for_each(|&it| write!(f, " `{}`", context.show_attribute(it))));
            cx.done(param, format_args!("found that `{}` is{words}", cx.show(param)));
            cx.editor.signature_mut().param_attributes[index] =
                context.attributes(&[&context[list], &added[..]].concat());
        }
    }
}

/// The error is an instruction that may keep the pointer.
fn follow(cx: &FunctionContext<'_>, param: Value) -> Result<Usage, Inst> {
    let (program, editor, mut usage) = (cx.program(), &cx.editor, Usage::default());
    let (mut pointers, mut next): (SmallVec<[Value; 16]>, _) = (smallvec![param], 0);
    while let Some(&pointer) = pointers.get(next) {
        next += 1;
        for at in editor.uses(pointer) {
            match (editor.op(at.inst), at.index) {
                (Op::Load(_), _) if is_simple_access(editor, at.inst) => {}
                (Op::Store(_), 1) if is_simple_access(editor, at.inst) => usage.writes = true,
                (Op::ICmp(_), _) => usage.compares = true,
                (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast) | Op::Phi | Op::Select, _)
                    if pointers.contains(&at.inst.into()) => {}
                (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast) | Op::Phi | Op::Select, _)
                    if editor.ty(at.inst).is_ptr() && pointers.len() < MAX_POINTERS =>
                {
                    pointers.push(at.inst.into())
                }
                (Op::Call(_) | Op::Invoke(_), index @ 1..)
                    if index <= editor.call_args(at.inst).len() && !program.captures(editor, at.inst, index - 1) =>
                {
                    let memory = CallEffects::of(program, editor, at.inst).memory.at(MemoryLocation::Argument);
                    usage.writes |= memory.intersection(program.argument_access(editor, at.inst, index - 1)).writes();
                    // A volatile access shows its address.
                    usage.compares |= program.captures_address(editor, at.inst, index - 1)
                        || editor.called_intrinsic(at.inst).is_some() && PlainTransfer::of(editor, at.inst).is_none();
                }
                _ => return Err(at.inst),
            }
        }
    }
    Ok(usage)
}
