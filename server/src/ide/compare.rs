//! "Compare with a copy": two copies of a function, as a `@src` and a `@tgt` after it.
//!
//! The function stays, with its callers. A recursive call in a copy still goes to it, so that both copies call the same.

use ir_syntax::ir::{Attachment, Symbol};
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Key, Named, Snapshot, Span, TextEdit};

use super::cursor::{InFunction, line_around, newline};
use super::proofs::{SOURCE, TARGET, missing_target};

pub(crate) const TITLE: &str = "Compare with a copy";

pub(crate) struct Copies {
    pub(crate) edit: TextEdit,
    /// With no `@`.
    pub(crate) target: String,
    /// How many lines below the edit's start the target begins.
    pub(crate) lines_to_target: u32,
}

/// A log's dumps are not proved, and a function with an error would bring it three times.
pub(crate) fn is_possible(snapshot: &Snapshot, here: &InFunction<'_>) -> bool {
    snapshot.dumps().len() <= 1 && here.module.first_error_in(here.function).is_none()
}

/// The error is a sentence for the user.
pub(crate) fn copies(snapshot: &Snapshot, here: &InFunction<'_>) -> Result<Copies, String> {
    if !is_possible(snapshot, here) {
        return Err("only a function with no error can be copied, and none in a pass log".to_owned());
    }
    let (source, target) = match missing_target(here.module, &here.function) {
        Some(target) if is_free(here, &target) => (None, target),
        _ => free_names(here),
    };
    let gap = newline(snapshot).repeat(2).into_bytes();
    let mut text = gap.clone();
    if let Some(source) = source {
        text.extend(copy(snapshot, here, &source).into_iter().chain(gap));
    }
    let lines_to_target = memchr::memchr_iter(*text.last().unwrap_or(&b'\n'), &text).count() as u32;
    text.extend(copy(snapshot, here, &target));

    let rest_of_line = Span::new(here.span().end, line_around(snapshot, here.span().end).end);
    let rest = snapshot.text(rest_of_line);
    let ends_line =
        snapshot.text(Span::new(rest_of_line.end, snapshot.len().min(rest_of_line.end + 1))).trim_ascii().is_empty();
    let keeps_comment = ends_line && rest.trim_ascii_start().starts_with(b";");
    let edit = TextEdit::insert(if keeps_comment { rest_of_line.end } else { rest_of_line.start }, text);
    snapshot.verify_edits(vec![edit.clone()]).map_err(|(errors, _)| {
        format!("a copy of `{}` would not be valid: {}", here.name(), errors.first().map_or("", |it| &it.message))
    })?;
    Ok(Copies { edit, target, lines_to_target })
}

/// A fragment may use a name that it does not define.
fn is_free(here: &InFunction<'_>, name: &str) -> bool {
    let key = Key::Global(here.module.context().name(name));
    here.module.definition(key).is_none() && here.module.occurrences(Named::Top(key)).is_empty()
}

fn free_names(here: &InFunction<'_>) -> (Option<String>, String) {
    let suffixes = [String::new()].into_iter().chain((2u32..).map(|number| number.to_string()));
    let mut names = suffixes.map(|suffix| [SOURCE, TARGET].map(|stem| format!("{stem}{suffix}")));
    let [source, target] = names.find(|both| both.iter().all(|name| is_free(here, name))).unwrap_or_default();
    (Some(source), target)
}

/// Two functions cannot share debug information, a copy belongs in no comdat, and a test's check lines must stay single.
fn copy(snapshot: &Snapshot, here: &InFunction<'_>, name: &str) -> Vec<u8> {
    let (function, header) = (here.function, here.function.header());
    let (start, text) = (header.span.start, function.text(header.span));
    let all = Lexer::new(text).map(|(token, span)| (token, span.offset_by(start)));
    let (comments, tokens): (Vec<_>, Vec<_>) = all.partition(|(token, _)| token.is_comment());

    let is_debug = |it: &&Attachment| [Symbol::DBG, Symbol::ASSIGN_ID].contains(&it.kind);
    let mut dropped: Vec<Span> = header.attachments.iter().filter(is_debug).map(|it| it.span).collect();
    for inst in function.all_insts() {
        if function.op(inst).is_debug() {
            dropped.push(function.span(inst));
            continue;
        }
        for attachment in function.attachments(inst).iter().filter(is_debug) {
            let comma = tokens[..tokens.partition_point(|it| it.1.start < attachment.span.start)].last();
            dropped.extend(comma.map(|comma| comma.1.to(attachment.span)));
        }
    }
    dropped.extend(comments.iter().filter(|_| snapshot.has_run_lines()).map(|comment| comment.1));

    let mut edits = vec![TextEdit::replace(header.name_span, format!("@{name}"))];
    let is_own = |span| here.module.key_of(Token::Global, function.text(span)) == Some(Key::Global(function.name()));
    for rest in (0..tokens.len()).map(|at| &tokens[at..]) {
        match *rest {
            [(Token::BlockAddress, _), _, (Token::Global, owner), ..] if is_own(owner) => {
                edits.push(TextEdit::replace(owner, format!("@{name}")));
            }
            [(_, word), (Token::OpenParen, _), (Token::Comdat, _), (_, close), ..] => dropped.push(word.to(close)),
            [(_, word), ..] if function.text(word) == b"comdat" => dropped.push(word),
            _ => {}
        }
    }
    let with_space_before = |span: Span| {
        let kept = function.text(Span::new(start, span.start)).trim_ascii_end().len() as u32;
        // What follows on its line must not become a part of a comment.
        let follows_comment = comments.binary_search_by_key(&(start + kept), |it| it.1.end).is_ok();
        let ends_line = matches!(text.get((span.end - start) as usize), Some(b'\n' | b'\r'));
        Span::new(if follows_comment && !ends_line { span.start } else { start + kept }, span.end)
    };
    edits.extend(dropped.into_iter().map(with_space_before).map(TextEdit::delete));
    edits.sort_by_key(|edit| (edit.span.start, std::cmp::Reverse(edit.span.end)));
    edits.dedup_by(|next, kept| next.span.start < kept.span.end);
    TextEdit::apply(text, start, &edits)
}
