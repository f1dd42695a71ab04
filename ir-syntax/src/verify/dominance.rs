//! A value is defined on every path to each of its uses.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::Checker;
use crate::graph::{Cfg, Dominators};
use crate::ir::{Block, Function, Inst, Op, Type};
use crate::{Code, Diagnostic};

/// How many errors in a function show a path, since finding one looks at every block.
const PATHS: usize = 20;

impl Checker<'_> {
    pub(super) fn check_dominance(&mut self, function: &Function, cfg: &Cfg) {
        let dominators = Dominators::new(cfg);
        let mut reported = FxHashSet::default();
        for block in function.blocks() {
            for user in function.insts(block).filter(|&user| !function.op(user).is_debug()) {
                for (index, operand) in function.operands(user).iter().enumerate() {
                    let Some(definition) = operand.inst() else { continue };
                    // A phi uses its value at the end of the block that the entry names.
                    let at_end_of =
                        (function.op(user) == Op::Phi).then(|| function.operand(user, index + 1).block()).flatten();
                    let (home, target) = (function.block_of(definition), at_end_of.unwrap_or(block));
                    let available = match normal_successor(function, definition) {
                        _ if !cfg.is_reachable(target) => true,
                        Some(normal) => {
                            at_end_of == Some(home) && block == normal
                                || dominators.edge_dominates(cfg, home, normal, target)
                        }
                        // As parsed, ids rise with the text.
                        None if home == target => at_end_of.is_some() || definition < user,
                        None => dominators.dominates(home, target),
                    };
                    // An entry for a block that does not lead here has its own error.
                    let is_stray = || at_end_of.is_some_and(|source| !cfg.predecessors(block).contains(&source));
                    if !available
                        && !is_stray()
                        && !self.is_wrapped(function, user, index)
                        && reported.insert(definition)
                    {
                        let path =
                            (reported.len() <= PATHS).then(|| path_around(cfg, function, definition, target)).flatten();
                        self.report_dominance(function, (user, index), definition, path);
                    }
                }
            }
        }
    }

    /// An argument of type `metadata` may name a value that is not available.
    fn is_wrapped(&self, function: &Function, user: Inst, index: usize) -> bool {
        let params = function.call_info(user).map_or(&[][..], |info| self.context.function_parts(info.function_type).1);
        index.checked_sub(1).and_then(|argument| params.get(argument)) == Some(&Type::METADATA)
    }

    fn report_dominance(
        &mut self,
        function: &Function,
        (user, index): (Inst, usize),
        definition: Inst,
        path: Option<Vec<Block>>,
    ) {
        let name = function.value_name(definition).map(|name| self.local(name)).unwrap_or_default();
        let message = match path {
            _ if user == definition && function.op(user) != Op::Phi => {
                format!("`{name}` is used in its own definition, which only a `phi` may do")
            }
            _ if function.block_of(user) == function.block_of(definition) && function.op(user) != Op::Phi => {
                format!("`{name}` is used before it is defined")
            }
            Some(path) => {
                format!(
                    "`{name}` is not defined on every path to this use: `{}` gets here without it",
                    function.show_path(&path)
                )
            }
            None => format!("`{name}` is not defined on every path to this use"),
        };
        let error = Diagnostic::error(Code::Dominance, function.operand_span(user, index), message);
        let defined =
            function.definition_span(definition).filter(|span| !span.is_empty()).unwrap_or(function.span(definition));
        self.report(error.with_related(defined, format!("`{name}` is defined here")));
    }
}

/// An `invoke` has a result only on the edge that does not unwind.
fn normal_successor(function: &Function, inst: Inst) -> Option<Block> {
    matches!(function.op(inst), Op::Invoke(_)).then(|| function.successors(function.block_of(inst)).next())?
}

/// A shortest path from the entry to `target` on which `definition` gives no value.
fn path_around(cfg: &Cfg, function: &Function, definition: Inst, target: Block) -> Option<Vec<Block>> {
    let (home, normal) = (function.block_of(definition), normal_successor(function, definition));
    let mut came_from = SecondaryMap::<Block, Option<Block>>::new();
    let mut queue = VecDeque::from([cfg.entry()]);
    while let Some(block) = queue.pop_front() {
        if block == target {
            let mut path: Vec<Block> = std::iter::successors(Some(block), |&block| came_from[block]).collect();
            path.reverse();
            return Some(path);
        }
        for &next in
            cfg.successors(block).iter().filter(|&&next| block != home || normal.is_some_and(|normal| normal != next))
        {
            if next != cfg.entry() && came_from[next].is_none() {
                came_from[next] = Some(block);
                queue.push_back(next);
            }
        }
    }
    None
}
