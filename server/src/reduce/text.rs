//! Steps that cut text, and need no valid module.

use std::collections::BTreeMap;

use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Key, Module, RunLine, Snapshot, Span, TextEdit};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub(super) enum Cut {
    Definitions,
    /// What no function leads to.
    Unused,
    Comments,
    Lines,
    /// Every place of one attribute, flag or kind of attachment.
    Words,
}

fn lines(text: &[u8]) -> impl Iterator<Item = Span> {
    text.split_inclusive(|&byte| byte == b'\n')
        .scan(0, |start, line| Some(Span::new(std::mem::replace(start, *start + line.len() as u32), *start)))
}

/// The lines of a test's script.
fn script(text: &[u8]) -> Vec<Span> {
    let runs = RunLine::script_of(text);
    lines(text).filter(|line| runs.iter().any(|run| run.span.start < line.end && line.start < run.span.end)).collect()
}

/// A candidate with the script that it should have. One that has lost a line of it gets all of it at the top.
pub(super) fn with_script(original: &Snapshot, text: Vec<u8>) -> Vec<u8> {
    let old = original.text(if original.has_run_lines() { original.span() } else { Span::default() });
    let (wanted, own) = (script(&old), script(if old.is_empty() { &[] } else { &text }));
    if own.len() == wanted.len() {
        return text;
    }
    let rest = TextEdit::apply(&text, 0, &own.into_iter().map(TextEdit::delete).collect::<Vec<_>>());
    wanted.into_iter().flat_map(|line| [old[line.range()].trim_ascii_end(), b"\n"].concat()).chain(rest).collect()
}

/// With its lines, and the blank ones after them, if nothing else stands there.
fn widened(text: &[u8], span: Span) -> Span {
    let before =
        text[..span.start as usize].iter().rev().take_while(|&&byte| byte == b' ' || byte == b'\t').count() as u32;
    let after = &text[span.end as usize..];
    let blank = &after[..after.len() - after.trim_ascii_start().len()];
    let starts_line = text[..(span.start - before) as usize].last().is_none_or(|&byte| byte == b'\n');
    let end = blank.iter().rposition(|&byte| byte == b'\n').filter(|_| starts_line).map_or(0, |at| at as u32 + 1);
    Span::new(span.start - before, span.end + end)
}

fn unused(module: &Module, text: &[u8]) -> Vec<Span> {
    let mentioned = |span: Span| {
        let own = &text[span.range()];
        Lexer::new(own).filter_map(|(token, word)| module.key_of(token, &own[word.range()]))
    };
    let mut work: Vec<Key> = module.functions().map(|function| Key::Global(function.name())).collect();
    let mut used: FxHashSet<Key> = work.iter().copied().collect();
    while let Some((_, whole)) = work.pop().map(|key| module.definition(key).unwrap_or_default()) {
        work.extend(mentioned(whole).filter(|&key| used.insert(key)));
    }
    let entities = module
        .entities()
        .filter(|entity| entity.key.is_none_or(|key| !used.contains(&key)))
        .map(|entity| entity.absolute(entity.span));
    let nodes = Lexer::new(text).filter(|word| word.0 == Token::MetadataId).filter_map(|(token, span)| {
        let (_, whole) =
            module.definition(module.key_of(token, &text[span.range()]).filter(|key| !used.contains(key))?)?;
        Some(whole).filter(|whole| whole.start == span.start)
    });
    entities.chain(nodes).collect()
}

fn words(text: &[u8]) -> Vec<Vec<Span>> {
    let all: Vec<(Token, Span)> = Lexer::new(text).filter(|word| !word.0.is_comment()).collect();
    let (spelling, mut groups) =
        (|at: usize| all.get(at).map_or(&b""[..], |word| &text[word.1.range()]), BTreeMap::<&[u8], Vec<Span>>::new());
    for (at, &(token, _)) in all.iter().enumerate().skip(1) {
        let last = match (token, spelling(at + 1)) {
            (Token::MetadataName, _) if all.get(at + 1).is_some_and(|next| next.0 == Token::MetadataId) => at + 1,
            (Token::Word, _) if spelling(at) == b"align" => at + 1,
            (Token::Word | Token::DebugRecord, b"(") => {
                let depths = (at + 1..all.len()).scan(0, |depth, it| {
                    Some((it, *depth += i32::from(spelling(it) == b"(") - i32::from(spelling(it) == b")"), *depth))
                });
                depths.take(200).find(|entry| entry.2 == 0).map_or(at, |entry| entry.0)
            }
            (Token::Word | Token::Tail, _) => at,
            (Token::AttributeGroup, next) if next != b"=" => at,
            _ => continue,
        };
        let has_comma = spelling(at - 1) == b"," && (token == Token::MetadataName || spelling(at) == b"align");
        let span = all[at - usize::from(has_comma)].1.to(all[last.min(all.len() - 1)].1);
        groups.entry(spelling(at)).or_default().push(span);
    }
    groups.into_values().collect()
}

impl Cut {
    pub(super) fn targets(self, snapshot: &Snapshot) -> Vec<Vec<Span>> {
        let text = snapshot.text(snapshot.span());
        let script = if snapshot.has_run_lines() { script(&text) } else { Vec::new() };
        let spans: Vec<Span> = match self {
            Self::Words => return words(&text),
            Self::Definitions => {
                snapshot.modules().iter().flat_map(|module| module.entities().map(|it| it.absolute(it.span))).collect()
            }
            Self::Unused => snapshot.modules().iter().flat_map(|module| unused(module, &text)).collect(),
            Self::Comments => Lexer::new(&text).filter(|word| word.0.is_comment()).map(|word| word.1).collect(),
            Self::Lines => lines(&text)
                .map(|line| Span::new(line.start, line.start + text[line.range()].trim_ascii_end().len() as u32))
                .collect(),
        };
        spans.into_iter().filter(|&span| !script.iter().any(|line| line.covers(span))).map(|span| vec![span]).collect()
    }
}

/// The text without these targets of a cut.
pub(super) fn without(snapshot: &Snapshot, targets: &[Vec<Span>]) -> Vec<u8> {
    let (text, mut result, mut done) = (snapshot.text(snapshot.span()), Vec::new(), 0);
    let mut spans: Vec<Span> = targets.iter().flatten().map(|&span| widened(&text, span)).collect();
    spans.sort_unstable();
    for span in spans {
        result.extend(text.get(done..span.start as usize).unwrap_or_default());
        done = done.max(span.end as usize);
    }
    [&result, &text[done..]].concat()
}
