//! Rules that read an operand, and push it onto the current statement.

use chumsky::prelude::Parser;

use super::combinators::*;
use super::common::Common;
use super::failure::{Expected, Failure};
use super::literals::Literal;
use super::types::scalar_or;
use crate::ir::{Attributes, Type};
use crate::lex::Token;

/// The rules that push one operand.
pub(super) struct Operands {
    /// A type and a value; gives the type.
    pub(super) typed: Shared<Type>,
    /// `label %name`
    pub(super) label: Shared<Type>,
    /// A pad, which is written without its type.
    pub(super) pad: Shared<()>,
}

impl Operands {
    pub(super) fn new(common: &Common) -> Self {
        let (ty, literal) = (common.ty.clone(), common.literal.clone());
        let typed = rule(move |input| {
            let ty = scalar_or(input, &ty)?;
            value(input, ty, &literal).map(|()| ty)
        });
        let literal = common.literal.clone();
        let label = token(Token::LabelType)
            .ignore_then(rule(move |input| value(input, Type::LABEL, &literal).map(|()| Type::LABEL)));
        let pad = common.literal.clone().build(|literal, state, _| state.push_operand(Type::TOKEN, literal));
        Self { typed: typed.shared(), label: label.shared(), pad: pad.shared() }
    }
}

/// Reads a value whose type has been read, and pushes it.
#[inline]
pub(super) fn value(input: &mut Cursor<'_>, ty: Type, literal: &Shared<Literal>) -> Result<(), Failure> {
    let at = position(input);
    if input.state().kind(at).is_whole_value() {
        input.skip();
        input.state().push_token(ty, at);
        return Ok(());
    }
    input.parse(literal).map(|literal| input.state().push_operand(ty, literal))
}

pub(super) struct Argument {
    pub(super) ty: Type,
    pub(super) attributes: Attributes,
}

/// A metadata operand, which may wrap values of the function. It pushes those in its place.
pub(super) fn metadata_operand(common: &Common, typed: &Shared<Type>) -> Shared<()> {
    let (typed, metadata) = (typed.clone(), common.metadata.clone().with_span());
    let values = first().ignore_then(list(Token::OpenParen, typed.clone(), Token::CloseParen));
    rule(move |input| {
        let at = position(input);
        let state = input.state();
        match state.kind(at) {
            Token::MetadataName if state.text(at) == b"!DIArgList" => {
                state.body.has_arg_list = true;
                input.parse(&values).map(drop)
            }
            Token::Null => fail(input, Expected::Thing("metadata")),
            token if token.starts_type() => input.parse(&typed).map(drop),
            _ => input.parse(&metadata).map(|(metadata, span)| input.state().push_value(metadata.into(), span)),
        }
    })
    .shared()
}

pub(super) fn argument(common: &Common, typed: &Shared<Type>) -> Shared<Argument> {
    let (ty, metadata) = (common.ty.clone(), metadata_operand(common, typed));
    let (attributes, literal) = (common.attributes.clone(), common.literal.clone());
    rule(move |input| {
        let ty = scalar_or(input, &ty)?;
        if ty == Type::METADATA {
            return input.parse(&metadata).map(|()| Argument { ty, attributes: Attributes::NONE });
        }
        let attributes = input.parse(&attributes)?;
        value(input, ty, &literal).map(|()| Argument { ty, attributes })
    })
    .shared()
}
