//! The order of a function's blocks and instructions, which are doubly linked.

use std::iter::successors;

use super::{BlockData, Function, InstData};
use crate::ir::{Block, Inst, Op};

impl Function {
    /// The first block. Even a function that did not parse has one.
    pub fn entry(&self) -> Block {
        self.first_block.expect("a function has an entry block")
    }

    /// The blocks, in text order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        successors(self.first_block.expand(), |&block| self.next_block(block))
    }

    /// The block below this one in the text.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// The block above this one in the text.
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].previous.expand()
    }

    /// Whether the block has not been removed.
    pub fn has_block(&self, block: Block) -> bool {
        !self.blocks[block].removed
    }

    /// A block's instructions in order, debug records included.
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// A block's instructions, from its last to its first.
    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// Every instruction, in text order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The same for a function that has not been edited, whose ids rise with the text. It follows no links.
    pub(crate) fn parsed_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        debug_assert!(self.insts.keys().eq(self.all_insts()));
        self.insts.keys()
    }

    /// `None` for an empty block.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// `None` for an empty block. It need not be a terminator.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    /// `None` at the end of its block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    /// `None` at the start of its block.
    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The phis at the start of a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self.insts(block).take_while(|&inst| matches!(self.op(inst), Op::Phi))
    }

    /// The rest of an instruction's block.
    pub(crate) fn insts_after(&self, inst: Inst) -> impl Iterator<Item = Inst> + '_ {
        std::iter::successors(self.next_inst(inst), |&inst| self.next_inst(inst))
    }

    /// The first instruction after the phis. It may be a pad or a debug record.
    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| self.op(inst) != Op::Phi)
    }

    /// `None` only in broken text, or in the middle of an edit.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&last| self.op(last).is_terminator())
    }

    /// The target of each edge that leaves the block, in operand order. A block may come several times.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        let operands = self.terminator(block).map_or(&[][..], |last| self.operands(last));
        operands.iter().filter_map(|operand| operand.block())
    }

    /// Whether the instruction is still in a block.
    #[inline]
    pub fn has_inst(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    /// # Panics
    /// If the instruction was removed.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is in a block")
    }

    pub(crate) fn link_block(&mut self, block: Block, after: Option<Block>) {
        let next = after.map_or(self.first_block, |after| self.blocks[after].next);
        (self.blocks[block].previous, self.blocks[block].next) = (after.into(), next);
        *after.map_or(&mut self.first_block, |after| &mut self.blocks[after].next) = block.into();
        *next.expand().map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = block.into();
    }

    pub(crate) fn unlink_block(&mut self, block: Block) {
        let BlockData { previous, next, .. } = self.blocks[block];
        *previous.expand().map_or(&mut self.first_block, |previous| &mut self.blocks[previous].next) = next;
        *next.expand().map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = previous;
    }

    #[inline]
    pub(crate) fn link_inst(&mut self, inst: Inst, block: Block, before: Option<Inst>) {
        let ends = &mut self.blocks[block];
        let previous = before.map_or(ends.last, |before| self.insts[before].previous);
        let data = &mut self.insts[inst];
        (data.block, data.previous, data.next) = (block.into(), previous, before.into());
        *previous.expand().map_or(&mut ends.first, |previous| &mut self.insts[previous].next) = inst.into();
        *before.map_or(&mut ends.last, |before| &mut self.insts[before].previous) = inst.into();
    }

    pub(crate) fn unlink_inst(&mut self, inst: Inst) {
        let Some(block) = self.insts[inst].block.take() else { return };
        let InstData { previous, next, .. } = self.insts[inst];
        let ends = &mut self.blocks[block];
        *previous.expand().map_or(&mut ends.first, |previous| &mut self.insts[previous].next) = next;
        *next.expand().map_or(&mut ends.last, |next| &mut self.insts[next].previous) = previous;
    }
}
