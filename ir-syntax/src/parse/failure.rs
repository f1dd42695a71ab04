//! Syntax errors: what the grammar expected, and how that is worded.

use chumsky::error::{Error, LabelError};
use chumsky::prelude::SimpleSpan;
use chumsky::util::MaybeRef;

use super::input::{At, Input};
use super::state::State;
use crate::ir::Name;
use crate::lex::{Identifier, Token};
use crate::{Code, Diagnostic, Span};

/// How deep types, constants and metadata may nest.
pub(super) const MAX_NESTING: u32 = 200;

/// Small enough to make on every failure, so the grammar runs once, with one error type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub(super) at: At,
    pub(super) expected: Expected,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Expected {
    Token(Token),
    Word(&'static str),
    CommaOr(Token),
    /// With its article: "a type".
    Thing(&'static str),
    LessNesting,
}

impl Error<'static, Input> for Failure {}

impl<Label> LabelError<'static, Input, Label> for Failure {
    fn expected_found<Labels>(_: Labels, _: Option<MaybeRef<'static, Token>>, span: SimpleSpan) -> Self {
        Self { at: span.start, expected: Expected::Thing("something else") }
    }
}

fn describe(token: Token) -> String {
    let phrase = match token {
        Token::Local => "a local name such as `%x`",
        Token::Global => "a global name such as `@x`",
        Token::Comdat => "a comdat's name such as `$x`",
        Token::MetadataId => "a metadata number such as `!0`",
        Token::MetadataName => "an attachment such as `!dbg !0`",
        Token::AttributeGroup => "a group's number such as `#0`",
        Token::Label => "a name and a colon",
        Token::String => "a string",
        Token::Integer => "an integer",
        _ => return format!("`{}`", token.spelling().unwrap_or_default()),
    };
    phrase.to_owned()
}

impl Failure {
    /// The error for a statement or an entity that began at `start`.
    pub(super) fn diagnose(self, state: &State, start: At) -> Diagnostic {
        if let Some(error) = self.as_old_syntax(state, start) {
            return error;
        }
        let (found, span) = (state.kind(self.at), state.span(self.at));
        // Such a character cuts a word or a name short, or parts it from its `=`.
        if state.kind(self.at + 1) == Token::Error
            && !state.text(self.at + 1).is_ascii()
            && found != Token::Error
            && !state.starts_line(self.at + 1)
        {
            let (span, message) = stray_character(state, state.span(self.at + 1));
            return Diagnostic::error(Code::Syntax, span, message);
        }
        if let Some(error) = self.as_missing_type(state, start) {
            return error;
        }
        let expected = match self.expected {
            Expected::Token(token) => describe(token),
            Expected::Word(word) => format!("`{word}`"),
            Expected::CommaOr(close) => format!("`,` or {}", describe(close)),
            Expected::Thing(thing) => thing.to_owned(),
            Expected::LessNesting => {
                return Diagnostic::error(Code::Limit, span, format!("this nests more than {MAX_NESTING} levels deep"));
            }
        };
        let next_begins = found.starts_statement() || found == Token::CloseBrace;
        let stops_short = found.starts_entity() || next_begins && state.starts_line(self.at);
        let (span, message) = match found {
            Token::UnclosedString => (span, "this string has no closing quote".to_owned()),
            Token::UnclosedComment => (span, "this comment has no closing `*/`".to_owned()),
            Token::Error => stray_character(state, span),
            _ if stops_short && self.at > start => {
                let last = state.span(self.at - 1);
                (last, format!("expected {expected} after `{}`", state.quote(last)))
            }
            _ => (span, format!("expected {expected}, found `{}`", state.quote(span))),
        };
        let error = Diagnostic::error(Code::Syntax, span, message);
        match self.likely_word(state) {
            Some(word) => error.with_fix(format!("Change to `{word}`"), [crate::TextEdit::replace(span, word)]),
            None => error,
        }
    }

    /// A value with no type before it is read as a type, and the failure comes at the token after it.
    fn as_missing_type(self, state: &State, start: At) -> Option<Diagnostic> {
        let name = self.at.checked_sub(1).filter(|&name| name > start && state.kind(name) == Token::Local)?;
        let is_type = match Identifier::new(Token::Local, state.text(name)) {
            Identifier::Text(text) => state.types.definition(state.context.name(text)).is_some(),
            Identifier::Number(number) => {
                number.is_some_and(|number| state.types.definition(Name::Number(number)).is_some())
            }
        };
        if is_type || !matches!(self.expected, Expected::Thing("a value")) {
            return None;
        }
        let starts_condition = state.kind(name - 1) == Token::Br && state.kind(self.at) == Token::Comma;
        let is_target = state.kind(start) == Token::Br
            || state.kind(start) == Token::Switch && state.kind(name - 1) == Token::Comma;
        let wanted = if is_target && !starts_condition { "`label`" } else { "a type" };
        let span = state.span(name);
        Some(Diagnostic::error(Code::Syntax, span, format!("expected {wanted} before `{}`", state.quote(span))))
    }
}

/// Names the character, since it may be invisible or look like another.
fn stray_character(state: &State, span: Span) -> (Span, String) {
    let rest = &state.item.text[span.start as usize..];
    let chunk = rest[..rest.len().min(4)].utf8_chunks().next();
    let Some(character) = chunk.and_then(|chunk| chunk.valid().chars().next()) else {
        return (span, format!("the byte 0x{:02X} can stand only in a string or a comment", rest[0]));
    };
    let span = Span::new(span.start, span.start + character.len_utf8() as u32);
    let name = match character {
        '\u{FEFF}' => "a byte-order mark (U+FEFF)".to_owned(),
        '\u{A0}' => "a no-break space (U+00A0)".to_owned(),
        '“' | '”' => format!("a curly quote (`{character}`)"),
        '%' | '@' | '$' | '#' | '^' => return (span, format!("expected a name or a number right after `{character}`")),
        _ if character.is_ascii_graphic() => return (span, format!("`{character}` has no meaning here")),
        _ => format!("the character U+{:04X}", u32::from(character)),
    };
    (span, format!("{name} can stand only in a string or a comment"))
}
