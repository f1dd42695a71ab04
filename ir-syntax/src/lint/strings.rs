//! C strings: a missing `\00`, a `\n` that is no newline, and a `printf` format that disagrees with its arguments.

use super::{Linter, Object};
use crate::ir::{ConstantKind, Function, Global, Inst, Type, Value};
use crate::lex::{Lexer, Token};
use crate::meaning::library::{CType, LibraryFunction, Role};
use crate::{Code, Diagnostic, Span};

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
    fn string_at(&self, function: &Function, pointer: Value) -> Option<(&'m Global, &'m [u8])> {
        let (Object::Global(global), Some(offset)) = self.object_of(function, pointer)? else { return None };
        match self.context[global.variable().filter(|variable| variable.constant)?.initializer?].kind {
            ConstantKind::Bytes(bytes) => Some((global, self.context[bytes].get(usize::try_from(offset).ok()?..)?)),
            _ => None,
        }
    }

    pub(super) fn check_library_call(&mut self, function: &Function, inst: Inst, known: LibraryFunction) {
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
                Some(end) if parameter.role == Role::PrintFormat => {
                    self.check_format(function, inst, index + 1, &bytes[..end])
                }
                Some(_) => {}
            }
        }
    }

    /// `operand` is the format's index among the call's operands.
    fn check_format(&mut self, function: &Function, inst: Inst, operand: usize, format: &[u8]) {
        let Some(conversions) = conversions(format) else { return };
        let given = &function.call_args(inst)[operand..];
        let wrong =
            (operand + 1..).zip(conversions.iter().zip(given)).find_map(|(index, ((text, wanted), &argument))| {
                let ty = function.ty(argument);
                let (fits, description) = match wanted {
                    Wanted::Int => (matches!(ty, Type::I32 | Type::I16), "an `i32`"),
                    Wanted::Long => {
                        (ty == Type::I64 || matches!(ty, Type::I32 | Type::I16) && !self.has_wide_long(), "an `i64`")
                    }
                    // On the smallest machines, C's `double` has 32 bits.
                    Wanted::Double => (
                        ty == Type::DOUBLE || ty.is_float() && self.module.types().data_layout().pointer_bits(0) == 16,
                        "a `double`",
                    ),
                    Wanted::Pointer => (ty.is_ptr(), "a pointer"),
                    Wanted::Other => return None,
                };
                (!fits).then(|| {
                    (
                        index,
                        format!(
                            "`{}` in the format takes {description}, but this is `{}`",
                            text.escape_ascii(),
                            self.context.show_type(ty)
                        ),
                    )
                })
            });
        let counts = format!("the format takes {} arguments, but the call passes {}", conversions.len(), given.len());
        if let Some((index, message)) = wrong.or((conversions.len() != given.len()).then_some((operand, counts))) {
            self.warnings.push(Diagnostic::warning(Code::PrintfFormat, function.operand_span(inst, index), message));
        }
    }

    fn has_wide_long(&self) -> bool {
        self.module.c_types().ir_type(CType::Long) == Type::I64
    }
}

enum Wanted {
    Int,
    Long,
    Double,
    Pointer,
    Other,
}

/// What each argument should be, with the text that asks for it. `None` for a format beyond standard C's.
fn conversions(mut format: &[u8]) -> Option<Vec<(&[u8], Wanted)>> {
    let mut all = Vec::new();
    while let Some(start) = memchr::memchr(b'%', format) {
        let len = 2 + format[start + 1..].iter().position(|byte| !b"-+ #0123456789.*hlLjzt".contains(byte))?;
        let text;
        (text, format) = format[start..].split_at(len);
        all.extend(text.iter().filter(|&&byte| byte == b'*').map(|_| (text, Wanted::Int)));
        all.push((
            text,
            match text[len - 1] {
                b'%' => continue,
                b'd' | b'i' | b'u' | b'x' | b'X' | b'o' if text.iter().any(|byte| b"ljzt".contains(byte)) => {
                    Wanted::Long
                }
                b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'c' => Wanted::Int,
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                    if text.contains(&b'L') {
                        Wanted::Other
                    } else {
                        Wanted::Double
                    }
                }
                b's' | b'p' | b'n' => Wanted::Pointer,
                _ => return None,
            },
        ));
    }
    Some(all)
}
