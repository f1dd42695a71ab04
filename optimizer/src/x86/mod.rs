//! The x86-64 back end, for the System V ABI on Linux. Its output links into a position-independent executable.
//!
//! `select` turns a function into machine instructions on virtual registers, and expands what the processor lacks.
//! `allocate` has regalloc2 assign real ones, and `arrange` lines the blocks up in the order of the emit plan, with
//! their frame and jumps. `peephole` shortens that sequence and `emit` spells it.
//! Whatever a stage cannot do is an error that names the construct; nothing is approximated.

mod abi;
mod allocate;
mod arrange;
mod data;
mod emit;
mod home;
mod machine;
mod peephole;
mod registers;
mod scalar;
mod select;
mod symbols;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ir_syntax::ir::Function;
use ir_syntax::{Code, Diagnostic, Located, Module, Span};
use rayon::prelude::*;

pub use self::home::{Home, home};
pub use self::symbols::demangle;
use crate::layout::EmitPlan;

/// The name of each stage, in order, and what it does.
pub const STAGES: &[(&str, &str)] = &[
    ("layout", "Order the blocks"),
    ("select", "Choose instructions, and expand the types and operations that the processor lacks"),
    ("allocate", "Assign registers and stack slots, and add the frame and the jumps"),
    ("peephole", "Shorten instructions and pairs of them"),
    ("emit", "Write the assembly and its tables"),
];

type StageTimes = [Duration; STAGES.len()];

/// How instructions are spelled. Both assemble to the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// `movl $1, %eax`
    Att,
    /// `mov eax, 1`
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

/// A file for the assembler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// It is complete: directives, code and data.
    pub text: String,
    /// What each of the [`STAGES`] took, added up over all threads.
    pub times: Vec<(String, Duration)>,
}

/// What the back end lacks, as a noun phrase: "the type `ppc_fp128`".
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
///
/// # Errors
/// The first construct that the back end lacks, or the target.
pub fn preview(module: &Module, function: Located<'_, Arc<Function>>, syntax: Syntax) -> Result<Listing, Diagnostic> {
    preview_until(module, function, syntax, &AtomicBool::new(false)).map(Option::unwrap_or_default)
}

/// Like [`preview`], but once `cancelled` is set it ends after the stage that is running, with `None`.
///
/// # Errors
/// As for [`preview`].
pub fn preview_until(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    syntax: Syntax,
    cancelled: &AtomicBool,
) -> Result<Option<Listing>, Diagnostic> {
    check_target(module)?;
    let style = emit::Style { syntax, directives: false, ordinal: None };
    Ok(compile(module, function, style, cancelled)?.map(|(listing, _)| listing))
}

/// The whole module, or one function alone. The module must have no error.
///
/// # Errors
/// For each function or global, the first construct that the back end lacks; or else the target.
pub fn assemble(
    module: &Module,
    only: Option<Located<'_, Arc<Function>>>,
    syntax: Syntax,
) -> Result<Assembly, Vec<Diagnostic>> {
    check_target(module).map_err(|error| vec![error])?;
    let functions: Vec<_> = match only {
        Some(function) => vec![function],
        None => module
            .functions()
            .filter(|function| symbols::is_emitted(function.header()) || symbols::is_copied(module, function.header()))
            .collect(),
    };
    let style = |ordinal| emit::Style { syntax, directives: true, ordinal: Some(ordinal) };
    let never = AtomicBool::new(false);
    let code = functions
        .par_iter()
        .enumerate()
        .filter_map(|(ordinal, &function)| compile(module, function, style(ordinal), &never).transpose());
    let mut times = STAGES.iter().map(|&(name, _)| (name.to_owned(), Duration::ZERO)).collect::<Vec<_>>();
    let mut count_times = |(listing, taken): (Listing, StageTimes)| {
        times.iter_mut().zip(taken).for_each(|((_, total), time)| *total += time);
        listing.text
    };
    let mut parts = Vec::from_iter(only.is_none().then(|| data::module_assembly(module)));
    parts.extend((syntax == Syntax::Intel).then(|| Ok("\t.intel_syntax noprefix\n".to_owned())));
    parts.extend(code.collect::<Vec<_>>().into_iter().map(|code| code.map(&mut count_times)));
    if only.is_none() {
        parts.extend(data::module_data(module));
    }
    let errors: Vec<Diagnostic> = parts.iter().filter_map(|part| part.as_ref().err().cloned()).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let text: String = parts.into_iter().flatten().collect();
    Ok(Assembly { text: text + "\t.section .note.GNU-stack,\"\",@progbits\n", times })
}

fn compile(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    style: emit::Style,
    cancelled: &AtomicBool,
) -> Result<Option<(Listing, StageTimes)>, Diagnostic> {
    let header = function.absolute(function.header().name_span);
    let mut clock = Instant::now();
    let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();

    let (plan, layout) = (EmitPlan::new(module, &function), lap());
    if cancelled.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let selected = select::select(module, &function, &plan)
        .map_err(|(inst, error)| error.at(inst.map_or(header, |inst| function.absolute(function.span(inst)))))?;
    let select = lap();
    if cancelled.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let allocated = allocate::allocate(selected.machine, &[]).map_err(|error| error.at(header))?;
    if cancelled.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let mut code = arrange::arrange(module, function, &plan, &allocated).map_err(|error| error.at(header))?;
    let allocate = lap();
    peephole::improve(&mut code.statements);
    let peephole = lap();
    let listing =
        emit::emit(module, function, &allocated.code.function, &code, style).map_err(|error| error.at(header))?;
    Ok(Some((listing, [layout, select, allocate, peephole, lap()])))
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
