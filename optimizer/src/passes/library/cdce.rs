//! Conditional dead call elimination: a math call that is kept only for `errno` runs only where it may set that.

use ir_syntax::edit::Position;
use ir_syntax::ir::{Attribute, AttributeKind, BinaryOp, FloatPredicate, Inst, Op, Symbol, Type};
use ir_syntax::meaning::library::{LibraryFunction, MathFunction};

use crate::analysis::weights;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "cdce",
    title: "Guard math calls kept for errno",
    summary: "Run a math call whose result is unused only for the arguments that may make it set errno",
    llvm_name: Some("libcalls-shrinkwrap"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    // Backwards, so that splitting a block moves each instruction once.
    for (call, function) in cx.library_calls().into_iter().rev() {
        let (LibraryFunction::Math(math, _), 0) = (function, cx.editor.use_count(call)) else { continue };
        // A call that this pass has guarded is `cold`.
        if cx.effects(call).is_removable() || cx.program().call_has(&cx.editor, call, AttributeKind::Cold) {
            continue;
        }
        let is_strict = cx.has_attribute(AttributeKind::StrictFp).then(|| "the function is `strictfp`".to_owned());
        match (is_strict.or_else(|| cx.size_obstacle()), quiet_range(math, cx.editor.ty(call))) {
            (Some(why), _) => cx.missed(call, format_args!("this call always runs: {why}")),
            (None, None) => cx.missed(call, "this call always runs: which arguments set `errno` is not known"),
            (None, Some(range)) => guard(cx, call, range),
        }
    }
}

/// Between these two, both included, the function neither overflows nor underflows nor leaves its domain.
fn quiet_range(function: MathFunction, ty: Type) -> Option<(f64, f64)> {
    use MathFunction::*;
    let (tiny, natural, binary) = match ty {
        Type::FLOAT => (f32::MIN_POSITIVE.into(), 87.0, 126.0),
        Type::DOUBLE => (f64::MIN_POSITIVE, 708.0, 1022.0),
        _ => return None,
    };
    Some(match function {
        Sqrt => (0.0, f64::INFINITY),
        Log | Log2 | Log10 => (tiny, f64::INFINITY),
        Acosh => (1.0, f64::INFINITY),
        Acos => (-1.0, 1.0),
        Exp | Cosh => (-natural, natural),
        Exp2 => (-binary, binary),
        _ => return None,
    })
}

fn guard(cx: &mut FunctionContext<'_>, call: Inst, (low, high): (f64, f64)) {
    let (context, head, ty, argument) =
        (cx.module.context(), cx.editor.block_of(call), cx.editor.ty(call), cx.editor.call_args(call)[0]);
    let (Some(next), Some(mut info)) = (cx.editor.next_inst(call), cx.editor.call_info(call).cloned()) else { return };
    cx.done(call, "this call now runs only for an argument that may set `errno`");
    let mut code = cx.before(call);
    // The call may have been harmless on poison, which a branch is not.
    let argument = code.emit(Op::Freeze, ty, &[argument]);
    let mut fails = code.emit(Op::FCmp(FloatPredicate::Olt), Type::I1, &[argument, code.float(ty, low)]);
    if high.is_finite() {
        let is_large = code.emit(Op::FCmp(FloatPredicate::Ogt), Type::I1, &[argument, code.float(ty, high)]);
        fails = code.emit(Op::Binary(BinaryOp::Or), Type::I1, &[fails, is_large]);
    }
    let editor = &mut cx.editor;
    let rest = editor.split_block(next, name_after(editor, head, "rest"));
    let arm = editor.add_block(name_after(editor, head, "errno"), Some(head));
    editor.append_jump(arm, rest, Some(call));
    editor.move_inst(call, Position::End(arm));
    editor.replace_uses(call, context.poison(ty));
    info.attributes =
        context.attributes(&[&context[info.attributes], &[Attribute::flag(AttributeKind::Cold)][..]].concat());
    editor.rewrite(call, Op::Call(context.call(&info)), &[editor.operand(call, 0), argument]);
    editor.replace_terminator(head, Op::Br, &[fails, arm.into(), rest.into()]);
    editor
        .terminator(head)
        .inspect(|&branch| editor.set_attachment(branch, Symbol::PROF, Some(weights::node(context, [1, 2000]))));
}
