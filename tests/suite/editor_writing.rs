//! Completion, signature help, rename and formatting.

use harness::{Editor, optional_tool, run};
use serde_json::{Value, json};

/// A diamond, with `line` typed in its last block.
fn typing(line: &str) -> Editor {
    Editor::with(&format!(
        "%pair = type {{ i32, i32 }}\n@count = global i32 0\ndeclare i32 @get(ptr, i64)\ndefine i32 @f(i32 %a, i64 %wide, i1 %c) {{\nentry:\n  \
         %b = add i32 %a, 1\n  br i1 %c, label %left, label %join\nleft:\n  %only.left = add i32 %a, 2\n  br label %join\njoin:\n  {}\n  \
         %later = add i32 %a, 3\n  ret i32 %later\n}}\n",
        line.replace('|', "")
    ))
}

fn complete(line: &str) -> (Editor, Vec<Value>) {
    let mut editor = typing(line);
    let list = editor.ask_at("textDocument/completion", &format!("join:\n  {line}"), json!({})).unwrap();
    (editor, list["items"].as_array().unwrap().clone())
}

fn labels(line: &str) -> Vec<String> {
    complete(line).1.iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn values_are_of_the_right_type_and_dominate_the_cursor() {
    assert_eq!(labels("%x = add nsw i32 %|"), ["%b", "%a"]);
    assert_eq!(labels("%x = icmp slt i64 1, %|"), ["%wide"]);
    assert_eq!(labels("%x = call i32 @get(ptr align 4 @|"), ["@count", "@get", "@f"]);
    assert_eq!(labels("br i1 |"), ["%c", "true", "false", "poison", "undef"]);
}

#[test]
fn labels_words_and_types_come_where_they_fit() {
    assert_eq!(labels("br label %|"), ["%left", "%join"]);
    assert_eq!(labels("%x = phi i32 [ 0, |"), ["%entry", "%left"]);
    assert_eq!(labels("%x = icmp sl|"), ["slt", "sle"]);
    assert_eq!(labels("%x = add nsw |")[..2], ["nuw", "i32"]);
    assert_eq!(labels("%x = alloca %|"), ["%pair"]);
    assert_eq!(labels("call i32 @get(ptr null, i64 0) nounw|"), ["nounwind"]);
    assert_eq!(labels("; add i32 %|"), [] as [&str; 0]);
}

#[test]
fn a_whole_phi_has_an_entry_for_each_predecessor() {
    assert_eq!(complete("%x = ph|").1[0]["textEdit"]["newText"], "phi i32 [ poison, %entry ], [ poison, %left ]");
    assert_eq!(complete("%x = phi i32 |").1[0]["textEdit"]["newText"], "[ %b, %entry ], [ %only.left, %left ]");
}

#[test]
fn an_intrinsic_comes_with_its_declaration() {
    let (mut editor, items) = complete("%x = call i32 @llvm.smax|(i32 %a, i32 0)");
    editor.apply(&json!([items[0]["textEdit"], items[0]["additionalTextEdits"][0]]));
    assert!(
        editor.text.ends_with("}\n\ndeclare i32 @llvm.smax.i32(i32, i32)\n") && editor.errors().is_empty(),
        "{}",
        editor.text
    );
}

#[test]
fn llvm_accepts_every_offered_declaration() {
    let Some(mut assembler) = optional_tool("llvm-as-22") else { return };
    let mut module = String::new();
    for result in ["void", "i1", "i32", "double", "ptr", "{ i64, i1 }"] {
        for item in complete(&format!("call {result} @llvm.|")).1 {
            module += &format!("{}\n", item["detail"].as_str().unwrap());
        }
    }
    assert!(module.contains("@llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"));
    run(assembler.arg("-disable-output"), module).success();
}

#[test]
fn a_targets_intrinsics_come_with_its_prefix() {
    let is_wanted = |item: &Value| item["label"] == "@llvm.x86.sse2.pmovmskb.128";
    assert!(!complete("call i32 @llvm.|").1.iter().any(is_wanted));
    let item = complete("call i32 @llvm.x86.sse2|").1.into_iter().find(is_wanted).unwrap();
    assert_eq!(item["detail"], "declare i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8>)");
    let documentation = item["documentation"].to_string();
    assert!(documentation.contains("the target `x86`") && documentation.contains("memory(none)"), "{documentation}");
}

#[test]
fn signature_help_follows_the_commas() {
    let help = typing("%x = call i32 @get(ptr getelementptr (i8, ptr null, i64 1), |")
        .ask_at("textDocument/signatureHelp", "i64 1), |", json!({}))
        .unwrap();
    assert_eq!((&help["signatures"][0]["label"], &help["activeParameter"]), (&json!("i32 @get(ptr, i64)"), &json!(1)));
}

fn renamed(text: &str, name: &str) -> Result<String, String> {
    let mut editor = Editor::with(&text.replace('|', ""));
    let edit = editor
        .ask_at("textDocument/rename", text, json!({ "newName": name }))
        .map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    editor.apply(&edit);
    assert_eq!(editor.errors(), [] as [Value; 0], "{}", editor.text);
    Ok(editor.text.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[test]
fn a_number_becomes_a_name_and_the_rest_close_up() {
    let text = "define i32 @f(i32) {\n  %|2 = add i32 %0, 1\n  br label %3\n3: ; preds = %1\n  ret i32 %2\n}";
    assert_eq!(
        renamed(text, "%sum").unwrap(),
        "define i32 @f(i32) { %sum = add i32 %0, 1 br label %2 2: ; preds = %1 ret i32 %sum }"
    );
    assert_eq!(
        renamed("@|0 = global ptr @1\n@1 = global ptr @0", "head").unwrap(),
        "@head = global ptr @0 @0 = global ptr @head"
    );
}

#[test]
fn a_new_name_is_quoted_where_needed_and_a_clash_is_refused() {
    let text = "define void @f(i8 %taken) {\nen|try:\n  br label %b\nb: ; preds = %entry\n  ret void\n}";
    assert_eq!(
        renamed(text, "a \"b\"").unwrap(),
        r#"define void @f(i8 %taken) { "a \22b\22": br label %b b: ; preds = %"a \22b\22" ret void }"#
    );
    assert_eq!(renamed(text, "taken").unwrap_err(), "this function already has `%taken`");
    assert_eq!(renamed("@|a = global ptr @b\n@b = global i8 0", "b").unwrap_err(), "this module already has `@b`");
}

#[test]
fn a_renamed_global_stays_in_its_comdat() {
    assert_eq!(
        renamed("$g = comdat any\n@|g = global i8 0, comdat", "h").unwrap(),
        "$g = comdat any @h = global i8 0, comdat($g)"
    );
    assert_eq!(
        renamed("$|g = comdat any\n@g = global i8 0, comdat", "h").unwrap(),
        "$h = comdat any @g = global i8 0, comdat($h)"
    );
}

#[test]
fn a_range_is_formatted_alone() {
    let mut editor = Editor::with("@a=global i8 0\n\n@b=global  i8 0\n");
    let range = json!({ "start": editor.position("@b"), "end": editor.position("  i8 0|") });
    let edits = editor
        .ask(
            "textDocument/rangeFormatting",
            json!({ "range": range, "options": { "tabSize": 2, "insertSpaces": true } }),
        )
        .unwrap();
    editor.apply(&edits);
    assert_eq!(editor.text, "@a=global i8 0\n\n@b = global i8 0\n");
}

#[test]
fn ret_tail_and_a_loops_phi_are_completed() {
    assert_eq!(complete("ret|").1[0]["textEdit"]["newText"], "ret i32 ");
    assert_eq!((labels("ret |"), labels("tail |")), (vec!["i32".to_owned()], vec!["call".to_owned()]));
    let mut editor = Editor::with(
        "define void @f() {\nentry:\n  br label %loop\nloop:\n  %i = phi i8 [ 0, %entry ], [ 1, %\nlatch:\n}\n",
    );
    let list = editor.ask_at("textDocument/completion", "[ 1, %|", json!({})).unwrap();
    assert_eq!(
        list["items"].as_array().unwrap().iter().map(|item| &item["label"]).collect::<Vec<_>>(),
        ["%entry", "%loop", "%latch"]
    );
}

#[test]
fn a_c_function_is_completed_with_its_declaration_and_whole_type() {
    let (mut editor, items) = complete("%x = call i32 @printf|(ptr @count, i32 %a)");
    let item = items.iter().find(|item| item["label"] == "@printf").unwrap();
    editor.apply(&json!([item["additionalTextEdits"][0], item["textEdit"], item["additionalTextEdits"][1]]));
    assert!(
        editor.text.contains("call i32 (ptr, ...) @printf(")
            && editor.text.ends_with("declare i32 @printf(ptr, ...)\n")
    );
    assert!(editor.diagnostics().iter().all(|found| found["severity"] == 4), "{}", editor.text);
}

#[test]
fn of_two_definitions_the_one_at_the_cursor_is_renamed() {
    for (text, expected) in [
        ("%x = add i8 1, 1\n%|x = mul i8 %x, 2\nret i8 %x", "%x = add i8 1, 1 %y = mul i8 %x, 2 ret i8 %y"),
        ("%|x = add i8 1, 1\n%x = mul i8 %x, 2\nret i8 %x", "%y = add i8 1, 1 %x = mul i8 %y, 2 ret i8 %x"),
        ("%1 = add i8 1, 1\n%|1 = mul i8 %1, 2\nret i8 %1", "%1 = add i8 1, 1 %y = mul i8 %1, 2 ret i8 %y"),
    ] {
        assert_eq!(
            renamed(&format!("define i8 @f() {{\n{text}\n}}"), "y").unwrap(),
            format!("define i8 @f() {{ {expected} }}")
        );
    }
    let twice = "define void @f() {\nret void\n}\ndefine void @|f() {\ncall void @f()\nret void\n}\n@p = global ptr @f";
    assert_eq!(
        renamed(twice, "g").unwrap(),
        "define void @f() { ret void } define void @g() { call void @g() ret void } @p = global ptr @f"
    );
}

#[test]
fn formatting_says_what_it_skipped() {
    let mut editor = Editor::with("define i8 @f(i8 %a){\n%x=add i8 %a 1\nret i8 %x\n}\n");
    editor.ask("textDocument/formatting", json!({ "options": { "tabSize": 2, "insertSpaces": true } })).unwrap();
    assert!(editor.told().starts_with("Formatting skipped `@f`, because of line 2"));
}
