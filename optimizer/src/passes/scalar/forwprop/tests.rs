//! Each rule on narrow types: for every constant, and for every value of its variables. On wider ones the prover takes over.

use std::time::Duration;

use ir_syntax::ir::{CastOp, Flags, Op};
use ir_syntax::{Options, Snapshot};
use rayon::prelude::*;

use super::pattern::{FIRST_CONSTANT, INTRINSICS, Term, VARIABLES, every_operation};
use super::rules::{FLOAT_RULES, RULES, Rule};
use crate::passes::scalar::ccp;
use crate::passes::scalar::exhaustive::check;
use crate::pipeline::{Pipeline, Settings, Verify};
use crate::prove::{self, Definition, Verdict};
use crate::semantics::operations::Operation;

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
        Term::Computed | Term::Float(_) => unreachable!("no pattern on integers has it"),
        Term::Node(head, flags, ref terms) => (head, flags, terms),
    };
    let mut all = Vec::new();
    for operation in every_operation().filter(|&operation| head.admits(operation)) {
        // A call's operands have its type, and are written as a `select`'s are.
        let (mut start, op) = (so_far.clone(), if let Operation::Instruction(op) = operation { op } else { Op::Phi });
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
                let ty =
                    if index == 0 || matches!(op, Op::Select | Op::Phi) { format!("i{width} ") } else { String::new() };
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
                instance.lines.push(format!(
                    "{name} = {}",
                    instruction(operation, flags, &operands.join(", "), &format!("i{bits}"))
                ));
                all.push((instance, name));
            }
        }
    }
    all
}

