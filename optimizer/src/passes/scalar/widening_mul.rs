//! Finds multiplications that a processor does together with what follows: an addition, or a test for overflow.

use ir_syntax::ir::{AttributeKind, BinaryOp, CastOp, Flags, Inst, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::{Intrinsic, Sign};

use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "widening-mul",
    title: "Fuse multiplications",
    summary: "Fuse a multiplication with the addition, or with the test for overflow, that follows it",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    for product in cx.find(|op| matches!(op, Op::Binary(BinaryOp::Mul | BinaryOp::FMul))) {
        if cx.editor.has_inst(product) {
            _ = if cx.editor.op(product) == Op::Binary(BinaryOp::Mul) {
                test_overflow(cx, product)
            } else {
                fuse(cx, product)
            };
        }
    }
}

fn fuse(cx: &mut FunctionContext<'_>, product: Inst) -> Option<()> {
    let (editor, ty) = (&cx.editor, cx.editor.ty(product));
    let at = editor.uses(product).next().filter(|_| editor.use_count(product) == 1)?;
    let Op::Binary(op @ (BinaryOp::FAdd | BinaryOp::FSub)) = editor.op(at.inst) else { return None };
    let flags = editor.flags(product) & editor.flags(at.inst);
    if !flags.contains(Flags::CONTRACT) || cx.has_attribute(AttributeKind::StrictFp) {
        cx.missed(at.inst, "this is not fused with its product: that needs `contract` on both");
        return None;
    }
    // From another block, the multiplication might move into a loop.
    (editor.block_of(product) == editor.block_of(at.inst)).then_some(())?;
    let mut terms = [editor.operand(product, 0), editor.operand(product, 1), editor.operand(at.inst, 1 - at.index)];
    let mut code = cx.before(at.inst);
    if op == BinaryOp::FSub {
        let negated = if at.index == 0 { 2 } else { 0 };
        terms[negated] = code.emit(Op::FNeg, ty, &[terms[negated]]);
    }
    let fused = code.intrinsic(Intrinsic::MultiplyAdd, ty, &terms)?;
    cx.editor.set_flags(fused, flags);
    cx.done(at.inst, "fused this with its product");
    cx.replace(at.inst, fused);
    Some(())
}

/// `a * b / a != b`, or a product of two extended numbers that is compared with the greatest narrow one.
fn test_overflow(cx: &mut FunctionContext<'_>, product: Inst) -> Option<()> {
    let editor = &cx.editor;
    let factors = [editor.operand(product, 0), editor.operand(product, 1)];
    let only_user = |inst: Inst| editor.uses(inst).next().filter(|_| editor.use_count(inst) == 1).map(|at| at.inst);
    let by_division = |division: Inst| {
        let (Op::Binary(BinaryOp::UDiv), &[_, divisor]) = (editor.op(division), editor.operands(division)) else {
            return None;
        };
        let (test, other) = (only_user(division)?, factors[1 - factors.iter().position(|&it| it == divisor)?]);
        let Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) = editor.op(test) else { return None };
        editor.operands(test).contains(&other).then_some((test, factors, predicate == IntPredicate::Ne))
    };
    let by_widening = || {
        let narrow = |factor| match editor.definition(factor)? {
            (Op::Cast(CastOp::ZExt), &[source]) => Some(source),
            _ => None,
        };
        let (test, sources) = (only_user(product)?, [narrow(factors[0])?, narrow(factors[1])?]);
        let bits = editor
            .ty(sources[0])
            .int_bits()
            .filter(|&bits| bits <= 64 && editor.ty(product).int_bits() >= Some(2 * bits))?;
        let overflows = match (editor.op(test), editor.unsigned_constant(*editor.operands(test).get(1)?)?) {
            (Op::ICmp(IntPredicate::Ugt), limit) if limit == (1 << bits) - 1 => true,
            (Op::ICmp(IntPredicate::Ult), limit) if limit == 1 << bits => false,
            _ => return None,
        };
        (editor.ty(sources[0]) == editor.ty(sources[1])).then_some((test, sources, overflows))
    };
    let (test, factors, overflows): (Inst, [Value; 2], bool) =
        editor.uses(product).take(4).find_map(|at| by_division(at.inst)).or_else(by_widening)?;
    let (context, ty) = (cx.module.context(), editor.ty(factors[0]));
    ty.int_bits().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
    let mut code = cx.before(test);
    let both = code.intrinsic(
        Intrinsic::WithOverflow(Sign::Unsigned, BinaryOp::Mul),
        context.struct_type(&[ty, Type::I1]),
        &factors,
    )?;
    let mut answer = code.emit(Op::ExtractValue(context.indices(&[1])), Type::I1, &[both.into()]);
    if !overflows {
        answer = code.emit(Op::Binary(BinaryOp::Xor), Type::I1, &[answer, code.int(Type::I1, 1)]);
    }
    cx.done(test, "made this a test of the multiplication's own overflow");
    cx.replace(test, answer);
    Some(())
}
