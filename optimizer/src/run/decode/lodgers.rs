//! The values that can use another's register, so that a load, a store or a copy is no action.

use ir_syntax::Module;
use ir_syntax::ir::{AttributeKind, CastOp, Function, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::Slot;
use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::promises::Promise;

/// What a slot held at some time.
#[derive(Clone, Copy)]
struct Loaded {
    slot: Inst,
    /// The slot's count of changes then.
    version: usize,
    /// Its uses that are still to come.
    left: usize,
}

/// Whether its cell is always that of its first operand.
pub(super) fn is_copy(function: &Function, inst: Inst) -> bool {
    match (function.op(inst), function.operands(inst)) {
        (Op::Cast(CastOp::ZExt), _) => {
            function.flags(inst).is_empty() && function.ty(inst).int_bits().is_some_and(|bits| bits <= 64)
        }
        (Op::GetElementPtr(_), [_, indices @ ..]) => {
            function.ty(inst).is_ptr() && indices.iter().all(|&index| function.unsigned_constant(index) == Some(0))
        }
        _ => false,
    }
}

/// Each with its host. A slot hosts what is loaded and used up before the slot changes, and what is only made to be stored
/// at once. A parameter hosts the slot that it is only stored in, and any other value its copies.
pub(super) fn find(module: &Module, function: &Function, slots: &FxHashMap<Inst, Slot>) -> FxHashMap<Inst, Value> {
    let slot_at = |user: Inst, index: usize| {
        function.operand(user, index).inst().filter(|slot| slots.get(slot).is_some_and(|slot| !slot.may_be_dead))
    };
    let real = |inst: &Inst| !function.op(*inst).is_debug();
    let mut uses: FxHashMap<Value, usize> = FxHashMap::default();
    for &operand in function.all_insts().filter(real).flat_map(|user| function.operands(user)) {
        *uses.entry(operand).or_default() += 1;
    }
    let uses = |value: Value| uses.get(&value).copied().unwrap_or(0);
    let mut lodgers = FxHashMap::default();
    for block in function.blocks() {
        let (mut loads, mut changes): (FxHashMap<Inst, Loaded>, FxHashMap<Inst, usize>) = Default::default();
        let (mut earlier, mut runs_once) = (FxHashSet::default(), block == function.entry());
        for inst in function.insts(block).filter(real).filter(|&inst| function.op(inst) != Op::Phi) {
            let version = |slot| changes.get(&slot).copied().unwrap_or(0);
            for used in function.operands(inst).iter().filter_map(|operand| operand.inst()) {
                let Some(load) = loads.get_mut(&used) else { continue };
                load.left -= 1;
                if load.left == 0 && version(load.slot) == load.version {
                    lodgers.insert(used, load.slot.into());
                }
            }
            match function.op(inst) {
                // A broken promise would put poison into the slot.
                Op::Load(_)
                    if let Some(slot) = slot_at(inst, 0)
                        && Promise::of_attachments(module, function, inst).is_none() =>
                {
                    loads.insert(inst, Loaded { slot, version: version(slot), left: uses(inst.into()) });
                }
                Op::Store(_) if let Some(slot) = slot_at(inst, 1) => {
                    match function.operand(inst, 0) {
                        value if uses(value) > 1 => {}
                        param @ Value::Param(_) if runs_once && version(slot) == 0 && !slots[&slot].may_be_blank => {
                            lodgers.insert(slot, param);
                        }
                        Value::Inst(made)
                            if function.previous_inst(inst) == Some(made)
                                && !matches!(function.op(made), Op::Phi | Op::Alloca { .. } | Op::LandingPad) =>
                        {
                            lodgers.entry(made).or_insert(slot.into());
                        }
                        _ => {}
                    }
                    *changes.entry(slot).or_default() += 1;
                }
                _ if is_copy(function, inst) => match function.operand(inst, 0).inst() {
                    Some(source) if let Some(&load) = loads.get(&source) => {
                        loads.insert(inst, Loaded { left: uses(inst.into()), ..load });
                    }
                    Some(source) if earlier.contains(&source) => {
                        lodgers.insert(inst, lodgers.get(&source).copied().unwrap_or(source.into()));
                    }
                    _ => {}
                },
                _ if is_lifetime_marker(function, inst) => {
                    let slot = function.call_args(inst).last().and_then(|it| it.inst());
                    slot.into_iter().for_each(|slot| *changes.entry(slot).or_default() += 1);
                }
                // A slot may have changed when it returns again.
                Op::Call(_) if module.call_has_attribute(function, inst, AttributeKind::ReturnsTwice) => {
                    loads.clear();
                    runs_once = false;
                }
                _ => {}
            }
            earlier.insert(inst);
        }
    }
    lodgers
}
