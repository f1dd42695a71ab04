//! Types.

use chumsky::prelude::{Parser, group, recursive};

use super::combinators::*;
use super::failure::Failure;
use super::input::At;
use super::state::State;
use crate::dialect::{Construct, Versions};
use crate::ir::{Align, Barred, FloatKind, Type, TypeKind};
use crate::item::Key;
use crate::lex::{Token, trailing_number};
use crate::{Code, Span};

const MAX_INT_BITS: u32 = 1 << 23;
/// Stars do not nest in the grammar, so this bounds how deep a type with its pointees can be.
const MAX_POINTEE_TOKENS: usize = 1000;

/// The rules for any type but `void`, and for any type.
pub(super) fn types() -> (Shared<Type>, Shared<Type>) {
    let any = recursive(any_type);
    let not_void = any.clone().build(|ty, state, span| {
        if ty != Type::VOID {
            return ty;
        }
        state.invalid_type(span, "`void` can only be a function's result")
    });
    (rule(move |input| scalar_or(input, &not_void)).shared(), rule(move |input| scalar_or(input, &any)).shared())
}

/// `any` is the rule itself, for the types inside a type.
fn any_type(any: impl Rule<Type>) -> impl Rule<Type> {
    let inner = nested(any).with_span();
    let fields = list(Token::OpenBrace, inner.clone(), Token::CloseBrace);

    let array = group((first(), unsigned(u64::MAX), token(Token::X), inner.clone(), token(Token::CloseBracket)))
        .build(|(_, len, _, element, _), state, _| state.array_type(len, element));
    let scalable = after_word("vscale", token(Token::X));
    let vector = group((scalable, unsigned32(), token(Token::X), inner.clone()))
        .build(|(scalable, len, _, element), state, span| state.vector_type(len, element, scalable.is_some(), span));
    let packed = fields.clone().build(|fields, state, _| state.struct_type(&fields, true));
    let angled = dispatch(
        "a vector's length or `{`",
        vec![(&[Token::Integer, Token::Word], vector.shared()), (&[Token::OpenBrace], packed.shared())],
    );
    let compound = dispatch(
        "a type",
        vec![
            (&[Token::OpenBracket], array.shared()),
            (&[Token::OpenBrace], fields.build(|fields, state, _| state.struct_type(&fields, false)).shared()),
            (&[Token::Less], angled.delimited_by(first(), token(Token::Greater)).shared()),
            (&[Token::Target], target_type(inner.clone()).shared()),
        ],
    );
    let param = when(|state, at| state.kind(at) != Token::Ellipsis, inner).then(has(Token::Ellipsis)).with_span();
    let params = list(Token::OpenParen, param, Token::CloseParen).shared();
    let space = address_space().shared();
    let star = token(Token::Star);

    rule(move |input| {
        let start = position(input);
        let mut ty = match input.state().simple_type(start) {
            Some(ty) => input.next().map_or(Type::UNKNOWN, |_| ty),
            None => input.parse(&compound)?,
        };
        let opaque = input.state().kind(start) == Token::Ptr;
        loop {
            let at = position(input);
            ty = match input.peek() {
                Some(Token::AddrSpace) if opaque && at == start + 1 => Type::pointer(input.parse(&space)?.unwrap_or(0)),
                Some(Token::AddrSpace | Token::Star) => {
                    let (space, star) = (input.parse(&space)?, input.parse(&star)?);
                    let state = input.state();
                    let follows_ptr = opaque && ty.is_ptr() && matches!(at - start, 1 | 5);
                    state.typed_pointer(ty, follows_ptr, state.span_between(start, star + 1));
                    let (pointer, span) = (Type::pointer(space.unwrap_or(0)), state.span_between(start, star + 1));
                    state.typed_pointers.iter_mut().for_each(|all| all.push((span, pointer)));
                    match state.types.keeps_pointees {
                        true if at - start > MAX_POINTEE_TOKENS => Type::UNKNOWN,
                        true => state.context.typed_pointer(ty, space.unwrap_or(0)),
                        false => pointer,
                    }
                }
                Some(Token::OpenParen) => {
                    let params = input.parse(&params)?;
                    let state = input.state();
                    state.function_type((ty, state.span_between(start, at)), &params)
                }
                _ => return Ok(ty),
            };
        }
    })
}

/// Reads `ptr` or an integer type, as most types are, and leaves all else to the general rule.
#[inline]
pub(super) fn scalar_or(input: &mut Cursor<'_>, general: &impl Rule<Type>) -> Result<Type, Failure> {
    let at = position(input);
    let state = input.state();
    let ty = match state.kind(at) {
        _ if matches!(state.kind(at + 1), Token::AddrSpace | Token::Star | Token::OpenParen) => None,
        Token::Ptr if state.has_opaque_pointer => Some(Type::PTR),
        Token::IntType => state.width(at).map(Type::int),
        _ => None,
    };
    ty.inspect(|_| input.skip()).map_or_else(|| input.parse(general), Ok)
}

