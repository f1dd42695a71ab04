//! What the grammar's rules read and write while one item is parsed.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;

use super::input::{At, Input};
use super::pools::Body;
use crate::dialect::{Construct, Versions};
use crate::ir::{Context, Metadata, Name, Symbol, Type, TypeTable};
use crate::item::{Item, Key, Mention, without_slack};
use crate::lex::{Identifier, Token, Tokens, parse_integer, short_number, trailing_number, unescape};
use crate::{Code, Diagnostic, Span};

/// A field of a node that is still open.
#[derive(Clone, Copy)]
pub(super) struct FieldDraft {
    pub(super) label: Option<At>,
    /// The tokens of the value.
    pub(super) start: At,
    pub(super) end: At,
    pub(super) value: Metadata,
    /// How many nodes the item had mentioned by the end of the value.
    pub(super) mentions: usize,
}

/// Room that one item's parse leaves to the next, while it is still in the cache.
#[derive(Default)]
pub(crate) struct Scratch {
    tokens: Tokens,
    body: Body,
}

pub(super) struct State {
    pub(super) context: Arc<Context>,
    pub(super) types: Arc<TypeTable>,
    pub(super) tokens: Rc<Tokens>,
    pub(super) item: Item,
    pub(super) body: Body,
    /// The fields of the metadata nodes that are open, innermost last.
    pub(super) fields: Vec<FieldDraft>,
    /// How many nodes have been read.
    pub(super) closed_nodes: u32,
    /// Metadata is checked and not interned.
    pub(super) discard_metadata: bool,
    /// Inside `%name = type`, whose meaning must not depend on other definitions.
    pub(super) defining_type: bool,
    /// Where the latest typed pointer is.
    pub(super) last_typed_pointer: Option<u32>,
    /// Where they all are, if someone has asked.
    pub(super) typed_pointers: Option<Vec<(Span, Type)>>,
    /// The item is known to have the type `ptr`.
    pub(super) has_opaque_pointer: bool,
    pub(super) depth: u32,
    /// The text starts in the middle of a function.
    pub(super) is_loose: bool,
}

impl State {
    pub(super) fn new(types: &Arc<TypeTable>, text: Bytes, unclosed: Vec<u32>, scratch: Scratch) -> Self {
        let tokens = scratch.tokens.refilled(&text, &unclosed);
        let constructs = tokens.first_block_comment.map(|span| (Construct::BLOCK_COMMENT, span)).into_iter().collect();
        Self {
            context: types.context().clone(),
            types: types.clone(),
            tokens: Rc::new(tokens),
            item: Item { text, unclosed, constructs, ..Item::default() },
            body: scratch.body,
            fields: Vec::new(),
            closed_nodes: 0,
            discard_metadata: false,
            defining_type: false,
            last_typed_pointer: None,
            typed_pointers: None,
            has_opaque_pointer: false,
            depth: 0,
            is_loose: false,
        }
    }

    pub(super) fn input(&self) -> Input {
        Input(self.tokens.clone())
    }

    pub(super) fn finish(mut self, scratch: &mut Scratch) -> Item {
        // A large item's room is better given back, for what the items keep.
        if !self.item.is_large() {
            self.body.clear();
            *scratch = Scratch { tokens: Rc::into_inner(self.tokens).unwrap_or_default(), body: self.body };
        }
        self.item.entities = without_slack(self.item.entities);
        self.item.nodes = without_slack(self.item.nodes);
        self.item.mentions = without_slack(self.item.mentions);
        self.item.node_mentions = without_slack(self.item.node_mentions);
        self.item.constructs = without_slack(self.item.constructs);
        self.item.node_classes = without_slack(self.item.node_classes);
        self.item
    }

    #[inline]
    pub(super) fn kind(&self, at: At) -> Token {
        self.tokens.kinds.get(at).copied().unwrap_or(Token::End)
    }

    #[inline]
    pub(super) fn span(&self, at: At) -> Span {
        self.tokens.spans[at]
    }

    /// The bytes that the tokens from `start` up to `end` cover; if there are none, the point after the last token.
    #[inline]
    pub(super) fn span_between(&self, start: At, end: At) -> Span {
        let last = end.checked_sub(1).map_or(0, |last| self.span(last).end);
        Span::new(self.span(start).start.min(last), last)
    }

    #[inline]
    pub(super) fn text(&self, at: At) -> &[u8] {
        &self.item.text[self.span(at).range()]
    }

