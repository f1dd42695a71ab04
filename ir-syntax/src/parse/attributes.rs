//! Attribute lists and calling conventions.

use chumsky::prelude::{Parser, group};

use super::combinators::*;
use super::failure::Expected;
use super::input::At;
use super::literals::{Form, Literal};
use super::state::State;
use super::types::alignment;
use crate::dialect::Construct;
use crate::ir::{
    Attribute, AttributeKind, Attributes, CallingConvention, MemoryEffects, MemoryLocation, ModRef, Payload, Type,
};
use crate::item::Key;
use crate::lex::{Token, trailing_number};
use crate::{Code, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// A parameter, an argument or a result.
    Value,
    Function,
    /// Inside `attributes #0 = { … }`, where a number follows `=`.
    Group,
}

/// The rules for the attributes of a parameter or result, and of a function.
pub(super) fn attribute_lists(ty: &Shared<Type>) -> (Shared<Attributes>, Shared<Attributes>) {
    (attribute_list(ty, Place::Value), attribute_list(ty, Place::Function))
}

pub(super) fn attribute_list(ty: &Shared<Type>, place: Place) -> Shared<Attributes> {
    let text = string().then(after(Token::Equals, string())).map(|(key, value)| Attribute::Text(key, value));
    let reference = first().build(|at, state, span| {
        let id = state.id(at);
        state.mention(Key::AttributeGroup(id), span, Type::UNKNOWN);
        Attribute::Group(id)
    });
    let payload = payloads(ty, place);
    rule(move |input| {
        let mut list = smallvec::SmallVec::<[Attribute; 8]>::new();
        loop {
            let at = position(input);
            let state = input.state();
            list.push(match state.kind(at) {
                Token::Word if let Some(kind) = AttributeKind::from_text(state.text(at)) => {
                    state.require(Construct::attribute(kind), state.span(at));
                    input.skip();
                    Attribute::Known(kind, payload(kind).map_or(Ok(Payload::None), |rule| input.parse(rule))?)
                }
                Token::String => input.parse(&text)?,
                Token::AttributeGroup if place == Place::Function => input.parse(&reference)?,
                _ if list.is_empty() => return Ok(Attributes::NONE),
                _ => return Ok(state.context.attributes(&list)),
            });
        }
    })
    .shared()
}

/// For each attribute that takes something after its name, the rule for that.
fn payloads(ty: &Shared<Type>, place: Place) -> impl Fn(AttributeKind) -> Option<Shared<Payload>> + Clone + use<> {
    let align = || alignment().map(|align| Payload::Int(align.bytes()));
    let (align, stack_align) = if place == Place::Group {
        (token(Token::Equals).ignore_then(align()).shared(), token(Token::Equals).ignore_then(align()).shared())
    } else {
        let choices = vec![(&[Token::Integer][..], align().shared()), (&[Token::OpenParen], parens(align()).shared())];
        (dispatch("an alignment", choices).shared(), parens(align()).shared())
    };
    let bytes = parens(unsigned(u64::MAX).build(|bytes, state, span| {
        if bytes == 0 {
            state.error(Code::InvalidAttribute, span, "the number of bytes cannot be 0");
        }
        Payload::Int(bytes)
    }))
    .shared();
    let optional = |inner: Shared<Payload>, construct: Construct| {
        let inner = inner.build(move |payload, state, span| {
            state.require(construct, span);
            payload
        });
        when(next_is(Token::OpenParen), inner).map(|payload| payload.unwrap_or(Payload::None)).shared()
    };
    let of_type = parens(ty.clone()).map(Payload::Type).shared();
    let dead_bytes = optional(bytes.clone(), Construct::DEAD_BYTES);
    let unwind_table = optional(words().shared(), Construct::UNWIND_TABLE_KIND);
    let (memory, range, words) = (memory().shared(), range(ty).shared(), words().shared());
    move |kind| {
        use AttributeKind::*;
        Some(Clone::clone(match kind {
            Align => &align,
            AlignStack => &stack_align,
            Dereferenceable | DereferenceableOrNull => &bytes,
            ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet => &of_type,
            DeadOnReturn => &dead_bytes,
            UwTable => &unwind_table,
            Memory => &memory,
            Range => &range,
            AllocKind | AllocSize | Captures | DenormalFpEnv | Initializes | NoFpClass | VscaleRange => &words,
            _ => return None,
        }))
    }
}

