//! Each code's example, warning levels, files as people have them, and the formats for CI.

use std::path::Path;

use harness::{Editor, Scratch, irlsp, optional_tool, run};
use serde_json::{Value, json};

fn codes(arguments: &[&str], text: impl AsRef<[u8]>) -> Vec<String> {
    let report = irlsp(["--check", "--format", "json", "-"].iter().chain(arguments), text).json();
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| format!("{}[{}]", found["severity"].as_str().unwrap(), found["code"].as_str().unwrap()))
        .collect()
}

#[test]
fn each_example_in_the_docs_gives_its_code_and_llvms_verdict() {
    let page = irlsp(["explain"], "").success();
    assert!(
        page == std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/diagnostics.md")).unwrap(),
        "run `irlsp explain > docs/diagnostics.md`"
    );
    let sarif: Value = serde_json::from_str(&irlsp(["--check", "--format", "sarif", "-"], "").success()).unwrap();
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        let code = rule["id"].as_str().unwrap();
        let section = irlsp(["explain", code], "").success();
        assert!(section.len() > 20, "`{code}` is not explained");
        let Some(example) =
            section.split_once("```llvm\n").and_then(|(_, rest)| rest.split_once("```")).map(|(example, _)| example)
        else {
            continue;
        };
        let is_error = page.find(&format!("### {code}\n")) < page.find("## Warnings");
        if page.find(&format!("### {code}\n")) > page.find("## Hints") {
            let published = Editor::with(example).expect("textDocument/publishDiagnostics");
            assert_eq!(
                (&published["diagnostics"][0]["code"], &published["diagnostics"][0]["tags"]),
                (&json!(code), &json!([1]))
            );
        } else {
            assert_eq!(
                codes(&["--llvm-version", "22"], example),
                [format!("{}[{code}]", if is_error { "error" } else { "warning" })],
                "{example}"
            );
        }
        if let Some(mut assembler) = optional_tool("llvm-as-22") {
            assert_eq!(run(assembler.arg("-disable-output"), example).status != Some(0), is_error, "{example}");
        }
    }
}

#[test]
fn the_version_table_agrees_with_llvm_22() {
    let Some(_) = optional_tool("llvm-as-22") else { return };
    for text in [
        "@g = global i8* null",
        "@g = global i32 mul (i32 1, i32 2)",
        "@g = global i32 add (i32 1, i32 2)",
        "@g = global b8 0",
        "@g = global float +inf",
        "@g = external global x86_mmx",
        "declare void @f(ptr dead_on_return(8))",
        "declare void @f(ptr dead_on_return)",
        "declare void @f() noipa",
        "declare void @f() memory(errnomem: read)",
        "/* c */",
        "@g = global x86_fp80 1.5",
        "declare webkit_jscc void @f()",
    ] {
        let theirs = run(optional_tool("llvm-as-22").unwrap().arg("-disable-output"), text).status;
        assert_eq!(irlsp(["--check", "--llvm-version", "22", "-"], text).status, theirs, "{text}");
    }
}

#[test]
fn a_warning_is_allowed_or_denied_by_a_comment_a_setting_or_a_run_line() {
    let text = "@a = global i8 300\n";
    assert_eq!(codes(&[], text), ["warning[literal-too-large]"]);
    assert_eq!(irlsp(["--check", "--deny-warnings", "-"], text).status, Some(1));
    assert_eq!(
        codes(
            &[],
            "@a = global i8 255\n@b = global i8 -128\n@c = global i8 300 ; irlsp: allow(void-main, literal-too-large)"
        ),
        [] as [&str; 0]
    );
    assert_eq!(codes(&[], format!("; RUN: opt < %s\n{text}")), [] as [&str; 0]);
    let scratch = Scratch::default();
    scratch.write("a.ll", format!("; RUN: opt < %s\n{text}"));
    scratch.write("irlsp.toml", "[warnings]\nliteral-too-large = \"deny\"");
    assert!(
        scratch
            .irlsp(["--check", "--format", "short", "a.ll"])
            .stdout
            .starts_with("a.ll:2:16: error[literal-too-large]")
    );
}

#[test]
fn code_that_a_constant_branch_avoids_gets_no_warning() {
    let guarded = |condition| {
        format!(
            "define i32 @f(i32 %x) {{\n  br i1 {condition}, label %shift, label %done\nshift:\n  \
             %y = shl i32 %x, 32\n  ret i32 %y\ndone:\n  ret i32 0\n}}\n"
        )
    };
    assert!(codes(&[], guarded("false")).is_empty());
    assert!(codes(&[], guarded("true")).concat().contains("oversized-shift"));
}

#[test]
fn a_byte_order_mark_is_one_error() {
    assert_eq!(codes(&[], "\u{FEFF}@a = global ptr @b\n"), ["error[byte-order-mark]", "error[undefined-global]"]);
    let utf16: Vec<u8> = "\u{FEFF}@a = global i8 0\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(codes(&[], utf16), ["error[byte-order-mark]"]);
}

