//! Whom the text between statements belongs to.

use crate::Span;
use crate::lex::Lexer;

/// What a compiler writes above a call or a function. It moves and goes with what it labels.
const COMPILER_LABELS: [&[u8]; 3] = [b"; call ", b"; invoke ", b"; Function Attrs:"];

pub(super) fn is_compiler_label(line: &[u8]) -> bool {
    COMPILER_LABELS.iter().any(|label| line.trim_ascii_start().starts_with(label))
}

/// The end of the line, after its line end, if only blanks and a comment come first; otherwise `from`.
pub(super) fn trail_end(text: &[u8], from: u32) -> u32 {
    let rest = &text[from as usize..];
    let line = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)];
    let is_bare = |line: &[u8]| matches!(line.trim_ascii_start().first(), None | Some(b';'));
    // A lone carriage return ends a comment too.
    from + if line.split(|&byte| byte == b'\r').all(is_bare) { line.len() as u32 } else { 0 }
}

pub(super) fn line_start(text: &[u8], offset: u32) -> u32 {
    memchr::memrchr(b'\n', &text[..offset as usize]).map_or(0, |end| end as u32 + 1)
}

/// The line end that the text uses.
pub(super) fn newline_of(text: &[u8]) -> Option<&'static [u8]> {
    memchr::memchr(b'\n', text).map(|end| if text[..end].ends_with(b"\r") { &b"\r\n"[..] } else { b"\n" })
}

/// Appends, each on its own line, the comments in `span` that must outlive the code there: block comments, and
/// those that have a line to themselves.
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
        let comment = &text[comment.range()];
        if (is_alone || comment.starts_with(b"/*")) && !is_compiler_label(comment) {
            out.extend([indent, comment, newline].concat());
        }
    }
}
