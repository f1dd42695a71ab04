//! An item: a piece of the text with what was parsed from it. It does not know its own position, so an
//! edit elsewhere leaves it as it is.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use crate::dialect::{Construct, Versions};
use crate::ir::{
    Attributes, ComdatKind, Const, Context, Function, Global, Metadata, Name, NodeClass, NodeKind, Symbol, Type,
};
use crate::lex::{Lexer, Token, Tokens, trailing_number};
use crate::{Diagnostic, Span};

/// The name of something at a module's top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Global(Name),
    Type(Name),
    Comdat(Symbol),
    AttributeGroup(u32),
    Metadata(u32),
    NamedMetadata(Symbol),
}

impl Key {
    /// As it is written, with its sigil.
    pub fn display(self, context: &Context) -> String {
        match self {
            Self::Global(name) => context.show_name('@', name),
            Self::Type(name) => context.show_name('%', name),
            Self::Comdat(name) => context.show_name('$', Name::Text(name)),
            Self::AttributeGroup(number) => format!("#{number}"),
            Self::Metadata(number) => format!("!{number}"),
            Self::NamedMetadata(name) => context.show_metadata_name(name),
        }
    }
}

/// Something at the top level, other than a numbered metadata node.
#[derive(Clone)]
#[non_exhaustive]
pub struct Entity {
    pub key: Option<Key>,
    pub name_span: Span,
    pub span: Span,
    pub kind: EntityKind,
}

/// What an [`Entity`] is.
#[derive(Clone)]
#[non_exhaustive]
pub enum EntityKind {
    Function(Arc<Function>),
    /// Any global but a defined function.
    Global(Box<Global>),
    /// `None` if it is opaque. Other named types inside it stand as written, even aliases.
    Type(Option<Type>),
    Comdat(ComdatKind),
    AttributeGroup(Attributes),
    NamedMetadata(Box<[Metadata]>),
    Triple(Symbol),
    DataLayout(Symbol),
    SourceFilename(Symbol),
    ModuleAsm(Box<[Symbol]>),
    UseListOrder,
    /// An entry of a ThinLTO summary, which is not read.
    Summary,
    /// It did not parse, but still defines its name.
    Broken,
}

