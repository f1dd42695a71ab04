//! Makes a chain of tests of one integer against constants a `switch`.
//!
//! Each block after the first holds only its test, and has no other way in.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Block, Inst, IntPredicate, Op, Symbol, Value};

use crate::analysis::loops::Loops;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::motion::sweep;

pub(crate) static PASS: Pass = Pass {
    name: "iftoswitch",
    title: "Turn tests into a switch",
    summary: "Replace a chain of comparisons of one value with constants by a switch",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

const MIN_CASES: usize = 3;
/// A longer chain becomes several switches.
const MAX_CASES: usize = 128;

/// A block that goes to `equal` if `value` is `case`, and to `otherwise` if not.
#[derive(Clone, Copy)]
struct Link {
    block: Block,
    test: Inst,
    value: Value,
    case: Value,
    equal: Block,
    otherwise: Block,
}

impl Link {
    fn at(editor: &Editor, block: Block) -> Option<Self> {
        let branch = editor
            .terminator(block)
            .filter(|&last| editor.attachments(last).iter().all(|it| it.kind == Symbol::DBG))?;
        let (condition, yes, no) = editor.conditional_branch(branch).filter(|(_, yes, no)| yes != no)?;
        let (Op::ICmp(predicate), &[value, case]) = editor.definition(condition)? else { return None };
        let (equal, otherwise) = if predicate == IntPredicate::Eq { (yes, no) } else { (no, yes) };
        let is_case = predicate.is_equality() && value.is_local() && editor.unsigned_constant(case).is_some();
        is_case.then_some(Self { block, test: condition.inst()?, value, case, equal, otherwise })
    }
}

fn run(cx: &mut FunctionContext<'_>) {
    let graph = cx.graph();
    for &head in graph.cfg.reverse_postorder() {
        let Some(first) = cx.editor.has_block(head).then(|| Link::at(&cx.editor, head)).flatten() else { continue };
        let mut chain = vec![first];
        while let Some(next) = next_link(cx, &chain).filter(|_| chain.len() < MAX_CASES) {
            chain.push(next);
        }
        match chain.len() {
            ..MIN_CASES => {}
            _ if may_be_vectorized(&cx.editor, graph.loops(), head) => {
                cx.missed(first.test, "these tests stay: as selects, they may let their loop be vectorized")
            }
            _ => make_switch(cx, &chain),
        }
    }
}

/// Whether the block is in a small innermost loop that calls no function.
fn may_be_vectorized(editor: &Editor, loops: &Loops, block: Block) -> bool {
    const MAX_BLOCKS: usize = 16;
    let is_call = |inst| editor.op(inst).call().is_some() && editor.called_intrinsic(inst).is_none();
    loops.innermost(block).is_some_and(|id| {
        let blocks = loops.blocks(id).iter().filter(|&&block| editor.has_block(block));
        loops.children(id).is_empty()
            && loops.blocks(id).len() <= MAX_BLOCKS
            && !blocks.flat_map(|&block| editor.insts(block)).any(is_call)
    })
}

fn next_link(cx: &FunctionContext<'_>, chain: &[Link]) -> Option<Link> {
    let (editor, last) = (&cx.editor, chain.last()?);
    let next = Link::at(editor, last.otherwise)
        .filter(|next| next.value == last.value && editor.use_count(next.block) == 1)?;
    let mut code = editor.insts(next.block).filter(|&inst| !editor.op(inst).is_debug());
    let only_tests = code.next() == Some(next.test) && code.nth(1).is_none() && editor.use_count(next.test) == 1;
    if !only_tests || chain.iter().any(|link| link.case == next.case) || cx.module.is_address_taken(editor, next.block)
    {
        return None;
    }
    let tells_apart = |link: &Link| {
        [next.equal, next.otherwise].contains(&link.equal)
            && editor.phis(link.equal).any(|phi| editor.phi_value(phi, link.block) != editor.phi_value(phi, next.block))
    };
    if chain.iter().any(tells_apart) {
        cx.missed(next.test, "this test stays apart: a phi tells its way from that of an earlier one");
        return None;
    }
    Some(next)
}

fn make_switch(cx: &mut FunctionContext<'_>, chain: &[Link]) {
    let (first, last) = (chain[0], chain[chain.len() - 1]);
    cx.done(first.test, format_args!("made these {} tests of `{}` a `switch`", chain.len(), cx.show(first.value)));
    let editor = &mut cx.editor;
    let edges = chain[1..].iter().map(|link| (link.block, link.equal)).chain([(last.block, last.otherwise)]);
    for (from, to) in edges {
        for phi in editor.phis(to).collect::<Vec<_>>() {
            editor.phi_value(phi, from).inspect(|&value| editor.add_phi_entry(phi, value, first.block));
        }
    }
    let cases = chain.iter().flat_map(|link| [link.case, link.equal.into()]);
    let operands: Vec<Value> = [first.value, last.otherwise.into()].into_iter().chain(cases).collect();
    editor.terminator(first.block).inspect(|&branch| editor.rewrite(branch, Op::Switch, &operands));
    editor.remove_blocks(&chain[1..].iter().map(|link| link.block).collect::<Vec<_>>());
    sweep(cx.program(), &mut cx.editor, &[first.test.into()]);
}
