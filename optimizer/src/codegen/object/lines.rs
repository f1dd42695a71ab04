//! The source lines that debug information gives instructions. The assembler makes DWARF's line table from them.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir_syntax::Module;
use ir_syntax::ir::{Function, Inst, Metadata, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::symbols::string_literal;

/// Each `DIFile` that has code, with its number.
#[derive(Default)]
pub(crate) struct SourceFiles {
    numbers: FxHashMap<u32, usize>,
    /// What declares them to the assembler.
    pub(crate) directives: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) file: usize,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

/// That of an instruction, or of the function itself.
fn location(function: &Function, inst: Option<Inst>) -> Option<Metadata> {
    let subprogram = function.header().attachment(Symbol::DBG)?;
    inst.map_or(Some(subprogram), |inst| function.debug_location(inst))
}

fn file_of(module: &Module, location: Metadata) -> Option<u32> {
    module
        .node_field(location, "file")
        .or_else(|| module.node_field(module.node_field(location, "scope")?, "file"))?
        .number()
}

impl SourceFiles {
    pub(crate) fn new(module: &Module, functions: &[&Function]) -> Self {
        let of_function = |&function: &&Function| {
            let places =
                [None].into_iter().chain(function.all_insts().map(Some)).filter_map(|inst| location(function, inst));
            places.filter_map(|location| file_of(module, location)).collect::<BTreeSet<u32>>()
        };
        let described = functions.par_iter().filter(|function| location(function, None).is_some());
        let mut files = Self::default();
        for id in described.flat_map_iter(of_function).collect::<BTreeSet<u32>>() {
            let text = |name| {
                module
                    .node_field(Metadata::Numbered(id), name)
                    .and_then(|text| module.context().metadata_text(text))
                    .unwrap_or_default()
            };
            let (directory, name, number) = (text("directory"), text("filename"), files.numbers.len() + 1);
            let path = if directory.is_empty() || name.starts_with(b"/") {
                name.to_vec()
            } else {
                [directory, name].join(&b'/')
            };
            if !name.is_empty() && !path.contains(&0) {
                files.numbers.insert(id, number);
                _ = writeln!(files.directives, "\t.file {number} {}", string_literal(&path));
            }
        }
        files
    }

    /// `None` for code that stands for no line.
    pub(crate) fn position(&self, module: &Module, function: &Function, inst: Option<Inst>) -> Option<Position> {
        let location = location(function, inst).filter(|_| !self.numbers.is_empty())?;
        let number = |name| {
            module
                .node_field(location, name)
                .and_then(|it| i32::try_from(module.context().metadata_number(it)?).ok())
                .map_or(0, |it| it.max(0) as u32)
        };
        let position = Position {
            file: *self.numbers.get(&file_of(module, location)?)?,
            line: number("line"),
            column: number("column"),
        };
        (position.line > 0).then_some(position)
    }
}
