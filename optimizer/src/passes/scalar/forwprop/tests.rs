//! Each rule on narrow types: for every constant, and for every value of its variables. On wider ones the prover takes over.

use std::time::Duration;

use ir_syntax::ir::{CastOp, Flags, Op};
use ir_syntax::{Options, Snapshot};
use rayon::prelude::*;

use super::pattern::{FIRST_CONSTANT, Term, VARIABLES, every_operation};
use super::rules::{RULES, Rule};
use crate::passes::scalar::exhaustive::check;
use crate::pipeline::{Pipeline, Settings, Verify};
use crate::prove::{self, Definition, Verdict};

/// A pattern with its widths and operations chosen, as instructions in which the constants are still letters.
#[derive(Clone, Default)]
struct Instance {
    lines: Vec<String>,
    widths: [Option<u32>; VARIABLES.len()],
    operations: [Option<Op>; 3],
}

/// Every way to write the term with this width, and the operand that then stands for it.
fn instances(mut so_far: Instance, term: &Term, bits: u32, widths: [u32; 3]) -> Vec<(Instance, String)> {
    let (head, flags, terms) = match *term {
        Term::Variable(variable) => {
            let fits = *so_far.widths[variable].get_or_insert(bits) == bits;
            let sigil = if variable < FIRST_CONSTANT { "%" } else { "" };
            return Vec::from_iter(fits.then(|| (so_far, format!("{sigil}{}", VARIABLES[variable]))));
        }
        Term::Number(number) => return vec![(so_far, number.to_string())],
        Term::Computed => unreachable!("only a result has it"),
        Term::Node(head, flags, ref terms) => (head, flags, terms),
    };
    let mut all = Vec::new();
    for op in every_operation().filter(|&op| head.admits(op)) {
        let mut start = so_far.clone();
        if head.slot().is_some_and(|slot| *start.operations[slot].get_or_insert(op) != op) {
            continue;
        }
        let inner_widths = widths.into_iter().filter(|&inner| match op {
            Op::Cast(CastOp::Trunc) => inner > bits,
            Op::Cast(_) => inner < bits,
            Op::ICmp(_) => bits == 1 && (inner != widths[1] || terms.iter().all(|term| term.cost() == 0)),
            _ => inner == bits,
        });
        for inner in inner_widths {
            let mut partial = vec![(start.clone(), Vec::new())];
            for (index, term) in terms.iter().enumerate() {
                let width = if op == Op::Select && index == 0 { 1 } else { inner };
                let ty = if index == 0 || op == Op::Select { format!("i{width} ") } else { String::new() };
                let extend = |(instance, operands): (Instance, Vec<String>)| {
                    let add = move |operand: String| [&operands[..], &[operand]].concat();
                    instances(instance, term, width, widths)
                        .into_iter()
                        .map(|(next, name)| (next, add(format!("{ty}{name}"))))
                        .collect::<Vec<_>>()
                };
                partial = partial.into_iter().flat_map(extend).collect();
            }
            for (mut instance, operands) in partial {
                let name = format!("%v{}", instance.lines.len());
                instance.lines.push(format!("{name} = {}", instruction(op, flags, &operands.join(", "), bits)));
                all.push((instance, name));
            }
        }
    }
    all
}

fn instruction(op: Op, flags: Flags, operands: &str, bits: u32) -> String {
    match (op, flags.words().collect::<String>()) {
        (Op::ICmp(test), _) => format!("icmp {} {operands}", test.as_str()),
        (Op::Cast(_), flag) => format!("{} {flag} {operands} to i{bits}", op.name()),
        (_, flag) => format!("{} {flag} {operands}", op.name()),
    }
}

/// The instance as functions, one for each choice of its constants.
fn functions(instance: &Instance, result: &str, bits: u32, constants: fn(u32) -> Vec<u64>) -> Vec<String> {
    let variables = || VARIABLES.iter().zip(instance.widths);
    let params = variables().take(FIRST_CONSTANT).filter_map(|(name, width)| Some(format!("i{} %{name}", width?)));
    let (params, body) = (params.collect::<Vec<_>>().join(", "), instance.lines.join("\n"));
    let mut all = vec![format!("define i{bits} @f({params}) {{\n{body}\nret i{bits} {result}\n}}\n")];
    for (name, width) in variables().skip(FIRST_CONSTANT).filter_map(|(name, width)| Some((name, width?))) {
        all = all
            .iter()
            .flat_map(|text| constants(width).into_iter().map(|number| text.replace(name, &number.to_string())))
            .collect();
    }
    all
}

