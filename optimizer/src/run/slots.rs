//! The stack slots that can live in registers: nothing sees their address, and no access to them can be wrong.

use ir_syntax::ir::{Function, Inst, Op, Type, TypeTable, Value};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::semantics::calls::is_lifetime_marker;

pub(super) struct Slot {
    pub(super) ty: Type,
    align: u64,
    pub(super) has_markers: bool,
}

/// The slots that are dead until `llvm.lifetime.start`, in registers or not.
pub(super) fn dormant(function: &Function) -> FxHashSet<Inst> {
    let starts = function.all_insts().filter(|&inst| function.calls(inst, Intrinsic::LifetimeStart));
    starts.filter_map(|start| function.call_args(start).last()?.inst()).collect()
}

pub(super) fn in_registers(types: &TypeTable, function: &Function) -> FxHashMap<Inst, Slot> {
    let natural = |ty| types.align(ty).map_or(1, |align| align.bytes());
    let candidate = |inst| match (function.op(inst), function.operands(inst)) {
        (Op::Alloca { ty, align }, [])
            if (ty.is_int() || ty.is_ptr() || ty.is_float()) && types.bits(ty) <= Some(64) =>
        {
            let align = align.map_or(natural(ty), |align| align.bytes());
            Some((inst, Slot { ty, align, has_markers: false }))
        }
        _ => None,
    };
    let mut slots: FxHashMap<Inst, Slot> = function.insts(function.entry()).filter_map(candidate).collect();
    for user in function.all_insts().filter(|&user| !function.op(user).is_debug()) {
        for (index, &operand) in function.operands(user).iter().enumerate() {
            let Value::Inst(alloca) = operand else { continue };
            let Some(slot) = slots.get_mut(&alloca) else { continue };
            let (ty, access) = match (function.op(user), index) {
                (Op::Load(access), 0) => (function.ty(user), Some(access)),
                (Op::Store(access), 1) => (function.ty(function.operand(user, 0)), Some(access)),
                _ => (Type::VOID, None),
            };
            if is_lifetime_marker(function, user) {
                slot.has_markers = true;
            } else if access
                .is_none_or(|it| ty != slot.ty || it.align.map_or(natural(ty), |it| it.bytes()) > slot.align)
            {
                slots.remove(&alloca);
            }
        }
    }
    slots
}
