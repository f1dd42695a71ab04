//! Prints a function's body in its new order, from the pieces of its old text.
//!
//! Each label and instruction owns the text before it, back to the previous statement's line, and the rest of its
//! own line. Those move with it. When it goes, its comments pass to what stands in for it, or else to what follows.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::comments::{is_compiler_label, line_start, lists_predecessors, rescue, trail_end};
use super::instruction::BodyWriter;
use crate::graph::Cfg;
use crate::ir::{Block, Function, Inst, Name, Op, Origin};
use crate::{Span, TextEdit};

/// The column at which LLVM starts `; preds =`.
pub(super) const PREDECESSORS_COLUMN: usize = 50;

#[derive(Clone, Default)]
struct Piece {
    /// Where the text that it owns starts and ends.
    outer: Span,
    statement: Span,
    /// Comments of removed statements, to stand before it.
    inherited: Vec<u8>,
}

/// The old text of a body, cut up.
#[derive(Default)]
struct Pieces {
    /// From the opening brace to the first piece. Comments at the top of the body stay at the top.
    opening: Span,
    labels: SecondaryMap<Block, Piece>,
    insts: SecondaryMap<Inst, Piece>,
    /// For a block whose terminator is new: comments to stand before that.
    before_terminator: SecondaryMap<Block, Vec<u8>>,
    /// From the last instruction's line to the closing brace.
    closing: Piece,
}

impl Pieces {
    fn new(old: &Function, new: &Function, text: &[u8], newline: &[u8]) -> Self {
        let body = old.body_span();
        let mut pieces = Self::default();
        pieces.insts.resize(old.inst_capacity());
        let mut done = trail_end(text, body.start + 1);
        if let Some(first) = old.first_inst(old.entry()).filter(|_| old.label_span(old.entry()).is_empty()) {
            let first_line = line_start(text, old.span(first).start);
            while done < first_line && !is_compiler_label(&text[done as usize..]) && trail_end(text, done) > done {
                done = trail_end(text, done);
            }
        }
        pieces.opening = Span::new(body.start, done);
        let (mut orphans, heirs) = (Vec::new(), OnceCell::new());
        let mut cut = |statement: Span, survives: bool, orphans: &mut Vec<u8>| {
            let outer = Span::new(done, trail_end(text, statement.end).min(body.end - 1));
            done = outer.end;
            if !survives {
                rescue(text, outer, newline, orphans);
            }
            Piece { outer, statement, inherited: if survives { std::mem::take(orphans) } else { Vec::new() } }
        };
        for block in old.blocks() {
            if !old.label_span(block).is_empty() {
                pieces.labels[block] = cut(old.label_span(block), new.has_block(block), &mut orphans);
            }
            for inst in old.insts(block) {
                pieces.insts[inst] = cut(old.span(inst), new.has_inst(inst), &mut orphans);
                if !orphans.is_empty()
                    && let Some(&heir) = heirs.get_or_init(|| heirs_in(new)).get(&old.span(inst))
                {
                    pieces.insts[heir].inherited.append(&mut orphans);
                }
            }
            // The last comments of a block that lives on as a copy stay with the copy.
            if !orphans.is_empty() && !new.has_block(block) {
                let heir = |inst| heirs.get_or_init(|| heirs_in(new)).get(&old.span(inst)).copied();
                let copy = old.insts_backwards(block).filter_map(heir).find(|&heir| new.origin(heir) == Origin::Copy);
                if let Some(next) =
                    copy.and_then(|copy| new.next_inst(copy)).filter(|&next| new.origin(next) != Origin::Source)
                {
                    pieces.insts[next].inherited.append(&mut orphans);
                }
            }
            if new.has_block(block) && new.terminator(block).is_some_and(|last| new.origin(last) != Origin::Source) {
                pieces.before_terminator[block] = std::mem::take(&mut orphans);
            }
        }
        pieces.closing = Piece {
            outer: Span::new(done, body.end),
            statement: Span::new(body.end - 1, body.end),
            inherited: orphans,
        };
        pieces
    }
}

