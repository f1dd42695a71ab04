//! `irlsp dap`

use harness::{Adapter, Scratch};
use serde_json::json;

/// It runs long enough for many checkpoints, and prints three times.
const COUNTER: &str = r#"@sum = global i64 0
@format = constant [4 x i8] c"%d \00"
declare i32 @printf(ptr, ...)
define void @add(i32 %n) {
  %old = load i64, ptr @sum
  %wide = zext i32 %n to i64
  %new = add i64 %old, %wide
  store i64 %new, ptr @sum
  ret void
}
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  call void @add(i32 %i)
  %rest = urem i32 %i, 20000
  %quiet = icmp ne i32 %rest, 0
  br i1 %quiet, label %step, label %print
print:
  call i32 (ptr, ...) @printf(ptr @format, i32 %i)
  br label %step
step:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 60000
  br i1 %more, label %loop, label %done
done:
  ret i32 7
}
"#;

fn at_entry(text: &str) -> Adapter {
    let mut adapter = Adapter::launch(text, json!({ "stopOnEntry": true })).unwrap();
    assert!(adapter.go("configurationDone").starts_with("entry"));
    adapter
}

#[test]
fn going_back_crosses_checkpoints_and_prints_nothing_twice() {
    let mut adapter = at_entry(COUNTER);
    adapter.break_at("ret i32 7", "");
    assert_eq!(adapter.go("continue"), "breakpoint: ret i32 7");
    for turn in [59_999u64, 31_234, 2] {
        adapter.break_at("%wide =", &format!("%n == {turn}"));
        assert_eq!(adapter.go("reverseContinue"), "breakpoint: %wide = zext i32 %n to i64");
        assert_eq!(adapter.evaluate("*@sum"), (turn * (turn - 1) / 2).to_string());
        assert_eq!(adapter.evaluate("%new"), "`%new` has no value yet");
    }
    assert_eq!(adapter.go("stepBack"), "step: %old = load i64, ptr @sum");
    assert_eq!(adapter.go("stepBack"), "step: call void @add(i32 %i)");
    assert_eq!(adapter.go("reverseContinue"), "entry: br label %loop");
    assert_eq!(adapter.go("stepBack"), "entry: br label %loop");
    adapter.break_at("%wide =", "false");
    assert_eq!(adapter.go("continue"), "exited 7");
    assert_eq!(adapter.output, "0 20000 40000 ");
}

#[test]
fn a_breakpoint_moves_past_phis_and_a_wrong_one_says_why() {
    let mut adapter = at_entry(COUNTER);
    assert_eq!(adapter.break_at("loop:", "")["line"], 16);
    assert_eq!(adapter.break_at("@sum =", "")["message"], "this line is in no function");
    assert_eq!(
        adapter.break_at("%more =", "%nxet > 1")["message"],
        "there is no value `%nxet` here; did you mean `%next`?"
    );
    adapter.break_at("%more =", "%i > 4 && *@sum >= 0x15 || %i == 900");
    adapter.go("continue");
    assert_eq!([adapter.evaluate("%i"), adapter.evaluate("%quiet == true")], ["6", "true"]);
}

#[test]
fn an_endless_loop_can_be_paused() {
    let mut adapter = at_entry("define void @main() {\n  br label %again\nagain:\n  br label %again ; ever\n}\n");
    // A pause may come before the run has gone anywhere.
    adapter.go("next");
    adapter.ask("continue", json!({})).unwrap();
    adapter.break_at("br label %again ; ever", "false");
    assert_eq!(adapter.go("pause"), "pause: br label %again ; ever");
}

