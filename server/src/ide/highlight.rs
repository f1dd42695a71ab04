//! Semantic tokens: what a grammar in the editor cannot know, such as whether `%x` is a type, a label or a parameter.

use ir_syntax::ir::{AttributeKind, Flags, Name, Value};
use ir_syntax::lex::Token;
use ir_syntax::{Key, Module, Snapshot, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lit::{PartKind, Test};
use super::outline::modules_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Type,
    Function,
    Parameter,
    Variable,
    Label,
    Keyword,
    Modifier,
    Comment,
    String,
    Number,
    Property,
    Macro,
    Regexp,
}

impl Class {
    /// The protocol's names, in the order of the variants.
    pub(crate) const NAMES: [&str; 13] = [
        "type",
        "function",
        "parameter",
        "variable",
        "label",
        "keyword",
        "modifier",
        "comment",
        "string",
        "number",
        "property",
        "macro",
        "regexp",
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Highlight {
    pub(crate) span: Span,
    pub(crate) class: Class,
    pub(crate) is_definition: bool,
}

/// What the names in one function are.
#[derive(Default)]
struct Scope {
    span: Span,
    classes: FxHashMap<Name, Class>,
    definitions: FxHashSet<u32>,
}

impl Scope {
    fn at(module: &Module, offset: u32) -> Option<Self> {
        let function = module.function_at(offset)?;
        let mut scope = Self { span: function.absolute(function.header().span), ..Self::default() };
        for local in function.locals() {
            let class = match local {
                Value::Block(_) => Class::Label,
                Value::Param(_) => Class::Parameter,
                _ => Class::Variable,
            };
            scope.classes.extend(function.value_name(local).map(|name| (name, class)));
            scope.definitions.extend(
                function
                    .definition_span(local)
                    .filter(|span| !span.is_empty())
                    .map(|span| function.base() + span.start),
            );
        }
        Some(scope)
    }
}

/// The tokens that overlap `range`, in text order. Punctuation is left out.
pub(crate) fn highlights(snapshot: &Snapshot, range: Span) -> Vec<Highlight> {
    let mut all = Vec::new();
    for module in modules_in(snapshot, range) {
        let (types, mut scope) = (module.type_mentions(range), Scope::default());
        let tokens = module
            .tokens(range)
            .skip_while(|(_, span, _)| span.end <= range.start)
            .take_while(|(_, span, _)| span.start < range.end);
        for (token, span, text) in tokens {
            if matches!(token, Token::Local | Token::Label) && !scope.span.covers(span) {
                scope = Scope::at(module, span.start).unwrap_or_default();
            }
            let key = module.key_of(token, text);
            let defines_key = key.and_then(|key| module.definition(key)).is_some_and(|(name, _)| name == span);
            let is_definition = defines_key || scope.definitions.contains(&span.start);
            let class = match (token, key) {
                (_, Some(Key::Type(_))) if types.contains(&span.start) => Class::Type,
                (_, Some(Key::Type(name))) => scope.classes.get(&name).copied().unwrap_or(Class::Variable),
                (_, Some(Key::Global(name)))
                    if module.global(name).is_some_and(|global| global.signature().is_some()) =>
                {
                    Class::Function
                }
                (_, Some(Key::Global(_) | Key::Comdat(_))) => Class::Variable,
                (_, Some(_)) => Class::Macro,
                (Token::Label, _) if is_definition => Class::Label,
                (Token::Label, _) => Class::Property,
                (Token::Comment | Token::BlockComment | Token::UnclosedComment, _) => Class::Comment,
                (Token::String | Token::UnclosedString | Token::C, _) => Class::String,
                (Token::Integer | Token::Float, _) => Class::Number,
                (Token::Word, _) if AttributeKind::from_text(text).is_some() || Flags::from_text(text).is_some() => {
                    Class::Modifier
                }
                (Token::IntType | Token::ByteType, _) => Class::Type,
                (Token::DebugRecord, _) => Class::Keyword,
                // The editor's grammar colours these as constants, which the protocol has no class for.
                _ if !token.is_word()
                    || Token::CONSTANTS.contains(&token)
                    || text.first().is_some_and(u8::is_ascii_uppercase) =>
                {
                    continue;
                }
                _ if token.starts_type() && token != Token::Target => Class::Type,
                _ => Class::Keyword,
            };
            all.push(Highlight { span, class, is_definition });
        }
    }
    match Test::new(snapshot) {
        Some(test) => overlay(all, &in_test(&test, range)),
        None => all,
    }
}

/// The directives, variables and regular expressions that overlap `range`, in text order.
fn in_test(test: &Test, range: Span) -> Vec<Highlight> {
    let plain = |span, class| Highlight { span, class, is_definition: false };
    let marks = test.script.marks.iter().map(|&mark| plain(mark, Class::Keyword));
    let parts = test.checks.iter().flat_map(|line| &line.parts).map(|&(kind, span)| match kind {
        PartKind::Regex => plain(span, Class::Regexp),
        _ => Highlight { span, class: Class::Variable, is_definition: kind == PartKind::Definition },
    });
    let directives = test.checks.iter().map(|line| plain(line.directive, Class::Keyword));
    let mut all: Vec<Highlight> = marks.chain(directives).chain(parts).collect();
    all.retain(|one| one.span.start < range.end && range.start < one.span.end);
    all.sort_by_key(|one| one.span);
    all.dedup_by(|next, kept| next.span.start < kept.span.end);
    all
}

/// Cuts the tokens that lie above out of those below, since the protocol's tokens may not overlap.
fn overlay(below: Vec<Highlight>, above: &[Highlight]) -> Vec<Highlight> {
    let mut all = above.to_vec();
    for token in below {
        let later = &above[above.partition_point(|cut| cut.span.end <= token.span.start)..];
        let cuts = later.iter().map(|cut| cut.span).take_while(|cut| cut.start < token.span.end);
        let mut start = token.span.start;
        for cut in cuts.chain([Span::at(token.span.end)]) {
            all.extend((start < cut.start).then(|| Highlight { span: Span::new(start, cut.start), ..token }));
            start = cut.end;
        }
    }
    all.sort_by_key(|one| one.span);
    all
}
