//! Semantic tokens: what a grammar in the editor cannot know, such as whether `%x` is a type, a label or a parameter.

use ir_syntax::ir::{AttributeKind, Flags, Name, Value};
use ir_syntax::lex::Token;
use ir_syntax::{Key, Module, Snapshot, Span};
use rustc_hash::{FxHashMap, FxHashSet};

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
}

impl Class {
    /// The protocol's names, in the order of the variants.
    pub(crate) const NAMES: [&str; 12] = [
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
    for module in
        snapshot.modules().iter().filter(|module| module.span().start <= range.end && range.start <= module.span().end)
    {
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
    all
}
