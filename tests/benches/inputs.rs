//! Modules of any size.

/// Front-end output, about 1 KB for each function.
pub(crate) fn many_functions(count: usize) -> String {
    let example = include_str!("../../examples/collatz.ll");
    let function = example[example.find("define").unwrap()..].split_inclusive("\n}\n").next().unwrap();
    let numbered = |index: usize| {
        function.replace("@steps", &format!("@steps{index}")).replace(", 3", &format!(", {}", 2 * index + 3))
    };
    (0..count).map(numbered).collect::<Vec<_>>().join("\n")
}

/// One function: a chain of tests, each of which may skip a store.
pub(crate) fn many_blocks(count: usize) -> String {
    let pair = |n: usize| {
        format!(
            "test{n}:\n  %v{n} = load i32, ptr %p\n  %c{n} = icmp ult i32 %v{n}, {n}\n  br i1 %c{n}, label %set{n}, label %test{}\n\
             set{n}:\n  call void @g(i32 %v{n})\n  br label %test{0}\n",
            n + 1
        )
    };
    let body: String = (0..count / 2).map(pair).collect();
    format!("declare void @g(i32)\ndefine void @f(ptr %p) {{\n{body}test{}:\n  ret void\n}}\n", count / 2)
}

/// One `switch`, whose cases meet in one `phi`.
pub(crate) fn many_cases(count: usize) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    format!(
        "define i32 @f(i32 %x) {{\nentry:\n  switch i32 %x, label %end [\n{}  ]\n{}end:\n  %r = phi i32 [ 0, %entry ]{}\n  ret i32 %r\n}}\n",
        each(&|n| format!("    i32 {}, label %case{n}\n", 3 * n)),
        each(&|n| format!("case{n}:\n  %v{n} = xor i32 %x, {n}\n  br label %end\n")),
        each(&|n| format!(", [ %v{n}, %case{n} ]")),
    )
}

/// A table on one line, of 100 bytes for each count.
pub(crate) fn long_line(count: usize) -> String {
    let elements: Vec<String> = (0..count * 8).map(|n| format!("i32 {}", 1_000_000 + n)).collect();
    let function = "define ptr @f() {\n  ret ptr @table\n}\n";
    format!("@table = global [{} x i32] [{}]\n{function}", elements.len(), elements.join(", "))
}
