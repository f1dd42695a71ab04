//! `irlsp extract` and `irlsp cfg`, which each write something about one function.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use ir_syntax::print;

use super::{Input, Outcome};
use crate::config::{Backend, Llvm};
use crate::host::files;
use crate::ide::cursor::InFunction;
use crate::ide::graph::Graph;
use crate::lines::Lines;
use crate::native::{Choice, Compiler};
use crate::symbols::find_function;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The function, with or without its `@`
    #[arg(long, value_name = "NAME")]
    function: String,
    /// Where to write the result [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct GraphArguments {
    #[command(flatten)]
    common: Arguments,
    /// Whose emit order to show [default: that of an editor's preview]
    #[arg(long, value_enum)]
    backend: Option<Backend>,
    /// Show the counts of `irlsp run --profile`, and colour the blocks by them
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    llvm: Llvm,
}

pub(super) fn extract(Arguments { input, function, output }: &Arguments) -> Outcome {
    let snapshot = input.load_valid(&input.config(&Llvm::default())?)?;
    let (module, function) = find_function(&snapshot, function)?;
    Ok(files::write(output.as_deref(), [&print::extract_exported(module, function)[..]])?)
}

pub(super) fn cfg(GraphArguments { common, backend, profile, llvm }: &GraphArguments) -> Outcome {
    let config = common.input.config(llvm)?;
    let snapshot = common.input.load_valid(&config)?;
    let (module, function) = find_function(&snapshot, &common.function)?;
    let (choice, never) = (Choice { backend: *backend, ..Choice::default() }, AtomicBool::new(false));
    let compiler = Compiler { config: &config, llvm: common.input.llvm(&config), choice: &choice, cancelled: &never };
    let line = |offset| Lines::new(&snapshot.text(snapshot.span())).position(offset).0 as u32;
    let order = match compiler.preview(&InFunction { module, function, offset: 0 }, &line) {
        Ok(preview) => preview.llc_order(),
        Err(why) if *backend == Some(Backend::Llc) => return Err(why.into()),
        // The graph says whose order it shows.
        Err(_) => None,
    };
    let mut graph = Graph::new(module, function, order.as_ref());
    if let Some(path) = profile {
        let (observed, outdated) = super::read_profile(path)?.observed_in(module, &files::label(&common.input.file))?;
        let absent = || outdated.unwrap_or_else(|| format!("`{}` did not run in this profile", common.function));
        graph.add_counts(&function, &observed.of(module, &function).ok_or_else(absent)?.counts);
    }
    Ok(files::write(common.output.as_deref(), [graph.dot().as_bytes()])?)
}
