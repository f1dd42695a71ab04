//! Makes an indirect call direct where it can reach only one or two functions.
//!
//! The targets are known from `!callees`, from a `select` or a phi of functions, or from a constant table such as a
//! vtable. With two, the pointer is compared with the first, and each side gets a direct call that can be inlined.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{Const, ConstantKind, Function, Inst, IntPredicate, Op, Symbol, Type, Value};
use smallvec::SmallVec;

use crate::analysis::address::Address;
use crate::analysis::alias::is_simple_access;
use crate::analysis::constant_memory::read_at;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::is_must_tail;
use crate::semantics::effects::Effects;
use crate::transform::locations::unknown_line;
use crate::transform::motion::sweep;
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "devirt",
    title: "Make indirect calls direct",
    summary: "Call directly the one or two functions that a pointer can stand for",
    llvm_name: Some("pgo-icall-prom"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many values are looked at for one call.
const MAX_STEPS: usize = 16;

fn run(cx: &mut FunctionContext<'_>) {
    // Backwards, so that splitting a block moves each instruction once.
    for call in cx.find(|op| matches!(op, Op::Call(_) | Op::Invoke(_))).into_iter().rev() {
        let Some(targets) = cx.editor.operand(call, 0).is_local().then(|| targets(cx, call)).flatten() else {
            continue;
        };
        let (editor, Some(info)) = (&cx.editor, cx.editor.call_info(call)) else { continue };
        let fits = |&target: &Const| {
            let callee = editor.context()[target].named_global().and_then(|name| cx.program().global(name));
            let is_same_type = editor.context()[target].ty == editor.ty(editor.operand(call, 0));
            is_same_type
                && callee.is_some_and(|it| {
                    it.value_type == info.function_type
                        && it.signature().is_some_and(|it| it.convention == info.convention)
                })
        };
        let is_single = is_must_tail(editor, call)
            || editor.op(call).is_terminator()
            || cx.effects(call).contains(Effects::PLACED)
            || editor.ty(call) == Type::TOKEN;
        match targets[..] {
            _ if !targets.iter().all(fits) || !info.bundles.is_empty() => {
                cx.missed(call, "this stays indirect: it has a bundle, or a target of another type")
            }
            [only] => {
                cx.done(call, format_args!("this always calls `{}`", cx.show(only)));
                make_direct(cx, call, only);
            }
            [first, second] if !is_single && cx.size_obstacle().is_none() => {
                cx.done(call, format_args!("this calls `{}` or `{}`, now directly", cx.show(first), cx.show(second)));
                split(cx, call, [first, second]);
            }
            _ => cx.missed(call, format_args!("this stays indirect: it would take {} calls", targets.len())),
        }
    }
}

fn targets(cx: &FunctionContext<'_>, call: Inst) -> Option<SmallVec<[Const; 2]>> {
    let (editor, context) = (&cx.editor, cx.module.context());
    let listed = editor.attachment(call, context.symbol("callees")).and_then(|list| cx.module.node(list));
    let all: Vec<Const> = match (listed, editor.definition(editor.operand(call, 0))) {
        (Some(list), _) if list.fields.len() <= MAX_STEPS => {
            list.elements().map(|it| context.metadata_constant(it)).collect::<Option<_>>()?
        }
        (_, Some((Op::Load(_), &[pointer])))
            if editor.operand(call, 0).inst().is_some_and(|load| is_simple_access(editor, load)) =>
        {
            let address = Address::of(cx.module.types(), editor, pointer);
            let entry = |table: Const| {
                let there = address.translated(cx.module.types(), editor, |part| {
                    Some(if part == address.base { table.into() } else { part })
                })?;
                read_at(cx.program(), editor, &there, editor.ty(editor.operand(call, 0)))
            };
            choices(editor, address.base)?.into_iter().map(entry).collect::<Option<_>>()?
        }
        _ => choices(editor, editor.operand(call, 0))?,
    };
    let mut distinct = SmallVec::new();
    for target in all {
        matches!(context[target].kind, ConstantKind::Global(_)).then_some(())?;
        distinct.extend((!distinct.contains(&target)).then_some(target));
    }
    Some(distinct).filter(|all| !all.is_empty())
}

/// The constants that phis and selects choose from.
fn choices(function: &Function, value: Value) -> Option<Vec<Const>> {
    let (mut seen, mut found, mut next) = (vec![value], Vec::new(), 0);
    while let Some(&value) = seen.get(next) {
        next += 1;
        let arms: SmallVec<[Value; 4]> = match function.definition(value) {
            Some((Op::Select, operands)) => operands[1..].into(),
            Some((Op::Phi, operands)) if operands.len() <= MAX_STEPS => operands.iter().copied().step_by(2).collect(),
            _ => {
                found.push(value.constant()?);
                continue;
            }
        };
        arms.into_iter().for_each(|arm| seen.extend((!seen.contains(&arm)).then_some(arm)));
        (seen.len() <= MAX_STEPS).then_some(())?;
    }
    Some(found)
}

fn make_direct(cx: &mut FunctionContext<'_>, call: Inst, target: Const) {
    let (pointer, editor) = (cx.editor.operand(call, 0), &mut cx.editor);
    editor.set_operand(call, 0, target);
    editor.set_attachment(call, cx.module.context().symbol("callees"), None);
    editor.set_attachment(call, Symbol::PROF, None);
    // A direct call that can be inlined must say where it is.
    editor.set_attachment(call, Symbol::DBG, editor.debug_location(call).or_else(|| unknown_line(editor)));
    sweep(cx.program(), &mut cx.editor, &[pointer]);
}

fn split(cx: &mut FunctionContext<'_>, call: Inst, targets: [Const; 2]) {
    let (head, pointer) = (cx.editor.block_of(call), cx.editor.operand(call, 0));
    let Some(next) = cx.editor.next_inst(call) else { return };
    let is_first = cx.before(call).emit(Op::ICmp(IntPredicate::Eq), Type::I1, &[pointer, targets[0].into()]);
    let editor = &mut cx.editor;
    let join = editor.split_block(next, name_after(editor, head, "called"));
    let [(second, other), (first, one)] = [(); 2].map(|()| {
        let arm = editor.add_block(name_after(editor, head, "direct"), Some(head));
        editor.append_jump(arm, join, Some(call));
        (arm, editor.copy(Position::End(arm), call))
    });
    if editor.ty(call) != Type::VOID {
        let entries = [one.into(), first.into(), other.into(), second.into()];
        let phi = editor.insert(
            Position::Start(join),
            NewInst::new(Op::Phi, editor.ty(call), &entries).named(editor.value_name(call)).like(call),
        );
        editor.replace_uses(call, phi);
        [one, other].into_iter().for_each(|copy| editor.set_name(copy, name_after(editor, call, "direct")));
    }
    editor.erase(call);
    editor.replace_terminator(head, Op::Br, &[is_first, first.into(), second.into()]);
    [one, other].into_iter().zip(targets).for_each(|(copy, target)| make_direct(cx, copy, target));
}
