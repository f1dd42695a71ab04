//! `ch`: copies a loop's header in front of it, so that `while (c) body` becomes `if (c) do body while (c)`.
//!
//! The old header is then the latch, and the test is the last thing that an iteration does. The body is known to run
//! once the loop is entered, and each iteration takes one branch in place of two.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, Name, Symbol};

use super::chosen_loops;
use crate::analysis::loops::{Loop, Loops};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::clone::{self, RegionCopy};
use crate::transform::ssa_update::update_ssa;
use crate::transform::tidy::{bypass, remove_dead, remove_trivial_phis, simplify_in_place};
use crate::transform::{loop_forms, name_after};

pub(super) static PASS: Pass = Pass {
    name: "ch",
    title: "Copy loop header",
    summary: "Copies a loop's exit test in front of it, so that the loop is tested at the bottom",
    llvm_name: Some("loop-rotate"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// The most instructions that are copied for one loop.
const MAX_HEADER_SIZE: usize = 20;
/// A branch saved in a larger loop is worth nothing, and a deep nest of them would take quadratic time.
const MAX_LOOP_BLOCKS: usize = 2000;

fn run(cx: &mut FunctionContext<'_>) {
    let loops = cx.loops();
    let mut rotations = Vec::new();
    for id in chosen_loops(cx, &loops) {
        let header = loops.header(id);
        match edge_into_body(cx, &loops, id) {
            Ok(edge) => rotations.push((id, edge)),
            Err(reason) => cx.missed(header, format_args!("header not copied: {reason}")),
        }
    }
    let with_preheader = |(id, edge)| (loops.header(id), loop_forms::preheader(&mut cx.editor, &loops, id), edge);
    let rotations: Vec<(Block, Block, Use)> = rotations.into_iter().map(with_preheader).collect();

    let (cfg, dominators, loops) = (cx.cfg(), cx.dominators(), cx.loops());
    let mut exit_phis = Vec::new();
    for id in rotations.iter().filter_map(|&(header, ..)| loops.headed_by(header)) {
        exit_phis.extend(loop_forms::close(&mut cx.editor, (&cfg, &dominators, &loops), id, &[loops.header(id)]));
    }
    for &(header, preheader, edge) in &rotations {
        cx.done(header, "copied the header: the loop is now tested at the bottom");
        rotate(&mut cx.editor, cx.module, header, preheader, edge);
    }
    remove_trivial_phis(&mut cx.editor, exit_phis);
    rotations.iter().for_each(|&(_, preheader, _)| _ = bypass(&mut cx.editor, preheader));
}

/// The header's edge that stays in the loop, or why the header is not copied.
fn edge_into_body(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Result<Use, String> {
    let (editor, header) = (&cx.editor, loops.header(id));
    let branch_out = |block: Block| {
        let branch = editor.terminator(block)?;
        let (_, yes, no) = editor.conditional_branch(branch)?;
        let stays = [yes, no].map(|target| loops.contains(id, target));
        (stays[0] != stays[1]).then_some(Use { inst: branch, index: if stays[0] { 1 } else { 2 } })
    };
    if loops.latches(id).iter().all(|&latch| branch_out(latch).is_some()) {
        return Err("the loop is already tested at the bottom".into());
    }
    let edge = branch_out(header).ok_or("it does not end in a test that leaves the loop")?;
    if loops.blocks(id).len() > MAX_LOOP_BLOCKS {
        return Err(format!("the loop has more than {MAX_LOOP_BLOCKS} blocks"));
    }
    if super::size(editor, &[header], MAX_HEADER_SIZE) > MAX_HEADER_SIZE {
        return Err(format!("it has more than {MAX_HEADER_SIZE} instructions"));
    }
    if editor.insts(header).any(|inst| clone::declared_scopes(editor, inst).is_some()) {
        return Err("it opens an alias scope that the body shares".into());
    }
    let obstacle = cx
        .size_obstacle()
        .or_else(|| loop_forms::header_obstacle(editor, header))
        .or_else(|| clone::obstacle(cx.program(), editor, &[header]));
    obstacle.map_or(Ok(edge), Err)
}

fn rotate(editor: &mut Editor, module: &Module, header: Block, preheader: Block, edge: Use) {
    let mut body = editor.operand(edge.inst, edge.index).block().expect("an edge leads to a block");
    if editor.use_count(body) > 1 {
        // It would be the header of two loops.
        body = editor.split_edge(edge, name_after(editor, header, "body"));
    }
    let back_edges = editor.uses(header).map(|edge| edge.inst).filter(|&inst| editor.block_of(inst) != preheader);
    let back_edges: Vec<Inst> = back_edges.collect();
    let originals: Vec<Inst> = editor.insts(header).collect();

    let copy = RegionCopy::new(editor, module, &[header], preheader, "first");
    let entry = copy.block(header);
    for phi in editor.phis(header).collect::<Vec<_>>() {
        let start = editor.remove_phi_entry(phi, preheader).expect("a phi has an entry for each edge");
        editor.add_phi_entry(copy.inst(phi), start, preheader);
    }
    let jump = editor.terminator(preheader).expect("a preheader ends in a jump");
    editor.set_operand(jump, 0, entry);
    editor.set_attachment(copy.inst(edge.inst), Symbol::LOOP, None);
    loop_forms::move_loop_id(editor, back_edges.iter().copied(), header);
    let mut heirs = Vec::new();
    for &inst in &originals {
        let phis = update_ssa(editor, inst, &[(entry, copy.value(inst))], "now");
        heirs.extend(phis.into_iter().find(|&phi| editor.block_of(phi) == body).map(|phi| (inst, phi)));
    }

    editor.merge_into_predecessor(entry);
    let copies: Vec<Inst> = originals.iter().map(|&inst| copy.inst(inst)).collect();
    copies.iter().for_each(|&inst| simplify_in_place(editor, inst));
    // A loop that is never entered is left for `jump` to remove.
    if editor.conditional_branch(copy.inst(edge.inst)).is_some_and(|(condition, yes, no)| {
        editor.unsigned_constant(condition).is_some_and(|known| body == if known == 0 { no } else { yes })
    }) {
        editor.jump_instead(preheader, body);
    }
    remove_dead(editor, &copies);
    settle_as_latch(editor, header, &back_edges);
    // A phi that has in effect moved to the new header keeps its name.
    for (old, heir) in heirs {
        if let Some(name @ Name::Text(_)) = editor.value_name(old).filter(|_| !editor.has_inst(old)) {
            editor.set_name(heir, name);
        }
    }
}

/// Puts the old header where it now runs: at the end of the body.
fn settle_as_latch(editor: &mut Editor, header: Block, back_edges: &[Inst]) {
    match *back_edges {
        [jump] if editor.jump_target(jump).is_some() => editor.merge_into_predecessor(header),
        [.., last] => {
            editor.move_block(header, editor.block_of(last));
            remove_trivial_phis(editor, editor.phis(header).collect());
        }
        [] => {}
    }
}
