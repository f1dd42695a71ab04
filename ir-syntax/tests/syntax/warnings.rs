//! Each warning stands on the text between `«` and `»`, and there are no others.

use ir_syntax::{Code, Diagnostic, Options, Snapshot};

use crate::unmark;

const AROUND: &str = r#"
%pair = type { i32, i32 }
%buffer = type { [4 x i32], i32, [1 x i32] }
declare ptr @malloc(i64)
declare ptr @_Znwm(i64)
declare void @free(ptr)
declare ptr @memset(ptr, i32, i64)
declare ptr @strcpy(ptr, ptr)
declare i32 @printf(ptr, ...)
declare i32 @scanf(ptr, ...)
declare void @take(i64, i64)
@word = constant [5 x i8] c"word\00"
@two = constant [6 x i8] c"%d %s\00"
@skipping = constant [12 x i8] c"%*d%lf%[]a]\00"
"#;

#[track_caller]
fn in_module(code: Code, marked: &str) -> Vec<Diagnostic> {
    let (text, spans) = unmark(marked);
    let mut options = Options::default();
    options.lints = true;
    let found = Snapshot::parse(text, options).diagnostics();
    let places: Vec<_> = found.iter().map(|warning| (warning.code, warning.span)).collect();
    assert_eq!(places, spans.iter().map(|&span| (code, span)).collect::<Vec<_>>(), "{marked}\n{found:#?}");
    found
}

#[track_caller]
fn in_body(code: Code, body: &str) -> Vec<Diagnostic> {
    in_module(code, &format!("{AROUND}define void @f(i32 %n, ptr %p, i1 %c) {{\nentry: {body}\nret void }}"))
}

#[test]
fn a_field_or_a_part_that_nothing_stores_is_uninitialized() {
    let second = "%s = alloca %pair store i32 1, ptr %s %y = getelementptr %pair, ptr %s, i32 0, i32 1";
    in_body(Code::Uninitialized, &format!("{second} %v = load i32, ptr «%y»"));
    in_body(Code::Uninitialized, &format!("{second} %v = load i32, ptr %s %w = load %pair, ptr %s"));
    in_body(Code::Uninitialized, &format!("{second} store ptr %y, ptr %p %v = load i32, ptr %y"));
    in_body(Code::Uninitialized, "%s = alloca i64 store i32 1, ptr %s %v = load i64, ptr «%s»");
    in_body(Code::Uninitialized, "%s = alloca double store i64 1, ptr %s %v = load double, ptr %s");
    in_body(
        Code::Uninitialized,
        "%s = alloca [2 x i8] %e = getelementptr i8, ptr %s, i32 %n store i8 1, ptr %e %v = load i8, ptr %s",
    );
}

#[test]
fn the_first_read_of_an_unwritten_slot_is_shown_with_its_path() {
    let found = in_body(
        Code::MaybeUninitialized,
        "%s = alloca i32 br label %test
         test: br i1 %c, label %body, label %done
         body: %a = load i32, ptr «%s» store i32 %a, ptr %s br label %test
         done: %b = load i32, ptr %s",
    );
    assert!(found[0].message.contains("`%entry → %test → %body`"), "{found:?}");
}

#[test]
fn allocations_copies_and_inner_arrays_have_bounds() {
    let check = |body| in_body(Code::OutOfBounds, body);
    check("%h = call ptr @malloc(i64 4) store i32 1, ptr %h store i64 1, ptr «%h»");
    check("%h = call ptr @malloc(i64 4) nobuiltin store i64 1, ptr %h");
    check("%s = alloca [4 x i8] call void @llvm.memcpy.p0.p0.i64(ptr «%s», ptr «@word», i64 6, i1 false)");
    check("%s = alloca [4 x i8] call ptr @memset(ptr %s, i32 0, i64 4) call ptr @strcpy(ptr «%s», ptr @word)");
    check("%e = getelementptr %buffer, ptr %p, i32 0, i32 0, i32 4 store i32 1, ptr «%e»");
    check("%e = getelementptr %buffer, ptr %p, i32 0, i32 2, i32 4 store i32 1, ptr %e");
}

#[test]
fn an_index_wraps_at_the_pointers_width() {
    let body = "define void @f() { %s = alloca i8 %e = getelementptr i8, ptr %s, i64 4294967296 store i8 0, ptr";
    in_module(Code::OutOfBounds, &format!("target datalayout = \"p:32:32\" {body} %e ret void }}"));
    in_module(Code::OutOfBounds, &format!("{body} «%e» ret void }}"));
}

