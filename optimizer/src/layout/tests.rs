use ir_syntax::{Options, Snapshot};

use super::*;

/// Each emitted block with what ends it; `*` marks the top of a loop and `~` a cold block.
fn describe(body: &str) -> (Vec<String>, impl Fn(&str) -> String + use<>) {
    let text = format!("define void @f(i1 %c) {{\n{body}\n}}\n!0 = !{{!\"branch_weights\", i32 1, i32 9}}\n");
    let snapshot = Snapshot::parse(text, Options::default());
    assert!(snapshot.diagnostics().iter().all(|diagnostic| !diagnostic.is_error()));
    let module = &snapshot.modules()[0];
    let function = module.functions().next().unwrap().value.clone();
    let plan = EmitPlan::new(module, &function);
    let name = |block| function.show_value(plan.destination(block))[1..].to_owned();
    let jump = |to, falls_through| if falls_through { String::new() } else { format!(" jump {}", name(to)) };
    let lines = plan.order().iter().enumerate().map(|(place, &block)| {
        assert_eq!(plan.place(block), Some(place));
        let exit = match plan.exit(block) {
            Exit::Other => String::new(),
            Exit::Jump { target, falls_through } => jump(target, falls_through),
            Exit::Branch { inverted, taken, otherwise, falls_through } => {
                format!(" {} {}{}", if inverted { "unless" } else { "if" }, name(taken), jump(otherwise, falls_through))
            }
        };
        let marks = "*".repeat(plan.is_loop_top(block).into()) + &"~".repeat(plan.is_cold(block).into());
        format!("{marks}{}{exit}", name(block))
    });
    (lines.collect(), move |label: &str| {
        let block = function.blocks().find(|&block| function.show_value(block)[1..] == *label).unwrap();
        plan.why_placed(&function, block)
    })
}

#[test]
fn a_block_that_joins_paths_comes_after_them_unless_one_is_rare() {
    let arms = "b: fence acquire  br label %j  a: fence release  br label %j  j: ret void";
    let (order, why) = describe(&format!("e: br i1 %c, label %a, label %b  {arms}"));
    assert_eq!(order, ["e unless b", "a jump j", "b", "j"]);
    assert_eq!(why("a"), "It follows %e as its first free target, since nothing tells its ways apart.");
    assert_eq!(
        describe(&format!("e: br i1 %c, label %a, label %b, !prof !0  {arms}")).0,
        ["e if a", "b", "j", "a jump j"]
    );
}

#[test]
fn a_loop_is_likely_entered_and_its_exit_comes_after_it() {
    let (order, why) = describe("e: br i1 %c, label %x, label %h  x: ret void  h: br i1 %c, label %x, label %h");
    assert_eq!(order, ["e if x", "*h unless h", "x"]);
    assert_eq!(why("h"), "It follows %e as its likeliest target: the loop is likely entered.");
}

#[test]
fn either_arm_of_a_loop_takes_one_jump() {
    let (order, _) = describe(
        "e: br label %h  h: br i1 %c, label %a, label %b  a: fence release  br label %l  b: fence acquire  br label %l
         l: br i1 %c, label %h, label %x  x: ret void",
    );
    assert_eq!(order, ["e jump h", "*b", "l unless x", "h unless b", "a jump l", "x"]);
}

#[test]
fn a_block_with_a_twin_is_left_out() {
    let (order, why) = describe(
        "e: br i1 %c, label %a, label %b  a: fence release  br label %j  b: fence release  br label %j  j: ret void",
    );
    assert_eq!(order, ["e if b", "b", "j"]);
    assert_eq!(why("a"), "%b has the same code, so its edges lead there.");
}

#[test]
fn short_ways_need_no_branch_unless_one_is_likely_or_may_trap() {
    let diamond = |weights: &str, op: &str| {
        describe(&format!(
            "e: %x = zext i1 %c to i8  br i1 %c, label %a, label %j{weights}  a: %y = {op} i8 9, %x  br label %j
             j: %z = phi i8 [ %x, %e ], [ %y, %a ]  ret void"
        ))
    };
    let (order, why) = diamond("", "sub");
    assert_eq!(order, ["e", "j"]);
    assert_eq!(why("a"), "It is short, so %e computes it either way, and conditional moves pick the result.");
    assert_eq!(diamond(", !prof !0", "sub").0.len(), 3);
    assert_eq!(diamond("", "udiv").0.len(), 3);
}

#[test]
fn weights_choose_the_target_that_comes_next() {
    let (order, why) = describe("e: br i1 %c, label %a, label %b, !prof !0  a: ret void  b: ret void");
    assert_eq!(order, ["e if a", "b", "a"]);
    assert_eq!(why("b"), "It follows %e as its likeliest target: its branch weights give that way 90%.");
}

#[test]
fn a_rotated_loop_takes_one_branch_an_iteration() {
    let (order, why) =
        describe("e: br label %h  h: br i1 %c, label %x, label %b  x: ret void  b: fence release  br label %h");
    assert_eq!(order, ["e jump h", "*b", "h unless b", "x"]);
    assert!(why("h").contains("moved behind %b"));
}

#[test]
fn a_loop_stays_together_whatever_the_weights() {
    let (order, _) = describe(
        "e: br label %h  h: br i1 %c, label %a, label %b  x: ret void
         a: br i1 %c, label %l, label %x, !prof !0  b: fence release  br label %l  l: br i1 %c, label %h, label %x",
    );
    assert_eq!(order, ["e jump h", "*b", "l unless x", "h unless b", "a if l", "x"]);
}

#[test]
fn a_block_that_only_jumps_is_hopped_over_unless_its_address_is_taken() {
    let rest = "br label %h  h: br label %t  t: br i1 %c, label %j, label %x  j: br label %h  x: ret void";
    let (order, why) = describe(&format!("e: {rest}"));
    assert_eq!(order, ["e", "*h", "t if h", "x"]);
    assert_eq!(why("j"), "It only jumps, so the branch before it goes straight to %h.");
    let (order, _) = describe(&format!("e: store ptr blockaddress(@f, %j), ptr null  {rest}"));
    assert_eq!(order, ["e jump h", "*j", "h", "t if j", "x"]);
}

#[test]
fn what_leads_only_to_a_cold_block_is_cold_unless_everything_does() {
    let (order, why) =
        describe("e: br i1 %c, label %a, label %x  a: br label %u  u: unreachable  x: ret void  o: ret void");
    assert_eq!(order, ["e if a", "x", "~a", "~u"]);
    assert!(why("a").contains("leads only to cold blocks") && why("o").starts_with("No path"));
    let (order, _) = describe("e: br label %a  a: br label %u  u: unreachable");
    assert_eq!(order, ["e", "a", "~u"]);
}

#[test]
fn the_order_of_the_text_does_not_matter() {
    let mut blocks = [
        "a: switch i32 0, label %b [ i32 1, label %c1 i32 2, label %d ]",
        "b: br i1 %c, label %c1, label %x",
        "c1: br i1 %c, label %b, label %d",
        "d: br i1 %c, label %a, label %x",
        "x: ret void",
    ];
    let order = |blocks: &[&str]| describe(&format!("e: br label %a\n{}", blocks.join("\n"))).0;
    let first = order(&blocks);
    for turn in 0..10 {
        if turn % 5 == 0 {
            blocks.reverse()
        } else {
            blocks.rotate_left(1)
        }
        assert_eq!(order(&blocks), first);
    }
}
