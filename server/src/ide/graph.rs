//! A function's control-flow graph, with its emit order, for drawing.

use std::fmt::Write;
use std::sync::Arc;

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Op};
use ir_syntax::{Located, Module, Span};
use optimizer::analysis::loops::Loops;
use optimizer::layout::{EmitPlan, Exit};
use optimizer::profile::Counts;
use rustc_hash::FxHashMap;

use super::cursor::block_span;
use super::order::LlcOrder;
use super::running::times;

const SHOWN_LINES: usize = 12;
const SHOWN_COLUMNS: usize = 80;
/// An edge that many cases share names only so many.
const SHOWN_CASES: usize = 4;

pub(crate) struct Graph {
    name: String,
    /// Whose emit order it shows: `irlsp`, `llc 22`.
    pub(crate) maker: String,
    /// In text order.
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
}

pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) span: Span,
    /// In the emit order, from 1.
    pub(crate) place: Option<usize>,
    pub(crate) is_cold: bool,
    pub(crate) loop_depth: u32,
    /// How often it ran, if that is known.
    pub(crate) count: Option<u64>,
    /// Its instructions, cut short.
    pub(crate) lines: Vec<String>,
}

/// All the edges from one block to another.
pub(crate) struct Edge {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) label: String,
    pub(crate) falls_through: bool,
    pub(crate) is_back: bool,
    pub(crate) count: Option<u64>,
}

impl Graph {
    /// The function must have no error. With no order from `llc`, it shows irlsp's.
    pub(crate) fn new(module: &Module, function: Located<'_, Arc<Function>>, llc: Option<&LlcOrder>) -> Self {
        let (plan, cfg) = (EmitPlan::new(module, &function), Cfg::new(&function));
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let indices: FxHashMap<Block, usize> = function.blocks().zip(0..).collect();
        let mut graph = Self {
            name: module.context().show_name('@', function.name()),
            maker: llc.map_or("irlsp", |order| &order.maker).to_owned(),
            nodes: Vec::new(),
            edges: Vec::new(),
        };
        for block in function.blocks() {
            graph.nodes.push(Node {
                name: function.show_value(block),
                span: function.absolute(block_span(&function, block)),
                place: llc.map_or(plan.place(block), |order| order.place(block)).map(|place| place + 1),
                is_cold: llc.is_none() && plan.is_cold(block),
                loop_depth: loops.innermost(block).map_or(0, |id| loops.depth(id)),
                count: None,
                lines: lines(function, block),
            });
            let next = match plan.place(block).map(|_| plan.exit(block)) {
                Some(
                    Exit::Jump { target, falls_through: true }
                    | Exit::Branch { otherwise: target, falls_through: true, .. },
                ) => Some(target),
                _ => None,
            };
            for (to, mut labels) in labelled_targets(&function, block) {
                if labels.len() > SHOWN_CASES {
                    labels.splice(SHOWN_CASES.., ["…".to_owned()]);
                }
                let is_back = cfg.is_reachable(block) && dominators.dominates(to, block);
                graph.edges.push(Edge {
                    from: indices[&block],
                    to: indices[&to],
                    label: labels.join(", "),
                    falls_through: llc.map_or(next == Some(to), |order| order.falls_through(block, to)),
                    is_back,
                    count: None,
                });
            }
        }
        graph
    }

    pub(crate) fn add_counts(&mut self, function: &Function, counts: &Counts) {
        let (blocks, entered): (Vec<Block>, _) = (function.blocks().collect(), counts.blocks(function));
        self.nodes.iter_mut().zip(&blocks).for_each(|(node, block)| node.count = Some(entered[block]));
        self.edges.iter_mut().for_each(|edge| edge.count = Some(counts.edge(blocks[edge.from], blocks[edge.to])));
    }

