//! Syntax from before LLVM 14, which tutorials still teach, and words that are nearly right.

use super::failure::{Expected, Failure};
use super::input::At;
use super::state::State;
use crate::lex::Token;
use crate::{Code, Diagnostic, Span, TextEdit, nearest};

impl Failure {
    /// A better error than "expected …", if the statement that began at `start` is of a known old form.
    pub(super) fn as_old_syntax(self, state: &State, start: At) -> Option<Diagnostic> {
        let previous = self.at.checked_sub(1).filter(|&previous| previous >= start)?;
        match self.expected {
            _ if state.kind(previous) == Token::Equals
                && state.text(start).starts_with(b"!")
                && state.text(self.at) == b"metadata" =>
            {
                let message = "this is syntax from before LLVM 14: a node no longer starts with `metadata`";
                let error = Diagnostic::error(Code::OldSyntax, state.span(self.at), message);
                Some(error.with_fix(
                    "Remove `metadata`",
                    [TextEdit::delete(Span::new(state.span(previous).end, state.span(self.at).end))],
                ))
            }
            Expected::Token(Token::Comma) if state.kind(previous) == Token::Star => {
                let opcode =
                    (start..previous).rfind(|&at| matches!(state.kind(at), Token::Load | Token::GetElementPtr))?;
                let first = (opcode + 1..previous).find(|&at| state.kind(at).starts_type())?;
                let (pointee, name) = (state.pointee_text(first, previous), state.quote(state.span(opcode)));
                let message = format!(
                    "this is syntax from before LLVM 14: `{name}` now takes the pointee type first, and then the pointer"
                );
                let error = Diagnostic::error(Code::OldSyntax, state.span_between(first, self.at), message);
                Some(error.with_fix(
                    "Add the pointee type",
                    [TextEdit::insert(state.span(first).start, [pointee, b", "].concat())],
                ))
            }
            Expected::Token(Token::OpenParen)
                if ["sret", "byval", "inalloca"].iter().any(|word| state.is_word(previous, word)) =>
            {
                let span = state.span(previous);
                let message = format!(
                    "this is syntax from before LLVM 14: `{0}` now takes the pointee type, as in `{0}(%T)`",
                    state.quote(span)
                );
                let error = Diagnostic::error(Code::OldSyntax, span, message);
                let first = state.argument_start(start, previous);
                Some(match (first..previous).rfind(|&at| state.kind(at) == Token::Star) {
                    Some(star) => error.with_fix(
                        "Add the pointee type",
                        [TextEdit::insert(span.end, [b"(", state.pointee_text(first, star), b")"].concat())],
                    ),
                    None => error,
                })
            }
            _ => None,
        }
    }

    /// The opcode or the type that the offending word most likely misspells.
    pub(super) fn likely_word(self, state: &State) -> Option<&'static str> {
        let groups: &[&[Token]] = match self.expected {
            _ if state.kind(self.at) != Token::Word => return None,
            Expected::Thing("an instruction") => {
                &[Token::TERMINATORS, Token::BINARY, Token::CASTS, Token::OTHER_OPCODES]
            }
            Expected::Thing("a type") => &[Token::TYPES],
            Expected::Thing("a value") => &[Token::CONSTANTS],
            Expected::Thing("a definition or a declaration") => &[&[Token::Define, Token::Declare, Token::Attributes]],
            _ => return None,
        };
        let integers = ["i32", "i64", "i16", "i8", "i1"].into_iter().filter(|_| groups[0] == Token::TYPES);
        match &*state.quote(state.span(self.at)) {
            "int" if groups[0] == Token::TYPES => Some("i32"),
            word => {
                nearest(word, integers.chain(groups.iter().copied().flatten().filter_map(|token| token.spelling())))
            }
        }
    }
}

impl State {
    /// The text of the type from `first` up to the `*` at `star`, without an address space.
    fn pointee_text(&self, first: At, star: At) -> &[u8] {
        let end =
            star.checked_sub(4).filter(|&space| space > first && self.kind(space) == Token::AddrSpace).unwrap_or(star);
        &self.item.text[Span::to(self.span(first), self.span_between(first, end)).range()]
    }

    /// The first token of the parameter or argument that holds the token at `inside`.
    fn argument_start(&self, start: At, inside: At) -> At {
        let mut depth = 0;
        let opens = |&at: &At| {
            depth += match self.kind(at) {
                Token::CloseParen | Token::CloseBrace | Token::CloseBracket | Token::Greater => 1,
                Token::OpenParen | Token::OpenBrace | Token::OpenBracket | Token::Less => -1,
                _ => 0,
            };
            depth < 0 || depth == 0 && self.kind(at) == Token::Comma
        };
        (start..inside).rfind(opens).map_or(start, |before| before + 1)
    }
}
