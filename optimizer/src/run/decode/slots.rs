//! The stack slots that can live in registers: nothing sees their address, and no access to them can be wrong.

use ir_syntax::Module;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{AttributeKind, Block, Function, Inst, Op, Type, TypeTable, Value};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::promises::Promise;

/// The most blocks that are searched for one function's slots. Further slots are checked as the program runs.
const SEARCHED_BLOCKS: usize = 1 << 22;

pub(super) struct Slot {
    pub(super) ty: Type,
    align: u64,
    /// Whether an access may come outside its lifetime.
    pub(super) may_be_dead: bool,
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
            Some((inst, Slot { ty, align, may_be_dead: false }))
        }
        _ => None,
    };
    let mut slots: FxHashMap<Inst, Slot> = function.insts(function.entry()).filter_map(candidate).collect();
    let mut users: FxHashMap<Inst, Vec<Inst>> = FxHashMap::default();
    for user in function.all_insts().filter(|&user| !function.op(user).is_debug()) {
        for (index, &operand) in function.operands(user).iter().enumerate() {
            let Value::Inst(alloca) = operand else { continue };
            let Some(slot) = slots.get_mut(&alloca) else { continue };
            let (ty, access) = match (function.op(user), index) {
                (Op::Load(access), 0) => (function.ty(user), Some(access)),
                (Op::Store(access), 1) => (function.ty(function.operand(user, 0)), Some(access)),
                _ => (Type::VOID, None),
            };
            users.entry(alloca).or_default().push(user);
            if is_lifetime_marker(function, user) {
                slot.may_be_dead = true;
            } else if access
                .is_none_or(|it| ty != slot.ty || it.align.map_or(natural(ty), |it| it.bytes()) > slot.align)
            {
                slots.remove(&alloca);
            }
        }
    }
    let (cfg, mut budget) = (Cfg::new(function), SEARCHED_BLOCKS);
    for alloca in function.insts(function.entry()) {
        if let Some(slot) = slots.get_mut(&alloca).filter(|slot| slot.may_be_dead) {
            slot.may_be_dead = !is_always_alive(function, &cfg, &users[&alloca], &mut budget);
        }
    }
    slots
}

/// Whether each way back from an access meets a start of the lifetime first. The users are in the order of the text.
fn is_always_alive(function: &Function, cfg: &Cfg, users: &[Inst], budget: &mut usize) -> bool {
    let (mut is_alive_after, mut work): (FxHashMap<Block, bool>, Vec<Block>) = Default::default();
    for &user in users {
        let block = function.block_of(user);
        if is_lifetime_marker(function, user) {
            is_alive_after.insert(block, function.calls(user, Intrinsic::LifetimeStart));
            continue;
        }
        match is_alive_after.get(&block) {
            Some(true) => {}
            Some(false) => return false,
            None => work.push(block),
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(block) = work.pop() {
        if block == function.entry() || *budget == 0 {
            return false;
        }
        for &before in cfg.predecessors(block).iter().filter(|&&before| seen.insert(before)) {
            *budget = budget.saturating_sub(1);
            match is_alive_after.get(&before) {
                Some(true) => {}
                Some(false) => return false,
                None => work.push(before),
            }
        }
    }
    true
}

/// The values that can use a slot's register, so that a load or a store is no action: what is loaded and used up before
/// the slot changes, and what is only made to be stored at once.
pub(super) fn lodgers(module: &Module, function: &Function, slots: &FxHashMap<Inst, Slot>) -> FxHashMap<Inst, Inst> {
    let slot_at = |user: Inst, index: usize| {
        function.operand(user, index).inst().filter(|slot| slots.get(slot).is_some_and(|slot| !slot.may_be_dead))
    };
    let real = |inst: &Inst| !function.op(*inst).is_debug();
    let mut uses: FxHashMap<Inst, usize> = FxHashMap::default();
    for operand in function.all_insts().filter(real).flat_map(|user| function.operands(user)) {
        operand.inst().into_iter().for_each(|inst| *uses.entry(inst).or_default() += 1);
    }
    let mut lodgers = FxHashMap::default();
    for block in function.blocks() {
        // Each load with its slot, that slot's count of changes then, and its uses that are still to come.
        let (mut loads, mut changes): (FxHashMap<Inst, (Inst, usize, usize)>, FxHashMap<Inst, usize>) =
            Default::default();
        for inst in function.insts(block).filter(real) {
            for used in function.operands(inst).iter().filter_map(|operand| operand.inst()) {
                let Some((slot, version, left)) = loads.get_mut(&used) else { continue };
                *left -= 1;
                if *left == 0 && changes.get(slot).copied().unwrap_or(0) == *version {
                    lodgers.insert(used, *slot);
                }
            }
            match function.op(inst) {
                Op::Load(_) if let Some(slot) = slot_at(inst, 0) => {
                    // A broken promise would put poison into the slot.
                    if Promise::of_attachments(module, function, inst).is_none() {
                        let version = changes.get(&slot).copied().unwrap_or(0);
                        loads.insert(inst, (slot, version, uses.get(&inst).copied().unwrap_or(0)));
                    }
                }
                Op::Store(_) if let Some(slot) = slot_at(inst, 1) => {
                    *changes.entry(slot).or_default() += 1;
                    let made = function.operand(inst, 0).inst().filter(|&made| {
                        let is_plain = !matches!(function.op(made), Op::Phi | Op::Alloca { .. } | Op::LandingPad);
                        is_plain && uses[&made] == 1 && function.previous_inst(inst) == Some(made)
                    });
                    made.into_iter().for_each(|made| _ = lodgers.entry(made).or_insert(slot));
                }
                _ if is_lifetime_marker(function, inst) => {
                    let slot = function.call_args(inst).last().and_then(|it| it.inst());
                    slot.into_iter().for_each(|slot| *changes.entry(slot).or_default() += 1);
                }
                // The slot may have changed when it returns again.
                Op::Call(_) if module.call_has_attribute(function, inst, AttributeKind::ReturnsTwice) => loads.clear(),
                _ => {}
            }
        }
    }
    lodgers
}
