//! LLVM's spacing. Only the blanks between tokens change, so neither meaning nor a comment can be lost.
//!
//! Lines are never joined. One is broken only to give each statement its own. A line that continues a statement,
//! or holds only a comment, keeps its indentation unless LLVM has a place for it.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::PREDECESSORS_COLUMN;
use super::comments::{is_line_end, newline_of};
use crate::ir::Op;
use crate::item::{EntityKind, Item, Key};
use crate::lex::Token;
use crate::{Module, Span, TextEdit};

/// The edits that format the lines that overlap `range`. An entity that does not parse is left as it is.
pub fn format(module: &Module, range: Span) -> Vec<TextEdit> {
    let newline = module.items.iter().find_map(|item| newline_of(&item.text)).unwrap_or(b"\n");
    let in_item = |index: usize| {
        let (item, base) = (&module.items[index], module.item_start(index));
        let edits = Formatter::new(item, newline).run(index + 1 == module.items.len());
        let placed = edits.into_iter().map(|edit| TextEdit { span: edit.span.offset_by(base), ..edit });
        placed.filter(|edit| edit.span.start <= range.end && range.start <= edit.span.end).collect::<Vec<_>>()
    };
    (module.item_at(range.start)..=module.item_at(range.end)).into_par_iter().flat_map_iter(in_item).collect()
}

/// What a token that begins a line is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Entity,
    Label,
    Instruction(Op),
    Directive,
}

/// An open bracket.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    /// `{ a, b }`
    Padded,
    /// `(a, b)`
    Tight,
    /// `allocsize(0,1)`
    Packed,
}

struct Formatter<'a> {
    item: &'a Item,
    newline: &'a [u8],
    starts: FxHashMap<u32, Start>,
    types: FxHashSet<u32>,
    /// The entities to leave alone, last first.
    frozen: Vec<Span>,
    open: Vec<Bracket>,
    statement: Start,
    in_group: bool,
}

type Lexeme = (Token, Span);

impl<'a> Formatter<'a> {
    fn new(item: &'a Item, newline: &'a [u8]) -> Self {
        let mut starts = FxHashMap::default();
        let errors = || item.diagnostics.iter().filter(|error| error.code.is_syntax());
        let is_broken = |span: Span| errors().any(|error| span.touches(error.span.start));
        let mut frozen: Vec<Span> =
            item.nodes.iter().filter(|node| node.kind.is_none()).map(|node| node.span).collect();
        starts.extend(item.nodes.iter().map(|node| (node.span.start, Start::Entity)));
        for entity in &item.entities {
            if matches!(entity.kind, EntityKind::Broken | EntityKind::Summary) || is_broken(entity.span) {
                frozen.push(entity.span);
                continue;
            }
            starts.insert(entity.span.start, Start::Entity);
            let Some(function) = entity.function() else { continue };
            starts.extend(function.blocks().map(|block| (function.label_span(block).start, Start::Label)));
            starts.extend(
                function.all_insts().map(|inst| (function.span(inst).start, Start::Instruction(function.op(inst)))),
            );
            starts.extend(function.use_list_orders.iter().map(|order| (order.start, Start::Directive)));
            starts.insert(function.body_span().end - 1, Start::Entity);
        }
        // An error outside every entity is in a `define` that has not even a name.
        if errors().any(|error| !frozen.iter().any(|span| span.touches(error.span.start))) {
            frozen = vec![Span::from(0..item.text.len())];
        }
        frozen.sort_unstable_by(|one, other| other.cmp(one));
        let types = item
            .mentions
            .iter()
            .filter(|mention| matches!(mention.key, Key::Type(_)))
            .map(|mention| mention.span.start)
            .collect();
        Self { item, newline, starts, types, frozen, open: Vec::new(), statement: Start::Entity, in_group: false }
    }

