//! Native code from `llc`.

use std::collections::HashSet;
use std::sync::Arc;

use ir_syntax::ir::{Block, Function, Inst};
use ir_syntax::print::Traced;
use ir_syntax::{Located, Module};

use super::Tool;
use crate::native::Syntax;

/// One function's code for reading, with no directives.
#[derive(Default)]
pub(crate) struct Listing {
    /// Each line, with the instruction that it comes from.
    pub(crate) lines: Vec<(String, Option<Inst>)>,
    /// The blocks that have code of their own, in order.
    pub(crate) order: Vec<Block>,
}

impl Tool<'_> {
    /// A file for the assembler, from the text of a module.
    pub(crate) fn compile(
        &self,
        module: &Module,
        text: &[u8],
        target: Option<&str>,
        syntax: Syntax,
    ) -> Result<Vec<u8>, String> {
        let triple = target.map(str::as_bytes).or(module.triple());
        let mut arguments = vec!["-O2".to_owned(), "-o".to_owned(), "-".to_owned()];
        arguments.extend(target.map(|target| format!("--mtriple={target}")));
        // As for the built-in back end, so that the code links into a position-independent executable.
        if triple.is_none_or(|triple| memchr::memmem::find(triple, b"linux").is_some()) {
            arguments.push("--relocation-model=pic".to_owned());
        }
        if syntax == Syntax::Intel
            && triple.is_none_or(|triple| matches!(triple, [b'x', b'8', b'6', ..] | [b'i', _, b'8', b'6', ..]))
        {
            arguments.push("--x86-asm-syntax=intel".to_owned());
        }
        self.run(&arguments, text)
    }

    pub(crate) fn listing(
        &self,
        module: &Module,
        function: Located<'_, Arc<Function>>,
        target: Option<&str>,
        syntax: Syntax,
    ) -> Result<Listing, String> {
        let traced = Traced::new(module, function).ok_or("this function cannot be copied to a module of its own")?;
        let assembly = self.compile(module, traced.text(), target, syntax)?;
        let assembly = String::from_utf8_lossy(&assembly);
        let mut listings = assembly.split("-- Begin function").skip(1).map(|code| read(code, &traced));
        listings.find(|listing| listing.lines.iter().any(|line| line.1.is_some())).map_or_else(
            || Ok(Listing { lines: vec![("# no instructions".to_owned(), None)], ..Listing::default() }),
            Ok,
        )
    }
}

fn read(code: &str, traced: &Traced) -> Listing {
    let (mut listing, mut source, mut seen) = (Listing::default(), None, HashSet::new());
    let body = code
        .lines()
        .skip_while(|line| !line.contains("%bb.0:"))
        .take_while(|line| !is_local_label(line, "func_end") && !line.contains("-- End function"));
    for line in body {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [".loc", _, line, column, ..] | [".cv_loc", _, _, line, column, ..] => {
                source =
                    line.parse().ok().zip(column.parse().ok()).and_then(|(line, column)| traced.inst_at(line, column));
            }
            [first, ..] if first.starts_with('.') && !first.ends_with(':') || is_noise(line) => {}
            [] => {}
            _ if line.starts_with(char::is_whitespace) => {
                let is_comment = words[0].starts_with(['#', ';', '/', '@']);
                listing.lines.push((line.to_owned(), source.filter(|_| !is_comment)));
            }
            _ => {
                let block = line.match_indices(" %").find_map(|(at, _)| traced.block_named(line[at..].trim()));
                listing.order.extend(block.filter(|&block| seen.insert(block)));
                listing.lines.push((line.to_owned(), None));
            }
        }
    }
    listing
}

/// Labels for debug information, and remarks on registers.
fn is_noise(line: &str) -> bool {
    let comment = line.trim_start().trim_start_matches(['#', ';', '/', '@', '!', '|', '*', ' ']);
    ["DEBUG_VALUE:", "DEBUG_LABEL:", "kill: ", "implicit-def:"].iter().any(|word| comment.starts_with(word))
        || is_local_label(line, "tmp")
}

/// Whether the line defines one of `llc`'s numbered labels, whose prefix depends on the target: `.Ltmp3`, `$tmp3`.
fn is_local_label(line: &str, stem: &str) -> bool {
    let name = line.trim_start_matches(['.', '$', 'L', '_']).split_once(':').map_or("", |(name, _)| name);
    name.strip_prefix(stem).is_some_and(|number| number.parse::<u32>().is_ok())
}
