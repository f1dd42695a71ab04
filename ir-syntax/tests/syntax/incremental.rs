//! After any edits, a snapshot equals a fresh parse.

use std::sync::Arc;

use ir_syntax::{Options, Reading, Snapshot, Span, TextEdit};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestCaseResult};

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

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

fn edit_and_compare(start: &str, options: Options, steps: Vec<Vec<(Index, usize, &str, bool)>>) -> TestCaseResult {
    let (mut text, mut snapshot) = (start.as_bytes().to_vec(), Snapshot::parse(start, options));
    for step in steps {
        let mut edits: Vec<TextEdit> = step.into_iter().map(|choice| edit(&text, choice)).collect();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|next, last| next.span.start < last.span.end);
        (text, snapshot) = (TextEdit::apply(&text, 0, &edits), snapshot.edit(&edits));
        prop_assert_eq!(&*snapshot.text(snapshot.span()), &text[..]);
        let fresh = Snapshot::parse(&text[..], options);
        prop_assert_eq!(snapshot.diagnostics(), fresh.diagnostics(), "in:\n{}", String::from_utf8_lossy(&text));
    }
    Ok(())
}

#[test]
fn edits_give_the_errors_and_warnings_of_a_fresh_parse() {
    let one = (any::<Index>(), select(&[0, 0, 1, 3, 60][..]), select(TYPED), any::<bool>());
    let mut options = Options::default();
    options.lints = true;
    proptest!(seeded(), |(steps in prop::collection::vec(prop::collection::vec(one, 1..3), 1..8))| {
        edit_and_compare(EVERYTHING, options, steps)?;
    });
}

/// The same in an editor, for documents that are, or may become, fragments, logs and tests in several parts.
#[test]
fn so_do_edits_to_documents_that_are_no_single_module() {
    const FUNCTION: &str = "define void @f(ptr %p) #0 {\n  call void @g(), !dbg !3\n  br label %a\na:\n  ret void\n}\n";
    const HEADING: &str = "; *** IR Dump After Some on f ***\n";
    let log = format!("{HEADING}{FUNCTION}{HEADING}a:\n  ret void\n{HEADING}{FUNCTION}");
    let split = format!("; RUN: split-file %s %t\n;--- a.ll\n{FUNCTION};--- b.ll\n{FUNCTION}");
    let typed = [TYPED, &[HEADING, "; irlsp: module\n", "; irlsp: fragment\n", ";--- c.ll\n", "\u{feff}"]].concat();
    let one = (any::<Index>(), select(&[0, 0, 1, 3, 60][..]), select(typed), any::<bool>());
    let mut options = Options::default();
    (options.reading, options.lints) = (Reading::Detect, true);
    proptest!(seeded(), |(start in select(vec![FUNCTION.to_owned(), log, split]), steps in prop::collection::vec(prop::collection::vec(one, 1..3), 1..8))| {
        edit_and_compare(&start, options, steps)?;
    });
}

#[test]
fn an_edit_and_a_fresh_parse_both_count_the_names_in_a_broken_node() {
    let text = "define void @f() #0 {\n  ret void\n}\n!0 = !Unknown(field: !1)\n";
    let mut options = Options::default();
    (options.reading, options.lints) = (Reading::Detect, true);
    let start = text.find("!Unknown").unwrap();
    let edited = Snapshot::parse(text.replace("!Unknown", "!DILocation"), options)
        .edit(&[TextEdit::replace((start..start + "!DILocation".len()).into(), "!Unknown")]);
    assert_eq!(&*edited.text(edited.span()), text.as_bytes());
    for snapshot in [edited, Snapshot::parse(text, options)] {
        assert!(snapshot.modules()[0].is_fragment());
    }
}

#[test]
fn findings_follow_the_triple() {
    let mut options = Options::default();
    options.lints = true;
    for (triple, body) in [
        ("amdgcn", "define void @f() {\n  %slot = alloca i8\n  ret void\n}\n"),
        ("x86_64-pc-windows-msvc", "declare i64 @atol(ptr)\n"),
    ] {
        let text = format!("target datalayout = \"e\"\ntarget triple = \"{triple}\"\n{body}");
        let (start, before) = (text.find(triple).unwrap(), Snapshot::parse(&text[..], options));
        assert_eq!(before.diagnostics().len(), 1, "{text}");
        let edit = TextEdit::replace((start..start + triple.len()).into(), "x86_64-linux-gnu");
        assert_eq!(before.edit(&[edit]).diagnostics(), []);
    }
}

#[test]
fn a_finding_follows_a_definition_that_it_reaches_only_through_another() {
    let located = "define void @f() !dbg !0 {\n  ret void, !dbg !1\n}\n!0 = distinct !DISubprogram()\n!1 = !DILocation(scope: !2)\n";
    let attached = "declare void @g() #0\ndefine void @f() {\n  call void @g() [ \"clang.arc.attachedcall\"(ptr @objc_retainAutoreleasedReturnValue) ]\n  \
                    ret void\n}\ndeclare ptr @objc_retainAutoreleasedReturnValue(ptr)\n";
    let flagged =
        "!llvm.module.flags = !{!0}\n!0 = !{i32 6, !\"Linker Options\", !{}}\ndefine void @f() {\n  ret void\n}\n";
    for (text, added) in [
        (located, "!2 = distinct !DISubprogram()\n"),
        (attached, "attributes #0 = { noreturn }\n"),
        (flagged, "!llvm.linker.options = !{!0}\n"),
        ("define void @f() {\n  store %t, ptr null\n  ret void\n}\n", "%t = type { i8 }\n"),
    ] {
        let (before, fresh) = (parse(text), parse([text, added].concat()).diagnostics());
        assert_ne!(before.diagnostics(), fresh);
        assert_eq!(before.edit(&[TextEdit::insert(before.len(), added)]).diagnostics(), fresh, "{added}");
    }
}

#[test]
fn a_finding_about_a_node_is_not_put_on_a_broken_one_nearby() {
    let text = "!0 = !{}\n!1 = !{!0, oops\n!2 = !DILocation(scope: !0)\n";
    let warning = parse(text).diagnostics().into_iter().find(|found| !found.is_error()).unwrap();
    assert_eq!(warning.span.start as usize, text.rfind("!0").unwrap());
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

#[test]
fn an_edit_rechecks_the_pointees_that_it_affects() {
    let text = "declare void @g(i8*)\ndefine void @f(i8* %p) {\n  call void @g(i8* %p)\n  ret void\n}\n";
    let mut options = ir_syntax::Options::default();
    options.llvm_version = Some(14);
    let edits = [TextEdit::replace(Span::new(16, 18), "i32")];
    let before = Snapshot::parse(text, options);
    let found = before.edit(&edits).diagnostics();
    assert_eq!((before.diagnostics().len(), found.len()), (0, 1));
    assert_eq!(found, Snapshot::parse(crate::applied(text, &edits), options).diagnostics());
}

#[test]
fn an_error_is_new_by_its_code_and_place() {
    let text = "define i8 @f() {\n  ret i32 0\n}\ndefine i8 @g() {\n  ret i8 0\n}\n";
    let replace = |old: &str, new: &str| {
        let start = text.find(old).unwrap();
        TextEdit::replace(Span::from(start..start + old.len()), new)
    };
    let before = crate::parse(text);
    // The old error moves and is worded otherwise; the new one has the old one's words.
    assert!(before.verify_edits(vec![replace("i8 @f", "i16 @f")]).is_ok());
    assert!(before.verify_edits(vec![replace("ret i32", "ret i8"), replace("ret i8", "ret i32")]).is_err());
}
