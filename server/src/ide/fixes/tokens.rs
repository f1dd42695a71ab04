//! Fixes for a token that is missing, and for a line that is there twice.

use ir_syntax::ir::{Name, Type};
use ir_syntax::lex::Token;
use ir_syntax::{Span, TextEdit};

use super::candidate::{Candidate, Kind};
use super::site::{Body, Site, Word};
use crate::ide::cursor::line_around;

/// The parser may get so many tokens past a gap before it fails.
const REACH: usize = 4;
/// So many repeated lines, the nearest to the error, are tried.
const REPEATS: usize = 3;

/// Words that their place alone determines, and not the program's meaning.
const KEYWORDS: [&str; 6] = ["label", "to", "align", "x", "unwind", "ptr"];
/// Likewise, the instructions that their operands determine.
const OPCODES: [&str; 11] =
    ["call", "load", "store", "br", "ret", "phi", "getelementptr", "alloca", "icmp", "fcmp", "select"];

/// The tokens of the error's line that a missing one may stand next to, the nearest first.
fn near_error<'s>(site: &Site<'s>) -> Vec<Word<'s>> {
    let line = line_around(site.snapshot, site.span.start);
    let mut words = site.words(Span::new(line.start, line.end.max(site.span.end)));
    words.truncate(words.partition_point(|word| word.span.start <= site.span.start));
    words.into_iter().rev().take(REACH).collect()
}

fn before(kind: Kind, word: &Word<'_>, text: &str) -> Candidate {
    let blank = if matches!(text, "(" | "<") { "" } else { " " };
    let title = format!("Insert `{text}` before `{}`", String::from_utf8_lossy(word.text));
    Candidate::new(kind, title, [TextEdit::insert(word.span.start, format!("{text}{blank}"))])
}

fn after(kind: Kind, word: &Word<'_>, text: &str) -> Candidate {
    let blank = if matches!(text, "," | ")" | "]" | ">" | ":" | "(") { "" } else { " " };
    let title = format!("Insert `{text}` after `{}`", String::from_utf8_lossy(word.text));
    Candidate::new(kind, title, [TextEdit::insert(word.span.end, format!("{blank}{text}"))])
}

pub(super) fn punctuation(site: &Site<'_>) -> Vec<Candidate> {
    let mut guesses = Vec::new();
    for word in near_error(site) {
        guesses.extend([",", "=", ")", "]", "(", ":", ">", "{"].map(|text| after(Kind::MissingToken, &word, text)));
        guesses.extend(["[", "("].map(|text| before(Kind::MissingToken, &word, text)));
    }
    if let Some(stray) =
        near_error(site).first().filter(|word| word.token.spelling().is_some() && !word.token.is_word())
    {
        let title = format!("Remove the `{}`", site.text(stray.span));
        guesses.push(Candidate::new(Kind::OtherName, title, [TextEdit::delete(stray.span)]));
    }
    let function = site.module.function_at(site.span.start).map(|function| function.absolute(function.body_span()));
    if function.is_some_and(|body| body.end == site.span.end) {
        let edit = TextEdit::insert(site.end_of(site.span), format!("{}}}", site.newline));
        guesses.push(Candidate::new(Kind::MissingToken, "Close the function with `}`", [edit]));
    }
    guesses
}

