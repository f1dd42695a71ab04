//! Arranged code: lines on real registers, and what stands between them.

use ir_syntax::ir;

use crate::codegen::low::BlockId;
use crate::codegen::machine::{Arg, Condition, Line, Test};
use crate::codegen::registers::Reg;
use crate::codegen::target::Isa;

/// What a statement serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Header,
    Label(ir::Block),
    Inst(ir::Inst),
}

pub(crate) struct Statement<O> {
    pub(crate) kind: Kind<O>,
    pub(crate) source: Source,
    /// The block whose runs it shares.
    pub(crate) block: BlockId,
}

pub(crate) enum Kind<O> {
    Line(Line<O>),
    /// The start of a block, or of an edge block's stub.
    Block(BlockId),
    /// A label that only tables name.
    Mark(u32),
    AlignLoop,
    /// What follows goes in the section for cold code.
    ColdPart,
    Unwinding(Unwinding),
}

/// What an unwinder must know from here on.
#[derive(Clone, Copy)]
pub(crate) enum Unwinding {
    /// The top of the frame is this far above the register.
    Top(Reg, i32),
    /// The caller's value of the register is at this offset from the top.
    Saved(Reg, i32),
    /// It is in the register itself.
    Unsaved(Reg),
    /// The return address has got its signature, or has lost it.
    SigningChanges,
    /// All this holds again at the next `Resume`.
    Remember,
    Resume,
}

/// The labels around the calls that unwind to one landing pad, with no other call among them.
#[derive(Clone, Copy)]
pub(crate) struct CallSite {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) pad: BlockId,
    pub(crate) action: usize,
    /// A call with no landing pad comes between the last site and this one.
    pub(crate) follows_call: bool,
}

pub(crate) struct Sequence<I: Isa> {
    pub(crate) statements: Vec<Statement<I::Opcode>>,
    pub(super) source: Source,
    pub(super) block: BlockId,
    pub(super) labels: u32,
    /// A copied tail serves the jump that it replaces.
    pub(super) keeps_source: bool,
}

impl<I: Isa> Sequence<I> {
    pub(crate) fn put(&mut self, kind: Kind<I::Opcode>) {
        self.statements.push(Statement { kind, source: self.source, block: self.block });
    }

    pub(crate) fn line(&mut self, opcode: impl Into<I::Opcode>, args: &[Arg]) {
        self.put(Kind::Line(Line::new(opcode, args)));
    }

    pub(crate) fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels - 1
    }

    pub(crate) fn define(&mut self, label: u32) {
        self.put(Kind::Line(Line::label(Arg::Label(label))));
    }

    pub(super) fn jump_if(&mut self, condition: Condition<I::Test>, target: Arg) {
        match condition {
            Condition::Is(test) => I::jump_if(self, test, target),
            Condition::Either(one, other) => [one, other].into_iter().for_each(|test| I::jump_if(self, test, target)),
            Condition::Both(one, other) => {
                let skip = self.label();
                I::jump_if(self, one.negated(), Arg::Label(skip));
                I::jump_if(self, other, target);
                self.define(skip);
            }
        }
    }

    pub(super) fn mark(&mut self) -> u32 {
        let label = self.label();
        self.put(Kind::Mark(label));
        label
    }
}
