//! The object that a pointer points into, how large it is, and whether its address escapes.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{
    Align, AttributeKind, CastOp, Const, ConstantKind, Flags, Function, Inst, Name, Op, Payload, Type, Value,
};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::address::{Address, has_known_layout};

use crate::semantics::program::Program;

/// How many phis, selects and address computations are followed to find one object.
const MAX_STEPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    /// One that no pointer from elsewhere reaches unless its address escapes: an `alloca`, the result of a `noalias`
    /// call, or a `noalias` or `byval` parameter.
    Private(Value),
    Global(Name),
    /// That of another parameter.
    Argument,
    /// That of a pointer which was loaded, returned or made from an integer. So its address has escaped.
    Escaped,
    Unknown,
}

impl Object {
    pub(crate) fn of(program: Program<'_>, function: &Function, pointer: Value) -> Self {
        let (mut work, mut seen): (SmallVec<[Value; 8]>, SmallVec<[Value; 8]>) = (smallvec![pointer], smallvec![]);
        let mut found = None;
        while let Some(value) = work.pop() {
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);
            match function.definition(value) {
                _ if seen.len() > MAX_STEPS => return Self::Unknown,
                Some((Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast), operands)) => work.push(operands[0]),
                Some((Op::Select, operands)) => work.extend_from_slice(&operands[1..]),
                Some((Op::Phi, operands)) if operands.len() <= MAX_STEPS => {
                    work.extend(operands.iter().copied().step_by(2))
                }
                _ => {
                    let object = Self::starting_at(program, function, value);
                    found = Some(found.map_or(object, |other| object.either(other)));
                }
            }
        }
        found.unwrap_or(Self::Unknown)
    }

    fn either(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Private(_) | Self::Unknown, _) | (_, Self::Private(_) | Self::Unknown) => Self::Unknown,
            _ => Self::Escaped,
        }
    }

    fn starting_at(program: Program<'_>, function: &Function, pointer: Value) -> Self {
        let has = |list, kind| function.context().find_attribute(list, kind).is_some();
        match pointer {
            _ if !function.ty(pointer).is_ptr() => Self::Unknown,
            Value::Param(index) => {
                let list = function.signature().param_attributes[index as usize];
                let is_private = has(list, AttributeKind::NoAlias) || has(list, AttributeKind::ByVal);
                if is_private { Self::Private(pointer) } else { Self::Argument }
            }
            Value::Inst(inst) => match function.op(inst) {
                Op::Alloca { .. } => Self::Private(pointer),
                Op::Call(_) | Op::Invoke(_) if program.gives_new_memory(function, inst) => Self::Private(pointer),
                Op::Call(_) if function.called_intrinsic(inst).is_some() => Self::Unknown,
                Op::Load(_) | Op::Call(_) | Op::Invoke(_) | Op::Cast(CastOp::IntToPtr) => Self::Escaped,
                _ => Self::Unknown,
            },
            _ => match Address::of(program.types(), function, pointer)
                .base
                .constant()
                .and_then(|it| base_of(function, it))
            {
                Some(name) if program.global(name).is_some_and(|it| it.variable().is_some()) => Self::Global(name),
                _ => Self::Escaped,
            },
        }
    }

    /// Whether it is gone when the function returns or unwinds.
    pub(crate) fn is_in_frame(self, function: &Function) -> bool {
        match self {
            Self::Private(Value::Inst(inst)) => matches!(function.op(inst), Op::Alloca { .. }),
            Self::Private(Value::Param(index)) => {
                let list = function.signature().param_attributes[index as usize];
                function.context().find_attribute(list, AttributeKind::ByVal).is_some()
            }
            _ => false,
        }
    }

    /// Whether it is a slot that `llvm.stackrestore` may end.
    pub(super) fn is_dynamic_slot(self, function: &Function) -> bool {
        let Self::Private(Value::Inst(inst)) = self else { return false };
        matches!(function.op(inst), Op::Alloca { .. }) && !is_fixed_slot(function, inst)
    }

    pub(crate) fn is_constant(self, program: Program<'_>) -> bool {
        let Self::Global(name) = self else { return false };
        program.global(name).and_then(|global| global.variable()).is_some_and(|variable| variable.constant)
    }
}

/// The global that a constant points into, by indices that are plain numbers.
pub(super) fn base_of(function: &Function, mut pointer: Const) -> Option<Name> {
    let context = function.context();
    loop {
        match &context[pointer].kind {
            &ConstantKind::Global(name) => return Some(name),
            ConstantKind::Expr(expr) if matches!(expr.op, Op::GetElementPtr(_)) => {
                let is_plain = expr.operands[1..].iter().all(|&index| context[index].as_unsigned().is_some());
                pointer = is_plain.then_some(expr.operands[0])?;
            }
            _ => return None,
        }
    }
}

/// Whether a pointer, or one computed from it, may come to be held anywhere but in this function's values.
pub(crate) fn escapes(program: Program<'_>, editor: &Editor, pointer: Value) -> bool {
    leaves(editor, pointer, |call, argument| program.captures(editor, call, argument))
}

/// Whether it [`escapes`], or a callee may keep its address as a number that reaches no memory.
pub(crate) fn address_escapes(program: Program<'_>, editor: &Editor, pointer: Value) -> bool {
    leaves(editor, pointer, |call, argument| program.captures_address(editor, call, argument))
}