/// For a statement, the first new instruction or copy that stands in for it. A slot does not: it is far away, in the entry.
fn heirs_in(function: &Function) -> FxHashMap<Span, Inst> {
    let mut heirs = FxHashMap::default();
    let is_heir = |&inst: &Inst| {
        function.origin(inst) != Origin::Source && !matches!(function.op(inst), Op::Alloca { .. } | Op::Phi)
    };
    function.all_insts().filter(is_heir).for_each(|inst| _ = heirs.entry(function.span(inst)).or_insert(inst));
    heirs
}

pub(super) struct BodyPrinter<'p, 'w, 'a> {
    body: BodyWriter<'w, 'a>,
    old: Option<&'p Function>,
    text: &'p [u8],
    /// The old and the new graph, if the text has `; preds =` comments to keep true.
    graphs: Option<(Cfg, Cfg)>,
    /// Where in the old text the output has just got to, if it has copied up to there.
    continues: Option<u32>,
}

/// Writes from the opening brace to the closing one. `old` is the function in `text`, unless this one is new.
pub(super) fn print_body(body: BodyWriter<'_, '_>, old: Option<&Function>, text: &[u8], keep_use_lists: bool) {
    let function = body.function;
    let has_comments = |old: &&Function| memchr::memmem::find(&text[old.body_span().range()], b"; preds =").is_some();
    let graphs = old.filter(has_comments).map(|old| (Cfg::new(old), Cfg::new(function)));
    let pieces = old.map(|old| Pieces::new(old, function, text, body.newline)).unwrap_or_default();
    let mut printer = BodyPrinter { body, old, text, graphs, continues: old.map(|_| pieces.opening.end) };
    printer.put(if old.is_some() { &text[pieces.opening.range()] } else { b"{" });
    for block in function.blocks() {
        printer.label(block, &pieces.labels[block]);
        for inst in function.insts(block) {
            if function.last_inst(block) == Some(inst) {
                printer.comments(&pieces.before_terminator[block]);
            }
            printer.instruction(inst, &pieces.insts[inst]);
        }
    }
    printer.closing(&pieces.closing, keep_use_lists);
}

