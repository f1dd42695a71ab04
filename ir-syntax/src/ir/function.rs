//! A function's body. It is read here and changed only through `edit::Editor`.

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};

use super::{
    Attachment, CallInfo, Const, Constant, ConstantKind, Context, Flags, Global, Metadata, Name, Op, Signature, Symbol,
    Type,
};
use crate::Span;

/// An instruction. Its id stays the same through every edit, and is never used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block. Its id stays the same through every edit, and is never used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(Inst),
    Param(u32),
    Const(Const),
    Block(Block),
    Metadata(Metadata),
}

impl Value {
    /// The instruction, if this is one's result.
    pub fn inst(self) -> Option<Inst> {
        if let Self::Inst(inst) = self { Some(inst) } else { None }
    }

    /// The block, if this is a label.
    pub fn block(self) -> Option<Block> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    /// The constant, if this is one. So is the address of a global.
    pub fn constant(self) -> Option<Const> {
        if let Self::Const(constant) = self { Some(constant) } else { None }
    }

    /// The metadata, if this is a `metadata` operand.
    pub fn metadata(self) -> Option<Metadata> {
        if let Self::Metadata(metadata) = self { Some(metadata) } else { None }
    }

    /// Whether it is written `%name`.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Inst(_) | Self::Param(_) | Self::Block(_))
    }
}

macro_rules! value_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Value {
            fn from(inner: $kind) -> Self {
                Self::$kind(inner)
            }
        }
    )*};
}

value_from!(Inst, Const, Block, Metadata);

/// Where an instruction or a block comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is in the text, and owns the comments around it.
    Source,
    /// A pass copied it. Its span is its original's.
    Copy,
    /// A pass made it. Its span is that of what it was made next to.
    New,
}

/// A parameter of a [`Function`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Param {
    pub name: Name,
    pub ty: Type,
    /// The name, or an empty span where it would be.
    pub span: Span,
}

/// `[ value, block ]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhiEntry {
    pub value: Value,
    pub block: Block,
}

/// A run of entries in one of a function's pools.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slots {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Slots {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl From<Range<usize>> for Slots {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct InstData {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    pub(crate) ty: Type,
    pub(crate) name: Option<Name>,
    pub(crate) operands: Slots,
    pub(crate) attachments: Slots,
    pub(crate) block: PackedOption<Block>,
    pub(crate) previous: PackedOption<Inst>,
    pub(crate) next: PackedOption<Inst>,
    pub(crate) span: Span,
    /// The length of the `%name` at the start of the span; 0 if none is written.
    pub(crate) name_len: u32,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockData {
    pub(crate) name: Name,
    pub(crate) first: PackedOption<Inst>,
    pub(crate) last: PackedOption<Inst>,
    pub(crate) previous: PackedOption<Block>,
    pub(crate) next: PackedOption<Block>,
    /// The label with its colon, or an empty span where it would be.
    pub(crate) span: Span,
    pub(crate) origin: Origin,
    pub(crate) removed: bool,
}

/// A function with a body.
#[derive(Clone)]
pub struct Function {
    pub(crate) context: Arc<Context>,
    pub(crate) header: Global,
    pub(crate) params: Vec<Param>,
    pub(crate) insts: PrimaryMap<Inst, InstData>,
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    pub(crate) first_block: PackedOption<Block>,
    pub(crate) last_block: PackedOption<Block>,
    pub(crate) operands: Vec<Value>,
    /// Parallel to the start of `operands`: where the parsed ones are written.
    pub(crate) operand_spans: Arc<[Span]>,
    pub(crate) attachments: Vec<Attachment>,
    /// From the opening brace to the closing one.
    pub(crate) body_span: Span,
    pub(crate) use_list_orders: Vec<Span>,
    /// No mistake in the text hides an edge or confuses two names, so phis and dominance can be judged.
    pub(crate) graph_is_known: bool,
    /// Globals that a pass wants in the module, such as an intrinsic's declaration.
    pub(crate) wanted_globals: Vec<Global>,
}

impl Function {
    /// A copy that can grow by half before its pools must move.
    pub(crate) fn with_room(&self) -> Self {
        fn roomy<T: Clone>(pool: &[T]) -> Vec<T> {
            let mut copy = Vec::with_capacity(pool.len() + pool.len() / 2);
            copy.extend_from_slice(pool);
            copy
        }
        Self {
            context: self.context.clone(),
            header: self.header.clone(),
            params: self.params.clone(),
            insts: roomy(self.insts.values().as_slice()).into(),
            blocks: roomy(self.blocks.values().as_slice()).into(),
            operands: roomy(&self.operands),
            operand_spans: self.operand_spans.clone(),
            attachments: roomy(&self.attachments),
            use_list_orders: self.use_list_orders.clone(),
            wanted_globals: self.wanted_globals.clone(),
            ..*self
        }
    }

