//! Reading one instruction: its operation, operands and attachments.

use super::{Function, Origin};
use crate::Span;
use crate::ir::{Attachment, Block, CallInfo, Const, ConstantKind, Flags, Inst, Metadata, Name, Op, Symbol, Value};

/// `[ value, block ]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhiEntry {
    pub value: Value,
    pub block: Block,
}

impl Function {
    /// What the instruction does.
    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].op
    }

    /// Its `nsw`, `exact`, `fast` and the like.
    #[inline]
    pub fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst].flags
    }

    /// Whether the instruction was written, copied or made.
    pub fn origin(&self, inst: Inst) -> Origin {
        self.insts[inst].identity.origin()
    }

    /// From the instruction's name to its last attachment.
    #[inline]
    pub fn span(&self, inst: Inst) -> Span {
        self.insts[inst].span
    }

    /// In the order that [`Op`] gives for each operation.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.operands[self.insts[inst].operands.range()]
    }

    /// One of [`Self::operands`].
    ///
    /// # Panics
    /// If there are not so many.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// Where an operand's value is written, without its type. Meaningful in a function as parsed.
    #[inline]
    pub fn operand_span(&self, inst: Inst, index: usize) -> Span {
        let slot = self.insts[inst].operands.start as usize + index;
        self.operand_spans.get(slot).unwrap_or(self.span(inst))
    }

    /// Its `!dbg`, `!tbaa` and the like.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> &[Attachment] {
        &self.attachments[self.insts[inst].attachments.range()]
    }

    /// The node attached as `!kind`.
    #[inline]
    pub fn attachment(&self, inst: Inst, kind: Symbol) -> Option<Metadata> {
        self.attachments(inst).iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// The `!dbg` of an instruction, or the location of a debug record.
    #[inline]
    pub fn debug_location(&self, inst: Inst) -> Option<Metadata> {
        match self.op(inst) {
            Op::Debug(_) => self.operands(inst).last()?.metadata(),
            _ => self.attachment(inst, Symbol::DBG),
        }
    }

    /// The operation and operands of the instruction that defines `value`.
    #[inline]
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
    #[inline]
    pub fn call_info(&self, inst: Inst) -> Option<&CallInfo> {
        Some(&self.context[self.op(inst).call()?])
    }

    /// The arguments of a call, without its callee and bundles; none for another instruction.
    pub fn call_args(&self, inst: Inst) -> &[Value] {
        self.call_info(inst).map_or(&[], |info| &self.operands(inst)[1..=info.arg_attributes.len()])
    }

    /// The global that a call names directly. Its type need not be the call's.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<Name> {
        self.op(inst).call()?;
        match self.constant(self.operand(inst, 0))?.kind {
            ConstantKind::Global(name) => Some(name),
            _ => None,
        }
    }
}
