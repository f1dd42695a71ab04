//! A module: its items, and lookups across them.

mod diagnostics;
mod findings;
mod fragment;
mod inference;
mod library;
mod names;

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub(crate) use self::findings::{Findings, ModuleFindings};
pub use self::names::{Named, Occurrence};
use crate::dialect::{Construct, Versions};
use crate::ir::{
    Attribute, AttributeKind, Attributes, Block, ComdatKind, Context, Function, Global, Inst, Metadata, MetadataKind,
    Name, Node, NodeClass, NodeKind, Payload, Symbol, TypeTable,
};
use crate::item::{Entity, EntityKind, Item, Key, NodeEntry};
use crate::lex::Token;
use crate::meaning::Triple;
use crate::resolve::index::{Index, Place};
use crate::{Options, Span, parse};

/// One module of a snapshot. It never changes, and shares what it can with those of other snapshots.
#[derive(Clone)]
pub struct Module {
    pub(crate) options: Options,
    pub(crate) types: Arc<TypeTable>,
    pub(crate) items: Vec<Arc<Item>>,
    /// The document offset of each item, and then of the module's end.
    pub(crate) starts: Vec<u32>,
    pub(crate) index: Arc<Index>,
    /// What the verifier found in each item.
    pub(crate) findings: Vec<Option<Arc<Findings>>>,
    pub(crate) module_findings: Arc<ModuleFindings>,
    /// The same text with its pointee types kept, where the version that is asked for checks them.
    pub(crate) pointees: Option<Arc<Self>>,
    pub(crate) dialect: OnceLock<Versions>,
    pub(crate) is_compiler_output: OnceLock<bool>,
    pub(crate) is_loose: bool,
    /// For a fragment, once it is verified.
    pub(crate) missing: Option<Arc<OnceLock<Missing>>>,
}

/// What a fragment lacks.
pub(crate) struct Missing {
    /// Item by item, in the order of their first uses.
    keys: Vec<Key>,
    /// Each with the item of its first use.
    globals: FxHashMap<Name, (usize, Global)>,
}

/// Something in a module, with the position of its item, which its spans count from.
pub struct Located<'m, T> {
    pub value: &'m T,
    pub(crate) item: &'m Item,
    pub(crate) item_index: usize,
    base: u32,
}

impl<T> Clone for Located<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Located<'_, T> {}

impl<T> Deref for Located<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}

impl<'m, T> Located<'m, T> {
    /// The document offset that the value's spans count from.
    pub fn base(&self) -> u32 {
        self.base
    }

    /// The position in the document of one of the value's spans.
    pub fn absolute(&self, span: Span) -> Span {
        span.offset_by(self.base)
    }

    /// The text of one of the value's spans.
    pub fn text(&self, span: Span) -> &'m [u8] {
        &self.item.text[span.range()]
    }

    fn filter_map<U>(self, pick: impl FnOnce(&'m T) -> Option<&'m U>) -> Option<Located<'m, U>> {
        Some(Located { value: pick(self.value)?, item: self.item, item_index: self.item_index, base: self.base })
    }
}

impl Module {
    /// What its types, constants and names are handles into.
    pub fn context(&self) -> &Arc<Context> {
        self.types.context()
    }

    pub(crate) fn options(&self) -> Options {
        self.options
    }

    /// The named types, with the data layout.
    pub fn types(&self) -> &Arc<TypeTable> {
        &self.types
    }

    /// Where the module is in its document.
    pub fn span(&self) -> Span {
        Span::new(self.starts[0], self.starts[self.items.len()])
    }

    /// The string of `target triple`.
    pub fn triple(&self) -> Option<&[u8]> {
        self.index.triple.map(|triple| &self.context()[triple])
    }

