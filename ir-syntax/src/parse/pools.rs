//! Where the operands and attachments of a function gather while it is parsed.

use crate::Span;
use crate::ir::{Attachment, Symbol, Type, Value};
use crate::resolve::locals::PendingUse;

/// The pools of the function being parsed. The current statement's entries are at their ends.
#[derive(Default)]
pub(super) struct Body {
    pub(super) operands: Vec<Value>,
    pub(super) spans: Vec<Span>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) pending: Vec<PendingUse>,
    /// The written type of each operand of the current statement.
    pub(super) types: Vec<Type>,
    pub(super) first_operand: usize,
    pub(super) first_attachment: usize,
    pub(super) first_pending: usize,
    pub(super) has_arg_list: bool,
    /// The latest call's arguments end in `...`.
    pub(super) forwards_arguments: bool,
}

impl Body {
    pub(super) fn clear(&mut self) {
        self.operands.clear();
        self.spans.clear();
        self.attachments.clear();
        self.pending.clear();
        self.forwards_arguments = false;
        self.end_statement();
    }

    pub(super) fn reserve(&mut self, operands: usize) {
        self.operands.reserve(operands);
        self.spans.reserve(operands);
        self.pending.reserve(operands);
    }

    pub(super) fn current_operands(&self) -> &[Value] {
        &self.operands[self.first_operand..]
    }

    pub(super) fn push_attachment(&mut self, attachment: Attachment) {
        self.attachments.push(attachment);
    }

    pub(super) fn end_statement(&mut self) {
        self.types.clear();
        (self.first_operand, self.first_attachment) = (self.operands.len(), self.attachments.len());
        (self.first_pending, self.has_arg_list) = (self.pending.len(), false);
    }

    pub(super) fn drop_statement(&mut self) {
        self.truncate_operands(self.first_operand);
        self.attachments.truncate(self.first_attachment);
        self.end_statement();
    }

    fn truncate_operands(&mut self, len: usize) {
        self.operands.truncate(len);
        self.spans.truncate(len);
        let kept = self.pending[self.first_pending..].partition_point(|pending| (pending.slot as usize) < len);
        self.pending.truncate(self.first_pending + kept);
    }

    /// Drops the callee and makes the `!dbg` the last operand, if that is the only attachment.
    pub(super) fn call_to_record(&mut self) -> bool {
        let &[Attachment { kind: Symbol::DBG, node, span }] = &self.attachments[self.first_attachment..] else {
            return false;
        };
        self.attachments.pop();
        self.operands.remove(self.first_operand);
        self.spans.remove(self.first_operand);
        self.pending[self.first_pending..].iter_mut().for_each(|pending| pending.slot -= 1);
        self.operands.push(node.into());
        self.spans.push(Span::new(span.start + "!dbg ".len() as u32, span.end));
        true
    }

    /// Leaves the callee, and `count` operands that are all `blank`.
    pub(super) fn blank_arguments(&mut self, count: usize, blank: Value) {
        let kept = self.first_operand + 1;
        self.truncate_operands(kept);
        self.operands.resize(kept + count, blank);
        self.spans.resize(kept + count, self.spans[kept - 1]);
    }
}
