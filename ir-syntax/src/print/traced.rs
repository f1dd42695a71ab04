//! One function as a module for `llc`, marked so that its assembly can be traced back to the IR.
//!
//! Each instruction gets a debug location whose line is its position in the function, which `llc` repeats in `.loc`
//! directives. Each block gets a name, which `llc` repeats in a comment.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::complete::is_dropped;
use super::{Gaps, extract, relabel};
use crate::ir::{Block, Function, Inst, Metadata, Name, Symbol, Value};
use crate::{Located, Module, Options, Snapshot, TextEdit};

/// The column of these locations, which tells them from the function's own.
const MARK: u32 = 54321;

/// Text for LLVM, whose debug locations lead back to the document.
pub struct Traced {
    text: Vec<u8>,
    insts: Vec<Inst>,
    blocks: FxHashMap<String, Block>,
}

impl Traced {
    /// `None` if the function has errors.
    pub fn new(module: &Module, function: Located<'_, Arc<Function>>) -> Option<Self> {
        let extracted = Snapshot::parse(extract(module, function), Options::default());
        let part = &extracted.modules()[0];
        // An unnamed function has been renumbered.
        let is_copy = |copy: &Located<'_, Arc<Function>>| match function.name() {
            Name::Number(_) => matches!(copy.name(), Name::Number(_)),
            name => part.context().name_text(copy.name()) == module.context().name_text(name),
        };
        let copy = part.functions().find(is_copy)?;
        let numbered = copy.blocks().filter_map(|block| match copy.block_name(block) {
            Name::Number(number) => Some((Value::from(block), part.context().name(format!("block {number}")))),
            Name::Text(_) => None,
        });
        let named = extracted.edit(&relabel(part, copy, &numbered.collect(), Gaps::Close).ok()?);
        let (part, name) = (&named.modules()[0], extracted.modules()[0].context().name_text(copy.name()));
        let copy = part.functions().find(|other| part.context().name_text(other.name()) == name)?;
        let labels = copy.blocks().map(|block| copy.show_value(block));
        Some(Self {
            text: TextEdit::apply(&named.text(named.span()), 0, &locations(part, copy)),
            // A fragment's copy lacks those that only carry missing metadata.
            insts: function.all_insts().filter(|&inst| !is_dropped(module, function, inst)).collect(),
            blocks: labels.zip(function.blocks()).collect(),
        })
    }

    /// What to give to `llc`.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The instruction that a `.loc` directive stands for.
    pub fn inst_at(&self, line: u32, column: u32) -> Option<Inst> {
        self.insts.get((line as usize).checked_sub(1)?).copied().filter(|_| column == MARK)
    }

    /// The block that `llc` calls `label`, which starts with `%`.
    pub fn block_named(&self, label: &str) -> Option<Block> {
        self.blocks.get(label).copied()
    }
}

/// The function's own subprogram stays, if it has one, because its debug records and loop ids lead to it.
fn locations(module: &Module, function: Located<'_, Arc<Function>>) -> Vec<TextEdit> {
    let [fresh, unit, file, signature, flag] =
        [0, 1, 2, 3, 4].map(|offset| module.index.next_node.saturating_add(offset));
    let own = function.header().attachment(Symbol::DBG).and_then(Metadata::number);
    let (scope, mut edits, mut nodes) = (own.unwrap_or(fresh), Vec::new(), String::new());
    if own.is_none() {
        edits.push(TextEdit::insert(function.absolute(function.body_span()).start, format!(" !dbg !{fresh} ")));
        nodes += &format!(
            "\n!{fresh} = distinct !DISubprogram(name: \"f\", file: !{file}, type: !{signature}, spFlags: DISPFlagDefinition, unit: !{unit})\n\
             !{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, emissionKind: LineTablesOnly)\n\
             !{file} = !DIFile(filename: \"ir\", directory: \"\")\n!{signature} = !DISubroutineType(types: !{{}})\n\
             !llvm.dbg.cu = !{{!{unit}}}\n"
        );
    }
    let names_version = |flag| {
        module.node(flag).and_then(|flag| module.context().metadata_text(flag.element(1)?))
            == Some(b"Debug Info Version")
    };
    if !module.named_metadata("llvm.module.flags").any(names_version) {
        nodes +=
            &format!("\n!llvm.module.flags = !{{!{flag}}}\n!{flag} = !{{i32 2, !\"Debug Info Version\", i32 3}}\n");
    }
    for (line, inst) in (1..).zip(function.all_insts()).filter(|&(_, inst)| !function.op(inst).is_debug()) {
        let location = format!("!dbg !DILocation(line: {line}, column: {MARK}, scope: !{scope})");
        edits.push(match function.attachments(inst).iter().rfind(|attachment| attachment.kind == Symbol::DBG) {
            Some(old) => TextEdit::replace(function.absolute(old.span), location),
            None => TextEdit::insert(function.absolute(function.span(inst)).end, format!(", {location}")),
        });
    }
    edits.push(TextEdit::insert(module.span().end, nodes));
    edits
}
