//! Passes on loops.

mod ch;
mod lsplit;

use ir_syntax::ir::{AttributeKind, Block, Function, Op};

use super::{FunctionContext, Pass};
use crate::analysis::loops::{Loop, Loops};

pub(super) static PASSES: &[&Pass] = &[&ch::PASS, &lsplit::PASS];

/// The innermost loop around the focus, or with no focus every loop, innermost first.
fn chosen_loops(cx: &FunctionContext<'_>, loops: &Loops) -> Vec<Loop> {
    match cx.focus {
        Some(block) => loops.innermost(block).into_iter().collect(),
        None => loops.innermost_first().collect(),
    }
}

/// Why the function's code must not grow, if so.
fn size_obstacle(cx: &FunctionContext<'_>) -> Option<String> {
    let has = |&kind: &AttributeKind| cx.module.has_attribute(cx.editor.header().attributes, kind);
    let kind = [AttributeKind::MinSize, AttributeKind::OptSize].into_iter().find(has)?;
    Some(format!("the function is `{}`", kind.as_str()))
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
        for &pass in super::PASSES {
            let (after, _) = Pipeline::of([pass]).commit(&snapshot, module, &settings, Verify::AtEnd).unwrap();
            let after = String::from_utf8(after.snapshot.text(after.snapshot.span()).into()).unwrap();
            let first_body = &first[first.find("a.body:").unwrap()..];
            assert!(after.contains(first_body) && after.contains("%a.i = phi i8 [ 0, %entry ]"), "{after}");
            assert!(!after.contains(&second[second.find("b.body:").unwrap()..]), "{after}");
        }
    }
}
