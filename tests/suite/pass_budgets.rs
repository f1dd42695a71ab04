//! Functions on which a pass would take quadratic time: it stops, and says so.

use harness::irlsp;

const SIZE: usize = 2000;

fn each(part: impl Fn(usize) -> String) -> String {
    (0..SIZE).map(part).collect()
}

#[track_caller]
fn assert_gives_up(pass: &str, body: &str, words: &str) {
    let module = format!("declare void @use(i32)\ndefine void @f(ptr %p, i1 %c) {{\n{body}ret void\n}}\n");
    let finished = irlsp(["opt", "-", "--remarks", "--passes", pass], &module);
    assert_eq!(finished.status, Some(0));
    assert!(finished.stderr.contains(&format!("missed[{pass}]: {words}")), "{:.2000}", finished.stderr);
}

#[test]
fn many_accesses_that_are_all_apart() {
    let stores = each(|n| format!("%q{n} = getelementptr i32, ptr %p, i32 {n}\nstore i32 1, ptr %q{n}\n"));
    let loads = each(|n| format!("%v{n} = load i32, ptr %q{n}\n"));
    assert_gives_up("fre", &format!("{stores}{loads}"), "gave up on this load");
    assert_gives_up("dse", &stores, "gave up on this write");
    let repeated =
        format!("br label %loop\nloop:\n%v = load i32, ptr %p\n{stores}br i1 %c, label %loop, label %done\ndone:\n");
    assert_gives_up("lim", &repeated, "this stays in the loop: the loop has too many writes");
}

#[test]
fn many_switches_that_each_need_a_table() {
    let switches = each(|n| {
        format!(
            "b{n}: %k{n} = load i32, ptr %p\n\
             switch i32 %k{n}, label %join{n} [ i32 0, label %x{n} i32 1, label %y{n} i32 2, label %x{n} ]\n\
             x{n}: br label %join{n}\ny{n}: br label %join{n}\n\
             join{n}: %v{n} = phi i32 [ 0, %b{n} ], [ 7, %x{n} ], [ 3, %y{n} ]\nbr label %b{next}\n",
            next = n + 1
        )
    });
    assert_gives_up("switchconv", &format!("{switches}b{SIZE}:\n"), "stopped here");
}

#[test]
fn many_threaded_blocks_whose_values_are_used_at_the_end() {
    let blocks = each(|n| {
        format!(
            "b{n}: %t{n} = load i1, ptr %p\nbr i1 %t{n}, label %arm{n}, label %join{n}\narm{n}: br label %join{n}\n\
             join{n}: %k{n} = phi i1 [ %c, %b{n} ], [ true, %arm{n} ]\n%v{n} = load i32, ptr %p\n\
             br i1 %k{n}, label %more{n}, label %b{next}\nmore{n}: br label %b{next}\n",
            next = n + 1
        )
    });
    let uses = each(|n| format!("call void @use(i32 %v{n})\n"));
    assert_gives_up("dom", &format!("{blocks}b{SIZE}:\n{uses}"), "stopped here");
}
