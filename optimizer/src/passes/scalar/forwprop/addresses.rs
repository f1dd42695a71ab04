//! Address computations that become one, and comparisons of pointers that their objects decide.

use ir_syntax::ir::{AttributeKind, Flags, Function, Inst, IntPredicate, Op, Type, TypeKind, TypeTable, Value};

use super::Simplified;
use crate::analysis::address::{Address, has_known_layout};
use crate::analysis::objects::whole_object;
use crate::passes::FunctionContext;
use crate::semantics::addresses::{Move, moves};

/// The most indices that two computations are joined into.
const MAX_INDICES: usize = 6;

/// Makes a `getelementptr` of another one start from that one's base.
pub(super) fn join(cx: &mut FunctionContext<'_>, outer: Inst) -> Option<Simplified> {
    let (editor, types) = (&cx.editor, cx.module.types());
    let inner = editor.operand(outer, 0).inst().filter(|_| editor.ty(outer).is_ptr())?;
    let (Op::GetElementPtr(source), Op::GetElementPtr(stepped)) = (editor.op(inner), editor.op(outer)) else {
        return None;
    };
    let (first, rest) = (editor.operands(inner), &editor.operands(outer)[1..]);
    // Otherwise arithmetic would be repeated, or move into a loop.
    let is_cheap = first[1..].iter().all(|index| index.constant().is_some())
        || editor.use_count(inner) == 1 && editor.block_of(inner) == editor.block_of(outer);
    let goes_on = editor.unsigned_constant(*rest.first()?) == Some(0)
        && reached_type(types, editor, source, first.get(2..)?) == Some(stepped);
    let (op, operands) = if goes_on && is_cheap && first.len() + rest.len() <= MAX_INDICES + 2 {
        (editor.op(inner), [first, &rest[1..]].concat())
    } else {
        let bytes = forward_bytes(types, editor, source, &first[1..])? + forward_bytes(types, editor, stepped, rest)?;
        let bits = types.data_layout().index_bits(editor.ty(outer).address_space()?);
        let offset = (bits >= 32).then(|| editor.context().int(Type::int(bits), bytes.into()))?;
        (Op::GetElementPtr(Type::I8), vec![first[0], offset.into()])
    };
    let both = editor.flags(inner) & editor.flags(outer);
    cx.editor.rewrite(outer, op, &operands);
    // `nusw` alone also limits the sum of the offsets, which was not promised.
    cx.editor.set_flags(outer, if both.contains(Flags::INBOUNDS) { both } else { both - Flags::NUSW });
    Some((outer.into(), "joined this with the address that it starts from".into()))
}

fn reached_type(types: &TypeTable, function: &Function, source: Type, indices: &[Value]) -> Option<Type> {
    indices.iter().try_fold(source, |ty, &index| match types.resolve(ty) {
        TypeKind::Array { element, .. } => Some(element),
        TypeKind::Struct { .. } => types.element_type(ty, function.unsigned_constant(index)?.try_into().ok()?),
        _ => None,
    })
}

/// Two different variables, or a slot and a variable, have no address in common but at their ends.
pub(super) fn compare(cx: &FunctionContext<'_>, test: IntPredicate, left: Value, right: Value) -> Option<Simplified> {
    let (program, editor, types) = (cx.program(), &cx.editor, cx.module.types());
    let answer = |are_equal: bool| {
        let holds = editor.context().bool(are_equal == (test == IntPredicate::Eq));
        Some((holds.into(), format!("this is always `{}`", editor.show_value(holds))))
    };
    (test.is_equality() && editor.ty(left) == Type::PTR).then_some(())?;
    if right.constant().is_some_and(|it| editor.context().is_zero(it)) {
        let list = match left {
            Value::Param(index) => editor.signature().param_attributes[index as usize],
            _ => editor.call_info(left.inst()?)?.result_attributes,
        };
        return editor.context().find_attribute(list, AttributeKind::NonNull).and_then(|_| answer(false));
    }
    let [one, other] = [left, right].map(|pointer| Address::of(types, editor, pointer));
    one.assumed_in.or(other.assumed_in).is_none().then_some(())?;
    if let Some(distance) = one.distance_to(&other) {
        return answer(distance == 0);
    }
    let is_inside = |address: &Address| {
        let global = editor.constant(address.base).and_then(|base| program.global(base.named_global()?));
        // The linker may give two of those one address.
        let is_own =
            global.is_none_or(|it| it.unnamed_addr.is_none() && !it.is_declaration() && it.thread_local.is_none());
        let size = whole_object(program, editor, address.base)
            .filter(|&(ty, _)| !types.is_disputed(ty))
            .and_then(|(ty, _)| types.size(ty));
        is_own && address.indices.is_empty() && u64::try_from(address.offset).is_ok_and(|offset| Some(offset) < size)
    };
    // Two slots that are not live together may share their place.
    let are_apart = one.base != other.base
        && !(one.base.is_local() && other.base.is_local())
        && is_inside(&one)
        && is_inside(&other);
    are_apart.then(|| answer(false))?
}

/// The bytes that the indices step over, if none steps back. Then `inbounds` asks the same of any indices with that sum.
fn forward_bytes(types: &TypeTable, function: &Function, source: Type, indices: &[Value]) -> Option<u32> {
    let number = |index: &Value| u16::try_from(function.signed_constant(*index)?).ok();
    if !indices.iter().all(|index| number(index).is_some()) || !has_known_layout(types, source) {
        return None;
    }
    let steps = moves(types, source, indices.iter().map(|index| number(index).map(u128::from)))?;
    let sum = steps.into_iter().zip(indices).try_fold(0u64, |sum, (step, index)| match step {
        Move::Field(bytes) => sum.checked_add(bytes),
        Move::Elements(size) => sum.checked_add(size.checked_mul(number(index)?.into())?),
    });
    i16::try_from(sum?).ok().map(|offset| offset as u32)
}
