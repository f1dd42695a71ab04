//! Builds a function from its statements.

use super::input::At;
use super::literals::{Form, Literal};
use super::state::State;
use crate::ir::{
    Block, BlockData, Flags, Function, Global, Identity, InstData, Name, Op, Origin, Param, Spans, Type, Value,
};
use crate::item::without_slack;
use crate::lex::Token;
use crate::resolve::locals::{Locals, PendingUse};
use crate::{Code, Diagnostic, Span, TextEdit};

/// An instruction, apart from its operands and its name.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub(super) op: Op,
    pub(super) flags: Flags,
    /// The result's type, if the operands do not imply it.
    pub(super) ty: Option<Type>,
}

impl Draft {
    pub(super) fn new(op: Op) -> Self {
        Self { op, flags: Flags::empty(), ty: None }
    }

    pub(super) fn flagged(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    pub(super) fn typed(self, ty: Type) -> Self {
        Self { ty: Some(ty), ..self }
    }
}

/// A function whose closing brace has not come yet.
pub(super) struct OpenFunction {
    function: Function,
    locals: Locals,
    /// The block that still lacks its terminator.
    block: Option<Block>,
}

/// Sums of one byte each let the processor take many tokens at a time.
fn count(kinds: &[Token], is_counted: impl Fn(Token) -> bool) -> usize {
    let few = |kinds: &[Token]| kinds.iter().fold(0u8, |sum, &kind| sum.wrapping_add(is_counted(kind).into()));
    kinds.chunks(128).map(|kinds| usize::from(few(kinds))).sum()
}

impl State {
    #[inline]
    pub(super) fn push_value(&mut self, value: Value, span: Span) {
        self.body.operands.push(value);
        self.body.spans.push(span);
    }

    pub(super) fn push_operand(&mut self, ty: Type, literal: Literal) {
        if let Form::Token(at) = literal.form {
            return self.push_token(ty, at);
        }
        let span = literal.span;
        let value = self.constant(ty, literal).into();
        self.body.types.push(ty);
        self.push_value(value, span);
    }

    /// An operand that is one token.
    pub(super) fn push_token(&mut self, ty: Type, at: At) {
        let value = if self.kind(at) == Token::Local {
            let (slot, name) = (self.body.operands.len() as u32, self.name(at));
            self.body.pending.push(PendingUse { slot, name, ty });
            Value::Param(u32::MAX)
        } else {
            self.constant_of_token(ty, at).into()
        };
        self.body.types.push(ty);
        self.push_value(value, self.span(at));
    }

    /// A parameter with no name takes the next number. `intact` is false if the header did not parse.
    pub(super) fn open_function(
        &mut self,
        header: Global,
        params: &[(Option<Name>, Type, Span)],
        intact: bool,
    ) -> OpenFunction {
        // An item's tokens say how much room its function needs. Several on one line share an item, and count them once.
        let kinds = if self.item.entities.is_empty() { &self.tokens.kinds[..] } else { &[] };
        let insts = count(kinds, Token::is_opcode) + count(kinds, |kind| kind == Token::DebugRecord)
            - count(kinds, |kind| matches!(kind, Token::Tail | Token::MustTail | Token::NoTail));
        let blocks = count(kinds, |kind| kind == Token::Label) + 1;
        let mut locals = Locals::with_capacity(count(kinds, |kind| kind == Token::LocalDef) + blocks + params.len());
        self.body.clear();
        self.body.reserve(insts + count(kinds, |kind| kind == Token::Local));
        let params = (0..).zip(params).map(|(index, &(name, ty, span))| Param {
            name: locals.define(name, Value::Param(index), span),
            ty,
            span,
        });
        let mut function = Function::new(self.context.clone(), header, params.collect());
        function.insts.reserve_exact(insts);
        function.blocks.reserve_exact(blocks);
        if !intact {
            locals.distrust_everything();
        }
        OpenFunction { function, locals, block: None }
    }

    pub(super) fn add_label(&mut self, open: &mut OpenFunction, label: At) {
        self.end_block(open);
        let name = self.name(label);
        open.start_block(Some(name), self.span(label));
    }

    /// Reports the open block, if there is one, for lacking a terminator.
    fn end_block(&mut self, open: &mut OpenFunction) {
        let Some(block) = open.block.take() else { return };
        let function = &mut open.function;
        function.graph_is_known = false;
        let last = function.last_inst(block);
        if function.insts(block).any(|inst| matches!(function.op(inst), Op::Invalid { .. })) {
            return;
        }
        let name = self.context.show_name('%', function.block_name(block));
        let message = format!("block `{name}` ends without a terminator, such as `br` or `ret`");
        let span = last.map_or(function.label_span(block), |last| function.span(last));
        self.error(Code::MissingTerminator, span, message);
    }

