//! The place of a diagnostic, and ways to edit the text there that keep its comments and line ends.

use std::ops::Deref;
use std::sync::Arc;

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Inst, Op, Type, Value};
use ir_syntax::lex::Token;
use ir_syntax::{Diagnostic, Located, Module, Snapshot, Span, TextEdit};
use rustc_hash::FxHashSet;

use crate::ide::cursor::{InFunction, available, line_around, newline, whole_lines};

/// A statement or a line may be megabytes long. Only so many of its tokens are looked at.
const MAX_TOKENS: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Word<'s> {
    pub(super) token: Token,
    pub(super) span: Span,
    pub(super) text: &'s [u8],
}

/// All spans here are the document's.
pub(super) struct Site<'s> {
    pub(super) snapshot: &'s Snapshot,
    pub(super) module: &'s Module,
    pub(super) diagnostic: &'s Diagnostic,
    pub(super) span: Span,
    pub(super) newline: &'static str,
}

impl<'s> Site<'s> {
    pub(super) fn new(snapshot: &'s Snapshot, diagnostic: &'s Diagnostic) -> Option<Self> {
        let (span, module) = (diagnostic.span, snapshot.module_at(diagnostic.span.start)?);
        Some(Self { snapshot, module, diagnostic, span, newline: newline(snapshot) })
    }

    pub(super) fn text(&self, span: Span) -> String {
        String::from_utf8_lossy(&self.snapshot.text(span)).into_owned()
    }

    fn tokens(&self, span: Span) -> impl Iterator<Item = Word<'s>> + use<'s> {
        let all = self.module.tokens(span).skip_while(move |(_, at, _)| at.start < span.start);
        all.take_while(move |(_, at, _)| at.end <= span.end).map(|(token, span, text)| Word { token, span, text })
    }

    /// The tokens inside a span, but for comments.
    pub(super) fn words(&self, span: Span) -> Vec<Word<'s>> {
        self.tokens(span).filter(|word| !word.token.is_comment()).take(MAX_TOKENS).collect()
    }

    /// Each type that is written in a span, and is no part of another.
    pub(super) fn types_in(&self, span: Span) -> Vec<(Type, Span)> {
        const MAX_TYPES: usize = 64;
        let (named, mut types) = (self.module.type_mentions(span), Vec::<(Type, Span)>::new());
        for word in self.words(span).into_iter().filter(|word| word.token.starts_type()) {
            let is_value = word.token == Token::Local && !named.contains(&word.span.start);
            if !is_value && types.len() < MAX_TYPES && types.last().is_none_or(|(_, last)| last.end <= word.span.start)
            {
                let parsed = self.module.parse_type(&self.snapshot.text(Span::new(word.span.start, span.end)));
                types.extend(parsed.map(|(ty, len)| (ty, Span::new(word.span.start, word.span.start + len))));
            }
        }
        types
    }

    pub(super) fn spell(&self, ty: Type) -> String {
        self.module.context().spell_type(ty)
    }

    /// For a title, in backticks.
    pub(super) fn show(&self, ty: Type) -> String {
        format!("`{}`", self.module.context().show_type(ty))
    }

    /// Removes a span, or if it has comments, all but those.
    pub(super) fn delete(&self, span: Span) -> Vec<TextEdit> {
        match self.tokens(span).any(|word| word.token.is_comment()) {
            true => self.words(span).into_iter().map(|word| TextEdit::delete(word.span)).collect(),
            false => vec![TextEdit::delete(span)],
        }
    }

    /// The whole lines of a statement, with their line end, if they hold nothing else but a comment.
    pub(super) fn own_lines(&self, statement: Span) -> Option<Span> {
        let lines = whole_lines(self.snapshot, statement);
        let after = self.snapshot.text(Span::new(statement.end, self.snapshot.len().min(lines.end + 2)));
        let (rest, line_end) = after.split_at((lines.end - statement.end) as usize);
        let line_end = match line_end {
            [b'\r', b'\n'] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return None,
        };
        let is_first = self.snapshot.text(Span::new(lines.start, statement.start)).trim_ascii().is_empty();
        (is_first && matches!(rest.trim_ascii(), [] | [b';', ..]))
            .then_some(Span::new(lines.start, lines.end + line_end))
    }

    fn indentation(&self, statement: Span) -> String {
        let lead = self.text(Span::new(line_around(self.snapshot, statement.start).start, statement.start));
        if lead.trim().is_empty() && !lead.is_empty() { lead } else { "  ".to_owned() }
    }

    pub(super) fn insert_above(&self, statement: Span, line: &str) -> TextEdit {
        TextEdit::insert(statement.start, format!("{line}{}{}", self.newline, self.indentation(statement)))
    }

    /// Past a comment on the same line, but not past other code there.
    pub(super) fn end_of(&self, statement: Span) -> u32 {
        let end = line_around(self.snapshot, statement.end).end;
        let rest = self.snapshot.text(Span::new(statement.end, end));
        if rest.trim_ascii_start().starts_with(b";") { end } else { statement.end }
    }

    pub(super) fn insert_below(&self, statement: Span, line: &str) -> TextEdit {
        TextEdit::insert(self.end_of(statement), format!("{}{}{line}", self.newline, self.indentation(statement)))
    }

    /// A statement takes the comment on its line along.
    fn move_to(&self, statement: Span, line_start: u32) -> Option<[TextEdit; 2]> {
        let lines = self.own_lines(statement)?;
        Some([TextEdit::delete(lines), TextEdit::insert(line_start, self.snapshot.text(lines))])
    }

    pub(super) fn move_above(&self, statement: Span, other: Span) -> Option<[TextEdit; 2]> {
        self.move_to(statement, self.own_lines(other)?.start)
    }

    pub(super) fn move_below(&self, statement: Span, other: Span) -> Option<[TextEdit; 2]> {
        self.move_to(statement, self.own_lines(other)?.end)
    }
}

