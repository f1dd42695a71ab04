//! A phi's `poison` that can reach what the program does or returns.

use cranelift_entity::SecondaryMap;

use super::Linter;
use crate::Code;
use crate::ir::{Block, ConstantKind, Function, Inst, Op, Value};

impl Linter<'_> {
    pub(super) fn check_poison(&mut self, function: &Function, live: &SecondaryMap<Block, bool>) {
        // Vectors and aggregates are built up from `poison`.
        let is_scalar =
            |value| function.ty(value).is_int() || function.ty(value).is_float() || function.ty(value).is_ptr();
        let is_poison = |value: Value| {
            is_scalar(value) && function.constant(value).is_some_and(|constant| constant.kind == ConstantKind::Poison)
        };
        let phis = function.blocks().filter(|&block| live[block]).flat_map(|block| function.phis(block));
        let entry =
            |phi| Some((phi, function.phi_entries(phi).position(|entry| live[entry.block] && is_poison(entry.value))?));
        let entries: Vec<(Inst, usize)> = phis.filter_map(entry).collect();
        if entries.is_empty() {
            return;
        }
        let observed = observed(function, live);
        for (phi, index) in entries {
            if let Some(observer) = observed[phi] {
                let source = function.show_value(function.operand(phi, 2 * index + 1));
                let message = format!(
                    "coming from `{source}` this is `poison`, which can reach a `{}`",
                    function.op(observer).name()
                );
                self.warn(Code::PoisonResult, function.operand_span(phi, 2 * index), message);
            }
        }
    }
}

/// For each result whose `poison` would show, an instruction where it does.
fn observed(function: &Function, live: &SecondaryMap<Block, bool>) -> SecondaryMap<Inst, Option<Inst>> {
    let insts = function.blocks().filter(|&block| live[block]).flat_map(|block| function.insts(block));
    let observers = insts.filter(|&inst| {
        matches!(
            function.op(inst),
            Op::Ret | Op::Br | Op::Switch | Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::Invoke(_)
        )
    });
    let (mut observed, mut pending) =
        (SecondaryMap::<Inst, Option<Inst>>::new(), Vec::from_iter(observers.map(|inst| (inst, inst))));
    while let Some((user, observer)) = pending.pop() {
        for operand in function.operands(user).iter().filter_map(|operand| operand.inst()) {
            let spreads = matches!(
                function.op(operand),
                Op::Phi | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::GetElementPtr(_)
            );
            if spreads && observed[operand].is_none() {
                observed[operand] = Some(observer);
                pending.push((operand, observer));
            }
        }
    }
    observed
}
