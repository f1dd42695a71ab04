//! Puts text from `opt`'s result back into the module's own names and numbers.

use rustc_hash::FxHashMap;

use super::sent::{Exchange, NODE_LIST, UNNAMED};
use crate::ir::{Attribute, AttributeKind, Attributes};
use crate::item::{EntityKind, Key};
use crate::lex::{Lexer, Token, trailing_number};
use crate::print::writer::Writer;
use crate::{Module, Span};

/// Attributes as sorted words, so that lists from two modules can be compared.
pub(super) fn attribute_words(module: &Module, list: Attributes, with_optnone: bool) -> Vec<Vec<u8>> {
    let (context, optnone) = (module.context(), Attribute::flag(AttributeKind::OptNone));
    let spell =
        |attribute| Writer::new(context).capture(|writer| _ = writer.attributes(context.attributes(&[attribute])));
    let mut words: Vec<Vec<u8>> = module.attributes(list).chain(with_optnone.then_some(optnone)).map(spell).collect();
    words.sort_unstable();
    words.dedup();
    words
}

pub(super) struct Numbers<'m> {
    result: &'m Module,
    nodes: FxHashMap<u32, u32>,
    /// The result's nodes that the module lacks, in the order of their new numbers.
    new_nodes: Vec<u32>,
    first_new_node: u32,
    groups: FxHashMap<Vec<Vec<u8>>, u32>,
    next_group: u32,
    new_groups: Vec<u8>,
    /// New globals whose names the module already has for something else.
    pub(super) renamed: FxHashMap<Vec<u8>, Vec<u8>>,
    newline: &'static [u8],
}

impl<'m> Numbers<'m> {
    pub(super) fn new(exchange: &Exchange<'_>, result: &'m Module, newline: &'static [u8]) -> Self {
        let (module, listed) = (exchange.module, result.named_metadata(NODE_LIST).zip(&exchange.nodes));
        // Equal nodes have become one, and the first of them stands for all.
        let mut nodes = FxHashMap::default();
        listed
            .filter_map(|(now, &own)| Some((now.number()?, own)))
            .for_each(|(now, own)| _ = nodes.entry(now).or_insert(own));
        let (mut groups, mut next_group) = (FxHashMap::default(), 0);
        for entity in module.entities() {
            if let (Some(Key::AttributeGroup(id)), &EntityKind::AttributeGroup(list)) = (entity.key, &entity.kind) {
                groups.entry(attribute_words(module, list, false)).or_insert(id);
                next_group = next_group.max(id.saturating_add(1));
            }
        }
        let (new_nodes, new_groups, renamed) = Default::default();
        Self {
            result,
            nodes,
            new_nodes,
            first_new_node: module.index.next_node,
            groups,
            next_group,
            new_groups,
            renamed,
            newline,
        }
    }

    /// `restores_optnone` applies to the first attribute group, which in a function is its own.
    pub(super) fn translate(&mut self, text: &[u8], mut restores_optnone: bool) -> Vec<u8> {
        let (mut out, mut done) = (Vec::with_capacity(text.len()), 0);
        for (token, span) in Lexer::new(text) {
            let word = &text[span.range()];
            let new = match (token, trailing_number(word)) {
                (Token::MetadataId, Some(id)) => format!("!{}", self.node(id)).into_bytes(),
                (Token::AttributeGroup, Some(id)) => {
                    format!("#{}", self.group(id, std::mem::take(&mut restores_optnone))).into_bytes()
                }
                (Token::Global | Token::Local, _) => match self.name(word) {
                    Some(name) => name,
                    None => continue,
                },
                _ => continue,
            };
            out.extend_from_slice(&text[done..span.start as usize]);
            out.extend(new);
            done = span.end as usize;
        }
        out.extend_from_slice(&text[done..]);
        out
    }

    /// The module's own name for one of the result's, if it is another.
    pub(super) fn name(&self, word: &[u8]) -> Option<Vec<u8>> {
        match word[1..].strip_prefix(UNNAMED.as_bytes()).filter(|number| number.iter().all(u8::is_ascii_digit)) {
            Some(number) => Some([&word[..1], number].concat()),
            None => self.renamed.get(word).cloned(),
        }
    }

    fn node(&mut self, id: u32) -> u32 {
        *self.nodes.entry(id).or_insert_with(|| {
            self.new_nodes.push(id);
            self.first_new_node.saturating_add(self.new_nodes.len() as u32 - 1)
        })
    }

    fn group(&mut self, id: u32, with_optnone: bool) -> u32 {
        let words =
            attribute_words(self.result, self.result.context().attributes(&[Attribute::Group(id)]), with_optnone);
        *self.groups.entry(words).or_insert_with(|| {
            let definition =
                self.result.definition(Key::AttributeGroup(id)).map_or(Span::default(), |(_, whole)| whole);
            let text = self.result.chunks(definition).collect::<Vec<_>>().concat();
            let body = memchr::memchr(b'{', &text).map_or(&b" }"[..], |open| &text[open + 1..]);
            let start = format!("attributes #{} = {{{}", self.next_group, if with_optnone { " optnone" } else { "" });
            self.new_groups.extend([start.as_bytes(), body, self.newline].concat());
            self.next_group = self.next_group.saturating_add(1);
            self.next_group - 1
        })
    }

    /// The lines that define the groups and nodes which translated text has needed.
    pub(super) fn definitions(mut self) -> Vec<u8> {
        let (mut nodes, mut written) = (Vec::new(), 0);
        // Translating a node may number more.
        while let Some(&id) = self.new_nodes.get(written) {
            let text = self.result.node_text(id).map_or(&[][..], |(_, text)| text);
            nodes.extend([&self.translate(text, false), self.newline].concat());
            written += 1;
        }
        [self.new_groups, nodes].concat()
    }
}
