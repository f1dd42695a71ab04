//! The function, block and instruction at a cursor.

use std::sync::Arc;

use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Block, Function, Inst, Type, Value};
use ir_syntax::{Located, Module, Snapshot, Span};

/// How far to look for the ends of the cursor's line.
const LINE_REACH: u32 = 4096;

#[derive(Clone, Copy)]
pub(crate) struct InFunction<'s> {
    pub(crate) module: &'s Module,
    pub(crate) function: Located<'s, Arc<Function>>,
    /// The cursor, counted as the function's spans are, and moved past any indentation.
    pub(crate) offset: u32,
}

/// The part of the cursor's line that is near it, without the line end.
pub(crate) fn line_around(snapshot: &Snapshot, offset: u32) -> Span {
    let before = snapshot.text(Span::new(offset.saturating_sub(LINE_REACH), offset));
    let after = snapshot.text(Span::new(offset, offset.saturating_add(LINE_REACH).min(snapshot.len())));
    let is_text = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
    Span::new(
        offset - before.iter().rev().take_while(is_text).count() as u32,
        offset + after.iter().take_while(is_text).count() as u32,
    )
}

/// The line end that the document uses.
pub(crate) fn newline(snapshot: &Snapshot) -> &'static str {
    let mut bytes = snapshot.chunks(snapshot.span()).flatten();
    match (bytes.find(|byte| matches!(byte, b'\n' | b'\r')), bytes.next()) {
        (Some(b'\r'), Some(b'\n')) => "\r\n",
        (Some(b'\r'), _) => "\r",
        _ => "\n",
    }
}

/// A span, grown to the ends of its first and last lines.
pub(crate) fn whole_lines(snapshot: &Snapshot, span: Span) -> Span {
    line_around(snapshot, span.start).to(line_around(snapshot, span.end))
}

impl<'s> InFunction<'s> {
    pub(crate) fn at(snapshot: &'s Snapshot, offset: u32) -> Option<Self> {
        let line = line_around(snapshot, offset);
        let indent = snapshot.text(line).iter().take_while(|byte| byte.is_ascii_whitespace()).count() as u32;
        let offset = offset.max(line.start + indent);
        let module = snapshot.module_at(offset)?;
        let function = module.function_at(offset).or_else(|| module.functions_in(line).next())?;
        Some(Self { module, function, offset: offset.saturating_sub(function.base()) })
    }

    /// The function that starts straight after the comment lines at the cursor, where an excerpt opens.
    fn under_comments(snapshot: &'s Snapshot, offset: u32) -> Option<Self> {
        let start = line_around(snapshot, offset).start;
        let text = snapshot.text(Span::new(start, snapshot.len().min(start + LINE_REACH)));
        let comments = text.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.starts_with(b";"));
        Self::at(snapshot, start + comments.map(|line| line.len() as u32).sum::<u32>())
    }

    /// A function that passes and back ends can take. The error is a sentence for the user.
    pub(crate) fn checked(snapshot: &'s Snapshot, offset: u32) -> Result<Self, String> {
        let here = Self::at(snapshot, offset).or_else(|| Self::under_comments(snapshot, offset));
        let here = here.ok_or("the cursor is not in a function's definition")?;
        match here.module.first_error_in(here.function) {
            Some(error) if error.code == ir_syntax::Code::Fragment => Err(error.message),
            Some(error) => Err(format!("`{}` has an error: {}", here.name(), error.message)),
            None => Ok(here),
        }
    }

    /// As it is written, with its `@`.
    pub(crate) fn name(&self) -> String {
        self.module.context().show_name('@', self.function.name())
    }

    /// With no sigil or quotes.
    pub(crate) fn bare_name(&self) -> String {
        crate::symbols::bare_name(self.module, self.function.name())
    }

    /// The whole definition, in the document.
    pub(crate) fn span(&self) -> Span {
        self.function.absolute(self.function.header().span)
    }

    /// The block that the cursor is in or after; the entry, in the header.
    pub(crate) fn block(&self) -> Block {
        let before = self.function.blocks().take_while(|&block| self.function.label_span(block).start <= self.offset);
        before.last().unwrap_or(self.function.entry())
    }

    /// The instruction that the cursor is in or after, in its block.
    pub(crate) fn inst(&self) -> Option<Inst> {
        self.function.insts(self.block()).take_while(|&inst| self.function.span(inst).start <= self.offset).last()
    }
}

/// From a block's label to its last instruction.
pub(crate) fn block_span(function: &Function, block: Block) -> Span {
    let label = function.label_span(block);
    function.last_inst(block).map_or(label, |last| label.to(function.span(last)))
}

/// The values that are defined on every path to `offset` in `block`, nearest first.
pub(crate) fn available(function: &Function, dominators: &Dominators, block: Block, offset: u32) -> Vec<Value> {
    let own = function.insts_backwards(block).filter(|&inst| function.span(inst).end < offset);
    let above = std::iter::successors(dominators.immediate(block), |&block| dominators.immediate(block));
    let insts = own.chain(above.flat_map(|block| function.insts_backwards(block))).map(Value::Inst);
    insts
        .chain((0..function.params().len() as u32).map(Value::Param))
        .filter(|&value| function.ty(value) != Type::VOID)
        .collect()
}