#[test]
fn a_pointer_opens_into_its_object() {
    let mut adapter = at_entry(
        r#"@text = constant [3 x i8] c"hi\00"
declare ptr @malloc(i64)
declare void @free(ptr)
define void @main() {
  %pair = alloca { i16, [100 x i32] }
  %field = getelementptr { i16, [100 x i32] }, ptr %pair, i64 0, i32 1, i64 65
  store i32 -5, ptr %field
  %block = call ptr @malloc(i64 11)
  store ptr @text, ptr %block
  %tail = getelementptr i8, ptr %block, i64 9
  store i8 171, ptr %tail
  call void @free(ptr %block)
  %late = load i8, ptr %tail
  ret void
}
"#,
    );
    assert_eq!(adapter.go("continue"), "exception: %late = load i8, ptr %tail");
    assert!(adapter.evaluate("%tail").ends_with("+9 (freed)"));
    assert_eq!(adapter.ask("exceptionInfo", json!({})).unwrap()["exceptionId"], "ub-lifetime");
    assert_eq!(adapter.go("stepBack"), "step: call void @free(ptr %block)");
    assert_eq!(adapter.evaluate("%field"), "%pair+264 → -5");
    assert_eq!(adapter.open("%field", &[]), ["object = a stack slot of 404 bytes", "[0] = uninitialized", "[1] ◀ = …"]);
    assert_eq!(adapter.open("%field", &[2, 1])[..2], ["[64] = uninitialized", "[65] ◀ = -5"]);
    assert_eq!(adapter.open("%tail", &[])[1..], ["+0 = @text+0 → \"hi\"", "+8 ◀ = ?? ab ??"]);
    assert_eq!([adapter.go("continue"), adapter.go("continue")][1], "exited 120");
}

#[test]
fn a_callback_is_stepped_back_into_and_files_change_once() {
    let text = r#"@numbers = global [3 x i32] [i32 3, i32 1, i32 2]
@name = constant [4 x i8] c"log\00"
@mode = constant [2 x i8] c"a\00"
declare void @qsort(ptr, i64, i64, ptr)
declare ptr @fopen(ptr, ptr)
declare i32 @fputc(i32, ptr)
declare i32 @fclose(ptr)
declare i32 @getchar()
define i32 @compare(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %order = sub i32 %x, %y
  ret i32 %order
}
define i32 @main() {
  %letter = call i32 @getchar()
  %file = call ptr @fopen(ptr @name, ptr @mode)
  call i32 @fputc(i32 %letter, ptr %file)
  call i32 @fclose(ptr %file)
  call void @qsort(ptr @numbers, i64 3, i64 4, ptr @compare)
  ret i32 poison
}
"#;
    let scratch = Scratch::default();
    let mut adapter = Adapter::launch(text, json!({ "folder": scratch.path(""), "stdin": "xy" })).unwrap();
    assert_eq!(adapter.go("configurationDone"), "exception: ret i32 poison");
    adapter.break_at("ret i32 %order", "%order < 0");
    assert_eq!(adapter.go("reverseContinue"), "breakpoint: ret i32 %order");
    assert_eq!(["%a", "%b", "*@numbers"].map(|it| adapter.evaluate(it)), ["@numbers+4 → 1", "@numbers+8 → 2", "3"]);
    assert_eq!(adapter.go("stepOut"), "step: ret i32 poison");
    assert_eq!(["%letter", "*@numbers"].map(|it| adapter.evaluate(it)), ["120", "1"]);
    assert_eq!(scratch.read("log"), "x");
}

#[test]
fn a_launch_that_cannot_work_says_why() {
    let refusal = |text, launch| Adapter::launch(text, launch).err().unwrap();
    assert!(refusal("define void @f() {\n  ret i32 0\n}", json!({})).starts_with("untitled:test.ll:2:"));
    assert_eq!(refusal(COUNTER, json!({ "function": "ad" })), "there is no function `@ad`; did you mean `@add`?");
    assert_eq!(refusal(COUNTER, json!({ "function": "add", "args": [1, 2] })), "`@add` takes 1 argument, and got 2");
}

#[test]
fn a_character_that_is_printed_byte_by_byte_stays_whole() {
    let mut adapter = at_entry(
        "declare i32 @putchar(i32)
define void @main() {\n  call i32 @putchar(i32 195)\n  call i32 @putchar(i32 169)\n  ret void\n}\n",
    );
    adapter.go("next");
    adapter.go("next");
    assert_eq!(adapter.output, "é");
}
