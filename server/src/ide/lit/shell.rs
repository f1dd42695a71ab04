//! The words that `lit`'s shell makes of a command.

/// The longer of two that start alike comes first.
const OPERATORS: [&str; 13] = ["2>&1", "2>>", "2>", "&>", ">>", ">&", "&&", "||", "|", "<", ">", "&", ";"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Text(String),
    Operator(&'static str),
}

pub(super) fn words(command: &str) -> Vec<Word> {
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
