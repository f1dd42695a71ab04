//! Every kind of counting loop on 8 bits, run from starts and to bounds near the limits, before and after the passes
//! that count iterations. A model here leaves out the runs that are endless or meet poison.

use std::fmt::Write;

use fastrand::Rng;
use harness::{optimize, run_program, seeds};

struct Shape {
    step: i8,
    flag: &'static str,
    test: &'static str,
    tests_next: bool,
    /// How the body extends the counter to add it up. With none, the loop only counts.
    extension: Option<&'static str>,
}

impl Shape {
    fn is_defined(&self, mut counter: i8, bound: i8) -> bool {
        for _ in 0..300 {
            let next = match self.flag {
                "nsw" => counter.checked_add(self.step),
                "nuw" => (counter as u8).checked_add(self.step as u8).map(|next| next as i8),
                _ => Some(counter.wrapping_add(self.step)),
            };
            let Some(tested) = (if self.tests_next { next } else { Some(counter) }) else { return false };
            let order =
                if self.test.starts_with('s') { tested.cmp(&bound) } else { (tested as u8).cmp(&(bound as u8)) };
            let stays = match &self.test[1..] {
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                "ge" => order.is_ge(),
                _ => order.is_ne(),
            };
            match next {
                Some(next) if stays => counter = next,
                _ => return !stays,
            }
        }
        false
    }

    fn text(&self, name: &str, start: &str, bound: &str) -> String {
        let Self { step, flag, test, .. } = self;
        let tested = if self.tests_next { "%next" } else { "%i" };
        let item = self.extension.map_or("add i64 0, 0".into(), |cast| format!("{cast} i8 %i to i64"));
        let addend = if self.extension.is_some() { "%item" } else { "1000" };
        format!(
            "define i64 {name}(i8 %start, i8 %bound) {{\nentry:\nbr label %loop\nloop:\n\
             %i = phi i8 [ {start}, %entry ], [ %next, %loop ]\n%sum = phi i64 [ 0, %entry ], [ %more, %loop ]\n\
             %item = {item}\n%more = add i64 %sum, {addend}\n%next = add {flag} i8 %i, {step}\n\
             %stays = icmp {test} i8 {tested}, {bound}\nbr i1 %stays, label %loop, label %done\n\
             done:\n%last = zext i8 {tested} to i64\n%r = add i64 %more, %last\nret i64 %r\n}}\n"
        )
    }
}

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = "@format = constant [8 x i8] c\"%d %ld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n".to_owned();
    let mut main = String::new();
    for number in 0..600 {
        let shape = Shape {
            step: rng.choice([1, 1, -1, -1, 2, -3, 7, 100, -128]).unwrap(),
            flag: rng.choice(["", "nsw", "nuw"]).unwrap(),
            test: rng.choice(["ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]).unwrap(),
            tests_next: rng.bool(),
            extension: rng.choice([None, None, Some("sext"), Some("zext")]).unwrap(),
        };
        let near_a_limit = |rng: &mut Rng| rng.choice([0, i8::MIN]).unwrap().wrapping_add(rng.i8(-5..5));
        let fixed = [(); 2].map(|()| rng.bool().then(|| near_a_limit(&mut rng)));
        let [start, bound] = [(fixed[0], "%start"), (fixed[1], "%bound")]
            .map(|(fixed, name)| fixed.map_or(name.into(), |it| it.to_string()));
        text += &shape.text(&format!("@f{number}"), &start, &bound);
        for run in 0..if fixed.contains(&None) { 6 } else { 1 } {
            let [start, bound] = fixed.map(|fixed| fixed.unwrap_or_else(|| near_a_limit(&mut rng)));
            if shape.is_defined(start, bound) {
                writeln!(main, "%r{number}.{run} = call i64 @f{number}(i8 {start}, i8 {bound})").unwrap();
                writeln!(main, "call i32 (ptr, ...) @printf(ptr @format, i32 {number}, i64 %r{number}.{run})").unwrap();
            }
        }
    }
    format!("{text}define i32 @main() {{\n{main}ret i32 0\n}}\n")
}

#[test]
fn counting_passes_keep_what_a_program_prints() {
    for seed in seeds(2) {
        let program = program(seed);
        let expected = run_program(&program).success();
        for passes in ["scev-cprop,ivcanon", "vrp,ivcanon", "cunroll"] {
            let after = optimize(&program, &["--passes", passes]);
            assert!(after != program, "the loops give `{passes}` nothing to do");
            let printed = run_program(&after).success();
            assert_eq!(printed.lines().count(), expected.lines().count());
            printed
                .lines()
                .zip(expected.lines())
                .for_each(|(new, old)| assert_eq!(new, old, "`{passes}`, seed {seed}"));
        }
    }
}
