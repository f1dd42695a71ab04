//! After any edits, a snapshot equals a fresh parse.

use std::sync::Arc;

use ir_syntax::{Span, TextEdit};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{EVERYTHING, parse};

const TYPED: &[&str] = &[
    "",
    "",
    "\n",
    "\"",
    "/*",
    "*/",
    ";",
    "{",
    "}",
    "x",
    "1",
    ",",
    "%pair",
    "@shared",
    "!7",
    "i64",
    "define void @new() {\n",
    "%pair = type { i8 }\n",
    "%hidden = type i8\n",
    "@shared = global i8 0\n",
    "!7 = !{}\n",
    "second:\n",
    " addrspace(1) ",
    "target datalayout = \"P1\"\n",
    "attributes #0 = { noreturn }\n",
];

/// An edit at any byte or, which keeps more of the text valid, of whole lines.
fn edit(text: &[u8], (at, len, typed, whole_lines): (Index, usize, &str, bool)) -> TextEdit {
    let mut start = at.index(text.len() + 1);
    let mut end = (start + len).min(text.len());
    if whole_lines {
        [start, end] =
            [start, end].map(|at| text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    }
    TextEdit::replace((start..end).into(), typed)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_give_the_diagnostics_of_a_fresh_parse(
        steps in prop::collection::vec(prop::collection::vec((any::<Index>(), select(&[0, 0, 1, 3, 60][..]), select(TYPED), any::<bool>()), 1..3), 1..8),
    ) {
        let (mut text, mut snapshot) = (EVERYTHING.as_bytes().to_vec(), parse(EVERYTHING));
        for step in steps {
            let mut edits: Vec<TextEdit> = step.into_iter().map(|choice| edit(&text, choice)).collect();
            edits.sort_by_key(|edit| edit.span);
            edits.dedup_by(|next, last| next.span.start < last.span.end);
            (text, snapshot) = (TextEdit::apply(&text, 0, &edits), snapshot.edit(&edits));
            prop_assert_eq!(&*snapshot.text(snapshot.span()), &text[..]);
            prop_assert_eq!(snapshot.diagnostics(), parse(&text).diagnostics(), "in:\n{}", String::from_utf8_lossy(&text));
        }
    }
}

#[test]
fn every_prefix_gives_diagnostics_inside_it() {
    for len in 0..EVERYTHING.len() {
        let snapshot = parse(&EVERYTHING.as_bytes()[..len]);
        assert!(snapshot.diagnostics().iter().all(|found| snapshot.span().covers(found.span)), "at {len}");
    }
}

#[test]
fn an_edit_in_a_function_leaves_the_others_as_they_are() {
    let before = parse(EVERYTHING);
    let at = EVERYTHING.find("  fence").unwrap() as u32;
    let after = before.edit(&[TextEdit::replace(Span::at(at), "  %new = add i32 %a, 1\n")]);
    let functions = before.modules()[0].functions().zip(after.modules()[0].functions());
    assert_eq!(functions.map(|(old, new)| Arc::ptr_eq(&old, &new)).collect::<Vec<_>>(), [true, false, true, true]);
}