fn target_type(inner: impl Rule<(Type, Span)>) -> impl Rule<Type> {
    let types = repeat(comma_and(|state, at| state.kind(at) != Token::Integer), comma(inner.map(|(ty, _)| ty)));
    let ints = repeat(next_is(Token::Comma), comma(unsigned32()));
    first().ignore_then(parens(group((string(), types, ints)))).build(|(name, types, ints), state, span| {
        state.require(Construct::TARGET_TYPE, span);
        let wanted = match &state.context[name] {
            b"aarch64.svcount" => Some((0, 0)),
            b"riscv.vector.tuple" => Some((1, 1)),
            b"amdgcn.named.barrier" => Some((0, 1)),
            _ => None,
        };
        if let Some((type_count, int_count)) = wanted.filter(|&wanted| wanted != (types.len(), ints.len())) {
            let message = format!("this target type takes {type_count} types and {int_count} integers");
            state.error_in(Versions::since(20), Code::InvalidType, span, message);
        }
        let context = &state.context;
        context.ty(TypeKind::Target { name, types: context.type_list(&types), ints: context.indices(&ints) })
    })
}

/// An optional `addrspace(1)`.
pub(super) fn address_space() -> impl Rule<Option<u32>> {
    let named = string().build(|name, state, span| {
        state.require(Construct::NAMED_ADDRESS_SPACE, span);
        let layout = state.types.data_layout();
        let space = layout.named_address_space(&state.context[name]);
        space.unwrap_or_else(|| {
            state.error(Code::InvalidType, span, "the data layout has no address space of this name");
            0
        })
    });
    let number = unsigned((1 << 24) - 1).map(|space| space as u32);
    let space =
        dispatch("an address space", vec![(&[Token::Integer], number.shared()), (&[Token::String], named.shared())]);
    after(Token::AddrSpace, parens(space))
}

/// The number after `align`.
pub(super) fn alignment() -> impl Rule<Align> {
    token(Token::Integer).build(|at, state, span| {
        let bytes = state.unsigned(at, u64::MAX);
        Align::new(bytes).filter(|_| bytes <= 1 << 32).unwrap_or_else(|| {
            state.error(Code::InvalidAlignment, span, "an alignment must be a power of two, from 1 to 2^32");
            Align::ONE
        })
    })
}

/// A parameter of a function type, and whether `...` stands there.
type ParamDraft = ((Option<(Type, Span)>, bool), Span);

impl State {
    /// Of `i32` or `b32`, if it is allowed.
    #[inline]
    fn width(&self, at: At) -> Option<u32> {
        trailing_number(self.text(at)).filter(|bits| (1..=MAX_INT_BITS).contains(bits))
    }

    /// The type that one token stands for.
    #[inline]
    fn simple_type(&mut self, at: At) -> Option<Type> {
        let span = self.span(at);
        Some(match self.kind(at) {
            Token::Ptr => {
                self.require(Construct::OPAQUE_POINTER, span);
                self.has_opaque_pointer = true;
                Type::PTR
            }
            token @ (Token::IntType | Token::ByteType) => match self.width(at) {
                Some(bits) if token == Token::IntType => Type::int(bits),
                Some(bits) => {
                    self.require(Construct::BYTE_TYPE, span);
                    self.context.ty(TypeKind::Byte(bits))
                }
                _ => self.invalid_type(span, format!("a width must be from 1 to {MAX_INT_BITS} bits")),
            },
            Token::Void => Type::VOID,
            Token::LabelType => Type::LABEL,
            Token::MetadataType => Type::METADATA,
            Token::TokenType => Type::TOKEN,
            Token::X86Amx => Type::X86_AMX,
            Token::X86Mmx => {
                self.require(Construct::X86_MMX, span);
                self.context.ty(TypeKind::Vector { len: 1, element: Type::I64, scalable: false })
            }
            Token::Local => {
                let name = self.name(at);
                self.mention(Key::Type(name), span, Type::UNKNOWN);
                match self.types.reading(name) {
                    Some(ty) if !self.defining_type => ty,
                    None if !self.defining_type && !self.types.is_partial => Type::UNKNOWN,
                    _ => self.context.ty(TypeKind::Named(name)),
                }
            }
            token if token.is_word() => Type::float(FloatKind::from_text(self.text(at))?),
            _ => return None,
        })
    }

    pub(super) fn invalid_type(&mut self, span: Span, message: impl Into<String>) -> Type {
        self.error(Code::InvalidType, span, message);
        Type::UNKNOWN
    }