/// Parentheses whose contents are kept as text, for the verifier to judge.
fn words() -> impl Rule<Payload> {
    use Token::*;
    let contents = rule(|input| {
        let mut depth = 0u32;
        loop {
            match input.peek().unwrap_or(End) {
                OpenParen => depth += 1,
                CloseParen if depth == 0 => return Ok(()),
                CloseParen => depth -= 1,
                Word | Integer | String | Label | Comma | Bar | Colon | None | Sub | FloatType => {}
                _ => return fail(input, Expected::Token(CloseParen)),
            }
            input.skip();
        }
    });
    parens(contents.build(|(), state, span| Payload::Words(state.context.symbol(&state.item.text[span.range()]))))
}

fn range(ty: &Shared<Type>) -> impl Rule<Payload> + use<> {
    parens(group((ty.clone(), token(Token::Integer), comma(token(Token::Integer))))).build(
        |(ty, lower, upper), state, _| {
            let [lower, upper] =
                [lower, upper].map(|at| state.constant(ty, Literal { form: Form::Token(at), span: state.span(at) }));
            Payload::Range(lower, upper)
        },
    )
}

fn memory() -> impl Rule<Payload> {
    let is_location = |state: &State, at: At| state.kind(at) == Token::Label || state.kind(at + 1) == Token::Colon;
    let location = when(is_location, first().then_ignore(has(Token::Colon)));
    let access = one_of("`none`, `read`, `write` or `readwrite`", ModRef::from_text);
    list(Token::OpenParen, location.then(access).with_span(), Token::CloseParen).build(|entries, state, span| {
        let mut effects = MemoryEffects::everywhere(ModRef::None);
        let mut seen_location = false;
        for &((location, access), span) in &entries {
            match location {
                Some(at) => effects = state.memory_locations(at).iter().fold(effects, |all, &at| all.with(at, access)),
                None if seen_location => state.error(Code::InvalidAttribute, span, "the default access comes first"),
                None => effects = MemoryEffects::everywhere(access),
            }
            seen_location |= location.is_some();
        }
        if entries.is_empty() {
            state.error(Code::InvalidAttribute, span, "`memory` needs an access, such as `none`");
        }
        Payload::Memory(effects)
    })
}

impl State {
    fn memory_locations(&mut self, at: At) -> &'static [MemoryLocation] {
        use MemoryLocation::{Argument, Errno, Inaccessible, Target0, Target1};
        let text = self.text(at);
        let (locations, construct): (&[MemoryLocation], _) = match text.strip_suffix(b":").unwrap_or(text) {
            b"argmem" => return &[Argument],
            b"inaccessiblemem" => return &[Inaccessible],
            b"errnomem" => (&[Errno], Construct::ERRNO_MEMORY),
            b"target_mem0" => (&[Target0], Construct::TARGET_MEMORY),
            b"target_mem1" => (&[Target1], Construct::TARGET_MEMORY),
            b"target_mem" => (&[Target0, Target1], Construct::ALL_TARGET_MEMORY),
            _ => {
                let message = "expected a kind of memory: `argmem`, `inaccessiblemem`, `errnomem` or `target_mem0`";
                self.error(Code::InvalidAttribute, self.span(at), message);
                return &[];
            }
        };
        self.require(construct, self.span(at));
        locations
    }
}

/// An optional calling convention.
pub(super) fn convention() -> impl Rule<CallingConvention> {
    const RISCV_VLS: CallingConvention = CallingConvention(114);
    let named = maybe(CallingConvention::from_text).build(|convention, state, span: Span| {
        convention.inspect(|&convention| state.require(Construct::convention(convention), span))
    });
    let joined = maybe(|word| {
        word.strip_prefix(b"cc").filter(|rest| rest.first().is_some_and(u8::is_ascii_digit)).and_then(trailing_number)
    });
    let spaced = after_word("cc", unsigned32());
    let vector_length = when(next_is(Token::OpenParen), parens(unsigned32()));
    rule(move |input| {
        if input.peek() != Some(Token::Word) {
            return Ok(CallingConvention::C);
        }
        Ok(match input.parse(&named)? {
            // One convention for each power of two from 32 on; the plain name is that of 128.
            Some(RISCV_VLS) => CallingConvention(107 + input.parse(&vector_length)?.unwrap_or(128).trailing_zeros()),
            Some(convention) => convention,
            None => CallingConvention(input.parse(&joined)?.or(input.parse(&spaced)?).unwrap_or(0)),
        })
    })
    .shared()
}
