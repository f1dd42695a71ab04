//! What a module's numbers and local names stand for: the content of a group, a node or a private constant.

use std::hash::{BuildHasher, Hash};

use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Attribute, Global, Metadata, Name, NodeKind};
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Key, Located, Module};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::words::{Detail, significant};

/// How far one node or constant is followed into others.
const DEPTH: u32 = 4;

pub(super) fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// With no module, as in a log, a number stands for nothing.
#[derive(Default)]
pub(crate) struct Vocabulary<'m> {
    module: Option<&'m Module>,
    ignored: &'m [Detail],
    known: FxHashMap<(Key, u32), u64>,
    /// For each function whose blocks have their address taken, their turns in a walk of its graph.
    turns: FxHashMap<Name, FxHashMap<Name, usize>>,
}

/// Whether a compiler has made its name up, as it does for `@.str.12`. Such a global is known by its content.
pub(super) fn is_anonymous(global: &Global) -> bool {
    global.linkage.is_local()
        && global.unnamed_addr.is_some()
        && global.variable().is_some_and(|variable| variable.constant)
}

impl<'m> Vocabulary<'m> {
    pub(crate) fn of(module: &'m Module, ignored: &'m [Detail]) -> Self {
        Self { module: Some(module), ignored, ..Self::default() }
    }

    /// The tokens that count, each with its text.
    pub(super) fn words<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = (Token, &'t [u8])> + use<'t, 'm> {
        significant(text, self.ignored)
    }

    /// Whether a token's own spelling says nothing.
    pub(super) fn goes_by_content(&self, token: Token, text: &[u8]) -> bool {
        match self.module.and_then(|module| Some((module, module.key_of(token, text)?))) {
            Some((module, Key::Global(name))) => module.global(name).is_some_and(|global| is_anonymous(&global)),
            _ => matches!(token, Token::MetadataId | Token::AttributeGroup | Token::BlockAddress),
        }
    }

    /// A hash of what a token that is no local's name means.
    pub(super) fn meaning(&mut self, token: Token, text: &[u8]) -> u64 {
        self.within(token, text, DEPTH)
    }

    fn within(&mut self, token: Token, text: &[u8], depth: u32) -> u64 {
        match (token, self.module) {
            (Token::MetadataId | Token::AttributeGroup | Token::Global, Some(module))
                if let Some(key) = module.key_of(token, text) =>
            {
                self.content(module, key, depth)
            }
            (Token::MetadataId | Token::AttributeGroup, None) => 0,
            (Token::BlockAddress, Some(module)) if let Some(digest) = self.block_address(module, text) => digest,
            _ => hash_of(text),
        }
    }

    /// A block is known by its place in the graph, since its name does not count.
    fn block_address(&mut self, module: &Module, text: &[u8]) -> Option<u64> {
        let mut keys = Lexer::new(text).filter_map(|(token, span)| module.key_of(token, &text[span.range()]));
        let (Key::Global(owner), Key::Type(label)) = (keys.next()?, keys.next()?) else { return None };
        let function = module.function(owner)?;
        let turns = self.turns.entry(owner).or_insert_with(|| {
            Cfg::new(&function).reverse_postorder().iter().map(|&block| function.block_name(block)).zip(0..).collect()
        });
        Some(hash_of((module.context().name_text(owner), turns.get(&label)?)))
    }

    fn content(&mut self, module: &'m Module, key: Key, depth: u32) -> u64 {
        if let Some(&known) = self.known.get(&(key, depth)) {
            return known;
        }
        let context = module.context();
        let digest = match key {
            Key::Global(name) => match module.global(name).filter(|global| is_anonymous(global)) {
                Some(global) => depth.checked_sub(1).map_or(0, |depth| self.constant(global, depth)),
                None => hash_of(context.show_name('@', name)),
            },
            Key::AttributeGroup(number) => {
                let all = module.attributes(context.attributes(&[Attribute::Group(number)]));
                all.fold(0, |sum: u64, attribute| sum.wrapping_add(hash_of(context.show_attribute(attribute))))
            }
            Key::Metadata(number) => self.node(module, Metadata::Numbered(number), depth),
            _ => 0,
        };
        self.known.insert((key, depth), digest);
        digest
    }

    /// All of its definition but its name.
    fn constant(&mut self, global: Located<'_, Global>, depth: u32) -> u64 {
        let words = self.words(global.text(global.span)).skip(1);
        words.fold(0, |all, (token, text)| hash_of((all, self.within(token, text, depth))))
    }

    fn node(&mut self, module: &'m Module, metadata: Metadata, depth: u32) -> u64 {
        let (context, is_tuple) =
            (module.context(), |it| module.node_kind(it).is_none_or(|kind| kind == NodeKind::Tuple));
        let own = hash_of((
            context.metadata_text(metadata),
            context.metadata_constant(metadata).map(|it| context.show_constant(it)),
        ));
        let node = module.node(metadata).filter(|_| depth > 0 && is_tuple(metadata));
        let elements = node.into_iter().flat_map(|node| node.elements()).filter(|&it| it != metadata && is_tuple(it));
        elements.fold(own, |all, element| {
            let digest = match element.number() {
                Some(number) => self.content(module, Key::Metadata(number), depth - 1),
                None => self.node(module, element, depth - 1),
            };
            hash_of((all, digest))
        })
    }
}
