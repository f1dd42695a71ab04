//! What a name in the text stands for, and where else it is written. It works from tokens, so broken text
//! does not stop it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Located, Module};
use crate::Span;
use crate::ir::{Function, Name, Type, Value};
use crate::item::{Item, Key};
use crate::lex::{Identifier, Token};

/// What a name in the text stands for.
#[derive(Clone, Copy)]
pub enum Named<'m> {
    /// A value or a block, which need not be defined.
    Local(Located<'m, Arc<Function>>, Name),
    Top(Key),
}

/// A name in the document. A label's span is without its colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub span: Span,
    pub is_definition: bool,
}

impl Function {
    /// The parameters, blocks and results, in the order in which they are numbered.
    pub fn locals(&self) -> impl Iterator<Item = Value> + '_ {
        let in_block = |block| {
            let results = self.insts(block).filter(|&inst| self.ty(inst) != Type::VOID).map(Value::Inst);
            [Value::Block(block)].into_iter().chain(results)
        };
        (0..self.params().len() as u32).map(Value::Param).chain(self.blocks().flat_map(in_block))
    }

    /// The parameter, instruction or block with this name.
    pub fn local_named(&self, name: Name) -> Option<Value> {
        self.locals().find(|&local| self.value_name(local) == Some(name))
    }
}

impl Module {
    fn read_name(&self, token: Token, text: &[u8]) -> Option<Name> {
        match Identifier::new(token, text) {
            Identifier::Text(text) => Some(self.context().name(text)),
            Identifier::Number(number) => number.map(Name::Number),
        }
    }

    /// What a token with a sigil stands for at the top level. For `%name` that is a type.
    pub fn key_of(&self, token: Token, text: &[u8]) -> Option<Key> {
        use Token::{AttributeGroup, Comdat, Global, Local, MetadataId, MetadataName};
        let has_sigil = matches!(token, Local | Global | Comdat | MetadataId | MetadataName | AttributeGroup);
        Some(match (token, has_sigil.then(|| self.read_name(token, text))??) {
            (Local, name) => Key::Type(name),
            (Global, name) => Key::Global(name),
            (Comdat, Name::Text(name)) => Key::Comdat(name),
            (MetadataName, Name::Text(name)) => Key::NamedMetadata(name),
            (MetadataId, Name::Number(id)) => Key::Metadata(id),
            (AttributeGroup, Name::Number(id)) => Key::AttributeGroup(id),
            _ => return None,
        })
    }

    /// The token at the cursor. Between two that touch, it is the one that is no punctuation.
    pub fn token_at(&self, offset: u32) -> Option<(Token, Span, &[u8])> {
        let near = self
            .tokens(Span::at(offset))
            .skip_while(|(_, span, _)| span.end < offset)
            .take_while(|(_, span, _)| span.start <= offset);
        near.max_by_key(|(token, ..)| token.is_word() || token.spelling().is_none() && !token.is_comment())
    }

    /// The name at the cursor, and its span.
    pub fn name_at(&self, offset: u32) -> Option<(Named<'_>, Span)> {
        let (token, span, text) = self.token_at(offset)?;
        let function = self.function_at(span.start);
        if token == Token::Label {
            let function = function.filter(|function| {
                function.blocks().any(|block| function.absolute(function.label_span(block)) == span)
            })?;
            return Some((Named::Local(function, self.read_name(token, text)?), Span::new(span.start, span.end - 1)));
        }
        let key = self.key_of(token, text)?;
        let index = self.item_at(span.start);
        let (item, inside) = (&self.items[index], span.offset_by(self.starts[index].wrapping_neg()));
        let named = match key {
            Key::NamedMetadata(_) if self.definition(key).is_none() => return None,
            Key::Type(name) => match (item.taken_addresses.iter().find(|taken| taken.span == inside), function) {
                (Some(taken), _) => Named::Local(self.function(taken.function)?, name),
                _ if item.mentions.iter().any(|mention| mention.span == inside) => Named::Top(key),
                (_, Some(function)) if function.local_named(name).is_some() || self.entity(key).is_none() => {
                    Named::Local(function, name)
                }
                _ => Named::Top(key),
            },
            _ => Named::Top(key),
        };
        Some((named, span))
    }

