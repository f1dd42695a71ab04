//! Writes arranged code as text: for the assembler, or for reading, without what only the assembler needs.

mod loops;
mod names;
mod unwind;

use std::fmt::Write;
use std::sync::Arc;

use ir_syntax::Located;
use ir_syntax::ir::{Function, Inst};
use rustc_hash::FxHashMap;

pub(crate) use self::names::Names;
use super::arrange::{Allocated, Arranged, Kind, Source, Unwinding};
use super::error::Result;
use super::low::{BlockId, Exit, Piece, Pooled, Symbol, Verbatim};
use super::machine::{Action, Address, Arg, Base, Line};
use super::object::lines::Position;
use super::object::symbols::{code_symbol, demangle, is_copied, suffixed, taken_label};
use super::object::{Contents, Owner};
use super::output::{Listing, Syntax};
use super::registers::Size;
use super::target::Isa;
use super::unit::Unit;

/// A longer demangled name is cut short.
const COMMENT_LETTERS: usize = 160;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) syntax: Syntax,
    /// The function's number in its file. A preview has none, and no directives.
    pub(crate) ordinal: Option<usize>,
}

struct Emitter<'a, I: Isa> {
    unit: &'a Unit<'a>,
    function: Located<'a, Arc<Function>>,
    input: &'a Allocated<'a, I>,
    names: Names<'a>,
    is_preview: bool,
    /// For each symbol, its demangled name if it has one.
    demangled: Vec<Option<String>>,
    is_pooled: Vec<bool>,
    /// What the lines now being written serve.
    source: Option<Source>,
    /// The source line that was named last.
    position: Option<Position>,
    listing: Listing,
}

pub(crate) fn emit<I: Isa>(
    unit: &Unit<'_>,
    function: Located<'_, Arc<Function>>,
    input: &Allocated<'_, I>,
    code: &Arranged<I::Opcode>,
    style: Style,
) -> Result<Listing> {
    let mut emitter = Emitter {
        unit,
        function,
        input,
        names: Names::new(unit, &function, input.low, style),
        is_preview: style.ordinal.is_none(),
        demangled: input.low.symbols.iter().map(|symbol| readable(&symbol.name)).collect(),
        is_pooled: vec![false; input.low.pool.len()],
        source: None,
        position: None,
        listing: Listing { text: String::with_capacity(32 * code.statements.len()), sources: Vec::new() },
    };
    emitter.function(code)?;
    Ok(emitter.listing)
}

fn readable(symbol: &str) -> Option<String> {
    let name = demangle(symbol.trim_matches('"').trim_start_matches(".L.").trim_start_matches("l_"))?;
    let mut letters = name.chars().filter(|letter| !letter.is_control());
    let start: String = letters.by_ref().take(COMMENT_LETTERS).collect();
    Some(start + if letters.next().is_some() { "..." } else { "" })
}

/// LLVM's assembler takes `//` for a comment on any target, and GNU's does not.
fn with_own_comments(text: &str, comment: &str) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['"', '/']).into_iter().chain(rest.find(comment)).min() {
        let (plain, special) = rest.split_at(start);
        let through =
            |from: usize, end: &str| special[from..].find(end).map_or(special.len(), |at| from + at + end.len());
        let (opening, body) = match special.as_bytes() {
            [b'/', b'/', ..] => (comment, 2..through(2, "\n")),
            [b'/', b'*', ..] => ("", 0..through(2, "*/")),
            [b'/', ..] => ("", 0..1),
            // The rest of a line with a string or a comment stays as it is.
            _ => ("", 0..through(0, "\n")),
        };
        result.extend([plain, opening, &special[body.clone()]]);
        rest = &special[body.end..];
    }
    result + rest
}

/// A lone constant is a float; a whole register's worth may be anything.
fn shown(pooled: &Pooled) -> String {
    let quads =
        (0..pooled.size.bytes() as usize / 8).rev().map(|index| format!("{:016x}", pooled.lane(Size::Quad, index)));
    match pooled.size {
        // Far likelier a `half` than so small a `float`.
        Size::Long if pooled.lane(Size::Word, 1) == 0 => format!("{:#06x}", pooled.lane(Size::Word, 0)),
        Size::Long => format!("{:?}", f32::from_bits(pooled.lane(Size::Long, 0) as u32)),
        Size::Quad => format!("{:?}", f64::from_bits(pooled.lane(Size::Quad, 0))),
        _ => format!("0x{}", quads.collect::<Vec<_>>().join("_")),
    }
}

