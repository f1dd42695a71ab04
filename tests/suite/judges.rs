//! The interpreter, both back ends, the passes and the prover judge one another on random programs.

use std::collections::BTreeSet;

use fastrand::Rng;
use harness::{Scratch, irlsp, run_on_each_target, seeds};

use crate::random_ir::program;

const FUNCTIONS: usize = 24;
/// Each changes what an instruction computes, and brings no undefined behaviour.
const SLIPS: [(&str, &str); 4] =
    [("= add ", "= sub "), ("= xor ", "= or "), ("icmp ult", "icmp ule"), ("= sext ", "= zext ")];

/// The functions for which two runs printed different lines.
fn differing(one: &str, other: &str) -> BTreeSet<String> {
    assert_eq!(one.lines().count(), other.lines().count());
    let pairs = one.lines().zip(other.lines()).filter(|(one, other)| one != other);
    pairs.map(|(line, _)| format!("f{}", line.split(' ').next().unwrap())).collect()
}

fn interpret(module: &str) -> String {
    irlsp(["run", "-"], module).success()
}

fn with_verdict(verdict: &str, before: &str, after: &str) -> BTreeSet<String> {
    let scratch = Scratch::default();
    scratch.write("before.ll", before);
    scratch.write("after.ll", after);
    let finished =
        scratch.irlsp(["prove", "before.ll", "after.ll", "--format", "json", "--timeout", "0.05", "--unroll", "3"]);
    let report = finished.json();
    let results = report["results"].as_array().unwrap().iter().filter(|result| result["verdict"] == verdict);
    results.map(|result| result["function"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_interpreter_the_passes_and_both_back_ends_agree() {
    for seed in seeds(2) {
        let module = program(seed, FUNCTIONS);
        let (expected, cpu) = (interpret(&module), ["x86-64", "x86-64-v2"][seed as usize % 2]);
        let optimized = irlsp(["opt", "-", "-O2", "--cpu", cpu], &module).success();
        assert_eq!(differing(&expected, &interpret(&optimized)), BTreeSet::new(), "seed {seed}, after -O2");
        for (stage, module) in [("before", &module), ("after", &optimized)] {
            for (target, finished) in run_on_each_target(module, "") {
                assert_eq!(
                    differing(&expected, &finished.success()),
                    BTreeSet::new(),
                    "seed {seed}, {target} {stage} -O2"
                );
            }
        }
    }
}

#[test]
fn the_prover_refutes_no_pass_and_proves_no_slip_that_a_run_shows() {
    let (mut proved, mut shown) = (0, 0);
    for seed in seeds(2) {
        let (module, mut rng) = (program(seed, FUNCTIONS), Rng::with_seed(seed));
        // These know nothing of a function's callers, so each function must hold by itself.
        let optimized =
            irlsp(["opt", "-", "--passes", "ccp,forwprop,fre,vrp,phiopt,reassoc,pre,sink,dse,dce,jump"], &module)
                .success();
        assert_eq!(with_verdict("refuted", &module, &optimized), BTreeSet::new(), "seed {seed}");

        let (driver, functions) = module.split_at(module.find("define i64 @f0").unwrap());
        let slip = |line: &str| {
            let (right, wrong) = SLIPS[rng.usize(..SLIPS.len())];
            if rng.u32(..3) == 0 { line.replace(right, wrong) } else { line.to_owned() }
        };
        let slipped = driver.to_owned() + &functions.split_inclusive('\n').map(slip).collect::<String>();
        let (wrong, same) =
            (differing(&interpret(&module), &interpret(&slipped)), with_verdict("proved", &module, &slipped));
        assert_eq!(wrong.intersection(&same).next(), None, "seed {seed}");
        (proved, shown) = (proved + same.len(), shown + wrong.len());
    }
    assert!(proved > 0 && shown > 0);
}
