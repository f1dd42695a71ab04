//! Turns a change to a module into text edits, one for each entity that differs.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::print_body;
use super::comments::{ATTRIBUTES_LABEL, is_compiler_label, line_start, newline_of, rescue, trail_end};
use super::instruction::BodyWriter;
use super::numbering::{Names, Numbers};
use super::writer::{Draft, NewNodes, Writer};
use crate::edit::Change;
use crate::ir::{Function, Global, MetadataKind, Name, Origin, Value};
use crate::item::{Entity, EntityKind, Key};
use crate::lex::Lexer;
use crate::{Located, Module, Span, TextEdit};

/// Fewer functions than this are not worth another thread.
const FUNCTIONS_A_THREAD: usize = 8;

struct ChangePrinter<'m> {
    module: &'m Module,
    change: &'m Change,
    writer: Writer<'m>,
    newline: &'static [u8],
    names: FxHashMap<Name, Names>,
    /// The functions that were printed ahead.
    printed: FxHashMap<Name, Draft>,
    /// Some use was added or removed, so no `uselistorder` at the top level can be trusted.
    uses_changed: bool,
    /// The declarations that one pass removed and a later one has asked for.
    wanted: FxHashSet<Name>,
    edits: Vec<TextEdit>,
}

pub(crate) fn edits(module: &Module, change: &Change) -> Vec<TextEdit> {
    let mut printer = ChangePrinter::new(module, change);
    printer.name_locals(Numbers::valid_in(module));
    printer.print_ahead();
    module.entities().for_each(|entity| printer.entity(entity));
    printer.drop_use_list_orders();
    printer.drop_emptied_comdats();
    printer.rename_taken_labels();
    printer.add_globals();
    printer.add_nodes();
    printer.edits.sort_by_key(|edit| edit.span);
    printer.edits
}

/// An edited function as a commit would print it, without what it adds elsewhere in the module. It is not verified.
pub fn function(module: &Module, function: &Function) -> Vec<u8> {
    alone(module, function, Numbers::valid_in(module))
}

/// Like [`function`], for reading beside remarks and earlier steps: a value keeps its number, even out of order.
pub fn function_keeping_numbers(module: &Module, function: &Function) -> Vec<u8> {
    alone(module, function, Numbers::Kept)
}

fn alone(module: &Module, function: &Function, numbers: Numbers) -> Vec<u8> {
    let mut change = Change::default();
    change.set_function(function.clone());
    let (mut printer, old) = (ChangePrinter::new(module, &change), module.function(function.name()));
    printer.name_locals(numbers);
    printer.function(function, old.map(|old| &**old.value), old.map_or(&[], |old| &old.item.text[..]));
    printer.writer.out
}

impl<'m> ChangePrinter<'m> {
    fn new(module: &'m Module, change: &'m Change) -> Self {
        let writer = Writer {
            new_nodes: Some(NewNodes::starting_at(module.next_node())),
            types: Some(module.types()),
            ..Writer::new(module.context())
        };
        let newline = module.items.iter().find_map(|item| newline_of(&item.text)).unwrap_or(b"\n");
        let uses_changed = change.removes_any() || change.globals().next().is_some();
        let wanted = change.functions().flat_map(|function| {
            let is_back = |name: &Name| change.is_removed(*name) && names(function, *name);
            function.wanted_globals.iter().map(|global| global.name).filter(is_back)
        });
        let wanted = wanted.collect();

        Self {
            module,
            change,
            writer,
            newline,
            names: FxHashMap::default(),
            printed: FxHashMap::default(),
            uses_changed,
            wanted,
            edits: Vec::new(),
        }
    }

    /// Comes first, because one function may hold the address of another's block.
    fn name_locals(&mut self, numbers: Numbers) {
        let functions: Vec<_> = self.change.functions().collect();
        let assign = |function: &&Arc<Function>| {
            Names::assign(function, self.module.function(function.name()).map(|old| &**old.value), numbers)
        };
        let all: Vec<Names> = functions.par_iter().with_min_len(FUNCTIONS_A_THREAD).map(assign).collect();
        for (function, names) in functions.into_iter().zip(all) {
            for block in function.blocks().filter(|&block| self.module.is_address_taken(function, block)) {
                let (before, now) = (function.block_name(block), names.of(block.into()));
                self.writer.renamed_blocks.extend((before != now).then_some(((function.name(), before), now)));
            }
            self.names.insert(function.name(), names);
        }
    }