impl Entity {
    /// The global, or the function's header.
    pub fn global(&self) -> Option<&Global> {
        match &self.kind {
            EntityKind::Function(function) => Some(function.header()),
            EntityKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// `None` unless it is a `define`.
    pub fn function(&self) -> Option<&Arc<Function>> {
        match &self.kind {
            EntityKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether other items need it in order to parse.
    pub(crate) fn shapes_scope(&self) -> bool {
        matches!(self.kind, EntityKind::Triple(_) | EntityKind::DataLayout(_)) || matches!(self.key, Some(Key::Type(_)))
    }
}

/// All that is kept of `!7 = …`.
pub(crate) struct NodeEntry {
    pub(crate) id: u32,
    pub(crate) span: Span,
    /// `None` if it did not parse.
    pub(crate) kind: Option<NodeKind>,
    /// Its part of the item's `node_mentions`. That is empty if it has another node written inside it.
    pub(crate) first_mention: u32,
    pub(crate) mention_count: u16,
    /// The node with its fields, once something has asked for it.
    pub(crate) parsed: OnceLock<Option<Metadata>>,
}

/// A use of a top-level name.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub key: Key,
    pub span: Span,
    /// The type that a global is written with; unknown where none is written.
    pub(crate) ty: Type,
    /// Arguments follow it.
    pub(crate) is_called: bool,
}

/// A `blockaddress`, with the span of its label.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TakenAddress {
    pub(crate) function: Name,
    pub(crate) block: Name,
    pub(crate) span: Span,
}

/// A `uselistorder` of something that has a name.
pub(crate) struct UseOrder {
    pub(crate) value: Ordered,
    pub(crate) span: Span,
    /// How many indices it has.
    pub(crate) count: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Ordered {
    Global(Name),
    /// With no function, it is of the one that it stands in.
    Local {
        function: Option<Name>,
        name: Name,
    },
}

#[derive(Default)]
pub(crate) struct Item {
    pub(crate) text: Bytes,
    /// The offsets of quotes and comment openers that have no partner.
    pub(crate) unclosed: Vec<u32>,
    pub(crate) entities: Vec<Entity>,
    pub(crate) nodes: Vec<NodeEntry>,
    /// Every use of a top-level name but those of numbered metadata.
    pub(crate) mentions: Vec<Mention>,
    /// The numbered metadata that it uses. These are too many to keep spans for.
    pub(crate) node_mentions: Vec<u32>,
    /// What each of those must be.
    pub(crate) node_classes: Vec<NodeClass>,
    pub(crate) first_debug_record: Option<Span>,
    pub(crate) first_debug_call: Option<Span>,
    /// Each callee whose type is written as a pointer to a function, and the `*` of that.
    pub(crate) starred_callees: Vec<(Span, Span)>,
    pub(crate) use_orders: Vec<UseOrder>,
    /// The globals that entries of a ThinLTO summary describe.
    pub(crate) summarized: Vec<(Name, Span)>,
    pub(crate) taken_addresses: Vec<TakenAddress>,
    /// Constant expressions, and other constants that have rules of their own, for the verifier.
    pub(crate) expressions: Vec<(Const, Span)>,
    /// Uses of constructs that not every version accepts: all that the default version rejects, and the first of others.
    pub(crate) constructs: Vec<(Construct, Span)>,
    /// What parsing found.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What it found that only some versions object to. The verifier decides.
    pub(crate) versioned_faults: Vec<(Versions, Diagnostic)>,
}

impl Item {
    pub(crate) fn lexer(&self) -> Lexer<'_> {
        Lexer::with_unclosed(&self.text, &self.unclosed)
    }

    pub(crate) fn is_large(&self) -> bool {
        self.text.len() > 64 << 10
    }

    pub(crate) fn shapes_scope(&self) -> bool {
        self.entities.iter().any(Entity::shapes_scope)
    }

    /// Each name that the item defines, with the part of its definition that other items can depend on.
    pub(crate) fn interfaces(&self) -> impl Iterator<Item = (Key, Span)> {
        let entities = self.entities.iter().filter_map(|entity| {
            let end = entity.function().map_or(entity.span.end, |function| function.body_span().start);
            Some((entity.key?, Span::new(entity.span.start, end)))
        });
        entities.chain(self.nodes.iter().map(|node| (Key::Metadata(node.id), node.span)))
    }

    /// Every use of a numbered node, found by lexing the item again.
    pub(crate) fn node_mention_spans(&self) -> impl Iterator<Item = (u32, Span)> {
        let Tokens { kinds, spans, .. } = Tokens::new(&self.text, &self.unclosed);
        let uses = kinds.into_iter().zip(spans).filter(|&(token, _)| token == Token::MetadataId);
        uses.filter_map(|(_, span)| Some((trailing_number(&self.text[span.range()])?, span)))
    }

    /// Those that are among `node_mentions`: not the ones in a definition that did not parse.
    pub(crate) fn parsed_node_mention_spans(&self) -> impl Iterator<Item = (u32, Span)> {
        self.node_mention_spans().filter(|&(_, span)| {
            let node = self.nodes[..self.nodes.partition_point(|node| node.span.start <= span.start)].last();
            let entity =
                self.entities[..self.entities.partition_point(|entity| entity.span.start <= span.start)].last();
            node.is_some_and(|node| node.kind.is_some() && node.span.covers(span))
                || entity.is_some_and(|entity| !matches!(entity.kind, EntityKind::Broken) && entity.span.covers(span))
        })
    }

    pub(crate) fn mentions_of(&self, key: Key) -> Vec<Span> {
        let mut spans: Vec<Span> = match key {
            Key::Metadata(id) if self.node_mentions.contains(&id) => {
                self.node_mention_spans().filter(|found| found.0 == id).map(|(_, span)| span).collect()
            }
            _ => self.mentions.iter().filter(|mention| mention.key == key).map(|mention| mention.span).collect(),
        };
        spans.sort_unstable();
        spans
    }
}

/// A large module keeps millions of these. An allocator may take `shrink_to_fit` as a mere hint, and mimalloc does.
pub(crate) fn without_slack<T>(mut values: Vec<T>) -> Vec<T> {
    if values.capacity() - values.len() <= values.len() / 16 {
        return values;
    }
    let mut exact = Vec::with_capacity(values.len());
    exact.append(&mut values);
    exact
}
