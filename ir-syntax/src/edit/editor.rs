//! Changes to instructions and blocks. Those that change edges, and so phis, are in `edges`.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use cranelift_entity::SecondaryMap;

use super::left_use::{LeftUse, Orphan, find_left_use};
use super::uses::{Kind, Use, UseLists};
use crate::Span;
use crate::ir::{
    Attachment, Block, BlockData, ConstantKind, Flags, Function, Global, Inst, InstData, Metadata, Name, Op, Origin,
    Slots, Symbol, Type, TypeTable, Value,
};
use crate::meaning::{Broken, Intrinsic};

/// A place for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    After(Inst),
    /// Before everything else: the place for a phi.
    Start(Block),
    /// After the phis, and after the pad if the block has one.
    AfterPhis(Block),
    /// Before the terminator; at the end if there is none yet.
    End(Block),
}

/// An instruction to insert.
#[derive(Clone, Copy, Debug)]
pub struct NewInst<'a> {
    pub op: Op,
    pub ty: Type,
    pub operands: &'a [Value],
    pub flags: Flags,
    /// A wish, best made with `Context::derived_name`. With none, the value is named after its opcode.
    pub name: Option<Name>,
    /// The instruction that this one stands in for or serves. It lends its debug location and source line.
    pub like: Option<Inst>,
}

impl<'a> NewInst<'a> {
    /// With no flags and no name.
    pub fn new(op: Op, ty: Type, operands: &'a [Value]) -> Self {
        Self { op, ty, operands, flags: Flags::empty(), name: None, like: None }
    }

    /// With these flags in place of none.
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// A wish: the printer makes the name unique.
    pub fn named(self, name: impl Into<Option<Name>>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// With the debug location and source line of that instruction.
    pub fn like(self, inst: Inst) -> Self {
        Self { like: Some(inst), ..self }
    }
}

/// A copy of a function that has no errors, with its use lists. It dereferences to the function as it now is.
///
/// Cloning one is a way to try something and take it back.
#[derive(Clone)]
pub struct Editor {
    pub(super) function: Function,
    pub(super) uses: UseLists,
    /// How many operands fit where an instruction's are, if more than it has.
    room: SecondaryMap<Inst, u32>,
    /// The uses that removals have left since the last check.
    orphans: Vec<Orphan>,
    revision: u64,
    graph_revision: u64,
    /// The highest graph revision of this editor and its clones.
    last_graph_revision: Arc<AtomicU64>,
    /// Where the last search of a phi ended. The phis of a block mostly list its edges in one order.
    pub(super) last_phi_entry: Guess,
}

/// A `Cell` that leaves the editor `Sync`.
#[derive(Default)]
pub(super) struct Guess(AtomicUsize);

impl Guess {
    pub(super) fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn set(&self, index: usize) {
        self.0.store(index, Ordering::Relaxed);
    }
}

impl Clone for Guess {
    fn clone(&self) -> Self {
        Self(self.get().into())
    }
}

impl Deref for Editor {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Editor {
    /// Starts on a copy of the function.
    pub fn new(function: &Function) -> Self {
        // Following the copy's links is quicker, since it is in the cache.
        let function = function.with_room();
        Self {
            uses: UseLists::new(&function),
            function,
            room: SecondaryMap::new(),
            orphans: Vec::new(),
            revision: 0,
            graph_revision: 0,
            last_graph_revision: Arc::default(),
            last_phi_entry: Guess::default(),
        }
    }

    /// The function as edited, if it passes [`Self::check`].
    ///
    /// # Errors
    /// The first use that a removal left.
    pub fn into_function(mut self) -> Result<Function, LeftUse> {
        self.check().map(|()| self.function)
    }

    /// The function as edited, with `poison` for any use that a removal left.
    #[deprecated(note = "use `into_function`, which reports such a use")]
    pub fn finish(self) -> Function {
        self.function
    }

    /// Whether every use that a removal has left since the last check is gone, or is in code that cannot run.
    ///
    /// # Errors
    /// The first that is not.
    pub fn check(&mut self) -> Result<(), LeftUse> {
        find_left_use(&self.function, &std::mem::take(&mut self.orphans)).map_or(Ok(()), Err)
    }