    /// For Graphviz. A fall-through edge is bold, a block that is not emitted is dashed, and a hot one is red.
    pub(crate) fn dot(&self) -> String {
        let mut text = format!(
            "digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n  edge [fontname=monospace];\n  label=\"Emit order by {}\";\n",
            escaped(&self.name),
            escaped(&self.maker)
        );
        let most = self.nodes.iter().filter_map(|node| node.count).max().unwrap_or(0);
        let counted = |count: Option<u64>| count.map(|count| format!("  {}", times(count))).unwrap_or_default();
        for (index, node) in self.nodes.iter().enumerate() {
            let place = node.place.map_or("not emitted".to_owned(), |place| format!("#{place}")) + &counted(node.count);
            let style = match (node.place, node.count.filter(|&count| count > 0).map(|count| heat(count, most))) {
                (None, None) => ", style=dashed".to_owned(),
                (Some(_), None) => String::new(),
                (None, Some(colour)) => format!(", style=\"dashed,filled\", fillcolor=\"{colour}\""),
                (Some(_), Some(colour)) => format!(", style=filled, fillcolor=\"{colour}\""),
            };
            let body: String = node.lines.iter().map(|line| format!("  {}\\l", escaped(line))).collect();
            _ = writeln!(text, "  b{index} [label=\"{}  {place}\\l{body}\"{style}];", escaped(&node.name));
        }
        for Edge { from, to, label, falls_through, count, .. } in &self.edges {
            let (label, style) = (escaped(label) + &counted(*count), if *falls_through { ", style=bold" } else { "" });
            _ = writeln!(text, "  b{from} -> b{to} [label=\"{}\"{style}];", label.trim_start());
        }
        text + "}\n"
    }
}

/// A red through which the background shows, so that it suits any theme. Counts differ by powers of ten.
fn heat(count: u64, most: u64) -> String {
    let share = (count as f64).ln_1p() / (most as f64).ln_1p();
    format!("#ff5a1f{:02x}", (16.0 + 128.0 * share) as u8)
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

fn lines(function: Located<'_, Arc<Function>>, block: Block) -> Vec<String> {
    let insts: Vec<_> = function.insts(block).filter(|&inst| !function.op(inst).is_debug()).collect();
    let line = |&inst| {
        let span = function.span(inst);
        let end = function
            .attachments(inst)
            .first()
            .map_or(span.end, |first| first.span.start)
            .min(span.start + 4 * SHOWN_COLUMNS as u32);
        let text = String::from_utf8_lossy(function.text(Span::new(span.start, end)))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        match text.trim_end_matches(',').char_indices().nth(SHOWN_COLUMNS) {
            Some((cut, _)) => format!("{}…", &text[..cut]),
            None => text.trim_end_matches(',').to_owned(),
        }
    };
    if insts.len() <= SHOWN_LINES {
        return insts.iter().map(line).collect();
    }
    let (head, tail) = (&insts[..SHOWN_LINES - 3], &insts[insts.len() - 2..]);
    head.iter()
        .map(line)
        .chain([format!("… {} more", insts.len() - head.len() - tail.len())])
        .chain(tail.iter().map(line))
        .collect()
}

/// Each target once, with what leads there.
fn labelled_targets(function: &Function, block: Block) -> Vec<(Block, Vec<String>)> {
    let Some(last) = function.terminator(block) else { return Vec::new() };
    let (mut targets, mut places) = (Vec::<(Block, Vec<String>)>::new(), FxHashMap::default());
    for (index, target) in function.successors(block).enumerate() {
        let label = match function.op(last) {
            Op::Br if function.operands(last).len() == 3 => Some((index == 0).to_string()),
            Op::Switch if index == 0 => Some("default".to_owned()),
            Op::Switch => Some(function.show_value(function.operand(last, 2 * index))),
            Op::Invoke(_) if index == 1 => Some("unwind".to_owned()),
            _ => None,
        };
        let place = *places.entry(target).or_insert(targets.len());
        if place == targets.len() {
            targets.push((target, Vec::new()));
        }
        targets[place].1.extend(label);
    }
    targets
}
