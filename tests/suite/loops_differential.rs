//! Random loops on 8-bit counters, run before and after the loop passes.
//!
//! A model here runs each loop with LLVM's rules for poison. It picks the inputs on which the loop ends without
//! undefined behaviour, mostly near the limits of the type, and says what the loop must return on them.

use std::fmt::Write;

use fastrand::Rng;
use harness::{irlsp, run_program, seeds};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const LOOPS: usize = 400;
const INPUTS: usize = 400;
const MAX_ITERATIONS: usize = 600;

/// An operation with a constant, or else with the parameter `%x`. `None` stands for poison.
#[derive(Clone, Copy)]
struct Arithmetic {
    opcode: &'static str,
    constant: Option<i8>,
    flags: &'static str,
}

impl Arithmetic {
    fn new(rng: &mut Rng, opcode: &'static str, constant: Option<i8>) -> Self {
        Self { opcode, constant, flags: rng.choice(["", "", "nsw", "nsw", "nuw", "nuw nsw"]).unwrap() }
    }

    fn step(rng: &mut Rng) -> Self {
        let (opcode, sign) = rng.choice([("add", 1), ("add", 1), ("add", -1), ("sub", 1)]).unwrap();
        let size = rng.choice([1, 1, 1, 2, 3, 7, 16]).unwrap();
        Self::new(rng, opcode, Some(sign * size))
    }

    fn text(self, operand: &str) -> String {
        let other = self.constant.map_or("%x".into(), |constant| constant.to_string());
        format!("{} {} i8 {operand}, {other}", self.opcode, self.flags)
    }

    fn apply(self, left: Option<i8>, x: i8) -> Option<i8> {
        let (left, right) = (left?, self.constant.unwrap_or(x));
        let exact = |left: i32, right: i32| match self.opcode {
            "add" => left + right,
            "sub" => left - right,
            _ => left * right,
        };
        let (signed, unsigned) = (exact(left.into(), right.into()), exact((left as u8).into(), (right as u8).into()));
        let overflows = self.flags.contains("nsw") && i8::try_from(signed).is_err()
            || self.flags.contains("nuw") && u8::try_from(unsigned).is_err();
        (!overflows).then_some(signed as i8)
    }
}

/// `cast(arithmetic(counter)) predicate cast(bound)`
struct Compare {
    /// An index into `COUNTERS`.
    counter: usize,
    arithmetic: Option<Arithmetic>,
    cast: Option<(&'static str, u32)>,
    predicate: &'static str,
    /// An index into `PARAMETERS`.
    bound: usize,
    swapped: bool,
}

const COUNTERS: [&str; 4] = ["%i", "%i.next", "%j", "%j.next"];
const PARAMETERS: [&str; 5] = ["%i0", "%j0", "%end", "%border", "%x"];
type Input = [i8; 5];

impl Compare {
    fn new(rng: &mut Rng, counters: usize, bound: usize) -> Self {
        let (opcode, constant) = match rng.u8(..4) {
            0 => ("add", Some(rng.i8(-6..7))),
            1 => ("mul", rng.choice([2, 3, -1])),
            2 => ("add", None),
            _ => ("sub", None),
        };
        Self {
            counter: rng.usize(..counters),
            arithmetic: (rng.u8(..4) == 0).then(|| Arithmetic::new(rng, opcode, constant)),
            cast: rng.choice([("sext", 16), ("zext", 16), ("trunc", 6)]).filter(|_| rng.u8(..4) == 0),
            predicate: rng.choice(PREDICATES).unwrap(),
            bound,
            swapped: rng.bool(),
        }
    }

    fn text(&self, name: &str, parameters: &[String]) -> String {
        let (mut text, mut ty) = (String::new(), 8);
        let mut sides = [COUNTERS[self.counter].to_owned(), parameters[self.bound].clone()];
        if let Some(arithmetic) = self.arithmetic {
            writeln!(text, "{name}.moved = {}", arithmetic.text(&sides[0])).unwrap();
            sides[0] = format!("{name}.moved");
        }
        if let Some((cast, bits)) = self.cast {
            for (index, side) in sides.iter_mut().enumerate() {
                writeln!(text, "{name}.cast{index} = {cast} i8 {side} to i{bits}").unwrap();
                (*side, ty) = (format!("{name}.cast{index}"), bits);
            }
        }
        sides.rotate_left(self.swapped.into());
        text + &format!("{name} = icmp {} i{ty} {}, {}", self.predicate, sides[0], sides[1])
    }