    /// What that string says. With none, the architecture is unstated.
    pub fn target(&self) -> Triple<'_> {
        Triple::new(str::from_utf8(self.triple().unwrap_or_default()).unwrap_or("\u{FFFD}"))
    }

    /// What a name of another module is in this one.
    pub fn name_from(&self, other: &Module, name: Name) -> Name {
        if let Name::Number(_) = name { name } else { self.context().name(other.context().name_text(name)) }
    }

    /// The versions that accept every construct in the module. A pass writes nothing that would empty it.
    pub fn dialect(&self) -> Versions {
        *self.dialect.get_or_init(|| {
            let asked = self.options.llvm_version.map_or(Versions::ALL, |only| Versions { first: only, last: only });
            self.constructs().fold(asked, |all, (construct, _)| all.intersection(construct.versions))
        })
    }

    /// Whether every version that reads the module also reads this construct.
    pub fn accepts(&self, construct: Construct) -> bool {
        self.dialect().intersection(construct.versions) == self.dialect()
    }

    /// Whether a type such as `i8*` is written in it.
    pub fn has_typed_pointers(&self) -> bool {
        self.constructs().any(|(construct, _)| construct == Construct::TYPED_POINTER)
    }

    /// LLVM 14 has only typed pointers. The next two can have them, if they come first in the text.
    pub(crate) fn checks_pointees(&self) -> bool {
        let kinds = [Construct::TYPED_POINTER, Construct::OPAQUE_POINTER];
        let first = || self.constructs().find(|(construct, _)| kinds.contains(construct));
        match self.options.llvm_version {
            Some(14) => true,
            Some(15 | 16) => first().is_some_and(|(construct, _)| construct == Construct::TYPED_POINTER),
            _ => false,
        }
    }

    fn constructs(&self) -> impl Iterator<Item = (Construct, Span)> {
        let all = self.items.iter().zip(&self.starts);
        all.flat_map(|(item, &base)| {
            item.constructs.iter().map(move |&(construct, span)| (construct, span.offset_by(base)))
        })
    }

    #[inline]
    pub(crate) fn locate<'m, T>(&'m self, item_index: usize, value: &'m T) -> Located<'m, T> {
        Located { value, item: &self.items[item_index], item_index, base: self.starts[item_index] }
    }

    pub(crate) fn item_start(&self, item_index: usize) -> u32 {
        self.starts[item_index]
    }

    /// The item that holds the byte at `offset`; the last for the module's end.
    pub(crate) fn item_at(&self, offset: u32) -> usize {
        self.starts[1..self.items.len()].partition_point(|&start| start <= offset)
    }

    /// The module's text, in order, in the pieces that overlap `span`.
    pub(crate) fn chunks(&self, span: Span) -> impl Iterator<Item = &[u8]> {
        (self.item_at(span.start)..=self.item_at(span.end)).map(move |index| {
            let clamp =
                |offset: u32| (offset.clamp(self.starts[index], self.starts[index + 1]) - self.starts[index]) as usize;
            &self.items[index].text[clamp(span.start)..clamp(span.end)]
        })
    }

    /// The tokens, comments included, of the items that overlap `span`, with their text and document positions.
    pub fn tokens(&self, span: Span) -> impl Iterator<Item = (Token, Span, &[u8])> {
        (self.item_at(span.start)..=self.item_at(span.end)).flat_map(|index| {
            let (item, base) = (&self.items[index], self.starts[index]);
            item.lexer().map(move |(token, span)| (token, span.offset_by(base), &item.text[span.range()]))
        })
    }

    /// Everything at the top level but numbered metadata, in text order.
    pub fn entities(&self) -> impl DoubleEndedIterator<Item = Located<'_, Entity>> {
        let items = self.items.iter().enumerate();
        items.flat_map(move |(index, item)| item.entities.iter().map(move |entity| self.locate(index, entity)))
    }

    /// Every variable, alias and function header, in text order.
    pub fn globals(&self) -> impl Iterator<Item = Located<'_, Global>> {
        self.entities().filter_map(|entity| entity.filter_map(Entity::global))
    }

    /// The functions that have a body, in text order.
    pub fn functions(&self) -> impl Iterator<Item = Located<'_, Arc<Function>>> {
        self.entities().filter_map(|entity| entity.filter_map(Entity::function))
    }

    fn entity_in(&self, place: Place) -> Located<'_, Entity> {
        self.locate(place.item as usize, &self.items[place.item as usize].entities[place.entry as usize])
    }

    /// The definition of any name but a numbered node's.
    #[inline]
    pub fn entity(&self, key: Key) -> Option<Located<'_, Entity>> {
        self.index.get(key).filter(|_| !matches!(key, Key::Metadata(_))).map(|place| self.entity_in(place))
    }

    /// In a fragment it may be inferred from its uses, and then has the spans of the first.
    pub fn global(&self, name: Name) -> Option<Located<'_, Global>> {
        match self.entity(Key::Global(name)) {
            Some(entity) => entity.filter_map(Entity::global),
            None => self.inferred_global(name),
        }
    }

    /// `None` for a function that is only declared.
    pub fn function(&self, name: Name) -> Option<Located<'_, Arc<Function>>> {
        self.entity(Key::Global(name))?.filter_map(Entity::function)
    }

    /// The entity that a cursor at `offset` is in or touches.
    pub fn entity_at(&self, offset: u32) -> Option<Located<'_, Entity>> {
        let index = self.item_at(offset);
        let offset = offset.checked_sub(self.starts[index])?;
        Some(self.locate(index, self.items[index].entities.iter().rfind(|entity| entity.span.touches(offset))?))
    }

    /// The function whose text has this offset.
    pub fn function_at(&self, offset: u32) -> Option<Located<'_, Arc<Function>>> {
        self.entity_at(offset)?.filter_map(Entity::function)
    }

    /// The functions that overlap `span`, in text order.
    pub fn functions_in(&self, span: Span) -> impl Iterator<Item = Located<'_, Arc<Function>>> {
        let entities = (self.item_at(span.start)..=self.item_at(span.end))
            .flat_map(move |index| self.items[index].entities.iter().map(move |entity| self.locate(index, entity)));
        entities
            .filter(move |entity| {
                entity.absolute(entity.span).end >= span.start && entity.absolute(entity.span).start <= span.end
            })
            .filter_map(|entity| entity.filter_map(Entity::function))
    }

    /// Where a name is defined in the document: the name itself, and the whole definition.
    pub fn definition(&self, key: Key) -> Option<(Span, Span)> {
        Some(self.spans_of(key, self.index.get(key)?))
    }

    /// The name whose definition holds `offset`.
    pub fn key_at(&self, offset: u32) -> Option<Key> {
        let index = self.item_at(offset);
        let inside = offset.checked_sub(self.starts[index])?;
        let node = self.items[index].nodes.iter().find(|node| node.span.touches(inside));
        node.map(|node| Key::Metadata(node.id)).or_else(|| self.entity_at(offset)?.key)
    }

    fn spans_of(&self, key: Key, place: Place) -> (Span, Span) {
        if let Key::Metadata(_) = key {
            let node = self.node_in(place);
            let name = crate::lex::Lexer::new(node.text(node.span)).next().map_or(0, |(_, name)| name.len());
            return (node.absolute(Span::new(node.span.start, node.span.start + name)), node.absolute(node.span));
        }
        let entity = self.entity_in(place);
        (entity.absolute(entity.name_span), entity.absolute(entity.span))
    }

    /// The selection kind of the comdat, if it is defined.
    pub fn comdat(&self, name: Symbol) -> Option<ComdatKind> {
        match self.entity(Key::Comdat(name))?.kind {
            EntityKind::Comdat(kind) => Some(kind),
            _ => None,
        }
    }

    /// The list with its groups spelled out.
    pub fn attributes(&self, list: Attributes) -> impl Iterator<Item = Attribute> + '_ {
        let context = self.context();
        context[list]
            .iter()
            .flat_map(move |attribute| match *attribute {
                Attribute::Group(id) => match self.entity(Key::AttributeGroup(id)).map(|group| &group.value.kind) {
                    Some(&EntityKind::AttributeGroup(group)) => &context[group],
                    _ => &[],
                },
                _ => std::slice::from_ref(attribute),
            })
            .copied()
    }

    /// The payload of an attribute in the list or in one of its groups.
    pub fn attribute(&self, list: Attributes, kind: AttributeKind) -> Option<Payload> {
        self.attributes(list).find_map(|attribute| attribute.payload_of(kind))
    }

    /// Whether the list, or a group in it, has the attribute.
    pub fn has_attribute(&self, list: Attributes, kind: AttributeKind) -> bool {
        self.attribute(list, kind).is_some()
    }

    /// The lists of function attributes of a call, and of the function that it names.
    pub fn attribute_lists(&self, function: &Function, call: Inst) -> impl Iterator<Item = Attributes> + use<> {
        let callee = function.callee(call).and_then(|name| self.global(name)).filter(|it| it.signature().is_some());
        function.call_info(call).map(|info| info.attributes).into_iter().chain(callee.map(|callee| callee.attributes))
    }

    /// Whether a call, or the function that it names, has a function attribute.
    pub fn call_has_attribute(&self, function: &Function, call: Inst, kind: AttributeKind) -> bool {
        self.attribute_lists(function, call).any(|list| self.has_attribute(list, kind))
    }

    /// The payload of an attribute on a call's argument, or else on the parameter of the function that it names.
    pub fn argument_attribute(
        &self,
        function: &Function,
        call: Inst,
        index: usize,
        kind: AttributeKind,
    ) -> Option<Payload> {
        let (info, find) =
            (function.call_info(call)?, |lists: &[Attributes]| self.context().find_attribute(*lists.get(index)?, kind));
        find(&info.arg_attributes).or_else(|| {
            let callee =
                self.global(function.callee(call)?).filter(|callee| callee.value_type == info.function_type)?;
            find(&callee.signature()?.param_attributes)
        })
    }

    /// Whether a `blockaddress` anywhere in the module names the block.
    pub fn is_address_taken(&self, function: &Function, block: Block) -> bool {
        let taken = self.index.taken_addresses.get(&function.name());
        function.block_origin(block) == crate::ir::Origin::Source
            && taken.is_some_and(|taken| taken.contains(&function.block_name(block)))
    }

    fn node_in(&self, place: Place) -> Located<'_, NodeEntry> {
        self.locate(place.item as usize, &self.items[place.item as usize].nodes[place.entry as usize])
    }

    /// A field of a node such as `!DILocation(…)`.
    pub fn node_field(&self, node: Metadata, name: &str) -> Option<Metadata> {
        self.node(node)?.field(self.context(), name)
    }

    /// The node that a metadata operand is or refers to. A numbered one is parsed on first use.
    pub fn node(&self, metadata: Metadata) -> Option<&Node> {
        let inline = match metadata {
            Metadata::Inline(_) => metadata,
            Metadata::Numbered(id) => {
                let entry = self.node_in(self.index.get(Key::Metadata(id))?);
                let parse = || parse::parse_node(&self.types, entry.item.text.slice(entry.span.range()));
                (*entry.parsed.get_or_init(parse))?
            }
        };
        match self.context().inline_metadata(inline)? {
            MetadataKind::Node(node) => Some(node),
            _ => None,
        }
    }

    /// A numbered node's kind and the numbered nodes that it names, each with the class that its place asks for.
    /// It is not parsed for this, and so one that has another written inside it names none.
    pub(crate) fn node_references(&self, id: u32) -> Option<(NodeKind, &[u32], &[NodeClass])> {
        let entry = self.node_in(self.index.get(Key::Metadata(id))?);
        let range = entry.first_mention as usize..entry.first_mention as usize + usize::from(entry.mention_count);
        Some((entry.kind?, &entry.item.node_mentions[range.clone()], &entry.item.node_classes[range]))
    }

    /// A numbered node's kind and whole definition, unless it did not parse.
    pub(crate) fn node_text(&self, id: u32) -> Option<(NodeKind, &[u8])> {
        let entry = self.node_in(self.index.get(Key::Metadata(id))?);
        Some((entry.kind?, entry.text(entry.span)))
    }

    /// The value of the module flag of this name.
    pub fn flag(&self, name: &str) -> Option<Metadata> {
        let is_named =
            |flag: &&Node| flag.element(1).and_then(|it| self.context().metadata_text(it)) == Some(name.as_bytes());
        self.named_metadata("llvm.module.flags").filter_map(|flag| self.node(flag)).find(is_named)?.element(2)
    }

    /// The kind of a node, without parsing it.
    #[inline]
    pub fn node_kind(&self, metadata: Metadata) -> Option<NodeKind> {
        match metadata {
            Metadata::Numbered(id) => self.node_in(self.index.get(Key::Metadata(id))?).kind,
            Metadata::Inline(_) => self.node(metadata).map(|node| node.kind),
        }
    }

    /// The globals that top-level metadata names.
    pub fn globals_in_metadata(&self) -> impl Iterator<Item = Name> + '_ {
        let is_list = |entity: &Entity| matches!(entity.kind, EntityKind::NamedMetadata(_));
        let with_metadata =
            self.items.iter().filter(move |item| !item.nodes.is_empty() || item.entities.iter().any(is_list));
        with_metadata.flat_map(move |item| {
            let is_in_global = move |span: Span| {
                let before = &item.entities[..item.entities.partition_point(|entity| entity.span.start <= span.start)];
                before.last().is_some_and(|entity| entity.span.covers(span) && !is_list(entity))
            };
            item.mentions.iter().filter_map(move |mention| match mention.key {
                Key::Global(name) if !is_in_global(mention.span) => Some(name),
                _ => None,
            })
        })
    }

    /// The nodes listed under a name such as `llvm.module.flags`, which may be defined in several parts.
    pub fn named_metadata(&self, name: &str) -> impl Iterator<Item = Metadata> + '_ {
        let key = Key::NamedMetadata(self.context().symbol(name));
        let repeats = self.index.repeats.iter().filter(move |repeat| repeat.0 == key).map(|repeat| repeat.1);
        self.index
            .get(key)
            .into_iter()
            .chain(repeats)
            .flat_map(|place| match &self.entity_in(place).value.kind {
                EntityKind::NamedMetadata(nodes) => &nodes[..],
                _ => &[],
            })
            .copied()
    }
}