    /// Prints functions side by side.
    fn print_ahead(&mut self) {
        let first_node = self.module.next_node();
        let fork = || {
            let mut fork = Self::new(self.module, self.change);
            fork.writer.renamed_blocks = self.writer.renamed_blocks.clone();
            fork
        };
        let print = |fork: &mut Self, function: &&Arc<Function>| {
            let (name, old) = (function.name(), self.module.function(function.name())?);
            (fork.writer.new_nodes, fork.uses_changed) = (Some(NewNodes::starting_at(first_node)), false);
            fork.write_function(function, &self.names[&name], Some(&old), &old.item.text);
            Some((name, fork.writer.take_draft(), fork.uses_changed))
        };
        let functions: Vec<_> = self.change.functions().collect();
        let printed: Vec<_> = functions.par_iter().with_min_len(FUNCTIONS_A_THREAD).map_init(fork, print).collect();
        for (name, text, uses_changed) in printed.into_iter().flatten() {
            self.uses_changed |= uses_changed;
            self.printed.insert(name, text);
        }
    }

    fn entity(&mut self, entity: Located<'_, Entity>) {
        let Some(Key::Global(name)) =
            entity.key.filter(|&key| matches!(key, Key::Global(name) if self.change.touches(name)))
        else {
            return;
        };
        let (text, span) = (&entity.item.text[..], entity.absolute(entity.span));
        if self.module.definition(Key::Global(name)).is_none_or(|(_, first)| first != span) {
            return;
        }
        if let Some(function) = self.change.function(self.module, name) {
            self.function(function, entity.function().map(Arc::as_ref), text);
        } else if let Some(global) = self.change.global(self.module, name) {
            self.header(global, entity.global().filter(|_| entity.function().is_none()), text, entity.span, &[]);
        } else if self.wanted.contains(&name) {
            return;
        } else {
            return self.remove(entity);
        }
        let printed = std::mem::take(&mut self.writer.out);
        self.refresh_attribute_comment(entity, name);
        if printed != entity.text(entity.span) {
            self.edits.push(TextEdit::replace(span, printed));
        }
    }

    /// The `; Function Attrs:` line above a function follows its attributes.
    fn refresh_attribute_comment(&mut self, entity: Located<'_, Entity>, name: Name) {
        let Some((old, new)) = entity.global().zip(self.change.global(self.module, name)) else { return };
        let (text, context) = (&entity.item.text[..], self.module.context());
        let end = line_start(text, entity.span.start);
        let start = line_start(text, end.saturating_sub(1));
        let line = text[start as usize..end as usize].trim_ascii_end();
        // A fragment's groups are not known.
        if old.attributes != new.attributes && line.starts_with(ATTRIBUTES_LABEL) && !self.module.is_fragment() {
            let listed = self.module.attributes(new.attributes).filter(|attribute| attribute.kind().is_some());
            let words: String = listed.map(|attribute| format!(" {}", context.show_attribute(attribute))).collect();
            let span = Span::new(start + ATTRIBUTES_LABEL.len() as u32, start + line.len() as u32);
            self.edits.push(TextEdit::replace(entity.absolute(span), words));
        }
    }

    fn function(&mut self, function: &Function, old: Option<&Function>, text: &[u8]) {
        match (self.names.remove(&function.name()), self.printed.remove(&function.name())) {
            (_, Some(draft)) => self.writer.put_draft(&draft),
            (Some(names), None) => self.write_function(function, &names, old, text),
            (None, None) => {}
        }
    }

    fn write_function(&mut self, function: &Function, names: &Names, old: Option<&Function>, text: &[u8]) {
        let span = old.map_or(Span::default(), |old| Span::new(old.header().span.start, old.body_span().start));
        let same_params =
            old.is_some_and(|old| old.params().iter().map(|param| param.name).eq(names.params.iter().copied()));
        if !self.header(function.header(), old.filter(|_| same_params).map(Function::header), text, span, &names.params)
        {
            self.writer.put(" ");
        }
        let first = old.and_then(|old| old.first_inst(old.entry()).map(|first| old.span(first).start));
        let indent = first.map(|start| &text[line_start(text, start) as usize..start as usize]);
        let indent = indent
            .filter(|indent| indent.trim_ascii().is_empty() && !old.is_some_and(starts_with_record))
            .unwrap_or(b"  ");
        let same_uses = same_params && old.is_some_and(|old| has_same_uses(old, function, names));
        self.uses_changed |= !same_uses;
        let newline = newline_of(text).unwrap_or(self.newline);
        let taken_addresses = self.module.function(function.name()).map_or(&[][..], |old| &old.item.taken_addresses);
        print_body(
            BodyWriter { writer: &mut self.writer, function, names, taken_addresses, newline, indent },
            old,
            text,
            same_uses,
        );
    }

