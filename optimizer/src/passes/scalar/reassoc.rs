//! Reassociation of integer sums, products and bitwise operations.
//!
//! A *tree* is instructions of one kind in one block, each used only by the next. It is built again from its *leaves*:
//! first those that the loop around it does not change, so that `lim` can take them out, then the others, then one
//! constant. Leaves that cancel are left out. That is done only if it saves work, since it loses the no-wrap flags.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Const, Flags, Function, Inst, Op, Value};

use crate::analysis::loops::Loops;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::fold;
use crate::transform::motion::{replace_and_sweep, sweep};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "reassoc",
    title: "Reassociate arithmetic",
    summary: "Reorder sums and products so that constants fold, terms cancel and loop invariants come together",
    llvm_name: Some("reassociate"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The rest of a larger tree is a leaf.
const MAX_NODES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Leaf {
    value: Value,
    is_subtracted: bool,
    /// Whether the loop computes it.
    varies: bool,
}

struct Tree {
    op: BinaryOp,
    leaves: Vec<Leaf>,
    constant: Option<Const>,
    nodes: usize,
    /// How many of the nodes have a leaf that varies.
    varying_nodes: usize,
}

fn run(cx: &mut FunctionContext<'_>) {
    let cfg = cx.cfg();
    let insts = cfg.reverse_postorder().iter().flat_map(|&block| cx.editor.insts(block));
    let roots: Vec<Inst> = insts.filter(|&inst| is_root(&cx.editor, inst)).collect();
    for root in roots {
        let Some(op) = kind(&cx.editor, root).filter(|_| cx.editor.has_inst(root)) else { continue };
        let mut tree = Tree { op, leaves: Vec::new(), constant: None, nodes: 0, varying_nodes: 0 };
        tree.add_node(&cx.editor, &cx.loops(), root, false);
        tree.leaves.sort_by_key(|leaf| (leaf.varies, leaf.is_subtracted));
        if let Some(gain) = tree.gain() {
            cx.done(root, format_args!("reassociated this: {gain}"));
            tree.rebuild(cx, root);
        }
    }
}

/// A `sub` is of one kind with `add`.
fn kind(function: &Function, inst: Inst) -> Option<BinaryOp> {
    use BinaryOp::*;
    let Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)) = function.op(inst) else { return None };
    function.ty(inst).is_int().then_some(if op == Sub { Add } else { op })
}

fn is_child(editor: &Editor, inst: Inst, parent: Inst) -> bool {
    editor.use_count(inst) == 1
        && kind(editor, inst) == kind(editor, parent)
        && editor.block_of(inst) == editor.block_of(parent)
}

fn is_root(editor: &Editor, inst: Inst) -> bool {
    kind(editor, inst).is_some()
        && editor.operands(inst).iter().filter_map(|operand| operand.inst()).any(|child| is_child(editor, child, inst))
        && !editor.uses(inst).next().is_some_and(|at| is_child(editor, inst, at.inst))
}

impl Tree {
    /// Says whether the node varies.
    fn add_node(&mut self, editor: &Editor, loops: &Loops, node: Inst, is_subtracted: bool) -> bool {
        self.nodes += 1;
        let mut node_varies = false;
        for (index, &value) in editor.operands(node).iter().enumerate() {
            let is_subtracted = is_subtracted != (index == 1 && editor.op(node) == Op::Binary(BinaryOp::Sub));
            node_varies |= match value.inst().filter(|&child| is_child(editor, child, node) && self.nodes < MAX_NODES) {
                Some(child) => self.add_node(editor, loops, child, is_subtracted),
                None => {
                    let around = loops.innermost(editor.block_of(node));
                    let varies = around
                        .is_none_or(|id| value.inst().is_some_and(|inst| loops.contains(id, editor.block_of(inst))));
                    self.add_leaf(editor, Leaf { value, is_subtracted, varies });
                    varies
                }
            };
        }
        self.varying_nodes += usize::from(node_varies);
        node_varies
    }

    fn add_leaf(&mut self, function: &Function, leaf: Leaf) {
        let (context, ty) = (function.context(), function.ty(leaf.value));
        let identity = context.int(ty, self.identity());
        let op = Op::Binary(if leaf.is_subtracted { BinaryOp::Sub } else { self.op });
        if let Some(number) = leaf
            .value
            .constant()
            .and_then(|it| fold::integers(context, op, ty, &[self.constant.unwrap_or(identity), it]))
        {
            self.constant = Some(number).filter(|&number| number != identity);
            return;
        }
        let opposite = Leaf { is_subtracted: leaf.is_subtracted != (self.op == BinaryOp::Add), ..leaf };
        match (self.op, self.leaves.iter().position(|&other| other == opposite)) {
            (BinaryOp::Add | BinaryOp::Xor, Some(other)) => _ = self.leaves.remove(other),
            (BinaryOp::And | BinaryOp::Or, Some(_)) => {}
            _ => self.leaves.push(leaf),
        }
    }

    fn identity(&self) -> i128 {
        match self.op {
            BinaryOp::Mul => 1,
            BinaryOp::And => -1,
            _ => 0,
        }
    }

    fn gain(&self) -> Option<&'static str> {
        let starts_subtracted = self.leaves.first().is_some_and(|first| first.is_subtracted);
        let nodes = (self.leaves.len() + usize::from(self.constant.is_some() || starts_subtracted)).saturating_sub(1);
        let varying = self.leaves.iter().filter(|leaf| leaf.varies).count();
        let has_invariants = varying > 0 && varying + 1 < self.leaves.len();
        if nodes < self.nodes {
            Some("it takes fewer instructions")
        } else {
            (has_invariants
                && varying + usize::from(self.constant.is_some()) < self.varying_nodes
                && nodes == self.nodes)
                .then_some("what the loop does not change is now together")
        }
    }

    fn rebuild(mut self, cx: &mut FunctionContext<'_>, root: Inst) {
        let (program, editor) = (cx.program(), &mut cx.editor);
        let (ty, old) = (editor.ty(root), editor.operands(root).to_vec());
        let mut value = match self.leaves.first() {
            Some(first) if !first.is_subtracted => self.leaves.remove(0).value,
            _ => self.constant.take().unwrap_or_else(|| editor.context().int(ty, self.identity())).into(),
        };
        self.leaves.extend(self.constant.map(|constant| Leaf {
            value: constant.into(),
            is_subtracted: false,
            varies: false,
        }));
        let operation = |leaf: &Leaf| Op::Binary(if leaf.is_subtracted { BinaryOp::Sub } else { self.op });
        let Some((last, rest)) = self.leaves.split_last() else {
            return replace_and_sweep(program, editor, root, value);
        };
        for leaf in rest {
            let (operands, name) = ([value, leaf.value], name_after(editor, root, "part"));
            value = editor
                .insert(Position::Before(root), NewInst::new(operation(leaf), ty, &operands).named(name).like(root))
                .into();
        }
        editor.rewrite(root, operation(last), &[value, last.value]);
        editor.set_flags(root, Flags::empty());
        sweep(program, editor, &old);
    }
}