    pub(super) fn add_instruction(&mut self, open: &mut OpenFunction, name: Option<At>, draft: Draft, span: Span) {
        self.check_flags(draft.op, draft.flags, span);
        if let Some(call) = draft.op.call().filter(|_| open.function.header.value_type != Type::UNKNOWN) {
            let must_forward = self.context[call].tail == Some(crate::ir::TailKind::MustTail)
                && self.context.function_parts(open.function.header.value_type).2;
            if must_forward != self.body.forwards_arguments {
                self.error(
                    Code::InvalidCall,
                    span,
                    "the arguments end in `...` exactly when the call is `musttail` in a variadic function",
                );
            }
        }
        if let (Op::Debug(_), Some(attachment)) = (draft.op, self.body.attachments.get(self.body.first_attachment)) {
            self.error(Code::Syntax, attachment.span, "a debug record has no attachments");
        }
        let ty = draft.ty.unwrap_or_else(|| self.types.result_type(draft.op, &self.body.types));
        let ty = self.with_pointee(draft.op, ty, self.body.current_operands().iter().skip(1).map(|it| it.constant()));
        let op = self.normalize_call(draft.op);
        if let Op::Debug(record) = op {
            let first =
                if record.intrinsic { &mut self.item.first_debug_call } else { &mut self.item.first_debug_record };
            first.get_or_insert(span);
        }
        let mut data = InstData::new(op, ty, span, Origin::Source);
        data.flags = draft.flags;
        data.operands = (self.body.first_operand..self.body.operands.len()).into();
        data.attachments = (self.body.first_attachment..self.body.attachments.len()).into();
        if matches!(op, Op::Invalid { .. }) {
            self.body.drop_statement();
            data = InstData::new(op, if name.is_some() { Type::UNKNOWN } else { Type::VOID }, span, Origin::Source);
        }
        self.body.end_statement();
        let written = name.map(|at| (self.name(at), self.span(at)));
        if let (Some(at), Type::VOID) = (name, data.ty) {
            let message = format!("this `{}` has no result, so it cannot have a name", op.name());
            let removal = TextEdit::delete(Span::new(span.start, self.span(at + 2).start));
            let error = Diagnostic::error(Code::NamedVoid, self.span(at), message);
            self.item.diagnostics.push(error.with_fix("Remove the name", [removal]));
            data.ty = Type::UNKNOWN;
        }
        open.append(data, written);
    }

    /// A statement that did not parse still defines its name, and excuses the names in it from being undefined.
    pub(super) fn add_broken(&mut self, open: &mut OpenFunction, start: At, end: At) {
        let name = (self.kind(start) == Token::LocalDef).then_some(start);
        let opcode = self.kind(if name.is_some() { start + 2 } else { start });
        let terminator = Token::TERMINATORS.contains(&opcode);
        if terminator || !opcode.is_opcode() {
            open.function.graph_is_known = false;
        }
        if name.is_none() {
            open.locals.distrust_numbers();
            // It may be a label without its colon, or a definition without its `=`.
            let bare = self.text(start).strip_prefix(b"%").unwrap_or(self.text(start));
            open.locals.excuse(self.context.name(bare));
        }
        self.add_instruction(open, name, Draft::new(Op::Invalid { terminator }), self.span_between(start, end));
    }

    pub(super) fn add_use_list_order(&mut self, open: &mut OpenFunction, span: Span) {
        self.body.drop_statement();
        open.function.use_list_orders.push(span);
    }

    pub(super) fn close_function(&mut self, mut open: OpenFunction, body_span: Span, closed: bool) -> Function {
        if closed {
            self.end_block(&mut open);
        } else {
            open.locals.distrust_everything();
        }
        if open.function.first_block.is_none() {
            if closed {
                self.error(Code::MissingTerminator, body_span, "a function's body needs at least one block");
            }
            open.start_block(None, Span::at(body_span.end));
            open.function.graph_is_known = false;
        }
        let OpenFunction { mut function, locals, .. } = open;
        (function.operands, function.attachments) = (self.body.operands.clone(), self.body.attachments.clone());
        (function.operand_spans, function.body_span) = (Spans::new(&self.body.spans), body_span);
        function.header.span = function.header.span.to(body_span);
        function.insts = without_slack(function.insts.into()).into();
        function.blocks = without_slack(function.blocks.into()).into();
        if let Some(gap) = locals.first_gap() {
            self.require(crate::dialect::Construct::NUMBER_GAP, gap);
        }
        locals.resolve(&mut function, &self.body.pending, &mut self.item.diagnostics);
        self.body.clear();
        function
    }
}

impl OpenFunction {
    fn start_block(&mut self, name: Option<Name>, span: Span) -> Block {
        let function = &mut self.function;
        let name_span = Span::new(span.start, span.end - u32::from(!span.is_empty()));
        let name = self.locals.define(name, function.blocks.next_key().into(), name_span);
        let block = function.blocks.push(BlockData::new(name, span, Origin::Source));
        function.link_block(block, function.last_block.expand());
        *self.block.insert(block)
    }

    #[inline]
    fn append(&mut self, mut data: InstData, written: Option<(Name, Span)>) {
        let block = self.block.unwrap_or_else(|| self.start_block(None, Span::at(data.span.start)));
        let inst = self.function.insts.next_key();
        if data.ty != Type::VOID {
            let span = written.map_or(Span::at(data.span.start), |(_, span)| span);
            let name = self.locals.define(written.map(|(name, _)| name), inst.into(), span);
            data.identity = Identity::new(Some(name), Origin::Source, span.len());
        }
        if data.op.is_terminator() {
            self.block = None;
        }
        self.function.insts.push(data);
        self.function.link_inst(inst, block, None);
    }
}
