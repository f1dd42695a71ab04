//! Jump threading: where the way to a branch decides it, that way gets a copy of the blocks between, with a jump.
//!
//! `paths` searches backwards from each branch for such ways. The header of a loop is never copied, since that would
//! give the loop a second entry. No `select` becomes a branch, so no poison that was harmless comes to be branched on.

mod paths;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Editor;
use ir_syntax::ir::{Block, Inst, Op, Symbol};

use self::paths::{Search, Thread};
use super::jump;
use crate::analysis::cycles;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::is_lifetime_marker;
use crate::transform::duplicate::{self, duplicate};

pub(crate) static PASS: Pass = Pass {
    name: "dom",
    title: "Thread jumps",
    summary: "Lead an edge straight to the target of a later branch that is decided on that edge",
    llvm_name: Some("jump-threading"),
    keeps_pointee_types: false,
    scope: Scope::Function(|cx| run(cx, if cx.size_obstacle().is_some() { 1 } else { MAX_SIZE })),
};

pub(crate) static EARLY: Pass = Pass {
    name: "ethread",
    title: "Thread jumps without copying",
    summary: "Lead an edge past a block that only tests what is decided on that edge",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: false,
    scope: Scope::Function(|cx| run(cx, 0)),
};

/// The most instructions that one copy may add.
const MAX_SIZE: usize = 8;
/// A block with more ways in and out than this product is left alone.
const MAX_PATHS: usize = 1 << 14;
/// Repairing SSA form may take time in proportion to the function, so the edits are counted.
const EDITS_PER_INSTRUCTION: u64 = 5;

fn run(cx: &mut FunctionContext<'_>, limit: usize) {
    let (cfg, graph) = (cx.cfg(), cx.editor.graph_revision());
    let last_revision = cx.editor.revision() + EDITS_PER_INSTRUCTION * (cx.editor.inst_capacity() as u64 + 2000);
    let mut is_header = SecondaryMap::<Block, bool>::new();
    for &block in cfg.reverse_postorder() {
        is_header[block] = cycles::is_header(&cfg, block);
    }
    let mut search = Search::new(&is_header, limit > 0);
    for &block in cfg.reverse_postorder().iter().filter(|&&block| !is_header[block]) {
        if cx.editor.revision() > last_revision {
            cx.missed(block, "stopped here: the function has used up its budget of edits");
            break;
        }
        let Some(branch) = cx.editor.terminator(block) else { continue };
        let paths = cx.editor.use_count(block) * cfg.successors(block).len();
        let chooses = cx.editor.op(branch) == Op::Switch || cx.editor.conditional_branch(branch).is_some();
        let may_fit = || limit > 0 || cx.editor.insts(block).all(|inst| is_free(&cx.editor, inst, branch));
        if chooses && paths <= MAX_PATHS && may_fit() {
            for found in search.threads(&cx.editor, branch) {
                let is_back_edge = is_header[found.target];
                thread(cx, branch, found, is_back_edge, limit);
            }
        }
    }
    if cx.editor.graph_revision() != graph {
        jump::remove_unreachable(cx);
    }
}

fn thread(
    cx: &mut FunctionContext<'_>,
    branch: Inst,
    Thread { mut edges, mut path, target }: Thread,
    is_back_edge: bool,
    limit: usize,
) {
    let (editor, block) = (&cx.editor, cx.editor.block_of(branch));
    // An earlier thread to this branch may have taken an edge, or cut the path.
    let leads = |from: Block, to: Block| editor.successors(from).any(|next| next == to);
    edges.retain(|edge| editor.operands(edge.inst).get(edge.index) == Some(&path[0].into()));
    if edges.is_empty() || !path.windows(2).all(|step| leads(step[0], step[1])) || editor.jump_target(branch).is_some()
    {
        return;
    }
    let loop_id = editor.attachment(branch, Symbol::LOOP).filter(|_| is_back_edge);
    // A block that has no other way in needs no copy.
    while path.len() > 1 && edges.len() == editor.use_count(path[0]) {
        let first = path.remove(0);
        edges = editor.uses(path[0]).filter(|edge| editor.block_of(edge.inst) == first).collect();
    }
    if edges.len() == editor.use_count(path[0]) {
        cx.done(branch, format_args!("made this a jump to `{}`: every way here decides it", cx.show(target)));
        cx.editor.jump_instead(block, target);
        return cx.editor.set_attachment(branch, Symbol::LOOP, loop_id);
    }
    if let Some(reason) = obstacle(cx, &path, branch, limit) {
        return cx
            .missed(branch, format_args!("a way here decides this branch, but its block is not copied: {reason}"));
    }
    edges.iter().for_each(|edge| cx.done(edge.inst, format_args!("led this edge on to `{}`", cx.show(target))));
    duplicate(&mut cx.editor, cx.module, (&edges, &path), "thread", |editor, copy| {
        editor.jump_instead(copy.block(block), target);
        editor.set_attachment(copy.inst(branch), Symbol::LOOP, loop_id);
    });
}

fn obstacle(cx: &FunctionContext<'_>, path: &[Block], branch: Inst, limit: usize) -> Option<String> {
    let editor = &cx.editor;
    let insts = path.iter().flat_map(|&block| editor.insts(block));
    if insts.filter(|&inst| !is_free(editor, inst, branch)).nth(limit).is_some() {
        return Some(format!("it has more than {limit} instructions"));
    }
    duplicate::obstacle(cx.program(), editor, path)
}

/// Whether its copy will have no code.
fn is_free(editor: &Editor, inst: Inst, branch: Inst) -> bool {
    editor.op(inst) == Op::Phi
        || editor.op(inst).is_debug()
        || inst == branch
        || editor.operand(branch, 0) == inst.into() && editor.use_count(inst) == 1 && editor.op(inst).call().is_none()
        || editor.jump_target(inst).is_some()
        || is_lifetime_marker(editor, inst)
}
