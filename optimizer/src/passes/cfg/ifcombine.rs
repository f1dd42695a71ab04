//! Combines two tests in a row that share a target, as `a && b` and `a || b` give, into one branch.
//!
//! The conditions are joined by a `select`, not by `and` or `or`: the second may be poison where the first decides.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Inst, Op, Symbol, Type, Value};

use super::speculation::{hoist, speculation_cost};
use crate::analysis::loops::Loops;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "ifcombine",
    title: "Combine chained tests",
    summary: "Make two cheap tests in a row that share a target one branch",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The most instructions that the second test may take.
const MAX_COST: usize = 2;

/// The first branch's operand `way_in` leads to the block of the second, and its other target is the shared one.
struct Chain {
    first: Inst,
    way_in: usize,
    second: Inst,
    /// The second branch's operand that is not the shared target.
    way_on: usize,
}

fn run(cx: &mut FunctionContext<'_>) {
    let loops = cx.loops();
    for &block in cx.cfg().reverse_postorder() {
        while let Some(chain) = [1, 2].into_iter().find_map(|way_in| Chain::at(cx, &loops, block, way_in)) {
            cx.done(chain.second, "combined this test with the one before it");
            chain.combine(cx);
        }
    }
}

impl Chain {
    fn at(cx: &FunctionContext<'_>, loops: &Loops, block: Block, way_in: usize) -> Option<Self> {
        let editor = &cx.editor;
        let plain_branch = |block: Block| {
            let branch = editor.terminator(block).filter(|&last| editor.conditional_branch(last).is_some())?;
            editor.attachments(branch).iter().all(|attachment| attachment.kind == Symbol::DBG).then_some(branch)
        };
        let first = plain_branch(block)?;
        let (inner, shared) = (editor.operand(first, way_in).block()?, editor.operand(first, 3 - way_in).block()?);
        let second = plain_branch(inner).filter(|_| inner != block && editor.use_count(inner) == 1)?;
        let way_on = [1, 2].into_iter().find(|&way| editor.operand(second, 3 - way) == shared.into())?;
        let onward = editor.operand(second, way_on).block()?;
        // A test that leaves a loop stays apart, so that the loop's iterations can still be counted.
        let stays_in_loop =
            loops.innermost(block).is_none_or(|id| loops.contains(id, shared) && loops.contains(id, onward));
        let is_possible = onward != shared
            && stays_in_loop
            && speculation_cost(cx, inner, MAX_COST).is_some()
            && !cx.module.is_address_taken(editor, inner)
            && editor.phis(shared).all(|phi| editor.phi_value(phi, block) == editor.phi_value(phi, inner));
        is_possible.then_some(Self { first, way_in, second, way_on })
    }

    fn combine(&self, cx: &mut FunctionContext<'_>) {
        let (editor, context) = (&mut cx.editor, cx.module.context());
        let (block, inner) = (editor.block_of(self.first), editor.block_of(self.second));
        let [one, mut other] = [self.first, self.second].map(|branch| editor.operand(branch, 0));
        let [yes, no] = [true, false].map(|bit| Value::from(context.bool(bit)));
        hoist(editor, inner, block);
        let mut emit = |op, operands: &[Value], model: Value, suffix| {
            let name = name_after(editor, model, suffix);
            Value::from(
                editor.insert(Position::End(block), NewInst::new(op, Type::I1, operands).named(name).like(self.second)),
            )
        };
        if self.way_in != self.way_on {
            other = emit(Op::Binary(BinaryOp::Xor), &[other, yes], other, "not");
        }
        let both = match self.way_in {
            1 => emit(Op::Select, &[one, other, no], other, "and"),
            _ => emit(Op::Select, &[one, yes, other], other, "or"),
        };
        editor.set_operand(self.first, 0, both);
        let onward = editor.operand(self.second, self.way_on).block().expect("a branch's target is a block");
        let edge = editor.uses(inner).next().expect("the first branch leads to the second");
        editor.redirect_edge(edge, onward, |editor, phi| {
            editor.phi_value(phi, inner).expect("a phi has an entry for each edge")
        });
        editor.remove_blocks(&[inner]);
    }
}
