//! `irlsp explain`

use ir_syntax::{Code, nearest};
use optimizer::run::Undefined;

use super::Outcome;
use crate::host::files;

/// `docs/diagnostics.md` is a copy, which a test keeps equal.
const EXPLANATIONS: &str = include_str!("explanations.md");

/// Likewise `docs/undefined-behaviour.md`.
const UNDEFINED: &str = include_str!("undefined.md");

/// The prover's one code.
const REFUTED: (&str, &str) = ("refuted", include_str!("refuted.md"));

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A code such as `dominance` or `ub-bounds` [default: all of the checker's]
    code: Option<String>,
}

/// What follows the code's heading.
fn section(code: &str) -> &'static str {
    let heading = format!("\n### {code}\n");
    let rest = [EXPLANATIONS, UNDEFINED].iter().find_map(|page| page.split_once(&heading)).map_or("", |(_, rest)| rest);
    rest.split("\n##").next().unwrap_or_default().trim_start()
}

/// The first paragraph, on one line.
pub(super) fn summary(code: Code) -> String {
    section(code.as_str()).split("\n\n").next().unwrap_or_default().replace('\n', " ")
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let codes = || Code::ALL.iter().map(|code| code.as_str()).chain(Undefined::ALL.iter().map(|kind| kind.code()));
    let text = match arguments.code.as_deref() {
        None => EXPLANATIONS,
        Some(word) if word == REFUTED.0 => REFUTED.1,
        Some(word) if codes().any(|code| code == word) => section(word),
        Some(word) => {
            let hint = nearest(word, codes().chain([REFUTED.0]))
                .map_or("`irlsp explain` lists them".to_owned(), |near| format!("did you mean `{near}`?"));
            return Err(format!("there is no code `{word}`; {hint}").into());
        }
    };
    Ok(files::write(None, [text.as_bytes()])?)
}
