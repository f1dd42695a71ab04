//! `irlsp opt`

use std::path::PathBuf;

use ir_syntax::nearest;
use optimizer::{passes, pipeline};

use super::{Failure, Outcome, complain, load_valid, show_diagnostics};
use crate::host::files;
use crate::symbols::find_function;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// The passes to run, in order; `irlsp passes` lists them
    #[arg(long, value_delimiter = ',', value_name = "A,B,C")]
    passes: Vec<String>,
    /// Change only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Say what each pass did, and what it missed and why
    #[arg(long)]
    remarks: bool,
    /// Where to write the result, which may be the input [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let find = |name: &String| {
        passes::find(name).ok_or_else(|| match nearest(name, passes::all().map(|pass| pass.name)) {
            Some(near) => format!("there is no pass `{name}`; did you mean `{near}`?"),
            None => format!("there is no pass `{name}`; `irlsp passes` lists them"),
        })
    };
    let passes = arguments.passes.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let snapshot = load_valid(&arguments.file)?;
    let (module, functions) = match &arguments.function {
        Some(name) => find_function(&snapshot, name).map(|(module, function)| (module, vec![function]))?,
        None => (&snapshot.modules()[0], snapshot.modules()[0].functions().collect()),
    };
    let (change, remarks) = pipeline::run(module, &functions, &passes);
    remarks.iter().filter(|_| arguments.remarks).for_each(|remark| complain(&remark.message));
    let result = snapshot.commit(module, &change).map_err(|(errors, broken)| {
        complain("the passes gave invalid IR, so nothing was written; this is a fault in irlsp");
        show_diagnostics("<result>".as_ref(), &broken, &errors);
        Failure::Explained
    })?;
    Ok(files::write(arguments.output.as_deref(), result.snapshot.chunks(result.snapshot.span()))?)
}
