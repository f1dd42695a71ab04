//! Fixes to a string and its length: C's escapes, and the `\00` at the end.

use ir_syntax::ir::{ConstantKind, Op, Value};
use ir_syntax::lex::{Token, unescape};
use ir_syntax::{Span, TextEdit};

use super::candidate::{Candidate, Kind};
use super::site::{Body, Site};

/// `[3 x i8] c"ab\00"`
struct Text {
    length: Span,
    /// Between the quotes.
    inside: Span,
    written: String,
}

impl Text {
    /// The last one in a span. An editor may have changed bytes beyond ASCII, so their number is not known.
    fn ending(site: &Site<'_>, span: Span) -> Option<Self> {
        use Token::*;
        let words = site.words(span);
        let is_text = |words: &&[super::site::Word<'_>]| {
            words.iter().map(|word| word.token).eq([Integer, X, IntType, CloseBracket, C, String])
        };
        let words = words.windows(6).rfind(is_text).filter(|words| words[5].text.is_ascii())?;
        let inside = Span::new(words[5].span.start + 1, words[5].span.end - 1);
        Some(Self { length: words[0].span, inside, written: site.text(inside) })
    }

    fn replace(&self, kind: Kind, title: impl Into<String>, new: String) -> Candidate {
        let length = TextEdit::replace(self.length, unescape(new.as_bytes()).len().to_string());
        Candidate::new(
            kind,
            title,
            [length].into_iter().chain((new != self.written).then(|| TextEdit::replace(self.inside, new))),
        )
    }
}

/// LLVM has only `\\` and two hex digits.
fn with_llvms_escapes(written: &str) -> String {
    let (mut text, mut rest) = (String::new(), written);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (own, len) = match escaped.as_bytes() {
            [b'\\', ..] => ("\\\\", 1),
            [b'n', ..] => ("\\0A", 1),
            [b't', ..] => ("\\09", 1),
            [b'r', ..] => ("\\0D", 1),
            [b'0', after @ ..] if !after.first().is_some_and(u8::is_ascii_hexdigit) => ("\\00", 1),
            _ => ("\\", 0),
        };
        text.extend([plain, own]);
        rest = &escaped[len..];
    }
    text + rest
}

pub(super) fn escapes_and_length(site: &Site<'_>) -> Vec<Candidate> {
    let entity = site.module.entity_at(site.span.start).map(|entity| entity.absolute(entity.span));
    let end = site.module.token_at(site.span.end).map_or(site.span.end, |(_, span, _)| span.end);
    let Some(text) = entity.and_then(|entity| Text::ending(site, Span::new(entity.start, end))) else {
        return Vec::new();
    };
    let (escaped, bytes) = (with_llvms_escapes(&text.written), unescape(text.written.as_bytes()));
    let mut guesses =
        vec![text.replace(Kind::TypeOfUse, format!("Change the length to {}", bytes.len()), text.written.clone())];
    if escaped != text.written {
        guesses.push(text.replace(Kind::Escape, "Write C's escapes as LLVM's, such as `\\0A` for `\\n`", escaped));
    } else if !bytes.ends_with(&[0]) && site.text(text.length).parse() == Ok(bytes.len() + 1) {
        guesses.push(text.replace(Kind::Escape, "End the string with `\\00`", escaped + "\\00"));
    }
    guesses
}

pub(super) fn terminate(body: &Body<'_>) -> Vec<Candidate> {
    let (function, context) = (body.function, body.module.context());
    let Some((inst, index)) = body.operand() else { return Vec::new() };
    let base = |&pointer: &Value| match function.definition(pointer)? {
        (Op::GetElementPtr(_), operands) => operands.first().copied(),
        _ => None,
    };
    let pointer = std::iter::successors(Some(function.operand(inst, index)), base).take(8).find_map(Value::constant);
    let mut globals = Vec::new();
    pointer.inspect(|&pointer| {
        context.walk_constant(pointer, &mut |part| {
            globals.extend(if let ConstantKind::Global(name) = part.kind { body.module.global(name) } else { None })
        });
    });
    let guess = |global: ir_syntax::Located<'_, ir_syntax::ir::Global>| {
        let text = Text::ending(body, global.absolute(global.span))?;
        let title = format!("End `{}` with `\\00`", context.show_name('@', global.name));
        Some(text.replace(Kind::Escape, title, format!("{}\\00", text.written)))
    };
    globals.into_iter().filter_map(guess).collect()
}
