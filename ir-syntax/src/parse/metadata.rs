//! Metadata: references, strings, tuples and specialized nodes.

use chumsky::prelude::{Parser, group, recursive};

use super::combinators::*;
use super::common::Common;
use super::failure::Expected;
use super::input::At;
use super::literals::Element;
use super::state::{FieldDraft, State};
use crate::dialect::{Construct, Versions};
use crate::ir::{Attachment, Field, Metadata, MetadataKind, Node, NodeClass, NodeKind, Symbol};
use crate::item::NodeEntry;
use crate::lex::Token;
use crate::{Code, Span};

/// The rules for any metadata operand, and for a node alone.
pub(super) fn metadata(constant: &Shared<Element>) -> (Shared<Metadata>, Shared<Metadata>) {
    let metadata = recursive(|metadata| operand_and_node(constant, metadata.shared()).0).shared();
    (metadata.clone(), operand_and_node(constant, metadata).1)
}

/// The same, given the rule for what stands inside a node.
fn operand_and_node(constant: &Shared<Element>, metadata: Shared<Metadata>) -> (Shared<Metadata>, Shared<Metadata>) {
    let inner = nested(metadata).shared();
    let reference = first().build(|at, state, _| state.node_reference(at)).shared();
    let elements = tuple(&inner).shared();
    let specialized = specialized(&inner, &elements).shared();
    let text = first().build(|at, state, _| state.keep(|state| MetadataKind::Text(state.string(at))));
    let after_bang = vec![(&[Token::String][..], text.shared()), (&[Token::OpenBrace], elements.clone())];
    let value = constant.clone().build(|element, state, _| state.keep(|_| MetadataKind::Value(element.value)));
    let value = when(|state, at| state.kind(at).starts_type(), value);
    let others = dispatch(
        "metadata",
        vec![
            (&[Token::MetadataId], reference.clone()),
            (&[Token::MetadataName], specialized.clone()),
            (&[Token::Bang], first().ignore_then(dispatch("`{` or a string", after_bang)).shared()),
            (&[Token::Null], first().to(Metadata::NULL).shared()),
        ],
    );
    let operand = rule(move |input| input.parse(&value)?.map_or_else(|| input.parse(&others), Ok));
    let node = dispatch(
        "a metadata node",
        vec![
            (&[Token::MetadataId], reference),
            (&[Token::MetadataName], specialized),
            (&[Token::Bang], first().ignore_then(elements).shared()),
        ],
    );
    (operand.shared(), node.shared())
}

/// Runs a rule that pushes fields, and makes a node of them.
fn node_of(fields: impl Rule<Option<NodeKind>>) -> impl Rule<Metadata> {
    rule(move |input| {
        let (start, base) = (position(input), input.state().fields.len());
        let kind = input.parse(&fields);
        let state = input.state();
        let node = kind.map(|kind| kind.map_or(Metadata::NULL, |kind| state.close_node(kind, start, base)));
        state.fields.truncate(base);
        node
    })
}

fn tuple(element: &Shared<Metadata>) -> impl Rule<Metadata> + use<> {
    let element = element.clone();
    let field = rule(move |input| {
        let start = position(input);
        let value = input.parse(&element)?;
        let end = position(input);
        input.state().push_field(None, start, end, value);
        Ok(())
    });
    node_of(list(Token::OpenBrace, field, Token::CloseBrace).to(Some(NodeKind::Tuple)))
}

fn specialized(metadata: &Shared<Metadata>, elements: &Shared<Metadata>) -> impl Rule<Metadata> + use<> {
    let (metadata, elements) = (metadata.clone(), elements.clone());
    let field = rule(move |input| {
        let label = take_token(input, Token::Label);
        let start = position(input);
        let value = match input.peek().unwrap_or(Token::End) {
            Token::MetadataId => input.next().map_or(Metadata::NULL, |_| input.state().node_reference(start)),
            Token::String => {
                input.skip();
                input.state().keep(|state| MetadataKind::Text(state.string(start)))
            }
            Token::Integer | Token::Word | Token::True | Token::False => {
                input.skip();
                while take_token(input, Token::Bar).is_some() {
                    if take_token(input, Token::Word).or_else(|| take_token(input, Token::Integer)).is_none() {
                        return fail(input, Expected::Thing("a flag"));
                    }
                }
                let end = position(input);
                input.state().keep(|state| {
                    MetadataKind::Word(state.context.symbol(&state.item.text[state.span_between(start, end).range()]))
                })
            }
            Token::OpenBrace if label.is_some_and(|label| input.state().text(label) == b"operands:") => {
                input.parse(&elements)?
            }
            _ => input.parse(&metadata)?,
        };
        let end = position(input);
        input.state().push_field(label, start, end, value);
        Ok(())
    });
    let kind = first().build(|at, state, span| {
        let kind = NodeKind::from_text(&state.text(at)[1..]);
        match kind {
            Some(kind) => state.require(Construct::node(kind), span),
            None => state.error(Code::InvalidMetadata, span, format!("`{}` is no kind of node", state.quote(span))),
        }
        kind
    });
    node_of(kind.then_ignore(list(Token::OpenParen, field, Token::CloseParen)))
}

