//! Vectorizing a loop in an editor, and what is offered when that fails.

use harness::Editor;
use serde_json::json;

/// A loop as a person writes it, tested at the top.
fn function(parameters: &str, phis: &str, body: &str) -> String {
    format!(
        "define void @f({parameters}, i32 %n) {{\nentry:\n  br label %test\ntest:\n  %i = phi i32 [ 0, %entry ], [ %next, %latch ]\n\
         {phis}  %more = icmp slt i32 %i, %n\n  br i1 %more, label %body, label %done\nbody:\n  ; the user's own words\n\
         \x20 %from = getelementptr inbounds i32, ptr %b, i32 %i\n  %x = load i32, ptr %from\n{body}  br label %latch\n\
         latch:\n  %next = add nsw i32 %i, 1\n  br label %test\ndone:\n  ret void\n}}\n"
    )
}

#[test]
fn the_old_loop_keeps_its_text_and_the_new_one_has_its_names() {
    let mut editor = Editor::with(&function("ptr %b", "", "  %twice = shl i32 %x, 1\n  store i32 %twice, ptr %from\n"));
    let body = editor.text[editor.text.find("body:").unwrap()..editor.text.find("latch:").unwrap()].to_owned();
    editor.run_action("body:", "Vectorize this loop (vect)");
    assert!(editor.errors().is_empty() && editor.text.contains(&body), "{}", editor.text);
    assert!(
        editor.text.contains("test.vector:") && editor.text.contains("%twice.vec = shl <16 x i32> %x.vec"),
        "{}",
        editor.text
    );
    assert!(editor.action("\nbo|dy:", "(vect)")["disabled"]["reason"].as_str().unwrap().contains("vectorized already"));
}

#[test]
fn two_accesses_are_shown_and_noalias_is_offered() {
    let body = "  %entry.at = getelementptr i32, ptr %table, i32 %x\n  %y = load i32, ptr %entry.at\n  %y2 = mul i32 %y, %y\n\
                \x20 %y3 = sdiv i32 %y2, 7\n  %y4 = add i32 %y3, %x\n  %y5 = xor i32 %y4, 5\n  %y6 = sub i32 %y5, %y\n  store i32 %y6, ptr %from\n";
    let mut editor = Editor::with(&function("ptr %b, ptr %table", "", body));
    assert!(
        editor.hover("te|st:").contains("the load from %entry.at and the store to %from may meet in any iterations")
    );
    assert!(editor.action("body:", "Show why")["command"].is_object());
    editor.command_at("showObstacle", "body:", json!({})).unwrap();
    let selection = editor.expect("window/showDocument")["selection"].clone();
    let selected = editor.text_at(&selection);
    assert!(selected.starts_with("%y = load") && selected.ends_with("store i32 %y6, ptr %from"), "{selected}");
    assert!(editor.told().starts_with("Lines 13 and 19: loop not vectorized: the load from `%entry.at`"));
    editor.run_action("body:", "(noalias)");
    assert!(editor.text.contains("@f(ptr noalias %b, ptr %table, i32 %n)"), "{}", editor.text);
    editor.run_action("body:", "Vectorize this loop (vect)");
    assert!(editor.errors().is_empty());
}

#[test]
fn reassoc_is_offered_for_a_sum_of_floats() {
    let phi = "  %sum = phi float [ 0.0, %entry ], [ %sum.next, %latch ]\n";
    let mut editor = Editor::with(&function(
        "ptr %b",
        phi,
        "  %term = sitofp i32 %x to float\n  %sum.next = fadd float %sum, %term ; so far\n",
    ));
    editor.run_action("body:", "(reassoc), so that");
    assert!(editor.text.contains("%sum.next = fadd reassoc float %sum, %term ; so far"), "{}", editor.text);
    editor.run_action("body:", "Vectorize this loop (vect)");
    assert!(editor.errors().is_empty() && editor.text.contains("@llvm.vector.reduce.fadd"));
}

#[test]
fn a_loop_with_a_border_is_split_first() {
    let body = "  %is.late = icmp sge i32 %i, %border\n  br i1 %is.late, label %late, label %latch\nlate:\n  %y = add i32 %x, 1\n  store i32 %y, ptr %from\n";
    let mut editor = Editor::with(&function("ptr %b, i32 %border", "", body));
    editor.run_action("body:", "after splitting it (lsplit, vect)");
    assert!(editor.errors().is_empty() && editor.text.contains("store <16 x i32>"), "{}", editor.text);
}

#[test]
fn hover_shows_what_the_analyses_know() {
    let body = "  %before = getelementptr inbounds i32, ptr %from, i32 2\n  %low = and i32 %x, 12\n  store i32 %low, ptr %before\n";
    let mut editor = Editor::with(&function("ptr %b", "", body));
    for (at, wanted) in [
        ("%bef|ore =", "In its loop: `starts at %b + 8, steps by 4 bytes`"),
        ("%|i =", "Range: `0 to 2147483647`"),
        ("%lo|w =", "Known bits: `0000000000000000000000000000??00`"),
        ("te|st:", "Dependence: `the load from %from meets the store to %before 2 iterations later`"),
    ] {
        let text = editor.hover(at);
        assert!(text.contains(wanted), "{at}: {text}");
    }
}