    /// Starts at 0 and rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Rises with every change to the blocks or edges, so an analysis of the graph knows when it is stale.
    /// Clones never give one number to different graphs.
    pub fn graph_revision(&self) -> u64 {
        self.graph_revision
    }

    pub(super) fn touch(&mut self, graph: bool) {
        self.revision += 1;
        if graph {
            self.graph_revision = self.last_graph_revision.fetch_add(1, Ordering::Relaxed) + 1;
        }
    }

    /// The uses of an instruction or a parameter, but for debug records; for a block, the edges into it.
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + '_ {
        self.uses.iter(&self.function, value.into(), Kind::Main)
    }

    /// The length of [`Self::uses`], in constant time.
    pub fn use_count(&self, value: impl Into<Value>) -> usize {
        self.uses.count(value.into(), Kind::Main)
    }

    /// The debug records' uses of an instruction or a parameter.
    pub fn debug_uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + '_ {
        self.uses.iter(&self.function, value.into(), Kind::Side)
    }

    /// If the operand is a branch's target, no phi is repaired: see [`Self::redirect_edge`].
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>) {
        let (value, old) = (value.into(), self.operand(inst, index));
        if value != old {
            let slot = self.function.insts[inst].operands.start as usize + index;
            self.uses.unlink(&self.function, inst, slot);
            self.function.operands[slot] = value;
            self.uses.link(&self.function, inst, slot);
            self.touch(value.block().is_some() && self.op(inst).is_terminator());
        }
    }

    /// Gives an instruction another operation and operands, keeping its name, type, flags and attachments.
    /// No phi is repaired: see [`Self::replace_terminator`].
    pub fn rewrite(&mut self, inst: Inst, op: Op, operands: &[Value]) {
        if op == self.op(inst) && operands == self.operands(inst) {
            return;
        }
        self.touch(op.is_terminator() || self.op(inst).is_terminator());
        self.truncate_operands(inst, 0);
        self.function.insts[inst].op = op;
        self.push_operands(inst, operands);
    }

    pub(super) fn truncate_operands(&mut self, inst: Inst, len: usize) {
        let slots = self.function.insts[inst].operands;
        slots.range().skip(len).for_each(|slot| self.uses.unlink(&self.function, inst, slot));
        self.room[inst] = self.room[inst].max(slots.len);
        self.function.insts[inst].operands.len = len as u32;
        self.touch(false);
    }

    pub(super) fn push_operands(&mut self, inst: Inst, more: &[Value]) {
        let mut slots = self.function.insts[inst].operands;
        let mut first_unlinked = slots.len as usize;
        let len = slots.len + more.len() as u32;
        let ends_pool = (slots.start + self.room[inst]) as usize == self.function.operands.len();
        if len > self.room[inst] && self.room[inst] > 0 && ends_pool {
            self.function.operands.resize((slots.start + len) as usize, Metadata::NULL.into());
            self.room[inst] = len;
        } else if len > self.room[inst].max(slots.len) {
            slots.range().for_each(|slot| self.uses.unlink(&self.function, inst, slot));
            let (pool, room) = (&mut self.function.operands, len.max(2 * slots.len));
            let start = pool.len();
            pool.extend_from_within(slots.range());
            pool.resize(start + room as usize, Metadata::NULL.into());
            (slots.start, self.room[inst], first_unlinked) = (start as u32, room, 0);
        }
        self.function.operands[slots.range().end..][..more.len()].copy_from_slice(more);
        slots.len = len;
        self.function.insts[inst].operands = slots;
        slots.range().skip(first_unlinked).for_each(|slot| self.uses.link(&self.function, inst, slot));
        self.touch(false);
    }

    /// Replaces all the flags.
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        if self.flags(inst) != flags {
            self.function.insts[inst].flags = flags;
            self.touch(false);
        }
    }

    /// Adds, replaces or, with `None`, removes an attachment.
    pub fn set_attachment(&mut self, inst: Inst, kind: Symbol, node: Option<Metadata>) {
        if self.attachment(inst, kind) == node {
            return;
        }
        let mut all = self.attachments(inst).to_vec();
        let at = all.iter().position(|old| old.kind == kind);
        all.retain(|old| old.kind != kind);
        if let Some(node) = node {
            all.insert(at.unwrap_or(all.len()), Attachment { kind, node, span: Span::default() });
        }
        self.set_attachments(inst, &all);
    }

    /// Replaces all the attachments, `!dbg` included.
    pub fn set_attachments(&mut self, inst: Inst, attachments: &[Attachment]) {
        if self.attachments(inst) != attachments {
            let pool = &mut self.function.attachments;
            self.function.insts[inst].attachments = Slots::from(pool.len()..pool.len() + attachments.len());
            pool.extend_from_slice(attachments);
            self.touch(false);
        }
    }

    /// Wishes another name for an instruction's result. The printer makes it unique.
    pub fn set_name(&mut self, inst: Inst, name: Name) {
        self.function.insts[inst].identity.rename(Some(name));
        self.touch(false);
    }

    /// The function's attributes, linkage and so on. Its name must stay, and its type changes with its parameters.
    pub fn header_mut(&mut self) -> &mut Global {
        self.touch(false);
        &mut self.function.header
    }

    /// The callee for a call of an intrinsic with this type. It is declared on commit, unless it already is.
    pub fn want_intrinsic(&mut self, types: &TypeTable, intrinsic: Intrinsic, function_type: Type) -> Option<Value> {
        let declaration = intrinsic.entry()?.declare(types, function_type)?;
        let callee = self.context().constant(declaration.pointer_type(), ConstantKind::Global(declaration.name));
        self.want_global(declaration);
        Some(callee.into())
    }

    /// Asks for a declaration or a variable. It is added on commit, unless the module has a global of that name.
    pub fn want_global(&mut self, global: Global) {
        if self.function.wanted_globals.iter().all(|wanted| wanted.name != global.name) {
            self.function.wanted_globals.push(global);
        }
    }

    /// Replaces an instruction's or a parameter's uses, those in debug records too.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        self.replace_uses_where(old, new, |_, _| true);
    }

    /// Replaces the uses that a predicate picks.
    pub fn replace_uses_where(
        &mut self,
        old: impl Into<Value>,
        new: impl Into<Value>,
        mut test: impl FnMut(&Self, Use) -> bool,
    ) {
        let (old, new) = (old.into(), new.into());
        let chosen: Vec<Use> = self.uses(old).chain(self.debug_uses(old)).filter(|&found| test(self, found)).collect();
        chosen.into_iter().rev().for_each(|found| self.set_operand(found.inst, found.index, new));
    }

    /// Replaces an instruction's uses and removes it.
    pub fn replace(&mut self, inst: Inst, value: impl Into<Value>) {
        self.replace_uses(inst, value);
        self.erase(inst);
    }

    /// Removes an instruction. A debug record that names it gets `poison`. So does any other use, but that is a mistake
    /// unless it is gone or unreachable by the next [`Self::check`]. If it is a terminator, no phi is repaired.
    pub fn erase(&mut self, inst: Inst) {
        self.truncate_operands(inst, 0);
        self.orphan_uses(inst.into());
        self.function.unlink_inst(inst);
        self.touch(self.op(inst).is_terminator());
    }

    /// Removes an instruction. Any use that is left, as in a debug record or dead code, becomes `poison`.
    /// If it is a terminator, no phi is repaired.
    #[deprecated(note = "use `erase`, or `replace` with `poison` where that is meant")]
    pub fn remove(&mut self, inst: Inst) {
        self.replace(inst, self.context().poison(self.ty(inst)));
    }

    pub(super) fn orphan_uses(&mut self, value: Value) {
        if self.use_count(value) + self.uses.count(value, Kind::Side) > 0 {
            let uses = self.uses.iter(&self.function, value, Kind::Main);
            self.orphans.extend(uses.map(|at| Orphan::new(&self.function, at.inst, at.index)));
            self.replace_uses(value, self.context().poison(self.ty(value)));
        }
    }

    /// The old result counts as erased, with what was said about it.
    pub(super) fn change_result(&mut self, inst: Inst, ty: Type) {
        self.orphan_uses(inst.into());
        self.set_flags(inst, Flags::empty());
        let context = self.context();
        let stays = |attachment: &Attachment| context.attachment_row(attachment.kind).broken == Broken::Nothing;
        self.set_attachments(inst, &self.attachments(inst).iter().copied().filter(stays).collect::<Vec<_>>());
        let data = &mut self.function.insts[inst];
        data.ty = ty;
        data.identity.rename(data.identity.name().filter(|_| ty != Type::VOID));
    }

    /// The block, and the instruction to go before.
    fn find(&self, position: Position) -> (Block, Option<Inst>) {
        match position {
            Position::Before(inst) => (self.block_of(inst), Some(inst)),
            Position::After(inst) => (self.block_of(inst), self.next_inst(inst)),
            Position::Start(block) => (block, self.first_inst(block)),
            Position::End(block) => (block, self.terminator(block)),
            Position::AfterPhis(block) => {
                let is_fixed = |op: Op| op == Op::Phi || op.is_pad() && !op.is_terminator();
                (block, self.insts(block).find(|&inst| !is_fixed(self.op(inst))))
            }
        }
    }

    /// If it is a terminator, no phi is repaired.
    pub fn insert(&mut self, position: Position, new: NewInst<'_>) -> Inst {
        let (block, before) = self.find(position);
        let neighbour = new.like.or(before).or(self.last_inst(block));
        let span = neighbour.map_or(self.label_span(block), |inst| self.span(inst));
        let mut data = InstData { flags: new.flags, ..InstData::new(new.op, new.ty, span, Origin::New) };
        data.identity.rename(new.name);
        let inst = self.add(block, before, data, new.operands);
        if let Some(like) = new.like.filter(|_| !new.op.is_debug()) {
            self.set_attachment(inst, Symbol::DBG, self.debug_location(like));
        }
        inst
    }

    /// Inserts a copy of one of this function's instructions, with the same operands, attachments and wished name.
    pub fn copy(&mut self, position: Position, original: Inst) -> Inst {
        let (block, before) = self.find(position);
        let data = InstData {
            operands: Slots::default(),
            identity: self.function.insts[original].identity.copied(),
            ..self.function.insts[original]
        };
        let operands = self.operands(original).to_vec();
        self.add(block, before, data, &operands)
    }

    fn add(&mut self, block: Block, before: Option<Inst>, data: InstData, operands: &[Value]) -> Inst {
        self.touch(data.op.is_terminator());
        let inst = self.function.insts.push(data);
        self.function.link_inst(inst, block, before);
        self.push_operands(inst, operands);
        inst
    }

    /// Its comments move with it.
    pub fn move_inst(&mut self, inst: Inst, position: Position) {
        let (block, before) = self.find(position);
        if before != Some(inst) && (block, before) != (self.block_of(inst), self.next_inst(inst)) {
            self.function.unlink_inst(inst);
            self.function.link_inst(inst, block, before);
            self.touch(self.op(inst).is_terminator());
        }
    }

    /// An empty block after another in the text, or a new entry block. The name is a wish.
    pub fn add_block(&mut self, name: Name, after: Option<Block>) -> Block {
        let near = after.or(self.blocks().next()).map_or_else(Span::default, |near| self.label_span(near));
        let block = self.function.blocks.push(BlockData::new(name, near, Origin::New));
        self.function.link_block(block, after);
        self.touch(true);
        block
    }

    /// Moves a block, other than the entry, in the text. No edge changes.
    pub fn move_block(&mut self, block: Block, after: Block) {
        if block != after && self.previous_block(block) != Some(after) {
            self.function.unlink_block(block);
            self.function.link_block(block, Some(after));
            self.touch(false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Snapshot};

    #[test]
    fn clones_never_share_a_graph_revision_for_different_graphs() {
        let snapshot = Snapshot::parse("define void @f() {\n  ret void\n}\n", Options::default());
        let mut editor = Editor::new(&snapshot.modules()[0].functions().next().unwrap());
        let mut clone = editor.clone();
        editor.add_block(Name::Number(1), None);
        clone.add_block(Name::Number(1), Some(clone.entry()));
        assert_ne!(editor.graph_revision(), clone.graph_revision());
    }
}