/// The rule's pattern in these widths, as functions named `@f`.
fn examples(rule: &Rule, widths: [u32; 3], constants: fn(u32) -> Vec<u64>) -> Vec<String> {
    let at_width = |bits| {
        instances(Instance::default(), &Term::parse(rule.from), bits, widths)
            .into_iter()
            .flat_map(move |(it, result)| functions(&it, &result, bits, constants))
    };
    widths.into_iter().flat_map(at_width).collect()
}

fn remark(rule: &Rule) -> String {
    format!("rewrote `{}` as `{}`", rule.from, rule.to)
}

#[test]
fn each_rule_is_applied_and_refines() {
    for rule in RULES {
        let all = examples(rule, [1, 2, 3], |width| (0..1 << width).collect());
        assert!(check(&super::PASS, &all).contains(&remark(rule)), "no instance of {} was rewritten", rule.from);
    }
}

#[test]
fn each_rule_is_proved_at_several_widths() {
    const EXAMPLES: usize = 6;
    let corners =
        |width: u32| [0, 1, 2, 4, 7, 1 << (width - 1), u64::MAX].map(|it| it & u64::MAX >> (64 - width)).to_vec();
    let settings = prove::Settings { timeout: Duration::from_secs(600), ..Default::default() };
    RULES.par_iter().for_each(|rule| {
        for widths in [[1, 5, 8], [1, 12, 16], [1, 32, 64]] {
            let texts = examples(rule, widths, corners)
                .into_iter()
                .enumerate()
                .map(|(at, text)| text.replace("@f", &format!("@f{at}")));
            let before = Snapshot::parse(texts.collect::<String>(), Options::default());
            let (old, asked) = (&before.modules()[0], Settings { keep_remarks: true, ..Settings::default() });
            let (after, outcome) = Pipeline::of([&super::PASS]).commit(&before, old, &asked, Verify::AtEnd).unwrap();
            let rewritten: Vec<_> = outcome
                .remarks
                .iter()
                .filter(|it| it.message == remark(rule))
                .filter_map(|it| old.function_at(it.span.start))
                .collect();
            assert!(!rewritten.is_empty(), "no instance of {} was rewritten in {widths:?}", rule.from);
            for &function in rewritten.iter().step_by(rewritten.len().div_ceil(EXAMPLES)) {
                let new = &after.snapshot.modules()[0];
                let target = Definition { module: new, function: new.function(function.name()).unwrap() };
                let verdict = prove::prove(Definition { module: old, function }, target, &settings);
                assert!(
                    matches!(verdict, Verdict::Proved),
                    "{}: {verdict:#?}",
                    function.text(function.header().span).escape_ascii()
                );
            }
        }
    });
}

#[test]
fn no_result_repeats_a_value() {
    for (rule, name) in RULES.iter().flat_map(|rule| VARIABLES[..FIRST_CONSTANT].iter().map(move |name| (rule, name))) {
        let count = |text: &str| text.split([' ', ')']).filter(|word| word == name).count();
        assert!(count(rule.to) <= count(rule.from), "{}", rule.from);
    }
}

#[test]
fn two_tests_of_one_value_refine() {
    let tests = ["eq", "ne", "ult", "ugt", "slt", "sgt"].map(|test| (0..8).map(move |bound| (test, bound)));
    let tests: Vec<_> = tests.into_iter().flatten().collect();
    let mut all = Vec::new();
    for ((first, low), (second, high)) in tests.iter().flat_map(|first| tests.iter().map(move |second| (first, second)))
    {
        for join in ["select i1 %a, i1 %b, i1 false", "select i1 %a, i1 true, i1 %b"] {
            all.push(format!(
                "define i1 @f(i3 %x) {{\n%y = add nsw i3 %x, 1\n%a = icmp {first} i3 %x, {low}\n\
                 %b = icmp {second} i3 %y, {high}\n%r = {join}\nret i1 %r\n}}\n"
            ));
        }
    }
    assert!(check(&super::PASS, &all).iter().any(|remark| remark.contains("test of a range")));
}
