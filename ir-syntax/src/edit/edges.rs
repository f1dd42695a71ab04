//! Changes to edges. Each keeps the rule that a phi has one entry for each edge into its block.

use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::{Kind, Use};
use super::{Editor, NewInst, Position};
use crate::ir::{Block, Flags, Inst, Name, Op, Symbol, Type, Value};

/// Up to this many entries, removing one keeps the order of the rest; beyond, it takes constant time.
const ORDERED_ENTRIES: usize = 64;

impl Editor {
    /// The source of each edge into the block. `use_count` counts them.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.uses(block).map(|edge| self.block_of(edge.inst))
    }

    /// The source of the block's edge, if it has exactly one.
    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        self.predecessors(block).next().filter(|_| self.use_count(block) == 1)
    }

    /// The index of an entry for `from`. Both the phi and the block's mentions may be long, so it searches both at once.
    fn phi_entry(&self, phi: Inst, from: Block) -> Option<usize> {
        let guess = self.last_phi_entry.get();
        if self.operands(phi).get(2 * guess + 1) == Some(&from.into()) && self.operands(phi).len() > 2 * ORDERED_ENTRIES
        {
            return Some(guess);
        }
        let mentions = self.uses.iter(&self.function, from.into(), Kind::Side);
        let found = self.phi_entries(phi).enumerate().zip(mentions).find_map(|((index, entry), mention)| {
            (entry.block == from).then_some(index).or((mention.inst == phi).then_some(mention.index / 2))
        });
        found.inspect(|&index| self.last_phi_entry.set(index))
    }

    /// What the phi takes on an edge from `from`.
    pub fn phi_value(&self, phi: Inst, from: Block) -> Option<Value> {
        self.phi_entry(phi, from).map(|index| self.operand(phi, 2 * index))
    }

    /// Adds an entry at the end. The caller adds the edge.
    pub fn add_phi_entry(&mut self, phi: Inst, value: Value, from: Block) {
        self.push_operands(phi, &[value, from.into()]);
    }

    /// Removes one entry for `from`, and gives its value.
    pub fn remove_phi_entry(&mut self, phi: Inst, from: Block) -> Option<Value> {
        let index = 2 * self.phi_entry(phi, from)?;
        let (value, last) = (self.operand(phi, index), self.operands(phi).len() - 2);
        let (moved, distance) =
            if last > 2 * ORDERED_ENTRIES { (index..index + 2, last - index) } else { (index..last, 2) };
        moved.for_each(|slot| self.set_operand(phi, slot, self.operand(phi, slot + distance)));
        self.truncate_operands(phi, last);
        Some(value)
    }

    /// For one edge from `from` to `to` that is gone. A phi that has no entry left is erased.
    fn forget_edge(&mut self, from: Block, to: Block) {
        for phi in self.phis(to).collect::<Vec<_>>() {
            self.remove_phi_entry(phi, from);
            if self.operands(phi).is_empty() {
                self.erase(phi);
            }
        }
    }

    /// Leads one edge to another block. `incoming` says what each phi there takes on it, and is asked before
    /// anything changes.
    pub fn redirect_edge(&mut self, edge: Use, to: Block, mut incoming: impl FnMut(&Self, Inst) -> Value) {
        let (from, old) = (self.block_of(edge.inst), self.operand(edge.inst, edge.index).block());
        let entries: Vec<(Inst, Value)> = self.phis(to).map(|phi| (phi, incoming(self, phi))).collect();
        entries.into_iter().for_each(|(phi, value)| self.add_phi_entry(phi, value, from));
        self.set_operand(edge.inst, edge.index, to);
        if let Some(old) = old {
            self.forget_edge(from, old);
        }
    }

    /// Gives a block's terminator another operation and operands. Edges that go lose their phi entries, and a
    /// further edge to an old target repeats them. The caller adds the entries for a new target.
    ///
    /// Of its attachments only `!dbg` and, on a branch, `!llvm.loop` stay.
    pub fn replace_terminator(&mut self, block: Block, op: Op, operands: &[Value]) {
        let Some(terminator) = self.terminator(block) else { return };
        let old: Vec<Block> = self.successors(block).collect();
        let mut surplus = FxHashMap::<Block, usize>::default();
        old.iter().for_each(|&target| *surplus.entry(target).or_default() += 1);
        if self.ty(terminator) != Type::VOID && op.call().is_none() {
            self.change_result(terminator, Type::VOID);
        }
        self.rewrite(terminator, op, operands);
        self.set_flags(terminator, Flags::empty());
        let keeps = |kind| kind == Symbol::DBG || kind == Symbol::LOOP && matches!(op, Op::Br | Op::Switch);
        let kept: Vec<_> =
            self.attachments(terminator).iter().copied().filter(|attachment| keeps(attachment.kind)).collect();
        self.set_attachments(terminator, &kept);
        for target in operands.iter().filter_map(|operand| operand.block()) {
            match surplus.get_mut(&target) {
                Some(0) => {
                    let entries: Vec<_> =
                        self.phis(target).filter_map(|phi| Some((phi, self.phi_value(phi, block)?))).collect();
                    entries.into_iter().for_each(|(phi, value)| self.add_phi_entry(phi, value, block));
                }
                Some(count) => *count -= 1,
                None => {}
            }
        }
        for target in old {
            if let Some(count @ 1..) = surplus.get_mut(&target) {
                *count -= 1;
                self.forget_edge(block, target);
            }
        }
    }

    /// Makes a block's terminator a jump to one of its targets, or to a block whose phis the caller completes.
    pub fn jump_instead(&mut self, block: Block, target: Block) {
        self.replace_terminator(block, Op::Br, &[target.into()]);
    }

    /// Ends a block that has no terminator with a jump. The caller completes the target's phis.
    pub fn append_jump(&mut self, block: Block, target: Block, like: Option<Inst>) -> Inst {
        self.insert(Position::End(block), NewInst { like, ..NewInst::new(Op::Br, Type::VOID, &[target.into()]) })
    }

    /// Puts a new block, which only jumps, on one edge of a `br` or a `switch`, or an `invoke`'s normal edge.
    pub fn split_edge(&mut self, edge: Use, name: Name) -> Block {
        let from = self.block_of(edge.inst);
        let to = self.operand(edge.inst, edge.index).block().expect("an edge's operand is a block");
        let middle = self.add_block(name, Some(from));
        self.append_jump(middle, to, Some(edge.inst));
        self.set_operand(edge.inst, edge.index, middle);
        for phi in self.phis(to).collect::<Vec<_>>() {
            if let Some(index) = self.phi_entry(phi, from) {
                self.set_operand(phi, 2 * index + 1, middle);
            }
        }
        middle
    }

    /// Moves `first`, which is no phi, and all after it into a new block, and jumps there.
    pub fn split_block(&mut self, first: Inst, name: Name) -> Block {
        let block = self.block_of(first);
        let tail = self.add_block(name, Some(block));
        self.move_tail(Some(first), block, tail);
        self.append_jump(block, tail, Some(first));
        tail
    }

    /// Moves the instructions from `first` on to the end of `to`, where the edges of `from` then start.
    fn move_tail(&mut self, mut first: Option<Inst>, from: Block, to: Block) {
        while let Some(inst) = first {
            first = self.next_inst(inst);
            self.function.unlink_inst(inst);
            self.function.link_inst(inst, to, None);
        }
        let entries: Vec<Use> = self.uses.iter(&self.function, from.into(), Kind::Side).collect();
        entries.into_iter().for_each(|entry| self.set_operand(entry.inst, entry.index, to));
        self.touch(true);
    }

    /// Appends a block to its only predecessor, which must be another block and end in a jump. It takes time
    /// in proportion to `block`, so merge a chain from its top.
    pub fn merge_into_predecessor(&mut self, block: Block) {
        let into = self.single_predecessor(block).expect("the block has one predecessor");
        while let Some(phi) = self.first_inst(block).filter(|&inst| self.op(inst) == Op::Phi) {
            self.replace(phi, self.operand(phi, 0));
        }
        if let Some(jump) = self.terminator(into) {
            self.erase(jump);
        }
        self.move_tail(self.first_inst(block), block, into);
        self.drop_block(block);
    }

    /// Removes blocks that only each other, or nothing, branch to.
    pub fn remove_blocks(&mut self, blocks: &[Block]) {
        let doomed: FxHashSet<Block> = blocks.iter().copied().collect();
        for &block in blocks {
            let survivors: Vec<Block> = self.successors(block).filter(|target| !doomed.contains(target)).collect();
            survivors.into_iter().for_each(|target| self.forget_edge(block, target));
        }
        let insts: Vec<Inst> = blocks.iter().flat_map(|&block| self.insts(block)).collect();
        insts.iter().for_each(|&inst| self.truncate_operands(inst, 0));
        insts.iter().for_each(|&inst| self.erase(inst));
        blocks.iter().for_each(|&block| self.drop_block(block));
    }

    fn drop_block(&mut self, block: Block) {
        debug_assert_eq!(self.use_count(block), 0, "a block is removed while an edge leads to it");
        self.function.unlink_block(block);
        self.function.blocks[block].removed = true;
        self.touch(true);
    }
}
