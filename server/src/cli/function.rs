//! `irlsp extract` and `irlsp cfg`, which each write something about one function.

use std::path::PathBuf;
use std::sync::Arc;

use ir_syntax::ir::Function;
use ir_syntax::{Located, Module, print};

use super::{Input, Outcome};
use crate::host::files;
use crate::ide::graph::Graph;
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

pub(super) fn extract(arguments: &Arguments) -> Outcome {
    write(arguments, print::extract)
}

pub(super) fn cfg(arguments: &Arguments) -> Outcome {
    write(arguments, |module, function| Graph::new(module, function).dot().into_bytes())
}

fn write(arguments: &Arguments, make: fn(&Module, Located<'_, Arc<Function>>) -> Vec<u8>) -> Outcome {
    let snapshot = arguments.input.load_valid()?;
    let (module, function) = find_function(&snapshot, &arguments.function)?;
    Ok(files::write(arguments.output.as_deref(), [&make(module, function)[..]])?)
}
