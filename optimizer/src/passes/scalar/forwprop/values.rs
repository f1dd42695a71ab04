//! The simplifications that are no pattern: they need constants of any type, memory, or known bits.

use ir_syntax::dialect::Construct;
use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{BinaryOp, CastOp, Const, ConstantKind, Flags, Function, Inst, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;
use smallvec::SmallVec;

use super::{Simplified, addresses};
use crate::analysis::address::Address;
use crate::analysis::constant_memory;
use crate::analysis::known_bits::KnownBits;
use crate::analysis::objects::{bytes_left, whole_object};
use crate::analysis::range::Range;
use crate::passes::FunctionContext;
use crate::semantics::fold::Folder;

use crate::transform::motion::keep_only_origin;
use crate::transform::name_after;

/// How many `insertvalue`s are searched for a field.
const MAX_INSERTIONS: usize = 16;

fn always(function: &Function, constant: Const) -> Option<Simplified> {
    Some((constant.into(), format!("this is always `{}`", function.show_value(constant))))
}

/// Folds an instruction on constants, or else puts its constant on the right, where the rules look for it.
pub(super) fn fold(cx: &mut FunctionContext<'_>, folder: &Folder<'_>, inst: Inst) -> Option<Simplified> {
    let function: &Function = &cx.editor;
    let (op, operands) = (function.op(inst), function.operands(inst));
    operands.first()?.constant()?;
    if operands.iter().all(|operand| operand.constant().is_some()) {
        let folded = folder.fold(function, inst, |index| operands[index].constant());
        let folded = folded.filter(|_| cx.effects(inst).is_removable())?;
        return always(function, folded.value).map(|(value, remark)| (value, format!("{remark}{}", folded.reason())));
    }
    let swapped = match op {
        Op::Binary(binary) if binary.is_commutative() => op,
        Op::ICmp(test) => Op::ICmp(test.swapped()),
        _ => return None,
    };
    let operands = [operands[1], operands[0]];
    cx.editor.rewrite(inst, swapped, &operands);
    Some((inst.into(), "put the constant on the right".into()))
}

pub(super) fn simplify(cx: &mut FunctionContext<'_>, inst: Inst) -> Option<Simplified> {
    let function: &Function = &cx.editor;
    match (function.op(inst), function.operands(inst)) {
        (Op::Load(_), &[pointer]) => always(function, constant_memory::read(cx.program(), function, inst, pointer)?),
        (Op::Call(_), _) => intrinsic(cx, inst),
        (Op::ExtractValue(_), _) => inserted_field(function, inst),
        (Op::ICmp(test), &[left, right]) if function.ty(left).is_ptr() => {
            compare_with_null(cx, test, left, right).or_else(|| addresses::compare(cx, test, left, right))
        }
        (Op::GetElementPtr(_), _) => addresses::join(cx, inst),
        (Op::ICmp(test), &[left, right]) => {
            let (right, left) = (KnownBits::of(function, right)?, KnownBits::of(function, left)?);
            let differ = left.ones & !right.possible | right.ones & !left.possible != 0;
            let by_bits = (differ && test.is_equality()).then_some(test == IntPredicate::Ne);
            let holds = by_bits.or_else(|| Range::of_bits(left).compare(test, Range::of_bits(right)))?;
            always(function, function.context().bool(holds))
        }
        (Op::Binary(BinaryOp::And | BinaryOp::Or) | Op::Select, _) if function.ty(inst) == Type::I1 => {
            merge_tests(cx, inst)
        }
        (Op::Binary(_) | Op::Cast(_), _) => by_known_bits(cx, inst),
        _ => None,
    }
}

fn intrinsic(cx: &FunctionContext<'_>, call: Inst) -> Option<Simplified> {
    let (function, context): (&Function, _) = (&cx.editor, cx.module.context());
    let simplified = match (function.called_intrinsic(call)?, function.call_args(call)) {
        (Intrinsic::Expect | Intrinsic::ExpectWithProbability, &[value, ..]) => {
            Some((value, "removed `llvm.expect`".into()))
        }
        (Intrinsic::IsConstant, &[value]) => {
            let is_number = |kind: &ConstantKind| {
                matches!(kind, ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Zero)
            };
            always(function, context.bool(function.constant(value).is_some_and(|it| is_number(&it.kind))))
        }
        (Intrinsic::ObjectSize, &[pointer, ..]) => {
            let (size, bits) = (bytes_left(cx.program(), function, pointer)?, function.ty(call).int_bits()?);
            always(function, context.int(function.ty(call), size.into())).filter(|_| size.unbounded_shr(bits) == 0)
        }
        _ => None,
    };
    simplified.filter(|_| cx.effects(call).is_removable())
}

fn inserted_field(function: &Function, extraction: Inst) -> Option<Simplified> {
    let (Op::ExtractValue(wanted), context) = (function.op(extraction), function.context()) else { return None };
    let mut whole = function.operand(extraction, 0);
    for _ in 0..MAX_INSERTIONS {
        let (Op::InsertValue(path), &[rest, field]) = function.definition(whole)? else { return None };
        if path == wanted {
            return Some((field, "this field was just inserted".into()));
        }
        let is_elsewhere = context[path].iter().zip(&context[wanted]).any(|(one, other)| one != other);
        whole = is_elsewhere.then_some(rest)?;
    }
    None
}

fn compare_with_null(cx: &FunctionContext<'_>, test: IntPredicate, pointer: Value, null: Value) -> Option<Simplified> {
    let function: &Function = &cx.editor;
    if !test.is_equality() || function.ty(pointer) != Type::PTR || !function.context().is_zero(null.constant()?) {
        return None;
    }
    let address = Address::of(cx.program().types(), function, pointer);
    let (ty, _) = whole_object(cx.program(), function, address.base)?;
    let is_inside =
        address.indices.is_empty() && u64::try_from(address.offset).ok()? <= cx.program().types().size(ty)?;
    let is_absolute = function
        .constant(address.base)
        .and_then(|it| cx.program().global(it.named_global()?))
        .is_some_and(|it| it.is_declaration());
    let is_certain = is_inside && !is_absolute && cx.is_null_invalid();
    always(function, function.context().bool(test == IntPredicate::Ne)).filter(|_| is_certain)
}

fn by_known_bits(cx: &mut FunctionContext<'_>, inst: Inst) -> Option<Simplified> {
    use BinaryOp::*;
    let function: &Function = &cx.editor;
    let (op, operands, ty) = (function.op(inst), function.operands(inst), function.ty(inst));
    let known = |index: usize| KnownBits::of(function, operands[index]);
    let first = |why: &str| Some((operands[0], format!("this changes nothing: {why}")));
    let (op, flags) = match op {
        Op::Binary(And | Or | LShr | Shl) | Op::Cast(CastOp::Trunc)
            if let Some(number) = KnownBits::of(function, inst.into())?.constant() =>
        {
            return always(function, function.context().int(ty, number.into()));
        }
        Op::Binary(And) if known(0)?.possible & !known(1)?.ones == 0 => return first("the other bits are clear"),
        Op::Binary(Or) if known(1)?.possible & !known(0)?.ones == 0 => return first("these bits are set"),
        Op::Binary(SDiv) if known(0)?.is_non_negative() && known(1)?.is_non_negative() => {
            (Op::Binary(UDiv), function.flags(inst))
        }
        Op::Binary(SRem) if known(0)?.is_non_negative() && known(1)?.is_non_negative() => {
            (Op::Binary(URem), Flags::empty())
        }
        Op::Binary(AShr) if known(0)?.is_non_negative() => (Op::Binary(LShr), function.flags(inst)),
        Op::Cast(CastOp::SExt) if known(0)?.is_non_negative() => {
            let zext = Op::Cast(CastOp::ZExt);
            (
                zext,
                if cx.module.accepts(Construct::operation(zext, Flags::NNEG)) { Flags::NNEG } else { Flags::empty() },
            )
        }
        _ => return None,
    };
    let operands: SmallVec<[Value; 2]> = operands.into();
    cx.editor.rewrite(inst, op, &operands);
    cx.editor.set_flags(inst, flags);
    Some((inst.into(), format!("made this `{}`: no operand is negative", op.name())))
}

/// The `count` numbers from `start` on, wrapping round at `modulus`.
#[derive(Clone, Copy)]
struct Arc {
    start: i128,
    count: i128,
    modulus: i128,
}

impl Arc {
    /// The value that a comparison with a constant tests, and where it holds.
    fn of_test(function: &Function, condition: Value) -> Option<(Value, Self)> {
        use IntPredicate::*;
        let (Op::ICmp(test), &[mut value, bound]) = function.definition(condition)? else { return None };
        let modulus = 1 << function.ty(value).int_bits().filter(|&bits| bits <= 64)?;
        let least = if test.is_signed() { modulus / 2 } else { 0 };
        let bound = function.signed_constant(bound)?;
        let below = (bound - least).rem_euclid(modulus);
        let (mut start, count) = match test {
            Eq | Ne => (bound, 1),
            Ult | Slt | Uge | Sge => (least, below),
            Ule | Sle | Ugt | Sgt => (least, below + 1),
        };
        if let Some((Op::Binary(BinaryOp::Add), &[inner, amount])) = function.definition(value)
            && let Some(amount) = function.signed_constant(amount)
        {
            (value, start) = (inner, start - amount);
        }
        let arc = Self { start, count, modulus };
        Some((value, if matches!(test, Ne | Uge | Sge | Ugt | Sgt) { arc.complement() } else { arc }))
    }

    fn complement(self) -> Self {
        Self { start: self.start + self.count, count: self.modulus - self.count, ..self }
    }

    /// `None` if there are gaps on both sides.
    fn union(self, other: Self) -> Option<Self> {
        let extended = |first: Self, second: Self| {
            let distance = (second.start - first.start).rem_euclid(self.modulus);
            let count = first.count.max(distance + second.count).min(self.modulus);
            (distance <= first.count).then_some(Self { count, ..first })
        };
        extended(self, other).or_else(|| extended(other, self))
    }
}

/// Makes `a ≤ x && x < b`, or `x == 1 || x == 2`, one test. If `x` is poison, so was the first of the two.
fn merge_tests(cx: &mut FunctionContext<'_>, inst: Inst) -> Option<Simplified> {
    let editor = &mut cx.editor;
    let (first, second, is_either) = match (editor.op(inst), editor.operands(inst)) {
        (Op::Binary(op), &[first, second]) => (first, second, op == BinaryOp::Or),
        (Op::Select, &[first, one, second]) if editor.unsigned_constant(one) == Some(1) => (first, second, true),
        (Op::Select, &[first, second, zero]) if editor.unsigned_constant(zero) == Some(0) => (first, second, false),
        _ => return None,
    };
    let ((value, one), (same, other)) = (Arc::of_test(editor, first)?, Arc::of_test(editor, second)?);
    if value != same || editor.use_count(first) > 1 && editor.use_count(second) > 1 {
        return None;
    }
    let arc = if is_either { one.union(other)? } else { one.complement().union(other.complement())?.complement() };
    let context = cx.module.context();
    if arc.count % arc.modulus == 0 {
        return always(editor, context.bool(arc.count != 0));
    }
    let [shift, count] = [-arc.start, arc.count].map(|number| Value::from(context.int(editor.ty(value), number)));
    let (operands, name) = ([value, shift], name_after(editor, value, "offset"));
    let offset = NewInst::new(Op::Binary(BinaryOp::Add), editor.ty(value), &operands).named(name).like(inst);
    let offset = editor.insert(Position::Before(inst), offset);
    editor.rewrite(inst, Op::ICmp(IntPredicate::Ult), &[offset.into(), count]);
    editor.set_flags(inst, Flags::empty());
    keep_only_origin(editor, inst);
    Some((inst.into(), "made two tests of one value a test of a range".into()))
}