    fn holds(&self, counters: [Option<i8>; 4], input: Input) -> Option<bool> {
        let counter = counters[self.counter];
        let counter = self.arithmetic.map_or(counter, |arithmetic| arithmetic.apply(counter, input[4]))?;
        let (cast, bits) = self.cast.unwrap_or(("sext", 8));
        let mut sides = [counter, input[self.bound]].map(|side| {
            let top = if cast == "zext" { i32::from(side as u8) } else { side.into() } << (32 - bits);
            if self.predicate.starts_with('s') { i64::from(top) } else { (top as u32).into() }
        });
        sides.rotate_left(self.swapped.into());
        let order = sides[0].cmp(&sides[1]);
        Some(match self.predicate.trim_start_matches(['s', 'u']) {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            _ => order.is_ge(),
        })
    }
}

/// One piece of a loop's body. Each leaves its mark on a running hash, which the loop returns.
enum Statement {
    Exit {
        test: Compare,
        stays_if: bool,
    },
    Branch(Compare),
    Select(Compare),
    /// A branch that only some iterations reach, so that its counter may be poison in the others.
    RareBranch(Compare),
    Break,
    Continue,
}

struct Shape {
    steps: [Arithmetic; 2],
    body: Vec<Statement>,
    /// The parameters that are written as constants.
    fixed: [Option<i8>; 5],
}

fn near_a_limit(rng: &mut Rng) -> i8 {
    if rng.u8(..4) == 0 { rng.i8(..) } else { rng.choice([0, i8::MIN]).unwrap().wrapping_add(rng.i8(-4..4)) }
}

impl Shape {
    fn new(rng: &mut Rng) -> Self {
        let guard = |rng: &mut Rng, bound| {
            let kinds = [Statement::Branch, Statement::Branch, Statement::Select, Statement::RareBranch];
            rng.choice(kinds).unwrap()(Compare::new(rng, 4, bound))
        };
        let mut body = vec![guard(rng, 3)];
        body.extend((rng.u8(..4) == 0).then(|| guard(rng, 4)));
        body.extend((rng.u8(..4) == 0).then_some(Statement::Break));
        rng.shuffle(&mut body);
        let place = rng.choice([0, 0, 1, body.len(), body.len()]).unwrap();
        body.insert(place, Statement::Exit { test: Compare::new(rng, 2, 2), stays_if: rng.bool() });
        if rng.u8(..6) == 0 {
            body.insert(place + 1, Statement::Continue);
        }
        let share = rng.choice([0, 0, 2, 4]).unwrap();
        let fixed = [(); 5].map(|()| (rng.u8(..5) < share).then(|| near_a_limit(rng)));
        Self { steps: [Arithmetic::step(rng), Arithmetic::step(rng)], body, fixed }
    }

    /// `None` if the loop does not end soon, or depends on poison.
    fn result(&self, input: Input) -> Option<u32> {
        let (mut i, mut j, mut hash) = (Some(input[0]), Some(input[1]), 1u32);
        for _ in 0..MAX_ITERATIONS {
            let counters = [i, self.steps[0].apply(i, 0), j, self.steps[1].apply(j, 0)];
            for statement in &self.body {
                hash = hash.wrapping_mul(31).wrapping_add(7);
                match statement {
                    Statement::Exit { test, stays_if } if test.holds(counters, input)? != *stays_if => {
                        return Some(hash);
                    }
                    Statement::Break if hash % 61 == 0 => return Some(hash),
                    Statement::Continue if hash % 3 == 0 => break,
                    Statement::RareBranch(_) if hash % 5 != 0 => {}
                    Statement::Branch(test) | Statement::Select(test) | Statement::RareBranch(test) => {
                        hash = hash.wrapping_add(if test.holds(counters, input)? { 100 } else { 2000 });
                    }
                    _ => {}
                }
            }
            (i, j) = (counters[1], counters[3]);
        }
        None
    }