    /// Writes a global whose old text is at `span`, and says whether that text could be kept or patched. The comments
    /// in what is written anew go before it.
    fn header(&mut self, global: &Global, old: Option<&Global>, text: &[u8], span: Span, params: &[Name]) -> bool {
        let same_but_attributes = old.filter(|old| **old == Global { attributes: old.attributes, ..global.clone() });
        match same_but_attributes.map(|old| (old.attributes == global.attributes, old.signature())) {
            Some((true, _)) => _ = self.writer.put(&text[span.range()]),
            Some((false, Some(signature))) => self.with_new_attributes(global, text, span, signature.attributes_span),
            _ => {
                rescue(text, span, self.newline, &mut self.writer.out);
                self.writer.global(global, params);
                return false;
            }
        }
        true
    }

    /// Keeps the rest of a function's header, where pointee types may stand, which the model does not have.
    fn with_new_attributes(&mut self, global: &Global, text: &[u8], header: Span, list: Span) {
        rescue(text, list, self.newline, &mut self.writer.out);
        let is_align = |(_, word): (_, Span)| &text[word.offset_by(list.start).range()] == b"align";
        let align = global.align.filter(|_| Lexer::new(&text[list.range()]).any(is_align));
        let words = self.writer.capture(|writer| _ = writer.attributes(global.attributes).align(align, " "));
        let (before, after) =
            (&text[header.start as usize..list.start as usize], &text[list.end as usize..header.end as usize]);
        // A line that ends there may end in a comment.
        if memchr::memchr2(b'\n', b'\r', &before[before.trim_ascii_end().len()..]).is_some() {
            self.writer.put(before).put(words.trim_ascii_start());
        } else {
            self.writer.put(before.trim_ascii_end()).put(words);
        }
        let is_joined = !after.first().is_some_and(u8::is_ascii_whitespace) && list.is_empty();
        self.writer.put(if is_joined { " " } else { "" }).put(after);
    }

    /// Removes an entity with its line, its compiler's label and one blank line, and keeps its other comments.
    fn remove(&mut self, entity: Located<'_, Entity>) {
        let text = &entity.item.text[..];
        let mut span = entity.span;
        let mut comments = Vec::new();
        rescue(text, span, self.newline, &mut comments);
        let start = line_start(text, span.start);
        if text[start as usize..span.start as usize].trim_ascii().is_empty() && trail_end(text, span.end) > span.end {
            span = Span::new(start, trail_end(text, span.end));
            let above = |end: u32| Span::new(line_start(text, end.saturating_sub(1)), end);
            if is_compiler_label(&text[above(span.start).start as usize..]) {
                span.start = above(span.start).start;
            }
            if comments.is_empty()
                && entity.global().is_some_and(|global| global.signature().is_some())
                && text[above(span.start).range()].trim_ascii().is_empty()
            {
                span.start = above(span.start).start;
            }
        }
        self.edits.push(TextEdit::replace(entity.absolute(span), comments));
    }

    fn drop_use_list_orders(&mut self) {
        if self.uses_changed {
            let orders = self.module.entities().filter(|entity| matches!(entity.kind, EntityKind::UseListOrder));
            orders.for_each(|order| self.remove(order));
        }
    }

    fn drop_emptied_comdats(&mut self) {
        let mut is_emptied = FxHashMap::default();
        for global in self.module.globals().take_while(|_| self.change.removes_any()) {
            global.comdat.inspect(|&comdat| {
                *is_emptied.entry(Key::Comdat(comdat)).or_insert(true) &= self.change.is_removed(global.name)
            });
        }
        for (key, _) in is_emptied.into_iter().filter(|entry| entry.1) {
            self.module.entity(key).inspect(|&comdat| self.remove(comdat));
        }
    }

