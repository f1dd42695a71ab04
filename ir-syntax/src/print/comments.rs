//! Whom the text between statements belongs to.

use crate::Span;
use crate::lex::{Lexer, Token};

pub(super) const ATTRIBUTES_LABEL: &[u8] = b"; Function Attrs:";

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether the line that `text` starts with is what a compiler writes above a call or a function, which moves and
/// goes with that. A person's comment may begin with the same word, but is indented or stands above something else.
pub(super) fn is_compiler_label(text: &[u8]) -> bool {
    let labels_next_line = |opcode| {
        let rest = &text[trail_end(text, 0) as usize..];
        let next = rest.split(is_line_end).next().unwrap_or_default();
        Lexer::new(next).take(4).any(|(token, _)| token == opcode)
    };
    text.starts_with(ATTRIBUTES_LABEL)
        || text.starts_with(b"; call ") && labels_next_line(Token::Call)
        || text.starts_with(b"; invoke ") && labels_next_line(Token::Invoke)
}

/// Whether a comment is LLVM's list and nothing more. With a person's note after it, it is that person's comment.
pub(super) fn lists_predecessors(comment: &[u8]) -> bool {
    let comment = comment.split(is_line_end).next().unwrap_or_default().trim_ascii_end();
    let is_list = |list| Lexer::new(list).all(|(token, _)| matches!(token, Token::Local | Token::Comma));
    comment.strip_prefix(b"; preds =").is_some_and(is_list) || comment == b"; No predecessors!"
}

/// The end of the line, after its line end, if only blanks and a comment come first; otherwise `from`.
pub(super) fn trail_end(text: &[u8], from: u32) -> u32 {
    let rest = &text[from as usize..];
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    if !matches!(rest.get(blanks), None | Some(b';' | b'\n' | b'\r')) {
        return from;
    }
    let end = memchr::memchr2(b'\n', b'\r', rest)
        .map_or(rest.len(), |end| end + 1 + usize::from(rest[end..].starts_with(b"\r\n")));
    from + end as u32
}

pub(super) fn line_start(text: &[u8], offset: u32) -> u32 {
    memchr::memrchr2(b'\n', b'\r', &text[..offset as usize]).map_or(0, |end| end as u32 + 1)
}

/// The line end that the text uses.
pub(super) fn newline_of(text: &[u8]) -> Option<&'static [u8]> {
    match memchr::memchr(b'\n', text) {
        Some(end) => Some(if text[..end].ends_with(b"\r") { b"\r\n" } else { b"\n" }),
        None => text.contains(&b'\r').then_some(b"\r"),
    }
}

/// Appends, each on its own line, the comments in `span` that must outlive the code there: all that people wrote.
pub(super) fn rescue(text: &[u8], span: Span, newline: &[u8], out: &mut Vec<u8>) {
    if memchr::memchr2(b';', b'/', &text[span.range()]).is_none() {
        return;
    }
    for (_, comment) in Lexer::new(&text[span.range()]).filter(|(token, _)| token.is_comment()) {
        let comment = comment.offset_by(span.start);
        let before = &text[..comment.start as usize];
        let indent =
            &before[before.iter().rposition(|&byte| byte != b' ' && byte != b'\t').map_or(0, |last| last + 1)..];
        let is_alone = matches!(before[..before.len() - indent.len()].last(), None | Some(b'\n' | b'\r'));
        let is_label = is_alone && indent.is_empty() && is_compiler_label(&text[comment.start as usize..]);
        let comment = &text[comment.range()];
        if !is_label && (is_alone || !lists_predecessors(comment)) {
            out.extend([if is_alone { indent } else { b"  " }, comment, newline].concat());
        }
    }
}
