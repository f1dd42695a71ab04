//! The stack slots that can live in registers: nothing sees their address, and no access to them can be wrong.

use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Block, Function, Inst, Op, Type, TypeTable, Value};
use ir_syntax::meaning::Intrinsic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::semantics::calls::is_lifetime_marker;

/// The most blocks that are searched for one function's slots. Further slots are checked as the program runs.
const SEARCHED_BLOCKS: usize = 1 << 22;

pub(super) struct Slot {
    pub(super) ty: Type,
    align: u64,
    /// Whether an access may come outside its lifetime.
    pub(super) may_be_dead: bool,
    /// Whether a load may come before a store. If not, the register can start with anything in it.
    pub(super) may_be_blank: bool,
}

/// What a slot's user does about some property of the slot.
enum Role {
    Gives,
    Takes,
    Needs,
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
            Some((inst, Slot { ty, align, may_be_dead: false, may_be_blank: true }))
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
        let Some(slot) = slots.get_mut(&alloca) else { continue };
        let life = |user| match function.called_intrinsic(user) {
            Some(Intrinsic::LifetimeStart) => Role::Gives,
            Some(_) => Role::Takes,
            None => Role::Needs,
        };
        let content = |user| match function.op(user) {
            Op::Store(_) => Role::Gives,
            Op::Load(_) => Role::Needs,
            _ => Role::Takes,
        };
        let users = users.get(&alloca).map_or(&[][..], Vec::as_slice);
        slot.may_be_dead = slot.may_be_dead && !is_always_given(function, &cfg, users, life, &mut budget);
        slot.may_be_blank = slot.may_be_dead || !is_always_given(function, &cfg, users, content, &mut budget);
    }
    slots
}

/// Whether each way back from a user that needs it meets one that gives it first. They are in the order of the text.
fn is_always_given(
    function: &Function,
    cfg: &Cfg,
    users: &[Inst],
    role: impl Fn(Inst) -> Role,
    budget: &mut usize,
) -> bool {
    let (mut holds_after, mut work): (FxHashMap<Block, bool>, Vec<Block>) = Default::default();
    for &user in users {
        let block = function.block_of(user);
        match (role(user), holds_after.get(&block)) {
            (Role::Gives, _) => _ = holds_after.insert(block, true),
            (Role::Takes, _) => _ = holds_after.insert(block, false),
            (Role::Needs, Some(true)) => {}
            (Role::Needs, Some(false)) => return false,
            (Role::Needs, None) => work.push(block),
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(block) = work.pop() {
        if block == function.entry() || *budget == 0 {
            return false;
        }
        for &before in cfg.predecessors(block).iter().filter(|&&before| seen.insert(before)) {
            *budget = budget.saturating_sub(1);
            match holds_after.get(&before) {
                Some(true) => {}
                Some(false) => return false,
                None => work.push(before),
            }
        }
    }
    true
}