    /// Each `blockaddress` of a renumbered block, outside what was printed.
    fn rename_taken_labels(&mut self) {
        let printed: Vec<Span> = self.edits.iter().map(|edit| edit.span).collect();
        for (index, item) in
            self.module.items.iter().enumerate().filter(|_| !self.writer.renamed_blocks.is_empty()).collect::<Vec<_>>()
        {
            for taken in &item.taken_addresses {
                let span = taken.span.offset_by(self.module.item_start(index));
                if let Some(&name) = self.writer.renamed_blocks.get(&(taken.function, taken.block))
                    && !printed.iter().any(|printed| printed.covers(span))
                {
                    let label = self.writer.capture(|writer| _ = writer.put("%").name(name));
                    self.edits.push(TextEdit::replace(span, label));
                }
            }
        }
    }

    /// New functions and globals go after the last old one.
    fn add_globals(&mut self) {
        let (module, change) = (self.module, self.change);
        let mut added = FxHashSet::default();
        let mut is_new = |name: Name| {
            module.entity(Key::Global(name)).is_none() && module.global(name).is_none() && added.insert(name)
        };
        for function in change.functions().filter(|function| is_new(function.name())) {
            self.writer.put(self.newline);
            self.function(function, None, b"");
            self.writer.put(self.newline);
        }
        let wanted = change.functions().flat_map(|function| {
            function.wanted_globals.iter().filter(|global| global.is_declaration() || names(function, global.name))
        });
        for global in change.globals().chain(wanted).filter(|global| is_new(global.name)) {
            self.writer.put(self.newline).global(global, &[]);
            self.writer.put(self.newline);
        }
        if !self.writer.out.is_empty() {
            let last = module.entities().rfind(|entity| entity.global().is_some());
            self.append(last.map_or(module.span().end, |last| last.base() + trail_end(&last.item.text, last.span.end)));
        }
    }

    fn add_nodes(&mut self) {
        let context = self.module.context();
        // Writing a node may number more.
        for index in 0.. {
            let next = self
                .writer
                .new_nodes
                .as_ref()
                .and_then(|new| Some((new.first.saturating_add(index), *new.nodes.get(index as usize)?)));
            let Some((number, metadata)) = next else { break };
            if let Some(MetadataKind::Node(node)) = context.inline_metadata(metadata) {
                let blank_line = if number == 0 { self.newline } else { b"" };
                self.writer.put(blank_line).put("!").show(number).put(" = ").node(node, Some(number)).put(self.newline);
            }
        }
        if !self.writer.out.is_empty() {
            self.append(self.module.span().end);
        }
    }

    /// Inserts what has been written, as whole lines.
    fn append(&mut self, offset: u32) {
        let before = Span::new(offset.saturating_sub(1).max(self.module.span().start), offset);
        let mid_line = self.module.chunks(before).flatten().any(|byte| !super::comments::is_line_end(byte));
        let text = [if mid_line { self.newline } else { b"" }, &std::mem::take(&mut self.writer.out)].concat();
        self.edits.push(TextEdit::insert(offset, text));
    }
}

/// Later passes may have removed the uses that a table was wanted for.
fn names(function: &Function, global: Name) -> bool {
    let mut constants =
        function.all_insts().flat_map(|inst| function.operands(inst)).filter_map(|operand| operand.constant());
    constants.any(|constant| {
        let mut is_named = false;
        function.context().walk_constant(constant, &mut |part| is_named |= part.named_global() == Some(global));
        is_named
    })
}

fn starts_with_record(function: &Function) -> bool {
    function.first_inst(function.entry()).is_some_and(|first| function.op(first).is_debug())
}

/// Whether every value has as many uses as before, under the same name.
fn has_same_uses(old: &Function, new: &Function, names: &Names) -> bool {
    let keeps_name = |value: Value| old.value_name(value).is_none_or(|name| name == names.of(value));
    new.all_insts().count() == old.all_insts().count()
        && new.blocks().all(|block| new.block_origin(block) == Origin::Source && keeps_name(block.into()))
        && new.all_insts().all(|inst| {
            new.origin(inst) == Origin::Source && old.operands(inst) == new.operands(inst) && keeps_name(inst.into())
        })
}
