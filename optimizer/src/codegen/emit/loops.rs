//! What a preview says about each loop.

use crate::codegen::arrange::{Kind, Statement};
use crate::codegen::low::{BlockId, Exit, Function, Graph};
use crate::codegen::machine::Action;

/// A longer way round is not followed.
const MOST_BLOCKS: usize = 512;

/// How many instructions each block has.
pub(crate) fn lengths<O>(low: &Function, statements: &[Statement<O>]) -> Vec<usize> {
    let mut lengths = vec![0; low.blocks.len()];
    for statement in statements {
        lengths[statement.block] +=
            usize::from(matches!(&statement.kind, Kind::Line(line) if !matches!(line.action, Action::Label)));
    }
    lengths
}

/// For a loop's header, the instructions on the likeliest way back to it. An inner loop counts once.
pub(crate) fn note(low: &Function, graph: &Graph, lengths: &[usize], header: BlockId) -> Option<String> {
    graph.header(header).filter(|&own| own == header)?;
    let (mut way, mut has_choice) = (vec![header], false);
    while way.len() < MOST_BLOCKS {
        let inside = || {
            low.blocks[way[way.len() - 1]].successors.iter().copied().filter(|&next| graph.loops_contain(header, next))
        };
        has_choice |= inside().count() > 1;
        let is_open = |&next: &BlockId| !way[1..].contains(&low.destination(next));
        match inside()
            .filter(is_open)
            .max_by(|&one, &other| low.blocks[one].frequency.total_cmp(&low.blocks[other].frequency))?
        {
            next if next == header => {
                let mut is_copied = false;
                let mut length = |&block: &BlockId| {
                    let own = if is_copied { 0 } else { lengths[block] };
                    is_copied =
                        low.blocks[block].copies_successor || is_copied && matches!(low.blocks[block].exit, Exit::Jump);
                    own
                };
                let count: usize = way.iter().map(&mut length).sum();
                let (plural, path) =
                    (if count == 1 { "" } else { "s" }, if has_choice { ", on its likeliest path" } else { "" });
                return Some(format!("loop: {count} instruction{plural} per iteration{path}"));
            }
            next => way.push(next),
        }
    }
    None
}