    pub(crate) fn new(context: Arc<Context>, header: Global, params: Vec<Param>) -> Self {
        Self {
            context,
            header,
            params,
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            first_block: None.into(),
            last_block: None.into(),
            operands: Vec::new(),
            operand_spans: Arc::default(),
            attachments: Vec::new(),
            body_span: Span::default(),
            use_list_orders: Vec::new(),
            graph_is_known: true,
            wanted_globals: Vec::new(),
        }
    }

    /// What its types, constants and names are handles into.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Everything before the opening brace.
    pub fn header(&self) -> &Global {
        &self.header
    }

    /// What follows its `@`.
    pub fn name(&self) -> Name {
        self.header.name
    }

    /// The part of the header that only functions have.
    pub fn signature(&self) -> &Signature {
        self.header.signature().expect("a function's header has a signature")
    }

    /// In order: [`Value::Param`] counts them.
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// The type that it returns, which may be `void`.
    pub fn result_type(&self) -> Type {
        self.context.function_parts(self.header.value_type).0
    }

    /// What passes have asked to be added to the module with it.
    pub fn wanted_globals(&self) -> &[Global] {
        &self.wanted_globals
    }

    /// From the opening brace to the closing one.
    pub fn body_span(&self) -> Span {
        self.body_span
    }

    /// One more than the highest instruction id, removed ones included: the size of a side table.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest block id, removed ones included: the size of a side table.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// The first block. Even a function that did not parse has one.
    pub fn entry(&self) -> Block {
        self.first_block.expect("a function has an entry block")
    }

