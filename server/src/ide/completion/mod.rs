//! Completion: decides from the statement so far what can come next, and lists that.

mod names;
pub(super) mod statement;
mod words;

use ir_syntax::ir::{Allowed, Type};
use ir_syntax::lex::Token;
use ir_syntax::{Snapshot, Span, TextEdit};

use self::statement::Statement;
use super::cursor::InFunction;

/// A longer list is cut, and asked for again as the word grows.
const MAX_ITEMS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Value,
    Label,
    Function,
    Constant,
    Type,
    Keyword,
    Snippet,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) label: String,
    pub(crate) kind: ItemKind,
    pub(crate) detail: Option<String>,
    /// Markdown.
    pub(crate) documentation: Option<String>,
    /// What to insert if not the label, in the protocol's snippet syntax.
    pub(crate) snippet: Option<String>,
    /// A variadic callee's whole type, and the declaration of a function that has none.
    pub(crate) also: Vec<TextEdit>,
}

impl Item {
    fn new(kind: ItemKind, label: impl Into<String>) -> Self {
        Self { label: label.into(), kind, detail: None, documentation: None, snippet: None, also: Vec::new() }
    }

    fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

#[derive(Default)]
pub(crate) struct Completions {
    /// The part of a word that an item replaces.
    pub(crate) replaced: Span,
    /// The likeliest first.
    pub(crate) items: Vec<Item>,
    pub(crate) is_cut: bool,
}

struct Completer<'s> {
    snapshot: &'s Snapshot,
    statement: Statement<'s>,
    /// The function whose body the cursor is in.
    here: Option<InFunction<'s>>,
    /// The word so far, in lower case.
    typed: String,
    items: Vec<Item>,
    /// More letters may bring items that are left out until then.
    may_grow: bool,
}

pub(crate) fn completions(snapshot: &Snapshot, offset: u32) -> Completions {
    let Some(statement) = Statement::before(snapshot, offset) else { return Completions::default() };
    let (replaced, here) = (statement.partial, InFunction::at(snapshot, offset));
    let here = here
        .filter(|here| here.function.absolute(here.function.body_span()).start < offset && offset <= here.span().end);
    let typed = String::from_utf8_lossy(&snapshot.text(replaced)).to_lowercase();
    let mut completer = Completer { snapshot, statement, here, typed, items: Vec::new(), may_grow: false };
    completer.fill();
    let is_cut = completer.is_full() || completer.may_grow;
    Completions { replaced, items: completer.items, is_cut }
}

impl Completer<'_> {
    fn is_full(&self) -> bool {
        self.items.len() >= MAX_ITEMS
    }

    /// Whether the typed letters come in the label in order, as editors match. A sigil must be the label's own.
    fn matches(&self, label: &[u8]) -> bool {
        let mut rest = label.iter().map(u8::to_ascii_lowercase);
        let has_sigil = self.typed.starts_with(['%', '@', '!', '#']);
        (!has_sigil || label.first() == self.typed.as_bytes().first())
            && self.typed.bytes().all(|typed| rest.any(|letter| letter == typed))
    }

    fn add(&mut self, item: Item) {
        if !self.is_full() && self.matches(item.label.as_bytes()) {
            self.items.push(item);
        }
    }

    fn fill(&mut self) {
        use Token::*;
        let statement = &self.statement;
        let (opcode, bracket, commas) = (statement.opcode(), statement.bracket(), statement.commas());
        let has_arguments = bracket.is_none()
            && statement
                .words
                .windows(2)
                .any(|pair| matches!(pair[0].token, Global | Local) && pair[1].token == OpenParen);
        let is_call = matches!(opcode, Some(Call | Invoke | CallBr));
        let Some(last) = statement.last() else {
            return if self.here.is_some() { self.instructions() } else { self.top_level() };
        };
        match (statement.first(), last.token) {
            _ if self.typed.starts_with('!') => self.metadata_words(),
            _ if self.typed.starts_with('#') => self.attribute_groups(),
            (Some(Attributes), _) => self.attributes(Allowed::FUNCTION),
            (_, Tail | MustTail | NoTail) => self.keywords(["call"]),
            (_, Ret) if let Some(here) = self.here => self.result_type(here),
            (_, LabelType) => self.labels(false),
            (_, To) if opcode.is_some_and(|opcode| Token::CASTS.contains(&opcode)) => self.types(),
            (_, To) => self.keywords(["label"]),
            _ if opcode == Some(Phi) && bracket == Some(OpenBracket) && commas == 1 => self.labels(true),
            _ if opcode == Some(Phi) && last.token == OpenBracket => self.values(statement.first_type()),
            _ if has_arguments && (is_call || matches!(statement.first(), Some(Define | Declare))) => {
                self.attributes(Allowed::FUNCTION)
            }
            (_, Comma)
                if bracket.is_none()
                    && opcode
                        .is_some_and(|opcode| Token::BINARY.contains(&opcode) || matches!(opcode, ICmp | FCmp)) =>
            {
                self.values(statement.first_type());
            }
            _ => match statement.operand_type() {
                Some((_, true)) if opcode.is_some_and(|opcode| Token::CASTS.contains(&opcode)) => self.keywords(["to"]),
                Some((_, true)) => {}
                Some((ty, false)) if is_call && bracket.is_none() => self.callees(ty),
                Some((ty, false)) => self.after_type(ty),
                Option::None => self.before_type(),
            },
        }
    }

    fn before_type(&mut self) {
        let (opcode, at_start) =
            (self.statement.opcode(), self.statement.bracket().is_none() && self.statement.commas() == 0);
        if at_start && self.operator_words(opcode) {
            return;
        }
        match (opcode, self.statement.first()) {
            (Some(Token::Br | Token::Switch), _) if !at_start => return self.keywords(["label"]),
            (Some(Token::Br), _) => return self.keywords(["label", "i1"]),
            (Some(Token::Load | Token::Store | Token::Alloca), _)
                if self.statement.commas() > usize::from(opcode != Some(Token::Alloca)) =>
            {
                self.keywords(["align"]);
            }
            (None, Some(Token::Define | Token::Declare | Token::Global)) if at_start => self.global_words(),
            _ => {}
        }
        self.types();
        if at_start && matches!(opcode, Some(Token::Call | Token::Invoke)) {
            self.attributes(Allowed::RESULT);
        }
    }

    fn after_type(&mut self, ty: Type) {
        let in_list = self.statement.bracket() == Some(Token::OpenParen);
        let in_header = matches!(self.statement.first(), Some(Token::Define | Token::Declare));
        match self.statement.opcode() {
            _ if in_header => {}
            Some(Token::Phi) => self.phi_entries(ty),
            // These begin with a type that has no value.
            Some(Token::Load | Token::Alloca | Token::GetElementPtr) if self.statement.commas() == 0 && !in_list => {}
            _ => self.values(Some(ty)),
        }
        if in_list && (in_header || self.statement.open_call().is_some()) {
            self.attributes(Allowed::PARAM);
        }
    }
}

/// A snippet with each stop's default in its place, for an editor that has no snippets.
pub(crate) fn plain_text(snippet: &str) -> String {
    let (mut text, mut letters, mut open) = (String::new(), snippet.chars().peekable(), 0);
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => text.extend(letters.next()),
            '$' => {
                open += usize::from(letters.next_if_eq(&'{').is_some());
                while letters.next_if(char::is_ascii_digit).is_some() {}
                letters.next_if_eq(&':');
            }
            '}' if open > 0 => open -= 1,
            _ => text.push(letter),
        }
    }
    text
}
