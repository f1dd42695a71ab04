//! Sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! It assumes that no edge is taken and no value varies until it sees otherwise. So it finds constants that hold around
//! a loop, and ones that hold only because some branch always goes one way. What is known of a value, its [`Fact`], only
//! ever weakens, and does so at most four times.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Use;
use ir_syntax::ir::{Block, Const, ConstantKind, Inst, Op, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::fmt::{self, Display};

use crate::analysis::constant_memory;
use crate::analysis::side_table;
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::fold::{Folded, Folder};

pub(crate) static PASS: Pass = Pass {
    name: "ccp",
    title: "Propagate constants",
    summary: "Compute what is constant, through phis and branches, and remove the paths that are never taken",
    llvm_name: Some("sccp"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// From strongest to weakest.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fact {
    #[default]
    Unreached,
    /// A phi or a `select` may take these two to be whatever its other values are.
    Poison,
    Undefined,
    Constant(Const),
    Varies,
}

impl Fact {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, fact) | (fact, Self::Unreached) => fact,
            (Self::Poison, fact) | (fact, Self::Poison) => fact,
            (Self::Undefined, fact) | (fact, Self::Undefined) => fact,
            _ if self == other => self,
            _ => Self::Varies,
        }
    }
}

pub(crate) fn run(cx: &mut FunctionContext<'_>) {
    let solver = Solver::solve(cx);
    let mut found = Vec::new();
    for inst in cx.editor.all_insts() {
        if let Some(constant) = solver.constant(inst.into()) {
            let reason = fmt::from_fn(|f| solver.fold(inst).map_or(Ok(()), |folded| folded.reason().fmt(f)));
            cx.done(inst, format_args!("`{}` is always `{}`{reason}", cx.show(inst), cx.show(constant)));
            found.push((inst, constant));
        }
    }
    found.into_iter().for_each(|(inst, constant)| cx.editor.replace(inst, constant));
    jump::fold_branches(cx);
}

struct Solver<'a> {
    cx: &'a FunctionContext<'a>,
    folder: Folder<'a>,
    facts: SecondaryMap<Inst, Fact>,
    taken: FxHashSet<(Block, Block)>,
    visited: SecondaryMap<Block, bool>,
    new_edges: Vec<(Block, Block)>,
    weakened: Vec<Inst>,
}

impl<'a> Solver<'a> {
    /// An instruction that is found constant has no effect.
    fn solve(cx: &'a FunctionContext<'a>) -> Self {
        let (facts, visited) = (side_table(cx.editor.inst_capacity()), side_table(cx.editor.block_capacity()));
        let taken = FxHashSet::with_capacity_and_hasher(cx.editor.block_capacity(), FxBuildHasher);
        let (new_edges, weakened) = Default::default();
        let mut solver =
            Self { cx, folder: Folder::new(cx.program(), &cx.editor), facts, taken, visited, new_edges, weakened };
        solver.visit_block(cx.editor.entry());
        loop {
            if let Some(inst) = solver.weakened.pop() {
                cx.editor.uses(inst).for_each(|found| solver.visit_use(found));
            } else if let Some((from, to)) = solver.new_edges.pop() {
                for phi in cx.editor.phis(to) {
                    solver.weaken(phi, cx.editor.phi_value(phi, from).map_or(Fact::Varies, |value| solver.fact(value)));
                }
                solver.visit_block(to);
            } else {
                return solver;
            }
        }
    }

    fn visit_block(&mut self, block: Block) {
        if !std::mem::replace(&mut self.visited[block], true) {
            let function = &self.cx.editor;
            function.insts(block).filter(|&inst| function.op(inst) != Op::Phi).for_each(|inst| self.visit(inst));
        }
    }

    /// Of a phi only the one entry is looked at, since it may have very many.
    fn visit_use(&mut self, Use { inst, index }: Use) {
        let function = &self.cx.editor;
        let block = function.block_of(inst);
        if function.op(inst) != Op::Phi {
            if self.visited[block] && self.facts[inst] != Fact::Varies {
                self.visit(inst);
            }
        } else if function.operand(inst, index + 1).block().is_some_and(|from| self.taken.contains(&(from, block))) {
            self.weaken(inst, self.fact(function.operand(inst, index)));
        }
    }

    fn visit(&mut self, inst: Inst) {
        let function = &self.cx.editor;
        if !function.op(inst).is_terminator() {
            return self.weaken(inst, if function.ty(inst) == Type::VOID { Fact::Varies } else { self.evaluate(inst) });
        }
        let block = function.block_of(inst);
        let only = match (function.op(inst), function.operands(inst).first().map(|&first| self.fact(first))) {
            (Op::Br | Op::Switch, Some(Fact::Constant(condition))) => jump::target_for(function, inst, condition),
            _ => None,
        };
        if only.is_none() {
            self.weaken(inst, Fact::Varies);
        }
        for target in function.successors(block).filter(|&target| only.is_none_or(|only| only == target)) {
            self.new_edges.extend(self.taken.insert((block, target)).then_some((block, target)));
        }
    }

    fn weaken(&mut self, inst: Inst, fact: Fact) {
        let weaker = self.facts[inst].meet(fact);
        if std::mem::replace(&mut self.facts[inst], weaker) != weaker {
            self.weakened.push(inst);
        }
    }

    fn fact(&self, value: Value) -> Fact {
        match value {
            Value::Inst(inst) => self.facts[inst],
            Value::Const(constant) => match self.cx.module.context()[constant].kind {
                ConstantKind::Poison => Fact::Poison,
                ConstantKind::Undef => Fact::Undefined,
                _ => Fact::Constant(constant),
            },
            _ => Fact::Varies,
        }
    }

    fn constant(&self, value: Value) -> Option<Const> {
        match self.fact(value) {
            Fact::Constant(constant) => Some(constant),
            Fact::Poison => Some(self.cx.module.context().poison(self.cx.editor.ty(value))),
            _ => value.constant(),
        }
    }

    fn fold(&self, inst: Inst) -> Option<Folded> {
        self.folder.fold(&self.cx.editor, inst, |index| self.constant(self.cx.editor.operand(inst, index)))
    }

    fn evaluate(&self, inst: Inst) -> Fact {
        let (module, function) = (self.cx.module, &self.cx.editor);
        let (op, operands) = (function.op(inst), function.operands(inst));
        let folded = || self.fold(inst).map(|folded| folded.value);
        let result = match (op, operands) {
            (Op::Select, &[condition, yes, no]) => {
                return match self.constant(condition).and_then(|bit| module.context()[bit].as_unsigned()) {
                    Some(bit) => self.fact(if bit == 0 { no } else { yes }),
                    None => folded().map_or(self.fact(yes).meet(self.fact(no)), |it| self.fact(it.into())),
                };
            }
            (Op::Load(_), &[address]) => self
                .constant(address)
                .and_then(|at| constant_memory::read(self.cx.program(), function, inst, at.into())),
            (Op::Call(_), _) => folded().filter(|_| self.cx.effects(inst).is_removable()),
            _ => folded(),
        };
        result.map_or(Fact::Varies, |constant| self.fact(constant.into()))
    }
}