    /// The document positions, in the items that overlap `span`, of each `%name` that is known to be a type.
    pub fn type_mentions(&self, span: Span) -> FxHashSet<u32> {
        let in_item = |index: usize| {
            let item = &self.items[index];
            let used = item.mentions.iter().map(|mention| (Some(mention.key), mention.span));
            let all = used.chain(item.entities.iter().map(|entity| (entity.key, entity.name_span)));
            all.filter(|(key, _)| matches!(key, Some(Key::Type(_))))
                .map(move |(_, span)| self.starts[index] + span.start)
        };
        (self.item_at(span.start)..=self.item_at(span.end)).flat_map(in_item).collect()
    }

    /// Every place where one of a function's locals is written, in text order; a `blockaddress` may be anywhere.
    pub fn local_occurrences(&self, function: Located<'_, Arc<Function>>) -> Vec<(Name, Occurrence)> {
        let whole = function.absolute(function.header().span);
        let written =
            function.locals().filter_map(|local| function.definition_span(local)).filter(|span| !span.is_empty());
        let defined: FxHashSet<u32> = written.map(|span| function.base() + span.start).collect();
        let mut others = self.type_mentions(Span::at(whole.start));
        others.extend(function.item.taken_addresses.iter().map(|taken| function.base() + taken.span.start));
        let own = self.tokens(Span::at(whole.start)).filter(|&(_, span, _)| whole.covers(span)).filter_map(
            |(token, span, text)| {
                let is_definition = defined.contains(&span.start);
                let span = match token {
                    Token::Local if !others.contains(&span.start) => span,
                    Token::Label if is_definition => Span::new(span.start, span.end - 1),
                    _ => return None,
                };
                Some((self.read_name(token, text)?, Occurrence { span, is_definition }))
            },
        );
        let addresses = self.items.iter().zip(&self.starts).flat_map(|(item, &base)| {
            let ours = item.taken_addresses.iter().filter(|taken| taken.function == function.name());
            ours.map(move |taken| (taken.block, Occurrence { span: taken.span.offset_by(base), is_definition: false }))
        });
        let mut all: Vec<_> = own.chain(addresses).collect();
        all.sort_by_key(|(_, occurrence)| occurrence.span);
        all
    }

    /// Every place where the name is written, in text order.
    pub fn occurrences(&self, named: Named<'_>) -> Vec<Occurrence> {
        let key = match named {
            Named::Top(key) => key,
            Named::Local(function, name) => {
                return self
                    .local_occurrences(function)
                    .into_iter()
                    .filter(|found| found.0 == name)
                    .map(|found| found.1)
                    .collect();
            }
        };
        let repeats = self.index.repeats.iter().filter(|repeat| repeat.0 == key).map(|repeat| repeat.1);
        let defined = self.index.get(key).into_iter().chain(repeats).map(|place| self.spans_of(key, place).0);
        let mut all: Vec<Occurrence> = defined.map(|span| Occurrence { span, is_definition: true }).collect();
        for (item, &base) in self.items.iter().zip(&self.starts) {
            let used = item.mentions_of(key).into_iter().chain(self.unparsed_mentions(item, key));
            all.extend(used.map(|span| Occurrence { span: span.offset_by(base), is_definition: false }));
        }
        all.sort_by_key(|occurrence| (occurrence.span, !occurrence.is_definition));
        all.dedup_by_key(|occurrence| occurrence.span);
        all
    }

    /// The parser keeps no mention from a statement that failed, or from a `uselistorder`.
    fn unparsed_mentions(&self, item: &Item, key: Key) -> Vec<Span> {
        let mut functions = item.entities.iter().filter_map(|entity| entity.function());
        let is_local_too = matches!(key, Key::Type(name) if functions.clone().any(|function| !item.diagnostics.is_empty() && function.local_named(name).is_some()));
        if is_local_too || item.diagnostics.is_empty() && functions.all(|function| function.use_list_orders.is_empty())
        {
            return Vec::new();
        }
        item.lexer()
            .filter(|&(token, span)| self.key_of(token, &item.text[span.range()]) == Some(key))
            .map(|(_, span)| span)
            .collect()
    }

    /// The type that `text` begins with, and how many bytes it takes.
    pub fn parse_type(&self, text: &[u8]) -> Option<(Type, u32)> {
        crate::parse::parse_type(&self.types, bytes::Bytes::copy_from_slice(text))
    }
}