    fn text(&self, name: &str) -> String {
        let spell = |(name, fixed): (&&str, Option<i8>)| fixed.map_or(name.to_string(), |fixed| fixed.to_string());
        let parameters: Vec<String> = PARAMETERS.iter().zip(self.fixed).map(spell).collect();
        let (mut body, mut hash) = (String::new(), "%hash".to_owned());
        // The edges to the header and to the exit, each with its hash.
        let (mut back, mut out) = (Vec::new(), Vec::new());
        let mut block = "head".to_owned();
        for (n, statement) in self.body.iter().enumerate() {
            let is_last = n + 1 == self.body.len();
            writeln!(body, "%m{n} = mul i32 {hash}, 31\n%h{n} = add i32 %m{n}, 7").unwrap();
            hash = format!("%h{n}");
            let divides = |by: u32| format!("%r{n} = urem i32 %h{n}, {by}\n%z{n} = icmp eq i32 %r{n}, 0");
            let compare = |test: &Compare| test.text(&format!("%c{n}"), &parameters);
            let arms = format!(
                "br i1 %c{n}, label %yes{n}, label %no{n}\nyes{n}:\n%y{n} = add i32 %h{n}, 100\nbr label %b{n}\n\
                 no{n}:\n%n{n} = add i32 %h{n}, 2000\nbr label %b{n}\n\
                 b{n}:\n%g{n} = phi i32 [ %y{n}, %yes{n} ], [ %n{n}, %no{n} ]"
            );
            let edge = (hash.clone(), block.clone());
            let code = match statement {
                Statement::Exit { test, stays_if } => {
                    out.push(edge.clone());
                    let (stay, label) =
                        if is_last { ("head".into(), "".into()) } else { (format!("b{n}"), format!("b{n}:")) };
                    back.extend(is_last.then_some(edge));
                    let [yes, no] = if *stays_if { [&stay, "out"] } else { ["out", &stay] };
                    format!("{}\nbr i1 %c{n}, label %{yes}, label %{no}\n{label}", compare(test))
                }
                Statement::Break => {
                    out.push(edge);
                    format!("{}\nbr i1 %z{n}, label %out, label %b{n}\nb{n}:", divides(61))
                }
                Statement::Continue => {
                    back.push(edge);
                    format!("{}\nbr i1 %z{n}, label %head, label %b{n}\nb{n}:", divides(3))
                }
                Statement::Branch(test) => format!("{}\n{arms}", compare(test)),
                Statement::RareBranch(test) => format!(
                    "{}\nbr i1 %z{n}, label %rare{n}, label %b{n}\nrare{n}:\n{}\n{arms}, [ %h{n}, %{block} ]",
                    divides(5),
                    compare(test)
                ),
                Statement::Select(test) => format!(
                    "{}\n%s{n} = select i1 %c{n}, i32 100, i32 2000\n%g{n} = add i32 %h{n}, %s{n}\nbr label %b{n}\nb{n}:",
                    compare(test)
                ),
            };
            writeln!(body, "{code}").unwrap();
            if code.contains(&format!("%g{n} =")) {
                hash = format!("%g{n}");
            }
            block = format!("b{n}");
        }
        if !matches!(self.body.last(), Some(Statement::Exit { .. })) {
            body += "br label %head\n";
            back.push((hash, block));
        }
        let entries = |edges: &[(String, String)], same: Option<&str>| {
            let entry = |(hash, block): &(String, String)| format!("[ {}, %{block} ]", same.unwrap_or(hash));
            edges.iter().map(entry).collect::<Vec<_>>().join(", ")
        };
        let result = match &out[..] {
            [(hash, _)] => format!("ret i32 {hash}"),
            _ => format!("%result = phi i32 {}\nret i32 %result", entries(&out, None)),
        };
        let [i, j, hash] = [Some("%i.next"), Some("%j.next"), None].map(|same| entries(&back, same));
        let [i_next, j_next] = [self.steps[0].text("%i"), self.steps[1].text("%j")];
        format!(
            "define i32 {name}(i8 %i0, i8 %j0, i8 %end, i8 %border, i8 %x) {{\nentry:\nbr label %head\nhead:\n\
             %i = phi i8 [ {}, %entry ], {i}\n%j = phi i8 [ {}, %entry ], {j}\n%hash = phi i32 [ 1, %entry ], {hash}\n\
             %i.next = {i_next}\n%j.next = {j_next}\n{body}out:\n{result}\n}}\n",
            parameters[0], parameters[1],
        )
    }
}

/// Calls a loop on each input of a table, and prints the sum of the results.
const DRIVER: &str = r#"
@format = constant [7 x i8] c"%d %u\0A\00"
declare i32 @printf(ptr, ...)
define void @try(i32 %number, ptr %loop, ptr %table, i32 %size) {
entry:
  br label %next
next:
  %at = phi i32 [ 0, %entry ], [ %at.next, %next ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %next ]
  %row = getelementptr i8, ptr %table, i32 %at
  %input = load [5 x i8], ptr %row
  %a = extractvalue [5 x i8] %input, 0
  %b = extractvalue [5 x i8] %input, 1
  %c = extractvalue [5 x i8] %input, 2
  %d = extractvalue [5 x i8] %input, 3
  %e = extractvalue [5 x i8] %input, 4
  %result = call i32 %loop(i8 %a, i8 %b, i8 %c, i8 %d, i8 %e)
  %sum.next = add i32 %sum, %result
  %at.next = add i32 %at, 5
  %more = icmp ult i32 %at.next, %size
  br i1 %more, label %next, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %sum.next)
  ret void
}
"#;

