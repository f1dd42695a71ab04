//! What is sent to `opt`.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::ir::{Function, Name};
use crate::item::{Item, Key};
use crate::lex::{Lexer, Token};
use crate::print::extract::needed_text;
use crate::print::writer::Writer;
use crate::{Located, Module, Options, Snapshot, Span, TextEdit};

pub(super) const NODE_LIST: &str = "irlsp.nodes";
/// What an unnamed global or type is called while it is away.
pub(super) const UNNAMED: &str = "irlsp.unnamed.";

/// One function with what it needs, or a whole module, on its way through `opt`.
pub struct Exchange<'m> {
    pub(super) module: &'m Module,
    pub(super) only: Option<Name>,
    pub(super) hides_optnone: bool,
    /// The metadata nodes that were sent, in the order of their list.
    pub(super) nodes: Vec<u32>,
    /// The globals that were sent.
    pub(super) globals: FxHashSet<Vec<u8>>,
    text: Vec<u8>,
}

impl<'m> Exchange<'m> {
    /// With `hides_optnone`, passes change `optnone` functions too, and the attribute is put back afterwards.
    pub fn new(module: &'m Module, only: Option<Located<'_, Arc<Function>>>, hides_optnone: bool) -> Self {
        let part = only.map(|function| Snapshot::parse(needed_text(module, function), Options::default()));
        let sent = part.as_ref().map_or(module, |part| &part.modules()[0]);
        let (mut text, mut nodes) = (Vec::new(), Vec::new());
        for item in &sent.items {
            let definitions = item.entities.iter().filter_map(|entity| Some((entity.key?, entity.name_span)));
            let names = definitions.chain(item.mentions.iter().map(|mention| (mention.key, mention.span)));
            let named = names.filter_map(|(key, span)| match key {
                Key::Global(Name::Number(number)) => Some(TextEdit::replace(span, format!("@{UNNAMED}{number}"))),
                Key::Type(Name::Number(number)) => Some(TextEdit::replace(span, format!("%{UNNAMED}{number}"))),
                _ => None,
            });
            let may_hide = hides_optnone && memchr::memmem::find(&item.text, b"optnone").is_some();
            let tokens = Lexer::new(&item.text).take_while(|_| may_hide);
            let hidden = tokens.filter(|&(token, span)| token == Token::Word && &item.text[span.range()] == b"optnone");
            let hidden = hidden.map(|(_, span)| span).chain(local_linkages(item).filter(|_| only.is_some()));
            let mut edits: Vec<TextEdit> = named.chain(hidden.map(TextEdit::delete)).collect();
            edits.sort_by_key(|edit| edit.span);
            edits.dedup_by_key(|edit| edit.span);
            text.extend(TextEdit::apply(&item.text, 0, &edits));
            nodes.extend(item.nodes.iter().map(|node| node.id));
        }
        let listed: Vec<String> = nodes.iter().map(|id| format!("!{id}")).collect();
        text.extend(format!("\n!{NODE_LIST} = !{{{}}}\n", listed.join(", ")).bytes());
        let globals = sent.globals().map(|global| written(sent, Key::Global(global.name))).collect();

        Self { module, only: only.map(|function| function.name()), hides_optnone, nodes, globals, text }
    }

    /// What to give to `opt`.
    pub fn text(&self) -> &[u8] {
        &self.text
    }
}

/// The words `internal` and `private`. The rest of the module may use any global that is sent with one function, so
/// `opt` must not think that it sees all their uses.
fn local_linkages(item: &Item) -> impl Iterator<Item = Span> {
    item.entities.iter().filter_map(|entity| {
        let linkage = entity.global().map(|global| global.linkage).filter(|linkage| linkage.is_local())?;
        let mut words = Lexer::new(&item.text[entity.span.range()]).map(|(_, word)| word.offset_by(entity.span.start));
        words.find(|word| &item.text[word.range()] == linkage.as_str().as_bytes())
    })
}

/// A global's, a type's or a comdat's name as it is written, which means the same in every module.
pub(super) fn written(module: &Module, key: Key) -> Vec<u8> {
    let (sigil, name) = match key {
        Key::Global(name) => ("@", name),
        Key::Type(name) => ("%", name),
        Key::Comdat(name) => ("$", Name::Text(name)),
        _ => return Vec::new(),
    };
    Writer::new(module.context()).capture(|writer| _ = writer.put(sigil).name(name))
}
