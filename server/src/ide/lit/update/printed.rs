//! The parts of a module as LLVM prints it, one entity to a line.

use std::ops::Range;

use ir_syntax::lex::{Identifier, Lexer, Token};
use rustc_hash::FxHashMap;

#[derive(PartialEq, Eq)]
pub(super) struct Function<'o> {
    /// The comment above it, without its `; `.
    pub(super) attributes: Option<&'o str>,
    /// Its first line is these three: from `define` to the name, the name, and from the parameters on.
    pub(super) result: &'o str,
    pub(super) name: &'o str,
    pub(super) signature: &'o str,
    pub(super) body: Vec<&'o str>,
}

#[derive(Default)]
pub(super) struct Printed<'o> {
    /// By their bare names.
    pub(super) functions: FxHashMap<String, Function<'o>>,
    pub(super) variables: Vec<&'o str>,
    pub(super) attributes: Vec<&'o str>,
    pub(super) metadata: Vec<&'o str>,
}

/// Whether a tool's output is a module, and not a report or assembly.
pub(crate) fn is_module(output: &str) -> bool {
    output.lines().any(|line| line.starts_with("; ModuleID = ") || line.starts_with("source_filename = "))
}

impl<'o> Printed<'o> {
    pub(super) fn new(output: &'o str) -> Self {
        let (mut printed, mut lines, mut attributes) = (Self::default(), output.lines(), None);
        while let Some(line) = lines.next() {
            match line.as_bytes() {
                [b'@', ..] => printed.variables.push(line),
                [b'!', b'0'..=b'9', ..] => printed.metadata.push(line),
                _ if line.starts_with("attributes #") => printed.attributes.push(line),
                _ if line.starts_with("define ") => {
                    let body = lines.by_ref().take_while(|&line| line != "}").collect();
                    printed.functions.extend(function(line, attributes, body));
                }
                _ => {}
            }
            attributes = line.strip_prefix("; ").filter(|comment| comment.starts_with("Function Attrs:"));
        }
        printed
    }
}

/// The first global in a line, as a bare name and as it is written.
pub(super) fn first_global(line: &[u8]) -> Option<(String, Range<usize>)> {
    let (token, span) = Lexer::new(line).find(|&(token, _)| token == Token::Global)?;
    let written = &line[span.range()];
    let bare = match Identifier::new(token, written) {
        Identifier::Text(text) => text,
        Identifier::Number(_) => written[1..].into(),
    };
    Some((String::from_utf8_lossy(&bare).into_owned(), span.range()))
}

fn function<'o>(header: &'o str, attributes: Option<&'o str>, body: Vec<&'o str>) -> Option<(String, Function<'o>)> {
    let (bare, name) = first_global(header.as_bytes())?;
    let (result, signature) = (header.get(..name.start)?, header.get(name.end..)?);
    Some((bare, Function { attributes, result, name: &header[name], signature, body }))
}
