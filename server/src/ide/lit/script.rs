//! The words that `lit`'s shell makes of `RUN` lines.

use ir_syntax::Span;

/// The longer of two that start alike comes first.
const OPERATORS: [&str; 13] = ["2>&1", "2>>", "2>", "&>", ">>", ">&", "&&", "||", "|", "<", ">", "&", ";"];

/// One command, with the lines that continue it.
pub(crate) struct RunLine {
    pub(crate) span: Span,
    /// Each `RUN:` in it.
    pub(crate) marks: Vec<Span>,
    pub(super) words: Vec<Word>,
    pub(super) is_unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Text(String),
    Operator(&'static str),
}

pub(super) fn run_lines(text: &[u8]) -> Vec<RunLine> {
    let runs = ir_syntax::RunLine::all_in(text).into_iter();
    runs.map(|run| RunLine {
        span: run.span,
        words: words(&run.command),
        marks: run.marks,
        is_unfinished: run.is_unfinished,
    })
    .collect()
}

fn words(command: &str) -> Vec<Word> {
    let (mut words, mut rest) = (Vec::new(), command.trim_start());
    while !rest.is_empty() {
        let (word, len) = match OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) {
            Some(operator) => (Word::Operator(operator), operator.len()),
            None => first_word(rest),
        };
        words.push(word);
        rest = rest[len..].trim_start();
    }
    words
}

/// With its quotes removed, and how many bytes it takes.
fn first_word(text: &str) -> (Word, usize) {
    let (mut word, mut quote, mut letters) = (String::new(), None, text.char_indices().peekable());
    while let Some((at, letter)) = letters.next() {
        match (quote, letter) {
            (None, '"' | '\'') => quote = Some(letter),
            (None, _) if letter.is_whitespace() || "|<>&;".contains(letter) => return (Word::Text(word), at),
            (Some(open), _) if open == letter => quote = None,
            (None | Some('"'), '\\') => {
                let escaped = letters.next_if(|&(_, next)| quote.is_none() || matches!(next, '"' | '\\'));
                word.push(escaped.map_or(letter, |(_, next)| next));
            }
            _ => word.push(letter),
        }
    }
    (Word::Text(word), text.len())
}

impl Word {
    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl RunLine {
    fn commands(&self) -> impl Iterator<Item = Vec<&str>> {
        let commands = self.words.split(|word| matches!(word, Word::Operator("|" | "&&" | "||" | ";")));
        commands.map(|words| words.iter().filter_map(Word::text).collect())
    }

    pub(crate) fn runs(&self, program: &str) -> bool {
        self.commands().any(|words| words.iter().take(3).any(|&word| word == program))
    }

    /// The prefixes of each FileCheck in the line.
    pub(super) fn prefix_sets(&self) -> impl Iterator<Item = Vec<String>> {
        self.commands().filter(|words| words.contains(&"FileCheck")).map(|words| {
            let lists = words.iter().zip(1..).filter_map(|(word, next)| {
                let (name, value) =
                    word.split_once('=').map_or((*word, words.get(next).copied()), |(name, value)| (name, Some(value)));
                value.filter(|_| matches!(name.trim_start_matches('-'), "check-prefix" | "check-prefixes"))
            });
            let prefixes: Vec<String> = lists.flat_map(|list| list.split(',')).map(str::to_owned).collect();
            if prefixes.is_empty() { vec!["CHECK".to_owned()] } else { prefixes }
        })
    }

    /// Whether a substitution, which only the test suite's configuration explains, may bring more prefixes.
    pub(super) fn may_hide_prefixes(&self) -> bool {
        let is_unknown =
            |word: &&str| word.contains('%') && !["%s", "%S", "%p", "%t"].iter().any(|known| word.contains(known));
        self.commands().any(|words| {
            words.first().is_some_and(is_unknown) || words.contains(&"FileCheck") && words.iter().any(is_unknown)
        })
    }
}
