//! The branches that the layout inverts or hops over, run as native code.

use std::fmt::Write;

use harness::run_natively;

use crate::scalar_folding::FLOAT_TESTS;

/// Whether the predicate holds for less, equal, greater and unordered.
fn truth(test: &str) -> [bool; 4] {
    let [less, equal, greater] = match &test[1..] {
        "eq" => [false, true, false],
        "ne" => [true, false, true],
        "lt" => [true, false, false],
        "le" => [true, true, false],
        "gt" => [false, false, true],
        "ge" => [false, true, true],
        _ => [test == "ord"; 3],
    };
    [less, equal, greater, test.starts_with('u')]
}

#[test]
fn an_inverted_float_branch_keeps_its_answer_for_nan() {
    let mut module = "declare i32 @putchar(i32)\n".to_owned();
    let (mut calls, mut expected) = (String::new(), String::new());
    for test in FLOAT_TESTS {
        // The first weights put the true target next, which inverts the branch.
        for weights in 0..2 {
            let name = format!("@{test}{weights}");
            writeln!(
                module,
                "define void {name}(double %x) {{
                   %c = fcmp {test} double %x, 1.0
                   br i1 %c, label %yes, label %no, !prof !{weights}
                 yes:
                   call i32 @putchar(i32 89)
                   ret void
                 no:
                   call i32 @putchar(i32 78)
                   ret void
                 }}"
            )
            .unwrap();
            for (x, holds) in ["0.0", "1.0", "2.0", "0x7FF8000000000000"].into_iter().zip(truth(test)) {
                writeln!(calls, "call void {name}(double {x})").unwrap();
                expected.push(if holds { 'Y' } else { 'N' });
            }
        }
    }
    module += &format!("define i32 @main() {{\n{calls}ret i32 0\n}}\n");
    module += "!0 = !{!\"branch_weights\", i32 9, i32 1}\n!1 = !{!\"branch_weights\", i32 1, i32 9}\n";
    if let Some(finished) = run_natively(&module, "") {
        assert_eq!(finished.success(), expected);
    }
}

#[test]
fn a_block_that_is_hopped_over_still_gives_its_phi_value() {
    let module = "
        define i32 @main() {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %again ]
          %next = add i32 %i, 7
          %more = icmp ult i32 %next, 40
          br label %test
        test:
          br i1 %more, label %again, label %done
        again:
          br label %loop
        done:
          ret i32 %next
        }";
    if let Some(finished) = run_natively(module, "") {
        assert_eq!(finished.status, Some(42));
    }
}
