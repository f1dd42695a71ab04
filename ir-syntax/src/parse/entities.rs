//! Everything at the top level but function definitions. Each rule adds what it reads to the item.

use chumsky::prelude::{Parser, group};

use super::attributes::{Place, attribute_list};
use super::combinators::*;
use super::common::Common;
use super::globals::{Header, variable_or_alias};
use super::input::At;
use super::state::State;
use super::{constants, metadata};
use crate::dialect::{Construct, Versions};
use crate::ir::{ComdatKind, DataLayout, Global, Metadata, MetadataKind, Name, NodeKind, Value};
use crate::item::{Entity, EntityKind, Key, Ordered, UseOrder};
use crate::lex::Token;
use crate::resolve::locals::Locals;
use crate::{Code, Span};

pub(super) fn entity(common: &Common, header: &Shared<Header>) -> Shared<()> {
    let named = |rest: Shared<EntityKind>| {
        let rule = group((first(), token(Token::Equals), rest));
        rule.build(|(name, _, kind), state, span| state.add_entity(Some(name), kind, span)).shared()
    };
    let unnamed = |rest: Shared<EntityKind>| {
        first().ignore_then(rest).build(|kind, state, span| state.add_entity(None, kind, span)).shared()
    };
    let comdat = keyword("comdat").ignore_then(one_of("a selection kind, such as `any`", ComdatKind::from_text));
    let nodes = token(Token::Bang).ignore_then(list(Token::OpenBrace, listed_node(common), Token::CloseBrace));
    let group_body =
        attribute_list(&common.ty, Place::Group).delimited_by(token(Token::OpenBrace), token(Token::CloseBrace));
    let attribute_group = group((first(), token(Token::AttributeGroup), token(Token::Equals), group_body)).build(
        |(_, name, _, attributes), state, span| {
            if state.context[attributes].is_empty() {
                state.error(Code::InvalidAttribute, span, "an attribute group cannot be empty");
            }
            state.add_entity(Some(name), EntityKind::AttributeGroup(attributes), span);
        },
    );
    let declaration = header.clone().build(|Header { global, params }, state, _| {
        let mut names = Locals::default();
        for (index, (name, _, span)) in (0..).zip(params) {
            names.define(name, Value::Param(index), span);
        }
        names.report_definitions(&state.context, &mut state.item.diagnostics);
        state.add_global(global);
    });
    let use_list_order = common.constant.clone().then(permutation()).to(EntityKind::UseListOrder);
    let block_order = group((constants::global(), comma(token(Token::Local)), permutation())).build(
        |(function, label, ()), state, span| {
            // Like a `blockaddress`, this names a block from outside its function.
            let taken = crate::item::TakenAddress { function, block: state.name(label), span: state.span(label) };
            if !matches!(taken.block, crate::ir::Name::Text(_)) {
                state.error(Code::Syntax, taken.span, "`uselistorder_bb` needs a block with a name, not a number");
            }
            state.item.taken_addresses.push(taken);
            state.require(Construct::BLOCK_USE_LIST_ORDER, span);
            EntityKind::UseListOrder
        },
    );
    let source_filename = token(Token::Equals).ignore_then(string()).map(EntityKind::SourceFilename);
    dispatch(
        "a definition or a declaration",
        vec![
            (&[Token::MetadataIdDef], checked_node(common).shared()),
            (
                &[Token::GlobalDef],
                variable_or_alias(common).build(|global, state, _| state.add_global(global)).shared(),
            ),
            (&[Token::Declare], declaration.shared()),
            (&[Token::TypeDef], named(type_body(common).shared())),
            (&[Token::ComdatDef], named(comdat.map(EntityKind::Comdat).shared())),
            (
                &[Token::MetadataNameDef],
                named(nodes.map(|nodes| EntityKind::NamedMetadata(nodes.into_boxed_slice())).shared()),
            ),
            (&[Token::SummaryDef], named(summary().shared())),
            (&[Token::Attributes], attribute_group.shared()),
            (&[Token::TargetDef], unnamed(target().shared())),
            (&[Token::SourceFilename], unnamed(source_filename.shared())),
            (&[Token::Module], unnamed(module_asm().shared())),
            (&[Token::UseListOrder], unnamed(use_list_order.shared())),
            (&[Token::UseListOrderBlock], unnamed(block_order.shared())),
        ],
    )
    .shared()
}

/// `, { 1, 0 }`
pub(super) fn permutation() -> impl Rule<()> {
    let last = rule(|input| Ok(position(input) - 1));
    last.then(comma(list(Token::OpenBrace, unsigned32(), Token::CloseBrace))).build(
        |(value, mut order), state, span| {
            let changes_order = !order.is_sorted();
            order.sort_unstable();
            if !changes_order || !order.iter().copied().eq(0..order.len() as u32) {
                state.error(Code::Syntax, span, "expected each index from 0 up once, in an order other than their own");
                return;
            }
            let is_block = state.kind(value - 1) == Token::Comma;
            let value_named = match state.kind(value) {
                Token::Global => Ordered::Global(state.name(value)),
                Token::Local => {
                    Ordered::Local { function: is_block.then(|| state.name(value - 2)), name: state.name(value) }
                }
                _ => return,
            };
            // `no_cfi @f` is a constant of its own.
            if !matches!(state.kind(value - 1), Token::NoCfi | Token::DsoLocalEquivalent) {
                state.item.use_orders.push(UseOrder {
                    value: value_named,
                    span: state.span(value),
                    count: order.len(),
                });
            }
        },
    )
}