    /// Whether `ty` may stand inside `container`; reports it if not.
    fn may_hold(&mut self, container: &str, (ty, span): (Type, Span), also_refused: Type) -> bool {
        use TypeKind::{Function, Label, Metadata, Token, Void};
        if matches!(self.context.kind(ty), Void | Label | Metadata | Token | Function { .. }) || ty == also_refused {
            self.invalid_type(span, format!("{container} cannot hold `{}`", self.show(ty)));
            return false;
        }
        ty != Type::UNKNOWN
    }

    fn array_type(&mut self, len: u64, element: (Type, Span)) -> Type {
        if !self.may_hold("an array", element, Type::X86_AMX) {
            return Type::UNKNOWN;
        }
        if self.context.vector_shape(element.0).is_some_and(|(_, scalable)| scalable) {
            self.require(Construct::SCALABLE_ARRAY, element.1);
        }
        self.context.ty(TypeKind::Array { len, element: element.0 })
    }

    fn vector_type(&mut self, len: u32, (element, at): (Type, Span), scalable: bool, span: Span) -> Type {
        use TypeKind::{Byte, Float, Int, Named, Ptr, Target, Unknown};
        match self.context.kind(element) {
            Unknown => return Type::UNKNOWN,
            _ if len == 0 => return self.invalid_type(span, "a vector needs at least one element"),
            Int(_) | Byte(_) | Float(_) | Ptr(_) => {}
            Target { name, .. } if Barred::for_target_type(&self.context[name]).contains(Barred::VECTOR) => {
                self.error_in(Versions::until(22), Code::InvalidType, at, "a vector cannot hold this target type");
            }
            Target { .. } => {}
            Named(name) if self.defining_type && self.types.definition(name).is_none() => {}
            Named(name) if self.types.alias(name).is_some() => {}
            _ => {
                let message = format!("a vector holds integers, floats or pointers, not `{}`", self.show(element));
                return self.invalid_type(at, message);
            }
        }
        self.context.ty(TypeKind::Vector { len, element, scalable })
    }

    fn struct_type(&mut self, fields: &[(Type, Span)], packed: bool) -> Type {
        if !fields.iter().all(|&field| self.may_hold("a struct", field, Type::VOID)) {
            return Type::UNKNOWN;
        }
        let fields: Many<Type> = fields.iter().map(|&(ty, _)| ty).collect();
        self.context.ty(TypeKind::Struct { fields: self.context.type_list(&fields), packed })
    }

    fn typed_pointer(&mut self, pointee: Type, after_ptr: bool, span: Span) {
        self.last_typed_pointer = Some(span.start);
        if after_ptr {
            self.invalid_type(span, "there is no `ptr*`: a pointer to a pointer is also `ptr`");
        } else if matches!(pointee, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN | Type::X86_AMX) {
            self.invalid_type(span, format!("nothing can point at `{}`: write `ptr`", self.show(pointee)));
        } else {
            self.note_construct(Construct::TYPED_POINTER, span);
        }
    }

    fn function_type(&mut self, result: (Type, Span), params: &[ParamDraft]) -> Type {
        let variadic = self.ellipsis_is_last(params.iter().map(|&((ty, dots), span)| (ty.is_some(), dots, span)));
        let params: Many<(Type, Span)> = params.iter().filter_map(|&((param, _), _)| param).collect();
        self.signature_type(result, &params, variadic)
    }

    /// Whether a list ends in `...`, given for each element whether it has a type and whether it has the dots.
    pub(super) fn ellipsis_is_last(&mut self, elements: impl Iterator<Item = (bool, bool, Span)>) -> bool {
        let mut variadic = false;
        for (typed, dots, span) in elements {
            if variadic || typed && dots {
                self.error(Code::Syntax, span, "`...` stands last, after a comma");
            }
            variadic = dots;
        }
        variadic
    }

    pub(super) fn signature_type(&mut self, result: (Type, Span), params: &[(Type, Span)], variadic: bool) -> Type {
        let is_function = |state: &Self, ty| matches!(state.context.kind(ty), TypeKind::Function { .. });
        let (mut result, at) = result;
        if matches!(result, Type::LABEL | Type::METADATA) || is_function(self, result) {
            result = self.invalid_type(at, format!("a function cannot return `{}`", self.show(result)));
        }
        let checked = |&(ty, span): &(Type, Span)| {
            if ty == Type::VOID || is_function(self, ty) {
                return self.invalid_type(span, format!("a parameter cannot have type `{}`", self.show(ty)));
            }
            ty
        };
        let params: smallvec::SmallVec<[Type; 8]> = params.iter().map(checked).collect();
        self.context.function_type(result, &params, variadic)
    }
}