    /// The blocks, in text order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        successors(self.first_block.expand(), |&block| self.next_block(block))
    }

    /// The block below this one in the text.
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

    /// For a new block this is a wish: the printer makes it unique.
    pub fn block_name(&self, block: Block) -> Name {
        self.blocks[block].name
    }

    /// The label with its colon, or an empty span at the first instruction of a block that has none.
    pub fn label_span(&self, block: Block) -> Span {
        self.blocks[block].span
    }

    /// Whether the block was written, copied or made.
    pub fn block_origin(&self, block: Block) -> Origin {
        self.blocks[block].origin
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
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// `None` for an empty block. It need not be a terminator.
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    /// `None` at the end of its block.
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    /// `None` at the start of its block.
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The phis at the start of a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self.insts(block).take_while(|&inst| self.op(inst) == Op::Phi)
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
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&last| self.op(last).is_terminator())
    }

    /// The target of each edge that leaves the block, in operand order. A block may come several times.
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        let operands = self.terminator(block).map_or(&[][..], |last| self.operands(last));
        operands.iter().filter_map(|operand| operand.block())
    }

    /// Whether the instruction is still in a block.
    pub fn has_inst(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    /// # Panics
    /// If the instruction was removed.
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is in a block")
    }

    /// What the instruction does.
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].op
    }

    /// Its `nsw`, `exact`, `fast` and the like.
    pub fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst].flags
    }

    /// Whether the instruction was written, copied or made.
    pub fn origin(&self, inst: Inst) -> Origin {
        self.insts[inst].origin
    }

    /// From the instruction's name to its last attachment.
    pub fn span(&self, inst: Inst) -> Span {
        self.insts[inst].span
    }

    /// In the order that [`Op`] gives for each operation.
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.operands[self.insts[inst].operands.range()]
    }

    /// One of [`Self::operands`].
    ///
    /// # Panics
    /// If there are not so many.
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// Where an operand's value is written, without its type. Meaningful in a function as parsed.
    pub fn operand_span(&self, inst: Inst, index: usize) -> Span {
        let slot = self.insts[inst].operands.start as usize + index;
        self.operand_spans.get(slot).copied().unwrap_or(self.span(inst))
    }

    /// Its `!dbg`, `!tbaa` and the like.
    pub fn attachments(&self, inst: Inst) -> &[Attachment] {
        &self.attachments[self.insts[inst].attachments.range()]
    }

    /// The node attached as `!kind`.
    pub fn attachment(&self, inst: Inst, kind: Symbol) -> Option<Metadata> {
        self.attachments(inst).iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// The `!dbg` of an instruction, or the location of a debug record.
    pub fn debug_location(&self, inst: Inst) -> Option<Metadata> {
        match self.op(inst) {
            Op::Debug(_) => self.operands(inst).last()?.metadata(),
            _ => self.attachment(inst, Symbol::DBG),
        }
    }

    /// [`Type::UNKNOWN`] for what a broken statement defines.
    pub fn ty(&self, value: impl Into<Value>) -> Type {
        match value.into() {
            Value::Inst(inst) => self.insts[inst].ty,
            Value::Param(index) => self.params[index as usize].ty,
            Value::Const(constant) => self.context[constant].ty,
            Value::Block(_) => Type::LABEL,
            Value::Metadata(_) => Type::METADATA,
        }
    }

    /// The name of a local. For a new one this is a wish: the printer makes it unique.
    pub fn value_name(&self, value: impl Into<Value>) -> Option<Name> {
        match value.into() {
            Value::Inst(inst) => self.insts[inst].name,
            Value::Param(index) => Some(self.params[index as usize].name),
            Value::Block(block) => Some(self.block_name(block)),
            Value::Const(_) | Value::Metadata(_) => None,
        }
    }

    /// Where a local's name is written in its definition; an empty span if the name is implied.
    pub fn definition_span(&self, value: impl Into<Value>) -> Option<Span> {
        match value.into() {
            Value::Inst(inst) => {
                let data = &self.insts[inst];
                Some(Span::new(data.span.start, data.span.start + data.name_len))
            }
            Value::Param(index) => Some(self.params[index as usize].span),
            Value::Block(block) => {
                let label = self.label_span(block);
                Some(Span::new(label.start, label.end - u32::from(!label.is_empty())))
            }
            Value::Const(_) | Value::Metadata(_) => None,
        }
    }

    /// What a constant operand holds.
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        Some(&self.context[value.constant()?])
    }

    /// The value of a constant integer of up to 128 bits, sign-extended.
    pub fn signed_constant(&self, value: Value) -> Option<i128> {
        self.constant(value)?.as_signed()
    }

    /// The value of a constant integer of up to 128 bits, zero-extended.
    pub fn unsigned_constant(&self, value: Value) -> Option<u128> {
        self.constant(value)?.as_unsigned()
    }

    /// The operation and operands of the instruction that defines `value`.
    pub fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        value.inst().map(|inst| (self.op(inst), self.operands(inst)))
    }

    /// In the order written. A block comes once for each of its edges.
    pub fn phi_entries(&self, phi: Inst) -> impl Iterator<Item = PhiEntry> + '_ {
        let pairs = self.operands(phi).chunks_exact(2);
        pairs.filter_map(|pair| Some(PhiEntry { value: pair[0], block: pair[1].block()? }))
    }

    /// The condition and the two targets of a conditional `br`.
    pub fn conditional_branch(&self, inst: Inst) -> Option<(Value, Block, Block)> {
        match (self.op(inst), self.operands(inst)) {
            (Op::Br, &[condition, Value::Block(yes), Value::Block(no)]) => Some((condition, yes, no)),
            _ => None,
        }
    }

    /// The target of a `br label`.
    pub fn jump_target(&self, inst: Inst) -> Option<Block> {
        match (self.op(inst), self.operands(inst)) {
            (Op::Br, &[Value::Block(target)]) => Some(target),
            _ => None,
        }
    }

    /// The cases of a `switch`, without its default.
    pub fn switch_cases(&self, switch: Inst) -> impl Iterator<Item = (Const, Block)> + '_ {
        let pairs = self.operands(switch).chunks_exact(2).skip(1);
        pairs.filter_map(|pair| Some((pair[0].constant()?, pair[1].block()?)))
    }

    /// `None` unless it is a `call`, `invoke` or `callbr`.
    pub fn call_info(&self, inst: Inst) -> Option<&CallInfo> {
        Some(&self.context[self.op(inst).call()?])
    }

    /// The arguments of a call, without its callee and bundles; none for another instruction.
    pub fn call_args(&self, inst: Inst) -> &[Value] {
        self.call_info(inst).map_or(&[], |info| &self.operands(inst)[1..=info.arg_attributes.len()])
    }

    /// The global that a call names directly. Its type need not be the call's.
    pub fn callee(&self, inst: Inst) -> Option<Name> {
        self.op(inst).call()?;
        match self.constant(self.operand(inst, 0))?.kind {
            ConstantKind::Global(name) => Some(name),
            _ => None,
        }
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

impl InstData {
    /// An instruction that is in no block, with no name, operands or attachments yet.
    pub(crate) fn new(op: Op, ty: Type, span: Span, origin: Origin) -> Self {
        Self {
            op,
            flags: Flags::empty(),
            ty,
            name: None,
            operands: Slots::default(),
            attachments: Slots::default(),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            span,
            name_len: 0,
            origin,
        }
    }
}

impl BlockData {
    pub(crate) fn new(name: Name, span: Span, origin: Origin) -> Self {
        let (first, last, previous, next) = (None.into(), None.into(), None.into(), None.into());
        Self { name, first, last, previous, next, span, origin, removed: false }
    }
}