impl BodyPrinter<'_, '_, '_> {
    fn put(&mut self, text: &[u8]) {
        self.body.writer.put(text);
    }

    fn start_line(&mut self) {
        self.continues = None;
        if !matches!(self.body.writer.out.last(), Some(b'\n' | b'\r')) {
            self.put(self.body.newline);
        }
    }

    fn comments(&mut self, comments: &[u8]) {
        if !comments.is_empty() {
            self.start_line();
            self.put(comments);
        }
    }

    /// Writes what stands before a statement. One that shared a line gets its own, with this indentation, if it moves.
    fn lead(&mut self, piece: &Piece, indent: &[u8]) {
        self.comments(&piece.inherited);
        let mut lead = &self.text[piece.outer.start as usize..piece.statement.start as usize];
        if self.continues != Some(piece.outer.start) {
            self.start_line();
            if !matches!(self.text[..piece.outer.start as usize].last(), Some(b'\n' | b'\r')) {
                self.put(indent);
                lead = lead.trim_ascii_start();
            }
        }
        self.put(lead);
    }

    fn trail(&mut self, piece: &Piece) {
        self.put(&self.text[piece.statement.end as usize..piece.outer.end as usize]);
        self.continues = Some(piece.outer.end);
    }

    fn label(&mut self, block: Block, piece: &Piece) {
        let (function, name) = (self.body.function, self.body.names.of(block.into()));
        let old = self.old.filter(|_| function.block_origin(block) == Origin::Source);
        let Some(old) = old.filter(|_| !piece.statement.is_empty()) else {
            // A block that had no label gets one if its number changes, since only a comment may have said which it was.
            let is_renumbered = old.is_some_and(|old| old.block_name(block) != name);
            if is_renumbered || !self.body.names.is_implied(block.into()) || old.is_none() && block != function.entry()
            {
                self.start_line();
                if block != function.entry() {
                    self.put(self.body.newline);
                }
                self.new_label(block, name, self.graphs.is_some());
            }
            return;
        };
        self.lead(piece, b"");
        let comment = self.text[piece.statement.end as usize..piece.outer.end as usize].trim_ascii_start();
        let lists_predecessors = lists_predecessors(comment);
        if lists_predecessors && self.predecessors_changed(old, block) {
            self.new_label(block, name, true);
            self.continues = Some(piece.outer.end);
        } else if name == old.block_name(block) {
            self.put(&self.text[piece.statement.range()]);
            self.trail(piece);
        } else if lists_predecessors {
            self.padded_label(name);
            self.put(comment);
            self.continues = Some(piece.outer.end);
        } else {
            self.body.writer.name(name).put(":");
            self.trail(piece);
        }
    }

    fn predecessors_changed(&self, old: &Function, block: Block) -> bool {
        self.graphs.as_ref().is_some_and(|(before, now)| {
            let [before, now] = [before, now].map(|cfg| {
                let mut blocks = cfg.predecessors(block).to_vec();
                blocks.sort_unstable();
                blocks
            });
            before != now || before.iter().any(|&source| old.block_name(source) != self.body.names.of(source.into()))
        })
    }

    fn padded_label(&mut self, name: Name) {
        let writer = &mut self.body.writer;
        let start = writer.out.len();
        writer.name(name).put(": ");
        writer.out.resize(writer.out.len().max(start + PREDECESSORS_COLUMN), b' ');
    }

    /// A label and its whole line.
    fn new_label(&mut self, block: Block, name: Name, with_predecessors: bool) {
        let sources = self.graphs.as_ref().map(|(_, cfg)| cfg.predecessors(block).to_vec());
        match sources.filter(|_| with_predecessors && block != self.body.function.entry()) {
            Some(sources) => {
                self.padded_label(name);
                self.put(if sources.is_empty() { b"; No predecessors!" } else { b"; preds = " });
                let names = self.body.names;
                self.body.writer.separated(sources.iter().rev(), |writer, &source| {
                    _ = writer.put("%").name(names.of(source.into()))
                });
            }
            None => _ = self.body.writer.name(name).put(":"),
        }
        self.put(self.body.newline);
    }

    fn instruction(&mut self, inst: Inst, piece: &Piece) {
        let Some(old) = self.old.filter(|_| self.body.function.origin(inst) == Origin::Source) else {
            self.comments(&piece.inherited);
            self.start_line();
            self.put(self.body.indent);
            self.body.instruction(inst);
            return self.put(self.body.newline);
        };
        let patches = self.body.patches(old, self.text, inst);
        let mut inner_comments = Vec::new();
        match &patches {
            Some(patches) => {
                patches.iter().for_each(|patch| rescue(self.text, patch.span, self.body.newline, &mut inner_comments))
            }
            None => rescue(self.text, piece.statement, self.body.newline, &mut inner_comments),
        }
        self.comments(&inner_comments);
        self.lead(piece, self.body.indent);
        let statement = &self.text[piece.statement.range()];
        match patches {
            Some(patches) if patches.is_empty() => self.put(statement),
            Some(patches) => self.put(&TextEdit::apply(statement, piece.statement.start, &patches)),
            None => {
                // The lead has a record's deeper indentation already.
                let start = self.body.writer.out.len();
                self.body.instruction(inst);
                let blanks = self.body.writer.out[start..].iter().take_while(|&&byte| byte == b' ').count();
                self.body.writer.out.drain(start..start + blanks);
            }
        }
        self.trail(piece);
    }

    fn closing(&mut self, piece: &Piece, keep_use_lists: bool) {
        match self.old {
            Some(old) if keep_use_lists || old.use_list_orders.is_empty() => self.lead(piece, b""),
            Some(_) => {
                let mut comments = piece.inherited.clone();
                rescue(self.text, piece.outer, self.body.newline, &mut comments);
                self.start_line();
                self.put(&comments);
            }
            None => self.start_line(),
        }
        self.put(b"}");
    }
}