/// A member of named metadata.
fn listed_node(common: &Common) -> impl Rule<Metadata> + use<> {
    common.node.clone().build(|node, state, span| {
        match state.context.inline_metadata(node) {
            Some(MetadataKind::Node(node)) if node.kind != NodeKind::Expression => {
                state.error(Code::Syntax, span, "named metadata lists numbered nodes, such as `!0`");
            }
            _ => {}
        }
        node
    })
}

fn checked_node(common: &Common) -> impl Rule<()> + use<> {
    let node = metadata::numbered_node(common);
    rule(move |input| {
        input.state().discard_metadata = true;
        let result = input.parse(&node);
        input.state().discard_metadata = false;
        result.map(drop)
    })
}

fn type_body(common: &Common) -> impl Rule<EntityKind> + use<> {
    let (opaque, ty) = (token(Token::Type).ignore_then(has_word("opaque")), common.ty.clone());
    rule(move |input| {
        if input.parse(&opaque)? {
            return Ok(EntityKind::Type(None));
        }
        input.state().defining_type = true;
        let body = input.parse(&ty);
        input.state().defining_type = false;
        Ok(EntityKind::Type(Some(body?)))
    })
}

fn target() -> impl Rule<EntityKind> {
    group((first(), token(Token::Equals), string().with_span())).build(|(what, _, (text, span)), state, _| {
        if state.kind(what) == Token::Triple {
            return EntityKind::Triple(text);
        }
        if let Err(why) = DataLayout::parse(&String::from_utf8_lossy(&state.context[text])) {
            state.error(Code::DataLayout, span, format!("invalid data layout: {why}"));
        }
        EntityKind::DataLayout(text)
    })
}

fn module_asm() -> impl Rule<EntityKind> {
    let properties = list(Token::OpenParen, token(Token::Label).then(string()), Token::CloseParen);
    let more = repeat(next_is(Token::String), string());
    group((token(Token::Asm), when(next_is(Token::OpenParen), properties), string(), more)).build(
        |(_, properties, line, mut lines), state, span| {
            if properties.is_some() || !lines.is_empty() {
                state.require(Construct::MODULE_ASM_BLOCK, span);
            }
            lines.insert(0, line);
            EntityKind::ModuleAsm(lines.into_boxed_slice())
        },
    )
}

/// A summary describes the module for the linker. Like `opt`, we pass over it.
fn summary() -> impl Rule<EntityKind> {
    let inside = |state: &State, at: At| !state.kind(at).starts_entity();
    let token_inside = first().build(|at, state, _| state.kind(at));
    token(Token::Label).then(repeat(inside, token_inside)).build(|(label, tokens), state, span| {
        let is_number = matches!(state.text(label), b"flags:" | b"blockcount:") && tokens[..] == [Token::Integer];
        let count = |wanted| tokens.iter().filter(|token| **token == wanted).count();
        let is_list = matches!(tokens[..], [Token::OpenParen, .., Token::CloseParen])
            && count(Token::OpenParen) == count(Token::CloseParen);
        let is_known = matches!(state.text(label), b"module:" | b"gv:" | b"typeid:" | b"typeidCompatibleVTable:");
        if !(is_number || is_known && is_list) {
            state.error(Code::Syntax, span, "expected a summary entry, such as `gv: (…)`, with its parentheses closed");
        }
        if state.text(label) == b"gv:" && tokens.len() > 3 {
            match (state.text(label + 2), tokens[2]) {
                (b"name:", Token::String) => {
                    state.item.summarized.push((Name::Text(state.string(label + 3)), state.span(label + 3)));
                }
                (b"guid:", _) => {}
                _ => state.error_in(
                    Versions::until(22),
                    Code::Syntax,
                    state.span(label + 2),
                    "expected `name:` or `guid:`",
                ),
            }
        }
        EntityKind::Summary
    })
}

impl State {
    /// The name that the token at `at` defines, given that it stands at the start of an entity.
    pub(super) fn key(&mut self, at: At) -> Option<Key> {
        match self.kind(at) {
            Token::Global | Token::GlobalDef => Some(Key::Global(self.name(at))),
            Token::Local | Token::LocalDef | Token::TypeDef => Some(Key::Type(self.name(at))),
            Token::Comdat | Token::ComdatDef => Some(Key::Comdat(self.symbol(at))),
            Token::MetadataNameDef => Some(Key::NamedMetadata(self.symbol(at))),
            Token::AttributeGroup => Some(Key::AttributeGroup(self.id(at))),
            _ => None,
        }
    }

    pub(super) fn add_entity(&mut self, name: Option<At>, kind: EntityKind, span: Span) {
        let (key, name_span) = name.map_or((None, span), |at| (self.key(at), self.span(at)));
        self.item.entities.push(Entity { key, name_span, span, kind });
    }

    fn add_global(&mut self, global: Global) {
        let Global { name, name_span, span, .. } = global;
        let kind = EntityKind::Global(Box::new(global));
        self.item.entities.push(Entity { key: Some(Key::Global(name)), name_span, span, kind });
    }
}