fn leaves(editor: &Editor, pointer: Value, captures: impl Fn(Inst, usize) -> bool) -> bool {
    let (mut work, mut seen) = (vec![pointer], FxHashSet::default());
    while let Some(pointer) = work.pop() {
        for Use { inst, index } in editor.uses(pointer) {
            let is_kept_in = match editor.op(inst) {
                Op::Load(_) | Op::Store(_) if editor.flags(inst).contains(Flags::VOLATILE) => false,
                Op::Load(_) | Op::ICmp(_) => true,
                Op::Store(_) => index == 1,
                Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast) | Op::Phi | Op::Select => {
                    work.extend(seen.insert(inst).then_some(Value::Inst(inst)));
                    editor.ty(inst).is_ptr()
                }
                Op::Call(_) | Op::Invoke(_) => index > 0 && !captures(inst, index - 1),
                _ => false,
            };
            if !is_kept_in {
                return true;
            }
        }
    }
    false
}

/// Whether the function calls something like `setjmp`, and so has edges that its graph does not show.
pub(crate) fn may_resume(program: Program<'_>, function: &Function) -> bool {
    function.all_insts().any(|inst| program.returns_twice(function, inst))
}

/// The type and alignment of the whole object that starts at `base`, if it is there all through the function.
pub(crate) fn whole_object(program: Program<'_>, function: &Function, base: Value) -> Option<(Type, Align)> {
    let (ty, align) = match base {
        Value::Inst(inst) => match function.op(inst) {
            Op::Alloca { ty, align } if is_fixed_slot(function, inst) => (ty, align),
            _ => return None,
        },
        _ => {
            let ConstantKind::Global(name) = function.constant(base)?.kind else { return None };
            let global = program.global(name).filter(|it| it.variable().is_some() && !program.is_interposable(it))?;
            (global.value_type, global.align)
        }
    };
    Some((ty, align.or(program.types().align(ty))?))
}

/// Whether it is an `alloca` of one element that runs once, and that the calling convention does not need.
pub(crate) fn is_fixed_slot(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::Alloca { .. })
        && function.block_of(inst) == function.entry()
        && function.flags(inst).is_empty()
        && function.operands(inst).iter().all(|&count| function.unsigned_constant(count) == Some(1))
}

/// Whether a load cannot trap at some other place in the function. A parameter is `dereferenceable` only until its
/// memory may have been freed, in the newest LLVM.
pub(crate) fn is_safe_load(
    program: Program<'_>,
    function: &Function,
    load: Inst,
    may_have_freed: impl FnOnce() -> bool,
) -> bool {
    is_safe_load_at(program, function, load, function.operand(load, 0), may_have_freed)
}

/// Likewise, if it read from another address.
pub(crate) fn is_safe_load_at(
    program: Program<'_>,
    function: &Function,
    load: Inst,
    pointer: Value,
    may_have_freed: impl FnOnce() -> bool,
) -> bool {
    let types = program.types();
    let check = || {
        let address = Address::of(types, function, pointer);
        let (size, align) = match address.base {
            Value::Param(index) => {
                let list = function.signature().param_attributes[index as usize];
                let number = |kind| match function.context().find_attribute(list, kind)? {
                    Payload::Int(number) => Some(number),
                    _ => None,
                };
                let align = number(AttributeKind::Align).and_then(Align::new).unwrap_or(Align::ONE);
                let size = number(AttributeKind::Dereferenceable).filter(|_| address.assumed_in.is_none())?;
                let has = |kind| function.context().find_attribute(list, kind).is_some();
                // Freeing counts as a write.
                let is_unchanged = has(AttributeKind::NoAlias) && has(AttributeKind::ReadOnly);
                (Some(size).filter(|_| is_unchanged || !may_have_freed())?, align)
            }
            base => {
                let (ty, align) = whole_object(program, function, base)?;
                let is_certain = address.assumed_in.is_none_or(|outer| outer == ty);
                (types.size(ty).filter(|_| is_certain && !types.is_disputed(ty))?, align)
            }
        };
        let is_direct = address.indices.is_empty() && address.is_reached_forwards(function, pointer);
        let offset = u64::try_from(address.offset).ok().filter(|_| is_direct)?;
        let wanted = function.op(load).access()?.align.or(types.align(function.ty(load)))?;
        Some(offset.checked_add(types.store_size(function.ty(load))?)? <= size && wanted <= align.at_offset(offset))
    };
    check() == Some(true)
}

/// How many bytes lie between a pointer and the end of its object.
pub(crate) fn bytes_left(program: Program<'_>, function: &Function, pointer: Value) -> Option<u64> {
    let address = Address::of(program.types(), function, pointer);
    let is_declared = |name| program.global(name).is_some_and(|global| global.is_declaration());
    let (ty, _) = whole_object(program, function, address.base)?;
    let is_certain = address.indices.is_empty()
        && address.assumed_in.is_none()
        && has_known_layout(program.types(), ty)
        && !function.constant(address.base).and_then(|base| base.named_global()).is_some_and(is_declared);
    let size = program.types().size(ty).filter(|_| is_certain)?;
    Some(u64::try_from(address.offset).map_or(0, |offset| size.saturating_sub(offset)))
}
