//! One function with all that it needs, as a module of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::comments::newline_of;
use super::relabel::renumber_top_level;
use super::writer::Writer;
use crate::dialect::Construct;
use crate::ir::{Function, Global, GlobalKind, Linkage, Name, Signature, TypeKind};
use crate::item::{EntityKind, Key};
use crate::lex::{Lexer, Token};
use crate::{Located, Module, Options, Reading, Snapshot, Span, TextEdit};

/// Named metadata without which LLVM would drop the debug information, or read the module otherwise.
const KEPT_METADATA: [&str; 3] = ["llvm.dbg.cu", "llvm.module.flags", "llvm.ident"];

struct Extractor<'m> {
    module: &'m Module,
    /// The text of each entity that is kept, by its position in the document.
    kept: BTreeMap<u32, Vec<u8>>,
    seen: FxHashSet<Key>,
    wanted: Vec<Key>,
}

/// The function, and the types, variables, attributes and metadata that it leads to, keep their text and order.
/// Other functions become declarations, unless a `blockaddress` needs their body.
pub fn extract(module: &Module, function: Located<'_, Arc<Function>>) -> Vec<u8> {
    finish(module, needed_text(module, function))
}

/// Like [`extract`], but with a linkage that keeps an optimizer from removing the function for having no caller.
pub fn extract_exported(module: &Module, function: Located<'_, Arc<Function>>) -> Vec<u8> {
    let (mut text, own) = (needed_text(module, function), function.text(function.header().span));
    let mut words = Lexer::new(own).filter(|(token, _)| !token.is_comment()).map(|(_, span)| span);
    let kept = match function.header().linkage {
        Linkage::Private | Linkage::Internal | Linkage::AvailableExternally => Some(""),
        Linkage::LinkOnce => Some("weak "),
        Linkage::LinkOnceOdr => Some("weak_odr "),
        _ => None,
    };
    if let (Some(kept), Some(start), Some(linkage)) = (kept, memchr::memmem::find(&text, own), words.nth(1)) {
        let end = linkage.end as usize + usize::from(own.get(linkage.end as usize) == Some(&b' '));
        text.splice(start + linkage.start as usize..start + end, kept.bytes());
    }
    finish(module, text)
}

fn finish(module: &Module, mut text: Vec<u8>) -> Vec<u8> {
    if module.is_fragment() {
        let part = Snapshot::parse(&text[..], Options { reading: Reading::Fragment, ..Options::default() });
        text = TextEdit::apply(&text, 0, &super::complete(&part.modules()[0]));
    }
    if module.accepts(Construct::NUMBER_GAP) { text } else { close_gaps(text) }
}

/// Like [`extract`], but globals and types keep their numbers.
pub(super) fn needed_text(module: &Module, function: Located<'_, Arc<Function>>) -> Vec<u8> {
    let context = module.context();
    let mut extractor = Extractor { module, kept: BTreeMap::new(), seen: FxHashSet::default(), wanted: Vec::new() };
    extractor.keep_body(function);
    let above = function.text(Span::new(0, function.header().span.start));
    if let (true, Some(body)) = (
        Lexer::new(above).all(|(token, _)| token.is_comment()),
        extractor.kept.get_mut(&function.absolute(function.header().span).start),
    ) {
        body.splice(..0, above.trim_ascii_start().iter().copied());
    }
    for entity in module.entities() {
        let is_kept = match (&entity.kind, entity.key) {
            (EntityKind::Triple(_) | EntityKind::DataLayout(_) | EntityKind::SourceFilename(_), _) => true,
            (_, Some(Key::NamedMetadata(name))) => KEPT_METADATA.iter().any(|kept| kept.as_bytes() == &context[name]),
            _ => false,
        };
        if is_kept {
            extractor.keep(entity.absolute(entity.span).start, entity.text(entity.span).to_vec());
        }
    }
    while let Some(key) = extractor.wanted.pop() {
        extractor.definition(key);
    }
    let newline = newline_of(&function.item.text).unwrap_or(b"\n");
    let (mut text, mut previous) = (Vec::new(), None);
    for entity in extractor.kept.values() {
        // Entities of one kind start with the same character, and stand together.
        let kind = entity.first().filter(|_| !entity.starts_with(b"define") && !entity.starts_with(b";"));
        text.extend(if text.is_empty() || kind.is_some() && kind == previous { b"" } else { newline });
        text.extend(entity.iter().chain(newline));
        previous = kind;
    }
    text
}

