//! C strings: a missing `\00`, and a `\n` that is no newline.

use super::Linter;
use super::objects::Object;
use crate::ir::{ConstantKind, Function, Global, Inst, Value};
use crate::lex::{Lexer, Token};
use crate::meaning::library::{LibraryFunction, Role};
use crate::{Code, Span};

impl<'m> Linter<'m> {
    /// LLVM's only escapes are `\\` and two hex digits. Compilers write a backslash as one of those.
    pub(super) fn check_escapes(&mut self, global: &Global) {
        let is_text = global
            .variable()
            .and_then(|variable| variable.initializer)
            .is_some_and(|value| matches!(self.context[value].kind, ConstantKind::Bytes(_)));
        let text = &self.item.text[global.span.range()];
        if !is_text || memchr::memmem::find(text, b"\\n").is_none() {
            return;
        }
        for (_, string) in Lexer::new(text).filter(|&(token, _)| token == Token::String) {
            let mut bytes = string.range().zip(&text[string.range()]);
            while let Some((at, _)) = bytes.find(|(_, byte)| **byte == b'\\') {
                if bytes.next().is_some_and(|(_, &next)| next == b'n') {
                    let span = Span::from(at..at + 2).offset_by(global.span.start);
                    return self.warn(
                        Code::BackslashN,
                        span,
                        "this is a backslash and an `n`, two bytes; a newline is `\\0A`",
                    );
                }
            }
        }
    }

    /// The bytes from where a pointer points, if that is into a constant string.
    pub(super) fn string_at(&self, function: &Function, pointer: Value) -> Option<(&'m Global, &'m [u8])> {
        let (Object::Global(global), Some(offset)) = self.object_of(function, pointer)? else { return None };
        match self.context[global.variable().filter(|variable| variable.constant)?.initializer?].kind {
            ConstantKind::Bytes(bytes) => Some((global, self.context[bytes].get(usize::try_from(offset).ok()?..)?)),
            _ => None,
        }
    }

    pub(super) fn check_strings(&mut self, function: &Function, inst: Inst, known: LibraryFunction) {
        let arguments = function.call_args(inst);
        for (index, (parameter, &argument)) in known.parameters().iter().zip(arguments).enumerate() {
            if !matches!(parameter.role, Role::Text | Role::PrintFormat | Role::ScanFormat) {
                continue;
            }
            let Some((global, bytes)) = self.string_at(function, argument) else { continue };
            let span = function.operand_span(inst, index + 1);
            match memchr::memchr(0, bytes) {
                None => {
                    let message = format!(
                        "`{}` does not end in `\\00`, so the callee reads past its end",
                        self.context.show_name('@', global.name)
                    );
                    self.warn(Code::UnterminatedString, span, message);
                }
                Some(end) if parameter.role != Role::Text => {
                    self.check_format(function, inst, index + 1, parameter.role, &bytes[..end])
                }
                Some(_) => {}
            }
        }
    }
}
