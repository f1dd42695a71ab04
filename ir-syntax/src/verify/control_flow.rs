//! Edges and phis: nothing enters the entry, cases differ, and a phi has one entry for each edge.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use super::calls::is_debug_call;
use super::constants::{Folded, differ, fold};
use crate::graph::Cfg;
use crate::ir::{Block, Function, Inst, Op, Value};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    pub(super) fn check_control_flow(&mut self, function: &Function, cfg: &Cfg) {
        for block in function.blocks() {
            self.check_phis(function, cfg, block);
            let Some(terminator) = function.terminator(block) else { continue };
            if let Some(index) =
                function.operands(terminator).iter().position(|&target| target == function.entry().into())
            {
                let message = "a branch cannot lead to the entry block: put a new block in front of it";
                let error = Diagnostic::error(Code::BranchToEntry, function.operand_span(terminator, index), message);
                self.report(error.with_related(function.label_span(function.entry()), "the entry block"));
            }
            if function.op(terminator) == Op::Switch {
                self.check_cases(function, terminator);
            }
        }
    }

    fn check_cases(&mut self, function: &Function, switch: Inst) {
        let mut seen = FxHashMap::default();
        for (index, &case) in function.operands(switch).iter().enumerate().skip(2).step_by(2) {
            let number = case.constant().map(|case| fold(self.context, case));
            let first = *seen
                .entry(if let Some(Folded::Number(number)) = number { Ok(number) } else { Err(case) })
                .or_insert(index);
            if first != index && function.constant(case).is_some_and(|case| !case.is_undef_or_poison()) {
                let error = Diagnostic::error(
                    Code::DuplicateCase,
                    function.operand_span(switch, index),
                    "this value has a case already",
                );
                self.report(error.with_related(function.operand_span(switch, first), "its first case"));
            }
        }
    }

    fn check_phis(&mut self, function: &Function, cfg: &Cfg, block: Block) {
        let mut first_other = None;
        let mut edges = None;
        let mut reported = false;
        for inst in function.insts(block) {
            match (function.op(inst), first_other) {
                (Op::Invalid { .. }, _) => {}
                (Op::Debug(_), None) => {
                    if function.next_inst(inst).is_some_and(|next| function.op(next) == Op::Phi) {
                        let message =
                            "a debug record belongs after the phis; LLVM drops all debug information for this";
                        self.report(Diagnostic::warning(Code::PhiPosition, function.span(inst), message));
                    }
                }
                // LLVM reads it as a record, or drops it.
                (Op::Call(_), None) if is_debug_call(function, inst) => {}
                (Op::Phi, Some(other)) => {
                    let message = "a `phi` must come before every other instruction of its block";
                    let error = Diagnostic::error(Code::PhiPosition, function.span(inst), message);
                    return self
                        .report(error.with_related(function.span(other), "the first instruction that is no `phi`"));
                }
                // One changed edge is wrong for every phi of the block alike.
                (Op::Phi, None) if !reported => {
                    let edges = edges.get_or_insert_with(|| sorted(cfg.predecessors(block).iter().copied()));
                    if let Some(error) = self.phi_error(function, inst, edges) {
                        self.report(error);
                        reported = true;
                    }
                }
                (Op::Phi, None) => {}
                _ => first_other = first_other.or(Some(inst)),
            }
        }
    }

    /// `edges` has the source of each edge into the phi's block, sorted.
    fn phi_error(&self, function: &Function, phi: Inst, edges: &[Block]) -> Option<Diagnostic> {
        let entries = sorted(function.phi_entries(phi).zip(0usize..).map(|(entry, index)| (entry.block, index)));
        let name = |block| self.local(function.block_name(block));
        let error = |span: Span, message: String| Diagnostic::error(Code::PhiPredecessors, span, message);
        let here = || name(function.block_of(phi));
        let branch = |block| function.terminator(block).map_or(function.label_span(block), |last| function.span(last));
        let edges_from =
            |block: Block| edges.partition_point(|&edge| edge <= block) - edges.partition_point(|&edge| edge < block);

        if !entries.iter().map(|entry| entry.0).eq(edges.iter().copied()) {
            if let Some(run) = entries.chunk_by(|a, b| a.0 == b.0).find(|run| run.len() > edges_from(run[0].0)) {
                let (block, index) = run[run.len() - 1];
                let message = match edges_from(block) {
                    0 => format!("`{}` does not branch to `{}`, so it can have no entry", name(block), here()),
                    count => {
                        format!("`{}` has {} entries, but only {count} of its edges lead here", name(block), run.len())
                    }
                };
                let error = error(function.operand_span(phi, 2 * index + 1), message);
                return Some(error.with_related(branch(block), format!("`{}` ends here", name(block))));
            }
            let (_, &block) =
                edges.iter().enumerate().find(|&(at, &edge)| entries.get(at).is_none_or(|entry| entry.0 != edge))?;
            let message = match edges_from(block) {
                1 => format!("this `phi` has no entry for `{}`, which branches to `{}`", name(block), here()),
                count => format!("`{}` has {count} edges to `{}`, and each needs an entry", name(block), here()),
            };
            return Some(error(function.span(phi), message).with_related(branch(block), "the branch"));
        }
        let value = |index: usize| function.operand(phi, 2 * index);
        let differ = |one: Value, other: Value| match (one.constant(), other.constant()) {
            (Some(one), Some(other)) => differ(self.context, one, other),
            _ => one != other,
        };
        let pair =
            entries.windows(2).find(|pair| pair[0].0 == pair[1].0 && differ(value(pair[0].1), value(pair[1].1)))?;
        let message = format!("the entries for `{}` must all have the same value", name(pair[0].0));
        Some(
            error(function.operand_span(phi, 2 * pair[1].1), message)
                .with_related(function.operand_span(phi, 2 * pair[0].1), "the other value"),
        )
    }
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> SmallVec<[T; 8]> {
    let mut values: SmallVec<[T; 8]> = values.collect();
    values.sort_unstable();
    values
}
