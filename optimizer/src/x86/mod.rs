//! The x86-64 back end, for the System V ABI on Linux. Its output links into a position-independent executable.
//!
//! A function goes through three stages: `select` turns IR into machine instructions on virtual registers,
//! `allocate` has regalloc2 assign real ones, and `emit` writes the blocks in the order of the emit plan.
//! Whatever a stage cannot do is an error that names the construct; nothing is approximated.

mod abi;
mod allocate;
mod data;
mod emit;
mod machine;
mod registers;
mod scalar;
mod select;
mod symbols;

use std::sync::Arc;

use ir_syntax::ir::Function;
use ir_syntax::{Code, Diagnostic, Located, Module, Span};
use rayon::prelude::*;

use crate::layout::EmitPlan;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

/// Assembly text, with where each line comes from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// Every line ends in `\n`.
    pub text: String,
    /// For each line, the document offset of the instruction, label or header that it serves.
    pub sources: Vec<Option<u32>>,
}

/// What the back end lacks, as a noun phrase: "the type `half`".
#[derive(Debug)]
struct Unsupported(String);

type Result<T, E = Unsupported> = std::result::Result<T, E>;

fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Unsupported(what.into()))
}

impl Unsupported {
    fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(Code::Unsupported, span, format!("the built-in back end does not support {}", self.0))
    }
}

/// One function's code for reading, with no directives. The function must have no error.
pub fn preview(module: &Module, function: Located<'_, Arc<Function>>, syntax: Syntax) -> Result<Listing, Diagnostic> {
    check_target(module)?;
    compile(module, function, emit::Style { syntax, directives: false, ordinal: None })
}

/// A file for the assembler: the whole module, or one function alone. The module must have no error.
pub fn assemble(
    module: &Module,
    only: Option<Located<'_, Arc<Function>>>,
    syntax: Syntax,
) -> Result<String, Vec<Diagnostic>> {
    check_target(module).map_err(|error| vec![error])?;
    let functions: Vec<_> = match only {
        Some(function) => vec![function],
        None => module.functions().filter(|function| symbols::is_emitted(function.header())).collect(),
    };
    let style = |ordinal| emit::Style { syntax, directives: true, ordinal: Some(ordinal) };
    let code = functions
        .par_iter()
        .enumerate()
        .map(|(ordinal, &function)| Ok(compile(module, function, style(ordinal))?.text));
    let mut parts: Vec<Result<String, Diagnostic>> = code.collect();
    if only.is_none() {
        parts.extend(data::module_data(module));
    }
    let errors: Vec<Diagnostic> = parts.iter().filter_map(|part| part.as_ref().err().cloned()).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut text = String::from(if syntax == Syntax::Intel { "\t.intel_syntax noprefix\n" } else { "" });
    text.extend(parts.into_iter().flatten());
    Ok(text + "\t.section .note.GNU-stack,\"\",@progbits\n")
}

fn compile(module: &Module, function: Located<'_, Arc<Function>>, style: emit::Style) -> Result<Listing, Diagnostic> {
    let header = function.absolute(function.header().name_span);
    let plan = EmitPlan::new(module, &function);
    let selected = select::select(module, &function, &plan)
        .map_err(|(inst, error)| error.at(inst.map_or(header, |inst| function.absolute(function.span(inst)))))?;
    let allocated = allocate::allocate(selected).map_err(|error| error.at(header))?;
    emit::emit(module, function, &plan, &allocated, style).map_err(|error| error.at(header))
}

/// Whether a triple is x86-64 Linux, or leaves open what it is.
pub fn supports_target(triple: &str) -> bool {
    let mut parts = triple.split('-');
    matches!(parts.next(), Some("x86_64" | "amd64" | ""))
        && (triple.contains("linux") && !triple.ends_with("x32")
            || parts.all(|part| matches!(part, "" | "unknown" | "pc" | "none" | "elf")))
}

fn check_target(module: &Module) -> Result<(), Diagnostic> {
    let at = |is_line: fn(&ir_syntax::EntityKind) -> bool| {
        let line = module.entities().find(|entity| is_line(&entity.kind));
        line.map_or(Span::at(module.span().start), |line| line.absolute(line.span))
    };
    if let Some(triple) = module.triple().map(String::from_utf8_lossy).filter(|triple| !supports_target(triple)) {
        let what = format!("the target `{}`: it makes code for x86-64 Linux", triple.escape_debug());
        return Err(Unsupported(what).at(at(|kind| matches!(kind, ir_syntax::EntityKind::Triple(_)))));
    }
    let layout = module.types().data_layout();
    if layout.big_endian || layout.pointer_bits(0) != 64 || layout.index_bits(0) != 64 {
        let what = "this data layout: x86-64 is little-endian, with 64-bit pointers".to_owned();
        return Err(Unsupported(what).at(at(|kind| matches!(kind, ir_syntax::EntityKind::DataLayout(_)))));
    }
    Ok(())
}