/// A keyword, an opcode, or the name before an `=`.
pub(super) fn missing_words(body: &Body<'_>) -> Vec<Candidate> {
    let near = near_error(body);
    let keywords = near.iter().take(2).flat_map(|word| KEYWORDS.map(|text| before(Kind::MissingToken, word, text)));
    let mut guesses: Vec<Candidate> = keywords.collect();
    let line = body.words(line_around(body.snapshot, body.span.start));
    let start = if line.get(1).is_some_and(|word| word.token == Token::Equals) { 2 } else { 0 };
    match line.get(start) {
        Some(word) if word.token == Token::Equals => {
            let names = body
                .module
                .local_occurrences(body.function)
                .into_iter()
                .filter(|(_, found)| found.span.start > word.span.start);
            let defined: Vec<Name> =
                body.function.locals().filter_map(|local| body.function.value_name(local)).collect();
            let undefined = names.map(|(name, _)| name).take(1000).find(|name| !defined.contains(name));
            guesses.extend(
                undefined.map(|name| before(Kind::MissingToken, word, &body.module.context().show_name('%', name))),
            );
        }
        Some(word) if !word.token.is_opcode() => {
            guesses.extend(OPCODES.map(|text| before(Kind::MissingToken, word, text)))
        }
        _ => {}
    }
    guesses
}

/// A local's own type before it, or else a likely type where the parser wants one.
pub(super) fn missing_types(body: &Body<'_>) -> Vec<Candidate> {
    let (function, words) = (body.function, body.words(line_around(body.snapshot, body.span.start)));
    let mut bare = Vec::new();
    for (index, word) in words.iter().enumerate().skip(1) {
        // The type comes before a parameter's attributes.
        let lead = words[..index].iter().rposition(|word| !matches!(word.token, Token::Word | Token::Integer));
        let Some(lead) = lead.filter(|&lead| !words[lead].token.starts_type()) else { continue };
        let first = if words[lead].token.is_opcode() { word } else { &words[lead + 1] };
        let ty = if word.token == Token::Global {
            Some(Type::PTR)
        } else {
            body.local_at(word.span).map(|local| function.ty(local))
        };
        bare.extend(
            ty.filter(|&ty| ty != Type::UNKNOWN).map(|ty| (word, before(Kind::MissingToken, first, &body.spell(ty)))),
        );
    }
    // A callee and a second operand have no type of their own, so the first that helps may be any.
    let later = bare.iter().filter(|(word, _)| word.token == Token::Local || word.span.start > body.span.start);
    let all = Candidate::new(
        Kind::MissingToken,
        "Write each operand's type",
        later.flat_map(|(_, one)| one.fix.edits.clone()),
    );
    let mut guesses: Vec<Candidate> = bare.into_iter().take(8).map(|(_, one)| one).chain([all]).collect();
    for ty in super::types::likely(body, &words) {
        let (text, near) = (body.spell(ty), near_error(body));
        guesses.extend(near.iter().take(2).map(|word| before(Kind::OtherType, word, &text)));
        guesses.extend(near.first().map(|word| after(Kind::OtherType, word, &text)));
    }
    guesses
}

/// Removes a line that equals the one above it. Its comment stays.
pub(super) fn repeated_lines(body: &Body<'_>) -> Vec<Candidate> {
    let whole = body.function.absolute(body.function.body_span());
    let text = body.snapshot.text(whole);
    let (mut repeats, mut previous, mut start) = (Vec::new(), &b""[..], whole.start);
    for line in text.split_inclusive(|&byte| matches!(byte, b'\n' | b'\r')) {
        let code = line.trim_ascii();
        if !code.is_empty() && std::mem::replace(&mut previous, code) == code && !code.starts_with(b";") {
            repeats.push(start + (line.len() - line.trim_ascii_start().len()) as u32);
        }
        start += line.len() as u32;
    }
    repeats.sort_by_key(|start| start.abs_diff(body.span.start));
    let guess = |start: u32| {
        let line = line_around(body.snapshot, start);
        let code = Span::at(start).to(body.words(line).last()?.span);
        let comment = body.text(Span::new(code.end, line.end));
        let removed = match comment.trim_start() {
            rest if rest.is_empty() || rest.starts_with("; preds =") => body.own_lines(code)?,
            rest => Span::new(code.start, line.end - rest.len() as u32),
        };
        Some(Candidate::new(Kind::RepeatedLine, "Remove the repeated line", [TextEdit::delete(removed)]))
    };
    repeats.into_iter().take(REPEATS).filter_map(guess).collect()
}
