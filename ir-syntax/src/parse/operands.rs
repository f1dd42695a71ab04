//! Rules that read an operand, and push it onto the current statement.

use chumsky::prelude::Parser;

use super::combinators::*;
use super::common::Common;
use super::failure::Expected;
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
        let typed = common.ty.clone().then(common.literal.clone()).build(|(ty, literal), state, _| {
            state.push_operand(ty, literal);
            ty
        });
        let label = token(Token::LabelType).ignore_then(common.literal.clone()).build(|literal, state, _| {
            state.push_operand(Type::LABEL, literal);
            Type::LABEL
        });
        let pad = common.literal.clone().build(|literal, state, _| state.push_operand(Type::TOKEN, literal));
        Self { typed: typed.shared(), label: label.shared(), pad: pad.shared() }
    }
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
    let value = common.attributes.clone().then(common.literal.clone());
    rule(move |input| {
        let ty = input.parse(&ty)?;
        if ty == Type::METADATA {
            return input.parse(&metadata).map(|()| Argument { ty, attributes: Attributes::NONE });
        }
        let (attributes, literal) = input.parse(&value)?;
        input.state().push_operand(ty, literal);
        Ok(Argument { ty, attributes })
    })
    .shared()
}