/// Numbers the globals and the types that are left from 0, as LLVM before 18 needs.
fn close_gaps(text: Vec<u8>) -> Vec<u8> {
    let snapshot = Snapshot::parse(&text[..], Options::default());
    TextEdit::apply(&text, 0, &renumber_top_level(&snapshot.modules()[0], None))
}

impl Extractor<'_> {
    fn want(&mut self, key: Key) {
        if self.seen.insert(key) {
            self.wanted.push(key);
        }
    }

    fn keep(&mut self, position: u32, text: Vec<u8>) {
        let mut after_address = false;
        for (token, span) in Lexer::new(&text) {
            match self.module.key_of(token, &text[span.range()]) {
                Some(Key::Global(name)) if after_address => {
                    self.module.function(name).into_iter().for_each(|owner| self.keep_body(owner))
                }
                Some(Key::NamedMetadata(_)) | None => {}
                Some(key) => self.want(key),
            }
            after_address = token == Token::BlockAddress || after_address && token == Token::OpenParen;
        }
        self.kept.insert(position, text);
    }

    fn keep_body(&mut self, function: Located<'_, Arc<Function>>) {
        let (span, key) = (function.header().span, Key::Global(function.name()));
        let position = function.absolute(span).start;
        if self.kept.get(&position).is_none_or(|kept| kept.starts_with(b"declare")) {
            self.seen.insert(key);
            self.wanted.retain(|&wanted| wanted != key);
            self.kept.insert(position, Vec::new());
            function.header().comdat.into_iter().for_each(|comdat| self.want(Key::Comdat(comdat)));
            self.keep(position, function.text(span).to_vec());
        }
    }

    fn definition(&mut self, key: Key) {
        let Some((_, span)) = self.module.definition(key) else { return };
        let source = || self.module.chunks(span).collect::<Vec<_>>().concat();
        let global = if let Key::Global(name) = key { self.module.global(name) } else { None };
        let text = match global.map(|global| (global, &global.value.kind)) {
            Some((global, GlobalKind::Function(signature))) if signature.defined => {
                declaration_of_function(global, signature)
            }
            // It stays, with the body that it needs, if the model lacks its pointee types, or if it is a second name for
            // a variable: two declarations would claim to be different memory.
            Some((alias, &(GlobalKind::Alias(target) | GlobalKind::IFunc(target))))
                if self.module.has_typed_pointers()
                    || !matches!(self.module.context().kind(alias.value_type), TypeKind::Function { .. }) =>
            {
                let (text, module) = (source(), self.module);
                module.context().walk_constant(target, &mut |part| {
                    part.named_global()
                        .and_then(|name| module.function(name))
                        .into_iter()
                        .for_each(|owner| self.keep_body(owner));
                });
                text
            }
            Some((global, GlobalKind::Alias(_) | GlobalKind::IFunc(_))) => self.declaration_of_alias(&global),
            Some((global, _)) => {
                let text = source();
                global.comdat.into_iter().for_each(|comdat| self.want(Key::Comdat(comdat)));
                text
            }
            None => source(),
        };
        self.keep(span.start, text);
    }

    fn declaration_of_alias(&self, alias: &Global) -> Vec<u8> {
        let context = self.module.context();
        let kind = GlobalKind::Function(Box::new(Signature::plain(context.function_parts(alias.value_type).1.len())));
        let Global { address_space, thread_local, .. } = *alias;
        let mut writer = Writer { types: Some(self.module.types()), ..Writer::new(context) };
        writer.global(
            &Global { address_space, thread_local, ..Global::new(alias.name, alias.value_type, kind) },
            &[] as &[Name],
        );
        writer.out
    }
}

/// The header's own text up to its attributes, so that pointee types stay.
fn declaration_of_function(global: Located<'_, Global>, signature: &Signature) -> Vec<u8> {
    let header = global.text(Span::new(global.span.start, signature.attributes_span.end));
    let mut words = Lexer::new(header).map(|(_, span)| span);
    let mut dropped = words.next().unwrap_or_default();
    if let Some(linkage) = words.next().filter(|word| Linkage::from_text(&header[word.range()]).is_some()) {
        dropped = linkage;
    }
    [b"declare", &header[dropped.end as usize..]].concat()
}