#[test]
fn each_part_of_a_split_test_is_a_module_and_its_errors_may_be_expected() {
    let test = "; RUN: split-file %s %t\n; RUN: not llvm-as %t/b.ll\n;--- a.ll\n@g = global i8 0\n;--- notes.txt\nno IR\n;--- b.ll\n@g = global ptr @h\n";
    let finished = irlsp(["--check", "--format", "short", "-"], test);
    assert!(
        finished.status == Some(1)
            && finished.stdout.starts_with("<stdin>:8:17:")
            && finished.stdout.ends_with("(expected by a RUN line)\n"),
        "{finished:#?}"
    );
    assert_eq!(irlsp(["--check", "--allow-expected", "-"], test).success(), "");
    let continued = test.replace("llvm-as %t", "llvm-as \\\n; RUN:   %t");
    assert_eq!(irlsp(["--check", "--allow-expected", "-"], continued).success(), "");
    let other_part = test.replace("i8 0", "i8 @x");
    assert_eq!(irlsp(["--check", "--allow-expected", "-"], other_part).status, Some(1));
}

#[test]
fn the_old_star_after_a_callees_type_is_named() {
    let module =
        "declare i32 @show(i8*, ...)\ndefine void @f() {\n  call i32 (i8*, ...)* @show(i8* null)\n  ret void\n}\n";
    let report = irlsp(["--check", "--format", "short", "-"], module).success();
    assert!(report.starts_with("<stdin>:3:22: warning[old-syntax]"), "{report}");
}

#[test]
fn ci_formats_keep_a_users_text_as_text() {
    let scratch = Scratch::default();
    scratch.write("a,b 1.ll", "@g = global ptr @\"100%\\0A::x\"");
    scratch.write("vendor/bad.ll", "oops");
    scratch.write("build/bad.ll", "oops");
    scratch.write(".gitignore", "build\n");
    let check = |format| scratch.irlsp(["--check", "--format", format, "--exclude", "vendor", "."]).stdout;
    let message = "`@\"100%25\\0A::x\"` is neither defined nor declared in this module";
    assert_eq!(
        check("github"),
        format!("::error file=a%2Cb 1.ll,line=1,endLine=1,col=17,endColumn=30,title=undefined-global::{message}\n")
    );
    let log: Value = serde_json::from_str(&check("sarif")).unwrap();
    assert_eq!(
        log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%201.ll"
    );
}

#[test]
fn one_action_upgrades_every_typed_pointer() {
    let mut editor = Editor::with("%node = type { %node*, i32 (i8**)* }\n@g = global i8 addrspace(1)* null ; i8*\n");
    editor.run_action("@g", "Upgrade old syntax");
    assert_eq!(editor.text, "%node = type { ptr, ptr }\n@g = global ptr addrspace(1) null ; i8*\n");
}

#[test]
fn each_mistake_gives_one_error_that_names_it() {
    let function = |body: &str| {
        format!("declare i32 @g(i32)\ndefine void @f(i32 %a) {{\n  {body}\nb:\n  ret void\n}}\n!0 = !{{}}\n")
    };
    for (body, expected) in [
        ("br %b", &["expected `label` before `%b`"][..]),
        ("call i32 @g(%a)\n  br label %b", &["expected a type before `%a`"]),
        ("br label %b !note !0", &["expected `,` before `!note`"]),
        (
            "%x = load i32, ptr %a\n  store i8 0, ptr %a\n  br i1 %a, label %b, label %b",
            &["used as `ptr`", "used as `i1`"],
        ),
    ] {
        let errors = Editor::with(&function(body)).errors();
        let says = |(error, words): (&Value, &&str)| error["message"].as_str().unwrap().contains(words);
        assert!(errors.len() == expected.len() && errors.iter().zip(expected).all(says), "{errors:#?}");
    }
}

#[test]
fn sarif_has_file_uris_plain_brackets_and_what_could_not_be_read() {
    let scratch = Scratch::default();
    let path = scratch.write("a b.ll", "@g = global [2 x i8] c\"abc\"");
    let finished = scratch.irlsp(["--check", "--format", "sarif", path.to_str().unwrap(), "absent.ll"]);
    let run = serde_json::from_str::<Value>(&finished.stdout).unwrap()["runs"][0].take();
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        harness::file_uri(&path)
    );
    assert!(run["results"][0]["message"]["text"].as_str().unwrap().contains("`[2 x i8]`"), "{run}");
    let invocation = &run["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert!(invocation["toolExecutionNotifications"][0]["message"]["text"].as_str().unwrap().contains("absent.ll"));
}

#[test]
fn utf16_gets_the_same_advice_everywhere() {
    let utf16 = |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let scratch = Scratch::default();
    scratch.write("a.ll", utf16("@a=global i8 0"));
    let finished = scratch.irlsp(["fmt", "--check", "a.ll"]);
    finished.assert_says(1, "save it as UTF-8");
    scratch.write("irlsp.toml", utf16("llvm-version = 22"));
    let finished = scratch.irlsp(["--check", "a.ll"]);
    finished.assert_says(2, "save it as UTF-8");
}
