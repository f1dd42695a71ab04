//! Sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! It assumes that no edge is taken and no value varies until it sees otherwise. So it finds constants that hold around
//! a loop, and ones that hold only because some branch always goes one way. What is known of a value, its [`Fact`], only
//! ever weakens, and does so at most three times.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Use;
use ir_syntax::ir::{Block, Const, Inst, Op, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::constant_memory;
use crate::analysis::side_table;
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::fold::Folder;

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
    /// `undef` or poison, which a phi or a `select` may take to be whatever its other values are.
    Undefined,
    Constant(Const),
    Varies,
}

impl Fact {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, fact) | (fact, Self::Unreached) | (Self::Undefined, fact) | (fact, Self::Undefined) => {
                fact
            }
            _ if self == other => self,
            _ => Self::Varies,
        }
    }
}

fn run(cx: &mut FunctionContext<'_>) {
    let facts = Solver::solve(cx);
    for inst in cx.editor.all_insts().collect::<Vec<_>>() {
        if let Fact::Constant(constant) = facts[inst] {
            cx.done(inst, format_args!("`{}` is always `{}`", cx.show(inst), cx.show(constant)));
            cx.editor.replace(inst, constant);
        }
    }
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
    fn solve(cx: &'a FunctionContext<'a>) -> SecondaryMap<Inst, Fact> {
        let (facts, visited) = (side_table(cx.editor.inst_capacity()), side_table(cx.editor.block_capacity()));
        let taken = FxHashSet::with_capacity_and_hasher(cx.editor.block_capacity(), FxBuildHasher);
        let (new_edges, weakened) = Default::default();
        let mut solver =
            Self { cx, folder: Folder::new(cx.module, &cx.editor), facts, taken, visited, new_edges, weakened };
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
                return solver.facts;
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
            Value::Const(constant) if self.cx.module.context()[constant].is_undef_or_poison() => Fact::Undefined,
            Value::Const(constant) => Fact::Constant(constant),
            _ => Fact::Varies,
        }
    }

    fn constant(&self, value: Value) -> Option<Const> {
        if let Fact::Constant(constant) = self.fact(value) { Some(constant) } else { value.constant() }
    }

    fn evaluate(&self, inst: Inst) -> Fact {
        let (module, function) = (self.cx.module, &self.cx.editor);
        let (op, operands) = (function.op(inst), function.operands(inst));
        let folded = || {
            let constants =
                operands.iter().map(|&operand| self.constant(operand)).collect::<Option<SmallVec<[_; 4]>>>()?;
            self.folder.fold(function, inst, &constants)
        };
        let result = match (op, operands) {
            (Op::Select, &[condition, yes, no]) => {
                return match self.constant(condition).and_then(|bit| module.context()[bit].as_unsigned()) {
                    Some(bit) => self.fact(if bit == 0 { no } else { yes }),
                    None => folded().map_or(self.fact(yes).meet(self.fact(no)), Fact::Constant),
                };
            }
            (Op::Binary(op), _) => {
                folded().or_else(|| operands.iter().find_map(|&one| self.folder.absorbing(op, self.constant(one)?)))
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
