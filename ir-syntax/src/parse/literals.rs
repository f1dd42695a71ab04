//! Gives a value its meaning once its type is known: `1`, `null` and `[…]` have none alone.

use super::input::At;
use super::state::State;
use crate::dialect::Versions;
use crate::ir::{Barred, Const, Constant, ConstantKind, Symbol, Type, TypeKind};
use crate::item::Key;
use crate::lex::float::parse_float;
use crate::lex::{Token, parse_integer, short_number};
use crate::{Code, Diagnostic, Span, TextEdit};

/// A value as it is written, without its type.
pub(super) struct Literal {
    pub(super) form: Form,
    pub(super) span: Span,
}

pub(super) enum Form {
    Token(At),
    Array(Vec<Element>),
    Vector(Vec<Element>),
    Struct {
        fields: Vec<Element>,
        packed: bool,
    },
    Bytes(Symbol),
    Splat(Element),
    /// Something that has whichever pointer type is written before it.
    Pointer(ConstantKind),
    /// An expression, which has a type of its own.
    Typed(Const),
    /// Already reported.
    Broken,
}

/// A constant, with the span of its type and value.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) value: Const,
    pub(super) span: Span,
}

type Outcome = Result<Const, Diagnostic>;

fn invalid(span: Span, message: impl Into<String>) -> Outcome {
    Err(Diagnostic::error(Code::InvalidConstant, span, message))
}

fn is_overlong_half(text: &[u8]) -> bool {
    matches!(text, [b'0', b'x', b'H' | b'R', high @ .., _, _, _, _] if high.iter().any(|&digit| digit != b'0'))
}

impl State {
    pub(super) fn element(&mut self, ty: Type, literal: Literal, span: Span) -> Element {
        Element { value: self.constant(ty, literal), span }
    }

    /// A literal that is wrong for its type is reported, and stands as `poison`.
    pub(super) fn constant(&mut self, ty: Type, literal: Literal) -> Const {
        self.try_constant(ty, literal).unwrap_or_else(|diagnostic| self.refuse(ty, diagnostic))
    }

    /// The same for a literal that is one token.
    pub(super) fn constant_of_token(&mut self, ty: Type, at: At) -> Const {
        if let Some(bits) = ty.int_bits()
            && let Some(number) = short_number(self.text(at)).filter(|&number| 32 - number.leading_zeros() <= bits)
        {
            return self.context.int(ty, number.into());
        }
        self.token_constant(ty, self.types.resolve(ty), at).unwrap_or_else(|diagnostic| self.refuse(ty, diagnostic))
    }

    #[cold]
    fn refuse(&mut self, ty: Type, diagnostic: Diagnostic) -> Const {
        if self.types.resolve(ty) != TypeKind::Unknown {
            self.item.diagnostics.push(diagnostic);
        }
        self.context.poison(ty)
    }

    /// Interns a constant that has types written inside it.
    pub(super) fn compound_constant(&self, ty: Type, kind: ConstantKind, span: Span) -> Const {
        let has_typed_pointer = self.last_typed_pointer.is_some_and(|offset| offset >= span.start);
        // Renumbering could not reach a label inside kept text.
        let has_label = self.item.taken_addresses.last().is_some_and(|taken| taken.span.start >= span.start);
        let spelling = (has_typed_pointer && !has_label).then(|| self.context.symbol(&self.item.text[span.range()]));
        self.context.intern_constant(&Constant { ty, kind, spelling })
    }

    fn not_a(&self, span: Span, what: &str, ty: Type) -> Outcome {
        invalid(span, format!("`{}` is {what}, but the type here is `{}`", self.quote(span), self.show(ty)))
    }