#[test]
fn a_loop_with_constant_bounds_stays_inside() {
    let with_phi = |start: i32, step: i32, test: &str, pointer: &str| {
        let body = format!(
            "%a = alloca [8 x i32] br label %l
             l: %i = phi i32 [ {start}, %entry ], [ %j, %l ] %e = getelementptr i32, ptr %a, i32 %i
             store i32 0, ptr {pointer} %j = add i32 %i, {step} %k = icmp {test} br i1 %k, label %l, label %x x:"
        );
        in_body(Code::OutOfBounds, &body);
    };
    with_phi(0, 1, "sle i32 %j, 8", "«%e»");
    with_phi(0, 1, "slt i32 %j, 8", "%e");
    with_phi(0, 1, "slt i32 %i, 8", "«%e»");
    with_phi(1, 3, "slt i32 %j, 10", "%e");
    with_phi(8, -1, "sgt i32 %j, 0", "«%e»");
    with_phi(7, -1, "sge i32 %j, 0", "%e");
    let with_slot = |predicate: &str, other_way: &str, pointer: &str| {
        let body = format!(
            "%a = alloca [8 x i32] %i = alloca i32 store i32 0, ptr %i br label %test
             test: %t = load i32, ptr %i %k = icmp {predicate} i32 %t, 8 br i1 %k, label %body, label %x
             body: %u = load i32, ptr %i %e = getelementptr i32, ptr %a, i32 %u store i32 0, ptr {pointer}
             br i1 %c, label %step, label {other_way}
             step: %v = load i32, ptr %i %j = add i32 %v, 1 store i32 %j, ptr %i br label %test x:"
        );
        in_body(Code::OutOfBounds, &body);
    };
    with_slot("sle", "%step", "«%e»");
    with_slot("slt", "%step", "%e");
    with_slot("sle", "%x", "%e");
}

#[test]
fn only_its_own_allocator_takes_memory_back() {
    let check = |body| in_body(Code::InvalidFree, body);
    check("%s = alloca i8 call void @free(ptr «%s») call void @free(ptr «@word») call void @free(ptr %p)");
    check("%h = call ptr @malloc(i64 4) %e = getelementptr i8, ptr %h, i32 1 call void @free(ptr «%e»)");
    check("%h = call ptr @_Znwm(i64 4) call void @free(ptr «%h») %m = call ptr @malloc(i64 4) call void @free(ptr %m)");
}

#[test]
fn constants_overflow_only_under_a_flag_or_in_a_division() {
    in_body(Code::Overflow, "«%a = add nsw i8 127, 1» %b = add i8 127, 1 %d = add nuw i8 127, 1");
    in_body(Code::Overflow, "«%a = sub nuw i8 0, 1» «%b = shl nsw i8 1, 7» «%d = sdiv i8 -128, -1»");
}

#[test]
fn each_argument_that_disagrees_is_marked() {
    in_body(Code::PrintfFormat, "call i32 (ptr, ...) @printf(ptr @two, i64 «1», double «1.0»)");
    in_body(Code::PrintfFormat, "call i32 (ptr, ...) @scanf(ptr @two, i32 «%n», ptr %p)");
    in_body(Code::OutOfBounds, "%s = alloca float call i32 (ptr, ...) @scanf(ptr @skipping, ptr «%s», ptr %p)");
    in_body(Code::CallMismatch, "call void @take(i32 «1», i8 «2») call void «@take»(i64 1)");
}

#[test]
fn every_location_belongs_to_its_function() {
    in_module(
        Code::InvalidDebugInfo,
        r#"define void @f() !dbg !0 {
          call void @f(), !dbg !3
          call void @f(), !dbg !4
          «call void @f(), !dbg !5»
          ret void, !dbg !3
        }
        !0 = distinct !DISubprogram(name: "f", unit: !6)
        !1 = distinct !DISubprogram(name: "g", unit: !6)
        !2 = !DILexicalBlock(scope: !1)
        !3 = !DILocation(scope: !0)
        !4 = !DILocation(scope: !2, inlinedAt: !3)
        !5 = !DILocation(scope: !2)
        !6 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a", directory: ""))"#,
    );
}

#[test]
fn a_compiler_is_known_without_its_name() {
    let is_generated = |text: &str| crate::parse(text).modules()[0].is_compiler_output();
    let tuned = r#"define void @f() #0 { ret void } attributes #0 = { "target-cpu"="x86-64" }"#;
    assert!(is_generated(&format!("source_filename = \"main\" {tuned}")));
    assert!(!is_generated(tuned));
    assert!(!is_generated("source_filename = \"main\" define void @f() { ret void }"));
}

#[test]
fn a_trusted_compiler_is_spared_what_is_normal_for_it_unless_a_comment_may_ask() {
    const IDENT: &str = "!llvm.ident = !{!0}\n!0 = !{!\"some compiler\"}\n";
    let function = |comment: &str| {
        format!(
            "define i8 @f() {{\n%s = alloca i8\n%v = load i8, ptr %s {comment}\n%q = udiv i8 %v, 0\nret i8 %q\n}}\n"
        )
    };
    let codes = |snapshot: &Snapshot| snapshot.diagnostics().iter().map(|found| found.code).collect::<Vec<_>>();
    let mut options = Options::default();
    (options.lints, options.trusts_compilers) = (true, true);
    let (all, by_hand) = ([Code::Uninitialized, Code::DivisionByZero], Snapshot::parse(function(""), options));
    assert_eq!(codes(&by_hand), all);
    let compiled = by_hand.edit(&[ir_syntax::TextEdit::insert(by_hand.len(), IDENT)]);
    assert_eq!(codes(&compiled), [Code::DivisionByZero]);
    assert_eq!(codes(&Snapshot::parse(function("; irlsp: warn(uninitialized)") + IDENT, options)), all);
}
