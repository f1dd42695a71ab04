//! `veclower`: an operation on vectors that the processor can only do lane by lane is written so.
//!
//! The scalar passes then see each lane, and a lane that nothing reads costs nothing.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{BinaryOp, ConstantKind, Function, Inst, Op, Value};

use super::emit::Emitter;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::target::{NoVectors, Target, Work};

pub(super) static PASS: Pass = Pass {
    name: "veclower",
    title: "Lower unsupported vector operations",
    summary: "Writes an operation on vectors lane by lane, where the processor has no instruction for it",
    llvm_name: Some("scalarizer"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

const MAX_LANES: u32 = 16;

fn run(cx: &mut FunctionContext<'_>) {
    let lanes_of = |inst: Inst| match cx.editor.op(inst) {
        Op::Binary(op) if !cx.editor.ty(inst).is_int() => {
            Some((inst, op, cx.module.context().vector_shape(cx.editor.ty(inst))?))
        }
        _ => None,
    };
    let found: Vec<_> = cx.editor.all_insts().filter_map(lanes_of).collect();
    let target = match found.first().map(|_| cx.target()) {
        None | Some(Err(NoVectors::UnknownTarget)) => return,
        Some(target) => target.ok(),
    };
    for (inst, op, (lanes, is_scalable)) in found {
        if target.is_some_and(|target| is_supported(&cx.editor, target, inst, op)) {
            continue;
        }
        if is_scalable || lanes > MAX_LANES {
            cx.missed(inst, format_args!("this is left to the back end: it may have more than {MAX_LANES} lanes"));
            continue;
        }
        let why = target.map_or("the function has no vector registers".into(), |it| {
            format!("{} has no `{}` for them", it.name(), op.as_str())
        });
        cx.done(inst, format_args!("wrote this for each of its lanes: {why}"));
        let (ty, flags, operands) = (cx.editor.ty(inst), cx.editor.flags(inst), cx.editor.operands(inst).to_vec());
        let mut emitter =
            Emitter { editor: &mut cx.editor, module: cx.module, position: Position::Before(inst), origin: inst };
        let result = (0..lanes).fold(cx.module.context().poison(ty).into(), |vector: Value, lane| {
            let sides = [emitter.lane(operands[0], lane, "left"), emitter.lane(operands[1], lane, "right")];
            let new = NewInst::new(Op::Binary(op), emitter.editor.ty(sides[0]), &sides).flags(flags);
            let scalar = emitter.insert(new.named(emitter.name("lane")));
            emitter.with_lane(vector, lane, scalar, emitter.name("vec"))
        });
        cx.editor.replace(inst, result);
    }
}

/// A back end has its own ways with a constant divisor, and with odd types.
fn is_supported(function: &Function, target: Target, inst: Inst, op: BinaryOp) -> bool {
    use BinaryOp::{FRem, SDiv, SRem, UDiv, URem};
    let by_constant =
        function.constant(function.operand(inst, 1)).is_some_and(|it| !matches!(it.kind, ConstantKind::Expr(_)));
    let element = function.context().scalar_type(function.ty(inst));
    !matches!(op, UDiv | SDiv | URem | SRem | FRem)
        || by_constant && op != FRem
        || target.does_at_once(Work::Op { op: Op::Binary(op), by_constant }, element)
}
