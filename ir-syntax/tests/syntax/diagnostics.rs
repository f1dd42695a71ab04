//! One mistake gives one error, on the text between `«` and `»`.

use ir_syntax::{Code, Diagnostic, Options, Severity, Snapshot};

use crate::{EVERYTHING, applied, parse, unmark};

#[track_caller]
fn one_error(code: Code, marked: &str) -> Diagnostic {
    let (text, spans) = unmark(marked);
    let errors: Vec<Diagnostic> = parse(text).diagnostics().into_iter().filter(Diagnostic::is_error).collect();
    assert_eq!(
        errors.iter().map(|error| (error.code, error.span)).collect::<Vec<_>>(),
        [(code, spans[0])],
        "{marked}\n{errors:#?}"
    );
    errors[0].clone()
}

#[track_caller]
fn in_body(code: Code, body: &str) -> Diagnostic {
    one_error(
        code,
        &format!("define i32 @f(i32 %a, ptr %p, i1 %c) {{\n{body}\n}}\ndefine i32 @g() {{\n  ret i32 0\n}}\n"),
    )
}

#[track_caller]
fn valid(text: impl AsRef<[u8]>) {
    assert_eq!(
        parse(text).diagnostics().into_iter().filter(|found| found.severity != Severity::Hint).collect::<Vec<_>>(),
        []
    );
}

#[test]
fn the_whole_language_is_accepted_however_it_is_saved() {
    valid(EVERYTHING);
    valid(EVERYTHING.replace('\n', "\r\n"));
    valid(EVERYTHING.replace('\n', "\r"));
    valid(EVERYTHING.replace("  ", "\t").trim_end());
    valid(EVERYTHING.lines().map(|line| line.split(';').next().unwrap()).collect::<Vec<_>>().join(" "));
    valid("");
    valid(b"; caf\xE9\n@s = constant [1 x i8] c\"\xE9\"");
}

#[test]
fn a_definition_inside_a_string_or_a_comment_is_none() {
    valid("module asm \"\ndefine void @f() {\n\"\n/*\ndefine void @f() {\n*/\ndefine void @f() { ret void }");
    valid("%size = type i64\n%two = type [2 x %size]\n@g = global %two [i64 1, %size 2]");
}

#[test]
fn a_broken_statement_still_defines_its_name() {
    in_body(Code::Syntax, "  %x = «ad» i32 %a, 1\n  ret i32 %x");
    in_body(Code::Syntax, "  %x = add i32 %a«,»\n  %y = add i32 %x, 1\n  ret i32 %y");
    in_body(Code::Syntax, "  %x = add i32 %a «1»\n  ret i32 %x");
    in_body(Code::Syntax, "  «%x» add i32 %a, 1\n  ret i32 %x");
    in_body(Code::Syntax, "  br label %next\n«next»\n  ret i32 0");
    in_body(Code::Syntax, "e:\n  br i1 %c, label %x «label» %x\nx:\n  %v = phi i32 [ 0, %e ], [ 0, %e ]\n  ret i32 %v");
    in_body(Code::Syntax, "  call i32 @g(«]»\n  %2 = add i32 %1, 1\n  ret i32 %2");
    in_body(Code::Syntax, "  %x = add «exact» i32 %a, 1\n  ret i32 %x");
    one_error(Code::Syntax, "define i32 @f(i32 %a «i32» %b) {\n  ret i32 %b\n}\n@user = global ptr @f");
    one_error(Code::Syntax, "@g = «globl» i32 0\n@user = global ptr @g");
    one_error(Code::Syntax, "%t = type { i32 «i8» }\n@g = global %t { i32 0, i8 0 }");
    one_error(Code::Syntax, "!0 = !{i32 1«,»\n!1 = !{!0}");
}

#[test]
fn an_unclosed_brace_quote_or_comment_costs_one_error() {
    one_error(Code::Syntax, "define void @f() {\n  ret «void»\ndefine void @g() {\n  call void @f()\n  ret void\n}");
    in_body(Code::Syntax, "  «}»\n  ret i32 0");
    one_error(
        Code::Syntax,
        "@s = constant [2 x i8] c«\"a\\00»\n@t = global ptr @s\nattributes #0 = { \"frame-pointer\"=\"all\" }\n",
    );
    one_error(Code::Syntax, "«/* note»\n@t = global i8 0\n");
}

#[test]
fn an_invisible_character_is_named() {
    assert!(in_body(Code::Syntax, "  ret«\u{A0}»i32 0").message.contains("no-break space"));
}

#[test]
fn names_are_defined_once_and_in_order() {
    let error =
        in_body(Code::UndefinedValue, "  %total = add i32 %a, 1\n  %x = add i32 «%totla», %totla\n  ret i32 %x");
    assert_eq!((error.related.len(), &error.fixes[0].title[..]), (1, "Change to `%total`"));
    in_body(Code::UndefinedLabel, "  br label «%nowhere»");
    in_body(Code::UndefinedGlobal, "  %x = call i32 «@h»()\n  %y = call i32 @h()\n  ret i32 %x");
    in_body(Code::UndefinedType, "  %x = alloca «%t»\n  ret i32 0");
    in_body(Code::UndefinedMetadata, "  ret i32 0, !note «!3»");
    one_error(Code::UndefinedComdat, "@g = global i8 0, «comdat»");
    one_error(Code::UndefinedLabel, "@g = global ptr blockaddress(@f, «%b»)\ndefine void @f() { ret void }");
    assert_eq!(in_body(Code::DuplicateName, "  «%a» = add i32 1, 1\n  ret i32 %a").related.len(), 1);
    one_error(Code::DuplicateName, "@g = global i8 0\ndeclare void «@g»()");
    in_body(Code::Numbering, "  %5 = add i32 %a, 1\n  «%2» = add i32 %5, 1\n  %3 = add i32 %2, 1\n  ret i32 %3");
    in_body(Code::NamedVoid, "  «%x» = store i32 0, ptr %p\n  ret i32 0");
}