impl<I: Isa> Emitter<'_, I> {
    fn end_line(&mut self, comment: Option<&str>) {
        if let Some(comment) = comment {
            self.listing.text.extend(["  ", self.unit.platform.comment(), " ", comment]);
        }
        self.listing.text.push('\n');
        if self.is_preview {
            self.listing.sources.push(self.source.map(|source| self.offset_of(source)));
        }
    }

    fn offset_of(&self, source: Source) -> u32 {
        let span = match source {
            Source::Header => self.function.header().span,
            Source::Label(block) => self.function.label_span(block),
            Source::Inst(inst) => self.function.span(inst),
        };
        self.function.base() + span.start
    }

    /// Whole lines that only the assembler needs.
    fn directives(&mut self, lines: std::fmt::Arguments<'_>) {
        if !self.is_preview {
            _ = self.listing.text.write_fmt(lines);
        }
    }

    /// For the user's own assembly, and for lines with a symbol that another syntax could misread.
    fn in_syntax(&mut self, syntax: Syntax, write: impl FnOnce(&mut Self)) {
        let usual = self.names.syntax;
        if syntax == usual || self.is_preview {
            return write(self);
        }
        self.names.syntax = syntax;
        self.listing.text += I::syntax_directive(syntax);
        write(self);
        self.names.syntax = usual;
        self.listing.text += I::syntax_directive(usual);
    }

    fn function(&mut self, code: &Arranged<I::Opcode>) -> Result<()> {
        let (module, header, low) = (self.unit.module, self.function.value.header(), self.input.low);
        let (name, format) = (code_symbol(self.unit, header)?, self.unit.format);
        for (id, Symbol { name: symbol, .. }) in (0..).zip(&low.symbols) {
            if self.names.is_awkward(id) {
                // Only a weak reference leaves the choice of definition to the linker. The other keeps it required.
                let alias = self.names.label("name", id);
                self.directives(format_args!("\t.weakref {alias}, {symbol}\n\t.set {alias}.used, {symbol}\n"));
            }
        }
        let section = format.section(self.unit, Owner::Itself(header), Contents::of_function(module, header))?;
        let align = header.align.map_or(1, |align| align.bytes()).max(I::FUNCTION_ALIGN);
        let binding = if is_copied(module, header) { String::new() } else { format.binding(self.unit, header, &name) };
        let [opening, mut closing] = format.function(&name);
        self.directives(format_args!("{section}{binding}{opening}\t.balign {align}\n"));
        self.source = Some(Source::Header);
        self.listing.text.extend([&name, ":"]);
        // A preview has the demangled name in its heading.
        self.end_line(readable(&name).filter(|_| !self.is_preview).as_deref());
        let start = unwind::start(self.unit, &self.function, &self.names, code)?;
        self.directives(format_args!("{start}"));
        let lengths = if self.is_preview { loops::lengths(low, &code.statements) } else { Vec::new() };
        let mut located = Source::Header;
        self.locate(None);
        for statement in &code.statements {
            if let (Kind::Line(_), Source::Inst(inst)) = (&statement.kind, statement.source)
                && std::mem::replace(&mut located, statement.source) != statement.source
            {
                self.locate(Some(inst));
            }
            self.source = Some(statement.source);
            if let Kind::ColdPart = statement.kind {
                closing = self.start_cold_part(&name, &closing)?;
            }
            self.statement(&statement.kind, &lengths);
        }
        self.source = None;
        self.taken_addresses(code);
        let end = self.names.label("end", "");
        self.directives(format_args!("{end}:\n\t.cfi_endproc\n"));
        self.in_syntax(Syntax::Att, |emitter| emitter.directives(format_args!("{closing}")));
        if !code.targets.is_empty() || self.is_pooled.contains(&true) {
            let section = format.section(self.unit, Owner::Beside(header), Contents::Constants)?;
            self.directives(format_args!("{section}"));
            self.constants();
            code.targets.iter().for_each(|(block, targets)| self.jump_table(*block, targets));
        }
        if !code.call_sites.is_empty() {
            let tables = unwind::tables(self.unit, &self.function, &self.names, &low.handlers, code)?;
            self.in_syntax(Syntax::Att, |emitter| emitter.directives(format_args!("{tables}")));
        }
        Ok(())
    }

    /// To the unwinder and the debugger it is a function of its own. Gives what ends that.
    fn start_cold_part(&mut self, name: &str, closing: &str) -> Result<String> {
        let (format, symbol) = (self.unit.format, suffixed(name, ".cold$"));
        let section = format.section(self.unit, Owner::Beside(self.function.value.header()), Contents::ColdCode)?;
        let [opening, own_closing] = format.function(&symbol);
        self.in_syntax(Syntax::Att, |emitter| {
            emitter.directives(format_args!("\t.cfi_endproc\n{closing}{section}{opening}{symbol}:\n\t.cfi_startproc\n"))
        });
        self.position = None;
        Ok(own_closing)
    }

    /// Names the source line of an instruction, or of the function.
    fn locate(&mut self, inst: Option<Inst>) {
        let position = self.unit.files.position(self.unit.module, &self.function, inst);
        if let Some(Position { file, line, column }) =
            position.filter(|&position| self.position.replace(position) != Some(position))
        {
            self.directives(format_args!("\t.loc {file} {line} {column}\n"));
        }
    }

    fn statement(&mut self, kind: &Kind<I::Opcode>, lengths: &[usize]) {
        let (low, syntax) = (self.input.low, self.names.syntax);
        let name = |register| I::spell_register(register, syntax);
        match *kind {
            Kind::Line(ref line) => self.line(line),
            Kind::Block(id) => {
                self.names.write_block(&mut self.listing.text, id);
                self.listing.text.push(':');
                let comment = match low.destination(id) {
                    _ if low.blocks[id].stands_for.is_some() => Some("stub: a return with no frame".to_owned()),
                    to if to != id => Some(format!("stub: moves on the way to {}", self.names.block(to))),
                    _ if self.is_preview => loops::note(low, self.input.graph, lengths, id),
                    _ => None,
                };
                self.end_line(comment.as_deref());
            }
            Kind::Mark(label) => {
                let label = self.names.label("t", label);
                self.directives(format_args!("{label}:\n"));
            }
            Kind::ColdPart => {}
            Kind::Unwinding(Unwinding::SigningChanges) => self.directives(format_args!("\t.cfi_negate_ra_state\n")),
            Kind::Unwinding(Unwinding::Remember) => self.directives(format_args!("\t.cfi_remember_state\n")),
            Kind::Unwinding(Unwinding::Resume) => self.directives(format_args!("\t.cfi_restore_state\n")),
            Kind::AlignLoop => self.directives(format_args!("{}", I::LOOP_ALIGNMENT)),
            Kind::Unwinding(Unwinding::Top(register, offset)) => {
                self.directives(format_args!("\t.cfi_def_cfa {}, {offset}\n", name(register)))
            }
            Kind::Unwinding(Unwinding::Saved(register, offset)) => {
                self.directives(format_args!("\t.cfi_offset {}, {offset}\n", name(register)))
            }
            Kind::Unwinding(Unwinding::Unsaved(register)) => {
                self.directives(format_args!("\t.cfi_restore {}\n", name(register)))
            }
        }
    }

    fn line(&mut self, line: &Line<I::Opcode>) {
        let (low, mut comment) = (self.input.low, None);
        for &arg in &line.args {
            match arg {
                Arg::Symbol(id, _) | Arg::Memory(Address { base: Base::Symbol(id, _), .. }, _) => {
                    if self.names.syntax != Syntax::Att
                        && !self.is_preview
                        && I::is_reserved_word(&low.symbols[id as usize].name)
                    {
                        return self.in_syntax(Syntax::Att, |emitter| emitter.line(line));
                    }
                    comment = self.demangled[id as usize].clone();
                }
                Arg::Memory(Address { base: Base::Pool(index), .. }, _) => {
                    self.is_pooled[index as usize] = true;
                    comment = Some(shown(&low.pool[index as usize]));
                }
                _ => {}
            }
        }
        match (line.action, &line.args[..]) {
            (Action::Verbatim(index), successors) => return self.verbatim(&low.assembly[index as usize], successors),
            (Action::Label, &[Arg::Label(label)]) => {
                self.names.write_label(&mut self.listing.text, "t", label);
                self.listing.text.push(':');
            }
            (Action::Do(opcode), args) => self.input.isa.spell(&mut self.listing.text, opcode, args, &self.names),
            (Action::Label, _) => {}
        }
        self.end_line(comment.as_deref());
    }

    fn verbatim(&mut self, Verbatim { pieces, syntax }: &Verbatim, successors: &[Arg]) {
        let spell = |piece: &Piece| match (piece, successors) {
            (Piece::Text(text), _) => text.clone(),
            (&Piece::Successor(index), _) if let Some(&Arg::Block(block)) = successors.get(index - 1) => {
                self.names.block(block)
            }
            _ => self.source.map_or(0, |source| self.offset_of(source)).to_string(),
        };
        let text = with_own_comments(&pieces.iter().map(spell).collect::<String>(), self.unit.platform.comment());
        let [before, after] = self.input.isa.around_assembly(self.unit, &self.function);
        self.directives(format_args!("{before}"));
        self.in_syntax(*syntax, |emitter| {
            for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
                emitter.listing.text.extend(["\t", line]);
                emitter.end_line(None);
            }
        });
        self.directives(format_args!("{after}"));
    }

    /// Gives each `blockaddress` its value. It needs one even if no `indirectbr` leads there.
    fn taken_addresses(&mut self, code: &Arranged<I::Opcode>) {
        let (module, function, low) = (self.unit.module, self.function.value, self.input.low);
        let indirect = code.targets.iter().find_map(|(block, starts)| match &low.blocks[*block].exit {
            Exit::Indirect(targets) => Some((targets, starts)),
            _ => None,
        });
        let taken: Vec<_> = function.blocks().filter(|&block| module.is_address_taken(function, block)).collect();
        let own: FxHashMap<_, _> = low
            .order
            .iter()
            .filter(|_| !taken.is_empty())
            .filter_map(|&id| Some((low.blocks[id].label?, id)))
            .collect();
        for block in taken {
            let start = indirect
                .and_then(|(targets, starts)| Some(starts[targets.binary_search(&block).ok()?]))
                .or(own.get(&block).copied());
            let (address, start) = (
                taken_label(self.unit, function.name(), function.block_name(block)),
                start.map_or(".".to_owned(), |id| self.names.block(id)),
            );
            self.directives(format_args!("\t.set {address}, {start}\n"));
        }
    }

    /// A preview has their values in comments, where they are used.
    fn constants(&mut self) {
        for (index, pooled) in self.input.low.pool.iter().enumerate() {
            if self.is_pooled[index] {
                let (label, bytes) = (self.names.data_label("c", index), pooled.size.bytes());
                let longs: Vec<_> =
                    (0..bytes as usize / 4).map(|index| format!("{:#x}", pooled.lane(Size::Long, index))).collect();
                self.directives(format_args!("\t.balign {bytes}\n{label}:\n\t.long {}\n", longs.join(", ")));
            }
        }
    }

    /// Entries are distances from the table, so that it needs no relocation.
    fn jump_table(&mut self, block: BlockId, targets: &[BlockId]) {
        let Exit::Table { first, entries } = &self.input.low.blocks[block].exit else { return };
        let start = self.names.data_label("j", block);
        self.directives(format_args!("\t.balign 4\n"));
        self.listing.text.extend([&start, ":"]);
        self.end_line(Some("jump table"));
        for (case, &entry) in (*first..).zip(entries) {
            let (text, label) = (&mut self.listing.text, self.names.block(targets[entry as usize]));
            _ = if self.is_preview {
                write!(text, "\t{} {case}: {label}", self.unit.platform.comment())
            } else {
                write!(text, "\t.long {label}-{start}")
            };
            self.end_line(None);
        }
    }
}
