//! Replaces several divisions by one number with its reciprocal and multiplications, where `arcp` allows that.

use ir_syntax::ir::{BinaryOp, Flags, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "recip",
    title: "Divide once",
    summary: "Replace several arcp divisions by one number with multiplications by its reciprocal",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    // In each group the first division dominates the others, so no path gains one.
    let (mut groups, mut latest) = (Vec::<Vec<Inst>>::new(), FxHashMap::<Value, usize>::default());
    let mut exact = Vec::new();
    for division in cx.find(|op| op == Op::Binary(BinaryOp::FDiv)) {
        let (editor, divisor) = (&cx.editor, cx.editor.operand(division, 1));
        if !divisor.is_local() || ![Type::FLOAT, Type::DOUBLE].contains(&editor.ty(division)) {
            continue;
        }
        if !editor.flags(division).contains(Flags::ARCP) {
            exact.push(division);
            continue;
        }
        let is_above =
            |&&group: &&usize| cx.dominators().dominates(editor.block_of(groups[group][0]), editor.block_of(division));
        match latest.get(&divisor).filter(is_above) {
            Some(&group) => groups[group].push(division),
            None => {
                latest.insert(divisor, groups.len());
                groups.push(vec![division]);
            }
        }
    }
    for division in exact {
        if latest.contains_key(&cx.editor.operand(division, 1)) {
            cx.missed(division, "this division stays: it has no `arcp`");
        }
    }
    for group in groups.into_iter().filter(|group| group.len() > 1) {
        let (ty, divisor) = (cx.editor.ty(group[0]), cx.editor.operand(group[0], 1));
        let mut code = cx.before(group[0]);
        let reciprocal = code.add(Op::Binary(BinaryOp::FDiv), ty, &[code.float(ty, 1.0), divisor], Flags::ARCP);
        for division in group {
            cx.done(division, format_args!("made this a multiplication by the reciprocal of `{}`", cx.show(divisor)));
            cx.editor.rewrite(
                division,
                Op::Binary(BinaryOp::FMul),
                &[cx.editor.operand(division, 0), reciprocal.into()],
            );
            // The reciprocal of a tiny number is infinite, where the quotient need not have been.
            cx.editor.set_flags(division, cx.editor.flags(division) - Flags::NINF - Flags::NNAN);
        }
    }
}
