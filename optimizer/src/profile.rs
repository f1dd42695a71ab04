//! How often a function's edges were taken in a run, and those counts as `!prof` weights.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Attachment, Block, Function, Metadata, MetadataKind, Node, Op, Symbol, Type};
use ir_syntax::{Module, Span};
use rustc_hash::FxHashMap;

use crate::analysis::weights;

/// Of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub calls: u64,
    /// By the block that an edge leaves and the one that it enters. Cases with one target are one edge.
    pub edges: FxHashMap<(Block, Block), u64>,
}

impl Counts {
    pub fn edge(&self, from: Block, to: Block) -> u64 {
        self.edges.get(&(from, to)).copied().unwrap_or(0)
    }

    /// How often each block was entered.
    pub fn blocks(&self, function: &Function) -> FxHashMap<Block, u64> {
        let mut blocks: FxHashMap<Block, u64> = function.blocks().map(|block| (block, 0)).collect();
        for (to, &count) in
            self.edges.iter().map(|(edge, count)| (edge.1, count)).chain([(function.entry(), &self.calls)])
        {
            blocks.entry(to).and_modify(|sum| *sum = sum.saturating_add(count));
        }
        blocks
    }

    /// The function with its count of calls, and with weights on each branch that ran. The others keep theirs.
    pub fn written_into(&self, module: &Module, function: &Function) -> Function {
        let (context, mut editor) = (function.context(), Editor::new(function));
        // A node that says the same already keeps its number.
        let kept = |old: Option<Metadata>, new: Metadata| {
            let elements = |node| Some(module.node(node)?.elements().collect::<Vec<_>>());
            old.filter(|&old| elements(old) == elements(new)).unwrap_or(new)
        };
        for (block, branch) in function.blocks().filter_map(|block| Some((block, function.terminator(block)?))) {
            if matches!(function.op(branch), Op::Br | Op::Switch | Op::IndirectBr | Op::Invoke(_))
                && let Some(weights) = self.weights(function, block)
            {
                let node = kept(function.attachment(branch, Symbol::PROF), weights::node(context, weights));
                editor.set_attachment(branch, Symbol::PROF, Some(node));
            }
        }
        let count = MetadataKind::Value(context.int(Type::I64, self.calls.into()));
        let kinds = [MetadataKind::Text(context.symbol("function_entry_count")), count];
        let node = context.new_node(Node::tuple(kinds.map(|kind| context.metadata(&kind))));
        let old = function.header().attachment(Symbol::PROF);
        if old != Some(kept(old, node)) {
            let attachments = &mut editor.header_mut().attachments;
            attachments.retain(|attachment| attachment.kind != Symbol::PROF);
            attachments.push(Attachment { kind: Symbol::PROF, node, span: Span::default() });
        }
        editor.into_function().expect("nothing is erased")
    }

    /// One for each operand that is a target. `None` if there is no choice, or none was made.
    fn weights(&self, function: &Function, block: Block) -> Option<Vec<u32>> {
        let mut mentions: FxHashMap<Block, u64> = FxHashMap::default();
        function.successors(block).for_each(|to| *mentions.entry(to).or_default() += 1);
        let counts: Vec<u64> =
            function.successors(block).map(|to| self.edge(block, to).div_ceil(mentions[&to])).collect();
        // LLVM reads a weight as 32 bits, and prints it as signed.
        let scale = counts.iter().max().filter(|&&most| most > 0 && counts.len() > 1)?.div_ceil(i32::MAX as u64);
        Some(counts.iter().map(|count| count.div_ceil(scale) as u32).collect())
    }
}