    fn text(&self, span: Span) -> &'a [u8] {
        &self.item.text[span.range()]
    }

    fn run(mut self, ends_module: bool) -> Vec<TextEdit> {
        let end = (Token::End, Span::at(self.item.text.len() as u32));
        let (mut edits, mut previous, mut wanted) = (Vec::new(), None::<Lexeme>, Vec::new());
        for current in self.item.lexer().chain([end]) {
            let gap = Span::new(previous.map_or(0, |(_, span)| span.end), current.1.start);
            self.frozen.pop_if(|frozen| frozen.end < gap.start);
            let is_frozen = self.frozen.last().is_some_and(|frozen| frozen.start <= gap.end && gap.start < frozen.end);
            wanted.clear();
            self.spacing(previous, current, self.text(gap), &mut wanted);
            if current.0 == Token::End && ends_module && previous.is_some() && !wanted.iter().any(is_line_end) {
                wanted.extend(self.newline);
            }
            if !is_frozen && wanted != self.text(gap) {
                edits.push(TextEdit::replace(gap, &wanted[..]));
            }
            self.track(previous, current);
            previous = Some(current);
        }
        edits
    }

    /// Writes what should stand in the gap before `current`.
    fn spacing(&self, previous: Option<Lexeme>, current: Lexeme, gap: &[u8], out: &mut Vec<u8>) {
        let start = self.starts.get(&current.1.start).copied();
        out.extend(gap.iter().copied().filter(is_line_end));
        let before = match previous {
            Some(before) if out.is_empty() && start.is_none() => before,
            _ => {
                out.extend(if out.is_empty() && previous.is_some() { self.newline } else { b"" });
                match self.indentation(start, current) {
                    Some(width) => out.resize(out.len() + width, b' '),
                    None => out.extend(gap.rsplit(is_line_end).next().unwrap_or_default()),
                }
                return;
            }
        };
        match (before.0, current.0) {
            (_, Token::End) => {}
            (Token::Label, Token::Comment) if self.text(current.1).starts_with(b"; preds =") => {
                out.resize(PREDECESSORS_COLUMN.saturating_sub(before.1.len() as usize).max(1), b' ');
            }
            (_, Token::Comment) => out.extend(if gap.is_empty() { b" " } else { gap }),
            (Token::BlockComment, _) | (_, Token::BlockComment) => out.extend(gap),
            _ => out.extend(self.wants_space(before, current).unwrap_or(!gap.is_empty()).then_some(b' ')),
        }
    }

    fn indentation(&self, start: Option<Start>, (token, span): Lexeme) -> Option<usize> {
        match (start, self.statement, token) {
            (Some(Start::Entity | Start::Label), ..) | (_, _, Token::End) => Some(0),
            (Some(Start::Instruction(Op::Debug(record))), ..) if !record.intrinsic => Some(4),
            (Some(_), ..) | (None, Start::Instruction(Op::Switch), Token::CloseBracket) => Some(2),
            (None, Start::Instruction(Op::Switch), Token::IntType) if !self.open.is_empty() => Some(4),
            (None, Start::Instruction(Op::Invoke(_) | Op::CallBr(_)), Token::To) if self.open.is_empty() => Some(10),
            (None, Start::Instruction(Op::LandingPad), _)
                if matches!(self.text(span), b"cleanup" | b"catch" | b"filter") =>
            {
                Some(10)
            }
            _ => None,
        }
    }

    /// `None` where LLVM writes it both ways, and the tokens alone do not say which.
    fn wants_space(&self, (before, before_span): Lexeme, (current, span): Lexeme) -> Option<bool> {
        use Token::*;
        let inside = self.open.last().copied();
        Some(match (before, current) {
            (OpenBrace | OpenBracket, CloseBrace | CloseBracket) => false,
            (OpenBrace | OpenBracket | OpenParen | Less, _) | (_, CloseBrace | CloseBracket | CloseParen | Greater) => {
                inside == Some(Bracket::Padded)
            }
            (Comma, _) => inside != Some(Bracket::Packed),
            (_, Comma | Star | Colon) | (Bang, _) | (C, String) => false,
            (_, Bar) | (Bar, _) => return Option::None,
            (_, Equals) => !(before == String || self.in_group && inside.is_some()),
            (Equals, _) => {
                !(self.item.text[..before_span.start as usize].trim_ascii_end().ends_with(b"\"") && current == String
                    || self.in_group && inside.is_some())
            }
            (Local, OpenParen) => self.types.contains(&before_span.start),
            (CloseParen, OpenParen) => return Option::None,
            (Word, OpenParen) => {
                crate::ir::Flags::from_text(self.text(before_span)).is_some() || is_predicate(self.text(before_span))
            }
            (Target | AddrSpace | BlockAddress | Asm | Global | String | MetadataName | DebugRecord, OpenParen) => {
                false
            }
            (Null | Undef | Poison | ZeroInitializer, OpenParen) => false,
            _ => !span.is_empty(),
        })
    }

    fn track(&mut self, previous: Option<Lexeme>, (token, span): Lexeme) {
        use Token::*;
        if let Some(&start) = self.starts.get(&span.start) {
            (self.statement, self.in_group) = (start, token == Attributes);
            self.open.clear();
        }
        let before = previous.map_or(&b""[..], |(_, span)| self.text(span));
        let follows = |wanted: Token| previous.is_some_and(|(token, _)| token == wanted);
        let next = self.item.text[span.end as usize..].trim_ascii_start();
        match token {
            OpenParen if matches!(before, b"allocsize" | b"vscale_range") => self.open.push(Bracket::Packed),
            OpenBrace if !follows(Bang) && before != b"operands:" => self.open.push(Bracket::Padded),
            OpenBracket
                if self.open.is_empty()
                    && (next.starts_with(b"\"")
                        || self.statement == Start::Instruction(Op::Phi) && !is_array_type(next)) =>
            {
                self.open.push(Bracket::Padded);
            }
            OpenParen | OpenBrace | OpenBracket | Less => self.open.push(Bracket::Tight),
            CloseParen | CloseBrace | CloseBracket | Greater => _ = self.open.pop(),
            _ => {}
        }
    }
}

fn is_predicate(word: &[u8]) -> bool {
    crate::ir::IntPredicate::from_text(word).is_some() || crate::ir::FloatPredicate::from_text(word).is_some()
}

/// Whether what follows a `[` is `4 x`.
fn is_array_type(rest: &[u8]) -> bool {
    crate::lex::Lexer::new(rest).map(|(token, _)| token).take(2).eq([Token::Integer, Token::X])
}
