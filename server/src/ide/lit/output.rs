//! Reading what a `RUN` line's tools print.

use ir_syntax::lex::{Identifier, Lexer, Token};

/// One function's part of IR or assembly, with the comments that a tool puts above it.
pub(crate) fn function_in<'t>(output: &'t str, name: &str) -> Option<&'t str> {
    let starts: Vec<usize> = [0].into_iter().chain(output.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let lines: Vec<&str> = output.lines().collect();
    let defines = |line: &&str| {
        let global =
            line.starts_with("define ").then(|| Lexer::new(line.as_bytes()).find(|&(token, _)| token == Token::Global));
        global.flatten().is_some_and(|(token, span)| match Identifier::new(token, line[span.range()].as_bytes()) {
            Identifier::Text(text) => *text == *name.as_bytes(),
            Identifier::Number(_) => line[span.range()][1..] == *name,
        })
    };
    let labels = |line: &&str| {
        let label = line.split_once(':').map_or("", |(label, _)| label.trim_matches('"'));
        [Some(label), label.strip_prefix('_'), label.strip_prefix(".L")].contains(&Some(name))
    };
    let (first, last) = match lines.iter().position(defines) {
        Some(at) => {
            let comments = lines[..at].iter().rev().take_while(|line| line.starts_with(';')).count();
            (at - comments, at + lines[at..].iter().position(|&line| line == "}")?)
        }
        None => {
            let at = lines.iter().position(labels)?;
            (at, at + lines[at..].iter().position(|line| line.contains("-- End function"))?)
        }
    };
    Some(&output[starts[first]..starts[last] + lines[last].len()])
}

/// A message about one place in the test.
pub(crate) struct Complaint {
    /// Counted from 0.
    pub(crate) line: u32,
    pub(crate) message: String,
}

/// FileCheck's errors about the file at `path`, each with the lines of its input that the notes show. The
/// line that was probably meant stands in the first line of the message, which is all that some editors show.
pub(crate) fn complaints(errors: &str, path: &str) -> Vec<Complaint> {
    let mut found = Vec::<Complaint>::new();
    let mut lines = errors.lines().take_while(|line| !line.starts_with("Input file:"));
    while let Some(line) = lines.next() {
        let own = line.strip_prefix(path).and_then(|rest| rest.strip_prefix(':')?.split_once(": error: "));
        let number = own.and_then(|(place, _)| place.split(':').next()?.parse::<u32>().ok());
        match (own.zip(number), line.split_once(": note: "), found.last_mut()) {
            (Some(((_, message), number)), ..) => {
                found.push(Complaint { line: number.saturating_sub(1), message: message.to_owned() })
            }
            (_, Some((_, note)), Some(last)) if note.starts_with("possible intended match") => {
                let meant = format!("; possible intended match: {}", lines.next().unwrap_or_default().trim());
                last.message.insert_str(last.message.find('\n').unwrap_or(last.message.len()), &meant);
            }
            (_, Some((_, note)), Some(last)) if note.starts_with("with ") => last.message += &format!("\n{note}"),
            (_, Some((_, note)), Some(last)) => {
                last.message += &format!("\n{note}: {}", lines.next().unwrap_or_default().trim())
            }
            _ => {}
        }
    }
    found
}
