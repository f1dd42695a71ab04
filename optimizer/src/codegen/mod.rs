//! The native back end. Its output links into a position-independent executable or library.
//!
//! `legalize` turns a function into the low IR, in operations that the processor has, and `combine` improves that.
//! `select` has the target choose machine instructions, `allocate` assigns registers, and `arrange` lines the blocks up
//! in the order of the emit plan, with their frame and jumps. `emit` writes the text, and `object` the module's data.
//! A target implements the two traits of `target`, and only its folder knows its instructions.

mod aarch64;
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
mod platform;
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

use self::aarch64::AArch64;
pub use self::driver::STAGES;
use self::driver::StageTimes;
use self::emit::Style;
use self::error::Unsupported;
use self::object::lines::SourceFiles;
pub use self::object::symbols::demangle;
use self::object::{data, symbols};
pub use self::output::{Assembly, Home, Listing, Options, Syntax};
pub use self::platform::Platform;
use self::target::Isa;
use self::unit::Unit;
use self::x86::X86;
use crate::schedule::largest_first;

/// A function that is generic over the processor, for a platform's.
macro_rules! for_processor {
    ($platform:expr, $($function:ident)::+) => {
        match $platform {
            Platform::X86Linux => $($function)::+::<X86>,
            Platform::ArmLinux | Platform::ArmApple => $($function)::+::<AArch64>,
        }
    };
}

/// What an instruction of the back end's does, in one sentence. The mnemonic may be in either syntax.
pub fn describe(platform: Platform, mnemonic: &str) -> Option<String> {
    match platform {
        Platform::X86Linux => x86::describe(mnemonic),
        Platform::ArmLinux | Platform::ArmApple => aarch64::describe(mnemonic),
    }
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
    let compile = for_processor!(unit.platform, driver::compile);
    Ok(compile(&unit, function, options.cpu, style, cancelled)?.map(|(listing, _)| listing))
}

/// Finds a value in its function's code. It takes as long as compiling the function, which must have no error. `None`
/// if that fails. `target` takes the place of the module's triple.
pub fn home(module: &Module, function: &Function, value: Value, target: Option<&str>) -> Option<Home> {
    let unit = unit(module, Options { target, ..Syntax::Att.into() }).ok()?;
    let find = for_processor!(unit.platform, driver::home);
    find(&unit, function, value)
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
    let unit = unit(module, options).map_err(|error| vec![error])?;
    let assemble = for_processor!(unit.platform, assemble_for);
    assemble(unit, only, options)
}

fn assemble_for<I: Isa>(
    mut unit: Unit<'_>,
    only: Option<Located<'_, Arc<Function>>>,
    options: Options<'_>,
) -> Result<Assembly, Vec<Diagnostic>> {
    let (module, never) = (unit.module, AtomicBool::new(false));
    let has_code = |function: &Located<'_, Arc<Function>>| {
        symbols::is_emitted(function.header()) || symbols::is_copied(module, function.header())
    };
    let functions: Vec<_> =
        only.map_or_else(|| module.functions().filter(has_code).collect(), |function| vec![function]);
    unit.files = SourceFiles::new(module, &functions.iter().map(|function| &**function.value).collect::<Vec<_>>());
    let compile = |ordinal: usize, _: &_| {
        let style = Style { syntax: options.syntax, ordinal: Some(ordinal) };
        driver::compile::<I>(&unit, functions[ordinal], options.cpu, style, &never).transpose()
    };
    let (code, data) = rayon::join(
        || largest_first(&Vec::from_iter(functions.iter().map(|function| function.value)), compile),
        || if only.is_none() { data::module_data(&unit, I::syntax_directive(Syntax::Att)) } else { Vec::new() },
    );
    let mut times = STAGES.iter().map(|&(name, _)| (name.to_owned(), Duration::ZERO)).collect::<Vec<_>>();
    let mut count_times = |(listing, taken): (Listing, StageTimes)| {
        times.iter_mut().zip(taken).for_each(|((_, total), time)| *total += time);
        listing.text
    };
    let mut parts = vec![Ok(I::preamble(&unit).to_owned())];
    parts.extend(
        only.is_none()
            .then(|| data::module_assembly(module, &[I::syntax_directive(Syntax::Att), I::preamble(&unit)].concat())),
    );
    parts.push(Ok(std::mem::take(&mut unit.files.directives)));
    parts.extend((options.syntax != Syntax::Att).then(|| Ok(I::syntax_directive(options.syntax).to_owned())));
    parts.extend(code.into_iter().flatten().map(|code| code.map(&mut count_times)).chain(data));
    parts.push(unit.format.ending(&unit).map_err(|error| error.at(line_of(module, is_named_metadata))));
    let errors: Vec<Diagnostic> = parts.iter().filter_map(|part| part.as_ref().err().cloned()).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok(Assembly { parts: parts.into_iter().flatten().collect(), times })
}

fn is_named_metadata(kind: &EntityKind) -> bool {
    matches!(kind, EntityKind::NamedMetadata { .. })
}

/// The first line of this kind, or the module's start.
fn line_of(module: &Module, is_line: fn(&EntityKind) -> bool) -> Span {
    let line = module.entities().find(|entity| is_line(&entity.kind));
    line.map_or(Span::at(module.span().start), |line| line.absolute(line.span))
}

/// `what` is a noun phrase.
pub(crate) fn refuse_target(module: &Module, what: String) -> Diagnostic {
    Unsupported(what).at(line_of(module, |kind| matches!(kind, EntityKind::Triple(_))))
}

fn unit<'m>(module: &'m Module, Options { target, cpu, .. }: Options<'_>) -> Result<Unit<'m>, Diagnostic> {
    let platform = Platform::of(module, target).map_err(|what| refuse_target(module, what))?;
    let architecture = platform.architecture();
    if let Some(cpu) = cpu.filter(|cpu| cpu.is_x86() != (platform == Platform::X86Linux)) {
        let what = format!("the processor `{cpu}`: the target is {architecture}");
        return Err(Unsupported(what).at(Span::at(module.span().start)));
    }
    let layout = module.types().data_layout();
    if layout.big_endian || layout.pointer_bits(0) != 64 || layout.index_bits(0) != 64 {
        let what = format!("this data layout: {architecture} is little-endian, with 64-bit pointers");
        return Err(Unsupported(what).at(line_of(module, |kind| matches!(kind, EntityKind::DataLayout(_)))));
    }
    Unit::new(module, platform).map_err(|error| error.at(line_of(module, is_named_metadata)))
}