/// A site in a function.
pub(super) struct Body<'s> {
    site: &'s Site<'s>,
    pub(super) function: Located<'s, Arc<Function>>,
    pub(super) block: Block,
    pub(super) inst: Option<Inst>,
    pub(super) cfg: Cfg,
    pub(super) dominators: Dominators,
    /// The names of the locals that some statement mentions, even one that does not parse.
    used: FxHashSet<ir_syntax::ir::Name>,
}

impl<'s> Deref for Body<'s> {
    type Target = Site<'s>;

    fn deref(&self) -> &Site<'s> {
        self.site
    }
}

impl<'s> Body<'s> {
    pub(super) fn new(site: &'s Site<'s>) -> Option<Self> {
        let here @ InFunction { function, .. } = InFunction::at(site.snapshot, site.span.start)?;
        let (cfg, occurrences) = (Cfg::new(&function), site.module.local_occurrences(function).into_iter());
        let used = occurrences.filter(|(_, found)| !found.is_definition).map(|(name, _)| name).collect();
        Some(Self {
            site,
            function,
            block: here.block(),
            inst: here.inst(),
            dominators: Dominators::new(&cfg),
            cfg,
            used,
        })
    }

    pub(super) fn statement(&self, inst: Inst) -> Span {
        self.function.absolute(self.function.span(inst))
    }

    pub(super) fn operand_span(&self, inst: Inst, index: usize) -> Span {
        self.function.absolute(self.function.operand_span(inst, index))
    }

    /// The instruction and the index of the operand that the diagnostic marks.
    pub(super) fn operand(&self) -> Option<(Inst, usize)> {
        let inst = self.inst?;
        Some((
            inst,
            (0..self.function.operands(inst).len()).find(|&index| self.operand_span(inst, index) == self.span)?,
        ))
    }

    /// The local whose name is written in a span. The model has `poison` there, if it is used with another type.
    pub(super) fn local_at(&self, span: Span) -> Option<Value> {
        let text = self.snapshot.text(span);
        match text.starts_with(b"%").then(|| self.module.key_of(Token::Local, &text))?? {
            ir_syntax::Key::Type(name) => self.function.local_named(name),
            _ => None,
        }
    }

    pub(super) fn name(&self, value: impl Into<Value>) -> String {
        self.function.show_value(value)
    }

    pub(super) fn is_used(&self, value: Value) -> bool {
        self.function.value_name(value).is_some_and(|name| self.used.contains(&name))
    }

    /// The block that must have an operand's value. For a phi, that is the end of the one that the entry names.
    pub(super) fn place_of_use(&self, inst: Inst, index: usize) -> Block {
        let source = self.function.operands(inst).get(index + 1).and_then(|next| next.block());
        source.filter(|_| self.function.op(inst) == Op::Phi).unwrap_or(self.function.block_of(inst))
    }

    /// The values of a type that reach an offset in the function, or the block's end. Unused ones come first, since one
    /// of them was probably meant, and then the nearest.
    pub(super) fn values_at(&self, block: Block, offset: Option<u32>, ty: Type) -> Vec<Value> {
        let mut values = available(&self.function, &self.dominators, block, offset.unwrap_or(u32::MAX));
        values.retain(|&value| self.function.ty(value) == ty);
        values.sort_by_key(|&value| self.is_used(value));
        values
    }

    /// A name that nothing has, such as `%x.ext`.
    pub(super) fn fresh_name(&self, base: Value, suffix: &str) -> String {
        let (context, base) = (self.function.context(), self.function.value_name(base));
        let taken: FxHashSet<_> = self.function.locals().filter_map(|local| self.function.value_name(local)).collect();
        let (mut name, mut count) = (context.derived_name(base, suffix), 0);
        while taken.contains(&name) || self.used.contains(&name) {
            count += 1;
            name = context.derived_name(base, &format!("{suffix}.{count}"));
        }
        context.show_name('%', name)
    }
}
