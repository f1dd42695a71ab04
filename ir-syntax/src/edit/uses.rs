//! Use lists: for each local, the operand slots that hold it, doubly linked so that a change takes constant time.

use std::iter::successors;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::ir::{Block, Function, Inst, Op, Value};

const NONE: u32 = u32::MAX;

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub inst: Inst,
    pub index: usize,
}

/// Each local has two lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A value's real uses; the edges into a block.
    Main,
    /// The debug records that name a value; the phi entries that name a block.
    Side,
}

#[derive(Clone, Copy)]
struct List {
    first: u32,
    len: u32,
}

impl Default for List {
    fn default() -> Self {
        Self { first: NONE, len: 0 }
    }
}

#[derive(Clone, Copy)]
struct Link {
    user: Inst,
    previous: u32,
    next: u32,
}

#[derive(Clone, Default)]
pub(super) struct UseLists {
    insts: SecondaryMap<Inst, [List; 2]>,
    blocks: SecondaryMap<Block, [List; 2]>,
    params: Vec<[List; 2]>,
    /// Parallel to the function's operands.
    links: Vec<Link>,
}

impl UseLists {
    pub(super) fn new(function: &Function) -> Self {
        let mut lists = Self {
            insts: SecondaryMap::with_capacity(Function::room_for(function.inst_capacity())),
            blocks: SecondaryMap::with_capacity(Function::room_for(function.block_capacity())),
            params: vec![Default::default(); function.params.len()],
            links: Vec::with_capacity(Function::room_for(function.operands.len())),
        };
        lists.insts.resize(function.inst_capacity());
        lists.blocks.resize(function.block_capacity());
        // A use goes to the front of its list, so this leaves the lists in text order.
        for block in successors(function.last_block.expand(), |&block| function.previous_block(block)) {
            for inst in function.insts_backwards(block) {
                function.insts[inst].operands.range().rev().for_each(|slot| lists.link(function, inst, slot));
            }
        }
        lists
    }

    pub(super) fn add_param(&mut self) {
        self.params.push(Default::default());
    }

    fn list(&self, value: Value, kind: Kind) -> List {
        match value {
            Value::Inst(inst) => self.insts[inst][kind as usize],
            Value::Block(block) => self.blocks[block][kind as usize],
            Value::Param(index) => self.params[index as usize][kind as usize],
            Value::Const(_) | Value::Metadata(_) => List::default(),
        }
    }

    /// The list that a slot of `user` belongs on.
    #[inline]
    fn list_of(&mut self, function: &Function, user: Inst, slot: usize) -> Option<&mut List> {
        let (value, op) = (function.operands[slot], function.op(user));
        let is_side = if value.block().is_some() { !op.is_terminator() } else { matches!(op, Op::Debug(_)) };
        let lists = match value {
            Value::Inst(inst) => &mut self.insts[inst],
            Value::Block(block) => &mut self.blocks[block],
            Value::Param(index) => &mut self.params[index as usize],
            Value::Const(_) | Value::Metadata(_) => return None,
        };
        Some(&mut lists[usize::from(is_side)])
    }

    #[inline]
    pub(super) fn link(&mut self, function: &Function, user: Inst, slot: usize) {
        let Some(list) = self.list_of(function, user, slot) else { return };
        let next = std::mem::replace(&mut list.first, slot as u32);
        list.len += 1;
        if self.links.len() <= slot {
            self.links.resize(function.operands.len(), Link { user: Inst::new(0), previous: NONE, next: NONE });
        }
        self.links[slot] = Link { user, previous: NONE, next };
        if next != NONE {
            self.links[next as usize].previous = slot as u32;
        }
    }

    pub(super) fn unlink(&mut self, function: &Function, user: Inst, slot: usize) {
        if !function.operands[slot].is_local() {
            return;
        }
        let Link { previous, next, .. } = self.links[slot];
        let Some(list) = self.list_of(function, user, slot) else { return };
        list.len -= 1;
        *if previous == NONE { &mut list.first } else { &mut self.links[previous as usize].next } = next;
        if next != NONE {
            self.links[next as usize].previous = previous;
        }
    }

    pub(super) fn count(&self, value: Value, kind: Kind) -> usize {
        self.list(value, kind).len as usize
    }

    pub(super) fn iter<'a>(
        &'a self,
        function: &'a Function,
        value: Value,
        kind: Kind,
    ) -> impl Iterator<Item = Use> + 'a {
        let some = |slot: u32| (slot != NONE).then_some(slot as usize);
        successors(some(self.list(value, kind).first), move |&slot| some(self.links[slot].next)).map(|slot| {
            let inst = self.links[slot].user;
            Use { inst, index: slot - function.insts[inst].operands.start as usize }
        })
    }
}
