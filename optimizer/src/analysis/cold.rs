//! Which blocks seldom run.

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{AttributeKind, Block, Function, Op};

use super::side_table;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Coldness {
    Unwinds,
    NeverReturns,
    CallsCold,
    Unreachable,
    LeadsToCold,
    BehindCold,
}

impl Coldness {
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::Unwinds => "it runs only while unwinding",
            Self::NeverReturns => "it calls a noreturn function",
            Self::CallsCold => "it calls a cold function",
            Self::Unreachable => "it ends in unreachable",
            Self::LeadsToCold => "it leads only to cold blocks",
            Self::BehindCold => "only cold blocks lead to it",
        }
    }
}

/// The entry is never cold, and a block that is not cold has a path from the entry with no cold block on it.
pub(crate) fn find(module: &Module, function: &Function, cfg: &Cfg) -> SecondaryMap<Block, Option<Coldness>> {
    let mut own = side_table(cfg.block_capacity());
    for &block in &cfg.reverse_postorder()[1..] {
        own[block] = by_contents(module, function, block);
    }
    let mut cold = own.clone();
    for &block in cfg.reverse_postorder().iter().rev() {
        let targets = cfg.successors(block);
        if cold[block].is_none() && !targets.is_empty() && targets.iter().all(|&target| cold[target].is_some()) {
            cold[block] = Some(Coldness::LeadsToCold);
        }
    }
    // Where every path ends that way, as in a `main` that calls `exit`, leading there says nothing.
    if cold[cfg.entry()].is_some() {
        cold = own;
    }

    let (mut warm, mut work) = (side_table::<Block, bool>(cfg.block_capacity()), vec![cfg.entry()]);
    while let Some(block) = work.pop() {
        if cold[block].is_none() && !std::mem::replace(&mut warm[block], true) {
            work.extend(cfg.successors(block));
        }
    }
    for &block in cfg.reverse_postorder().iter().filter(|&&block| !warm[block]) {
        cold[block].get_or_insert(Coldness::BehindCold);
    }
    cold
}

fn by_contents(module: &Module, function: &Function, block: Block) -> Option<Coldness> {
    function.insts(block).find_map(|inst| match function.op(inst) {
        op if op.is_pad() || op == Op::Resume => Some(Coldness::Unwinds),
        Op::Unreachable => Some(Coldness::Unreachable),
        op if op.call().is_none() => None,
        _ => module.attribute_lists(function, inst).flat_map(|list| module.attributes(list)).fold(None, |found, it| {
            match it.kind() {
                Some(AttributeKind::NoReturn) => Some(Coldness::NeverReturns),
                Some(AttributeKind::Cold) => found.or(Some(Coldness::CallsCold)),
                _ => found,
            }
        }),
    })
}