    fn try_constant(&mut self, ty: Type, Literal { form, span }: Literal) -> Outcome {
        match (form, self.types.resolve(ty)) {
            (Form::Token(at), kind) => self.token_constant(ty, kind, at),
            (Form::Broken, _) => Ok(self.context.poison(ty)),
            (Form::Typed(value), _) => match self.context[value].ty {
                actual if actual == ty => Ok(value),
                Type::UNKNOWN => Ok(self.context.poison(ty)),
                actual => {
                    let message = format!("this expression has type `{}`, not `{}`", self.show(actual), self.show(ty));
                    Err(Diagnostic::error(Code::TypeMismatch, span, message))
                }
            },
            (Form::Pointer(kind), TypeKind::Ptr(_)) => self.pointer_constant(ty, kind, span),
            (Form::Pointer(_), _) => self.not_a(span, "a pointer", ty),
            (Form::Bytes(bytes), TypeKind::Array { len, element }) if self.types.bits(element) == Some(8) => {
                self.string_constant(ty, len, bytes, span)
            }
            (Form::Bytes(_), _) => self.not_a(span, "an array of `i8`", ty),
            (Form::Splat(value), TypeKind::Vector { element, .. }) => {
                self.check_element(value, element)?;
                Ok(self.compound_constant(ty, ConstantKind::Splat(value.value), span))
            }
            (Form::Array(elements), TypeKind::Array { .. })
            | (Form::Vector(elements), TypeKind::Vector { scalable: false, .. }) => self.aggregate(ty, &elements, span),
            (Form::Struct { fields, packed }, TypeKind::Struct { packed: wanted, .. }) if packed == wanted => {
                self.aggregate(ty, &fields, span)
            }
            (Form::Array(_), _) => self.not_a(span, "an array", ty),
            (Form::Splat(_), _) => self.not_a(span, "a vector", ty),
            (Form::Vector(_), _) => self.not_a(span, "a vector of fixed length", ty),
            (Form::Struct { packed: true, .. }, _) => self.not_a(span, "a packed struct", ty),
            (Form::Struct { packed: false, .. }, _) => self.not_a(span, "a struct that is not packed", ty),
        }
    }

    fn pointer_constant(&mut self, ty: Type, kind: ConstantKind, span: Span) -> Outcome {
        let value = self.context.constant(ty, kind);
        match &self.context[value].kind {
            ConstantKind::Asm(_) => return invalid(span, "inline assembly is no value, and can only be called"),
            ConstantKind::PtrAuth(parts) => {
                parts.first().map_or(Ok(()), |&base| self.check_element(Element { value: base, span }, ty))?;
            }
            ConstantKind::BlockAddress { .. } if self.types.keeps_pointees => {}
            // The rest have the type of the global that they name.
            _ => {
                let mention = self.item.mentions.iter_mut().rfind(|mention| mention.span.start < span.end);
                mention.into_iter().for_each(|mention| mention.ty = ty);
            }
        }
        self.item.expressions.push((value, span));
        Ok(value)
    }