/// A module, and for each line that it must print, the loop that this is about.
fn program(seed: u64) -> (String, Vec<(String, String)>) {
    let mut rng = Rng::with_seed(seed);
    let (mut module, mut main, mut expected) = (DRIVER.to_owned(), String::new(), Vec::new());
    while expected.len() < LOOPS {
        let (shape, n) = (Shape::new(&mut rng), expected.len());
        let inputs = (0..INPUTS).map(|_| shape.fixed.map(|fixed| fixed.unwrap_or_else(|| near_a_limit(&mut rng))));
        let runs: Vec<(Input, u32)> = inputs.filter_map(|input| Some((input, shape.result(input)?))).collect();
        if runs.is_empty() {
            continue;
        }
        let table: String = runs.iter().flat_map(|run| run.0).map(|byte| format!("\\{:02X}", byte as u8)).collect();
        let (text, size) = (shape.text(&format!("@loop{n}")), 5 * runs.len());
        writeln!(module, "@inputs{n} = constant [{size} x i8] c\"{table}\"\n{text}").unwrap();
        writeln!(main, "call void @try(i32 {n}, ptr @loop{n}, ptr @inputs{n}, i32 {size})").unwrap();
        expected.push((format!("{n} {}", runs.iter().fold(0u32, |sum, run| sum.wrapping_add(run.1))), text));
    }
    (format!("{module}define i32 @main() {{\n{main}ret i32 0\n}}\n"), expected)
}

fn check(passes: &str, first_seed: u64, least_done: usize) {
    seeds(1).for_each(|seed| check_seed(passes, first_seed + seed, least_done));
}

fn check_seed(passes: &str, seed: u64, least_done: usize) {
    let (before, expected) = program(seed);
    let finished = irlsp(["opt", "-", "--remarks", "--verify-each", "--passes", passes], &before);
    let done = finished.stderr.matches("done[").count();
    let after = finished.success();
    assert!(done >= least_done, "`{passes}` acted only {done} times");
    for (when, module) in [("before", before), ("after", after)] {
        let printed = run_program(&module).success();
        assert_eq!(printed.lines().count(), expected.len());
        for (line, (wanted, text)) in printed.lines().zip(&expected) {
            assert_eq!(line, wanted, "with seed {seed}, {when} `{passes}`:\n{text}");
        }
    }
}

#[test]
fn splitting_keeps_results() {
    check("lsplit", 1, LOOPS / 2);
}

#[test]
fn copying_headers_and_then_splitting_keeps_results() {
    check("ch,lsplit", 2, 3 * LOOPS / 4);
}

#[test]
fn unrolling_and_ranges_keep_results() {
    check("cunroll,vrp,forwprop,dom,lim,unswitch,ivcanon", 3, LOOPS);
}
