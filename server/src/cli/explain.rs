//! `irlsp explain`

use ir_syntax::{Code, nearest};

use super::Outcome;
use crate::host::files;

/// `docs/diagnostics.md` is a copy, which a test keeps equal.
const EXPLANATIONS: &str = include_str!("explanations.md");

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A code such as `dominance` [default: all of them]
    code: Option<String>,
}

/// What follows the code's heading.
fn section(code: Code) -> &'static str {
    let rest = EXPLANATIONS.split_once(&format!("\n### {code}\n")).map_or("", |(_, rest)| rest);
    rest.split("\n##").next().unwrap_or_default().trim_start()
}

/// The first paragraph, on one line.
pub(super) fn summary(code: Code) -> String {
    section(code).split("\n\n").next().unwrap_or_default().replace('\n', " ")
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let text = match arguments.code.as_deref().map(|word| (word, Code::from_text(word.as_bytes()))) {
        None => EXPLANATIONS,
        Some((_, Some(code))) => section(code),
        Some((word, None)) => {
            let hint = nearest(word, Code::ALL.iter().map(|code| code.as_str()))
                .map_or("`irlsp explain` lists them".to_owned(), |near| format!("did you mean `{near}`?"));
            return Err(format!("there is no code `{word}`; {hint}").into());
        }
    };
    Ok(files::write(None, [text.as_bytes()])?)
}
