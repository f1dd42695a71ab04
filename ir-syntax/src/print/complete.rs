//! Makes a module of a fragment: writes its inferred declarations, and drops what refers to missing metadata and
//! attribute groups.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::comments::{is_line_end, line_start, newline_of, trail_end};
use super::writer::Writer;
use crate::ir::{Function, Inst, Name};
use crate::item::{EntityKind, Key};
use crate::lex::{Lexer, Token};
use crate::meaning::Intrinsic;
use crate::{Located, Module, Options, Reading, Snapshot, Span, TextEdit};

/// The edits that do it. No layout is made up, so a missing type stays missing: one comment says what to paste, and
/// another keeps the text a fragment.
pub fn complete(module: &Module) -> Vec<TextEdit> {
    let missing: FxHashSet<Key> = module.missing_keys().iter().copied().collect();
    if missing.is_empty() {
        return Vec::new();
    }
    let newline = module.items.iter().find_map(|item| newline_of(&item.text)).unwrap_or(b"\n");
    let mut edits = dropped_references(module, &missing);
    let (mut above, mut below) = (Vec::new(), Vec::new());
    let opaque = only_pointed_at(module, &missing);
    let text = module.chunks(module.span()).collect::<Vec<_>>().concat();
    let stub = |name: &str| format!("; Paste the definition of {name} here");
    let has_stub = |name: &str| memchr::memmem::find(&text, stub(name).as_bytes()).is_some();
    for &key in module.missing_keys() {
        let name = key.display(module.context());
        let (lines, line) = match key {
            Key::Type(_) if opaque.contains(&key) => (&mut above, format!("{name} = type opaque").into_bytes()),
            Key::Type(ty) if !has_stub(&name) => {
                let shape = super::fields::suggested(module, ty).map(|shape| format!(". Its uses suggest {shape}"));
                (&mut above, format!("{}{}", stub(&name), shape.unwrap_or_default()).into_bytes())
            }
            Key::Comdat(_) => (&mut above, format!("{name} = comdat any").into_bytes()),
            Key::Global(name) if let Some(global) = module.global(name) => {
                let mut writer = Writer { types: Some(module.types()), ..Writer::new(module.context()) };
                writer.global(&global, &[]);
                // Numbered globals must rise through the file.
                let is_late = global.signature().is_some() && matches!(name, Name::Text(_));
                (if is_late { &mut below } else { &mut above }, writer.out)
            }
            _ => continue,
        };
        lines.push((number_of(key), line));
    }
    above.sort_by_key(|&(number, _)| number);
    let join = |lines: &[(_, Vec<u8>)]| lines.iter().flat_map(|(_, line)| [line, newline]).collect::<Vec<_>>().concat();
    if !above.is_empty() {
        edits.push(TextEdit::insert(after_target(module), [&join(&above), newline].concat()));
    }
    if !below.is_empty() {
        let line_end = if text.last().is_some_and(is_line_end) { b"" } else { newline };
        edits.push(TextEdit::insert(module.span().end, [line_end, newline, &join(&below)].concat()));
    }
    edits.sort_by_key(|edit| edit.span);
    let result = Snapshot::parse(TextEdit::apply(&text, module.span().start, &edits), Options::default());
    let stays_partial = result.diagnostics().iter().any(|found| found.code.is_undefined_top_level());
    if stays_partial && module.options().reading != Reading::Fragment {
        edits.insert(0, TextEdit::insert(module.span().start, [b"; irlsp: fragment", newline].concat()));
    }
    edits
}

fn number_of(key: Key) -> Option<u32> {
    if let Key::Global(Name::Number(number)) | Key::Type(Name::Number(number)) = key { Some(number) } else { None }
}

/// LLVM wants the target before anything else.
fn after_target(module: &Module) -> u32 {
    use EntityKind::{DataLayout, SourceFilename, Triple};
    let last = module.entities().rfind(|entity| matches!(entity.kind, Triple(_) | DataLayout(_) | SourceFilename(_)));
    last.map_or(module.span().start, |last| last.base() + trail_end(&last.item.text, last.span.end))
}

/// The missing types that appear only in typed pointers.
fn only_pointed_at(module: &Module, missing: &FxHashSet<Key>) -> FxHashSet<Key> {
    let mut types = missing.clone();
    for item in &module.items {
        for mention in item.mentions.iter().filter(|mention| item.text.get(mention.span.end as usize) != Some(&b'*')) {
            types.remove(&mention.key);
        }
    }
    types
}

/// Whether the instruction is there only to carry metadata, which the fragment lacks.
pub(super) fn is_dropped(module: &Module, function: Located<'_, Arc<Function>>, inst: Inst) -> bool {
    let text = function.text(function.span(inst));
    let is_missing = |(token, span): (Token, Span)| {
        token == Token::MetadataId
            && module.key_of(token, &text[span.range()]).is_some_and(|key| module.index.get(key).is_none())
    };
    (function.op(inst).is_debug() || function.calls(inst, Intrinsic::DeclareScope)) && Lexer::new(text).any(is_missing)
}

fn dropped_references(module: &Module, missing: &FxHashSet<Key>) -> Vec<TextEdit> {
    let mut statements = Vec::new();
    for function in module.functions() {
        let text = &function.item.text[..];
        for inst in function.all_insts().filter(|&inst| is_dropped(module, function, inst)) {
            let span = function.span(inst);
            let line = Span::new(line_start(text, span.start), trail_end(text, span.end));
            let is_alone = text[line.range()].trim_ascii() == &text[span.range()];
            statements.push(function.absolute(if is_alone { line } else { span }));
        }
    }
    let is_kept = |span: Span| {
        let before = &statements[..statements.partition_point(|dropped| dropped.start <= span.start)];
        before.last().is_none_or(|dropped| !dropped.covers(span))
    };
    let tokens: Vec<_> = module.tokens(module.span()).collect();
    let references = tokens.iter().enumerate().filter_map(|(at, &(token, span, text))| {
        let before = |steps: usize| at.checked_sub(steps).map(|at| tokens[at].0);
        let len = match (before(2), before(1), token) {
            (_, _, Token::AttributeGroup) => 1,
            (Some(Token::Comma), Some(Token::MetadataName), Token::MetadataId) => 3,
            (_, Some(Token::MetadataName), Token::MetadataId) => 2,
            _ => return None,
        };
        let previous = at.checked_sub(len).map(|at| tokens[at]).filter(|(token, ..)| !token.is_comment());
        let start = previous.map_or(tokens[at + 1 - len].1.start, |(_, previous, _)| previous.end);
        (missing.contains(&module.key_of(token, text)?) && is_kept(span)).then_some(Span::new(start, span.end))
    });
    references.chain(statements.iter().copied()).map(TextEdit::delete).collect()
}