fn instruction(operation: Operation, flags: Flags, operands: &str, ty: &str) -> String {
    match (operation, flags.words().collect::<Vec<_>>().join(" ")) {
        (Operation::Instruction(Op::ICmp(test)), _) => format!("icmp {} {operands}", test.as_str()),
        (Operation::Instruction(op @ Op::Cast(_)), flags) => format!("{} {flags} {operands} to {ty}", op.name()),
        (Operation::Instruction(op), flags) => format!("{} {flags} {operands}", op.name()),
        (Operation::Intrinsic(intrinsic), flags) => {
            let name = INTRINSICS.iter().find(|it| it.1 == intrinsic).unwrap().0;
            format!("call {flags} {ty} @llvm.{name}.{}({operands})", ty.replace("float", "f32"))
        }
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
    for (rule, name) in RULES
        .iter()
        .chain(FLOAT_RULES)
        .flat_map(|rule| VARIABLES[..FIRST_CONSTANT].iter().map(move |name| (rule, name)))
    {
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

/// The pattern on `float`, with `double` under an `fptrunc`. It gives the operand that stands for it.
fn float_instance(term: &Term, ty: &str, lines: &mut String) -> String {
    match *term {
        Term::Variable(variable) => {
            format!("{}{}", if variable < FIRST_CONSTANT { "%" } else { "" }, VARIABLES[variable])
        }
        Term::Node(head, flags, ref terms) => {
            let operation = every_operation().find(|&operation| head.admits(operation)).unwrap();
            let inner = if operation == Operation::Instruction(Op::Cast(CastOp::FpTrunc)) { "double" } else { "float" };
            let operands: Vec<String> = terms.iter().map(|term| float_instance(term, inner, lines)).collect();
            let name = format!("%v{}", lines.len());
            *lines += &format!(
                "{name} = {}\n",
                instruction(operation, flags, &format!("{inner} {}", operands.join(", ")), ty)
            );
            name
        }
        Term::Float(number) => format!("{number:?}"),
        Term::Number(_) | Term::Computed => unreachable!("no pattern on floats has it"),
    }
}

fn after(pass: &'static crate::passes::Pass, text: String) -> (String, Vec<String>) {
    let (snapshot, settings) =
        (Snapshot::parse(text, Options::default()), Settings { keep_remarks: true, ..Settings::default() });
    let (result, outcome) =
        Pipeline::of([pass]).commit(&snapshot, &snapshot.modules()[0], &settings, Verify::AtEnd).unwrap();
    let text = String::from_utf8(result.snapshot.text(result.snapshot.span()).into()).unwrap();
    (text, outcome.remarks.into_iter().map(|remark| remark.message).collect())
}

#[test]
fn each_float_rule_keeps_the_results_that_its_flags_leave_defined() {
    const CORNERS: [&str; 9] = [
        "4.0",
        "0.25",
        "-2.0",
        "0.0",
        "-0.0",
        "0x7FF0000000000000",
        "0xFFF0000000000000",
        "0x36A0000000000000",
        "0x47EFFFFFE0000000",
    ];
    for rule in FLOAT_RULES {
        let mut lines = String::new();
        let result = float_instance(&Term::parse(rule.from), "float", &mut lines);
        let lines = lines.replace('F', if rule.from.contains("arcp") { "10.0" } else { "4.0" }).replace('G', "-0.5");
        let before = format!("define float @f(float %x, float %y) {{\n{lines}ret float {result}\n}}\n");
        let (rewritten, remarks) = after(&super::PASS, before.clone());
        assert!(remarks.contains(&remark(rule)), "no instance of {} was rewritten: {remarks:?}", rule.from);
        // Another order or a reciprocal may round otherwise, but not on these.
        let corners =
            &CORNERS[..if rule.from.contains("reassoc") || rule.from.contains("arcp") { 3 } else { CORNERS.len() }];
        for (x, y) in corners.iter().flat_map(|x| corners.iter().map(move |y| (x, y))) {
            let [old, new] = [&before, &rewritten].map(|text| {
                let folded =
                    after(&ccp::PASS, text.replace("float %x, float %y) {", ") {").replace("%x", x).replace("%y", y)).0;
                let value = folded.split("ret float ").nth(1).unwrap().lines().next().unwrap().to_owned();
                let bits = value.strip_prefix("0x").map(|bits| f64::from_bits(u64::from_str_radix(bits, 16).unwrap()));
                bits.or(value.parse().ok())
                    .map(|number| if rule.from.contains("nsz") { number + 0.0 } else { number }.to_bits())
            });
            assert!(old.is_none() || old == new, "{} on {x} and {y}", rule.from);
        }
    }
}

/// The same function on two lanes. A constant has the type that was last named.
fn in_lanes(text: &str) -> String {
    const ENDS: [char; 5] = [' ', ',', '(', ')', '\n'];
    let (mut vector, mut ty) = (String::new(), "");
    for piece in text.split_inclusive(ENDS) {
        let word = piece.trim_end_matches(ENDS);
        vector += &match word {
            "i1" | "i2" | "i3" => {
                ty = word;
                piece.replacen(word, &format!("<2 x {word}>"), 1)
            }
            _ if word.parse::<i32>().is_ok() => piece.replacen(word, &format!("splat ({ty} {word})"), 1),
            _ => piece.replace(".i", ".v2i"),
        };
    }
    vector
}

#[test]
fn rules_hold_in_every_lane() {
    let settings = prove::Settings { timeout: Duration::from_secs(600), ..Default::default() };
    for rule in RULES {
        let applies = |text: &String| after(&super::PASS, text.clone()).1.contains(&remark(rule));
        let all = examples(rule, [1, 2, 3], |width| (0..1 << width).collect());
        let text = in_lanes(all.iter().rfind(|text| applies(text)).unwrap());
        assert!(applies(&text), "{text}");
        let sides = [text.clone(), after(&super::PASS, text).0].map(|text| Snapshot::parse(text, Options::default()));
        let [old, new] = sides.each_ref().map(|side| {
            let module = &side.modules()[0];
            Definition { module, function: module.functions().next().unwrap() }
        });
        assert!(matches!(prove::prove(old, new, &settings), Verdict::Proved), "{}", rule.from);
    }
}
