//! The native back end. Its output links into a position-independent executable or library.
//!
//! `legalize` turns a function into the low IR, in operations that the processor has, and `combine` improves that.
//! `select` has the target choose machine instructions, `allocate` assigns registers, and `arrange` lines the blocks up
//! in the order of the emit plan, with their frame and jumps. `emit` writes the text, and `object` the module's data.
//! A target implements the two traits of `target`, and only `x86` knows of x86.

mod abi;
mod allocate;
mod arrange;
mod combine;
mod driver;
mod emit;
mod error;
mod frame;
mod legalize;
mod low;
mod machine;
mod object;
mod output;
mod registers;
mod requests;
mod scalar;
mod select;
mod target;
mod unit;
mod x86;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::ir::{Function, Value};
use ir_syntax::{Diagnostic, EntityKind, Located, Module, Span};
use rayon::prelude::*;

pub use self::driver::STAGES;
use self::driver::StageTimes;
use self::emit::Style;
use self::error::Unsupported;
use self::object::lines::SourceFiles;
pub use self::object::symbols::demangle;
use self::object::{data, symbols};
pub use self::output::{Assembly, Home, Listing, Options, Syntax};
use self::target::Isa;
use self::unit::Unit;
use self::x86::X86;

/// Whether there is a back end for a triple, or it leaves open what it is.
pub fn supports_target(triple: &str) -> bool {
    x86::is_for(triple)
}

/// What an instruction of the back end's does, in one sentence. The mnemonic may be in either syntax.
pub fn describe(mnemonic: &str) -> Option<String> {
    x86::describe(mnemonic)
}

/// One function's code for reading, with no directives. The function must have no error. Once `cancelled` is set it
/// ends after the stage that is running, with `None`.
///
/// # Errors
/// The first construct that the back end lacks, or the target.
pub fn preview(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    options: Options<'_>,
    cancelled: &AtomicBool,
) -> Result<Option<Listing>, Diagnostic> {
    let (unit, style) = (unit(module, options)?, Style { syntax: options.syntax, ordinal: None });
    Ok(driver::compile(&X86::new(module, &function, options.cpu), &unit, function, style, cancelled)?
        .map(|(listing, _)| listing))
}

/// Finds a value in its function's code. It takes as long as compiling the function, which must have no error. `None`
/// if that fails.
pub fn home(module: &Module, function: &Function, value: Value) -> Option<Home> {
    driver::home(&X86::new(module, function, None), &unit(module, Syntax::Att.into()).ok()?, function, value)
}

/// The whole module, or one function alone. The module must have no error.
///
/// # Errors
/// For each function or global, the first construct that the back end lacks; or else the target.
pub fn assemble(
    module: &Module,
    only: Option<Located<'_, Arc<Function>>>,
    options: Options<'_>,
) -> Result<Assembly, Vec<Diagnostic>> {
    let (mut unit, never) = (unit(module, options).map_err(|error| vec![error])?, AtomicBool::new(false));
    let has_code = |function: &Located<'_, Arc<Function>>| {
        symbols::is_emitted(function.header()) || symbols::is_copied(module, function.header())
    };
    let functions: Vec<_> =
        only.map_or_else(|| module.functions().filter(has_code).collect(), |function| vec![function]);
    unit.files = SourceFiles::new(module, &functions.iter().map(|function| &**function.value).collect::<Vec<_>>());
    let compile = |(ordinal, &function): (usize, &Located<'_, Arc<Function>>)| {
        let style = Style { syntax: options.syntax, ordinal: Some(ordinal) };
        driver::compile(&X86::new(module, &function, options.cpu), &unit, function, style, &never).transpose()
    };
    let (code, data) = rayon::join(
        || functions.par_iter().with_max_len(8).enumerate().filter_map(compile).collect::<Vec<_>>(),
        || if only.is_none() { data::module_data(&unit, X86::syntax_directive(Syntax::Att)) } else { Vec::new() },
    );
    let mut times = STAGES.iter().map(|&(name, _)| (name.to_owned(), Duration::ZERO)).collect::<Vec<_>>();
    let mut count_times = |(listing, taken): (Listing, StageTimes)| {
        times.iter_mut().zip(taken).for_each(|((_, total), time)| *total += time);
        listing.text
    };
    let mut parts =
        Vec::from_iter(only.is_none().then(|| data::module_assembly(module, X86::syntax_directive(Syntax::Att))));
    parts.push(Ok(std::mem::take(&mut unit.files.directives)));
    parts.extend((options.syntax != Syntax::Att).then(|| Ok(X86::syntax_directive(options.syntax).to_owned())));
    parts.extend(code.into_iter().map(|code| code.map(&mut count_times)).chain(data));
    let errors: Vec<Diagnostic> = parts.iter().filter_map(|part| part.as_ref().err().cloned()).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let parts: Vec<String> = parts.into_iter().flatten().chain([x86::notes(&unit)]).collect();
    Ok(Assembly { text: parts.concat(), times })
}

fn unit<'m>(module: &'m Module, Options { target, cpu, .. }: Options<'_>) -> Result<Unit<'m>, Diagnostic> {
    let at = |is_line: fn(&EntityKind) -> bool| {
        let line = module.entities().find(|entity| is_line(&entity.kind));
        line.map_or(Span::at(module.span().start), |line| line.absolute(line.span))
    };
    let triple = target.map(Into::into).or_else(|| module.triple().map(String::from_utf8_lossy));
    if let Some(triple) = triple.filter(|triple| !supports_target(triple)) {
        let what = format!("the target `{}`: it makes code for x86-64 Linux", triple.escape_debug());
        return Err(Unsupported(what).at(at(|kind| matches!(kind, EntityKind::Triple(_)))));
    }
    if let Some(cpu) = cpu.filter(|cpu| !cpu.is_x86()) {
        return Err(
            Unsupported(format!("the processor `{cpu}`: it makes code for x86-64")).at(Span::at(module.span().start))
        );
    }
    let layout = module.types().data_layout();
    if layout.big_endian || layout.pointer_bits(0) != 64 || layout.index_bits(0) != 64 {
        let what = "this data layout: x86-64 is little-endian, with 64-bit pointers".to_owned();
        return Err(Unsupported(what).at(at(|kind| matches!(kind, EntityKind::DataLayout(_)))));
    }
    Unit::new(module).map_err(|error| error.at(at(|kind| matches!(kind, EntityKind::NamedMetadata { .. }))))
}
