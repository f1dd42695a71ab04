//! Passes on loops.

mod aprefetch;
pub(super) mod body;
mod ch;
mod cunroll;
mod explain;
mod idioms;
mod ivcanon;
mod ivopts;
mod ldist;
mod lim;
mod linterchange;
pub(super) mod lsplit;
mod pcom;
pub(super) mod place;
mod scev_cprop;
mod unroll;
mod unswitch;

use ir_syntax::ir::{Block, Function, Inst, Op, Origin};

use super::{FunctionContext, Pass};
use crate::analysis::loop_hints::Hints;
use crate::analysis::loops::{Loop, Loops};
use crate::transform::{clone, loop_forms};

pub(super) static PASSES: &[&Pass] = &[
    &ch::PASS,
    &lim::PASS,
    &unswitch::PASS,
    &scev_cprop::PASS,
    &lsplit::PASS,
    &linterchange::PASS,
    &ldist::PASS,
    &ivcanon::PASS,
    &cunroll::PASS,
    &pcom::PASS,
    &unroll::PASS,
    &aprefetch::PASS,
    &ivopts::PASS,
];

/// Every loop, innermost first. With a focus: the one around that, and those that earlier passes have made of it.
fn chosen_loops(cx: &FunctionContext<'_>, loops: &Loops) -> Vec<Loop> {
    let is_made = |id: Loop| cx.editor.block_origin(loops.header(id)) != Origin::Source;
    loops
        .innermost_first()
        .filter(|&id| cx.focus.is_none_or(|block| loops.innermost(block) == Some(id) || is_made(id)))
        .collect()
}

/// Why a loop must not be copied, if so.
fn copy_obstacle(cx: &FunctionContext<'_>, loops: &Loops, id: Loop, max_size: usize) -> Option<String> {
    if has_hint(cx, loops, id, "llvm.loop.disable_nonforced") {
        return Some("its metadata forbids that".into());
    }
    if size(&cx.editor, loops.blocks(id), max_size) > max_size {
        return Some(format!("it has more than {max_size} instructions"));
    }
    loop_forms::header_obstacle(&cx.editor, loops.header(id))
        .or_else(|| clone::obstacle(cx.program(), &cx.editor, loops.blocks(id)))
}

/// Closes the innermost loops with these headers, and gives the blocks of each and the phis that this made.
fn prepare_for_copying(cx: &mut FunctionContext<'_>, headers: &[Block]) -> (Vec<Vec<Block>>, Vec<Inst>) {
    let (cfg, dominators, loops) = (cx.cfg(), cx.dominators(), cx.loops());
    let (mut bodies, mut exit_phis) = (Vec::new(), Vec::new());
    for id in headers.iter().map(|&header| loops.headed_by(header).expect("a preheader leaves the loop as it is")) {
        exit_phis.extend(loop_forms::close(&mut cx.editor, (&cfg, &dominators, &loops), id, loops.blocks(id)));
        bodies.push(loops.blocks(id).to_vec());
    }
    (bodies, exit_phis)
}

/// Whether the blocks only compute values and branch.
fn is_idle(cx: &FunctionContext<'_>, blocks: &[Block]) -> bool {
    let mut insts = blocks.iter().flat_map(|&block| cx.editor.insts(block));
    insts
        .all(|inst| matches!(cx.editor.op(inst), Op::Br | Op::Switch | Op::Debug(_)) || cx.effects(inst).is_removable())
}

/// Whether the `!llvm.loop` of every latch has this hint.
fn has_hint(cx: &FunctionContext<'_>, loops: &Loops, id: Loop, hint: &str) -> bool {
    Hints::new(cx.module, &cx.editor, loops.latches(id)).has(hint)
}

/// How many instructions the blocks have. Counting stops just above `limit`.
///
/// Debug records do not count, so that they never change the code. Phis count an eighth, since they are mostly free.
fn size(function: &Function, blocks: &[Block], limit: usize) -> usize {
    let mut eighths = 0;
    for op in blocks.iter().flat_map(|&block| function.insts(block)).map(|inst| function.op(inst)) {
        eighths += match op {
            Op::Debug(_) => 0,
            Op::Phi => 1,
            _ => 8,
        };
        if eighths / 8 > limit {
            break;
        }
    }
    eighths / 8
}

#[cfg(test)]
mod tests {
    use ir_syntax::{Options, Snapshot};

    use crate::pipeline::{Pipeline, Settings, Verify};

    #[test]
    fn with_a_focus_only_that_loop_changes() {
        let [first, second] = [("a", "entry", "b"), ("b", "a", "done")].map(|(x, from, to)| {
            format!(
                "{x}:\n%{x}.i = phi i8 [ 0, %{from} ], [ %{x}.next, %{x}.body ]\n%{x}.more = icmp slt i8 %{x}.i, %n\n\
                 br i1 %{x}.more, label %{x}.body, label %{to}\n{x}.body:\n%{x}.low = icmp slt i8 %{x}.i, 5\n\
                 %{x}.item = select i1 %{x}.low, i8 1, i8 2\nstore volatile i8 %{x}.item, ptr %p\n\
                 %{x}.next = add nsw i8 %{x}.i, 1\nbr label %{x}\n"
            )
        });
        let text =
            format!("define void @f(i8 %n, ptr %p) {{\nentry:\nbr label %a\n{first}{second}done:\nret void\n}}\n");
        let snapshot = Snapshot::parse(text, Options::default());
        let module = &snapshot.modules()[0];
        let function = module.functions().next().unwrap();
        let settings =
            Settings { function: Some(function.name()), focus: function.blocks().nth(4), ..Settings::default() };
        for pass in [&super::ch::PASS, &super::lsplit::PASS] {
            let (after, _) = Pipeline::of([pass]).commit(&snapshot, module, &settings, Verify::AtEnd).unwrap();
            let after = String::from_utf8(after.snapshot.text(after.snapshot.span()).into()).unwrap();
            let first_body = &first[first.find("a.body:").unwrap()..];
            assert!(after.contains(first_body) && after.contains("%a.i = phi i8 [ 0, %entry ]"), "{after}");
            assert!(!after.contains(&second[second.find("b.body:").unwrap()..]), "{after}");
        }
    }
}
