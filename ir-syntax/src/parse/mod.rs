//! The parser: a chumsky grammar that writes straight into an item's arenas.
//!
//! The grammar is predictive. Every choice is made on the next token or two (see [`combinators`]) and nothing
//! backtracks, so a rule may have effects, and a failure is always the one at the offending token. It is run one
//! statement or entity at a time by [`driver`], which recovers between them.

mod attributes;
mod body;
mod calls;
mod combinators;
mod common;
mod constants;
mod debug_words;
mod driver;
mod entities;
mod expressions;
mod failure;
mod globals;
mod input;
mod instructions;
mod literals;
mod metadata;
mod node_fields;
mod node_rules;
mod old_syntax;
mod operands;
mod operators;
mod pointees;
mod pools;
mod state;
mod types;

use std::mem::take;
use std::sync::Arc;

use bytes::Bytes;
use chumsky::prelude::{Parser, any};

use self::combinators::{Rule, Shared};
use self::common::Common;
pub(crate) use self::state::Scratch;
use self::state::State;
use crate::Span;
use crate::ir::{Metadata, Type, TypeTable};
use crate::item::Item;

struct Grammar {
    item: Shared<()>,
    numbered_node: Shared<Metadata>,
    leading_type: Shared<(Type, Span)>,
}

impl Grammar {
    fn new() -> Self {
        let (ty, type_or_void) = types::types();
        let (literal, constant) = constants::constants(&ty);
        let (metadata, node) = metadata::metadata(&constant);
        let attachment = metadata::attachment(&node).shared();
        let (attributes, function_attributes) = attributes::attribute_lists(&ty);
        let common =
            Common { ty, type_or_void, literal, constant, metadata, node, attachment, attributes, function_attributes };
        let numbered_node = metadata::numbered_node(&common).then_ignore(any().repeated()).shared();
        let leading_type = common.type_or_void.clone().with_span().then_ignore(any().repeated()).shared();
        Self { item: driver::item(&common), numbered_node, leading_type }
    }
}

thread_local! {
    /// It must be freed with its thread, so rules recur through `recursive`: `Recursive::declare` makes a circle of owners.
    static GRAMMAR: Grammar = Grammar::new();
}

pub(crate) fn parse_item(types: &Arc<TypeTable>, text: Bytes, unclosed: Vec<u32>, scratch: &mut Scratch) -> Item {
    run(State::new(types, text, unclosed, take(scratch)), scratch)
}

/// Reads blocks that have no function around them, as a function with no name.
pub(crate) fn parse_blocks(types: &Arc<TypeTable>, text: Bytes, unclosed: Vec<u32>, scratch: &mut Scratch) -> Item {
    run(State { is_loose: true, ..State::new(types, text, unclosed, take(scratch)) }, scratch)
}

fn run(mut state: State, scratch: &mut Scratch) -> Item {
    GRAMMAR.with(|grammar| grammar.item.parse_with_state(state.input(), &mut state));
    state.finish(scratch)
}

/// Parses `!7 = …` again, this time keeping its fields.
pub(crate) fn parse_node(types: &Arc<TypeTable>, text: Bytes) -> Option<Metadata> {
    let mut state = State::new(types, text, Vec::new(), Scratch::default());
    GRAMMAR.with(|grammar| grammar.numbered_node.parse_with_state(state.input(), &mut state).into_output())
}

/// The type that a text begins with, and where it ends.
pub(crate) fn parse_type(types: &Arc<TypeTable>, text: Bytes) -> Option<(Type, u32)> {
    let mut state = State::new(types, text, Vec::new(), Scratch::default());
    let parsed = GRAMMAR.with(|grammar| grammar.leading_type.parse_with_state(state.input(), &mut state).into_output());
    parsed.map(|(ty, span)| (ty, span.end))
}

/// Each typed pointer in an item, with what it is read as. One inside another comes first.
pub(crate) fn typed_pointers(types: &Arc<TypeTable>, item: &Item) -> Vec<(Span, Type)> {
    let mut state = State::new(types, item.text.clone(), item.unclosed.clone(), Scratch::default());
    state.typed_pointers = Some(Vec::new());
    GRAMMAR.with(|grammar| grammar.item.parse_with_state(state.input(), &mut state));
    state.typed_pointers.unwrap_or_default()
}