/// `!dbg !7`.
pub(super) fn attachment(node: &Shared<Metadata>) -> impl Rule<Attachment> + use<> {
    let (name, node) = (token(Token::MetadataName), node.clone());
    rule(move |input| {
        let name = input.parse(&name)?;
        let node = match take_token(input, Token::MetadataId) {
            Some(at) => input.state().node_reference(at),
            None => input.parse(&node)?,
        };
        let end = position(input);
        let state = input.state();
        let kind = match state.text(name) {
            b"!dbg" => Symbol::DBG,
            b"!tbaa" => Symbol::TBAA,
            _ => state.symbol(name),
        };
        Ok(Attachment { kind, node, span: state.span_between(name, end) })
    })
}

/// `!7 = distinct !{…}`.
pub(super) fn numbered_node(common: &Common) -> impl Rule<Metadata> + use<> {
    let node = common.node.clone();
    let written_out = rule(move |input| match input.peek() {
        Some(Token::MetadataId) => fail(input, Expected::Thing("`!{` or a node such as `!DILocation(`")),
        _ => {
            let before = (input.state().item.node_mentions.len(), input.state().closed_nodes);
            Ok((position(input), before, input.parse(&node)?))
        }
    });
    group((first(), token(Token::Equals), has_word("distinct"), written_out)).build(
        |(id, _, _, (start, (first, closed), node)), state, span| {
            let (id, kind) = (state.id(id), NodeKind::from_text(&state.text(start)[1..]));
            let count = if state.closed_nodes == closed + 1 { state.item.node_mentions.len() - first } else { 0 };
            let (first_mention, mention_count) = (first as u32, count.try_into().unwrap_or(u16::MAX));
            if kind == Some(NodeKind::ArgList) {
                state.error_in(
                    Versions::since(19),
                    Code::InvalidMetadata,
                    span,
                    "`!DIArgList` stands only in a function",
                );
            }
            state.item.nodes.push(NodeEntry {
                id,
                span,
                kind,
                first_mention,
                mention_count,
                parsed: Default::default(),
            });
            node
        },
    )
}

impl State {
    #[inline]
    pub(super) fn node_reference(&mut self, at: At) -> Metadata {
        let id = self.id(at);
        self.item.node_mentions.push(id);
        self.item.node_classes.push(NodeClass::Any);
        Metadata::Numbered(id)
    }

    #[inline]
    fn push_field(&mut self, label: Option<At>, start: At, end: At, value: Metadata) {
        self.fields.push(FieldDraft { label, start, end, value, mentions: self.item.node_mentions.len() });
    }

    #[inline]
    fn keep(&self, make: impl FnOnce(&Self) -> MetadataKind) -> Metadata {
        if self.discard_metadata { Metadata::NULL } else { self.context.metadata(&make(self)) }
    }

    fn close_node(&mut self, kind: NodeKind, start: At, base: usize) -> Metadata {
        let distinct =
            start > 0 && self.is_word(start - 1 - usize::from(kind == NodeKind::Tuple && start > 1), "distinct");
        let span: Span = self.span(start);
        self.closed_nodes += 1;
        self.check_fields(kind, distinct, base, span);
        self.keep(|state| {
            let name = |draft: &FieldDraft| draft.label.map_or(Symbol::EMPTY, |label| state.symbol(label));
            let fields = state.fields[base..].iter().map(|draft| Field { name: name(draft), value: draft.value });
            MetadataKind::Node(Node { distinct, ..Node::new(kind, fields) })
        })
    }
}
