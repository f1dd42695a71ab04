//! A function's body. It is read here and changed only through `edit::Editor`.

mod instructions;
mod order;
mod records;
mod spans;

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;

pub use self::instructions::PhiEntry;
pub use self::records::Origin;
pub(crate) use self::records::{BlockData, Identity, InstData, Slots};
pub(crate) use self::spans::Spans;
use super::{Attachment, Block, Constant, Context, Global, Inst, Name, Signature, Type, Value};
use crate::Span;

/// A parameter of a [`Function`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Param {
    pub name: Name,
    pub ty: Type,
    /// The name, or an empty span where it would be.
    pub span: Span,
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
    pub(crate) operand_spans: Spans,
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
    /// The capacity for a table that has so many entries when editing starts: it can grow by half before it must move.
    pub(crate) fn room_for(len: usize) -> usize {
        len + len / 2
    }

    /// A copy to edit.
    pub(crate) fn with_room(&self) -> Self {
        fn roomy<T: Copy>(pool: &[T]) -> Vec<T> {
            let mut copy = Vec::with_capacity(Function::room_for(pool.len()));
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
            operand_spans: Spans::Packed(Arc::default()),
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

    /// [`Type::UNKNOWN`] for what a broken statement defines.
    #[inline]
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
            Value::Inst(inst) => self.insts[inst].identity.name(),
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
                Some(Span::new(data.span.start, data.span.start + data.identity.written_len()))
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
    #[inline]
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
}
