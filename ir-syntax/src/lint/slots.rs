//! Stack slots: read before they are written, or made again on each trip round a loop.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Linter;
use crate::Code;
use crate::graph::{Cfg, Dominators};
use crate::ir::{Block, Function, Inst, Op};
use crate::meaning::Intrinsic;

/// How many blocks the searches in one function may visit, which keeps the time linear.
const BUDGET: usize = 200_000;

#[derive(Clone, Default)]
struct Slot {
    loads: SmallVec<[Inst; 4]>,
    stores: SmallVec<[Inst; 4]>,
    /// Its address goes somewhere that might write to it.
    escapes: bool,
}

impl Linter<'_> {
    pub(super) fn check_slots(&mut self, function: &Function, cfg: &Cfg) {
        let allocas: Vec<Inst> =
            function.parsed_insts().filter(|&inst| matches!(function.op(inst), Op::Alloca { .. })).collect();
        if allocas.is_empty() {
            return;
        }
        self.check_slots_in_loops(function, cfg, &allocas);
        let mut slots = SecondaryMap::<Inst, Slot>::with_capacity(allocas.len());
        for user in function
            .parsed_insts()
            .filter(|&user| !function.op(user).is_debug() && cfg.is_reachable(function.block_of(user)))
        {
            for (index, operand) in function.operands(user).iter().enumerate() {
                let Some(slot) = operand.inst().filter(|&slot| matches!(function.op(slot), Op::Alloca { .. })) else {
                    continue;
                };
                match (function.op(user), index) {
                    (Op::Load(_), _) => slots[slot].loads.push(user),
                    (Op::Store(_), 1) => slots[slot].stores.push(user),
                    _ => {
                        slots[slot].escapes |=
                            !function.called_intrinsic(user).is_some_and(Intrinsic::is_lifetime_marker)
                    }
                }
            }
        }
        let mut search = Search { function, cfg, budget: BUDGET, seen_for: SecondaryMap::new() };
        for (alloca, slot) in allocas
            .iter()
            .map(|&alloca| (alloca, &slots[alloca]))
            .filter(|(_, slot)| !slot.escapes && !slot.loads.is_empty())
        {
            let (code, load, how) = match search.unwritten_load(alloca, slot) {
                Some(load) if slot.stores.is_empty() => (Code::Uninitialized, load, "nothing is ever stored in"),
                Some(load) => (Code::MaybeUninitialized, load, "on some path to here, nothing has been stored in"),
                None => continue,
            };
            self.warn(
                code,
                function.operand_span(load, 0),
                format!("{how} `{}`, so this reads an undefined value", function.show_value(alloca)),
            );
        }
    }

    fn check_slots_in_loops(&mut self, function: &Function, cfg: &Cfg, allocas: &[Inst]) {
        let late: Vec<Inst> =
            allocas.iter().copied().filter(|&alloca| function.block_of(alloca) != function.entry()).collect();
        if late.is_empty() || function.parsed_insts().any(|inst| function.calls(inst, Intrinsic::StackRestore)) {
            return;
        }
        // Every block from which a back edge can be reached without passing its header is in a loop.
        let dominators = Dominators::new(cfg);
        let mut in_loop = FxHashSet::<Block>::default();
        for &header in cfg.reverse_postorder() {
            let mut stack: Vec<Block> = cfg
                .predecessors(header)
                .iter()
                .copied()
                .filter(|&latch| cfg.is_reachable(latch) && dominators.dominates(header, latch))
                .collect();
            in_loop.extend((!stack.is_empty()).then_some(header));
            while let Some(block) = stack.pop() {
                if cfg.is_reachable(block) && in_loop.insert(block) {
                    stack.extend(cfg.predecessors(block));
                }
            }
        }
        for alloca in late.into_iter().filter(|&alloca| in_loop.contains(&function.block_of(alloca))) {
            self.warn(
                Code::AllocaInLoop,
                function.span(alloca),
                "this takes more stack on each trip round the loop: move it to the entry block",
            );
        }
    }
}

struct Search<'f> {
    function: &'f Function,
    cfg: &'f Cfg,
    budget: usize,
    /// The last slot whose search reached each block.
    seen_for: SecondaryMap<Block, Option<Inst>>,
}

impl Search<'_> {
    /// A load that some path from the `alloca` reaches without passing a store. As parsed, ids rise with the text.
    fn unwritten_load(&mut self, alloca: Inst, slot: &Slot) -> Option<Inst> {
        let function = self.function;
        let first_in = |insts: &[Inst], block: Block| {
            let (start, end) = (function.first_inst(block)?, function.last_inst(block)?);
            insts.get(insts.partition_point(|&inst| inst < start)).copied().filter(|&inst| inst <= end)
        };
        let home = function.block_of(alloca);
        let mut stack = vec![home];
        self.seen_for[home] = Some(alloca);
        while let Some(block) = stack.pop() {
            self.budget = self.budget.checked_sub(1)?;
            let is_new = |next: &&Block| self.seen_for[**next].replace(alloca) != Some(alloca);
            match (first_in(&slot.loads, block), first_in(&slot.stores, block)) {
                (Some(load), store) if store.is_none_or(|store| load < store) => return Some(load),
                (_, Some(_)) => {}
                _ => stack.extend(self.cfg.successors(block).iter().filter(is_new)),
            }
        }
        None
    }
}