    /// Text for a message.
    pub(super) fn quote(&self, span: Span) -> Cow<'_, str> {
        const LONGEST: usize = 40;
        let text = &self.item.text[span.range()];
        let line = text.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
        if line.len() == text.len() && line.len() <= LONGEST {
            return String::from_utf8_lossy(text);
        }
        format!("{}…", String::from_utf8_lossy(&line[..line.len().min(LONGEST)])).into()
    }

    #[inline]
    pub(super) fn is_word(&self, at: At, word: &str) -> bool {
        self.kind(at).is_word() && self.text(at) == word.as_bytes()
    }

    pub(super) fn starts_line(&self, at: At) -> bool {
        let gap = at.checked_sub(1).map(|previous| self.span(previous).end as usize..self.span(at).start as usize);
        gap.is_none_or(|gap| self.item.text[gap].iter().any(|&byte| byte == b'\n' || byte == b'\r'))
    }

    #[cold]
    pub(super) fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.item.diagnostics.push(Diagnostic::error(code, span, message));
    }

    /// An error of these versions only.
    pub(super) fn error_in(&mut self, versions: Versions, code: Code, span: Span, message: impl Into<String>) {
        self.item.versioned_faults.push((versions, Diagnostic::error(code, span, message)));
    }

    /// Notes a construct that some versions may lack.
    #[inline]
    pub(super) fn require(&mut self, construct: Construct, span: Span) {
        if construct.versions != Versions::ALL {
            self.note_construct(construct, span);
        }
    }

    pub(super) fn note_construct(&mut self, construct: Construct, span: Span) {
        let same = |known: &Construct| known.is_same(construct);
        let is_common = construct.versions.contains(Versions::DEFAULT);
        if !is_common || !self.item.constructs.iter().take(32).any(|(known, _)| same(known)) {
            self.item.constructs.push((construct, span));
        }
    }

    pub(super) fn mention(&mut self, key: Key, span: Span, ty: Type) {
        self.item.mentions.push(Mention { key, span, ty, is_called: false });
    }

    /// The name in a label or a token with a sigil.
    #[inline]
    pub(super) fn name(&mut self, at: At) -> Name {
        self.plain_name(at).unwrap_or_else(|| self.any_name(at))
    }

    /// One that has no quotes or escapes, and cannot be wrong.
    #[inline]
    fn plain_name(&self, at: At) -> Option<Name> {
        let (text, Range { start, end }) = (&self.item.text[..], self.span(at).range());
        let bare = match self.kind(at) {
            Token::Local | Token::LocalDef | Token::Global => start + 1..end,
            Token::Label => start..end - 1,
            _ => return None,
        };
        match text[bare.start] {
            b'"' => None,
            b'0'..=b'9' => short_number(&text[bare]).map(Name::Number),
            _ => Some(Name::Text(self.context.symbol_within(text, bare))),
        }
    }

    fn any_name(&mut self, at: At) -> Name {
        let (name, problem) = match Identifier::new(self.kind(at), self.text(at)) {
            Identifier::Number(Some(number)) => return Name::Number(number),
            Identifier::Number(None) => (Name::Number(u32::MAX), "this number does not fit in 32 bits"),
            Identifier::Text(text) => match (self.context.name(&text), &text) {
                (name, text) if self.text(at).len() > text.len() + 1 && text.contains(&0) => {
                    (name, "a name cannot hold the byte `\\00`")
                }
                (name, _) => return name,
            },
        };
        self.error(Code::Syntax, self.span(at), problem);
        name
    }

    /// The text of a name that cannot be a number, such as a comdat's.
    pub(super) fn symbol(&self, at: At) -> Symbol {
        match Identifier::new(self.kind(at), self.text(at)) {
            Identifier::Text(text) => self.context.symbol(text),
            Identifier::Number(_) => self.context.symbol(&self.text(at)[1..]),
        }
    }

    pub(super) fn string(&self, at: At) -> Symbol {
        let text = self.text(at);
        self.context.symbol(unescape(&text[1..text.len() - 1]))
    }

    /// The number in `!7` or `#7`.
    #[inline]
    pub(super) fn id(&mut self, at: At) -> u32 {
        trailing_number(self.text(at)).unwrap_or_else(|| {
            self.error(Code::Syntax, self.span(at), "this number does not fit in 32 bits");
            u32::MAX
        })
    }

    /// The value of an integer token, which must lie from 0 to `max`.
    #[inline]
    pub(super) fn unsigned(&mut self, at: At, max: u64) -> u64 {
        let value = parse_integer(self.text(at)).ok().and_then(|value| u64::try_from(value).ok());
        value.filter(|&value| value <= max).unwrap_or_else(|| {
            self.error(Code::Syntax, self.span(at), format!("expected a number from 0 to {max}"));
            1
        })
    }

    pub(super) fn show(&self, ty: Type) -> String {
        self.context.show_type(ty)
    }
}