#[test]
fn operands_have_the_right_types() {
    in_body(Code::TypeMismatch, "  %x = add i64 «%a», %a\n  ret i32 0");
    in_body(Code::TypeMismatch, "  ret i64 «0»");
    in_body(Code::InvalidOperand, "  %x = fadd i32 «%a», %a\n  ret i32 0");
    in_body(Code::InvalidOperand, "  br i32 «%a», label %x, label %x\nx:\n  ret i32 0");
    in_body(Code::InvalidCast, "  «%x = zext i32 %a to i8»\n  ret i32 0");
    in_body(Code::InvalidIndex, "  %x = getelementptr { i8 }, ptr %p, i64 0, i32 «1»\n  ret i32 0");
    in_body(Code::InvalidAlignment, "  %x = load i32, ptr %p, align «3»\n  ret i32 0");
    in_body(Code::CallArguments, "  %x = call i32 () @g(i32 «1»)\n  ret i32 0");
    one_error(Code::InvalidConstant, "@g = global [3 x i8] «c\"ab\"»");
    one_error(Code::InvalidType, "@g = external global [2 x «void»]");
    one_error(Code::InvalidMetadata, "!0 = !DIFile(«filenam»: \"a\", directory: \"\")");
    let (text, _) = unmark("@g = global double «1»");
    assert_eq!(
        applied(&text, &one_error(Code::InvalidConstant, "@g = global double «1»").fixes[0].edits),
        "@g = global double 1.0"
    );
}

#[test]
fn control_flow_is_sound() {
    let diamond =
        |join: &str| format!("e:\n  br i1 %c, label %l, label %j\nl:\n  %v = add i32 %a, 1\n  br label %j\nj:\n{join}");
    in_body(Code::MissingTerminator, "  «%x = add i32 %a, 1»\nnext:\n  ret i32 %x");
    in_body(Code::BranchToEntry, "e:\n  br label «%e»");
    in_body(Code::DuplicateCase, "  switch i32 %a, label %x [ i32 1, label %x i32 «1», label %x ]\nx:\n  ret i32 0");
    in_body(Code::PhiPredecessors, &diamond("  «%r = phi i32 [ %v, %l ]»\n  %s = phi i32 [ %v, %l ]\n  ret i32 %r"));
    in_body(Code::PhiPredecessors, &diamond("  %r = phi i32 [ %v, %l ], [ 0, %e ], [ 0, «%j» ]\n  ret i32 %r"));
    in_body(Code::PhiPosition, &diamond("  %n = add i32 1, 1\n  «%r = phi i32 [ %v, %l ], [ 0, %e ]»\n  ret i32 %r"));
    in_body(Code::Dominance, &diamond("  %r = phi i32 [ 0, %l ], [ «%v», %e ]\n  ret i32 %r"));
    in_body(Code::Dominance, "  %x = add i32 «%x», 1\n  ret i32 %x");
    assert!(in_body(Code::Dominance, &diamond("  ret i32 «%v»")).message.contains("`%e → %j`"));
    valid("define void @f() {\n  ret void\ndead:\n  %x = add i32 %x, 1\n  ret void\n}");
}

#[test]
fn syntax_of_another_version_is_an_error_only_if_a_version_is_set() {
    let severities = |text: &str, version| {
        let mut options = Options::default();
        options.llvm_version = version;
        Snapshot::parse(text, options).diagnostics().iter().map(|found| found.severity).collect::<Vec<_>>()
    };
    let inexact = "@g = global float 0.1\n";
    assert_eq!(severities(inexact, None), [Severity::Warning]);
    assert_eq!(severities(inexact, Some(22)), [Severity::Error]);
    assert_eq!(severities(inexact, Some(23)), []);
    assert_eq!(severities(&format!("{inexact}!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version 23.1.0\"}}"), None), []);
}

#[test]
fn huge_and_deep_things_cost_only_their_text() {
    valid("@a = global i8388608 -1\n@b = global [4294967296 x i64] zeroinitializer\n!0 = !{!1}\n!1 = !{!0}");
    valid((1..20_000).fold("%t0 = type { i8 }\n@g = external global %t19999\n".to_owned(), |text, n| {
        text + &format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1)
    }));
    for (start, open) in [("@g = external global ", "[1 x "), ("!0 = ", "!{"), ("@g = global i8 ", "add (i8 ")] {
        let codes: Vec<Code> =
            parse(start.to_owned() + &open.repeat(100_000)).diagnostics().iter().map(|found| found.code).collect();
        assert_eq!(codes, [Code::Limit]);
    }
}

#[test]
fn a_character_that_cuts_a_name_short_is_named() {
    for (statement, words) in [("%a\u{a0}= add i8 1, 1", "no-break space"), ("%naïve = add i8 1, 1", "U+00EF")] {
        let found = crate::parse(format!("define void @f() {{\n  {statement}\n  ret void\n}}\n")).diagnostics();
        assert!(found.len() == 1 && found[0].message.contains(words), "{found:?}");
    }
}
