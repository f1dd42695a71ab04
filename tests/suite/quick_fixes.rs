//! Quick fixes: each is tried before it is offered, and the best comes first.

use harness::{Editor, run_program};
use serde_json::{Value, json};

/// Those for the first diagnostic that is no mere hint.
fn offered(editor: &mut Editor) -> Vec<Value> {
    let first = editor.diagnostics().into_iter().find(|found| found["severity"] != 4).expect("a diagnostic");
    let params = json!({ "range": first["range"], "context": { "diagnostics": [], "only": ["quickfix"] } });
    editor.ask("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
}

fn title(fix: &Value) -> &str {
    fix["title"].as_str().unwrap()
}

/// The text after a fix, which must leave no error.
#[track_caller]
fn fixed(text: &str, start: &str) -> String {
    let mut editor = Editor::with(text);
    let fixes = offered(&mut editor);
    let fix = fixes.iter().find(|fix| title(fix).starts_with(start));
    editor.apply(&fix.unwrap_or_else(|| panic!("no `{start}` for\n{text}\nin {fixes:#?}"))["edit"]);
    assert_eq!(editor.errors(), [] as [Value; 0], "{}", editor.text);
    editor.text.clone()
}

#[test]
fn each_quick_fix_leaves_a_valid_file() {
    let function = |body: &str| {
        format!(
            "define i32 @f(i32 %n, i1 %c, ptr %p) {{\nentry:\n  br i1 %c, label %side, label %join\nside:\n  %v = add i32 %n, 1\n  br label %join\njoin:\n  {body}\n}}\n"
        )
    };
    for (body, title, wanted) in [
        ("%x = laod i32, ptr %p\n  ret i32 %x", "Change to `load`", "= load i32"),
        ("%x = alloca dubble\n  ret i32 0", "Change to `double`", "alloca double"),
        ("%x = load i32* %p\n  ret i32 %x", "Add the pointee", "load i32, i32* %p"),
        (
            "%x = getelementptr inbounds [4 x i8*]* %p, i32 0\n  ret i32 0",
            "Add the pointee",
            "inbounds [4 x i8*], [4 x i8*]* %p",
        ),
        ("call void %p(i8 0, { i8, i8 }* sret %p)\n  ret i32 0", "Add the pointee", "sret({ i8, i8 }) %p"),
        ("%x = call fastcc i32 @g(ptr %p, i1 %c)\n  ret i32 %x", "Declare", "}\n\ndeclare fastcc i32 @g(ptr, i1)\n"),
        ("%x = phi i32 [ %v, %side ]\n  ret i32 %x", "Add the missing", "[ %v, %side ], [ poison, %entry ]"),
        (
            "%x = phi i32 [ 1, %join ], [ %v, %side ], [ 2, %entry ]\n  ret i32 %x",
            "Drop the extra",
            "phi i32 [ %v, %side ], [ 2, %entry ]",
        ),
        ("ret i32 %v", "Insert a phi", "%v.joined = phi i32 [ poison, %entry ], [ %v, %side ]\n  ret i32 %v.joined"),
        ("store i64 %n, ptr %p\n  ret i32 0", "Change the type", "store i32 %n"),
        ("%x = add i32 %n, 2 ; two", "Add `ret", "; two\n  ret i32 %x\n}"),
    ] {
        let text = fixed(&function(body), title);
        assert!(text.contains(wanted), "{text}");
    }
    assert_eq!(
        fixed("@s = constant [1 x i8] c\"a\\0A\\00\"", "Change the length"),
        "@s = constant [3 x i8] c\"a\\0A\\00\""
    );
    assert_eq!(fixed("@count = global ptr @cuont", "Change to"), "@count = global ptr @count");
}

const COUNT: &str = r#"@format = constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], ; at first
               [ %next, %latch ] ; later
  %square = mul i32 %i, %i ; grows
  %sum = add i32 %square, 1
  br label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 4
  br i1 %done, label %end, label %loop
end:
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
"#;

#[test]
fn the_first_fix_takes_a_slip_back() {
    let (square, sum) = ("  %square = mul i32 %i, %i ; grows\n", "  %sum = add i32 %square, 1\n");
    for newline in ["\n", "\r\n"] {
        for (right, wrong) in [
            ("%next, %latch ]", "%next, %loop ]"),
            ("  br label %latch", "  br label %loop"),
            ("  br label %latch\n", ""),
            ("latch:\n", ""),
            (&[square, sum].concat(), &[sum, square].concat()),
            (&[sum, "  br label %latch\n"].concat(), &["  br label %latch\n", sum].concat()),
            (sum, &sum.repeat(2)),
            ("latch:\n", "latch:\nlatch:\n"),
            ("%square, 1", "%square 1"),
            ("%sum = add", "%sum add"),
            ("label %end", "%end"),
            ("i32 %sum)", "%sum)"),
            ("i32 %sum)", "i32 %sum"),
            ("%next = add i32", "%nxet = add i32"),
            ("br i1", "br i32"),
            ("i32 (ptr, ...) @printf", "i32 @printf"),
            ("@printf(ptr, ...)\n", "@printf(ptr)\n"),
            ("\\0A", "\\n"),
            ("\\00", ""),
            ("ret i32 0\n}", "ret i32 0"),
        ] {
            let slipped = COUNT.replacen(right, wrong, 1).replace('\n', newline);
            let expected = if wrong.starts_with("%nxet") { COUNT.replace("%next", "%nxet") } else { COUNT.to_owned() };
            assert_eq!(fixed(&slipped, ""), expected.replace('\n', newline), "{wrong:?} for {right:?}");
        }
    }
}

#[test]
fn the_example_is_repaired_into_what_its_author_meant() {
    let mut editor = Editor::with(include_str!("../../examples/mistakes.ll"));
    for _ in 0..3 {
        let best = offered(&mut editor).remove(0);
        editor.apply(&best["edit"]);
    }
    let main = "define i32 @main() {\n  %a = call i32 @magnitude(i32 -2)\n  %b = call i32 @magnitude(i32 3)\n  \
                %wide = sext i32 %a to i64\n  %area = call i64 @area(i64 %wide, i32 %b)\n  \
                %status = trunc i64 %area to i32\n  ret i32 %status\n}\n";
    assert_eq!(editor.errors(), [] as [Value; 0]);
    assert_eq!(run_program(&format!("{}{main}", editor.text)).status, Some(6));
}

#[test]
fn poison_comes_last_keeps_the_comments_and_leaves_a_warning() {
    let mut editor = Editor::with(
        "define i32 @f(i1 %c, i32 %n) {\nentry:\n  br i1 %c, label %a, label %j\na:\n  br i1 %c, label %b, label %j\nb:\n  \
         br label %j\nj:\n  %x = phi i32 [ 1, %a ], ; one\n               [ 2, %b ] ; two\n  ret i32 %x\n}\n",
    );
    let fixes = offered(&mut editor);
    let last = fixes.last().unwrap();
    assert!(fixes.len() > 1 && title(last).contains("`poison`") && last["isPreferred"] == false, "{fixes:#?}");
    editor.apply(&last["edit"]);
    assert!(editor.text.contains("; one\n               [ 2, %b ], [ poison, %entry ] ; two\n"), "{}", editor.text);
    assert_eq!(editor.diagnostics()[0]["code"], "poison-result");
}

#[test]
fn a_value_is_converted_where_another_type_would_not_do() {
    let function = |body: &str| format!("define i32 @f(i32 %a, i64 %w) {{\nentry:\n  {body}\n}}\n");
    for (body, wanted) in [
        (
            "%x = load i32, ptr %a\n  ret i32 %a",
            "%a.inttoptr = inttoptr i32 %a to ptr\n  %x = load i32, ptr %a.inttoptr",
        ),
        ("br i1 %a, label %t, label %t\nt:\n  ret i32 %a", "icmp ne i32 %a, 0\n  br i1 %a.icmp,"),
        ("ret i64 %w", "trunc i64 %w to i32\n  ret i32 %w.trunc"),
        ("br label %t\nt:\n  %x = phi i32 [ %w, %entry ]\n  ret i32 %x", "entry:\n  %w.trunc = trunc i64 %w to i32\n"),
        ("%x = zext i64 %w to i32\n  ret i32 %x", "%x = trunc i64"),
    ] {
        let text = fixed(&function(body), "");
        assert!(text.contains(wanted), "{text}");
    }
}

#[test]
fn a_long_type_is_written_whole() {
    let ty = format!("{{ {} }}", ["i64"; 60].join(", "));
    let text = fixed(
        &format!("define void @f({ty} %v, ptr %p) {{\n  store i32 %v, ptr %p\n  ret void\n}}\n"),
        "Change the type",
    );
    assert!(text.contains(&format!("store {ty} %v")), "{text}");
}

#[test]
fn a_line_that_was_put_in_is_renumbered_with_the_uses_below_it() {
    let text = "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1 ; new\n  %2 = mul i32 %2, 2\n  br label %3\n3:\n  ret i32 %2\n}\n";
    let expected = "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1 ; new\n  %3 = mul i32 %2, 2\n  br label %4\n4:\n  ret i32 %3\n}\n";
    assert_eq!(fixed(text, "Renumber"), expected);
    let reversed = "define i32 @f(i32 %0) {\n  %2 = mul i32 %3, 2\n  %3 = add i32 %0, 1\n  ret i32 %2\n}\n";
    assert_eq!(
        fixed(reversed, "Move"),
        "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = mul i32 %2, 2\n  ret i32 %3\n}\n"
    );
}

#[test]
fn the_c_library_is_declared_as_it_is() {
    let undeclared =
        COUNT.replace("declare i32 @printf(ptr, ...)\n", "").replace("i32 (ptr, ...) @printf", "i32 @printf");
    let unterminated = COUNT.replace("[4 x i8]", "[3 x i8]").replace("\\00", "");
    for text in [fixed(&undeclared, "Declare"), fixed(&unterminated, "End")] {
        assert_eq!(Editor::with(&text).diagnostics(), [] as [Value; 0], "{text}");
        assert_eq!(run_program(&text).success(), "10\n");
    }
    assert_eq!(fixed("define void @f() #0 {\n  ret void\n}\n", "Remove"), "define void @f() {\n  ret void\n}\n");
}

#[test]
fn a_client_that_declares_nothing_gets_fixes_as_commands() {
    let mut editor = Editor::start(json!({ "capabilities": {} }));
    editor.open(&COUNT.replace("%square, 1", "%sqaure, 1"));
    let command = offered(&mut editor).remove(0);
    editor.request("workspace/executeCommand", command).unwrap();
    let asked = editor.expect("workspace/applyEdit");
    editor.apply(&asked["edit"]);
    assert_eq!(editor.text, COUNT);
}

#[test]
fn a_line_is_not_removed_for_a_mistake_that_its_twin_has_too() {
    let mut editor =
        Editor::with("define void @f(ptr %put) {\n  call void %put(i32 1\n  call void %put(i32 1\n  ret void\n}\n");
    let second = editor.errors().pop().unwrap();
    let params = json!({ "range": second["range"], "context": { "diagnostics": [], "only": ["quickfix"] } });
    let fixes = editor.ask("textDocument/codeAction", params).unwrap();
    assert_eq!(fixes.as_array().unwrap().iter().map(title).collect::<Vec<_>>(), ["Insert `)` after `1`"]);
}

#[test]
fn a_corrected_declaration_keeps_its_attributes_and_names() {
    assert_eq!(
        fixed("declare ptr @memchr(ptr nonnull %text, ptr noundef %byte, i64 %size)\n", "Declare it as"),
        "declare ptr @memchr(ptr nonnull %text, i32 noundef %byte, i64 %size)\n"
    );
}
