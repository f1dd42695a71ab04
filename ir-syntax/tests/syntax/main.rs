//! Tests of the crate through its public interface.

mod diagnostics;
mod editing;
mod incremental;
mod names;
mod printing;
mod spacing;
mod warnings;

use ir_syntax::{Options, Snapshot, Span, TextEdit};

const EVERYTHING: &str = include_str!("everything.ll");

fn parse(text: impl AsRef<[u8]>) -> Snapshot {
    Snapshot::parse(text.as_ref(), Options::default())
}

fn text_of(snapshot: &Snapshot) -> String {
    String::from_utf8(snapshot.text(snapshot.span()).into_owned()).unwrap()
}

fn applied(text: &str, edits: &[TextEdit]) -> String {
    String::from_utf8(TextEdit::apply(text.as_bytes(), 0, edits)).unwrap()
}

/// The text without its `«` and `»`, and the spans between them.
fn unmark(marked: &str) -> (String, Vec<Span>) {
    let (mut text, mut spans) = (String::new(), Vec::<Span>::new());
    for letter in marked.chars() {
        match letter {
            '«' => spans.push(Span::at(text.len() as u32)),
            '»' => spans.last_mut().unwrap().end = text.len() as u32,
            _ => text.push(letter),
        }
    }
    (text, spans)
}
