//! `irlsp passes`

use optimizer::pipeline::{CONSTRAINTS, Level, Pipeline};
use optimizer::{codegen, passes};

use super::Outcome;
use crate::host::files;

pub(super) fn run() -> Outcome {
    let width = passes::all().map(|pass| pass.name.len()).max().unwrap_or_default();
    let mut text = "Passes, for `irlsp opt --passes a,b,c`:\n".to_owned();
    for pass in passes::all() {
        let similar = pass.llvm_name.map(|name| format!(" (like LLVM's {name})")).unwrap_or_default();
        text += &format!("  {:width$}  {}{similar}\n", pass.name, pass.summary);
    }
    for &level in Level::ALL {
        text += &format!("\n{level}\n{}", Pipeline::for_level(level));
    }
    text += "\nThe back end, for `irlsp asm`\n";
    text.extend(codegen::STAGES.iter().map(|(name, summary)| format!("  {name:width$}  {summary}\n")));
    text += "\nIn these pipelines, jump also runs after each pass that changes control flow.\n\nWhy this order:\n";
    for constraint in CONSTRAINTS {
        text += &format!("  {} before {}: {}\n", constraint.first, constraint.then, constraint.reason);
    }
    Ok(files::write(None, [text.as_bytes()])?)
}