    fn token_constant(&mut self, ty: Type, kind: TypeKind, at: At) -> Outcome {
        let (span, context) = (self.span(at), &self.context);
        match (self.kind(at), kind) {
            (Token::Integer, TypeKind::Int(bits) | TypeKind::Byte(bits)) => {
                let (constant, needed) = match parse_integer(self.text(at)) {
                    Ok(small @ 0..) => (context.int(ty, small), u64::from(128 - small.leading_zeros())),
                    Ok(small) => (context.int(ty, small), u64::from(129 - small.leading_ones())),
                    Err(big) => {
                        (context.big_int(ty, big.clone()), if big < 0.into() { (!big).bits() + 1 } else { big.bits() })
                    }
                };
                if needed > bits.into() {
                    let message = format!(
                        "this does not fit `{}`, and is read as {}",
                        self.show(ty),
                        context.show_constant(constant)
                    );
                    self.item.diagnostics.push(Diagnostic::warning(Code::LiteralTooLarge, span, message));
                }
                Ok(constant)
            }
            (Token::Integer, TypeKind::Float(_)) => self.not_a(span, "an integer", ty).map_err(|error| {
                error.with_fix(format!("Write `{}.0`", self.quote(span)), [TextEdit::insert(span.end, ".0")])
            }),
            (Token::Integer, TypeKind::Ptr(_)) if self.text(at) == b"0" => self
                .not_a(span, "an integer", ty)
                .map_err(|error| error.with_fix("Write `null`", [TextEdit::replace(span, "null")])),
            (Token::Integer, _) => self.not_a(span, "an integer", ty),
            (Token::Float, TypeKind::Float(format)) => {
                if is_overlong_half(self.text(at)) {
                    self.error_in(Versions::since(22), Code::InvalidConstant, span, "this has more than 16 bits");
                }
                match parse_float(&String::from_utf8_lossy(self.text(at)), format) {
                    Ok((bits, construct)) => {
                        construct.inspect(|&construct| self.require(construct, span));
                        Ok(self.context.constant(ty, ConstantKind::Float(bits)))
                    }
                    Err(message) => invalid(span, message),
                }
            }
            (Token::Float, _) => self.not_a(span, "a floating-point number", ty),
            (token @ (Token::True | Token::False), TypeKind::Int(1)) => Ok(context.bool(token == Token::True)),
            (Token::True | Token::False, _) => self.not_a(span, "an `i1`", ty),
            (Token::Global, _) => {
                let name = self.name(at);
                self.mention(Key::Global(name), span, if ty.is_ptr() { ty } else { Type::UNKNOWN });
                if !ty.is_ptr() {
                    return self.not_a(span, "the address of a global, a `ptr`", ty);
                }
                Ok(self.context.constant(ty, ConstantKind::Global(name)))
            }
            (Token::Local, _) => {
                invalid(span, format!("`{}` is local, and a constant is needed here", self.quote(span)))
            }
            (Token::Null, TypeKind::Ptr(_)) | (Token::None, TypeKind::Token) => Ok(context.zero(ty)),
            (Token::Null, _) => self.not_a(span, "a pointer", ty),
            (Token::None, _) => self.not_a(span, "a `token`", ty),
            (token, TypeKind::Named(_)) => {
                let value = if token == Token::Undef { context.undef(ty) } else { context.poison(ty) };
                let message = format!("`{}` is opaque, so it has no values", self.show(ty));
                self.error_in(Versions::since(21), Code::InvalidConstant, span, message);
                Ok(value)
            }
            (Token::ZeroInitializer, TypeKind::Target { .. }) if self.types.barred(ty).contains(Barred::ZERO) => {
                let message = format!("`{}` has no zero", self.show(ty));
                self.error_in(Versions::only(22), Code::InvalidConstant, span, message);
                Ok(self.context.zero(ty))
            }
            (_, TypeKind::Label | TypeKind::Function { .. } | TypeKind::Metadata) => {
                invalid(span, format!("there is no `{}` of type `{}`", self.quote(span), self.show(ty)))
            }
            (Token::Undef, _) => Ok(context.undef(ty)),
            (Token::Poison, _) => Ok(context.poison(ty)),
            _ => Ok(context.zero(ty)),
        }
    }

    fn string_constant(&self, ty: Type, len: u64, bytes: Symbol, span: Span) -> Outcome {
        let actual = self.context[bytes].len();
        if actual as u64 == len {
            return Ok(self.context.constant(ty, ConstantKind::Bytes(bytes)));
        }
        invalid(span, format!("this string has {actual} bytes, but its type is `{}`", self.show(ty)))
    }

    fn check_element(&self, element: Element, wanted: Type) -> Result<(), Diagnostic> {
        let actual = self.context[element.value].ty;
        if actual == wanted || actual == Type::UNKNOWN || self.types.resolve(wanted) == TypeKind::Unknown {
            return Ok(());
        }
        let message =
            format!("this element has type `{}`, but `{}` belongs here", self.show(actual), self.show(wanted));
        Err(Diagnostic::error(Code::TypeMismatch, element.span, message))
    }

    fn aggregate(&self, ty: Type, elements: &[Element], span: Span) -> Outcome {
        let wanted = self.types.element_count(ty).unwrap_or(0);
        if elements.len() as u64 != wanted {
            return invalid(
                span,
                format!("`{}` has {wanted} elements, but {} are given", self.show(ty), elements.len()),
            );
        }
        for (index, &element) in (0..).zip(elements) {
            self.check_element(element, self.types.element_type(ty, index).unwrap_or(Type::UNKNOWN))?;
        }
        let parts = elements.iter().map(|element| element.value).collect();
        Ok(self.compound_constant(ty, ConstantKind::Aggregate(parts), span))
    }
}
